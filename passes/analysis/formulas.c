// Questions about the formula of a computation.
#include "passes/analysis/formulas.h"

enum { SHORTEST_CHAIN = 4 };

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

Exprs operations_in(Ctx *ctx, Expr *expr) {
    Exprs all = {0}, operations = {0};
    collect(ctx, expr, OP_COUNT, &all);
    FOR_EACH (Expr, part, all) {
        bool is_index = part->type == TYPE_I64 && !(part->uses & USES_MEMORY);
        bool is_load = part->op == OP_LOAD || part->op == OP_READ;
        if (part->count && !is_index && !is_load)
            PUSH(ctx, operations, part);
    }
    return operations;
}

int count_operations(Ctx *ctx, Expr *expr) {
    return operations_in(ctx, expr).count;
}

// The last link of a block sum's chain, or NULL.
static const Expr *find_chain(Reduction reduction, const Expr *term) {
    if (reduction != REDUCE_SUM || term->op != OP_MUL)
        return NULL;
    const Expr *last = term->operands[0];
    if (last->op == OP_CAST)
        last = last->operands[0];
    if (last->op == OP_DOT && last->operands[0]->op == OP_DOT) // it adds up a chain's halves
        last = last->operands[0];
    const Expr *link = last;
    for (int n = 0; n < SHORTEST_CHAIN; n++, link = link->operands[2])
        if (link->op != OP_DOT && link->op != OP_FMA)
            return NULL;
    return last;
}

bool is_block_sum(Reduction reduction, const Expr *term) {
    return find_chain(reduction, term) != NULL;
}

Factors find_factors(Reduction reduction, const Expr *term) {
    if (reduction != REDUCE_SUM || (term->op != OP_MUL && term->op != OP_DOT))
        return (Factors){.count = 0};
    if (is_block_sum(reduction, term))
        term = find_chain(reduction, term);
    else if (term->op == OP_DOT && term->operands[0]->op == OP_DOT) // it adds the halves of a run
        term = term->operands[0];
    Expr *a = term->operands[0], *b = term->operands[1];
    bool both_load = a->uses & b->uses & USES_MEMORY;
    return (Factors){{a, b}, a != b && both_load ? 2 : 0};
}

bool is_contraction(const Node *node) {
    return find_factors(node->reduction, node->body).count > 0;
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

Exprs indices_of(Ctx *ctx, Expr *expr) {
    Exprs vars = {0}, indices = {0};
    collect(ctx, expr, OP_VAR, &vars);
    FOR_EACH (Expr, var, vars)
        if (var->var->kind == VAR_INDEX)
            PUSH(ctx, indices, var);
    return indices;
}

static Exprs filter_indices(Ctx *ctx, const Exprs *indices, Expr *expr, bool is_mentioned) {
    Exprs kept = {0};
    FOR_EACH (Expr, index, *indices)
        if (mentions(ctx, expr, index) == is_mentioned)
            PUSH(ctx, kept, index);
    return kept;
}

Exprs indices_in(Ctx *ctx, const Exprs *indices, Expr *expr) {
    return filter_indices(ctx, indices, expr, true);
}

Exprs indices_not_in(Ctx *ctx, const Exprs *indices, Expr *expr) {
    return filter_indices(ctx, indices, expr, false);
}
