// The order of the passes over the core graph.
#include "ir/check.h"
#include "passes/passes.h"

typedef struct {
    const char *name;
    void (*run)(Graph *, const PassOptions *);
} Pass;

static const Pass passes[] = {
    {"prune", prune_dead_nodes},
    {"views", inline_views},
    {"integers", use_integers}, // before fold, which would dequantise the weights
    {"decode", place_decodings},
    {"prune", prune_dead_nodes}, // before fold, so that no view of the weights is copied
    {"fold", fold_constants},
    {"winograd", use_winograd},
    {"prune", prune_dead_nodes}, // before fuse, which counts readers
    {"fuse", fuse_nodes},
    {"prune", prune_dead_nodes},
    {"layout", choose_layouts}, // after fuse: only stored values have a layout
    {"place", place_nodes},
    {"rows", group_rows},
};

void optimise_graph(Graph *graph, const PassOptions *options) {
    check_graph(graph, "expansion");
    for (int i = 0; i < (options->unoptimised ? 1 : COUNT(passes)); i++) {
        passes[i].run(graph, options);
        if (passes[i].run == prune_dead_nodes || i == COUNT(passes) - 1)
            check_graph(graph, passes[i ? i - 1 : 0].name);
    }
}
