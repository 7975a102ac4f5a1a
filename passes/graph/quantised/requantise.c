// Shortens the way from a float to a byte, and from there to the form in which its reader wants it.
// With `round` for the schemas' sum with ROUNDER, a store of
//
//   i16(i32(u8(round(x / s) + 5)) - 5)    becomes    i16(round(min(max(x / s, -5), 250)))
//
// which has the same value, and needs neither a saturating cast nor the byte.
#include "ir/target/stand_ins.h"
#include "passes/graph/passes.h"
#include "passes/graph/quantised/factors.h"
#include "passes/graph/quantised/fixed_point.h"
#include "passes/graph/quantised/scales.h"
#include "passes/graph/quantised/tables.h"

#include <stdlib.h>

// value = round(x) + zero, saturated to `type`, plus `shift`
typedef struct {
    Expr *x, *zero; // an f32 and an i32
    Type type;
    int64_t shift;
} Rounding;

typedef struct {
    Graph *graph;
    const PassOptions *options;
    const Node *node;
    Map restated;
} Requantiser;

static bool is_rounder(const Expr *expr) {
    return is_constant(expr) && expr->value.f == ROUNDER;
}

// The i32 zero point in `f32(zero) - ROUNDER`, or NULL.
static Expr *find_zero(Ctx *ctx, Expr *expr, Type type) {
    Expr *zero = NULL;
    if (is_constant(expr)) {
        zero = cast(ctx, TYPE_I32, number(ctx, TYPE_F32, expr->value.f + ROUNDER));
        if ((double)zero->value.i != expr->value.f + ROUNDER)
            return NULL;
    } else if (expr->op == OP_SUB && is_rounder(expr->operands[1]) &&
               expr->operands[0]->op == OP_CAST && expr->operands[0]->operands[0]->type == type) {
        zero = cast(ctx, TYPE_I32, expr->operands[0]->operands[0]);
    }
    return zero && fits_type(zero->range, type) ? zero : NULL;
}

static bool match_saturation(Ctx *ctx, const Expr *conversion, Rounding *rounding) {
    Type type = conversion->type;
    const Expr *whole = conversion->operands[0];
    if ((type != TYPE_U8 && type != TYPE_I8) || whole->type != TYPE_F32 || whole->op != OP_ADD)
        return false;
    const Expr *rounded = whole->operands[0];
    if (rounded->op != OP_ADD || !is_rounder(rounded->operands[1]))
        return false;
    *rounding = (Rounding){rounded->operands[0], find_zero(ctx, whole->operands[1], type), type, 0};
    return rounding->zero != NULL;
}

static bool fits_shifted(const Rounding *rounding, Type type) {
    Range range = type_range(rounding->type);
    return type != TYPE_U64 && type != TYPE_BOOL &&
           fits_type((Range){range.lo + rounding->shift, range.hi + rounding->shift}, type);
}

// Follows the casts and the constant offsets that cannot wrap.
static bool match_rounding(Ctx *ctx, const Expr *expr, Rounding *rounding) {
    if (!expr->count || type_size(expr->type) > 4)
        return false;
    const Expr *source = expr->operands[0], *amount = expr->operands[expr->count - 1];
    if (expr->op == OP_CAST && is_float_type(source->type))
        return match_saturation(ctx, expr, rounding);
    if (expr->op == OP_CAST)
        return match_rounding(ctx, source, rounding) && fits_shifted(rounding, expr->type);
    if (!is_integer_type(expr->type) || !is_constant(amount))
        return false;
    bool flips_sign = expr->op == OP_XOR && type_size(expr->type) == 1 &&
                      (uint8_t)amount->value.i == 0x80 && source->op == OP_CAST &&
                      source->operands[0]->type == (expr->type == TYPE_U8 ? TYPE_I8 : TYPE_U8);
    if ((!flips_sign && expr->op != OP_ADD && expr->op != OP_SUB) ||
        !match_rounding(ctx, flips_sign ? source->operands[0] : source, rounding))
        return false;
    rounding->shift += expr->op == OP_SUB ? -amount->value.i : amount->value.i;
    return llabs(rounding->shift) <= UINT16_MAX && fits_shifted(rounding, expr->type);
}

static Expr *restate(Requantiser *requantiser, Expr *expr);

