// Builds programs that try many expressions on awkward values, and runs them on every engine.
#ifndef FUSEC_TESTS_ENGINE_LAB_H
#define FUSEC_TESTS_ENGINE_LAB_H

#include "tests/unit/support/handmade.h"

enum {
    VALUES = 32,            // awkward ones, of each type
    PAIRS = VALUES * VALUES // results of each sweep
};

// Results from `first` on, in the output of their type.
typedef struct {
    Expr *value;
    int64_t first;
} Case;

// A program under construction. For each type it has an input of three columns, in which the first
// two hold all pairs of the awkward values; an output for results; and one to store to freely.
typedef struct {
    Ctx *ctx;
    Program *program;
    Buffer *inputs[TYPE_COUNT], *results[TYPE_COUNT], *scratch[TYPE_COUNT];
    LIST(Case *) cases;
    Stmt *call; // of the kernel being filled
    uint64_t seed;
} Lab;

#define EACH_TYPE(type) for (Type type = TYPE_BOOL; type <= TYPE_F64; type++)

// A loop over all the pairs, `lanes` at a time.
typedef struct {
    Lab *lab;
    Block *body;
    Expr *step;
    int lanes;
} Sweep;

int pick(Lab *lab, int count); // at random, below `count`
Scalar awkward_value(Type type, int n);
int most_lanes(const Lab *lab, Type type);

Block *begin_case(Lab *lab);              // returns the block to add it to
Buffer *passed(Lab *lab, Buffer *buffer); // the current kernel's parameter for it

// Stores `value` as result number `step` of `steps`.
void keep(Lab *lab, Block *block, Expr *value, Expr *step, int64_t steps);

Sweep begin_sweep(Lab *lab, int lanes);
Expr *column(const Sweep *sweep, Type type, int number);
Expr *uniform(const Sweep *sweep, Expr *scalar);
void record(const Sweep *sweep, Expr *value);

// Has `fill` build a program, and asserts that each engine gives the evaluator's results. A target
// that this processor lacks is run through generic vectors, as any is if `is_generic`.
void try_on(const char *target, bool is_generic, void (*fill)(Lab *lab));

// Asserts that such a program compiles with the target's own instructions, without running it. The
// C compiler has them only if it is for the target's architecture.
void compile_for(const char *target, void (*fill)(Lab *lab));

// Asserts that each engine, when profiling, marks the calls of a program with no tensors so.
void expect_marks(Ctx *ctx, const Program *program, const char *marks);

#endif
