// A cache entry's records are the program's interface as numbers, its strings, its object code, and
// then each constant. The key covers fusec's sources, so the layout needs no version of its own.
#include "driver/cache.h"

#include "codegen/llvm.h"

#include <stdlib.h>
#include <string.h>

enum { NUMBERS, STRINGS, OBJECT, FIRST_CONSTANT };

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *cache_folder(Ctx *ctx, const Settings *settings) {
    const char *chosen = settings->cache ? settings->cache : variable("FUSEC_CACHE");
    if (chosen)
        return strcmp(chosen, "off") == 0 ? NULL : chosen;
    if (variable("XDG_CACHE_HOME"))
        return format_string(ctx, "%s/fusec", variable("XDG_CACHE_HOME"));
    return variable("HOME") ? format_string(ctx, "%s/.cache/fusec", variable("HOME")) : NULL;
}

static void digest_options(Digest *key, const ExpandOptions *options) {
    digest_integer(key, options->dims.count);
    FOR_EACH (DimSetting, dim, options->dims) {
        digest_string(key, dim->name);
        digest_bytes(key, &dim->range, sizeof dim->range);
    }
    digest_integer(key, options->inputs.count);
    FOR_EACH (InputSetting, input, options->inputs) {
        const Array *array = &input->array;
        digest_string(key, input->name);
        digest_integer(key, array->type);
        digest_integer(key, input->is_bound);
        digest_bytes(key, array->shape, (size_t)array->rank * sizeof(int64_t));
        digest_bytes(key, array->data, input->is_bound ? array_bytes(array) : 0);
    }
    digest_integer(key, options->outputs.count);
    FOR_EACH (const char, output, options->outputs)
        digest_string(key, output);
}

const CacheSlot *find_cache_slot(const Job *job, Digest model) {
    const Settings *settings = job->settings;
    CacheSlot slot = {cache_folder(job->ctx, settings), settings->cache_bytes, model};
    if (!slot.folder)
        return NULL;
    const int64_t choices[] = {job->target->l1_bytes, job->target->l2_bytes, settings->threads,
                               settings->exact,       settings->unoptimised, settings->profile};
    digest_bytes(&slot.key, choices, sizeof choices);
    digest_string(&slot.key, source_digest);
    digest_string(&slot.key, llvm_identity());
    digest_string(&slot.key, job->target->name);
    digest_options(&slot.key, &job->options);
    FOR_EACH (SourceText, schema, settings->schemas)
        digest_bytes(&slot.key, schema->chars, schema->size);
    return COPY_ARRAY(job->ctx, CacheSlot, &slot, 1);
}

typedef struct {
    Ctx *ctx;
    const CacheSlot *slot;
    CachedCode code;
    LIST(int64_t) numbers;
    Text strings;
} Writer;

static void put(Writer *writer, int64_t number) {
    PUSH(writer->ctx, writer->numbers, number);
}

static void put_string(Writer *writer, const char *string) {
    print_bytes(&writer->strings, string, strlen(string) + 1);
}

static void put_size(Writer *writer, const Expr *size) {
    const Exprs *dims = &writer->code.program->dims;
    put(writer, size->op);
    put(writer, size->type);
    put(writer, size->count);
    for (int i = 0; i < size->count; i++)
        put_size(writer, size->operands[i]);
    int64_t value = size->op == OP_VAR ? 0 : size->value.i;
    while (size->op == OP_VAR && dims->items[value] != size)
        value++;
    put(writer, value);
}

static void put_argument(Writer *writer, const Argument *argument) {
    put_string(writer, argument->name);
    put(writer, argument->type);
    put(writer, argument->rank);
    for (int axis = 0; axis < argument->rank; axis++)
        put_size(writer, argument->shape[axis]);
}

static void put_interface(Writer *writer, const Program *program) {
    put(writer, program->workspace_bytes);
    put(writer, program->weight_bytes);
    put(writer, program->call_count);
    put(writer, program->given_dims);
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

static void write_code(Ctx *ctx, void *argument) {
    Writer *writer = argument;
    put_interface(writer, writer->code.program);
    Records records = {0};
    size_t number_bytes = (size_t)writer->numbers.count * sizeof(int64_t);
    PUSH(ctx, records, ((Bytes){(const uint8_t *)writer->numbers.items, number_bytes}));
    PUSH(ctx, records, ((Bytes){(const uint8_t *)writer->strings.chars, writer->strings.length}));
    PUSH(ctx, records, writer->code.object);
    FOR_EACH (Buffer, constant, writer->code.program->constants) {
        size_t bytes = (size_t)(constant->count * type_size(constant->type));
        PUSH(ctx, records, ((Bytes){constant->data, bytes}));
    }
    write_entry(ctx, writer->slot, &records);
}

void store_cached_code(Ctx *ctx, const CacheSlot *slot, CachedCode code) {
    protect(ctx, write_code, &(Writer){ctx, slot, code, .strings = {.ctx = ctx}});
}

// The records have passed their checksum, so they are as `put_interface` wrote them.
typedef struct {
    Ctx *ctx;
    const CacheSlot *slot;
    CachedCode *code;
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
        return reader->code->program->dims.items[value.i];
    if (op == OP_LIBM)
        fail(ctx, "a size that calls libm is not kept");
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

static void read_code(Ctx *ctx, void *argument) {
    Reader *reader = argument;
    Records records = read_entry(ctx, reader->slot);
    if (records.count < FIRST_CONSTANT)
        fail(ctx, "the cache entry is damaged");
    Program *program = reader->code->program = NEW(ctx, Program);
    reader->code->object = records.items[OBJECT];
    reader->numbers = (const void *)records.items[NUMBERS].data;
    reader->strings = (const char *)records.items[STRINGS].data;
    take_interface(reader, program);
    for (int i = FIRST_CONSTANT; i < records.count; i++) {
        Buffer constant = {.kind = BUFFER_CONSTANT,
                           .type = TYPE_U8,
                           .count = (int64_t)records.items[i].size,
                           .data = records.items[i].data};
        PUSH(ctx, program->constants, COPY_ARRAY(ctx, Buffer, &constant, 1));
    }
}

bool load_cached_code(Ctx *ctx, const CacheSlot *slot, CachedCode *code) {
    return protect(ctx, read_code, &(Reader){.ctx = ctx, .slot = slot, .code = code});
}
