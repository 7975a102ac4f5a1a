// A family keeps its factors as bytes, so a member with no dot product of bytes splits each word
// into two pairs of i16; see ir/target/dots.h. In a small tile that is a third of the work. So a
// factor that many tiles read is split once, by a kernel of its own:
//
//   pairs[0, k] = even_bytes(x[k]); pairs[1, k] = odd_bytes(x[k])
//   dot_u8_i8(x[k], w[k], c)    becomes    dot_i16_i16(pairs[1, k], odd_bytes(w[k]),
//                                              dot_i16_i16(pairs[0, k], even_bytes(w[k]), c))
#include "ir/target/dots.h"
#include "passes/schedule/choices.h"
#include "passes/schedule/storage.h"

enum { MOST_REGISTERS = 16 }; // with more, a tile is large enough to share the splitting
enum { FEWEST_SPLITS = 10 };  // that the tiles would make, for each one that the copy makes
enum { EVEN, ODD, HALVES };

static Expr *read_word(Ctx *ctx, Buffer *buffer, Expr *offset) {
    return read_lanes(ctx, buffer, offset, 1, integer(ctx, 1), 1);
}

static Expr *split_word(Ctx *ctx, Expr *word, Type part, int half) {
    return widen_byte_pair(ctx, half == EVEN ? OP_EVEN_BYTES : OP_ODD_BYTES, part, word);
}

static bool can_copy_whole(const Site *site, const Expr *factor) {
    if (factor->op != OP_READ || !is_integer(factor->operands[1], 1))
        return false;
    FOR_EACH (Buffer, buffer, site->written)
        if (buffer == factor->buffer || buffer == factor->buffer->alias_of)
            return false;
    return factor->buffer->size && is_constant(factor->buffer->size);
}

static bool repays_a_copy(const Site *site, const Schedule *schedule, Expr *factor) {
    const Nest *nest = schedule->nest;
    const Tile *tile = &schedule->tile;
    double words = (double)factor->buffer->count;
    // Large weights arrive while the tiles work, but a copy would wait for them.
    if (factor->buffer->kind == BUFFER_CONSTANT && !stays_in_cache(site, words, factor->type))
        return false;
    int sharers = (mentions(site->ctx, factor, tile->row) ? 1 : tile->rows) *
                  (mentions(site->ctx, factor, tile->lane) ? 1 : tile->vectors);
    double products = likely_rounds(&nest->outer) * likely_rounds(&nest->inner);
    return products / sharers > FEWEST_SPLITS * words;
}

// Returns the copy.
static Buffer *add_splitter(const Site *reader, Schedule *schedule, Buffer *words, Type part) {
    Ctx *ctx = reader->ctx;
    Expr *shape[] = {integer(ctx, HALVES), words->size};
    Buffer *pairs =
        new_dense_buffer(ctx, BUFFER_WORKSPACE, words->type, &(Exprs){shape, 2, 2}, words->name);
    pairs->tensor = words->tensor;
    pairs->is_packed_copy = pairs->has_split_bytes = true;

    Expr *half = new_index(ctx, "half", shape[0]), *at = new_index(ctx, "word", shape[1]);
    Expr *word = read_word(ctx, words, at);
    Nest copy = {.outer = {(Expr *[]){half, at}, 2, 2},
                 .target = read_word(ctx, pairs, add(ctx, scale_by(ctx, half, words->count), at)),
                 .value =
                     choose(ctx, binary(ctx, OP_EQ, half, integer(ctx, EVEN)),
                            split_word(ctx, word, part, EVEN), split_word(ctx, word, part, ODD))};
    Site site = {ctx, reader->target, reader->threads, .is_threaded = NULL};
    site.is_threaded =
        when_worth_threads(&site, integer(ctx, 0), add(ctx, words->size, pairs->size));
    Schedule *splitter = choose_schedule(&site, copy_nest(ctx, &copy));
    PUSH(ctx, schedule->packers, splitter);
    return pairs;
}

// Gives the pairs of `factor`: from a copy if that pays, and otherwise as the tile would make them.
static void split_factor(const Site *site, Schedule *schedule, Expr *factor, Type part,
                         Expr *pairs[HALVES]) {
    Ctx *ctx = site->ctx;
    Buffer *copy = can_copy_whole(site, factor) && repays_a_copy(site, schedule, factor)
                       ? add_splitter(site, schedule, factor->buffer, part)
                       : NULL;
    for (int half = 0; half < HALVES; half++)
        pairs[half] =
            copy ? read_word(ctx, copy,
                             offset_by(ctx, factor->operands[0], half * factor->buffer->count))
                 : split_word(ctx, factor, part, half);
}

static bool splits_in_small_tiles(const Site *site, const Schedule *schedule) {
    const Nest *nest = schedule->nest;
    return site->target->registers <= MOST_REGISTERS && schedule->tile.row &&
           !schedule->tile.folds && nest->factors.count && nest->term->op == OP_DOT &&
           cost_of_given_dot(site->target, nest->term).unpacking[0];
}

void split_bytes(const Site *site, Schedule *schedule) {
    Ctx *ctx = site->ctx;
    if (!site->leader || site->rounds.count || schedule->for_one_row ||
        !splits_in_small_tiles(site, schedule))
        return;
    int packers = schedule->packers.count;
    Expr *term = schedule->nest->term, *a[HALVES], *b[HALVES];
    split_factor(site, schedule, term->operands[0], term->dot->a, a);
    split_factor(site, schedule, term->operands[1], term->dot->b, b);
    if (schedule->packers.count == packers)
        return;
    Expr *even = dot_product(ctx, &dot_i16_i16, a[EVEN], b[EVEN], term->operands[2]);
    Nest *nest = copy_nest(ctx, schedule->nest);
    set_term(nest, dot_product(ctx, &dot_i16_i16, a[ODD], b[ODD], even));
    schedule->nest = nest;
}
