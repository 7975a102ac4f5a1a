#include "passes/analysis/segments.h"

static void add_segment(Segments *segments, Segment segment) {
    if (segment.steps->range.hi > 0)
        segments->items[segments->count++] = segment;
}

// Covers as much of [start, extent) as whole steps do, and returns where they end.
static Expr *add_whole_steps(Ctx *ctx, Segments *segments, Expr *start, Expr *rest, int size,
                             int lanes) {
    int width = size * lanes;
    Expr *steps = divide_by(ctx, rest, width);
    add_segment(segments, (Segment){start, steps, size, width, integer(ctx, lanes), NULL});
    return add(ctx, start, scale_by(ctx, steps, width));
}

static Expr *left_over(Ctx *ctx, Expr *extent, int width) {
    return binary(ctx, OP_MOD, extent, integer(ctx, width));
}

Segments segments_of_lanes(Ctx *ctx, Expr *extent, int lanes, int vectors) {
    Segments segments = {.count = 0};
    extent = maximum(ctx, extent, integer(ctx, 0));
    Expr *start = add_whole_steps(ctx, &segments, integer(ctx, 0), extent, vectors, lanes);
    Expr *rest = left_over(ctx, extent, vectors * lanes);
    if (is_constant(rest)) {
        int size = (int)(rest->value.i + lanes - 1) / lanes;
        Expr *count = offset_by(ctx, rest, (int64_t)(1 - size) * lanes);
        add_segment(&segments,
                    (Segment){start, integer(ctx, size > 0), size, size * lanes, count, NULL});
        return segments;
    }
    start = add_whole_steps(ctx, &segments, start, rest, 1, lanes);
    Expr *count = left_over(ctx, extent, lanes);
    add_segment(&segments,
                (Segment){start, minimum(ctx, count, integer(ctx, 1)), 1, lanes, count, NULL});
    return segments;
}

Segments overlapping_segments(Ctx *ctx, Expr *extent, int lanes, int vectors) {
    Segments segments = {.count = 0};
    Expr *zero = integer(ctx, 0), *start = zero, *rest = extent = maximum(ctx, extent, zero);
    if (vectors > 1) {
        start = add_whole_steps(ctx, &segments, zero, extent, vectors, lanes);
        rest = left_over(ctx, extent, vectors * lanes);
    }
    Expr *is_short = less(ctx, extent, integer(ctx, lanes));
    Expr *steps =
        choose(ctx, is_short, zero, divide_by(ctx, offset_by(ctx, rest, lanes - 1), lanes));
    add_segment(&segments, (Segment){start, steps, 1, lanes, integer(ctx, lanes),
                                     offset_by(ctx, extent, -lanes)});
    steps = choose(ctx, is_short, minimum(ctx, extent, integer(ctx, 1)), zero);
    add_segment(&segments, (Segment){zero, steps, 1, lanes, left_over(ctx, extent, lanes), NULL});
    return segments;
}

static Segments share_rows_evenly(Ctx *ctx, int64_t total, int rows) {
    Segments segments = {.count = 0};
    int64_t tiles = (total + rows - 1) / rows;
    int fewer = (int)(total / tiles);
    Expr *in_fuller = integer(ctx, total % tiles * (fewer + 1));
    Expr *start = add_whole_steps(ctx, &segments, integer(ctx, 0), in_fuller, fewer + 1, 1);
    add_whole_steps(ctx, &segments, start, subtract(ctx, integer(ctx, total), start), fewer, 1);
    return segments;
}

// A single row takes about as long as two thirds of a tile, which waits on no result. So what is
// left goes in steps of that size, along with the last whole step if fewer single rows remain then:
// with 6 rows to a tile, 20 are 6 + 6 + 4 + 4.
static Segments cover_open_rows(Ctx *ctx, Expr *extent, int rows) {
    Segments segments = {.count = 0};
    int fewer = (2 * rows + 2) / 3;
    Expr *rest = left_over(ctx, extent, rows);
    if (fewer < rows) {
        Expr *longer = offset_by(ctx, rest, rows);
        Expr *gains = less(ctx, left_over(ctx, longer, fewer), left_over(ctx, rest, fewer));
        rest = choose(ctx, binary(ctx, OP_AND, gains, less_or_equal(ctx, longer, extent)), longer,
                      rest);
    }
    Expr *whole = maximum(ctx, subtract(ctx, extent, rest), integer(ctx, 0));
    Expr *start = add_whole_steps(ctx, &segments, integer(ctx, 0), whole, rows, 1);
    if (fewer < rows) {
        start = add_whole_steps(ctx, &segments, start, rest, fewer, 1);
        rest = left_over(ctx, rest, fewer);
    }
    add_whole_steps(ctx, &segments, start, rest, 1, 1);
    return segments;
}

Segments segments_of_rows(Ctx *ctx, Expr *extent, int rows) {
    extent = maximum(ctx, extent, integer(ctx, 0));
    return is_constant(extent) && extent->value.i > 0
               ? share_rows_evenly(ctx, extent->value.i, rows)
               : cover_open_rows(ctx, extent, rows);
}

Expr *count_steps(Ctx *ctx, const Segments *segments) {
    Expr *steps = integer(ctx, 0);
    for (int i = 0; i < segments->count; i++)
        steps = add(ctx, steps, segments->items[i].steps);
    return steps;
}

Segment segment_at(Ctx *ctx, Segment segment, Expr *step) {
    segment.start = add(ctx, segment.start, scale_by(ctx, step, segment.width));
    if (segment.latest_start)
        segment.start = minimum(ctx, segment.start, segment.latest_start);
    return segment;
}

Expr *lanes_in_use(Ctx *ctx, const Segment *segment, int vector, int lanes) {
    return vector == segment->size - 1 ? segment->count : integer(ctx, lanes);
}
