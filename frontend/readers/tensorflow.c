// Reads a frozen TensorFlow GraphDef as ops of the `ge` dialect.
#include "frontend/readers/fields.h"
#include "frontend/readers/readers.h"
#include "frontend/readers/tensorflow_ops.h"
#include "frontend/readers/tensorflow_tensor.h"
#include "ir/base/limits.h"
#include "ir/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { KNOWS_SCALAR_INPUTS = 22 }; // before this version, an empty shape was an unknown one

// These can stop a run, or hold a function that can, so they matter even if their value does not.
static const char checking_ops[] =
    "Assert Case CheckNumerics If StatefulPartitionedCall Switch While";

typedef struct Vertex Vertex;

// One input of a node: "node", "node:1", in a function "node:output:1" or, with no data, "^node".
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
    bool is_read_by_name; // of its output, as within a function
    Edge condition;       // in an assertion: the value that its first input comes from
    const char *checks;   // a value that needs every check up to here; NULL if there is none
};

typedef LIST(Vertex *) Vertices;

typedef struct {
    Map definitions, graphs; // by name; a graph is made when it is first called
    int depth;
} Functions;

// Reads the main graph, or one function.
typedef struct {
    Ctx *ctx;
    Functions *functions;
    ModelGraph *graph;
    Map vertices; // by name
} TensorflowReader;

static ModelGraph *read_function(TensorflowReader *caller, const char *name);

static void enter_node(Ctx *ctx, const Tensorflow__Node *from) {
    enter_place(ctx, format_string(ctx, "node '%s' (%s)", from->name, from->op));
}

static Edge follow_input(TensorflowReader *reader, const char *input) {
    Ctx *ctx = reader->ctx;
    const char *name = input + (*input == '^'), *colon = strchr(name, ':');
    char *end = "";
    const char *last_colon = strrchr(name, ':');
    long output = last_colon ? strtol(last_colon + 1, &end, 10) : 0;
    Vertex *source = map_get_name(&reader->vertices,
                                  colon ? copy_string(ctx, name, (size_t)(colon - name)) : name);
    if (!source || *end || output < 0 || output >= MAX_NODE_OUTPUTS)
        fail(ctx, "there is no value called '%s'", input);
    source->is_read_by_name |= colon != last_colon;
    if (colon != last_colon)
        output += place_of_output(source->from->op,
                                  copy_string(ctx, colon + 1, (size_t)(last_colon - colon - 1)));
    return (Edge){source, *input == '^' ? -1 : (int)output};
}

