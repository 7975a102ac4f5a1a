#include "frontend/readers/coreml_values.h"

#include <inttypes.h>
#include <string.h>

#define MODEL_FOLDER "@model_path/"
#define BLOB_MARKER UINT32_C(0xdeadbeef)

enum { COREML_STRING = 2, BLOB_FILE_VERSION = 2 };

typedef struct {
    int code;
    uint32_t blob_code; // 0 if no blob holds it
    Type type;
    size_t packed_bits; // 0 if an element takes whole bytes
} CoremlElement;

// Widths that have no type of ours are widened to bytes.
static const CoremlElement coreml_elements[] = {
    {1, 0, TYPE_BOOL, 0},  {10, 1, TYPE_F16, 0}, {11, 2, TYPE_F32, 0}, {12, 0, TYPE_F64, 0},
    {13, 5, TYPE_BF16, 0}, {21, 4, TYPE_I8, 0},  {22, 6, TYPE_I16, 0}, {23, 14, TYPE_I32, 0},
    {24, 0, TYPE_I64, 0},  {25, 8, TYPE_I4, 4},  {31, 3, TYPE_U8, 0},  {32, 7, TYPE_U16, 0},
    {33, 15, TYPE_U32, 0}, {34, 0, TYPE_U64, 0}, {35, 11, TYPE_U4, 4}, {36, 10, TYPE_U2, 2},
    {37, 9, TYPE_U8, 1},   {38, 13, TYPE_U8, 6}, {39, 12, TYPE_U8, 3},
};

// How a blob file, and then the record of each blob, begins.
typedef struct {
    uint32_t count, version;
} BlobHeader;

typedef struct {
    uint32_t marker, type;
    uint64_t size, offset;
} BlobRecord;

static CoremlElement find_element(int code) {
    for (int i = 0; i < COUNT(coreml_elements); i++)
        if (coreml_elements[i].code == code)
            return coreml_elements[i];
    return (CoremlElement){.type = TYPE_NONE};
}

Type require_coreml_type(Ctx *ctx, const Coreml__TensorType *tensor) {
    if (!tensor)
        fail(ctx, "it is not a tensor; lists, tuples and dictionaries are not supported here");
    if (tensor->element_type == COREML_STRING)
        fail(ctx, "string tensors are not supported");
    Type type = find_element(tensor->element_type).type;
    if (!type)
        fail(ctx, "Core ML element type %d is not supported", tensor->element_type);
    return type;
}

static int64_t declared_size(const Coreml__Dim *dim) {
    return dim->fixed && dim->fixed->size >= 0 ? dim->fixed->size : -1;
}

ModelInput *declare_coreml_value(Ctx *ctx, const char *name, const Coreml__TensorType *tensor) {
    ModelInput *value = NEW(ctx, ModelInput);
    *value = (ModelInput){.name = name, .rank = -1};
    value->type = tensor ? find_element(tensor->element_type).type : TYPE_NONE;
    if (tensor && tensor->rank >= 0) {
        declare_rank(ctx, value, tensor->n_dims);
        for (int axis = 0; axis < value->rank; axis++)
            value->shape[axis].size = declared_size(tensor->dims[axis]);
    }
    return value;
}

static Bytes read_blob(Ctx *ctx, BlobFiles *files, const Coreml__Blob *blob,
                       CoremlElement element) {
    if (strncmp(blob->file, MODEL_FOLDER, strlen(MODEL_FOLDER)) != 0)
        fail(ctx, "the weight file %s must lie under " MODEL_FOLDER, blob->file);
    const char *name = blob->file + strlen(MODEL_FOLDER);
    Bytes file = read_file_once(ctx, &files->opened, files->path, name);
    BlobHeader header;
    BlobRecord record;
    memcpy(&header, part_of_file(ctx, file, name, 0, sizeof header).data, sizeof header);
    if (header.version != BLOB_FILE_VERSION)
        fail(ctx, "%s is not a weight file of version %d", name, BLOB_FILE_VERSION);
    memcpy(&record, part_of_file(ctx, file, name, blob->offset, sizeof record).data, sizeof record);
    if (record.marker != BLOB_MARKER)
        fail(ctx, "%s has no blob at offset %" PRIu64, name, blob->offset);
    if (!element.blob_code || record.type != element.blob_code)
        fail(ctx, "the blob at offset %" PRIu64 " of %s does not hold %s", blob->offset, name,
             type_name(element.type));
    return part_of_file(ctx, file, name, record.offset, record.size);
}

