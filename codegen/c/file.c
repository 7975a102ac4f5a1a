// A file of C: its kernels, the body of its entry function, and all that must precede them.
#include "codegen/c/compiler_check.h"
#include "codegen/c/printer.h"
#include "ir/loops/description.h"
#include "ir/target/architecture.h"

#include <inttypes.h>
#include <string.h>

// Kernels

static const char *pointer_to(CFunction *f, const Buffer *buffer, bool is_written) {
    return format_string(f->ctx, "%s%s *", is_written ? "" : "const ",
                         use_stored_type(&f->file->helpers, buffer->type));
}

static void print_task(CFunction *f, const Function *function, const CKernel *kernel,
                       const Strings *parameters) {
    Strings arguments = {0};
    for (int i = 0; i < parameters->count; i++) {
        const void *subject = i < function->buffers.count
                                  ? (const void *)function->buffers.items[i]
                                  : function->scalars.items[i - function->buffers.count]->var;
        PUSH(f->ctx, arguments,
             format_string(f->ctx, "call->%s", claim_spelling(f, subject, NULL, NULL)));
    }
    PUSH(f->ctx, arguments, "part");
    print(f->out, "\nstruct %s {\n    %s;\n};\n", kernel->task,
          parameters->count ? join_strings(f->ctx, parameters, ";\n    ") : "char nothing");
    print(f->out, "\nstatic void %s(void *closure, int part) {\n", kernel->task);
    print(f->out, "    const struct %s *call = closure;\n%s    %s", kernel->task,
          parameters->count ? "" : "    (void)call;\n", kernel->name);
    print_parenthesised(f->out, &arguments, ";\n}");
}

static void print_kernel_body(CFunction *f, const Function *function) {
    f->out->indent++;
    FOR_EACH (Buffer, array, function->stack)
        print(f->out, "%s %s[%" PRId64 "] ALIGNED;\n", c_element_type(array->type),
              claim_spelling(f, array, array->name, "scratch"), array->count ? array->count : 1);
    FOR_EACH (Buffer, array, function->stack)
        excuse_if_unused(f, array);
    FOR_EACH (Buffer, buffer, function->buffers)
        excuse_if_unused(f, buffer);
    FOR_EACH (Expr, scalar, function->scalars)
        excuse_if_unused(f, scalar->var);
    if (function->parts > 1)
        excuse_if_unused(f, function->part->var);
    print_c_block(f, &function->body);
    if (function->can_fail)
        print(f->out, "return 0;\n");
    f->out->indent--;
    print(f->out, "}\n");
}

