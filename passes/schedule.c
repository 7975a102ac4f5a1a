// Orders and merges the loops of a flat nest, around the tile that tile.c chooses.
#include "ir/affine.h"
#include "passes/lowering.h"

static bool is_exempt(const Step *step, const Nest *nest, Expr *read) {
    return is_in_factor(step->lowering->ctx, nest, read) && is_packed_now(step, read);
}

typedef struct {
    const Step *step;
    const Nest *nest;
    Expr *major, *minor, *merged;
} Merger;

// Packed weights take whatever order the loops have, so they alone need not be contiguous.
static Expr *merge_read(Ctx *ctx, Expr *expr, void *state) {
    Merger *merger = state;
    if (expr->op != OP_READ)
        return expr;
    Expr *pair[] = {merger->major, merger->minor}, *period = extent_of(merger->minor);
    if (is_exempt(merger->step, merger->nest, expr) &&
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
static bool try_to_merge(const Step *step, Nest *nest, Expr *major, Expr *minor) {
    Ctx *ctx = step->lowering->ctx;
    if (extent_of(major)->range.lo < 0 && extent_of(minor)->range.lo < 0)
        return false;
    Expr *merged = new_index(ctx, "i", multiply(ctx, extent_of(major), extent_of(minor)));
    Merger merger = {step, nest, major, minor, merged};
    Exprs roots = nest_roots(ctx, nest);
    FOR_EACH (Expr, root, roots) {
        Expr *rewritten = rewrite(ctx, root, USES_MEMORY, merge_read, &merger);
        if (mentions(ctx, rewritten, major) || mentions(ctx, rewritten, minor))
            return false;
        roots.items[root_at] = rewritten;
    }
    nest->term = nest->term ? roots.items[0] : NULL;
    nest->value = roots.items[roots.count - 2];
    nest->target = roots.items[roots.count - 1];
    replace_index(ctx, nest, major, major, NULL, 0);
    replace_index(ctx, nest, minor, minor, &merged, 1);
    return true;
}

static void merge_loops(const Step *step, Nest *nest, const Exprs *loops) {
    for (int i = loops->count - 1; i > 0; i--)
        try_to_merge(step, nest, loops->items[i - 1], loops->items[i]);
}

// The read that decides the order of the inner loops: the largest that will not be repacked.
static Expr *leading_read(const Step *step, const Nest *nest) {
    Exprs reads = {0};
    collect(step->lowering->ctx, nest->term, OP_READ, &reads);
    Expr *leader = NULL;
    FOR_EACH (Expr, read, reads)
        if (!is_exempt(step, nest, read) &&
            (!leader || read->buffer->count > leader->buffer->count))
            leader = read;
    return leader;
}

// The factor that lanes run across and rows share, as the weights of a matmul.
static Expr *panel_factor(Ctx *ctx, const Nest *nest, const Schedule *schedule) {
    for (int side = 0; nest->term && is_contraction(nest->reduction, nest->term) && side < 2;
         side++) {
        Expr *factor = nest->term->operands[side], *other = nest->term->operands[1 - side];
        if (mentions(ctx, factor, schedule->lane) && !mentions(ctx, other, schedule->lane))
            return factor;
    }
    return NULL;
}

// A factor too large to stay in the cache is walked once: each panel meets all the rows in turn.
static void keep_panel_outside(const Step *step, const Nest *nest, Schedule *schedule) {
    Ctx *ctx = step->lowering->ctx;
    Expr *factor = panel_factor(ctx, nest, schedule);
    if (!factor)
        return;
    Exprs own = indices_of(ctx, factor);
    if (most_rounds(&own) <= step->target->l2_bytes / 8 / type_size(factor->type))
        return;
    FOR_EACH (Expr, index, nest->outer)
        if (index != schedule->row && !mentions(ctx, factor, index))
            move_to_end(&schedule->levels, index);
    if (schedule->row && !mentions(ctx, factor, schedule->row))
        move_to_end(&schedule->levels, schedule->row);
}

// A read that jumps from lane to lane, as in a transpose, uses its cache lines up before moving on.
static void follow_jumping_read(Ctx *ctx, const Nest *nest, Schedule *schedule) {
    Exprs reads = nest_reads(ctx, nest, OP_READ);
    FOR_EACH (Expr, read, reads) {
        if (typical_stride(ctx, read->operands[0], schedule->lane) < 16)
            continue;
        FOR_EACH (Expr, index, nest->outer)
            if (typical_stride(ctx, read->operands[0], index) == 1)
                move_to_end(&schedule->levels, index);
    }
}

// With all its values written out, an index no longer picks, and its formulas share their work.
static void unroll_pickers(Ctx *ctx, Nest *nest) {
    Exprs pickers = find_pickers(ctx, nest->value);
    FOR_EACH (Expr, index, pickers) {
        if (nest->reduction || position_in(nest->outer.items, nest->outer.count, index) < 0 ||
            !is_constant(extent_of(index)) ||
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

Schedule schedule_nest(Step *step, Nest *nest) {
    Ctx *ctx = step->lowering->ctx;
    unroll_pickers(ctx, nest);
    if (is_contraction(nest->reduction, nest->term) && step->target->has_fma)
        nest->value = rewrite(ctx, nest->value, USES_LOCAL, fuse_scaled_total, nest->total);
    sort_by_stride(ctx, &nest->outer, nest->target->operands[0]);
    merge_loops(step, nest, &nest->outer);
    Expr *leader = nest->term ? leading_read(step, nest) : NULL;
    if (leader)
        sort_by_stride(ctx, &nest->inner, leader->operands[0]);
    merge_loops(step, nest, &nest->inner);

    Schedule schedule = {
        .levels = copy_nest(ctx, nest)->outer, .lanes = 1, .vectors = 1, .rows = 1};
    choose_tile(step, nest, &schedule);
    move_to_end(&schedule.levels, schedule.row);
    move_to_end(&schedule.levels, schedule.lane);
    if (schedule.lane && !nest->reduction)
        follow_jumping_read(ctx, nest, &schedule);
    if (schedule.lane && !schedule.folds)
        keep_panel_outside(step, nest, &schedule);
    pack_operands(step, nest, &schedule);
    return schedule;
}
