// The public library: running. A call that needs no other code and no more memory than an earlier
// one goes straight to the code.
#include "driver/library/library.h"

#include "ir/evaluator/evaluate.h"
#include "ir/graph/assumptions.h"

#include <string.h>
#include <sys/random.h>

typedef struct {
    const fusec_tensor *inputs;
    int input_count;
    const fusec_buffer *rooms; // the caller's, for each output; or NULL
    int room_count;
    bool is_trial; // it only finds the outputs' sizes, so counts as no run
} RunRequest;

static const char *path_of(const fusec_model *model) {
    return model->shared->source.model->path;
}

static fusec_status prepare_request(fusec_model *model, RunRequest *request) {
    if (!model || request->input_count < 0 || (request->input_count && !request->inputs))
        return refuse(model, FUSEC_BAD_CALL, "the inputs are a null pointer or a negative count");
    request->inputs = copy_shapes(&model->memory, request->inputs, request->input_count);
    if (!request->inputs)
        return refuse(model, FUSEC_FAILED, OUT_OF_MEMORY);
    return prepare_call(model, request->inputs, request->input_count, 0);
}

size_t workspace_in_use(const fusec_model *model) {
    const Signature *signature = model->state->variant->signature;
    size_t bytes = model->memory.workspace.needed;
    for (int i = 0; i < signature->reserved_slots; i++)
        bytes += model->memory.blocks[i].needed;
    return bytes;
}

static int reserve_slot(void *reserver, int slot, int64_t bytes) {
    fusec_model *model = reserver;
    RunState *state = model->state;
    MemoryBlock *block = &model->memory.blocks[slot - state->variant->signature->places.count];
    int64_t limit = model->shared->source.settings.most_workspace;
    if (bytes < 0 || !give_room(block, (size_t)bytes, true) ||
        (limit < INT64_MAX && workspace_in_use(model) > (size_t)limit))
        return false;
    state->slots[slot] = block->data;
    return true;
}

static fusec_status lay_out_workspace(fusec_model *model) {
    RunState *state = model->state;
    const Signature *signature = state->variant->signature;
    int64_t bytes = state->values[signature->workspace_size].i;
    int64_t limit = model->shared->source.settings.most_workspace;
    if (bytes > limit)
        return refuse(model, FUSEC_FAILED,
                      "%s: the workspace for these inputs takes %lld bytes, and --max-workspace "
                      "allows %lld",
                      path_of(model), (long long)bytes, (long long)limit);
    MemoryBlock *workspace = &model->memory.workspace;
    if (!give_room(workspace, (size_t)bytes, false))
        return refuse(model, FUSEC_FAILED, "out of memory for a workspace of %lld bytes",
                      (long long)bytes);
    for (int i = 0; i < signature->places.count; i++)
        state->slots[i] = (char *)workspace->data + state->values[signature->places.items[i]].i;
    model->invocation.workspace = workspace->data;
    model->invocation.reserve = reserve_slot;
    model->invocation.reserver = model;
    return FUSEC_OK;
}

static bool is_aligned_for(const void *data, fusec_type type) {
    return ((uintptr_t)data & ((uintptr_t)type_size(storage_type((Type)type)) - 1)) == 0;
}

static bool is_room_for(const fusec_buffer *room, const fusec_port *port) {
    return room->data && room->bytes >= port->bytes && is_aligned_for(room->data, port->type);
}

// Those whose size is known go straight to the caller's room, if there is one.
static fusec_status place_outputs(fusec_model *model, const RunRequest *request) {
    RunState *state = model->state;
    const Signature *signature = state->variant->signature;
    void **tensors = state->tensors + signature->inputs.count + signature->takes_seed;
    for (int i = 0; i < signature->outputs.count; i++) {
        fusec_port *port = &state->outputs[i];
        MemoryBlock *own = &model->memory.blocks[signature->reserved_slots + i];
        if (signature->outputs.items[i].slot != ABSENT)
            continue;
        if (i < request->room_count && !state->variant->answers && !state->has_sequences &&
            is_room_for(&request->rooms[i], port))
            port->data = tensors[i] = request->rooms[i].data;
        else if (give_room(own, port->bytes, false))
            port->data = tensors[i] = own->data;
        else
            return refuse(model, FUSEC_FAILED, "out of memory for the %zu bytes of output '%s'",
                          port->bytes, port->name);
    }
    return FUSEC_OK;
}

