// The state that a stream keeps between its calls.
#ifndef FUSEC_DRIVER_LIBRARY_STREAM_H
#define FUSEC_DRIVER_LIBRARY_STREAM_H

#include "driver/library/run_memory.h"
#include "driver/variants/variant.h"

typedef struct {
    StateLayout layout;
    int64_t shape[MAX_RANK];
    int64_t capacity; // if it has a length
    MemoryBlock held;
    MemoryBlock spare; // which a run that is not in place fills, and then they change places
} HeldTensor;

typedef struct {
    Ctx *ctx;
    PortList inputs, outputs;
    HeldTensor *tensors;
    int count;
    bool has_run;     // since it was reset; until then, the next call decides its shapes
    uint64_t answers; // to STATE_QUESTION, which holds until it is reset
} Stream;

void destroy_stream(Stream *stream); // which may be NULL
void give_state_lengths(const Stream *stream, const Signature *signature, int64_t *dims);
void advance_stream(Stream *stream, const Variant *variant, const Scalar *values); // after a run

// held_tensor.c. Each is false if memory runs out, and then leaves the elements as they were.
bool rearrange_tensor(HeldTensor *tensor, const StateLayout *layout, int64_t capacity);
bool give_spare_room(HeldTensor *tensor);
void take_spare(HeldTensor *tensor);

// It drops the elements in any case, and has zeros or no rows.
bool start_tensor(HeldTensor *tensor, const StateLayout *layout, int64_t capacity);

#endif
