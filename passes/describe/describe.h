// Puts a planned kernel into words, and counts its work. Nothing here changes what runs.
#ifndef FUSEC_PASSES_DESCRIBE_DESCRIBE_H
#define FUSEC_PASSES_DESCRIBE_DESCRIBE_H

#include "ir/loops/description.h"
#include "passes/schedule/kernels.h"

// description.c
Description *describe_kernel(Ctx *ctx, const KernelPlan *plan, const Function *function,
                             const Buffers *passed);

// actions.c: what a stored node does, as its formula shows.
typedef struct {
    const char *text; // "a matrix product"
    const char *noun; // for its result, if the model has no name for that
    const char *op;   // "copy" or "padding" if it only moves data, and otherwise NULL
} Action;

Action action_of(Ctx *ctx, const Node *node);

// operands.c
CallOperand *describe_buffers(Ctx *ctx, const KernelPlan *plan, const Function *function,
                              const Buffers *passed);
const char *describe_layout(Ctx *ctx, const Function *function, const Buffers *passed);
const char *describe_weights(Ctx *ctx, const Buffers *passed);

// work.c
typedef struct {
    double operations;
    double bytes;         // that it reads or writes; each counts once
    double weight_bytes;  // among those
    double lasting_bytes; // likewise: the weights and the state
    bool is_guess;        // the data decides what it does, as in scalar statements
} CallWork;

// Gives the value of a formula of the given symbols.
typedef struct {
    int64_t (*value_of)(Ctx *ctx, Expr *size, const void *state);
    const void *state;
} RunSizes;

CallWork work_of_call(Ctx *ctx, const Stmt *call,
                      const RunSizes *sizes); // at likely sizes for NULL

#endif
