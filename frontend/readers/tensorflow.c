// Reads a frozen TensorFlow GraphDef as ops of the `ge` dialect.
#include "frontend/readers/fields.h"
#include "frontend/readers/readers.h"
#include "frontend/readers/tensorflow_tensor.h"
#include "ir/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    KNOWS_SCALAR_INPUTS = 22, // before this version, an empty shape was an unknown one
    MAX_OUTPUTS = 4096
};

// The ops whose name in `ge` is another.
static const struct {
    const char *from, *to;
} renamed_ops[] = {
    {"AddV2", "Add"},
    {"BatchMatMulV2 BatchMatMulV3", "BatchMatMul"},
    {"PlaceholderWithDefault PreventGradient Snapshot StopGradient", "Identity"},
    {"FusedBatchNormV2 FusedBatchNormV3", "FusedBatchNorm"},
    {"InTopK", "InTopKD"},
    {"InTopKV2", "InTopK"},
    {"PadV2", "Pad"},
    {"ScatterNdNonAliasingAdd TensorScatterAdd", "ScatterNonAliasingAdd"},
    {"TensorStridedSliceUpdate", "StridedSliceAssign"},
    {"TopKV2", "TopK"},
};

// These repeat what the inputs say, or only tune an engine or training.
static const char ignored_attributes[] =
    "N exponential_avg_factor grad_a grad_b grad_x grad_y message summarize use_cudnn_on_gpu";

// The type attributes that choose a result's type. The others repeat an input's.
static const char result_types[] = "DstT Tout out_type output_type";

// These can stop a run, or hold a function that can, so they matter even if their value does not.
static const char checking_ops[] =
    "Assert Case CheckNumerics If StatefulPartitionedCall Switch While";

typedef struct Vertex Vertex;

// One input of a node: "node", "node:1" or, with no data, "^node".
typedef struct {
    Vertex *source;
    int output; // -1 if it has no data
} Edge;

struct Vertex {
    const Tensorflow__Node *from;
    int output_count;
    size_t next_input; // while it is being ordered
    bool is_begun, is_done;
    bool is_read, is_awaited; // by a data edge, and by a control edge
    bool varies;              // with the model's inputs
    bool is_needed;
    Edge condition;     // in an assertion: the value that its first input comes from
    const char *checks; // a value that needs every check up to here; NULL if there is none
};

typedef LIST(Vertex *) Vertices;

typedef struct {
    Ctx *ctx;
    ModelGraph *graph;
    Map vertices; // by name
} TensorflowReader;

static const Tensorflow__Value *find_value(const Tensorflow__Node *from, const char *name) {
    static const Tensorflow__Value absent = TENSORFLOW__VALUE__INIT;
    for (size_t i = 0; i < from->n_attributes; i++)
        if (strcmp(from->attributes[i]->name, name) == 0 && from->attributes[i]->value)
            return from->attributes[i]->value;
    return &absent;
}

static Attribute *type_attribute(Ctx *ctx, const char *name, int code) {
    return text_attribute(ctx, name, ATTRIBUTE_STRING,
                          type_name(require_tensorflow_type(ctx, code)));
}

// NULL for a shape, a function or a type that says nothing new.
static Attribute *read_attribute(Ctx *ctx, const char *name, const Tensorflow__Value *from) {
    const Tensorflow__List *list = from->list;
    if (from->has_i)
        return int_attribute(ctx, name, ATTRIBUTE_INT, &from->i, 1);
    if (from->has_b)
        return int_attribute(ctx, name, ATTRIBUTE_INT,
                             COPY_ARRAY(ctx, int64_t, &(int64_t){from->b}, 1), 1);
    if (from->has_f)
        return float_attribute(ctx, name, ATTRIBUTE_FLOAT, &from->f, 1);
    if (from->has_s)
        return string_attribute(ctx, name, ATTRIBUTE_STRING, &from->s, 1);
    if (from->has_type && is_one_of(name, result_types))
        return type_attribute(ctx, name, from->type);
    if (list && list->n_floats)
        return float_attribute(ctx, name, ATTRIBUTE_FLOATS, list->floats, list->n_floats);
    if (list && list->n_strings)
        return string_attribute(ctx, name, ATTRIBUTE_STRINGS, list->strings, list->n_strings);
    if (list && list->n_ints)
        return int_attribute(ctx, name, ATTRIBUTE_INTS, list->ints, list->n_ints);
    return NULL;
}

