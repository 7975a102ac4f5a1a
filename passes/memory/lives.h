// When each temporary of a program is in use. Private to passes/memory/.
#ifndef FUSEC_PASSES_MEMORY_LIVES_H
#define FUSEC_PASSES_MEMORY_LIVES_H

#include "ir/loops/program.h"
#include "passes/memory/occupancy.h"

typedef struct Life {
    const Buffer *buffer;
    int first, last;    // in the statements of the entry function
    int64_t bytes;      // that the plan is made for
    Expr *size;         // in bytes, at run time
    struct Life *host;  // the buffer whose room it takes over
    int64_t shift;      // of its own start, within that room or its own
    int64_t lowest;     // of the shifts in its room, which starts there
    Reservations parts; // of a room that is taken over: what each tensor uses of it, by its shift
    bool is_seen, is_carried, is_overlapped;

    int64_t offset;
    bool has_slot;
    int slot;
} Life;

typedef LIST(Life *) Lives;

typedef struct {
    Life *lives;      // by the index of the temporary
    Block statements; // in the order of the text; a loop stands at its end too
} Timeline;

// The lives come with their sizes, and leave with their times and hosts. `reuses` holds the Reuses
// of each call, by its `buffers`.
Timeline trace_lives(Ctx *ctx, const Program *program, Life *lives, const Map *reuses,
                     bool may_overlap);

int64_t offset_of(const Timeline *timeline, const Buffer *buffer); // once its owner has one

// The life that owns the room of `buffer`.
Life *owner_of(const Timeline *timeline, const Buffer *buffer);

Buffers buffers_used_by(Ctx *ctx, const Stmt *stmt); // itself, and not its body

// places.c: makes the plan follow the sizes of a call.
void place_at_run_time(Ctx *ctx, Program *program, Lives lives, int statement_count);

#endif
