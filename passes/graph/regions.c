// Walks over the regions of a graph, for the passes.
#include "passes/graph/passes.h"

static void visit_within(Graph *graph, Nodes *region, RegionVisitor visit, void *state) {
    visit(graph, region, state);
    FOR_EACH (Node, node, *region)
        for (int n = 0; n < COUNT(node->regions); n++)
            if (node->regions[n].count)
                visit_within(graph, &node->regions[n], visit, state);
}

void visit_regions(Graph *graph, RegionVisitor visit, void *state) {
    visit_within(graph, &graph->nodes, visit, state);
}

typedef struct {
    NodeRewriter rewrite;
    void *state;
} Rewriting;

static void rewrite_region(Graph *graph, Nodes *region, void *state) {
    const Rewriting *rewriting = state;
    Nodes old = *region;
    *region = (Nodes){0};
    graph->region = region;
    graph->known = (Map){0};
    FOR_EACH (Node, node, old) {
        graph->parent = node->parent;
        graph->origin = node->origins.count ? node->origins.items[node->origins.count - 1] : NULL;
        rewriting->rewrite(graph, node, rewriting->state);
        PUSH(graph->ctx, *region, node);
    }
}

void rewrite_each_node(Graph *graph, NodeRewriter rewrite, void *state) {
    visit_regions(graph, rewrite_region, &(Rewriting){rewrite, state});
    graph->region = &graph->nodes;
    graph->parent = NULL;
    graph->origin = NULL;
}
