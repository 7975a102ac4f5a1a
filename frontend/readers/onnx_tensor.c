// ONNX's tensors as arrays: raw, typed, external and sparse. The host is little-endian, as ONNX is.
#include "frontend/readers/onnx_tensor.h"

#include "frontend/readers/fields.h"
#include "frontend/readers/protobuf.h"
#include "frontend/strings/block.h"
#include "ir/base/limits.h"
#include "ir/base/snapshots.h"
#include "ir/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const Type onnx_types[] = {
    [1] = TYPE_F32,         [2] = TYPE_U8,      [3] = TYPE_I8,          [4] = TYPE_U16,
    [5] = TYPE_I16,         [6] = TYPE_I32,     [7] = TYPE_I64,         [9] = TYPE_BOOL,
    [10] = TYPE_F16,        [11] = TYPE_F64,    [12] = TYPE_U32,        [13] = TYPE_U64,
    [14] = TYPE_C64,        [15] = TYPE_C128,   [16] = TYPE_BF16,       [17] = TYPE_F8E4M3FN,
    [18] = TYPE_F8E4M3FNUZ, [19] = TYPE_F8E5M2, [20] = TYPE_F8E5M2FNUZ, [21] = TYPE_U4,
    [22] = TYPE_I4,         [23] = TYPE_F4E2M1, [24] = TYPE_F8E8M0,     [25] = TYPE_U2,
    [26] = TYPE_I2,         [27] = TYPE_F6E2M3, [28] = TYPE_F6E3M2,     [8] = TYPE_STRING,
};

Type find_onnx_type(int code) {
    return code >= 0 && code < COUNT(onnx_types) ? onnx_types[code] : TYPE_NONE;
}

Type require_onnx_type(Ctx *ctx, int code) {
    if (!find_onnx_type(code))
        fail(ctx, "ONNX element type %d is not supported", code);
    return find_onnx_type(code);
}

// The bits that a file keeps of each byte of an array. It joins them, the first in the lowest.
static size_t packed_bits(Type type) {
    if (type == TYPE_I2 || type == TYPE_U2)
        return 2;
    if (type == TYPE_F6E2M3 || type == TYPE_F6E3M2)
        return 6;
    return type == TYPE_I4 || type == TYPE_U4 || type == TYPE_F4E2M1 ? 4 : 8;
}

static size_t packed_bytes(const Array *array, size_t bits) {
    size_t count = array_bytes(array);
    return count / 8 * bits + (count % 8 * bits + 7) / 8;
}

static size_t parse_position(Ctx *ctx, const Onnx__Entry *entry) {
    char *end;
    long long value = strtoll(entry->value, &end, 10);
    if (*end || value < 0)
        fail(ctx, "the external data's %s is '%s', not a size", entry->key, entry->value);
    return (size_t)value;
}

static Bytes external_bytes(TensorSource *source, const Onnx__Tensor *tensor, size_t size) {
    Ctx *ctx = source->ctx;
    const char *location = NULL;
    size_t offset = 0;
    for (size_t i = 0; i < tensor->n_external; i++) {
        const Onnx__Entry *entry = tensor->external[i];
        if (strcmp(entry->key, "location") == 0)
            location = entry->value;
        else if (strcmp(entry->key, "offset") == 0)
            offset = parse_position(ctx, entry);
        else if (strcmp(entry->key, "length") == 0 && parse_position(ctx, entry))
            size = parse_position(ctx, entry);
    }
    if (!location)
        fail(ctx, "its external data has no location");
    Bytes file = read_file_once(ctx, &source->external_files, source->path, location);
    return part_of_file(ctx, file, location, offset, size);
}

// What the raw field would hold, for a tensor that uses the field of its type instead.
static Bytes typed_bytes(Ctx *ctx, const Onnx__Tensor *tensor, Type type) {
    size_t size = (size_t)type_size(storage_type(type));
    switch (storage_type(type)) {
    case TYPE_F32:
        return narrow(ctx, tensor->floats, tensor->n_floats, sizeof(float), size);
    case TYPE_F64:
        return narrow(ctx, tensor->doubles, tensor->n_doubles, sizeof(double), size);
    case TYPE_I64:
        return narrow(ctx, tensor->int64s, tensor->n_int64s, sizeof(int64_t), size);
    case TYPE_U32:
    case TYPE_U64:
        return narrow(ctx, tensor->uint64s, tensor->n_uint64s, sizeof(uint64_t), size);
    default:
        return narrow(ctx, tensor->int32s, tensor->n_int32s, sizeof(int32_t), size);
    }
}

static Bytes raw_bytes(const TensorSource *source, const Onnx__Tensor *tensor) {
    FieldPlace place;
    if (tensor->raw.len || !source->file.data || tensor->raw_place.len != sizeof place)
        return field_bytes(tensor->raw);
    memcpy(&place, tensor->raw_place.data, sizeof place);
    return part_of_file(source->ctx, source->file, source->path, place.offset, place.size);
}

