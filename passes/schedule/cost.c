#include "passes/schedule/cost.h"
#include "ir/expr/affine.h"
#include "passes/schedule/choices.h"

#include <math.h>

// Strides, in elements, at which reads land in one set of the cache.
enum { CLASHING_LANE_STRIDE = 1024, CLASHING_ROW_STRIDE = 512 };

enum { LOADS_PER_ALTERNATE_READ = 4 }; // two vectors, and a shuffle
enum { LOADS_PER_STORE = 2, CYCLES_PER_FOLD = 2 };
// What the narrower tiles at the end of an open loop waste, on average.
static const double ROWS_LOST_AT_OPEN_END = 1.5;
enum { OPERATIONS_PER_NAN_TEST = 2 };               // a comparison and a blend
static const double SHUFFLE_IN_MULTIPLY_ADDS = 0.5; // where those are two instructions

// The rounds of those loops that the tile does not cover.
static double rounds_around(const Exprs *indices, const Tile *tile) {
    double rounds = 1;
    FOR_EACH (Expr, index, *indices)
        if (index != tile->lane && index != tile->row)
            rounds *= (double)likely_extent(index);
    return rounds;
}

// As the taps of a window along the lanes do.
static bool straddles_lines(const Site *site, const Nest *nest, Expr *offset, const Tile *tile) {
    if (tile->folds || nest->factors.count || site->target->saves_memory)
        return false;
    FOR_EACH (Expr, tap, nest->inner)
        if (typical_stride(site->ctx, offset, tap) == 1)
            return true;
    return false;
}

// What one vector of `read` costs, in loads.
static double count_loads(const Site *site, const Nest *nest, const Expr *read, const Tile *tile) {
    const Machine *machine = site->target->machine;
    Expr *offset = read->operands[0], *stride = stride_of(site->ctx, offset, tile->lane);
    if (tile->lanes == 1 || (stride && is_integer(stride, 0)))
        return 1;
    if (stride && is_integer(stride, 1))
        return straddles_lines(site, nest, offset, tile) ? 2 : 1;
    if (stride && is_integer(stride, 2) && read != nest->target && !site->target->saves_memory)
        return LOADS_PER_ALTERNATE_READ;
    if (!stride)
        return machine->gathered_lane_loads * tile->lanes;
    // Where data picks the place, no order of the loops brings the lines back in time. A run-time
    // stride counts too, since images often have such a width.
    bool clashes = (!is_constant(stride) || stride->value.i % CLASHING_LANE_STRIDE == 0) &&
                   offset->uses & USES_MEMORY;
    return (clashes ? machine->clashing_lane_loads : machine->strided_lane_loads) * tile->lanes;
}

static bool moves_with_row(Ctx *ctx, Expr *expr, const Tile *tile) {
    return tile->row && mentions(ctx, expr, tile->row);
}

static void add_share(Ctx *ctx, Shares *shares, Expr *expr, const Tile *tile, double amount) {
    bool by_row = moves_with_row(ctx, expr, tile), by_vector = mentions(ctx, expr, tile->lane);
    if (by_row && by_vector)
        shares->per_total += amount;
    else if (by_row)
        shares->per_row += amount;
    else if (by_vector)
        shares->per_vector += amount;
    else
        shares->per_tile += amount;
}

static bool has_far_rows(Ctx *ctx, Expr *read, const Tile *tile) {
    if (!moves_with_row(ctx, read, tile))
        return false;
    Expr *stride = stride_of(ctx, read->operands[0], tile->row);
    return !stride || !is_constant(stride) || stride->value.i % CLASHING_ROW_STRIDE == 0;
}

static double packing_cycles(const Site *site, const Nest *nest, Expr *read, const Tile *tile) {
    double loads = count_loads(site, nest, read, tile);
    if (loads == 1)
        return 0;
    Exprs own = indices_in(site->ctx, &nest->outer, read);
    double vectors = likely_rounds(&own) * likely_rounds(&nest->inner) / tile->lanes;
    double rereads = fmax(1, count_rereads(site, read));
    return vectors * loads / site->target->machine->loads_per_cycle / rereads;
}

