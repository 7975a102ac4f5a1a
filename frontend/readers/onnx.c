// Reads an ONNX model: its graphs, nodes, attributes and functions.
#include "frontend/readers/fields.h"
#include "frontend/readers/node_order.h"
#include "frontend/readers/onnx_maps.h"
#include "frontend/readers/onnx_tensor.h"
#include "frontend/readers/readers.h"
#include "ir/base/limits.h"
#include "ir/base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// The kinds of attribute, as ONNX numbers them.
enum {
    ONNX_FLOAT = 1,
    ONNX_INT,
    ONNX_STRING,
    ONNX_TENSOR,
    ONNX_GRAPH,
    ONNX_FLOATS,
    ONNX_INTS,
    ONNX_STRINGS,
    ONNX_SPARSE_TENSOR = 11,
    ONNX_TYPE = 13
};

typedef struct {
    Ctx *ctx;
    TensorSource tensors;
    Map model_imports, function_imports; // by domain
    Map unusable; // constants of a type that fusec lacks, by name; only reading one is an error
    Map supplied; // the names of the values that the user gives
    int depth;    // of subgraphs
} OnnxReader;

static ModelGraph *read_graph(OnnxReader *reader, const Onnx__Graph *graph);

static void *unpack(Ctx *ctx, const ProtobufCMessageDescriptor *descriptor, Bytes bytes) {
    void *message = unpack_message(ctx, descriptor, bytes);
    if (!message)
        fail(ctx, "not an ONNX model, or one that is cut short or damaged");
    return message;
}

static const char *plain_domain(const char *domain) {
    return strcmp(domain, "ai.onnx") == 0 ? "" : domain;
}

static const char *dialect_of(const char *domain) {
    if (!*plain_domain(domain) || strcmp(domain, "ai.onnx.ml") == 0)
        return "onnx";
    return strcmp(domain, "ai.onnx.pytorch") == 0 ? "torch" : domain;
}

static const char *overloaded_name(Ctx *ctx, const char *name, const char *overload) {
    return *overload ? format_string(ctx, "%s:%s", name, overload) : name;
}

static Map read_imports(Ctx *ctx, Onnx__Import **imports, size_t count) {
    Map map = {0};
    for (size_t i = 0; i < count; i++)
        map_put_name(ctx, &map, plain_domain(imports[i]->domain), imports[i]);
    return map;
}

static int imported_version(OnnxReader *reader, const char *domain) {
    domain = plain_domain(domain);
    const Onnx__Import *import = map_get_name(&reader->function_imports, domain);
    if (!import)
        import = map_get_name(&reader->model_imports, domain);
    if (!import && !*domain)
        fail(reader->ctx, "the model does not say which ONNX opset it uses");
    if (import && (import->version < 1 || import->version > INT_MAX))
        fail(reader->ctx, "there is no opset %" PRId64, import->version);
    return import ? (int)import->version : 0;
}

static void read_shape(Ctx *ctx, const Onnx__Shape *shape, ModelInput *value) {
    declare_rank(ctx, value, shape->n_dims);
    for (int axis = 0; axis < value->rank; axis++) {
        const Onnx__Dim *dim = shape->dims[axis];
        bool is_named = dim->size < 0 && *dim->name && strcmp(dim->name, "?") != 0;
        value->shape[axis] =
            (ModelDim){dim->size < 0 ? -1 : dim->size, is_named ? dim->name : NULL};
    }
}

// Only the model's inputs must have a type that fusec supports: all others are inferred.
static ModelInput *read_type(Ctx *ctx, ProtobufCBinaryData bytes, bool must_be_supported) {
    ModelInput *value = NEW(ctx, ModelInput);
    value->rank = -1;
    const Onnx__Type *type = unpack(ctx, &onnx__type__descriptor, field_bytes(bytes));
    if (type->optional) {
        value->is_optional = true;
        type = unpack(ctx, &onnx__type__descriptor, field_bytes(type->optional->type));
    }
    if (type->sequence) {
        type = unpack(ctx, &onnx__type__descriptor, field_bytes(type->sequence->type));
        if (must_be_supported && type->map)
            fail(ctx, "sequences of maps are not supported as inputs");
        value->is_sequence = !type->map; // ZipMap's maps come out as one tensor
    }
    if (type->map) {
        value->labels = NEW(ctx, Attribute);
        if (!must_be_supported)
            return value;
        type = unpack(ctx, &onnx__type__descriptor, field_bytes(type->map->value_type));
    }
    if (must_be_supported && (type->sequence || type->optional))
        fail(ctx, "nested sequences and optionals are not supported");
    if (!type->tensor)
        return value;
    int code = type->tensor->element_type;
    value->type = must_be_supported && code ? require_onnx_type(ctx, code) : find_onnx_type(code);
    if (type->tensor->shape)
        read_shape(ctx, type->tensor->shape, value);
    return value;
}

