// Lanes that lie apart in memory move one by one, unless straight-line code moves their neighbours
// too. Then whole vectors move, and shuffles sort them out:
//
//   x[i; by s], x[i + 1; by s], ... x[i + 3; by s]    four elements for each lane, zipped
//   y[i; by 2] = a, y[i + 1; by 2] = b                two vectors, woven
//   x[i; by 2]                                        two vectors, half of whose lanes are kept
#include "passes/lower/lowering.h"

#include <string.h>

static bool is_spaced(const Expr *place) {
    return place->op == OP_READ && place->value.i != 1 && place->lanes >= ZIPPED_ROWS &&
           is_integer(place->operands[1], place->lanes) && type_size(place->type) == ZIPPED_BYTES;
}

static Expr *moved_by(Ctx *ctx, const Expr *place, int distance) {
    return read_spaced(ctx, place->buffer, offset_by(ctx, place->operands[0], distance),
                       stride_of_lanes(ctx, place), place->operands[1], place->lanes);
}

// The four elements at `lane` of `read`, then those four lanes on, and so on for `lanes` in all.
static Expr *read_runs(Ctx *ctx, const Expr *read, int lane, int lanes) {
    if (lanes > ZIPPED_ROWS)
        return shuffle(ctx, SHUFFLE_JOIN, read_runs(ctx, read, lane, lanes / 2),
                       read_runs(ctx, read, lane + lanes / 2, lanes / 2));
    Expr *offset = add(ctx, read->operands[0], scale_by(ctx, stride_of_lanes(ctx, read), lane));
    return read_lanes(ctx, read->buffer, offset, 1, integer(ctx, ZIPPED_ROWS), ZIPPED_ROWS);
}

// Deals the vectors' lanes out in turn, as a perfect shuffle of cards does; `low` says how.
static void riffle(Ctx *ctx, Shuffle low, Expr **vectors, int count) {
    for (int round = 1; round < count; round *= 2) {
        Expr *given[ZIPPED_ROWS];
        memcpy(given, vectors, (size_t)count * sizeof(Expr *));
        for (int i = 0; i < count; i++)
            vectors[i] = shuffle(ctx, low + i % 2, given[i / 2], given[i / 2 + count / 2]);
    }
}

static void transpose_reads(Ctx *ctx, const Exprs *reads, Expr *first, Map *replacements) {
    Expr *rows[ZIPPED_ROWS], *vectors[ZIPPED_ROWS];
    for (int i = 0; i < ZIPPED_ROWS; i++) {
        rows[i] = moved_by(ctx, first, i);
        if (!has_expr(reads, rows[i]) || map_get(replacements, rows[i]))
            return;
    }
    for (int i = 0; i < ZIPPED_ROWS; i++)
        vectors[i] = read_runs(ctx, first, i, first->lanes);
    riffle(ctx, SHUFFLE_ZIP_LOW, vectors, ZIPPED_ROWS);
    for (int i = 0; i < ZIPPED_ROWS; i++)
        map_put(ctx, replacements, rows[i], vectors[i]);
}

static Expr *replace_read(Ctx *ctx, Expr *expr, void *replacements) {
    (void)ctx;
    Expr *replacement = expr->op == OP_READ ? map_get(replacements, expr) : NULL;
    return replacement ? replacement : expr;
}

static void zip_reads(Ctx *ctx, Block *stores) {
    Exprs values = {0}, reads = {0};
    Map replacements = {0};
    FOR_EACH (Stmt, store, *stores)
        PUSH(ctx, values, store->value);
    collect_in(ctx, &values, OP_READ, &reads);
    FOR_EACH (Expr, read, reads)
        if (is_spaced(read) && (read->value.i == 0 || read->value.i >= ZIPPED_ROWS - 1))
            transpose_reads(ctx, &reads, read, &replacements);
    if (replacements.count)
        *stores = rewrite_block(ctx, stores, USES_MEMORY, replace_read, &replacements);
}

// The stores are rows of one vector each. They are left alone unless they fill memory together.
static void weave_stores(Ctx *ctx, const Block *stores) {
    const Expr *first = stores->items[0]->target;
    int count = stores->count;
    if (!is_spaced(first) || first->value.i != count || (count != 2 && count != ZIPPED_ROWS))
        return;
    Expr *vectors[ZIPPED_ROWS];
    FOR_EACH (Stmt, store, *stores) {
        if (store->target != moved_by(ctx, first, store_at))
            return;
        vectors[store_at] = store->value;
    }
    riffle(ctx, SHUFFLE_WEAVE_LOW, vectors, count);
    FOR_EACH (Stmt, store, *stores) {
        Expr *offset = offset_by(ctx, first->operands[0], (int64_t)store_at * first->lanes);
        store->target = read_lanes(ctx, first->buffer, offset, 1, first->operands[1], first->lanes);
        store->value = vectors[store_at];
    }
}

void shuffle_stores(Ctx *ctx, Block stores, Block *block) {
    zip_reads(ctx, &stores);
    weave_stores(ctx, &stores);
    FOR_EACH (Stmt, store, stores)
        PUSH(ctx, *block, store);
}

// The second vector starts one early, so as to end on the last element.
static Expr *read_every_other(Ctx *ctx, Expr *read, void *state) {
    (void)state;
    if (read->op != OP_READ || read->value.i != 2 || read->lanes < ZIPPED_ROWS)
        return read;
    Expr *span = offset_by(ctx, scale_by(ctx, read->operands[1], 2), -1), *halves[2];
    for (int half = 0; half < 2; half++) {
        int start = half * (read->lanes - 1);
        Expr *count = clamp_index(ctx, offset_by(ctx, span, -start), integer(ctx, read->lanes + 1));
        halves[half] = read_lanes(ctx, read->buffer, offset_by(ctx, read->operands[0], start), 1,
                                  count, read->lanes);
    }
    return shuffle(ctx, SHUFFLE_ALTERNATE, halves[0], halves[1]);
}

void shuffle_alternate_reads(Ctx *ctx, const Block *block) {
    FOR_EACH (Stmt, stmt, *block) {
        if (stmt->value)
            stmt->value = rewrite(ctx, stmt->value, USES_MEMORY, read_every_other, NULL);
        shuffle_alternate_reads(ctx, &stmt->body);
        shuffle_alternate_reads(ctx, &stmt->otherwise);
    }
}
