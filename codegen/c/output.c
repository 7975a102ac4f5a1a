// A model's public face in C: its header, and the functions that the header declares.
#include "codegen/c/output.h"

#include "codegen/c/interface/interface.h"
#include "codegen/c/processor.h"
#include "ir/print/print.h"

#include <inttypes.h>
#include <string.h>

static bool is_output(const Output *output, int tensor) {
    return tensor >= output->program->inputs.count;
}

bool has_strings(const Output *output) {
    FOR_EACH (Argument, tensor, output->tensors)
        if (tensor->type == TYPE_STRING)
            return true;
    return false;
}

// NULL if this size is not a member of NAME_dims.
static const char *member_for(const Output *output, const Expr *size) {
    for (int i = 0; i < output->sizes.count; i++)
        if (output->sizes.items[i] == size)
            return output->members.items[i];
    return NULL;
}

// Each size of an output is a member, so that the caller has no formula to work out.
static void name_members(Output *output) {
    Ctx *ctx = output->ctx;
    TakenNames taken = {0};
    FOR_EACH (Expr, dim, output->program->dims) {
        const char *member = claim_name(ctx, &taken, dim->var->name, "dim");
        PUSH(ctx, output->sizes, dim);
        PUSH(ctx, output->members, member);
        set_spelling(output->entry, dim->var, format_string(ctx, "dims->%s", member));
    }
    FOR_EACH (Argument, result, output->program->outputs)
        for (int axis = 0; axis < result->rank; axis++) {
            if (is_constant(result->shape[axis]) || member_for(output, result->shape[axis]))
                continue;
            const char *name = format_string(ctx, "%s_%d", result->name, axis);
            PUSH(ctx, output->sizes, result->shape[axis]);
            PUSH(ctx, output->members, claim_name(ctx, &taken, name, "output"));
        }
}

static void name_interface(Output *output) {
    Ctx *ctx = output->ctx;
    CFunction *entry = output->entry;
    Strings *parameters = &output->parameters;
    name_members(output);
    PUSH(ctx, *parameters, "void *workspace");
    if (output->program->states.count)
        PUSH(ctx, *parameters, "void *state");
    if (output->members.count)
        PUSH(ctx, *parameters, format_string(ctx, "%s_dims *dims", output->prefix));
    if (takes_weights(output))
        PUSH(ctx, *parameters, "const void *weights");
    for (int i = 0; i < output->tensors.count; i++) {
        const Argument *tensor = output->tensors.items[i];
        bool is_written = is_output(output, i);
        const char *name =
            claim_name(ctx, &entry->names, tensor->name, is_written ? "output" : "input");
        set_spelling(entry, tensor->buffer, name);
        PUSH(ctx, *parameters,
             format_string(ctx, "%s%s *%s", is_written ? "" : "const ",
                           c_element_type(tensor->buffer->type), name));
    }
    if (output->file->has_threads)
        PUSH(ctx, *parameters, "const fusec_parallel *parallel");
}

// The header

static void print_banner(Text *text, const Output *output) {
    const Program *program = output->program;
    const char *flags = output->options->flags;
    print(text, "/* The model %s, compiled by fusec " FUSEC_VERSION_STRING " for the target %s.\n",
          comment_text(output->ctx, program->name ? program->name : output->file_name),
          program->family ? program->family->name : program->target->name);
    if (flags && *flags) {
        print(text, " * Options: ");
        print_wrapped(text, comment_text(output->ctx, flags), " *  ");
        print(text, "\n");
    }
    print(text, " * This file is generated: to change it, compile the model again. */\n");
}

static void print_dims_type(Text *text, const Output *output) {
    const Program *program = output->program;
    print(text, "\n/* The dimensions that are known only at run time. */\ntypedef struct {\n");
    for (int i = 0; i < output->sizes.count; i++) {
        Range range = output->sizes.items[i]->range;
        print(text, "    int64_t %s; /* %" PRId64 "..%" PRId64 ", set by %s */\n",
              output->members.items[i], range.lo > 0 ? range.lo : 0, range.hi,
              is_set_by_caller(program, i) ? "the caller" : "the run");
    }
    print(text, "} %s_dims;\n", output->prefix);
}

