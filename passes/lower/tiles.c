// Writes a tile: a copy of the nest's scalar code for each row and vector, side by side. For
// y[i, j] = relu(sum(k: a[i, k] * b[k, j])), with 2 rows x 1 vector of 8 lanes:
//
//   total0 = 0; total1 = 0
//   for k:
//       total0 += a[i, k] * b[k, j..j+8]
//       total1 += a[i + 1, k] * b[k, j..j+8]
//   y[i, j..j+8] = relu(total0); y[i + 1, j..j+8] = relu(total1)
//
// The two reads of `b` are one expression, so sharing them takes no further work.
#include "passes/lower/tiles.h"
#include "ir/target/architecture.h"
#include "passes/analysis/widen.h"

// A variable for each row and vector.
typedef struct {
    Expr **items;
    int rows, vectors;
} Totals;

static Expr *total_at(const Totals *totals, int row, int vector) {
    return totals->items[row * totals->vectors + vector];
}

static Totals start_totals(const Cursor *cursor, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Nest *nest = cursor->schedule->nest;
    const Tile *tile = &cursor->schedule->tile;
    Totals totals = {.rows = cursor->rows.size,
                     .vectors = tile->folds ? tile->vectors : cursor->vectors.size};
    totals.items = NEW_ARRAY(ctx, Expr *, totals.rows * totals.vectors);
    Type type = nest->total->type;
    Expr *identity = splat(ctx, reduction_identity(ctx, nest->reduction, type), tile->lanes);
    for (int i = 0; i < totals.rows * totals.vectors; i++) {
        totals.items[i] = new_variable(ctx, "total", type, tile->lanes);
        add_statement(ctx, block, STMT_ASSIGN, totals.items[i], identity);
    }
    return totals;
}

// One vector of one row.
typedef struct {
    Expr *row;
    int vector;
    Strand strand;
} Cell;

static Cell cell_at(const Cursor *cursor, Expr *row, int vector) {
    int lanes = cursor->schedule->tile.lanes;
    Expr *in_use = lanes_in_use(cursor->ctx, &cursor->vectors, vector, lanes);
    return (Cell){row, vector, new_strand(cursor->ctx, lanes, in_use)};
}

static Expr *in_cell(const Cursor *cursor, Cell *cell, Expr *expr) {
    Ctx *ctx = cursor->ctx;
    Strand *strand = &cell->strand;
    Expr *across = offset_by(ctx, strand->lane, (int64_t)cell->vector * strand->lanes);
    return splat(ctx, widen(ctx, strand, at_cursor(cursor, expr, cell->row, across)),
                 strand->lanes);
}

// `total` with `term` added, or whatever the reduction does.
static Expr *accumulate(const Cursor *cursor, Cell *cell, Expr *total, Expr *term) {
    Ctx *ctx = cursor->ctx;
    Reduction reduction = cursor->schedule->nest->reduction;
    if (skips_nan(reduction, term)) // the total stands in for the term's -inf
        return binary(ctx, OP_MAX, in_cell(cursor, cell, term->operands[0]), total);
    bool is_dot = term->op == OP_DOT;
    bool is_fused_product = term->op == OP_MUL && is_float_type(total->type) &&
                            has_fma(cursor->lowering->storage.target);
    if (reduction != REDUCE_SUM || (!is_dot && !is_fused_product))
        return reduction_step(ctx, reduction, total, in_cell(cursor, cell, term));
    if (is_dot && term->operands[2]->op == OP_DOT) // as of split bytes
        total = accumulate(cursor, cell, total, term->operands[2]);
    Expr *b = in_cell(cursor, cell, term->operands[1]);
    Expr *a = in_cell(cursor, cell, term->operands[0]);
    return is_dot ? dot_product(ctx, term->dot, a, b, total) : multiply_add(ctx, a, b, total);
}

// Lanes past the end of the reduction must not reach the result that they are folded into.
static Expr *keep_unused_lanes(Ctx *ctx, const Strand *strand, Expr *next, Expr *total) {
    if (is_integer(strand->count, strand->lanes))
        return next;
    Expr *count = splat(ctx, cast(ctx, TYPE_I32, strand->count), strand->lanes);
    return choose(ctx, less(ctx, iota(ctx, TYPE_I32, strand->lanes), count), next, total);
}

static void emit_row_step(const Cursor *cursor, const Totals *totals, int row, Expr *term,
                          Block *block) {
    Ctx *ctx = cursor->ctx;
    for (int vector = 0; vector < cursor->vectors.size; vector++) {
        Cell cell = cell_at(cursor, integer(ctx, row), vector);
        Expr *total = total_at(totals, row, vector);
        Expr *next = accumulate(cursor, &cell, total, term);
        if (cursor->schedule->tile.folds)
            next = keep_unused_lanes(ctx, &cell.strand, next, total);
        add_statement(ctx, block, STMT_ASSIGN, total, next);
    }
}

