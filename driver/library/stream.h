// The state that a stream keeps between its calls.
#ifndef FUSEC_DRIVER_LIBRARY_STREAM_H
#define FUSEC_DRIVER_LIBRARY_STREAM_H

#include "driver/variants/variant.h"

typedef struct {
    StateLayout layout;
    int64_t capacity; // if it has a length
    bool is_in_place;
    size_t bytes;
} Arrangement;

typedef struct {
    int64_t shape[MAX_RANK];
    Arrangement now, wanted; // by the last run, and by the next
    char *held;
    char *spare; // which a run fills, and then they change places; `held` itself if it is in place
} HeldTensor;

typedef struct {
    Ctx *ctx;
    PortList inputs, outputs;
    HeldTensor *tensors;
    int count;
    void *memory;       // of all of them
    bool has_run;       // since it was reset; until then, the next call decides its shapes
    int64_t first_rows; // of zeros, that it holds after a reset; only `--held` gives it any
    uint64_t answers;   // to STATE_QUESTION, which holds until it is reset
} Stream;

void destroy_stream(Stream *stream); // which may be NULL
void give_state_lengths(const Stream *stream, const Signature *signature, int64_t *dims);
void advance_stream(Stream *stream, const Variant *variant, const Scalar *values); // after a run

// stream_memory.c: arranges each tensor as it is wanted, with zeros or no rows if the stream has
// not run. False if memory runs out, and then nothing has changed.
bool arrange_state(Stream *stream);

#endif
