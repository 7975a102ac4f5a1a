#include "ir/expr/bounds.h"

enum { LEAST_HUGE = 1 << 24 };
enum { DEEPEST_BOUND = 24, SYMBOL_DEPTH = 8 }; // each definition may multiply the work

static Expr *bound_of(Ctx *ctx, Expr *size, int depth);

static Expr *bound_of_operation(Ctx *ctx, Expr *size, int depth) {
    Expr *left = size->operands[size->count - 2], *right = size->operands[size->count - 1];
    Expr *most = bound_of(ctx, left, depth);
    if (size->op == OP_SUB)
        return most ? subtract(ctx, most, right->needs_data ? integer(ctx, right->range.lo) : right)
                    : NULL;
    if (size->op == OP_FLOORDIV)
        return most && !right->needs_data && right->range.lo > 0
                   ? binary(ctx, OP_FLOORDIV, most, right)
                   : NULL;
    Expr *other = bound_of(ctx, right, depth);
    if (size->op == OP_MIN && !(most && other))
        return most ? most : other;
    if (!most || !other || (size->op == OP_MUL && (left->range.lo < 0 || right->range.lo < 0)))
        return NULL;
    return binary(ctx, size->op == OP_SELECT ? OP_MAX : size->op, most, other);
}

static bool has_rule(const Expr *size) {
    static const Op ops[] = {OP_ADD, OP_SUB, OP_MUL, OP_FLOORDIV, OP_MIN, OP_MAX, OP_SELECT};
    for (int i = 0; i < COUNT(ops); i++)
        if (size->op == ops[i])
            return size->op != OP_SUB || size->operands[1]->range.lo > -LEAST_HUGE;
    return false;
}

static Expr *bound_of(Ctx *ctx, Expr *size, int depth) {
    if (!size->needs_data)
        return size;
    Expr *most = NULL;
    if (depth < DEEPEST_BOUND && size->op == OP_VAR && size->var->definition)
        most = bound_of(ctx, size->var->definition, depth + SYMBOL_DEPTH);
    else if (depth < DEEPEST_BOUND && has_rule(size))
        most = bound_of_operation(ctx, size, depth + 1);
    if (size->range.hi >= LEAST_HUGE)
        return most;
    Expr *limit = integer(ctx, size->range.hi);
    return most ? minimum(ctx, most, limit) : limit;
}

Expr *bound_before_run(Ctx *ctx, Expr *size) {
    return bound_of(ctx, size, 0);
}
