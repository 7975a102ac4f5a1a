// The order of the passes over the core graph.
#include "ir/base/text.h"
#include "ir/check.h"
#include "passes/graph/passes.h"

#include <strings.h>

typedef struct {
    const char *name;
    void (*run)(Graph *, const PassOptions *);
} Pass;

static const Pass passes[] = {
    {"prune", prune_dead_nodes},
    {"views", inline_views},
    {"integers", use_integers}, // before fold, which would dequantise the weights
    {"blocks", sum_in_blocks},
    {"decode", place_decodings},
    {"prune", prune_dead_nodes}, // before fold, so that no view of the weights is copied
    {"fold", fold_constants},
    {"winograd", use_winograd},
    {"prune", prune_dead_nodes}, // before shorten and fuse, which look at all readers
    {"shorten", shorten_constants},
    {"state", keep_state_in_place},
    {"prune", prune_dead_nodes},
    {"fuse", fuse_nodes},
    {"prune", prune_dead_nodes},
    {"requantise", simplify_requantisations}, // after fuse, which joins its steps
    {"prune", prune_dead_nodes},
    {"layout", choose_layouts}, // after fuse: only stored values have a layout
    {"bands", cut_into_bands},  // after layout, which says what a row is
    {"prune", prune_dead_nodes},
    {"place", place_nodes},
    {"rows", group_rows},
};

int find_pass(Ctx *ctx, const char *name) {
    Text names = {.ctx = ctx};
    for (int i = 0; i < COUNT(passes); i++) {
        if (passes[i].run == prune_dead_nodes)
            continue;
        if (strcasecmp(passes[i].name, name) == 0)
            return i;
        print(&names, "%s%s", names.length ? "|" : "", passes[i].name);
    }
    fail(ctx, "'%s' is not one of %s", name, names.chars);
}

uint32_t passes_after(int position) {
    uint32_t later = 0;
    for (int i = position + 1; i < COUNT(passes); i++)
        later |= (uint32_t)(passes[i].run != prune_dead_nodes) << i;
    return later;
}

void optimise_graph(Graph *graph, const PassOptions *given) {
    // The evaluator has no preferences, so it takes the graph that suits any processor.
    PassOptions *options = COPY_ARRAY(graph->ctx, PassOptions, given, 1);
    options->target = given->target ? given->target : scalar_target();
    check_graph(graph, "expansion");
    for (int i = 0; i < (options->unoptimised ? 1 : COUNT(passes)); i++) {
        if (!(options->disabled >> i & 1))
            passes[i].run(graph, options);
        if (passes[i].run == prune_dead_nodes || i == COUNT(passes) - 1)
            check_graph(graph, passes[i ? i - 1 : 0].name);
    }
}
