// The first call fixes every open dimension. One that is then seen at another size becomes a
// run-time dimension, with a bound that doubles as needed.
#include "driver/variants/specialise.h"

#include <string.h>

enum {
    SMALLEST_BOUND = 16,
    MOST_DECIDING_BYTES = 1 << 16 // a larger input is never taken for a shape
};

typedef struct {
    Range seen;
    int64_t bound; // 0 while it has had one size
} History;

typedef struct {
    Specialiser *specialiser;
    const Call *call;
    bool is_general;         // use the history
    Ctx *home, *compilation; // for the variant, and for making it
    Variant *variant;
} CompileRequest;

// Returns whether any dimension varies. Each one's bound moves on with the rest, since lengths
// that grow together would otherwise each cost a compilation.
static bool note_call(Specialiser *specialiser, const Call *call) {
    Ctx *ctx = specialiser->ctx;
    bool varies = false;
    FOR_EACH (DimSetting, dim, call->dims) {
        int64_t size = dim->range.lo;
        if (find_dim_setting(&specialiser->source->settings.expand, dim->name))
            continue;
        History *history = map_get_name(&specialiser->history, dim->name);
        if (!history) {
            history = COPY_ARRAY(ctx, History, &((History){{size, size}, 0}), 1);
            map_put_name(ctx, &specialiser->history, format_string(ctx, "%s", dim->name), history);
        }
        history->seen.lo = size < history->seen.lo ? size : history->seen.lo;
        history->seen.hi = size > history->seen.hi ? size : history->seen.hi;
        if (history->seen.lo == history->seen.hi)
            continue;
        varies = true;
        while (history->bound <= 2 * size || history->bound < history->seen.hi)
            history->bound = history->bound ? 2 * history->bound : SMALLEST_BOUND;
    }
    return varies;
}

static void add_bounds(Job *job, const CompileRequest *request) {
    FOR_EACH (DimSetting, dim, request->call->dims) {
        const History *history = map_get_name(&request->specialiser->history, dim->name);
        if (!history || !history->bound)
            continue;
        DimSetting *bounded = NEW(job->ctx, DimSetting);
        bounded->name = format_string(job->ctx, "%s", dim->name);
        bounded->range = (Range){history->seen.lo ? 1 : 0, history->bound};
        PUSH(job->ctx, job->options.dims, bounded);
    }
}

// The setting is a copy, since the variant keeps whatever data decides a shape.
static void add_call_input(Job *job, const CallInput *input) {
    Ctx *ctx = job->ctx;
    InputSetting *setting = find_input_setting(&job->options, input->name);
    if (!setting) {
        setting = NEW(ctx, InputSetting);
        setting->name = format_string(ctx, "%s", input->name);
        PUSH(ctx, job->options.inputs, setting);
    }
    const Array *given = input->array;
    Array *array = new_array(ctx, given->type, given->rank, given->shape);
    bool may_decide = !job->settings->never_binds && array_bytes(given) <= MOST_DECIDING_BYTES;
    for (int axis = 0; axis < input->port->rank; axis++) {
        const char *name = input->port->dim_names[axis];
        const DimSetting *dim = name ? find_dim_setting(&job->options, name) : NULL;
        if (dim && dim->range.lo != dim->range.hi && input->port->shape[axis] < 0) {
            array->shape[axis] = -1;
            may_decide = false;
        }
    }
    setting->array = may_decide ? *copy_array(ctx, given) : *array;
}

static void build_for_request(Ctx *ctx, void *argument) {
    CompileRequest *request = argument;
    Specialiser *specialiser = request->specialiser;
    Job *job = begin_job(ctx, specialiser->source);
    if (request->is_general)
        add_bounds(job, request);
    for (int i = 0; request->call && i < request->call->inputs.count; i++)
        add_call_input(job, request->call->inputs.items[i]);
    request->variant =
        build_variant(request->home, job, &specialiser->variants, specialiser->digest);
}

static void build_at_home(Ctx *home, void *argument) {
    CompileRequest *request = argument;
    if (!protect(request->compilation, build_for_request, request))
        fail_like(home, request->compilation);
}

// On failure the cause is in scratch->message.
static Variant *try_building(Ctx *scratch, Specialiser *specialiser, const Call *call,
                             bool is_general) {
    CompileRequest request = {specialiser,      call, is_general, create_context(),
                              create_context(), NULL};
    if (request.compilation)
        request.compilation->interrupt = scratch->interrupt;
    if (!request.home || !request.compilation) {
        snprintf(scratch->message, MESSAGE_SIZE, OUT_OF_MEMORY);
        scratch->failure = FAILURE_NO_MEMORY;
    } else if (!protect(request.home, build_at_home, &request)) {
        memcpy(scratch->message, request.home->message, MESSAGE_SIZE);
        scratch->failure = request.home->failure;
    }
    if (!request.variant || !request.variant->compilation)
        destroy_context(request.compilation);
    else
        request.compilation->interrupt = (Interrupt){0};
    if (!request.variant)
        destroy_context(request.home);
    return request.variant;
}

static Variant *build_for_call(Ctx *scratch, Specialiser *specialiser, const Call *call,
                               Interrupt interrupt) {
    scratch->interrupt = interrupt;
    fail_if_interrupted(scratch);
    bool is_general = call && !specialiser->is_rigid && note_call(specialiser, call);
    Variant *variant = try_building(scratch, specialiser, call, is_general);
    if (!variant && is_general) {
        variant = try_building(scratch, specialiser, call, false);
        specialiser->is_rigid = variant != NULL;
    }
    if (!variant)
        fail_again(scratch);
    variant->is_as_declared = !call;
    specialiser->compilations++;
    return variant;
}

static bool takes_call(Ctx *scratch, const Variant *variant, const Call *call) {
    if (!call)
        return variant->is_as_declared;
    return accepts_inputs(variant, call->tensors, call->inputs.count,
                          NEW_ARRAY(scratch, void *, call->inputs.count),
                          NEW_ARRAY(scratch, int64_t, variant->program->dims.count));
}

Variant *choose_variant(Ctx *scratch, Specialiser *specialiser, const Call *call,
                        Interrupt interrupt) {
    Variants *variants = &specialiser->variants;
    if (!variants->items)
        variants->items = NEW_ARRAY(specialiser->ctx, Variant *, MAX_VARIANTS);
    int at = 0;
    while (at < variants->count && !takes_call(scratch, variants->items[at], call))
        at++;
    Variant *variant = at < variants->count ? variants->items[at]
                                            : build_for_call(scratch, specialiser, call, interrupt);
    if (at == MAX_VARIANTS)
        release_variant(variants->items[--at]);
    else if (at == variants->count)
        variants->count++;
    memmove(variants->items + 1, variants->items, (size_t)at * sizeof(Variant *));
    variants->items[0] = variant;
    variant->users++;
    return variant;
}

void reject_variant(Specialiser *specialiser, Variant *variant) {
    Variants *variants = &specialiser->variants;
    int kept = 0;
    for (int i = 0; i < variants->count; i++)
        if (variants->items[i] != variant)
            variants->items[kept++] = variants->items[i];
    if (kept < variants->count)
        release_variant(variant);
    variants->count = kept;
    specialiser->history = (Map){0};
}

void forget_variants(Specialiser *specialiser) {
    FOR_EACH (Variant, variant, specialiser->variants)
        release_variant(variant);
    specialiser->variants.count = 0;
    specialiser->history = (Map){0};
    specialiser->is_rigid = false;
}
