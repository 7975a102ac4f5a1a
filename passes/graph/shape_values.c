// Shape folding: the elements of a small tensor as expressions of the dimensions.
#include "ir/base/limits.h"
#include "passes/graph/fold.h"

static Expr *element_of(Ctx *ctx, Node *node, Expr **elements, Expr *const *indices) {
    Expr *offset = integer(ctx, 0);
    for (int axis = 0; axis < node->rank; axis++)
        offset = add(ctx, multiply(ctx, offset, node->shape[axis]), indices[axis]);
    int64_t count = most_elements(node);
    Expr *element = elements[count - 1];
    for (int64_t i = count - 2; i >= 0; i--)
        element = choose(ctx, binary(ctx, OP_EQ, offset, integer(ctx, i)), elements[i], element);
    return element;
}

static bool is_small(const Node *node) {
    return has_static_shape(node) && most_elements(node) <= MAX_KNOWN_ELEMENTS;
}

static Expr *resolve_load(Ctx *ctx, Expr *expr, void *graph) {
    if (expr->op != OP_LOAD)
        return expr;
    for (int axis = 0; axis < expr->count; axis++)
        if (expr->operands[axis]->uses & ~(unsigned)USES_SYMBOL)
            return expr;
    Node *node = expr->node;
    Expr **elements = is_small(node) ? known_elements(graph, node) : NULL;
    if (elements && most_elements(node))
        return element_of(ctx, node, elements, expr->operands);
    return constant_data(graph, node) ? load(ctx, node, expr->operands) : expr;
}

Expr *resolve_loads(Graph *graph, Expr *value) {
    return rewrite(graph->ctx, value, USES_MEMORY, resolve_load, graph);
}

// The body of a computation at step `step` of all its indices, the inner ones fastest.
static Expr *body_at(Graph *graph, const Node *node, int64_t step) {
    Ctx *ctx = graph->ctx;
    int count = node->rank + node->inner.count;
    Expr **values = NEW_ARRAY(ctx, Expr *, count);
    for (int i = count - 1; i >= 0; i--) {
        int64_t extent = node->axes[i]->range.hi + 1;
        values[i] = integer(ctx, step % extent);
        step /= extent;
    }
    return resolve_loads(graph, substitute(ctx, node->body, node->axes, values, count));
}

// The number of terms in each element, or 0 if they are too many or not fixed.
static int64_t count_terms(const Node *node) {
    int64_t terms = 1;
    FOR_EACH (Expr, index, node->inner) {
        if (!is_constant(index->var->extent) || index->range.hi >= MAX_KNOWN_ELEMENTS / terms)
            return 0;
        terms *= index->range.hi + 1;
    }
    return terms;
}

static Expr **compute_elements(Graph *graph, Node *node) {
    Ctx *ctx = graph->ctx;
    int64_t count = most_elements(node), terms = count_terms(node);
    Expr **elements = NEW_ARRAY(ctx, Expr *, count);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t k = 0; k < terms; k++) {
            Expr *term = body_at(graph, node, i * terms + k);
            elements[i] = k ? reduction_step(ctx, node->reduction, elements[i], term) : term;
        }
        if (!terms || elements[i]->uses & USES_MEMORY ||
            elements[i]->depth > MAX_EXPRESSION_DEPTH / 4)
            return NULL;
    }
    return elements;
}

static bool is_open(const Node *node) {
    return node->kind == NODE_COMPUTE && is_small(node) && !node->elements && !node->is_unknown;
}

// Sources first, with a stack of our own, since the chain may be as long as the model.
static void settle(Graph *graph, Node *node) {
    Nodes pending = {0};
    PUSH(graph->ctx, pending, node);
    while (pending.count) {
        Node *next = pending.items[pending.count - 1];
        Nodes sources = {0};
        int waiting = pending.count;
        if (is_open(next))
            collect_sources(graph->ctx, next, &sources);
        FOR_EACH (Node, source, sources)
            if (is_open(source))
                PUSH(graph->ctx, pending, source);
        if (pending.count > waiting)
            continue;
        if (is_open(next)) {
            next->elements = compute_elements(graph, next);
            next->is_unknown = !next->elements;
        }
        pending.count--;
    }
}

Expr **known_elements(Graph *graph, Node *node) {
    Ctx *ctx = graph->ctx;
    if (is_open(node))
        settle(graph, node);
    if (node->elements || !has_static_shape(node))
        return node->elements;
    int64_t count = most_elements(node);
    const void *data = constant_data(graph, node);
    if (!data && count)
        return NULL;
    node->elements = NEW_ARRAY(ctx, Expr *, count);
    for (int64_t i = 0; i < count; i++)
        node->elements[i] = constant(ctx, node->type, read_element(node->type, data, i));
    return node->elements;
}
