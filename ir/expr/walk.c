// Walks over expressions, which visit a shared one once. A walk keeps its notes in the expressions
// and puts back what it found there, so one walk may start another.
#include "ir/base/limits.h"
#include "ir/expr/intern.h"

#include <assert.h>

typedef struct {
    Ctx *ctx;
    uint64_t number;
    int first_saved;
} Walk;

static Walk begin_walk(Ctx *ctx) {
    ExprTable *table = expr_table(ctx);
    return (Walk){ctx, ++table->walks, table->saved_memos.count};
}

static Expr *remember(const Walk *walk, Expr *expr, Expr *memo) {
    PUSH(walk->ctx, walk->ctx->exprs->saved_memos, ((SavedMemo){expr, expr->memo, expr->walk}));
    expr->walk = walk->number;
    return expr->memo = memo;
}

static void end_walk(const Walk *walk) {
    ExprTable *table = walk->ctx->exprs;
    while (table->saved_memos.count > walk->first_saved) {
        SavedMemo saved = table->saved_memos.items[--table->saved_memos.count];
        saved.expr->walk = saved.walk;
        saved.expr->memo = saved.memo;
    }
}

typedef struct {
    Walk walk;
    unsigned uses;
    uint64_t var_bits;
    RewriteRule rule;
    void *state;
} Rewriter;

// Rebuilding a sum one addition at a time would take the square of its length. A deep one is not
// taken whole, as its terms need much of the stack.
static bool is_shallow_sum(const Expr *expr) {
    enum { DEEPEST_SUM = 40 };
    return (expr->op == OP_ADD || expr->op == OP_SUB) && expr->type == TYPE_I64 &&
           expr->lanes == 1 && expr->depth <= DEEPEST_SUM;
}

static Expr *rewrite_one(const void *state, Expr *expr) {
    const Rewriter *rewriter = state;
    if (!(expr->uses & rewriter->uses) && !(expr->var_bits & rewriter->var_bits))
        return expr;
    if (expr->walk == rewriter->walk.number)
        return expr->memo;
    Ctx *ctx = rewriter->walk.ctx;
    Expr *sum = !rewriter->rule && is_shallow_sum(expr)
                    ? map_terms(ctx, expr, rewrite_one, rewriter)
                    : NULL;
    if (sum)
        return remember(&rewriter->walk, expr, sum);
    Expr *operands[MAX_RANK + 1];
    bool has_changed = false;
    assert(expr->count <= COUNT(operands));
    for (int i = 0; i < expr->count; i++) {
        operands[i] = rewrite_one(rewriter, expr->operands[i]);
        has_changed |= operands[i] != expr->operands[i];
    }
    Expr *result = has_changed ? rebuild(ctx, expr, operands) : expr;
    // Simplifying may leave a part that is rewritten already, which the rule must not see again.
    if (rewriter->rule && result->op == expr->op && result->subject == expr->subject)
        result = rewriter->rule(ctx, result, rewriter->state);
    return remember(&rewriter->walk, expr, result);
}

Expr *rewrite(Ctx *ctx, Expr *expr, unsigned uses, RewriteRule rule, void *state) {
    Rewriter rewriter = {begin_walk(ctx), uses, 0, rule, state};
    expr = rewrite_one(&rewriter, expr);
    end_walk(&rewriter.walk);
    return expr;
}

Expr *substitute(Ctx *ctx, Expr *expr, Expr *const *vars, Expr *const *values, int count) {
    Rewriter rewriter = {.walk = begin_walk(ctx)};
    for (int i = 0; i < count; i++) {
        if (vars[i]->op == OP_VAR && vars[i] != values[i]) {
            remember(&rewriter.walk, vars[i], values[i]);
            rewriter.var_bits |= vars[i]->var_bits;
        }
    }
    expr = rewrite_one(&rewriter, expr);
    end_walk(&rewriter.walk);
    return expr;
}

static bool search(const Walk *walk, Expr *expr, const Expr *var) {
    if (expr == var)
        return true;
    if (!(expr->var_bits & var->var_bits) || expr->walk == walk->number)
        return false;
    remember(walk, expr, expr);
    for (int i = 0; i < expr->count; i++)
        if (search(walk, expr->operands[i], var))
            return true;
    return false;
}

bool mentions(Ctx *ctx, Expr *expr, const Expr *var) {
    if (!(expr->var_bits & var->var_bits))
        return false;
    Walk walk = begin_walk(ctx);
    bool is_found = search(&walk, expr, var);
    end_walk(&walk);
    return is_found;
}

static void collect_one(const Walk *walk, Expr *expr, Op op, Exprs *found) {
    if (expr->walk == walk->number)
        return;
    remember(walk, expr, expr);
    for (int i = 0; i < expr->count; i++)
        collect_one(walk, expr->operands[i], op, found);
    if (op == OP_COUNT || expr->op == op)
        PUSH(walk->ctx, *found, expr);
}

void collect_in(Ctx *ctx, const Exprs *roots, Op op, Exprs *found) {
    Walk walk = begin_walk(ctx);
    FOR_EACH (Expr, root, *roots)
        collect_one(&walk, root, op, found);
    end_walk(&walk);
}

void collect(Ctx *ctx, Expr *expr, Op op, Exprs *found) {
    collect_in(ctx, &(Exprs){&expr, 1, 1}, op, found);
}

int position_in(Expr *const *list, int count, const Expr *expr) {
    for (int i = 0; i < count; i++)
        if (list[i] == expr)
            return i;
    return -1;
}

bool has_expr(const Exprs *list, const Expr *expr) {
    return position_in(list->items, list->count, expr) >= 0;
}

bool mentions_any(Ctx *ctx, Expr *expr, const Exprs *vars) {
    FOR_EACH (Expr, var, *vars)
        if (mentions(ctx, expr, var))
            return true;
    return false;
}
