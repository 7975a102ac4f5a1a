// Fetches packed weights before a tile needs them. The first tiles that meet a panel each fetch
// their share of the next one. Weights that are used once are fetched just ahead of their use.
#include "passes/lower/tiles.h"

enum { NEAR_LINES = 32 };

void prefetch_panel(const Cursor *cursor, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Schedule *schedule = cursor->schedule;
    const Exprs *inner = &schedule->nest->inner;
    Expr *weights = schedule->streamed, *zero = integer(ctx, 0);
    int64_t line = LINE_BYTES / type_size(weights->type); // in elements
    int64_t width = (int64_t)schedule->tile.vectors * schedule->tile.lanes;
    int64_t lines_per_step = (width + line - 1) / line;
    int64_t share = (lines_per_step + cursor->visits - 1) / cursor->visits; // of lines, in a step

    Expr *here = weights->operands[0], *panel = here;
    Expr *step = minimum(ctx, cursor->visit, integer(ctx, (lines_per_step - 1) / share));
    FOR_EACH (Expr, index, *inner) {
        panel = substitute(ctx, panel, &index, &zero, 1);
        step = add(ctx, scale_by(ctx, step, index->range.hi + 1), index);
    }
    Expr *next_panel = offset_by(ctx, panel, most_rounds(inner) * width);
    Expr *first = add(ctx, next_panel, scale_by(ctx, step, share * line));
    if (cursor->visits == 1)
        first = offset_by(ctx, here, NEAR_LINES * line);
    first = at_cursor(cursor, first, zero, zero);
    for (int64_t i = 0; i < share; i++) {
        Expr *place = offset_by(ctx, first, i * line);
        add_statement(ctx, block, STMT_PREFETCH,
                      read_lanes(ctx, weights->buffer, place, 1, integer(ctx, 1), 1), NULL);
    }
}
