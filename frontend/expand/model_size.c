// Counts the nodes that a model would have with each call of a function written out, and so finds
// one that grows exponentially without expanding it.
#include "frontend/expand/expansion.h"

typedef struct {
    int64_t nodes;
    int depth; // of the functions and subgraphs within it
    bool is_known;
} Size;

typedef struct {
    Ctx *ctx;
    const Map *functions;
    Map sizes; // by function
} Counter;

static Size size_of_graph(Counter *counter, const ModelGraph *graph, int depth);

static void include(Size *whole, Size part) {
    whole->nodes += part.nodes;
    whole->depth = part.depth < whole->depth ? whole->depth : part.depth + 1;
}

static void check_depth(Ctx *ctx, int depth) {
    if (depth > MAX_FUNCTION_DEPTH)
        fail(ctx, "functions and subgraphs are nested past the limit of %d", MAX_FUNCTION_DEPTH);
}

static void include_subgraphs(Counter *counter, Size *whole, const Attributes *attributes,
                              int depth) {
    FOR_EACH (Attribute, attribute, *attributes)
        if (attribute->kind == ATTRIBUTE_GRAPH)
            include(whole, size_of_graph(counter, attribute->graph, depth + 1));
}

static Size size_of_function(Counter *counter, const ModelFunction *function, int depth) {
    Size *size = map_get(&counter->sizes, function);
    if (size && !size->is_known)
        fail(counter->ctx, "the function %s.%s calls itself", function->dialect, function->op);
    if (!size) {
        map_put(counter->ctx, &counter->sizes, function, size = NEW(counter->ctx, Size));
        *size = size_of_graph(counter, function->graph, depth);
        include_subgraphs(counter, size, &function->defaults, depth);
        size->is_known = true;
    }
    return *size;
}

static Size size_of_graph(Counter *counter, const ModelGraph *graph, int depth) {
    Size size = {0};
    check_depth(counter->ctx, depth);
    FOR_EACH (ModelNode, node, graph->nodes) {
        const ModelFunction *function = function_of(counter->ctx, counter->functions, node);
        if (function)
            include(&size, size_of_function(counter, function, depth + 1));
        include_subgraphs(counter, &size, &node->attributes, depth);
        check_node_count(counter->ctx, (size_t)++size.nodes);
    }
    check_depth(counter->ctx, depth + size.depth);
    return size;
}

int count_model_nodes(Ctx *ctx, const ModelGraph *graph, const Map *functions) {
    return (int)size_of_graph(&(Counter){ctx, functions, {0}}, graph, 0).nodes;
}
