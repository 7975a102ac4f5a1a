// Bounds that are formulas: NonZero finds at most as many places as its input has elements.
#ifndef FUSEC_IR_EXPR_BOUNDS_H
#define FUSEC_IR_EXPR_BOUNDS_H

#include "ir/expr/expr.h"

// The most that a size can be, in given symbols alone. NULL if only a huge number is known.
Expr *bound_before_run(Ctx *ctx, Expr *size);

#endif
