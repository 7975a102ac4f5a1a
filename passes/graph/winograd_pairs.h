// Winograd's method on words that are pairs of i16, which is exact. The weights' transform is
// scaled to whole numbers, so each output comes out as a multiple of the sum: 576 times, for tiles
// of 4 x 4. All of it wraps, and the odd part of that multiple has an inverse modulo 2^32. What is
// left is 64 times the sum, which a shift undoes, if the weights prove that it fits an i32.
#ifndef FUSEC_PASSES_GRAPH_WINOGRAD_PAIRS_H
#define FUSEC_PASSES_GRAPH_WINOGRAD_PAIRS_H

#include "passes/graph/winograd.h"

// What the data's type and the weights' values prove.
typedef struct PairBounds {
    Range data, sums;
    int64_t largest_weight; // in magnitude
} PairBounds;

bool is_sum_of_pairs(const Node *node);

// NULL unless the data was stored as i16.
PairBounds *bound_pairs(Ctx *ctx, const Window *window, const WindowTransform *taps);

// Whether the transformed data and weights fit i16, and the multiple of each sum an i32.
bool are_exact(const PairBounds *bounds, const Method *down, const Method *across);

void scale_to_whole_numbers(const Window *window, WindowTransform *taps);

// A pair as the number low + 65536 high, of which sums are those of both halves; and back.
Expr *pair_as_number(Ctx *ctx, const Window *window, Expr *pair);
Expr *number_as_pair(Ctx *ctx, Expr *value);

// Undo the weights' scale: its odd part in each cell, and the rest in each output.
Expr *unscale_cell(Graph *graph, const Window *window, Expr *cell, Expr *products);
Expr *unscale_output(Ctx *ctx, const Window *window, Expr *output);

#endif
