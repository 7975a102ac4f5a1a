// Chooses which index of a nest runs across the lanes, and how many rows and vectors of totals stay
// in registers, by estimating the cycles of each choice. One model serves matmuls, convolutions,
// pools and elementwise code: they differ only in which reads the rows and the vectors share.
#include "ir/affine.h"
#include "passes/lowering.h"

#include <math.h>

// A core of this century starts two loads and two vector operations a cycle.
static const double PER_CYCLE = 2, LATENCY = 4, L2_BYTES_PER_CYCLE = 24;
enum { MOST_ROWS = 14, MOST_VECTORS = 8, MOST_TAPS = 7, USUAL_EXTENT = 128 };

// What a choice of lane and row means for the nest's work, whatever the size of the tile.
typedef struct {
    double loads[2][2];    // in one step of one total, by whether they move with [row][lane]
    double decoding[2][2]; // likewise, the operations within a factor
    double operations;     // the rest of them
    double finish;         // cycles for the epilogue and the store of one total
    double packing;        // cycles, once
    double steps;          // of the inner loops
    int taps;              // the extent of an unrolled inner index, or 1
    bool is_split;         // each factor takes two registers
    bool has_far_rows;     // each row needs an address register, or a way of the cache
} Costs;

typedef struct {
    const Step *step;
    const Nest *nest;
    Schedule *best;
    double least;
} Search;

static double usual_extent(const Expr *index) {
    Range range = extent_of(index)->range;
    if (range.lo >= USUAL_EXTENT || range.hi < 1)
        return range.lo > 1 ? (double)range.lo : 1;
    return range.hi < USUAL_EXTENT ? (double)range.hi : USUAL_EXTENT;
}

static double usual_rounds(const Exprs *indices, const Expr *but, const Expr *and_but) {
    double rounds = 1;
    FOR_EACH (Expr, index, *indices)
        rounds *= index == but || index == and_but ? 1 : usual_extent(index);
    return rounds;
}

// In loads: one for a run of elements or a single one, otherwise about one for each lane.
static double access_cost(Ctx *ctx, const Expr *read, const Schedule *tile) {
    Expr *stride = stride_of(ctx, read->operands[0], tile->lane);
    if (tile->lanes == 1 || (stride && (is_integer(stride, 0) || is_integer(stride, 1))))
        return 1;
    if (!stride || !is_constant(stride))
        return 3 * tile->lanes;
    // Lanes a page apart share a set of the cache, and where data picks the place no order helps.
    bool thrashes = stride->value.i % 1024 == 0 && read->operands[0]->uses & USES_MEMORY;
    return (thrashes ? 6 : 1.5) * tile->lanes;
}

static bool will_be_packed(const Search *search, Expr *read) {
    return is_in_factor(search->step->lowering->ctx, search->nest, read) &&
           (is_packed_now(search->step, read) || may_pack_later(search->step, search->nest, read));
}

typedef struct {
    const Search *search;
    Expr *lane;
} Probe;

static Expr *as_if_packed(Ctx *ctx, Expr *expr, void *state) {
    const Probe *probe = state;
    if (expr->op != OP_READ || !will_be_packed(probe->search, expr))
        return expr;
    return read_lanes(ctx, expr->buffer, probe->lane, 1, integer(ctx, 1), 1);
}

static int count_lanes(const Search *search, Expr *lane, bool folds) {
    Ctx *ctx = search->step->lowering->ctx;
    const Nest *nest = search->nest;
    Strand strand = probe_strand(ctx, lane);
    Exprs roots = nest_roots(ctx, nest);
    if (nest->term) {
        bind_vector(ctx, &strand, nest->total, new_variable(ctx, "total", nest->total->type, 2));
        roots.items[0] =
            rewrite(ctx, nest->term, USES_MEMORY, as_if_packed, &(Probe){search, lane});
        roots.count = folds ? 1 : roots.count;
        PUSH(ctx, roots, nest->total);
    }
    FOR_EACH (Expr, root, roots)
        roots.items[root_at] = widen(ctx, &strand, root);
    return narrow_to(lanes_for(ctx, search->step->target, &roots), lane);
}

