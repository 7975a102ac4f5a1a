// Sorts and merges the loops of a flat nest, and orders them around its tile:
//
//   for j < 8, i < 4: y[8i + j] = -x[8i + j]    becomes    for n < 32: y[n] = -x[n]
#include "ir/expr/affine.h"
#include "passes/analysis/state_reads.h"
#include "passes/schedule/choices.h"

enum { SHORTEST_JUMP = 16 }; // in elements: a line of floats

typedef struct {
    const Site *site;
    const Nest *nest;
    Expr *major, *minor, *merged;
} Merger;

// Packed weights take whatever order the loops have, so they alone need not be contiguous.
static Expr *merge_read(Ctx *ctx, Expr *expr, void *state) {
    Merger *merger = state;
    if (expr->op != OP_READ)
        return expr;
    Expr *pair[] = {merger->major, merger->minor}, *period = extent_of(merger->minor);
    if (when_packable(merger->site, merger->nest, expr) == PACK_WHEN_COMPILED &&
        mentions(ctx, expr, pair[0]) == mentions(ctx, expr, pair[1])) {
        Expr *values[] = {binary(ctx, OP_FLOORDIV, merger->merged, period),
                          binary(ctx, OP_MOD, merger->merged, period)};
        return substitute(ctx, expr, pair, values, 2);
    }
    Expr *major = stride_of(ctx, expr->operands[0], pair[0]);
    Expr *minor = stride_of(ctx, expr->operands[0], pair[1]);
    if (!major || !minor || major != multiply(ctx, minor, period))
        return expr;
    Expr *rest = subtract(ctx, expr->operands[0],
                          add(ctx, multiply(ctx, major, pair[0]), multiply(ctx, minor, pair[1])));
    return read_lanes(ctx, expr->buffer, add(ctx, rest, multiply(ctx, minor, merger->merged)), 1,
                      expr->operands[1], 1);
}

// Two loops become one if every address runs on from the end of one to the start of the next.
static bool try_to_merge(const Site *site, Nest *nest, Expr *major, Expr *minor) {
    Ctx *ctx = site->ctx;
    Expr *sharer = find_sharer_of_state(ctx, nest);
    if (is_constant(extent_of(major)) != is_constant(extent_of(minor)) &&
        (major == sharer || minor == sharer))
        return false;
    if (extent_of(major)->range.lo < 0 && extent_of(minor)->range.lo < 0)
        return false;
    Expr *merged = new_index(ctx, "i", multiply(ctx, extent_of(major), extent_of(minor)));
    Merger merger = {site, nest, major, minor, merged};
    Exprs roots = nest_roots(ctx, nest);
    FOR_EACH (Expr, root, roots) {
        Expr *rewritten = rewrite(ctx, root, USES_MEMORY, merge_read, &merger);
        if (mentions(ctx, rewritten, major) || mentions(ctx, rewritten, minor))
            return false;
        roots.items[root_at] = rewritten;
    }
    if (nest->term)
        set_term(nest, roots.items[0]);
    nest->value = roots.items[roots.count - 2];
    nest->target = roots.items[roots.count - 1];
    replace_index(ctx, nest, major, major, NULL, 0);
    replace_index(ctx, nest, minor, minor, &merged, 1);
    return true;
}

static void merge_loops(const Site *site, Nest *nest, const Exprs *loops) {
    for (int i = loops->count - 1; i > 0; i--)
        try_to_merge(site, nest, loops->items[i - 1], loops->items[i]);
}

// The read that decides the order of the inner loops: the largest that will not be repacked.
static Expr *leading_read(const Site *site, const Nest *nest) {
    Exprs reads = {0};
    collect(site->ctx, nest->term, OP_READ, &reads);
    Expr *leader = NULL;
    FOR_EACH (Expr, read, reads)
        if (when_packable(site, nest, read) != PACK_WHEN_COMPILED &&
            (!leader || read->buffer->count > leader->buffer->count))
            leader = read;
    return leader;
}

Expr *panel_factor(Ctx *ctx, const Nest *nest, const Tile *tile) {
    FOR_EACH (Expr, factor, nest->factors)
        if (mentions(ctx, factor, tile->lane) &&
            !mentions(ctx, nest->factors.items[1 - factor_at], tile->lane))
            return factor;
    return NULL;
}

void put_panel_outside(Ctx *ctx, const Nest *nest, const Tile *tile, Expr *factor, Exprs *levels) {
    FOR_EACH (Expr, index, nest->outer)
        if (index != tile->row && !mentions(ctx, factor, index))
            move_to_end(levels, index);
    if (tile->row && !mentions(ctx, factor, tile->row))
        move_to_end(levels, tile->row);
}

