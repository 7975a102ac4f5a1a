// Files of this repository that the build puts into the binary.
#ifndef FUSEC_IR_BASE_EMBEDDED_H
#define FUSEC_IR_BASE_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *path;  // such as "schemas/onnx/math.yaml"; NULL ends a table
    const char *chars; // terminated
    size_t size;
} EmbeddedFile;

extern const EmbeddedFile schema_files[];   // schemas/*/*.yaml, sorted
extern const EmbeddedFile support_files[];  // runtime/* and codegen/c/support/*
extern const EmbeddedFile page_files[];     // driver/inspect/page/*
extern const EmbeddedFile exporter_files[]; // python/fusec/_torch_to_onnx.py

#endif
