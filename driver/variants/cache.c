// A cache entry holds a signature, the keys of its constants, those, and then the object code. The
// key covers fusec's sources, so the layout needs no version of its own.
//
// The key leaves out the sizes that stay open, as only a signature can tell which it takes. So a
// few entries may have one key, and are numbered.
#include "driver/variants/cache.h"

#include "codegen/llvm/jit.h"
#include "ir/loops/recipe.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ALIKE = 16 };

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *cache_folder(Ctx *ctx, const char *chosen) {
    if (chosen)
        return strcmp(chosen, "off") == 0 ? NULL : chosen;
    if (variable("XDG_CACHE_HOME"))
        return format_string(ctx, "%s/fusec", variable("XDG_CACHE_HOME"));
    return variable("HOME") ? format_string(ctx, "%s/.cache/fusec", variable("HOME")) : NULL;
}

// What calls have added to the options, and the arrays that are bound.
static void digest_boundary(Digest *key, const ExpandOptions *options) {
    digest_integer(key, options->is_general);
    digest_integer(key, options->keeps_state);
    digest_integer(key, (int64_t)options->answers);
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
        digest_integer(key, array->rank);
        for (int axis = 0; axis < array->rank; axis++)
            digest_integer(key, input->open_axes >> axis & 1 ? -1 : array->shape[axis]);
        digest_bytes(key, array->data, input->is_bound ? array_bytes(array) : 0);
    }
    digest_integer(key, options->outputs.count);
    FOR_EACH (const char, output, options->outputs)
        digest_string(key, output);
}

CacheSlot *find_cache_slot(const Job *job, Digest model) {
    const Settings *settings = job->settings;
    const char *chosen = settings->cache ? settings->cache : variable("FUSEC_CACHE");
    CacheSlot slot = {cache_folder(job->ctx, chosen), settings->cache_bytes, model, !chosen};
    if (!slot.folder)
        return NULL;
    digest_options(job->ctx, &slot.key, settings);
    digest_integer(&slot.key, settings->profile);
    digest_string(&slot.key, source_digest);
    digest_string(&slot.key, llvm_identity());
    digest_string(&slot.key, job->target->name);
    digest_boundary(&slot.key, &job->options);
    FOR_EACH (SourceText, schema, settings->schemas)
        digest_bytes(&slot.key, schema->chars, schema->size);
    return COPY_ARRAY(job->ctx, CacheSlot, &slot, 1);
}

typedef struct {
    const CacheSlot *slot;
    const Program *program;
    const Variant *variant;
    Bytes object;
} Storing;

static void write_code(Ctx *ctx, void *argument) {
    const Storing *storing = argument;
    const Buffers *constants = &storing->program->constants;
    Digest *keys = NEW_ARRAY(ctx, Digest, constants->count);
    FOR_EACH (Buffer, constant, *constants)
        keys[constant_at] = recipe_key(constant->recipe);
    Records records = {0};
    PUSH(ctx, records, write_signature(ctx, storing->variant->signature));
    PUSH(ctx, records, ((Bytes){(const uint8_t *)keys, (size_t)constants->count * sizeof *keys}));
    FOR_EACH (Buffer, constant, *constants)
        PUSH(ctx, records, ((Bytes){constant->data, recipe_bytes(constant->recipe)}));
    PUSH(ctx, records, storing->object);
    write_cache_entry(ctx, storing->slot, &records);
}

void store_cached_code(Ctx *ctx, const CacheSlot *slot, const Program *program,
                       const Variant *variant, Bytes object) {
    protect(ctx, write_code, &(Storing){slot, program, variant, object});
}

typedef struct {
    CacheSlot *slot;
    const VariantOrder *order;
    Variant *variant;
    Bytes object; // once all has been read
} Fetching;

static Bytes read_next_record(Ctx *ctx, CacheReader *reader) {
    size_t size = next_record(ctx, reader);
    uint8_t *data = allocate(ctx, size, 1);
    read_record(ctx, reader, data);
    return (Bytes){data, size};
}

static void fill_from_record(Ctx *ctx, void *reader, void *destination) {
    read_record(ctx, reader, destination);
}

static void read_constants(Ctx *ctx, CacheReader *reader, ConstantPool *pool, Variant *variant) {
    const Digest *keys = (const void *)read_next_record(ctx, reader).data;
    int count = variant->signature->constant_count;
    variant->constants = NEW_ARRAY(variant->ctx, const void *, count);
    for (int i = 0; i < count; i++) {
        ConstantMaker maker = {keys[i], next_record(ctx, reader), fill_from_record, reader};
        variant->constants[i] = take_constant(ctx, pool, variant->ctx, &maker);
    }
}

static void read_code(Ctx *ctx, void *argument) {
    Fetching *fetching = argument;
    Variant *variant = fetching->variant;
    Digest key = fetching->slot->key;
    for (int number = 0; number < MOST_ALIKE; number++) {
        fetching->slot->key = key;
        digest_integer(&fetching->slot->key, number);
        if (!has_cache_entry(ctx, fetching->slot))
            return;
        CacheReader reader = open_cache_entry(ctx, fetching->slot);
        variant->signature = read_signature(variant->ctx, read_next_record(ctx, &reader));
        if (fetching->order->call && !takes_call(ctx, variant, fetching->order->call))
            continue;
        read_constants(ctx, &reader, fetching->order->pool, variant);
        fetching->object = read_next_record(ctx, &reader);
        return;
    }
}

bool load_cached_code(Ctx *ctx, CacheSlot *slot, const VariantOrder *order, Variant *variant,
                      Bytes *object) {
    Fetching fetching = {slot, order, variant, {0}};
    protect(ctx, read_code, &fetching);
    *object = fetching.object;
    return object->size > 0;
}
