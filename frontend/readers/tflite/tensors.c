// The tensors of a TensorFlow Lite file: their names, types, shapes and elements.
#include "frontend/readers/tflite/reader.h"
#include "ir/base/snapshots.h"
#include "ir/base/text.h"

#include <inttypes.h>

enum { SHAPE, ELEMENT_TYPE, BUFFER, NAME, IS_VARIABLE = 5, SPARSITY, SHAPE_SIGNATURE };
enum { EXTERNAL_BUFFER = 10 };
enum { BUFFER_DATA, BUFFER_OFFSET, BUFFER_SIZE };
enum { LITE_STRING = 5, LITE_INT4 = 17 };

static const Type lite_types[] = {
    [0] = TYPE_F32,   [1] = TYPE_F16,  [2] = TYPE_I32,  [3] = TYPE_U8,   [4] = TYPE_I64,
    [6] = TYPE_BOOL,  [7] = TYPE_I16,  [8] = TYPE_C64,  [9] = TYPE_I8,   [10] = TYPE_F64,
    [11] = TYPE_C128, [12] = TYPE_U64, [15] = TYPE_U32, [16] = TYPE_U16, [18] = TYPE_BF16,
};

static int64_t type_code(const LiteTensor *tensor) {
    return flat_integer(tensor->table, ELEMENT_TYPE, TYPE_U8);
}

static Type type_if_known(const LiteTensor *tensor) {
    if (tensor->constant)
        return tensor->constant->type;
    return type_code(tensor) < COUNT(lite_types) ? lite_types[type_code(tensor)] : TYPE_NONE;
}

Type lite_type(const LiteTensor *tensor) {
    Ctx *ctx = tensor->table.file->ctx;
    if (type_code(tensor) == LITE_STRING)
        fail(ctx, "%s holds strings, which are not read from TensorFlow Lite files",
             quote_string(ctx, tensor->name));
    if (!type_if_known(tensor))
        fail(ctx, "%s has TensorFlow Lite's type %" PRId64 ", which is not supported",
             quote_string(ctx, tensor->name), type_code(tensor));
    return type_if_known(tensor);
}

bool is_lite_variable(const LiteTensor *tensor) {
    return flat_integer(tensor->table, IS_VARIABLE, TYPE_U8);
}

const char *unused_lite_name(LiteReader *reader, const char *wanted) {
    Ctx *ctx = reader->ctx;
    const char *name = wanted;
    int *last = map_get_name(&reader->names, wanted);
    while (map_get_name(&reader->names, name))
        name = format_string(ctx, "%s_%d", wanted, ++*last);
    map_put_name(ctx, &reader->names, name, NEW(ctx, int));
    return name;
}

// A model of 2 GiB or more keeps the elements after the FlatBuffer.
static Bytes stored_bytes(LiteReader *reader, FlatTable tensor) {
    int64_t index = flat_integer(tensor, BUFFER, TYPE_U32);
    if (!index)
        return (Bytes){NULL, 0};
    FlatTable buffer = flat_table_at(flat_tables(reader->root, LITE_BUFFERS), index, "buffer");
    uint64_t offset = (uint64_t)flat_integer(buffer, BUFFER_OFFSET, TYPE_U64);
    if (offset > 1)
        return flat_bytes(buffer.file, offset,
                          (uint64_t)flat_integer(buffer, BUFFER_SIZE, TYPE_U64));
    FlatVector data = flat_vector(buffer, BUFFER_DATA, TYPE_U8);
    return flat_bytes(buffer.file, data.position, (uint64_t)data.count);
}

