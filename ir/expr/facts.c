// What is known of the given sizes beyond their bounds, such as that two of them are equal. A fact
// narrows the ranges of the expressions that it speaks of, and the prover looks it up.
#include "ir/expr/affine.h"
#include "ir/expr/intern.h"

static void narrow_range(Ctx *ctx, Expr *expr, int64_t lo, int64_t hi) {
    if (lo > expr->range.hi || hi < expr->range.lo || is_constant(expr))
        return;
    expr_table(ctx)->lessons++;
    expr->range.lo = lo > expr->range.lo ? lo : expr->range.lo;
    expr->range.hi = hi < expr->range.hi ? hi : expr->range.hi;
}

static int64_t rounded_down(int64_t a, int64_t divisor) {
    return a / divisor - (a % divisor < 0);
}

static void learn_nonnegative(Ctx *ctx, Expr *sum);

// If 3 * atom - 7 >= 0, the atom is at least 3; and if that is x / 4, x is at least 12.
static void narrow_atom(Ctx *ctx, Term term, int64_t constant) {
    Expr *atom = term.product;
    if (term.coefficient < 0) {
        narrow_range(ctx, atom, INT64_MIN, rounded_down(constant, -term.coefficient));
        return;
    }
    narrow_range(ctx, atom, -rounded_down(constant, term.coefficient), INT64_MAX);
    if (atom->op == OP_FLOORDIV && is_constant(atom->operands[1]) &&
        atom->operands[1]->value.i > 0 && is_modest(atom->operands[0]->range))
        learn_nonnegative(ctx, subtract(ctx, atom->operands[0],
                                        scale_by(ctx, atom->operands[1], atom->range.lo)));
}

// min(a, b) >= c says so of both a and b.
static void learn_of_extremes(Ctx *ctx, Expr *sum, Term term) {
    Expr *atom = term.product;
    if (atom->op != (term.coefficient > 0 ? OP_MIN : OP_MAX))
        return;
    Expr *rest = subtract(ctx, sum, scale_by(ctx, atom, term.coefficient));
    for (int side = 0; side < 2; side++)
        if (is_modest(atom->operands[side]->range) &&
            (term.coefficient == 1 || term.coefficient == -1))
            learn_nonnegative(
                ctx, add(ctx, rest, scale_by(ctx, atom->operands[side], term.coefficient)));
}

static void learn_nonnegative(Ctx *ctx, Expr *sum) {
    if (sum->range.lo >= 0 || is_constant(sum) || !is_modest(sum->range))
        return;
    Sum terms = terms_of(sum);
    Map *facts = &expr_table(ctx)->facts;
    Exprs *alike = map_get(facts, terms.terms[0].product);
    if (!alike)
        map_put(ctx, facts, terms.terms[0].product, alike = NEW(ctx, Exprs));
    PUSH(ctx, *alike, sum);
    expr_table(ctx)->lessons++;
    narrow_range(ctx, sum, 0, INT64_MAX);
    if (terms.count == 1)
        narrow_atom(ctx, terms.terms[0], terms.constant);
    for (int i = 0; i < terms.count; i++)
        learn_of_extremes(ctx, sum, terms.terms[i]);
}

// a + gap <= b
static void learn_order(Ctx *ctx, Expr *a, int64_t gap, Expr *b) {
    if (!is_modest(a->range) || !is_modest(b->range))
        return;
    learn_nonnegative(ctx, offset_by(ctx, subtract(ctx, b, a), -gap));
    narrow_range(ctx, a, INT64_MIN, b->range.hi - gap);
    narrow_range(ctx, b, a->range.lo + gap, INT64_MAX);
}

void learn_fact(Ctx *ctx, Expr *condition) {
    if (condition->op == OP_AND) {
        learn_fact(ctx, condition->operands[0]);
        learn_fact(ctx, condition->operands[1]);
    }
    if (condition->op < OP_EQ || condition->op > OP_LE || condition->operands[0]->type != TYPE_I64)
        return;
    Expr *a = condition->operands[0], *b = condition->operands[1];
    if (condition->op != OP_NE)
        learn_order(ctx, a, condition->op == OP_LT, b);
    if (condition->op == OP_EQ)
        learn_order(ctx, b, 0, a);
    if (condition->op == OP_NE && prove_order(ctx, b, 0, a))
        learn_order(ctx, b, 1, a);
}

static bool is_multiple_at_least(const Sum *sum, const Sum *fact) {
    int64_t scale = sum->terms[0].coefficient / fact->terms[0].coefficient, scaled;
    if (sum->count != fact->count || scale < 1)
        return false;
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i].product != fact->terms[i].product ||
            __builtin_mul_overflow(fact->terms[i].coefficient, scale, &scaled) ||
            scaled != sum->terms[i].coefficient)
            return false;
    return !__builtin_mul_overflow(fact->constant, scale, &scaled) && sum->constant >= scaled;
}

bool follows_from_fact(Ctx *ctx, Expr *sum) {
    const Map *facts = &expr_table(ctx)->facts;
    if (sum->needs_data || !facts->count)
        return false;
    Sum terms = terms_of(sum);
    const Exprs *alike = terms.count ? map_get(facts, terms.terms[0].product) : NULL;
    for (int i = 0; alike && i < alike->count; i++) {
        Sum fact = terms_of(alike->items[i]);
        if (is_multiple_at_least(&terms, &fact))
            return true;
    }
    return false;
}
