// Runs a contraction of two dequantised 8-bit tensors in integers:
//
//   sum((x - zx) sx * (w - zw) sw) = (sum(x w) - zx sum(w - zw) - zw sum(x)) sx sw
//
// The data starts unsigned and the weights signed, as a dot product of bytes wants them. Where the
// target has none that is exact, `sum_products` chooses among other forms. One whose dot product
// runs across lanes takes signed data as it lies; see passes/schedule/lane_dots.c.
#include "ir/graph/builder.h"
#include "ir/target/dots.h"
#include "passes/graph/fold.h"
#include "passes/graph/passes.h"
#include "passes/graph/quantised/maxima.h"
#include "passes/graph/quantised/narrow_factors.h"
#include "passes/graph/quantised/runs.h"
#include "passes/graph/quantised/tables.h"

enum { MOST_TERMS = 1 << 15 };      // beyond which an i32 sum may wrap
enum { MOST_TERMS_IN_FLOATS = 64 }; // of 255 x 255, within 2^22

// The results that must share each weight, to repay arranging it at run time or doubling its size.
enum { ROWS_TO_JOIN = 8, ROWS_TO_WIDEN = 32 };

typedef struct {
    const PassOptions *options;
    Map words; // for read_words
} Quantiser;

typedef struct {
    Graph *graph;
    Quantiser *quantiser;
    const Node *node;
    Factor data, weights;
    Expr *weight; // the code of the weights, at their load
} Contraction;

static bool is_fixed(Ctx *ctx, Expr *expr) {
    Exprs loads = {0};
    collect(ctx, expr, OP_LOAD, &loads);
    FOR_EACH (Expr, read, loads)
        if (read->node->varies)
            return false;
    return !(expr->uses & USES_SYMBOL);
}

// The axes along which the results share their weights.
static Exprs find_rows(Ctx *ctx, const Node *node, Expr *weights) {
    Exprs axes = open_axes(ctx, node);
    return indices_not_in(ctx, &axes, weights);
}

// The sum of `term` over `inner`, stored once for each value of the other indices that it mentions.
static Expr *tabulate(const Contraction *contraction, const Exprs *inner, Expr *term) {
    Ctx *ctx = contraction->graph->ctx;
    Exprs own = open_axes(ctx, contraction->node), axes = indices_in(ctx, &own, term);
    Exprs indices = indices_of(ctx, term);
    FOR_EACH (Expr, index, indices)
        if (!has_expr(&own, index) && !has_expr(inner, index))
            PUSH(ctx, axes, index);
    Node *table = add_reduction(contraction->graph, axes.count, axes.items, REDUCE_SUM,
                                inner->count, inner->items, term);
    return load(ctx, table, axes.items);
}

static Expr *store(const Contraction *contraction, Expr *value) {
    return tabulate(contraction, &(Exprs){0}, value);
}

// The sum of `term` over the contraction's inner indices, with `to` in the place of `from`.
static Expr *add_sums(const Contraction *contraction, Expr *term, const Expr *from, Expr *to) {
    Ctx *ctx = contraction->graph->ctx;
    const Node *node = contraction->node;
    Exprs inner = {0};
    FOR_EACH (Expr, index, node->inner)
        PUSH(ctx, inner, index == from ? to : index);
    Node *sums = add_reduction(contraction->graph, node->rank, node->axes, REDUCE_SUM, inner.count,
                               inner.items, term);
    merge_origins(ctx, sums, node);
    return load(ctx, sums, node->axes);
}

static WordAxis word_axis(const Contraction *contraction, const DotForm *form) {
    return find_word_axis(contraction->graph->ctx, contraction->node, contraction->data.read,
                          contraction->weights.read, form->count);
}

static Expr *data_word(const Contraction *contraction, WordAxis along, Expr *position) {
    return read_words(contraction->graph, &contraction->quantiser->words, &contraction->data, along,
                      position);
}

// Holds the data in `type` and the weights in i16, each less its zero point where that is free.
static void widen_factors(Contraction *contraction, Type type) {
    Ctx *ctx = contraction->graph->ctx;
    contraction->data = widen_factor(contraction->graph, &contraction->data, type);
    Expr **zero = &contraction->weights.parts.zero,
         *wide = cast(ctx, TYPE_I32, contraction->weight);
    if (fits_type((*zero)->range, TYPE_I8) && (is_fixed(ctx, *zero) || !is_fixed(ctx, wide))) {
        wide = subtract(ctx, wide, *zero);
        *zero = number(ctx, TYPE_I32, 0);
    }
    contraction->weight = cast(ctx, TYPE_I16, wide);
}

