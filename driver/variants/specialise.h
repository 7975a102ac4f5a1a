// Decides what to compile a model for, given the calls that it gets, and keeps the variants.
#ifndef FUSEC_DRIVER_VARIANTS_SPECIALISE_H
#define FUSEC_DRIVER_VARIANTS_SPECIALISE_H

#include "driver/library/ports.h"
#include "driver/variants/variant.h"

enum { MAX_VARIANTS = 8 };

typedef struct {
    Ctx *ctx; // outlives it
    const Source *source;
    const Digest *digest; // of the model's files, or NULL if it has none
    Variants variants;    // the most recently chosen first
    Map history;          // of each open dimension, by name
    bool is_rigid;        // the model does not compile with run-time dimensions
    int compilations;
} Specialiser;

// A variant that takes the call, with one more user. Without a call, it is the one that the model
// and its options describe. `scratch` holds what is needed meanwhile, and takes the error.
// Only a compilation heeds `interrupt`.
Variant *choose_variant(Ctx *scratch, Specialiser *specialiser, const Call *call,
                        Interrupt interrupt);

// Drops a variant that cannot run, and the sizes that led to it, so that smaller calls still do.
void reject_variant(Specialiser *specialiser, Variant *variant);

void forget_variants(Specialiser *specialiser);

#endif
