// Decides where narrow numbers, such as f16 or dequantised bytes, are widened. Weights stay small,
// and are widened by the kernel that reads them. A contraction's other operands are widened once,
// beforehand, since it reads each element many times. Any other reader widens bytes for itself.
// Dequantised activations stay bytes too.
#include "ir/graph/builder.h"
#include "ir/loops/recipe.h"
#include "passes/graph/passes.h"

#include <math.h>

enum { LARGE = 1024, DEEPEST = 8, CHEAP_OPERATIONS = 4, FEW_ROWS = 8 };

typedef struct {
    int64_t size; // of the weights
    int depth;
} Opening;

static bool is_bulk(const Opening *opening, const Expr *expr) {
    return expr->op == OP_LOAD && most_elements(expr->node) > opening->size / 4;
}

// Puts in the computations of the bulk of the data, and leaves scales and zero points to be folded.
static Expr *open_bulk(Ctx *ctx, Expr *expr, void *state) {
    const Opening *opening = state;
    if (!is_bulk(opening, expr) || expr->node->kind != NODE_COMPUTE || expr->node->reduction ||
        opening->depth == DEEPEST)
        return expr;
    return rewrite(ctx, expand_load(ctx, expr), USES_MEMORY, open_bulk,
                   &(Opening){opening->size, opening->depth + 1});
}

// `read` in terms of narrower constants, if it loads weights that are made from such; else NULL.
static Expr *as_narrow_weights(Ctx *ctx, Expr *read) {
    if (read->op != OP_LOAD || read->node->varies || !is_float_type(read->type) ||
        most_elements(read->node) < LARGE)
        return NULL;
    Opening opening = {most_elements(read->node), 0};
    Expr *opened = open_bulk(ctx, read, &opening);
    Exprs loads = {0};
    collect(ctx, opened, OP_LOAD, &loads);
    int bytes = 0;
    FOR_EACH (Expr, source, loads) {
        if (source->node->recipe && source->node->recipe->joining) // many codes to a word
            return opened;
        if (is_bulk(&opening, source) && !source->node->varies)
            bytes += type_size(source->type);
    }
    return bytes && bytes < type_size(read->type) ? opened : NULL;
}

static Expr *widen_in_place(Ctx *ctx, Expr *expr, void *state) {
    (void)state;
    Expr *opened = as_narrow_weights(ctx, expr);
    return opened ? opened : expr;
}

// Whether `node` is a few operations on one tensor of bytes, as a dequantisation is.
static bool widens_bytes(Ctx *ctx, const Node *node) {
    if (node->kind != NODE_COMPUTE || node->reduction || node->is_pinned || node->why_stored ||
        type_size(node->type) == 1 || count_operations(ctx, node->body) > CHEAP_OPERATIONS)
        return false;
    Exprs loads = loads_of(ctx, node);
    int sources = 0;
    FOR_EACH (Expr, read, loads) {
        bool is_byte = read->type == TYPE_I8 || read->type == TYPE_U8;
        if (read->node->varies && !is_byte)
            return false;
        sources += read->node->varies;
    }
    return sources == 1;
}

// Were the wide copy shared among its readers, it would take four times the room of the bytes.
static Expr *read_bytes_instead(Ctx *ctx, Expr *expr, void *state) {
    Node *reader = state;
    if (expr->op != OP_LOAD || !widens_bytes(ctx, expr->node) || may_miss(ctx, expr))
        return expr;
    double reads = count_at_bounds(reader->shape, reader->rank) * rounds_at_bounds(&reader->inner);
    if (reader->reduction && reads > count_at_bounds(expr->node->shape, expr->node->rank))
        return expr;
    merge_origins(ctx, reader, expr->node);
    return expand_load(ctx, expr);
}

static Expr *swap_load(Ctx *ctx, Expr *expr, void *replacement) {
    (void)ctx;
    return expr->op == OP_LOAD ? replacement : expr;
}

