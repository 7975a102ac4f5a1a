// Finds where a kernel's result may lie over its source, by the times of its reads and stores.
// A depthwise layer stores each row after its last use of the row in that place, so the two tensors
// may start together. A dense layer's result must keep a pixel or more out of the way.
#ifndef FUSEC_PASSES_MEMORY_OVERLAP_H
#define FUSEC_PASSES_MEMORY_OVERLAP_H

#include "ir/loops/program.h"

// `target` and `source` number the buffers of the call, which have one type and fixed sizes. Sets
// `shift` to the nearest aligned start for the target, in bytes from that of the source, at which
// nothing is overwritten before its last read. False if the two must lie apart.
bool find_overlap(Ctx *ctx, const Stmt *call, int target, int source, int64_t *shift);

#endif
