// Reads a Core ML model that holds an ML Program, with the weights in its blob files.
#include "coreml.pb-c.h"
#include "frontend/readers/fields.h"
#include "frontend/readers/readers.h"
#include "ir/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MODEL_FOLDER "@model_path/"
#define BLOB_MARKER UINT32_C(0xdeadbeef)

enum { COREML_STRING = 2, BLOB_FILE_VERSION = 2 };

static const Type coreml_types[] = {
    [1] = TYPE_BOOL, [10] = TYPE_F16, [11] = TYPE_F32, [12] = TYPE_F64, [13] = TYPE_BF16,
    [21] = TYPE_I8,  [22] = TYPE_I16, [23] = TYPE_I32, [24] = TYPE_I64, [31] = TYPE_U8,
    [32] = TYPE_U16, [33] = TYPE_U32, [34] = TYPE_U64,
};

static const Type blob_types[] = {
    [1] = TYPE_F16, [2] = TYPE_F32, [3] = TYPE_U8,   [4] = TYPE_I8,   [5] = TYPE_BF16,
    [6] = TYPE_I16, [7] = TYPE_U16, [14] = TYPE_I32, [15] = TYPE_U32,
};

// How a blob file, and then the record of each blob, begins.
typedef struct {
    uint32_t count, version;
} BlobHeader;

typedef struct {
    uint32_t marker, type;
    uint64_t size, offset;
} BlobRecord;

typedef struct {
    Ctx *ctx;
    const char *path;
    ModelGraph *graph;
    Map files;
    Map strings; // the constants that are strings, which become attributes
} CoremlReader;

static Type find_coreml_type(int code) {
    return code >= 0 && code < COUNT(coreml_types) ? coreml_types[code] : TYPE_NONE;
}

static Type require_type(Ctx *ctx, const Coreml__Type *type) {
    if (!type || !type->tensor)
        fail(ctx, "it is not a tensor; lists, tuples, dictionaries and states are not supported");
    if (type->tensor->element_type == COREML_STRING)
        fail(ctx, "string tensors are not supported");
    if (!find_coreml_type(type->tensor->element_type))
        fail(ctx, "Core ML element type %d is not supported", type->tensor->element_type);
    return find_coreml_type(type->tensor->element_type);
}

static int64_t declared_size(const Coreml__Dim *dim) {
    return dim->fixed && dim->fixed->size >= 0 ? dim->fixed->size : -1;
}

static ModelInput *read_variable(Ctx *ctx, const Coreml__Variable *from) {
    const Coreml__TensorType *tensor = from->type ? from->type->tensor : NULL;
    ModelInput *value = NEW(ctx, ModelInput);
    *value = (ModelInput){.name = from->name, .rank = -1};
    value->type = tensor ? find_coreml_type(tensor->element_type) : TYPE_NONE;
    if (tensor && tensor->rank >= 0) {
        declare_rank(ctx, value, tensor->n_dims);
        for (int axis = 0; axis < value->rank; axis++)
            value->shape[axis].size = declared_size(tensor->dims[axis]);
    }
    return value;
}