static void measure_term(const Search *search, const Schedule *tile, Costs *costs) {
    Ctx *ctx = search->step->lowering->ctx;
    const Nest *nest = search->nest;
    Exprs reads = {0};
    collect(ctx, nest->term, OP_READ, &reads);
    FOR_EACH (Expr, read, reads) {
        double cost = access_cost(ctx, read, tile);
        if (will_be_packed(search, read)) {
            Exprs own = {0};
            FOR_EACH (Expr, index, nest->outer)
                if (mentions(ctx, read, index))
                    PUSH(ctx, own, index);
            double elements =
                usual_rounds(&own, NULL, NULL) * usual_rounds(&nest->inner, NULL, NULL);
            if (!is_packed_now(search->step, read) && cost > 1)
                costs->packing += elements * cost / tile->lanes / PER_CYCLE /
                                  fmax(1, (double)count_rereads(search->step, read));
            cost = 1;
        }
        bool moves_with_row = tile->row && mentions(ctx, read, tile->row);
        costs->loads[moves_with_row][mentions(ctx, read, tile->lane)] += cost;
        Expr *stride =
            moves_with_row ? stride_of(ctx, read->operands[0], tile->row) : integer(ctx, 1);
        costs->has_far_rows |= !stride || !is_constant(stride) || stride->value.i % 512 == 0;
    }
    bool fuses =
        nest->reduction == REDUCE_SUM && (nest->term->op == OP_MUL || nest->term->op == OP_DOT);
    bool tests_for_nan = nest->reduction >= REDUCE_MAX && is_float_type(nest->term->type);
    costs->operations = count_operations(ctx, nest->term);
    for (int side = 0; is_contraction(nest->reduction, nest->term) && side < 2; side++) {
        Expr *factor = nest->term->operands[side];
        int decoding = count_operations(ctx, factor);
        costs->operations -= decoding;
        costs->decoding[tile->row && mentions(ctx, factor, tile->row)]
                       [mentions(ctx, factor, tile->lane)] += decoding;
    }
    costs->operations += (fuses ? 0 : tests_for_nan ? 3 : 1);
    if (nest->term->op == OP_DOT && search->step->target->dot_cost > 1) {
        costs->operations += search->step->target->dot_cost - 1;
        costs->is_split = true;
    }
    costs->steps = usual_rounds(&nest->inner, tile->lane, NULL);
}

static int find_slide(Ctx *ctx, const Nest *nest, const Schedule *tile) {
    Expr *tap = nest->inner.count ? nest->inner.items[nest->inner.count - 1] : NULL;
    if (!tap || !tile->row || tile->folds || !is_constant(extent_of(tap)) ||
        tap->range.hi >= MOST_TAPS)
        return 0;
    Exprs reads = {0};
    collect(ctx, nest->term, OP_READ, &reads);
    FOR_EACH (Expr, read, reads) {
        Expr *down = stride_of(ctx, read->operands[0], tile->row),
             *along = stride_of(ctx, read->operands[0], tap);
        if (!down || !along || is_integer(along, 0) || !mentions(ctx, read, tile->lane))
            continue;
        for (int slide = 1; slide <= tap->range.hi; slide++)
            if (down == scale_by(ctx, along, slide))
                return slide;
    }
    return 0;
}

static Costs measure(const Search *search, const Schedule *tile) {
    Ctx *ctx = search->step->lowering->ctx;
    const Nest *nest = search->nest;
    Costs costs = {.taps = tile->slide ? (int)usual_extent(nest->inner.items[nest->inner.count - 1])
                                       : 1};
    if (nest->term)
        measure_term(search, tile, &costs);
    Exprs reads = {0};
    collect(ctx, nest->value, OP_READ, &reads);
    double work = count_operations(ctx, nest->value) + 2 * access_cost(ctx, nest->target, tile);
    FOR_EACH (Expr, read, reads)
        work += access_cost(ctx, read, tile);
    costs.finish = work / PER_CYCLE + (tile->folds ? 2 * log2(tile->lanes) : 0);
    return costs;
}

// What does not move with the rows, or with the lanes, is done once for them all.
static double over_tile(const double each[2][2], int rows, double distinct_rows, int vectors) {
    return each[0][0] + each[0][1] * vectors + each[1][0] * rows +
           each[1][1] * distinct_rows * vectors;
}

// The cycles for one step of `rows` by `vectors` totals.
static double step_cycles(const Target *target, const Costs *costs, const Schedule *tile, int rows,
                          int vectors) {
    double distinct = tile->slide ? ((rows - 1.0) * tile->slide + costs->taps) / costs->taps : rows;
    double loads = over_tile(costs->loads, rows, distinct, vectors);
    double operations =
        costs->operations * rows * vectors + over_tile(costs->decoding, rows, distinct, vectors);
    double cycles = fmax(LATENCY, fmax(loads, operations) / PER_CYCLE);
    double streamed = costs->loads[0][1] ? 4.0 * vectors * tile->lanes : 0;
    if (!tile->folds && streamed * costs->steps > target->l1_bytes)
        cycles = fmax(cycles, streamed / L2_BYTES_PER_CYCLE);
    if (!tile->folds && rows > 1 && streamed * costs->steps > 0.4 * target->l2_bytes)
        cycles *= 1 + 0.05 * streamed * costs->steps / (0.4 * target->l2_bytes);
    return cycles + 0.05 * loads + 0.5;
}

