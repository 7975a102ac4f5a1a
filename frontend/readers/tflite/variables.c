// Turns the variables of a TensorFlow Lite file into values: each is an input of the model, and its
// last value an output. There are two kinds: tensors that an LSTM or an SVDF changes in place, and
// resources, which ops of their own read and assign through a handle.
#include "frontend/readers/tflite/reader.h"
#include "ir/base/text.h"

#include <string.h>

enum { HANDLE_CONTAINER, HANDLE_NAME };
enum { INITIAL_SUBGRAPH };

struct LiteVariable {
    const char *name;
    Array *first;      // its value before the first run, if that is not zeros
    const char *mask;  // the name of that as a constant
    ModelInput *input; // once it has been read
    const char *value; // what it holds so far
};

static LiteVariable *new_lite_variable(LiteReader *reader, const char *name) {
    LiteVariable *variable = NEW(reader->ctx, LiteVariable);
    variable->name = name;
    PUSH(reader->ctx, reader->variables, variable);
    return variable;
}

static void add_plain_node(LiteReader *reader, const char *op, const char *input, const char *other,
                           const char *output) {
    Ctx *ctx = reader->ctx;
    ModelNode *node = NEW(ctx, ModelNode);
    *node = (ModelNode){.name = "", .dialect = "tflite", .op = op};
    PUSH(ctx, node->inputs, input);
    if (other)
        PUSH(ctx, node->inputs, other);
    PUSH(ctx, node->outputs, output);
    PUSH(ctx, reader->model->graph->nodes, node);
}

static const char *name_after(LiteReader *reader, const LiteVariable *variable, const char *end) {
    count_decoded(reader->root.file, strlen(variable->name));
    return unused_lite_name(reader, format_string(reader->ctx, "%s_%s", variable->name, end));
}

static bool has_bits(const Array *array) {
    for (size_t i = 0, size = array_bytes(array); i < size; i++)
        if (((const uint8_t *)array->data)[i])
            return true;
    return false;
}

// A state starts as zeros, so it holds the bits in which the variable differs from its first value.
static const char *read_variable(LiteReader *reader, LiteVariable *variable, ModelInput *declared) {
    if (variable->value)
        return variable->value;
    variable->input = declared;
    variable->value = declared->name = variable->name;
    if (variable->first)
        count_decoded(reader->root.file, array_bytes(variable->first));
    if (variable->first && has_bits(variable->first)) {
        variable->mask = name_after(reader, variable, "first");
        variable->value = name_after(reader, variable, "value");
        add_model_constant(reader->ctx, reader->model->graph, variable->mask, variable->first);
        add_plain_node(reader, "FLIP_BITS", variable->name, variable->mask, variable->value);
    }
    return variable->value;
}

static ModelInput *declare_state(const LiteTensor *like) {
    lite_type(like);
    return declare_lite_tensor(like, false);
}

static void require_main_graph(const LiteGraph *graph) {
    if (graph->reader->depth)
        fail(graph->reader->ctx, "variables inside a branch or a loop are not supported");
}

// As in LiteRT, only a tensor of i8 starts at its zero point.
static LiteVariable *variable_in(LiteReader *reader, LiteTensor *tensor) {
    if (tensor->variable)
        return tensor->variable;
    tensor->variable = new_lite_variable(reader, tensor->name);
    if (lite_type(tensor) == TYPE_I8) {
        int8_t zero = (int8_t)lite_zero_point(tensor);
        tensor->variable->first = new_array(reader->ctx, TYPE_I8, 0, NULL);
        tensor->variable->first->data = COPY_ARRAY(reader->ctx, int8_t, &zero, 1);
    }
    return tensor->variable;
}

void connect_variables(LiteGraph *graph, const LiteOperator *op, ModelNode *node) {
    LiteReader *reader = graph->reader;
    bool changes_them = is_one_of(op->builtin.name, "SVDF UNIDIRECTIONAL_SEQUENCE_LSTM");
    FOR_EACH (LiteTensor, input, op->inputs) {
        if (!input || !is_lite_variable(input))
            continue;
        require_main_graph(graph);
        LiteVariable *variable = variable_in(reader, input);
        node->inputs.items[input_at] = read_variable(reader, variable, declare_state(input));
        if (changes_them) {
            variable->value = name_after(reader, variable, "value");
            PUSH(reader->ctx, node->outputs, variable->value);
        }
    }
}

static LiteTensor *operand_at(Ctx *ctx, LiteTensors operands, int index) {
    if (index >= operands.count || !operands.items[index])
        fail(ctx, "it lacks an operand");
    return operands.items[index];
}

