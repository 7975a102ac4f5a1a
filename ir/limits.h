// The limits on input. Each is well above what real models need; docs/limits.md lists them.
#ifndef FUSEC_IR_LIMITS_H
#define FUSEC_IR_LIMITS_H

#include <stdint.h>

enum {
    MAX_RANK = 32,              // axes of a tensor, and indices of one computation
    MAX_NODES = 2000000,        // in the core graph
    MAX_MANIFEST_BYTES = 16384, // of a Core ML package
    MAX_SUBGRAPH_DEPTH = 32,    // of subgraphs within subgraphs
    MAX_EXPRESSION_DEPTH = 2000 // keeps every recursive walk within the stack
};

// The language of bodies.
enum {
    MAX_SCHEMA_BYTES = 1 << 22,     // of one file
    MAX_GRAPH_TEXT_BYTES = 1 << 24, // of a .fuse file
    MAX_NESTING = 100,              // of brackets and blocks in the text
    MAX_CALL_DEPTH = 600,           // of calls, blocks and expressions, while a body runs
    MAX_STEPS = 10000000,           // expressions evaluated and list items made, for one node
    MAX_BOUND_ELEMENTS = 4096       // of an input that is bound because its values decide a shape
};

#define MAX_TENSOR_BYTES (INT64_C(1) << 40)
#define MAX_LINKED_WEIGHT_BYTES 2000000000  // code reaches linked data only within 2 GiB
#define MAX_FOLDED_BYTES (INT64_C(1) << 32) // of one constant computed at compile time

#endif
