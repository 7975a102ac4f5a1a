// A copy that changes the order of axes cannot have both its reads and its stores side by side
// across the lanes. Its tile has rows that are neighbours on the other side, and shuffles them.
#include "ir/expr/affine.h"
#include "passes/schedule/choices.h"

enum { MOST_OPERATIONS = 8 }; // with more, moving the data is the lesser cost

static bool moves_by(Ctx *ctx, const Expr *place, Expr *index, int64_t distance) {
    Expr *stride = stride_of(ctx, place->operands[0], index);
    return stride && is_integer(stride, distance);
}

static bool has_room(const Expr *index, int64_t rounds) {
    return index->range.hi + 1 >= rounds;
}

Expr *find_row_to_zip(const Site *site, const Nest *nest, Expr *lane) {
    Ctx *ctx = site->ctx;
    Exprs reads = nest_reads(ctx, nest, OP_READ);
    FOR_EACH (Expr, read, reads) {
        if (type_size(read->type) != ZIPPED_BYTES || !stride_of(ctx, read->operands[0], lane) ||
            moves_by(ctx, read, lane, 0) || moves_by(ctx, read, lane, 1))
            continue;
        FOR_EACH (Expr, row, nest->outer)
            if (moves_by(ctx, read, row, 1) && has_room(row, ZIPPED_ROWS))
                return row;
    }
    return NULL;
}

// As where each pixel is repeated, or channels become pixels.
static bool stores_in_turn(Ctx *ctx, const Nest *nest, Expr *lane, Expr *row) {
    int64_t rows = row->range.hi + 1;
    if (!is_constant(extent_of(row)) || (rows != 2 && rows != ZIPPED_ROWS) ||
        type_size(nest->target->type) != ZIPPED_BYTES || !moves_by(ctx, nest->target, row, 1) ||
        !moves_by(ctx, nest->target, lane, rows))
        return false;
    Exprs reads = nest_reads(ctx, nest, OP_READ);
    FOR_EACH (Expr, read, reads)
        if (!moves_by(ctx, read, lane, 0) && !moves_by(ctx, read, lane, 1))
            return false;
    return true;
}

bool choose_shuffling_tile(const Site *site, const Nest *nest, Tile *tile) {
    int lanes = site->target->vector_bytes / ZIPPED_BYTES;
    if (nest->term || nest->unrolled.count || nest->outer.count < 2 || lanes < ZIPPED_ROWS ||
        count_operations(site->ctx, nest->value) > MOST_OPERATIONS)
        return false;
    Expr *last = last_of(&nest->outer), *before = nest->outer.items[nest->outer.count - 2];
    if (stores_in_turn(site->ctx, nest, before, last) && has_room(before, lanes)) {
        *tile = (Tile){before, last, lanes, 1, (int)last->range.hi + 1, .shuffles = true};
        return true;
    }
    Expr *row = has_room(last, lanes) ? find_row_to_zip(site, nest, last) : NULL;
    if (row) // two vectors, to write more of each line of the cache at once
        *tile = (Tile){
            last, row, lanes, has_room(last, 4 * lanes) ? 2 : 1, ZIPPED_ROWS, .shuffles = true};
    return row;
}
