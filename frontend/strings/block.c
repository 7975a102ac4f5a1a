#include "frontend/strings/block.h"

#include "ir/base/limits.h"

#include <string.h>

static const char too_large[] = "the strings and their offsets are past the limit of 2 GiB";

size_t offsets_bytes(int64_t count) {
    return (size_t)(count + 1) * sizeof(int64_t);
}

size_t block_bytes(const void *block, int64_t count) {
    return offsets_bytes(count) + (size_t)((const int64_t *)block)[count];
}

Bytes string_at(const Array *array, int64_t index) {
    const int64_t *offsets = array->data;
    const uint8_t *bytes = (const uint8_t *)array->data + offsets_bytes(array_count(array));
    return (Bytes){bytes + offsets[index], (size_t)(offsets[index + 1] - offsets[index])};
}

void set_strings(Ctx *ctx, Array *array, const Bytes *strings) {
    int64_t count = array_count(array);
    size_t size = offsets_bytes(count);
    for (int64_t i = 0; i < count; i++)
        size += strings[i].size;
    if (size > MAX_STRING_BLOCK_BYTES)
        fail(ctx, too_large);
    int64_t *offsets = allocate(ctx, size / sizeof *offsets + 1, sizeof *offsets);
    uint8_t *bytes = (uint8_t *)(offsets + count + 1);
    for (int64_t i = 0; i < count; i++) {
        if (strings[i].size)
            memcpy(bytes + offsets[i], strings[i].data, strings[i].size);
        offsets[i + 1] = offsets[i] + (int64_t)strings[i].size;
    }
    array->data = offsets;
}

const char *fault_of_block(Bytes room, int64_t count) {
    const int64_t *offsets = (const void *)room.data;
    if (!offsets || room.size / sizeof *offsets <= (size_t)count)
        return "it is too short for an offset of each string, and one of the end";
    bool rises = offsets[0] == 0;
    for (int64_t i = 0; i < count; i++)
        rises &= offsets[i] <= offsets[i + 1];
    if (!rises)
        return "the offsets of its strings must start at 0, and never fall";
    if ((size_t)offsets[count] > room.size - offsets_bytes(count))
        return "its last offset lies beyond its bytes";
    return block_bytes(offsets, count) > MAX_STRING_BLOCK_BYTES ? too_large : NULL;
}
