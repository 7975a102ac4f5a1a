// With open sizes, the plan gives only an order: which buffer lies on which. Each then starts where
// the highest of those under it ends, at the sizes of the call. If c lies on a and b,
//
//   place_c = max(place_a + 256n, place_b + 64)
#include "passes/memory/lives.h"

#include <stdlib.h>

enum { DEEPEST_PLACE = 16 };

static int lowest_first(const void *a, const void *b) {
    const Life *x = *(Life *const *)a, *y = *(Life *const *)b;
    if (x->offset != y->offset)
        return x->offset < y->offset ? -1 : 1;
    return (x > y) - (x < y);
}

typedef struct {
    Ctx *ctx;
    Program *program;
    Map slots; // of each place, by its formula
} Placer;

static int slot_for(Placer *placer, Expr *place) {
    Ctx *ctx = placer->ctx;
    Exprs *places = &placer->program->places;
    int *slot = map_get(&placer->slots, place);
    if (!slot) {
        map_put(ctx, &placer->slots, place, slot = COPY_ARRAY(ctx, int, &places->count, 1));
        Var var = {.name = "place", .is_given = true, .definition = place};
        PUSH(ctx, *places, new_size(ctx, var, place->range));
    }
    return *slot;
}

static Expr *symbol_for(Placer *placer, Expr *place) {
    int slot = slot_for(placer, place);
    return placer->program->places.items[slot];
}

// `ends` holds, for each statement, the end of the highest buffer that is live there.
static Expr *highest_end(Placer *placer, Expr *const *ends, int first, int last) {
    Ctx *ctx = placer->ctx;
    Expr *highest = integer(ctx, 0);
    Map seen = {0};
    for (int at = first; at <= last; at++) {
        if (!ends[at] || map_get(&seen, ends[at]))
            continue;
        map_put(ctx, &seen, ends[at], ends[at]);
        highest = maximum(ctx, highest, ends[at]);
        if (highest->depth > DEEPEST_PLACE)
            highest = symbol_for(placer, highest);
    }
    return highest;
}

void place_at_run_time(Ctx *ctx, Program *program, Lives lives, int statement_count) {
    Placer placer = {ctx, program, {0}};
    Expr **ends = NEW_ARRAY(ctx, Expr *, statement_count + 1);
    qsort(lives.items, (size_t)lives.count, sizeof(Life *), lowest_first);
    FOR_EACH (Life, life, lives) {
        Expr *place = highest_end(&placer, ends, life->first, life->last);
        life->has_slot = !is_constant(place);
        if (life->has_slot) {
            life->slot = slot_for(&placer, place);
            place = program->places.items[life->slot];
        } else {
            life->offset = place->value.i;
        }
        Expr *end = add(ctx, place, life->size);
        for (int at = life->first; at <= life->last; at++)
            ends[at] = end;
    }
    program->workspace_size = highest_end(&placer, ends, 0, statement_count);
}
