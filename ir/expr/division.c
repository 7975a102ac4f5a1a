// Simplifies the quotients and remainders that reshapes leave in indices.
#include "ir/expr/affine.h"
#include "ir/expr/intern.h"

typedef struct {
    Expr *quotient, *rest; // the dividend is quotient * divisor + rest
} Parts;

// NULL unless `divisor`, with a positive coefficient, goes into `term` exactly.
static Expr *divide_term(Ctx *ctx, Term term, Term divisor) {
    if (term.coefficient % divisor.coefficient)
        return NULL;
    Expr *factors[MAX_FACTORS], *wanted[MAX_FACTORS];
    int count = factors_of(term.product, factors);
    for (int n = divisor.product ? factors_of(divisor.product, wanted) : 0; n--;) {
        int at = position_in(factors, count, wanted[n]);
        if (at < 0)
            return NULL;
        factors[at] = factors[--count];
    }
    return scale_by(ctx, product(ctx, factors, count), term.coefficient / divisor.coefficient);
}

// Takes out of `a` the terms that the divisor's first term goes into.
static Parts take_multiples(Ctx *ctx, Expr *a, Expr *divisor) {
    Sum sum = terms_of(a), by = terms_of(divisor);
    Term lead = by.count ? by.terms[0] : (Term){NULL, by.constant};
    Expr *quotient = integer(ctx, 0);
    if (lead.coefficient <= 0)
        return (Parts){quotient, a};
    if (!lead.product)
        quotient = divide_by(ctx, integer(ctx, sum.constant), lead.coefficient);
    for (int i = 0; i < sum.count; i++) {
        Expr *share = divide_term(ctx, sum.terms[i], lead);
        if (share)
            quotient = add(ctx, quotient, share);
    }
    Expr *rest = subtract(ctx, a, multiply(ctx, quotient, divisor));
    // The product taken as a whole shows whether the identity holds without wrapping.
    Expr form = {.op = OP_MUL, .type = TYPE_I64, .count = 2};
    if (!is_modest(rest->range) || !is_modest(find_range(&form, (Expr *[]){quotient, divisor})))
        return (Parts){integer(ctx, 0), a};
    return (Parts){quotient, rest};
}

static bool is_remainder(Ctx *ctx, Expr *rest, Expr *divisor) {
    return prove_order(ctx, integer(ctx, 0), 0, rest) && prove_order(ctx, rest, 1, divisor);
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a < 0 ? -a : a;
}

// Finds a proper factor of the divisor that splits `a` into a quotient and a true remainder, as
// 4 does for (4 * i + j) / 12 with j < 4. Returns it, with the divisor's other factor in `other`.
static Expr *find_factor(Ctx *ctx, Expr *a, Expr *divisor, Parts *parts, Expr **other) {
    Sum sum = terms_of(a), by = terms_of(divisor);
    if (by.count > 1 || (by.count == 1 && by.constant))
        return NULL;
    Term whole = by.count ? by.terms[0] : (Term){NULL, by.constant};
    if (whole.coefficient <= 0)
        return NULL;
    Expr *atoms[MAX_FACTORS];
    int atom_count = whole.product ? factors_of(whole.product, atoms) : 0;
    for (int n = 0; n < atom_count + sum.count; n++) {
        Expr *factor;
        if (n < atom_count) {
            factor = atoms[n];
            *other = cofactor_of(ctx, whole, n);
        } else {
            int64_t scale = sum.terms[n - atom_count].coefficient % whole.coefficient;
            factor = integer(ctx, common_divisor(whole.coefficient, scale));
            *other = scale_by(ctx, whole.product ? whole.product : integer(ctx, 1),
                              whole.coefficient / factor->value.i);
        }
        if (is_integer(factor, 1) || (*other)->range.lo < 1 || is_integer(*other, 1))
            continue;
        *parts = take_multiples(ctx, a, factor);
        if (!is_integer(parts->quotient, 0) && is_remainder(ctx, parts->rest, factor))
            return factor;
    }
    return NULL;
}

static bool has_constant_divisor(const Expr *expr, Op op) {
    return expr->op == op && is_constant(expr->operands[1]) && expr->operands[1]->value.i > 0;
}

static bool can_simplify(const Expr *a, const Expr *divisor) {
    return is_modest(a->range) && is_modest(divisor->range) && divisor->range.lo >= 0;
}

Expr *simplify_quotient(Ctx *ctx, Expr *a, Expr *divisor) {
    if (!can_simplify(a, divisor))
        return NULL;
    Parts parts = take_multiples(ctx, a, divisor);
    if (is_remainder(ctx, parts.rest, divisor))
        return parts.quotient;
    if (is_integer(parts.rest, 0)) // exact, unless the divisor is 0
        return multiply(ctx, parts.quotient, minimum(ctx, divisor, integer(ctx, 1)));
    if (!is_integer(parts.quotient, 0) && is_constant(divisor))
        return add(ctx, parts.quotient, binary(ctx, OP_FLOORDIV, parts.rest, divisor));
    Expr *other;
    if (find_factor(ctx, a, divisor, &parts, &other))
        return binary(ctx, OP_FLOORDIV, parts.quotient, other);
    if (a->op == OP_FLOORDIV && a->operands[1]->range.lo >= 0) {
        Expr *both = multiply(ctx, a->operands[1], divisor);
        if (a->operands[1]->range.hi < INT32_MAX && divisor->range.hi < INT32_MAX)
            return binary(ctx, OP_FLOORDIV, a->operands[0], both);
    }
    if (has_constant_divisor(a, OP_MOD) && is_constant(divisor) && divisor->value.i > 0 &&
        a->operands[1]->value.i % divisor->value.i == 0)
        return binary(ctx, OP_MOD, binary(ctx, OP_FLOORDIV, a->operands[0], divisor),
                      integer(ctx, a->operands[1]->value.i / divisor->value.i));
    return NULL;
}

Expr *simplify_remainder(Ctx *ctx, Expr *a, Expr *divisor) {
    if (!can_simplify(a, divisor) || divisor->range.hi == 0)
        return NULL;
    Parts parts = take_multiples(ctx, a, divisor);
    if (is_integer(parts.rest, 0) || is_remainder(ctx, parts.rest, divisor))
        return parts.rest;
    if (is_constant(divisor)) {
        if (!is_integer(parts.quotient, 0))
            return binary(ctx, OP_MOD, parts.rest, divisor);
        Expr *quotient = intern_binary(ctx, OP_FLOORDIV, a, divisor);
        if (is_constant(quotient))
            return subtract(ctx, a, multiply(ctx, quotient, divisor));
        if (has_constant_divisor(a, OP_MOD) && a->operands[1]->value.i % divisor->value.i == 0)
            return binary(ctx, OP_MOD, a->operands[0], divisor);
    }
    Expr *other, *factor = find_factor(ctx, a, divisor, &parts, &other);
    if (!factor)
        return NULL;
    return add(ctx, multiply(ctx, binary(ctx, OP_MOD, parts.quotient, other), factor), parts.rest);
}
