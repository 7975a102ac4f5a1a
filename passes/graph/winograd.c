// Rewrites a sum over a sliding 3 x 3 window of constant weights by Winograd's method, where that
// is estimated to be faster: transform each tile of the data, do one matmul for each cell of a
// tile, and transform back. The three steps are ordinary computations, which later passes fuse and
// schedule.
#include "passes/graph/winograd.h"
#include "ir/base/limits.h"
#include "ir/base/text.h"
#include "ir/expr/affine.h"
#include "ir/graph/builder.h"
#include "passes/graph/passes.h"
#include "passes/graph/winograd_pairs.h"

#include <math.h>
#include <string.h>

// What is worth the larger weights, and the longer code that open sizes or phases take.
static const double LEAST_GAIN = 1.15, LEAST_GAIN_WITH_MORE_CODE = 1.5;

static Expr *add_scaled(Ctx *ctx, Expr *a, double scale, Expr *b) {
    if (is_float_type(b->type))
        return multiply_add(ctx, b, number(ctx, b->type, scale), a);
    Expr *scaled = multiply(ctx, b, number(ctx, b->type, fabs(scale)));
    return binary(ctx, scale < 0 ? OP_SUB : OP_ADD, a, scaled);
}

static void enter_2(Ctx *ctx, Expr **d) {
    Expr *d1 = d[1], *d2 = d[2];
    d[0] = subtract(ctx, d[0], d2);
    d[1] = add(ctx, d1, d2);
    d[2] = subtract(ctx, d2, d1);
    d[3] = subtract(ctx, d1, d[3]);
}

static void leave_2(Ctx *ctx, Expr **m) {
    m[0] = add(ctx, add(ctx, m[0], m[1]), m[2]);
    m[1] = subtract(ctx, subtract(ctx, m[1], m[2]), m[3]);
}

static void enter_4(Ctx *ctx, Expr **d) {
    Expr *even = add_scaled(ctx, d[4], -4, d[2]), *odd = add_scaled(ctx, d[3], -4, d[1]);
    Expr *near_even = subtract(ctx, d[4], d[2]), *near_odd = subtract(ctx, d[3], d[1]);
    d[0] = add_scaled(ctx, add_scaled(ctx, d[4], -5, d[2]), 4, d[0]);
    d[5] = add_scaled(ctx, add_scaled(ctx, d[5], -5, d[3]), 4, d[1]);
    d[1] = add(ctx, even, odd);
    d[2] = subtract(ctx, even, odd);
    d[3] = add_scaled(ctx, near_even, 2, near_odd);
    d[4] = add_scaled(ctx, near_even, -2, near_odd);
}

static void leave_4(Ctx *ctx, Expr **m) {
    Expr *sum = add(ctx, m[1], m[2]), *difference = subtract(ctx, m[1], m[2]);
    Expr *far_sum = add(ctx, m[3], m[4]), *far_difference = subtract(ctx, m[3], m[4]);
    m[0] = add(ctx, add(ctx, m[0], sum), far_sum);
    m[1] = add_scaled(ctx, difference, 2, far_difference);
    m[2] = add_scaled(ctx, sum, 4, far_sum);
    m[3] = add(ctx, add_scaled(ctx, difference, 8, far_difference), m[5]);
}

