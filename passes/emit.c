// Writes the loops of a scheduled nest. The innermost is a tile: a copy of the nest's scalar code
// for each row and vector, side by side, so that equal reads become one.
#include "ir/limits.h"
#include "passes/lowering.h"
#include "passes/summation.h"

enum { NEAR_LINES = 32 };
enum { MOST_INLINE_EPILOGUE = 192, MOST_IF_SCALAR = 32 }; // operations, over a whole tile

typedef struct {
    Ctx *ctx;
    Step *step;
    const Nest *nest;
    const Schedule *schedule;
    Summation summation;
    int split_level;
    // Where the loops that are open have got to.
    Expr *starts[2 * MAX_RANK]; // of each level
    Segment rows, vectors;
    Expr *visit;    // how many tiles have met the current panel before this one
    int64_t visits; // and how many will
} Emitter;

static Segments segments_of(const Emitter *emitter, Expr *index) {
    const Schedule *schedule = emitter->schedule;
    if (index == schedule->lane)
        return segments_of_lanes(emitter->ctx, extent_of(index), schedule->lanes,
                                 schedule->vectors);
    return segments_of_rows(emitter->ctx, extent_of(index),
                            index == schedule->row ? schedule->rows : 1);
}

static Strand strand_at(const Emitter *emitter, int vector) {
    int lanes = emitter->schedule->lanes;
    bool is_last = vector == emitter->vectors.size - 1;
    return new_strand(emitter->ctx, lanes,
                      is_last ? emitter->vectors.count : integer(emitter->ctx, lanes));
}

// `expr` for one row of the tile, with the lanes' index at `across` past the tile's start.
static Expr *instance(const Emitter *emitter, Expr *expr, Expr *row, Expr *across) {
    Ctx *ctx = emitter->ctx;
    const Schedule *schedule = emitter->schedule;
    Expr *indices[2 * MAX_RANK + 1], *values[2 * MAX_RANK + 1];
    int count = 0;
    const Exprs *inner = &emitter->nest->inner;
    expr = substitute(ctx, expr, inner->items, emitter->summation.positions.items, inner->count);
    FOR_EACH (Expr, index, schedule->levels) {
        if (index == schedule->lane)
            continue;
        indices[count] = index;
        values[count++] = index == schedule->row ? add(ctx, emitter->starts[index_at], row)
                                                 : emitter->starts[index_at];
    }
    if (schedule->lane && across) {
        indices[count] = schedule->lane;
        values[count++] = add(ctx, emitter->vectors.start, across);
    }
    return substitute(ctx, expr, indices, values, count);
}

static Expr *vector_instance(const Emitter *emitter, Expr *expr, Expr *row, int vector,
                             Strand *strand) {
    Expr *across = offset_by(emitter->ctx, strand->lane, (int64_t)vector * strand->lanes);
    Expr *widened = widen(emitter->ctx, strand, instance(emitter, expr, row, across));
    return splat(emitter->ctx, widened, strand->lanes);
}

static Expr *accumulate(const Emitter *emitter, Expr *total, Expr *row, int vector) {
    Ctx *ctx = emitter->ctx;
    const Nest *nest = emitter->nest;
    Strand strand = strand_at(emitter, vector);
    Expr *next, *const *factors = nest->term->operands;
    bool is_fused =
        nest->term->op == OP_DOT ||
        (nest->term->op == OP_MUL && is_float_type(total->type) && emitter->step->target->has_fma);
    if (nest->reduction == REDUCE_SUM && is_fused)
        next = (nest->term->op == OP_DOT ? dot_product : multiply_add)(
            ctx, vector_instance(emitter, factors[0], row, vector, &strand),
            vector_instance(emitter, factors[1], row, vector, &strand), total);
    else
        next = reduction_step(ctx, nest->reduction, total,
                              vector_instance(emitter, nest->term, row, vector, &strand));
    if (!emitter->schedule->folds || is_integer(strand.count, strand.lanes))
        return next;
    Expr *count = splat(ctx, cast(ctx, TYPE_I32, strand.count), strand.lanes);
    return choose(ctx, less(ctx, iota(ctx, TYPE_I32, strand.lanes), count), next, total);
}

// The totals of a tile are in rows of the schedule's full width.
static void emit_row_step(const Emitter *emitter, Expr **totals, int row, Block *block) {
    for (int vector = 0; vector < emitter->vectors.size; vector++) {
        Expr *total = totals[row * emitter->schedule->vectors + vector];
        add_statement(emitter->ctx, block, STMT_ASSIGN, total,
                      accumulate(emitter, total, integer(emitter->ctx, row), vector));
    }
}

