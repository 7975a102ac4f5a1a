#include "passes/memory/reserve.h"
#include "ir/base/text.h"
#include "passes/memory/lives.h"

void add_reserve(Ctx *ctx, Block *block, Buffer *buffer, Expr *count, const char *label) {
    Expr *bytes = scale_by(ctx, count, type_size(buffer->type));
    Stmt *reserve = add_statement(ctx, block, STMT_RESERVE, NULL, bytes);
    reserve->buffers = COPY_ARRAY(ctx, Buffer *, &buffer, 1);
    reserve->message =
        format_string(ctx, "%.200s: a size that comes from the data is too large for memory",
                      label ? label : "a branch or a loop");
}

// The buffers that have been reserved in a block, and in those around it.
typedef struct Reserved {
    Map buffers;
    const struct Reserved *outer;
} Reserved;

static bool is_among(const Reserved *reserved, const Buffer *buffer) {
    return reserved && (map_get(&reserved->buffers, buffer) || is_among(reserved->outer, buffer));
}

static Block reserve_within(Ctx *ctx, const Block *block, const Reserved *outer) {
    Reserved reserved = {.outer = outer};
    Block result = {0};
    FOR_EACH (Stmt, stmt, *block) {
        Buffers used = buffers_used_by(ctx, stmt);
        FOR_EACH (Buffer, buffer, used) {
            Buffer *owner = buffer->alias_of ? buffer->alias_of : buffer;
            if (!owner->is_reserved || !owner->size || is_among(&reserved, owner))
                continue;
            add_reserve(ctx, &result, owner, owner->size, stmt->label);
            map_put(ctx, &reserved.buffers, owner, owner);
        }
        stmt->body = reserve_within(ctx, &stmt->body, &reserved);
        stmt->otherwise = reserve_within(ctx, &stmt->otherwise, &reserved);
        PUSH(ctx, result, stmt);
    }
    return result;
}

Block reserve_before_use(Ctx *ctx, const Block *entry) {
    return reserve_within(ctx, entry, NULL);
}