static void find_reserved_outputs(RunState *state) {
    const SignaturePorts *outputs = &state->variant->signature->outputs;
    describe_final_outputs(state);
    for (int i = 0; state->has_sizes_from_data && i < outputs->count; i++)
        if (outputs->items[i].slot != ABSENT)
            state->outputs[i].data = state->slots[outputs->items[i].slot];
}

// Asking the system at each run leaves no state for two threads or processes to have in common.
static bool choose_seeds(Shared *shared, bool is_trial, uint64_t seeds[SEED_KINDS]) {
    const Settings *settings = &shared->source.settings;
    uint64_t run = is_trial ? shared->runs : shared->runs++;
    // The factor keeps the runs of nearby seeds apart.
    seeds[SEED_REPEATABLE] = settings->seed * UINT64_C(0xd1342543de82ef95) + run;
    seeds[SEED_FRESH] = seeds[SEED_REPEATABLE];
    return settings->has_seed || getentropy(&seeds[SEED_FRESH], sizeof *seeds) == 0;
}

// A run that is made again with other answers draws the same numbers.
typedef struct {
    bool are_chosen;
    uint64_t values[SEED_KINDS];
} Seeds;

// Gives the program's own status in `outcome`.
static fusec_status run_variant(fusec_model *model, const RunRequest *request, Seeds *seeds,
                                int *outcome) {
    const Variant *variant = model->state->variant;
    fusec_status status = lay_out_workspace(model);
    if (status == FUSEC_OK)
        status = place_outputs(model, request);
    if (status == FUSEC_OK && model->stream)
        status = place_state(model);
    if (status != FUSEC_OK)
        return status;
    if (variant->signature->takes_seed) {
        if (!seeds->are_chosen && !choose_seeds(model->shared, request->is_trial, seeds->values))
            return refuse(model, FUSEC_FAILED, "the system gives no random seed; set one");
        seeds->are_chosen = true;
        model->state->tensors[variant->signature->inputs.count] = seeds->values;
    }
    *outcome = variant->entry ? variant->entry(&model->invocation)
                              : evaluate_program(variant->program, &model->invocation);
    return *outcome < 0 ? refuse(model, FUSEC_FAILED, OUT_OF_MEMORY) : FUSEC_OK;
}

// The call has been prepared with the usual answers.
static fusec_status run_until_right(fusec_model *model, const RunRequest *request) {
    Seeds seeds = {.are_chosen = false};
    for (;;) {
        int outcome = 0;
        fusec_status status = run_variant(model, request, &seeds, &outcome);
        if (status != FUSEC_OK)
            return status;
        if (!outcome)
            break;
        const Variant *variant = model->state->variant;
        int question = variant->signature->questions.items[outcome - 1];
        if (question == NO_QUESTION || is_answered(variant->answers, question))
            return refuse_call_data(model, request->inputs, request->input_count,
                                    variant->signature->messages.items[outcome - 1]);
        status = prepare_call(model, request->inputs, request->input_count,
                              correct_answer(variant->answers, question));
        if (status != FUSEC_OK)
            return status;
    }
    find_reserved_outputs(model->state);
    return update_outputs(model, true);
}

static fusec_status run_prepared(fusec_model *model, const RunRequest *request) {
    spare_inputs(&model->memory, request->inputs, request->input_count);
    fusec_status status = run_until_right(model, request);
    free_spared(&model->memory);
    return status;
}

