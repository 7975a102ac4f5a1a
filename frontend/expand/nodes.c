// Walks a model's graph, its subgraphs and its functions, and calls the schema of each node that is
// needed.
#include "frontend/expand/expansion.h"

#include "frontend/expand/unknown_ops.h"

#include <string.h>

typedef LIST(const ModelNode *) ModelNodes;

typedef struct {
    Interpreter *in;
    Map functions; // of the model, by full name
    Map scanned;   // those that have been searched for unknown ops
    UnknownOps unknown;
} Expander;

// A graph, and the attributes of the function call that it belongs to, if any.
typedef struct {
    Expander *expander;
    const ModelGraph *graph;
    Scope *attributes;
} GraphInstance;

static void need(Ctx *ctx, Map *needed, const Names *names) {
    FOR_EACH (const char, name, *names)
        if (*name)
            map_put_name(ctx, needed, name, needed);
}

// A subgraph may read any outer name.
static void need_inputs(Ctx *ctx, Map *needed, const ModelNode *node) {
    need(ctx, needed, &node->inputs);
    need(ctx, needed, &node->after);
    FOR_EACH (Attribute, attribute, node->attributes) {
        if (attribute->kind != ATTRIBUTE_GRAPH)
            continue;
        need(ctx, needed, &attribute->graph->outputs);
        FOR_EACH (ModelNode, inner, attribute->graph->nodes)
            need_inputs(ctx, needed, inner);
    }
}

// The nodes that `outputs` depend on, last first. `needed` gets the names that they read.
static ModelNodes needed_nodes(Ctx *ctx, const ModelGraph *graph, const Names *outputs,
                               Map *needed) {
    ModelNodes nodes = {0};
    need(ctx, needed, outputs);
    if (outputs == &graph->outputs)
        need(ctx, needed, &graph->checks);
    for (int i = graph->nodes.count - 1; i >= 0; i--) {
        const ModelNode *node = graph->nodes.items[i];
        bool is_needed = false;
        FOR_EACH (const char, name, node->outputs)
            is_needed |= map_get_name(needed, name) != NULL;
        if (is_needed) {
            PUSH(ctx, nodes, node);
            need_inputs(ctx, needed, node);
        }
    }
    return nodes;
}

static const char *full_name(Ctx *ctx, const char *dialect, const char *op) {
    return format_string(ctx, "%s.%s", dialect, op);
}

ModelFunction *function_of(Ctx *ctx, const Map *functions, const ModelNode *node) {
    if (!functions->count)
        return NULL;
    return map_get_name(functions, full_name(ctx, node->dialect, node->op));
}

static Schema *schema_of(Expander *expander, const ModelNode *node) {
    Schema *schema = find_schema(expander->in->schemas, node->dialect, node->op, node->version);
    return schema && !schema->is_internal ? schema : NULL;
}

static void note_unknown_node(Expander *expander, const ModelNode *node) {
    Interpreter *in = expander->in;
    const char *name = *node->name || !node->outputs.count ? node->name : node->outputs.items[0];
    note_unknown(&expander->unknown,
                 describe_missing_op(in->schemas, node->dialect, node->op, node->version),
                 format_string(in->ctx, "node %s", quote_string(in->ctx, name)));
}

static void find_unknown_ops(Expander *expander, const ModelGraph *graph, const Names *outputs);

static void find_unknown_ops_in(Expander *expander, const Attributes *attributes) {
    FOR_EACH (Attribute, attribute, *attributes)
        if (attribute->kind == ATTRIBUTE_GRAPH)
            find_unknown_ops(expander, attribute->graph, &attribute->graph->outputs);
}

static void find_unknown_ops(Expander *expander, const ModelGraph *graph, const Names *outputs) {
    Interpreter *in = expander->in;
    ModelNodes nodes = needed_nodes(in->ctx, graph, outputs, &(Map){0});
    for (int i = nodes.count - 1; i >= 0; i--) {
        const ModelNode *node = nodes.items[i];
        ModelFunction *function = function_of(in->ctx, &expander->functions, node);
        if (function && !map_get(&expander->scanned, function)) {
            map_put(in->ctx, &expander->scanned, function, function);
            find_unknown_ops(expander, function->graph, &function->graph->outputs);
            find_unknown_ops_in(expander, &function->defaults);
        } else if (!function && !schema_of(expander, node)) {
            note_unknown_node(expander, node);
        }
        find_unknown_ops_in(expander, &node->attributes);
    }
}

Value model_value(Interpreter *in, const Scope *scope, const char *name) {
    const NamedValue *binding = *name ? find_binding(scope, name) : NULL;
    if (*name && !binding)
        fail(in->ctx, "there is no value called %s", quote_string(in->ctx, name));
    if (binding && binding->value.kind == VALUE_CONFLICT)
        fail_on_conflict(in, binding->value);
    return binding ? binding->value : none_value();
}

static void expand_graph(const GraphInstance *frame, Scope *scope, const Names *outputs);

