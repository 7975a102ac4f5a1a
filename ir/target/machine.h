// What the cost models know about a class of processor. Times are in cycles.
#ifndef FUSEC_IR_TARGET_MACHINE_H
#define FUSEC_IR_TARGET_MACHINE_H

#include <stdint.h>

enum { LINE_BYTES = 64 }; // of the cache

typedef struct {
    int64_t l1_bytes, l2_bytes;
    double l2_bytes_per_cycle, memory_bytes_per_cycle;

    // Of whole vectors.
    double loads_per_cycle, operations_per_cycle;
    double latency;       // of an addition to a total
    double step_overhead; // of one round of a tile's loop
    double load_overhead; // of each load, even where arithmetic is the limit

    // A vector whose lanes are not side by side costs so many loads for each lane.
    double strided_lane_loads;
    double gathered_lane_loads;
    double clashing_lane_loads; // a page apart, so all in one set of the cache

    // A panel may fill so much of L2 and stay there. Past that, each such share slows its tile by
    // the penalty.
    double panel_share_of_l2, panel_penalty;

    double transform_cycles; // for one vector of one of Winograd's cells, in or out

    // In scalar operations.
    double move_operations;           // that take as long as storing an element or streaming one
    double least_threaded_operations; // that repay waking the threads
} Machine;

extern const Machine large_core, usual_core, small_core, microcontroller;

#endif
