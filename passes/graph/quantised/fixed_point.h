// Rescales without floats, for a core that would have to emulate them.
#ifndef FUSEC_PASSES_GRAPH_QUANTISED_FIXED_POINT_H
#define FUSEC_PASSES_GRAPH_QUANTISED_FIXED_POINT_H

#include "ir/graph/graph.h"

// The i32 that is nearest to x, or at worst the next, as far as 2^30. Halves go to even.
//
//   (f32(total) * s[c] + b[c]) / scale    becomes    (i64(total) * s'[c] + b'[c] + half) >> bits
//
// NULL unless x is a sum of integers times constants, perhaps with bounds.
Expr *round_in_integers(Graph *graph, Expr *x);

#endif
