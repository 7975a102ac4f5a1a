// Gives the tensors of the state their buffers.
#include "ir/graph/state.h"
#include "passes/lower/lowering.h"

static Argument *new_state_argument(Lowering *lowering, const Port *port, int index) {
    Ctx *ctx = lowering->ctx;
    Node *node = port->node;
    Exprs room = {0}, shape = {node->shape, node->rank, node->rank};
    for (int axis = 0; axis < node->rank; axis++)
        PUSH(ctx, room, extent_in_memory(ctx, node, axis));
    if (has_panels(node))
        PUSH(ctx, room, integer(ctx, STATE_PANEL));
    Buffer *buffer = new_dense_buffer(ctx, BUFFER_OUTPUT, node->type, &shape, port->name);
    buffer->count = most_of(room.items, room.count);
    buffer->tensor = node;
    buffer->index = index;
    buffer->has_panels = has_panels(node);
    map_put(ctx, &lowering->storage.buffers, node, buffer);
    Argument argument = {port->name, node->type, node->rank, node->shape, .buffer = buffer};
    return COPY_ARRAY(ctx, Argument, &argument, 1);
}

void declare_states(Lowering *lowering, const Graph *graph) {
    Program *program = lowering->program;
    FOR_EACH (State, state, graph->states) {
        const Node *node = state->before->node;
        int index = program->outputs.count + 2 * state_at;
        KeptTensor kept = {.is_in_place = node->home != NULL,
                           .order = node->order,
                           .length_axis = node->room ? node->room->length_axis : NO_AXIS,
                           .panel_axis = node->room ? node->room->panel_axis : NO_AXIS,
                           .length = state->length,
                           .new_length = state->new_length,
                           .capacity = node->room ? node->room->capacity : NULL};
        kept.before = new_state_argument(lowering, state->before, index);
        kept.after = new_state_argument(lowering, state->after, index + 1);
        PUSH(lowering->ctx, program->states, COPY_ARRAY(lowering->ctx, KeptTensor, &kept, 1));
    }
}
