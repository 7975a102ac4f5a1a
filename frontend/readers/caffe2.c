// Reads a Caffe2 model: a NetDef that computes, after another that fills in the weights.
#include "caffe2.pb-c.h"
#include "frontend/readers/fields.h"
#include "frontend/readers/readers.h"
#include "ir/base/text.h"

#include <inttypes.h>
#include <string.h>

// Arguments that only tune an engine or training.
static const char ignored_arguments[] =
    "algo convolution_transform_strategy cudnn_exhaustive_search cudnn_state deterministic "
    "enable_tensor_core exhaustive_search float16_compute force_algo momentum no_bias "
    "no_gradient_to_input num_batches shared_buffer use_cudnn use_gpu_engine ws_nbytes_limit";

static const char orderless_ops[] =
    "Dropout FC Int8Dequantize Int8FC Int8Quantize Relu Softmax Sum";

// Ops with no output that only report.
static const char reporting_ops[] = "Checkpoint Print Save Snapshot Summarize";

static const Type caffe2_types[] = {
    [1] = TYPE_F32,  [2] = TYPE_I32,  [3] = TYPE_U8,   [5] = TYPE_BOOL,
    [6] = TYPE_U8,   [7] = TYPE_I8,   [8] = TYPE_U16,  [9] = TYPE_I16,
    [10] = TYPE_I64, [12] = TYPE_F16, [13] = TYPE_F64,
};

static const struct {
    const char *op;
    Type type;
} fills[] = {
    {"GivenTensorFill", TYPE_F32},
    {"GivenTensorDoubleFill", TYPE_F64},
    {"GivenTensorIntFill", TYPE_I32},
    {"GivenTensorInt16Fill", TYPE_I16},
    {"GivenTensorInt64Fill", TYPE_I64},
    {"GivenTensorBoolFill", TYPE_BOOL},
    {"GivenTensorByteStringToUInt8Fill", TYPE_U8},
    {"Int8GivenTensorFill", TYPE_U8},
    {"Int8GivenIntTensorFill", TYPE_I32},
};

// A name in a net is a variable, and each write of it makes a new value.
typedef struct {
    const char *value; // the latest; NULL before the first
    int writes_left;
    bool is_input, is_filled;
} Blob;

typedef struct {
    Ctx *ctx;
    ModelGraph *graph;
    Map blobs; // by name; a value that had to be renamed has an entry too
    Map read_values;
    int renamed;
} Caffe2Reader;

static Blob *blob_of(Caffe2Reader *reader, const char *name) {
    if (!map_get_name(&reader->blobs, name))
        map_put_name(reader->ctx, &reader->blobs, name, NEW(reader->ctx, Blob));
    return map_get_name(&reader->blobs, name);
}

static const char *read_blob(Caffe2Reader *reader, const char *name) {
    Blob *blob = blob_of(reader, name);
    if (!blob->value)
        fail(reader->ctx, "nothing writes '%s' first; if it is a weight, add --init init_net.pb",
             name);
    map_put_name(reader->ctx, &reader->read_values, blob->value, blob);
    return blob->value;
}

static const char *unused_name(Caffe2Reader *reader, const char *stem) {
    const char *name = stem;
    while (map_get_name(&reader->blobs, name))
        name = format_string(reader->ctx, "%s_%d", stem, ++reader->renamed);
    return name;
}

// The name goes to the input if there is one, and otherwise to the last value.
static const char *write_blob(Caffe2Reader *reader, const char *name, bool is_init) {
    Blob *blob = blob_of(reader, name);
    bool is_renamed = --blob->writes_left > 0 || blob->is_input;
    const char *value = is_renamed ? unused_name(reader, name) : name;
    blob_of(reader, value);
    if (!(is_init && blob->is_input)) // an input overrides its fill
        blob->value = value;
    return value;
}

static const Caffe2__Argument *find_argument(const Caffe2__Operator *from, const char *name) {
    static const Caffe2__Argument absent = CAFFE2__ARGUMENT__INIT;
    for (size_t i = 0; i < from->n_arguments; i++)
        if (strcmp(from->arguments[i]->name, name) == 0)
            return from->arguments[i];
    return &absent;
}

// TYPE_NONE unless the operator is a fill with given values.
static Type fill_type(Ctx *ctx, const Caffe2__Operator *from) {
    int at = 0;
    while (at < COUNT(fills) && strcmp(fills[at].op, from->op) != 0)
        at++;
    if (at == COUNT(fills))
        return TYPE_NONE;
    const Caffe2__Argument *code = find_argument(from, "dtype");
    if (fills[at].type != TYPE_F32 || !code->has_i)
        return fills[at].type;
    Type type = code->i > 0 && code->i < COUNT(caffe2_types) ? caffe2_types[code->i] : TYPE_NONE;
    if (!type || type == TYPE_F16)
        fail(ctx, "a fill of Caffe2's type %" PRId64 " is not supported", code->i);
    return type;
}

