// The memory that a handle keeps from run to run. It grows to what the largest call has needed.
#ifndef FUSEC_DRIVER_LIBRARY_RUN_MEMORY_H
#define FUSEC_DRIVER_LIBRARY_RUN_MEMORY_H

#include "driver/fusec.h"

#include <stdbool.h>

typedef struct {
    void *data;
    size_t room;
    size_t needed; // by the current run
    void *retired; // its earlier data, which the current run reads as an input
} MemoryBlock;

typedef struct {
    MemoryBlock workspace;
    MemoryBlock *blocks; // for the reserved slots, and then for the outputs that the library owns
    int block_count;
    MemoryBlock inputs; // see copy_shapes
} RunMemory;

// Each is false if memory runs out, and then changes nothing.
bool have_blocks(RunMemory *memory, int count);
bool give_room(MemoryBlock *block, size_t bytes, bool keeps_contents);

// The same inputs, with shapes of their own. The caller's may be those of the last run's outputs,
// which this call changes or frees. NULL if memory runs out.
const fusec_tensor *copy_shapes(RunMemory *memory, const fusec_tensor *inputs, int count);

// A block that holds one of the inputs, as an output of the last run may, is set aside until the
// run ends.
void spare_inputs(RunMemory *memory, const fusec_tensor *inputs, int count);
void free_spared(RunMemory *memory);

void free_run_memory(RunMemory *memory);

#endif
