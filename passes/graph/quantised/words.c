#include "passes/graph/quantised/words.h"
#include "ir/graph/builder.h"
#include "passes/analysis/nest.h"

static Expr *count_words(Ctx *ctx, Expr *size, int parts) {
    return divide_by(ctx, offset_by(ctx, size, parts - 1), parts);
}

Expr *new_word_index(Ctx *ctx, WordAxis along) {
    return new_index(ctx, "word", count_words(ctx, extent_of(along.index), along.parts));
}

// The only axis at which `read` mentions `index`, or -1.
static int sole_axis(Ctx *ctx, const Expr *read, const Expr *index) {
    int found = -1;
    for (int axis = 0; axis < read->count; axis++) {
        if (!mentions(ctx, read->operands[axis], index))
            continue;
        if (found >= 0)
            return -1;
        found = axis;
    }
    return found;
}

bool has_filters(Ctx *ctx, const Node *node, Expr *data, Expr *weights) {
    Exprs axes = open_axes(ctx, node), of_weights = indices_in(ctx, &axes, weights);
    return indices_not_in(ctx, &of_weights, data).count > 0;
}

WordAxis find_word_axis(Ctx *ctx, const Node *node, Expr *data, Expr *weights, int parts) {
    WordAxis best = {NULL, -1, parts};
    Exprs axes = open_axes(ctx, node), places = indices_not_in(ctx, &axes, weights);
    FOR_EACH (Expr, index, node->inner) {
        int axis = sole_axis(ctx, data, index);
        if (axis < 0)
            continue;
        Expr *size = data->node->shape[axis], *start = subtract(ctx, data->operands[axis], index);
        bool is_aligned = !mentions(ctx, start, index) &&
                          is_integer(binary(ctx, OP_MOD, start, integer(ctx, parts)), 0);
        bool has_known_end =
            size == extent_of(index) || (is_constant(size) && is_constant(extent_of(index)));
        // The taps of a depthwise window would make its channels lie apart.
        bool parts_lanes =
            mentions_any(ctx, start, &places) && !has_filters(ctx, node, data, weights);
        if (is_aligned && has_known_end && !parts_lanes &&
            (!best.index || index->range.hi > best.index->range.hi))
            best = (WordAxis){index, axis, parts};
    }
    return best;
}

Expr *join_codes(Ctx *ctx, Expr *codes, WordAxis along, Expr *position) {
    Type unsigned_part = type_size(codes->type) == 1 ? TYPE_U8 : TYPE_U16;
    Expr *word = number(ctx, TYPE_I32, 0), *end = extent_of(along.index);
    for (int i = 0; i < along.parts; i++) {
        Expr *at = offset_by(ctx, scale_by(ctx, position, along.parts), i);
        Expr *inside = clamp_index(ctx, at, end);
        Expr *part = cast(ctx, unsigned_part, substitute(ctx, codes, &along.index, &inside, 1));
        part = choose(ctx, less(ctx, at, end), cast(ctx, TYPE_I32, part), number(ctx, TYPE_I32, 0));
        Expr *shift = number(ctx, TYPE_I32, 8 * type_size(codes->type) * i);
        word = binary(ctx, OP_OR, word, binary(ctx, OP_SHL, part, shift));
    }
    return word;
}

static Node *add_pinned(Graph *graph, const Exprs *axes, Expr *body, const char *why) {
    Node *node = new_computation(graph, axes->count, axes->items, &(Exprs){0}, body);
    node->is_pinned = true;
    node->why_stored = why;
    node->range = body->range;
    update_varies(graph->ctx, node);
    PUSH(graph->ctx, *graph->region, node);
    return node;
}

Node *store_codes(Graph *graph, const Exprs *axes, Expr *code) {
    return add_pinned(graph, axes, code, "a dot product reads it by words");
}

Node *view_as_words(Graph *graph, Node *codes) {
    Ctx *ctx = graph->ctx;
    int last = codes->rank - 1;
    Exprs axes = {COPY_ARRAY(ctx, Expr *, codes->axes, codes->rank), codes->rank, codes->rank};
    WordAxis along = {axes.items[last], last, type_size(TYPE_I32) / type_size(codes->type)};
    Expr *read = load(ctx, codes, axes.items);
    axes.items[last] = new_word_index(ctx, along);
    Node *words = add_pinned(graph, &axes, join_codes(ctx, read, along, axes.items[last]),
                             "it is the tensor before it, a word at a time");
    words->alias_of = codes;
    return words;
}

// With the axis last, and rounded up to whole words.
static Node *store_as_words(Graph *graph, const Factor *data, WordAxis along) {
    Ctx *ctx = graph->ctx;
    const Node *source = data->read->node;
    Expr *size = source->shape[along.axis], *words = count_words(ctx, size, along.parts);
    Expr *part = new_index(ctx, "part", scale_by(ctx, words, along.parts));
    Expr *inside = clamp_index(ctx, part, size);
    Exprs axes = {0};
    for (int other = 0; other < source->rank; other++)
        if (other != along.axis)
            PUSH(ctx, axes, source->axes[other]);
    PUSH(ctx, axes, part);
    Expr *value = substitute(ctx, data->parts.codes, &source->axes[along.axis], &inside, 1);
    value = choose(ctx, less(ctx, part, size), value, number(ctx, value->type, 0));
    return view_as_words(graph, store_codes(graph, &axes, value));
}

// The last that were made of a tensor's codes, and the axis along which they run.
typedef struct {
    Node *node;
    Expr *codes;
    int axis;
} Words;

Expr *read_words(Graph *graph, Map *stored, const Factor *data, WordAxis along, Expr *position) {
    Ctx *ctx = graph->ctx;
    const Expr *read = data->read;
    Words *words = map_get(stored, read->node);
    if (!words || words->axis != along.axis || words->codes != data->parts.codes ||
        words->node->region != graph->region) {
        Words made = {store_as_words(graph, data, along), data->parts.codes, along.axis};
        map_put(ctx, stored, read->node, words = COPY_ARRAY(ctx, Words, &made, 1));
    }
    Exprs indices = {0};
    for (int other = 0; other < read->count; other++)
        if (other != along.axis)
            PUSH(ctx, indices, read->operands[other]);
    Expr *start = subtract(ctx, read->operands[along.axis], along.index);
    PUSH(ctx, indices, add(ctx, divide_by(ctx, start, along.parts), position));
    return load(ctx, words->node, indices.items);
}
