// Runs a contraction of two dequantised 8-bit tensors in integers:
//
//   sum((x - zx) sx * (w - zw) sw) = (sum(x w) - zx sum(w - zw) - zw sum(x)) sx sw
//
// The data becomes unsigned and the weights signed, as the processor's dot product wants them.
#include "ir/graph/builder.h"
#include "ir/target/dots.h"
#include "passes/graph/passes.h"
#include "passes/graph/words.h"

enum { DEEPEST_SEARCH = 12, MOST_TERMS = 1 << 15 }; // beyond which an i32 sum may wrap

// A value that is (bytes - zero) * scale. `bytes` is NULL for one that is not of this form.
typedef struct {
    Expr *bytes, *zero, *scale; // the scale is NULL for an integer
} Quantised;

static bool is_byte(Type type) {
    return type == TYPE_I8 || type == TYPE_U8;
}

// The other signedness is the same numbers, 128 further on. As a node of its own, the change fuses
// with whatever makes the bytes.
static Quantised as_bytes(Graph *graph, Expr *read, Type wanted) {
    Ctx *ctx = graph->ctx;
    if (read->type == wanted)
        return (Quantised){read, number(ctx, TYPE_I32, 0), NULL};
    const Node *copy = new_copy(graph, read->node);
    Expr *flipped = binary(ctx, OP_XOR, cast(ctx, wanted, copy->body),
                           constant(ctx, wanted, (Scalar){.i = 0x80}));
    return (Quantised){
        load(ctx, add_compute(graph, copy->rank, copy->axes, flipped), read->operands),
        number(ctx, TYPE_I32, wanted == TYPE_U8 ? 128 : -128), NULL};
}

static bool is_zero(const Expr *expr) {
    return is_constant(expr) &&
           (is_float_type(expr->type) ? expr->value.f == 0 : expr->value.i == 0);
}

static bool fits(const Expr *expr, Type type) {
    return expr->range.lo >= type_range(type).lo && expr->range.hi <= type_range(type).hi;
}

