// Gives each stored tensor a flat buffer, and turns loads into reads of those.
#include "ir/limits.h"
#include "ir/print.h"
#include "passes/lowering.h"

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
static Expr *offset_in_scratch(const Lowering *lowering, const Expr *read, int64_t *count) {
    Ctx *ctx = lowering->ctx;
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

Buffer *buffer_of(Lowering *lowering, Node *node) {
    Buffer *buffer = map_get(&lowering->buffers, node);
    if (buffer)
        return buffer;
    int64_t count = most_elements(node);
    if (is_scratch(node)) {
        offset_in_scratch(lowering, node->nest->target, &count);
        count *= count < MAX_TENSOR_BYTES ? lowering->options->threads : 1;
    }
    buffer =
        new_buffer(lowering->ctx, node->kind == NODE_CONST ? BUFFER_CONSTANT : BUFFER_WORKSPACE,
                   node->type, count, node->name);
    buffer->data = node->data;
    buffer->size = is_scratch(node) ? NULL : product(lowering->ctx, node->shape, node->rank);
    FOR_EACH (Node, writer, node->writers)
        buffer->is_carried |= writer->kind == NODE_KERNEL && writer->parent != node->parent;
    if (node->alias_of)
        buffer->alias_of = buffer_of(lowering, node->alias_of);
    map_put(lowering->ctx, &lowering->buffers, node, buffer);
    return buffer;
}

static Expr *flatten_one(Ctx *ctx, Expr *expr, void *state) {
    Lowering *lowering = state;
    if (expr->op == OP_FMA && !lowering->options->target->has_fma)
        return add(ctx, multiply(ctx, expr->operands[0], expr->operands[1]), expr->operands[2]);
    if (expr->op != OP_LOAD)
        return expr;
    Expr *count = integer(ctx, 1), *place = resolve_home(ctx, expr), *offset;
    if (may_miss(ctx, expr))
        count = clamp_index(ctx, product(ctx, expr->node->shape, expr->count), integer(ctx, 2));
    Buffer *buffer = buffer_of(lowering, place->node);
    if (is_scratch(place->node)) {
        int64_t per_thread;
        offset = offset_in_scratch(lowering, place, &per_thread);
        offset = add(ctx, offset, scale_by(ctx, lowering->part, per_thread));
    } else {
        offset = offset_in_tensor(ctx, place);
    }
    return read_lanes(ctx, buffer, offset, 1, count, 1);
}

Expr *flatten(Lowering *lowering, Expr *expr) {
    return rewrite(lowering->ctx, expr, ~0U, flatten_one, lowering);
}

Nest *flatten_nest(Lowering *lowering, const Nest *nest) {
    Nest *flat = copy_nest(lowering->ctx, nest);
    flat->term = nest->term ? flatten(lowering, nest->term) : NULL;
    flat->value = flatten(lowering, nest->value);
    Expr *target = flatten(lowering, nest->target); // which its loops never miss
    flat->target = read_lanes(lowering->ctx, target->buffer, target->operands[0], 1,
                              integer(lowering->ctx, 1), 1);
    return flat;
}

Block flatten_block(Lowering *lowering, const Block *block) {
    return rewrite_block(lowering->ctx, block, ~0U, flatten_one, lowering);
}

void list_buffer(Lowering *lowering, Buffer *buffer) {
    Ctx *ctx = lowering->ctx;
    Program *program = lowering->program;
    if (map_get(&lowering->listed, buffer))
        return;
    map_put(ctx, &lowering->listed, buffer, buffer);
    if (buffer->alias_of)
        list_buffer(lowering, buffer->alias_of);
    if (buffer->kind == BUFFER_WORKSPACE) {
        buffer->index = program->temporaries.count;
        PUSH(ctx, program->temporaries, buffer);
    } else if (buffer->kind == BUFFER_CONSTANT) {
        buffer->index = program->constants.count;
        buffer->offset = aligned_size(program->weight_bytes);
        program->weight_bytes = buffer->offset + buffer->count * type_size(buffer->type);
        PUSH(ctx, program->constants, buffer);
    }
}

int64_t aligned_size(int64_t bytes) {
    return (bytes + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
}
