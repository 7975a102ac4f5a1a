// Stores the codes of a contraction's data so that several steps of its sum are one word, which a
// dot product takes at once: four bytes, or a pair of i16.
#ifndef FUSEC_PASSES_GRAPH_QUANTISED_WORDS_H
#define FUSEC_PASSES_GRAPH_QUANTISED_WORDS_H

#include "passes/graph/quantised/factors.h"

// An inner index that runs along one axis of the data.
typedef struct {
    Expr *index; // NULL if there is none
    int axis;
    int parts; // in a word
} WordAxis;

// Whether several results share each element of the data, so that lanes can run across them.
bool has_filters(Ctx *ctx, const Node *node, Expr *data, Expr *weights);

WordAxis find_word_axis(Ctx *ctx, const Node *node, Expr *data, Expr *weights, int parts);

Expr *new_word_index(Ctx *ctx, WordAxis along); // which counts the words

// Codes whose last axis is a whole number of words, and then the same memory as those words.
Node *store_codes(Graph *graph, const Exprs *axes, Expr *code);
Node *view_as_words(Graph *graph, Node *codes);

// The word at `position` along the sum. `stored` keeps the tensors of words from call to call.
Expr *read_words(Graph *graph, Map *stored, const Factor *data, WordAxis along, Expr *position);

// A word of `codes`, from that position of the index on, and with zeros past its end.
Expr *join_codes(Ctx *ctx, Expr *codes, WordAxis along, Expr *position);

#endif
