// Files of input and output data: numpy's .npy, and ONNX's .pb.
#ifndef FUSEC_FRONTEND_READERS_TENSOR_FILES_H
#define FUSEC_FRONTEND_READERS_TENSOR_FILES_H

#include "frontend/model.h"
#include "ir/base/files.h"

// Gives one array, or any number for a sequence, or none for an absent optional. The content tells
// the format, but not all that `declared` does: whether a .pb holds a sequence or an optional, and
// which type numpy has stored as plain bytes.
Arrays read_tensor_file(Ctx *ctx, const char *path, const ModelInput *declared);
Arrays parse_tensor_file(Ctx *ctx, const char *path, Bytes bytes, const ModelInput *declared);
void write_pb(Ctx *ctx, FILE *stream, const ModelInput *declared, Arrays arrays);

bool is_npy(Bytes bytes);
Array *read_npy(Ctx *ctx, Bytes bytes, Type declared);
void write_npy(Ctx *ctx, FILE *stream, const Array *array);

#endif