static const Method methods[] = {
    {2, 4, {{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}, enter_2, leave_2},
    {4,
     6,
     {{1.0 / 4, 0, 0},
      {-1.0 / 6, -1.0 / 6, -1.0 / 6},
      {-1.0 / 6, 1.0 / 6, -1.0 / 6},
      {1.0 / 24, 1.0 / 12, 1.0 / 6},
      {1.0 / 24, -1.0 / 12, 1.0 / 6},
      {0, 0, 1}},
     enter_4,
     leave_4},
};

// Finds the axis of `node` along which `tap` slides the data, as the window's nth.
static bool find_place(Ctx *ctx, const Node *node, Window *window, Expr *tap, int n) {
    Expr *offset = offset_in_tensor(ctx, window->data), *stride = stride_of(ctx, offset, tap);
    for (int axis = 0; axis < window->data->count && stride; axis++) {
        Expr *index = window->data->operands[axis], *gap = stride_of(ctx, index, tap);
        if (!gap || !is_constant(gap) || gap->value.i < 1)
            continue;
        Expr *place = subtract(ctx, index, multiply(ctx, gap, tap));
        if (place->op != OP_VAR || position_in(node->axes, node->rank, place) < 0 ||
            place->range.hi < gap->value.i || mentions(ctx, window->weights, place))
            continue;
        Expr *per_place = stride_of(ctx, offset, place);
        if (!per_place || stride != multiply(ctx, gap, per_place))
            continue;
        window->places[n] = place;
        window->taps[n] = tap;
        window->gaps[n] = gap->value.i;
        return true;
    }
    return false;
}

static bool match_window(Ctx *ctx, const Node *node, Window *window) {
    if (node->kind != NODE_COMPUTE || (node->type != TYPE_F32 && !is_sum_of_pairs(node)) ||
        node->inner.count != 3 || !is_contraction(node) || !node->varies || !most_elements(node))
        return false;
    Expr *const *factors = node->body->operands;
    if (factors[0]->op != OP_LOAD || factors[1]->op != OP_LOAD)
        return false;
    bool is_first = factors[0]->node->kind == NODE_CONST;
    *window = (Window){factors[is_first], factors[!is_first], .filter = NULL};
    int found = 0;
    FOR_EACH (Expr, index, node->inner) {
        if (found < 2 && is_integer(extent_of(index), TAPS) &&
            find_place(ctx, node, window, index, found))
            found++;
        else
            window->channel = index;
    }
    if (found < 2 || window->places[0] == window->places[1] ||
        !is_constant(extent_of(window->channel)))
        return false;
    for (int axis = 0; axis < node->rank; axis++) {
        Expr *index = node->axes[axis];
        if (is_constant(index) || position_in(window->places, 2, index) >= 0)
            continue;
        if (!mentions(ctx, window->weights, index))
            PUSH(ctx, window->batch, index);
        else if (window->filter || mentions(ctx, window->data, index) ||
                 !is_constant(extent_of(index)))
            return false;
        else
            window->filter = index;
    }
    return window->filter && window->weights->node->kind == NODE_CONST;
}

static double product_cycles(const Target *target, const Window *window, double rows, int cells) {
    double weights =
        (double)cells * (double)size_of(window->filter) * (double)size_of(window->channel);
    const Machine *machine = target->machine;
    double lanes = (double)target->vector_bytes / sizeof(float);
    double arithmetic = rows * weights / (lanes * machine->operations_per_cycle);
    double streaming = weights * sizeof(float) / machine->memory_bytes_per_cycle;
    return hypot(arithmetic, streaming); // they partly overlap
}

Expr *count_tiles(Ctx *ctx, const Window *window, int axis) {
    int outputs = window->methods[axis]->outputs;
    return divide_by(ctx, offset_by(ctx, extent_of(window->places[axis]), outputs - 1), outputs);
}

// Where the size is open, the last tile may overhang by any amount.
static double likely_tiles(const Expr *place, const Method *method) {
    double size = (double)likely_extent(place);
    return is_constant(extent_of(place)) ? ceil(size / method->outputs)
                                         : (size + (method->outputs - 1) / 2.0) / method->outputs;
}

static bool choose_methods(const Target *target, Window *window) {
    double images = 1, lanes = target->vector_bytes / 4.0;
    FOR_EACH (Expr, index, window->batch)
        images *= fmax(1, (double)likely_value(extent_of(index)));
    bool is_fixed =
        is_constant(extent_of(window->places[0])) && is_constant(extent_of(window->places[1]));
    double pixels = likely_rounds(&(Exprs){window->places, 2, 2});
    double vectors = ceil((double)size_of(window->filter) / lanes) +
                     ceil((double)size_of(window->channel) / lanes);
    double least = product_cycles(target, window, images * pixels, TAPS * TAPS) /
                   (is_fixed && !is_dilated(window) ? LEAST_GAIN : LEAST_GAIN_WITH_MORE_CODE);
    for (int n = 0; n < COUNT(methods) * COUNT(methods); n++) {
        const Method *down = &methods[n / COUNT(methods)], *across = &methods[n % COUNT(methods)];
        double tiles = images * likely_tiles(window->places[0], down) *
                       likely_tiles(window->places[1], across);
        int cells = down->cells * across->cells;
        double cycles = product_cycles(target, window, tiles, cells) +
                        tiles * cells * vectors * target->machine->transform_cycles;
        if (cycles < least && (!window->pairs || are_exact(window->pairs, down, across))) {
            least = cycles;
            window->methods[0] = down;
            window->methods[1] = across;
        }
    }
    return window->methods[0];
}

// Finds where the weights are in their tensor.
static bool locate_taps(Ctx *ctx, const Window *window, WindowTransform *taps) {
    *taps =
        (WindowTransform){.filters = size_of(window->filter), .channels = size_of(window->channel)};
    Expr *indices[] = {window->filter, window->channel, window->taps[0], window->taps[1]};
    int64_t *strides[] = {&taps->per_filter, &taps->per_channel, &taps->per_tap[0],
                          &taps->per_tap[1]};
    Expr *start = offset_in_tensor(ctx, window->weights);
    for (int i = 0; i < COUNT(indices); i++) {
        Expr *stride = stride_of(ctx, start, indices[i]);
        if (!stride || !is_constant(stride))
            return false;
        *strides[i] = stride->value.i;
        start = subtract(ctx, start, multiply(ctx, stride, indices[i]));
    }
    taps->first = start->value.i;
    return is_constant(start);
}

// NULL if a weight is not finite, since the transform would mix it with the others.
static float *find_largest_weights(Ctx *ctx, const Window *window, const WindowTransform *taps) {
    const void *weights = window->weights->node->data;
    float *largest = NEW_ARRAY(ctx, float, taps->channels);
    for (int64_t filter = 0; filter < taps->filters; filter++) {
        for (int64_t channel = 0; channel < taps->channels; channel++) {
            int64_t square = taps->first + filter * taps->per_filter + channel * taps->per_channel;
            for (int tap = 0; tap < TAPS * TAPS; tap++) {
                int64_t at = square + tap / TAPS * taps->per_tap[0] + tap % TAPS * taps->per_tap[1];
                float weight = fabsf(LOOSE_ELEMENT(float, weights, at));
                if (!isfinite(weight))
                    return NULL;
                largest[channel] = weight > largest[channel] ? weight : largest[channel];
            }
        }
    }
    return largest;
}

static Node *transform_weights(Graph *graph, const Window *window, WindowTransform *taps) {
    for (int axis = 0; axis < 2; axis++) {
        taps->cells[axis] = window->methods[axis]->cells;
        memcpy(taps->matrices[axis], window->methods[axis]->weights, sizeof taps->matrices[axis]);
    }
    if (window->pairs)
        scale_to_whole_numbers(window, taps);
    int64_t shape[] = {taps->filters, taps->cells[0] * taps->cells[1], taps->channels};
    Node *given = window->weights->node;
    Node *node = add_const(graph, given->type, COUNT(shape), shape, NULL);
    node->recipe = transform_windows(graph->ctx, recipe_of(graph->ctx, given), taps);
    node->name = given->name;
    return node;
}

typedef struct {
    Expr *cells[MOST_CELLS][MOST_CELLS];
} Grid;

static void transform(Ctx *ctx, const Window *window, Grid *grid, bool enters) {
    const Method *down = window->methods[0], *across = window->methods[1];
    for (int y = 0; y < down->cells; y++)
        (enters ? across->enter : across->leave)(ctx, grid->cells[y]);
    for (int x = 0; x < (enters ? across->cells : across->outputs); x++) {
        Expr *column[MOST_CELLS];
        for (int y = 0; y < down->cells; y++)
            column[y] = grid->cells[y][x];
        (enters ? down->enter : down->leave)(ctx, column);
        for (int y = 0; y < down->cells; y++)
            grid->cells[y][x] = column[y];
    }
}

static Expr *pick(Ctx *ctx, Expr *which, Expr *const *options, int count) {
    Expr *picked = options[count - 1];
    for (int i = count - 2; i >= 0; i--)
        picked = choose(ctx, binary(ctx, OP_EQ, which, integer(ctx, i)), options[i], picked);
    return picked;
}

// The axes of the transformed tensors: the batch, the tile, its cell and last a channel.
typedef struct {
    Expr *items[MAX_RANK + 2];
    int count;
    Expr **tile, **cell, **channel;
} Axes;

Expr *data_at(Ctx *ctx, const Window *window, Expr *y, Expr *x) {
    Expr *from[] = {window->places[0], window->places[1], window->taps[0], window->taps[1]};
    Expr *to[] = {y, x, integer(ctx, 0), integer(ctx, 0)};
    return substitute(ctx, window->data, from, to, COUNT(from));
}

// A tile that overhangs the edge repeats it; that reaches only outputs which do not exist.
Expr *pixel_in_tile(Ctx *ctx, const Window *window, int axis, Expr *tile, int cell) {
    Expr *place = offset_by(ctx, scale_by(ctx, tile, window->methods[axis]->outputs), cell);
    return cell < TAPS
               ? place
               : minimum(ctx, place, offset_by(ctx, extent_of(window->places[axis]), TAPS - 2));
}

static Node *transform_data(Graph *graph, const Window *window, const Axes *axes) {
    Ctx *ctx = graph->ctx;
    int height = window->methods[0]->cells, width = window->methods[1]->cells;
    Expr *options[MOST_CELLS * MOST_CELLS] = {NULL};
    Grid grid = {{{NULL}}};
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            Expr *value = data_at(ctx, window, pixel_in_tile(ctx, window, 0, axes->tile[0], y),
                                  pixel_in_tile(ctx, window, 1, axes->tile[1], x));
            grid.cells[y][x] = window->pairs ? pair_as_number(ctx, window, value) : value;
        }
    }
    transform(ctx, window, &grid, true);
    for (int n = 0; n < height * width; n++)
        options[n] = grid.cells[n / width][n % width];
    Expr *cell = pick(ctx, *axes->cell, options, height * width);
    return add_compute(graph, axes->count, axes->items,
                       window->pairs ? number_as_pair(ctx, cell) : cell);
}

