// The public library: streams. A run never writes what the state holds, but only rows beyond it or
// a spare copy, so the state changes at one point: `advance_stream`.
#include "driver/library/library.h"

#include "frontend/expand/state_pairs.h"
#include "ir/graph/assumptions.h"

#include <stdlib.h>

enum { LEAST_CAPACITY = 64 };

static void describe_stream(Ctx *ctx, void *argument) {
    fusec_model *model = argument;
    const Shared *shared = model->shared;
    enter_place(ctx, shared->source.model->path);
    StatePairs pairs =
        match_state_pairs(ctx, shared->source.model, &shared->source.settings.expand);
    if (!pairs.count)
        fail(ctx, "the model has no state; pair its inputs and outputs with the option \"state\"");
    leave_place(ctx);
    Stream *stream = NEW(ctx, Stream);
    *stream =
        (Stream){ctx, .tensors = NEW_ARRAY(ctx, HeldTensor, pairs.count), .count = pairs.count};
    FOR_EACH (fusec_port, port, shared->inputs)
        if (!pair_of_input(&pairs, port->name))
            PUSH(ctx, stream->inputs, port);
    FOR_EACH (fusec_port, port, shared->outputs)
        if (!pair_of_output(&pairs, port->name))
            PUSH(ctx, stream->outputs, port);
    model->stream = stream;
}

fusec_status begin_stream(fusec_model *model) {
    drop_run_state(model);
    Ctx *ctx = create_context();
    if (ctx && protect(ctx, describe_stream, model))
        return FUSEC_OK;
    refuse(model, FUSEC_FAILED, "%s", ctx ? ctx->message : OUT_OF_MEMORY);
    destroy_context(ctx);
    return FUSEC_FAILED;
}

fusec_model *fusec_stream(fusec_model *model) {
    fusec_model *stream = fusec_share(model);
    if (!stream || begin_stream(stream) == FUSEC_OK)
        return stream;
    refuse(model, FUSEC_FAILED, "%s", stream->message);
    fusec_destroy(stream);
    return NULL;
}

void destroy_stream(Stream *stream) {
    if (!stream)
        return;
    free(stream->memory);
    destroy_context(stream->ctx);
}

int64_t fusec_length(const fusec_model *stream) {
    int64_t longest = 0;
    for (int i = 0; stream && stream->stream && i < stream->stream->count; i++) {
        const HeldTensor *tensor = &stream->stream->tensors[i];
        int axis = tensor->now.layout.length_axis;
        if (stream->stream->has_run && axis != ABSENT && tensor->shape[axis] > longest)
            longest = tensor->shape[axis];
    }
    return longest;
}

fusec_status fusec_reset(fusec_model *stream) {
    if (!stream || !stream->stream)
        return refuse(stream, FUSEC_BAD_CALL,
                      "this handle has no state; fusec_stream makes one that has");
    stream->stream->has_run = false;
    stream->stream->answers = 0;
    return FUSEC_OK;
}

fusec_status fusec_truncate(fusec_model *stream, int64_t length) {
    if (!length || !stream || !stream->stream)
        return fusec_reset(stream);
    int64_t held = fusec_length(stream);
    HeldTensor *tensors = stream->stream->tensors;
    if (length < 0 || length > held)
        return refuse(stream, FUSEC_BAD_CALL, "cannot keep %lld rows of a state that has %lld",
                      (long long)length, (long long)held);
    for (int i = 0; length < held && i < stream->stream->count; i++)
        if (tensors[i].now.layout.length_axis == ABSENT)
            return refuse(stream, FUSEC_BAD_CALL,
                          "a part of the state has a fixed size, so it cannot go back; reset it");
    for (int i = 0; length < held && i < stream->stream->count; i++) {
        int64_t *rows = &tensors[i].shape[tensors[i].now.layout.length_axis];
        *rows = *rows < length ? *rows : length;
    }
    return FUSEC_OK;
}

// Calls