// Each read of the data is followed by all its uses, so that it needs a register only briefly.
static void emit_sliding_steps(const Emitter *emitter, Expr **totals, Block *block) {
    Ctx *ctx = emitter->ctx;
    Expr *tap = emitter->nest->inner.items[emitter->nest->inner.count - 1];
    int slide = emitter->schedule->slide, taps = (int)tap->range.hi + 1;
    Nest fixed = *emitter->nest;
    Emitter at_tap = *emitter;
    at_tap.nest = &fixed;
    for (int place = 0; place < (emitter->rows.size - 1) * slide + taps; place++) {
        for (int row = 0; row < emitter->rows.size; row++) {
            Expr *value = integer(ctx, place - row * slide);
            if (value->value.i < 0 || value->value.i >= taps)
                continue;
            fixed.term = substitute(ctx, emitter->nest->term, &tap, &value, 1);
            emit_row_step(&at_tap, totals, row, block);
        }
    }
}

static void emit_step(const Emitter *emitter, Expr **totals, Block *block) {
    if (emitter->schedule->slide)
        emit_sliding_steps(emitter, totals, block);
    for (int row = 0; !emitter->schedule->slide && row < emitter->rows.size; row++)
        emit_row_step(emitter, totals, row, block);
}

// The first tiles that meet a panel each fetch their share of the next one. Weights that are used
// once are fetched just ahead of their use.
static void emit_prefetch(const Emitter *emitter, Block *block) {
    Ctx *ctx = emitter->ctx;
    const Exprs *inner = &emitter->nest->inner;
    Expr *weights = emitter->schedule->weights, *zero = integer(ctx, 0);
    int64_t line = LINE_BYTES / type_size(weights->type), steps = most_rounds(inner);
    int64_t width = (int64_t)emitter->schedule->vectors * emitter->schedule->lanes;
    int64_t lines = (width + line - 1) / line,
            share = (lines + emitter->visits - 1) / emitter->visits;
    Expr *here = weights->operands[0], *panel = here;
    Expr *step = minimum(ctx, emitter->visit, integer(ctx, (lines - 1) / share));
    FOR_EACH (Expr, index, *inner) {
        panel = substitute(ctx, panel, &index, &zero, 1);
        step = add(ctx, scale_by(ctx, step, index->range.hi + 1), index);
    }
    Expr *first = add(ctx, offset_by(ctx, panel, steps * width), scale_by(ctx, step, share * line));
    if (emitter->visits == 1)
        first = offset_by(ctx, here, NEAR_LINES * line);
    first = instance(emitter, first, zero, zero);
    for (int64_t i = 0; i < share; i++)
        add_statement(ctx, block, STMT_PREFETCH,
                      read_lanes(ctx, weights->buffer, offset_by(ctx, first, i * line), 1,
                                 integer(ctx, 1), 1),
                      NULL);
}

static Expr **start_totals(const Emitter *emitter, int vectors, Block *block) {
    Ctx *ctx = emitter->ctx;
    const Schedule *schedule = emitter->schedule;
    Type type = emitter->nest->total->type;
    Expr *identity =
        splat(ctx, reduction_identity(ctx, emitter->nest->reduction, type), schedule->lanes);
    Expr **totals = NEW_ARRAY(ctx, Expr *, emitter->rows.size * schedule->vectors);
    for (int i = 0; i < emitter->rows.size * schedule->vectors; i++) {
        if (i % schedule->vectors >= vectors)
            continue;
        totals[i] = new_variable(ctx, "total", type, schedule->lanes);
        add_statement(ctx, block, STMT_ASSIGN, totals[i], identity);
    }
    return totals;
}

static void emit_steps_along_lanes(const Emitter *outer, Expr **totals, Block *block) {
    Ctx *ctx = outer->ctx;
    Emitter emitter = *outer;
    Segments segments = segments_of(outer, outer->schedule->lane);
    for (int i = 0; i < segments.count; i++) {
        Expr *round = new_index(ctx, "k", segments.items[i].steps);
        emitter.vectors = segments.items[i];
        emitter.vectors.start =
            add(ctx, emitter.vectors.start, scale_by(ctx, round, emitter.vectors.width));
        emit_step(&emitter, totals, add_loop(ctx, block, round, false));
    }
}

