// The limits on input. Each is well above what real models need; docs/limits.md lists them.
#ifndef FUSEC_IR_BASE_LIMITS_H
#define FUSEC_IR_BASE_LIMITS_H

#include <stdint.h>

// A fuzzer's code is many times slower, and it must still reach the limits on work quickly.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define WORK(amount) ((amount) / 32)
#else
#define WORK(amount) (amount)
#endif

enum {
    MAX_RANK = 32,                  // indices of one computation; a tensor has fewer axes
    MAX_MODEL_NODES = WORK(500000), // with its subgraphs, and each call of a function written out
    MAX_NODES = 2000000,            // in the core graph
    MAX_GRAPH_MEBIBYTES = 3072,     // of the compiler's memory while it builds that graph
    MAX_STATE_ROWS = 1 << 20,       // of a state that grows, unless --dim bounds it
    MAX_MANIFEST_BYTES = 16384,     // of a Core ML package
    MAX_FLATBUFFER_GROWTH = 64,     // what is decoded from a .tflite file, over its size
    MAX_SUBGRAPH_DEPTH = 32,        // of subgraphs within subgraphs
    MAX_FUNCTION_DEPTH = 100,       // of a model's functions and subgraphs within each other
    MAX_EXPRESSION_DEPTH = 2000     // keeps every recursive walk within the stack
};

// The language of bodies.
enum {
    MAX_SCHEMA_BYTES = 1 << 22,     // of one file, with each alias written out
    MAX_YAML_DEPTH = 32,            // of lists and mappings
    MAX_YAML_ANCHORS = 4096,        // and aliases, together
    MAX_GRAPH_TEXT_BYTES = 1 << 24, // of a .fuse file
    MAX_NESTING = 100,              // of brackets and blocks in the text
    MAX_CALL_DEPTH = 600,           // of calls, blocks and expressions, while a body runs
    MAX_STEPS = WORK(5000000),      // expressions evaluated and list items made, for one node
    MAX_BODY_MEBIBYTES = WORK(256), // of the compiler's memory, for one node
    MAX_BOUND_ELEMENTS = 4096       // of an input that is bound because its values decide a shape
};

// What a node may take besides, for each item of its list attributes; a forest's have millions.
enum { STEPS_PER_ITEM = 16, BODY_BYTES_PER_ITEM = 256 };
enum { ITEMS_PER_VALUE = 64 }; // for each input and output, so that it can make or join a wide fan

// The evaluator's steps for one constant, and more for each element of the weights that it reads.
enum { MAX_FOLDING_STEPS = WORK(1 << 27), FOLDING_STEPS_PER_ELEMENT = 256 };

#define MAX_TENSOR_BYTES (INT64_C(1) << 40)
#define MAX_STRING_BLOCK_BYTES INT32_MAX              // of an input or a constant, with its offsets
#define MAX_PIPED_BYTES (UINT64_C(1) << 31)           // as large as a protobuf message can be
#define MAX_LINKED_WEIGHT_BYTES 2000000000            // code reaches linked data only within 2 GiB
#define MAX_FOLDED_BYTES WORK(WORK(INT64_C(1) << 32)) // of one constant computed at compile time

#endif
