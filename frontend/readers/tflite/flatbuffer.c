// A table starts with the distance back to its layout: the layout's size, the table's, and the
// offset of each field, as u16s. A field that is a table or a vector holds the distance on to it.
#include "frontend/readers/tflite/flatbuffer.h"

#include "ir/base/limits.h"
#include "ir/base/text.h"

#include <inttypes.h>
#include <string.h>

enum { WORD = 4, LAYOUT_HEADER = 4 };

Bytes flat_bytes(const FlatBuffer *file, uint64_t position, uint64_t size) {
    if (position > file->bytes.size || size > file->bytes.size - position)
        fail(file->ctx,
             "the file is cut short or damaged: it has %zu bytes, but refers to %" PRIu64
             " at offset %" PRId64,
             file->bytes.size, size, (int64_t)position);
    return (Bytes){file->bytes.data + position, size};
}

void count_decoded(FlatBuffer *file, size_t bytes) {
    if (bytes > file->allowance)
        fail(file->ctx,
             "the file uses its parts so often that it is past the limit of %d times "
             "its size",
             MAX_FLATBUFFER_GROWTH);
    file->allowance -= bytes;
}

static Scalar scalar_at(const FlatBuffer *file, size_t position, Type type) {
    uint64_t aligned = 0;
    Bytes bytes = flat_bytes(file, position, (size_t)type_size(type));
    memcpy(&aligned, bytes.data, bytes.size);
    if (type == TYPE_F32) {
        float value;
        memcpy(&value, bytes.data, sizeof value);
        return (Scalar){.f = value};
    }
    uint64_t sign = (uint64_t)is_signed_type(type) << (8 * bytes.size - 1);
    return (Scalar){.i = (int64_t)((aligned ^ sign) - sign)};
}

static size_t follow(const FlatBuffer *file, size_t position) {
    return position + (size_t)scalar_at(file, position, TYPE_U32).i;
}

FlatTable flat_root(Ctx *ctx, Bytes bytes) {
    FlatBuffer *file = NEW(ctx, FlatBuffer);
    *file = (FlatBuffer){ctx, bytes, MAX_FLATBUFFER_GROWTH * bytes.size};
    return (FlatTable){file, follow(file, 0)};
}

// 0 if the field is absent.
static size_t find_field(FlatTable table, int field) {
    if (!table.position)
        return 0;
    size_t layout = table.position - (size_t)scalar_at(table.file, table.position, TYPE_I32).i;
    int entry = LAYOUT_HEADER + 2 * field;
    if (entry + 2 > scalar_at(table.file, layout, TYPE_U16).i)
        return 0;
    size_t offset = (size_t)scalar_at(table.file, layout + (size_t)entry, TYPE_U16).i;
    return offset ? table.position + offset : 0;
}

Scalar flat_scalar(FlatTable table, int field, Type type, Scalar fallback) {
    size_t position = find_field(table, field);
    return position ? scalar_at(table.file, position, type) : fallback;
}

int64_t flat_integer(FlatTable table, int field, Type type) {
    return flat_scalar(table, field, type, (Scalar){.i = 0}).i;
}

FlatTable flat_table(FlatTable table, int field) {
    size_t position = find_field(table, field);
    return (FlatTable){table.file, position ? follow(table.file, position) : 0};
}

FlatVector flat_vector(FlatTable table, int field, Type type) {
    size_t start = flat_table(table, field).position;
    if (!start)
        return (FlatVector){table.file, .type = type};
    int64_t count = scalar_at(table.file, start, TYPE_U32).i;
    flat_bytes(table.file, start + WORD, (uint64_t)(count * type_size(type)));
    if (count > INT32_MAX)
        fail(table.file->ctx, "the file is damaged: a FlatBuffer holds no %" PRId64 " items",
             count);
    return (FlatVector){table.file, start + WORD, (int)count, type};
}

FlatVector flat_tables(FlatTable table, int field) {
    return flat_vector(table, field, TYPE_U32);
}

const char *flat_string(FlatTable table, int field) {
    FlatVector chars = flat_vector(table, field, TYPE_U8);
    count_decoded(table.file, (size_t)chars.count);
    return copy_string(table.file->ctx, (const char *)table.file->bytes.data + chars.position,
                       (size_t)chars.count);
}

Scalar flat_item(FlatVector vector, int index) {
    size_t size = (size_t)type_size(vector.type);
    count_decoded(vector.file, size);
    return scalar_at(vector.file, vector.position + (size_t)index * size, vector.type);
}

int64_t *flat_integers(FlatVector vector) {
    int64_t *items = NEW_ARRAY(vector.file->ctx, int64_t, vector.count);
    for (int i = 0; i < vector.count; i++)
        items[i] = flat_item(vector, i).i;
    return items;
}

FlatTable flat_table_at(FlatVector tables, int64_t index, const char *what) {
    if (index < 0 || index >= tables.count)
        fail(tables.file->ctx, "the file is damaged: it refers to %s %" PRId64 ", but has %d", what,
             index, tables.count);
    count_decoded(tables.file, WORD);
    return (FlatTable){tables.file, follow(tables.file, tables.position + (size_t)index * WORD)};
}