static Expr *transform_products(Ctx *ctx, const Window *window, Node *products, const Axes *axes) {
    const Method *down = window->methods[0], *across = window->methods[1];
    Expr *within[2], *rows[MOST_CELLS] = {NULL};
    for (int i = 0; i < 2; i++) {
        axes->tile[i] = divide_by(ctx, window->places[i], window->methods[i]->outputs);
        within[i] =
            binary(ctx, OP_MOD, window->places[i], integer(ctx, window->methods[i]->outputs));
    }
    Grid grid = {{{NULL}}};
    for (int n = 0; n < down->cells * across->cells; n++) {
        *axes->cell = integer(ctx, n);
        grid.cells[n / across->cells][n % across->cells] = load(ctx, products, axes->items);
    }
    transform(ctx, window, &grid, false);
    for (int y = 0; y < down->outputs; y++)
        rows[y] = pick(ctx, within[1], grid.cells[y], across->outputs);
    return pick(ctx, within[0], rows, down->outputs);
}

static const Role *role_in_method(Ctx *ctx, const Window *window, const char *noun,
                                  const char *step) {
    Role role = {noun, .action = format_string(
                           ctx, "Winograd's %s for a 3 x 3 convolution (tiles of %d x %d)", step,
                           window->methods[0]->outputs, window->methods[1]->outputs)};
    return COPY_ARRAY(ctx, Role, &role, 1);
}