// The loops of the summation from the one at `depth` inwards.
static void emit_sum_loops(const Emitter *emitter, int depth, Expr **totals, Block *block) {
    Ctx *ctx = emitter->ctx;
    const Schedule *schedule = emitter->schedule;
    bool is_last_in_tile = schedule->folds || schedule->slide;
    if (depth == emitter->summation.loops.count - is_last_in_tile) {
        if (schedule->weights && !schedule->slide)
            emit_prefetch(emitter, block);
        (schedule->folds ? emit_steps_along_lanes : emit_step)(emitter, totals, block);
        return;
    }
    SumLoop loop = emitter->summation.loops.items[depth];
    block = add_loop(ctx, block, loop.index, false);
    int vectors = schedule->folds ? schedule->vectors : emitter->vectors.size;
    Expr **subtotals = loop.has_subtotals ? start_totals(emitter, vectors, block) : totals;
    emit_sum_loops(emitter, depth + 1, subtotals, block);
    for (int i = 0; loop.has_subtotals && i < emitter->rows.size * schedule->vectors; i++)
        if (totals[i])
            add_statement(ctx, block, STMT_ASSIGN, totals[i], add(ctx, totals[i], subtotals[i]));
}

// `expr` in the nth round of the unrolled loops.
static Expr *unrolled_at(Ctx *ctx, const Exprs *unrolled, int64_t n, Expr *expr) {
    Expr *values[MAX_RANK];
    FOR_EACH (Expr, index, *unrolled) {
        values[index_at] = integer(ctx, n % (index->range.hi + 1));
        n /= index->range.hi + 1;
    }
    return substitute(ctx, expr, unrolled->items, values, unrolled->count);
}

static void emit_store(const Emitter *emitter, Expr *row, int vector, Expr *total, Block *block) {
    Ctx *ctx = emitter->ctx;
    const Nest *nest = emitter->nest;
    Strand strand = strand_at(emitter, vector);
    if (total)
        bind_vector(ctx, &strand, nest->total, total);
    for (int64_t n = 0; n < most_rounds(&nest->unrolled); n++) {
        Expr *target = unrolled_at(ctx, &nest->unrolled, n, nest->target);
        Expr *value = unrolled_at(ctx, &nest->unrolled, n, nest->value);
        target = vector_instance(emitter, target, row, vector, &strand);
        add_statement(ctx, block, STMT_STORE, target,
                      vector_instance(emitter, value, row, vector, &strand));
    }
}

// A long epilogue would crowd the totals out of their registers, so it runs as a loop over rows.
static void emit_epilogue_loop(const Emitter *emitter, Expr **totals, Block *block) {
    Ctx *ctx = emitter->ctx;
    int lanes = emitter->schedule->lanes, vectors = emitter->schedule->vectors;
    Buffer *parked = new_buffer(ctx, BUFFER_STACK, totals[0]->type,
                                (int64_t)emitter->schedule->rows * vectors * lanes, "tile");
    parked->index = emitter->step->stack.count;
    PUSH(ctx, emitter->step->stack, parked);
    Expr *count = integer(ctx, lanes),
         *row = new_index(ctx, "row", integer(ctx, emitter->rows.size));
    for (int i = 0; i < emitter->rows.size * vectors; i++)
        if (totals[i])
            add_statement(
                ctx, block, STMT_STORE,
                read_lanes(ctx, parked, integer(ctx, (int64_t)i * lanes), 1, count, lanes),
                totals[i]);
    block = add_loop(ctx, block, row, false);
    for (int vector = 0; vector < emitter->vectors.size; vector++) {
        Expr *at = scale_by(ctx, offset_by(ctx, scale_by(ctx, row, vectors), vector), lanes);
        emit_store(emitter, row, vector, read_lanes(ctx, parked, at, 1, count, lanes), block);
    }
}

static void emit_tile(const Emitter *emitter, Block *block) {
    Ctx *ctx = emitter->ctx;
    Expr **totals = NULL;
    if (emitter->nest->reduction) {
        totals = start_totals(emitter, emitter->vectors.size, block);
        emit_sum_loops(emitter, 0, totals, block);
        int work = count_operations(ctx, emitter->nest->value) * emitter->rows.size *
                   emitter->vectors.size;
        int most = emitter->step->target->vector_bytes ? MOST_INLINE_EPILOGUE : MOST_IF_SCALAR;
        if (emitter->rows.size > 1 && work > most) {
            emit_epilogue_loop(emitter, totals, block);
            return;
        }
    }
    for (int row = 0; row < emitter->rows.size; row++)
        for (int vector = 0; vector < emitter->vectors.size; vector++)
            emit_store(emitter, integer(ctx, row), vector,
                       totals ? totals[row * emitter->schedule->vectors + vector] : NULL, block);
}

