#include "driver/library/run_memory.h"

#include "ir/base/context.h"
#include "ir/base/limits.h"

#include <stdlib.h>
#include <string.h>

bool have_blocks(RunMemory *memory, int count) {
    if (count <= memory->block_count)
        return true;
    MemoryBlock *blocks = calloc((size_t)count, sizeof *blocks);
    if (!blocks)
        return false;
    if (memory->block_count)
        memcpy(blocks, memory->blocks, (size_t)memory->block_count * sizeof *blocks);
    free(memory->blocks);
    memory->blocks = blocks;
    memory->block_count = count;
    return true;
}

// It grows by half at least, so that a size which creeps up is seldom moved.
bool give_room(MemoryBlock *block, size_t bytes, bool keeps_contents) {
    if (!block->data || bytes > block->room) {
        size_t room = block->room + block->room / 2;
        room = room > bytes ? room : bytes;
        if (!keeps_contents) { // so that what an earlier call took cannot fail this one
            free(block->data);
            *block = (MemoryBlock){.retired = block->retired};
        }
        void *data;
        while (posix_memalign(&data, DATA_ALIGNMENT, room + 1) != 0) {
            if (room == bytes)
                return false;
            room = bytes;
        }
        if (keeps_contents && block->data)
            memcpy(data, block->data, block->needed);
        free(block->data);
        block->data = data;
        block->room = room;
    }
    block->needed = keeps_contents && block->needed > bytes ? block->needed : bytes;
    return true;
}

const fusec_tensor *copy_shapes(RunMemory *memory, const fusec_tensor *inputs, int count) {
    if (!give_room(&memory->inputs, (size_t)count * (sizeof *inputs + sizeof(int64_t[MAX_RANK])),
                   false))
        return NULL;
    int64_t *sizes = memory->inputs.data;
    fusec_tensor *copies = (fusec_tensor *)(sizes + (size_t)count * MAX_RANK);
    for (int i = 0; i < count; i++) {
        copies[i] = inputs[i];
        if (!inputs[i].shape || inputs[i].rank > MAX_RANK) // no variant takes it
            continue;
        copies[i].shape = sizes;
        for (int axis = 0; axis < inputs[i].rank; axis++)
            *sizes++ = inputs[i].shape[axis];
    }
    return copies;
}

void spare_inputs(RunMemory *memory, const fusec_tensor *inputs, int count) {
    for (int i = 0; i < memory->block_count; i++) {
        MemoryBlock *block = &memory->blocks[i];
        block->needed = 0;
        for (int input = 0; block->data && input < count; input++)
            if ((uintptr_t)inputs[input].data - (uintptr_t)block->data < block->room)
                *block = (MemoryBlock){.retired = block->data};
    }
}

void free_spared(RunMemory *memory) {
    for (int i = 0; i < memory->block_count; i++) {
        free(memory->blocks[i].retired);
        memory->blocks[i].retired = NULL;
    }
}

void free_run_memory(RunMemory *memory) {
    for (int i = 0; i < memory->block_count; i++)
        free(memory->blocks[i].data);
    free(memory->blocks);
    free(memory->workspace.data);
    free(memory->inputs.data);
}
