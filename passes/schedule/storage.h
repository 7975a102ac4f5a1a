// Gives each stored tensor a flat buffer, and turns loads into reads of those:
//
//   x[i, j], of shape [4, 8]    becomes    buffer[8i + j]
#ifndef FUSEC_PASSES_SCHEDULE_STORAGE_H
#define FUSEC_PASSES_SCHEDULE_STORAGE_H

#include "ir/loops/program.h"
#include "passes/analysis/nest.h"

typedef struct {
    Ctx *ctx;
    const Target *target; // NULL for the evaluator
    int threads;
    Expr *part;           // which of the threads' parts a kernel is running
    Map buffers;          // of each node
    Map packed_tables;    // by the recipe of a constant; see packed_tables.h
    const Target *leader; // as in PassOptions
} Storage;

Buffer *new_buffer(Ctx *ctx, BufferKind kind, Type type, int64_t count, const char *name);
Buffer *new_dense_buffer(Ctx *ctx, BufferKind kind, Type type, const Exprs *shape,
                         const char *name);
int64_t likely_count(const Buffer *buffer);
Buffer *buffer_of(Storage *storage, Node *node);

// `expr`, or a product and a sum for a multiply-add that the target lacks.
Expr *without_fma(Ctx *ctx, const Target *target, Expr *expr);

// Each OP_LOAD becomes an OP_READ.
Expr *flatten(Storage *storage, Expr *expr);
Nest *flatten_nest(Storage *storage, const Nest *nest);
Block flatten_block(Storage *storage, const Block *block);

#endif
