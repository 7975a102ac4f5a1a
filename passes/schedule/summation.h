// The loops of a reduction, arranged so that the error of a long sum of floats stays small.
#ifndef FUSEC_PASSES_SCHEDULE_SUMMATION_H
#define FUSEC_PASSES_SCHEDULE_SUMMATION_H

#include "passes/analysis/nest.h"

typedef struct {
    Expr *index;
    bool has_subtotals; // each round sums from zero, and then adds its result to the totals
} SumLoop;

typedef struct {
    LIST(SumLoop) loops; // outermost first
    Exprs positions;     // the value of each of the nest's inner indices, in terms of `loops`
} Summation;

// One step of the innermost loop takes `width` values of its index, and adds to each total once.
Summation plan_summation(Ctx *ctx, const Nest *nest, int width);

#endif
