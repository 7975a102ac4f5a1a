// What the files that write the loop IR share. They obey the plans of passes/schedule/.
#ifndef FUSEC_PASSES_LOWER_LOWERING_H
#define FUSEC_PASSES_LOWER_LOWERING_H

#include "passes/pipeline.h"
#include "passes/schedule/kernels.h"

typedef struct {
    Ctx *ctx;
    Program *program;
    Storage storage;
    Block *entry;     // where calls go now
    bool may_reuse;   // a kernel may write over a buffer that it reads
    bool can_reserve; // as in Graph
    Map listed;       // the buffers that the program lists
    Map packed;       // weights, by the key of their recipe
    Map functions;    // by their text
    Map repeats;      // by their key
    Map statuses;     // by their message
    Map reuses;       // a list of them for each call, by its buffers
    KernelListener listener;
} Lowering;

typedef struct Repeat Repeat;

// A kernel in the making. Its statements still name the program's own buffers.
typedef struct {
    Block body;
    Buffers stack;
    Repeat *repeat; // or NULL
} Draft;

// entry.c: adds a buffer to the program, and returns it, or an equal constant that is there
// already.
Buffer *list_buffer(Lowering *lowering, Buffer *buffer);
void add_to_weights(Ctx *ctx, Program *program, Buffer *constant);

// kernel.c
void lower_kernel(Lowering *lowering, const KernelPlan *plan);

// loops.c
typedef struct {
    Block *body;
    Expr *round;
} OpenLoop;

// Opens a loop of `steps` rounds, or this thread's share of them. Successive loops that are split
// take turns, so that the odd rounds go to different threads.
OpenLoop open_loop(const Lowering *lowering, Block *block, Expr *steps, bool is_split, int turn);
void emit_nest(const Lowering *lowering, Draft *draft, const Schedule *schedule, Block *block);

// statements.c
void emit_statements(const Lowering *lowering, const KernelPlan *plan, Block *block);

// indexed_rows.c
void prefetch_indexed_rows(Ctx *ctx, const Machine *machine, const Block *block);

// steady_indices.c
Block hoist_steady_indices(Ctx *ctx, const Block *block);

// interleave.c
void interleave_stores(Ctx *ctx, const Block *stores, Block *block);

// repeats.c. A plan that is not worth remembering has the Repeat NULL.
Repeat *find_repeat(Lowering *lowering, const KernelPlan *plan);
bool call_again(Lowering *lowering, const KernelPlan *plan, const Repeat *repeat); // if it can
void remember_call(Lowering *lowering, Repeat *repeat, Function *callee, const Buffers *passed,
                   const Exprs *sizes);

// shuffles.c: turns each read of every other element into two whole ones and a shuffle.
void shuffle_alternate_reads(Ctx *ctx, const Block *block);
// Appends the stores of a tile, none of which reads what another writes.
void shuffle_stores(Ctx *ctx, Block stores, Block *block);

// function.c
void add_call(Lowering *lowering, const KernelPlan *plan, Function *function, const Buffers *passed,
              const Exprs *sizes);
void call_draft(Lowering *lowering, const KernelPlan *plan, const Draft *draft);
void number_checks(Lowering *lowering, Block *block, bool *has_checks);

// naming.c
Block name_shared_values(Ctx *ctx, const Block *block);

// states.c: after the outputs.
void declare_states(Lowering *lowering, const Graph *graph);

#endif
