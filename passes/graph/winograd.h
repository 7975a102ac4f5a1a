// What the files of Winograd's method share.
#ifndef FUSEC_PASSES_GRAPH_WINOGRAD_H
#define FUSEC_PASSES_GRAPH_WINOGRAD_H

#include "ir/graph/graph.h"
#include "ir/loops/recipe.h"

// F(outputs, 3) along one axis: `outputs` results from `cells` = outputs + 2 products.
typedef struct {
    int outputs, cells;
    double weights[MOST_CELLS][TAPS];
    void (*enter)(Ctx *ctx, Expr **line);
    void (*leave)(Ctx *ctx, Expr **line);
} Method;

// Y[batch, filter, place] = sum(channel, tap: data[batch, channel, place + tap] * weights[...])
typedef struct {
    Expr *data, *weights;
    Exprs batch;
    Expr *filter, *channel, *places[2], *taps[2];
    int64_t gaps[2]; // between the taps
    const Method *methods[2];
    const struct PairBounds *pairs; // if the factors are pairs of i16, and not f32
} Window;

static inline int64_t size_of(const Expr *index) {
    return index->range.hi + 1;
}

// The number of tiles along the first or the second of the places.
Expr *count_tiles(Ctx *ctx, const Window *window, int axis);

Expr *pixel_in_tile(Ctx *ctx, const Window *window, int axis, Expr *tile, int cell);

// The data at a pixel, in the window's batch and channel.
Expr *data_at(Ctx *ctx, const Window *window, Expr *y, Expr *x);

bool is_dilated(const Window *window);

// Turns a dilated window into a plain one with a larger batch.
void split_into_phases(Ctx *ctx, Window *window);

// Stores the `output` of the split window, and loads it at the places of the whole one.
Expr *join_phases(Graph *graph, const Window *whole, const Window *split, Expr *output);

typedef struct {
    Node *transformed; // [filter, cell, channel]
    float *largest;    // magnitude among the given weights of each channel
} WinogradWeights;

// Both are over the window's batch, places and filter.
typedef struct {
    Expr *is_safe; // for Winograd's method
    Expr *direct;  // the output, where it is not
} Guard;

Guard guard_tiles(Graph *graph, const Window *window, const WinogradWeights *weights);

#endif
