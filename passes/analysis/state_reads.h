// Nests that use a state which is kept in panels; see ir/graph/state.h.
#ifndef FUSEC_PASSES_ANALYSIS_STATE_READS_H
#define FUSEC_PASSES_ANALYSIS_STATE_READS_H

#include "passes/analysis/nest.h"

// A product with the state often has one row, whatever it was scheduled for. Then only a fixed loop
// that meets the same elements again, as over a group of heads, can share one pass over the memory.
// This gives that loop's index, or NULL.
Expr *find_sharer_of_state(Ctx *ctx, const Nest *nest);

// The read in the term of a flat nest whose panels run across `lane`, or NULL.
Expr *find_panels_across(Ctx *ctx, const Nest *flat, Expr *lane);

// No vector crosses the edge of a panel, so to choose a tile, each may count as endless.
const Nest *as_if_one_panel(Ctx *ctx, const Nest *flat);

#endif