static Quantised analyse(Graph *graph, Expr *expr, Type wanted, int depth) {
    Ctx *ctx = graph->ctx;
    Quantised none = {NULL, NULL, NULL};
    if (expr->op == OP_LOAD && is_byte(expr->type))
        return as_bytes(graph, expr, wanted);
    if (depth == DEEPEST_SEARCH || !expr->count ||
        (expr->type != TYPE_F32 && expr->type != TYPE_I32))
        return none;
    if (expr->op == OP_LOAD) {
        bool is_open =
            expr->node->kind == NODE_COMPUTE && !expr->node->reduction && !may_miss(ctx, expr);
        return is_open ? analyse(graph, expand_load(ctx, expr), wanted, depth + 1) : none;
    }
    Quantised inner = analyse(graph, expr->operands[expr->op == OP_SELECT], wanted, depth + 1);
    if (!inner.bytes)
        return none;
    if (expr->op == OP_SELECT && is_zero(expr->operands[2]) && fits(inner.zero, wanted))
        inner.bytes = choose(ctx, expr->operands[0], inner.bytes, cast(ctx, wanted, inner.zero));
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

// One factor of the contraction: its load, the bytes at each of `axes`, and the rest at the load.
typedef struct {
    Expr *read, **axes;
    Quantised parts;
} Factor;

static bool match_factor(Graph *graph, const Node *node, Expr *read, Type wanted, Factor *factor) {
    Ctx *ctx = graph->ctx;
    if (read->op != OP_LOAD || read->node->kind != NODE_COMPUTE || may_miss(ctx, read))
        return false;
    *factor = (Factor){read, read->node->axes,
                       analyse(graph, load(ctx, read->node, read->node->axes), wanted, 0)};
    Expr **others[] = {&factor->parts.zero, &factor->parts.scale};
    for (int i = 0; factor->parts.bytes && i < COUNT(others) && *others[i]; i++) {
        *others[i] = substitute(ctx, *others[i], factor->axes, read->operands, read->count);
        FOR_EACH (Expr, index, node->inner)
            if (mentions(ctx, *others[i], index))
                return false;
    }
    // A zero point outside its type's range could make the sum wrap, where one in floats does not.
    return factor->parts.bytes && (node->type == TYPE_I32 || fits(factor->parts.zero, wanted));
}

static Expr *read_bytes(Graph *graph, const Factor *factor) {
    Node *bytes = add_compute(graph, factor->read->count, factor->axes, factor->parts.bytes);
    return load(graph->ctx, bytes, factor->read->operands);
}

// A reduction of `term` over `inner`, stored once for each of the axes that it depends on.
static Expr *tabulate(Graph *graph, const Node *node, const Exprs *inner, Expr *term) {
    Exprs axes = {0};
    for (int axis = 0; axis < node->rank; axis++)
        if (mentions(graph->ctx, term, node->axes[axis]))
            PUSH(graph->ctx, axes, node->axes[axis]);
    Node *table =
        add_reduction(graph, axes.count, axes.items, REDUCE_SUM, inner->count, inner->items, term);
    return load(graph->ctx, table, axes.items);
}

typedef struct {
    const PassOptions *options;
    Map words; // for multiply_words
} Quantiser;

// Than a multiplication and an addition.
static bool is_dot_faster_for_one_term(const Target *target) {
    return cost_of_dot(target, &dot_u8_i8).cycles < 2 * cost_of_instruction(target, NULL).cycles;
}

// sum(x w), four terms at a time where the target has a dot product and the data allows it.
static Expr *sum_products(Graph *graph, Quantiser *quantiser, const Node *node, const Factor *data,
                          Expr *weights) {
    Ctx *ctx = graph->ctx;
    const Target *target = quantiser->options->target;
    Exprs inner = {COPY_ARRAY(ctx, Expr *, node->inner.items, node->inner.count), node->inner.count,
                   node->inner.count};
    ByteData bytes = {data->read, data->parts.bytes};
    Expr *term = has_fast_dot(target, &dot_u8_i8)
                     ? multiply_words(graph, &quantiser->words, node, bytes, weights, &inner)
                     : NULL;
    if (!term) {
        Expr *wide = cast(ctx, TYPE_I32, read_bytes(graph, data));
        if (is_dot_faster_for_one_term(target))
            term =
                dot_product(ctx, &dot_u8_i8, wide, cast(ctx, TYPE_I32, cast(ctx, TYPE_U8, weights)),
                            number(ctx, TYPE_I32, 0));
        else
            term = multiply(ctx, wide, cast(ctx, TYPE_I32, weights));
    }
    Node *sums =
        add_reduction(graph, node->rank, node->axes, REDUCE_SUM, inner.count, inner.items, term);
    merge_origins(ctx, sums, node);
    return load(ctx, sums, node->axes);
}

static void rewrite_contraction(Graph *graph, Quantiser *quantiser, Node *node, const Factor *data,
                                const Factor *weights) {
    Ctx *ctx = graph->ctx;
    const Exprs none = {0};
    Expr *w = read_bytes(graph, weights), *sum = sum_products(graph, quantiser, node, data, w);
    Expr *weight_sum = tabulate(graph, node, &node->inner,
                                subtract(ctx, cast(ctx, TYPE_I32, w), weights->parts.zero));
    sum = subtract(ctx, sum,
                   tabulate(graph, node, &none, multiply(ctx, weight_sum, data->parts.zero)));
    if (!is_zero(weights->parts.zero)) {
        Expr *data_sum =
            tabulate(graph, node, &node->inner, cast(ctx, TYPE_I32, read_bytes(graph, data)));
        sum = subtract(ctx, sum, multiply(ctx, data_sum, weights->parts.zero));
    }
    if (node->type == TYPE_F32)
        sum = multiply(
            ctx, cast(ctx, TYPE_F32, sum),
            tabulate(graph, node, &none, multiply(ctx, data->parts.scale, weights->parts.scale)));
    node->body = sum;
    node->reduction = REDUCE_NONE;
    node->inner.count = 0;
}

static void try_to_quantise(Graph *graph, Node *node, void *state) {
    Quantiser *quantiser = state;
    bool is_allowed =
        node->type == TYPE_I32 || (node->type == TYPE_F32 && !quantiser->options->exact &&
                                   most_rounds(&node->inner) <= MOST_TERMS);
    if (node->kind != NODE_COMPUTE || !is_allowed || !node->varies || !most_elements(node) ||
        !is_contraction(node))
        return;
    for (int side = 0; side < 2 && node->reduction; side++) {
        Factor data, weights;
        Expr *fixed = node->body->operands[side];
        if (fixed->op == OP_LOAD && !fixed->node->varies && !(fixed->uses & (USES_SYMBOL)) &&
            match_factor(graph, node, fixed, TYPE_I8, &weights) &&
            match_factor(graph, node, node->body->operands[1 - side], TYPE_U8, &data))
            rewrite_contraction(graph, quantiser, node, &data, &weights);
    }
}

void use_integers(Graph *graph, const PassOptions *options) {
    Quantiser quantiser = {.options = options};
    rewrite_each_node(graph, try_to_quantise, &quantiser);
}
