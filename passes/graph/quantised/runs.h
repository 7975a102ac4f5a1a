// `dot_in_halves` is the fastest product of bytes where there is no exact one, but it sums in i16.
// With data of at most 255, a half is safe while its positive weights sum to at most 128, and so do
// its negative ones. So the words of the sum are matched into runs of two that keep to this, anew
// for each panel of columns. A word that is too heavy alone is taken twice, at half its weights.
#ifndef FUSEC_PASSES_GRAPH_QUANTISED_RUNS_H
#define FUSEC_PASSES_GRAPH_QUANTISED_RUNS_H

#include "ir/target/target.h"
#include "passes/graph/quantised/words.h"

enum { WORDS_IN_RUN = 2 };

typedef struct {
    Expr *index;                   // counts the runs; NULL if they are no faster than pairs of i16
    Expr *positions[WORDS_IN_RUN]; // of the data's words
    Expr *weights[WORDS_IN_RUN];
} Runs;

// `weights` loads signed bytes, and `along` is the contraction's only inner index.
Runs find_runs(Graph *graph, const Target *target, const Node *node, Expr *weights, WordAxis along);

#endif
