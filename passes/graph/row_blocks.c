#include "passes/graph/row_blocks.h"
#include "ir/target/dots.h"
#include "passes/analysis/nest.h"

enum { FEWEST_TILED_ROWS = 24 }; // for a product to repay reading its other factor again
enum { FEWEST_OPEN_ROWS = 4 };   // they may prove short, and one alone would wait on each total

static const int64_t HUGE_BYTES = INT64_C(1) << 40;

static int64_t bytes_in(double count, Type type) {
    return count < INT32_MAX ? (int64_t)count * type_size(type) : HUGE_BYTES;
}

static int64_t bytes_of(const Node *node) {
    return bytes_in(likely_rounds(&node->nest->outer), node->type);
}

static bool is_tiled(const Node *node) {
    return node->nest->factors.count > 0;
}

// The room for a block's values. A product leaves most of L2 to the factor that it reads again.
static int64_t block_budget(const Machine *machine, bool has_product) {
    return has_product ? machine->l2_bytes / 4 : machine->l1_bytes / 2;
}

static bool reads_weights(Ctx *ctx, const Node *node) {
    FOR_EACH (Expr, factor, node->nest->factors)
        if (is_weights(ctx, factor))
            return true;
    return false;
}

// A depthwise convolution of planes does not: each has weights of its own.
static bool reads_factor_again(Ctx *ctx, const Nest *nest, int depth) {
    FOR_EACH (Expr, factor, nest->factors)
        if (!mentions(ctx, factor, nest->shared.items[depth - 1]))
            return true;
    return false;
}

static bool folds_open_row(const Nest *nest) {
    return nest->inner.count == 1 && !is_constant(extent_of(nest->inner.items[0]));
}

// A tiled product pays for being cut into blocks, so it joins only to keep a large value close.
// One whose result is larger still does better to start a group. The scores of an attention count
// at their bound, since they grow with the square of the length.
bool is_worth_keeping_close(Ctx *ctx, const Machine *machine, const Node *source,
                            const Node *reader) {
    if (!is_tiled(source) && !is_tiled(reader))
        return true;
    bool is_layer = reads_weights(ctx, source) || reads_weights(ctx, reader);
    int64_t bytes = is_layer ? bytes_of(source)
                             : bytes_in(rounds_at_bounds(&source->nest->outer), source->type);
    return bytes > block_budget(machine, true) && bytes_of(source) > bytes_of(reader) / 2;
}

// The largest block within `most` rows, or one not much smaller that divides them evenly. An even
// number of blocks is better still, since threads will share them.
static int64_t even_block(const Expr *index, int64_t most) {
    int64_t rows = index->range.hi + 1;
    most = most < rows ? most : rows;
    for (int parts = 2; parts > 0 && is_constant(extent_of(index)) && most < rows; parts--)
        for (int64_t block = most; block > 0 && 2 * block >= most; block--)
            if (rows % (parts * block) == 0)
                return block;
    return most;
}

Blocking choose_blocking(Ctx *ctx, const Machine *machine, const Nodes *members, int depth) {
    Exprs shared = members->items[0]->nest->shared;
    shared.count = depth;
    int64_t row_bytes = 1;
    bool has_product = false;
    FOR_EACH (Node, member, *members) {
        row_bytes += (int64_t)((double)bytes_of(member) / likely_rounds(&shared));
        has_product |= reads_factor_again(ctx, member->nest, depth);
    }
    int64_t rows = block_budget(machine, has_product) / row_bytes;
    int64_t fewest_rows = has_product ? FEWEST_TILED_ROWS : 1;
    if (!has_product && folds_open_row(members->items[0]->nest))
        fewest_rows = FEWEST_OPEN_ROWS;

    // A loop that surely fits a block whole need not be shared; the next one out counts the rows
    // then.
    for (; depth > 1; depth--) {
        int64_t extent = likely_extent(shared.items[depth - 1]);
        bool is_open = !is_constant(extent_of(shared.items[depth - 1]));
        if (is_open || (rows < extent && fewest_rows < extent))
            break;
        rows /= extent;
        row_bytes *= extent;
        fewest_rows = (fewest_rows + extent - 1) / extent;
    }
    rows = even_block(shared.items[depth - 1], rows > fewest_rows ? rows : fewest_rows);
    return (Blocking){depth, rows, rows * row_bytes};
}

bool has_overlong_rows(const Machine *machine, const Nodes *members, Blocking blocking) {
    FOR_EACH (Node, member, *members)
        if (is_tiled(member))
            return false;
    return blocking.rows == 1 && blocking.bytes > block_budget(machine, false);
}

// The bytes that a nest reads again for each block, as the weights of a matmul.
static int64_t bytes_reread(Ctx *ctx, const Nest *nest, int depth) {
    Exprs shared = {nest->shared.items, depth, depth};
    int64_t bytes = 0;
    FOR_EACH (Expr, factor, nest->factors) {
        if (mentions(ctx, factor, last_of(&shared)))
            continue;
        Exprs own = {0};
        FOR_EACH (Expr, index, nest->outer)
            if (!has_expr(&shared, index) && mentions(ctx, factor, index))
                PUSH(ctx, own, index);
        FOR_EACH (Expr, index, nest->inner)
            PUSH(ctx, own, index);
        bytes += bytes_in(likely_rounds(&own) * count_words_in_term(nest->term), factor->type);
    }
    return bytes;
}

// Rows that are single vectors, as in an attention, cannot be cut smaller; however long they are,
// blocks of them keep the memory from growing with the square of the length.
bool fits_cache(Ctx *ctx, const Machine *machine, const Nodes *members, Blocking blocking) {
    int64_t reread = 0;
    bool has_plain_rows = true;
    FOR_EACH (Node, member, *members) {
        reread += bytes_reread(ctx, member->nest, blocking.depth);
        has_plain_rows &=
            member->nest->outer.count <= blocking.depth + 1 && !reads_weights(ctx, member);
    }
    if (has_plain_rows)
        return true;
    return reread <= machine->l2_bytes - block_budget(machine, true) &&
           blocking.bytes <= machine->l2_bytes;
}
