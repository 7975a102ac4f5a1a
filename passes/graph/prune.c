// Drops the nodes that no output and no check depends on.
#include "ir/loops/recipe.h"
#include "passes/graph/passes.h"

typedef struct {
    Ctx *ctx;
    bool *is_live; // by node id
    Nodes found;
    Map setters; // the node that sets each symbol
} Liveness;

static void keep(Liveness *liveness, Node *node) {
    if (!node || liveness->is_live[node->id])
        return;
    liveness->is_live[node->id] = true;
    PUSH(liveness->ctx, liveness->found, node);
}

static void keep_what_it_needs(Liveness *liveness, const Node *node) {
    Exprs roots = {0}, parts = {0};
    collect_expressions(liveness->ctx, node, &roots);
    if (node->kind == NODE_LOOP)
        PUSH(liveness->ctx, roots, node->symbol->var->extent);
    collect_in(liveness->ctx, &roots, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts)
        keep(liveness, part->op == OP_LOAD ? part->node : map_get(&liveness->setters, part));
    FOR_EACH (Node, writer, node->writers)
        keep(liveness, writer);
    keep(liveness, node->parent);
}

static void sweep(Graph *graph, Nodes *region, void *state) {
    const Liveness *liveness = state;
    int kept = 0;
    FOR_EACH (Node, node, *region) {
        if (liveness->is_live[node->id])
            region->items[kept++] = node;
        else if (node->owns_data && !(node->recipe && node->recipe->is_source))
            release_data(graph->ctx, (void *)node->data);
    }
    region->count = kept;
}

void prune_dead_nodes(Graph *graph, const PassOptions *options) {
    (void)options;
    Liveness liveness = {graph->ctx, .is_live = NEW_ARRAY(graph->ctx, bool, graph->node_count)};
    Nodes all = all_nodes(graph);
    FOR_EACH (Node, node, all) {
        if (node->symbol)
            map_put(graph->ctx, &liveness.setters, node->symbol, node);
        if (node->kind == NODE_INPUT || (node->kind == NODE_CHECK && !is_true(node->body)))
            keep(&liveness, node);
    }
    FOR_EACH (Port, port, graph->outputs)
        keep(&liveness, port->node);
    FOR_EACH (Node, node, liveness.found)
        keep_what_it_needs(&liveness, node);
    visit_regions(graph, sweep, &liveness);
}
