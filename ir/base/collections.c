// Lists that double as they grow, and open-addressed hash maps.
#include "ir/base/collections.h"

#include <limits.h>
#include <string.h>

typedef struct MapEntry {
    const void *key;
    void *value;
    uint64_t hash;
} MapEntry;

void *make_room(Ctx *ctx, void *items, int count, int *capacity, size_t size) {
    if (count < *capacity)
        return items;
    if (count > INT_MAX / 2)
        fail_out_of_memory(ctx);
    *capacity = count ? 2 * count : 4;
    void *larger = allocate(ctx, (size_t)*capacity, size);
    return count ? memcpy(larger, items, (size_t)count * size) : larger;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size) {
    const char *next = bytes;
    uint64_t hash = mix_hash(seed, size), word = 0;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = mix_hash(hash, word);
    }
    word = 0;
    if (size)
        memcpy(&word, next, size);
    return mix_hash(hash, word);
}

// The entry that holds `key`, or the empty one where it belongs.
static MapEntry *find_entry(const Map *map, const void *key, uint64_t hash, bool is_name) {
    for (size_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || entry->key == key ||
            (is_name && entry->hash == hash && strcmp(entry->key, key) == 0))
            return entry;
    }
}

static void grow(Ctx *ctx, Map *map) {
    Map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 8};
    larger.entries = NEW_ARRAY(ctx, MapEntry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *find_entry(&larger, map->entries[i].key, map->entries[i].hash, false) =
                map->entries[i];
    *map = larger;
}

static uint64_t hash_key(const void *key, bool is_name) {
    return is_name ? hash_bytes(0, key, strlen(key)) : mix_hash(0, (uintptr_t)key);
}

static void *get(const Map *map, const void *key, bool is_name) {
    return map->count ? find_entry(map, key, hash_key(key, is_name), is_name)->value : NULL;
}

static void put(Ctx *ctx, Map *map, const void *key, bool is_name, void *value) {
    if (2 * map->count >= map->capacity)
        grow(ctx, map);
    uint64_t hash = hash_key(key, is_name);
    MapEntry *entry = find_entry(map, key, hash, is_name);
    map->count += !entry->key;
    *entry = (MapEntry){key, value, hash};
}

void *map_get(const Map *map, const void *key) {
    return get(map, key, false);
}

void map_put(Ctx *ctx, Map *map, const void *key, void *value) {
    put(ctx, map, key, false, value);
}

void *map_get_name(const Map *map, const char *name) {
    return get(map, name, true);
}

void map_put_name(Ctx *ctx, Map *map, const char *name, void *value) {
    put(ctx, map, name, true, value);
}
