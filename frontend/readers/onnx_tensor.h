// ONNX's tensors as arrays.
#ifndef FUSEC_FRONTEND_READERS_ONNX_TENSOR_H
#define FUSEC_FRONTEND_READERS_ONNX_TENSOR_H

#include "frontend/model.h"
#include "ir/base/files.h"
#include "onnx.pb-c.h"

// The file that holds the tensors, and the files of external data that have been read for it.
typedef struct {
    Ctx *ctx;
    const char *path;
    Map external_files;
    Bytes file; // if large tensors have been left in it
} TensorSource;

Type find_onnx_type(int code);              // TYPE_NONE if fusec has no such type
Type require_onnx_type(Ctx *ctx, int code); // fails instead

Array *decode_tensor(TensorSource *source, const Onnx__Tensor *tensor);
Array *decode_sparse_tensor(TensorSource *source, const Onnx__SparseTensor *sparse);
Onnx__Tensor *encode_tensor(Ctx *ctx, const char *name, const Array *array);

#endif
