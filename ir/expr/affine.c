// Keeps index arithmetic in its normal form. Sums and products wrap, so rearranging them is always
// right; the rules for division hold only where nothing overflows.
#include "ir/expr/affine.h"
#include "ir/expr/intern.h"

#include <stdlib.h>

static int64_t wrapping_add(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static int64_t wrapping_multiply(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static void remove_term(Sum *sum, int at) {
    for (sum->count--; at < sum->count; at++)
        sum->terms[at] = sum->terms[at + 1];
}

// Keeps the terms in the order of their ids. Returns false if there is no room.
static bool add_term(Sum *sum, Expr *product, int64_t coefficient) {
    int at = 0;
    while (at < sum->count && sum->terms[at].product->id < product->id)
        at++;
    if (at == sum->count || sum->terms[at].product != product) {
        if (sum->count == MAX_TERMS)
            return false;
        for (int i = sum->count++; i > at; i--)
            sum->terms[i] = sum->terms[i - 1];
        sum->terms[at] = (Term){product, 0};
    }
    sum->terms[at].coefficient = wrapping_add(sum->terms[at].coefficient, coefficient);
    if (sum->terms[at].coefficient == 0)
        remove_term(sum, at);
    return true;
}

static bool add_terms(Sum *sum, Expr *expr, int64_t scale) {
    if (is_constant(expr)) {
        sum->constant = wrapping_add(sum->constant, wrapping_multiply(expr->value.i, scale));
        return true;
    }
    if (expr->op == OP_ADD || expr->op == OP_SUB)
        return add_terms(sum, expr->operands[0], scale) &&
               add_terms(sum, expr->operands[1],
                         wrapping_multiply(scale, expr->op == OP_SUB ? -1 : 1));
    if (expr->op == OP_MUL && is_constant(expr->operands[1]))
        return add_terms(sum, expr->operands[0],
                         wrapping_multiply(scale, expr->operands[1]->value.i));
    return add_term(sum, expr, scale);
}

// Leaves the room for terms as it is, which would take longer to clear than to fill.
static Sum *start_sum(Sum *sum) {
    sum->count = 0;
    sum->constant = 0;
    return sum;
}

Sum terms_of(Expr *expr) {
    Sum sum;
    if (!add_terms(start_sum(&sum), expr, 1))
        add_term(start_sum(&sum), expr, 1);
    return sum;
}

int factors_of(Expr *product, Expr *factors[MAX_FACTORS]) {
    int count = 0;
    for (; product->op == OP_MUL && count < MAX_FACTORS - 1; product = product->operands[0])
        factors[count++] = product->operands[1];
    factors[count++] = product;
    return count;
}

static Expr *append_term(Ctx *ctx, Expr *total, Term term) {
    bool subtracts = total && term.coefficient < 0 && term.coefficient != INT64_MIN;
    int64_t scale = subtracts ? -term.coefficient : term.coefficient;
    Expr *value = !term.product ? integer(ctx, scale)
                  : scale == 1  ? term.product
                                : intern_binary(ctx, OP_MUL, term.product, integer(ctx, scale));
    return total ? intern_binary(ctx, subtracts ? OP_SUB : OP_ADD, total, value) : value;
}

// Positive terms come first, so that `n - i` reads as such.
static Expr *build_sum(Ctx *ctx, const Sum *sum) {
    Expr *total = NULL;
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i].coefficient > 0)
            total = append_term(ctx, total, sum->terms[i]);
    bool leads_with_constant = !total && (sum->constant || !sum->count);
    if (leads_with_constant)
        total = integer(ctx, sum->constant);
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i].coefficient < 0)
            total = append_term(ctx, total, sum->terms[i]);
    if (sum->constant && !leads_with_constant)
        total = append_term(ctx, total, (Term){NULL, sum->constant});
    return total;
}

Expr *cofactor_of(Ctx *ctx, Term term, int n) {
    Expr *factors[MAX_FACTORS];
    int count = factors_of(term.product, factors);
    factors[n] = integer(ctx, term.coefficient);
    return product(ctx, factors, count);
}

static int count_divisions(const Sum *sum) {
    int divisions = 0;
    for (int i = 0; i < sum->count; i++) {
        Expr *factors[MAX_FACTORS];
        for (int n = factors_of(sum->terms[i].product, factors); n--;)
            divisions += factors[n]->op == OP_FLOORDIV || factors[n]->op == OP_MOD;
    }
    return divisions;
}

