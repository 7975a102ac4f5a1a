// The disk cache as a folder of entries, each a list of records under a key. An entry appears
// whole or not at all and never changes, so processes need no lock.
#ifndef FUSEC_DRIVER_VARIANTS_CACHE_FOLDER_H
#define FUSEC_DRIVER_VARIANTS_CACHE_FOLDER_H

#include "ir/base/digest.h"
#include "ir/base/files.h"

typedef LIST(Bytes) Records;

typedef struct {
    const char *folder;
    int64_t most_bytes;
    Digest key;
    bool is_default; // the folder is fusec's own, and not one that the user chose
} CacheSlot;

typedef struct {
    const OpenFile *file;
    Digest key;
    size_t start, end; // of the current record
    Digest checksum;
} CacheReader;

bool has_cache_entry(Ctx *ctx, const CacheSlot *slot);

// Each fails if the entry is damaged. It stays open until the innermost `protect` ends.
CacheReader open_cache_entry(Ctx *ctx, const CacheSlot *slot);
size_t next_record(Ctx *ctx, CacheReader *reader); // returns its size
void read_record(Ctx *ctx, const CacheReader *reader, void *destination);

// Makes room by removing the entries that were used longest ago.
void write_cache_entry(Ctx *ctx, const CacheSlot *slot, const Records *records);

#endif
