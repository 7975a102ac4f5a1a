// The state comes from main memory at each call, in panels too short for the processor to foresee.
// So the first tile that meets some panels fetches those of the next tile, step for step.
#include "ir/graph/state.h"
#include "passes/lower/tiles.h"

static Expr *is_first_visit(const Cursor *cursor, Expr *read) {
    Ctx *ctx = cursor->ctx;
    Expr *earlier = integer(ctx, 0);
    FOR_EACH (Expr, index, cursor->schedule->levels)
        if (!mentions(ctx, read, index))
            earlier = add(ctx, earlier, cursor->starts[index_at]);
    return binary(ctx, OP_EQ, earlier, integer(ctx, 0));
}

void prefetch_state(const Cursor *cursor, Block *block) {
    Ctx *ctx = cursor->ctx;
    Expr *read = cursor->schedule->state_read, *zero = integer(ctx, 0);
    int64_t width = (int64_t)cursor->vectors.size * cursor->schedule->tile.lanes;
    width = (width + STATE_PANEL - 1) / STATE_PANEL * STATE_PANEL;
    for (int64_t across = 0; across < width; across += STATE_PANEL) {
        Expr *here = at_cursor(cursor, read->operands[0], zero, integer(ctx, across));
        Expr *next = at_cursor(cursor, read->operands[0], zero, integer(ctx, across + width));
        Expr *ahead = choose(ctx, is_first_visit(cursor, read), subtract(ctx, next, here), zero);
        add_statement(ctx, block, STMT_PREFETCH,
                      read_lanes(ctx, read->buffer, add(ctx, here, ahead), 1, integer(ctx, 1), 1),
                      NULL);
    }
}
