// Tries each index across the lanes, each other down the rows, and each size of tile that fits the
// registers, and keeps the one for which cost.c estimates the fewest cycles.
//
// For y[i, j] = sum(k: a[i, k] * b[k, j]) on AVX2, that is j across the lanes and i down the rows.
// With 4 rows x 3 vectors, 12 registers hold the totals, 3 a row of `b`, and 1 an element of `a`.
#include "ir/expr/affine.h"
#include "passes/analysis/state_reads.h"
#include "passes/analysis/widen.h"
#include "passes/schedule/choices.h"
#include "passes/schedule/cost.h"

#include <math.h>

enum { MOST_ROWS = 14, MOST_FAR_ROWS = 8, MOST_VECTORS = 8, MOST_TAPS = 7 };
enum { WIDE_COLUMNS = 64, MOST_SCATTERED_OPERATIONS = 4 };

// Where the totals share nothing, more of them only hide the latency.
enum { MOST_UNSHARED_TOTALS = 8, MOST_UNSHARED_OPERATIONS = 24 };
enum { MOST_UNSHARED_OPEN_ROWS = 4 }; // since each narrower tile at the end takes code too

enum { MOST_OPEN_FOLDED = 4 }; // vectors; what is left of a row goes to a single total

enum { SHORTEST_CHAIN = 14, MOST_INTERLEAVED_OPERATIONS = 512, INTERLEAVED_VECTORS = 4 };
enum { VECTORS_OF_LONG_COPY = 32 };

// Estimates this close are a tie, which the earlier and smaller tile wins.
static const double CLEARLY_LESS = 0.995;

enum { FEWEST_SURE_ROWS = 4 };
static const double COST_OF_DOUBTFUL_ROWS = 1.15;

typedef struct {
    const Site *site;
    const Nest *nest;
    Exprs lanes, rows; // the outer indices that may run across the lanes, and down the rows
    bool may_fold, needs_row;
    Expr *lane; // that is being tried
    Tile best;
    double least_cycles;
} TileSearch;

static Expr *as_if_packed(Ctx *ctx, Expr *expr, void *state) {
    const TileSearch *search = state;
    if (expr->op != OP_READ || !mentions(ctx, expr, search->lane) ||
        when_packable(search->site, search->nest, expr) == PACK_NEVER)
        return expr;
    return read_lanes(ctx, expr->buffer, search->lane, 1, integer(ctx, 1), 1);
}

// The widest value that would differ from lane to lane decides how many lanes fit a register.
static int count_lanes(TileSearch *search, bool folds) {
    Ctx *ctx = search->site->ctx;
    const Nest *nest = search->nest;
    Strand strand = probe_strand(ctx, search->lane);
    Exprs values = {0};
    if (nest->term) {
        bind_vector(ctx, &strand, nest->total,
                    new_variable(ctx, "total", nest->total->type, strand.lanes));
        PUSH(ctx, values, rewrite(ctx, nest->term, USES_MEMORY, as_if_packed, search));
        PUSH(ctx, values, nest->total);
    }
    if (!folds) {
        PUSH(ctx, values, nest->value);
        PUSH(ctx, values, nest->target);
    }
    FOR_EACH (Expr, value, values)
        values.items[value_at] = widen(ctx, &strand, value);
    return narrow_to(lanes_for(ctx, search->site->target, &values), search->lane);
}

int lanes_across(const Site *site, const Nest *nest, Expr *lane) {
    return count_lanes(&(TileSearch){site, nest, .lane = lane}, false);
}

static int find_slide(Ctx *ctx, const Nest *nest, const Tile *tile, Expr *tap) {
    if (!tile->row || tile->folds || !is_constant(extent_of(tap)) || tap->range.hi >= MOST_TAPS)
        return 0;
    Exprs reads = {0};
    collect(ctx, nest->term, OP_READ, &reads);
    FOR_EACH (Expr, read, reads) {
        Expr *per_row = stride_of(ctx, read->operands[0], tile->row);
        Expr *per_tap = stride_of(ctx, read->operands[0], tap);
        if (!per_row || !per_tap || is_integer(per_tap, 0) || !mentions(ctx, read, tile->lane))
            continue;
        for (int slide = 1; slide <= tap->range.hi; slide++)
            if (per_row == scale_by(ctx, per_tap, slide))
                return slide;
    }
    return 0;
}

static bool fits_loops(const Tile *tile) {
    int64_t start_of_last_vector = (int64_t)(tile->vectors - 1) * tile->lanes;
    int64_t rows = tile->row ? tile->row->range.hi + 1 : 1;
    return start_of_last_vector <= tile->lane->range.hi && tile->rows <= rows;
}

