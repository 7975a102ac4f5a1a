// Makes the choices of a schedule in turn, and says what was chosen.
#include "ir/expr/affine.h"
#include "passes/analysis/state_reads.h"
#include "passes/schedule/choices.h"

// A longer epilogue would crowd the totals out of their registers.
enum { LONGEST_VECTOR_EPILOGUE = 192, LONGEST_SCALAR_EPILOGUE = 32 };

Segments segments_of_level(Ctx *ctx, const Tile *tile, Expr *index) {
    if (index == tile->lane && tile->overlaps)
        return overlapping_segments(ctx, extent_of(index), tile->lanes, tile->vectors);
    if (index == tile->lane)
        return segments_of_lanes(ctx, extent_of(index), tile->lanes, tile->vectors);
    return segments_of_rows(ctx, extent_of(index), index == tile->row ? tile->rows : 1);
}

// Row by row, each store would meet another line of the cache, and perhaps all of them in one set.
static bool has_columns_in_result(const Site *site, const Nest *nest, const Tile *tile) {
    if (!nest->factors.count || tile->rows == 1 || tile->lanes == 1 || tile->folds ||
        site->target->saves_memory)
        return false;
    Expr *offset = nest->target->operands[0], *per_row = stride_of(site->ctx, offset, tile->row);
    return per_row && is_integer(per_row, 1) && stride_of(site->ctx, offset, tile->lane) &&
           typical_stride(site->ctx, offset, tile->lane) > tile->rows;
}

// Without mask registers, a part of a vector is slow to store, and a window's few taps do not hide
// that. Doing some results twice is safe if no result is made from what lay in its own place.
static bool may_repeat_lanes(const Site *site, const Schedule *schedule) {
    const Tile *tile = &schedule->tile;
    if (!site->target || !tile->slide || tile->lanes == 1 || is_constant(extent_of(tile->lane)) ||
        site->target->has_mask_registers || site->target->saves_memory)
        return false;
    if (schedule->split_level >= 0 && schedule->levels.items[schedule->split_level] == tile->lane)
        return false;
    Exprs reads = nest_reads(site->ctx, schedule->nest, OP_READ);
    FOR_EACH (Expr, read, reads)
        if (mentions(site->ctx, read, tile->lane) &&
            (!mentions(site->ctx, read, tile->tap) ||
             !stride_of(site->ctx, read->operands[0], tile->lane)))
            return false;
    return true;
}

static bool fills_padded_rows(Ctx *ctx, const Nest *nest, const Tile *tile) {
    if (tile->lanes == 1 || tile->lanes > ROW_PADDING || tile->folds || tile->shuffles ||
        extent_of(tile->lane) != nest->target->buffer->padded_row)
        return false;
    Expr *stride = stride_of(ctx, nest->target->operands[0], tile->lane);
    return stride && is_integer(stride, 1);
}

void complete_schedule(const Site *site, Schedule *schedule) {
    Ctx *ctx = site->ctx;
    Tile *tile = &schedule->tile;
    schedule->summation =
        plan_summation(ctx, schedule->nest, tile->folds ? tile->vectors * tile->lanes : 1);
    if (tile->folds)
        tile->lane = schedule->summation.loops.items[schedule->summation.loops.count - 1].index;

    bool has_vectors = site->target && site->target->vector_bytes;
    schedule->longest_inline_epilogue =
        has_vectors ? LONGEST_VECTOR_EPILOGUE : LONGEST_SCALAR_EPILOGUE;
    schedule->stores_by_columns = has_vectors && has_columns_in_result(site, schedule->nest, tile);
    schedule->stores_past_rows = fills_padded_rows(ctx, schedule->nest, tile);

    const Exprs *candidates = order_for_threads(site, schedule);
    Exprs steps = {0};
    FOR_EACH (Expr, index, *candidates) {
        Segments segments = segments_of_level(ctx, tile, index);
        PUSH(ctx, steps, count_steps(ctx, &segments));
    }
    schedule->is_threaded = site->is_threaded;
    int split = level_to_split(site, &steps);
    schedule->split_level = split < 0 ? -1
                                      : position_in(schedule->levels.items, schedule->levels.count,
                                                    candidates->items[split]);
}

Schedule *choose_schedule(const Site *site, const Nest *nest) {
    Schedule *schedule = NEW(site->ctx, Schedule);
    Nest *arranged = arrange_loops(site, nest);
    schedule->nest = arranged;
    schedule->tile =
        site->target ? choose_tile_in_family(site, arranged) : choose_interpreted_tile(arranged);
    if (schedule->tile.slide)
        move_to_end(&arranged->inner, schedule->tile.tap);
    schedule->levels = order_levels(site, arranged, &schedule->tile);
    const Nest *unpacked = copy_nest(site->ctx, arranged);
    pack_factors(site, arranged, schedule);
    if (site->target && site->target->vector_bytes && !schedule->tile.folds)
        schedule->state_read = find_panels_across(site->ctx, arranged, schedule->tile.lane);
    run_away_from_source(site, arranged, schedule);
    complete_schedule(site, schedule);
    add_path_for_one_row(site, schedule);
    skip_packing_for_one_row(site, unpacked, schedule);
    give_threads_columns(site, schedule);
    widen_panels(site, schedule);
    split_bytes(site, schedule);
    schedule->tile.overlaps = may_repeat_lanes(site, schedule);
    return schedule;
}

static bool is_cascade(const Summation *summation) {
    for (int i = 0; i < summation->loops.count; i++)
        if (summation->loops.items[i].has_subtotals)
            return true;
    return false;
}

void describe_schedule(Text *text, const Schedule *schedule) {
    const Tile *tile = &schedule->tile;
    if (tile->rows > 1)
        print(text, "%d rows x ", tile->rows);
    if (tile->lanes == 1)
        print(text, "%d %s", tile->vectors, tile->vectors > 1 ? "scalars" : "scalar");
    else if (tile->vectors == 1)
        print(text, "%d lanes", tile->lanes);
    else
        print(text, "%d vectors of %d lanes", tile->vectors, tile->lanes);
    if (tile->folds)
        print(text, " along the reduction");
    if (tile->depth)
        print(text, ", %d terms to a step", tile->depth);
    if (schedule->runs_backwards)
        print(text, ", backwards");
    if (tile->interleaves)
        print(text, ", interleaved");
    if (tile->shuffles)
        print(text, ", shuffled");
    if (tile->slide)
        print(text, ", sliding");
    if (tile->overlaps)
        print(text, ", overlapping at the end");
    if (schedule->nest->unrolled.count)
        print(text, ", %d formulas at once", (int)most_rounds(&schedule->nest->unrolled));
    if (is_cascade(&schedule->summation))
        print(text, ", cascade");
    if (schedule->packs_weights)
        print(text, ", packed weights");
    if (schedule->streamed && !tile->slide)
        print(text, ", prefetched");
    if (schedule->panel_vectors && schedule->panel_vectors < tile->vectors)
        print(text, " in %d streams", tile->vectors / schedule->panel_vectors);
    if (schedule->wide_panel)
        print(text, ", widened by panels");
    if (schedule->for_one_row && schedule->packs_weights)
        print(text, ", %d vectors for one row", schedule->for_one_row->tile.vectors);
    if (schedule->packers.count)
        print(text, ", packed operand%s",
              schedule->packers.items[0]->is_skipped ? " but for one row" : "");
}
