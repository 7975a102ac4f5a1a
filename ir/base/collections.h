// Growing lists and hash maps in a context's arena. A zeroed one is empty.
#ifndef FUSEC_IR_BASE_COLLECTIONS_H
#define FUSEC_IR_BASE_COLLECTIONS_H

#include "ir/base/context.h"

#define LIST(T)                                                                                    \
    struct {                                                                                       \
        T *items;                                                                                  \
        int count, capacity;                                                                       \
    }

// `item` is evaluated after the list has grown, so it must not itself push to that list.
#define PUSH(ctx, list, item)                                                                      \
    do {                                                                                           \
        (list).items =                                                                             \
            make_room(ctx, (list).items, (list).count, &(list).capacity, sizeof *(list).items);    \
        (list).items[(list).count] = (item);                                                       \
        (list).count++;                                                                            \
    } while (0)

// Loops over a list of pointers, declaring `T *name`. The list may grow meanwhile.
#define FOR_EACH(T, name, list)                                                                    \
    for (int name##_at = 0, name##_go = 1; name##_go && name##_at < (list).count; name##_at++)     \
        for (T *name = (name##_go = 0, (list).items[name##_at]); !name##_go; name##_go = 1)

void *make_room(Ctx *ctx, void *items, int count, int *capacity, size_t size);

// A map is keyed either by addresses or by strings, never by both. An absent key gives NULL.
typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

void *map_get(const Map *map, const void *key);
void map_put(Ctx *ctx, Map *map, const void *key, void *value);
void *map_get_name(const Map *map, const char *name);
void map_put_name(Ctx *ctx, Map *map, const char *name, void *value); // keeps `name`, uncopied

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

static inline uint64_t mix_hash(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

#endif
