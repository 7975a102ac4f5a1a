// Finds the code for a call. One that the handle's last variant takes needs no lock and no memory.
#include "driver/library/library.h"

#include "driver/library/forks.h"

typedef struct {
    const fusec_tensor *inputs;
    int count;
    uint64_t answers;
    Variant *variant;
} VariantQuery;

// Another thread may hold the lock for a whole compilation. False if the wait was interrupted.
static bool lock_variants(Shared *shared, Interrupt interrupt) {
    hold_forks();
    if (!interrupt.is_wanted)
        return pthread_mutex_lock(&shared->lock) == 0;
    while (pthread_mutex_trylock(&shared->lock) != 0) {
        if (wants_interrupt(interrupt)) {
            allow_forks();
            return false;
        }
        pause_briefly();
    }
    return true;
}

static void unlock_variants(void *shared) {
    pthread_mutex_unlock(&((Shared *)shared)->lock);
    allow_forks();
}

static void let_go_of(Shared *shared, Variant *variant) {
    lock_variants(shared, (Interrupt){0});
    release_variant(variant);
    unlock_variants(shared);
}

void drop_run_state(fusec_model *model) {
    RunState *state = model->state;
    if (!state)
        return;
    model->state = NULL;
    let_go_of(model->shared, state->variant);
    destroy_context(state->ctx);
}

static void start_pool(Ctx *ctx, fusec_model *model) {
    int threads = model->shared->source.settings.threads;
    if (threads == 1 || model->invocation.parallel)
        return;
    hold_interrupts(ctx); // its threads inherit that, so signals go to the program's own
    model->invocation.parallel = model->pool = fusec_pool_create(threads);
    if (!model->pool)
        fail_as(ctx, FAILURE_NO_MEMORY,
                "cannot start %d threads: out of memory, or past the limit on threads", threads);
}

typedef struct {
    fusec_model *model;
    Variant *variant;
} Adoption;

static void start_state(Ctx *ctx, void *argument) {
    fusec_model *model = ((Adoption *)argument)->model;
    RunState *state = new_run_state(ctx, ((Adoption *)argument)->variant);
    const Signature *signature = state->variant->signature;
    state->stream = model->stream;
    if (state->variant->entry)
        start_pool(ctx, model);
    if (!have_blocks(&model->memory, signature->reserved_slots + signature->outputs.count))
        fail_out_of_memory(ctx);
    model->invocation.constants = state->variant->constants;
    model->invocation.tensors = state->tensors;
    model->invocation.dims = state->dims;
    model->invocation.slots = state->slots;
    model->state = state;
}

// Takes over the caller's hold on `variant`.
static fusec_status use_variant(fusec_model *model, Variant *variant) {
    drop_run_state(model);
    Ctx *ctx = create_context();
    if (ctx && protect(ctx, start_state, &(Adoption){model, variant}))
        return FUSEC_OK;
    refuse(model, FUSEC_FAILED, "%s", ctx ? ctx->message : OUT_OF_MEMORY);
    destroy_context(ctx);
    let_go_of(model->shared, variant);
    return FUSEC_FAILED;
}

static void find_variant(Ctx *ctx, fusec_model *model, void *argument) {
    VariantQuery *query = argument;
    Shared *shared = model->shared;
    Call call = {0};
    blame_caller(ctx, true);
    enter_place(ctx, shared->source.model->path);
    if (query->inputs)
        call = check_call(ctx, &shared->source, inputs_of(model), query->inputs, query->count);
    leave_place(ctx);
    blame_caller(ctx, false);
    if (!lock_variants(shared, model->interrupt))
        fail_interrupted(ctx);
    defer(ctx, unlock_variants, shared);
    query->variant = choose_variant(ctx, &shared->specialiser, query->inputs ? &call : NULL,
                                    query->answers, model->stream != NULL, model->interrupt);
}

fusec_status update_outputs(fusec_model *model, bool has_run) {
    if (!model->state->has_sequences || show_outputs(model->state, &model->shown_ports, has_run))
        return FUSEC_OK;
    return refuse(model, FUSEC_FAILED, OUT_OF_MEMORY);
}

fusec_status prepare_call(fusec_model *model, const fusec_tensor *inputs, int count,
                          uint64_t answers) {
    RunState *state = model->state;
    if (model->stream)
        answers |= model->stream->answers;
    if (inputs && state && state->variant->answers == answers && enter_call(state, inputs, count))
        return update_outputs(model, false);
    VariantQuery query = {inputs, count, answers, NULL};
    fusec_status status = require_model(model);
    if (status == FUSEC_OK)
        status = attempt(model, find_variant, &query);
    if (status == FUSEC_OK)
        status = use_variant(model, query.variant);
    if (status == FUSEC_OK && inputs)
        enter_call(model->state, inputs, count);
    else if (status == FUSEC_OK)
        describe_declared_outputs(model->state);
    return status == FUSEC_OK ? update_outputs(model, false) : status;
}

static void expand_for_message(Ctx *ctx, fusec_model *model, void *argument) {
    const VariantQuery *query = argument;
    Shared *shared = model->shared;
    Call call = check_call(ctx, &shared->source, inputs_of(model), query->inputs, query->count);
    lock_variants(shared, (Interrupt){0});
    defer(ctx, unlock_variants, shared);
    fail_with_values(ctx, &shared->specialiser, &call, model->stream != NULL);
}

fusec_status refuse_call_data(fusec_model *model, const fusec_tensor *inputs, int count,
                              const char *message) {
    if (attempt(model, expand_for_message, &(VariantQuery){inputs, count, 0, NULL}) != FUSEC_OK)
        return FUSEC_BAD_DATA;
    return refuse(model, FUSEC_BAD_DATA, "%s: %s", model->shared->source.model->path, message);
}
