// Tiles a contraction of bytes for a processor whose dot product adds all its lanes to one scalar.
// The lanes then run along the sum, where the data lies side by side already, so no copy is needed:
//
//   for k in 0, 16, 32 ...:
//       total0 += dot_lanes(x[i, k..k+16], w[j, k..k+16])
//       total1 += dot_lanes(x[i, k..k+16], w[j + 1, k..k+16])
#include "ir/expr/affine.h"
#include "ir/target/instruction.h"
#include "passes/schedule/choices.h"

enum { MOST_TOTALS = 4 }; // more would leave no registers for the factors and their addresses
enum { FEWEST_TERMS = 4 };

// Code takes flash, and repays it only as often as its weights are used.
enum { MOST_STEPS = 4, MOST_STEPS_OF_MANY_ROWS = 8 };

int terms_in_step(const Tile *tile, int64_t left) {
    int terms = tile->depth;
    while (terms > left)
        terms /= 2;
    return terms < FEWEST_TERMS ? 1 : terms;
}

// The read that `factor` widens, if its type is i8 or `wider`.
static Expr *codes_behind(const Expr *factor, Type wider) {
    Expr *read = factor->op == OP_CAST && factor->type == TYPE_I32 ? factor->operands[0] : NULL;
    bool is_code = read && read->op == OP_READ && (read->type == TYPE_I8 || read->type == wider);
    return is_code && is_integer(read->operands[1], 1) ? read : NULL;
}

static bool has_stride_of_one(Ctx *ctx, const Expr *read, Expr *index) {
    Expr *stride = stride_of(ctx, read->operands[0], index);
    return stride && is_integer(stride, 1);
}

// Windows that overlap would share reads from steps far apart, for which there are no registers.
static Expr *choose_row(Ctx *ctx, const Nest *nest, Expr *data, Expr *weights) {
    Exprs rows = indices_not_in(ctx, &nest->outer, weights);
    for (int i = rows.count - 1; i >= 0; i--)
        if (typical_stride(ctx, data->operands[0], rows.items[i]) > last_of(&nest->inner)->range.hi)
            return rows.items[i];
    return last_of(&rows);
}

// A divisor, so that all panels have one width.
static int count_columns(const Expr *column, int most) {
    while ((column->range.hi + 1) % most)
        most--;
    return most;
}

static int count_steps_in_round(const Tile *tile, int64_t terms) {
    int most = tile->rows > 1 ? MOST_STEPS_OF_MANY_ROWS : MOST_STEPS;
    int64_t steps = terms / tile->depth;
    return steps ? (int)(steps / ((steps + most - 1) / most)) : 1;
}

bool choose_lane_dot_tile(const Site *site, const Nest *nest, Tile *tile) {
    Ctx *ctx = site->ctx;
    int depth = lanes_of_dot(site->target);
    if (!depth || nest->term == NULL || nest->term->op != OP_MUL || !nest->factors.count)
        return false;
    Expr *data = codes_behind(nest->term->operands[0], TYPE_I16), *run = last_of(&nest->inner);
    Expr *weights = codes_behind(nest->term->operands[1], TYPE_I8);
    depth /= data ? type_size(data->type) : 1;
    if (depth < FEWEST_TERMS || !data || !weights || !run ||
        when_packable(site, nest, weights) != PACK_WHEN_COMPILED ||
        when_packable(site, nest, data) != PACK_NEVER || !mentions(ctx, weights, run) ||
        run->range.hi + 1 < FEWEST_TERMS || !has_stride_of_one(ctx, data, run))
        return false;
    Exprs own = indices_in(ctx, &nest->outer, weights), columns = indices_not_in(ctx, &own, data);
    Expr *column = last_of(&columns), *row = choose_row(ctx, nest, data, weights);
    if (!column || !stride_of(ctx, weights->operands[0], column))
        return false;

    // The results of a row make a vector, if they can. Otherwise a square shares the most.
    bool fills_vector = count_columns(column, MOST_TOTALS) == MOST_TOTALS &&
                        lanes_across(site, nest, column) == MOST_TOTALS;
    int width = count_columns(column, row && !fills_vector ? MOST_TOTALS / 2 : MOST_TOTALS);
    *tile = (Tile){.lane = column, .lanes = fills_vector ? width : 1, .depth = depth};
    tile->vectors = width / tile->lanes;
    tile->rows = row && row->range.hi > 0 ? MOST_TOTALS / width : 1;
    tile->row = tile->rows > 1 ? row : NULL;
    tile->steps_in_round = count_steps_in_round(tile, run->range.hi + 1);
    return true;
}