static ModelInput *read_value(Ctx *ctx, const Onnx__Value *value, bool must_be_supported) {
    enter_place(ctx, format_string(ctx, "value '%s'", value->name));
    ModelInput *result = read_type(ctx, value->type, must_be_supported);
    result->name = value->name;
    leave_place(ctx);
    return result;
}

static ModelGraph *read_subgraph(OnnxReader *reader, ProtobufCBinaryData bytes) {
    Ctx *ctx = reader->ctx;
    if (++reader->depth > MAX_SUBGRAPH_DEPTH)
        fail(ctx, "subgraphs are nested past the limit of %d", MAX_SUBGRAPH_DEPTH);
    ModelGraph *graph =
        read_graph(reader, unpack(ctx, &onnx__graph__descriptor, field_bytes(bytes)));
    reader->depth--;
    return graph;
}

// A null byte would end an attribute's string, so any that have one go as a tensor.
static Attribute *whole_strings(Ctx *ctx, const char *name, AttributeKind kind,
                                const ProtobufCBinaryData *strings, size_t count) {
    Attribute *attribute = string_attribute(ctx, name, kind, strings, count);
    for (size_t i = 0; i < count && !attribute->tensor; i++) {
        if (strlen(attribute->strings[i]) == strings[i].len)
            continue;
        Array *array =
            new_array(ctx, TYPE_STRING, kind == ATTRIBUTE_STRINGS, &(int64_t){(int64_t)count});
        set_array_strings(ctx, array, strings, count);
        *attribute = (Attribute){name, ATTRIBUTE_TENSOR, .count = 1, .tensor = array};
    }
    return attribute;
}

static Attribute *read_attribute(OnnxReader *reader, const Onnx__Attribute *from) {
    Ctx *ctx = reader->ctx;
    const char *name = from->name;
    if (*from->reference)
        return text_attribute(ctx, name, ATTRIBUTE_REFERENCE, from->reference);
    Attribute other = {.name = name, .count = 1};
    switch (from->kind) {
    case ONNX_INT:
        return int_attribute(ctx, name, ATTRIBUTE_INT, &from->i, 1);
    case ONNX_INTS:
        return int_attribute(ctx, name, ATTRIBUTE_INTS, from->ints, from->n_ints);
    case ONNX_FLOAT:
        return float_attribute(ctx, name, ATTRIBUTE_FLOAT, &from->f, 1);
    case ONNX_FLOATS:
        return float_attribute(ctx, name, ATTRIBUTE_FLOATS, from->floats, from->n_floats);
    case ONNX_STRING:
        return whole_strings(ctx, name, ATTRIBUTE_STRING, &from->s, 1);
    case ONNX_STRINGS:
        return whole_strings(ctx, name, ATTRIBUTE_STRINGS, from->strings, from->n_strings);
    case ONNX_TYPE: // as the name of its element type
        return text_attribute(ctx, name, ATTRIBUTE_STRING,
                              type_name(read_type(ctx, from->type, false)->type));
    case ONNX_TENSOR:
    case ONNX_SPARSE_TENSOR:
        if (!from->tensor && !from->sparse_tensor)
            fail(ctx, "it has no tensor");
        other.kind = ATTRIBUTE_TENSOR;
        other.tensor = from->tensor ? decode_tensor(&reader->tensors, from->tensor)
                                    : decode_sparse_tensor(&reader->tensors, from->sparse_tensor);
        return COPY_ARRAY(ctx, Attribute, &other, 1);
    case ONNX_GRAPH:
        other.kind = ATTRIBUTE_GRAPH;
        other.graph = read_subgraph(reader, from->graph);
        return COPY_ARRAY(ctx, Attribute, &other, 1);
    default:
        fail(ctx, "ONNX attribute type %d is not supported", from->kind);
    }
}

