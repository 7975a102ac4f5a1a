// A total that takes a million terms in turn rounds each at the size of the whole, and the errors
// pile up. So a long sum is a cascade: short runs are summed from zero, and so are runs of runs.
//
//   for k < 1000000: total += x[k]    becomes    for a < 125:
//                                                    for b < 64:
//                                                        for c < 125: run += x[8000a + 125b + c]
//                                                        subtotal += run
//                                                    total += subtotal
//
// The error then grows with the logarithm of the length.
#include "passes/schedule/summation.h"

// In additions to one total.
typedef struct {
    int64_t longest_plain; // a sum that is no longer needs no cascade
    int64_t first_run;
} RunLengths;

// A contraction has all the registers full of totals, so to end a run costs it more.
static const RunLengths for_contractions = {2048, 768}, for_others = {256, 128};
enum { LATER_RUNS = 64 };

static int64_t steps_of(const Expr *index, int64_t width) {
    return index->range.hi / width + 1;
}

static bool needs_cascade(const Nest *nest, int width, RunLengths lengths) {
    if (nest->reduction != REDUCE_SUM || !is_float_type(nest->total->type))
        return false;
    return most_rounds(&nest->inner) / width > lengths.longest_plain;
}

// At most `most`, and if possible a size that leaves no short block at the end.
static int64_t choose_block(const Expr *index, int64_t most, int64_t width) {
    for (int64_t block = most; is_constant(extent_of(index)) && 2 * block > most; block -= width)
        if ((index->range.hi + 1) % block == 0)
            return block;
    return most;
}

typedef struct {
    Ctx *ctx;
    LIST(SumLoop) inside_out;
    int64_t room; // how many times longer the current run may grow
    bool has_ended_run;
} Cascade;

static void add_sum_loop(Cascade *cascade, Expr *index) {
    PUSH(cascade->ctx, cascade->inside_out, ((SumLoop){index, cascade->has_ended_run}));
    cascade->has_ended_run = false;
}

static void end_run(Cascade *cascade) {
    cascade->has_ended_run = true;
    cascade->room = LATER_RUNS;
}

// Adds loops that cover `index`, and returns its value in terms of them.
static Expr *cover_index(Cascade *cascade, Expr *index, int64_t width) {
    Ctx *ctx = cascade->ctx;
    int64_t steps = steps_of(index, width);
    if (steps > cascade->room && cascade->room < 2)
        end_run(cascade);
    if (steps <= cascade->room) {
        add_sum_loop(cascade, index);
        cascade->room /= steps;
        return index;
    }
    int64_t size = choose_block(index, cascade->room * width, width);
    Expr *extent = extent_of(index);
    Expr *block = new_index(ctx, "run", divide_by(ctx, offset_by(ctx, extent, size - 1), size));

    // The extent of the loop within a block depends on the block, whose loops are not known yet.
    int within_at = cascade->inside_out.count;
    add_sum_loop(cascade, NULL);
    end_run(cascade);
    Expr *start = scale_by(ctx, cover_index(cascade, block, 1), size);
    bool is_even = is_integer(binary(ctx, OP_MOD, extent, integer(ctx, size)), 0);
    Expr *length = integer(ctx, size);
    if (!is_even)
        length = minimum(ctx, subtract(ctx, extent, start), length);
    Expr *within = new_index(ctx, "k", length);
    cascade->inside_out.items[within_at].index = within;
    return add(ctx, start, within);
}

Summation plan_summation(Ctx *ctx, const Nest *nest, int width) {
    RunLengths lengths = nest->factors.count ? for_contractions : for_others;
    Cascade cascade = {ctx, .room = needs_cascade(nest, width, lengths) ? lengths.first_run : 0};
    Summation summation = {.positions = copy_nest(ctx, nest)->inner};
    bool is_plain = !cascade.room;
    for (int i = nest->inner.count - 1; i >= 0; i--) {
        Expr *index = nest->inner.items[i];
        if (is_plain)
            add_sum_loop(&cascade, index);
        else
            summation.positions.items[i] =
                cover_index(&cascade, index, i == nest->inner.count - 1 ? width : 1);
    }
    for (int i = cascade.inside_out.count - 1; i >= 0; i--)
        PUSH(ctx, summation.loops, cascade.inside_out.items[i]);
    return summation;
}