static Bytes read_blob(CoremlReader *reader, const Coreml__Blob *blob, Type type) {
    Ctx *ctx = reader->ctx;
    if (strncmp(blob->file, MODEL_FOLDER, strlen(MODEL_FOLDER)) != 0)
        fail(ctx, "the weight file %s must lie under " MODEL_FOLDER, blob->file);
    const char *name = blob->file + strlen(MODEL_FOLDER);
    Bytes file = read_file_once(ctx, &reader->files, reader->path, name);
    BlobHeader header;
    BlobRecord record;
    memcpy(&header, part_of_file(ctx, file, name, 0, sizeof header).data, sizeof header);
    if (header.version != BLOB_FILE_VERSION)
        fail(ctx, "%s is not a weight file of version %d", name, BLOB_FILE_VERSION);
    memcpy(&record, part_of_file(ctx, file, name, blob->offset, sizeof record).data, sizeof record);
    if (record.marker != BLOB_MARKER)
        fail(ctx, "%s has no blob at offset %" PRIu64, name, blob->offset);
    if (record.type >= COUNT(blob_types) || blob_types[record.type] != type)
        fail(ctx, "the blob at offset %" PRIu64 " of %s does not hold %s", blob->offset, name,
             type_name(type));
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

static Array *read_array(CoremlReader *reader, const Coreml__Value *from) {
    Ctx *ctx = reader->ctx;
    Type type = require_type(ctx, from->type);
    const Coreml__TensorType *tensor = from->type->tensor;
    int64_t *shape = NEW_ARRAY(ctx, int64_t, tensor->n_dims);
    for (size_t axis = 0; axis < tensor->n_dims; axis++)
        shape[axis] = declared_size(tensor->dims[axis]);
    Array *array = new_array(ctx, type, (int64_t)tensor->n_dims, shape);
    if (!from->blob && !(from->immediate && from->immediate->tensor))
        fail(ctx, "it has no data");
    set_array_data(ctx, array,
                   from->blob ? read_blob(reader, from->blob, type)
                              : read_immediate(ctx, from->immediate->tensor, type));
    return array;
}

static void define_constant(CoremlReader *reader, const char *name, const Coreml__Value *from) {
    const Coreml__Tensor *tensor = from->immediate ? from->immediate->tensor : NULL;
    if (tensor && tensor->strings && tensor->strings->n_values == 1)
        map_put_name(reader->ctx, &reader->strings, name, tensor->strings->values);
    else
        add_model_constant(reader->ctx, reader->graph, name, read_array(reader, from));
}

static void read_const(CoremlReader *reader, const Coreml__Operation *from) {
    for (size_t i = 0; i < from->n_attributes; i++) {
        if (strcmp(from->attributes[i]->name, "val") == 0 && from->attributes[i]->value) {
            define_constant(reader, from->outputs[0]->name, from->attributes[i]->value);
            return;
        }
    }
    fail(reader->ctx, "it has no value");
}

// A parameter with several values is the op's variadic one, so those go by position.
static void read_parameter(CoremlReader *reader, const Coreml__Parameter *from, ModelNode *node) {
    Ctx *ctx = reader->ctx;
    size_t count = from->argument->n_bindings;
    for (size_t i = 0; i < count; i++) {
        const Coreml__Binding *binding = from->argument->bindings[i];
        const char *name = binding->name;
        if (binding->value) { // Core ML's own names have no colon
            name = format_string(ctx, "%s:%s:%zu", node->name, from->name, i);
            define_constant(reader, name, binding->value);
        }
        const ProtobufCBinaryData *string = map_get_name(&reader->strings, name);
        if (string) {
            PUSH(ctx, node->attributes,
                 string_attribute(ctx, from->name, ATTRIBUTE_STRING, string, 1));
        } else {
            PUSH(ctx, node->inputs, name);
            PUSH(ctx, node->parameters, count == 1 ? from->name : NULL);
        }
    }
}

static int compare_parameters(const void *left, const void *right) {
    const Coreml__Parameter *a = *(Coreml__Parameter *const *)left;
    const Coreml__Parameter *b = *(Coreml__Parameter *const *)right;
    int order = (b->argument->n_bindings > 1) - (a->argument->n_bindings > 1);
    return order ? order : strcmp(a->name, b->name);
}

static ModelNode *read_node(CoremlReader *reader, const Coreml__Operation *from) {
    Ctx *ctx = reader->ctx;
    ModelNode *node = NEW(ctx, ModelNode);
    *node = (ModelNode){.name = from->outputs[0]->name, .dialect = "mil", .op = from->op};
    for (size_t i = 0; i < from->n_outputs; i++)
        PUSH(ctx, node->outputs, from->outputs[i]->name);
    for (size_t i = 0; i < from->n_parameters; i++)
        if (!from->parameters[i]->argument)
            fail(ctx, "'%s' has no value", from->parameters[i]->name);
    // A file's order is arbitrary. Positions come before names, as in a call.
    if (from->n_parameters)
        qsort(from->parameters, from->n_parameters, sizeof *from->parameters, compare_parameters);
    for (size_t i = 0; i < from->n_parameters; i++)
        read_parameter(reader, from->parameters[i], node);
    return node;
}

static void read_block(CoremlReader *reader, const Coreml__Block *block) {
    Ctx *ctx = reader->ctx;
    Map variables = {0};
    for (size_t i = 0; i < block->n_operations; i++) {
        const Coreml__Operation *from = block->operations[i];
        if (!from->n_outputs)
            fail(ctx, "mil.%s has no output; ops that change a state are not supported", from->op);
        enter_place(ctx,
                    format_string(ctx, "node '%s' (mil.%s)", from->outputs[0]->name, from->op));
        if (strcmp(from->op, "const") == 0)
            read_const(reader, from);
        else
            PUSH(ctx, reader->graph->nodes, read_node(reader, from));
        leave_place(ctx);
        for (size_t j = 0; j < from->n_outputs; j++)
            map_put_name(ctx, &variables, from->outputs[j]->name, from->outputs[j]);
    }
    for (size_t i = 0; i < block->n_outputs; i++) {
        const Coreml__Variable *output = map_get_name(&variables, block->outputs[i]);
        Coreml__Variable untyped = {.name = block->outputs[i]};
        PUSH(ctx, reader->graph->outputs, block->outputs[i]);
        PUSH(ctx, reader->graph->declared_outputs, read_variable(ctx, output ? output : &untyped));
    }
}

static const Coreml__Function *find_function(Ctx *ctx, const Coreml__Program *program,
                                             const char *name) {
    for (size_t i = 0; i < program->n_functions; i++)
        if (strcmp(program->functions[i]->name, name) == 0 && program->functions[i]->function)
            return program->functions[i]->function;
    fail(ctx, "the program has no function '%s'", name);
}

static const Coreml__Block *find_block(Ctx *ctx, const Coreml__Function *function) {
    for (size_t i = 0; i < function->n_blocks; i++)
        if (strcmp(function->blocks[i]->opset, function->opset) == 0 && function->blocks[i]->block)
            return function->blocks[i]->block;
    fail(ctx, "the function has no block for its opset '%s'", function->opset);
}

Model *read_coreml(Ctx *ctx, const char *path, Bytes bytes) {
    const Coreml__Model *from = unpack_message(ctx, &coreml__model__descriptor, bytes);
    if (!from || (!from->description && !from->program))
        return NULL;
    enter_place(ctx, path);
    if (!from->program)
        fail(ctx, "this kind of Core ML model is not supported, only an ML Program; convert the "
                  "original with coremltools.convert(..., convert_to=\"mlprogram\")");
    const char *name = from->description ? from->description->default_function : "";
    Model *model = new_model(ctx, path, *name ? name : "main");
    const Coreml__Function *function = find_function(ctx, from->program, model->graph->name);
    for (size_t i = 0; i < function->n_inputs; i++) {
        enter_place(ctx, format_string(ctx, "input '%s'", function->inputs[i]->name));
        require_type(ctx, function->inputs[i]->type);
        PUSH(ctx, model->graph->inputs, read_variable(ctx, function->inputs[i]));
        leave_place(ctx);
    }
    read_block(&(CoremlReader){.ctx = ctx, .path = path, .graph = model->graph},
               find_block(ctx, function));
    leave_place(ctx);
    return model;
}
