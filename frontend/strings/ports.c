// Strings at the edge of a model, where each tensor of them is one block of offsets and bytes.
#include "frontend/strings/strings.h"

#include <string.h>

static void declare_as_strings(Ctx *ctx, Port *port, Exprs shape) {
    port->type = TYPE_STRING;
    port->rank = shape.count;
    port->shape = COPY_ARRAY(ctx, Expr *, shape.items, shape.count);
}

static const Origin *enter_port(Interpreter *in, const char *role, const char *name) {
    const Origin *outer = in->graph->origin;
    in->graph->origin = new_origin(in, name, role);
    return outer;
}

// Only the block can tell its size, so the node claims the largest, and its pool reads no further
// than the last offset. Thus an input's bytes need no dimension, and no bound.
Value add_string_input(Interpreter *in, const char *name, Exprs shape) {
    Ports *inputs = &in->graph->inputs;
    Expr *largest = integer(in->ctx, MAX_STRING_BLOCK_BYTES);
    Value block = tensor_value(TYPE_U8, add_input(in->graph, name, TYPE_U8, 1, &largest));
    block.node->is_open_ended = true;
    declare_as_strings(in->ctx, inputs->items[inputs->count - 1], shape);
    const Origin *outer = enter_port(in, "input", name);
    Value strings = call_core(in, "unpack_strings",
                              (Value[]){block, list_of_exprs(in, shape.items, shape.count)}, 2);
    in->graph->origin = outer;
    return strings;
}

Value block_of_strings(Interpreter *in, Value strings) {
    return call_core(in, "pack_strings", &strings, 1);
}

void add_string_output(Interpreter *in, const char *name, Value strings) {
    Ports *outputs = &in->graph->outputs;
    const Origin *outer = enter_port(in, "output", name);
    enter_place(in->ctx, format_string(in->ctx, "output %s", quote_string(in->ctx, name)));
    Budget budget = begin_budget(in, 0);
    in->value_name = name;
    Value block = block_of_strings(in, strings);
    end_budget(in, budget);
    leave_place(in->ctx);
    in->graph->origin = outer;
    add_output(in->graph, name, TYPE_U8, block.node);
    declare_as_strings(in->ctx, outputs->items[outputs->count - 1], shape_of(strings));
}

static Value run_input_block(Interpreter *in, const Callable *self, const Arguments *arguments) {
    expect_positional(in, self->name, arguments, 1, 1);
    const char *name = expect_string(in, arguments->values.items[0]);
    FOR_EACH (Port, port, in->graph->inputs)
        if (port->type == TYPE_STRING && strcmp(port->name, name) == 0)
            return tensor_value(TYPE_U8, port->node);
    reject(in, "the graph takes no strings called %s", quote_string(in->ctx, name));
}

void bind_block_function(Interpreter *in, Scope *scope) {
    bind_name(in, scope, "input_block",
              function_value(in, (Callable){"input_block", run_input_block, NULL, NULL}));
}