static const char *value_name(Ctx *ctx, Edge edge) {
    const char *name = edge.source->from->name;
    return edge.output ? format_string(ctx, "%s:%d", name, edge.output) : name;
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

static void add_function(TensorflowReader *reader, ModelNode *node, const char *name,
                         const Tensorflow__Reference *function) {
    Attribute attribute = {name, ATTRIBUTE_GRAPH, 1,
                           .graph = read_function(reader, function->name)};
    PUSH(reader->ctx, node->attributes, COPY_ARRAY(reader->ctx, Attribute, &attribute, 1));
}

// A loop lists among its state all that it reads from outside, such as weights.
static void note_unchanged_state(Ctx *ctx, ModelNode *loop, const ModelGraph *body) {
    int64_t *places = NEW_ARRAY(ctx, int64_t, body->inputs.count);
    size_t count = 0;
    for (int i = 0; i < body->inputs.count && i < body->outputs.count; i++)
        if (strcmp(body->inputs.items[i]->name, body->outputs.items[i]) == 0)
            places[count++] = i;
    if (count)
        PUSH(ctx, loop->attributes, int_attribute(ctx, "unchanged", ATTRIBUTE_INTS, places, count));
}

static void add_functions(TensorflowReader *reader, const Tensorflow__Node *from, ModelNode *node) {
    for (size_t i = 0; i < from->n_attributes; i++) {
        const char *name = from->attributes[i]->name;
        const Tensorflow__Value *value = from->attributes[i]->value;
        if (!value || !value->function || *name == '_')
            continue;
        add_function(reader, node, name, value->function);
        if (strcmp(node->op, "While") == 0 && strcmp(name, "body") == 0)
            note_unchanged_state(reader->ctx, node, read_function(reader, value->function->name));
    }
}

static ModelNode *read_node(TensorflowReader *reader, Vertex *vertex) {
    Ctx *ctx = reader->ctx;
    const Tensorflow__Node *from = vertex->from;
    ModelNode *node = NEW(ctx, ModelNode);
    *node = (ModelNode){.name = from->name, .dialect = "ge", .op = name_in_ge(from->op)};
    node->has_named_outputs = vertex->is_read_by_name;
    for (int output = 0; output < vertex->output_count; output++)
        PUSH(ctx, node->outputs, value_name(ctx, (Edge){vertex, output}));
    if (is_assertion(vertex)) { // its other inputs are only for a message
        node->op = "Assert";
        PUSH(ctx, node->inputs, value_name(ctx, vertex->condition));
        return node;
    }
    for (size_t i = 0; i < from->n_inputs; i++) {
        Edge edge = follow_input(reader, from->inputs[i]);
        if (edge.output >= 0)
            PUSH(ctx, node->inputs, value_name(ctx, edge));
    }
    read_node_attributes(ctx, from, node);
    add_functions(reader, from, node);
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
                           read_tensorflow_tensor(ctx, find_node_value(from, "value")->tensor));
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
            fail(reader->ctx,
                 "node '%s' (%s) depends on itself; to keep a loop whole, freeze the graph with "
                 "lower_control_flow=False",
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
    enter_node(ctx, from);
    input->type = require_tensorflow_type(ctx, find_node_value(from, "dtype")->type);
    const Tensorflow__Shape *shape = find_node_value(from, "shape")->shape;
    if (shape && !shape->unknown_rank && (shape->n_dims || version >= KNOWS_SCALAR_INPUTS))
        declare_rank(ctx, input, shape->n_dims);
    leave_place(ctx);
    for (int axis = 0; shape && axis < input->rank; axis++)
        input->shape[axis].size = shape->dims[axis]->size < 0 ? -1 : shape->dims[axis]->size;
    return input;
}

static void add_vertex(TensorflowReader *reader, const Tensorflow__Node *from, Vertices *vertices) {
    Ctx *ctx = reader->ctx;
    Vertex *vertex = NEW(ctx, Vertex);
    vertex->from = from;
    enter_node(ctx, from);
    if (map_get_name(&reader->vertices, from->name))
        fail(ctx, "an earlier node has the same name");
    vertex->output_count = count_node_outputs(ctx, from);
    leave_place(ctx);
    map_put_name(ctx, &reader->vertices, from->name, vertex);
    PUSH(ctx, *vertices, vertex);
}

static Edge note_read(TensorflowReader *reader, const char *input) {
    Edge edge = follow_input(reader, input);
    edge.source->is_read |= edge.output >= 0;
    edge.source->is_awaited |= edge.output < 0;
    if (edge.output >= edge.source->output_count)
        edge.source->output_count = edge.output + 1;
    return edge;
}

static Vertices order_vertices(TensorflowReader *reader, Vertices vertices) {
    FOR_EACH (Vertex, vertex, vertices) {
        enter_node(reader->ctx, vertex->from);
        for (size_t i = 0; i < vertex->from->n_inputs; i++)
            note_read(reader, vertex->from->inputs[i]);
        leave_place(reader->ctx);
    }
    Vertices ordered = {0};
    FOR_EACH (Vertex, vertex, vertices)
        if (!vertex->is_done)
            add_in_order(reader, vertex, &ordered);
    return ordered;
}

static void add_needed_vertices(TensorflowReader *reader, Vertices ordered) {
    mark_needed(reader, ordered);
    FOR_EACH (Vertex, vertex, ordered)
        add_vertex_to_graph(reader, vertex);
}

static bool is_node(const Tensorflow__Node *from) {
    return *from->name && *from->op;
}

// A node that the file does not have.
static Tensorflow__Node *bare_node(Ctx *ctx, char *name, char *op) {
    Tensorflow__Node *node = NEW(ctx, Tensorflow__Node);
    *node = (Tensorflow__Node){.name = name, .op = op};
    return node;
}

static void add_result(TensorflowReader *reader, const char *value) {
    Edge edge = note_read(reader, value);
    edge.source->is_needed = true;
    PUSH(reader->ctx, reader->graph->outputs, value_name(reader->ctx, edge));
}

static void read_definition(TensorflowReader *reader, const Tensorflow__Function *from) {
    Ctx *ctx = reader->ctx;
    const Tensorflow__Signature *signature = from->signature;
    Vertices vertices = {0};
    for (size_t i = 0; i < signature->n_inputs; i++) {
        ModelInput input = {.name = signature->inputs[i]->name, .rank = -1};
        PUSH(ctx, reader->graph->inputs, COPY_ARRAY(ctx, ModelInput, &input, 1));
        add_vertex(reader, bare_node(ctx, signature->inputs[i]->name, "Placeholder"), &vertices);
    }
    for (size_t i = 0; i < from->n_nodes; i++) {
        if (!is_node(from->nodes[i]))
            fail(ctx, "a node has no name or no op");
        add_vertex(reader, from->nodes[i], &vertices);
    }
    Map results = {0};
    for (size_t i = 0; i < from->n_results; i++)
        map_put_name(ctx, &results, from->results[i]->name, from->results[i]->value);
    for (size_t i = 0; i < signature->n_outputs; i++) {
        const char *value = map_get_name(&results, signature->outputs[i]->name);
        if (!value)
            fail(ctx, "the result '%s' has no value", signature->outputs[i]->name);
        add_result(reader, value);
    }
    if (!signature->n_outputs) {
        add_vertex(reader, bare_node(ctx, "(done)", "NoOp"), &vertices);
        add_result(reader, "(done)");
    }
    add_needed_vertices(reader, order_vertices(reader, vertices));
}

static ModelGraph *read_function(TensorflowReader *caller, const char *name) {
    Ctx *ctx = caller->ctx;
    Functions *functions = caller->functions;
    ModelGraph *graph = map_get_name(&functions->graphs, name);
    if (graph)
        return graph;
    const Tensorflow__Function *from = map_get_name(&functions->definitions, name);
    if (!from)
        fail(ctx, "there is no function called '%s'", name);
    if (functions->depth++ == MAX_SUBGRAPH_DEPTH)
        fail(ctx, "functions call themselves, or are nested past the limit of %d",
             MAX_SUBGRAPH_DEPTH);
    enter_place(ctx, format_string(ctx, "function '%s'", name));
    check_node_count(ctx, from->n_nodes);
    graph = NEW(ctx, ModelGraph);
    graph->name = name;
    read_definition(&(TensorflowReader){.ctx = ctx, .functions = functions, .graph = graph}, from);
    map_put_name(ctx, &functions->graphs, name, graph);
    leave_place(ctx);
    functions->depth--;
    return graph;
}

static Functions list_functions(Ctx *ctx, const Tensorflow__Library *library) {
    Functions functions = {0};
    for (size_t i = 0; library && i < library->n_functions; i++)
        if (library->functions[i]->signature)
            map_put_name(ctx, &functions.definitions, library->functions[i]->signature->name,
                         library->functions[i]);
    return functions;
}

static bool is_graph(const Tensorflow__Graph *from) {
    for (size_t i = 0; from && i < from->n_nodes; i++)
        if (!is_node(from->nodes[i]))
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
    Functions functions = list_functions(ctx, from->library);
    TensorflowReader reader = {.ctx = ctx, .functions = &functions, .graph = model->graph};
    Vertices vertices = {0};
    int version = from->versions ? from->versions->producer : 0;
    for (size_t i = 0; i < from->n_nodes; i++) {
        add_vertex(&reader, from->nodes[i], &vertices);
        if (strcmp(from->nodes[i]->op, "Placeholder") == 0)
            PUSH(ctx, model->graph->inputs, read_placeholder(ctx, from->nodes[i], version));
    }
    Vertices ordered = order_vertices(&reader, vertices);
    choose_outputs(&reader, vertices, false);
    choose_outputs(&reader, vertices, true);
    add_needed_vertices(&reader, ordered);
    if (!model->graph->outputs.count)
        fail(ctx, "the graph has no output: no computed value is left unread");
    leave_place(ctx);
    return model;
}
