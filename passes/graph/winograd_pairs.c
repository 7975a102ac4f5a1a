#include "passes/graph/winograd_pairs.h"
#include "ir/graph/builder.h"

#include <math.h>
#include <stdlib.h>

// A method along one axis, whose outputs come out `odd << shift` times too large.
typedef struct {
    int odd, shift;
    int64_t data_gain, weight_gain; // the most that each transform enlarges by
    // The last of six weights would outgrow an i16, so it is a quarter of that, and its product is
    // enlarged instead.
    int held_back[MOST_CELLS];
} Scaling;

static const Scaling *scaling_of(const Method *method) {
    static const Scaling for_2 = {1, 1, 2, 3, {1, 1, 1, 1}},
                         for_4 = {3, 3, 10, 12, {1, 1, 1, 1, 1, 4}};
    return method->outputs == 2 ? &for_2 : &for_4;
}

bool is_sum_of_pairs(const Node *node) {
    return node->body->op == OP_DOT && node->body->dot == &dot_i16_i16;
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static void bound_filter(PairBounds *bounds, const WindowTransform *taps, const void *weights,
                         int64_t filter) {
    int64_t totals[2] = {0}; // of the positive weights, and of the negative ones
    for (int64_t channel = 0; channel < taps->channels; channel++) {
        for (int tap = 0; tap < TAPS * TAPS; tap++) {
            int64_t at = taps->first + filter * taps->per_filter + channel * taps->per_channel +
                         tap / TAPS * taps->per_tap[0] + tap % TAPS * taps->per_tap[1];
            uint32_t pair = LOOSE_ELEMENT(uint32_t, weights, at);
            for (int shift = 0; shift < 32; shift += 16) {
                int64_t weight = (int16_t)(pair >> shift);
                totals[weight < 0] += weight;
                bounds->largest_weight = larger(bounds->largest_weight, llabs(weight));
            }
        }
    }
    Range data = bounds->data, *sums = &bounds->sums;
    sums->hi = larger(sums->hi, totals[0] * data.hi + totals[1] * data.lo);
    sums->lo = -larger(-sums->lo, -(totals[0] * data.lo + totals[1] * data.hi));
}

PairBounds *bound_pairs(Ctx *ctx, const Window *window, const WindowTransform *taps) {
    const Node *halves = window->data->node->alias_of;
    if (!halves || halves->type != TYPE_I16)
        return NULL;
    PairBounds *bounds = NEW(ctx, PairBounds);
    bounds->data = halves->range;
    for (int64_t filter = 0; filter < taps->filters; filter++)
        bound_filter(bounds, taps, window->weights->node->data, filter);
    return bounds;
}

bool are_exact(const PairBounds *bounds, const Method *down, const Method *across) {
    const Scaling *a = scaling_of(down), *b = scaling_of(across);
    int64_t data = larger(bounds->data.hi, -bounds->data.lo);
    return data * a->data_gain * b->data_gain <= INT16_MAX &&
           bounds->largest_weight * a->weight_gain * b->weight_gain <= INT16_MAX &&
           larger(bounds->sums.hi, -bounds->sums.lo) <= INT32_MAX >> (a->shift + b->shift);
}

void scale_to_whole_numbers(const Window *window, WindowTransform *taps) {
    for (int axis = 0; axis < 2; axis++) {
        const Scaling *scaling = scaling_of(window->methods[axis]);
        for (int cell = 0; cell < taps->cells[axis]; cell++) {
            double scale = ldexp(scaling->odd, scaling->shift) / scaling->held_back[cell];
            for (int tap = 0; tap < TAPS; tap++)
                taps->matrices[axis][cell][tap] = round(taps->matrices[axis][cell][tap] * scale);
        }
    }
}

// A negative low half borrows 1 from the high one.
Expr *pair_as_number(Ctx *ctx, const Window *window, Expr *pair) {
    Expr *sign = number(ctx, TYPE_I32, 0x8000);
    if (window->pairs->data.lo >= 0)
        return pair;
    return subtract(ctx, binary(ctx, OP_XOR, pair, sign), sign);
}

Expr *number_as_pair(Ctx *ctx, Expr *value) {
    Expr *sign = number(ctx, TYPE_I32, 0x8000);
    return binary(ctx, OP_XOR, add(ctx, value, sign), sign);
}

// Modulo 2^32. Each of Newton's steps doubles the bits that are right.
static uint32_t invert_odd(uint32_t odd) {
    uint32_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    return inverse;
}

Expr *unscale_cell(Graph *graph, const Window *window, Expr *cell, Expr *products) {
    Ctx *ctx = graph->ctx;
    const Scaling *down = scaling_of(window->methods[0]), *across = scaling_of(window->methods[1]);
    int64_t count = size_of(cell), width = window->methods[1]->cells;
    uint32_t *factors = NEW_ARRAY(ctx, uint32_t, count);
    for (int64_t n = 0; n < count; n++)
        factors[n] = invert_odd((uint32_t)(down->odd * across->odd)) *
                     (uint32_t)(down->held_back[n / width] * across->held_back[n % width]);
    return multiply(ctx, products,
                    load(ctx, add_const(graph, TYPE_I32, 1, &count, factors), &cell));
}

Expr *unscale_output(Ctx *ctx, const Window *window, Expr *output) {
    int shift = scaling_of(window->methods[0])->shift + scaling_of(window->methods[1])->shift;
    return binary(ctx, OP_SHR, output, number(ctx, TYPE_I32, shift));
}
