// One tile of a scheduled nest, as loops.c hands it to the files that write it.
#ifndef FUSEC_PASSES_LOWER_TILES_H
#define FUSEC_PASSES_LOWER_TILES_H

#include "ir/base/limits.h"
#include "passes/lower/lowering.h"

// Where the loops that are open have got to.
typedef struct {
    Ctx *ctx;
    const Lowering *lowering;
    Draft *draft;
    const Schedule *schedule;
    Expr *starts[2 * MAX_RANK]; // of each level
    Segment rows, vectors;      // at their current step; at an edge they are less than the tile's
    Expr *visit;                // how many tiles have met the current panel before this one
    Expr *visits;               // and how many will in all
    Expr *fetch_start, *fetch_pace; // in elements: where in the next panel it fetches, and how fast
    Buffer *results; // where the tile's results wait to be stored by columns; or NULL
} Cursor;

// `expr` for one row of the tile. Unless `across` is NULL, the lanes' index is that far past the
// tile's start.
Expr *at_cursor(const Cursor *cursor, Expr *expr, Expr *row, Expr *across);

// tiles.c
void emit_tile(Cursor *cursor, Block *block);
void emit_wide_panel(const Cursor *outer, Block *block);
// `total` is NULL for a nest with no reduction.
void emit_store(const Cursor *cursor, Expr *row, int vector, Expr *total, Block *block);
Buffer *new_stack_array(const Cursor *cursor, Type type, int64_t count);

// lane_dots.c
void emit_lane_dots(const Cursor *cursor, Block *block);

// panel_prefetch.c: before the tile's steps, and in each of them.
void plan_prefetch(Cursor *cursor, Block *block);
void prefetch_panel(const Cursor *cursor, Block *block);

// state_prefetch.c: in each step.
void prefetch_state(const Cursor *cursor, Block *block);

#endif
