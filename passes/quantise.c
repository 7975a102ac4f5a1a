// Runs a contraction of two dequantised 8-bit tensors in integers:
//
//   sum((x - zx) sx * (w - zw) sw) = (sum(x w) - zx sum(w - zw) - zw sum(x)) sx sw
//
// The data becomes unsigned and the weights signed, as the processor's dot product wants them.
#include "ir/builder.h"
#include "ir/limits.h"
#include "passes/nest.h"
#include "passes/passes.h"

enum { DEEPEST_SEARCH = 12, WORD = 4, MOST_TERMS = 1 << 15 }; // beyond which an i32 sum may wrap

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
    Range bytes = type_range(wanted);
    if (expr->op == OP_SELECT && is_zero(expr->operands[2]) && inner.zero->range.lo >= bytes.lo &&
        inner.zero->range.hi <= bytes.hi)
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
    return factor->parts.bytes;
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

// Finds an inner index that runs along one axis of the data, so that four steps make a word.
static int find_word_axis(Ctx *ctx, const Node *node, const Factor *data, int *inner_at) {
    int best = -1;
    FOR_EACH (Expr, index, node->inner) {
        int found = -1, uses = 0;
        for (int axis = 0; axis < data->read->count; axis++) {
            if (mentions(ctx, data->read->operands[axis], index)) {
                found = axis;
                uses++;
            }
        }
        if (uses != 1 || !is_constant(extent_of(index)) ||
            !is_constant(data->read->node->shape[found]))
            continue;
        Expr *start = subtract(ctx, data->read->operands[found], index);
        if (!mentions(ctx, start, index) &&
            is_integer(binary(ctx, OP_MOD, start, integer(ctx, WORD)), 0) &&
            (best < 0 || index->range.hi > node->inner.items[*inner_at]->range.hi)) {
            best = found;
            *inner_at = index_at;
        }
    }
    return best;
}

// `bytes` at four steps of `index` from `first`, lowest first, and 0 from `end` on.
static Expr *join_bytes(Ctx *ctx, Expr *bytes, Expr *index, Expr *first, Expr *end) {
    Expr *word = number(ctx, TYPE_I32, 0);
    for (int i = 0; i < WORD; i++) {
        Expr *at = offset_by(ctx, first, i), *inside = clamp_index(ctx, at, end);
        Expr *byte =
            cast(ctx, TYPE_I32, cast(ctx, TYPE_U8, substitute(ctx, bytes, &index, &inside, 1)));
        byte = choose(ctx, less(ctx, at, end), byte, number(ctx, TYPE_I32, 0));
        word = binary(ctx, OP_OR, word, binary(ctx, OP_SHL, byte, number(ctx, TYPE_I32, 8 * i)));
    }
    return word;
}

static Node *add_pinned(Graph *graph, const Exprs *axes, Expr *body, const char *why) {
    Node *node = new_computation(graph, axes->count, axes->items, &(Exprs){0}, body);
    node->is_pinned = true;
    node->why_stored = why;
    update_varies(graph->ctx, node);
    PUSH(graph->ctx, *graph->region, node);
    return node;
}

// The data with `axis` last and rounded up to whole words, and then the same memory as words.
static Node *store_as_words(Graph *graph, const Factor *data, int axis) {
    Ctx *ctx = graph->ctx;
    Expr *size = data->read->node->shape[axis],
         *words = divide_by(ctx, offset_by(ctx, size, WORD - 1), WORD);
    Expr *byte = new_index(ctx, "byte", scale_by(ctx, words, WORD)),
         *inside = clamp_index(ctx, byte, size);
    Exprs axes = {0};
    for (int other = 0; other < data->read->count; other++)
        if (other != axis)
            PUSH(ctx, axes, data->axes[other]);
    PUSH(ctx, axes, byte);
    Expr *value = substitute(ctx, data->parts.bytes, &data->axes[axis], &inside, 1);
    value = choose(ctx, less(ctx, byte, size), value, number(ctx, TYPE_U8, 0));
    Node *bytes = add_pinned(graph, &axes, value, "a dot product reads it by words");

    Expr *read = load(ctx, bytes, axes.items), *word = new_index(ctx, "word", words);
    axes.items[axes.count - 1] = word;
    Node *alias = add_pinned(
        graph, &axes, join_bytes(ctx, read, byte, scale_by(ctx, word, WORD), extent_of(byte)),
        "it is the bytes before it, four at a time");
    alias->alias_of = bytes;
    return alias;
}

typedef struct {
    const PassOptions *options;
    Map words; // the last that were made of each tensor, if they run along its axis `axis`
} Quantiser;

typedef struct {
    Node *node;
    int axis;
} Words;

static Expr *read_words(Graph *graph, Quantiser *quantiser, const Factor *data, int axis,
                        Expr *position) {
    Ctx *ctx = graph->ctx;
    Words *words = map_get(&quantiser->words, data->read->node);
    if (!words || words->axis != axis || words->node->region != graph->region) {
        words = COPY_ARRAY(ctx, Words, (&(Words){store_as_words(graph, data, axis), axis}), 1);
        map_put(ctx, &quantiser->words, data->read->node, words);
    }
    Exprs indices = {0};
    for (int other = 0; other < data->read->count; other++)
        if (other != axis)
            PUSH(ctx, indices, data->read->operands[other]);
    PUSH(ctx, indices, position);
    return load(ctx, words->node, indices.items);
}

// sum(x w), four terms at a time where the target has a dot product and the data allows it.
static Expr *sum_products(Graph *graph, Quantiser *quantiser, const Node *node, const Factor *data,
                          Expr *weights) {
    Ctx *ctx = graph->ctx;
    int at = 0,
        axis = quantiser->options->target->dot_cost ? find_word_axis(ctx, node, data, &at) : -1;
    Exprs inner = {COPY_ARRAY(ctx, Expr *, node->inner.items, node->inner.count), node->inner.count,
                   node->inner.count};
    Expr *term, *zero = number(ctx, TYPE_I32, 0);
    if (axis >= 0) {
        Expr *index = inner.items[at], *end = extent_of(index);
        Expr *word = inner.items[at] =
            new_index(ctx, "word", divide_by(ctx, offset_by(ctx, end, WORD - 1), WORD));
        Expr *start = divide_by(ctx, subtract(ctx, data->read->operands[axis], index), WORD);
        Exprs axes = {0};
        Expr *joined = join_bytes(ctx, weights, index, scale_by(ctx, word, WORD), end);
        for (int i = 0; i < node->rank + inner.count; i++) {
            Expr *other = i < node->rank ? node->axes[i] : inner.items[i - node->rank];
            if (mentions(ctx, joined, other))
                PUSH(ctx, axes, other);
        }
        Expr *packed = load(ctx, add_compute(graph, axes.count, axes.items, joined), axes.items);
        term = dot_product(ctx, read_words(graph, quantiser, data, axis, add(ctx, start, word)),
                           packed, zero);
    } else if (quantiser->options->target->dot_cost == 1) { // a word of one byte is still faster
        term = dot_product(ctx, cast(ctx, TYPE_I32, read_bytes(graph, data)),
                           cast(ctx, TYPE_I32, cast(ctx, TYPE_U8, weights)), zero);
    } else {
        term = multiply(ctx, cast(ctx, TYPE_I32, read_bytes(graph, data)),
                        cast(ctx, TYPE_I32, weights));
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
        !is_contraction(node->reduction, node->body))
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
