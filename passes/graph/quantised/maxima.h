// The largest of some dequantised values is that of their codes, dequantised, if the scale is
// positive. So a pool between two layers stays in integers.
#ifndef FUSEC_PASSES_GRAPH_QUANTISED_MAXIMA_H
#define FUSEC_PASSES_GRAPH_QUANTISED_MAXIMA_H

#include "ir/graph/graph.h"

// `node` is a maximum of f32. It is left alone if it is not of such values.
void take_maximum_of_codes(Graph *graph, Node *node);

#endif
