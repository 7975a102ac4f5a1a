// In the library, a buffer whose size depends on data gets its memory while the program runs:
//
//   n = count[0]                        n = count[0]
//   map(y, x, n)          becomes       reserve for y 4n bytes
//                                       map(y, x, n)
#ifndef FUSEC_PASSES_MEMORY_RESERVE_H
#define FUSEC_PASSES_MEMORY_RESERVE_H

#include "ir/loops/program.h"

// `count` is in elements, and `label` says who needs them.
void add_reserve(Ctx *ctx, Block *block, Buffer *buffer, Expr *count, const char *label);

// For all but the buffers that grow, whose writers say how far.
Block reserve_before_use(Ctx *ctx, const Block *entry);

#endif
