// The form in which the evaluator runs a function: a list of steps, each with storage of its own
// for its result, so that running needs no look-up and no walk over expressions. Private to ir/.
#ifndef FUSEC_IR_EVALUATOR_STEPS_H
#define FUSEC_IR_EVALUATOR_STEPS_H

#include "ir/loops/invocation.h"
#include "ir/loops/program.h"

// What a buffer stands for during a call.
typedef struct {
    char *data;
    void *const *slot; // if set, holds the data, which may move
    int64_t count;
} Memory;

// The places that an OP_READ or OP_GATHER names.
typedef struct {
    const Expr *expr;
    const Memory *memory;
    const Scalar *offset, *count;
    const Scalar *stride; // of an OP_READ
    const Scalar *start;  // of an OP_GATHER
    int size;             // of an element
} Access;

typedef enum {
    STEP_OPERATION,
    STEP_INDEX_ADD, // the commonest operations, on i64 scalars
    STEP_INDEX_MUL,
    STEP_SPLAT,
    STEP_MOVE, // `lanes` of operands[0] to `result`
    STEP_SHUFFLE,
    STEP_READ,
    STEP_STORE,
    STEP_COPY, // a store of a read, which needs no conversion
    STEP_CONTROL
} StepKind;

typedef struct Step Step;
typedef LIST(Step) Steps;

typedef struct {
    Memory *parameters;
    Scalar *scalars, part;
    Steps body;
} Routine;

typedef struct {
    const Stmt *stmt;
    const Invocation *invocation;
    Steps body, otherwise; // a while loop computes its condition in `otherwise`
    Routine *callee;
    const Memory **memories;
    const Scalar **arguments;
} Control;

struct Step {
    StepKind kind;
    int lanes;
    const Expr *expr;
    Scalar *result;
    const Scalar *operands[3];
    const Access *source, *target;
    const Control *control;
};

// Returns the status of the check that failed, or OUT_OF_STEPS, or 0.
int run_steps(const Steps *steps, int64_t *steps_left);

#endif
