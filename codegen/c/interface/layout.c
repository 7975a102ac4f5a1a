// Where the temporaries lie in the workspace at the sizes of a call, and how much of it they take.
#include "codegen/c/interface/interface.h"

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
    if (!program->dims.count)
        return;
    CFunction *f = begin_layout_function(output);
    Text *text = f->out;
    print(text, "\n/* Gives each temporary its place, and returns where the last one ends. */\n");
    print(text, "static BASELINE int64_t %s(const %s_dims *dims, int64_t *places) {\n",
          private_name(output, program, "lay_out"), output->prefix);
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
    print(text, "}\n");
}

// A family asks for the most that any member takes, so that the answer holds on every processor.
void print_workspace_function(Text *text, const Output *output) {
    const Program *program = output->program;
    if (!program->dims.count)
        return;
    int most_places = 0;
    for (const Program *member = program; member; member = member->fallback)
        most_places = member->places.count > most_places ? member->places.count : most_places;
    print(text, "\nBASELINE int64_t %s_workspace_bytes(const %s_dims *dims) {\n", output->prefix,
          output->prefix);
    text->indent++;
    print(text, "int64_t places[%d];\nint64_t bytes = %s(dims, places);\n", most_places + 1,
          private_name(output, program, "lay_out"));
    for (const Program *member = program->fallback; member; member = member->fallback)
        print(text, "%sother = %s(dims, places);\nbytes = other > bytes ? other : bytes;\n",
              member == program->fallback ? "int64_t " : "",
              private_name(output, member, "lay_out"));
    if (takes_weights(output))
        print(text, "bytes += bytes < 0 ? 0 : %d; /* the notes of checked weights */\n",
              WEIGHTS_NOTES_BYTES);
    text->indent--;
    print(text, "    return bytes;\n}\n");
}

void print_layout_call(const Output *output) {
    int count = output->program->places.count;
    if (!count)
        return;
    print(output->entry->out,
          "int64_t places[%d] = {0}; /* if the dimensions are wrong, a check below says so */\n"
          "%s(dims, places);\n",
          count, private_name(output, output->program, "lay_out"));
}
