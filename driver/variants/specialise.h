// Finds or compiles the variant for a call. That depends on the call alone, and never on earlier
// ones, so neither does the result.
#ifndef FUSEC_DRIVER_VARIANTS_SPECIALISE_H
#define FUSEC_DRIVER_VARIANTS_SPECIALISE_H

#include "driver/library/ports.h"
#include "driver/variants/variant.h"

enum { MAX_VARIANTS = 8 };

typedef struct {
    const Source *source;
    const Digest *digest; // of the model's files, or NULL if it has none
    Variants variants;    // the most recently chosen first
    ConstantPool *pool;
    int compilations;
} Specialiser;

Specialiser new_specialiser(Ctx *ctx, const Source *source);

// The variant that takes the call, with one more user. Without a call, it is the one that the model
// and its options describe. `scratch` holds what is needed meanwhile, and takes the error.
// Only a compilation heeds `interrupt`.
Variant *choose_variant(Ctx *scratch, Specialiser *specialiser, const Call *call, uint64_t answers,
                        bool keeps_state, Interrupt interrupt);

// For a call that has failed a run-time check, whose message can only name what it checks. Fails
// with the message that shows the values, if the compiler can find it. Otherwise it returns.
void fail_with_values(Ctx *ctx, const Specialiser *specialiser, const Call *call, bool keeps_state);

void forget_variants(Specialiser *specialiser);

#endif
