// A cache entry holds a program's interface and then its object code. The key covers fusec's
// sources, so the layout needs no version of its own.
#include "driver/variants/cache.h"

#include "codegen/llvm/jit.h"
#include "driver/variants/interface.h"

#include <stdlib.h>
#include <string.h>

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
    CachedCode *code;
    Records *records;
} Transfer;

static void write_code(Ctx *ctx, void *argument) {
    const Transfer *transfer = argument;
    Records records = flatten_interface(ctx, transfer->code->program);
    PUSH(ctx, records, transfer->code->object);
    write_cache_entry(ctx, transfer->slot, &records);
}

void store_cached_code(Ctx *ctx, const CacheSlot *slot, CachedCode code) {
    protect(ctx, write_code, &(Transfer){slot, &code, NULL});
}

static void read_code(Ctx *ctx, void *argument) {
    const Transfer *transfer = argument;
    *transfer->records = read_cache_entry(ctx, transfer->slot);
}

bool load_cached_code(Ctx *ctx, Ctx *home, const CacheSlot *slot, CachedCode *code) {
    Records records;
    if (!protect(ctx, read_code, &(Transfer){slot, NULL, &records}))
        return false;
    code->object = records.items[--records.count];
    code->program = restore_interface(home, &records);
    return true;
}
