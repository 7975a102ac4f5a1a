// Statements and functions as LLVM assembly. Variables that change live in stack slots, which
// LLVM turns into registers.
#include "codegen/executable.h"
#include "codegen/llvm/writer.h"
#include "ir/target/architecture.h"

#include <inttypes.h>

#define TASK_TYPE "void (i8*, i32)*"

// What the entry function calls. A fusec_parallel is read as its two fields.
static const char prelude[] =
    "%parallel = type { void (i8*, " TASK_TYPE ", i8*, i32)*, i8* }\n\n"
    "define internal void @run_parts(%parallel* %with, " TASK_TYPE " %task, i8* %closure,\n"
    "                                i32 %parts) #0 {\n"
    "start:\n"
    "  %alone = icmp eq %parallel* %with, null\n"
    "  br i1 %alone, label %each, label %share\n"
    "each:\n"
    "  %part = phi i32 [0, %start], [%next, %each]\n"
    "  call void %task(i8* %closure, i32 %part)\n"
    "  %next = add i32 %part, 1\n"
    "  %more = icmp slt i32 %next, %parts\n"
    "  br i1 %more, label %each, label %done\n"
    "share:\n"
    "  %fields = load %parallel, %parallel* %with\n"
    "  %run = extractvalue %parallel %fields, 0\n"
    "  %self = extractvalue %parallel %fields, 1\n"
    "  call void %run(i8* %self, " TASK_TYPE " %task, i8* %closure, i32 %parts)\n"
    "  br label %done\n"
    "done:\n"
    "  ret void\n"
    "}\n\n";

// The widths keep LLVM from splitting 512-bit vectors in two. Without a frame pointer it cannot
// align the stack, and spilled vectors straddle cache lines.
static const char attributes[] =
    "attributes #0 = { nounwind noinline \"no-builtins\" \"tune-cpu\"=\"generic\" "
    "\"min-legal-vector-width\"=\"512\" \"prefer-vector-width\"=\"512\" "
    "\"frame-pointer\"=\"all\" }\n";

static void set_operand(LlvmWriter *w, const void *subject, const char *name) {
    map_put(w->ctx, &w->operands, subject, (void *)name);
}

static const char *new_slot(LlvmWriter *w, const char *type, const char *details) {
    const char *slot = format_string(w->ctx, "%%slot%d", w->serial++);
    print(&w->allocas, "  %s = alloca %s%s\n", slot, type, details);
    return slot;
}

static void write_store(LlvmWriter *w, const char *type, const char *value, const char *address) {
    print(&w->body, "  store %s %s, %s* %s\n", type, value, type, address);
}

static const char *pointer_type(LlvmWriter *w, const Buffer *buffer) {
    return format_string(w->ctx, "%s*", llvm_type(w, llvm_memory_type(buffer->type), 1));
}

// Statements. Each that branches takes a number for its labels.

static void write_block(LlvmWriter *w, const Block *block);

static void write_assignment(LlvmWriter *w, const Expr *variable, const char *value) {
    const char *type = llvm_type(w, variable->type, variable->lanes);
    if (!map_get(&w->slots, variable))
        map_put(w->ctx, &w->slots, variable, (void *)new_slot(w, type, ""));
    write_store(w, type, value, map_get(&w->slots, variable));
}

// LLVM would part interleaved chains again, to save registers. To hold their multiply-adds is
// enough, and hides no pattern from it.
static bool must_keep_order(const LlvmWriter *w, const Stmt *stmt) {
    const Target *target = w->program->target;
    const Expr *value = stmt->value;
    return stmt->is_in_order || (stmt->is_interleaved && value->op == OP_FMA &&
                                 target->architecture->vector_constraint &&
                                 value->lanes * type_size(value->type) == target->vector_bytes);
}

// The test is at the bottom, where code generation wants it.
static void write_for(LlvmWriter *w, const Stmt *stmt) {
    const Expr *bound = stmt->target->var->extent;
    const char *extent = llvm_value(w, bound).name;
    const char *runs = bound->range.lo > 0 ? "true" : llvm_emit(w, "icmp sgt i64 %s, 0", extent);
    int n = w->serial++;
    llvm_open_scope(w, true);
    print(&w->body, "  br i1 %s, label %%before%d, label %%end%d\n", runs, n, n);
    print(&w->body, "before%d:\n  br label %%for%d\nfor%d:\n", n, n, n);
    print(&w->body, "  %%i%d = phi i64 [0, %%before%d], [%%next%d, %%step%d]\n", n, n, n, n);
    llvm_define(w, stmt->target, format_string(w->ctx, "%%i%d", n));
    write_block(w, &stmt->body);
    print(&w->body, "  br label %%step%d\nstep%d:\n", n, n);
    print(&w->body, "  %%next%d = add nuw nsw i64 %%i%d, 1\n", n, n);
    const char *more = llvm_emit(w, "icmp ne i64 %%next%d, %s", n, extent);
    print(&w->body, "  br i1 %s, label %%for%d, label %%end%d\nend%d:\n", more, n, n, n);
    llvm_close_scope(w);
}

