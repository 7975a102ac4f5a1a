// Questions that several passes ask.
#include "passes/passes.h"

enum { MOST_ORIGINS = 256 };

static void visit_within(Graph *graph, Nodes *region, RegionVisitor visit, void *state) {
    visit(graph, region, state);
    FOR_EACH (Node, node, *region)
        for (int n = 0; n < COUNT(node->regions); n++)
            if (node->regions[n].count)
                visit_within(graph, &node->regions[n], visit, state);
}

void visit_regions(Graph *graph, RegionVisitor visit, void *state) {
    visit_within(graph, &graph->nodes, visit, state);
}

typedef struct {
    NodeRewriter rewrite;
    void *state;
} Rewriting;

static void rewrite_region(Graph *graph, Nodes *region, void *state) {
    const Rewriting *rewriting = state;
    Nodes old = *region;
    *region = (Nodes){0};
    graph->region = region;
    graph->known = (Map){0};
    FOR_EACH (Node, node, old) {
        graph->parent = node->parent;
        graph->origin = node->origins.count ? node->origins.items[node->origins.count - 1] : NULL;
        rewriting->rewrite(graph, node, rewriting->state);
        PUSH(graph->ctx, *region, node);
    }
}

void rewrite_each_node(Graph *graph, NodeRewriter rewrite, void *state) {
    visit_regions(graph, rewrite_region, &(Rewriting){rewrite, state});
    graph->region = &graph->nodes;
    graph->parent = NULL;
    graph->origin = NULL;
}

Expr *expand_load(Ctx *ctx, const Expr *read) {
    return substitute(ctx, read->node->body, read->node->axes, read->operands, read->count);
}

bool may_miss(Ctx *ctx, const Expr *read) {
    for (int axis = 0; axis < read->count; axis++) {
        Expr *extent = read->node->shape[axis];
        if (extent->range.lo < 1 && !is_true(less(ctx, read->operands[axis], extent)))
            return true;
    }
    return false;
}

int count_operations(Ctx *ctx, Expr *expr) {
    Exprs all = {0};
    collect(ctx, expr, OP_COUNT, &all);
    int count = 0;
    FOR_EACH (Expr, part, all) {
        bool is_index = part->type == TYPE_I64 && !(part->uses & USES_MEMORY);
        bool is_load = part->op == OP_LOAD || part->op == OP_READ;
        count += part->count && !is_index && !is_load;
    }
    return count;
}

bool is_contraction(Reduction reduction, const Expr *term) {
    return reduction == REDUCE_SUM && (term->op == OP_MUL || term->op == OP_DOT) &&
           term->operands[0] != term->operands[1] &&
           term->operands[0]->uses & term->operands[1]->uses & USES_MEMORY;
}

bool is_weights(Ctx *ctx, Expr *factor) {
    Exprs loads = {0};
    collect(ctx, factor, OP_LOAD, &loads);
    FOR_EACH (Expr, read, loads)
        if (read->node->kind != NODE_CONST)
            return false;
    return true;
}

Exprs find_pickers(Ctx *ctx, Expr *expr) {
    Exprs selects = {0}, pickers = {0};
    collect(ctx, expr, OP_SELECT, &selects);
    FOR_EACH (Expr, select, selects) {
        const Expr *test = select->operands[0];
        if (test->op != OP_EQ || test->uses != USES_INDEX || !is_constant(test->operands[1]))
            continue;
        Expr *picker = test->operands[0];
        if (picker->range.lo == 0 && picker->range.hi < MOST_FORMULAS &&
            position_in(pickers.items, pickers.count, picker) < 0)
            PUSH(ctx, pickers, picker);
    }
    return pickers;
}

void merge_origins(Ctx *ctx, Node *node, const Node *other) {
    Origins *origins = &node->origins;
    FOR_EACH (const Origin, origin, other->origins) {
        int at = origins->count;
        while (at > 0 && origins->items[at - 1]->index > origin->index)
            at--;
        if ((at > 0 && origins->items[at - 1] == origin) || origins->count == MOST_ORIGINS)
            continue;
        PUSH(ctx, *origins, origin);
        for (int i = origins->count - 1; i > at; i--)
            origins->items[i] = origins->items[i - 1];
        origins->items[at] = origin;
    }
}
