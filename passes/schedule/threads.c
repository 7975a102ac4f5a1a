// Chooses the loop that threads share. Only independent loops are split, and no schedule looks
// at the number of threads, so the results do not depend on it.
#include "passes/schedule/choices.h"

enum { SURELY_LARGE = 32 }; // a bound on rounds that suggests enough of them for all the threads

static const double OPEN_LOOP_EFFICIENCY = 0.8;

// An inner loop must be clearly better, since its threads share more cache lines.
static const double LEAST_GAIN_OF_INNER_LOOP = 1.08;

bool is_worth_threads(const Site *site, double operations, double moved_elements) {
    if (site->threads == 1 || !site->target)
        return false;
    const Machine *machine = site->target->machine;
    return operations + moved_elements * machine->move_operations >=
           machine->least_threaded_operations;
}

// The share of the threads' time that is spent on work, if they split so many rounds.
static double efficiency(const Expr *steps, int threads) {
    if (!is_constant(steps)) {
        bool has_enough = steps->range.hi >= SURELY_LARGE || steps->range.lo >= threads;
        double just_above_one_round = 1.01 / threads;
        return has_enough ? OPEN_LOOP_EFFICIENCY : just_above_one_round;
    }
    int64_t most = (steps->value.i + threads - 1) / threads;
    return most ? (double)steps->value.i / (double)(most * threads) : 0;
}

int level_to_split(const Site *site, const Exprs *steps) {
    int best = -1;
    double best_efficiency = 0;
    for (int level = 0; site->is_threaded && level < steps->count; level++) {
        double own = efficiency(steps->items[level], site->threads);
        if (own > best_efficiency * LEAST_GAIN_OF_INNER_LOOP) {
            best = level;
            best_efficiency = own;
        }
    }
    return best;
}
