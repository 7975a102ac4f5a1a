// Stores an f32 constant in 16 bits, if bf16 or f16 holds its every value, as where a model was
// trained in one of those. No result changes. Widening costs a little, so this is only for models
// too large for the cache, and for constants that a run may use just a few times.
#include "ir/expr/arithmetic.h"
#include "ir/graph/builder.h"
#include "ir/loops/recipe.h"
#include "passes/graph/passes.h"

enum { FEWEST_ELEMENTS = 4096, FEW_ROWS = 8, HALF_BITS = 16 };
enum { LARGE_MODEL_IN_CACHES = 32 }; // of L2, which stands for a last cache of unknown size

static bool has_zero_lower_halves(const Node *constant) {
    for (int64_t i = 0, count = most_elements(constant); i < count; i++)
        if ((uint16_t)LOOSE_ELEMENT(uint32_t, constant->data, i))
            return false;
    return true;
}

static bool fits_f16(const Node *constant) {
    for (int64_t i = 0, count = most_elements(constant); i < count; i++) {
        float value = LOOSE_ELEMENT(float, constant->data, i);
        if (from_half((uint32_t)to_half(value)) != value) // as for any NaN
            return false;
    }
    return true;
}

// TYPE_NONE if it needs all its bits. Scalar code takes many operations to widen an f16.
static Type find_short_format(const Target *target, const Node *constant) {
    if (has_zero_lower_halves(constant))
        return TYPE_BF16;
    return target->vector_bytes && fits_f16(constant) ? TYPE_F16 : TYPE_NONE;
}

// Whether `reader` is bound by memory at its smallest sizes.
static bool may_use_seldom(Ctx *ctx, const Node *reader, Expr *read) {
    if (reader->kind != NODE_COMPUTE)
        return false;
    if (!is_contraction(reader) || is_block_sum(reader->reduction, reader->body))
        return true;
    double rows = 1;
    for (int axis = 0; axis < reader->rank; axis++)
        if (!mentions(ctx, read, reader->axes[axis]) && reader->shape[axis]->range.lo > 1)
            rows *= (double)reader->shape[axis]->range.lo;
    return rows <= FEW_ROWS && reader->inner.count == 1; // a window has many rows at any size
}

static Expr *read_shortened(Ctx *ctx, Expr *expr, void *shortened) {
    Node *halves = expr->op == OP_LOAD ? map_get(shortened, expr->node) : NULL;
    if (!halves)
        return expr;
    Expr *bits = load(ctx, halves, expr->operands);
    if (halves->recipe->shortened == TYPE_F16)
        return unary(ctx, OP_FROM_HALF, bits);
    bits = cast(ctx, TYPE_U32, bits);
    return bitcast(ctx, TYPE_F32, binary(ctx, OP_SHL, bits, number(ctx, TYPE_U32, HALF_BITS)));
}

static Node *add_shortened(Graph *graph, Node *constant, Type format) {
    Node *halves = add_const_like(graph, TYPE_U16, constant, NULL);
    halves->recipe = shorten_floats(graph->ctx, recipe_of(graph->ctx, constant), format);
    halves->name = constant->name;
    return halves;
}

typedef struct {
    const Target *target;
    Map kept; // constants that some reader wants whole
    Map shortened;
} Shortener;

static void shorten_or_read(Graph *graph, Node *node, void *state) {
    Shortener *shortener = state;
    if (node->kind == NODE_COMPUTE)
        rewrite_node(graph->ctx, node, read_shortened, &shortener->shortened);
    if (node->kind != NODE_CONST || node->type != TYPE_F32 || !node->data ||
        most_elements(node) < FEWEST_ELEMENTS || map_get(&shortener->kept, node))
        return;
    Type format = find_short_format(shortener->target, node);
    if (format)
        map_put(graph->ctx, &shortener->shortened, node, add_shortened(graph, node, format));
}

void shorten_constants(Graph *graph, const PassOptions *options) {
    Ctx *ctx = graph->ctx;
    Nodes all = all_nodes(graph);
    double bytes = 0;
    FOR_EACH (Node, node, all)
        bytes += node->kind == NODE_CONST ? (double)most_elements(node) * type_size(node->type) : 0;
    if (bytes < LARGE_MODEL_IN_CACHES * (double)options->target->machine->l2_bytes)
        return;
    Shortener shortener = {.target = options->target};
    FOR_EACH (Node, node, all) {
        Exprs loads = loads_of(ctx, node);
        FOR_EACH (Expr, read, loads)
            if (read->node->kind == NODE_CONST && !may_use_seldom(ctx, node, read))
                map_put(ctx, &shortener.kept, read->node, node);
    }
    rewrite_each_node(graph, shorten_or_read, &shortener);
}
