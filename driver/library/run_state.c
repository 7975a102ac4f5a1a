#include "driver/library/run_state.h"

// Past this, a bound is more likely loose than needed.
static const size_t MOST_BYTES_BY_BOUND = (size_t)1 << 30;

RunState *new_run_state(Ctx *ctx, Variant *variant) {
    const Signature *signature = variant->signature;
    int tensors = signature->inputs.count + signature->takes_seed + signature->outputs.count +
                  2 * signature->states.count;
    RunState *state = NEW(ctx, RunState);
    state->ctx = ctx;
    state->variant = variant;
    state->tensors = NEW_ARRAY(ctx, void *, tensors);
    state->slots = NEW_ARRAY(ctx, void *, signature->places.count + signature->reserved_slots);
    state->dims = NEW_ARRAY(ctx, int64_t, signature->dims.count);
    state->calculated_dims = NEW_ARRAY(ctx, int64_t, signature->given_dims);
    state->values = NEW_ARRAY(ctx, Scalar, signature->calculations.count);
    state->outputs = NEW_ARRAY(ctx, fusec_port, signature->outputs.count);
    for (int i = 0; i < signature->outputs.count; i++) {
        const SignaturePort *output = &signature->outputs.items[i];
        const char **names = NEW_ARRAY(ctx, const char *, output->axes.count);
        for (int axis = 0; axis < output->axes.count; axis++) {
            names[axis] = output->axes.items[axis].name;
            state->has_sizes_from_data |= output->axes.items[axis].needs_data;
        }
        state->has_sizes_from_data |= output->block.needs_data;
        state->outputs[i] = (fusec_port){.name = output->name,
                                         .type = (fusec_type)output->type,
                                         .rank = output->axes.count,
                                         .shape = NEW_ARRAY(ctx, int64_t, output->axes.count),
                                         .dim_names = names};
        state->has_sequences |= output->sequence != NULL;
    }
    state->shown = state->outputs;
    state->shown_count = signature->outputs.count;
    return state;
}

// A size that is not known yet counts at its bound. False if there is no useful one.
static bool count_bytes(const RunState *state, const SignaturePort *output, bool has_run,
                        size_t *bytes) {
    bool is_exact = true, is_block = output->type == TYPE_STRING;
    *bytes = is_block ? 1 : (size_t)type_size(output->type);
    for (int i = 0; i < (is_block ? 1 : output->axes.count); i++) {
        const SignatureAxis *axis = is_block ? &output->block : &output->axes.items[i];
        int position = has_run ? axis->size : axis->most;
        is_exact &= has_run || !axis->needs_data;
        if (position == ABSENT)
            return false;
        int64_t size = state->values[position].i; // if negative, the run will stop at a check
        if (__builtin_mul_overflow(*bytes, (size_t)(size < 0 ? 0 : size), bytes))
            *bytes = SIZE_MAX / 2;
    }
    return is_exact || *bytes <= MOST_BYTES_BY_BOUND;
}

static void describe_outputs(RunState *state, bool has_run) {
    const SignaturePorts *outputs = &state->variant->signature->outputs;
    for (int i = 0; i < outputs->count; i++) {
        fusec_port *port = &state->outputs[i];
        for (int at = 0; at < port->rank; at++) {
            const SignatureAxis *axis = &outputs->items[i].axes.items[at];
            int64_t size = state->values[axis->size].i;
            ((int64_t *)port->shape)[at] = axis->needs_data && !has_run ? -1 : size < 0 ? 0 : size;
        }
        if (!count_bytes(state, &outputs->items[i], has_run, &port->bytes))
            port->bytes = 0;
    }
}

bool has_unbounded_output(const RunState *state) {
    const SignaturePorts *outputs = &state->variant->signature->outputs;
    for (int i = 0; state->has_sizes_from_data && i < outputs->count; i++)
        if (!count_bytes(state, &outputs->items[i], false, &(size_t){0}))
            return true;
    return state->has_sequences;
}

bool enter_call(RunState *state, const fusec_tensor *inputs, int count) {
    const Signature *signature = state->variant->signature;
    if (!match_inputs(state->variant, inputs, count, state->tensors, state->dims))
        return false;
    if (state->stream)
        give_state_lengths(state->stream, signature, state->dims);
    bool is_as_before = state->has_values;
    for (int i = 0; i < signature->given_dims; i++) {
        is_as_before &= state->calculated_dims[i] == state->dims[i];
        state->calculated_dims[i] = state->dims[i];
    }
    if (!is_as_before)
        state->has_values = fits_dims(signature, state->dims, state->values);
    if (state->has_values && (!is_as_before || state->has_sizes_from_data))
        describe_outputs(state, false);
    return state->has_values;
}

// The room is that for the bounds, and only the fixed sizes are told.
void describe_declared_outputs(RunState *state) {
    const Signature *signature = state->variant->signature;
    for (int i = 0; i < signature->given_dims; i++)
        state->dims[i] = signature->dims.items[i].range.hi;
    fits_dims(signature, state->dims, state->values);
    describe_outputs(state, false);
    for (int i = 0; i < signature->outputs.count; i++) {
        for (int axis = 0; axis < state->outputs[i].rank; axis++) {
            int position = signature->outputs.items[i].axes.items[axis].size;
            if (signature->calculations.items[position].op != OP_CONST)
                ((int64_t *)state->outputs[i].shape)[axis] = -1;
        }
    }
}

void describe_final_outputs(RunState *state) {
    if (!state->has_sizes_from_data)
        return;
    finish_sizes(state->variant->signature, state->dims, state->values);
    describe_outputs(state, true);
}
