// Groups neighbouring nests that work on the same rows, as those of a softmax, a normalisation or
// an attention do. They share one loop over blocks of rows, and a value that only the group reads
// shrinks to a block's worth of scratch, which stays in the cache.
#include "passes/nest.h"
#include "passes/passes.h"

enum { MOST_MEMBERS = 16, FEWEST_TILED_ROWS = 24 };

typedef struct {
    int depth;     // how many loops are shared
    int64_t rows;  // of the last, in one block
    int64_t bytes; // of all the values, in one block
} Blocking;

typedef struct {
    Ctx *ctx;
    const Target *target;
    int *reader_counts; // by node id
    int group_count;
    Nodes members;
    Blocking blocking;
} Grouper;

static bool has_contraction(const Nest *nest) {
    return is_contraction(nest->reduction, nest->term);
}

static int64_t bytes_of(const Node *node) {
    int64_t count = most_elements(node);
    return count < INT32_MAX ? count * type_size(node->type) : INT64_C(1) << 40;
}

// An index that picks a formula must stay whole, to be unrolled.
static bool may_share(Ctx *ctx, const Nest *nest, const Expr *index) {
    Exprs pickers = find_pickers(ctx, nest->value);
    return position_in(nest->outer.items, nest->outer.count, index) >= 0 &&
           position_in(pickers.items, pickers.count, index) < 0;
}

// The loop of `reader` that walks in step with a shared loop of the member that `read` loads.
static Expr *matching_loop(Ctx *ctx, const Nest *reader, const Expr *read, int shared_at) {
    const Nest *source = read->node->nest;
    Expr *shared = source->shared.items[shared_at];
    int axis = position_in(source->target->operands, source->target->count, shared);
    Expr *index = axis < 0 ? NULL : read->operands[axis];
    return index && may_share(ctx, reader, index) && extent_of(index) == extent_of(shared) ? index
                                                                                           : NULL;
}

// A tiled product pays for being cut into blocks, so it joins only to keep a large value close.
// One whose result is larger still does better to start a group.
static bool is_worth_joining(const Grouper *grouper, const Nest *reader, const Node *source) {
    if (!has_contraction(reader) && !has_contraction(source->nest))
        return true;
    return bytes_of(source) > grouper->target->l2_bytes / 4 &&
           bytes_of(source) > bytes_of(reader->target->node) / 2;
}

// The bytes that a nest reads again for each block, as the weights of a matmul.
static int64_t bytes_reread(Ctx *ctx, const Nest *nest, int depth) {
    int64_t bytes = 0;
    for (int side = 0; has_contraction(nest) && side < 2; side++) {
        Expr *factor = nest->term->operands[side];
        if (mentions(ctx, factor, nest->shared.items[depth - 1]))
            continue;
        Exprs own = {0};
        FOR_EACH (Expr, index, nest->outer)
            if (position_in(nest->shared.items, depth, index) < 0 && mentions(ctx, factor, index))
                PUSH(ctx, own, index);
        FOR_EACH (Expr, index, nest->inner)
            PUSH(ctx, own, index);
        bytes +=
            most_rounds(&own) < INT32_MAX ? most_rounds(&own) * type_size(factor->type) : INT32_MAX;
    }
    return bytes;
}

// Sets the loops that `node` would share with the group, and returns how many there are.
static int find_shared_loops(const Grouper *grouper, Node *node) {
    Ctx *ctx = grouper->ctx;
    Nest *nest = node->nest;
    int depth = grouper->members.items[0]->nest->shared.count, links = 0;
    Expr **shared = NEW_ARRAY(ctx, Expr *, depth);
    Exprs loads = nest_reads(ctx, nest, OP_LOAD);
    FOR_EACH (Expr, read, loads) {
        if (!has_node(&grouper->members, read->node))
            continue;
        links += is_worth_joining(grouper, nest, read->node);
        for (int at = 0; at < depth; at++) {
            Expr *loop = matching_loop(ctx, nest, read, at);
            if (!loop || (shared[at] && shared[at] != loop) || position_in(shared, at, loop) >= 0)
                depth = at;
            else
                shared[at] = loop;
        }
    }
    nest->shared = (Exprs){shared, depth, depth};
    return links ? depth : 0;
}