Array *decode_tensor(TensorSource *source, const Onnx__Tensor *tensor) {
    Ctx *ctx = source->ctx;
    Type type = require_onnx_type(ctx, tensor->element_type);
    Array *array = new_array(ctx, type, (int64_t)tensor->n_dims, tensor->dims);
    if (type == TYPE_STRING) {
        set_array_strings(ctx, array, tensor->strings, tensor->n_strings);
        return array;
    }
    size_t bits = packed_bits(type);
    Bytes raw = tensor->is_external ? (Bytes){0} : raw_bytes(source, tensor);
    if (bits == 6 && !tensor->is_external && !raw.size)
        bits = 8; // the typed field does not pack these
    size_t size = packed_bytes(array, bits);
    Bytes bytes = tensor->is_external ? external_bytes(source, tensor, size)
                  : raw.size          ? raw
                                      : typed_bytes(ctx, tensor, type);
    if (bytes.size != size)
        fail(ctx, "it has %zu bytes of data, but %" PRId64 " elements of %s take %zu", bytes.size,
             array_count(array), type_name(type), size);
    if (bits < 8)
        array->data = unpack_elements(ctx, array, bytes.data, bits);
    else if (raw.size && type != TYPE_BOOL)
        array->data = raw.data;
    else
        set_array_data(ctx, array, bytes);
    return array;
}

// An index is either flat, or has one coordinate for each axis.
static int64_t sparse_position(Ctx *ctx, const Array *dense, const Array *indices, int64_t entry) {
    int width = indices->rank == 1 ? 1 : dense->rank;
    int64_t position = 0;
    for (int axis = 0; axis < width; axis++) {
        int64_t index = LOOSE_ELEMENT(int64_t, indices->data, entry * width + axis);
        int64_t extent = indices->rank == 1 ? array_count(dense) : dense->shape[axis];
        if (index < 0 || index >= extent)
            fail(ctx, "the sparse index %" PRId64 " is out of range", index);
        position = position * extent + index;
    }
    return position;
}

Array *decode_sparse_tensor(TensorSource *source, const Onnx__SparseTensor *sparse) {
    Ctx *ctx = source->ctx;
    if (!sparse->values || !sparse->indices)
        fail(ctx, "a sparse tensor needs values and indices");
    Array *values = decode_tensor(source, sparse->values);
    Array *indices = decode_tensor(source, sparse->indices);
    if (values->type == TYPE_STRING)
        fail(ctx, "a sparse tensor of strings is not supported");
    Array *dense = new_array(ctx, values->type, (int64_t)sparse->n_dims, sparse->dims);
    int64_t count = array_count(values), size = type_size(values->type);
    if (indices->type != TYPE_I64 ||
        array_count(indices) != count * (indices->rank == 1 ? 1 : dense->rank))
        fail(ctx, "the indices of a sparse tensor do not match its values");
    if (array_bytes(dense) > MAX_FOLDED_BYTES)
        fail(ctx, "a sparse tensor is past the limit of %" PRId64 " bytes", MAX_FOLDED_BYTES);
    char *data = allocate(ctx, array_bytes(dense), 1);
    for (int64_t i = 0; i < count; i++)
        memcpy(data + sparse_position(ctx, dense, indices, i) * size,
               (const char *)values->data + i * size, (size_t)size);
    dense->data = data;
    return dense;
}

static ProtobufCBinaryData pack_elements(Ctx *ctx, const Array *array) {
    size_t count = array_bytes(array), bits = packed_bits(array->type);
    if (bits == 8)
        return (ProtobufCBinaryData){count, (uint8_t *)array->data};
    const uint8_t *data = array->data;
    size_t size = packed_bytes(array, bits);
    uint8_t *packed = allocate(ctx, size, 1);
    for (size_t i = 0; i < count; i++) {
        size_t first = i * bits / 8, shift = i * bits % 8;
        unsigned pair = (data[i] & ((1U << bits) - 1)) << shift;
        packed[first] |= (uint8_t)pair;
        if (shift + bits > 8)
            packed[first + 1] |= (uint8_t)(pair >> 8);
    }
    return (ProtobufCBinaryData){size, packed};
}

static void list_strings(Ctx *ctx, const Array *array, Onnx__Tensor *tensor) {
    tensor->n_strings = (size_t)array_count(array);
    tensor->strings = NEW_ARRAY(ctx, ProtobufCBinaryData, tensor->n_strings);
    for (size_t i = 0; i < tensor->n_strings; i++) {
        Bytes string = string_at(array, (int64_t)i);
        tensor->strings[i] = (ProtobufCBinaryData){string.size, (uint8_t *)string.data};
    }
}

Onnx__Tensor *encode_tensor(Ctx *ctx, const char *name, const Array *array) {
    Onnx__Tensor *tensor = NEW(ctx, Onnx__Tensor);
    onnx__tensor__init(tensor);
    tensor->name = (char *)name;
    tensor->n_dims = (size_t)array->rank;
    tensor->dims = array->shape;
    tensor->has_element_type = true;
    tensor->has_raw = array->type != TYPE_STRING;
    while (onnx_types[tensor->element_type] != array->type)
        tensor->element_type++;
    if (tensor->has_raw)
        tensor->raw = pack_elements(ctx, array);
    else
        list_strings(ctx, array, tensor);
    return tensor;
}
