// What the readers share. The host is little-endian, as all the formats are.
#include "frontend/readers/fields.h"

#include "frontend/strings/block.h"
#include "ir/base/limits.h"
#include "ir/base/snapshots.h"
#include "ir/base/text.h"

#include <inttypes.h>
#include <string.h>

static Attribute *new_attribute(Ctx *ctx, const char *name, AttributeKind kind, size_t count) {
    Attribute *attribute = NEW(ctx, Attribute);
    *attribute = (Attribute){.name = name, .kind = kind, .count = (int)count};
    return attribute;
}

Attribute *int_attribute(Ctx *ctx, const char *name, AttributeKind kind, const int64_t *ints,
                         size_t count) {
    Attribute *attribute = new_attribute(ctx, name, kind, count);
    attribute->ints = (int64_t *)ints;
    return attribute;
}

Attribute *float_attribute(Ctx *ctx, const char *name, AttributeKind kind, const float *floats,
                           size_t count) {
    Attribute *attribute = new_attribute(ctx, name, kind, count);
    attribute->floats = NEW_ARRAY(ctx, double, count);
    for (size_t i = 0; i < count; i++)
        attribute->floats[i] = floats[i];
    return attribute;
}

Attribute *string_attribute(Ctx *ctx, const char *name, AttributeKind kind,
                            const ProtobufCBinaryData *strings, size_t count) {
    Attribute *attribute = new_attribute(ctx, name, kind, count);
    attribute->strings = NEW_ARRAY(ctx, const char *, count);
    for (size_t i = 0; i < count; i++)
        attribute->strings[i] = copy_string(ctx, (const char *)strings[i].data, strings[i].len);
    return attribute;
}

Attribute *text_attribute(Ctx *ctx, const char *name, AttributeKind kind, const char *text) {
    return string_attribute(ctx, name, kind, &(ProtobufCBinaryData){strlen(text), (uint8_t *)text},
                            1);
}

Names as_names(char **names, size_t count) {
    return (Names){(const char **)names, (int)count, (int)count};
}

Bytes narrow(Ctx *ctx, const void *values, size_t count, size_t stride, size_t size) {
    if (size == stride)
        return (Bytes){values, count * size};
    uint8_t *data = allocate_decoded(ctx, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy(data + i * size, (const uint8_t *)values + i * stride, size);
    return (Bytes){data, count * size};
}

void set_array_data(Ctx *ctx, Array *array, Bytes bytes) {
    size_t size = array_bytes(array);
    if (bytes.size != size)
        fail(ctx, "it has %zu bytes of data, but %" PRId64 " elements of %s take %zu", bytes.size,
             array_count(array), type_name(array->type), size);
    bool is_aligned = (uintptr_t)bytes.data % (uintptr_t)type_size(storage_type(array->type)) == 0;
    if (size && is_aligned && array->type != TYPE_BOOL) {
        array->data = bytes.data;
        return;
    }
    uint8_t *data = allocate_decoded(ctx, size);
    for (size_t i = 0; i < size; i++)
        data[i] = array->type == TYPE_BOOL ? bytes.data[i] != 0 : bytes.data[i];
    array->data = data;
}

const void *unpack_elements(Ctx *ctx, const Array *array, const uint8_t *packed, size_t bits) {
    size_t count = array_bytes(array);
    uint8_t *data = allocate_decoded(ctx, count);
    for (size_t i = 0; i < count; i++) {
        size_t first = i * bits / 8, shift = i * bits % 8;
        unsigned pair = packed[first] | (shift + bits > 8 ? (unsigned)packed[first + 1] << 8 : 0);
        data[i] = (uint8_t)((pair >> shift) & ((1U << bits) - 1));
    }
    return data;
}

void set_array_strings(Ctx *ctx, Array *array, const ProtobufCBinaryData *strings, size_t count) {
    if (count != (size_t)array_count(array))
        fail(ctx, "it has %zu strings, but %" PRId64 " elements", count, array_count(array));
    Bytes *bytes = NEW_ARRAY(ctx, Bytes, count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = field_bytes(strings[i]);
    set_strings(ctx, array, bytes);
}

Bytes read_file_once(Ctx *ctx, Map *files, const char *owner, const char *name) {
    Bytes *file = map_get_name(files, name);
    if (!file) {
        file = NEW(ctx, Bytes);
        *file = read_file_beside(ctx, owner, name);
        map_put_name(ctx, files, name, file);
    }
    return *file;
}

Bytes part_of_file(Ctx *ctx, Bytes file, const char *name, size_t offset, size_t size) {
    if (offset > file.size || size > file.size - offset)
        fail(ctx, "it needs %zu bytes at offset %zu of %s, which has only %zu", size, offset, name,
             file.size);
    return (Bytes){file.data + offset, size};
}

void declare_rank(Ctx *ctx, ModelInput *value, size_t rank) {
    if (rank > MAX_RANK)
        fail(ctx, "rank %zu is past the limit of %d", rank, MAX_RANK);
    value->rank = (int)rank;
    value->shape = NEW_ARRAY(ctx, ModelDim, rank);
}

Model *new_model(Ctx *ctx, const char *path, const char *name) {
    Model *model = NEW(ctx, Model);
    model->path = path;
    model->graph = NEW(ctx, ModelGraph);
    model->graph->name = name;
    return model;
}

void add_model_constant(Ctx *ctx, ModelGraph *graph, const char *name, Array *array) {
    ModelConstant *constant = NEW(ctx, ModelConstant);
    *constant = (ModelConstant){name, array};
    PUSH(ctx, graph->constants, constant);
}

bool is_one_of(const char *word, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " ");
        if (strncmp(words, word, length) == 0 && !word[length])
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}
