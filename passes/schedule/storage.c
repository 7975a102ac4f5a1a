#include "passes/schedule/storage.h"
#include "ir/graph/state.h"
#include "ir/loops/recipe.h"
#include "ir/target/stand_ins.h"
#include "passes/schedule/packed_tables.h"

Buffer *new_buffer(Ctx *ctx, BufferKind kind, Type type, int64_t count, const char *name) {
    Buffer buffer = {.kind = kind, .type = type, .count = count, .name = name};
    return COPY_ARRAY(ctx, Buffer, &buffer, 1);
}

Buffer *new_dense_buffer(Ctx *ctx, BufferKind kind, Type type, const Exprs *shape,
                         const char *name) {
    Buffer *buffer = new_buffer(ctx, kind, type, most_of(shape->items, shape->count), name);
    buffer->size = integer(ctx, 1);
    FOR_EACH (Expr, extent, *shape) // which may be negative until its check has run
        buffer->size = multiply(ctx, buffer->size, maximum(ctx, extent, integer(ctx, 0)));
    return buffer;
}

int64_t likely_count(const Buffer *buffer) {
    return buffer->size ? likely_value(buffer->size) : 0;
}

static bool is_scratch(const Node *node) {
    return node->group && node->nest->is_scratch;
}

static bool is_shared_axis(const Node *node, int axis) {
    return has_expr(&node->nest->shared, node->nest->target->operands[axis]);
}

static int count_long_axes(const Node *node) {
    int count = 0;
    for (int axis = 0; axis < node->rank; axis++)
        count += !is_integer(node->shape[axis], 1);
    return count;
}

// Rows of a run-time length end in part of a vector, and some processors are slow to store that.
// In scratch they can be padded instead. Returns the axis along which they lie, or NO_AXIS.
static int padded_axis(const Storage *storage, const Node *node) {
    const Target *target = storage->target;
    if (!is_scratch(node) || !target || !target->vector_bytes || target->saves_memory ||
        node->nest->shared.count != count_long_axes(node) - 1)
        return NO_AXIS;
    int axis = axis_at(node, node->rank - 1);
    return is_shared_axis(node, axis) || is_constant(node->shape[axis]) ? NO_AXIS : axis;
}

static Expr *round_up(Ctx *ctx, Expr *size, int64_t step) {
    return scale_by(ctx, divide_by(ctx, offset_by(ctx, size, step - 1), step), step);
}

// Scratch holds one block of rows for each thread: a shared axis vanishes, or wraps at the block.
static Expr *extent_in_scratch(const Storage *storage, const Node *node, int axis) {
    Ctx *ctx = storage->ctx;
    const Nest *nest = node->nest;
    Expr *index = nest->target->operands[axis];
    if (axis == padded_axis(storage, node))
        return round_up(ctx, node->shape[axis], ROW_PADDING);
    if (!is_shared_axis(node, axis))
        return node->shape[axis];
    return integer(ctx, index == last_of(&nest->shared) ? nest->block : 1);
}

// A call with fewer rows than a block needs no room for the rest, if they lie last in memory.
static Expr *rows_in_use(Ctx *ctx, Expr *extent, Expr *rows) {
    return is_constant(rows) || rows->needs_data ? extent : minimum(ctx, extent, rows);
}

// Whole lines of the cache, so that threads share none.
static Expr *scratch_per_thread(const Storage *storage, const Node *node) {
    Ctx *ctx = storage->ctx;
    Expr *size = integer(ctx, 1);
    for (int position = 0; position < node->rank; position++) {
        int axis = axis_at(node, position);
        Expr *extent = extent_in_scratch(storage, node, axis);
        if (is_integer(size, 1) && !is_integer(extent, 1) && is_shared_axis(node, axis))
            extent = rows_in_use(ctx, extent, node->shape[axis]);
        size = multiply(ctx, size, maximum(ctx, extent, integer(ctx, 0)));
    }
    return round_up(ctx, size, DATA_ALIGNMENT / type_size(node->type));
}

