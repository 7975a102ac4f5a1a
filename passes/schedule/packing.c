// Plans a copy of a contraction's factor in the order in which its tile reads it: panels of the
// tile's width, each running through the inner loops. With tiles 16 columns wide,
//
//   b[k, j]    becomes    packed[j / 16, k, j % 16]
//
// Weights get a recipe. Any other factor gets a kernel of its own, if that pays.
#include "ir/expr/affine.h"
#include "ir/expr/values.h"
#include "ir/loops/recipe.h"
#include "passes/analysis/widen.h"
#include "passes/schedule/choices.h"
#include "passes/schedule/storage.h"

#include <assert.h>

enum { FEWEST_REUSES = 4, REUSES_TO_TIDY = 32 }; // to pack a scattered factor, and any large one
enum { OTHER_DATA_PER_FACTOR = 8 };              // that passes through the cache between two uses

enum { MOST_STREAMS = 4 };

bool stays_in_cache(const Site *site, double count, Type type) {
    return count * type_size(type) * OTHER_DATA_PER_FACTOR <=
           (double)site->target->machine->l2_bytes;
}

// Windows that overlap would be copied many times over.
static bool can_copy(Ctx *ctx, Expr *read, unsigned allowed_in_extents) {
    if (read->operands[0]->uses & USES_MEMORY || !is_integer(read->operands[1], 1))
        return false;
    Exprs indices = indices_of(ctx, read);
    FOR_EACH (Expr, index, indices)
        if (extent_of(index)->uses & ~allowed_in_extents)
            return false;
    double elements = 1;
    FOR_EACH (Expr, index, indices)
        elements *= (double)likely_value(extent_of(index));
    return elements <= (double)likely_count(read->buffer);
}

// Whether each index adds its own amount to the offset, as a recipe's gathering needs.
static bool is_separable(Ctx *ctx, Expr *offset) {
    Sum sum = terms_of(offset);
    for (int i = 0; i < sum.count; i++)
        if (indices_of(ctx, sum.terms[i].product).count != 1)
            return false;
    return true;
}

static bool is_fixed(Ctx *ctx, Expr *read) {
    return read->buffer->kind == BUFFER_CONSTANT && !(read->uses & (USES_SYMBOL | USES_LOCAL)) &&
           can_copy(ctx, read, 0) && is_separable(ctx, read->operands[0]);
}

double count_rereads(const Site *site, Expr *read) {
    Exprs others = indices_not_in(site->ctx, &site->rounds, read);
    return likely_rounds(&others);
}

static double count_reuses(const Site *site, const Nest *nest, Expr *read) {
    Exprs others = indices_not_in(site->ctx, &nest->outer, read);
    return likely_rounds(&others) * count_rereads(site, read);
}

static bool may_pack_when_run(const Site *site, const Nest *nest, Expr *read) {
    if (!site->target->vector_bytes || site->target->saves_memory || site->may_skip ||
        site->reads_in_place || !can_copy(site->ctx, read, USES_SYMBOL))
        return false;
    FOR_EACH (Buffer, buffer, site->written)
        if (buffer == read->buffer || buffer == read->buffer->alias_of)
            return false;
    return count_reuses(site, nest, read) >= FEWEST_REUSES;
}

PackingTime when_packable(const Site *site, const Nest *nest, Expr *read) {
    if (!site->target || read->buffer->has_panels || !is_in_factor(site->ctx, nest, read))
        return PACK_NEVER;
    if (is_fixed(site->ctx, read))
        return PACK_WHEN_COMPILED;
    return may_pack_when_run(site, nest, read) ? PACK_WHEN_RUN : PACK_NEVER;
}

static bool repays_its_kernel(const Site *site, const Nest *nest, Expr *read, Expr *lane) {
    if (!lane || !mentions(site->ctx, read, lane))
        return false;
    Expr *stride = stride_of(site->ctx, read->operands[0], lane);
    bool is_scattered = !stride || !is_integer(stride, 1);
    bool is_large =
        likely_count(read->buffer) > site->target->machine->l1_bytes / type_size(read->type);
    return is_scattered || (is_large && count_reuses(site, nest, read) >= REUSES_TO_TIDY);
}

// The order of a copy: the loops that make it, and the place of each element in it.
typedef struct {
    Exprs levels;
    Expr *lane; // if the copy is in panels
    int64_t width;
    Exprs shape;
    Expr *offset;
} Panels;

static void add_level(Ctx *ctx, Panels *panels, Expr *position, Expr *extent) {
    panels->offset = add(ctx, multiply(ctx, panels->offset, extent), position);
    PUSH(ctx, panels->shape, extent);
}

