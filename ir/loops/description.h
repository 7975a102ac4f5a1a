// What a call of a kernel does and how, in plain words. passes/describe/ writes it once, and the
// comments of generated C, the dumps and the profile all print it. Each text may hold any bytes.
#ifndef FUSEC_IR_LOOPS_DESCRIPTION_H
#define FUSEC_IR_LOOPS_DESCRIPTION_H

#include "ir/graph/statement.h"

// One of the buffers of a call.
typedef struct {
    const char *name; // the model's name for the tensor, or else a noun
    const char *noun; // "data", "weight", "result", ...
    const char *text; // "f32[1, 64, 56, 56], axes in memory 0 2 3 1"
    Exprs accesses;   // its reads and stores in the kernel's nests; none if they are not known
} CallOperand;

struct Description {
    const char *action;    // "a convolution with a window of 3 x 3"
    const char *shapes;    // "f32[1, 8] and weights f32[8, 4] -> f32[1, 4]"
    const char *method;    // "tiles of 4 rows x 16 lanes, packed weights"
    const char *layout;    // how its data and its results lie in memory
    const char *weights;   // how those are stored; NULL if it reads no constant
    const char *op, *node; // of the model's node that has most of its work: "onnx.Conv", "conv1"
    const char *heading;   // under which its time is added up: `op`, or "copy" or "padding"
    CallOperand *operands;
    bool is_rare;     // on usual data it has nothing to do
    Expr *is_skipped; // likewise at the sizes for which this holds; or NULL
};

#endif
