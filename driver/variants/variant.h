// A variant is a model compiled for some calls: usually for all whose inputs have its types and
// ranks, but see ir/graph/assumptions.h.
#ifndef FUSEC_DRIVER_VARIANTS_VARIANT_H
#define FUSEC_DRIVER_VARIANTS_VARIANT_H

#include "driver/library/ports.h"
#include "driver/variants/signature.h"
#include "ir/loops/constants.h"

typedef struct {
    Ctx *ctx; // holds it, and its constants
    Signature *signature;
    const void **constants;
    EntryPoint entry; // NULL if the evaluator runs it

    // Kept only for the evaluator and for a profile, as they can be as large as the weights.
    Ctx *compilation;
    const Program *program;

    // The calls that it is for, beyond its signature.
    const void **required; // if set, for each input the data that it is compiled for, or NULL
    int first_gap;         // the place of the first optional input that is absent, or INT_MAX
    uint64_t answers;
    bool keeps_state;    // it is for streams
    bool is_as_declared; // it was compiled with no call in sight

    int users;
} Variant;

typedef LIST(Variant *) Variants;

typedef struct {
    const Call *call; // or NULL
    ConstantPool *pool;
    const Digest *model; // of its files; with none, the disk cache is not used
} VariantOrder;

// Gives a variant with one user, which now owns `ctx`, and the job's context if that is its
// `compilation`. An error may leave through either context.
Variant *build_variant(Ctx *ctx, Job *job, const VariantOrder *order);
void release_variant(Variant *variant);

// Whether the inputs have the variant's names, types, ranks and fixed sizes. If so, `tensors` and
// the given `dims` are filled in; `fits_dims` then has the last word.
bool match_inputs(const Variant *variant, const fusec_tensor *inputs, int count, void **tensors,
                  int64_t *dims);
bool takes_call(Ctx *scratch, const Variant *variant, const Call *call); // by both

#endif
