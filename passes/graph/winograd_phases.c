// A window with gaps between its taps is a plain one over each phase of the data. With a dilation
// of 2, the even pixels of a row make its even outputs, and the odd ones the odd:
//
//   y[i] = sum(k: x[i + 2k] * w[k])    is    y[2q + r] = sum(k: x[2(q + k) + r] * w[k])
//
// So the phases `r` join the batch, and the window slides along `q`.
#include "ir/base/limits.h"
#include "ir/graph/builder.h"
#include "passes/analysis/nest.h"
#include "passes/graph/winograd.h"

bool is_dilated(const Window *window) {
    return window->gaps[0] > 1 || window->gaps[1] > 1;
}

void split_into_phases(Ctx *ctx, Window *window) {
    for (int axis = 0; axis < 2; axis++) {
        int64_t gap = window->gaps[axis];
        if (gap == 1)
            continue;
        Expr *size = extent_of(window->places[axis]), *tap = window->taps[axis];
        Expr *phase = new_index(ctx, "phase", integer(ctx, gap));
        Expr *place = new_index(ctx, "place", divide_by(ctx, offset_by(ctx, size, gap - 1), gap));
        // A short phase repeats the edge, which reaches only an output that does not exist.
        Expr *pixel = minimum(ctx, add(ctx, scale_by(ctx, add(ctx, place, tap), gap), phase),
                              offset_by(ctx, size, (TAPS - 1) * gap - 1));
        window->data = substitute(ctx, window->data, (Expr *[]){window->places[axis], tap},
                                  (Expr *[]){pixel, integer(ctx, 0)}, 2);
        window->places[axis] = place;
        PUSH(ctx, window->batch, phase);
    }
}

Expr *join_phases(Graph *graph, const Window *whole, const Window *split, Expr *output) {
    Ctx *ctx = graph->ctx;
    Exprs axes = {0}, at = {0};
    FOR_EACH (Expr, index, split->batch)
        PUSH(ctx, axes, index);
    FOR_EACH (Expr, index, whole->batch)
        PUSH(ctx, at, index);
    for (int axis = 0; axis < 2; axis++)
        if (whole->gaps[axis] > 1)
            PUSH(ctx, at,
                 binary(ctx, OP_MOD, whole->places[axis], integer(ctx, whole->gaps[axis])));
    for (int axis = 0; axis < 2; axis++) {
        PUSH(ctx, axes, split->places[axis]);
        PUSH(ctx, at, divide_by(ctx, whole->places[axis], whole->gaps[axis]));
    }
    PUSH(ctx, axes, whole->filter);
    PUSH(ctx, at, whole->filter);
    return load(ctx, add_compute(graph, axes.count, axes.items, output), at.items);
}
