// Fits the suggested bounds to a model that extends an input at each call, as it does a key-value
// cache. That input is empty at first, and a mask covers all of it.
#include "frontend/expand/expansion.h"

#include "frontend/expand/state_pairs.h"
#include "ir/graph/state.h"

#include <string.h>

// Whether `after` is the dimension `before`, with as many rows added as another input brings.
static bool extends(Interpreter *in, Expr *before, Expr *after) {
    Ctx *ctx = in->ctx;
    if (!has_expr(&in->graph->dims, before) || !mentions(ctx, after, before) ||
        !is_true(less_or_equal(ctx, before, after)))
        return false;
    FOR_EACH (Expr, dim, in->graph->dims)
        if (dim != before && mentions(ctx, after, dim))
            return true;
    return false;
}

// The one axis on which the output extends the input, or else NO_AXIS.
static int extended_axis(Interpreter *in, const Port *input, const Port *output) {
    if (input->type != output->type || input->rank != output->rank)
        return NO_AXIS;
    int found = NO_AXIS;
    for (int axis = 0; axis < input->rank; axis++) {
        Expr *before = input->shape[axis], *after = output->shape[axis];
        if (before == after || (is_constant(after) && !is_constant(before)))
            continue;
        if (found != NO_AXIS || !extends(in, before, after))
            return NO_AXIS;
        found = axis;
    }
    return found;
}

// Widens the suggestion for `dim`, if there is one, until it allows `size`.
static void allow(Interpreter *in, const Expr *dim, int64_t size) {
    FOR_EACH (DimSetting, suggestion, in->suggested) {
        Range *range = &suggestion->range;
        if (map_get_name(&in->symbol_names, suggestion->name) != dim || range->lo == range->hi)
            continue;
        range->lo = size < range->lo ? size : range->lo;
        range->hi = size > range->hi ? size : range->hi;
    }
}

static void make_room_in_masks(Interpreter *in, int64_t length) {
    FOR_EACH (Port, input, in->graph->inputs)
        if (input->rank > 0 && strstr(input->name, "mask"))
            allow(in, input->shape[input->rank - 1], length);
}

static void fit_to_cache(Interpreter *in, const Port *input) {
    FOR_EACH (Port, output, in->graph->outputs) {
        int axis = extended_axis(in, input, output);
        if (axis == NO_AXIS)
            continue;
        allow(in, input->shape[axis], 0);
        make_room_in_masks(in, output->shape[axis]->range.hi);
        return;
    }
}

void fit_suggestions_to_caches(Interpreter *in) {
    FOR_EACH (State, state, in->graph->states)
        if (state->length)
            make_room_in_masks(in, state->length->range.hi);
    FOR_EACH (Port, input, in->graph->inputs)
        if (!pair_of_input(&in->state_pairs, input->name))
            fit_to_cache(in, input);
}
