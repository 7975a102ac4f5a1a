// The limits on input. Each is well above what real models need; docs/limits.md lists them.
#ifndef FUSEC_IR_LIMITS_H
#define FUSEC_IR_LIMITS_H

#include <stdint.h>

enum {
    MAX_RANK = 32,              // axes of a tensor, and indices of one computation
    MAX_NODES = 2000000,        // in the core graph
    MAX_SUBGRAPH_DEPTH = 32,    // of subgraphs within subgraphs
    MAX_EXPRESSION_DEPTH = 2000 // keeps every recursive walk within the stack
};

#define MAX_TENSOR_BYTES (INT64_C(1) << 40)
#define MAX_FOLDED_BYTES (INT64_C(1) << 32) // of one constant computed at compile time

#endif