// Calls a subgraph or a function. An input that is left out is none.
static Value call_graph(const GraphInstance *frame, Scope *outer, Values inputs) {
    Interpreter *in = frame->expander->in;
    const ModelGraph *graph = frame->graph;
    Scope *scope = new_scope(in, outer);
    if (inputs.count > graph->inputs.count)
        fail(in->ctx, "a graph of %d inputs is given %d", graph->inputs.count, inputs.count);
    for (int i = 0; i < graph->inputs.count; i++) {
        Value input = i < inputs.count ? inputs.items[i] : none_value();
        bind_name(in, scope, graph->inputs.items[i]->name,
                  input.kind == VALUE_SCALAR ? as_tensor(in, input, TYPE_NONE) : input);
    }
    expand_graph(frame, scope, &graph->outputs);
    Values results = {0};
    FOR_EACH (const char, name, graph->outputs)
        PUSH(in->ctx, results, model_value(in, scope, name));
    return gathered(VALUE_LIST, results);
}

static Value run_subgraph(Interpreter *in, const Callable *self, const Arguments *arguments) {
    if (in_scalar_code(in))
        reject(in, "a graph cannot be called from scalar code");
    return call_graph(self->subject, self->scope, arguments->values);
}

static Value attribute_item(Interpreter *in, const Attribute *attribute, int index) {
    if (attribute->kind == ATTRIBUTE_INT || attribute->kind == ATTRIBUTE_INTS)
        return integer_value(in, attribute->ints[index]);
    if (attribute->kind == ATTRIBUTE_FLOAT || attribute->kind == ATTRIBUTE_FLOATS)
        return untyped(number(in->ctx, TYPE_F64, attribute->floats[index]));
    return string_value(attribute->strings[index]);
}

static Value attribute_value(const GraphInstance *frame, Scope *scope, const Attribute *attribute) {
    Interpreter *in = frame->expander->in;
    if (attribute->kind == ATTRIBUTE_TENSOR)
        return array_value(in, attribute->tensor);
    if (attribute->kind == ATTRIBUTE_GRAPH) {
        GraphInstance inner = {frame->expander, attribute->graph, frame->attributes};
        return function_value(in, (Callable){attribute->name, run_subgraph,
                                             COPY_ARRAY(in->ctx, GraphInstance, &inner, 1), scope});
    }
    if (attribute->kind == ATTRIBUTE_REFERENCE) {
        const NamedValue *binding = find_binding(frame->attributes, attribute->strings[0]);
        return binding ? binding->value : none_value();
    }
    if (attribute->kind < ATTRIBUTE_INTS)
        return attribute_item(in, attribute, 0);
    Value *items = NEW_ARRAY(in->ctx, Value, attribute->count);
    for (int i = 0; i < attribute->count; i++)
        items[i] = attribute_item(in, attribute, i);
    return (Value){.kind = VALUE_LIST, .items = items, .count = attribute->count};
}

// A list that the op takes as a tensor goes there directly, as a forest's has millions of items.
static Value node_attribute(const GraphInstance *frame, Scope *scope, const ModelNode *node,
                            const Attribute *attribute) {
    Interpreter *in = frame->expander->in;
    bool has_floats = attribute->kind == ATTRIBUTE_FLOATS;
    bool is_local = function_of(in->ctx, &frame->expander->functions, node) != NULL;
    Schema *schema = is_local ? NULL : schema_of(frame->expander, node);
    if (!schema || (!has_floats && attribute->kind != ATTRIBUTE_INTS))
        return attribute_value(frame, scope, attribute);
    prepare_schema(schemas_context(in->schemas), schema);
    int64_t count = attribute->count;
    Array array = has_floats ? (Array){TYPE_F64, 1, &count, attribute->floats}
                             : (Array){TYPE_I64, 1, &count, attribute->ints};
    FOR_EACH (Parameter, parameter, schema->signature->parameters)
        if (strcmp(parameter->name, attribute->name) == 0 && parameter->kind == PARAMETER_TENSOR &&
            parameter->type && is_float_type(parameter->type) == has_floats && count)
            return apply_cast(in, array_value(in, &array), parameter->type);
    return attribute_value(frame, scope, attribute);
}

typedef struct {
    Expander *expander;
    const ModelFunction *function;
} LocalOp;

static Value run_function(Interpreter *in, const Callable *self, const Arguments *arguments) {
    const LocalOp *op = self->subject;
    GraphInstance frame = {op->expander, op->function->graph, new_scope(in, NULL)};
    Values inputs = {0};
    FOR_EACH (Attribute, fallback, op->function->defaults)
        bind_name(in, frame.attributes, fallback->name, attribute_value(&frame, NULL, fallback));
    for (int i = 0; i < arguments->values.count; i++) {
        Value value = arguments->values.items[i];
        if (!arguments->names.items[i])
            PUSH(in->ctx, inputs, value);
        else if (value.kind != VALUE_NONE)
            bind_name(in, frame.attributes, arguments->names.items[i], value);
    }
    return call_graph(&frame, NULL, inputs);
}