// The output of `node`, from the three steps.
static Expr *sum_by_tiles(Graph *graph, const Node *node, const Window *window, Node *weights) {
    Ctx *ctx = graph->ctx;
    Axes axes = {.count = window->batch.count + 4};
    FOR_EACH (Expr, index, window->batch)
        axes.items[index_at] = index;
    axes.tile = &axes.items[window->batch.count];
    axes.cell = axes.tile + 2;
    axes.channel = axes.tile + 3;
    for (int i = 0; i < 2; i++)
        axes.tile[i] = new_index(ctx, "tile", count_tiles(ctx, window, i));
    *axes.cell = new_index(ctx, "cell", weights->shape[1]);
    *axes.channel = window->channel;
    Node *data = transform_data(graph, window, &axes);

    Expr *cell = load(ctx, data, axes.items);
    Expr *weight = load(ctx, weights, (Expr *[]){window->filter, *axes.cell, window->channel});
    Expr *term = rebuild(ctx, node->body, (Expr *[]){cell, weight, number(ctx, node->type, 0)});
    *axes.channel = window->filter;
    Node *products =
        add_reduction(graph, axes.count, axes.items, REDUCE_SUM, 1, &window->channel, term);
    data->role = role_in_method(ctx, window, "cells", "input transform");
    products->role = role_in_method(ctx, window, "products", "matrix products");
    merge_origins(ctx, data, node);
    merge_origins(ctx, products, node);
    if (!window->pairs)
        return transform_products(ctx, window, products, &axes);
    Expr *unscaled = unscale_cell(graph, window, *axes.cell, load(ctx, products, axes.items));
    products = add_compute(graph, axes.count, axes.items, unscaled);
    return unscale_output(ctx, window, transform_products(ctx, window, products, &axes));
}

