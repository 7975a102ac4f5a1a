// A fast 256-bit digest, to tell models apart and to notice damage. It is not cryptographic.
#ifndef FUSEC_DRIVER_DIGEST_H
#define FUSEC_DRIVER_DIGEST_H

#include <stddef.h>
#include <stdint.h>

enum { DIGEST_LANES = 4 };

typedef struct {
    uint64_t lanes[DIGEST_LANES];
} Digest;

// Each adds one item: "ab" and "c" differ from "a" and "bc".
void digest_bytes(Digest *digest, const void *bytes, size_t size);
void digest_string(Digest *digest, const char *string);
void digest_integer(Digest *digest, int64_t value);

#endif
