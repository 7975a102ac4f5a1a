// A dense layer whose rows are counted at run time often has just one: a step of a decoder, or one
// request. A tile for many rows would wait on its few totals, and read memory as one stream. So the
// kernel holds a second path, on the same packed weights:
//
//   if rows == 1: 1 row x 8 vectors, from four panels at once
//   else:         6 rows x 2 vectors, a panel at a time
//
// Likewise a factor that arrives at run time, as the keys of an attention do, is packed for many
// rows, but one row reads it where it lies. And a kernel with one path for any number of rows gives
// its threads columns, since they cannot share one row.
#include "passes/schedule/choices.h"

enum { VECTORS_OF_ONE_ROW = 8 };
enum { FEWEST_UNPACKED_ELEMENTS = 1024 }; // in one matrix; a smaller copy is not worth a path
enum { FEWEST_PANELS_PER_THREAD = 4 };    // so that an odd one costs little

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

static bool may_have_one_row(Ctx *ctx, const Exprs *rows) {
    FOR_EACH (Expr, index, *rows)
        if (!may_well_be_one(ctx, extent_of(index)))
            return false;
    return rows->count <= 2; // a batch and a length
}

void add_path_for_one_row(const Site *site, Schedule *schedule) {
    Ctx *ctx = site->ctx;
    const Tile *tile = &schedule->tile;
    if (!schedule->panel_vectors || !tile->row || site->rounds.count ||
        site->target->saves_memory || 2 * tile->vectors > VECTORS_OF_ONE_ROW)
        return;
    Exprs rows = find_row_loops(ctx, schedule->nest, tile->lane);
    if (!has_expr(&rows, tile->row) || !may_have_one_row(ctx, &rows))
        return;
    Nest *nest = copy_nest(ctx, schedule->nest);
    Expr *is_one_row = boolean(ctx, true);
    FOR_EACH (Expr, index, rows) {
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

static Expr *with_all_set_to(Ctx *ctx, Expr *expr, const Exprs *variables, int value) {
    FOR_EACH (Expr, variable, *variables)
        if (!is_constant(variable))
            expr = substitute(ctx, expr, &variable, &(Expr *){integer(ctx, value)}, 1);
    return expr;
}

// In self-attention with no past, one row meets just one key.
static bool is_large_for_one_row(Ctx *ctx, const Nest *nest, Expr *lane, Expr *row_count) {
    Exprs symbols = {0};
    collect(ctx, row_count, OP_VAR, &symbols);
    Expr *elements = multiply(ctx, extent_of(lane), count_rounds(ctx, &nest->inner));
    return likely_value(with_all_set_to(ctx, elements, &symbols, 1)) >= FEWEST_UNPACKED_ELEMENTS;
}

void skip_packing_for_one_row(const Site *site, const Nest *unpacked, Schedule *schedule) {
    Ctx *ctx = site->ctx;
    Expr *lane = schedule->tile.lane;
    if (!schedule->packers.count || schedule->packs_weights || schedule->tile.folds ||
        is_block_sum(unpacked->reduction, unpacked->term))
        return;
    Exprs rows = find_row_loops(ctx, unpacked, lane);
    if (rows.count != 1)
        return;
    // A group's first block has one row only if there are no more.
    Expr *row_count = with_all_set_to(ctx, extent_of(rows.items[0]), &site->rounds, 0);
    if (row_count->uses & ~USES_SYMBOL || !may_well_be_one(ctx, row_count) ||
        !is_large_for_one_row(ctx, unpacked, lane, row_count))
        return;
    Nest *nest = copy_nest(ctx, unpacked);
    replace_index(ctx, nest, rows.items[0], integer(ctx, 0), NULL, 0);
    Site in_place = *site;
    in_place.reads_in_place = true;
    schedule->for_one_row = choose_schedule(&in_place, nest);
    schedule->is_one_row = binary(ctx, OP_EQ, row_count, integer(ctx, 1));
    FOR_EACH (Schedule, packer, schedule->packers)
        packer->is_skipped = schedule->is_one_row;
}

void give_threads_columns(const Site *site, Schedule *schedule) {
    Ctx *ctx = site->ctx;
    const Exprs *levels = &schedule->levels;
    Expr *lane = schedule->tile.lane;
    if (schedule->for_one_row || schedule->split_level < 0 || !has_expr(levels, lane))
        return;
    Exprs rows = find_row_loops(ctx, schedule->nest, lane);
    if (!has_expr(&rows, levels->items[schedule->split_level]) || !may_have_one_row(ctx, &rows))
        return;
    Segments panels = segments_of_level(ctx, &schedule->tile, lane);
    if (count_steps(ctx, &panels)->range.lo >= (int64_t)FEWEST_PANELS_PER_THREAD * site->threads)
        schedule->split_level = position_in(levels->items, levels->count, lane);
}
