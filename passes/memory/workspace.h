// Plans the workspace: in turn, each buffer goes at the lowest offset that is free for its
// whole life. A kernel that is the last to read a buffer may write its result over it.
#ifndef FUSEC_PASSES_MEMORY_WORKSPACE_H
#define FUSEC_PASSES_MEMORY_WORKSPACE_H

#include "ir/loops/program.h"

int64_t aligned_size(int64_t bytes);

typedef struct {
    const Map *reuses;    // the Reuses of each call, by its `buffers`
    const int64_t *limit; // in bytes, or NULL
    bool has_bounds;      // the user's, and not ones that only keep the arithmetic from overflowing
    bool may_overlap;     // see overlap.h
} MemoryOptions;

void plan_workspace(Ctx *ctx, Program *program, const MemoryOptions *options);

#endif