static Expr *fold_totals(Ctx *ctx, Reduction reduction, Expr *const *totals, int count) {
    if (count == 1)
        return totals[0];
    return reduction_step(ctx, reduction, fold_totals(ctx, reduction, totals, count / 2),
                          fold_totals(ctx, reduction, totals + count / 2, count - count / 2));
}

// The lanes run along the reduction itself, and are folded into one value at its end.
static void emit_folding_tile(Emitter *emitter, Block *block) {
    Ctx *ctx = emitter->ctx;
    const Nest *nest = emitter->nest;
    int vectors = emitter->schedule->vectors;
    Expr **totals = start_totals(emitter, vectors, block);
    emit_sum_loops(emitter, 0, totals, block);
    for (int row = 0; row < emitter->rows.size; row++) {
        Expr *total = fold_totals(ctx, nest->reduction, totals + (ptrdiff_t)row * vectors, vectors);
        for (int half = total->lanes / 2; half > 0; half /= 2)
            total = reduction_step(ctx, nest->reduction, take_lanes(ctx, total, 0, half),
                                   take_lanes(ctx, total, half, half));
        Expr *value = instance(emitter, nest->value, integer(ctx, row), NULL);
        add_statement(ctx, block, STMT_STORE,
                      instance(emitter, nest->target, integer(ctx, row), NULL),
                      substitute(ctx, value, &nest->total, &total, 1));
    }
}

static Expr *count_steps(Ctx *ctx, const Segments *segments) {
    Expr *steps = integer(ctx, 0);
    for (int i = 0; i < segments->count; i++)
        steps = add(ctx, steps, segments->items[i].steps);
    return steps;
}

static void emit_level(const Emitter *outer, int level, Block *block) {
    Ctx *ctx = outer->ctx;
    const Schedule *schedule = outer->schedule;
    Emitter *emitter = COPY_ARRAY(ctx, Emitter, outer, 1);
    if (level == schedule->levels.count) {
        if (schedule->folds)
            emit_folding_tile(emitter, block);
        else
            emit_tile(emitter, block);
        return;
    }
    Expr *index = schedule->levels.items[level], *earlier = integer(ctx, 0);
    Segments segments = segments_of(emitter, index);
    int64_t steps = count_steps(ctx, &segments)->range.hi;
    for (int i = 0; i < segments.count; i++) {
        Segment segment = segments.items[i];
        Expr *round;
        Block *body = open_loop(emitter->step, block, segment.steps, level == emitter->split_level,
                                i, &round);
        emitter->starts[level] = segment.start =
            add(ctx, segment.start, scale_by(ctx, round, segment.width));
        emitter->visit = add(ctx, scale_by(ctx, outer->visit, steps), add(ctx, earlier, round));
        emitter->visits = outer->visits < INT32_MAX / steps ? outer->visits * steps : INT32_MAX;
        if (index == schedule->row)
            emitter->rows = segment;
        if (index == schedule->lane) {
            emitter->vectors = segment;
            emitter->visit = integer(ctx, 0);
            emitter->visits = 1;
        }
        emit_level(emitter, level + 1, body);
        earlier = add(ctx, earlier, segment.steps);
    }
}

void emit_nest(Step *step, const Nest *nest, const Schedule *schedule, Block *block) {
    Ctx *ctx = step->lowering->ctx;
    Segment single = {.start = integer(ctx, 0), .size = 1, .count = integer(ctx, 1)};
    Emitter emitter = {
        ctx,        step, nest, schedule, .rows = single, .vectors = single, .visit = single.start,
        .visits = 1};
    emitter.summation =
        plan_summation(ctx, nest, schedule->folds ? schedule->vectors * schedule->lanes : 1);
    if (schedule->folds) {
        Schedule *within_run = COPY_ARRAY(ctx, Schedule, schedule, 1);
        within_run->lane = emitter.summation.loops.items[emitter.summation.loops.count - 1].index;
        emitter.schedule = within_run;
    }
    Exprs steps = {0};
    FOR_EACH (Expr, index, schedule->levels) {
        Segments segments = segments_of(&emitter, index);
        PUSH(ctx, steps, count_steps(ctx, &segments));
    }
    emitter.split_level = level_to_split(step, steps.items, steps.count);
    if (step->may_split && emitter.split_level < 0) {
        Expr *round;
        block = open_loop(step, block, integer(ctx, 1), true, 0, &round);
    }
    emit_level(&emitter, 0, block);
}
