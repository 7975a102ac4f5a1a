// The evaluator: runs the loop IR as it stands. It folds constants, and is the reference for the
// optimiser and the back ends.
#ifndef FUSEC_IR_EVALUATOR_EVALUATE_H
#define FUSEC_IR_EVALUATOR_EVALUATE_H

#include "ir/loops/program.h"

// Runs `program` on this thread and returns its status. `tensors` holds the inputs and then the
// outputs, and `dims` a value for each of program->dims. It takes no memory from a context, so
// several threads may run one program; it returns -1 if memory runs out.
int evaluate_program(const Program *program, void *workspace, void *const *tensors, int64_t *dims);

// Likewise for a program with no dimensions, but gives up with OUT_OF_STEPS after so many steps.
enum { OUT_OF_STEPS = -2 };
int evaluate_within(const Program *program, void *workspace, void *const *tensors, int64_t steps);

// The value of a dimension, such as one of an Argument's, given those of `symbols`.
int64_t evaluate_dimension(const Expr *dimension, const Exprs *symbols, const int64_t *values);

#endif