// x, within the bounds that saturation sets. A NaN becomes what gives the byte 0.
static Expr *clamp(Requantiser *requantiser, const Rounding *rounding) {
    Graph *graph = requantiser->graph;
    Ctx *ctx = graph->ctx;
    Expr *x = restate(requantiser, rounding->x), *zero = cast(ctx, TYPE_F32, rounding->zero);
    if (!requantiser->options->exact)
        x = fold_scale(graph, requantiser->node, x);
    if (rounding->type == TYPE_I8 && may_be_nan(requantiser->node, x))
        x = choose(ctx, binary(ctx, OP_EQ, x, x), x, unary(ctx, OP_NEG, zero));
    Range range = type_range(rounding->type);
    x = binary(ctx, OP_MAX, x, subtract(ctx, number(ctx, TYPE_F32, (double)range.lo), zero));
    return binary(ctx, OP_MIN, x, subtract(ctx, number(ctx, TYPE_F32, (double)range.hi), zero));
}

static Expr *write_rounding(Requantiser *requantiser, const Rounding *rounding, Type type) {
    Ctx *ctx = requantiser->graph->ctx;
    Expr *x = clamp(requantiser, rounding);
    Expr *offset = add(ctx, rounding->zero, number(ctx, TYPE_I32, (double)rounding->shift));
    if (type != TYPE_F32)
        return cast(ctx, type, round_to_integer(ctx, x, offset));
    // Rounding a negative number could give -0, which no integer does.
    if (is_integer(offset, 0) && is_integer(rounding->zero, type_range(rounding->type).lo) &&
        !needs_stand_in(requantiser->options->target, OP_ROUND))
        return unary(ctx, OP_ROUND, x);
    Expr *rounder = number(ctx, TYPE_F32, ROUNDER);
    return add(ctx, add(ctx, x, rounder), subtract(ctx, cast(ctx, TYPE_F32, offset), rounder));
}

// NULL if it is a float that is rounded, and not a sum of scaled integers.
static Expr *write_in_integers(Requantiser *requantiser, const Rounding *rounding, Type type) {
    Ctx *ctx = requantiser->graph->ctx;
    Expr *steps = round_in_integers(requantiser->graph, restate(requantiser, rounding->x));
    if (!steps)
        return NULL;
    Range range = type_range(rounding->type);
    steps = add(ctx, steps, rounding->zero);
    steps = maximum(ctx, steps, number(ctx, TYPE_I32, (double)range.lo));
    steps = minimum(ctx, steps, number(ctx, TYPE_I32, (double)range.hi));
    return cast(ctx, type, add(ctx, steps, number(ctx, TYPE_I32, (double)rounding->shift)));
}

// From the root down, so that the longest chain of casts is found.
static Expr *restate(Requantiser *requantiser, Expr *expr) {
    Ctx *ctx = requantiser->graph->ctx;
    if (!expr->count || expr->op == OP_LOAD)
        return expr;
    Expr *restated = map_get(&requantiser->restated, expr);
    if (restated)
        return restated;
    Rounding rounding;
    if (match_rounding(ctx, expr, &rounding))
        restated = requantiser->options->target->vector_bytes
                       ? write_rounding(requantiser, &rounding, expr->type)
                       : write_in_integers(requantiser, &rounding, expr->type);
    if (!restated) {
        Expr *operands[3];
        bool has_changed = false;
        for (int i = 0; i < expr->count; i++) {
            operands[i] = restate(requantiser, expr->operands[i]);
            has_changed |= operands[i] != expr->operands[i];
        }
        restated = has_changed ? rebuild(ctx, expr, operands) : expr;
    }
    map_put(ctx, &requantiser->restated, expr, restated);
    return restated;
}

static void requantise_node(Graph *graph, Node *node, void *options) {
    if (node->kind != NODE_COMPUTE)
        return;
    Requantiser requantiser = {graph, options, .node = node};
    node->body = restate(&requantiser, node->body);
    if (node->epilogue)
        node->epilogue = restate(&requantiser, node->epilogue);
}

// Scalar code saturates with two comparisons anyway, but may have no floating-point unit.
void simplify_requantisations(Graph *graph, const PassOptions *options) {
    if (options->target->vector_bytes || (!options->target->has_fma && !options->exact))
        rewrite_each_node(graph, requantise_node, (void *)options);
    if (options->target->saves_memory)
        shrink_tables(graph);
}
