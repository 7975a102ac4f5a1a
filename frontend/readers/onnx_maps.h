// ONNX's maps at the edge of a model. Each is passed as a tensor whose columns have labels.
#ifndef FUSEC_FRONTEND_READERS_ONNX_MAPS_H
#define FUSEC_FRONTEND_READERS_ONNX_MAPS_H

#include "frontend/model.h"

// An input that is a map becomes the row that its DictVectorizer would make of it.
void label_inputs(Ctx *ctx, ModelGraph *graph);

// An output that is a list of maps takes its labels from the ZipMap that makes it.
void label_outputs(Ctx *ctx, ModelGraph *graph);

#endif
