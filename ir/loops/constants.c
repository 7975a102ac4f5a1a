#include "ir/loops/constants.h"

#include "ir/loops/recipe.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1024, MOST_RESIDENT_SOURCE_BYTES = 8 << 20 };

// One allocation: this, padded to DATA_ALIGNMENT, and then the constant.
typedef struct Pooled {
    Digest key;
    int holders;
    struct Pooled *next, **bucket;
} Pooled;

_Static_assert(sizeof(Pooled) <= DATA_ALIGNMENT, "the constant follows at the alignment");

struct ConstantPool {
    Pooled *buckets[BUCKETS];
};

ConstantPool *create_constant_pool(Ctx *ctx) {
    return NEW(ctx, ConstantPool);
}

static void *data_of(Pooled *pooled) {
    return (char *)pooled + DATA_ALIGNMENT;
}

static void let_go(void *resource) {
    Pooled *pooled = resource, **link = pooled->bucket;
    if (--pooled->holders)
        return;
    while (*link && *link != pooled)
        link = &(*link)->next;
    if (*link)
        *link = pooled->next;
    free(pooled);
}

static Pooled *find_pooled(Pooled *bucket, Digest key) {
    while (bucket && memcmp(&bucket->key, &key, sizeof key) != 0)
        bucket = bucket->next;
    return bucket;
}

const void *take_constant(Ctx *ctx, ConstantPool *pool, Ctx *holder, const ConstantMaker *maker) {
    Pooled **bucket = &pool->buckets[maker->key.low % BUCKETS];
    Pooled *pooled = find_pooled(*bucket, maker->key);
    if (pooled) {
        pooled->holders++; // first, as `adopt` lets go if it fails
        adopt(holder, let_go, pooled);
        return data_of(pooled);
    }
    if (posix_memalign((void **)&pooled, DATA_ALIGNMENT, DATA_ALIGNMENT + maker->bytes) != 0)
        fail_as(ctx, FAILURE_NO_MEMORY, "out of memory for a constant of %zu bytes", maker->bytes);
    *pooled = (Pooled){maker->key, .holders = 1, .next = *bucket, .bucket = bucket};
    adopt(holder, let_go, pooled);
    prefer_huge_pages(data_of(pooled), maker->bytes);
    maker->fill(ctx, maker->subject, data_of(pooled));
    *bucket = pooled; // only now, since filling may fail
    return data_of(pooled);
}

static void fill_by_recipe(Ctx *ctx, void *recipe, void *destination) {
    run_recipe(ctx, recipe, destination);
}

static Recipe *origin_of(Recipe *recipe) {
    return recipe->source ? origin_of(recipe->source) : recipe;
}

static int larger_first(const void *a, const void *b) {
    const Buffer *x = *(Buffer *const *)a, *y = *(Buffer *const *)b;
    size_t x_bytes = recipe_bytes(x->recipe), y_bytes = recipe_bytes(y->recipe);
    return x_bytes != y_bytes ? (x_bytes < y_bytes) - (x_bytes > y_bytes) : x->index - y->index;
}

// A recipe may need as much memory again while it runs, so the largest run while little is held.
static Buffers in_order_of_making(Ctx *ctx, const Program *program) {
    Buffers constants = {0};
    FOR_EACH (Buffer, constant, program->constants)
        PUSH(ctx, constants, constant);
    if (constants.count)
        qsort(constants.items, (size_t)constants.count, sizeof(Buffer *), larger_first);
    return constants;
}

void take_constants(Ctx *ctx, ConstantPool *pool, Ctx *holder, const Program *program,
                    const Map *lasting, const Snapshots *sources) {
    Buffers constants = in_order_of_making(ctx, program);
    Map last_users = {0};
    size_t read_bytes = 0; // since the sources' pages were last dropped
    FOR_EACH (Buffer, constant, constants)
        map_put(ctx, &last_users, origin_of(constant->recipe), constant);
    FOR_EACH (Buffer, constant, constants) {
        if (constant->data && map_get(lasting, constant->data))
            continue;
        ConstantMaker maker = {recipe_key(constant->recipe), recipe_bytes(constant->recipe),
                               fill_by_recipe, constant->recipe};
        constant->data = take_constant(ctx, pool, holder, &maker);
        Recipe *origin = origin_of(constant->recipe);
        if (origin->owns_data && map_get(&last_users, origin) == constant &&
            !map_get(lasting, origin->data))
            release_data(ctx, (void *)origin->data);
        read_bytes += maker.bytes;
        if (read_bytes >= MOST_RESIDENT_SOURCE_BYTES) {
            drop_snapshot_pages(sources);
            read_bytes = 0;
        }
    }
}

void make_constants(Ctx *ctx, const Program *program, const Snapshots *sources) {
    Map given = {0};
    FOR_EACH (Buffer, constant, program->constants)
        if (constant->data)
            map_put(ctx, &given, constant->data, constant);
    take_constants(ctx, create_constant_pool(ctx), ctx, program, &given, sources);
}