static void print_tensor_comment(Text *text, const Output *output, int i) {
    Ctx *ctx = output->ctx;
    const Argument *tensor = output->tensors.items[i];
    const char *name = map_get(&output->entry->spellings, tensor->buffer);
    print(text, " *   %s: %s", name, is_output(output, i) ? "output" : "input");
    if (strcmp(name, tensor->name) != 0)
        print(text, " \"%s\"", comment_text(ctx, tensor->name));
    print(text, ", %s[", type_name(tensor->type));
    bool varies = false;
    for (int axis = 0; axis < tensor->rank; axis++) {
        const char *member = member_for(output, tensor->shape[axis]);
        print(text, "%s%s", axis ? ", " : "",
              member ? member : describe_expr(ctx, tensor->shape[axis]));
        varies |= member != NULL;
    }
    print(text, "]");
    if (tensor->type == TYPE_STRING && is_output(output, i))
        print(text, ", at most %" PRId64 " bytes with the offsets", tensor->buffer->count);
    else if (varies && is_output(output, i))
        print(text, ", at most %" PRId64 " elements", tensor->buffer->count);
    print(text, "\n");
}

static void print_run_comment(Text *text, const Output *output) {
    print(text, "\n/* Runs the model, and returns 0 or a status for %s_error.\n", output->prefix);
    print(text, " * Tensors are dense and row-major, and no output may overlap another tensor.\n");
    if (has_strings(output))
        print(
            text,
            " * N strings are N + 1 little-endian offsets of 64 bits, the first 0, and then their\n"
            " * bytes. String i is those from offset i up to offset i + 1.\n");
    print(text, " *   workspace: %s_WORKSPACE_BYTES, aligned to 64, with any contents\n",
          output->macros);
    if (output->program->states.count)
        print(text, " *   state: as %s_reset or the last run left it; a run that fails keeps it\n",
              output->prefix);
    if (takes_weights(output))
        print(text, " *   weights: the %s_WEIGHTS_BYTES of the file %s.weights, aligned to 64\n",
              output->macros, comment_text(output->ctx, output->file_name));
    for (int i = 0; i < output->tensors.count; i++)
        print_tensor_comment(text, output, i);
    if (output->file->has_threads)
        print(text, " *   parallel: such as fusec_pool_create(%d); NULL uses this thread alone\n",
              output->program->threads);
    print(text, " */\n");
}

