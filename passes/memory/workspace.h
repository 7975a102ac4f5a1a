// Plans the workspace: in turn, each buffer goes at the lowest offset that is free for its
// whole life. A kernel that is the last to read a buffer may write its result over it.
#ifndef FUSEC_PASSES_MEMORY_WORKSPACE_H
#define FUSEC_PASSES_MEMORY_WORKSPACE_H

#include "ir/loops/program.h"

int64_t aligned_size(int64_t bytes);

// `reuses` holds the Reuses of each call, by its `buffers`. `limit` is in bytes, or NULL.
void plan_workspace(Ctx *ctx, Program *program, const Map *reuses, const int64_t *limit);

#endif
