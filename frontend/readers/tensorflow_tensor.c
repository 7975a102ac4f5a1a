// TensorFlow's tensors as arrays.
#include "frontend/readers/tensorflow_tensor.h"

#include "frontend/readers/fields.h"
#include "ir/base/limits.h"

#include <inttypes.h>

enum { REFERENCE_TYPES = 100 }; // are numbered this far above the plain ones

static const Type tensorflow_types[] = {
    [1] = TYPE_F32,    [2] = TYPE_F64,   [3] = TYPE_I32,   [4] = TYPE_U8,    [5] = TYPE_I16,
    [6] = TYPE_I8,     [8] = TYPE_C64,   [9] = TYPE_I64,   [10] = TYPE_BOOL, [11] = TYPE_I8,
    [12] = TYPE_U8,    [13] = TYPE_I32,  [14] = TYPE_BF16, [15] = TYPE_I16,  [16] = TYPE_U16,
    [17] = TYPE_U16,   [18] = TYPE_C128, [19] = TYPE_F16,  [22] = TYPE_U32,  [23] = TYPE_U64,
    [7] = TYPE_STRING,
};

Type require_tensorflow_type(Ctx *ctx, int code) {
    code -= code > REFERENCE_TYPES ? REFERENCE_TYPES : 0;
    if (code < 0 || code >= COUNT(tensorflow_types) || !tensorflow_types[code])
        fail(ctx, "TensorFlow element type %d is not supported", code);
    return tensorflow_types[code];
}

static Bytes listed_values(Ctx *ctx, const Tensorflow__Tensor *from, Type type) {
    size_t size = (size_t)type_size(type);
    switch (type) {
    case TYPE_F32:
        return narrow(ctx, from->floats, from->n_floats, size, size);
    case TYPE_F64:
        return narrow(ctx, from->doubles, from->n_doubles, size, size);
    case TYPE_C64:
        return narrow(ctx, from->complex_floats, from->n_complex_floats / 2, size, size);
    case TYPE_C128:
        return narrow(ctx, from->complex_doubles, from->n_complex_doubles / 2, size, size);
    case TYPE_I64:
        return narrow(ctx, from->int64s, from->n_int64s, size, size);
    case TYPE_U32:
        return narrow(ctx, from->uint32s, from->n_uint32s, size, size);
    case TYPE_U64:
        return narrow(ctx, from->uint64s, from->n_uint64s, size, size);
    case TYPE_BOOL:
        return narrow(ctx, from->bools, from->n_bools, sizeof *from->bools, size);
    case TYPE_F16:
    case TYPE_BF16:
        return narrow(ctx, from->halves, from->n_halves, sizeof(int32_t), size);
    default:
        return narrow(ctx, from->int32s, from->n_int32s, sizeof(int32_t), size);
    }
}

// A short list repeats its last value, and an empty one means zeros.
static Bytes fill_up(Ctx *ctx, Bytes listed, const Array *array) {
    size_t size = array_bytes(array), element = (size_t)type_size(array->type);
    if (listed.size >= size)
        return listed;
    if (size > MAX_FOLDED_BYTES)
        fail(ctx, "a repeated value is past the limit of %" PRId64 " bytes", MAX_FOLDED_BYTES);
    uint8_t *data = allocate(ctx, size, 1);
    for (size_t i = 0; i < size && listed.size; i++)
        data[i] = i < listed.size ? listed.data[i] : data[i - element];
    return (Bytes){data, size};
}

// As with numbers, the last of a short list is repeated.
static void read_strings(Ctx *ctx, const Tensorflow__Tensor *from, Array *array) {
    size_t count = (size_t)array_count(array), listed = from->n_strings;
    if (from->raw.len)
        fail(ctx, "its strings are in tensor_content, and only those in string_val can be read");
    if (count > MAX_FOLDED_BYTES / 64)
        fail(ctx, "it is past the limit of %" PRId64 " strings", MAX_FOLDED_BYTES / 64);
    ProtobufCBinaryData *strings = NEW_ARRAY(ctx, ProtobufCBinaryData, count);
    for (size_t i = 0; i < count && listed; i++)
        strings[i] = from->strings[i < listed ? i : listed - 1];
    set_array_strings(ctx, array, strings, listed > count ? listed : count);
}

Array *read_tensorflow_tensor(Ctx *ctx, const Tensorflow__Tensor *from) {
    if (!from)
        fail(ctx, "it has no tensor");
    size_t rank = from->shape ? from->shape->n_dims : 0;
    int64_t *shape = NEW_ARRAY(ctx, int64_t, rank);
    for (size_t axis = 0; axis < rank; axis++)
        shape[axis] = from->shape->dims[axis]->size;
    Array *array = new_array(ctx, require_tensorflow_type(ctx, from->type), (int64_t)rank, shape);
    if (array->type == TYPE_STRING)
        read_strings(ctx, from, array);
    else
        set_array_data(ctx, array,
                       from->raw.len ? field_bytes(from->raw)
                                     : fill_up(ctx, listed_values(ctx, from, array->type), array));
    return array;
}