static void print_header(Text *text, const Output *output) {
    const Program *program = output->program;
    const char *prefix = output->prefix, *macros = output->macros;
    print_banner(text, output);
    print(text, "#ifndef FUSEC_MODEL_%s_H\n#define FUSEC_MODEL_%s_H\n\n", macros, macros);
    print(text, "#include <stdint.h>\n\n%s",
          output->file->has_threads ? "#include \"fusec_pool.h\"\n\n" : "");
    print(text, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    print(text, "#define %s_WORKSPACE_BYTES %" PRId64 "\n", macros,
          c_workspace_bytes(program, output->options));
    if (takes_weights(output))
        print(text, "#define %s_WEIGHTS_BYTES %" PRId64 "\n", macros,
              WEIGHTS_HEADER_BYTES + program->weight_bytes);
    print(text, "\n/* The status of %s_run on a processor that cannot run this code. */\n", prefix);
    print(text, "#define %s_UNSUPPORTED_PROCESSOR %d\n", macros,
          status_of(output, UNSUPPORTED_PROCESSOR));
    if (program->dims.count) {
        print_dims_type(text, output);
        print(text,
              "\n/* What a run with these dimensions needs: at most %s_WORKSPACE_BYTES, or -1 if\n"
              " * they are outside their bounds. */\n",
              macros);
        print(text, "int64_t %s_workspace_bytes(const %s_dims *dims);\n", prefix, prefix);
    }
    declare_state_functions(text, output);
    print_run_comment(text, output);
    print(text, "int %s_run", prefix);
    print_parenthesised(text, &output->parameters, ";");
    if (takes_weights(output)) {
        print(text,
              "\n/* Reads all the weights, and returns a status if they are damaged. %s_run\n"
              " * calls it unless the workspace has a note that those at this address passed. */\n",
              prefix);
        print(text, "int %s_check_weights(const void *weights);\n", prefix);
    }
    print(text, "\n/* What a status means. */\nconst char *%s_error(int status);\n", prefix);
    print(text, "\n/* Whether this processor can run the code; %s_run checks this too. */\n",
          prefix);
    print(text, "int %s_supported(void);\n", prefix);
    print(text, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

// The functions that it declares

static void print_compute(Output *output) {
    CFunction *entry = output->entry;
    Text *text = entry->out;
    print(text, "\nstatic AFTER_CHECK int %s", private_name(output, output->program, "compute"));
    print_parenthesised(text, &output->parameters, " {");
    text->indent++;
    if (output->members.count)
        print(text, "(void)dims;\n");
    FOR_EACH (Argument, tensor, output->tensors)
        excuse_if_unused(entry, tensor->buffer);
    print_state_entry(output, status_of(output, OTHER_SIZES));
    print_layout_call(output);
    print_entry_body(entry, locate_constant, &output->weights);
    for (int i = output->program->dims.count; i < output->sizes.count; i++)
        print(text, "dims->%s = %s;\n", output->members.items[i],
              c_expression(entry, output->sizes.items[i]));
    print_state_exit(output);
    text->indent--;
    print(text, "    return 0;\n}\n");
}

// A function of its own, so that the compiler can move none of the work ahead of the check.
static void print_run(Text *text, const Output *output) {
    const char *prefix = output->prefix;
    Strings arguments = {0};
    FOR_EACH (const char, parameter, output->parameters) // each is a pointer
        PUSH(output->ctx, arguments, strrchr(parameter, '*') + 1);
    print(text, "\nBASELINE\nint %s_run", prefix);
    print_parenthesised(text, &output->parameters, " {");
    text->indent++;
    print(text, "if (!%s_supported())\n    return %d;\n", prefix,
          status_of(output, UNSUPPORTED_PROCESSOR));
    if (takes_weights(output))
        print_weights_test(text, output);
    print_choice(text, output, &arguments);
    text->indent--;
    print(text, "}\n");
}

static void print_case(Text *text, int status, const char *message) {
    print(text, "    case %d:\n        return %s;\n", status, c_string(text->ctx, message));
}

static void print_error(Text *text, const Output *output) {
    const Program *program = output->program;
    print(text, "\nconst char *%s_error(int status) {\n    switch (status) {\n", output->prefix);
    print_case(text, 0, "success");
    for (int i = 0; i < program->messages.count; i++)
        print_case(text, i + 1, program->messages.items[i]);
    if (takes_weights(output)) {
        print_case(text, status_of(output, OTHER_WEIGHTS),
                   "the weights are not those that were written with this code");
        print_case(text, status_of(output, NEWER_WEIGHTS),
                   "the weights file has a newer format; this code reads version 1 only");
        print_case(text, status_of(output, DAMAGED_WEIGHTS), "the weights file is damaged");
    }
    if (program->states.count)
        print_case(text, status_of(output, OTHER_SIZES),
                   "a dimension differs from that of the state; reset it first");
    print_case(text, status_of(output, UNSUPPORTED_PROCESSOR),
               "this processor cannot run the model; compile it for another --target");
    print(text, "    default:\n        return \"unknown status\";\n    }\n}\n");
}

// The files

static void check_file_name(Ctx *ctx, const char *path, const char *name) {
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        fail(ctx, "%s is a folder; give the output as DIR/NAME", path);
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("\"\\?", *c))
            fail(ctx,
                 "%s: C cannot include a file whose name has a quote, a backslash, a question "
                 "mark or a control character",
                 path);
    if (strcmp(name, "fusec_pool") == 0)
        fail(ctx, "%s: that name belongs to the thread pool; choose another", path);
}

void begin_entry(Output *output, const Program *program) {
    output->program = output->file->program = program;
    memset(&output->tensors, 0, sizeof output->tensors);
    FOR_EACH (Argument, input, program->inputs)
        PUSH(output->ctx, output->tensors, input);
    FOR_EACH (Argument, result, program->outputs)
        PUSH(output->ctx, output->tensors, result);
    output->entry = begin_c_function(output->file, &program->entry);
}

static Output *begin_output(Ctx *ctx, const Program *program, const COptions *options) {
    static const char *const suffixes[] = {
        "run",    "error",   "supported", "check_weights",   "dims",         "weights",
        "header", "compute", "lay_out",   "workspace_bytes", "check_header", "check_once"};
    Output *output = NEW(ctx, Output);
    *output = (Output){.ctx = ctx, .program = program, .options = options};
    output->file_name = base_name(options->path);
    output->prefix = c_identifier(ctx, output->file_name, "model");
    output->macros = upper_case(ctx, output->prefix);

    CFile *file = output->file = begin_c_file(ctx, program);
    file->has_threads = program->threads > 1;
    for (int i = 0; i < COUNT(suffixes); i++)
        reserve_name(ctx, &file->names, format_string(ctx, "%s_%s", output->prefix, suffixes[i]));
    reserve_state_names(output);
    begin_entry(output, program);
    const Buffers *used = program->fallback ? &program->constants : &output->entry->buffers;
    output->weights = plan_weights(ctx, program, used, output->prefix, options->weights);
    file->has_weights_as_bytes = output->weights.storage != WEIGHTS_SOURCE;
    return output;
}

void print_kernels_and_calls(Output *output) {
    print_kernels(output->file);
    name_interface(output);
    if (!output->program->family)
        print_layout(output);
    print_compute(output);
}

// A source that stands alone has the header in it.
static void print_source(Text *text, Output *output, bool stands_alone) {
    Text *code = &output->file->code;
    declare_weights(output->file, &output->weights);
    if (output->program->family)
        print_members(output);
    else
        print_kernels_and_calls(output);
    print_workspace_function(code, output);
    if (takes_weights(output))
        print_weights_checks(code, output);
    print_run(code, output);
    print_error(code, output);
    print_state_functions(code, output);
    print_processor_check(output->file, format_string(output->ctx, "%s_supported", output->prefix));
    if (output->options->with_main)
        print_main(code, output);
    if (stands_alone) {
        print_header(text, output);
    } else {
        print_banner(text, output);
        print(text, "#include \"%s.h\"\n%s", output->file_name,
              takes_weights(output) ? "\n#include <string.h>\n" : "");
    }
    finish_c_file(output->file, text);
}

void print_c_source(Text *text, const Program *program, const COptions *options) {
    Output *output = begin_output(text->ctx, program, options);
    print_source(text, output, false);
    if (output->weights.storage == WEIGHTS_SOURCE && output->weights.constants.count)
        print(text, "\n#error \"a dump leaves the weights out; `fusec compile` writes them\"\n");
}

int64_t c_workspace_bytes(const Program *program, const COptions *options) {
    bool has_notes = storage_for(program, options->weights) == WEIGHTS_FILE;
    return program->workspace_bytes + (has_notes ? WEIGHTS_NOTES_BYTES : 0);
}

static FILE *add_file(Ctx *ctx, PendingFiles *pending, Paths *paths, const char *path,
                      const char *text) {
    PUSH(ctx, *paths, path);
    FILE *file = create_file(ctx, pending, path);
    fputs(text, file);
    return file;
}

static Paths write_c_stream(Ctx *ctx, PendingFiles *pending, const Program *program,
                            const COptions *options) {
    if (options->weights > WEIGHTS_SOURCE || program->threads > 1)
        fail(ctx,
             "%s can take one file only, and --threads or weights outside the source need more; "
             "give the output as DIR/NAME",
             options->path);
    COptions alone = {"model", WEIGHTS_SOURCE, options->with_main, options->flags};
    Output *output = begin_output(ctx, program, &alone);
    Text source = {.ctx = ctx};
    print_source(&source, output, true);
    Paths paths = {0};
    write_weights_as_c(add_file(ctx, pending, &paths, options->path, source.chars),
                       &output->weights);
    return paths;
}

Paths write_c_files(Ctx *ctx, PendingFiles *pending, const Program *program,
                    const COptions *options) {
    const char *path = options->path;
    if (is_stream(ctx, path))
        return write_c_stream(ctx, pending, program, options);
    check_file_name(ctx, path, base_name(path));
    Output *output = begin_output(ctx, program, options);
    Text source = {.ctx = ctx}, header = {.ctx = ctx};
    print_source(&source, output, false);
    print_header(&header, output);

    Paths paths = {0};
    FILE *file = add_file(ctx, pending, &paths, format_string(ctx, "%s.c", path), source.chars);
    add_file(ctx, pending, &paths, format_string(ctx, "%s.h", path), header.chars);
    if (output->weights.storage == WEIGHTS_SOURCE) {
        write_weights_as_c(file, &output->weights);
    } else {
        const char *beside =
            format_string(ctx, "%s.%s", path, takes_weights(output) ? "weights" : "c.bin");
        write_weights_file(add_file(ctx, pending, &paths, beside, ""), &output->weights);
    }
    int folder_length = (int)(output->file_name - path);
    for (const char *ending = "ch"; *ending && output->file->has_threads; ending++)
        add_file(ctx, pending, &paths,
                 format_string(ctx, "%.*sfusec_pool.%c", folder_length, path, *ending),
                 support_file(format_string(ctx, "runtime/fusec_pool.%c", *ending)));
    return paths;
}
