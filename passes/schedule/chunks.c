// With many rows, a panel of the other factor should stay in the cache from one tile to the next.
// If it is too long for that, the sum is cut into chunks, a kernel each:
//
//   y = relu(sum(k < 8192: ...))    becomes    y = sum(k < 4096: ...)
//                                              y = relu(y + sum(k < 4096: ... at 4096 + k))
#include "passes/schedule/choices.h"

#include <math.h>

enum { PANEL_VECTORS = 4, MANY_ROWS = 64, MOST_CHUNKS = 16, FEWEST_STEPS_IN_CHUNK = 64 };

static bool has_many_rows_for_each_factor(Ctx *ctx, const Nest *nest) {
    FOR_EACH (Expr, factor, nest->factors) {
        Exprs rows = indices_not_in(ctx, &nest->outer, factor);
        if (likely_rounds(&rows) < MANY_ROWS)
            return false;
    }
    return true;
}

static int64_t count_chunks(const Site *site, const Nest *nest) {
    const Target *target = site->leader ? site->leader : site->target;
    if (!target || !target->vector_bytes || target->saves_memory || !nest->factors.count ||
        nest->total->type != nest->target->type || !has_many_rows_for_each_factor(site->ctx, nest))
        return 1;
    int64_t steps_in_half_cache =
        target->machine->l2_bytes / 2 / PANEL_VECTORS / target->vector_bytes;
    int64_t halves =
        (int64_t)fmin(likely_rounds(&nest->inner) / (double)steps_in_half_cache, MOST_CHUNKS);
    if (halves < 2)
        return 1;
    return halves < MOST_CHUNKS / 2 ? 2 * halves : MOST_CHUNKS;
}

static Expr *find_long_index(const Nest *nest, int64_t chunks) {
    FOR_EACH (Expr, index, nest->inner)
        if (is_constant(extent_of(index)) && index->range.hi >= FEWEST_STEPS_IN_CHUNK * chunks)
            return index;
    return NULL;
}

Nests cut_into_chunks(const Site *site, const Nest *nest) {
    Ctx *ctx = site->ctx;
    int64_t count = count_chunks(site, nest);
    Expr *index = count > 1 ? find_long_index(nest, count) : NULL;
    Nests chunks = {0};
    for (int64_t n = 0; index && n < count; n++) {
        int64_t extent = index->range.hi + 1, first = extent * n / count;
        Expr *within = new_index(ctx, "k", integer(ctx, extent * (n + 1) / count - first));
        Nest *chunk = copy_nest(ctx, nest);
        replace_index(ctx, chunk, index, offset_by(ctx, within, first), &within, 1);
        Expr *sum = n ? add(ctx, nest->total, nest->target) : nest->total;
        chunk->value = n + 1 < count ? sum : substitute(ctx, nest->value, &nest->total, &sum, 1);
        PUSH(ctx, chunks, chunk);
    }
    return chunks;
}
