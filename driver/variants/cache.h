// What the disk cache keeps of a variant, and under which key. Trouble with it is never an error.
#ifndef FUSEC_DRIVER_VARIANTS_CACHE_H
#define FUSEC_DRIVER_VARIANTS_CACHE_H

#include "driver/variants/cache_folder.h"
#include "driver/variants/variant.h"

// Of fusec's own sources, from the build.
extern const char source_digest[];

// Where the job's code belongs, given the digest of its model. NULL if the cache is off.
CacheSlot *find_cache_slot(const Job *job, Digest model);

// Fills in the signature, the constants and the object code of `variant`, from an entry that takes
// the call. If there is none, `slot` is left where a new one belongs.
bool load_cached_code(Ctx *ctx, CacheSlot *slot, const VariantOrder *order, Variant *variant,
                      Bytes *object);
void store_cached_code(Ctx *ctx, const CacheSlot *slot, const Program *program,
                       const Variant *variant, Bytes object);

#endif
