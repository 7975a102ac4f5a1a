// The arithmetic between a layer's sums and their rounding. In both, `x` is a part of `node`.
#ifndef FUSEC_PASSES_GRAPH_QUANTISED_SCALES_H
#define FUSEC_PASSES_GRAPH_QUANTISED_SCALES_H

#include "ir/graph/graph.h"

// Divides the constants by the scale, where that leaves no division:
//
//   (f32(total) * s[c] + b[c]) / scale    becomes    fma(f32(total), s'[c], b'[c])
//
// Anything else is returned as it is.
Expr *fold_scale(Graph *graph, const Node *node, Expr *x);

bool may_be_nan(const Node *node, const Expr *x);

bool is_float_table(const Expr *expr);      // a load of a small constant of f32
double largest_in_table(const Node *table); // in magnitude; infinite if one is NaN

#endif