static Value callee_of(Expander *expander, const ModelNode *node) {
    Interpreter *in = expander->in;
    LocalOp op = {expander, function_of(in->ctx, &expander->functions, node)};
    if (!op.function)
        return op_value(in, schema_of(expander, node));
    return function_value(in, (Callable){full_name(in->ctx, node->dialect, node->op), run_function,
                                         COPY_ARRAY(in->ctx, LocalOp, &op, 1), NULL});
}

// Lends a value's name to its node, and notes its type and shape for the dumps.
void note_value(Interpreter *in, const char *name, Value value, const Origin *origin) {
    if (value.kind != VALUE_TENSOR)
        return;
    if (!value.node->name)
        value.node->name = name;
    Port port = {name, value.type, rank_of(value), value.node->shape, value.node, .origin = origin};
    PUSH(in->ctx, in->graph->values, COPY_ARRAY(in->ctx, Port, &port, 1));
}

static void expand_node(const GraphInstance *frame, Scope *scope, const ModelNode *node) {
    Interpreter *in = frame->expander->in;
    Arguments arguments = {.output_count = node->outputs.count, .is_node = true};
    while (!*node->outputs.items[arguments.output_count - 1])
        arguments.output_count--;
    const char *outer_name = in->value_name;
    for (int i = arguments.output_count - 1; i >= 0; i--)
        in->value_name = *node->outputs.items[i] ? node->outputs.items[i] : in->value_name;
    const char *name = *node->name ? node->name : in->value_name;

    enter_place(in->ctx, format_string(in->ctx, "node %s", quote_string(in->ctx, name)));
    FOR_EACH (const char, input, node->inputs)
        add_argument(in, &arguments,
                     node->parameters.count ? node->parameters.items[input_at] : NULL,
                     model_value(in, scope, input));
    FOR_EACH (Attribute, attribute, node->attributes)
        add_argument(in, &arguments, attribute->name,
                     node_attribute(frame, scope, node, attribute));
    int first = in->graph->origins.count;
    Value results =
        spread_results(in, call_node(in, callee_of(frame->expander, node), &arguments, name));
    const Schema *schema = node->has_named_outputs ? schema_of(frame->expander, node) : NULL;
    if (schema && schema->is_users && schema->signature->results.count > 1)
        fail(in->ctx, "within a function the file picks this op's outputs by names that it does "
                      "not list, so an op of your own must have one output");
    if (results.count < arguments.output_count)
        fail(in->ctx, "%s.%s has %d outputs here, not %d", node->dialect, node->op, results.count,
             arguments.output_count);
    for (int i = 0; i < arguments.output_count; i++) {
        Value value = results.items[i];
        value = value.kind == VALUE_SCALAR ? as_tensor(in, value, TYPE_NONE) : value;
        bind_name(in, scope, node->outputs.items[i], value);
        if (*node->outputs.items[i])
            note_value(in, node->outputs.items[i], value, in->graph->origins.items[first]);
    }
    leave_place(in->ctx);
    in->value_name = outer_name;
}

// Inputs and outputs count only up to the number of nodes, so repeating a name earns nothing.
static int64_t count_listed_items(const ModelNode *node, int node_count) {
    int64_t values = (int64_t)node->inputs.count + node->outputs.count;
    int64_t count = ITEMS_PER_VALUE * (values < node_count ? values : node_count);
    FOR_EACH (Attribute, attribute, node->attributes)
        count += attribute->count;
    return count;
}

static void expand_graph(const GraphInstance *frame, Scope *scope, const Names *outputs) {
    Interpreter *in = frame->expander->in;
    Map needed = {0};
    ModelNodes nodes = needed_nodes(in->ctx, frame->graph, outputs, &needed);
    Position outer = in->position;
    in->position = (Position){0};
    FOR_EACH (ModelConstant, constant, frame->graph->constants) {
        if (!map_get_name(&needed, constant->name))
            continue;
        Value value = array_value(in, constant->array);
        value.node->name = constant->name;
        bind_name(in, scope, constant->name, value);
    }
    for (int i = nodes.count - 1; i >= 0; i--) {
        Budget outer_budget = begin_budget(in, count_listed_items(nodes.items[i], nodes.count));
        expand_node(frame, scope, nodes.items[i]);
        end_budget(in, outer_budget);
    }
    in->position = outer;
}

static Expander checked_expander(Interpreter *in, const Names *outputs) {
    Ctx *ctx = in->ctx;
    Expander expander = {.in = in, .unknown.ctx = ctx};
    FOR_EACH (ModelFunction, function, in->model->functions)
        map_put_name(ctx, &expander.functions, full_name(ctx, function->dialect, function->op),
                     function);
    in->budgets_left = count_model_nodes(ctx, in->model->graph, &expander.functions);
    find_unknown_ops(&expander, in->model->graph, outputs);
    refuse_unknown_ops(&expander.unknown);
    return expander;
}

void check_nodes(Interpreter *in, const Names *outputs) {
    checked_expander(in, outputs);
}

void expand_nodes(Interpreter *in, Scope *scope, const Names *outputs) {
    Expander expander = checked_expander(in, outputs);
    bind_model_inputs(in, scope, new_scope(in, NULL));
    expand_graph(&(GraphInstance){&expander, in->model->graph, NULL}, scope, outputs);
}
