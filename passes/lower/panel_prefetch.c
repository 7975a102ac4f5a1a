// Fetches packed weights before a tile needs them. Each of the tiles that meet a panel fetches an
// equal share of the next one, so that memory is busy all the time, and never in a rush.
#include "passes/lower/tiles.h"

static int64_t panel_width(const Cursor *cursor) {
    return (int64_t)cursor->schedule->tile.vectors * cursor->schedule->tile.lanes;
}

static Expr *divide_up(Ctx *ctx, int64_t amount, Expr *parts) {
    return offset_by(ctx, binary(ctx, OP_DIV, integer(ctx, amount - 1), parts), 1);
}

// It keeps a formula of run-time sizes out of the steps' addresses.
static Expr *as_local(Ctx *ctx, const char *name, Expr *value, Block *block) {
    if (is_constant(value))
        return value;
    Expr *local = new_local(ctx, name, value);
    add_statement(ctx, block, STMT_ASSIGN, local, value);
    return local;
}

void plan_prefetch(Cursor *cursor, Block *block) {
    Ctx *ctx = cursor->ctx;
    int64_t width = panel_width(cursor), steps = most_rounds(&cursor->schedule->nest->inner);
    Expr *pace = divide_up(ctx, width, maximum(ctx, cursor->visits, integer(ctx, 1)));
    cursor->fetch_pace = as_local(ctx, "pace", pace, block);
    // Late tiles repeat the last share, and so do not run on into later panels.
    Expr *fetched = minimum(ctx, multiply(ctx, cursor->visit, cursor->fetch_pace),
                            subtract(ctx, integer(ctx, width), cursor->fetch_pace));
    cursor->fetch_start = as_local(ctx, "share", scale_by(ctx, fetched, steps), block);
}

void prefetch_panel(const Cursor *cursor, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Exprs *inner = &cursor->schedule->nest->inner;
    Expr *weights = cursor->schedule->streamed, *zero = integer(ctx, 0);
    Expr *panel = weights->operands[0], *step = zero;
    FOR_EACH (Expr, index, *inner) {
        panel = substitute(ctx, panel, &index, &zero, 1);
        step = add(ctx, scale_by(ctx, step, index->range.hi + 1), index);
    }
    // The last stands for its own successor: a hint at unmapped memory walks the page tables.
    int64_t size = most_rounds(inner) * panel_width(cursor);
    Expr *next_panel =
        minimum(ctx, offset_by(ctx, panel, size), integer(ctx, weights->buffer->count - size));
    Expr *share = add(ctx, next_panel, cursor->fetch_start);
    Expr *first =
        at_cursor(cursor, add(ctx, share, multiply(ctx, step, cursor->fetch_pace)), zero, zero);

    int64_t line = LINE_BYTES / type_size(weights->type); // in elements
    int64_t pace = is_constant(cursor->fetch_pace) ? cursor->fetch_pace->value.i : line;
    for (int64_t at = 0; at < pace; at += line) {
        Expr *place = offset_by(ctx, first, at);
        add_statement(ctx, block, STMT_PREFETCH,
                      read_lanes(ctx, weights->buffer, place, 1, integer(ctx, 1), 1), NULL);
    }
}