// Whether it is an attribute that `ge` lacks, at the value that asks for nothing. At any other it
// is passed on, for the schema to refuse if the node is needed.
static bool is_idle(const Attribute *attribute) {
    const char *name = attribute->name;
    if (attribute->kind == ATTRIBUTE_STRING && strcmp(name, "bad_indices_policy") == 0)
        return !*attribute->strings[0] || is_one_of(attribute->strings[0], "DEFAULT ERROR");
    if (attribute->kind == ATTRIBUTE_STRING && strcmp(name, "index_type") == 0)
        return strcmp(attribute->strings[0], "i32") == 0;
    if (attribute->kind == ATTRIBUTE_INT && is_one_of(name, "batch_dims Truncate"))
        return attribute->ints[0] == 0;
    return attribute->kind == ATTRIBUTE_INT && strcmp(name, "incompatible_shape_error") == 0;
}

static void read_attributes(Ctx *ctx, const Tensorflow__Node *from, ModelNode *node) {
    for (size_t i = 0; i < from->n_attributes; i++) {
        const char *name = from->attributes[i]->name;
        const Tensorflow__Value *value = from->attributes[i]->value;
        if (!value || *name == '_' || is_one_of(name, ignored_attributes))
            continue;
        bool types_indices = strcmp(node->op, "TopK") == 0 && strcmp(name, "index_type") == 0;
        Attribute *attribute = types_indices ? type_attribute(ctx, name, value->type)
                                             : read_attribute(ctx, name, value);
        if (attribute && !is_idle(attribute))
            PUSH(ctx, node->attributes, attribute);
    }
}

static void enter_node(Ctx *ctx, const Tensorflow__Node *from) {
    enter_place(ctx, format_string(ctx, "node '%s' (%s)", from->name, from->op));
}

static Edge follow_input(TensorflowReader *reader, const char *input) {
    Ctx *ctx = reader->ctx;
    const char *name = input + (*input == '^'), *colon = strchr(name, ':');
    char *end = "";
    long output = colon ? strtol(colon + 1, &end, 10) : 0;
    Vertex *source = map_get_name(&reader->vertices,
                                  colon ? copy_string(ctx, name, (size_t)(colon - name)) : name);
    if (!source || *end || output < 0 || output >= MAX_OUTPUTS)
        fail(ctx, "there is no value called '%s'", input);
    return (Edge){source, *input == '^' ? -1 : (int)output};
}

static const char *value_name(Ctx *ctx, Edge edge) {
    const char *name = edge.source->from->name;
    return edge.output ? format_string(ctx, "%s:%d", name, edge.output) : name;
}

static int64_t count_data_inputs(const Tensorflow__Node *from) {
    int64_t count = 0;
    for (size_t i = 0; i < from->n_inputs; i++)
        count += *from->inputs[i] != '^';
    return count;
}

// The file does not list a node's outputs. This many matter even if nothing reads them.
static int count_outputs(Ctx *ctx, const Tensorflow__Node *from) {
    int64_t count = is_one_of(from->op, "TopK TopKV2")    ? 2
                    : is_one_of(from->op, "Split SplitV") ? find_value(from, "num_split")->i
                    : is_one_of(from->op, "Unpack")       ? find_value(from, "num")->i
                    : is_one_of(from->op, "IdentityN")    ? count_data_inputs(from)
                                                          : 1;
    if (count < 0 || count > MAX_OUTPUTS)
        fail(ctx, "%" PRId64 " outputs are outside the limits of 0 and %d", count, MAX_OUTPUTS);
    return (int)count;
}

// TensorFlow wraps most assertions in a branch on their own condition, within a scope of this name.
static bool is_in_assertion(const Tensorflow__Node *from) {
    return strcmp(from->op, "Assert") == 0 || strstr(from->name, "/AssertGuard");
}

static bool is_assertion(const Vertex *vertex) {
    return vertex->condition.source && is_one_of(vertex->from->op, "Assert If");
}

static bool is_check(const Vertex *vertex) {
    return is_in_assertion(vertex->from) ? is_assertion(vertex)
                                         : is_one_of(vertex->from->op, checking_ops);
}

static ModelNode *read_node(TensorflowReader *reader, Vertex *vertex) {
    Ctx *ctx = reader->ctx;
    const Tensorflow__Node *from = vertex->from;
    ModelNode *node = NEW(ctx, ModelNode);
    *node = (ModelNode){.name = from->name, .dialect = "ge", .op = from->op};
    for (int output = 0; output < vertex->output_count; output++)
        PUSH(ctx, node->outputs, value_name(ctx, (Edge){vertex, output}));
    if (is_assertion(vertex)) { // its other inputs are only for a message
        node->op = "Assert";
        PUSH(ctx, node->inputs, value_name(ctx, vertex->condition));
        return node;
    }
    for (int i = 0; i < COUNT(renamed_ops); i++)
        if (is_one_of(from->op, renamed_ops[i].from))
            node->op = renamed_ops[i].to;
    for (size_t i = 0; i < from->n_inputs; i++) {
        Edge edge = follow_input(reader, from->inputs[i]);
        if (edge.output >= 0)
            PUSH(ctx, node->inputs, value_name(ctx, edge));
    }
    read_attributes(ctx, from, node);
    return node;
}