static Bytes read_immediate(Ctx *ctx, const Coreml__Tensor *from, Type type) {
    size_t size = (size_t)type_size(type);
    if (from->raw)
        return field_bytes(from->raw->values);
    if (from->floats && type == TYPE_F32)
        return narrow(ctx, from->floats->values, from->floats->n_values, size, size);
    if (from->doubles && type == TYPE_F64)
        return narrow(ctx, from->doubles->values, from->doubles->n_values, size, size);
    if (from->bools && type == TYPE_BOOL)
        return narrow(ctx, from->bools->values, from->bools->n_values, sizeof(protobuf_c_boolean),
                      size);
    if (from->int64s && is_integer_type(type))
        return narrow(ctx, from->int64s->values, from->int64s->n_values, sizeof(int64_t), size);
    if (from->int32s && is_integer_type(type) && size <= sizeof(int32_t))
        return narrow(ctx, from->int32s->values, from->int32s->n_values, sizeof(int32_t), size);
    return (Bytes){NULL, 0};
}

static void set_packed_data(Ctx *ctx, Array *array, Bytes bytes, size_t bits) {
    size_t size = (array_bytes(array) * bits + 7) / 8;
    if (bytes.size != size)
        fail(ctx, "it has %zu bytes of data, but %" PRId64 " elements of %zu bits take %zu",
             bytes.size, array_count(array), bits, size);
    array->data = unpack_elements(ctx, array, bytes.data, bits);
}

Array *read_coreml_array(Ctx *ctx, BlobFiles *files, const Coreml__Value *from) {
    const Coreml__TensorType *tensor = from->type ? from->type->tensor : NULL;
    Type type = require_coreml_type(ctx, tensor);
    int64_t *shape = NEW_ARRAY(ctx, int64_t, tensor->n_dims);
    for (size_t axis = 0; axis < tensor->n_dims; axis++)
        shape[axis] = declared_size(tensor->dims[axis]);
    Array *array = new_array(ctx, type, (int64_t)tensor->n_dims, shape);
    if (!from->blob && !(from->immediate && from->immediate->tensor))
        fail(ctx, "it has no data");
    CoremlElement element = find_element(tensor->element_type);
    Bytes bytes = from->blob ? read_blob(ctx, files, from->blob, element)
                             : read_immediate(ctx, from->immediate->tensor, type);
    if (element.packed_bits)
        set_packed_data(ctx, array, bytes, element.packed_bits);
    else
        set_array_data(ctx, array, bytes);
    return array;
}

Attribute *read_coreml_list(Ctx *ctx, const char *name, const Coreml__List *from) {
    ProtobufCBinaryData *strings = NEW_ARRAY(ctx, ProtobufCBinaryData, from->n_items);
    int64_t *ints = NEW_ARRAY(ctx, int64_t, from->n_items);
    size_t string_count = 0, int_count = 0;
    for (size_t i = 0; i < from->n_items; i++) {
        const Coreml__Tensor *item =
            from->items[i]->immediate ? from->items[i]->immediate->tensor : NULL;
        if (item && item->strings && item->strings->n_values == 1)
            strings[string_count++] = item->strings->values[0];
        else if (item && item->int64s && item->int64s->n_values == 1)
            ints[int_count++] = item->int64s->values[0];
    }
    if (int_count == from->n_items)
        return int_attribute(ctx, name, ATTRIBUTE_INTS, ints, int_count);
    if (string_count != from->n_items)
        fail(ctx, "'%s' must be a list of strings or of integers", name);
    return string_attribute(ctx, name, ATTRIBUTE_STRINGS, strings, string_count);
}
