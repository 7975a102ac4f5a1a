// The readers of model files. docs/formats.md describes what each accepts.
#ifndef FUSEC_FRONTEND_READERS_READERS_H
#define FUSEC_FRONTEND_READERS_READERS_H

#include "frontend/model.h"
#include "ir/base/files.h"

typedef enum {
    FORMAT_AUTO,
    FORMAT_ONNX,
    FORMAT_CAFFE2,
    FORMAT_TENSORFLOW,
    FORMAT_COREML,
    FORMAT_TFLITE
} Format;

#define FORMAT_NAMES "auto|onnx|caffe2|tensorflow|coreml|tflite"
#define FORMAT_TITLES                                                                              \
    "ONNX, Caffe2, TensorFlow, TensorFlow Lite, Core ML, PyTorch (.pt2) and its own graph text "   \
    "(.fuse)"

typedef struct {
    Format format;
    const char *init; // the path of a Caffe2 init net, or NULL

    // A tensor that the user supplies overrides an initializer, or a fill of the init net.
    Names supplied;
    int supplied_count; // of input files, with a name or without

    bool do_bytes_last; // as long as the model, so its weights may stay where they lie
} ReadOptions;

// The bytes to give `read_model`: those of the file, or of the manifest if `path` is a package.
Bytes open_model_file(Ctx *ctx, const char *path);
bool is_model_package(Ctx *ctx, const char *path);

// Picks the reader for the model at `path`. The path must outlive the model.
Model *read_model(Ctx *ctx, const char *path, Bytes bytes, const ReadOptions *options);

// For the readers themselves. Says that the file is not of that format, and what to do.
_Noreturn void refuse_file(Ctx *ctx, const char *path, Bytes bytes, Format format);

Model *read_onnx(Ctx *ctx, const char *path, Bytes bytes, const ReadOptions *options);
Model *read_coreml_package(Ctx *ctx, const char *path, Bytes manifest_bytes);
const char *manifest_of_package(Ctx *ctx, const char *path);

// Each returns NULL if `bytes` are not of its format.
Model *read_caffe2(Ctx *ctx, const char *path, Bytes bytes, const ReadOptions *options);
Model *read_tensorflow(Ctx *ctx, const char *path, Bytes bytes);
Model *read_coreml(Ctx *ctx, const char *path, Bytes bytes);
Model *read_tflite(Ctx *ctx, const char *path, Bytes bytes);

bool is_tflite(Bytes bytes); // it has the identifier of that format

#endif