// Only a call that succeeds as a whole changes the state.
static fusec_status finish_call(fusec_model *model, fusec_status status) {
    if (status == FUSEC_OK && model->stream)
        advance_stream(model->stream, model->state->variant, model->state->values);
    return status;
}

fusec_status fusec_prepare(fusec_model *model, const fusec_tensor *inputs, int input_count) {
    return prepare_request(model, &(RunRequest){inputs, input_count, .rooms = NULL});
}

fusec_status fusec_call(fusec_model *model, const fusec_tensor *inputs, int input_count,
                        const fusec_buffer *rooms, int room_count) {
    RunRequest request = {inputs, input_count, rooms, rooms ? room_count : 0, .is_trial = false};
    fusec_status status = prepare_request(model, &request);
    return status == FUSEC_OK ? finish_call(model, run_prepared(model, &request)) : status;
}

fusec_status fusec_compile(fusec_model *model, const fusec_tensor *inputs, int input_count) {
    if (!inputs && !input_count)
        return model ? prepare_call(model, NULL, 0, 0) : require_model(model);
    RunRequest request = {inputs, input_count, .is_trial = true};
    fusec_status status = prepare_request(model, &request);
    if (status != FUSEC_OK)
        return status;
    if (!has_unbounded_output(model->state))
        return lay_out_workspace(model); // so that the run allocates nothing
    status = run_prepared(model, &request);
    return status == FUSEC_BAD_DATA ? FUSEC_OK : status; // the run itself will say so
}

// Before the run, that is only for the outputs whose size is known.
static fusec_status check_rooms(fusec_model *model, const RunRequest *request, bool has_run) {
    const RunState *state = model->state;
    const SignaturePorts *outputs = &state->variant->signature->outputs;
    if (state->has_sequences && !has_run)
        return FUSEC_OK;
    if (request->room_count != state->shown_count)
        return refuse(model, FUSEC_BAD_CALL, "the model has %d outputs, but there is room for %d",
                      state->shown_count, request->room_count);
    for (int i = 0; i < state->shown_count; i++) {
        const fusec_port *port = &state->shown[i];
        const fusec_buffer *room = &request->rooms[i];
        size_t bytes = room->data ? room->bytes : 0;
        if (bytes < port->bytes && (has_run || outputs->items[i].slot == ABSENT))
            return refuse(model, FUSEC_BAD_CALL, "output '%s' needs %zu bytes, but has %zu",
                          port->name, port->bytes, bytes);
        if (port->bytes && !is_aligned_for(room->data, port->type))
            return refuse(model, FUSEC_BAD_CALL, "output '%s' is not aligned for %s", port->name,
                          fusec_type_name(port->type));
    }
    return FUSEC_OK;
}

static fusec_status copy_to_rooms(fusec_model *model, const RunRequest *request) {
    fusec_status status = check_rooms(model, request, true);
    for (int i = 0; status == FUSEC_OK && i < request->room_count; i++) {
        fusec_port *port = &model->state->shown[i];
        if (port->bytes && port->data != request->rooms[i].data)
            port->data = memcpy(request->rooms[i].data, port->data, port->bytes);
    }
    return status;
}

fusec_status fusec_run(fusec_model *model, const fusec_tensor *inputs, int input_count,
                       const fusec_buffer *outputs, int output_count) {
    RunRequest request = {inputs, input_count, outputs, outputs ? output_count : 0,
                          .is_trial = false};
    fusec_status status = prepare_request(model, &request);
    if (status == FUSEC_OK)
        status = check_rooms(model, &request, false);
    if (status == FUSEC_OK)
        status = run_prepared(model, &request);
    if (status != FUSEC_OK)
        return status;
    const RunState *state = model->state;
    bool is_elsewhere =
        state->has_sizes_from_data || state->has_sequences || state->variant->answers;
    return finish_call(model, is_elsewhere ? copy_to_rooms(model, &request) : FUSEC_OK);
}
