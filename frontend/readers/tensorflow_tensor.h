// TensorFlow's element types and tensors.
#ifndef FUSEC_FRONTEND_READERS_TENSORFLOW_TENSOR_H
#define FUSEC_FRONTEND_READERS_TENSORFLOW_TENSOR_H

#include "frontend/model.h"
#include "tensorflow.pb-c.h"

Type require_tensorflow_type(Ctx *ctx, int code);
Array *read_tensorflow_tensor(Ctx *ctx, const Tensorflow__Tensor *from);

#endif
