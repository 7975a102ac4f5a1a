// Statements and the loop IR as text. A function's text, with the ranges of its variables, holds
// all that affects its code.
#include "ir/print/printer.h"

#include <inttypes.h>

static void print_line(Printer *printer, const char *before, const Expr *expr, const char *after) {
    print(printer->text, "%s", before);
    print_expr(printer, expr);
    print(printer->text, "%s\n", after);
}

static void print_assignment(Printer *printer, const Stmt *stmt) {
    const Expr *target = stmt->target;
    if (target->var->kind == VAR_LOCAL && !map_get(&printer->names, target))
        print(printer->text, "%s %s: %s", target->var->is_mutable ? "var" : "let",
              declare_variable(printer, target),
              describe_type(printer->text->ctx, target->type, target->lanes));
    else
        print_expr(printer, target);
    print_line(printer, " = ", stmt->value, "");
}

static void print_call(Printer *printer, const Stmt *stmt) {
    Text *text = printer->text;
    const Function *callee = stmt->callee;
    print(text, "%s(", callee->name);
    for (int n = 0; n < callee->buffers.count; n++)
        print(text, "%s%s", n ? ", " : "", name_of_buffer(printer, stmt->buffers[n]));
    print(text, "%s", callee->buffers.count && callee->scalars.count ? ", " : "");
    print_expr_list(printer, stmt->arguments, callee->scalars.count);
    print(text, ")");
    if (stmt->label)
        print(text, "  # %s", quote_string(text->ctx, stmt->label));
    if (stmt->method)
        print(text, ": %s", stmt->method);
    print(text, "\n");
}

// What a statement names holds for it alone, since the next may follow a store.
static void name_shared_in(Printer *printer, const Stmt *stmt) {
    printer->shared = (Map){0};
    if (printer->is_graph)
        name_shared(printer, &stmt->value, 1);
}

static void print_statement(Printer *printer, const Stmt *stmt) {
    Text *text = printer->text;
    name_shared_in(printer, stmt);
    switch (stmt->kind) {
    case STMT_ASSIGN:
        print_assignment(printer, stmt);
        break;
    case STMT_STORE:
        print_expr(printer, stmt->target);
        print_line(printer, " = ", stmt->value, "");
        break;
    case STMT_FOR:
        print(text, "for %s", declare_variable(printer, stmt->target));
        print_line(printer, " in ", stmt->target->var->extent,
                   stmt->is_independent ? ", in any order:" : ":");
        break;
    case STMT_WHILE:
    case STMT_IF:
        print_line(printer, stmt->kind == STMT_IF ? "if " : "while ", stmt->value, ":");
        break;
    case STMT_CHECK:
        print(text, "check ");
        print_expr(printer, stmt->value);
        if (stmt->status)
            print(text, ", status %d", stmt->status);
        print(text, ", %s\n", quote_string(text->ctx, stmt->message ? stmt->message : ""));
        break;
    case STMT_PREFETCH:
        print_line(printer, "prefetch ", stmt->target, "");
        break;
    case STMT_RESERVE:
        print(text, "reserve for %s ", name_of_buffer(printer, stmt->buffers[0]));
        print_line(printer, "", stmt->value, " bytes");
        break;
    case STMT_CALL:
        mark_text(text, stmt);
        print_call(printer, stmt);
        mark_text(text, NULL);
        break;
    }
    print_block(printer, &stmt->body);
    if (stmt->otherwise.count)
        print(text, "else:\n");
    print_block(printer, &stmt->otherwise);
}

void print_block(Printer *printer, const Block *block) {
    printer->text->indent++;
    FOR_EACH (Stmt, stmt, *block)
        print_statement(printer, stmt);
    printer->text->indent--;
}

static const char *describe_range(Ctx *ctx, Range range) {
    if (range.lo == INT64_MIN && range.hi == INT64_MAX)
        return "i64";
    return format_string(ctx, "%" PRId64 "..%" PRId64, range.lo, range.hi);
}

static void print_signature(Printer *printer, const Function *function) {
    Text *text = printer->text;
    Ctx *ctx = text->ctx;
    print(text, "(");
    FOR_EACH (Buffer, buffer, function->buffers)
        print(text, "%s%s: %s%s[]", buffer_at ? ", " : "", name_of_buffer(printer, buffer),
              buffer->is_written ? "out " : "", type_name(buffer->type));
    FOR_EACH (Expr, scalar, function->scalars) {
        char *name = format_string(ctx, "s%d", scalar_at);
        map_put(ctx, &printer->names, scalar, name);
        print(text, "%s%s: %s", scalar_at || function->buffers.count ? ", " : "", name,
              describe_range(ctx, scalar->range));
    }
    print(text, ")");
    if (function->part && function->part->op == OP_VAR) {
        map_put(ctx, &printer->names, function->part, "part");
        print(text, " for part in %d", function->parts);
    }
    print(text, ":\n");
}

// Numbers the buffers in order, and prints a line for each.
static void declare_buffers(Printer *printer, const Buffers *buffers, const char *stem) {
    Text *text = printer->text;
    FOR_EACH (Buffer, buffer, *buffers) {
        char *name = format_string(text->ctx, "%s%d", stem, buffer_at);
        map_put(text->ctx, &printer->names, buffer, name);
        print(text, "%s: %s[%" PRId64 "]", name, type_name(buffer->type), buffer->count);
        if (buffer->kind != BUFFER_STACK)
            print(text, " at byte %" PRId64, buffer->offset);
        if (buffer->kind != BUFFER_STACK && buffer->name)
            print(text, "  # %s", quote_string(text->ctx, buffer->name));
        print(text, "\n");
    }
}

void print_function_body(Text *text, const Function *function) {
    Printer printer = {.text = text};
    print_signature(&printer, function);
    text->indent++;
    declare_buffers(&printer, &function->stack, "stack");
    text->indent--;
    print_block(&printer, &function->body);
}

static void print_argument(Printer *printer, const Argument *argument) {
    Ctx *ctx = printer->text->ctx;
    print(printer->text, "%s: %s  # %s\n", name_of_buffer(printer, argument->buffer),
          describe_tensor(ctx, argument->type, argument->rank, argument->shape),
          quote_string(ctx, argument->name ? argument->name : ""));
}

void print_program(Text *text, const Program *program) {
    Ctx *ctx = text->ctx;
    Printer printer = {.text = text};
    print(text, "program %s: target %s, threads %d, ",
          quote_string(ctx, program->name ? program->name : ""),
          program->target ? program->target->name : "eval", program->threads);
    print(text, "%" PRId64 " bytes of weights, %" PRId64 " of workspace\n", program->weight_bytes,
          program->workspace_bytes);
    FOR_EACH (Expr, dim, program->dims)
        print(text, "dim %s: %s\n", describe_expr(ctx, dim), describe_range(ctx, dim->range));
    FOR_EACH (Argument, input, program->inputs)
        print_argument(&printer, input);
    FOR_EACH (Argument, output, program->outputs)
        print_argument(&printer, output);
    declare_buffers(&printer, &program->constants, "const");
    declare_buffers(&printer, &program->temporaries, "work");
    FOR_EACH (Function, kernel, program->kernels) {
        mark_text(text, kernel);
        print(text, "\nkernel %s", kernel->name);
        print_function_body(text, kernel);
    }
    mark_text(text, NULL);
    print(text, "\nentry:\n");
    FOR_EACH (Expr, symbol, program->private_symbols)
        map_put(ctx, &printer.names, symbol, format_string(ctx, "s%d", symbol_at));
    print_block(&printer, &program->entry);
}
