// Winograd's method mixes all the pixels of a tile, so a huge one would drown its neighbours, and a
// NaN would spread. The guard lists the tiles where that could matter, and sums those directly:
//
//   peaks[pixel]  = the largest magnitude over the channels, each weighed by its weights
//   unsafe tiles  = those whose largest peak is huge, or far above the largest of some window
//   direct[n]     = the plain convolution of the nth unsafe tile
#include "ir/base/limits.h"
#include "ir/expr/meanings.h"
#include "ir/graph/builder.h"
#include "passes/analysis/nest.h"
#include "passes/graph/winograd.h"

#include <math.h>

// Magnitudes are compared as the bits of floats, which sort as integers do, with NaN above all.
enum {
    ONE_DOUBLING = 1 << 23,
    LARGEST_SPREAD = 6 * ONE_DOUBLING,            // 64 times
    LARGEST_PEAK = (127 + 96) * ONE_DOUBLING - 1, // below 2^96, no sum of a tile overflows
};

// A channel with tiny weights still counts so much that its transform cannot overflow unseen.
static const float SMALLEST_SCALE = 0x1p-24F;

static const Meaning largest_peak = {
    "largest safe peak",
    .text =
        "The bits of the last float below 2^96. Up to there no sum of a Winograd tile overflows."};
static const Meaning largest_spread = {
    "largest safe spread",
    .text =
        "6 in a float's exponent. Where a tile has a value over 64 times the largest in one of its "
        "windows, Winograd's method would drown that window, so it is summed directly."};

static const Role scales_role = {"channel scales", .action = "the largest weight of each channel"};
static const Role peaks_role = {"peaks",
                                .action = "Winograd's guard: the largest magnitude at each pixel"};
static const Role listing_role = {
    "listed tiles",
    .action = "Winograd's guard: a list of the tiles whose values lie too far apart"};
static const Role numbers_role = {"tile numbers", .action = "each tile's place in that list"};
static const Role count_role = {"tile count", .action = "the length of that list"};
static const Role direct_role = {
    "direct sums",
    "Winograd's guard: a plain convolution of the listed tiles, which are usually none", true};

static Node *with_role(Node *node, const Role *role) {
    node->role = role;
    return node;
}

// A tile, as its place in the batch and then along the two axes.
typedef struct {
    Expr *items[MAX_RANK + 2];
    int count;
} Coordinates;

static Coordinates in_batch(const Window *window, Expr *y, Expr *x) {
    Coordinates at = {.count = 0};
    FOR_EACH (Expr, index, window->batch)
        at.items[at.count++] = index;
    at.items[at.count++] = y;
    at.items[at.count++] = x;
    return at;
}

static Expr *load_in_batch(Ctx *ctx, const Window *window, Node *tensor, Expr *y, Expr *x) {
    return load(ctx, tensor, in_batch(window, y, x).items);
}

// The largest magnitude among the weights of each channel.
static Node *add_channel_scales(Graph *graph, const Window *window,
                                const WinogradWeights *weights) {
    int64_t channels = size_of(window->channel);
    float *scales = NEW_ARRAY(graph->ctx, float, channels);
    for (int64_t channel = 0; channel < channels; channel++)
        scales[channel] = fmaxf(weights->largest[channel], SMALLEST_SCALE);
    return with_role(add_const(graph, TYPE_F32, 1, &channels, scales), &scales_role);
}

static Node *add_pixel_peaks(Graph *graph, const Window *window, Node *scales) {
    Ctx *ctx = graph->ctx;
    Expr *y = new_index(ctx, "y", offset_by(ctx, extent_of(window->places[0]), TAPS - 1));
    Expr *x = new_index(ctx, "x", offset_by(ctx, extent_of(window->places[1]), TAPS - 1));
    Expr *weighed = multiply(ctx, data_at(ctx, window, y, x), load(ctx, scales, &window->channel));
    Expr *magnitude = bitcast(ctx, TYPE_I32, unary(ctx, OP_ABS, weighed));
    Coordinates at = in_batch(window, y, x);
    return with_role(
        add_reduction(graph, at.count, at.items, REDUCE_MAX, 1, &window->channel, magnitude),
        &peaks_role);
}

