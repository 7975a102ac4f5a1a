// The body of a function as C: its statements, and the names of what they mention.
#include "codegen/c/printer.h"

#include <assert.h>

// What a body uses, so that nothing is declared without a use, which compilers warn of

static void note_buffer(CFunction *f, Buffer *buffer, bool is_stored_to) {
    // Storing to an array is no use of it.
    if (map_get(&f->used, buffer) || (is_stored_to && buffer->kind == BUFFER_STACK))
        return;
    map_put(f->ctx, &f->used, buffer, buffer);
    PUSH(f->ctx, f->buffers, buffer);
}

static void note_expr(CFunction *f, Expr *expr, bool is_stored_to) {
    if (expr->op == OP_VAR && !is_stored_to)
        map_put(f->ctx, &f->used, expr->var, expr);
    if (expr->op == OP_READ || expr->op == OP_GATHER)
        note_buffer(f, expr->buffer, is_stored_to);
    for (int i = 0; i < expr->count; i++)
        note_expr(f, expr->operands[i], false);
}

static void note_call(CFunction *f, const Stmt *call) {
    for (int i = 0; i < call->callee->buffers.count; i++)
        note_buffer(f, call->buffers[i], false);
    for (int i = 0; i < call->callee->scalars.count; i++)
        note_expr(f, call->arguments[i], false);
    f->has_status |= call->callee->can_fail;
}

static bool is_left_out(const CFunction *f, const Stmt *stmt) {
    return stmt->kind == STMT_PREFETCH && !f->file->program->target->has_prefetch;
}

static void note_block(CFunction *f, const Block *block) {
    FOR_EACH (Stmt, stmt, *block) {
        if (is_left_out(f, stmt))
            continue;
        if (stmt->kind == STMT_CALL)
            note_call(f, stmt);
        else if (stmt->kind == STMT_FOR)
            note_expr(f, stmt->target->var->extent, false);
        else if (stmt->target)
            note_expr(f, stmt->target, stmt->kind != STMT_PREFETCH);
        if (stmt->value)
            note_expr(f, stmt->value, false);
        note_block(f, &stmt->body);
        note_block(f, &stmt->otherwise);
    }
}

CFunction *begin_c_function(CFile *file, const Block *body) {
    CFunction *f = NEW(file->ctx, CFunction);
    *f = (CFunction){
        .ctx = file->ctx, .file = file, .out = &file->code, .names = {.outer = &file->names}};
    f->is_entry = body == &file->program->entry;
    note_block(f, body);
    return f;
}

void set_spelling(CFunction *f, const void *subject, const char *spelling) {
    map_put(f->ctx, &f->spellings, subject, (void *)spelling);
}

const char *spelling_of(const CFunction *f, const void *subject) {
    const char *text = map_get(&f->spellings, subject);
    assert(text);
    return text;
}

const char *claim_spelling(CFunction *f, const void *subject, const char *hint, const char *stem) {
    if (!map_get(&f->spellings, subject))
        set_spelling(f, subject, claim_name(f->ctx, &f->names, hint, stem));
    return map_get(&f->spellings, subject);
}

const char *variable_name(CFunction *f, const Expr *variable) {
    const Var *var = variable->var;
    return claim_spelling(f, var, var->name, var->kind == VAR_INDEX ? "i" : "v");
}

void excuse_if_unused(CFunction *f, const void *subject) {
    if (!map_get(&f->used, subject))
        print(f->out, "(void)%s;\n", spelling_of(f, subject));
}

// Statements

static bool declares(const CFunction *f, const Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN && stmt->target->var->kind == VAR_LOCAL &&
           !map_get(&f->declared, stmt->target->var);
}

static void print_assignment(CFunction *f, Stmt *stmt) {
    Expr *target = stmt->target;
    if (stmt->value == target) // which compilers warn of
        return;
    const char *value = c_expression(f, stmt->value), *name = variable_name(f, target);
    if (stmt->is_in_order)
        value = format_string(
            f->ctx, "%s(%s)",
            use_helper(&f->file->helpers, "in_order", (ValueType){target->type, target->lanes}),
            value);
    if (!declares(f, stmt)) {
        print(f->out, "%s = %s;\n", name, value);
        return;
    }
    const char *type =
        use_type(&f->file->helpers, (ValueType){held_type(f, target), target->lanes});
    print(f->out, "%s %s = %s;\n", type, name, value);
    map_put(f->ctx, &f->declared, target->var, stmt);
    excuse_if_unused(f, target->var);
}

static void print_nested(CFunction *f, const Block *block, const char *closing) {
    f->out->indent++;
    print_c_block(f, block);
    f->out->indent--;
    print(f->out, "%s\n", closing);
}

