// Writes a tile whose totals are scalars, and whose steps each take a vector of terms; see
// passes/schedule/lane_dots.c.
#include "passes/lower/tiles.h"

typedef struct {
    const Cursor *cursor;
    Expr **totals; // by row, and then by column
    int rows, columns;
} LaneDots;

// Where a factor's terms start, from the nth of the last inner index on.
static Expr *start_of_terms(const Cursor *cursor, const Expr *factor, Expr *n, int row) {
    Ctx *ctx = cursor->ctx;
    Expr *run = last_of(&cursor->schedule->nest->inner);
    Expr *offset = substitute(ctx, factor->operands[0]->operands[0], &run, &n, 1);
    return at_cursor(cursor, offset, integer(ctx, row), integer(ctx, 0));
}

// Fewer than a whole step are widened, to fill the same vector.
static Expr *read_terms(const Cursor *cursor, const Expr *factor, Expr *offset, int terms) {
    Ctx *ctx = cursor->ctx;
    const Expr *data = cursor->schedule->nest->term->operands[0]->operands[0];
    int size = cursor->schedule->tile.depth * type_size(data->type) / terms;
    Expr *bytes =
        read_lanes(ctx, factor->operands[0]->buffer, offset, 1, integer(ctx, terms), terms);
    return cast(ctx, size == 1 ? TYPE_I8 : size == 2 ? TYPE_I16 : TYPE_I32, bytes);
}

static void emit_dot_step(const LaneDots *dots, Expr *n, int terms, Block *block) {
    const Cursor *cursor = dots->cursor;
    Ctx *ctx = cursor->ctx;
    Expr *const *factors = cursor->schedule->nest->term->operands;
    Expr *panel = start_of_terms(cursor, factors[1], n, 0);
    for (int row = 0; row < dots->rows; row++) {
        Expr *a = read_terms(cursor, factors[0], start_of_terms(cursor, factors[0], n, row), terms);
        for (int column = 0; column < dots->columns; column++) {
            Expr *total = dots->totals[row * dots->columns + column];
            Expr *b = read_terms(cursor, factors[1], offset_by(ctx, panel, (int64_t)column * terms),
                                 terms);
            add_statement(ctx, block, STMT_ASSIGN, total,
                          terms == 1 ? add(ctx, total, multiply(ctx, a, b))
                                     : dot_lanes(ctx, a, b, total));
        }
    }
}

static void emit_run(const LaneDots *dots, int64_t length, Block *block) {
    Ctx *ctx = dots->cursor->ctx;
    const Tile *tile = &dots->cursor->schedule->tile;
    int64_t per_round = (int64_t)tile->steps_in_round * tile->depth;
    if (length >= per_round) {
        Expr *round = new_index(ctx, "k", integer(ctx, length / per_round));
        Block *body = add_loop(ctx, block, round, false);
        for (int64_t n = 0; n < per_round; n += tile->depth)
            emit_dot_step(dots, offset_by(ctx, scale_by(ctx, round, per_round), n), tile->depth,
                          body);
    }
    for (int64_t n = length / per_round * per_round; n < length;) {
        int terms = terms_in_step(tile, length - n);
        emit_dot_step(dots, integer(ctx, n), terms, block);
        n += terms;
    }
}

// By way of the stack.
static Expr *join_totals(const Cursor *cursor, Expr *const *totals, int lanes, Block *block) {
    Ctx *ctx = cursor->ctx;
    if (lanes == 1)
        return totals[0];
    Buffer *parked = new_stack_array(cursor, TYPE_I32, lanes);
    for (int lane = 0; lane < lanes; lane++)
        add_statement(ctx, block, STMT_STORE,
                      read_lanes(ctx, parked, integer(ctx, lane), 1, integer(ctx, 1), 1),
                      totals[lane]);
    return read_lanes(ctx, parked, integer(ctx, 0), 1, integer(ctx, lanes), lanes);
}

void emit_lane_dots(const Cursor *cursor, Block *block) {
    Ctx *ctx = cursor->ctx;
    const Tile *tile = &cursor->schedule->tile;
    const Exprs *inner = &cursor->schedule->nest->inner;
    LaneDots dots = {cursor, .rows = cursor->rows.size, .columns = tile->vectors * tile->lanes};
    dots.totals = NEW_ARRAY(ctx, Expr *, dots.rows * dots.columns);
    for (int i = 0; i < dots.rows * dots.columns; i++) {
        dots.totals[i] = new_variable(ctx, "total", TYPE_I32, 1);
        add_statement(ctx, block, STMT_ASSIGN, dots.totals[i], number(ctx, TYPE_I32, 0));
    }
    Block *body = block;
    for (int i = 0; i < inner->count - 1; i++)
        body = add_loop(ctx, body, inner->items[i], false);
    emit_run(&dots, last_of(inner)->range.hi + 1, body);
    for (int vector = 0; vector < tile->vectors; vector++) {
        for (int row = 0; row < dots.rows; row++) {
            int first = row * dots.columns + vector * tile->lanes;
            emit_store(cursor, integer(ctx, row), vector,
                       join_totals(cursor, &dots.totals[first], tile->lanes, block), block);
        }
    }
}
