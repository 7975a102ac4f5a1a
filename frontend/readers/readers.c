// Picks the reader for a model.
#include "frontend/readers/readers.h"

#include "frontend/graph_text.h"

#include <string.h>
#include <strings.h>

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

static bool is_lfs_pointer(Bytes bytes) {
    static const char opening[] = "version https://git-lfs";
    return bytes.size >= sizeof opening && memcmp(bytes.data, opening, sizeof opening - 1) == 0;
}

Model *read_model(Ctx *ctx, const char *path, Bytes bytes) {
    if (!bytes.size)
        fail(ctx, "%s: the file is empty", path);
    if (is_lfs_pointer(bytes))
        fail(ctx, "%s: not a model but a Git LFS pointer to one; run `git lfs pull`", path);
    if (has_extension(path, ".fuse") || is_graph_text(bytes))
        return read_graph_text(ctx, path, copy_string(ctx, (const char *)bytes.data, bytes.size),
                               bytes.size);
    return read_onnx(ctx, path, bytes);
}
