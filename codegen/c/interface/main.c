// The program that --main adds: codegen/c/support/main.c, and what that needs of the model.
#include "codegen/c/interface/interface.h"

#include <inttypes.h>

// The letter by which .npy files name a kind of element. Those that NumPy lacks travel as bits.
static char numpy_kind(Type type) {
    if (type == TYPE_STRING)
        return 'U';
    if (type == TYPE_BOOL || is_complex_type(type))
        return type == TYPE_BOOL ? 'b' : 'c';
    if (type == TYPE_F16 || is_float_type(storage_type(type)))
        return 'f';
    return is_signed_type(storage_type(type)) ? 'i' : 'u';
}

static void print_main_tables(Text *text, const Output *output) {
    Ctx *ctx = output->ctx;
    const Program *program = output->program;
    print(text, "\nconst struct tensor program_tensors[] = {\n");
    FOR_EACH (Argument, tensor, output->tensors)
        print(text, "    {%s, '%c', %d, %d, %" PRId64 "},\n", c_string(ctx, tensor->name),
              numpy_kind(tensor->type), type_size(tensor->type), tensor->rank,
              tensor->buffer->count * type_size(tensor->buffer->type));
    print(text, "    {NULL, 0, 0, 0, 0}};\n\nconst struct dimension program_dimensions[] = {\n");
    for (int i = 0; is_set_by_caller(program, i); i++) {
        const Expr *dim = program->dims.items[i];
        print(text, "    {%s, %" PRId64 ", %" PRId64 "},\n", c_string(ctx, dim->var->name),
              dim->range.lo, dim->range.hi);
    }
    const char *macros = output->macros;
    print(text, "    {NULL, 0, 0}};\n\nconst struct program program_facts = {\n");
    print(text, "    %d, %d, %d, %s_WORKSPACE_BYTES, ", program->inputs.count,
          output->tensors.count, output->members.count, macros);
    if (takes_weights(output))
        print(text, "%s_WEIGHTS_BYTES, %s,\n", macros,
              c_string(ctx, format_string(ctx, "%s.weights", output->file_name)));
    else
        print(text, "0, NULL,\n");
    print(text, "    %s_supported, %s_error, %s};\n", output->prefix, output->prefix,
          has_strings(output) ? "read_strings, write_strings" : "NULL, NULL");
}

static void print_main_shapes(Text *text, const Output *output) {
    const Program *program = output->program;
    CFunction *f = begin_c_function(output->file, &(Block){0});
    for (int i = 0; i < program->dims.count; i++)
        set_spelling(f, program->dims.items[i]->var, format_string(f->ctx, "dims[%d]", i));
    print(text, "\nvoid program_shape(int tensor, const int64_t *dims, int64_t *shape) {\n");
    print(text, "    (void)tensor, (void)dims, (void)shape;\n");
    for (int i = 0; i < output->tensors.count; i++) {
        const Argument *tensor = output->tensors.items[i];
        print(text, "    if (tensor == %d) {\n", i);
        text->indent += 2;
        for (int axis = 0; axis < tensor->rank; axis++)
            print(text, "shape[%d] = %s;\n", axis, c_expression(f, tensor->shape[axis]));
        text->indent -= 2;
        print(text, "    }\n");
    }
    print(text, "}\n");
}

static void print_main_call(Text *text, const Output *output) {
    Ctx *ctx = output->ctx;
    Strings arguments = {0};
    PUSH(ctx, arguments, "workspace");
    print(text, "\nint program_call(void *workspace, int64_t *dims, const void *weights, "
                "void **tensors) {\n");
    text->indent++;
    print(text, "(void)dims, (void)weights, (void)tensors;\n");
    if (output->program->states.count) {
        print(text, "void *state = allocate(%s_STATE_BYTES);\n%s_reset(state);\n", output->macros,
              output->prefix);
        PUSH(ctx, arguments, "state");
    }
    if (output->members.count) {
        print(text, "%s_dims named;\nmemcpy(&named, dims, sizeof named);\n", output->prefix);
        PUSH(ctx, arguments, "&named");
    }
    if (takes_weights(output))
        PUSH(ctx, arguments, "weights");
    for (int i = 0; i < output->tensors.count; i++)
        PUSH(ctx, arguments, format_string(ctx, "tensors[%d]", i));
    if (output->file->has_threads) {
        print(text, "fusec_parallel *pool = fusec_pool_create(%d);\n", output->program->threads);
        PUSH(ctx, arguments, "pool");
    }
    print(text, "int status = %s_run", output->prefix);
    print_parenthesised(text, &arguments, ";");
    if (output->file->has_threads)
        print(text, "if (pool)\n    fusec_pool_destroy(pool);\n");
    print(text, "%sreturn status;\n",
          output->members.count ? "memcpy(dims, &named, sizeof named);\n" : "");
    text->indent--;
    print(text, "}\n");
}

void print_main(Text *text, const Output *output) {
    print(text, "\n%s", support_file("codegen/c/support/main.c"));
    if (has_strings(output))
        print(text, "\n%s", support_file("codegen/c/support/main_strings.inc"));
    print_main_tables(text, output);
    print_main_shapes(text, output);
    print_main_call(text, output);
}
