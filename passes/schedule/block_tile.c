// The tile of a block sum. A step has work enough to hide every latency, so even one row needs no
// more than two vectors. With one width for any number of rows, all of them share the packed
// weights.
#include "passes/schedule/choices.h"

enum { VECTORS = 2, MOST_ROWS = 8 };

// Beside a step's sums: the weights as loaded and as decoded, the data, and for integers a mask, a
// product and a vector of ones.
enum { REGISTERS_FOR_FLOATS = 2 * VECTORS + 1, REGISTERS_FOR_INTEGERS = 2 * VECTORS + 4 };

// The longest of the loops that move `own` and not `other`; NULL if there is none.
static Expr *longest_loop(Ctx *ctx, const Nest *nest, Expr *own, Expr *other) {
    Exprs moving = indices_in(ctx, &nest->outer, own);
    Exprs loops = indices_not_in(ctx, &moving, other);
    Expr *longest = NULL;
    FOR_EACH (Expr, index, loops)
        if (index->range.hi > 0 && (!longest || likely_extent(index) >= likely_extent(longest)))
            longest = index;
    return longest;
}

bool choose_block_tile(const Site *site, const Nest *nest, Tile *tile) {
    Ctx *ctx = site->ctx;
    if (!site->target->vector_bytes || !is_block_sum(nest->reduction, nest->term))
        return false;
    Expr *weights = nest->factors.items[0], *data = nest->factors.items[1];
    *tile = (Tile){.lane = longest_loop(ctx, nest, weights, data),
                   .row = longest_loop(ctx, nest, data, weights),
                   .vectors = VECTORS,
                   .rows = 1};
    int spare = is_float_type(data->type) ? REGISTERS_FOR_FLOATS : REGISTERS_FOR_INTEGERS;
    int rows = (site->target->registers - spare) / VECTORS;
    if (tile->row)
        tile->rows = rows < MOST_ROWS ? rows : MOST_ROWS;
    return tile->lane != NULL;
}