// x % d is x - x / d * d. Writing it so pays where the quotient then cancels.
static bool cancel_remainder(Ctx *ctx, Sum *sum) {
    int divisions = count_divisions(sum);
    for (int i = 0; divisions > 1 && i < sum->count; i++) {
        Expr *factors[MAX_FACTORS];
        for (int n = factors_of(sum->terms[i].product, factors); n--;) {
            if (factors[n]->op != OP_MOD || factors[n]->operands[1]->range.lo < 1)
                continue;
            Expr *x = factors[n]->operands[0], *d = factors[n]->operands[1];
            Expr *scale = cofactor_of(ctx, sum->terms[i], n);
            Expr *whole = multiply(ctx, multiply(ctx, scale, d), binary(ctx, OP_FLOORDIV, x, d));
            Sum other = *sum;
            remove_term(&other, i);
            if (add_terms(&other, whole, -1) && count_divisions(&other) <= divisions - 2 &&
                add_terms(&other, multiply(ctx, scale, x), 1)) {
                *sum = other;
                return true;
            }
        }
    }
    return false;
}

static Expr *finish_sum(Ctx *ctx, Sum *sum) {
    for (int round = 0; round < MAX_TERMS && cancel_remainder(ctx, sum); round++) {
    }
    return build_sum(ctx, sum);
}

Expr *normal_sum(Ctx *ctx, Expr *a, Expr *b, int64_t sign_of_b) {
    Sum sum;
    bool fits = add_terms(start_sum(&sum), a, 1) && add_terms(&sum, b, sign_of_b);
    return fits ? finish_sum(ctx, &sum) : NULL;
}

Expr *map_terms(Ctx *ctx, Expr *expr, Expr *(*change)(const void *, Expr *), const void *state) {
    Sum before = terms_of(expr), after = {.constant = before.constant};
    bool has_changed = false;
    for (int i = 0; i < before.count; i++) {
        Term term = before.terms[i];
        Expr *changed = term.product == expr ? NULL : change(state, term.product);
        if (!changed || !add_terms(&after, changed, term.coefficient))
            return NULL;
        has_changed |= changed != term.product;
    }
    return has_changed ? finish_sum(ctx, &after) : expr;
}

static int compare_ids(const void *a, const void *b) {
    return (*(Expr *const *)a)->id - (*(Expr *const *)b)->id;
}

static Expr *join_products(Ctx *ctx, Expr *a, Expr *b) {
    Expr *factors[2 * MAX_FACTORS];
    int count = factors_of(a, factors);
    count += factors_of(b, factors + count);
    if (count >= MAX_FACTORS)
        return NULL;
    qsort(factors, (size_t)count, sizeof(Expr *), compare_ids);
    Expr *joined = factors[0];
    for (int i = 1; i < count; i++)
        joined = intern_binary(ctx, OP_MUL, joined, factors[i]);
    return joined;
}

Expr *normal_product(Ctx *ctx, Expr *a, Expr *b) {
    Sum x = terms_of(a), y = terms_of(b), sum = {.count = 0};
    if (!add_terms(&sum, a, y.constant))
        return NULL;
    for (int j = 0; j < y.count; j++) {
        Term right = y.terms[j];
        if (!add_terms(&sum, right.product, wrapping_multiply(right.coefficient, x.constant)))
            return NULL;
        for (int i = 0; i < x.count; i++) {
            Expr *joined = join_products(ctx, x.terms[i].product, right.product);
            int64_t scale = wrapping_multiply(x.terms[i].coefficient, right.coefficient);
            if (!joined || !add_terms(&sum, joined, scale))
                return NULL;
        }
    }
    return build_sum(ctx, &sum);
}

Expr *stride_of(Ctx *ctx, Expr *expr, Expr *var) {
    Expr *stride = integer(ctx, 0);
    if (!mentions(ctx, expr, var))
        return stride;
    Sum sum = terms_of(expr);
    for (int i = 0; i < sum.count; i++) {
        if (!mentions(ctx, sum.terms[i].product, var))
            continue;
        Expr *factors[MAX_FACTORS];
        int at = position_in(factors, factors_of(sum.terms[i].product, factors), var);
        Expr *cofactor = at < 0 ? NULL : cofactor_of(ctx, sum.terms[i], at);
        if (!cofactor || mentions(ctx, cofactor, var))
            return NULL;
        stride = add(ctx, stride, cofactor);
    }
    return stride;
}
