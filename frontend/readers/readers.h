// The readers of model files.
#ifndef FUSEC_FRONTEND_READERS_READERS_H
#define FUSEC_FRONTEND_READERS_READERS_H

#include "frontend/model.h"
#include "ir/files.h"

// Each picks the reader. `path` must outlive the model; `bytes` need not.
Model *read_model_file(Ctx *ctx, const char *path);
Model *read_model_bytes(Ctx *ctx, const char *path, Bytes bytes);

Model *read_onnx(Ctx *ctx, const char *path, Bytes bytes);

#endif