// Each of these two gives NULL where the direct sum is the better one.

static Expr *sum_floats(Graph *graph, const Target *target, const Node *node, Window *window,
                        WindowTransform *taps) {
    if (node->is_whole || !choose_methods(target, window))
        return NULL;
    WinogradWeights weights = {.largest = find_largest_weights(graph->ctx, window, taps)};
    if (!weights.largest)
        return NULL;
    weights.transformed = transform_weights(graph, window, taps);
    Guard guard = guard_tiles(graph, window, &weights);
    return choose(graph->ctx, guard.is_safe, sum_by_tiles(graph, node, window, weights.transformed),
                  guard.direct);
}

static Expr *sum_pairs(Graph *graph, const Target *target, const Node *node, Window *window,
                       WindowTransform *taps) {
    window->pairs = bound_pairs(graph->ctx, window, taps);
    if (!window->pairs || !choose_methods(target, window))
        return NULL;
    return sum_by_tiles(graph, node, window, transform_weights(graph, window, taps));
}

static void try_winograd(Graph *graph, Node *node, void *target) {
    Window whole;
    WindowTransform taps;
    if (!match_window(graph->ctx, node, &whole) || !locate_taps(graph->ctx, &whole, &taps))
        return;
    Window window = whole;
    split_into_phases(graph->ctx, &window);
    Expr *output =
        (node->type == TYPE_F32 ? sum_floats : sum_pairs)(graph, target, node, &window, &taps);
    if (!output)
        return;
    node->body = is_dilated(&whole) ? join_phases(graph, &whole, &window, output) : output;
    Node *outputs = is_dilated(&whole) ? node->body->node : node;
    outputs->role = role_in_method(graph->ctx, &window, "outputs", "output transform");
    merge_origins(graph->ctx, outputs, node);
    node->reduction = REDUCE_NONE;
    node->inner.count = 0;
}

// Without vectors the transforms cost too much, and a small device cannot spare the larger weights.
void use_winograd(Graph *graph, const PassOptions *options) {
    if (!options->exact && options->target->vector_bytes && !options->target->saves_memory)
        rewrite_each_node(graph, try_winograd, (void *)options->target);
}
