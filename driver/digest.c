// Four independent lanes keep up with memory; they are stirred together after each item.
#include "driver/digest.h"

#include <string.h>

// Both multiplications matter: with one, flipped sign bits in nearby floats could cancel.
static inline uint64_t absorb(uint64_t lane, uint64_t word) {
    lane += word * UINT64_C(0xbf58476d1ce4e5b9);
    return (lane << 29 | lane >> 35) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t word_at(const char *block, size_t lane) {
    uint64_t word;
    memcpy(&word, block + lane * sizeof word, sizeof word);
    return word;
}

static inline Digest absorb_block(Digest digest, const char *block) {
    return (Digest){
        {absorb(digest.lanes[0], word_at(block, 0)), absorb(digest.lanes[1], word_at(block, 1)),
         absorb(digest.lanes[2], word_at(block, 2)), absorb(digest.lanes[3], word_at(block, 3))}};
}

void digest_bytes(Digest *digest, const void *bytes, size_t size) {
    Digest state = *digest;
    const char *next = bytes;
    size_t left = size;
    for (; left >= sizeof state; left -= sizeof state, next += sizeof state)
        state = absorb_block(state, next);
    char last[sizeof state] = {0};
    if (left)
        memcpy(last, next, left);
    state = absorb_block(state, last);
    for (int step = 0; step < 2 * DIGEST_LANES; step++) {
        uint64_t *lane = &state.lanes[(step + 1) % DIGEST_LANES];
        *lane = absorb(*lane, state.lanes[step % DIGEST_LANES] + size + 1);
    }
    *digest = state;
}

void digest_string(Digest *digest, const char *string) {
    digest_bytes(digest, string, strlen(string));
}

void digest_integer(Digest *digest, int64_t value) {
    digest_bytes(digest, &value, sizeof value);
}
