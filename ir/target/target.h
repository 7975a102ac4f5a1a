// A target: all that the passes and back ends know about a processor. They ask for its sizes,
// traits, rates and instructions, and never for its name.
#ifndef FUSEC_IR_TARGET_TARGET_H
#define FUSEC_IR_TARGET_TARGET_H

#include "ir/base/context.h"
#include "ir/target/machine.h"

typedef struct Architecture Architecture;
typedef uint32_t Features; // flags, which each architecture numbers for itself

typedef struct {
    const char *name;
    const Architecture *architecture;
    Features features; // and with them all that they imply
    int vector_bytes;  // 0 for scalar code
    int registers;     // that hold a vector each
    const Machine *machine;

    // Traits.
    bool has_fma;               // if not, the passes emit no OP_FMA
    bool has_prefetch;          // if not, its C leaves out STMT_PREFETCH
    bool has_mask_registers;    // the lanes in use are bits, and not a vector
    bool shuffles_to_splat;     // no load puts one element in every lane
    bool has_32_bit_indices;    // an i64 that is proved small is held in an i32
    bool lacks_64_bit_lanes;    // so a loop that needs them runs on scalars
    bool saves_memory;          // tensors overlap, and none is copied or widened to gain time
    bool is_iso_c;              // its C needs no extension of the language, and no assembler
    bool lacks_incbin;          // its assembler cannot be relied on to include a file
    bool is_byte_order_neutral; // its C never takes bytes for a wider type
} Target;

const Target *native_target(void); // the fastest that this processor runs
const Target *scalar_target(void); // the one that assumes nothing

const Target *find_target(const char *name); // which may be "native"; NULL if there is none
const Target *nth_target(int n);             // NULL past the last
const char *target_names(Ctx *ctx, const char *separator); // and then the families; not "native"

bool host_supports(const Target *target);
bool has_features(const Target *target, Features features);
bool has_fma(const Target *target); // the evaluator, NULL, has

// The names of its features with commas between, each after `prefix`: "+avx,+avx2,+fma".
const char *feature_names(Ctx *ctx, const Target *target, const char *prefix);

#endif
