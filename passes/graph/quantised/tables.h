// Saves flash on the constants of integer epilogues:
//
//   total - excess[c] + bias[c]    becomes    total + both[c]
//   counts[c], all small           becomes    i32(bytes[c])
//
// And where layers differ only in some numbers, those become data, so that one function serves all.
#ifndef FUSEC_PASSES_GRAPH_QUANTISED_TABLES_H
#define FUSEC_PASSES_GRAPH_QUANTISED_TABLES_H

#include "ir/graph/graph.h"

void shrink_tables(Graph *graph);

// A load of a constant of i32, restated as one of widened bytes if they hold it.
Expr *read_as_bytes(Graph *graph, Expr *read);

#endif
