// A view costs no more to compute than to load, so every reader computes it in place.
#include "ir/builder.h"
#include "passes/passes.h"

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
    return !(node->body->uses & USES_MEMORY) &&
           count_operations(ctx, node->body) <= MOST_FREE_OPERATIONS;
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

// If `factor` is a function of one load and nothing else that varies within a nest, that load.
static Expr *sole_load(Ctx *ctx, Expr *factor) {
    if (factor->op == OP_LOAD)
        return factor;
    Expr *found = NULL;
    Exprs parts = {0};
    collect(ctx, factor, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts) {
        if (part->op == OP_LOAD && found)
            return NULL;
        found = part->op == OP_LOAD ? part : found;
    }
    return found;
}

static Expr *swap_load(Ctx *ctx, Expr *expr, void *replacement) {
    (void)ctx;
    return expr->op == OP_LOAD ? replacement : expr;
}

static Expr *lift(Graph *graph, Expr *factor) {
    Ctx *ctx = graph->ctx;
    Expr *read = sole_load(ctx, factor);
    if (!read || read == factor ||
        rewrite(ctx, factor, USES_MEMORY, swap_load, new_variable(ctx, "x", read->type, 1))->uses &
            USES_INDEX)
        return factor;
    const Node *copy = new_copy(graph, read->node);
    Expr *decoded = rewrite(ctx, factor, USES_MEMORY, swap_load, copy->body);
    return load(ctx, add_compute(graph, copy->rank, copy->axes, decoded), read->operands);
}

static void lift_factors(Graph *graph, Node *node, void *state) {
    (void)state;
    if (node->kind == NODE_COMPUTE && is_float_type(node->type) &&
        is_contraction(node->reduction, node->body)) {
        Expr *left = lift(graph, node->body->operands[0]);
        node->body = multiply(graph->ctx, left, lift(graph, node->body->operands[1]));
    }
}

// A contraction reads each element many times, so one that it decodes, such as an f16, is decoded
// beforehand, by a node of its own.
void lift_operands(Graph *graph, const PassOptions *options) {
    (void)options;
    rewrite_each_node(graph, lift_factors, NULL);
}
