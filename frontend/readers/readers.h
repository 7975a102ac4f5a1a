// The readers of model files.
#ifndef FUSEC_FRONTEND_READERS_READERS_H
#define FUSEC_FRONTEND_READERS_READERS_H

#include "frontend/model.h"
#include "ir/files.h"

// Picks the reader for the file at `path`, which holds `bytes`. The path must outlive the model.
Model *read_model(Ctx *ctx, const char *path, Bytes bytes);

Model *read_onnx(Ctx *ctx, const char *path, Bytes bytes);

#endif
