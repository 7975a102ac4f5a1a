// Picks the reader for a model.
#include "frontend/readers/readers.h"

#include "frontend/readers/wrong_files.h"
#include "frontend/text/graph_text.h"
#include "ir/base/text.h"

#include <string.h>
#include <strings.h>

enum { ONNX_VERSION_TAG = 0x08, FIRST_NODE_TAG = 0x0a, QUOTED_BYTES = 40 };

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(base_name(path), '.');
    return dot && strcasecmp(dot, extension) == 0;
}

// It opens with `fusec`, after any byte order mark, blank lines and comments. An ONNX file opens
// with the tag of its version number.
static bool is_graph_text(Bytes bytes) {
    size_t at = bytes.size >= 3 && memcmp(bytes.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (bool is_comment = false; at < bytes.size; at++) {
        is_comment = bytes.data[at] == '#' || (is_comment && bytes.data[at] != '\n');
        if (!is_comment && !(bytes.data[at] && strchr(" \t\r\n", bytes.data[at])))
            break;
    }
    return bytes.size - at >= 5 && memcmp(bytes.data + at, "fusec", 5) == 0;
}

static void refuse_if_explained(Ctx *ctx, const char *path, const char *explanation) {
    if (explanation)
        fail(ctx, "%s: %s", path, explanation);
}

static void refuse_text_for_onnx(Ctx *ctx, const char *path, Bytes bytes) {
    size_t length = bytes.size < QUOTED_BYTES ? bytes.size : QUOTED_BYTES;
    if (is_text(bytes))
        fail(ctx, "%s: not an ONNX model, but text that begins %s", path,
             quote_string(ctx, copy_string(ctx, (const char *)bytes.data, length)));
}

void refuse_file(Ctx *ctx, const char *path, Bytes bytes, Format format) {
    static const char *const kinds[] = {[FORMAT_CAFFE2] = "a Caffe2 NetDef",
                                        [FORMAT_TENSORFLOW] = "a frozen TensorFlow GraphDef",
                                        [FORMAT_COREML] = "a Core ML model",
                                        [FORMAT_TFLITE] = "a TensorFlow Lite model"};
    static const char *const converters[] = {
        [FORMAT_CAFFE2] = "\n  protoc --encode=caffe2.NetDef caffe2.proto < IN.pbtxt > OUT.pb",
        [FORMAT_TENSORFLOW] = "\n  protoc --encode=tensorflow.GraphDef "
                              "tensorflow/core/framework/graph.proto < IN.pbtxt > OUT.pb"};
    refuse_if_explained(ctx, path, explain_wrong_model(bytes));
    if (is_text(bytes) && format != FORMAT_COREML && format != FORMAT_TFLITE)
        fail(ctx, "%s: this is text, and protobuf's text form is not read; convert it with%s%s",
             path, converters[format ? format : FORMAT_CAFFE2],
             format ? "" : converters[FORMAT_TENSORFLOW]);
    if (strcmp(base_name(path), "saved_model.pb") == 0)
        refuse_if_explained(ctx, path, saved_model_explanation);
    if (!format)
        fail(ctx,
             "%s: cannot tell which format this is, or it is damaged; "
             "add --from caffe2|tensorflow|onnx|coreml|tflite",
             path);
    fail(ctx, "%s: not %s, or one that is cut short or damaged", path, kinds[format]);
}

bool is_model_package(Ctx *ctx, const char *path) {
    return *path && file_exists(ctx, manifest_of_package(ctx, path));
}

Bytes open_model_file(Ctx *ctx, const char *path) {
    if (*path && file_exists(ctx, format_string(ctx, "%s/saved_model.pb", path)))
        refuse_if_explained(ctx, path, saved_model_explanation);
    bool is_package = is_model_package(ctx, path) || has_extension(path, ".mlpackage");
    return is_package ? read_file(ctx, manifest_of_package(ctx, path))
                      : read_file_or_pipe(ctx, path);
}

// FORMAT_AUTO leaves Caffe2 and TensorFlow, which share their extensions.
static Format format_of(const char *path, Bytes bytes, const ReadOptions *options) {
    if (options->format)
        return options->format;
    if (has_extension(path, ".tflite") || is_tflite(bytes))
        return FORMAT_TFLITE;
    if (has_extension(path, ".mlmodel"))
        return FORMAT_COREML;
    if (options->init && !has_extension(path, ".onnx"))
        return FORMAT_CAFFE2;
    bool is_shared = has_extension(path, ".pb") || has_extension(path, ".pbtxt") ||
                     has_extension(path, ".prototxt") || has_extension(path, ".textproto") ||
                     has_extension(path, ".txtpb");
    if (!strchr(base_name(path), '.')) // as a pipe's name; no ONNX file opens with this tag
        is_shared = bytes.data[0] == FIRST_NODE_TAG;
    bool is_onnx = bytes.data[0] == ONNX_VERSION_TAG && !strstr(base_name(path), "saved_model.");
    return is_shared && !is_onnx ? FORMAT_AUTO : FORMAT_ONNX;
}

static Model *read_binary(Ctx *ctx, const char *path, Bytes bytes, Format format,
                          const ReadOptions *options) {
    if (format == FORMAT_ONNX)
        return read_onnx(ctx, path, bytes, options);
    if (format == FORMAT_COREML)
        return read_coreml(ctx, path, bytes);
    if (format == FORMAT_TFLITE)
        return read_tflite(ctx, path, bytes);
    Model *model = format == FORMAT_CAFFE2 ? NULL : read_tensorflow(ctx, path, bytes);
    return model || format == FORMAT_TENSORFLOW ? model : read_caffe2(ctx, path, bytes, options);
}

Model *read_model(Ctx *ctx, const char *path, Bytes bytes, const ReadOptions *options) {
    refuse_if_explained(ctx, path, explain_wrong_model(bytes));
    bool is_package = is_model_package(ctx, path);
    bool is_fuse =
        has_extension(path, ".fuse") || (!has_extension(path, ".pb") && is_graph_text(bytes));
    Format format = format_of(path, bytes, options);
    if (options->init && (is_package || is_fuse || format != FORMAT_CAFFE2))
        fail(ctx, "%s: --init is only for a Caffe2 model", path);
    if (is_package)
        return read_coreml_package(ctx, path, bytes);
    if (is_fuse && !options->format)
        return read_graph_text(ctx, path, (const char *)bytes.data, bytes.size);
    refuse_if_explained(ctx, path, explain_onnx_as_text(bytes));
    if (format == FORMAT_ONNX)
        refuse_text_for_onnx(ctx, path, bytes);
    Model *model = read_binary(ctx, path, bytes, format, options);
    if (!model)
        refuse_file(ctx, path, bytes, format);
    return model;
}