// Each of these gives sum(x w), or NULL if it does not apply.

static Expr *sum_by_words(Contraction *contraction, const DotForm *form) {
    Ctx *ctx = contraction->graph->ctx;
    WordAxis along = word_axis(contraction, form);
    if (!along.index)
        return NULL;
    if (form->a == TYPE_I16)
        widen_factors(contraction, TYPE_I16);
    Expr *word = new_word_index(ctx, along);
    Expr *weights = store(contraction, join_codes(ctx, contraction->weight, along, word));
    Expr *term = dot_product(ctx, form, data_word(contraction, along, word), weights,
                             number(ctx, TYPE_I32, 0));
    return add_sums(contraction, term, along.index, word);
}

static Expr *sum_in_runs(const Contraction *contraction, const Target *target) {
    Ctx *ctx = contraction->graph->ctx;
    WordAxis along = word_axis(contraction, &dot_in_halves);
    if (!has_dot_instruction(target, &dot_in_halves) || !along.index ||
        contraction->node->inner.count != 1 || !is_fixed(ctx, contraction->weight) ||
        !has_filters(ctx, contraction->node, contraction->data.read, contraction->weight))
        return NULL;
    Runs runs =
        find_runs(contraction->graph, target, contraction->node, contraction->weight, along);
    if (!runs.index)
        return NULL;
    Expr *halves = number(ctx, TYPE_I32, 0);
    for (int i = 0; i < WORDS_IN_RUN; i++)
        halves = dot_product(ctx, &dot_in_halves, data_word(contraction, along, runs.positions[i]),
                             runs.weights[i], halves);
    return add_sums(contraction, add_halves(ctx, halves), along.index, runs.index);
}

// A short sum is exact in f32, where a term takes one instruction and needs no partner in a word.
static Expr *sum_in_floats(Contraction *contraction) {
    Graph *graph = contraction->graph;
    Ctx *ctx = graph->ctx;
    if (most_rounds(&contraction->node->inner) > MOST_TERMS_IN_FLOATS ||
        !fits_type(contraction->data.parts.zero->range, TYPE_U8) ||
        !is_fixed(ctx, contraction->weight) || word_axis(contraction, &dot_i16_i16).index)
        return NULL;
    widen_factors(contraction, TYPE_F32);
    Expr *weights = store(contraction, cast(ctx, TYPE_F32, contraction->weight));
    if (weights->op == OP_LOAD) // now, or they would be left narrow
        constant_data(graph, weights->node);
    Expr *term = multiply(ctx, read_codes(graph, &contraction->data), weights);
    Expr *sum = add_sums(contraction, term, NULL, NULL);
    if (sum->op == OP_LOAD)
        sum->node->is_whole = true;
    return sum;
}

static Expr *sum_one_at_a_time(const Contraction *contraction, const Target *target) {
    Ctx *ctx = contraction->graph->ctx;
    Expr *data = cast(ctx, TYPE_I32, read_codes(contraction->graph, &contraction->data));
    Expr *term = multiply(ctx, data, cast(ctx, TYPE_I32, contraction->weight));
    // Even with three of its four products idle, this may beat a multiplication and an addition.
    if (cost_of_dot(target, &dot_u8_i8).cycles < 2 * cost_of_instruction(target, NULL).cycles)
        term = dot_product(ctx, &dot_u8_i8, data,
                           cast(ctx, TYPE_I32, cast(ctx, TYPE_U8, contraction->weight)),
                           number(ctx, TYPE_I32, 0));
    return add_sums(contraction, term, NULL, NULL);
}

// A model with a state goes step by step, often a row at a time, and then waits for memory. A
// window has many rows at any size.
static bool repays_wide_weights(const Contraction *contraction) {
    Exprs rows = find_rows(contraction->graph->ctx, contraction->node, contraction->weight);
    bool may_step = contraction->graph->states.count > 0 && contraction->node->inner.count == 1;
    FOR_EACH (Expr, row, rows)
        may_step &= extent_of(row)->range.lo <= 1;
    return !may_step && likely_rounds(&rows) >= ROWS_TO_WIDEN;
}

