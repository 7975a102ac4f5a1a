// The value of a size, or of a condition on sizes.
#ifndef FUSEC_IR_EXPR_VALUES_H
#define FUSEC_IR_EXPR_VALUES_H

#include "ir/expr/expr.h"

// Of a short expression, given the value of each of its `symbols`.
int64_t evaluate_dimension(const Expr *dimension, const Exprs *symbols, const int64_t *values);

// Of any expression of symbols. `values` has a constant for each, or is NULL for the likely ones.
int64_t value_with(Ctx *ctx, Expr *expr, const Map *values);

#endif