static Names checks_before(TensorflowReader *reader, const Tensorflow__Node *from) {
    Names checks = {0};
    for (size_t i = 0; i < from->n_inputs; i++) {
        const char *name = follow_input(reader, from->inputs[i]).source->checks;
        if (name && (!checks.count || name != checks.items[checks.count - 1]))
            PUSH(reader->ctx, checks, name);
    }
    return checks;
}

static const char *join_checks(TensorflowReader *reader, const char *name, Names checks) {
    Ctx *ctx = reader->ctx;
    if (checks.count < 2)
        return checks.count ? checks.items[0] : NULL;
    ModelNode *node = NEW(ctx, ModelNode);
    *node = (ModelNode){.name = name, .dialect = "ge", .op = "NoOp", .after = checks};
    PUSH(ctx, node->outputs, format_string(ctx, "^%s", name));
    PUSH(ctx, reader->graph->nodes, node);
    return node->outputs.items[0];
}

static void add_vertex_to_graph(TensorflowReader *reader, Vertex *vertex) {
    Ctx *ctx = reader->ctx;
    const Tensorflow__Node *from = vertex->from;
    Names checks = checks_before(reader, from);
    enter_node(ctx, from);
    if (vertex->is_needed && is_one_of(from->op, "Variable VariableV2 VarHandleOp"))
        fail(ctx, "the graph has variables; freeze it with convert_variables_to_constants_v2");
    if (vertex->is_needed && strcmp(from->op, "Const") == 0)
        add_model_constant(ctx, reader->graph, from->name,
                           read_tensorflow_tensor(ctx, find_value(from, "value")->tensor));
    if (vertex->is_needed && !is_one_of(from->op, "Const Placeholder")) {
        ModelNode *node = read_node(reader, vertex);
        node->after = checks;
        PUSH(ctx, reader->graph->nodes, node);
        vertex->checks = checks.count || is_check(vertex) ? from->name : NULL;
    } else {
        vertex->checks = join_checks(reader, from->name, checks);
    }
    leave_place(ctx);
}

static void inherit_from_inputs(TensorflowReader *reader, Vertex *vertex) {
    const Tensorflow__Node *from = vertex->from;
    vertex->varies = strcmp(from->op, "Placeholder") == 0;
    for (size_t i = 0; i < from->n_inputs; i++) {
        Edge edge = follow_input(reader, from->inputs[i]);
        if (edge.output < 0)
            continue;
        vertex->varies |= edge.source->varies;
        if (i == 0 && is_in_assertion(from))
            vertex->condition = edge.source->condition.source ? edge.source->condition : edge;
    }
}

// Adds `root` after all that it waits for. The stack is ours, since a graph can be very deep.
static void add_in_order(TensorflowReader *reader, Vertex *root, Vertices *ordered) {
    Vertices stack = {0};
    PUSH(reader->ctx, stack, root);
    while (stack.count) {
        Vertex *top = stack.items[stack.count - 1];
        top->is_begun = true;
        if (top->next_input == top->from->n_inputs) {
            inherit_from_inputs(reader, top);
            PUSH(reader->ctx, *ordered, top);
            top->is_done = true;
            stack.count--;
            continue;
        }
        Edge edge = follow_input(reader, top->from->inputs[top->next_input++]);
        if (edge.source->is_done)
            continue;
        if (edge.source->is_begun)
            fail(reader->ctx, "node '%s' (%s) depends on itself; loops are not supported",
                 edge.source->from->name, edge.source->from->op);
        PUSH(reader->ctx, stack, edge.source);
    }
}

// Those that a control edge reads come last, and only if they are more than a weight or a check.
static void choose_outputs(TensorflowReader *reader, Vertices vertices, bool are_awaited) {
    FOR_EACH (Vertex, vertex, vertices) {
        if (vertex->is_read || vertex->is_awaited != are_awaited || is_in_assertion(vertex->from) ||
            is_one_of(vertex->from->op, "Const NoOp Placeholder PrintV2") ||
            (are_awaited && (!vertex->varies || is_check(vertex))))
            continue;
        vertex->is_needed = true;
        for (int output = 0; output < vertex->output_count; output++)
            PUSH(reader->ctx, reader->graph->outputs,
                 value_name(reader->ctx, (Edge){vertex, output}));
    }
}

