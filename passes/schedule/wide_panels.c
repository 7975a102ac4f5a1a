// Narrow weights that meet many rows are widened a panel at a time, into scratch:
//
//   for each panel:
//       for k: wide[k, 0..16] = f32(w[panel, k, 0..16]) * scale
//       for each tile of rows: ... wide[k, 0..16] ...
#include "ir/target/stand_ins.h"
#include "passes/schedule/choices.h"
#include "passes/schedule/storage.h"

// A decoding of one operation hides among the multiply-adds. One of a few is not worth turning the
// loops round for, so counts only for weights that are walked a panel at a time anyway.
enum { FREE_OPERATIONS = 1, CHEAP_OPERATIONS = 4, FEW_ROWS = 8 };

static bool reads_constants_alone(Ctx *ctx, Expr *factor) {
    Exprs reads = {0};
    collect(ctx, factor, OP_READ, &reads);
    FOR_EACH (Expr, read, reads)
        if (read->buffer->kind != BUFFER_CONSTANT)
            return false;
    return !(factor->uses & (USES_SYMBOL | USES_LOCAL));
}

static bool has_fixed_extents(const Exprs *indices) {
    FOR_EACH (Expr, index, *indices)
        if (!is_constant(extent_of(index)))
            return false;
    return true;
}

static int count_decoding(const Site *site, Expr *factor) {
    Exprs operations = operations_in(site->ctx, factor);
    int count = operations.count;
    FOR_EACH (Expr, operation, operations)
        count += operations_in_stand_in(site->target, operation);
    return count;
}

Expr *factor_to_widen(const Site *site, const Nest *nest, const Tile *tile) {
    Ctx *ctx = site->ctx;
    if (!site->target || !site->target->vector_bytes || site->target->saves_memory || !tile->lane ||
        tile->folds || tile->slide || !nest->factors.count ||
        is_block_sum(nest->reduction, nest->term))
        return NULL;
    Expr *factor = panel_factor(ctx, nest, tile);
    int operations = factor && is_float_type(factor->type) ? count_decoding(site, factor) : 0;
    if (operations <= FREE_OPERATIONS || !reads_constants_alone(ctx, factor))
        return NULL;
    Exprs own = indices_of(ctx, factor), rows = indices_not_in(ctx, &nest->outer, factor);
    if (indices_not_in(ctx, &nest->inner, factor).count || !has_fixed_extents(&nest->inner) ||
        !is_constant(extent_of(tile->lane)) || rounds_at_bounds(&rows) <= FEW_ROWS)
        return NULL;
    bool is_large = !site->rounds.count && !stays_in_cache(site, likely_rounds(&own), factor->type);
    return is_large || operations > CHEAP_OPERATIONS ? factor : NULL;
}

void widen_panels(const Site *site, Schedule *schedule) {
    Ctx *ctx = site->ctx;
    const Tile *tile = &schedule->tile;
    Expr *factor = factor_to_widen(site, schedule->nest, tile);
    if (!factor)
        return;
    int64_t width = (int64_t)tile->vectors * tile->lanes;
    Expr *step = integer(ctx, 0);
    FOR_EACH (Expr, index, schedule->nest->inner)
        step = add(ctx, multiply(ctx, step, extent_of(index)), index);
    Expr *offset =
        add(ctx, scale_by(ctx, step, width), binary(ctx, OP_MOD, tile->lane, integer(ctx, width)));

    int64_t count = most_rounds(&schedule->nest->inner) * width;
    bool is_shared = !is_false(site->is_threaded) || site->rounds.count;
    if (is_shared)
        offset = add(ctx, offset, scale_by(ctx, site->part, count));
    Expr *size = integer(ctx, is_shared ? count * site->threads : count);
    Buffer *scratch =
        new_dense_buffer(ctx, BUFFER_WORKSPACE, factor->type, &(Exprs){&size, 1, 1}, NULL);
    schedule->narrow_panel = factor;
    schedule->wide_panel = read_lanes(ctx, scratch, offset, 1, integer(ctx, 1), 1);

    Nest *nest = copy_nest(ctx, schedule->nest);
    Expr *other = nest->factors.items[nest->factors.items[0] == factor];
    set_term(nest, multiply(ctx, other, schedule->wide_panel));
    schedule->nest = nest;
    put_panel_outside(ctx, nest, tile, factor, &schedule->levels);
    schedule->panel_levels = indices_in(ctx, &schedule->levels, factor).count;
    complete_schedule(site, schedule);
}
