// The records of an interface are its numbers, its strings, and then each constant.
#include "driver/variants/interface.h"

#include "ir/base/text.h"

#include <string.h>

enum { NUMBERS, STRINGS, FIRST_CONSTANT };

typedef struct {
    Ctx *ctx;
    const Program *program;
    LIST(int64_t) numbers;
    Text strings;
} InterfaceWriter;

static void put(InterfaceWriter *writer, int64_t number) {
    PUSH(writer->ctx, writer->numbers, number);
}

static void put_string(InterfaceWriter *writer, const char *string) {
    print_bytes(&writer->strings, string, strlen(string) + 1);
}

static void put_size(InterfaceWriter *writer, const Expr *size) {
    const Exprs *dims = &writer->program->dims;
    put(writer, size->op);
    put(writer, size->type);
    put(writer, size->count);
    for (int i = 0; i < size->count; i++)
        put_size(writer, size->operands[i]);
    int64_t value = size->op == OP_VAR ? 0 : size->value.i;
    while (size->op == OP_VAR && dims->items[value] != size)
        value++;
    put(writer, value);
    if (size->op == OP_LIBM)
        put_string(writer, size->function->name);
}

static void put_argument(InterfaceWriter *writer, const Argument *argument) {
    put_string(writer, argument->name);
    put(writer, argument->type);
    put(writer, argument->rank);
    for (int axis = 0; axis < argument->rank; axis++)
        put_size(writer, argument->shape[axis]);
}

static void put_interface(InterfaceWriter *writer, const Program *program) {
    put(writer, program->workspace_bytes);
    put(writer, program->weight_bytes);
    put(writer, program->call_count);
    put(writer, program->given_dims);
    put(writer, program->takes_seed);
    put(writer, program->dims.count);
    FOR_EACH (Expr, dim, program->dims) {
        put_string(writer, dim->var->name);
        put(writer, dim->range.lo);
        put(writer, dim->range.hi);
    }
    put(writer, program->inputs.count);
    FOR_EACH (Argument, input, program->inputs)
        put_argument(writer, input);
    put(writer, program->outputs.count);
    FOR_EACH (Argument, output, program->outputs)
        put_argument(writer, output);
    put(writer, program->messages.count);
    FOR_EACH (const char, message, program->messages)
        put_string(writer, message);
}

size_t constant_bytes(const Buffer *constant) {
    return (size_t)(constant->count * type_size(constant->type));
}

Records flatten_interface(Ctx *ctx, const Program *program) {
    InterfaceWriter writer = {ctx, program, .strings = {.ctx = ctx}};
    put_interface(&writer, program);
    Records records = {0};
    size_t number_bytes = (size_t)writer.numbers.count * sizeof(int64_t);
    PUSH(ctx, records, ((Bytes){(const uint8_t *)writer.numbers.items, number_bytes}));
    PUSH(ctx, records, ((Bytes){(const uint8_t *)writer.strings.chars, writer.strings.length}));
    FOR_EACH (Buffer, constant, program->constants)
        PUSH(ctx, records, ((Bytes){constant->data, constant_bytes(constant)}));
    return records;
}

typedef struct {
    Ctx *ctx;
    Program *program;
    const int64_t *numbers;
    const char *strings;
} Reader;

static int64_t take(Reader *reader) {
    return *reader->numbers++;
}

static const char *take_string(Reader *reader) {
    const char *string = reader->strings;
    reader->strings += strlen(string) + 1;
    return string;
}

static Expr *take_size(Reader *reader) {
    Ctx *ctx = reader->ctx;
    Op op = (Op)take(reader);
    Type type = (Type)take(reader);
    int count = (int)take(reader);
    Expr *operands[3] = {NULL};
    for (int i = 0; i < count; i++)
        operands[i] = take_size(reader);
    Scalar value = {.i = take(reader)};
    if (op == OP_CONST)
        return constant(ctx, type, value);
    if (op == OP_VAR)
        return reader->program->dims.items[value.i];
    if (op == OP_LIBM)
        return call_libm(ctx, find_libm_function(take_string(reader)), operands);
    return rebuild(ctx, &(Expr){.op = op, .type = type, .lanes = 1, .count = count}, operands);
}

static Argument *take_argument(Reader *reader) {
    Argument *argument = NEW(reader->ctx, Argument);
    argument->name = take_string(reader);
    argument->type = (Type)take(reader);
    argument->rank = (int)take(reader);
    argument->shape = NEW_ARRAY(reader->ctx, Expr *, argument->rank);
    for (int axis = 0; axis < argument->rank; axis++)
        argument->shape[axis] = take_size(reader);
    argument->buffer = NEW(reader->ctx, Buffer);
    argument->buffer->type = storage_type(argument->type);
    return argument;
}

static void take_interface(Reader *reader, Program *program) {
    Ctx *ctx = reader->ctx;
    program->workspace_bytes = take(reader);
    program->weight_bytes = take(reader);
    program->call_count = (int)take(reader);
    program->given_dims = (int)take(reader);
    program->takes_seed = take(reader);
    for (int64_t left = take(reader); left; left--) {
        int64_t lo = take(reader), hi = take(reader);
        PUSH(ctx, program->dims, new_symbol(ctx, take_string(reader), (Range){lo, hi}));
    }
    for (int64_t left = take(reader); left; left--)
        PUSH(ctx, program->inputs, take_argument(reader));
    for (int64_t left = take(reader); left; left--)
        PUSH(ctx, program->outputs, take_argument(reader));
    for (int64_t left = take(reader); left; left--)
        PUSH(ctx, program->messages, take_string(reader));
}

Program *restore_interface(Ctx *ctx, const Records *records) {
    Program *program = NEW(ctx, Program);
    Bytes numbers = records->items[NUMBERS], strings = records->items[STRINGS];
    Reader reader = {ctx, program, (const void *)numbers.data,
                     copy_string(ctx, (const char *)strings.data, strings.size)};
    take_interface(&reader, program);
    for (int i = FIRST_CONSTANT; i < records->count; i++) {
        Buffer constant = {.kind = BUFFER_CONSTANT,
                           .type = TYPE_U8,
                           .count = (int64_t)records->items[i].size,
                           .data = records->items[i].data};
        PUSH(ctx, program->constants, COPY_ARRAY(ctx, Buffer, &constant, 1));
    }
    return program;
}