static Expr *offset_in_scratch(const Storage *storage, const Expr *read) {
    Ctx *ctx = storage->ctx;
    Expr *offset = integer(ctx, 0);
    for (int position = 0; position < read->count; position++) {
        int axis = axis_at(read->node, position);
        Expr *extent = extent_in_scratch(storage, read->node, axis), *index = read->operands[axis];
        if (extent != read->node->shape[axis] && is_shared_axis(read->node, axis))
            index = binary(ctx, OP_MOD, index, extent);
        offset = add(ctx, multiply(ctx, offset, extent), index);
    }
    return add(ctx, offset, multiply(ctx, storage->part, scratch_per_thread(storage, read->node)));
}

Buffer *buffer_of(Storage *storage, Node *node) {
    Ctx *ctx = storage->ctx;
    if (node->group && node->nest->overwrites)
        return buffer_of(storage, node->nest->overwrites);
    Buffer *buffer = map_get(&storage->buffers, node);
    if (buffer)
        return buffer;
    Exprs shape = {node->shape, node->rank, node->rank};
    if (is_scratch(node)) {
        shape = (Exprs){0};
        PUSH(ctx, shape, scale_by(ctx, scratch_per_thread(storage, node), storage->threads));
    }
    BufferKind kind = node->kind == NODE_CONST ? BUFFER_CONSTANT : BUFFER_WORKSPACE;
    buffer = new_dense_buffer(ctx, kind, node->type, &shape, node->name);
    buffer->tensor = node;
    if (padded_axis(storage, node) != NO_AXIS)
        buffer->padded_row = node->shape[padded_axis(storage, node)];
    if (node->grows)
        buffer->size = NULL;
    if (node->kind == NODE_CONST)
        buffer->recipe = recipe_of(ctx, node);
    buffer->data = node->data;
    FOR_EACH (Node, writer, node->writers)
        buffer->is_carried |= writer->kind == NODE_KERNEL && writer->parent != node->parent;
    if (node->alias_of)
        buffer->alias_of = buffer_of(storage, node->alias_of);
    map_put(ctx, &storage->buffers, node, buffer);
    return buffer;
}

Expr *without_fma(Ctx *ctx, const Target *target, Expr *expr) {
    if (expr->op != OP_FMA || has_fma(target))
        return expr;
    return add(ctx, multiply(ctx, expr->operands[0], expr->operands[1]), expr->operands[2]);
}

static Expr *flatten_load(Ctx *ctx, Expr *expr, void *state) {
    Storage *storage = state;
    if (expr->op != OP_LOAD)
        return expr;
    Expr *count = integer(ctx, 1), *place = resolve_home(ctx, expr);
    if (may_miss(ctx, expr))
        count = clamp_index(ctx, product(ctx, expr->node->shape, expr->count), integer(ctx, 2));
    Buffer *buffer = buffer_of(storage, place->node);
    Expr *offset =
        is_scratch(place->node) ? offset_in_scratch(storage, place) : offset_in_tensor(ctx, place);
    return read_table(storage, buffer, offset, count);
}

static Expr *flatten_one(Ctx *ctx, Expr *expr, void *state) {
    const Storage *storage = state;
    if (expr->op == OP_FROM_HALF && storage->target) // early, so that cost models see it
        return without_round_trip(ctx, storage->target,
                                  lanes_of_whole_vector(storage->target, TYPE_F32), expr);
    return flatten_load(ctx, without_fma(ctx, storage->target, expr), state);
}

Expr *flatten(Storage *storage, Expr *expr) {
    return rewrite(storage->ctx, expr, ~0U, flatten_one, storage);
}

Nest *flatten_nest(Storage *storage, const Nest *nest) {
    Nest *flat = copy_nest(storage->ctx, nest);
    // A block sum is known by its chain of multiply-adds, so they stay whole until it is lowered.
    if (nest->term)
        set_term(flat,
                 rewrite(storage->ctx, nest->term, ~0U,
                         is_block_sum(nest->reduction, nest->term) ? flatten_load : flatten_one,
                         storage));
    flat->value = flatten(storage, nest->value);
    Expr *target = flatten(storage, nest->target); // which its loops never miss
    flat->target = read_lanes(storage->ctx, target->buffer, target->operands[0], 1,
                              integer(storage->ctx, 1), 1);
    return flat;
}

Block flatten_block(Storage *storage, const Block *block) {
    return rewrite_block(storage->ctx, block, ~0U, flatten_one, storage);
}