// The cycles for `rows` rows across the whole of the lanes' index.
static double strip_cycles(const Target *target, const Costs *costs, const Schedule *tile,
                           int rows) {
    double vectors = ceil(usual_extent(tile->lane) / tile->lanes);
    double whole = floor(vectors / tile->vectors);
    int rest = (int)(vectors - whole * tile->vectors);
    double cycles = whole * step_cycles(target, costs, tile, rows, tile->vectors) +
                    (rest ? step_cycles(target, costs, tile, rows, rest) : 0);
    double finishes = tile->folds ? costs->finish + tile->vectors : costs->finish * vectors;
    return cycles * costs->steps + finishes * rows;
}

static double estimate(const Search *search, const Costs *costs, const Schedule *tile) {
    const Target *target = search->step->target;
    double rows = tile->row ? usual_extent(tile->row) : 1, tiles = ceil(rows / tile->rows);
    int fewer = (int)(rows / tiles);
    double fuller = rows - fewer * tiles;
    double cycles = fuller * strip_cycles(target, costs, tile, fewer + 1) +
                    (tiles - fuller) * strip_cycles(target, costs, tile, fewer);
    return cycles * usual_rounds(&search->nest->outer, tile->lane, tile->row) + costs->packing;
}

static bool fits(const Search *search, const Costs *costs, const Schedule *tile) {
    int totals = tile->rows * tile->vectors;
    int held = tile->rows > 1 && costs->loads[0][1] ? tile->vectors * costs->taps : 1;
    held += costs->decoding[0][1] > 1 ? tile->vectors + 1 : 0; // for scales and masks
    if (tile->vectors > 1 && (int64_t)(tile->vectors - 1) * tile->lanes > tile->lane->range.hi)
        return false;
    if (tile->rows > 1 && (!tile->row || tile->rows > tile->row->range.hi + 1))
        return false;
    // Where nothing is shared, more totals only hide the latency.
    if (!is_contraction(search->nest->reduction, search->nest->term))
        return totals * costs->operations <= 24 && totals <= 8 &&
               (search->nest->term || totals == 1);
    bool is_open = tile->row && !is_constant(extent_of(tile->row));
    return totals + (costs->is_split ? 2 * held + 4 : held + 1) <=
               search->step->target->registers &&
           tile->rows <= (costs->has_far_rows || is_open ? 8 : MOST_ROWS);
}

static void try_sizes(Search *search, Schedule tile) {
    tile.slide = find_slide(search->step->lowering->ctx, search->nest, &tile);
    Costs costs = measure(search, &tile);
    bool is_interpreted = search->step->target->isa == ISA_EVALUATOR;
    for (tile.vectors = 1; tile.vectors <= (is_interpreted ? 1 : MOST_VECTORS); tile.vectors++) {
        for (tile.rows = 1; tile.rows <= MOST_ROWS; tile.rows++) {
            if (tile.rows * tile.vectors > 1 && !fits(search, &costs, &tile))
                continue;
            double cycles = estimate(search, &costs, &tile);
            if (cycles < search->least * 0.995) {
                search->least = cycles;
                *search->best = tile;
            }
        }
    }
}

static void try_lane(Search *search, Expr *lane, bool folds) {
    const Nest *nest = search->nest;
    if (lane->range.hi == 0) // at most one round, so no address moves with it
        return;
    Schedule tile = *search->best;
    tile.lane = lane;
    tile.folds = folds;
    tile.lanes = count_lanes(search, lane, folds);
    tile.row = NULL;
    try_sizes(search, tile);
    for (int i = nest->outer.count - 1; i >= 0 && nest->term; i--) {
        tile.row = nest->outer.items[i];
        if (tile.row != lane && search->step->target->isa != ISA_EVALUATOR)
            try_sizes(search, tile);
    }
}

void choose_tile(const Step *step, const Nest *nest, Schedule *schedule) {
    Search search = {step, nest, schedule, INFINITY};
    for (int i = nest->outer.count - 1; i >= 0; i--)
        try_lane(&search, nest->outer.items[i], false);
    if (nest->inner.count && step->target->vector_bytes)
        try_lane(&search, nest->inner.items[nest->inner.count - 1], true);
    if (schedule->rows == 1) {
        schedule->row = NULL;
        schedule->slide = 0;
    }
}
