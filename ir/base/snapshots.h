// A loaded model's own copies of its files, which nothing outside the process can change. A large
// one is a mapped file with no name, so it takes memory only while it is being read.
#ifndef FUSEC_IR_BASE_SNAPSHOTS_H
#define FUSEC_IR_BASE_SNAPSHOTS_H

#include "ir/base/files.h"

typedef struct {
    const char *path;
    Bytes bytes;
} Snapshot;

// They last as long as the context that made them.
typedef struct Snapshots {
    LIST(Snapshot *) files; // oldest first
    Map by_path;
    LIST(Bytes *) decoded; // what a reader has made of them
    LIST(Bytes *) mapped;  // those of either kind that are on the disk
} Snapshots;

// Each adds a copy: of some bytes, or of an open regular file.
Bytes snapshot_bytes(Ctx *ctx, Snapshots *snapshots, const char *path, Bytes bytes);
Bytes snapshot_file(Ctx *ctx, Snapshots *snapshots, const char *path, const OpenFile *file);

// Adds one that outlasts `snapshots`, with no copy.
Bytes share_snapshot(Ctx *ctx, Snapshots *snapshots, const Snapshot *snapshot);

// The newest of that path, however it is spelt. NULL if there is none, or if `snapshots` is NULL.
const Snapshot *find_snapshot(Ctx *ctx, const Snapshots *snapshots, const char *path);

// As allocate_data, for the weights that a reader decodes. If the context takes snapshots, large
// ones go to the disk at `finish_snapshots`, and cannot be written after that.
void *allocate_decoded(Ctx *ctx, size_t bytes);
void finish_snapshots(Ctx *ctx);
bool is_decoded(const Snapshots *snapshots, const void *data);

// Frees the memory that reading them has taken. It is safe at any time, and they stay readable.
void drop_snapshot_pages(const Snapshots *snapshots);

#endif
