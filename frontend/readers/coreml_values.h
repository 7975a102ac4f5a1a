// The types and the constants of an ML Program, with the weights in its blob files.
#ifndef FUSEC_FRONTEND_READERS_COREML_VALUES_H
#define FUSEC_FRONTEND_READERS_COREML_VALUES_H

#include "coreml.pb-c.h"
#include "frontend/readers/fields.h"

typedef struct {
    const char *path; // of the model
    Map opened;
} BlobFiles;

Type require_coreml_type(Ctx *ctx, const Coreml__TensorType *tensor);

// `tensor` is NULL for a value of another kind, whose type and rank stay unknown.
ModelInput *declare_coreml_value(Ctx *ctx, const char *name, const Coreml__TensorType *tensor);

Array *read_coreml_array(Ctx *ctx, BlobFiles *files, const Coreml__Value *from);

// A list of strings or of integers.
Attribute *read_coreml_list(Ctx *ctx, const char *name, const Coreml__List *from);

#endif
