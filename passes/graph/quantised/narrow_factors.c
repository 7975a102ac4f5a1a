#include "passes/graph/quantised/narrow_factors.h"
#include "ir/graph/builder.h"
#include "passes/analysis/formulas.h"
#include "passes/graph/quantised/factors.h"

enum { DEEPEST_SEARCH = 8 };

// The same value in a narrower type, if it is a widened one, perhaps padded; otherwise NULL.
static Expr *narrowed(Graph *graph, Expr *value, int depth) {
    Ctx *ctx = graph->ctx;
    if (depth == DEEPEST_SEARCH)
        return NULL;
    if (value->op == OP_CAST) {
        Expr *source = value->operands[0];
        return source->type == TYPE_I8 || source->type == TYPE_I16 ? source : NULL;
    }
    if (value->op == OP_SELECT && is_integer(value->operands[2], 0)) {
        Expr *inside = narrowed(graph, value->operands[1], depth + 1);
        return inside ? choose(ctx, value->operands[0], inside, number(ctx, inside->type, 0))
                      : NULL;
    }
    if (value->op != OP_LOAD || may_miss(ctx, value))
        return NULL;
    Node *wide = value->node;
    if (!wide->varies && fits_type(wide->range, TYPE_I8)) {
        const Node *copy = new_copy(graph, wide);
        Node *bytes = add_compute(graph, copy->rank, copy->axes, cast(ctx, TYPE_I8, copy->body));
        return load(ctx, bytes, value->operands);
    }
    if (wide->kind != NODE_COMPUTE || wide->reduction)
        return NULL;
    Expr *body = narrowed(graph, wide->body, depth + 1);
    return body ? load(ctx, add_compute(graph, wide->rank, wide->axes, body), value->operands)
                : NULL;
}

void narrow_factors(Graph *graph, Node *contraction) {
    Expr *factors[2];
    for (int side = 0; side < 2; side++) {
        Expr *factor = contraction->body->operands[side], *narrow = narrowed(graph, factor, 0);
        factors[side] = narrow ? cast(graph->ctx, factor->type, narrow) : factor;
    }
    contraction->body = multiply(graph->ctx, factors[0], factors[1]);
}