static void print_kernel(CFile *file, const Function *function, const CKernel *kernel) {
    Ctx *ctx = file->ctx;
    CFunction *f = begin_c_function(file, &function->body);
    Strings parameters = {0};
    FOR_EACH (Buffer, buffer, function->buffers) {
        const char *name = claim_spelling(f, buffer, parameter_hint(ctx, kernel, buffer_at),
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

    mark_text(f->out, function);
    print_kernel_comment(f, function, kernel);
    print(f->out, "KERNEL %s %s", function->can_fail ? "int" : "void", kernel->name);
    print_parenthesised(f->out, &parameters, " {");
    print_kernel_body(f, function);
    if (kernel->task)
        print_task(f, function, kernel, &shared);
    mark_text(f->out, NULL);
}

// The C library has no name that ends in an underscore and a number.
static const char *kernel_name(CFile *file, const char *name) {
    if (file->helpers.member)
        name = format_string(file->ctx, "%s_%s", file->helpers.member, name);
    const char *last = strrchr(name, '_');
    bool is_numbered = last && last[1] && !last[1 + strspn(last + 1, "0123456789")];
    return claim_name(file->ctx, &file->names,
                      is_numbered ? name : format_string(file->ctx, "%s_0", name), "kernel");
}

void print_kernels(CFile *file) {
    Ctx *ctx = file->ctx;
    FOR_EACH (Function, function, file->program->kernels) {
        CKernel *kernel = NEW(ctx, CKernel);
        kernel->name = kernel_name(file, function->name);
        if (function->parts > 1 && file->has_threads)
            kernel->task =
                claim_name(ctx, &file->names, format_string(ctx, "%s_task", kernel->name), "task");
        file->has_tasks |= kernel->task != NULL;
        map_put(ctx, &file->kernels, function, kernel);
    }
    Block calls = {0};
    collect_calls(ctx, &file->program->entry, &calls);
    FOR_EACH (Stmt, call, calls) {
        CKernel *kernel = map_get(&file->kernels, call->callee);
        PUSH(ctx, kernel->calls, call);
    }
    FOR_EACH (Function, function, file->program->kernels) {
        const CKernel *kernel = map_get(&file->kernels, function);
        if (kernel->calls.count)
            print_kernel(file, function, kernel);
    }
}

// The entry function and the file

// Each buffer's name in the first call that it is passed to.
static Map name_operands(CFunction *f) {
    Block calls = {0};
    Map names = {0};
    collect_calls(f->ctx, &f->file->program->entry, &calls);
    FOR_EACH (Stmt, call, calls)
        for (int i = 0; call->description && i < call->callee->buffers.count; i++)
            if (!map_get(&names, call->buffers[i]))
                map_put(f->ctx, &names, call->buffers[i],
                        (void *)call->description->operands[i].name);
    return names;
}

static void declare_buffer(CFunction *f, const Buffer *buffer, const char *name,
                           const char *address) {
    bool is_constant = buffer->kind == BUFFER_CONSTANT;
    const char *type = pointer_to(f, buffer, !is_constant && buffer->kind != BUFFER_INPUT);
    print(f->out, "%s%s = (%s)%s;\n", type,
          claim_spelling(f, buffer, name ? name : buffer->name, is_constant ? "constant" : "value"),
          type, address);
}

static const char *workspace_address(Ctx *ctx, const Buffer *buffer) {
    if (buffer->has_slot)
        return format_string(ctx, "((char *)workspace + places[%d])", buffer->slot);
    if (!buffer->offset)
        return "workspace";
    return format_string(ctx, "((char *)workspace + %" PRId64 ")", buffer->offset);
}

void print_entry_body(CFunction *f, Locator locate, const void *state) {
    const Program *program = f->file->program;
    print(f->out, "(void)workspace;\n%s", f->file->has_threads ? "(void)parallel;\n" : "");
    Map names = name_operands(f);
    if (program->temporaries.count)
        print(f->out, "/* Each tensor lies at its offset in bytes. Those whose lives do not meet "
                      "share memory. */\n");
    FOR_EACH (Buffer, buffer, f->buffers) {
        if (map_get(&f->spellings, buffer))
            continue;
        const char *name = map_get(&names, buffer);
        if (buffer->kind == BUFFER_WORKSPACE)
            declare_buffer(f, buffer, name, workspace_address(f->ctx, buffer));
        else
            declare_buffer(f, buffer, name, locate(f->ctx, buffer, state));
    }
    for (int i = program->given_dims; i < program->dims.count; i++)
        print(f->out, "%s = 0;\n", variable_name(f, program->dims.items[i]));
    FOR_EACH (Expr, symbol, program->private_symbols) {
        print(f->out, "int64_t %s = 0;\n", variable_name(f, symbol));
        excuse_if_unused(f, symbol->var);
    }
    print(f->out, "%s\n", f->has_status ? "int status;\n" : "");
    print_c_block(f, &program->entry);
}

CFile *begin_c_file(Ctx *ctx, const Program *program) {
    static const char *const fixed_names[] = {"workspace", "dims",    "weights",   "parallel",
                                              "status",    "closure", "run_parts", "invocation",
                                              "part",      "memcmp",  "places"};
    CFile *file = NEW(ctx, CFile);
    *file = (CFile){.ctx = ctx, .program = program, .code = {.ctx = ctx}};
    file->helpers = (Helpers){
        .ctx = ctx, .target = program->target, .types = {.ctx = ctx}, .functions = {.ctx = ctx}};
    for (int i = 0; i < COUNT(fixed_names); i++)
        reserve_name(ctx, &file->names, fixed_names[i]);
    return file;
}

void print_feature_macros(Text *text, const Target *target) {
    print(text, "#define GCC_FEATURES \"%s\"\n",
          feature_names(text->ctx, target, target->architecture->c.gcc_prefix));
    print(text, "#define CLANG_FEATURES \"%s\"\n", feature_names(text->ctx, target, ""));
}

void finish_c_file(CFile *file, Text *text) {
    const Target *target = file->program->target;
    if (target->features && target->architecture->c.gcc_prefix) {
        print(text, "\n");
        print_feature_macros(text, target);
    }
    print_compiler_test(text, file->program);
    print(text, "\n%s\n", support_file("codegen/c/support/prelude.inc"));
    if (!target->is_byte_order_neutral || file->has_weights_as_bytes)
        print(text, "%s\n", support_file("codegen/c/support/little_endian.inc"));
    print(text, "%s\n", support_file("codegen/c/support/baseline.inc"));
    print(text, "%s\n", support_file("codegen/c/support/sections.inc"));
    print(text, "%s",
          support_file(target->is_iso_c ? "codegen/c/support/portable.inc"
                                        : "codegen/c/support/vectors.inc"));
    print_compiler_advice(text, file->program);
    if (file->helpers.has_intrinsics)
        print(text, "\n#if defined(INTRINSICS)\n%s\n#endif\n", target->architecture->c.include);
    if (file->helpers.types.length)
        print(text, "\n%s", file->helpers.types.chars);
    print_numbers(text, &file->helpers);
    print_bytes(text, file->helpers.functions.chars, file->helpers.functions.length);
    if (file->has_tasks)
        print(text, "\n%s", support_file("codegen/c/support/run_parts.inc"));
    print_text(text, &file->code);
}