static int count_registers(const Work *work, const Tile *tile) {
    int totals = tile->rows * tile->vectors;
    bool holds_panel_row = tile->rows > 1 && work->loads.per_vector;
    int held = holds_panel_row ? tile->vectors * work->taps : 1;
    if (tile->slide && tile->lanes > 1 && work->loads.per_tile && !work->loads.per_row)
        held += work->taps;
    if (work->decoding.per_vector > 1)
        held += tile->vectors + 1; // scales, and a mask
    return totals + held * work->product.factor_registers + work->product.spare_registers;
}

static bool is_possible(const TileSearch *search, const Work *work, const Tile *tile) {
    int totals = tile->rows * tile->vectors;
    if (totals == 1)
        return true;
    if (!search->nest->term || !fits_loops(tile))
        return false;
    if (search->site->leading_tile && !suits_shared_panels(search->site->leading_tile, tile))
        return false;
    bool has_open_rows = tile->row && !is_constant(extent_of(tile->row));
    if (tile->folds && !is_constant(extent_of(tile->lane)) && tile->vectors > MOST_OPEN_FOLDED)
        return false;
    if (!search->nest->factors.count)
        return totals <= MOST_UNSHARED_TOTALS &&
               totals < search->site->target->registers - (tile->lanes > 1 ? 2 : 0) &&
               (!has_open_rows || tile->rows <= MOST_UNSHARED_OPEN_ROWS) &&
               totals * work->operations <= MOST_UNSHARED_OPERATIONS;
    if ((work->has_far_rows || has_open_rows) && tile->rows > MOST_FAR_ROWS)
        return false;
    return count_registers(work, tile) <= search->site->target->registers;
}

// The first loop is open, and may prove to be a batch of one, while each item has rows of its own.
static bool has_doubtful_rows(Ctx *ctx, const Nest *nest, const Tile *tile) {
    Expr *panel = panel_factor(ctx, nest, tile);
    if (!panel || tile->row != nest->outer.items[0] || is_constant(extent_of(tile->row)))
        return false;
    Exprs rows = indices_not_in(ctx, &nest->outer, panel);
    FOR_EACH (Expr, row, rows)
        if (is_constant(extent_of(row)) && row->range.hi + 1 >= FEWEST_SURE_ROWS)
            return true;
    return false;
}

static void try_sizes(TileSearch *search, Tile tile) {
    const Site *site = search->site;
    // Down a plane, a window slides by the first of its two loops. That reorders the weights,
    // which the members of a family must agree on.
    const Exprs *inner = &search->nest->inner;
    bool may_reorder = inner->count == 2 && !site->leader && !site->target->saves_memory;
    int first = may_reorder ? 0 : inner->count - 1;
    for (int i = inner->count - 1; i >= first && i >= 0 && !tile.slide; i--) {
        tile.tap = inner->items[i];
        tile.slide = find_slide(site->ctx, search->nest, &tile, tile.tap);
    }
    Work work = measure_work(site, search->nest, &tile);
    bool is_doubtful = tile.row && has_doubtful_rows(site->ctx, search->nest, &tile);
    for (tile.vectors = 1; tile.vectors <= MOST_VECTORS; tile.vectors++) {
        for (tile.rows = 1; tile.rows <= MOST_ROWS; tile.rows++) {
            if (!is_possible(search, &work, &tile) || (search->needs_row && tile.rows == 1))
                continue;
            double cycles = estimate_cycles(site->target->machine, search->nest, &work, &tile);
            cycles *= is_doubtful ? COST_OF_DOUBTFUL_ROWS : 1;
            if (cycles < search->least_cycles * CLEARLY_LESS) {
                search->least_cycles = cycles;
                search->best = tile;
            }
        }
    }
}

static void try_lane(TileSearch *search, Expr *lane, bool folds) {
    const Nest *nest = search->nest;
    if (lane->range.hi == 0) // at most one round, so no address moves with it
        return;
    if (search->site->leading_tile && lane != search->site->leading_tile->lane)
        return;
    search->lane = lane;
    Tile tile = {.lane = lane, .lanes = count_lanes(search, folds), .folds = folds};
    if (!search->needs_row)
        try_sizes(search, tile);
    for (int i = search->rows.count - 1; i >= 0 && nest->term; i--) {
        tile.row = search->rows.items[i];
        if (tile.row != lane)
            try_sizes(search, tile);
    }
}

