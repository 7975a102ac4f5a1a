#include "passes/graph/quantised/scales.h"
#include "ir/graph/builder.h"
#include "passes/analysis/nest.h"
#include "passes/graph/quantised/factors.h"

#include <math.h>

enum { LARGEST_TABLE = 1 << 16, MOST_VISITS = 64 };

// Within these, no product or short sum overflows or loses its precision.
static const double LEAST_SCALE = 1e-15, MOST_SCALE = 1e15, MOST_MAGNITUDE = 1e36;

bool is_float_table(const Expr *expr) {
    return expr->op == OP_LOAD && expr->type == TYPE_F32 && expr->node->kind == NODE_CONST &&
           expr->node->data && most_elements(expr->node) <= LARGEST_TABLE;
}

typedef struct {
    const Node *node;
    int visits;
} Bounder;

double largest_in_table(const Node *table) {
    double largest = 0;
    for (int64_t i = 0; i < most_elements(table); i++) {
        double value = LOOSE_ELEMENT(float, table->data, i);
        largest = isnan(value) ? INFINITY : fmax(largest, fabs(value));
    }
    return largest;
}

static double magnitude(Bounder *bounder, const Expr *x);

static double magnitude_of_total(Bounder *bounder, const Node *node) {
    return node->reduction == REDUCE_SUM
               ? rounds_at_bounds(&node->inner) * magnitude(bounder, node->body)
               : INFINITY;
}

static double magnitude_of_load(Bounder *bounder, const Expr *read) {
    const Node *source = read->node, *reader = bounder->node;
    if (is_float_table(read))
        return largest_in_table(source);
    if (source->kind != NODE_COMPUTE || source->home)
        return INFINITY;
    bounder->node = source;
    double most = source->epilogue    ? magnitude(bounder, source->epilogue)
                  : source->reduction ? magnitude_of_total(bounder, source)
                                      : magnitude(bounder, source->body);
    bounder->node = reader;
    return most;
}

// A bound that also takes a NaN away, as OP_MAX does one in its first operand.
static bool is_clamp(const Expr *x) {
    return x->op == OP_MIN && is_constant(x->operands[1]) && x->operands[0]->op == OP_MAX &&
           is_constant(x->operands[0]->operands[1]);
}

static double magnitude_of_operation(Bounder *bounder, const Expr *x) {
    double of[3] = {0};
    for (int i = x->op == OP_SELECT; i < x->count; i++)
        of[i] =
            magnitude(bounder, is_clamp(x) && !i ? x->operands[0]->operands[1] : x->operands[i]);
    switch (x->op) {
    case OP_ADD:
    case OP_SUB:
        return of[0] + of[1];
    case OP_MUL:
    case OP_FMA:
        return of[0] * of[1] + of[2];
    case OP_DIV:
        return is_constant(x->operands[1]) && isfinite(of[1]) ? of[0] / of[1] : INFINITY;
    case OP_MIN:
    case OP_MAX:
    case OP_SELECT:
        return fmax(of[0], fmax(of[1], of[2]));
    case OP_ROUND:
        return of[0] + 1;
    default:
        return INFINITY;
    }
}

// About the largest that `x` can be; infinite unless it is proved finite.
static double magnitude(Bounder *bounder, const Expr *x) {
    if (++bounder->visits > MOST_VISITS || x->type != TYPE_F32)
        return INFINITY;
    double most = 0;
    if (is_constant(x))
        most = fabs(x->value.f);
    else if (x->op == OP_CAST && !is_float_type(x->operands[0]->type))
        most = ldexp(1, 8 * type_size(x->operands[0]->type));
    else if (x == bounder->node->total)
        most = magnitude_of_total(bounder, bounder->node);
    else
        most = (x->op == OP_LOAD ? magnitude_of_load : magnitude_of_operation)(bounder, x);
    return most <= MOST_MAGNITUDE ? most : INFINITY;
}

bool may_be_nan(const Node *node, const Expr *x) {
    return isinf(magnitude(&(Bounder){node, 0}, x));
}

typedef struct {
    Graph *graph;
    const Node *node;
    int visits;
} Scaler;

static Expr *scale_table(Graph *graph, const Expr *read, double factor) {
    Ctx *ctx = graph->ctx;
    const Node *table = read->node;
    float *scaled = NEW_ARRAY(ctx, float, most_elements(table));
    for (int64_t i = 0; i < most_elements(table); i++)
        scaled[i] = (float)(LOOSE_ELEMENT(float, table->data, i) * factor);
    return load(ctx, add_const_like(graph, TYPE_F32, table, scaled), read->operands);
}

static Expr *add_fused(Ctx *ctx, Expr *a, Expr *b) {
    if (a->op == OP_MUL)
        return multiply_add(ctx, a->operands[0], a->operands[1], b);
    return b->op == OP_MUL ? multiply_add(ctx, b->operands[0], b->operands[1], a) : add(ctx, a, b);
}

// A sum or a code, and not any float that a model quantises.
static bool is_quantity(const Scaler *scaler, const Expr *x) {
    bool is_rounded = x->op == OP_ROUND || (x->op == OP_ADD && is_constant(x->operands[1]) &&
                                            fabs(x->operands[1]->value.f) > ROUNDER / 2);
    return x == scaler->node->total || is_rounded ||
           (x->op == OP_CAST && is_integer_type(x->operands[0]->type));
}

// x times a positive factor, with no more operations than x has; otherwise NULL.
static Expr *scale(Scaler *scaler, Expr *x, double factor) {
    Ctx *ctx = scaler->graph->ctx;
    if (++scaler->visits > MOST_VISITS || !(factor >= LEAST_SCALE && factor <= MOST_SCALE))
        return NULL;
    if (is_constant(x))
        return number(ctx, TYPE_F32, x->value.f * factor);
    if (is_float_table(x))
        return scale_table(scaler->graph, x, factor);
    if (is_quantity(scaler, x))
        return multiply(ctx, x, number(ctx, TYPE_F32, factor));
    if (x->count != 2)
        return NULL;
    Expr *a = x->operands[0], *b = x->operands[1];
    if ((x->op == OP_MUL || x->op == OP_DIV) && is_constant(b))
        return scale(scaler, a, x->op == OP_MUL ? factor * b->value.f : factor / b->value.f);
    if (x->op == OP_MUL && is_float_table(b) && is_quantity(scaler, a))
        return multiply(ctx, a, scale_table(scaler->graph, b, factor));
    if (x->op != OP_ADD && x->op != OP_SUB && x->op != OP_MIN && x->op != OP_MAX)
        return NULL;
    a = scale(scaler, a, factor);
    b = a ? scale(scaler, b, factor) : NULL;
    return !b ? NULL : x->op == OP_ADD ? add_fused(ctx, a, b) : binary(ctx, x->op, a, b);
}

Expr *fold_scale(Graph *graph, const Node *node, Expr *x) {
    bool is_scaled = (x->op == OP_DIV || x->op == OP_MUL) && is_constant(x->operands[1]);
    if (!is_scaled || may_be_nan(node, x))
        return x;
    Expr *folded = scale(&(Scaler){graph, node, 0}, x, 1);
    return folded && !may_be_nan(node, folded) ? folded : x;
}
