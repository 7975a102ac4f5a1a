// The evaluator: runs the loop IR as it stands. It folds constants, and is the reference for the
// optimiser and the back ends.
#ifndef FUSEC_IR_EVALUATOR_EVALUATE_H
#define FUSEC_IR_EVALUATOR_EVALUATE_H

#include "ir/loops/invocation.h"
#include "ir/loops/program.h"

// Runs `program` on this thread and returns its status. It takes no memory from a context, so
// several threads may run one program; it returns -1 if memory runs out. The constants are the
// program's own. With no `slots`, each temporary has its place at the bounds.
int evaluate_program(const Program *program, const Invocation *invocation);

// Likewise for a program with no dimensions, but gives up with OUT_OF_STEPS after so many steps.
enum { OUT_OF_STEPS = -2 };
int evaluate_within(const Program *program, void *workspace, void *const *tensors, int64_t steps);

#endif