static void measure_reads(const Site *site, const Nest *nest, const Tile *tile, Work *work) {
    Exprs reads = {0};
    collect(site->ctx, nest->term, OP_READ, &reads);
    FOR_EACH (Expr, read, reads) {
        PackingTime packed = when_packable(site, nest, read);
        if (packed == PACK_WHEN_RUN)
            work->packing_cycles += packing_cycles(site, nest, read, tile);
        double loads = packed == PACK_NEVER ? count_loads(site, nest, read, tile) : 1;
        add_share(site->ctx, &work->loads, read, tile, loads);
        if (site->target->shuffles_to_splat && !mentions(site->ctx, read, tile->lane))
            add_share(site->ctx, &work->decoding, read, tile, SHUFFLE_IN_MULTIPLY_ADDS);
        work->has_far_rows |= has_far_rows(site->ctx, read, tile);
    }
}

// The ordinary operations that take as long as those in `expr`.
static double weigh_operations(const Site *site, Expr *expr) {
    double cycles = 0;
    Exprs operations = operations_in(site->ctx, expr);
    FOR_EACH (Expr, operation, operations)
        cycles += cost_of_operation(site->target, operation).cycles;
    return cycles * site->target->machine->operations_per_cycle;
}

// Those that add a term to its total, beyond the term's own.
static int count_accumulating_operations(const Nest *nest) {
    if (nest->reduction == REDUCE_SUM && (nest->term->op == OP_MUL || nest->term->op == OP_DOT))
        return 0;
    if (skips_nan(nest->reduction, nest->term))
        return 0;
    bool is_extreme = nest->reduction == REDUCE_MAX || nest->reduction == REDUCE_MIN;
    return is_extreme && is_float_type(nest->term->type) ? 1 + OPERATIONS_PER_NAN_TEST : 1;
}

static void measure_arithmetic(const Site *site, const Nest *nest, const Tile *tile, Work *work) {
    Ctx *ctx = site->ctx;
    work->operations = weigh_operations(site, nest->term) + count_accumulating_operations(nest);
    FOR_EACH (Expr, factor, nest->factors) {
        double decoding = weigh_operations(site, factor);
        work->operations -= decoding;
        if (factor != factor_to_widen(site, nest, tile))
            add_share(ctx, &work->decoding, factor, tile, decoding);
    }
    work->product = nest->factors.count ? cost_of_operation(site->target, nest->term)
                                        : cost_of_instruction(site->target, NULL);
    FOR_EACH (Expr, factor, nest->factors)
        add_share(ctx, &work->unpacking, factor, tile, work->product.unpacking[factor_at]);
}

static double finish_cycles(const Site *site, const Nest *nest, const Tile *tile) {
    Exprs reads = {0};
    collect(site->ctx, nest->value, OP_READ, &reads);
    double instructions = weigh_operations(site, nest->value) +
                          LOADS_PER_STORE * count_loads(site, nest, nest->target, tile);
    FOR_EACH (Expr, read, reads)
        instructions += count_loads(site, nest, read, tile);
    double folding = tile->folds ? CYCLES_PER_FOLD * log2(tile->lanes) : 0;
    return instructions / site->target->machine->operations_per_cycle + folding;
}

Work measure_work(const Site *site, const Nest *nest, const Tile *tile) {
    Work work = {.taps = tile->slide ? (int)likely_extent(tile->tap) : 1,
                 .finish_cycles = finish_cycles(site, nest, tile)};
    if (nest->term) {
        measure_reads(site, nest, tile, &work);
        measure_arithmetic(site, nest, tile, &work);
        work.steps = rounds_around(&nest->inner, tile);
    }
    return work;
}

// The rows of a sliding tile overlap, so that fewer of them are read than it has.
static double over_tile(const Shares *shares, const Work *work, const Tile *tile) {
    double distinct_rows = tile->rows;
    if (tile->slide)
        distinct_rows = ((tile->rows - 1.0) * tile->slide + work->taps) / work->taps;
    return shares->per_tile + shares->per_vector * tile->vectors + shares->per_row * tile->rows +
           shares->per_total * distinct_rows * tile->vectors;
}