static void print_for(CFunction *f, Stmt *loop) {
    Expr *extent = loop->target->var->extent;
    unsigned changing = USES_LOCAL | USES_MEMORY | (f->is_entry ? USES_SYMBOL : 0);
    bool is_fixed = extent->op == OP_VAR && extent->var->kind == VAR_LOCAL
                        ? !extent->var->is_mutable
                        : !(extent->uses & changing);
    const char *bound = c_bound(f, extent, !is_fixed), *index = variable_name(f, loop->target);
    print(f->out, "for (%s %s = 0; %s < %s; %s++) {\n", c_element_type(held_type(f, loop->target)),
          index, index, bound, index);
    print_nested(f, &loop->body, "}");
}

// The test is inside the loop because it may need temporaries.
static void print_while(CFunction *f, Stmt *loop) {
    print(f->out, "for (;;) {\n");
    f->out->indent++;
    print(f->out, "if (%s)\n    break;\n", c_negation(f, loop->value));
    f->out->indent--;
    print_nested(f, &loop->body, "}");
}

static void print_if(CFunction *f, Stmt *branch) {
    print(f->out, "if (%s) {\n", c_expression(f, branch->value));
    print_nested(f, &branch->body, branch->otherwise.count ? "} else {" : "}");
    if (branch->otherwise.count)
        print_nested(f, &branch->otherwise, "}");
}

static void print_mark(CFunction *f, int call) {
    if (f->file->profile)
        print(f->out, "invocation->mark(invocation->observer, %d);\n", call);
}

static void print_call(CFunction *f, Stmt *call) {
    Ctx *ctx = f->ctx;
    const Function *callee = call->callee;
    const CKernel *kernel = map_get(&f->file->kernels, callee);
    Strings arguments = {0};
    for (int i = 0; i < callee->buffers.count; i++)
        PUSH(ctx, arguments, c_address(f, call->buffers[i], integer(ctx, 0)));
    for (int i = 0; i < callee->scalars.count; i++)
        PUSH(ctx, arguments, c_expression(f, call->arguments[i]));

    print_mark(f, f->calls++);
    if (kernel->task) {
        print(f->out, "{\n    struct %s closure = {%s};\n", kernel->task,
              arguments.count ? join_strings(ctx, &arguments, ", ") : "0");
        const char *pool =
            call->value ? format_string(ctx, "%s ? parallel : 0", c_expression(f, call->value))
                        : "parallel";
        print(f->out, "    run_parts(%s, %s, &closure, %d);\n}\n", pool, kernel->task,
              callee->parts);
    } else {
        if (callee->parts > 1) {
            print(f->out, "for (int part = 0; part < %d; part++)\n    ", callee->parts);
            PUSH(ctx, arguments, "part");
        }
        print(f->out, "%s%s", callee->can_fail ? "status = " : "", kernel->name);
        print_parenthesised(f->out, &arguments, ";");
    }
    print_mark(f, -1);
    if (callee->can_fail)
        print(f->out, "if (status != 0)\n    return status;\n");
}

static void print_statement(CFunction *f, Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_ASSIGN:
        print_assignment(f, stmt);
        break;
    case STMT_STORE:
        print_store(f, stmt->target, stmt->value);
        break;
    case STMT_FOR:
        print_for(f, stmt);
        break;
    case STMT_WHILE:
        print_while(f, stmt);
        break;
    case STMT_IF:
        print_if(f, stmt);
        break;
    case STMT_CHECK:
        print(f->out, "if (%s)\n    return %d; /* %s */\n", c_negation(f, stmt->value),
              stmt->status,
              comment_text(f->ctx, stmt->message ? stmt->message : "a check has failed"));
        break;
    case STMT_PREFETCH:
        print_prefetch(f, stmt->target);
        break;
    case STMT_RESERVE:
        print(f->out, "if (!invocation->reserve(invocation->reserver, %d, %s))\n    return %d;\n",
              stmt->buffers[0]->slot, c_expression(f, stmt->value), stmt->status);
        break;
    case STMT_CALL:
        mark_text(f->out, stmt);
        print_call(f, stmt);
        mark_text(f->out, NULL);
        break;
    }
}

void print_c_block(CFunction *f, const Block *block) {
    FOR_EACH (Stmt, stmt, *block)
        if (!is_left_out(f, stmt))
            print_statement(f, stmt);
    FOR_EACH (Stmt, stmt, *block)
        if (stmt->kind == STMT_ASSIGN && map_get(&f->declared, stmt->target->var) == stmt)
            map_put(f->ctx, &f->declared, stmt->target->var, NULL);
}
