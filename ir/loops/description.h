// What a call of a kernel does and how, in plain words. passes/describe/ writes it once, and the
// comments of generated C, the dumps and the profile all print it. Each text may hold any bytes.
#ifndef FUSEC_IR_LOOPS_DESCRIPTION_H
#define FUSEC_IR_LOOPS_DESCRIPTION_H

#include "ir/graph/statement.h"

// One of the buffers of a call.
typedef struct {
    const char *name; // the model's name for the tensor, or else a noun
    const char *noun; // "data", "weight", "result", ...
    const char *text; // "f32[1, 64, 56, 56], with axis 1 last in memory"
    Exprs accesses;   // its reads and stores in the kernel's nests; none if they are not known
} CallOperand;

struct Description {
    const char *action;  // "a 3 x 3 convolution"
    const char *shapes;  // "f32[1, 8] and weights f32[8, 4] give f32[1, 4]"
    const char *method;  // "a tile of 4 rows x 16 lanes, packed weights"
    const char *weights; // how those are stored; NULL if it reads no constant
    const char *op;      // to which its time is put down: "onnx.Conv", or "copy" or "padding"
    const char *node;    // the name of the model's node that does most of its work
    CallOperand *operands;
    bool is_rare;     // on usual data it has nothing to do
    Expr *is_skipped; // likewise at the sizes for which this holds; or NULL
};

#endif