// A panel that does not stay in L1 arrives at the pace of L2, and may not stay there either.
static double slowed_by_panel(const Machine *machine, const Work *work, const Tile *tile,
                              double cycles) {
    bool has_panel_for_each_row =
        !work->loads.per_vector && work->loads.per_total && work->loads.per_row;
    if (tile->folds || (!work->loads.per_vector && !has_panel_for_each_row))
        return cycles;
    double step_bytes = (double)sizeof(float) * tile->vectors * tile->lanes;
    step_bytes *= has_panel_for_each_row ? tile->rows : 1;
    double panel_bytes = step_bytes * work->steps;
    if (panel_bytes > (double)machine->l1_bytes)
        cycles = fmax(cycles, step_bytes / machine->l2_bytes_per_cycle);
    double room = machine->panel_share_of_l2 * (double)machine->l2_bytes;
    if (tile->rows > 1 && panel_bytes > room)
        cycles *= 1 + machine->panel_penalty * panel_bytes / room;
    return cycles;
}

static double step_cycles(const Machine *machine, const Work *work, const Tile *tile) {
    double loads = over_tile(&work->loads, work, tile);
    double operations =
        work->operations * tile->rows * tile->vectors + over_tile(&work->decoding, work, tile);
    operations += over_tile(&work->unpacking, work, tile);
    double busy =
        fmax(loads / machine->loads_per_cycle, operations / machine->operations_per_cycle);
    double cycles = slowed_by_panel(machine, work, tile, fmax(machine->latency, busy));
    return cycles + machine->load_overhead * loads + machine->step_overhead;
}

// The cycles of one step across the whole of the lanes' index: whole tiles, and what is left.
static double cycles_across(const Machine *machine, const Work *work, Tile tile) {
    double vectors = ceil((double)likely_extent(tile.lane) / tile.lanes);
    Tile narrower = tile;
    if (!is_constant(extent_of(tile.lane))) { // any number may be left, which go one at a time
        narrower.vectors = 1;
        double left = fmin(vectors, tile.vectors / 2.0);
        return (vectors - left) / tile.vectors * step_cycles(machine, work, &tile) +
               left * step_cycles(machine, work, &narrower);
    }
    double whole_tiles = floor(vectors / tile.vectors);
    narrower.vectors = (int)(vectors - whole_tiles * tile.vectors);
    return whole_tiles * step_cycles(machine, work, &tile) +
           (narrower.vectors ? step_cycles(machine, work, &narrower) : 0);
}

static double strip_cycles(const Machine *machine, const Work *work, Tile tile, int rows) {
    tile.rows = rows;
    double vectors = ceil((double)likely_extent(tile.lane) / tile.lanes);
    double finish = tile.folds ? work->finish_cycles + tile.vectors : work->finish_cycles * vectors;
    return cycles_across(machine, work, tile) * work->steps + finish * rows;
}

// Fixed rows are shared out evenly, so some strips have one more than the others.
static double cycles_of_rows(const Machine *machine, const Work *work, const Tile *tile) {
    double rows = tile->row ? (double)likely_extent(tile->row) : 1;
    if (tile->rows > 1 && !is_constant(extent_of(tile->row)))
        return (rows + ROWS_LOST_AT_OPEN_END) / tile->rows *
               strip_cycles(machine, work, *tile, tile->rows);
    double strips = ceil(rows / tile->rows);
    int fewer_rows = (int)(rows / strips);
    double fuller_strips = rows - fewer_rows * strips;
    return fuller_strips * strip_cycles(machine, work, *tile, fewer_rows + 1) +
           (strips - fuller_strips) * strip_cycles(machine, work, *tile, fewer_rows);
}

double estimate_cycles(const Machine *machine, const Nest *nest, const Work *work,
                       const Tile *tile) {
    return cycles_of_rows(machine, work, tile) * rounds_around(&nest->outer, tile) +
           work->packing_cycles;
}
