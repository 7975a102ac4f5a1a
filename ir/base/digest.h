// XXH3-128, to tell models and constants apart and to notice damage. It is not cryptographic.
#ifndef FUSEC_IR_BASE_DIGEST_H
#define FUSEC_IR_BASE_DIGEST_H

#include "ir/base/context.h"

typedef struct {
    uint64_t high, low;
} Digest;

// Each adds one item: "ab" and "c" differ from "a" and "bc".
void digest_bytes(Digest *digest, const void *bytes, size_t size);
void digest_string(Digest *digest, const char *string);
void digest_integer(Digest *digest, int64_t value);

const char *digest_text(Ctx *ctx, Digest digest); // in hexadecimal

#endif