static void write_branch(LlvmWriter *w, const Block *block) {
    llvm_open_scope(w, false);
    write_block(w, block);
    llvm_close_scope(w);
}

static void write_while(LlvmWriter *w, const Stmt *stmt) {
    int n = w->serial++;
    print(&w->body, "  br label %%while%d\nwhile%d:\n", n, n);
    const char *holds = llvm_value(w, stmt->value).name;
    print(&w->body, "  br i1 %s, label %%do%d, label %%end%d\ndo%d:\n", holds, n, n, n);
    write_branch(w, &stmt->body);
    print(&w->body, "  br label %%while%d\nend%d:\n", n, n);
}

static void write_if(LlvmWriter *w, const Stmt *stmt) {
    const char *holds = llvm_value(w, stmt->value).name;
    int n = w->serial++;
    print(&w->body, "  br i1 %s, label %%then%d, label %%else%d\nthen%d:\n", holds, n, n, n);
    write_branch(w, &stmt->body);
    print(&w->body, "  br label %%end%d\nelse%d:\n", n, n);
    write_branch(w, &stmt->otherwise);
    print(&w->body, "  br label %%end%d\nend%d:\n", n, n);
}

static void return_unless(LlvmWriter *w, const char *holds, const char *status) {
    int n = w->serial++;
    print(&w->body, "  br i1 %s, label %%passed%d, label %%failed%d\n", holds, n, n);
    print(&w->body, "failed%d:\n  ret i32 %s\npassed%d:\n", n, status, n);
}

static void write_prefetch(LlvmWriter *w, const Expr *place) {
    const char *address = llvm_address(w, place->buffer, place->operands[0], false);
    address = llvm_emit(w, "bitcast %s %s to i8*", pointer_type(w, place->buffer), address);
    llvm_declare(w, "void", "llvm.prefetch.p0i8", "i8*, i32, i32, i32");
    print(&w->body, "  call void @llvm.prefetch.p0i8(i8* %s, i32 0, i32 2, i32 1)\n", address);
}

// Calls. A function of several parts is a fusec_task, whose closure is its arguments in words.

static bool is_task(const Function *function) {
    return function->parts > 1;
}

static int parameter_count(const Function *function) {
    return function->buffers.count + function->scalars.count;
}

static const char *parameter_type(LlvmWriter *w, const Function *function, int n) {
    return n < function->buffers.count ? pointer_type(w, function->buffers.items[n]) : "i64";
}

static const char *closure_field(LlvmWriter *w, const Function *function, int n) {
    const char *bytes = llvm_emit(w, "getelementptr i8, i8* %%closure, i64 %d", 8 * n);
    return llvm_emit(w, "bitcast i8* %s to %s*", bytes, parameter_type(w, function, n));
}

static const char *call_argument(LlvmWriter *w, const Stmt *stmt, int n) {
    int buffers = stmt->callee->buffers.count;
    if (n >= buffers)
        return llvm_value(w, stmt->arguments[n - buffers]).name;
    return llvm_address(w, stmt->buffers[n], integer(w->ctx, 0), false);
}

static void write_mark(LlvmWriter *w, int call) {
    if (!w->profile)
        return;
    const char *mark = llvm_invocation_field(w, offsetof(Invocation, mark), TASK_TYPE);
    const char *observer = llvm_invocation_field(w, offsetof(Invocation, observer), "i8*");
    print(&w->body, "  call void %s(i8* %s, i32 %d)\n", mark, observer, call);
}

static const char *pool_for(LlvmWriter *w, const Stmt *call) {
    const char *pool = llvm_invocation_field(w, offsetof(Invocation, parallel), "%parallel*");
    if (!call->value)
        return pool;
    return llvm_emit(w, "select i1 %s, %%parallel* %s, %%parallel* null",
                     llvm_value(w, call->value).name, pool);
}

