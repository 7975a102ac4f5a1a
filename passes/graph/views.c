// A view costs no more to compute than to load, so every reader computes it in place.
#include "passes/graph/passes.h"

enum { MOST_FREE_OPERATIONS = 8, DEEPEST_INDEX = 24 };

static bool has_loaded_index(const Expr *read) {
    for (int axis = 0; axis < read->count; axis++)
        if (read->operands[axis]->uses & USES_MEMORY)
            return true;
    return false;
}

// It rearranges one tensor, or follows cheaply from its indices.
static bool is_view(Ctx *ctx, const Node *node) {
    if (node->kind != NODE_COMPUTE || node->reduction || node->is_pinned)
        return false;
    if (node->body->op == OP_LOAD)
        return !has_loaded_index(node->body);
    if (node->body->uses & USES_MEMORY)
        return false;
    Exprs parts = {0};
    collect(ctx, node->body, OP_COUNT, &parts);
    int operations = 0;
    FOR_EACH (Expr, part, parts)
        operations += part->count && part->uses & USES_INDEX;
    return operations <= MOST_FREE_OPERATIONS;
}

static Expr *see_through_view(Ctx *ctx, Expr *expr, void *reader) {
    if (expr->op != OP_LOAD || !is_view(ctx, expr->node) || may_miss(ctx, expr))
        return expr;
    Expr *source = expand_load(ctx, expr);
    if (source->depth > expr->depth + DEEPEST_INDEX) {
        expr->node->why_stored = "it is a view whose indices do not simplify";
        return expr;
    }
    if (expr->node->varies)
        merge_origins(ctx, reader, expr->node);
    return source;
}

void inline_views(Graph *graph, const PassOptions *options) {
    (void)options;
    Nodes all = all_nodes(graph);
    FOR_EACH (Node, node, all)
        rewrite_node(graph->ctx, node, see_through_view, node);
}
