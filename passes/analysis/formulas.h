// Questions about the formula of a computation, which passes of every kind ask.
#ifndef FUSEC_PASSES_ANALYSIS_FORMULAS_H
#define FUSEC_PASSES_ANALYSIS_FORMULAS_H

#include "ir/graph/graph.h"

enum { MOST_FORMULAS = 36 }; // that one nest computes side by side

// The body of the computation that `read` loads, at the load's indices.
Expr *expand_load(Ctx *ctx, const Expr *read);

// A clamped index into a tensor that turns out empty is the one index that can be out of range.
bool may_miss(Ctx *ctx, const Expr *read);

// The arithmetic in an expression, not counting that of its indices.
Exprs operations_in(Ctx *ctx, Expr *expr);
int count_operations(Ctx *ctx, Expr *expr);

// A contraction is a sum of products of two different factors: a matmul or a convolution, say.
// Anything else has no factors.
typedef struct {
    Expr *items[2];
    int count;
} Factors;

Factors find_factors(Reduction reduction, const Expr *term);

// A block sum is a contraction whose term is a chain of several multiply-adds or dot products,
// times a scale. Its factors are those of one link: first the weights, and then the data.
bool is_block_sum(Reduction reduction, const Expr *term);
bool is_contraction(const Node *node);
bool is_weights(Ctx *ctx, Expr *factor); // it loads constants alone

// A picker is an index expression on which `expr` picks one formula among several, as `i` in
// `i == 0 ? a + b : a - b`.
Exprs find_pickers(Ctx *ctx, Expr *expr);

Exprs indices_of(Ctx *ctx, Expr *expr);

// Those of `indices` that `expr` mentions, and those that it does not.
Exprs indices_in(Ctx *ctx, const Exprs *indices, Expr *expr);
Exprs indices_not_in(Ctx *ctx, const Exprs *indices, Expr *expr);

#endif
