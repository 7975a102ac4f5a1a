// Fetches ahead the rows that a loop finds through an index in memory, as a gather or a bag of
// embeddings does. The hardware cannot guess those addresses.
#include "ir/expr/affine.h"
#include "passes/lower/lowering.h"

enum { ROUNDS_AHEAD = 48, MOST_LINES = 8 };

// The elements from base + first to base + last, which each round of a loop reads.
typedef struct {
    Buffer *buffer;
    Expr *base;
    int64_t first, last;
    bool has_vectors;
} Row;

typedef struct {
    Ctx *ctx;
    const Machine *machine;
    Expr *index;
    Exprs locals, values; // those that the loop's body sets once, and what they stand for
    Exprs inner;          // the other variables that change within a round
    LIST(Row *) rows;
} RowSearch;

static bool is_indirect(const RowSearch *search, Expr *base) {
    Ctx *ctx = search->ctx;
    Exprs reads = {0};
    collect(ctx, base, OP_READ, &reads);
    bool moves = false;
    FOR_EACH (Expr, read, reads) {
        if (!read->buffer->size || read->lanes > 1)
            return false;
        moves |= mentions(ctx, read, search->index);
    }
    return moves;
}

static void note_read(RowSearch *search, Expr *read) {
    Ctx *ctx = search->ctx;
    if (read->buffer->count <= search->machine->l2_bytes / type_size(read->type) ||
        (read->lanes > 1 && read->value.i != 1))
        return;
    Sum sum = terms_of(read->operands[0]);
    Expr *base = integer(ctx, 0);
    for (int i = 0; i < sum.count; i++)
        if (!mentions_any(ctx, sum.terms[i].product, &search->inner))
            base = add(ctx, base, scale_by(ctx, sum.terms[i].product, sum.terms[i].coefficient));
    Range within = subtract(ctx, read->operands[0], base)->range;
    if (within.lo < 0 || within.hi > read->buffer->count || !is_indirect(search, base))
        return;
    Row row = {read->buffer, base, within.lo, within.hi + read->lanes - 1, read->lanes > 1};
    FOR_EACH (Row, same, search->rows) {
        if (same->buffer == row.buffer && same->base == base) {
            same->first = row.first < same->first ? row.first : same->first;
            same->last = row.last > same->last ? row.last : same->last;
            same->has_vectors |= row.has_vectors;
            return;
        }
    }
    PUSH(ctx, search->rows, COPY_ARRAY(ctx, Row, &row, 1));
}

static void find_rows(RowSearch *search, const Block *block) {
    Ctx *ctx = search->ctx;
    FOR_EACH (Stmt, stmt, *block) {
        bool is_named =
            stmt->kind == STMT_ASSIGN && stmt->target->lanes == 1 && !stmt->target->var->is_mutable;
        if (stmt->kind == STMT_FOR || (stmt->kind == STMT_ASSIGN && !is_named))
            PUSH(ctx, search->inner, stmt->target);
        if (stmt->kind <= STMT_STORE) {
            Expr *value = substitute(ctx, stmt->value, search->locals.items, search->values.items,
                                     search->locals.count);
            Exprs reads = {0};
            collect(ctx, value, OP_READ, &reads);
            FOR_EACH (Expr, read, reads)
                note_read(search, read);
            if (is_named) {
                PUSH(ctx, search->locals, stmt->target);
                PUSH(ctx, search->values, value);
            }
        }
        find_rows(search, &stmt->body);
    }
}

// Looking ahead may go past the loop's end or a check, so each read is kept within its tensor.
static Expr *keep_inside(Ctx *ctx, Expr *expr, void *state) {
    (void)state;
    if (expr->op != OP_READ)
        return expr;
    Expr *size = expr->buffer->size;
    return read_lanes(ctx, expr->buffer, clamp_index(ctx, expr->operands[0], size), 1,
                      minimum(ctx, size, integer(ctx, 1)), 1);
}

// A hint may name any address, so it need not wait for its index to be clamped.
static Expr *unclamped(Expr *expr) {
    for (int side = 0; side < 2 && (expr->op == OP_MIN || expr->op == OP_MAX); side++)
        if (!(expr->operands[side]->uses & USES_MEMORY))
            return unclamped(expr->operands[1 - side]);
    return expr;
}

static void fetch_row(Ctx *ctx, const Row *row, Expr *index, Block *block) {
    Expr *ahead = offset_by(ctx, index, ROUNDS_AHEAD);
    Sum sum = terms_of(row->base);
    Expr *base = integer(ctx, 0);
    for (int i = 0; i < sum.count; i++)
        base = add(ctx, base,
                   scale_by(ctx, unclamped(sum.terms[i].product), sum.terms[i].coefficient));
    base = rewrite(ctx, substitute(ctx, base, &index, &ahead, 1), USES_MEMORY, keep_inside, NULL);
    int64_t line = LINE_BYTES / type_size(row->buffer->type);
    // A row need not start on a line, so its last element may lie in one more.
    for (int64_t n = 0; n < MOST_LINES && row->first + (n - 1) * line < row->last; n++) {
        int64_t at = row->first + n * line < row->last ? row->first + n * line : row->last;
        Expr *place = read_lanes(ctx, row->buffer, offset_by(ctx, base, at), 1, integer(ctx, 1), 1);
        add_statement(ctx, block, STMT_PREFETCH, place, NULL);
    }
}

void prefetch_indexed_rows(Ctx *ctx, const Machine *machine, const Block *block) {
    FOR_EACH (Stmt, stmt, *block) {
        prefetch_indexed_rows(ctx, machine, &stmt->body);
        if (stmt->kind != STMT_FOR || stmt->target->range.hi < ROUNDS_AHEAD)
            continue;
        RowSearch search = {ctx, machine, .index = stmt->target};
        find_rows(&search, &stmt->body);
        Block body = {0};
        FOR_EACH (Row, row, search.rows)
            if (row->has_vectors)
                fetch_row(ctx, row, stmt->target, &body);
        FOR_EACH (Stmt, old, stmt->body)
            PUSH(ctx, body, old);
        stmt->body = body;
    }
}
