// Chooses the loop that threads share. Only independent loops are split, and no schedule looks
// at the number of threads, so the results do not depend on it.
#include "passes/schedule/choices.h"
#include "passes/schedule/storage.h"

#include <math.h>

static const double JUST_ABOVE_ONE_ROUND = 1.1; // for a batch, which is mostly 1

// An inner loop must be clearly better, since its threads share more cache lines.
static const double LEAST_GAIN_OF_INNER_LOOP = 1.08;

Expr *when_worth_threads(const Site *site, Expr *operations, Expr *moved_elements) {
    Ctx *ctx = site->ctx;
    if (site->threads == 1 || !site->target)
        return boolean(ctx, false);
    const Machine *machine = site->target->machine;
    Expr *work =
        add(ctx, operations, scale_by(ctx, moved_elements, (int64_t)machine->move_operations));
    return less_or_equal(ctx, integer(ctx, (int64_t)machine->least_threaded_operations), work);
}

// The share of the threads' time that is spent on work, if they split so many rounds.
static double efficiency(const Expr *steps, int threads) {
    if (!is_constant(steps)) { // the last round may leave any number of threads idle
        double likely = (double)likely_value(steps), idle = (threads - 1) / 2.0;
        return likely > 1 ? likely / fmax(likely + idle, threads) : JUST_ABOVE_ONE_ROUND / threads;
    }
    int64_t most = (steps->value.i + threads - 1) / threads;
    return most ? (double)steps->value.i / (double)(most * threads) : 0;
}

int level_to_split(const Site *site, const Exprs *steps) {
    int best = -1;
    double best_efficiency = 0;
    for (int level = 0; !is_false(site->is_threaded) && level < steps->count; level++) {
        double own = efficiency(steps->items[level], site->threads);
        if (own > best_efficiency * LEAST_GAIN_OF_INNER_LOOP) {
            best = level;
            best_efficiency = own;
        }
    }
    return best;
}

// What one core has written costs another more to read than weights do. So unless the weights are
// the larger, each thread keeps to its own stretch of memory from one kernel to the next.
const Exprs *order_for_threads(const Site *site, const Schedule *schedule) {
    const Nest *nest = schedule->nest;
    double weights = 0, values = likely_rounds(&nest->outer);
    Exprs reads = nest_reads(site->ctx, nest, OP_READ);
    FOR_EACH (Expr, read, reads) {
        bool is_fixed = read->buffer->kind == BUFFER_CONSTANT;
        *(is_fixed ? &weights : &values) += (double)likely_count(read->buffer);
    }
    return weights > values ? &schedule->levels : &nest->outer;
}