static Attributes read_attributes(OnnxReader *reader, Onnx__Attribute **attributes, size_t count) {
    Ctx *ctx = reader->ctx;
    Attributes list = {0};
    for (size_t i = 0; i < count; i++) {
        if (strncmp(attributes[i]->name, "__", 2) == 0) // ONNX keeps these for a tool's own notes
            continue;
        enter_place(ctx, attributes[i]->name);
        PUSH(ctx, list, read_attribute(reader, attributes[i]));
        leave_place(ctx);
    }
    return list;
}

// A body sees only the values that it is given, so a Loop is told the ranks that its body declares.
static void note_loop_ranks(Ctx *ctx, ModelNode *node) {
    static const char *const names[] = {"counter_rank", "condition_rank"};
    static const int64_t one = 1;
    const ModelGraph *body = NULL;
    FOR_EACH (Attribute, attribute, node->attributes)
        if (strcmp(attribute->name, "body") == 0)
            body = attribute->graph;
    for (int i = 0; body && i < COUNT(names) && i < body->inputs.count; i++)
        if (body->inputs.items[i]->rank > 0)
            PUSH(ctx, node->attributes, int_attribute(ctx, names[i], ATTRIBUTE_INT, &one, 1));
}

static bool set_aside_if_unusable(OnnxReader *reader, const char *name,
                                  const Onnx__Tensor *tensor) {
    if (!tensor || find_onnx_type(tensor->element_type))
        return false;
    map_put_name(reader->ctx, &reader->unusable, name, (void *)tensor);
    return true;
}

static void require_usable(OnnxReader *reader, Names names) {
    FOR_EACH (const char, name, names) {
        const Onnx__Tensor *tensor = map_get_name(&reader->unusable, name);
        if (!tensor)
            continue;
        enter_place(reader->ctx, format_string(reader->ctx, "initializer '%s'", name));
        require_onnx_type(reader->ctx, tensor->element_type);
    }
}

static bool is_plain_constant(const Onnx__Node *from) {
    return strcmp(from->op, "Constant") == 0 && !*plain_domain(from->domain) &&
           from->n_outputs == 1 && from->n_attributes == 1;
}

static void read_nodes(OnnxReader *reader, Onnx__Node **nodes, size_t count, ModelGraph *graph) {
    Ctx *ctx = reader->ctx;
    check_node_count(ctx, count);
    for (size_t i = 0; i < count; i++) {
        const Onnx__Node *from = nodes[i];
        if (is_plain_constant(from) &&
            set_aside_if_unusable(reader, from->outputs[0], from->attributes[0]->tensor))
            continue;
        ModelNode *node = NEW(ctx, ModelNode);
        node->name = from->name;
        node->dialect = dialect_of(from->domain);
        node->op = overloaded_name(ctx, from->op, from->overload);
        node->inputs = as_names(from->inputs, from->n_inputs);
        node->outputs = as_names(from->outputs, from->n_outputs);
        const char *label = *from->name || !from->n_outputs ? from->name : from->outputs[0];
        enter_place(ctx, format_string(ctx, "node '%s' (%s.%s)", label, node->dialect, node->op));
        require_usable(reader, node->inputs);
        node->version = imported_version(reader, from->domain);
        node->attributes = read_attributes(reader, from->attributes, from->n_attributes);
        if (strcmp(node->dialect, "onnx") == 0 && strcmp(node->op, "Loop") == 0)
            note_loop_ranks(ctx, node);
        leave_place(ctx);
        PUSH(ctx, graph->nodes, node);
    }
    require_usable(reader, graph->outputs);
}

// `dense` holds the values of `sparse`, if there is one.
static ModelConstant *read_constant(OnnxReader *reader, const Onnx__Tensor *dense,
                                    const Onnx__SparseTensor *sparse) {
    Ctx *ctx = reader->ctx;
    ModelConstant *constant = NEW(ctx, ModelConstant);
    constant->name = dense ? dense->name : "";
    enter_place(ctx, format_string(ctx, "initializer '%s'", constant->name));
    constant->array = sparse ? decode_sparse_tensor(&reader->tensors, sparse)
                             : decode_tensor(&reader->tensors, dense);
    leave_place(ctx);
    return constant;
}

