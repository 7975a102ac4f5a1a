// The passes over the core graph; pipeline.c has their order.
#ifndef FUSEC_PASSES_PASSES_H
#define FUSEC_PASSES_PASSES_H

#include "passes/pipeline.h"

enum { MOST_FORMULAS = 36 }; // that one nest computes side by side

void prune_dead_nodes(Graph *graph, const PassOptions *options);
void inline_views(Graph *graph, const PassOptions *options);
void use_integers(Graph *graph, const PassOptions *options);
void place_decodings(Graph *graph, const PassOptions *options);
void fold_constants(Graph *graph, const PassOptions *options);
void use_winograd(Graph *graph, const PassOptions *options);
void fuse_nodes(Graph *graph, const PassOptions *options);
void choose_layouts(Graph *graph, const PassOptions *options);
void place_nodes(Graph *graph, const PassOptions *options);
void group_rows(Graph *graph, const PassOptions *options);

// Calls `visit` for the top region and each one within it.
typedef void (*RegionVisitor)(Graph *graph, Nodes *region, void *state);
void visit_regions(Graph *graph, RegionVisitor visit, void *state);

// Calls `rewrite` for each node, with the graph set to add new nodes just before it.
typedef void (*NodeRewriter)(Graph *graph, Node *node, void *state);
void rewrite_each_node(Graph *graph, NodeRewriter rewrite, void *state);

// The body of the computation that `read` loads, at the load's indices.
Expr *expand_load(Ctx *ctx, const Expr *read);

// A clamped index into a tensor that turns out empty is the one index that can be out of range.
bool may_miss(Ctx *ctx, const Expr *read);

// The arithmetic in an expression, not counting that of its indices.
int count_operations(Ctx *ctx, Expr *expr);

// A sum of products of two different factors: a matmul or a convolution, say.
bool is_contraction(Reduction reduction, const Expr *term);
bool is_weights(Ctx *ctx, Expr *factor); // it loads constants alone

// The index expressions on which `expr` picks one formula among several, by their equality to
// constants.
Exprs find_pickers(Ctx *ctx, Expr *expr);

// Gives `node` the origins of `other` too, in the model's order.
void merge_origins(Ctx *ctx, Node *node, const Node *other);

// Zeroed room for a constant, and the running of a program with no dimensions that fills it.
void *allocate_folded(Ctx *ctx, Type type, int64_t count);
void run_now(Ctx *ctx, const Program *program, void *const *tensors);

#endif
