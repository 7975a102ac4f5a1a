// Groups neighbouring nests that work on the same rows, as those of a softmax, a normalisation or
// an attention do. They share one loop over blocks of rows, and a value that only the group reads
// shrinks to a block's worth of scratch, which stays in the cache:
//
//   for i: m[i] = max(j: x[i, j])               for each block of rows:
//   for i, j: e[i, j] = exp(x[i, j] - m[i])         m[block], e[block], s[block], y[block]
//   for i: s[i] = sum(j: e[i, j])
//   for i, j: y[i, j] = e[i, j] / s[i]
//
// A group starts with all the loops of its first nest shared. Each nest that joins keeps the outer
// ones that it walks in step; row_blocks.c then says how large a block is, and whether it fits.
#include "passes/analysis/state_reads.h"
#include "passes/graph/passes.h"
#include "passes/graph/row_blocks.h"
#include "passes/graph/row_overwrites.h"

enum { MOST_MEMBERS = 16 };

typedef struct {
    Ctx *ctx;
    const Machine *machine;
    Readers readers;
    int group_count;
    Nodes members;
    Blocking blocking;
} Grouper;

// An index that picks a formula must stay whole, to be unrolled.
static bool may_share(Ctx *ctx, const Nest *nest, const Expr *index) {
    Exprs pickers = find_pickers(ctx, nest->value);
    FOR_EACH (Expr, picker, pickers)
        if (mentions(ctx, picker, index))
            return false;
    return has_expr(&nest->outer, index);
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

// Follows the first `depth` shared loops through `read`, and returns how many of them hold.
static int follow_loops(Ctx *ctx, const Nest *reader, const Expr *read, Expr **shared, int depth) {
    for (int at = 0; at < depth; at++) {
        Expr *loop = matching_loop(ctx, reader, read, at);
        bool contradicts_other_read = shared[at] && shared[at] != loop;
        if (!loop || contradicts_other_read || position_in(shared, at, loop) >= 0)
            return at;
        shared[at] = loop;
    }
    return depth;
}

// As where a small table of columns is followed by all the rows that use it.
static bool would_store_across_memory(Ctx *ctx, const Nest *nest) {
    Expr *offset = offset_in_tensor(ctx, nest->target), *last = last_of(&nest->shared);
    FOR_EACH (Expr, index, nest->outer)
        if (last && !nest->factors.count && !has_expr(&nest->shared, index) &&
            typical_stride(ctx, offset, index) > typical_stride(ctx, offset, last))
            return true;
    return false;
}

// Sets the loops that `node` would share with the group, and returns how many there are.
static int find_shared_loops(const Grouper *grouper, Node *node) {
    Ctx *ctx = grouper->ctx;
    Nest *nest = node->nest;
    int depth = grouper->members.items[0]->nest->shared.count;
    Expr **shared = NEW_ARRAY(ctx, Expr *, depth);
    bool gains = false;
    Exprs loads = nest_reads(ctx, nest, OP_LOAD);
    FOR_EACH (Expr, read, loads) {
        if (!has_node(&grouper->members, read->node))
            continue;
        gains |= is_worth_keeping_close(ctx, grouper->machine, read->node, node);
        depth = follow_loops(ctx, nest, read, shared, depth);
    }
    nest->shared = (Exprs){shared, depth, depth};
    // A group of heads stays within the block by choice, and is only a few stores.
    bool has_sharer = find_sharer_of_state(ctx, grouper->members.items[0]->nest) != NULL;
    return gains && (has_sharer || !would_store_across_memory(ctx, nest)) ? depth : 0;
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
            !member->is_pinned && !member->home && readers == grouper->readers.counts[member->id];
    }
}

static bool try_to_join(Grouper *grouper, Node *node) {
    Nodes *members = &grouper->members;
    if (!members->count || members->count == MOST_MEMBERS)
        return false;
    int depth = find_shared_loops(grouper, node);
    if (!depth || has_expr(&node->nest->shared, find_sharer_of_state(grouper->ctx, node->nest)))
        return false;
    PUSH(grouper->ctx, *members, node);
    Blocking blocking = choose_blocking(grouper->ctx, grouper->machine, members, depth);
    if (!fits_cache(grouper->ctx, grouper->machine, members, blocking)) {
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
        if (has_overlong_rows(grouper->machine, &grouper->members, grouper->blocking))
            choose_overwrites(grouper->ctx, &grouper->members, grouper->readers.last);
    }
    grouper->members = (Nodes){0};
}

// A reduction down the columns of its source wants all of them side by side, across the lanes.
static bool runs_along_source(Ctx *ctx, const Nest *nest, Expr *index) {
    Exprs loads = {0};
    if (nest->term && !nest->factors.count)
        collect(ctx, nest->term, OP_LOAD, &loads);
    FOR_EACH (Expr, read, loads)
        if (mentions_any(ctx, read, &nest->inner) &&
            typical_stride(ctx, offset_in_tensor(ctx, read), index) == 1)
            return true;
    return false;
}

// At first every axis that is one whole loop is shared, in the order of memory.
static void open_group(Grouper *grouper, Node *node) {
    Nest *nest = node->nest;
    Expr *sharer = find_sharer_of_state(grouper->ctx, nest);
    nest->shared = (Exprs){0};
    for (int position = 0; position < node->rank; position++) {
        Expr *index = nest->target->operands[axis_at(node, position)];
        if (index == sharer) // it stays within a block, for a tile to take whole
            continue;
        if (may_share(grouper->ctx, nest, index) && !runs_along_source(grouper->ctx, nest, index))
            PUSH(grouper->ctx, nest->shared, index);
        else if (!is_constant(index))
            break;
    }
    PUSH(grouper->ctx, grouper->members, node);
}

// A block sum reads small operands, and with few rows the threads must share its columns.
static bool may_be_member(const Node *node) {
    bool fills_buffer = node->home && node->home->kind == NODE_BUFFER;
    return node->kind == NODE_COMPUTE && !node->has_guests && !node->alias_of && !fills_buffer &&
           !is_block_sum(node->reduction, node->body) && most_elements(node);
}

static void group_region(Graph *graph, Nodes *region, void *state) {
    Grouper *grouper = state;
    FOR_EACH (Node, node, *region) {
        if (node->kind == NODE_CONST || node->kind == NODE_INPUT)
            continue;
        if (!may_be_member(node)) {
            close_group(grouper);
            continue;
        }
        node->nest = nest_of(graph->ctx, node);
        if (!try_to_join(grouper, node)) {
            close_group(grouper);
            open_group(grouper, node);
        }
    }
    close_group(grouper);
}

void group_rows(Graph *graph, const PassOptions *options) {
    Grouper grouper = {graph->ctx, options->target->machine, .readers = find_readers(graph)};
    visit_regions(graph, group_region, &grouper);
}
