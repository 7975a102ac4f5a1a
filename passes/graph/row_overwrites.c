#include "passes/graph/row_overwrites.h"
#include "passes/analysis/nest.h"

// Whether it has a whole buffer, which holds nothing else.
static bool is_plainly_stored(const Node *node) {
    return node->kind == NODE_COMPUTE && !node->is_pinned && !node->home && !node->has_guests &&
           !node->alias_of;
}

// Whether `read` takes the element that lies where the member's own would.
static bool reads_own_place(const Node *member, const Expr *read) {
    const Node *source = read->node;
    if (source->type != member->type || source->rank != member->rank)
        return false;
    for (int axis = 0; axis < member->rank; axis++)
        if (source->shape[axis] != member->shape[axis] ||
            axis_at(source, axis) != axis_at(member, axis) ||
            read->operands[axis] != member->nest->target->operands[axis])
            return false;
    return true;
}

// The rows of earlier blocks are overwritten by the time that `reader` takes a later block.
static bool stays_in_block(const Nest *writer, const Nest *reader, const Expr *read) {
    FOR_EACH (Expr, index, writer->shared) {
        int axis = position_in(writer->target->operands, writer->target->count, index);
        if (axis < 0 || read->operands[axis] != reader->shared.items[index_at])
            return false;
    }
    return true;
}

// Whether the members up to the writer read no element of its source once that is overwritten.
static bool reads_in_time(Ctx *ctx, const Nodes *members, int writer_at, const Expr *own) {
    const Nest *writer = members->items[writer_at]->nest;
    for (int at = 0; at <= writer_at; at++) {
        const Nest *reader = members->items[at]->nest;
        Exprs loads = nest_reads(ctx, reader, OP_LOAD);
        FOR_EACH (Expr, read, loads)
            if (read->node == own->node &&
                (reader == writer ? read != own : !stays_in_block(writer, reader, read)))
                return false;
    }
    return true;
}

void choose_overwrites(Ctx *ctx, const Nodes *members, Node *const *last_readers) {
    FOR_EACH (Node, member, *members) {
        Nest *nest = member->nest;
        // With pickers, its last element may be computed several times.
        if (!is_plainly_stored(member) || nest->term || find_pickers(ctx, nest->value).count)
            continue;
        Exprs loads = nest_reads(ctx, nest, OP_LOAD);
        FOR_EACH (Expr, read, loads) {
            Node *source = read->node;
            if (is_plainly_stored(source) && source->region == member->region &&
                !(source->group && source->nest->is_scratch) && reads_own_place(member, read) &&
                last_readers[source->id] == member &&
                reads_in_time(ctx, members, member_at, read)) {
                nest->overwrites = source;
                nest->is_scratch = false;
                break;
            }
        }
    }
}