// If `factor` is a function of one load and of nothing else that varies within a nest, that load.
static Expr *sole_load(Ctx *ctx, Expr *factor) {
    Exprs loads = {0};
    collect(ctx, factor, OP_LOAD, &loads);
    if (loads.count != 1)
        return NULL;
    Expr *stand_in = new_variable(ctx, "x", loads.items[0]->type, 1);
    return rewrite(ctx, factor, USES_MEMORY, swap_load, stand_in)->uses & USES_INDEX
               ? NULL
               : loads.items[0];
}

static Expr *widen_beforehand(Graph *graph, Expr *factor) {
    Ctx *ctx = graph->ctx;
    Expr *read = sole_load(ctx, factor);
    if (!read || read == factor)
        return factor;
    const Node *copy = new_copy(graph, read->node);
    Expr *decoded = rewrite(ctx, factor, USES_MEMORY, swap_load, copy->body);
    return load(ctx, add_compute(graph, copy->rank, copy->axes, decoded), read->operands);
}

static bool looks_up_table(Ctx *ctx, Expr *decoding) {
    Exprs loads = {0};
    collect(ctx, decoding, OP_LOAD, &loads);
    FOR_EACH (Expr, read, loads)
        if (offset_in_tensor(ctx, read)->uses & USES_MEMORY)
            return true;
    return false;
}

// Fewer than it has data or results, as a 1 x 1 convolution over an image has.
static bool has_few_weights(Ctx *ctx, const Node *node, Expr *weights) {
    Exprs axes = open_axes(ctx, node);
    Exprs rows = indices_not_in(ctx, &axes, weights), columns = indices_in(ctx, &axes, weights);
    return likely_rounds(&rows) > fmin(likely_rounds(&node->inner), likely_rounds(&columns));
}

// A long decoding would slow a product that is bound by its arithmetic, as one with many rows is.
// A matrix is widened a panel at a time then; but a window's weights are few, and Winograd's method
// wants them as floats. Even widening an f16 costs a sixth, which few weights do not repay.
static bool is_worth_repeating(Ctx *ctx, const Target *target, const Node *node, Expr *decoding) {
    bool are_few_halves =
        decoding->op == OP_FROM_HALF &&
        (node->inner.count > 1 || (!target->saves_memory && has_few_weights(ctx, node, decoding)));
    if (node->inner.count == 1 && !looks_up_table(ctx, decoding) && !are_few_halves)
        return true;
    int64_t rows = 1;
    for (int axis = 0; axis < node->rank && rows <= FEW_ROWS; axis++)
        if (!mentions(ctx, decoding, node->axes[axis]))
            rows *= likely_value(node->shape[axis]);
    return !target->vector_bytes || rows <= FEW_ROWS ||
           (count_operations(ctx, decoding) <= CHEAP_OPERATIONS && !are_few_halves);
}

static void place_decoding(Graph *graph, Node *node, void *target) {
    Ctx *ctx = graph->ctx;
    if (node->kind != NODE_COMPUTE || !node->varies)
        return;
    if (!is_contraction(node))
        rewrite_node(ctx, node, read_bytes_instead, node);
    if (!is_contraction(node) || !is_float_type(node->type) ||
        is_block_sum(node->reduction, node->body)) {
        rewrite_node(ctx, node, widen_in_place, NULL);
        return;
    }
    Expr *factors[2];
    for (int side = 0; side < 2; side++) {
        factors[side] = widen_beforehand(graph, node->body->operands[side]);
        Expr *opened = as_narrow_weights(ctx, factors[side]);
        if (opened && is_worth_repeating(ctx, target, node, opened))
            factors[side] = opened;
    }
    node->body = multiply(ctx, factors[0], factors[1]);
}

void place_decodings(Graph *graph, const PassOptions *options) {
    rewrite_each_node(graph, place_decoding, (void *)options->target);
}