static Map constants_by_name(Ctx *ctx, const ModelGraph *graph) {
    Map constants = {0};
    FOR_EACH (ModelConstant, constant, graph->constants)
        map_put_name(ctx, &constants, constant->name, constant);
    return constants;
}

static bool is_supplied(const OnnxReader *reader, const char *name) {
    return reader->depth == 0 && map_get_name(&reader->supplied, name);
}

// An initializer that the user supplies is an input, even if the graph does not list it as one.
static void add_supplied_inputs(OnnxReader *reader, const Onnx__Graph *from, ModelGraph *graph) {
    Ctx *ctx = reader->ctx;
    Map listed = {0};
    FOR_EACH (ModelInput, input, graph->inputs) {
        map_put_name(ctx, &listed, input->name, input);
        if (input->rank == 0 && is_supplied(reader, input->name))
            input->rank = -1; // ONNX Runtime takes any shape for a scalar, and callers rely on it
    }
    for (size_t i = 0; i < from->n_initializers; i++) {
        const Onnx__Tensor *tensor = from->initializers[i];
        if (!is_supplied(reader, tensor->name) || map_get_name(&listed, tensor->name))
            continue;
        ModelInput *input = NEW(ctx, ModelInput);
        input->name = tensor->name;
        input->type = require_onnx_type(ctx, tensor->element_type);
        declare_rank(ctx, input, tensor->n_dims);
        for (int axis = 0; axis < input->rank; axis++)
            input->shape[axis] = (ModelDim){tensor->dims[axis], NULL};
        PUSH(ctx, graph->inputs, input);
    }
}

static ModelGraph *read_graph(OnnxReader *reader, const Onnx__Graph *from) {
    Ctx *ctx = reader->ctx;
    ModelGraph *graph = NEW(ctx, ModelGraph);
    graph->name = from->name;
    for (size_t i = 0; i < from->n_initializers; i++)
        if (!is_supplied(reader, from->initializers[i]->name) &&
            !set_aside_if_unusable(reader, from->initializers[i]->name, from->initializers[i]))
            PUSH(ctx, graph->constants, read_constant(reader, from->initializers[i], NULL));
    for (size_t i = 0; i < from->n_sparse_initializers; i++) {
        const Onnx__SparseTensor *sparse = from->sparse_initializers[i];
        if (!sparse->values || !is_supplied(reader, sparse->values->name))
            PUSH(ctx, graph->constants, read_constant(reader, sparse->values, sparse));
    }
    Map constants = constants_by_name(ctx, graph);
    for (size_t i = 0; i < from->n_inputs; i++)
        if (!map_get_name(&constants, from->inputs[i]->name) &&
            (reader->depth || !map_get_name(&reader->unusable, from->inputs[i]->name)))
            PUSH(ctx, graph->inputs, read_value(ctx, from->inputs[i], reader->depth == 0));
    add_supplied_inputs(reader, from, graph);
    for (size_t i = 0; i < from->n_outputs; i++) {
        PUSH(ctx, graph->outputs, from->outputs[i]->name);
        PUSH(ctx, graph->declared_outputs, read_value(ctx, from->outputs[i], false));
    }
    read_nodes(reader, from->nodes, from->n_nodes, graph);
    return graph;
}

static ModelFunction *read_function(OnnxReader *reader, const Onnx__Function *from) {
    Ctx *ctx = reader->ctx;
    ModelFunction *function = NEW(ctx, ModelFunction);
    ModelGraph *graph = function->graph = NEW(ctx, ModelGraph);
    function->dialect = dialect_of(from->domain);
    function->op = graph->name = overloaded_name(ctx, from->name, from->overload);
    enter_place(ctx, format_string(ctx, "function %s.%s", function->dialect, function->op));
    reader->unusable = (Map){0};
    reader->function_imports = read_imports(ctx, from->imports, from->n_imports);
    function->defaults = read_attributes(reader, from->defaults, from->n_defaults);
    for (size_t i = 0; i < from->n_inputs; i++) {
        ModelInput *input = NEW(ctx, ModelInput);
        *input = (ModelInput){.name = from->inputs[i], .rank = -1};
        PUSH(ctx, graph->inputs, input);
    }
    graph->outputs = as_names(from->outputs, from->n_outputs);
    read_nodes(reader, from->nodes, from->n_nodes, graph);
    order_nodes(ctx, graph);
    FOR_EACH (Attribute, fallback, function->defaults)
        if (fallback->kind == ATTRIBUTE_GRAPH)
            order_nodes(ctx, fallback->graph);
    leave_place(ctx);
    return function;
}

