// Stores bytes so that four steps of a sum are one word, and joins the weights' bytes likewise.
#include "passes/graph/words.h"
#include "ir/graph/builder.h"
#include "passes/analysis/nest.h"

enum { WORD = 4 };

// Finds an inner index that runs along one axis of the data, so that four steps make a word.
static int find_word_axis(Ctx *ctx, const Node *node, ByteData data, int *inner_at) {
    int best = -1;
    FOR_EACH (Expr, index, node->inner) {
        int found = -1, uses = 0;
        for (int axis = 0; axis < data.read->count; axis++) {
            if (mentions(ctx, data.read->operands[axis], index)) {
                found = axis;
                uses++;
            }
        }
        if (uses != 1 || !is_constant(extent_of(index)) ||
            !is_constant(data.read->node->shape[found]))
            continue;
        Expr *start = subtract(ctx, data.read->operands[found], index);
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
static Node *store_as_words(Graph *graph, ByteData data, int axis) {
    Ctx *ctx = graph->ctx;
    Expr *size = data.read->node->shape[axis],
         *words = divide_by(ctx, offset_by(ctx, size, WORD - 1), WORD);
    Expr *byte = new_index(ctx, "byte", scale_by(ctx, words, WORD)),
         *inside = clamp_index(ctx, byte, size);
    Exprs axes = {0};
    for (int other = 0; other < data.read->count; other++)
        if (other != axis)
            PUSH(ctx, axes, data.read->node->axes[other]);
    PUSH(ctx, axes, byte);
    Expr *value = substitute(ctx, data.bytes, &data.read->node->axes[axis], &inside, 1);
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

// The last that were made of a tensor, and the axis along which they run.
typedef struct {
    Node *node;
    int axis;
} Words;

static Expr *read_words(Graph *graph, Map *stored, ByteData data, int axis, Expr *position) {
    Ctx *ctx = graph->ctx;
    Words *words = map_get(stored, data.read->node);
    if (!words || words->axis != axis || words->node->region != graph->region) {
        words = COPY_ARRAY(ctx, Words, (&(Words){store_as_words(graph, data, axis), axis}), 1);
        map_put(ctx, stored, data.read->node, words);
    }
    Exprs indices = {0};
    for (int other = 0; other < data.read->count; other++)
        if (other != axis)
            PUSH(ctx, indices, data.read->operands[other]);
    PUSH(ctx, indices, position);
    return load(ctx, words->node, indices.items);
}

Expr *multiply_words(Graph *graph, Map *stored, const Node *node, ByteData data, Expr *weights,
                     Exprs *inner) {
    Ctx *ctx = graph->ctx;
    int at = 0, axis = find_word_axis(ctx, node, data, &at);
    if (axis < 0)
        return NULL;
    Expr *index = inner->items[at], *end = extent_of(index);
    Expr *word = new_index(ctx, "word", divide_by(ctx, offset_by(ctx, end, WORD - 1), WORD));
    inner->items[at] = word;
    Expr *start = divide_by(ctx, subtract(ctx, data.read->operands[axis], index), WORD);
    Expr *joined = join_bytes(ctx, weights, index, scale_by(ctx, word, WORD), end);
    Exprs axes = {0};
    for (int i = 0; i < node->rank + inner->count; i++) {
        Expr *other = i < node->rank ? node->axes[i] : inner->items[i - node->rank];
        if (mentions(ctx, joined, other))
            PUSH(ctx, axes, other);
    }
    Expr *packed = load(ctx, add_compute(graph, axes.count, axes.items, joined), axes.items);
    return dot_product(ctx, &dot_u8_i8,
                       read_words(graph, stored, data, axis, add(ctx, start, word)), packed,
                       number(ctx, TYPE_I32, 0));
}
