#include "ir/base/digest.h"

#include "ir/base/text.h"

#include <inttypes.h>
#include <string.h>

// Compiled in, so that the library and the wheel need no further shared object.
#define XXH_INLINE_ALL
#include <xxhash.h>

static Digest digest_of(const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (Digest){hash.high64, hash.low64};
}

void digest_bytes(Digest *digest, const void *bytes, size_t size) {
    Digest chain[] = {*digest, digest_of(bytes, size)};
    *digest = digest_of(chain, sizeof chain);
}

void digest_string(Digest *digest, const char *string) {
    digest_bytes(digest, string, strlen(string));
}

void digest_integer(Digest *digest, int64_t value) {
    digest_bytes(digest, &value, sizeof value);
}

const char *digest_text(Ctx *ctx, Digest digest) {
    return format_string(ctx, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
}
