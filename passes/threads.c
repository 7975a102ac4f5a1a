// Shares a kernel's rounds among threads. Only independent loops are split, and no schedule looks
// at the number of threads, so the results do not depend on it.
#include "passes/lowering.h"

enum { LEAST_OPERATIONS = 1500000, SURELY_LARGE = 32 };

bool is_worth_threads(const Step *step, double operations) {
    return step->lowering->options->threads > 1 && operations >= LEAST_OPERATIONS;
}

// The share of the threads' time that is spent on work, if they split so many rounds.
static double efficiency(const Expr *steps, int threads) {
    if (!is_constant(steps))
        return steps->range.hi >= SURELY_LARGE || steps->range.lo >= threads ? 0.8 : 1.01 / threads;
    int64_t most = (steps->value.i + threads - 1) / threads;
    return most ? (double)steps->value.i / (double)(most * threads) : 0;
}

int level_to_split(const Step *step, Expr *const *steps, int count) {
    int threads = step->lowering->options->threads, best = -1;
    double best_efficiency = 0;
    for (int level = 0; step->may_split && level < count; level++) {
        // An inner loop must be clearly better, since its threads share more cache lines.
        if (efficiency(steps[level], threads) > best_efficiency * 1.08) {
            best = level;
            best_efficiency = efficiency(steps[level], threads);
        }
    }
    return best;
}

Block *open_loop(Step *step, Block *block, Expr *steps, bool is_split, int turn, Expr **round) {
    Ctx *ctx = step->lowering->ctx;
    Expr *first = integer(ctx, 0);
    if (is_split) {
        // The odd rounds of successive stretches go to opposite ends.
        int threads = step->lowering->options->threads;
        Expr *part = step->lowering->part;
        part = turn % 2 ? subtract(ctx, integer(ctx, threads - 1), part) : part;
        first = divide_by(ctx, multiply(ctx, steps, part), threads);
        steps = subtract(
            ctx, divide_by(ctx, multiply(ctx, steps, offset_by(ctx, part, 1)), threads), first);
    }
    Expr *index = new_index(ctx, "i", steps);
    *round = add(ctx, first, index);
    return add_loop(ctx, block, index, false);
}