// Estimates at likely sizes would mislead where a dense layer's rows are counted at run time, and
// they know nothing of memory. So wide weights go across the lanes, and are shared by any rows.
static void narrow_for_wide_weights(TileSearch *search) {
    const Site *site = search->site;
    const Nest *nest = search->nest;
    Ctx *ctx = site->ctx;
    FOR_EACH (Expr, factor, nest->factors) {
        Exprs own = indices_in(ctx, &nest->outer, factor), all = indices_of(ctx, factor);
        Exprs columns = indices_not_in(ctx, &own, nest->factors.items[1 - factor_at]);
        Exprs rows = indices_not_in(ctx, &nest->outer, factor), reads = {0};
        collect(ctx, factor, OP_READ, &reads);
        bool is_wide = site->target->vector_bytes && columns.count == 1 &&
                       most_rounds(&columns) >= WIDE_COLUMNS &&
                       when_packable(site, nest, reads.items[0]) == PACK_WHEN_COMPILED;
        FOR_EACH (Expr, row, rows)
            is_wide &= !is_constant(extent_of(row)) && row->range.hi > 0;
        if (!is_wide || (!rows.count && stays_in_cache(site, likely_rounds(&all), factor->type)))
            continue;
        search->lanes = columns;
        search->rows = rows;
        search->may_fold = false;
        search->needs_row = rows.count > 0;
    }
}

// A processor cannot look past a long chain of dependent operations to the next vector's.
static void interleave_long_chain(Ctx *ctx, const Nest *nest, Tile *tile) {
    Exprs operations = operations_in(ctx, nest->value);
    if (nest->value->depth < SHORTEST_CHAIN || operations.count > MOST_INTERLEAVED_OPERATIONS ||
        tile->lanes == 1 || nest->unrolled.count ||
        likely_extent(tile->lane) < (int64_t)INTERLEAVED_VECTORS * tile->lanes)
        return;
    FOR_EACH (Expr, operation, operations)
        if (calls_library(operation))
            return;
    tile->vectors = INTERLEAVED_VECTORS;
    tile->interleaves = true;
}

static bool runs_along(Ctx *ctx, const Expr *place, Expr *lane) {
    Expr *stride = place->op == OP_READ ? stride_of(ctx, place->operands[0], lane) : NULL;
    return stride && is_integer(stride, 1);
}

// With one vector to a round, a plain copy is slower than memcpy. An open length would need a
// further loop for what is left. Copies within the workspace mostly stay in the cache.
static void unroll_long_copy(const Site *site, const Nest *nest, Tile *tile) {
    if (tile->lanes == 1 || site->target->saves_memory || nest->unrolled.count ||
        nest->target->buffer->kind != BUFFER_OUTPUT ||
        extent_of(tile->lane)->range.lo < (int64_t)VECTORS_OF_LONG_COPY * tile->lanes ||
        !is_constant(extent_of(tile->lane)) || !runs_along(site->ctx, nest->value, tile->lane) ||
        !runs_along(site->ctx, nest->target, tile->lane))
        return;
    tile->vectors = INTERLEAVED_VECTORS;
    tile->interleaves = true;
}

// As one column of a concatenation. Lanes would be stored singly, and take far more code.
static bool only_scatters(Ctx *ctx, const Nest *nest) {
    if (nest->term || nest->outer.count != 1 || nest->unrolled.count ||
        count_operations(ctx, nest->value) > MOST_SCATTERED_OPERATIONS)
        return false;
    return typical_stride(ctx, nest->target->operands[0], nest->outer.items[0]) > 1;
}

Tile choose_tile(const Site *site, const Nest *nest) {
    nest = as_if_one_panel(site->ctx, nest);
    TileSearch search = {site,
                         nest,
                         nest->outer,
                         nest->outer,
                         .may_fold = nest->inner.count && site->target->vector_bytes,
                         .best = {.lanes = 1, .vectors = 1, .rows = 1},
                         .least_cycles = INFINITY};
    if (only_scatters(site->ctx, nest))
        return search.best;
    Tile for_dots, for_blocks;
    if (choose_lane_dot_tile(site, nest, &for_dots))
        return for_dots;
    if (choose_block_tile(site, nest, &for_blocks)) {
        search.lane = for_blocks.lane;
        for_blocks.lanes = count_lanes(&search, false);
        return for_blocks;
    }
    Tile shuffling;
    if (choose_shuffling_tile(site, nest, &shuffling)) {
        search.lane = shuffling.lane;
        if (count_lanes(&search, false) == shuffling.lanes)
            return shuffling;
    }
    if (site->target->saves_memory && nest->term && nest->outer.count > 2) // an image, row by row
        search.lanes = search.rows = (Exprs){nest->outer.items + 1, nest->outer.count - 1, 0};
    narrow_for_wide_weights(&search);
    Expr *sharer = find_sharer_of_state(site->ctx, nest);
    if (sharer)
        search.rows = (Exprs){&sharer, 1, 1};
    for (int i = search.lanes.count - 1; i >= 0; i--)
        try_lane(&search, search.lanes.items[i], false);
    if (search.may_fold)
        try_lane(&search, last_of(&nest->inner), true);
    if (search.best.rows == 1) {
        search.best.row = NULL;
        search.best.slide = 0;
    }
    if (!nest->term) {
        interleave_long_chain(site->ctx, nest, &search.best);
        unroll_long_copy(site, nest, &search.best);
    }
    return search.best;
}
