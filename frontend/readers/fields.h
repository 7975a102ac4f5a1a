// What the readers share: the fields of a message as attributes, arrays and parts of a graph.
#ifndef FUSEC_FRONTEND_READERS_FIELDS_H
#define FUSEC_FRONTEND_READERS_FIELDS_H

#include "frontend/model.h"
#include "frontend/readers/protobuf.h"

// `kind` says whether each is a list. The first points into `ints`; the others copy.
Attribute *int_attribute(Ctx *ctx, const char *name, AttributeKind kind, const int64_t *ints,
                         size_t count);
Attribute *float_attribute(Ctx *ctx, const char *name, AttributeKind kind, const float *floats,
                           size_t count);
Attribute *string_attribute(Ctx *ctx, const char *name, AttributeKind kind,
                            const ProtobufCBinaryData *strings, size_t count);
Attribute *text_attribute(Ctx *ctx, const char *name, AttributeKind kind, const char *text);

Names as_names(char **names, size_t count);

// The low `size` bytes of each of `count` integers that are `stride` bytes wide.
Bytes narrow(Ctx *ctx, const void *values, size_t count, size_t stride, size_t size);

// Gives `array` these little-endian elements, copied only if need be. Fails unless they fill it.
void set_array_data(Ctx *ctx, Array *array, Bytes bytes);

// Likewise for strings, of which there must be one for each element.
void set_array_strings(Ctx *ctx, Array *array, const ProtobufCBinaryData *strings, size_t count);

// Gives each element of `array` a byte of its own. `packed` has `bits` for each, lowest first.
const void *unpack_elements(Ctx *ctx, const Array *array, const uint8_t *packed, size_t bits);

// As `read_file_beside`, but `files` keeps each one for the next call.
Bytes read_file_once(Ctx *ctx, Map *files, const char *owner, const char *name);

// Fails unless `file`, which is called `name`, has `size` bytes at `offset`.
Bytes part_of_file(Ctx *ctx, Bytes file, const char *name, size_t offset, size_t size);

// Gives `value` this rank, and a shape of zeros to fill in.
void declare_rank(Ctx *ctx, ModelInput *value, size_t rank);

Model *new_model(Ctx *ctx, const char *path, const char *name); // with an empty graph
void add_model_constant(Ctx *ctx, ModelGraph *graph, const char *name, Array *array);

// Whether `word` is in a list such as "a b c".
bool is_one_of(const char *word, const char *words);

#endif
