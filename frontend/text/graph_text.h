// Whole graphs as `.fuse` text, in the language of bodies. docs/graph-text.md describes it.
#ifndef FUSEC_FRONTEND_TEXT_GRAPH_TEXT_H
#define FUSEC_FRONTEND_TEXT_GRAPH_TEXT_H

#include "frontend/model.h"
#include "ir/base/output_files.h"
#include "ir/base/text.h"
#include "ir/graph/graph.h"

// `path` is for messages, and for finding the file of constants.
Model *read_graph_text(Ctx *ctx, const char *path, const char *chars, size_t size);

// A copy for another context, which shares the text and the constants of `first`.
Model *read_graph_text_again(Ctx *ctx, const Model *first);

// Where a dump puts its large constants: `path`, such as "out/net.fuse.data", is created among
// `pending` if there are any. The text names it without its folder, so keep the two together.
typedef struct {
    PendingFiles *pending;
    const char *path;
} ConstantFile;

// The `graph` stage, and the `core` stage of a graph fresh from `expand_model`. With no `file`,
// large constants are left out, and the text is for reading only. `expanded` may be NULL; it
// gives the types and shapes that are shown beside the model's values.
void print_model_text(Text *text, const Model *model, const Graph *expanded,
                      const ConstantFile *file);
void print_core_text(Text *text, const Graph *graph, const ConstantFile *file);

#endif
