// Works out scalar expressions, given the values of their variables.
#include "ir/expr/values.h"

#include "ir/expr/arithmetic.h"

#include <assert.h>

typedef struct {
    const Exprs *variables; // NULL for the likely values
    const int64_t *values;
} Valuation;

static int64_t clamp_to(int64_t value, Range range) {
    return value < range.lo ? range.lo : value > range.hi ? range.hi : value;
}

static Scalar value_of_leaf(const Expr *expr, const Valuation *valuation) {
    if (valuation->variables) {
        int at = position_in(valuation->variables->items, valuation->variables->count, expr);
        assert(at >= 0);
        return (Scalar){.i = valuation->values[at]};
    }
    return (Scalar){.i = clamp_to(expr->op == OP_VAR ? expr->var->likely : 0, expr->range)};
}

static Scalar work_out(const Expr *expr, const Valuation *valuation) {
    if (expr->op == OP_CONST)
        return expr->value;
    if (expr->op < OP_ADD || expr->op > OP_LIBM)
        return value_of_leaf(expr, valuation);
    Scalar operands[3], result;
    for (int n = 0; n < expr->count; n++)
        operands[n] = work_out(expr->operands[n], valuation);
    apply_operation(expr, (const Scalar *[]){operands, operands + 1, operands + 2}, &result, 1);
    if (!valuation->variables && expr->type == TYPE_I64) // a fact may rule the likely values out
        result.i = clamp_to(result.i, expr->range);
    return result;
}

int64_t evaluate_dimension(const Expr *dimension, const Exprs *symbols, const int64_t *values) {
    return work_out(dimension, &(Valuation){symbols, values}).i;
}

int64_t likely_value(const Expr *expr) {
    return work_out(expr, &(Valuation){NULL, NULL}).i;
}

static Expr *put_in_value(Ctx *ctx, Expr *expr, void *values) {
    if (expr->op != OP_VAR)
        return expr;
    return values ? map_get(values, expr) : integer(ctx, likely_value(expr));
}

int64_t value_with(Ctx *ctx, Expr *expr, const Map *values) {
    return rewrite(ctx, expr, USES_SYMBOL, put_in_value, (void *)values)->value.i;
}