static void make_handle(LiteReader *reader, const LiteOperator *op) {
    Ctx *ctx = reader->ctx;
    FlatTable options = flat_table(op->table, LITE_OP_OPTIONS);
    const char *name = flat_string(options, HANDLE_NAME);
    const char *key =
        format_string(ctx, "%s%s", quote_string(ctx, flat_string(options, HANDLE_CONTAINER)), name);
    if (!map_get_name(&reader->variables_by_name, key))
        map_put_name(ctx, &reader->variables_by_name, key,
                     new_lite_variable(reader, unused_lite_name(reader, *name ? name : "state")));
    operand_at(ctx, op->outputs, 0)->variable = map_get_name(&reader->variables_by_name, key);
}

static LiteVariable *variable_of_handle(Ctx *ctx, const LiteOperator *op) {
    LiteVariable *variable = operand_at(ctx, op->inputs, 0)->variable;
    if (!variable)
        fail(ctx, "its first input is not the handle of a variable");
    return variable;
}

// Its other ops fill hash tables, and those that read them are refused in their turn.
static void read_first_values(LiteReader *reader, int64_t subgraph) {
    Ctx *ctx = reader->ctx;
    LiteGraph graph = open_lite_graph(reader, subgraph, NULL);
    for (int i = 0; i < flat_tables(graph.table, SUBGRAPH_OPERATORS).count; i++) {
        LiteOperator op = lite_operator_at(&graph, i);
        if (strcmp(op.builtin.name, "VAR_HANDLE") == 0)
            make_handle(reader, &op);
        if (strcmp(op.builtin.name, "ASSIGN_VARIABLE") != 0)
            continue;
        LiteVariable *variable = variable_of_handle(ctx, &op);
        variable->first = operand_at(ctx, op.inputs, 1)->constant;
        if (!variable->first || variable->value)
            fail(ctx, "the variable %s must be set to a constant before it is used",
                 quote_string(ctx, variable->name));
    }
}

// The tensor that a resource is read into may not say its shape.
static ModelInput *declare_resource(Ctx *ctx, const LiteVariable *variable,
                                    const LiteTensor *read) {
    ModelInput *declared = declare_state(read);
    if (variable->first) {
        declare_rank(ctx, declared, (size_t)variable->first->rank);
        for (int axis = 0; axis < declared->rank; axis++)
            declared->shape[axis].size = variable->first->shape[axis];
    }
    return declared;
}

bool run_variable_op(LiteGraph *graph, const LiteOperator *op) {
    LiteReader *reader = graph->reader;
    Ctx *ctx = reader->ctx;
    const char *name = op->builtin.name;
    if (!is_one_of(name, "CALL_ONCE VAR_HANDLE READ_VARIABLE ASSIGN_VARIABLE"))
        return false;
    require_main_graph(graph);
    if (strcmp(name, "CALL_ONCE") == 0) {
        FlatTable options = flat_table(op->table, LITE_OP_OPTIONS);
        read_first_values(reader, flat_integer(options, INITIAL_SUBGRAPH, TYPE_I32));
    } else if (strcmp(name, "VAR_HANDLE") == 0) {
        make_handle(reader, op);
    } else if (strcmp(name, "READ_VARIABLE") == 0) {
        LiteVariable *variable = variable_of_handle(ctx, op);
        const LiteTensor *result = operand_at(ctx, op->outputs, 0);
        const char *value =
            read_variable(reader, variable, declare_resource(ctx, variable, result));
        add_plain_node(reader, "FLIP_BITS", value, NULL, result->name);
    } else {
        variable_of_handle(ctx, op)->value = operand_at(ctx, op->inputs, 1)->name;
    }
    return true;
}

// One that is assigned before it is read keeps nothing from run to run.
void add_variables_as_states(LiteReader *reader) {
    Ctx *ctx = reader->ctx;
    ModelGraph *graph = reader->model->graph;
    FOR_EACH (LiteVariable, variable, reader->variables) {
        if (!variable->input)
            continue;
        ModelInput *output = COPY_ARRAY(ctx, ModelInput, variable->input, 1);
        output->name = name_after(reader, variable, "next");
        add_plain_node(reader, "FLIP_BITS", variable->value, variable->mask, output->name);
        PUSH(ctx, graph->inputs, variable->input);
        PUSH(ctx, graph->outputs, output->name);
        PUSH(ctx, graph->declared_outputs, output);
        StatePair pair = {variable->name, output->name};
        PUSH(ctx, reader->model->states, COPY_ARRAY(ctx, StatePair, &pair, 1));
    }
}