// In i32, or as a whole number in f32. It may hold the factors in another way from then on.
static Expr *sum_products(Contraction *contraction) {
    const Target *target = contraction->quantiser->options->target;
    Expr *sum = NULL;
    if (has_dot_instruction(target, &dot_i16_i16) && !has_dot_instruction(target, &dot_u8_i8)) {
        bool may_widen = repays_wide_weights(contraction);
        sum = sum_in_runs(contraction, target);
        if (!sum && may_widen)
            sum = sum_by_words(contraction, &dot_i16_i16);
        if (!sum && may_widen)
            sum = sum_in_floats(contraction);
    }
    if (!sum && has_fast_dot(target, &dot_u8_i8))
        sum = sum_by_words(contraction, &dot_u8_i8);
    return sum ? sum : sum_one_at_a_time(contraction, target);
}

static Expr *as_integer(Ctx *ctx, Expr *whole) {
    return whole->type == TYPE_F32 ? round_to_integer(ctx, whole, number(ctx, TYPE_I32, 0))
                                   : cast(ctx, TYPE_I32, whole);
}

static Expr *correct_for_zero_points(const Contraction *contraction, Expr *sum) {
    Ctx *ctx = contraction->graph->ctx;
    const Exprs *inner = &contraction->node->inner;
    Expr *data_zero = contraction->data.parts.zero, *weight_zero = contraction->weights.parts.zero;
    if (!is_integer(data_zero, 0)) {
        Expr *centred = subtract(ctx, cast(ctx, TYPE_I32, contraction->weight), weight_zero);
        Expr *excess = multiply(ctx, tabulate(contraction, inner, centred), data_zero);
        sum = subtract(ctx, as_integer(ctx, sum), store(contraction, excess));
    }
    if (!is_integer(weight_zero, 0)) {
        Expr *data = as_integer(ctx, read_codes(contraction->graph, &contraction->data));
        Expr *excess = multiply(ctx, tabulate(contraction, inner, data), weight_zero);
        sum = subtract(ctx, as_integer(ctx, sum), excess);
    }
    return sum;
}

static void rewrite_contraction(Contraction *contraction, Node *node) {
    Ctx *ctx = contraction->graph->ctx;
    contraction->weight = read_codes(contraction->graph, &contraction->weights);
    Expr *sum = correct_for_zero_points(contraction, sum_products(contraction));
    if (node->type == TYPE_F32) {
        Expr *scale =
            multiply(ctx, contraction->data.parts.scale, contraction->weights.parts.scale);
        node->body = multiply(ctx, cast(ctx, TYPE_F32, sum), store(contraction, scale));
    } else {
        node->body = as_integer(ctx, sum);
    }
    node->reduction = REDUCE_NONE;
    node->inner.count = 0;
}

static void try_contraction(Graph *graph, Quantiser *quantiser, Node *node) {
    Ctx *ctx = graph->ctx;
    // The weights are the constant factor, and failing that the second.
    int side = !is_fixed(ctx, node->body->operands[0]);
    Expr *weights = node->body->operands[side], *data = node->body->operands[1 - side];
    Exprs rows = find_rows(ctx, node, weights);
    if (!is_fixed(ctx, weights) && (!has_fast_dot(quantiser->options->target, &dot_u8_i8) ||
                                    most_rounds(&rows) < ROWS_TO_JOIN))
        return;
    if (quantiser->options->target->saves_memory) // the frontend may have folded small weights
        weights = read_as_bytes(graph, weights);
    Contraction contraction = {graph, quantiser, .node = node};
    Type data_type = lanes_of_dot(quantiser->options->target) ? TYPE_I8 : TYPE_U8;
    if (match_factor(graph, node, weights, TYPE_I8, &contraction.weights) &&
        match_factor(graph, node, data, data_type, &contraction.data))
        rewrite_contraction(&contraction, node);
}

static void try_to_quantise(Graph *graph, Node *node, void *state) {
    Quantiser *quantiser = state;
    if (node->kind != NODE_COMPUTE || !node->varies || !most_elements(node))
        return;
    bool may_change = node->type == TYPE_F32 && !quantiser->options->exact;
    if (may_change && node->reduction == REDUCE_MAX)
        take_maximum_of_codes(graph, node);
    else if (is_contraction(node) &&
             (node->type == TYPE_I32 || (may_change && most_rounds(&node->inner) <= MOST_TERMS)))
        try_contraction(graph, quantiser, node);
    const Target *target = quantiser->options->target;
    if (is_contraction(node) && (node->type == TYPE_I32 || node->type == TYPE_I64) &&
        (target->saves_memory || !target->vector_bytes))
        narrow_factors(graph, node);
}

void use_integers(Graph *graph, const PassOptions *options) {
    Quantiser quantiser = {.options = options};
    rewrite_each_node(graph, try_to_quantise, &quantiser);
}
