// What the disk cache keeps of a variant, and under which key. Trouble with it is never an error.
#ifndef FUSEC_DRIVER_VARIANTS_CACHE_H
#define FUSEC_DRIVER_VARIANTS_CACHE_H

#include "driver/job.h"
#include "driver/variants/cache_folder.h"

typedef struct {
    Program *program; // when read back: its interface alone
    Bytes object;
} CachedCode;

// Of fusec's own sources, from the build.
extern const char source_digest[];

// Where the job's code belongs, given the digest of its model. NULL if the cache is off.
const CacheSlot *find_cache_slot(const Job *job, Digest model);

// The program is made in `home`, but the object and the constants' data in `ctx`.
bool load_cached_code(Ctx *ctx, Ctx *home, const CacheSlot *slot, CachedCode *code);
void store_cached_code(Ctx *ctx, const CacheSlot *slot, CachedCode code);

#endif
