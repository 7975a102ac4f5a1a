// From a core graph to the loop IR.
#ifndef FUSEC_PASSES_PIPELINE_H
#define FUSEC_PASSES_PIPELINE_H

#include "ir/graph/graph.h"
#include "ir/loops/program.h"

// Hears of each kernel as the program gains it. A kernel never changes after that.
typedef struct {
    void (*hear)(void *state, const Program *program); // or NULL
    void *state;
} KernelListener;

typedef struct {
    const Target *target; // NULL for the evaluator
    const Target *leader; // of the members that share their weights, or NULL
    int threads;
    bool exact;                    // --exact: no rewrite that changes more than the order of a sum
    bool unoptimised;              // every node gets a buffer and a plain loop nest: the reference
    uint32_t disabled;             // --disable: a bit for each pass that is off, at its position
    const int64_t *most_workspace; // in bytes, or NULL
    KernelListener listener;
} PassOptions;

// The position of a pass, or a failure that lists them. Pruning always runs, so it is not one.
int find_pass(Ctx *ctx, const char *name);
uint32_t passes_after(int position); // their bits

// Rewrites `graph` in place until each computation that is left is one kernel, or part of one.
void optimise_graph(Graph *graph, const PassOptions *options);

// Schedules and vectorises an optimised graph, and plans its memory. The constants that it packs
// are recipes, which a pool must run before the program does.
Program *lower_graph(Graph *graph, const PassOptions *options);

// Likewise for each member that the graph gains from. It was optimised for the family's leader.
Program *lower_for_family(Graph *graph, const PassOptions *options, const Family *family);

#endif
