// The public library: compiling and running. A call that the handle's last variant takes goes
// straight to the code, with no lock and no allocation.
#include "driver/library/library.h"

#include "driver/library/forks.h"
#include "ir/evaluator/evaluate.h"

#include <stdlib.h>
#include <sys/random.h>

// How much of the frame's `dims` is known.
typedef enum { KNOWN_NOTHING, KNOWN_GIVEN, KNOWN_ALL } Knowledge;

typedef struct {
    const fusec_tensor *inputs; // NULL to compile the model as it is declared
    int count;
    Variant *variant;
} Request;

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

void drop_frame(fusec_model *model) {
    Frame *frame = model->frame;
    if (!frame)
        return;
    model->frame = NULL;
    lock_variants(model->shared, (Interrupt){0});
    release_variant(frame->variant);
    unlock_variants(model->shared);
    destroy_context(frame->ctx);
}

// A size that is not known yet counts at its bound.
static void describe_outputs(Frame *frame, Knowledge knowledge) {
    const Program *program = frame->variant->program;
    for (int i = 0; i < program->outputs.count; i++) {
        const Argument *output = program->outputs.items[i];
        fusec_port *port = &frame->outputs[i];
        port->bytes = (size_t)type_size(output->type);
        for (int axis = 0; axis < output->rank; axis++) {
            const Expr *size = output->shape[axis];
            bool is_known = size->op == OP_CONST || knowledge == KNOWN_ALL ||
                            (knowledge == KNOWN_GIVEN && !(frame->data_axes[i] >> axis & 1));
            int64_t value = is_known ? size_at(program, size, frame->dims) : size->range.hi;
            value = value < 0 ? 0 : value; // the run will stop at a check
            ((int64_t *)port->shape)[axis] = is_known ? value : -1;
            port->bytes *= (size_t)value;
        }
    }
}

static bool mentions_data(const Program *program, const Expr *size) {
    for (int i = program->given_dims; i < program->dims.count; i++)
        if (size == program->dims.items[i])
            return true;
    for (int i = 0; i < size->count; i++)
        if (mentions_data(program, size->operands[i]))
            return true;
    return false;
}

static void start_output(Frame *frame, int index) {
    const Program *program = frame->variant->program;
    const Argument *output = program->outputs.items[index];
    const char **names = NEW_ARRAY(frame->ctx, const char *, output->rank);
    for (int axis = 0; axis < output->rank; axis++) {
        const Expr *size = output->shape[axis];
        names[axis] = size->op == OP_VAR ? size->var->name : NULL;
        frame->has_open_sizes |= size->op != OP_CONST;
        frame->data_axes[index] |= (uint32_t)mentions_data(program, size) << axis;
    }
    frame->outputs[index] = (fusec_port){.name = output->name,
                                         .type = (fusec_type)output->type,
                                         .rank = output->rank,
                                         .shape = NEW_ARRAY(frame->ctx, int64_t, output->rank),
                                         .dim_names = names};
}

static void grow_workspace(Ctx *ctx, fusec_model *model, size_t bytes) {
    if (model->invocation.workspace && bytes <= model->workspace_bytes)
        return;
    void *workspace;
    if (posix_memalign(&workspace, DATA_ALIGNMENT, bytes + 1) != 0)
        fail_as(ctx, FAILURE_NO_MEMORY, "out of memory for a workspace of %zu bytes", bytes);
    free(model->invocation.workspace);
    model->invocation.workspace = workspace;
    model->workspace_bytes = bytes;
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
} Framing;

static void start_frame(Ctx *ctx, void *argument) {
    fusec_model *model = ((Framing *)argument)->model;
    Frame *frame = NEW(ctx, Frame);
    frame->ctx = ctx;
    frame->variant = ((Framing *)argument)->variant;
    const Program *program = frame->variant->program;
    frame->tensors = NEW_ARRAY(ctx, void *, program->inputs.count + program->outputs.count);
    frame->dims = NEW_ARRAY(ctx, int64_t, program->dims.count);
    frame->outputs = NEW_ARRAY(ctx, fusec_port, program->outputs.count);
    frame->data_axes = NEW_ARRAY(ctx, uint32_t, program->outputs.count);
    for (int i = 0; i < program->outputs.count; i++)
        start_output(frame, i);
    describe_outputs(frame, KNOWN_NOTHING);
    grow_workspace(ctx, model, (size_t)program->workspace_bytes);
    if (frame->variant->entry)
        start_pool(ctx, model);
    model->invocation.constants = frame->variant->constants;
    model->invocation.tensors = frame->tensors;
    model->invocation.dims = frame->dims;
    model->frame = frame;
}

// Takes over the caller's hold on `variant`.
static fusec_status use_variant(fusec_model *model, Variant *variant) {
    drop_frame(model);
    Ctx *ctx = create_context();
    if (ctx && protect(ctx, start_frame, &(Framing){model, variant}))
        return FUSEC_OK;
    refuse(model, FUSEC_FAILED, "%s", ctx ? ctx->message : "out of memory");
    destroy_context(ctx);
    lock_variants(model->shared, (Interrupt){0});
    reject_variant(&model->shared->specialiser, variant);
    release_variant(variant);
    unlock_variants(model->shared);
    return FUSEC_FAILED;
}

