#include "passes/graph/quantised/maxima.h"
#include "ir/graph/builder.h"
#include "passes/analysis/formulas.h"
#include "passes/graph/quantised/factors.h"

#include <math.h>

static bool is_padding(const Expr *value) {
    return value->op == OP_SELECT && is_constant(value->operands[2]) &&
           value->operands[2]->value.f == -INFINITY;
}

void take_maximum_of_codes(Graph *graph, Node *node) {
    Ctx *ctx = graph->ctx;
    Expr *read = node->body;
    if (read->op != OP_LOAD || read->node->kind != NODE_COMPUTE || read->node->reduction ||
        may_miss(ctx, read))
        return;
    Expr *value = read->node->body;
    bool is_padded = is_padding(value);
    Holding holding = {TYPE_I16, .is_padded = is_padded};
    Factor factor = {read, find_codes(graph, is_padded ? value->operands[1] : value, holding)};
    Expr *zero = factor.parts.zero, *scale = factor.parts.scale;
    if (!scale || !is_constant(zero) || !is_constant(scale) || !isfinite(scale->value.f) ||
        scale->value.f <= 0)
        return;

    // No code is as low as this, so it stands for -inf, which a window of padding alone gives.
    Expr *lowest = reduction_identity(ctx, REDUCE_MAX, TYPE_I16);
    if (is_padded)
        factor.parts.codes = choose(ctx, value->operands[0], factor.parts.codes, lowest);
    Node *largest = add_reduction(graph, node->rank, node->axes, REDUCE_MAX, node->inner.count,
                                  node->inner.items, read_codes(graph, &factor));
    merge_origins(ctx, largest, node);
    Expr *code = cast(ctx, TYPE_I32, load(ctx, largest, node->axes));
    node->body = choose(ctx, less(ctx, cast(ctx, TYPE_I32, lowest), code),
                        multiply(ctx, cast(ctx, TYPE_F32, subtract(ctx, code, zero)), scale),
                        number(ctx, TYPE_F32, -INFINITY));
    node->reduction = REDUCE_NONE;
    node->inner.count = 0;
}
