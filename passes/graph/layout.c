// Chooses the order of each stored value's axes in memory. A product with constant weights puts the
// weights' axes last, which makes convolutions channels-last; anything else follows its source.
#include "passes/graph/passes.h"

enum { FEWEST_CHANNELS = 4 }; // that are worth a vector

// Whether enough outputs share one element of the data, each with its own weights.
static bool mixes_channels(Ctx *ctx, Node *node, int weights_at) {
    const Nest *nest = nest_of(ctx, node);
    if (!nest->factors.count)
        return false;
    Exprs of_weights = indices_in(ctx, &nest->outer, nest->factors.items[weights_at]);
    Exprs channels = indices_not_in(ctx, &of_weights, nest->factors.items[1 - weights_at]);
    return most_rounds(&channels) >= FEWEST_CHANNELS;
}

// Those that the data lacks come last of all: a transposed convolution's pixels pick weights too.
static Exprs weights_last(Ctx *ctx, const Node *node, Expr *weights, Expr *data) {
    Exprs axes = open_axes(ctx, node), last = indices_in(ctx, &axes, weights);
    Exprs channels = indices_not_in(ctx, &last, data);
    FOR_EACH (Expr, axis, last)
        move_to_end(&axes, axis);
    FOR_EACH (Expr, axis, channels)
        move_to_end(&axes, axis);
    return axes;
}

// The first load that moves with every axis, preferring one whose layout was chosen.
static Expr *main_source(Ctx *ctx, const Node *node, const Exprs *axes) {
    Exprs loads = loads_of(ctx, node);
    Expr *best = NULL;
    FOR_EACH (Expr, read, loads) {
        bool moves = read->node->kind != NODE_CONST;
        FOR_EACH (Expr, axis, *axes)
            moves &= mentions(ctx, read, axis);
        if (moves && (!best || (read->node->order && !best->node->order)))
            best = read;
    }
    return best;
}

// An axis that is looked up in a table keeps its place, as if it were read in order.
static Expr *without_lookups(Ctx *ctx, const Expr *read) {
    Expr **indices = COPY_ARRAY(ctx, Expr *, read->operands, read->count);
    for (int axis = 0; axis < read->count; axis++) {
        Exprs used = indices_of(ctx, indices[axis]);
        if (indices[axis]->uses & USES_MEMORY && used.count == 1)
            indices[axis] = used.items[0];
    }
    return load(ctx, read->node, indices);
}

static Exprs choose_order(Ctx *ctx, Node *node) {
    Factors factors = find_factors(node->reduction, node->body);
    FOR_EACH (Expr, factor, factors)
        if (is_weights(ctx, factor) && mixes_channels(ctx, node, factor_at))
            return weights_last(ctx, node, factor, factors.items[1 - factor_at]);
    Exprs axes = open_axes(ctx, node);
    Expr *source = main_source(ctx, node, &axes);
    if (source)
        sort_by_stride(ctx, &axes, offset_in_tensor(ctx, without_lookups(ctx, source)));
    return axes;
}

static void set_order(Ctx *ctx, Node *node, const Exprs *order) {
    int *positions = NEW_ARRAY(ctx, int, node->rank), next = 0;
    // Axes of size 1 stay where they are.
    for (int axis = 0; order->count && axis < node->rank; axis++) {
        positions[axis] = is_constant(node->axes[axis]) ? axis : order->items[next++]->var->slot;
        if (positions[axis] != axis)
            node->order = positions;
    }
}

// A nest that picks among formulas wants in runs whatever it reads several times.
static void note_wishes(Ctx *ctx, const Node *node, Map *last_axes) {
    if (node->kind != NODE_COMPUTE || !node->rank || !find_pickers(ctx, node->body).count)
        return;
    Expr *last = node->axes[node->rank - 1];
    Exprs loads = loads_of(ctx, node);
    Map seen = {0};
    FOR_EACH (Expr, read, loads) {
        int axis = position_in(read->operands, read->count, last);
        bool is_read_again = map_get(&seen, read->node);
        map_put(ctx, &seen, read->node, read);
        if (is_read_again && axis >= 0 && last->range.hi >= FEWEST_CHANNELS &&
            read->node->kind == NODE_COMPUTE && !read->node->reduction)
            map_put(ctx, last_axes, read->node, read->node->axes[axis]);
    }
}