// The place of an output in a tile. A tile that overhangs the edge repeats the last one.
static Expr *place_in_tile(Ctx *ctx, const Window *window, int axis, Expr *tile, Expr *within) {
    Expr *place = add(ctx, scale_by(ctx, tile, window->methods[axis]->outputs), within);
    return minimum(ctx, place, offset_by(ctx, extent_of(window->places[axis]), -1));
}

static Expr *is_output(Ctx *ctx, const Window *window, int axis, Expr *tile, int within) {
    Expr *place = offset_by(ctx, scale_by(ctx, tile, window->methods[axis]->outputs), within);
    return within ? less(ctx, place, extent_of(window->places[axis])) : boolean(ctx, true);
}

// The largest peak in the window of a tile's output. Neighbours share the columns of theirs.
static Expr *window_peak(Ctx *ctx, const Window *window, Node *pixel_peaks, Expr *const *tile,
                         int y, int x) {
    Expr *peak = NULL;
    for (int across = 0; across < TAPS; across++) {
        Expr *column = NULL;
        for (int down = 0; down < TAPS; down++) {
            Expr *pixel = load_in_batch(ctx, window, pixel_peaks,
                                        pixel_in_tile(ctx, window, 0, tile[0], y + down),
                                        pixel_in_tile(ctx, window, 1, tile[1], x + across));
            column = column ? maximum(ctx, column, pixel) : pixel;
        }
        peak = peak ? maximum(ctx, peak, column) : column;
    }
    return peak;
}

static Expr *is_unsafe(Ctx *ctx, const Window *window, Node *pixel_peaks, Expr *const *tile) {
    Expr *largest = NULL, *smallest = NULL;
    for (int y = 0; y < window->methods[0]->outputs; y++) {
        for (int x = 0; x < window->methods[1]->outputs; x++) {
            Expr *peak = window_peak(ctx, window, pixel_peaks, tile, y, x);
            Expr *exists = binary(ctx, OP_AND, is_output(ctx, window, 0, tile[0], y),
                                  is_output(ctx, window, 1, tile[1], x));
            peak = largest ? choose(ctx, exists, peak, largest) : peak;
            largest = largest ? maximum(ctx, largest, peak) : peak;
            smallest = smallest ? minimum(ctx, smallest, peak) : peak;
        }
    }
    Expr *spread = subtract(ctx, largest, smallest);
    Expr *most = explained(ctx, number(ctx, TYPE_I32, LARGEST_PEAK), largest_peak);
    Expr *is_huge = less(ctx, most, largest);
    Expr *widest = explained(ctx, number(ctx, TYPE_I32, LARGEST_SPREAD), largest_spread);
    return binary(ctx, OP_OR, is_huge, less(ctx, widest, spread));
}

typedef struct {
    Expr *capacity; // all the tiles
    Expr *count;
    Node *coordinates; // [capacity, coordinate] of the unsafe tiles
    Node *numbers;     // for each tile, its place in the list, or -1
} UnsafeTiles;

static Expr *clamp_to_list(Ctx *ctx, const UnsafeTiles *list, Expr *number) {
    return clamp_index(ctx, number, list->capacity);
}

