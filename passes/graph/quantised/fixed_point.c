#include "passes/graph/quantised/fixed_point.h"
#include "ir/expr/meanings.h"
#include "ir/graph/builder.h"
#include "passes/graph/quantised/scales.h"

#include <math.h>

enum { MOST_TERMS = 6, MULTIPLIER_BITS = 30, TOTAL_BITS = 62, RESULT_BITS = 30 };

// integer * table * factor. Each of the first two may be left out.
typedef struct {
    Expr *integer, *table;
    double factor;
} ScaledTerm;

typedef struct {
    ScaledTerm terms[MOST_TERMS];
    int count;
    double lowest, highest;
} ScaledSum;

// The operand beside a constant, or NULL. A divisor counts as its reciprocal.
static Expr *beside_constant(const Expr *x, double *value) {
    int side = x->count == 2 && x->op != OP_DIV && is_constant(x->operands[0]) ? 0 : 1;
    if (x->count != 2 || x->op == OP_LOAD || !is_constant(x->operands[side]))
        return NULL;
    *value = x->op == OP_DIV ? 1 / x->operands[side]->value.f : x->operands[side]->value.f;
    return x->operands[1 - side];
}

// Adds x times `term` to the sum.
static bool add_terms(ScaledSum *sum, Expr *x, ScaledTerm term) {
    double value = 0;
    Expr *other = beside_constant(x, &value);
    if (other && (x->op == OP_MUL || x->op == OP_DIV))
        return add_terms(sum, other, (ScaledTerm){NULL, term.table, term.factor * value});
    for (int side = 0; x->op == OP_MUL && !term.table && side < 2; side++)
        if (is_float_table(x->operands[side]))
            return add_terms(sum, x->operands[1 - side],
                             (ScaledTerm){NULL, x->operands[side], term.factor});
    if (x->op == OP_ADD || x->op == OP_SUB) {
        ScaledTerm second = {NULL, term.table, x->op == OP_SUB ? -term.factor : term.factor};
        return add_terms(sum, x->operands[0], term) && add_terms(sum, x->operands[1], second);
    }
    if (is_constant(x))
        term.factor *= x->value.f;
    else if (is_float_table(x) && !term.table)
        term.table = x;
    else if (x->op == OP_CAST && is_integer_type(x->operands[0]->type) &&
             type_size(x->operands[0]->type) <= 4)
        term.integer = x->operands[0];
    else
        return false;
    if (sum->count == MOST_TERMS)
        return false;
    sum->terms[sum->count++] = term;
    return true;
}

// Rounding keeps the order, so a bound may come after it.
static bool match_sum(ScaledSum *sum, Expr *x, double factor) {
    double value = 0;
    Expr *other = beside_constant(x, &value);
    if (other && (x->op == OP_MUL || x->op == OP_DIV) && value > 0)
        return match_sum(sum, other, factor * value);
    if (!other || (x->op != OP_MIN && x->op != OP_MAX) || isnan(value * factor))
        return add_terms(sum, x, (ScaledTerm){.factor = factor});
    double bound = fmin(fmax(rint(value * factor), sum->lowest), sum->highest);
    *(x->op == OP_MIN ? &sum->highest : &sum->lowest) = bound;
    return match_sum(sum, other, factor);
}

static double largest_coefficient(const ScaledTerm *term) {
    return fabs(term->factor) * (term->table ? largest_in_table(term->table->node) : 1);
}

static double largest_integer(const ScaledTerm *term) {
    Range range = term->integer ? term->integer->range : (Range){1, 1};
    return fmax(1, fmax(-(double)range.lo, (double)range.hi));
}

static Expr *fixed_coefficient(Graph *graph, const ScaledTerm *term, int bits) {
    Ctx *ctx = graph->ctx;
    double factor = ldexp(term->factor, bits);
    if (!term->table)
        return integer(ctx, llrint(factor));
    const Node *table = term->table->node;
    Type type = term->integer ? TYPE_I32 : TYPE_I64;
    void *data = allocate(ctx, (size_t)most_elements(table), (size_t)type_size(type));
    for (int64_t i = 0; i < most_elements(table); i++)
        write_element(type, data, i,
                      (Scalar){.i = llrint(LOOSE_ELEMENT(float, table->data, i) * factor)});
    Node *fixed = add_const_like(graph, type, table, data);
    return cast(ctx, TYPE_I64, load(ctx, fixed, term->table->operands));
}

Expr *round_in_integers(Graph *graph, Expr *x) {
    Ctx *ctx = graph->ctx;
    ScaledSum sum = {.lowest = -(1 << RESULT_BITS), .highest = 1 << RESULT_BITS};
    if (!match_sum(&sum, x, 1))
        return NULL;
    double steepest = 0, reach = 1, integers = 0;
    for (const ScaledTerm *term = sum.terms; term < sum.terms + sum.count; term++) {
        steepest = fmax(steepest, term->integer ? largest_coefficient(term) : 0);
        reach += largest_coefficient(term) * largest_integer(term);
        integers += largest_integer(term);
    }
    if (!(steepest > 0) || !isfinite(reach))
        return NULL;
    // Each coefficient is off by up to half of its last bit, which must not add up to a step.
    int bits = (int)fmin(MULTIPLIER_BITS - 1 - logb(steepest), TOTAL_BITS - 1 - logb(reach));
    if (bits < 1 || ldexp(integers, -bits) > 1)
        return NULL;
    Expr *total = integer(ctx, 0), *count = integer(ctx, bits);
    for (const ScaledTerm *term = sum.terms; term < sum.terms + sum.count; term++) {
        Expr *source = term->integer ? cast(ctx, TYPE_I64, term->integer) : integer(ctx, 1);
        total = add(ctx, total, multiply(ctx, source, fixed_coefficient(graph, term, bits)));
    }
    Expr *is_odd = binary(ctx, OP_AND, binary(ctx, OP_SHR, total, count), integer(ctx, 1));
    Scalar nearly_half = {.i = (INT64_C(1) << (bits - 1)) - 1};
    explain_value(
        ctx, TYPE_I64, nearly_half,
        (Meaning){"nearly half",
                  "Just under half of a step in fixed point. With the "
                  "lowest bit of the result added too, the shift after it rounds halves to even.",
                  true});
    total = offset_by(ctx, add(ctx, total, is_odd), nearly_half.i);
    Type type = reach < 1 << RESULT_BITS ? TYPE_I32 : TYPE_I64;
    Expr *steps = cast(ctx, type, binary(ctx, OP_SHR, total, count));
    if (sum.lowest > -reach)
        steps = maximum(ctx, steps, number(ctx, type, sum.lowest));
    if (sum.highest < reach)
        steps = minimum(ctx, steps, number(ctx, type, sum.highest));
    return cast(ctx, TYPE_I32, steps);
}
