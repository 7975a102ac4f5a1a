// A target: all that the passes and back ends know about a processor.
#ifndef FUSEC_IR_TARGET_TARGET_H
#define FUSEC_IR_TARGET_TARGET_H

#include "ir/target/machine.h"

#include <stdbool.h>

typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_NEON } Isa;

typedef struct {
    const char *name;
    Isa isa;
    int vector_bytes; // 0 for scalar code
    int registers;    // that hold a vector each
    bool has_fma;     // if not, the passes emit no OP_FMA
    const Machine *machine;
    int dot_cost;         // the instructions that an OP_DOT takes; if 0, the passes emit none
    const char *features; // as GCC's `target` attribute and __builtin_cpu_supports name them
} Target;

// "native", "avx2", "avx512vnni", "avx512", "neon" or "portable"; NULL for any other name.
const Target *find_target(const char *name);
bool has_fma(const Target *target); // the evaluator, NULL, has
bool host_supports(const Target *target);

#endif