static void add_note(Ctx *ctx, ModelNotes *notes, const char *key, const char *value) {
    if (value)
        PUSH(ctx, *notes, COPY_ARRAY(ctx, ModelNote, &((ModelNote){key, value}), 1));
}

static void read_notes(Ctx *ctx, const Onnx__Model *from, Model *model) {
    add_note(ctx, &model->about, "producer", from->producer);
    add_note(ctx, &model->about, "domain", from->domain);
    add_note(ctx, &model->about, "description", from->description);
    add_note(ctx, &model->about, "graph_name", from->graph->name);
    add_note(ctx, &model->about, "graph_description", from->graph->description);
    if (from->has_version)
        add_note(ctx, &model->about, "version", format_string(ctx, "%" PRId64, from->version));
    for (size_t i = 0; i < from->n_properties; i++)
        add_note(ctx, &model->properties, from->properties[i]->key, from->properties[i]->value);
}

// ONNX has no field for them, so they are the properties `fusec.bounds.NAME`: "LO..HI" or "LO..".
static void read_bounds(Ctx *ctx, Model *model) {
    static const char prefix[] = "fusec.bounds.";
    FOR_EACH (ModelNote, note, model->properties) {
        if (strncmp(note->key, prefix, strlen(prefix)) != 0)
            continue;
        char *end;
        ModelBounds bounds = {strtoll(note->value, &end, 10), INT64_MAX};
        bool has_dots = end != note->value && strncmp(end, "..", 2) == 0;
        end += has_dots ? 2 : 0;
        if (*end)
            bounds.most = strtoll(end, &end, 10);
        if (!has_dots || *end || bounds.least < 0 || bounds.least > bounds.most ||
            bounds.least > INT32_MAX || (bounds.most > INT32_MAX && bounds.most != INT64_MAX))
            fail(ctx, "the property %s is not a range of sizes, such as 1..8",
                 quote_string(ctx, note->key));
        map_put_name(ctx, &model->bounds, note->key + strlen(prefix),
                     COPY_ARRAY(ctx, ModelBounds, &bounds, 1));
    }
}

// Before IR version 4 every initializer had to be listed as an input, so the listing meant nothing.
static void read_defaulted_inputs(Ctx *ctx, const Onnx__Model *from, Model *model) {
    Map constants = constants_by_name(ctx, model->graph);
    for (size_t i = 0; from->ir_version >= 4 && i < from->graph->n_inputs; i++)
        if (map_get_name(&constants, from->graph->inputs[i]->name))
            PUSH(ctx, model->defaulted, read_value(ctx, from->graph->inputs[i], false));
}

Model *read_onnx(Ctx *ctx, const char *path, Bytes bytes, const ReadOptions *options) {
    enter_place(ctx, path);
    const Onnx__Model *from =
        options->do_bytes_last ? unpack_around(ctx, &onnx__model__descriptor, bytes, "raw") : NULL;
    Bytes file = from ? bytes : (Bytes){0};
    if (!from)
        from = unpack(ctx, &onnx__model__descriptor, bytes);
    if (!from->graph)
        fail(ctx, "not an ONNX model: it has no graph");
    OnnxReader reader = {.ctx = ctx, .tensors = {.ctx = ctx, .path = path, .file = file}};
    reader.model_imports = read_imports(ctx, from->imports, from->n_imports);
    FOR_EACH (const char, name, options->supplied)
        map_put_name(ctx, &reader.supplied, name, &reader);
    Model *model = NEW(ctx, Model);
    model->path = path;
    model->graph = read_graph(&reader, from->graph);
    order_nodes(ctx, model->graph);
    label_inputs(ctx, model->graph);
    label_outputs(ctx, model->graph);
    read_notes(ctx, from, model);
    read_bounds(ctx, model);
    read_defaulted_inputs(ctx, from, model);
    for (size_t i = 0; i < from->n_functions; i++)
        PUSH(ctx, model->functions, read_function(&reader, from->functions[i]));
    leave_place(ctx);
    return model;
}
