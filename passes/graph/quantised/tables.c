#include "passes/graph/quantised/tables.h"
#include "ir/base/text.h"
#include "ir/graph/builder.h"
#include "ir/loops/recipe.h"
#include "passes/graph/passes.h"

enum { LARGEST_COUNT = 31 };

typedef struct {
    Node *node;
    Exprs parts; // of its epilogue
} Layer;

typedef LIST(Layer *) Layers;

typedef struct {
    Graph *graph;
    Map narrowed;       // tables, by the wide ones
    Map layers_by_form; // Layers
    LIST(Layers *) kinds;
} Tabler;

static bool is_word_table(const Expr *expr) {
    return expr->op == OP_LOAD && expr->type == TYPE_I32 && expr->node->kind == NODE_CONST &&
           expr->node->data;
}

static int64_t word_at(const Node *table, int64_t index) {
    return LOOSE_ELEMENT(int32_t, table->data, index);
}

static Node *add_table_like(Graph *graph, const Node *like, Type type, const void *data) {
    int64_t *shape = NEW_ARRAY(graph->ctx, int64_t, like->rank);
    for (int axis = 0; axis < like->rank; axis++)
        shape[axis] = like->shape[axis]->value.i;
    return add_const(graph, type, like->rank, shape, data);
}

// The sign with which `expr` adds a table to its first operand, or 0.
static int sign_of_table(const Expr *expr) {
    bool is_sum = expr->op == OP_ADD || expr->op == OP_SUB;
    return !is_sum || !is_word_table(expr->operands[1]) ? 0 : expr->op == OP_ADD ? 1 : -1;
}

static bool are_read_alike(const Expr *a, const Expr *b) {
    bool are_alike = a->count == b->count;
    for (int axis = 0; are_alike && axis < a->count; axis++)
        are_alike =
            a->operands[axis] == b->operands[axis] && a->node->shape[axis] == b->node->shape[axis];
    return are_alike;
}

static Expr *join_tables(Ctx *ctx, Expr *expr, void *state) {
    const Tabler *tabler = state;
    if (!sign_of_table(expr) || !sign_of_table(expr->operands[0]))
        return expr;
    const Expr *inner = expr->operands[0], *a = inner->operands[1], *b = expr->operands[1];
    if (!are_read_alike(a, b))
        return expr;
    uint32_t *sums = NEW_ARRAY(ctx, uint32_t, most_elements(a->node));
    for (int64_t i = 0; i < most_elements(a->node); i++)
        sums[i] = (uint32_t)(sign_of_table(inner) * word_at(a->node, i) +
                             sign_of_table(expr) * word_at(b->node, i));
    Node *both = add_table_like(tabler->graph, a->node, TYPE_I32, sums);
    return add(ctx, inner->operands[0], load(ctx, both, a->operands));
}

// As bytes, or else as it is.
static Node *narrowest_table(Graph *graph, Node *table) {
    for (int64_t i = 0; i < most_elements(table); i++)
        if (word_at(table, i) < INT8_MIN || word_at(table, i) > INT8_MAX)
            return table;
    int8_t *bytes = NEW_ARRAY(graph->ctx, int8_t, most_elements(table));
    for (int64_t i = 0; i < most_elements(table); i++)
        bytes[i] = (int8_t)word_at(table, i);
    return add_table_like(graph, table, TYPE_I8, bytes);
}

Expr *read_as_bytes(Graph *graph, Expr *read) {
    Ctx *ctx = graph->ctx;
    Node *bytes = is_word_table(read) ? narrowest_table(graph, read->node) : NULL;
    if (!bytes || bytes == read->node)
        return read;
    Expr **axes = NEW_ARRAY(ctx, Expr *, bytes->rank);
    for (int axis = 0; axis < bytes->rank; axis++)
        axes[axis] = slot_index(ctx, axis, bytes->shape[axis]);
    Expr *word = cast(ctx, TYPE_I32, load(ctx, bytes, axes));
    return load(ctx, add_compute(graph, bytes->rank, axes, word), read->operands);
}

static Expr *narrow_table(Ctx *ctx, Expr *expr, void *state) {
    Tabler *tabler = state;
    if (!is_word_table(expr))
        return expr;
    Node *table = map_get(&tabler->narrowed, expr->node);
    if (!table)
        map_put(ctx, &tabler->narrowed, expr->node,
                table = narrowest_table(tabler->graph, expr->node));
    return cast(ctx, TYPE_I32, load(ctx, table, expr->operands));
}

static bool is_word(const Expr *expr) {
    return is_constant(expr) && expr->type == TYPE_I32;
}

