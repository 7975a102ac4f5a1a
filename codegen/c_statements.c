// Statements, kernels and the body of the entry function as C, and the file around them.
#include "codegen/c_printer.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *name;
    const char *task; // what a thread calls, or NULL; also the tag of its arguments' structure
    LIST(Stmt *) calls;
} Kernel;

static void print_block(CFunction *f, const Block *block);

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
    for (int i = 0; i < call->callee->buffers.count; i++) {
        note_buffer(f, call->addresses[i].buffer, false);
        note_expr(f, call->addresses[i].offset, false);
    }
    for (int i = 0; i < call->callee->scalars.count; i++)
        note_expr(f, call->arguments[i], false);
    f->has_status |= call->callee->can_fail;
}

static bool is_left_out(const CFunction *f, const Stmt *stmt) {
    return stmt->kind == STMT_PREFETCH && f->file->program->target->isa == ISA_PORTABLE;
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

static const char *name_of(CFunction *f, const void *subject, const char *hint, const char *stem) {
    if (!map_get(&f->spellings, subject))
        set_spelling(f, subject, claim_name(f->ctx, &f->names, hint, stem));
    return map_get(&f->spellings, subject);
}

static const char *variable_name(CFunction *f, const Expr *variable) {
    const Var *var = variable->var;
    return name_of(f, var, var->name, var->kind == VAR_INDEX ? "i" : "v");
}

void excuse_if_unused(CFunction *f, const void *subject) {
    if (!map_get(&f->used, subject))
        print(f->out, "(void)%s;\n", (const char *)map_get(&f->spellings, subject));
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
    if (!declares(f, stmt)) {
        print(f->out, "%s = %s;\n", name, value);
        return;
    }
    const char *type = use_type(&f->file->helpers, (Form){held_type(f, target), target->lanes});
    print(f->out, "%s %s = %s;\n", type, name, value);
    map_put(f->ctx, &f->declared, target->var, stmt);
    excuse_if_unused(f, target->var);
}

static void print_nested(CFunction *f, const Block *block, const char *closing) {
    f->out->indent++;
    print_block(f, block);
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
    const Kernel *kernel = map_get(&f->file->kernels, callee);
    Strings arguments = {0};
    for (int i = 0; i < callee->buffers.count; i++)
        PUSH(ctx, arguments, c_address(f, call->addresses[i].buffer, call->addresses[i].offset));
    for (int i = 0; i < callee->scalars.count; i++)
        PUSH(ctx, arguments, c_expression(f, call->arguments[i]));

    print_mark(f, f->calls++);
    if (kernel->task) {
        print(f->out, "{\n    struct %s closure = {%s};\n", kernel->task,
              arguments.count ? join_strings(ctx, &arguments, ", ") : "0");
        print(f->out, "    run_parts(parallel, %s, &closure, %d);\n}\n", kernel->task,
              callee->parts);
    } else {
        if (callee->parts > 1) {
            print(f->out, "for (int part = 0; part < %d; part++)\n    ", callee->parts);
            PUSH(ctx, arguments, "part");
        }
        print(f->out, "%s%s", callee->can_fail ? "status = " : "", kernel->name);
        print_list(f->out, &arguments, ";");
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
        print(f->out, "if (%s)\n    return %d;\n", c_negation(f, stmt->value), stmt->status);
        break;
    case STMT_PREFETCH:
        print_prefetch(f, stmt->target);
        break;
    case STMT_CALL:
        mark_text(f->out, stmt);
        print_call(f, stmt);
        mark_text(f->out, NULL);
        break;
    }
}

static void print_block(CFunction *f, const Block *block) {
    FOR_EACH (Stmt, stmt, *block)
        if (!is_left_out(f, stmt))
            print_statement(f, stmt);
    FOR_EACH (Stmt, stmt, *block)
        if (stmt->kind == STMT_ASSIGN && map_get(&f->declared, stmt->target->var) == stmt)
            map_put(f->ctx, &f->declared, stmt->target->var, NULL);
}

// Kernels

static void find_calls(CFile *file, const Block *block) {
    FOR_EACH (Stmt, stmt, *block) {
        if (stmt->kind == STMT_CALL) {
            Kernel *kernel = map_get(&file->kernels, stmt->callee);
            PUSH(file->ctx, kernel->calls, stmt);
        }
        find_calls(file, &stmt->body);
        find_calls(file, &stmt->otherwise);
    }
}

static void print_labels(CFile *file, const Kernel *kernel) {
    const char *opening = "\n/* ";
    FOR_EACH (Stmt, call, kernel->calls) {
        print(&file->code, "%s", opening);
        print_wrapped(&file->code, comment_text(file->ctx, call->label ? call->label : ""), " *  ");
        opening = "\n * ";
    }
    print(&file->code, " */\n");
}

static const char *pointer_to(CFunction *f, const Buffer *buffer, bool is_written) {
    return format_string(f->ctx, "%s%s *", is_written ? "" : "const ",
                         c_element_type(buffer->type));
}

static void print_task(CFunction *f, const Function *function, const Kernel *kernel,
                       const Strings *parameters) {
    Strings arguments = {0};
    for (int i = 0; i < parameters->count; i++) {
        const void *subject = i < function->buffers.count
                                  ? (const void *)function->buffers.items[i]
                                  : function->scalars.items[i - function->buffers.count]->var;
        PUSH(f->ctx, arguments, format_string(f->ctx, "call->%s", name_of(f, subject, NULL, NULL)));
    }
    PUSH(f->ctx, arguments, "part");
    print(f->out, "\nstruct %s {\n    %s;\n};\n", kernel->task,
          parameters->count ? join_strings(f->ctx, parameters, ";\n    ") : "char nothing");
    print(f->out, "\nstatic void %s(void *closure, int part) {\n", kernel->task);
    print(f->out, "    const struct %s *call = closure;\n%s    %s", kernel->task,
          parameters->count ? "" : "    (void)call;\n", kernel->name);
    print_list(f->out, &arguments, ";\n}");
}

static void print_kernel_body(CFunction *f, const Function *function) {
    f->out->indent++;
    FOR_EACH (Buffer, array, function->stack)
        print(f->out, "%s %s[%" PRId64 "] ALIGNED;\n", c_element_type(array->type),
              name_of(f, array, array->name, "scratch"), array->count ? array->count : 1);
    FOR_EACH (Buffer, array, function->stack)
        excuse_if_unused(f, array);
    FOR_EACH (Buffer, buffer, function->buffers)
        excuse_if_unused(f, buffer);
    FOR_EACH (Expr, scalar, function->scalars)
        excuse_if_unused(f, scalar->var);
    if (function->parts > 1)
        excuse_if_unused(f, function->part->var);
    print_block(f, &function->body);
    if (function->can_fail)
        print(f->out, "return 0;\n");
    f->out->indent--;
    print(f->out, "}\n");
}

static void print_kernel(CFile *file, const Function *function, const Kernel *kernel) {
    Ctx *ctx = file->ctx;
    CFunction *f = begin_c_function(file, &function->body);
    Strings parameters = {0};
    FOR_EACH (Buffer, buffer, function->buffers) {
        // A kernel with several calls serves several values, so none of their names fits.
        const char *name = name_of(f, buffer, kernel->calls.count == 1 ? buffer->name : NULL,
                                   buffer->is_written ? "out" : "in");
        PUSH(ctx, parameters,
             format_string(ctx, "%s%s", pointer_to(f, buffer, buffer->is_written), name));
    }
    FOR_EACH (Expr, scalar, function->scalars)
        PUSH(ctx, parameters,
             format_string(ctx, "%s %s", c_element_type(held_type(f, scalar)),
                           variable_name(f, scalar)));
    Strings shared = parameters;
    if (function->parts > 1) {
        set_spelling(f, function->part->var, "part");
        PUSH(ctx, parameters, "int64_t part");
    }
    if (!parameters.count)
        PUSH(ctx, parameters, "void");

    print_labels(file, kernel);
    mark_text(f->out, function);
    print(f->out, "KERNEL %s %s", function->can_fail ? "int" : "void", kernel->name);
    print_list(f->out, &parameters, " {");
    print_kernel_body(f, function);
    if (kernel->task)
        print_task(f, function, kernel, &shared);
    mark_text(f->out, NULL);
}

// The C library has no name that ends in an underscore and a number.
static const char *kernel_name(CFile *file, const char *name) {
    const char *last = strrchr(name, '_');
    bool is_numbered = last && last[1] && !last[1 + strspn(last + 1, "0123456789")];
    return claim_name(file->ctx, &file->names,
                      is_numbered ? name : format_string(file->ctx, "%s_0", name), "kernel");
}

void print_kernels(CFile *file) {
    Ctx *ctx = file->ctx;
    bool has_tasks = false;
    FOR_EACH (Function, function, file->program->kernels) {
        Kernel *kernel = NEW(ctx, Kernel);
        kernel->name = kernel_name(file, function->name);
        if (function->parts > 1 && file->has_threads)
            kernel->task =
                claim_name(ctx, &file->names, format_string(ctx, "%s_task", kernel->name), "task");
        has_tasks |= kernel->task != NULL;
        map_put(ctx, &file->kernels, function, kernel);
    }
    find_calls(file, &file->program->entry);
    if (has_tasks)
        print(&file->code, "\n%s", support_file("codegen/support/run_parts.inc"));
    FOR_EACH (Function, function, file->program->kernels) {
        const Kernel *kernel = map_get(&file->kernels, function);
        if (kernel->calls.count)
            print_kernel(file, function, kernel);
    }
}

// The entry function and the file

static void declare_buffer(CFunction *f, const Buffer *buffer, const char *address) {
    bool is_constant = buffer->kind == BUFFER_CONSTANT;
    const char *type = pointer_to(f, buffer, !is_constant && buffer->kind != BUFFER_INPUT);
    print(f->out, "%s%s = (%s)%s;\n", type,
          name_of(f, buffer, buffer->name, is_constant ? "constant" : "value"), type, address);
}

static const char *workspace_address(Ctx *ctx, const Buffer *buffer) {
    if (!buffer->offset)
        return "workspace";
    return format_string(ctx, "((char *)workspace + %" PRId64 ")", buffer->offset);
}

void print_entry_body(CFunction *f, Locator locate, const void *state) {
    const Program *program = f->file->program;
    print(f->out, "(void)workspace;\n%s", f->file->has_threads ? "(void)parallel;\n" : "");
    FOR_EACH (Buffer, buffer, f->buffers) {
        if (buffer->kind == BUFFER_WORKSPACE)
            declare_buffer(f, buffer, workspace_address(f->ctx, buffer));
        else if (!map_get(&f->spellings, buffer))
            declare_buffer(f, buffer, locate(f->ctx, buffer, state));
    }
    for (int i = program->given_dims; i < program->dims.count; i++)
        print(f->out, "%s = 0;\n", variable_name(f, program->dims.items[i]));
    FOR_EACH (Expr, symbol, program->private_symbols) {
        print(f->out, "int64_t %s = 0;\n", variable_name(f, symbol));
        excuse_if_unused(f, symbol->var);
    }
    print(f->out, "%s\n", f->has_status ? "int status;\n" : "");
    print_block(f, &program->entry);
}

CFile *begin_c_file(Ctx *ctx, const Program *program) {
    static const char *const fixed_names[] = {"workspace", "dims",    "weights",   "parallel",
                                              "status",    "closure", "run_parts", "invocation",
                                              "part",      "memcmp"};
    CFile *file = NEW(ctx, CFile);
    *file = (CFile){.ctx = ctx, .program = program, .code = {.ctx = ctx}};
    file->helpers = (Helpers){
        .ctx = ctx, .target = program->target, .types = {.ctx = ctx}, .functions = {.ctx = ctx}};
    for (int i = 0; i < COUNT(fixed_names); i++)
        reserve_name(ctx, &file->names, fixed_names[i]);
    return file;
}

void finish_c_file(CFile *file, Text *text) {
    const Target *target = file->program->target;
    if (target->isa == ISA_AVX2 || target->isa == ISA_AVX512)
        print(text, "\n#define X86_FEATURES \"%s\"\n", target->features);
    print(text, "\n%s\n", support_file("codegen/support/prelude.inc"));
    print(text, "%s",
          support_file(target->isa == ISA_PORTABLE ? "codegen/support/portable.inc"
                                                   : "codegen/support/vectors.inc"));
    if (file->helpers.has_intrinsics)
        print(text, target->isa == ISA_NEON
                        ? "\n#if defined(ARM_NEON)\n#include <arm_neon.h>\n#endif\n"
                        : "\n#if defined(X86_CLANG)\n#include <immintrin.h>\n#endif\n");
    if (file->helpers.types.length)
        print(text, "\n%s", file->helpers.types.chars);
    print_bytes(text, file->helpers.functions.chars, file->helpers.functions.length);
    print_text(text, &file->code);
}