static Panels lay_out_panels(Ctx *ctx, const Nest *nest, const Tile *tile, int vectors,
                             Expr *read) {
    Panels panels = {.width = (int64_t)vectors * tile->lanes};
    panels.offset = integer(ctx, 0);
    if (tile->lane && !tile->folds && mentions(ctx, read, tile->lane))
        panels.lane = tile->lane;
    Exprs indices = indices_of(ctx, read);
    FOR_EACH (Expr, index, indices)
        if (index != panels.lane && !has_expr(&nest->inner, index))
            PUSH(ctx, panels.levels, index);
    if (panels.lane)
        PUSH(ctx, panels.levels, panels.lane);
    FOR_EACH (Expr, index, nest->inner)
        if (mentions(ctx, read, index))
            PUSH(ctx, panels.levels, index);

    FOR_EACH (Expr, index, panels.levels) {
        int64_t width = index == panels.lane ? panels.width : 1;
        add_level(ctx, &panels, divide_by(ctx, index, width),
                  divide_by(ctx, offset_by(ctx, extent_of(index), width - 1), width));
    }
    if (panels.lane)
        add_level(ctx, &panels, binary(ctx, OP_MOD, panels.lane, integer(ctx, panels.width)),
                  integer(ctx, panels.width));
    return panels;
}

static Expr *read_packed(Ctx *ctx, Buffer *buffer, const Panels *panels) {
    return read_lanes(ctx, buffer, panels->offset, 1, integer(ctx, 1), 1);
}

static GatherLevel tabulate_offsets(Ctx *ctx, const Sum *offset, Expr *index) {
    int64_t extent = index->range.hi + 1, *offsets = NEW_ARRAY(ctx, int64_t, extent);
    for (int i = 0; i < offset->count; i++) {
        Term term = offset->terms[i];
        if (!mentions(ctx, term.product, index))
            continue;
        for (int64_t value = 0; value < extent; value++)
            offsets[value] +=
                term.coefficient * evaluate_dimension(term.product, &(Exprs){&index, 1, 1}, &value);
    }
    return (GatherLevel){extent, offsets};
}

// For a tile with a depth, a step's terms of each column come together, and then the next column's.
static void keep_steps_together(Ctx *ctx, const Tile *tile, Gathering *gathering) {
    assert(gathering->levels.items);
    GatherLevel *lanes = &gathering->levels.items[gathering->lane_level];
    GatherLevel *run = &gathering->levels.items[gathering->levels.count - 1];
    int64_t width = gathering->width, count = lanes->extent / width;
    int64_t *panels = NEW_ARRAY(ctx, int64_t, count);
    for (int64_t panel = 0; panel < count; panel++)
        panels[panel] = lanes->offsets[panel * width];
    int64_t *within = NEW_ARRAY(ctx, int64_t, run->extent * width), *next = within;
    for (int64_t start = 0, terms; start < run->extent; start += terms) {
        terms = terms_in_step(tile, run->extent - start);
        for (int64_t i = 0; i < width * terms; i++)
            *next++ = lanes->offsets[i / terms] + run->offsets[start + i % terms];
    }
    *lanes = (GatherLevel){count, panels};
    *run = (GatherLevel){run->extent * width, within};
    gathering->lane_level = gathering->levels.count - 1;
    gathering->width = run->extent;
}

static Buffer *pack_weights(Ctx *ctx, const Tile *tile, const Panels *panels, Expr *read) {
    Sum offset = terms_of(read->operands[0]);
    Gathering gathering = {.first = offset.constant, .width = panels->width};
    FOR_EACH (Expr, index, panels->levels)
        PUSH(ctx, gathering.levels, tabulate_offsets(ctx, &offset, index));
    gathering.lane_level = position_in(panels->levels.items, panels->levels.count, panels->lane);
    if (!panels->lane) { // the last loop is one whole panel
        gathering.lane_level = gathering.levels.count - 1;
        gathering.width = last_of(&panels->levels)->range.hi + 1;
    }
    if (tile->depth)
        keep_steps_together(ctx, tile, &gathering);
    Buffer *packed =
        new_dense_buffer(ctx, BUFFER_CONSTANT, read->type, &panels->shape, read->buffer->name);
    packed->tensor = read->buffer->tensor;
    packed->recipe = gather_from(ctx, read->buffer->recipe, &gathering);
    return packed;
}

