// Reads an index before the innermost loop in which it stays the same, as that of a gathered row
// does. A back end cannot, since for all it knows the loop's stores change it. Once the read is
// outside, the back end moves the arithmetic on the index out too.
//
//   for j: y[i, j] = x[clamp(at[i]), j]    becomes    v = at[i]; for j: y[i, j] = x[clamp(v), j]
#include "passes/lower/lowering.h"

typedef struct {
    Exprs changing; // the loop's index, and the variables that it assigns
    Buffers stored;
    Map locals;   // by the read that each holds
    Block before; // assigns them
} Hoister;

static Buffer *original_of(Buffer *buffer) {
    return buffer->alias_of ? original_of(buffer->alias_of) : buffer;
}

// Returns false unless the loop's body is a straight line.
static bool find_changes(Ctx *ctx, const Stmt *loop, Hoister *hoister) {
    PUSH(ctx, hoister->changing, loop->target);
    FOR_EACH (Stmt, stmt, loop->body) {
        if (stmt->kind == STMT_ASSIGN)
            PUSH(ctx, hoister->changing, stmt->target);
        else if (stmt->kind == STMT_STORE)
            PUSH(ctx, hoister->stored, original_of(stmt->target->buffer));
        else if (stmt->kind != STMT_PREFETCH)
            return false;
    }
    return hoister->stored.count > 0;
}

static bool is_steady_index(Ctx *ctx, const Hoister *hoister, Expr *expr) {
    if (expr->op != OP_READ || expr->lanes > 1 ||
        (expr->type != TYPE_I32 && expr->type != TYPE_I64) ||
        mentions_any(ctx, expr, &hoister->changing))
        return false;
    Exprs reads = {0};
    collect(ctx, expr, OP_READ, &reads);
    FOR_EACH (Expr, read, reads)
        FOR_EACH (Buffer, stored, hoister->stored)
            if (original_of(read->buffer) == stored)
                return false;
    return true;
}

static Expr *read_before(Ctx *ctx, Expr *expr, void *state) {
    Hoister *hoister = state;
    if (!is_steady_index(ctx, hoister, expr))
        return expr;
    Expr *local = map_get(&hoister->locals, expr);
    if (!local) {
        map_put(ctx, &hoister->locals, expr, local = new_local(ctx, "v", expr));
        add_statement(ctx, &hoister->before, STMT_ASSIGN, local, expr);
    }
    return local;
}

// Appends the loop to `block`, after its reads.
static void hoist_from(Ctx *ctx, Stmt *loop, Block *block) {
    Hoister hoister = {0};
    if (loop->target->range.hi > 0 && find_changes(ctx, loop, &hoister))
        loop->body = rewrite_block(ctx, &loop->body, USES_MEMORY, read_before, &hoister);
    // Where the loop has no rounds, what it would read need not exist.
    Expr *runs = less(ctx, integer(ctx, 0), extent_of(loop->target));
    if (hoister.before.count && !is_true(runs))
        block = &add_statement(ctx, block, STMT_IF, NULL, runs)->body;
    FOR_EACH (Stmt, read, hoister.before)
        PUSH(ctx, *block, read);
    PUSH(ctx, *block, loop);
}

Block hoist_steady_indices(Ctx *ctx, const Block *block) {
    Block result = {0};
    FOR_EACH (Stmt, stmt, *block) {
        Stmt *copy = COPY_ARRAY(ctx, Stmt, stmt, 1);
        copy->body = hoist_steady_indices(ctx, &stmt->body);
        copy->otherwise = hoist_steady_indices(ctx, &stmt->otherwise);
        if (stmt->kind == STMT_FOR)
            hoist_from(ctx, copy, &result);
        else
            PUSH(ctx, result, copy);
    }
    return result;
}
