// A call is first compiled in general, with its open dimensions left open. If the model does not
// allow that, or the call is at fault, it is compiled for exactly its shapes, which also gives the
// clearer message.
#include "driver/variants/specialise.h"

#include "ir/base/limits.h"

#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

typedef struct {
    Specialiser *specialiser;
    const Call *call;
    uint64_t answers;
    bool keeps_state;
    bool is_general;
    bool has_choices;        // so the two ways of compiling differ
    Ctx *home, *compilation; // for the variant, and for making it
    Variant *variant;
} CompileRequest;

static uint32_t find_open_axes(const Job *job, const CallInput *input, bool is_general) {
    const fusec_port *port = input->port;
    uint32_t axes = 0;
    for (int axis = 0; axis < input->array->rank; axis++) {
        const char *name = port->rank < 0 ? NULL : port->dim_names[axis];
        bool is_open = port->rank < 0 || port->shape[axis] < 0;
        bool has_bounds = name && find_dim_setting(&job->options, name);
        axes |= (uint32_t)(is_open && (is_general || has_bounds)) << axis;
    }
    return axes;
}

// The setting is a copy, since the variant keeps whatever data decides a shape.
static void add_call_input(Job *job, const CallInput *input, CompileRequest *request) {
    Ctx *ctx = job->ctx;
    InputSetting *setting = find_input_setting(&job->options, input->name);
    if (!setting) {
        setting = NEW(ctx, InputSetting);
        setting->name = format_string(ctx, "%s", input->name);
        PUSH(ctx, job->options.inputs, setting);
    }
    const Array *given = input->array;
    bool may_decide = !job->settings->never_binds && given->type != TYPE_STRING &&
                      array_count(given) <= MAX_BOUND_ELEMENTS;
    setting->array = may_decide ? *copy_array(ctx, given)
                                : *new_array(ctx, given->type, given->rank, given->shape);
    setting->open_axes = find_open_axes(job, input, request->is_general);
    request->has_choices |= may_decide || setting->open_axes;
}

static void build_for_request(Ctx *ctx, void *argument) {
    CompileRequest *request = argument;
    Specialiser *specialiser = request->specialiser;
    Job *job = begin_job(ctx, specialiser->source);
    job->options.is_general = request->is_general;
    job->options.answers = request->answers;
    job->options.keeps_state = request->keeps_state;
    for (int i = 0; request->call && i < request->call->inputs.count; i++)
        add_call_input(job, request->call->inputs.items[i], request);
    VariantOrder order = {request->call, specialiser->pool, specialiser->digest};
    Variant *variant = build_variant(request->home, job, &order);
    if (request->call && !takes_call(ctx, variant, request->call))
        fail(ctx, "%s: the inputs are too large for the model", job->model->path);
    request->variant = variant;
}

static void build_at_home(Ctx *home, void *argument) {
    CompileRequest *request = argument;
    if (!protect(request->compilation, build_for_request, request))
        fail_like(home, request->compilation);
}

// The C library would keep most of a large compilation's memory from the system for good.
static void end_compilation(Ctx *compilation) {
    enum { LARGE_ARENA_BYTES = 32 << 20 };
    bool is_large = compilation && arena_size(compilation) > LARGE_ARENA_BYTES;
    destroy_context(compilation);
#ifdef __GLIBC__
    if (is_large)
        malloc_trim(0);
#else
    (void)is_large;
#endif
}

// On failure the cause is in `scratch`.
static void try_building(Ctx *scratch, CompileRequest *request) {
    request->home = create_context();
    request->compilation = create_context();
    if (request->compilation)
        request->compilation->interrupt = scratch->interrupt;
    if (!request->home || !request->compilation) {
        snprintf(scratch->message, MESSAGE_SIZE, OUT_OF_MEMORY);
        scratch->failure = FAILURE_NO_MEMORY;
    } else if (!protect(request->home, build_at_home, request)) {
        memcpy(scratch->message, request->home->message, MESSAGE_SIZE);
        scratch->failure = request->home->failure;
    }
    if (request->variant && request->variant->compilation)
        request->compilation->interrupt = (Interrupt){0};
    else
        end_compilation(request->compilation);
    if (!request->variant)
        destroy_context(request->home);
}

static Variant *build_for_call(Ctx *scratch, CompileRequest request) {
    fail_if_interrupted(scratch);
    try_building(scratch, &request);
    if (!request.variant && request.has_choices && scratch->failure == FAILURE_ORDINARY) {
        request.is_general = false;
        try_building(scratch, &request);
    }
    if (!request.variant)
        fail_again(scratch);
    request.specialiser->compilations++;
    return request.variant;
}

// Numbers such as an axis or a count. With them, the whole model is worth expanding again.
static bool has_settings(const Call *call) {
    FOR_EACH (CallInput, input, call->inputs)
        if (is_integer_type(input->array->type) && input->array->rank <= 1 &&
            array_count(input->array) <= MAX_RANK)
            return true;
    return false;
}

void fail_with_values(Ctx *ctx, const Specialiser *specialiser, const Call *call,
                      bool keeps_state) {
    if (!has_settings(call))
        return;
    Job *job = begin_job(ctx, specialiser->source);
    job->options.keeps_state = keeps_state;
    job->options.can_reserve = true; // or a size from the data would pass for the fault
    FOR_EACH (CallInput, input, call->inputs)
        add_call_input(job, input, &(CompileRequest){.is_general = false});
    advance_job(job, STAGE_CORE);
}

static bool serves(Ctx *scratch, const Variant *variant, const Call *call, uint64_t answers,
                   bool keeps_state) {
    if (variant->answers != answers || variant->keeps_state != keeps_state)
        return false;
    return call ? takes_call(scratch, variant, call) : variant->is_as_declared;
}

Variant *choose_variant(Ctx *scratch, Specialiser *specialiser, const Call *call, uint64_t answers,
                        bool keeps_state, Interrupt interrupt) {
    Variants *variants = &specialiser->variants;
    int at = 0;
    while (at < variants->count &&
           !serves(scratch, variants->items[at], call, answers, keeps_state))
        at++;
    Variant *variant = at < variants->count ? variants->items[at] : NULL;
    if (!variant) {
        scratch->interrupt = interrupt;
        variant = build_for_call(scratch, (CompileRequest){specialiser, call, answers, keeps_state,
                                                           .is_general = call != NULL});
    }
    if (at == MAX_VARIANTS)
        release_variant(variants->items[--at]);
    else if (at == variants->count)
        variants->count++;
    memmove(variants->items + 1, variants->items, (size_t)at * sizeof(Variant *));
    variants->items[0] = variant;
    variant->users++;
    return variant;
}

Specialiser new_specialiser(Ctx *ctx, const Source *source) {
    return (Specialiser){.source = source,
                         .variants.items = NEW_ARRAY(ctx, Variant *, MAX_VARIANTS),
                         .pool = create_constant_pool(ctx)};
}

void forget_variants(Specialiser *specialiser) {
    FOR_EACH (Variant, variant, specialiser->variants)
        release_variant(variant);
    specialiser->variants.count = 0;
}