static void mark_needed(TensorflowReader *reader, Vertices ordered) {
    for (int at = ordered.count - 1; at >= 0; at--) {
        Vertex *vertex = ordered.items[at];
        if (is_check(vertex)) {
            vertex->is_needed = true;
            PUSH(reader->ctx, reader->graph->checks, vertex->from->name);
        }
        if (is_assertion(vertex)) {
            vertex->condition.source->is_needed = true;
            continue;
        }
        for (size_t i = 0; vertex->is_needed && i < vertex->from->n_inputs; i++) {
            Edge edge = follow_input(reader, vertex->from->inputs[i]);
            edge.source->is_needed |= edge.output >= 0;
        }
    }
}

static ModelInput *read_placeholder(Ctx *ctx, const Tensorflow__Node *from, int version) {
    ModelInput *input = NEW(ctx, ModelInput);
    *input = (ModelInput){.name = from->name, .rank = -1};
    input->type = require_tensorflow_type(ctx, find_value(from, "dtype")->type);
    const Tensorflow__Shape *shape = find_value(from, "shape")->shape;
    if (!shape || shape->unknown_rank || (!shape->n_dims && version < KNOWS_SCALAR_INPUTS))
        return input;
    declare_rank(ctx, input, shape->n_dims);
    for (int axis = 0; axis < input->rank; axis++)
        input->shape[axis].size = shape->dims[axis]->size < 0 ? -1 : shape->dims[axis]->size;
    return input;
}

static Vertices list_vertices(TensorflowReader *reader, const Tensorflow__Graph *from) {
    Ctx *ctx = reader->ctx;
    Vertices vertices = {0};
    for (size_t i = 0; i < from->n_nodes; i++) {
        Vertex *vertex = NEW(ctx, Vertex);
        const Tensorflow__Node *node = vertex->from = from->nodes[i];
        enter_node(ctx, node);
        if (map_get_name(&reader->vertices, node->name))
            fail(ctx, "an earlier node has the same name");
        vertex->output_count = count_outputs(ctx, node);
        if (strcmp(node->op, "Placeholder") == 0)
            PUSH(ctx, reader->graph->inputs,
                 read_placeholder(ctx, node, from->versions ? from->versions->producer : 0));
        leave_place(ctx);
        map_put_name(ctx, &reader->vertices, node->name, vertex);
        PUSH(ctx, vertices, vertex);
    }
    return vertices;
}

static void note_reads(TensorflowReader *reader, const Tensorflow__Node *from) {
    enter_node(reader->ctx, from);
    for (size_t i = 0; i < from->n_inputs; i++) {
        Edge edge = follow_input(reader, from->inputs[i]);
        edge.source->is_read |= edge.output >= 0;
        edge.source->is_awaited |= edge.output < 0;
        if (edge.output >= edge.source->output_count)
            edge.source->output_count = edge.output + 1;
    }
    leave_place(reader->ctx);
}

static bool is_graph(const Tensorflow__Graph *from) {
    for (size_t i = 0; from && i < from->n_nodes; i++)
        if (!*from->nodes[i]->name || !*from->nodes[i]->op)
            return false;
    return from && from->n_nodes;
}

Model *read_tensorflow(Ctx *ctx, const char *path, Bytes bytes) {
    const Tensorflow__Graph *from = unpack_message(ctx, &tensorflow__graph__descriptor, bytes);
    if (!is_graph(from))
        return NULL;
    enter_place(ctx, path);
    check_node_count(ctx, from->n_nodes);
    Model *model = new_model(ctx, path, "main");
    TensorflowReader reader = {.ctx = ctx, .graph = model->graph};
    Vertices vertices = list_vertices(&reader, from);
    FOR_EACH (Vertex, vertex, vertices)
        note_reads(&reader, vertex->from);
    Vertices ordered = {0};
    FOR_EACH (Vertex, vertex, vertices)
        if (!vertex->is_done)
            add_in_order(&reader, vertex, &ordered);
    choose_outputs(&reader, vertices, false);
    choose_outputs(&reader, vertices, true);
    mark_needed(&reader, ordered);
    FOR_EACH (Vertex, vertex, ordered)
        add_vertex_to_graph(&reader, vertex);
    if (!model->graph->outputs.count)
        fail(ctx, "the graph has no output: no computed value is left unread");
    leave_place(ctx);
    return model;
}