typedef struct {
    const Cursor *cursor;
    Cell *cells;
    int count;
    Block *block;
} ChainStep;

// Computes a link of a chain in every cell, and returns a variable that stands for the results.
static Expr *emit_link(Ctx *ctx, Expr *expr, void *state) {
    const ChainStep *step = state;
    if (expr->op != OP_DOT && expr->op != OP_FMA)
        return expr;
    const Target *target = step->cursor->lowering->storage.target;
    Expr *stand_in = new_variable(ctx, "link", expr->type, 1);
    for (Cell *cell = step->cells; cell < step->cells + step->count; cell++) {
        Expr *value = in_cell(step->cursor, cell, expr), *local = new_local(ctx, "sum", value);
        add_statement(ctx, step->block, STMT_ASSIGN, local, value)->is_in_order =
            step->count > 2 && target && target->architecture->vector_constraint &&
            value->lanes * type_size(value->type) == target->vector_bytes;
        bind_vector(ctx, &cell->strand, stand_in, local);
    }
    return stand_in;
}

// The cells of a block sum advance together, so that each weight needs a register only briefly.
static void emit_chain_step(const Cursor *cursor, const Totals *totals, Block *block) {
    Ctx *ctx = cursor->ctx;
    int count = totals->rows * totals->vectors;
    ChainStep step = {cursor, NEW_ARRAY(ctx, Cell, count), count, block};
    for (int i = 0; i < count; i++)
        step.cells[i] = cell_at(cursor, integer(ctx, i / totals->vectors), i % totals->vectors);
    Expr *term = rewrite(ctx, cursor->schedule->nest->term, USES_MEMORY, emit_link, &step);
    for (int i = 0; i < count; i++)
        add_statement(ctx, block, STMT_ASSIGN, totals->items[i],
                      accumulate(cursor, &step.cells[i], totals->items[i], term));
}

static void emit_step(const Cursor *cursor, const Totals *totals, Block *block) {
    const Nest *nest = cursor->schedule->nest;
    if (is_block_sum(nest->reduction, nest->term) && !cursor->schedule->tile.folds) {
        emit_chain_step(cursor, totals, block);
        return;
    }
    for (int row = 0; row < totals->rows; row++)
        emit_row_step(cursor, totals, row, cursor->schedule->nest->term, block);
}

// All the taps of the last inner index, by their place in the data: each read is followed by all
// its uses, so that it needs a register only briefly.
static void emit_sliding_steps(const Cursor *cursor, const Totals *totals, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Nest *nest = cursor->schedule->nest;
    Expr *index = last_of(&nest->inner);
    int slide = cursor->schedule->tile.slide, taps = (int)index->range.hi + 1;
    for (int place = 0; place < (totals->rows - 1) * slide + taps; place++) {
        for (int row = 0; row < totals->rows; row++) {
            int tap = place - row * slide;
            if (tap < 0 || tap >= taps)
                continue;
            Expr *term = substitute(ctx, nest->term, &index, (Expr *[]){integer(ctx, tap)}, 1);
            emit_row_step(cursor, totals, row, term, block);
        }
    }
}

// The last inner loop of a tile that folds, whose lanes run along it.
static void emit_steps_along_lanes(const Cursor *outer, const Totals *totals, Block *block) {
    Ctx *ctx = outer->ctx;
    const Tile *tile = &outer->schedule->tile;
    Cursor cursor = *outer;
    Segments segments = segments_of_level(ctx, tile, tile->lane);
    for (int i = 0; i < segments.count; i++) {
        Expr *round = new_index(ctx, "k", segments.items[i].steps);
        cursor.vectors = segment_at(ctx, segments.items[i], round);
        emit_step(&cursor, totals, add_loop(ctx, block, round, false));
    }
}

static void emit_innermost(const Cursor *cursor, const Totals *totals, Block *block) {
    const Schedule *schedule = cursor->schedule;
    if (schedule->tile.slide) {
        emit_sliding_steps(cursor, totals, block);
    } else if (schedule->tile.folds) {
        emit_steps_along_lanes(cursor, totals, block);
    } else {
        if (schedule->streamed)
            prefetch_panel(cursor, block);
        if (schedule->state_read)
            prefetch_state(cursor, block);
        emit_step(cursor, totals, block);
    }
}