static Schedule *schedule_packer(const Site *reader, const Panels *panels, Expr *packed,
                                 Expr *source) {
    Ctx *ctx = reader->ctx;
    Site site = {ctx, reader->target, reader->threads, .is_threaded = NULL};
    site.is_threaded = when_worth_threads(&site, integer(ctx, 0),
                                          scale_by(ctx, count_rounds(ctx, &panels->levels), 2));
    Nest *copy =
        copy_nest(ctx, &(Nest){.outer = panels->levels, .target = packed, .value = source});
    if (!panels->lane)
        return choose_schedule(&site, copy);

    Strand probe = probe_strand(ctx, panels->lane);
    Expr *widened = widen(ctx, &probe, source);
    int lanes = lanes_for(ctx, site.target, &(Exprs){&widened, 1, 1});
    while (panels->width % lanes)
        lanes /= 2;
    Schedule *schedule = NEW(ctx, Schedule);
    schedule->nest = copy;
    schedule->levels = panels->levels;
    schedule->tile = (Tile){
        .lane = panels->lane, .lanes = lanes, .vectors = (int)panels->width / lanes, .rows = 1};
    schedule->tile.row = lanes >= ZIPPED_ROWS ? find_row_to_zip(&site, copy, panels->lane) : NULL;
    schedule->tile.shuffles = schedule->tile.row;
    schedule->tile.rows = schedule->tile.row ? ZIPPED_ROWS : 1;
    complete_schedule(&site, schedule);
    return schedule;
}

static bool meets_one_tile(const Site *site, const Nest *nest, const Tile *tile, Expr *read) {
    Exprs others = indices_not_in(site->ctx, &nest->outer, read);
    return count_rereads(site, read) * rounds_at_bounds(&others) <= tile->rows;
}

// Memory gives half as much again to several streams as to one, with or without hints. So weights
// that are used once lie in narrow panels, of which a tile reads several side by side.
static int vectors_of_stream(const Tile *tile) {
    return tile->vectors > MOST_STREAMS && tile->vectors % 2 == 0 ? 2 : 1;
}

typedef struct {
    const Site *site;
    const Nest *nest;
    Schedule *schedule;
} Packer;

static Expr *pack_read(Ctx *ctx, Expr *read, void *state) {
    const Packer *packer = state;
    const Site *site = packer->site;
    Schedule *schedule = packer->schedule;
    PackingTime time = read->op == OP_READ ? when_packable(site, packer->nest, read) : PACK_NEVER;
    if (time == PACK_NEVER || (time == PACK_WHEN_RUN &&
                               !repays_its_kernel(site, packer->nest, read, schedule->tile.lane)))
        return read;
    const Tile *tile = &schedule->tile;
    Exprs own = indices_of(ctx, read);
    // A block sum's planes are several streams already, at any number of rows.
    bool has_planes = is_block_sum(packer->nest->reduction, packer->nest->term);
    bool is_large = !has_planes && !site->target->saves_memory &&
                    !stays_in_cache(site, (double)most_rounds(&own), read->type);
    bool is_read_once =
        time == PACK_WHEN_COMPILED && is_large && meets_one_tile(site, packer->nest, tile, read);
    int vectors = is_read_once ? vectors_of_stream(tile) : tile->vectors;
    if (time == PACK_WHEN_COMPILED && tile->shared_width)
        vectors = tile->shared_width / tile->lanes;
    Panels panels = lay_out_panels(ctx, packer->nest, tile, vectors, read);
    if ((panels.offset == read->operands[0] && !tile->depth) || !panels.levels.count)
        return read;
    if (time == PACK_WHEN_RUN) {
        Buffer *copy =
            new_dense_buffer(ctx, BUFFER_WORKSPACE, read->type, &panels.shape, read->buffer->name);
        copy->tensor = read->buffer->tensor;
        copy->is_packed_copy = true;
        Expr *packed = read_packed(ctx, copy, &panels);
        Schedule *copier = schedule_packer(site, &panels, packed, read);
        PUSH(ctx, schedule->packers, copier);
        return packed;
    }
    Expr *packed = read_packed(ctx, pack_weights(ctx, tile, &panels, read), &panels);
    schedule->packs_weights = true;
    if (panels.lane && !has_planes)
        schedule->panel_vectors = vectors;
    bool is_largest = // the weights, and not their scales
        !schedule->streamed || packed->buffer->count > schedule->streamed->buffer->count;
    bool has_next_panels = is_read_once ? vectors == tile->vectors : vectors <= tile->vectors;
    if (panels.lane && is_large && is_largest && has_next_panels)
        schedule->streamed = packed;
    return packed;
}

void pack_factors(const Site *site, Nest *nest, Schedule *schedule) {
    if (nest->factors.count)
        set_term(nest, rewrite(site->ctx, nest->term, USES_MEMORY, pack_read,
                               &(Packer){site, nest, schedule}));
}
