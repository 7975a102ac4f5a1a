// Plans the kernels of a graph's nodes: all that lowering needs to write them.
#ifndef FUSEC_PASSES_SCHEDULE_KERNELS_H
#define FUSEC_PASSES_SCHEDULE_KERNELS_H

#include "passes/schedule/schedule.h"
#include "passes/schedule/storage.h"

// A kernel may write `target` over `source`, if it is the last reader of that.
typedef struct {
    Buffer *target, *source;
} Reuse;

typedef LIST(Reuse *) Reuses;

// An independent loop of scalar statements that runs on lanes.
typedef struct {
    int lanes, vectors;
    Exprs varying; // its index, and the locals that differ from lane to lane
} LanePlan;

enum { MOST_STATEMENT_VECTORS = 4 };

typedef struct {
    const char *kind;  // the stem of its function's name
    const char *label; // the model's nodes that it computes
    Nodes nodes;       // that it stores; of a packer, those of the kernel that it serves
    int chunk, chunks; // which part of a long sum it takes, of how many; or 0 of 0
    int64_t operations;
    Exprs loops; // as in Stmt
    Reuses reuses;
    Expr *is_threaded; // when its sizes are large enough for that

    // It runs nests, in turn...
    Schedules nests;
    Exprs rounds, round_counts; // the loops that they share, if they are a group
    int64_t block_rows;

    // ...or the statements of a `kernel` node.
    Block statements;
    Map lane_plans;         // by loop
    bool splits_statements; // they are one loop, which threads share
} KernelPlan;

typedef LIST(KernelPlan *) KernelPlans;

// A computation needs no kernel if it is in its place already, and several if it sums in chunks.
KernelPlans plan_computation(Storage *storage, Node *node, bool may_reuse);
KernelPlan *plan_group(Storage *storage, const Nodes *members);
KernelPlan *plan_statements(Storage *storage, Node *node);

// How it runs, for people to read.
const char *describe_plan(Ctx *ctx, const KernelPlan *plan);

// statements.c: fills in `lane_plans`.
void plan_lanes(const Site *site, const Block *statements, Map *lane_plans);

#endif