// The loops of the summation from the one at `depth` inwards.
static void emit_sum_loops(const Cursor *cursor, int depth, const Totals *totals, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Schedule *schedule = cursor->schedule;
    bool tile_covers_last_loop = schedule->tile.folds || schedule->tile.slide;
    if (depth == schedule->summation.loops.count - tile_covers_last_loop) {
        emit_innermost(cursor, totals, block);
        return;
    }
    SumLoop loop = schedule->summation.loops.items[depth];
    block = add_loop(ctx, block, loop.index, false);
    if (!loop.has_subtotals) {
        emit_sum_loops(cursor, depth + 1, totals, block);
        return;
    }
    Totals subtotals = start_totals(cursor, block);
    emit_sum_loops(cursor, depth + 1, &subtotals, block);
    for (int i = 0; i < totals->rows * totals->vectors; i++)
        add_statement(ctx, block, STMT_ASSIGN, totals->items[i],
                      add(ctx, totals->items[i], subtotals.items[i]));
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

static Expr *parked_vector(Ctx *ctx, Buffer *parked, const Tile *tile, Expr *row, int vector) {
    Expr *number = offset_by(ctx, scale_by(ctx, row, tile->vectors), vector);
    return read_lanes(ctx, parked, scale_by(ctx, number, tile->lanes), 1, integer(ctx, tile->lanes),
                      tile->lanes);
}

static Expr *whole_vector_at(Ctx *ctx, const Expr *place, int lanes) {
    return read_lanes(ctx, place->buffer, place->operands[0], 1, integer(ctx, lanes), lanes);
}

// A masked store can take ten times as long as a plain one, so a plain one serves where it can.
static void add_vector_store(const Cursor *cursor, Expr *target, Expr *value, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Schedule *schedule = cursor->schedule;
    int lanes = target->lanes;
    bool is_half = is_integer(target->operands[1], lanes / 2) && target->op == OP_READ &&
                   target->value.i == 1 && lanes > 4 && !schedule->tile.shuffles;
    if (is_half) {
        target = whole_vector_at(ctx, target, lanes / 2);
        value = take_lanes(ctx, value, 0, lanes / 2);
    } else if (schedule->stores_past_rows) {
        target = whole_vector_at(ctx, target, lanes);
    }
    add_statement(ctx, block, STMT_STORE, target, value);
}

void emit_store(const Cursor *cursor, Expr *row, int vector, Expr *total, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Nest *nest = cursor->schedule->nest;
    Cell cell = cell_at(cursor, row, vector);
    if (total)
        bind_vector(ctx, &cell.strand, nest->total, total);
    int64_t formulas = most_rounds(&nest->unrolled);
    for (int64_t turn = 0; turn < formulas; turn++) {
        int64_t n = nest->overhangs ? formulas - 1 - turn : turn;
        Expr *target = unrolled_at(ctx, &nest->unrolled, n, nest->target);
        Expr *value = unrolled_at(ctx, &nest->unrolled, n, nest->value);
        target = cursor->results
                     ? parked_vector(ctx, cursor->results, &cursor->schedule->tile, row, vector)
                     : in_cell(cursor, &cell, target);
        add_vector_store(cursor, target, in_cell(cursor, &cell, value), block);
    }
}

static void emit_stores(const Cursor *cursor, const Totals *totals, Block *block) {
    for (int row = 0; row < cursor->rows.size; row++)
        for (int vector = 0; vector < cursor->vectors.size; vector++)
            emit_store(cursor, integer(cursor->ctx, row), vector,
                       totals ? total_at(totals, row, vector) : NULL, block);
}

static void emit_interleaved_stores(const Cursor *cursor, Block *block) {
    Block stores = {0};
    emit_stores(cursor, NULL, &stores);
    interleave_stores(cursor->ctx, &stores, block);
}

Buffer *new_stack_array(const Cursor *cursor, Type type, int64_t count) {
    Buffer *array = new_buffer(cursor->ctx, BUFFER_STACK, type, count, "tile");
    array->index = cursor->draft->stack.count;
    PUSH(cursor->ctx, cursor->draft->stack, array);
    return array;
}

// The totals wait on the stack, while the epilogue has the registers for a row at a time.
static void emit_stores_in_loop(const Cursor *cursor, const Totals *totals, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Tile *tile = &cursor->schedule->tile;
    Buffer *parked = new_stack_array(cursor, totals->items[0]->type,
                                     (int64_t)tile->rows * tile->vectors * tile->lanes);
    for (int row = 0; row < totals->rows; row++)
        for (int vector = 0; vector < totals->vectors; vector++)
            add_statement(ctx, block, STMT_STORE,
                          parked_vector(ctx, parked, tile, integer(ctx, row), vector),
                          total_at(totals, row, vector));

    Expr *row = new_index(ctx, "row", integer(ctx, totals->rows));
    block = add_loop(ctx, block, row, false);
    for (int vector = 0; vector < totals->vectors; vector++)
        emit_store(cursor, row, vector, parked_vector(ctx, parked, tile, row, vector), block);
}

static void emit_columns(const Cursor *cursor, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Tile *tile = &cursor->schedule->tile;
    int64_t in_whole_vectors = (int64_t)(cursor->vectors.size - 1) * tile->lanes;
    Expr *column =
        new_index(ctx, "column", offset_by(ctx, cursor->vectors.count, in_whole_vectors));
    block = add_loop(ctx, block, column, false);
    for (int row = 0; row < cursor->rows.size; row++) {
        Expr *place = offset_by(ctx, column, (int64_t)row * tile->vectors * tile->lanes);
        add_statement(ctx, block, STMT_STORE,
                      at_cursor(cursor, cursor->schedule->nest->target, integer(ctx, row), column),
                      read_lanes(ctx, cursor->results, place, 1, integer(ctx, 1), 1));
    }
}

static Expr *join_totals(Ctx *ctx, const Nest *nest, Expr *a, Expr *b) {
    return skips_nan(nest->reduction, nest->term) ? binary(ctx, OP_MAX, b, a)
                                                  : reduction_step(ctx, nest->reduction, a, b);
}

static Expr *fold_vectors(Ctx *ctx, const Nest *nest, Expr *const *vectors, int count) {
    if (count == 1)
        return vectors[0];
    int half = count / 2;
    return join_totals(ctx, nest, fold_vectors(ctx, nest, vectors, half),
                       fold_vectors(ctx, nest, vectors + half, count - half));
}

static Expr *fold_lanes(Ctx *ctx, const Nest *nest, Expr *vector) {
    for (int half = vector->lanes / 2; half > 0; half /= 2)
        vector = join_totals(ctx, nest, take_lanes(ctx, vector, 0, half),
                             take_lanes(ctx, vector, half, half));
    return vector;
}

// All the lanes of a row make one result.
static void emit_folded_stores(const Cursor *cursor, const Totals *totals, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Nest *nest = cursor->schedule->nest;
    for (int row = 0; row < totals->rows; row++) {
        Expr *const *vectors = totals->items + (ptrdiff_t)row * totals->vectors;
        Expr *total = fold_lanes(ctx, nest, fold_vectors(ctx, nest, vectors, totals->vectors));
        Expr *value = at_cursor(cursor, nest->value, integer(ctx, row), NULL);
        value = substitute(ctx, value, &nest->total, &total, 1);
        add_statement(ctx, block, STMT_STORE,
                      at_cursor(cursor, nest->target, integer(ctx, row), NULL), value);
    }
}

void emit_tile(Cursor *cursor, Block *block) {
    const Schedule *schedule = cursor->schedule;
    if (schedule->streamed && !schedule->tile.slide)
        plan_prefetch(cursor, block);
    if (schedule->tile.interleaves && cursor->vectors.size > 1) {
        emit_interleaved_stores(cursor, block);
        return;
    }
    if (schedule->tile.depth) {
        emit_lane_dots(cursor, block);
        return;
    }
    if (schedule->tile.shuffles) {
        Block stores = {0};
        emit_stores(cursor, NULL, &stores);
        shuffle_stores(cursor->ctx, stores, block);
        return;
    }
    if (!schedule->nest->reduction) {
        emit_stores(cursor, NULL, block);
        return;
    }
    Totals totals = start_totals(cursor, block);
    emit_sum_loops(cursor, 0, &totals, block);
    int epilogue =
        count_operations(cursor->ctx, schedule->nest->value) * totals.rows * totals.vectors;
    const Tile *tile = &schedule->tile;
    if (schedule->stores_by_columns)
        cursor->results = new_stack_array(cursor, schedule->nest->target->type,
                                          (int64_t)totals.rows * tile->vectors * tile->lanes);
    if (tile->folds)
        emit_folded_stores(cursor, &totals, block);
    else if (totals.rows > 1 && epilogue > schedule->longest_inline_epilogue)
        emit_stores_in_loop(cursor, &totals, block);
    else
        emit_stores(cursor, &totals, block);
    if (schedule->stores_by_columns)
        emit_columns(cursor, block);
}

void emit_wide_panel(const Cursor *outer, Block *block) {
    Ctx *ctx = outer->ctx;
    const Schedule *schedule = outer->schedule;
    Cursor cursor = *outer;
    for (int level = schedule->panel_levels; level < schedule->levels.count; level++)
        cursor.starts[level] = integer(ctx, 0);
    for (int i = 0; i < schedule->summation.loops.count; i++)
        block = add_loop(ctx, block, schedule->summation.loops.items[i].index, false);
    for (int vector = 0; vector < cursor.vectors.size; vector++) {
        Cell cell = cell_at(&cursor, integer(ctx, 0), vector);
        Expr *target = in_cell(&cursor, &cell, schedule->wide_panel);
        add_statement(ctx, block, STMT_STORE, target,
                      in_cell(&cursor, &cell, schedule->narrow_panel));
    }
}
