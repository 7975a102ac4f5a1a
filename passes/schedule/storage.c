#include "passes/schedule/storage.h"
#include "ir/base/limits.h"
#include "ir/loops/recipe.h"
#include "ir/print/print.h"

Buffer *new_buffer(Ctx *ctx, BufferKind kind, Type type, int64_t count, const char *name) {
    if (count > MAX_TENSOR_BYTES / type_size(type))
        fail(ctx, "%s may take more than %lld bytes; if its size is open, bound it with --dim",
             name ? quote_string(ctx, name) : "a tensor", (long long)MAX_TENSOR_BYTES);
    Buffer buffer = {.kind = kind, .type = type, .count = count, .name = name};
    return COPY_ARRAY(ctx, Buffer, &buffer, 1);
}

static bool is_scratch(const Node *node) {
    return node->group && node->nest->is_scratch;
}

// Scratch holds one block of rows for each thread: a shared axis vanishes, or wraps at the block.
static Expr *offset_in_scratch(const Storage *storage, const Expr *read, int64_t *count) {
    Ctx *ctx = storage->ctx;
    const Nest *nest = read->node->nest;
    Expr *offset = integer(ctx, 0), *size = integer(ctx, 1);
    for (int position = 0; position < read->count; position++) {
        int axis = axis_at(read->node, position);
        int shared =
            position_in(nest->shared.items, nest->shared.count, nest->target->operands[axis]);
        Expr *extent = read->node->shape[axis], *index = read->operands[axis];
        if (shared >= 0) {
            extent = integer(ctx, shared == nest->shared.count - 1 ? nest->block : 1);
            index = binary(ctx, OP_MOD, index, extent);
        }
        offset = add(ctx, multiply(ctx, offset, extent), index);
        size = multiply(ctx, size, extent);
    }
    int64_t line = DATA_ALIGNMENT / type_size(read->type);
    *count = size->range.hi < INT64_MAX / 2 ? (size->range.hi + line - 1) / line * line : INT64_MAX;
    return offset;
}

Buffer *buffer_of(Storage *storage, Node *node) {
    Buffer *buffer = map_get(&storage->buffers, node);
    if (buffer)
        return buffer;
    int64_t count = most_elements(node);
    if (is_scratch(node)) {
        offset_in_scratch(storage, node->nest->target, &count);
        count *= count < MAX_TENSOR_BYTES ? storage->threads : 1;
    }
    buffer = new_buffer(storage->ctx, node->kind == NODE_CONST ? BUFFER_CONSTANT : BUFFER_WORKSPACE,
                        node->type, count, node->name);
    if (node->kind == NODE_CONST)
        buffer->recipe = recipe_of(storage->ctx, node);
    buffer->data = node->data;
    buffer->size = is_scratch(node) ? NULL : product(storage->ctx, node->shape, node->rank);
    FOR_EACH (Node, writer, node->writers)
        buffer->is_carried |= writer->kind == NODE_KERNEL && writer->parent != node->parent;
    if (node->alias_of)
        buffer->alias_of = buffer_of(storage, node->alias_of);
    map_put(storage->ctx, &storage->buffers, node, buffer);
    return buffer;
}

static Expr *flatten_one(Ctx *ctx, Expr *expr, void *state) {
    Storage *storage = state;
    if (expr->op == OP_FMA && !has_fma(storage->target))
        return add(ctx, multiply(ctx, expr->operands[0], expr->operands[1]), expr->operands[2]);
    if (expr->op != OP_LOAD)
        return expr;
    Expr *count = integer(ctx, 1), *place = resolve_home(ctx, expr), *offset;
    if (may_miss(ctx, expr))
        count = clamp_index(ctx, product(ctx, expr->node->shape, expr->count), integer(ctx, 2));
    Buffer *buffer = buffer_of(storage, place->node);
    if (is_scratch(place->node)) {
        int64_t per_thread;
        offset = offset_in_scratch(storage, place, &per_thread);
        offset = add(ctx, offset, scale_by(ctx, storage->part, per_thread));
    } else {
        offset = offset_in_tensor(ctx, place);
    }
    return read_lanes(ctx, buffer, offset, 1, count, 1);
}

Expr *flatten(Storage *storage, Expr *expr) {
    return rewrite(storage->ctx, expr, ~0U, flatten_one, storage);
}

Nest *flatten_nest(Storage *storage, const Nest *nest) {
    Nest *flat = copy_nest(storage->ctx, nest);
    if (nest->term)
        set_term(flat, flatten(storage, nest->term));
    flat->value = flatten(storage, nest->value);
    Expr *target = flatten(storage, nest->target); // which its loops never miss
    flat->target = read_lanes(storage->ctx, target->buffer, target->operands[0], 1,
                              integer(storage->ctx, 1), 1);
    return flat;
}

Block flatten_block(Storage *storage, const Block *block) {
    return rewrite_block(storage->ctx, block, ~0U, flatten_one, storage);
}
