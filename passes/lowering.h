// What the files that lower a graph to the loop IR share. A step is one kernel in the making: its
// statements name the program's own buffers, which `finish_step` turns into parameters.
#ifndef FUSEC_PASSES_LOWERING_H
#define FUSEC_PASSES_LOWERING_H

#include "passes/nest.h"
#include "passes/passes.h"
#include "passes/vectorise.h"

enum { LINE_BYTES = 64 }; // of the cache

// A kernel may write `target` over `source`, if that is its last reader.
typedef struct {
    Buffer *target, *source;
} Reuse;

typedef LIST(Reuse *) Reuses;

typedef struct {
    Ctx *ctx;
    const PassOptions *options;
    Program *program;
    Block *entry;  // where calls go now
    Expr *part;    // which of the threads' parts a kernel is running
    Map buffers;   // of each node
    Map listed;    // the buffers that the program lists
    Map packed;    // weights that are packed already
    Map functions; // by their text
    Map statuses;  // by their message
    Map reuses;    // a list of them for each call, by its addresses
} Lowering;

typedef struct {
    Lowering *lowering;
    const Target *target;
    const char *kind, *label;
    Block body;
    Buffers written, stack;
    Reuses reuses;
    bool may_split; // its outermost loops may be shared among threads
    bool may_skip;  // a loop runs once or never; reads that rely on it no longer mention its index
    Exprs rounds;   // the loops that a group of nests shares
    int64_t operations;
} Step;

// How a nest is run: a tile of `rows` by `vectors` is kept in registers.
typedef struct {
    Exprs levels; // the outer loops, in order
    Expr *lane;   // the index that runs across lanes: an outer one, the last inner one, or NULL
    Expr *row;    // an outer index, or NULL
    int lanes, vectors, rows;
    bool folds; // `lane` is an inner index
    // If not 0, a step down the rows moves the data as far as this many steps of the last inner
    // index, as in a depthwise convolution. That index is unrolled, so that rows share their reads.
    int slide;
    Expr *weights; // a read of packed weights, whose next panel is worth fetching ahead
} Schedule;

// lower.c
Lowering *begin_lowering(Ctx *ctx, const char *name, const PassOptions *options);

// steps.c
void lower_computation(Lowering *lowering, Node *node);
void lower_group(Lowering *lowering, const Nodes *members);
void lower_kernel(Lowering *lowering, Node *node);

// buffers.c
Buffer *new_buffer(Ctx *ctx, BufferKind kind, Type type, int64_t count, const char *name);
Buffer *buffer_of(Lowering *lowering, Node *node);
Expr *flatten(Lowering *lowering, Expr *expr); // each OP_LOAD becomes an OP_READ
Nest *flatten_nest(Lowering *lowering, const Nest *nest);
Block flatten_block(Lowering *lowering, const Block *block);
void list_buffer(Lowering *lowering, Buffer *buffer);
int64_t aligned_size(int64_t bytes);

// schedule.c
Schedule schedule_nest(Step *step, Nest *nest);

// tile.c
void choose_tile(const Step *step, const Nest *nest, Schedule *schedule);

// pack.c
int64_t count_rereads(const Step *step, Expr *factor);                 // by the rounds of a group
bool is_packed_now(const Step *step, Expr *factor);                    // at compile time
bool may_pack_later(const Step *step, const Nest *nest, Expr *factor); // by a kernel of its own
bool is_in_factor(Ctx *ctx, const Nest *nest, const Expr *read);
Exprs indices_of(Ctx *ctx, Expr *expr);
void pack_operands(Step *step, Nest *nest, Schedule *schedule);

// emit.c
void emit_nest(Step *step, const Nest *nest, const Schedule *schedule, Block *block);

// threads.c
enum { MOVE_OPERATIONS = 16 }; // that take as long as storing an element, or streaming a weight
bool is_worth_threads(const Step *step, double operations);
int level_to_split(const Step *step, Expr *const *steps, int count); // -1 for none
// Opens a loop of `steps` rounds, or this thread's share of them, and gives the round's number.
Block *open_loop(Step *step, Block *block, Expr *steps, bool is_split, int turn, Expr **round);

// statements.c
void emit_statements(Step *step, const Block *statements, Block *block);

// prefetch.c
void prefetch_indexed_rows(const Step *step, const Block *block);

// function.c
Step begin_step(Lowering *lowering, const char *kind, const char *label);
void finish_step(Step *step);
void number_checks(Lowering *lowering, Block *block, bool *has_checks);

// naming.c
Block name_shared_values(Ctx *ctx, const Block *block);

// memory.c
void plan_memory(Lowering *lowering);

#endif