// LiteRT, too, computes with these as bytes.
static Bytes widen_nibbles(FlatBuffer *file, Bytes packed, size_t count) {
    if (packed.size != (count + 1) / 2)
        fail(file->ctx, "it has %zu bytes of data for %zu elements of i4", packed.size, count);
    count_decoded(file, count);
    uint8_t *bytes = allocate_decoded(file->ctx, count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(((packed.data[i / 2] >> (i % 2 * 4) & 15) ^ 8) - 8);
    return (Bytes){bytes, count};
}

static Array *read_constant(LiteReader *reader, const LiteTensor *tensor) {
    Ctx *ctx = reader->ctx;
    FlatBuffer *file = reader->root.file;
    if (flat_integer(tensor->table, EXTERNAL_BUFFER, TYPE_U32))
        fail(ctx, "its elements are in another file, which is not supported");
    if (flat_table(tensor->table, SPARSITY).position)
        fail(ctx, "sparse tensors are not supported; convert without EXPERIMENTAL_SPARSITY");
    Bytes bytes = stored_bytes(reader, tensor->table);
    FlatVector shape = flat_vector(tensor->table, SHAPE, TYPE_I32);
    int64_t *sizes = flat_integers(shape);
    bool is_empty = false, has_nibbles = type_code(tensor) == LITE_INT4;
    for (int axis = 0; axis < shape.count; axis++)
        is_empty |= sizes[axis] == 0;
    if (!bytes.size && !(is_empty && type_if_known(tensor)))
        return NULL;
    Array *array = new_array(ctx, has_nibbles ? TYPE_I8 : lite_type(tensor), shape.count, sizes);
    if (has_nibbles)
        bytes = widen_nibbles(file, bytes, array_bytes(array));
    set_array_data(ctx, array, bytes);
    if (array->data != bytes.data)
        count_decoded(file, bytes.size);
    return array;
}

static LiteTensor *tensor_at(LiteGraph *graph, int64_t index) {
    Ctx *ctx = graph->reader->ctx;
    FlatTable table = flat_table_at(flat_tables(graph->table, SUBGRAPH_TENSORS), index, "tensor");
    if (graph->tensors[index])
        return graph->tensors[index];
    LiteTensor *tensor = graph->tensors[index] = NEW(ctx, LiteTensor);
    const char *name = flat_string(table, NAME);
    name = *name ? name : format_string(ctx, "tensor%" PRId64, index);
    *tensor = (LiteTensor){table, .name = unused_lite_name(graph->reader, name)};
    enter_place(ctx, format_string(ctx, "tensor %s", quote_string(ctx, tensor->name)));
    tensor->constant = is_lite_variable(tensor) ? NULL : read_constant(graph->reader, tensor);
    leave_place(ctx);
    return tensor;
}

LiteTensors read_lite_tensors(LiteGraph *graph, FlatVector indices) {
    LiteTensors tensors = {0};
    for (int i = 0; i < indices.count; i++) {
        int64_t index = flat_item(indices, i).i;
        PUSH(graph->reader->ctx, tensors, index == -1 ? NULL : tensor_at(graph, index));
    }
    return tensors;
}

ModelInput *declare_lite_tensor(const LiteTensor *tensor, bool may_be_open) {
    Ctx *ctx = tensor->table.file->ctx;
    FlatVector shape = flat_vector(tensor->table, SHAPE, TYPE_I32);
    FlatVector signature = flat_vector(tensor->table, SHAPE_SIGNATURE, TYPE_I32);
    ModelInput *value = NEW(ctx, ModelInput);
    *value = (ModelInput){.name = tensor->name, .type = type_if_known(tensor)};
    declare_rank(ctx, value, (size_t)shape.count);
    value->fallback_shape = flat_integers(shape);
    for (int axis = 0; axis < shape.count; axis++) {
        int64_t size = value->fallback_shape[axis];
        if (size < 0)
            fail(ctx, "axis %d of %s has the negative size %" PRId64, axis,
                 quote_string(ctx, tensor->name), size);
        bool is_open = may_be_open && axis < signature.count && flat_item(signature, axis).i < 0;
        value->shape[axis].size = is_open ? -1 : size;
    }
    return value;
}
