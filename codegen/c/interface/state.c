// The state of a model in C: one block of the caller's. It starts with a few numbers, which a run
// changes only as it succeeds. A tensor that is not kept in place has two copies, used in turn.
#include "codegen/c/interface/interface.h"

#include "ir/base/limits.h"

#include <inttypes.h>

// The numbers: 0 after a reset, and then 1 and 2 in turn; and one for each given dimension.
enum { TURN, FIRST_DIM };

static int64_t whole_lines(int64_t bytes) {
    return (bytes + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
}

static int64_t numbers_bytes(const Program *program) {
    return whole_lines((FIRST_DIM + program->given_dims) * (int64_t)sizeof(int64_t));
}

// It saturates well below overflow, for the limit to refuse.
static int64_t copy_bytes(const KeptTensor *tensor) {
    const Buffer *buffer = tensor->after->buffer;
    int64_t count = buffer->count < MAX_TENSOR_BYTES ? buffer->count : MAX_TENSOR_BYTES;
    return whole_lines(count * type_size(buffer->type));
}

static int64_t tensor_bytes(const KeptTensor *tensor) {
    return (tensor->is_in_place ? 1 : 2) * copy_bytes(tensor);
}

int64_t c_state_bytes(const Program *program) {
    int64_t bytes = numbers_bytes(program);
    FOR_EACH (KeptTensor, tensor, program->states)
        bytes += tensor_bytes(tensor);
    return bytes;
}

// NULL if the dimension is no length of the state.
static Expr *new_length_of(const Program *program, int dim) {
    FOR_EACH (KeptTensor, tensor, program->states)
        if (tensor->length == program->dims.items[dim])
            return tensor->new_length;
    return NULL;
}

static bool shapes_the_state(const Program *program, int dim) {
    FOR_EACH (KeptTensor, tensor, program->states)
        if (position_in(tensor->before->shape, tensor->before->rank, program->dims.items[dim]) >= 0)
            return true;
    return false;
}

bool is_set_by_caller(const Program *program, int dim) {
    return dim < program->given_dims && !new_length_of(program, dim);
}

void reserve_state_names(const Output *output) {
    static const char *const suffixes[] = {"reset", "truncate", "length"};
    Ctx *ctx = output->ctx;
    if (!output->program->states.count)
        return;
    if (c_state_bytes(output->program) > MAX_TENSOR_BYTES)
        fail(ctx, "the state is too large at its bounds; give a smaller one with --dim");
    reserve_name(ctx, &output->file->names, "state");
    reserve_name(ctx, &output->file->names, "kept");
    for (int i = 0; i < COUNT(suffixes); i++)
        reserve_name(ctx, &output->file->names,
                     format_string(ctx, "%s_%s", output->prefix, suffixes[i]));
}

void declare_state_functions(Text *text, const Output *output) {
    const char *prefix = output->prefix;
    if (!output->program->states.count)
        return;
    print(text,
          "\n/* What one run leaves to the next, aligned to 64. It holds no pointer, so may be "
          "copied. */\n#define %s_STATE_BYTES %" PRId64 "\n",
          output->macros, c_state_bytes(output->program));
    print(text, "\n/* Makes it empty, or zeros where its size is fixed. Call this first. */\n");
    print(text, "void %s_reset(void *state);\n", prefix);
    print(text, "\n/* The rows of its longest tensor that grows. */\n");
    print(text, "int64_t %s_length(const void *state);\n", prefix);
    print(
        text,
        "\n/* Keeps its first rows, and returns 0. It returns -1 if there are not so many, or if\n"
        " * a part of fixed size would have to go back. A length of 0 resets it. */\n");
    print(text, "int %s_truncate(void *state, int64_t length);\n", prefix);
}

static void print_zeroing(Text *text, int64_t offset, int64_t bytes) {
    print(text, "    for (int64_t i = %" PRId64 "; i < %" PRId64 "; i++)\n", offset,
          offset + bytes);
    print(text, "        ((unsigned char *)state)[i] = 0;\n");
}

static void print_reset(Text *text, const Output *output) {
    const Program *program = output->program;
    int64_t offset = numbers_bytes(program);
    print(text, "\nBASELINE void %s_reset(void *state) {\n", output->prefix);
    print_zeroing(text, 0, offset);
    FOR_EACH (KeptTensor, tensor, program->states) {
        if (!tensor->length)
            print_zeroing(text, offset, copy_bytes(tensor));
        offset += tensor_bytes(tensor);
    }
    print(text, "}\n");
}

// Cuts each length of the state down to `length`, or else raises `length` to each.
static void print_for_lengths(Text *text, const Program *program, bool shortens) {
    for (int dim = 0; dim < program->given_dims; dim++) {
        if (!new_length_of(program, dim))
            continue;
        print(text, "    if (kept[%d] > length)\n", FIRST_DIM + dim);
        print(text, shortens ? "        kept[%d] = length;\n" : "        length = kept[%d];\n",
              FIRST_DIM + dim);
    }
}

void print_state_functions(Text *text, const Output *output) {
    const Program *program = output->program;
    const char *prefix = output->prefix;
    if (!program->states.count)
        return;
    bool has_fixed_part = false;
    FOR_EACH (KeptTensor, tensor, program->states)
        has_fixed_part |= !tensor->length;
    print_reset(text, output);
    const char *number = use_stored_type(&output->file->helpers, TYPE_I64);

    print(text, "\nBASELINE int64_t %s_length(const void *state) {\n", prefix);
    print(text, "    const %s *kept = (const %s *)state;\n", number, number);
    print(text, "    int64_t length = 0;\n    (void)kept;\n");
    print_for_lengths(text, program, false);
    print(text, "    return length;\n}\n");

    print(text, "\nBASELINE int %s_truncate(void *state, int64_t length) {\n", prefix);
    print(text, "    %s *kept = (%s *)state;\n    (void)kept;\n", number, number);
    print(text, "    if (length == 0)\n        %s_reset(state);\n", prefix);
    print(text, "    if (length < 0 || length %s %s_length(state))\n        return -1;\n",
          has_fixed_part ? "!=" : ">", prefix);
    print_for_lengths(text, program, true);
    print(text, "    return 0;\n}\n");
}

static void declare_copy(const Output *output, const Argument *argument, const char *offset) {
    CFunction *f = output->entry;
    const char *type = use_stored_type(&f->file->helpers, argument->type);
    bool is_used = false;
    FOR_EACH (Buffer, buffer, f->buffers)
        is_used |= buffer == argument->buffer;
    if (is_used)
        print(f->out, "%s *%s = (%s *)((char *)state + %s);\n", type,
              claim_spelling(f, argument->buffer, argument->name, "held"), type, offset);
}

void print_state_entry(const Output *output, int status_for_other_sizes) {
    Ctx *ctx = output->ctx;
    const Program *program = output->program;
    Text *text = output->entry->out;
    if (!program->states.count)
        return;
    const char *number = use_stored_type(&output->file->helpers, TYPE_I64);
    print(
        text,
        "/* kept[%d] is 0 after a reset, and then 1 and 2 in turn, which says which of two copies\n"
        " * is current. The dimensions follow it, and then the tensors. */\n",
        TURN);
    print(text, "%s *kept = (%s *)state;\n", number, number);
    for (int dim = 0; dim < program->given_dims; dim++) {
        const char *member = output->members.items[dim];
        if (new_length_of(program, dim))
            print(text, "dims->%s = kept[%d];\n", member, FIRST_DIM + dim);
        else if (shapes_the_state(program, dim))
            print(text, "if (kept[%d] && dims->%s != kept[%d])\n    return %d;\n", TURN, member,
                  FIRST_DIM + dim, status_for_other_sizes);
    }
    int64_t offset = numbers_bytes(program);
    FOR_EACH (KeptTensor, tensor, program->states) {
        const char *first = format_string(ctx, "%" PRId64, offset);
        const char *second = format_string(ctx, "%" PRId64, offset + copy_bytes(tensor));
        static const char in_turn[] = "(kept[%d] == 1 ? %s : %s)";
        declare_copy(output, tensor->before, format_string(ctx, in_turn, TURN, second, first));
        declare_copy(output, tensor->after,
                     tensor->is_in_place ? first
                                         : format_string(ctx, in_turn, TURN, first, second));
        offset += tensor_bytes(tensor);
    }
}

void print_state_exit(const Output *output) {
    const Program *program = output->program;
    CFunction *f = output->entry;
    if (!program->states.count)
        return;
    for (int dim = 0; dim < program->given_dims; dim++) {
        Expr *length = new_length_of(program, dim);
        if (shapes_the_state(program, dim))
            print(f->out, "kept[%d] = %s;\n", FIRST_DIM + dim,
                  c_expression(f, length ? length : program->dims.items[dim]));
    }
    print(f->out, "kept[%d] = kept[%d] == 1 ? 2 : 1;\n", TURN, TURN);
}
