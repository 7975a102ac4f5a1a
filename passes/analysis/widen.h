// Turns scalar code into explicit vectors.
#ifndef FUSEC_PASSES_ANALYSIS_WIDEN_H
#define FUSEC_PASSES_ANALYSIS_WIDEN_H

#include "ir/loops/program.h"

enum { INTERPRETED_LANES = 256 }; // so many spread the cost of interpreting

// A strand is one vector's worth of a loop's rounds.
typedef struct {
    Expr *lane; // the index that runs across the lanes
    int lanes;
    Expr *count; // of the lanes that are in use, at least 1
    Map vectors; // for each expression, its vector form
    uint64_t var_bits;
    bool is_probe;
} Strand;

Strand new_strand(Ctx *ctx, int lanes, Expr *count);

// Two lanes along `index` itself: enough to see what widening would give.
Strand probe_strand(Ctx *ctx, Expr *index);

// From now on the scalar local `var` stands for `vector`.
void bind_vector(Ctx *ctx, Strand *strand, Expr *var, Expr *vector);

// `expr` on every lane. What is the same on all lanes stays a scalar.
Expr *widen(Ctx *ctx, Strand *strand, Expr *expr);

// The most lanes that fit the target, for widened expressions. NULL is the evaluator.
int lanes_for(Ctx *ctx, const Target *target, const Exprs *widened);

// Fewer lanes, if half of them would cover all of `index`.
int narrow_to(int lanes, const Expr *index);

#endif
