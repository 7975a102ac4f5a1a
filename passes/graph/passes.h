// The passes over the core graph; passes/pipeline.c has their order.
#ifndef FUSEC_PASSES_GRAPH_PASSES_H
#define FUSEC_PASSES_GRAPH_PASSES_H

#include "passes/analysis/nest.h"
#include "passes/pipeline.h"

void prune_dead_nodes(Graph *graph, const PassOptions *options);
void inline_views(Graph *graph, const PassOptions *options);
void use_integers(Graph *graph, const PassOptions *options);
void sum_in_blocks(Graph *graph, const PassOptions *options);
void place_decodings(Graph *graph, const PassOptions *options);
void fold_constants(Graph *graph, const PassOptions *options);
void use_winograd(Graph *graph, const PassOptions *options);
void shorten_constants(Graph *graph, const PassOptions *options);
void keep_state_in_place(Graph *graph, const PassOptions *options);
void fuse_nodes(Graph *graph, const PassOptions *options);
void simplify_requantisations(Graph *graph, const PassOptions *options);
void choose_layouts(Graph *graph, const PassOptions *options);
void cut_into_bands(Graph *graph, const PassOptions *options);
void place_nodes(Graph *graph, const PassOptions *options);
void group_rows(Graph *graph, const PassOptions *options);

// Calls `visit` for the top region and each one within it.
typedef void (*RegionVisitor)(Graph *graph, Nodes *region, void *state);
void visit_regions(Graph *graph, RegionVisitor visit, void *state);

// Calls `rewrite` for each node, with the graph set to add new nodes just before it.
typedef void (*NodeRewriter)(Graph *graph, Node *node, void *state);
void rewrite_each_node(Graph *graph, NodeRewriter rewrite, void *state);

#endif
