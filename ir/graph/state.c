#include "ir/graph/state.h"

Expr *extent_in_memory(Ctx *ctx, const Node *node, int axis) {
    const Room *room = node->room;
    Expr *extent = room && axis == room->length_axis ? room->capacity : node->shape[axis];
    if (room && axis == room->panel_axis)
        return divide_by(ctx, offset_by(ctx, extent, STATE_PANEL - 1), STATE_PANEL);
    return extent;
}

bool has_panels(const Node *node) {
    return node->room && node->room->panel_axis != NO_AXIS;
}

bool is_state_port(const Graph *graph, const Port *port) {
    FOR_EACH (State, state, graph->states)
        if (state->before == port || state->after == port)
            return true;
    return false;
}
