// Makes pools of strings, and finds those that a tensor's handles may point to.
#include "frontend/strings/block.h"
#include "frontend/strings/strings.h"

#include <string.h>

bool holds_strings(Value value) {
    return value.type == TYPE_STRING && (value.kind == VALUE_TENSOR || value.kind == VALUE_SCALAR);
}

static Value new_handle(Interpreter *in, const Exprs *indices, void *state) {
    const StringPool *pool = state;
    Ctx *ctx = in->ctx;
    Expr *first = constant(ctx, TYPE_U64, (Scalar){.i = pool->number << POOL_SHIFT});
    Expr *place = cast(ctx, TYPE_U64, ravel_indices(ctx, *indices, shape_of(pool->starts)));
    return from_bits(TYPE_STRING, binary(ctx, OP_OR, first, place));
}

static StringPool *number_pool(Interpreter *in, StringPool pool) {
    if (in->string_pools.count == MAX_NODES)
        fail(in->ctx, "the model makes more than %d tensors of strings", MAX_NODES);
    pool.number = in->string_pools.count + 1;
    StringPool *kept = COPY_ARRAY(in->ctx, StringPool, &pool, 1);
    PUSH(in->ctx, in->string_pools, kept);
    return kept;
}

Value add_pool(Interpreter *in, StringPool pool) {
    StringPool *kept = number_pool(in, pool);
    kept->region = in->graph->region;
    kept->handles = define_tensor(in, shape_of(pool.starts), new_handle, kept);
    return kept->handles;
}

static Value constant_like(Interpreter *in, const Array *model, Type type, const void *data) {
    return tensor_value(type,
                        add_const(in->graph, storage_type(type), model->rank, model->shape, data));
}

Value constant_strings(Interpreter *in, const Array *array) {
    int64_t count = array_count(array), size = (int64_t)array_bytes(array);
    StringPool *pool = number_pool(in, (StringPool){0});
    int64_t *starts = NEW_ARRAY(in->ctx, int64_t, count);
    int64_t *lengths = NEW_ARRAY(in->ctx, int64_t, count);
    int64_t *handles = NEW_ARRAY(in->ctx, int64_t, count);
    for (int64_t i = 0; i < count; i++) {
        Bytes string = string_at(array, i);
        starts[i] = string.data - (const uint8_t *)array->data;
        lengths[i] = (int64_t)string.size;
        handles[i] = pool->number << POOL_SHIFT | i;
        pool->longest = lengths[i] > pool->longest ? lengths[i] : pool->longest;
    }
    pool->bytes = array_value(in, &(Array){TYPE_U8, 1, &size, array->data});
    pool->starts = constant_like(in, array, TYPE_I64, starts);
    pool->lengths = constant_like(in, array, TYPE_I64, lengths);
    pool->handles = constant_like(in, array, TYPE_STRING, handles);
    return pool->handles;
}

Value listed_strings(Interpreter *in, Value texts) {
    Value list = as_list(in, texts);
    for (int i = 0; i < list.count; i++)
        if (list.items[i].kind != VALUE_STRING)
            return none_value();
    int64_t count = list.count;
    Bytes *strings = NEW_ARRAY(in->ctx, Bytes, count);
    for (int i = 0; i < list.count; i++)
        strings[i] = (Bytes){(const uint8_t *)list.items[i].string, strlen(list.items[i].string)};
    Array array = {TYPE_STRING, texts.kind == VALUE_LIST, &count, NULL};
    set_strings(in->ctx, &array, strings);
    return constant_strings(in, &array);
}

typedef struct {
    Interpreter *in;
    bool *is_found; // for each pool
    Nodes nodes;
    Map seen;
} PoolSearch;

static void note_handle(PoolSearch *search, int64_t handle) {
    int64_t number = handle >> POOL_SHIFT;
    if (number > 0 && number <= search->in->string_pools.count)
        search->is_found[number - 1] = true;
}

static void note_node(PoolSearch *search, Node *node) {
    if (!map_get(&search->seen, node))
        PUSH(search->in->ctx, search->nodes, node);
    map_put(search->in->ctx, &search->seen, node, node);
}

static void search_node(PoolSearch *search, const Node *node) {
    Ctx *ctx = search->in->ctx;
    for (int64_t i = node->kind == NODE_CONST ? most_elements(node) : 0; i > 0; i--)
        note_handle(search, LOOSE_ELEMENT(int64_t, node->data, i - 1));
    Exprs roots = {0}, parts = {0};
    collect_expressions(ctx, node, &roots);
    collect_in(ctx, &roots, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts) {
        if (part->type == TYPE_U64 && part->op == OP_LOAD)
            note_node(search, part->node);
        else if (part->type == TYPE_U64 && is_constant(part))
            note_handle(search, part->value.i);
    }
    FOR_EACH (Node, writer, node->writers)
        note_node(search, writer);
}

// Handles are only ever moved, so each began as a u64 constant somewhere behind the tensor. Any
// other u64 that is met can only add a pool that is not needed.
StringPools pools_of(Interpreter *in, Value strings) {
    PoolSearch search = {in, .is_found = NEW_ARRAY(in->ctx, bool, in->string_pools.count)};
    if (strings.kind == VALUE_SCALAR)
        search_node(&search, &(Node){.kind = NODE_CHECK, .body = strings.expr});
    else
        note_node(&search, strings.node);
    FOR_EACH (Node, node, search.nodes)
        search_node(&search, node);
    StringPools pools = {0};
    FOR_EACH (StringPool, pool, in->string_pools)
        if (search.is_found[pool_at])
            PUSH(in->ctx, pools, pool);
    return pools;
}