static Bytes fill_values(Ctx *ctx, const Caffe2__Argument *values, Type type) {
    if (type == TYPE_F32)
        return (Bytes){(const uint8_t *)values->floats, values->n_floats * sizeof(float)};
    if (type == TYPE_F64) {
        const Attribute *wide =
            float_attribute(ctx, "", ATTRIBUTE_FLOATS, values->floats, values->n_floats);
        return (Bytes){(const uint8_t *)wide->floats, values->n_floats * sizeof(double)};
    }
    if (type == TYPE_U8 && values->has_s)
        return field_bytes(values->s);
    if (type == TYPE_U8 && values->n_strings == 1)
        return field_bytes(values->strings[0]);
    return narrow(ctx, values->ints, values->n_ints, sizeof(int64_t), (size_t)type_size(type));
}

static Array *read_fill(Ctx *ctx, const Caffe2__Operator *from, Type type) {
    if (from->n_inputs || from->n_outputs != 1)
        fail(ctx, "a fill must have no input and one output");
    const Caffe2__Argument *shape = find_argument(from, "shape");
    Array *array = new_array(ctx, type, (int64_t)shape->n_ints, shape->ints);
    set_array_data(ctx, array, fill_values(ctx, find_argument(from, "values"), type));
    return array;
}

// An argument with no value is an empty list.
static Attribute *read_argument(Ctx *ctx, const Caffe2__Argument *from) {
    if (from->has_i)
        return int_attribute(ctx, from->name, ATTRIBUTE_INT, &from->i, 1);
    if (from->has_f)
        return float_attribute(ctx, from->name, ATTRIBUTE_FLOAT, &from->f, 1);
    if (from->has_s)
        return string_attribute(ctx, from->name, ATTRIBUTE_STRING, &from->s, 1);
    if (from->n_floats)
        return float_attribute(ctx, from->name, ATTRIBUTE_FLOATS, from->floats, from->n_floats);
    if (from->n_strings)
        return string_attribute(ctx, from->name, ATTRIBUTE_STRINGS, from->strings, from->n_strings);
    return int_attribute(ctx, from->name, ATTRIBUTE_INTS, from->ints, from->n_ints);
}

static ModelNode *read_node(Caffe2Reader *reader, const Caffe2__Operator *from, bool is_init) {
    Ctx *ctx = reader->ctx;
    ModelNode *node = NEW(ctx, ModelNode);
    node->name = from->name;
    node->dialect = "caffe2";
    node->op = from->op;
    for (size_t i = 0; i < from->n_inputs; i++)
        PUSH(ctx, node->inputs, read_blob(reader, from->inputs[i]));
    for (size_t i = 0; i < from->n_outputs; i++)
        PUSH(ctx, node->outputs, write_blob(reader, from->outputs[i], is_init));
    if (!from->n_outputs && !is_one_of(from->op, reporting_ops)) {
        const char *value = unused_name(reader, format_string(ctx, "%s_check", from->op));
        map_put_name(ctx, &reader->read_values, value, blob_of(reader, value));
        PUSH(ctx, node->outputs, value);
        PUSH(ctx, reader->graph->checks, value);
    }
    // The model helpers give `order` to every operator, even to one that has no use for it.
    for (size_t i = 0; i < from->n_arguments; i++) {
        const char *name = from->arguments[i]->name;
        bool is_idle = strcmp(name, "order") == 0 && is_one_of(from->op, orderless_ops);
        bool is_data = is_one_of(name, "shape values") && fill_type(ctx, from);
        if (!is_idle && !is_data && !is_one_of(name, ignored_arguments))
            PUSH(ctx, node->attributes, read_argument(ctx, from->arguments[i]));
    }
    return node;
}

// A quantised fill is a constant of codes, and a node that gives them their scale and zero point.
static void add_fill(Caffe2Reader *reader, const Caffe2__Operator *from, Type type, bool is_init) {
    Ctx *ctx = reader->ctx;
    Array *array = read_fill(ctx, from, type);
    if (strncmp(from->op, "Int8", strlen("Int8")) != 0) {
        add_model_constant(ctx, reader->graph, write_blob(reader, from->outputs[0], is_init),
                           array);
        return;
    }
    const char *codes = unused_name(reader, format_string(ctx, "%s_codes", from->outputs[0]));
    blob_of(reader, codes);
    add_model_constant(ctx, reader->graph, codes, array);
    ModelNode *node = read_node(reader, from, is_init);
    PUSH(ctx, node->inputs, codes);
    PUSH(ctx, reader->graph->nodes, node);
}

