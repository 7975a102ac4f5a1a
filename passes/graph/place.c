// Where part of a nest only copies a whole tensor, as in a concatenation, a padding or an output,
// that tensor is computed straight into its place, and the copy has nothing left to do.
#include "ir/expr/affine.h"
#include "passes/graph/passes.h"

// The index of `source`'s axis that each loop of `piece` stands for; NULL unless it copies all.
static Expr **match_whole_copy(Ctx *ctx, const Nest *piece) {
    const Expr *read = piece->value;
    Expr **axes = NEW_ARRAY(ctx, Expr *, piece->outer.count);
    int matched = 0;
    for (int axis = 0; axis < read->count; axis++) {
        Expr *extent = read->node->shape[axis];
        if (is_integer(extent, 1))
            continue;
        int at = position_in(piece->outer.items, piece->outer.count, read->operands[axis]);
        if (at < 0 || axes[at] || extent_of(read->operands[axis]) != extent)
            return NULL;
        axes[at] = slot_index(ctx, axis, extent);
        matched++;
    }
    return matched == piece->outer.count ? axes : NULL;
}

static bool may_move(const Node *source, const Node *home) {
    if (source->home || source->is_pinned || source->type != home->type)
        return false;
    // A buffer may be a loop's state, which changes while the loop runs.
    return source->kind == NODE_COMPUTE ? source->region == home->region
                                        : source->kind == NODE_BUFFER && !home->parent;
}

// The source must still be written in runs.
static bool keeps_innermost_axis(Ctx *ctx, const Nest *piece) {
    Expr *from = offset_in_tensor(ctx, piece->value), *to = offset_in_tensor(ctx, piece->target);
    FOR_EACH (Expr, index, piece->outer)
        if (typical_stride(ctx, from, index) == 1 && typical_stride(ctx, to, index) != 1)
            return false;
    return true;
}

// The copy would scatter a column all the same, and no other reader has to gather it.
static bool is_lone_column(const Nest *piece, const int *reader_counts) {
    const Node *source = piece->value->node;
    return piece->outer.count == 1 && source->kind == NODE_COMPUTE && !source->reduction &&
           !source->has_guests && reader_counts[source->id] == 1;
}

// A size that comes from data may not be known yet when the source is computed.
static bool has_known_place(Ctx *ctx, const Nest *piece) {
    Exprs roots = {0}, vars = {0};
    PUSH(ctx, roots, piece->target);
    for (int axis = 0; axis < piece->target->count; axis++)
        PUSH(ctx, roots, piece->target->node->shape[axis]);
    collect_in(ctx, &roots, OP_VAR, &vars);
    FOR_EACH (Expr, var, vars)
        if (var->var->kind == VAR_SYMBOL && (!var->var->is_given || var->var->definition))
            return false;
    return true;
}

static void try_to_place(Graph *graph, Node *home, const Nest *piece, const int *reader_counts) {
    Ctx *ctx = graph->ctx;
    if (piece->value->op != OP_LOAD || !may_move(piece->value->node, home))
        return;
    Expr **axes = match_whole_copy(ctx, piece);
    bool is_cheap = keeps_innermost_axis(ctx, piece) || is_lone_column(piece, reader_counts);
    if (!axes || !is_cheap || !has_known_place(ctx, piece))
        return;
    Node *source = piece->value->node;
    source->home = home;
    source->home_index = NEW_ARRAY(ctx, Expr *, home->rank);
    for (int axis = 0; axis < home->rank; axis++)
        source->home_index[axis] = substitute(ctx, piece->target->operands[axis],
                                              piece->outer.items, axes, piece->outer.count);
    home->has_guests = true;
}

void place_nodes(Graph *graph, const PassOptions *options) {
    (void)options;
    Nodes all = all_nodes(graph);
    const int *reader_counts = find_readers(graph).counts;
    FOR_EACH (Node, node, all) {
        // What fills a buffer is no home: a kernel or a later step may change it.
        if (node->kind != NODE_COMPUTE || node->reduction || node->home || !most_elements(node))
            continue;
        Nests pieces = partition_nest(graph->ctx, nest_of(graph->ctx, node));
        FOR_EACH (Nest, piece, pieces)
            try_to_place(graph, node, piece, reader_counts);
    }
}
