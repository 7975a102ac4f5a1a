// How many rows a group of nests takes at a time, and whether those stay in the cache.
#ifndef FUSEC_PASSES_GRAPH_ROW_BLOCKS_H
#define FUSEC_PASSES_GRAPH_ROW_BLOCKS_H

#include "ir/graph/graph.h"
#include "ir/target/machine.h"

typedef struct {
    int depth;     // how many loops are shared
    int64_t rows;  // of the last, in one block
    int64_t bytes; // of all the values, in one block
} Blocking;

bool is_worth_keeping_close(Ctx *ctx, const Machine *machine, const Node *source,
                            const Node *reader);

// Shares only as many of the first `depth` loops as it takes for a block's values to fit the cache.
Blocking choose_blocking(Ctx *ctx, const Machine *machine, const Nodes *members, int depth);

// Whether a block of one row is still larger than blocks are meant to be.
bool has_overlong_rows(const Machine *machine, const Nodes *members, Blocking blocking);

bool fits_cache(Ctx *ctx, const Machine *machine, const Nodes *members, Blocking blocking);

#endif
