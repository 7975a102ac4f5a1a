// Building and walking blocks of statements.
#include "ir/graph/statement.h"

Stmt *add_statement(Ctx *ctx, Block *block, StmtKind kind, Expr *target, Expr *value) {
    Stmt *stmt = NEW(ctx, Stmt);
    stmt->kind = kind;
    stmt->target = target;
    stmt->value = value;
    PUSH(ctx, *block, stmt);
    return stmt;
}

Stmt *add_check(Ctx *ctx, Block *block, Expr *condition, const char *message) {
    Stmt *check = add_statement(ctx, block, STMT_CHECK, NULL, condition);
    check->message = message;
    return check;
}

Block *add_loop(Ctx *ctx, Block *block, Expr *index, bool is_independent) {
    if (is_constant(index))
        return block;
    Stmt *loop = add_statement(ctx, block, STMT_FOR, index, NULL);
    loop->is_independent = is_independent;
    return &loop->body;
}

void collect_roots(Ctx *ctx, const Block *block, Exprs *roots) {
    FOR_EACH (Stmt, stmt, *block) {
        if (stmt->kind == STMT_FOR)
            PUSH(ctx, *roots, stmt->target->var->extent);
        else if (stmt->target && stmt->kind != STMT_ASSIGN)
            PUSH(ctx, *roots, stmt->target);
        if (stmt->value)
            PUSH(ctx, *roots, stmt->value);
        collect_roots(ctx, &stmt->body, roots);
        collect_roots(ctx, &stmt->otherwise, roots);
    }
}

typedef struct {
    unsigned uses;
    RewriteRule rule;
    void *state;
    Exprs old_indices, new_indices;
} BlockRewriter;

static Expr *rewrite_root(Ctx *ctx, const BlockRewriter *rewriter, Expr *expr) {
    expr = substitute(ctx, expr, rewriter->old_indices.items, rewriter->new_indices.items,
                      rewriter->old_indices.count);
    return rewrite(ctx, expr, rewriter->uses, rewriter->rule, rewriter->state);
}

static void rewrite_into(Ctx *ctx, BlockRewriter *rewriter, const Block *block, Block *result) {
    FOR_EACH (Stmt, stmt, *block) {
        if (stmt->kind == STMT_FOR) {
            Expr *index = stmt->target, *extent = rewrite_root(ctx, rewriter, index->var->extent);
            if (extent != index->var->extent) {
                PUSH(ctx, rewriter->old_indices, index);
                index = new_index(ctx, index->var->name, extent);
                PUSH(ctx, rewriter->new_indices, index);
            }
            rewrite_into(ctx, rewriter, &stmt->body,
                         add_loop(ctx, result, index, stmt->is_independent));
            continue;
        }
        Stmt *copy = COPY_ARRAY(ctx, Stmt, stmt, 1);
        if (stmt->target && stmt->kind != STMT_ASSIGN)
            copy->target = rewrite_root(ctx, rewriter, stmt->target);
        if (stmt->value)
            copy->value = rewrite_root(ctx, rewriter, stmt->value);
        copy->body = copy->otherwise = (Block){0};
        rewrite_into(ctx, rewriter, &stmt->body, &copy->body);
        rewrite_into(ctx, rewriter, &stmt->otherwise, &copy->otherwise);
        PUSH(ctx, *result, copy);
    }
}

Block rewrite_block(Ctx *ctx, const Block *block, unsigned uses, RewriteRule rule, void *state) {
    BlockRewriter rewriter = {.uses = uses, .rule = rule, .state = state};
    Block result = {0};
    rewrite_into(ctx, &rewriter, block, &result);
    return result;
}

static Expr *replace_var(Ctx *ctx, Expr *expr, void *state) {
    (void)ctx;
    Expr *const *pair = state;
    return expr == pair[0] ? pair[1] : expr;
}

Block substitute_in_block(Ctx *ctx, const Block *block, Expr *var, Expr *value) {
    return rewrite_block(ctx, block, var->uses, replace_var, (Expr *[]){var, value});
}

void collect_calls(Ctx *ctx, const Block *block, Block *calls) {
    FOR_EACH (Stmt, stmt, *block) {
        if (stmt->kind == STMT_CALL)
            PUSH(ctx, *calls, stmt);
        collect_calls(ctx, &stmt->body, calls);
        collect_calls(ctx, &stmt->otherwise, calls);
    }
}