static void find_variant(Ctx *ctx, fusec_model *model, void *argument) {
    Request *request = argument;
    Shared *shared = model->shared;
    Call call = {0};
    blame_caller(ctx, true);
    enter_place(ctx, shared->source.model->path);
    if (request->inputs)
        call = check_call(ctx, &shared->source.settings, &shared->inputs, request->inputs,
                          request->count);
    leave_place(ctx);
    blame_caller(ctx, false);
    if (!lock_variants(shared, model->interrupt))
        fail_interrupted(ctx);
    defer(ctx, unlock_variants, shared);
    request->variant =
        choose_variant(ctx, &shared->specialiser, request->inputs ? &call : NULL, model->interrupt);
}

static fusec_status switch_variant(fusec_model *model, const fusec_tensor *inputs, int count) {
    Request request = {.inputs = inputs, .count = count};
    fusec_status status = require_model(model);
    if (status != FUSEC_OK)
        return status;
    status = attempt(model, find_variant, &request);
    if (status != FUSEC_OK)
        return status;
    return use_variant(model, request.variant);
}

static bool frame_accepts(Frame *frame, const fusec_tensor *inputs, int count) {
    return frame && accepts_inputs(frame->variant, inputs, count, frame->tensors, frame->dims);
}

static fusec_status prepare(fusec_model *model, const fusec_tensor *inputs, int count) {
    if (!model || count < 0 || (count && !inputs))
        return refuse(model, FUSEC_BAD_CALL, "the inputs are a null pointer or a negative count");
    if (!frame_accepts(model->frame, inputs, count)) {
        fusec_status status = switch_variant(model, inputs ? inputs : &(fusec_tensor){0}, count);
        if (status != FUSEC_OK)
            return status;
        if (!frame_accepts(model->frame, inputs, count))
            return refuse(model, FUSEC_BAD_CALL, "%s: the inputs do not fit the compiled model",
                          model->shared->source.model->path);
    }
    if (model->frame->has_open_sizes)
        describe_outputs(model->frame, KNOWN_GIVEN);
    return FUSEC_OK;
}

fusec_status fusec_compile(fusec_model *model, const fusec_tensor *inputs, int input_count) {
    return inputs || input_count ? prepare(model, inputs, input_count)
                                 : switch_variant(model, NULL, 0);
}

static fusec_status take_outputs(fusec_model *model, const fusec_buffer *outputs, int count) {
    Frame *frame = model->frame;
    const Program *program = frame->variant->program;
    if (count != program->outputs.count || (count && !outputs))
        return refuse(model, FUSEC_BAD_CALL, "the model has %d outputs, but there is room for %d",
                      program->outputs.count, outputs ? count : 0);
    for (int i = 0; i < count; i++) {
        const fusec_port *port = &frame->outputs[i];
        size_t bytes = outputs[i].data ? outputs[i].bytes : 0;
        uintptr_t alignment = (uintptr_t)type_size(program->outputs.items[i]->buffer->type);
        if (bytes < port->bytes)
            return refuse(model, FUSEC_BAD_CALL, "output '%s' needs %zu bytes, but has %zu",
                          port->name, port->bytes, bytes);
        if (port->bytes && ((uintptr_t)outputs[i].data & (alignment - 1)))
            return refuse(model, FUSEC_BAD_CALL, "output '%s' is not aligned for %s", port->name,
                          fusec_type_name(port->type));
        frame->tensors[program->inputs.count + i] = outputs[i].data;
    }
    return FUSEC_OK;
}

// Asking the system at each run leaves no state for two threads or processes to have in common.
static bool choose_seeds(Shared *shared, uint64_t seeds[SEED_KINDS]) {
    const Settings *settings = &shared->source.settings;
    // The factor keeps the runs of nearby seeds apart.
    seeds[SEED_REPEATABLE] = settings->seed * UINT64_C(0xd1342543de82ef95) + shared->runs++;
    seeds[SEED_FRESH] = seeds[SEED_REPEATABLE];
    return settings->has_seed || getentropy(&seeds[SEED_FRESH], sizeof *seeds) == 0;
}

fusec_status fusec_run(fusec_model *model, const fusec_tensor *inputs, int input_count,
                       const fusec_buffer *outputs, int output_count) {
    fusec_status status = prepare(model, inputs, input_count);
    if (status == FUSEC_OK)
        status = take_outputs(model, outputs, output_count);
    if (status != FUSEC_OK)
        return status;
    Frame *frame = model->frame;
    const Variant *variant = frame->variant;
    const Program *program = variant->program;
    if (program->takes_seed) {
        if (!choose_seeds(model->shared, frame->seeds))
            return refuse(model, FUSEC_FAILED, "the system gives no random seed; set one");
        frame->tensors[program->inputs.count - 1] = frame->seeds;
    }
    int outcome = variant->entry ? variant->entry(&model->invocation)
                                 : evaluate_program(program, model->invocation.workspace,
                                                    frame->tensors, frame->dims);
    if (outcome < 0)
        return refuse(model, FUSEC_FAILED, "out of memory");
    if (outcome)
        return refuse(model, FUSEC_BAD_DATA, "%s: %s", model->shared->source.model->path,
                      program->messages.items[outcome - 1]);
    if (program->given_dims < program->dims.count)
        describe_outputs(frame, KNOWN_ALL);
    return FUSEC_OK;
}
