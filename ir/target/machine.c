// One record for each class of processor. `python -m bench.rates` prints one for the processor at
// hand. These share their rates, which were fitted on AMD Zen 5, but for that of memory: cores with
// smaller caches have Zen 3's.
#include "ir/target/machine.h"

#define KIB INT64_C(1024)

#define RATES                                                                                      \
    .l2_bytes_per_cycle = 24, .loads_per_cycle = 2, .operations_per_cycle = 2, .latency = 4,       \
    .step_overhead = 0.5, .load_overhead = 0.05, .strided_lane_loads = 1.5,                        \
    .gathered_lane_loads = 3, .clashing_lane_loads = 6, .panel_share_of_l2 = 0.4,                  \
    .panel_penalty = 0.05, .transform_cycles = 4, .move_operations = 16,                           \
    .least_threaded_operations = 1.5e6

const Machine large_core = {
    .l1_bytes = 32 * KIB, .l2_bytes = 1024 * KIB, .memory_bytes_per_cycle = 10, RATES};
const Machine usual_core = {
    .l1_bytes = 32 * KIB, .l2_bytes = 512 * KIB, .memory_bytes_per_cycle = 6, RATES};
const Machine small_core = {
    .l1_bytes = 32 * KIB, .l2_bytes = 256 * KIB, .memory_bytes_per_cycle = 6, RATES};

// These count instructions, of which one runs at a time, so no load hides behind arithmetic. The
// sizes of the caches, which it lacks, only keep scratch small.
const Machine microcontroller = {.l1_bytes = 4 * KIB,
                                 .l2_bytes = 256 * KIB,
                                 .l2_bytes_per_cycle = 16,
                                 .memory_bytes_per_cycle = 16,
                                 .loads_per_cycle = 4,
                                 .operations_per_cycle = 1,
                                 .latency = 1,
                                 .step_overhead = 3,
                                 .load_overhead = 1,
                                 .strided_lane_loads = 2,
                                 .gathered_lane_loads = 4,
                                 .clashing_lane_loads = 2,
                                 .panel_share_of_l2 = 1,
                                 .move_operations = 2,
                                 .least_threaded_operations = 1.5e6};