static int length_dim(const SignatureState *state) {
    return state->port.axes.items[state->layout.length_axis].dim;
}

void give_state_lengths(const Stream *stream, const Signature *signature, int64_t *dims) {
    for (int i = 0; (stream->has_run || stream->first_rows) && i < stream->count; i++) {
        const SignatureState *state = &signature->states.items[i];
        if (state->layout.length_axis != ABSENT)
            dims[length_dim(state)] = stream->has_run
                                          ? stream->tensors[i].shape[state->layout.length_axis]
                                          : stream->first_rows;
    }
}

// Tensors with one length have one capacity. It doubles, so that the rows are seldom moved.
static void choose_capacities(const Stream *stream, RunState *run) {
    const Signature *signature = run->variant->signature;
    for (int i = 0; i < stream->count; i++) {
        const SignatureState *state = &signature->states.items[i];
        if (state->layout.length_axis == ABSENT)
            continue;
        int64_t capacity = stream->tensors[i].now.capacity,
                *chosen = &run->dims[state->capacity_dim];
        int64_t most = signature->dims.items[state->capacity_dim].range.hi;
        int64_t needed = run->values[state->new_length].i, held = run->dims[length_dim(state)];
        if (needed < held || needed > most) // then the run's first check says that it is full
            needed = held;
        capacity = capacity > LEAST_CAPACITY ? capacity : LEAST_CAPACITY;
        while (capacity < needed)
            capacity *= 2;
        capacity = capacity < most ? capacity : most;
        *chosen = capacity > *chosen ? capacity : *chosen;
    }
}

static fusec_status take_shape(fusec_model *model, HeldTensor *tensor, const SignaturePort *port) {
    for (int axis = 0; axis < port->axes.count; axis++) {
        int64_t size = model->state->values[port->axes.items[axis].size].i;
        if (model->stream->has_run && tensor->shape[axis] != size)
            return refuse(model, FUSEC_BAD_CALL,
                          "%s: axis %d of the state '%s' has the size %lld, but these inputs need "
                          "%lld; reset it first",
                          model->shared->source.model->path, axis, port->name,
                          (long long)tensor->shape[axis], (long long)size);
        tensor->shape[axis] = size;
    }
    return FUSEC_OK;
}

fusec_status place_state(fusec_model *model) {
    RunState *run = model->state;
    const Signature *signature = run->variant->signature;
    void **pointers =
        run->tensors + signature->inputs.count + signature->takes_seed + signature->outputs.count;
    choose_capacities(model->stream, run);
    for (int i = 0; i < model->stream->count; i++) {
        const SignatureState *state = &signature->states.items[i];
        HeldTensor *tensor = &model->stream->tensors[i];
        fusec_status status = take_shape(model, tensor, &state->port);
        if (status != FUSEC_OK)
            return status;
        tensor->wanted = (Arrangement){state->layout, .is_in_place = state->is_in_place};
        if (state->layout.length_axis != ABSENT)
            tensor->wanted.capacity = run->dims[state->capacity_dim];
    }
    if (!arrange_state(model->stream))
        return refuse(model, FUSEC_FAILED, "out of memory for the state");
    for (int i = 0; i < model->stream->count; i++) {
        *pointers++ = model->stream->tensors[i].held;
        *pointers++ = model->stream->tensors[i].spare;
    }
    return FUSEC_OK;
}

void advance_stream(Stream *stream, const Variant *variant, const Scalar *values) {
    for (int i = 0; i < stream->count; i++) {
        const SignatureState *state = &variant->signature->states.items[i];
        HeldTensor *tensor = &stream->tensors[i];
        char *filled = tensor->spare;
        tensor->spare = tensor->held;
        tensor->held = filled;
        if (state->layout.length_axis != ABSENT)
            tensor->shape[state->layout.length_axis] = values[state->new_length].i;
    }
    stream->has_run = true;
    stream->answers = variant->answers & UINT64_C(1) << STATE_QUESTION;
}
