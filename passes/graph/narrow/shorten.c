// Stores an f32 constant as its upper halves, if the lower ones are all zero, as they are in a
// model that was trained in bf16. No result changes. Widening costs a little, so this is only for
// models too large for the cache, and for constants that a run may use just a few times.
#include "ir/graph/builder.h"
#include "ir/loops/recipe.h"
#include "passes/graph/passes.h"

#include <string.h>

enum { FEWEST_ELEMENTS = 4096, FEW_ROWS = 8, HALF_BITS = 16 };
enum { LARGE_MODEL_IN_CACHES = 32 }; // of L2, which stands for a last cache of unknown size

static bool has_zero_lower_halves(const Node *constant) {
    const char *next = constant->data;
    for (int64_t left = most_elements(constant); left; left--, next += sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, next, sizeof bits);
        if ((uint16_t)bits)
            return false;
    }
    return true;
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
    Expr *bits = cast(ctx, TYPE_U32, load(ctx, halves, expr->operands));
    return bitcast(ctx, TYPE_F32, binary(ctx, OP_SHL, bits, number(ctx, TYPE_U32, HALF_BITS)));
}

static Node *add_upper_halves(Graph *graph, Node *constant) {
    int64_t *shape = NEW_ARRAY(graph->ctx, int64_t, constant->rank);
    for (int axis = 0; axis < constant->rank; axis++)
        shape[axis] = constant->shape[axis]->value.i;
    Node *halves = add_const(graph, TYPE_U16, constant->rank, shape, NULL);
    halves->recipe = take_upper_halves(graph->ctx, recipe_of(graph->ctx, constant));
    halves->name = constant->name;
    return halves;
}

typedef struct {
    Map kept; // constants that some reader wants whole
    Map shortened;
} Shortener;

static void shorten_or_read(Graph *graph, Node *node, void *state) {
    Shortener *shortener = state;
    if (node->kind == NODE_COMPUTE)
        rewrite_node(graph->ctx, node, read_shortened, &shortener->shortened);
    if (node->kind == NODE_CONST && node->type == TYPE_F32 && node->data &&
        most_elements(node) >= FEWEST_ELEMENTS && !map_get(&shortener->kept, node) &&
        has_zero_lower_halves(node))
        map_put(graph->ctx, &shortener->shortened, node, add_upper_halves(graph, node));
}

void shorten_constants(Graph *graph, const PassOptions *options) {
    Ctx *ctx = graph->ctx;
    Nodes all = all_nodes(graph);
    double bytes = 0;
    FOR_EACH (Node, node, all)
        bytes += node->kind == NODE_CONST ? (double)most_elements(node) * type_size(node->type) : 0;
    if (bytes < LARGE_MODEL_IN_CACHES * (double)options->target->machine->l2_bytes)
        return;
    Shortener shortener = {{0}, {0}};
    FOR_EACH (Node, node, all) {
        Exprs loads = loads_of(ctx, node);
        FOR_EACH (Expr, read, loads)
            if (read->node->kind == NODE_CONST && !may_use_seldom(ctx, node, read))
                map_put(ctx, &shortener.kept, read->node, node);
    }
    rewrite_each_node(graph, shorten_or_read, &shortener);
}
