// A variant is a model compiled for some inputs: of fixed or bounded sizes, and perhaps values.
#ifndef FUSEC_DRIVER_VARIANTS_VARIANT_H
#define FUSEC_DRIVER_VARIANTS_VARIANT_H

#include "driver/fusec.h"
#include "driver/job.h"
#include "ir/base/digest.h"

typedef struct Variant Variant;

struct Variant {
    Ctx *ctx;         // holds it, and its constants
    Ctx *compilation; // holds `program` if that is whole; otherwise NULL
    Program *program; // from the JIT, its interface alone
    EntryPoint entry; // NULL if the evaluator runs it
    const void **constants;
    const void **required; // for each input, the data that it is compiled for, or NULL
    Variant **lenders;     // for each constant, the other variant that holds its data, or NULL
    int first_gap;         // the place of the first optional input that is absent, or INT_MAX
    bool is_as_declared;   // it was compiled with no call in sight
    int users, borrowers;  // it lives while it has either
};

typedef LIST(Variant *) Variants;

// Gives a variant with one user, which now owns `ctx`, and the job's context if that is its
// `compilation`. It shares the weights that it has in common with `others`. With the digest of the
// model, it may use the disk cache. An error may leave through either context.
Variant *build_variant(Ctx *ctx, Job *job, const Variants *others, const Digest *model);
void release_variant(Variant *variant);

// Whether the variant takes these inputs. If so, `tensors` and `dims` are filled in for a run.
bool accepts_inputs(const Variant *variant, const fusec_tensor *inputs, int count, void **tensors,
                    int64_t *dims);

// The value of a size in an argument's shape.
int64_t size_at(const Program *program, const Expr *size, const int64_t *dims);

#endif