// A factor too large to stay in the cache is walked once.
static void keep_panel_outside(const Site *site, const Nest *nest, const Tile *tile,
                               Exprs *levels) {
    Ctx *ctx = site->ctx;
    Expr *factor = panel_factor(ctx, nest, tile);
    if (!factor)
        return;
    Exprs own = indices_of(ctx, factor);
    if (!stays_in_cache(site, likely_rounds(&own), factor->type))
        put_panel_outside(ctx, nest, tile, factor, levels);
}

// What jumps from lane to lane, as in a transpose, uses its cache lines up before moving on.
static void follow_jumps(Ctx *ctx, const Nest *nest, const Tile *tile, Exprs *levels) {
    Exprs reads = nest_reads(ctx, nest, OP_READ);
    PUSH(ctx, reads, nest->target);
    FOR_EACH (Expr, read, reads) {
        if (typical_stride(ctx, read->operands[0], tile->lane) < SHORTEST_JUMP)
            continue;
        FOR_EACH (Expr, index, nest->outer)
            if (typical_stride(ctx, read->operands[0], index) == 1)
                move_to_end(levels, index);
    }
}

// With all its values written out, an index no longer picks, and its formulas share their work.
static void unroll_pickers(Ctx *ctx, Nest *nest) {
    Exprs pickers = find_pickers(ctx, nest->value);
    FOR_EACH (Expr, index, pickers) {
        if (nest->reduction || !has_expr(&nest->outer, index) || !is_constant(extent_of(index)) ||
            most_rounds(&nest->unrolled) * (index->range.hi + 1) > MOST_FORMULAS)
            continue;
        PUSH(ctx, nest->unrolled, index);
        replace_index(ctx, nest, index, index, NULL, 0);
    }
}

static Expr *fuse_scaled_total(Ctx *ctx, Expr *expr, void *total) {
    for (int side = 0; expr->op == OP_ADD && is_float_type(expr->type) && side < 2; side++) {
        Expr *scaled = expr->operands[side];
        if (scaled->op == OP_MUL && position_in(scaled->operands, 2, total) >= 0)
            return multiply_add(ctx, scaled->operands[0], scaled->operands[1],
                                expr->operands[1 - side]);
    }
    return expr;
}

Nest *arrange_loops(const Site *site, const Nest *given) {
    Ctx *ctx = site->ctx;
    Nest *nest = copy_nest(ctx, given);
    unroll_pickers(ctx, nest);
    if (nest->factors.count && has_fma(site->target))
        nest->value = rewrite(ctx, nest->value, USES_LOCAL, fuse_scaled_total, nest->total);
    sort_by_stride(ctx, &nest->outer, nest->target->operands[0]);
    merge_loops(site, nest, &nest->outer);
    Expr *leader = nest->term ? leading_read(site, nest) : NULL;
    if (leader)
        sort_by_stride(ctx, &nest->inner, leader->operands[0]);
    merge_loops(site, nest, &nest->inner);
    return nest;
}

Exprs order_levels(const Site *site, const Nest *nest, const Tile *tile) {
    Exprs levels = copy_nest(site->ctx, nest)->outer;
    if (!tile->depth)
        move_to_end(&levels, tile->row);
    move_to_end(&levels, tile->lane);
    if (tile->lane && !nest->reduction)
        follow_jumps(site->ctx, nest, tile, &levels);
    if (tile->lane && !tile->folds && site->target && !site->target->saves_memory)
        keep_panel_outside(site, nest, tile, &levels);
    return levels;
}

// Both then start at one address, and the stores stay above what is still to be read. Going
// forwards, they would have to end at one, and a chain of layers would creep down through memory.
void run_away_from_source(const Site *site, Nest *nest, Schedule *schedule) {
    Ctx *ctx = site->ctx;
    const Tile *tile = &schedule->tile;
    const Buffer *target = nest->target->buffer;
    if (!site->target || !site->target->saves_memory || site->rounds.count || !nest->term ||
        !schedule->levels.count || schedule->streamed || target->kind != BUFFER_WORKSPACE)
        return;
    Expr *index = schedule->levels.items[0];
    if (index == tile->lane || (index == tile->row && tile->slide) ||
        !is_constant(extent_of(index)))
        return;
    Exprs reads = {0};
    collect(ctx, nest->term, OP_READ, &reads);
    FOR_EACH (Expr, read, reads)
        schedule->runs_backwards |= read->buffer->kind == BUFFER_WORKSPACE &&
                                    read->buffer->count <= target->count &&
                                    mentions(ctx, read, index);
    if (schedule->runs_backwards)
        replace_index(ctx, nest, index, subtract(ctx, integer(ctx, index->range.hi), index), &index,
                      1);
}
