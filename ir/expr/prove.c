// Proves inequalities that intervals alone cannot, such as i < n for an index i over [0, n). It
// replaces the newest atom of a sum by a bound made of older ones, until an interval settles it.
#include "ir/expr/affine.h"
#include "ir/expr/intern.h"

enum { MOST_STEPS = 64 };

typedef struct {
    Ctx *ctx;
    int steps_left;
} Prover;

static bool is_nonnegative(Prover *prover, Expr *sum);

static bool has_symbolic_bound(const Expr *atom) {
    switch (atom->op) {
    case OP_VAR:
        return atom->var->extent && !is_constant(atom->var->extent);
    case OP_MIN:
    case OP_MAX:
        return true;
    case OP_FLOORDIV:
        return atom->operands[1]->range.lo >= 0;
    case OP_MOD:
        return atom->operands[1]->range.lo >= 1 && !is_constant(atom->operands[1]);
    default:
        return false;
    }
}

// a * b, or NULL if that may overflow.
static Expr *modest_product(Ctx *ctx, Expr *a, Expr *b) {
    Expr form = {.op = OP_MUL, .type = TYPE_I64, .count = 2};
    return is_modest(find_range(&form, (Expr *[]){a, b})) ? multiply(ctx, a, b) : NULL;
}

// Whether rest + scale * bound >= 0.
static bool holds_with(Prover *prover, Expr *rest, Expr *scale, Expr *bound) {
    Expr *term = modest_product(prover->ctx, scale, bound);
    return rest && term && is_modest(rest->range) &&
           is_nonnegative(prover, add(prover->ctx, rest, term));
}

// For d >= 1, a - (d - 1) <= d * (a / d) <= a; and d * s > -d means s >= 0.
static bool holds_for_quotient(Prover *prover, Expr *rest, Expr *scale, Expr *atom, bool is_upper) {
    Ctx *ctx = prover->ctx;
    Expr *a = atom->operands[0], *d = atom->operands[1];
    // If d is 0, so is the quotient.
    if (!is_modest(a->range) || !is_modest(d->range) ||
        (d->range.lo < 1 && !is_nonnegative(prover, rest)))
        return false;
    Expr *slack = offset_by(ctx, d, -1), *scaled = modest_product(ctx, rest, d);
    return scaled && holds_with(prover, add(ctx, scaled, slack), scale,
                                is_upper ? a : subtract(ctx, a, slack));
}

static bool holds_for_extreme(Prover *prover, Expr *rest, Expr *scale, Expr *extreme);

// An operand that is too wide for a sum may be bounded on the side that matters, as in a clamp.
static bool holds_for_operand(Prover *prover, Expr *rest, Expr *scale, Expr *operand) {
    if (is_modest(operand->range) || (operand->op != OP_MIN && operand->op != OP_MAX))
        return holds_with(prover, rest, scale, operand);
    return prover->steps_left-- > 0 && holds_for_extreme(prover, rest, scale, operand);
}

static bool holds_for_extreme(Prover *prover, Expr *rest, Expr *scale, Expr *extreme) {
    bool first = holds_for_operand(prover, rest, scale, extreme->operands[0]);
    bool either_will_do = (scale->range.hi <= 0) == (extreme->op == OP_MIN);
    return first == either_will_do ? first
                                   : holds_for_operand(prover, rest, scale, extreme->operands[1]);
}

// Whether rest + scale * atom >= 0, where neither mentions the atom and `scale` has one sign.
static bool holds_at_bounds(Prover *prover, Expr *rest, Expr *scale, Expr *atom) {
    Ctx *ctx = prover->ctx;
    bool is_upper = scale->range.hi <= 0;
    if (atom->op == OP_FLOORDIV)
        return holds_for_quotient(prover, rest, scale, atom, is_upper) ||
               holds_with(prover, rest, scale,
                          integer(ctx, is_upper ? atom->range.hi : atom->range.lo));
    if (atom->op == OP_MIN || atom->op == OP_MAX)
        return holds_for_extreme(prover, rest, scale, atom);
    Expr *limit = atom->op == OP_MOD ? atom->operands[1] : atom->var->extent;
    return is_modest(limit->range) &&
           holds_with(prover, rest, scale, is_upper ? offset_by(ctx, limit, -1) : integer(ctx, 0));
}

// With symbols at their lower bounds as the origin, n * m - n is plainly not negative for m >= 1.
static bool is_nonnegative_from_origin(Prover *prover, Expr *sum, Expr *atom) {
    Ctx *ctx = prover->ctx;
    Expr *scale = stride_of(ctx, sum, atom);
    if (!scale || is_constant(scale) || !is_nonnegative(prover, scale))
        return false;
    Expr *rest = subtract(ctx, sum, multiply(ctx, scale, atom));
    return holds_with(prover, rest, scale, integer(ctx, atom->range.lo));
}

static bool is_nonnegative(Prover *prover, Expr *sum) {
    if (sum->range.lo >= 0)
        return true;
    if (sum->range.hi < 0 || !is_modest(sum->range) || prover->steps_left-- <= 0)
        return false;
    Ctx *ctx = prover->ctx;
    if (follows_from_fact(ctx, sum))
        return true;
    Sum terms = terms_of(sum);
    Expr *newest = NULL, *in_product = NULL, *factors[MAX_FACTORS];
    for (int i = 0; i < terms.count; i++) {
        int count = factors_of(terms.terms[i].product, factors);
        for (int n = 0; n < count; n++) {
            if (has_symbolic_bound(factors[n]) && (!newest || newest->id < factors[n]->id))
                newest = factors[n];
            if (count > 1 && factors[n]->op == OP_VAR)
                in_product = factors[n];
        }
    }
    if (!newest)
        return in_product && is_nonnegative_from_origin(prover, sum, in_product);

    Expr *scale = integer(ctx, 0);
    for (int i = 0; i < terms.count; i++) {
        int at = position_in(factors, factors_of(terms.terms[i].product, factors), newest);
        if (at >= 0)
            scale = add(ctx, scale, cofactor_of(ctx, terms.terms[i], at));
    }
    Expr *term = modest_product(ctx, scale, newest);
    if (!term || (scale->range.lo < 0 && scale->range.hi > 0))
        return false;
    return holds_at_bounds(prover, subtract(ctx, sum, term), scale, newest);
}

bool prove_order(Ctx *ctx, Expr *a, int64_t gap, Expr *b) {
    if (a == b)
        return gap == 0;
    if (a->type == TYPE_U64 && (a->range.lo < 0 || b->range.lo < 0))
        return false;
    if (gap ? a->range.hi < b->range.lo : a->range.hi <= b->range.lo)
        return true;
    if (a->type != TYPE_I64 || a->lanes != 1 || !is_modest(a->range) || !is_modest(b->range))
        return false;
    // A proof builds sums, which ask for proofs in turn. Those get intervals alone, or the work
    // would multiply with each quotient within a quotient.
    ExprTable *table = expr_table(ctx);
    if (table->is_proving)
        return false;
    table->is_proving = true;
    Prover prover = {ctx, MOST_STEPS};
    bool holds = is_nonnegative(&prover, offset_by(ctx, subtract(ctx, b, a), -gap));
    table->is_proving = false;
    return holds;
}