static void write_call(LlvmWriter *w, const Stmt *stmt) {
    const Function *callee = stmt->callee;
    Text arguments = {.ctx = w->ctx};
    write_mark(w, w->calls++);
    for (int n = 0; n < parameter_count(callee); n++) {
        const char *type = parameter_type(w, callee, n), *argument = call_argument(w, stmt, n);
        if (is_task(callee))
            write_store(w, type, argument, closure_field(w, callee, n));
        else
            print(&arguments, "%s%s %s", n ? ", " : "", type, argument);
    }
    const char *status = NULL;
    if (is_task(callee))
        print(&w->body,
              "  call void @run_parts(%%parallel* %s, " TASK_TYPE
              " @kernel.%s, i8* %%closure, i32 %d)\n",
              pool_for(w, stmt), callee->name, callee->parts);
    else if (callee->can_fail)
        status = llvm_emit(w, "call i32 @kernel.%s(%s)", callee->name, text_string(&arguments));
    else
        print(&w->body, "  call void @kernel.%s(%s)\n", callee->name, text_string(&arguments));
    write_mark(w, -1);
    if (status)
        return_unless(w, llvm_emit(w, "icmp eq i32 %s, 0", status), status);
}

static void write_reserve(LlvmWriter *w, const Stmt *stmt) {
    const char *reserve =
        llvm_invocation_field(w, offsetof(Invocation, reserve), "i32 (i8*, i32, i64)*");
    const char *reserver = llvm_invocation_field(w, offsetof(Invocation, reserver), "i8*");
    const char *bytes = llvm_value(w, stmt->value).name;
    const char *result = llvm_emit(w, "call i32 %s(i8* %s, i32 %d, i64 %s)", reserve, reserver,
                                   stmt->buffers[0]->slot, bytes);
    return_unless(w, llvm_emit(w, "icmp ne i32 %s, 0", result),
                  format_string(w->ctx, "%d", stmt->status));
}

static void write_statement(LlvmWriter *w, const Stmt *stmt) {
    w->computed = (Map){0};
    switch (stmt->kind) {
    case STMT_ASSIGN:
        if (must_keep_order(w, stmt))
            write_assignment(w, stmt->target, llvm_in_order(w, llvm_value(w, stmt->value)).name);
        else if (stmt->target->var->kind == VAR_LOCAL && !stmt->target->var->is_mutable)
            llvm_let(w, stmt->target, stmt->value);
        else
            write_assignment(w, stmt->target, llvm_value(w, stmt->value).name);
        break;
    case STMT_STORE:
        llvm_store(w, stmt->target, llvm_value(w, stmt->value));
        break;
    case STMT_FOR:
        write_for(w, stmt);
        break;
    case STMT_WHILE:
        write_while(w, stmt);
        break;
    case STMT_IF:
        write_if(w, stmt);
        break;
    case STMT_CHECK:
        return_unless(w, llvm_value(w, stmt->value).name,
                      format_string(w->ctx, "%d", stmt->status));
        break;
    case STMT_PREFETCH:
        write_prefetch(w, stmt->target);
        break;
    case STMT_RESERVE:
        write_reserve(w, stmt);
        break;
    case STMT_CALL:
        write_call(w, stmt);
        break;
    }
}

static void write_block(LlvmWriter *w, const Block *block) {
    FOR_EACH (Stmt, stmt, *block)
        write_statement(w, stmt);
}

// Functions.

static void begin_function(LlvmWriter *w) {
    w->allocas.length = w->body.length = 0;
    w->operands = w->slots = w->homes = w->lasting = w->steps = (Map){0};
    w->scope = NULL;
    llvm_open_scope(w, false);
    w->serial = 0;
    print(&w->allocas, "  %%sink = alloca i64\n");
}

static void end_function(LlvmWriter *w, const Block *body, bool gives_status) {
    write_block(w, body);
    print(&w->body, "  ret %s\n}\n\n", gives_status ? "i32 0" : "void");
    print_bytes(&w->module, w->allocas.chars, w->allocas.length);
    print_bytes(&w->module, w->body.chars, w->body.length);
}

// To keep every parameter alive through every loop would take LLVM the square of their number.
enum { MOST_BUFFERS_IN_REGISTERS = 16 };

static void spill_parameter(LlvmWriter *w, const Buffer *buffer, const char *name) {
    const char *type = pointer_type(w, buffer), *slot = new_slot(w, type, "");
    print(&w->body, "  store volatile %s %s, %s* %s\n", type, name, type, slot);
    map_put(w->ctx, &w->slots, buffer, (void *)slot);
}

