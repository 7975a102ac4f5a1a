// A handle's hold on a variant, with all that a run of it needs.
#ifndef FUSEC_DRIVER_LIBRARY_RUN_STATE_H
#define FUSEC_DRIVER_LIBRARY_RUN_STATE_H

#include "driver/library/run_memory.h"
#include "driver/library/stream.h"
#include "driver/variants/variant.h"

typedef struct {
    Ctx *ctx;
    Variant *variant;
    const Stream *stream; // or NULL
    void **tensors, **slots;
    int64_t *dims;

    Scalar *values;           // of the signature's calculations
    int64_t *calculated_dims; // that they are for
    bool has_values;
    bool has_sizes_from_data;
    fusec_port *outputs; // of the code

    // What the caller sees: the same, but with the tensors of each packed sequence in its place.
    bool has_sequences;
    fusec_port *shown;
    int shown_count;
} RunState;

RunState *new_run_state(Ctx *ctx, Variant *variant);

// Whether the variant takes these inputs. If so, the outputs are as far as is known before a run.
bool enter_call(RunState *state, const fusec_tensor *inputs, int count);

// For a variant that has no call yet, and after a run.
void describe_declared_outputs(RunState *state);
void describe_final_outputs(RunState *state);

// sequence_outputs.c. Before a run a packed sequence shows no tensors. False if memory runs out.
bool show_outputs(RunState *state, MemoryBlock *room, bool has_run);

bool has_unbounded_output(const RunState *state);

#endif
