// Sums products of bytes four at a time, with the processor's dot product. Private to integers.c.
#ifndef FUSEC_PASSES_GRAPH_WORDS_H
#define FUSEC_PASSES_GRAPH_WORDS_H

#include "ir/graph/graph.h"

// The data of a contraction. `read` loads a computation that was made from bytes, and `bytes` is
// those, unsigned, over that computation's own axes.
typedef struct {
    Expr *read, *bytes;
} ByteData;

// An OP_DOT of `data` and the signed bytes `weights`, which takes four steps of one of `inner`; a
// new index takes that one's place. NULL if none runs along an axis of the data. `stored` keeps the
// tensors of words from one call to the next.
Expr *multiply_words(Graph *graph, Map *stored, const Node *node, ByteData data, Expr *weights,
                     Exprs *inner);

#endif
