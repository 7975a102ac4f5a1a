// Constant and shape folding: on demand for the frontend, and as a pass.
#ifndef FUSEC_PASSES_GRAPH_FOLD_H
#define FUSEC_PASSES_GRAPH_FOLD_H

#include "ir/graph/graph.h"

enum { MAX_KNOWN_ELEMENTS = 256 };

// The elements of a tensor that does not vary, row-major, computed now if need be. NULL for any
// other, and for one that is too much work, which from then on counts as varying.
const void *constant_data(Graph *graph, Node *node);

// The elements of a tensor, row-major, as expressions of constants and symbols. NULL unless its
// shape is static and they follow from constants and dimensions alone; a tensor that varies may
// have at most MAX_KNOWN_ELEMENTS.
Expr **known_elements(Graph *graph, Node *node);

// `value`, which mentions no index, with each load replaced by the element if that is known.
Expr *resolve_loads(Graph *graph, Expr *value);

// Turns an input into a constant, after the fact. The port stays, and is no longer read.
void bind_input(Graph *graph, Node *input, const void *data);

#endif