// Equal for layers that differ only in their tensors, and in the words of their epilogues.
static const char *describe_form(Ctx *ctx, const Layer *layer) {
    const Node *node = layer->node;
    Text form = {.ctx = ctx};
    for (int axis = 0; axis < node->rank; axis++)
        print(&form, "%d ", node->shape[axis]->id);
    FOR_EACH (Expr, index, node->inner)
        print(&form, "%d,", index->id);
    FOR_EACH (Expr, part, layer->parts) {
        print(&form, "\n%d %d", part->op, part->type);
        if (!part->count && !is_word(part) && part != node->total)
            print(&form, " #%d", part->id);
        for (int i = 0; i < part->count; i++)
            print(&form, " %d", position_in(layer->parts.items, part_at, part->operands[i]));
    }
    return text_string(&form);
}

static void shrink_layer(Graph *graph, Node *node, void *state) {
    Ctx *ctx = graph->ctx;
    Tabler *tabler = state;
    if (node->kind != NODE_COMPUTE || !node->epilogue || node->total->type != TYPE_I32)
        return;
    node->epilogue = rewrite(ctx, node->epilogue, USES_MEMORY, join_tables, tabler);
    node->epilogue = rewrite(ctx, node->epilogue, USES_MEMORY, narrow_table, tabler);
    if (!is_contraction(node) || node->parent)
        return;
    Layer *layer = COPY_ARRAY(ctx, Layer, &(Layer){.node = node}, 1);
    collect(ctx, node->epilogue, OP_COUNT, &layer->parts);
    const char *form = describe_form(ctx, layer);
    Layers *alike = map_get_name(&tabler->layers_by_form, form);
    if (!alike) {
        map_put_name(ctx, &tabler->layers_by_form, form, alike = NEW(ctx, Layers));
        PUSH(ctx, tabler->kinds, alike);
    }
    PUSH(ctx, *alike, layer);
}

static Range range_of_part(const Layers *alike, int at) {
    Range range = {INT64_MAX, INT64_MIN};
    FOR_EACH (Layer, layer, *alike) {
        int64_t value = layer->parts.items[at]->value.i;
        range = (Range){value < range.lo ? value : range.lo, value > range.hi ? value : range.hi};
    }
    return range;
}

static Expr *read_words_from_table(Ctx *ctx, Expr *expr, void *reads) {
    if (!expr->count || expr->op == OP_LOAD)
        return expr;
    Expr *operands[3];
    for (int i = 0; i < expr->count; i++) {
        Expr *read = map_get(reads, expr->operands[i]);
        operands[i] = read ? read : expr->operands[i];
    }
    return rebuild(ctx, expr, operands);
}

// `ranges` has those of its parts, over all the layers that are like it.
static void tabulate_words(Graph *graph, const Layer *layer, const Range *ranges) {
    Ctx *ctx = graph->ctx;
    LIST(int32_t) words = {0};
    FOR_EACH (Expr, part, layer->parts)
        if (ranges[part_at].lo < ranges[part_at].hi)
            PUSH(ctx, words, (int32_t)part->value.i);
    if (!words.count)
        return;
    Node *table = add_const(graph, TYPE_I32, 1, (int64_t[]){words.count}, words.items);
    recipe_of(ctx, table); // which keeps the words out of the simplifier's sight
    table->data = NULL;
    table->range = type_range(TYPE_I32);
    Map reads = {0};
    int64_t next = 0;
    FOR_EACH (Expr, part, layer->parts) {
        Range range = ranges[part_at];
        if (range.lo >= range.hi)
            continue;
        Expr *read = load(ctx, table, (Expr *[]){integer(ctx, next++)});
        if (range.lo >= 0 && range.hi <= LARGEST_COUNT) // so that a shift by it needs no test
            read = binary(ctx, OP_AND, read, number(ctx, TYPE_I32, LARGEST_COUNT));
        map_put(ctx, &reads, part, read);
    }
    Node *node = layer->node;
    node->epilogue = rewrite(ctx, node->epilogue, USES_ANYTHING, read_words_from_table, &reads);
}

void shrink_tables(Graph *graph) {
    Tabler tabler = {.graph = graph};
    rewrite_each_node(graph, shrink_layer, &tabler);
    FOR_EACH (Layers, alike, tabler.kinds) {
        const Exprs *parts = &alike->items[0]->parts;
        Range *ranges = NEW_ARRAY(graph->ctx, Range, parts->count);
        FOR_EACH (Expr, part, *parts)
            if (is_word(part))
                ranges[part_at] = range_of_part(alike, part_at);
        FOR_EACH (Layer, layer, *alike)
            tabulate_words(graph, layer, ranges);
    }
}
