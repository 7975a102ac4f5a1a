// Writes the outer loops of a scheduled nest. Each level becomes one loop for each of its segments,
// so 9 rows and 20 columns, in tiles of 5 x 16, are:
//
//   rows 0..4:  a tile of 5 x 16;  a tile of 5 x 4
//   rows 5..8:  a tile of 4 x 16;  a tile of 4 x 4
#include "passes/lower/tiles.h"

OpenLoop open_loop(const Lowering *lowering, Block *block, Expr *steps, bool is_split, int turn) {
    Ctx *ctx = lowering->ctx;
    Expr *first = integer(ctx, 0);
    if (is_split) {
        int threads = lowering->storage.threads;
        Expr *part = lowering->storage.part;
        if (turn % 2)
            part = subtract(ctx, integer(ctx, threads - 1), part);
        first = divide_by(ctx, multiply(ctx, steps, part), threads);
        Expr *end = divide_by(ctx, multiply(ctx, steps, offset_by(ctx, part, 1)), threads);
        steps = subtract(ctx, end, first);
    }
    Expr *index = new_index(ctx, "i", steps);
    Expr *round = add(ctx, first, index);
    return (OpenLoop){add_loop(ctx, block, index, false), round};
}

Expr *at_cursor(const Cursor *cursor, Expr *expr, Expr *row, Expr *across) {
    Ctx *ctx = cursor->ctx;
    const Schedule *schedule = cursor->schedule;
    const Tile *tile = &schedule->tile;
    const Exprs *inner = &schedule->nest->inner;
    expr = substitute(ctx, expr, inner->items, schedule->summation.positions.items, inner->count);

    Expr *indices[2 * MAX_RANK + 1], *values[2 * MAX_RANK + 1];
    int count = 0;
    FOR_EACH (Expr, index, schedule->levels) {
        if (index == tile->lane)
            continue;
        Expr *start = cursor->starts[index_at];
        indices[count] = index;
        values[count++] = index == tile->row ? add(ctx, start, row) : start;
    }
    if (tile->lane && across) {
        indices[count] = tile->lane;
        values[count++] = add(ctx, cursor->vectors.start, across);
    }
    return substitute(ctx, expr, indices, values, count);
}

// A step across the lanes meets a new panel. Each step of a loop within that visits the same one.
static void count_visits(Cursor *cursor, const Expr *index, Expr *step, Expr *steps) {
    Ctx *ctx = cursor->ctx;
    if (index == cursor->schedule->tile.lane) {
        cursor->visit = integer(ctx, 0);
        cursor->visits = integer(ctx, 1);
        return;
    }
    cursor->visit = add(ctx, multiply(ctx, cursor->visit, steps), step);
    cursor->visits = multiply(ctx, cursor->visits, steps);
}

static void emit_level(Cursor *outer, int level, Block *block) {
    Ctx *ctx = outer->ctx;
    const Schedule *schedule = outer->schedule;
    if (schedule->wide_panel && level == schedule->panel_levels)
        emit_wide_panel(outer, block);
    if (level == schedule->levels.count) {
        emit_tile(outer, block);
        return;
    }
    Expr *index = schedule->levels.items[level];
    Segments segments = segments_of_level(ctx, &schedule->tile, index);
    Expr *steps = count_steps(ctx, &segments);
    Expr *earlier_steps = integer(ctx, 0);
    for (int i = 0; i < segments.count; i++) {
        bool is_split = level == schedule->split_level;
        OpenLoop loop = open_loop(outer->lowering, block, segments.items[i].steps, is_split, i);
        Segment segment = segment_at(ctx, segments.items[i], loop.round);

        Cursor cursor = *outer;
        cursor.starts[level] = segment.start;
        if (index == schedule->tile.row)
            cursor.rows = segment;
        if (index == schedule->tile.lane)
            cursor.vectors = segment;
        count_visits(&cursor, index, add(ctx, earlier_steps, loop.round), steps);
        emit_level(&cursor, level + 1, loop.body);
        earlier_steps = add(ctx, earlier_steps, segment.steps);
    }
}

void emit_nest(const Lowering *lowering, Draft *draft, const Schedule *schedule, Block *block) {
    Ctx *ctx = lowering->ctx;
    if (schedule->is_skipped)
        block = &add_statement(ctx, block, STMT_IF, NULL, schedule->is_skipped)->otherwise;
    if (schedule->for_one_row) {
        Stmt *choice = add_statement(ctx, block, STMT_IF, NULL, schedule->is_one_row);
        emit_nest(lowering, draft, schedule->for_one_row, &choice->body);
        block = &choice->otherwise;
    }
    Segment single = {.start = integer(ctx, 0), .size = 1, .count = integer(ctx, 1)};
    Cursor cursor = {ctx,
                     lowering,
                     draft,
                     schedule,
                     .rows = single,
                     .vectors = single,
                     .visits = integer(ctx, 1),
                     .visit = integer(ctx, 0)};
    if (!is_false(schedule->is_threaded) &&
        schedule->split_level < 0) // one of the threads does it all
        block = open_loop(lowering, block, integer(ctx, 1), true, 0).body;
    emit_level(&cursor, 0, block);
}
