// A dense layer whose rows are counted at run time often has just one: a step of a decoder, or one
// request. A tile for many rows would wait on its few totals, and read memory as one stream. So the
// kernel holds a second path, on the same packed weights:
//
//   if rows == 1: 1 row x 8 vectors, from four panels at once
//   else:         6 rows x 2 vectors, a panel at a time
#include "passes/schedule/choices.h"

enum { VECTORS_OF_ONE_ROW = 8 };

// Not a size that strides, windows or data have made, as of an image, which is hardly ever 1.
static bool may_well_be_one(Ctx *ctx, Expr *extent) {
    Exprs parts = {0};
    collect(ctx, extent, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts)
        if (part->op == OP_FLOORDIV || (part->op == OP_VAR && part->var->definition))
            return false;
    return !is_constant(extent) && extent->range.lo <= 1 && !extent->needs_data;
}

// The loops that meet the same weights again.
static Exprs find_row_loops(Ctx *ctx, const Nest *nest, Expr *lane) {
    FOR_EACH (Expr, factor, nest->factors)
        if (mentions(ctx, factor, lane) && !mentions(ctx, nest->factors.items[1 - factor_at], lane))
            return indices_not_in(ctx, &nest->outer, factor);
    return (Exprs){0};
}

void add_path_for_one_row(const Site *site, Schedule *schedule) {
    Ctx *ctx = site->ctx;
    const Tile *tile = &schedule->tile;
    if (!schedule->panel_vectors || !tile->row || site->rounds.count ||
        site->target->saves_memory || 2 * tile->vectors > VECTORS_OF_ONE_ROW)
        return;
    Exprs rows = find_row_loops(ctx, schedule->nest, tile->lane);
    if (!has_expr(&rows, tile->row) || rows.count > 2) // more than a batch and a length
        return;
    Nest *nest = copy_nest(ctx, schedule->nest);
    Expr *is_one_row = boolean(ctx, true);
    FOR_EACH (Expr, index, rows) {
        if (!may_well_be_one(ctx, extent_of(index)))
            return;
        is_one_row =
            binary(ctx, OP_AND, is_one_row, binary(ctx, OP_EQ, extent_of(index), integer(ctx, 1)));
        replace_index(ctx, nest, index, integer(ctx, 0), NULL, 0);
    }
    Schedule *path = NEW(ctx, Schedule);
    path->nest = nest;
    path->tile = (Tile){.lane = tile->lane,
                        .lanes = tile->lanes,
                        .vectors = VECTORS_OF_ONE_ROW / tile->vectors * tile->vectors,
                        .rows = 1};
    path->levels = order_levels(site, nest, &path->tile);
    complete_schedule(site, path);
    schedule->for_one_row = path;
    schedule->is_one_row = is_one_row;
}
