// Where the temporaries lie in the workspace at the sizes of a call, and how much of it they take.
#include "codegen/c/interface.h"

#include <inttypes.h>

static void print_range_test(CFunction *f, const Expr *dim) {
    const char *value = spelling_of(f, dim->var);
    print(f->out, "if (%s < %" PRId64 " || %s > %" PRId64 ")\n    return -1;\n", value,
          dim->range.lo, value, dim->range.hi);
}

// The statements only tell the printer which sizes are used.
static CFunction *begin_layout_function(const Output *output) {
    const Program *program = output->program;
    Block *uses = NEW(output->ctx, Block);
    const Exprs lists[] = {program->derived_sizes, program->places};
    for (int i = 0; i < COUNT(lists); i++)
        FOR_EACH (Expr, symbol, lists[i])
            add_statement(output->ctx, uses, STMT_ASSIGN, symbol, symbol->var->definition);
    CFunction *f = begin_c_function(output->file, uses);
    for (int i = 0; i < program->given_dims; i++)
        set_spelling(f, program->dims.items[i]->var,
                     format_string(output->ctx, "dims->%s", output->members.items[i]));
    return f;
}

void print_layout(const Output *output) {
    const Program *program = output->program;
    CFunction *f = begin_layout_function(output);
    Text *text = f->out;
    print(text, "\n/* Gives each temporary its place, and returns where the last one ends. */\n");
    print(text, "static BASELINE int64_t %s_lay_out(const %s_dims *dims, int64_t *places) {\n",
          output->prefix, output->prefix);
    text->indent++;
    print(text, "(void)dims;\n(void)places;\n");
    for (int i = 0; i < program->given_dims; i++)
        print_range_test(f, program->dims.items[i]);
    FOR_EACH (Expr, symbol, program->derived_sizes) {
        const char *value = c_expression(f, symbol->var->definition);
        print(text, "const int64_t %s = %s;\n", variable_name(f, symbol), value);
        excuse_if_unused(f, symbol->var);
    }
    FOR_EACH (Expr, place, program->places) {
        set_spelling(f, place->var, format_string(f->ctx, "places[%d]", place_at));
        print(text, "places[%d] = %s;\n", place_at, c_expression(f, place->var->definition));
    }
    Expr *size = program->workspace_size;
    print(text, "return %s;\n",
          c_expression(f, size ? size : integer(f->ctx, program->workspace_bytes)));
    text->indent--;
    print(text, "}\n\nBASELINE int64_t %s_workspace_bytes(const %s_dims *dims) {\n", output->prefix,
          output->prefix);
    print(text, "    int64_t places[%d];\n    return %s_lay_out(dims, places);\n}\n",
          program->places.count + 1, output->prefix);
}

void print_layout_call(const Output *output) {
    int count = output->program->places.count;
    if (!count)
        return;
    print(output->entry->out,
          "int64_t places[%d] = {0}; /* if the dimensions are wrong, a check below says so */\n"
          "%s_lay_out(dims, places);\n",
          count, output->prefix);
}
