// Runs a model, or a graph in text, on the evaluator.
#ifndef FUSEC_TESTS_TEXT_GRAPHS_H
#define FUSEC_TESTS_TEXT_GRAPHS_H

#include "frontend/expand/expand.h"
#include "frontend/schemas/schemas.h"

// With an InputSetting for each input, as `fusec run` has them.
ExpandOptions *options_for(Ctx *ctx, const Model *model, Arrays inputs);

// Optimises and runs `graph`. A failed check fails with its message.
Arrays run_graph(Graph *graph, Arrays inputs);

// The outputs, as in "f32[2] 1 2.5; i64[] 3", or else the error. `dims` is as in "n=1..4 m=2".
// Each input is the text of a constant, such as "f32[1, 2]"; the list ends with NULL.
const char *outcome_of(const char *graph, const char *dims, const char *const *inputs);

#endif