static void read_operators(Caffe2Reader *reader, const Caffe2__Net *net, bool is_init) {
    Ctx *ctx = reader->ctx;
    check_node_count(ctx, net->n_operators);
    for (size_t i = 0; i < net->n_operators; i++) {
        const Caffe2__Operator *from = net->operators[i];
        const char *label = *from->name || !from->n_outputs ? from->name : from->outputs[0];
        enter_place(ctx, format_string(ctx, "node '%s' (caffe2.%s)", label, from->op));
        Type type = fill_type(ctx, from);
        if (type)
            add_fill(reader, from, type, is_init);
        else
            PUSH(ctx, reader->graph->nodes, read_node(reader, from, is_init));
        leave_place(ctx);
    }
}

// Counts the writes of each name, and returns the names that are read before any.
static Names survey_net(Caffe2Reader *reader, const Caffe2__Net *net, bool is_init) {
    Names free_names = {0};
    Map seen = {0};
    for (size_t i = 0; i < net->n_operators; i++) {
        const Caffe2__Operator *from = net->operators[i];
        for (size_t j = 0; j < from->n_inputs; j++) {
            if (!map_get_name(&seen, from->inputs[j]))
                PUSH(reader->ctx, free_names, from->inputs[j]);
            map_put_name(reader->ctx, &seen, from->inputs[j], blob_of(reader, from->inputs[j]));
        }
        for (size_t j = 0; j < from->n_outputs; j++) {
            Blob *blob = blob_of(reader, from->outputs[j]);
            blob->writes_left++;
            blob->is_filled |= is_init;
            map_put_name(reader->ctx, &seen, from->outputs[j], blob);
        }
    }
    return free_names;
}

// Of `names`, those that are not filled or that the user supplies. Tensors that the user gives in
// order, beyond those, take the first of the rest.
static void choose_inputs(Caffe2Reader *reader, Names names, const ReadOptions *options) {
    int spare = options->supplied_count;
    FOR_EACH (const char, name, options->supplied)
        blob_of(reader, name)->is_filled = false;
    FOR_EACH (const char, name, names)
        spare -= !blob_of(reader, name)->is_filled;
    FOR_EACH (const char, name, names) {
        Blob *blob = blob_of(reader, name);
        if (blob->is_input || (blob->is_filled && spare-- <= 0))
            continue;
        blob->is_input = true;
        blob->value = name;
        ModelInput *input = NEW(reader->ctx, ModelInput);
        *input = (ModelInput){.name = name, .default_type = TYPE_F32, .rank = -1};
        PUSH(reader->ctx, reader->graph->inputs, input);
    }
}

// Unless the net lists them, they are what its own nodes make and nothing reads.
static void choose_outputs(Caffe2Reader *reader, const Caffe2__Net *net, int first_node) {
    ModelGraph *graph = reader->graph;
    for (size_t i = 0; i < net->n_outputs; i++)
        PUSH(reader->ctx, graph->outputs, read_blob(reader, net->outputs[i]));
    for (int i = first_node; i < graph->nodes.count && !net->n_outputs; i++)
        FOR_EACH (const char, value, graph->nodes.items[i]->outputs)
            if (!map_get_name(&reader->read_values, value))
                PUSH(reader->ctx, graph->outputs, value);
}

static const Caffe2__Net *unpack_net(Ctx *ctx, Bytes bytes) {
    const Caffe2__Net *net = unpack_message(ctx, &caffe2__net__descriptor, bytes);
    for (size_t i = 0; net && i < net->n_operators; i++)
        if (!*net->operators[i]->op)
            return NULL;
    return net;
}

static const Caffe2__Net *read_init_net(Ctx *ctx, const char *path) {
    Bytes bytes = path ? read_file(ctx, path) : (Bytes){(const uint8_t *)"", 0};
    const Caffe2__Net *net = unpack_net(ctx, bytes);
    if (!net)
        refuse_file(ctx, path, bytes, FORMAT_CAFFE2);
    return net;
}

Model *read_caffe2(Ctx *ctx, const char *path, Bytes bytes, const ReadOptions *options) {
    const Caffe2__Net *net = unpack_net(ctx, bytes);
    if (!net || !net->n_operators)
        return NULL;
    const Caffe2__Net *init = read_init_net(ctx, options->init);
    Model *model = new_model(ctx, path, net->name);
    Caffe2Reader reader = {.ctx = ctx, .graph = model->graph};
    survey_net(&reader, init, true);
    Names free_names = survey_net(&reader, net, false);
    choose_inputs(&reader, net->n_inputs ? as_names(net->inputs, net->n_inputs) : free_names,
                  options);

    enter_place(ctx, options->init ? options->init : path);
    read_operators(&reader, init, true);
    leave_place(ctx);
    enter_place(ctx, path);
    int first_node = model->graph->nodes.count;
    read_operators(&reader, net, false);
    choose_outputs(&reader, net, first_node);
    leave_place(ctx);
    return model;
}
