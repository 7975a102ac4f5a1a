#include "passes/graph/quantised/factors.h"
#include "ir/graph/builder.h"
#include "passes/analysis/formulas.h"

enum { DEEPEST_SEARCH = 12 };

static bool is_byte(Type type) {
    return type == TYPE_I8 || type == TYPE_U8;
}

bool fits_type(Range range, Type type) {
    return range.lo >= type_range(type).lo && range.hi <= type_range(type).hi;
}

static bool is_zero(const Expr *expr) {
    return is_constant(expr) &&
           (is_float_type(expr->type) ? expr->value.f == 0 : expr->value.i == 0);
}

// As a node of its own, the change fuses with whatever makes the bytes.
static Quantised hold_bytes(Graph *graph, Expr *read, Holding holding) {
    Ctx *ctx = graph->ctx;
    int64_t shift = 128 * ((read->type == TYPE_I8) - (holding.type == TYPE_I8)) - holding.centre;
    Expr *zero = number(ctx, TYPE_I32, (double)shift);
    if (read->type == holding.type)
        return (Quantised){read, zero, NULL};
    const Node *copy = new_copy(graph, read->node);
    Expr *code = is_byte(holding.type)
                     ? binary(ctx, OP_XOR, cast(ctx, holding.type, copy->body),
                              constant(ctx, holding.type, (Scalar){.i = 0x80}))
                     : cast(ctx, holding.type, add(ctx, cast(ctx, TYPE_I32, copy->body), zero));
    Node *codes = add_compute(graph, copy->rank, copy->axes, code);
    if (holding.is_padded && !is_byte(holding.type))
        codes->why_stored = "it is written as wide as it is read";
    return (Quantised){load(ctx, codes, read->operands), zero, NULL};
}

static Quantised analyse(Graph *graph, Expr *expr, Holding holding, int depth) {
    Ctx *ctx = graph->ctx;
    Quantised none = {NULL, NULL, NULL};
    if (expr->op == OP_LOAD && is_byte(expr->type))
        return hold_bytes(graph, expr, holding);
    if (depth == DEEPEST_SEARCH || !expr->count ||
        (expr->type != TYPE_F32 && expr->type != TYPE_I32))
        return none;
    if (expr->op == OP_LOAD) {
        if (expr->node->kind != NODE_COMPUTE || expr->node->reduction || may_miss(ctx, expr))
            return none;
        return analyse(graph, expand_load(ctx, expr), holding, depth + 1);
    }
    bool pads = expr->op == OP_SELECT;
    holding.is_padded |= pads;
    Quantised inner = analyse(graph, expr->operands[pads], holding, depth + 1);
    if (!inner.codes)
        return none;
    if (pads && is_zero(expr->operands[2]) && fits_type(inner.zero->range, holding.type))
        inner.codes =
            choose(ctx, expr->operands[0], inner.codes, cast(ctx, holding.type, inner.zero));
    else if (expr->op == OP_CAST && !inner.scale)
        inner.scale = expr->type == TYPE_F32 ? number(ctx, TYPE_F32, 1) : NULL;
    else if (expr->op == OP_SUB && !inner.scale && expr->operands[1]->range.lo >= INT8_MIN &&
             expr->operands[1]->range.hi <= UINT8_MAX)
        inner.zero = add(ctx, inner.zero, expr->operands[1]);
    else if (expr->op == OP_MUL && inner.scale)
        inner.scale = multiply(ctx, inner.scale, expr->operands[1]);
    else
        return none;
    return inner;
}

Quantised find_codes(Graph *graph, Expr *value, Holding holding) {
    return analyse(graph, value, holding, 0);
}

static Factor factor_at(Graph *graph, Expr *read, Holding holding) {
    Ctx *ctx = graph->ctx;
    Expr **axes = read->node->axes;
    Factor factor = {read, find_codes(graph, load(ctx, read->node, axes), holding)};
    Expr **others[] = {&factor.parts.zero, &factor.parts.scale};
    for (int i = 0; i < COUNT(others) && *others[i]; i++)
        *others[i] = substitute(ctx, *others[i], axes, read->operands, read->count);
    return factor;
}

bool match_factor(Graph *graph, const Node *node, Expr *read, Type wanted, Factor *factor) {
    Ctx *ctx = graph->ctx;
    if (read->op != OP_LOAD || read->node->kind != NODE_COMPUTE || may_miss(ctx, read))
        return false;
    *factor = factor_at(graph, read, (Holding){.type = wanted});
    Quantised parts = factor->parts;
    if (!parts.codes || mentions_any(ctx, parts.zero, &node->inner) ||
        (parts.scale && mentions_any(ctx, parts.scale, &node->inner)))
        return false;
    // A zero point outside its type's range could make the sum wrap, where one in floats does not.
    return node->type == TYPE_I32 || fits_type(parts.zero->range, wanted);
}

Factor widen_factor(Graph *graph, const Factor *factor, Type type) {
    const Expr *zero = factor->parts.zero;
    bool centres = is_constant(zero) && fits_type(zero->range, TYPE_U8);
    return factor_at(graph, factor->read, (Holding){type, .centre = centres ? zero->value.i : 0});
}

Expr *read_codes(Graph *graph, const Factor *factor) {
    const Expr *read = factor->read;
    Node *codes = add_compute(graph, read->count, read->node->axes, factor->parts.codes);
    return load(graph->ctx, codes, read->operands);
}

Expr *round_to_integer(Ctx *ctx, Expr *value, Expr *offset) {
    Expr *bits = bitcast(ctx, TYPE_I32, add(ctx, value, number(ctx, TYPE_F32, ROUNDER)));
    return add(ctx, bits, subtract(ctx, offset, number(ctx, TYPE_I32, ROUNDER_BITS)));
}
