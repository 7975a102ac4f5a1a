// Keeps the factors of an integer product as narrow as they came, so that the loop widens them.
// Weights of i8 that meet data of i16 would otherwise take 32 or 64 bits, and so would the data.
#ifndef FUSEC_PASSES_GRAPH_QUANTISED_NARROW_FACTORS_H
#define FUSEC_PASSES_GRAPH_QUANTISED_NARROW_FACTORS_H

#include "ir/graph/graph.h"

void narrow_factors(Graph *graph, Node *contraction);

#endif