static void mark_scratch(const Grouper *grouper) {
    FOR_EACH (Node, member, grouper->members) {
        int readers = 0;
        FOR_EACH (Node, other, grouper->members) {
            Nodes sources = {0};
            collect_sources(grouper->ctx, other, &sources);
            readers += has_node(&sources, member);
        }
        member->nest->is_scratch =
            !member->is_pinned && !member->home && readers == grouper->reader_counts[member->id];
    }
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

// Shares only as many of the first `depth` loops as it takes for a block's values to fit the cache.
static Blocking choose_blocking(const Grouper *grouper, int depth) {
    Exprs shared = grouper->members.items[0]->nest->shared;
    shared.count = depth;
    int64_t row_bytes = 1;
    bool is_tiled = false;
    FOR_EACH (Node, member, grouper->members) {
        row_bytes += bytes_of(member) / most_rounds(&shared);
        is_tiled |= has_contraction(member->nest);
    }
    int64_t budget = is_tiled ? grouper->target->l2_bytes / 4 : grouper->target->l1_bytes / 2;
    int64_t rows = budget / row_bytes, fewest = is_tiled ? FEWEST_TILED_ROWS : 1;
    for (; depth > 1; depth--) {
        int64_t extent = shared.items[depth - 1]->range.hi + 1;
        if (rows < extent && fewest < extent)
            break;
        rows /= extent;
        row_bytes *= extent;
        fewest = (fewest + extent - 1) / extent;
    }
    rows = even_block(shared.items[depth - 1], rows > fewest ? rows : fewest);
    return (Blocking){depth, rows, rows * row_bytes};
}

static bool reads_weights(const Grouper *grouper) {
    FOR_EACH (Node, member, grouper->members)
        for (int side = 0; has_contraction(member->nest) && side < 2; side++)
            if (is_weights(grouper->ctx, member->nest->term->operands[side]))
                return true;
    return false;
}

// Rows that are single vectors, as in an attention, cannot be cut smaller; however long they are,
// blocks of them keep the memory from growing with the square of the length.
static bool fits_cache(const Grouper *grouper, Blocking blocking) {
    int64_t reread = 0;
    bool has_plain_rows = true;
    FOR_EACH (Node, member, grouper->members) {
        reread += bytes_reread(grouper->ctx, member->nest, blocking.depth);
        has_plain_rows &= member->nest->outer.count <= blocking.depth + 1;
    }
    int64_t cache = grouper->target->l2_bytes;
    if (has_plain_rows && !reads_weights(grouper))
        return true;
    return reread <= cache * 3 / 4 && blocking.bytes <= cache;
}

static bool try_to_join(Grouper *grouper, Node *node) {
    Nodes *members = &grouper->members;
    int depth =
        members->count && members->count < MOST_MEMBERS ? find_shared_loops(grouper, node) : 0;
    if (!depth)
        return false;
    PUSH(grouper->ctx, *members, node);
    Blocking blocking = choose_blocking(grouper, depth);
    if (!fits_cache(grouper, blocking)) {
        members->count--;
        return false;
    }
    FOR_EACH (Node, member, *members)
        member->nest->shared.count = depth;
    grouper->blocking = blocking;
    return true;
}

static void close_group(Grouper *grouper) {
    if (grouper->members.count > 1) {
        grouper->group_count++;
        mark_scratch(grouper);
        FOR_EACH (Node, member, grouper->members) {
            member->group = grouper->group_count;
            member->nest->shared.count = grouper->blocking.depth;
            member->nest->block = grouper->blocking.rows;
        }
    }
    grouper->members = (Nodes){0};
}

// At first every axis that is one whole loop is shared, in the order of memory.
static void open_group(Grouper *grouper, Node *node) {
    Nest *nest = node->nest;
    nest->shared = (Exprs){0};
    for (int position = 0; position < node->rank; position++) {
        Expr *index = nest->target->operands[axis_at(node, position)];
        if (may_share(grouper->ctx, nest, index))
            PUSH(grouper->ctx, nest->shared, index);
        else if (!is_constant(index))
            break;
    }
    PUSH(grouper->ctx, grouper->members, node);
}

static void group_region(Graph *graph, Nodes *region, void *state) {
    Grouper *grouper = state;
    FOR_EACH (Node, node, *region) {
        if (node->kind == NODE_CONST || node->kind == NODE_INPUT)
            continue;
        bool may_join = node->kind == NODE_COMPUTE && !node->has_guests && !node->alias_of &&
                        most_elements(node) && !(node->home && node->home->kind == NODE_BUFFER);
        if (may_join)
            node->nest = nest_of(graph->ctx, node);
        if (may_join && try_to_join(grouper, node))
            continue;
        close_group(grouper);
        if (may_join)
            open_group(grouper, node);
    }
    close_group(grouper);
}

void group_rows(Graph *graph, const PassOptions *options) {
    Ctx *ctx = graph->ctx;
    Grouper grouper = {ctx, options->target,
                       .reader_counts = NEW_ARRAY(ctx, int, graph->node_count)};
    Nodes all = all_nodes(graph);
    FOR_EACH (Node, node, all) {
        Nodes sources = {0};
        collect_sources(ctx, node, &sources);
        FOR_EACH (Node, source, sources)
            grouper.reader_counts[source->id]++;
    }
    visit_regions(graph, group_region, &grouper);
}
