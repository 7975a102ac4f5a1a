// Sorts the nodes of a graph, since some tools save them in any order.
#include "frontend/readers/node_order.h"

typedef struct {
    ModelNode *node;
    Names reads; // its inputs, and the outer values that its subgraphs read
    int next_read;
    bool is_begun;
} NodeVisit;

typedef LIST(NodeVisit *) NodeVisits;

typedef struct {
    Ctx *ctx;
    ModelGraph *graph;
    Map makers;  // the first vertex that gives each name
    Map settled; // the names that need no further node: those made so far, and the outer ones
    Names outer;
    NodeVisits stack; // our own, since a graph can be very deep
} Sorter;

static NodeVisit *new_vertex(Sorter *sorter, ModelNode *node) {
    Ctx *ctx = sorter->ctx;
    NodeVisit *vertex = NEW(ctx, NodeVisit);
    *vertex =
        (NodeVisit){node, {node->inputs.items, node->inputs.count, node->inputs.count}, 0, false};
    FOR_EACH (Attribute, attribute, node->attributes) {
        if (attribute->kind != ATTRIBUTE_GRAPH)
            continue;
        Names outer = order_nodes(ctx, attribute->graph);
        FOR_EACH (const char, name, outer)
            PUSH(ctx, vertex->reads, name);
    }
    FOR_EACH (const char, name, node->outputs)
        if (!map_get_name(&sorter->makers, name))
            map_put_name(ctx, &sorter->makers, name, vertex);
    return vertex;
}

static void begin_vertex(Sorter *sorter, NodeVisit *vertex) {
    if (!vertex->is_begun)
        PUSH(sorter->ctx, sorter->stack, vertex);
    vertex->is_begun = true;
}

// A name on a cycle counts as an outer one, which expansion then finds or reports.
static void require_name(Sorter *sorter, const char *name) {
    if (!*name || map_get_name(&sorter->settled, name))
        return;
    NodeVisit *maker = map_get_name(&sorter->makers, name);
    if (maker && !maker->is_begun) {
        begin_vertex(sorter, maker);
        return;
    }
    map_put_name(sorter->ctx, &sorter->settled, name, sorter);
    PUSH(sorter->ctx, sorter->outer, name);
}

static void add_in_order(Sorter *sorter, NodeVisit *root) {
    begin_vertex(sorter, root);
    while (sorter->stack.count) {
        NodeVisit *top = sorter->stack.items[sorter->stack.count - 1];
        if (top->next_read < top->reads.count) {
            require_name(sorter, top->reads.items[top->next_read++]);
            continue;
        }
        sorter->stack.count--;
        PUSH(sorter->ctx, sorter->graph->nodes, top->node);
        FOR_EACH (const char, name, top->node->outputs)
            map_put_name(sorter->ctx, &sorter->settled, name, sorter);
    }
}

Names order_nodes(Ctx *ctx, ModelGraph *graph) {
    Sorter sorter = {.ctx = ctx, .graph = graph};
    NodeVisits vertices = {0};
    FOR_EACH (ModelInput, input, graph->inputs)
        map_put_name(ctx, &sorter.settled, input->name, &sorter);
    FOR_EACH (ModelConstant, constant, graph->constants)
        map_put_name(ctx, &sorter.settled, constant->name, &sorter);
    FOR_EACH (ModelNode, node, graph->nodes)
        PUSH(ctx, vertices, new_vertex(&sorter, node));
    graph->nodes.count = 0;
    FOR_EACH (NodeVisit, vertex, vertices)
        add_in_order(&sorter, vertex);
    FOR_EACH (const char, name, graph->outputs)
        require_name(&sorter, name);
    return sorter.outer;
}
