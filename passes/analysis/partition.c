// Cuts a nest where a comparison of an index changes its answer:
//
//   for i < 10: y[i] = i < 2 ? 0 : x[i - 2]    becomes    for i < 2: y[i] = 0
//                                                         for i < 8: y[i + 2] = x[i]
#include "ir/expr/affine.h"
#include "passes/analysis/nest.h"

enum { MOST_PIECES = 1024, MOST_NESTED_CUTS = 16 };

// If `comparison` changes its answer between two values of `index`, the second of them.
static Expr *find_cut(Ctx *ctx, const Expr *comparison, Expr *index) {
    if ((comparison->op != OP_LT && comparison->op != OP_LE) ||
        comparison->operands[0]->type != TYPE_I64)
        return NULL;
    // It holds where `margin` is positive.
    Expr *margin = subtract(ctx, comparison->operands[1], comparison->operands[0]);
    margin = offset_by(ctx, margin, comparison->op == OP_LE);
    Expr *slope = stride_of(ctx, margin, index);
    if (!slope || (!is_integer(slope, 1) && !is_integer(slope, -1)))
        return NULL;
    Expr *at_zero = subtract(ctx, margin, multiply(ctx, slope, index));
    if (at_zero->uses & ~(unsigned)USES_SYMBOL)
        return NULL;
    Expr *cut = is_integer(slope, -1) ? at_zero : subtract(ctx, integer(ctx, 1), at_zero);
    Expr *extent = extent_of(index);
    bool is_inside = is_true(less_or_equal(ctx, integer(ctx, 0), cut)) &&
                     is_true(less_or_equal(ctx, cut, extent));
    return is_inside && !is_integer(cut, 0) && cut != extent ? cut : NULL;
}

// An index that picks a formula by its remainder is cut after its last whole period.
static Expr *find_last_period(Ctx *ctx, const Nest *nest, const Expr *index) {
    Exprs pickers = find_pickers(ctx, nest->value);
    FOR_EACH (Expr, picker, pickers) {
        if (picker->op != OP_MOD || picker->operands[0] != index || !is_constant(extent_of(index)))
            continue;
        Expr *cut = subtract(ctx, extent_of(index),
                             binary(ctx, OP_MOD, extent_of(index), picker->operands[1]));
        if (cut != extent_of(index) && !is_integer(cut, 0))
            return cut;
    }
    return NULL;
}

// From the root down, which halves a balanced choice.
static Expr *first_cut(Ctx *ctx, const Nest *nest, Expr *index) {
    Exprs parts = {0};
    collect(ctx, nest->value, OP_COUNT, &parts);
    for (int i = parts.count - 1; i >= 0; i--) {
        Expr *part = parts.items[i];
        Expr *cut = find_cut(ctx, part->op == OP_SELECT ? part->operands[0] : part, index);
        if (cut)
            return cut;
    }
    return find_last_period(ctx, nest, index);
}

typedef struct {
    Expr *remainder, *quotient; // of the index
    Expr *within, *round;       // which take their places
} Periods;

static Expr *in_periods(Ctx *ctx, Expr *expr, void *state) {
    (void)ctx;
    const Periods *periods = state;
    return expr == periods->remainder  ? periods->within
           : expr == periods->quotient ? periods->round
                                       : expr;
}

// An open loop has no known last period to cut off, so it runs in whole ones, written out. Those
// places in the last that are past the end all stand for the end itself.
static void unroll_open_periods(Ctx *ctx, Nest *nest) {
    Exprs pickers = find_pickers(ctx, nest->value);
    FOR_EACH (Expr, picker, pickers) {
        Expr *index = picker->op == OP_MOD ? picker->operands[0] : NULL;
        if (nest->reduction || !has_expr(&nest->outer, index) || is_constant(extent_of(index)) ||
            !is_constant(picker->operands[1]))
            continue;
        int64_t period = picker->operands[1]->value.i;
        if (most_rounds(&nest->unrolled) * period > MOST_FORMULAS)
            continue;
        Expr *rounds = divide_by(ctx, offset_by(ctx, extent_of(index), period - 1), period);
        Periods periods = {picker, divide_by(ctx, index, period),
                           new_index(ctx, "i", picker->operands[1]), new_index(ctx, "i", rounds)};
        nest->value = rewrite(ctx, nest->value, USES_INDEX, in_periods, &periods);
        Expr *place = add(ctx, scale_by(ctx, periods.round, period), periods.within);
        place = minimum(ctx, place, offset_by(ctx, extent_of(index), -1));
        replace_index(ctx, nest, index, place, &periods.round, 1);
        PUSH(ctx, nest->unrolled, periods.within);
        nest->overhangs = true;
    }
}

static void cut_into(Ctx *ctx, Nest *nest, int cuts_left, Nests *pieces) {
    FOR_EACH (Expr, index, nest->outer) {
        Expr *cut = cuts_left && pieces->count < MOST_PIECES ? first_cut(ctx, nest, index) : NULL;
        if (!cut)
            continue;
        Expr *before = new_index(ctx, "i", cut);
        Expr *after = new_index(ctx, "i", subtract(ctx, extent_of(index), cut));
        Nest *first = copy_nest(ctx, nest), *second = copy_nest(ctx, nest);
        replace_index(ctx, first, index, before, &before, 1);
        replace_index(ctx, second, index, add(ctx, after, cut), &after, 1);
        cut_into(ctx, first, cuts_left - 1, pieces);
        cut_into(ctx, second, cuts_left - 1, pieces);
        return;
    }
    split_divided_indices(ctx, nest);
    unroll_open_periods(ctx, nest);
    PUSH(ctx, *pieces, nest);
}

Nests partition_nest(Ctx *ctx, Nest *nest) {
    Nests pieces = {0};
    cut_into(ctx, copy_nest(ctx, nest), nest->reduction ? 0 : MOST_NESTED_CUTS, &pieces);
    return pieces;
}