static UnsafeTiles list_unsafe_tiles(Graph *graph, const Window *window, Node *pixel_peaks) {
    Ctx *ctx = graph->ctx;
    Expr *tile[2], *shape[MAX_RANK + 2];
    for (int axis = 0; axis < 2; axis++)
        tile[axis] = new_index(ctx, "tile", count_tiles(ctx, window, axis));
    Coordinates at = in_batch(window, tile[0], tile[1]);
    for (int i = 0; i < at.count; i++)
        shape[i] = is_constant(at.items[i]) ? integer(ctx, 1) : extent_of(at.items[i]);
    UnsafeTiles list = {.capacity = product(ctx, shape, at.count)};
    list.coordinates =
        add_buffer(graph, TYPE_I64, 2, (Expr *[]){list.capacity, integer(ctx, at.count)});
    list.coordinates->role = &listing_role;
    list.numbers = with_role(add_buffer(graph, TYPE_I64, at.count, shape), &numbers_role);
    Node *total = with_role(add_buffer(graph, TYPE_I64, 0, NULL), &count_role);

    Block statements = {0}, *block = &statements;
    Expr *count = new_variable(ctx, "count", TYPE_I64, 1);
    add_statement(ctx, block, STMT_ASSIGN, count, integer(ctx, 0));
    for (int i = 0; i < at.count; i++)
        block = add_loop(ctx, block, at.items[i], false);
    Expr *number = load(ctx, list.numbers, at.items);
    Stmt *test =
        add_statement(ctx, block, STMT_IF, NULL, is_unsafe(ctx, window, pixel_peaks, tile));
    for (int i = 0; i < at.count; i++) {
        Expr *entry[] = {clamp_to_list(ctx, &list, count), integer(ctx, i)};
        add_statement(ctx, &test->body, STMT_STORE, load(ctx, list.coordinates, entry),
                      at.items[i]);
    }
    add_statement(ctx, &test->body, STMT_STORE, number, count);
    add_statement(ctx, &test->body, STMT_ASSIGN, count, offset_by(ctx, count, 1));
    add_statement(ctx, &test->otherwise, STMT_STORE, number, integer(ctx, -1));
    add_statement(ctx, &statements, STMT_STORE, load(ctx, total, NULL), count);
    add_kernel(graph, statements);
    total->writers.items[0]->role = &listing_role;

    Expr *counted = clamp_index(ctx, load(ctx, total, NULL), offset_by(ctx, list.capacity, 1));
    list.count = name_size(graph, "unsafe_tiles", counted, (Range){0, list.capacity->range.hi});
    return list;
}

// A buffer of [capacity, y, x, filter], filled for the tiles in the list.
static Node *sum_directly(Graph *graph, const Window *window, const UnsafeTiles *list) {
    Ctx *ctx = graph->ctx;
    Expr *entry = new_index(ctx, "entry", list->count), *within[2];
    Coordinates from = in_batch(window, window->places[0], window->places[1]), to = from;
    for (int i = 0; i < from.count; i++) {
        int axis = i - window->batch.count; // negative in the batch
        Expr *listed = load(ctx, list->coordinates, (Expr *[]){entry, integer(ctx, i)});
        if (axis < 0) {
            to.items[i] = clamp_index(ctx, listed, extent_of(from.items[i]));
            continue;
        }
        within[axis] = new_index(ctx, "within", integer(ctx, window->methods[axis]->outputs));
        Expr *tile = clamp_index(ctx, listed, count_tiles(ctx, window, axis));
        to.items[i] = place_in_tile(ctx, window, axis, tile, within[axis]);
    }
    Expr *data = substitute(ctx, window->data, from.items, to.items, from.count);
    Expr *axes[] = {entry, within[0], within[1], window->filter};
    Expr *inner[] = {window->channel, window->taps[0], window->taps[1]};
    Node *sums = add_reduction(graph, COUNT(axes), axes, REDUCE_SUM, COUNT(inner), inner,
                               multiply(ctx, data, window->weights));

    Expr *shape[] = {list->capacity, sums->shape[1], sums->shape[2], sums->shape[3]};
    Node *direct = add_buffer(graph, TYPE_F32, COUNT(shape), shape);
    direct->role = sums->role = &direct_role;
    add_write(graph, direct, 0, NULL, sums);
    return direct;
}

Guard guard_tiles(Graph *graph, const Window *window, const WinogradWeights *weights) {
    Ctx *ctx = graph->ctx;
    Node *pixel_peaks = add_pixel_peaks(graph, window, add_channel_scales(graph, window, weights));
    UnsafeTiles list = list_unsafe_tiles(graph, window, pixel_peaks);
    Node *direct = sum_directly(graph, window, &list);

    Expr *tile[2], *within[2];
    for (int axis = 0; axis < 2; axis++) {
        Expr *outputs = integer(ctx, window->methods[axis]->outputs);
        tile[axis] = binary(ctx, OP_FLOORDIV, window->places[axis], outputs);
        within[axis] = binary(ctx, OP_MOD, window->places[axis], outputs);
    }
    // Safe tiles all load the first entry, which stays in the cache, and then ignore it.
    Expr *number = load_in_batch(ctx, window, list.numbers, tile[0], tile[1]);
    Expr *at[] = {clamp_to_list(ctx, &list, number), within[0], within[1], window->filter};
    return (Guard){less(ctx, number, integer(ctx, 0)), load(ctx, direct, at)};
}