static void write_parameters(LlvmWriter *w, const Function *function) {
    int buffers = function->buffers.count;
    for (int n = 0; n < parameter_count(function); n++) {
        const char *type = parameter_type(w, function, n);
        const char *name = format_string(w->ctx, "%%p%d", n);
        if (is_task(function))
            print(&w->body, "  %s = load %s, %s* %s\n", name, type, type,
                  closure_field(w, function, n));
        else
            print(&w->module, "%s%s %s", n ? ", " : "", type, name);
        if (n < buffers && buffers > MOST_BUFFERS_IN_REGISTERS)
            spill_parameter(w, function->buffers.items[n], name);
        else if (n < buffers)
            set_operand(w, function->buffers.items[n], name);
        else
            llvm_define(w, function->scalars.items[n - buffers], name);
    }
    if (is_task(function))
        print(&w->module, "i8* %%closure, i32 %%part");
    if (function->part)
        llvm_define(w, function->part,
                    is_task(function) ? llvm_emit(w, "zext i32 %%part to i64") : "0");
}

static void write_kernel(LlvmWriter *w, const Function *function) {
    begin_function(w);
    print(&w->module, "define %s @kernel.%s(", function->can_fail ? "i32" : "void", function->name);
    write_parameters(w, function);
    print(&w->module, ") #0 {\n");
    FOR_EACH (Buffer, array, function->stack) {
        const char *size =
            format_string(w->ctx, ", i64 %" PRId64 ", align %d", array->count, DATA_ALIGNMENT);
        set_operand(w, array, new_slot(w, llvm_type(w, llvm_memory_type(array->type), 1), size));
    }
    end_function(w, &function->body, function->can_fail);
}

static void name_field(LlvmWriter *w, const char *name, size_t offset, const char *type) {
    const char *field = llvm_invocation_field(w, offset, type);
    print(&w->body, "  %%%s = bitcast %s %s to %s\n", name, type, field, type);
}

// Dimensions stay in the caller's array, so they are up to date however the run ends.
static void write_symbols(LlvmWriter *w) {
    const Program *program = w->program;
    const char *dims = llvm_invocation_field(w, offsetof(Invocation, dims), "i64*");
    FOR_EACH (Expr, dim, program->dims) {
        const char *slot = llvm_emit(w, "getelementptr i64, i64* %s, i64 %d", dims, dim_at);
        map_put(w->ctx, &w->slots, dim, (void *)slot);
        if (dim_at >= program->given_dims)
            write_assignment(w, dim, "0");
    }
    FOR_EACH (Expr, symbol, program->private_symbols)
        write_assignment(w, symbol, "0");
}

static void declare_kernel(LlvmWriter *w, const Function *function) {
    Text parameters = {.ctx = w->ctx};
    for (int n = 0; n < parameter_count(function); n++)
        print(&parameters, "%s%s", n ? ", " : "", parameter_type(w, function, n));
    llvm_declare(w, function->can_fail ? "i32" : "void",
                 format_string(w->ctx, "kernel.%s", function->name),
                 is_task(function) ? "i8*, i32" : text_string(&parameters));
}

static void write_entry(LlvmWriter *w) {
    int words = 1;
    FOR_EACH (Function, kernel, w->program->kernels)
        if (is_task(kernel) && parameter_count(kernel) > words)
            words = parameter_count(kernel);
    print(&w->module, "%s", prelude);
    begin_function(w);
    print(&w->module, "define i32 @" LLVM_ENTRY_NAME "(i8* %%invocation) #0 {\n");
    print(&w->allocas, "  %%closure = alloca i8, i64 %d, align 8\n", 8 * words);
    name_field(w, "workspace", offsetof(Invocation, workspace), "i8*");
    name_field(w, "constants", offsetof(Invocation, constants), "i8**");
    name_field(w, "tensors", offsetof(Invocation, tensors), "i8**");
    name_field(w, "slots", offsetof(Invocation, slots), "i8**");
    write_symbols(w);
    end_function(w, &w->program->entry, true);
}

const char *write_llvm_module(Ctx *ctx, const LlvmUnit *unit) {
    Text empty = {.ctx = ctx};
    LlvmWriter w = {.ctx = ctx, .program = unit->program, .profile = unit->profile};
    w.module = w.declarations = w.allocas = w.body = empty;
    print(&w.module, "@zero = private constant i64 0\n");
    for (int n = unit->first; n < unit->end; n++)
        write_kernel(&w, unit->kernels[n]);
    if (unit->has_entry) {
        for (int n = 0; n < unit->first; n++)
            declare_kernel(&w, unit->kernels[n]);
        write_entry(&w);
    }
    print(&w.module, "%s\n%s", text_string(&w.declarations), attributes);
    return w.module.chars;
}