// Whether neighbours along `axis` take turns among the weights, as in a transposed convolution, so
// that no tile holds a run of them.
static bool has_phases(Ctx *ctx, const Node *contraction, Expr *axis) {
    Exprs remainders = {0};
    Factors factors = find_factors(contraction->reduction, contraction->body);
    FOR_EACH (Expr, factor, factors)
        if (is_weights(ctx, factor))
            collect(ctx, factor, OP_MOD, &remainders);
    FOR_EACH (Expr, remainder, remainders)
        if (mentions(ctx, remainder, axis))
            return true;
    return false;
}

// With its data's channels last, a sum over phases is one long loop, and not a loop around those of
// a few taps.
static void wish_for_channels_last(Ctx *ctx, Node *node, Map *last_axes) {
    if (node->kind != NODE_COMPUTE || !node->rank ||
        !has_phases(ctx, node, node->axes[node->rank - 1]))
        return;
    Exprs loads = {0};
    collect(ctx, node->body, OP_LOAD, &loads);
    FOR_EACH (Expr, read, loads) {
        int axis = position_in(read->operands, read->count, node->inner.items[0]);
        if (axis >= 0 && read->node->kind == NODE_COMPUTE && !read->node->reduction)
            map_put(ctx, last_axes, read->node, read->node->axes[axis]);
    }
}

static bool is_output(const Graph *graph, const Node *node) {
    FOR_EACH (Port, port, graph->outputs)
        if (port->node == node)
            return true;
    return false;
}

// An output is row-major. Gathering it from another order costs less than scattering it there.
static void store_before_output(Graph *graph, Node *output, const Exprs *order) {
    Ctx *ctx = graph->ctx;
    Exprs axes = open_axes(ctx, output);
    if (!axes.count || !order->count)
        return;
    Expr *last = order->items[order->count - 1];
    bool is_scattered = last != axes.items[axes.count - 1] && last->range.hi >= FEWEST_CHANNELS;
    // A contraction stores seldom enough to scatter, and a plain nest is a copy already.
    bool is_heavy = output->reduction
                        ? !is_contraction(output) || has_phases(ctx, output, last_of(&axes))
                        : find_pickers(ctx, output->body).count > 0;
    if (!is_scattered || !is_heavy || !is_output(graph, output))
        return;
    Node *value = COPY_ARRAY(ctx, Node, output, 1);
    value->id = graph->node_count++;
    value->is_pinned = false;
    value->room = NULL;
    value->why_stored = "it is computed in another order than the output's";
    set_order(ctx, value, order);
    PUSH(ctx, *graph->region, value);
    output->body = load(ctx, value, output->axes);
    output->role = NULL;
    output->reduction = REDUCE_NONE;
    output->inner = (Exprs){0};
    output->total = output->epilogue = NULL;
}

static void lay_out(Graph *graph, Node *node, void *last_axes) {
    Ctx *ctx = graph->ctx;
    if (node->kind != NODE_COMPUTE)
        return;
    Exprs order = choose_order(ctx, node);
    if (node->is_pinned) {
        store_before_output(graph, node, &order);
        return;
    }
    move_to_end(&order, map_get(last_axes, node));
    set_order(ctx, node, &order);
}

void choose_layouts(Graph *graph, const PassOptions *options) {
    (void)options;
    Nodes all = all_nodes(graph);
    Map last_axes = {0};
    FOR_EACH (Node, node, all) {
        note_wishes(graph->ctx, node, &last_axes);
        wish_for_channels_last(graph->ctx, node, &last_axes);
    }
    rewrite_each_node(graph, lay_out, &last_axes);
}
