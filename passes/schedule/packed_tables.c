// Lets a gather read the copy of its table that a product has packed, as with an embedding that is
// tied to a last layer. The table is then stored once:
//
//   table[id, k]    becomes    packed[id / 16, k, id % 16]
#include "passes/schedule/packed_tables.h"
#include "ir/loops/recipe.h"
#include "passes/schedule/kernels.h"

static int64_t stride_of_level(GatherLevel level) {
    return level.extent > 1 ? level.offsets[1] : 1;
}

// Whether the levels are the digits of the source's offsets, so that it can be undone.
static bool takes_each_once(const Recipe *recipe) {
    const Gathering *gathering = recipe->gathering;
    int64_t covered = 1;
    for (int round = 0; round < gathering->levels.count; round++) {
        for (int i = 0; i < gathering->levels.count; i++) {
            GatherLevel level = gathering->levels.items[i];
            if (level.extent > 1 && stride_of_level(level) == covered)
                covered *= level.extent;
        }
    }
    for (int i = 0; i < gathering->levels.count; i++) {
        GatherLevel level = gathering->levels.items[i];
        for (int64_t value = 0; value < level.extent; value++)
            if (level.offsets[value] != value * stride_of_level(level))
                return false;
        if (stride_of_level(level) < 1 || stride_of_level(level) * level.extent > covered)
            return false;
    }
    return gathering->first == 0 && covered == recipe->source->count;
}

static Expr *place_in_copy(Ctx *ctx, const Gathering *gathering, Expr *offset) {
    Expr *place = integer(ctx, 0), *lane = place;
    for (int i = 0; i < gathering->levels.count; i++) {
        GatherLevel level = gathering->levels.items[i];
        Expr *digit = binary(ctx, OP_MOD, divide_by(ctx, offset, stride_of_level(level)),
                             integer(ctx, level.extent));
        int64_t width = i == gathering->lane_level ? gathering->width : 1;
        if (i == gathering->lane_level)
            lane = binary(ctx, OP_MOD, digit, integer(ctx, width));
        place = add(ctx, scale_by(ctx, place, (level.extent + width - 1) / width),
                    divide_by(ctx, digit, width));
    }
    return add(ctx, scale_by(ctx, place, gathering->width), lane);
}

Expr *read_table(const Storage *storage, Buffer *table, Expr *offset, Expr *count) {
    Buffer *packed = table->recipe && offset->uses & USES_MEMORY
                         ? map_get(&storage->packed_tables, table->recipe)
                         : NULL;
    if (packed)
        offset = place_in_copy(storage->ctx, packed->recipe->gathering, offset);
    return read_lanes(storage->ctx, packed ? packed : table, offset, 1, count, 1);
}

// Adds to `tables` the constants that `node` reads at indices from memory. Returns whether it reads
// one of the tables at other indices, as a product does.
static bool note_gathered(Ctx *ctx, const Node *node, Map *tables) {
    bool reads_table = false;
    Exprs loads = loads_of(ctx, node);
    FOR_EACH (Expr, read, loads) {
        if (read->node->kind != NODE_CONST)
            continue;
        if (offset_in_tensor(ctx, read)->uses & USES_MEMORY)
            map_put(ctx, tables, read->node, read->node);
        else
            reads_table |= map_get(tables, read->node) != NULL;
    }
    return reads_table;
}

static void note_copies(Storage *storage, const Schedule *schedule) {
    Exprs reads = nest_reads(storage->ctx, schedule->nest, OP_READ);
    if (schedule->narrow_panel)
        collect(storage->ctx, schedule->narrow_panel, OP_READ, &reads);
    FOR_EACH (Expr, read, reads) {
        const Recipe *recipe = read->buffer->recipe;
        if (recipe && recipe->gathering && takes_each_once(recipe))
            map_put(storage->ctx, &storage->packed_tables, recipe->source, read->buffer);
    }
}

// Planning changes nothing, so the product is planned again in its turn, with equal recipes.
void find_packed_tables(Storage *storage, const Graph *graph) {
    Nodes all = all_nodes(graph);
    Map tables = {0};
    FOR_EACH (Node, node, all) {
        if (node->kind != NODE_COMPUTE || !note_gathered(storage->ctx, node, &tables) ||
            !is_contraction(node) || node->group)
            continue;
        KernelPlans plans = plan_computation(storage, node, false);
        FOR_EACH (KernelPlan, plan, plans)
            FOR_EACH (Schedule, schedule, plan->nests)
                note_copies(storage, schedule);
    }
}
