// Builds variants, lets them share weights, and tests whether one takes a call's inputs.
#include "driver/variants/variant.h"

#include "codegen/llvm/jit.h"
#include "driver/variants/cache.h"
#include "driver/variants/interface.h"
#include "ir/evaluator/evaluate.h"

#include <limits.h>
#include <string.h>

enum { SMALLEST_SHARED_BYTES = 4096 };

// Points the constant at an equal one of another variant, and returns the variant that holds it.
static Variant *borrow_constant(Buffer *constant, const Variants *others) {
    size_t bytes = constant_bytes(constant);
    if (bytes < SMALLEST_SHARED_BYTES)
        return NULL;
    FOR_EACH (Variant, other, *others) {
        for (int i = 0; i < other->program->constants.count; i++) {
            const Buffer *twin = other->program->constants.items[i];
            if (constant_bytes(twin) != bytes ||
                (twin->data != constant->data && memcmp(twin->data, constant->data, bytes) != 0))
                continue;
            constant->data = twin->data;
            return other->lenders[i] ? other->lenders[i] : other;
        }
    }
    return NULL;
}

// Sees that the data of the constant outlasts the job, with no copy where that can be helped. What
// the reader decoded has gone to the disk, and is faster to look up in huge pages.
static void keep_constant(Ctx *ctx, const Job *job, const Map *lasting, Buffer *constant) {
    size_t bytes = constant_bytes(constant);
    bool is_aligned = (uintptr_t)constant->data % DATA_ALIGNMENT == 0;
    bool lasts = map_get(lasting, constant->data) && !is_decoded(job->snapshots, constant->data);
    if (bytes >= SMALLEST_SHARED_BYTES && is_aligned &&
        (lasts || move_data(job->ctx, ctx, constant->data)))
        return;
    void *copy = allocate_data(ctx, bytes);
    prefer_huge_pages(copy, bytes);
    constant->data = bytes ? memcpy(copy, constant->data, bytes) : copy;
}

static Variant *new_variant(Ctx *ctx, const Job *job, Program *program, const Variants *others) {
    Variant *variant = NEW(ctx, Variant);
    variant->ctx = ctx;
    variant->program = program;
    variant->constants = NEW_ARRAY(ctx, const void *, program->constants.count);
    variant->lenders = NEW_ARRAY(ctx, Variant *, program->constants.count);
    variant->required = NEW_ARRAY(ctx, const void *, program->inputs.count);
    Map lasting = {0};
    for (int i = 0; !job->is_read_again && i < job->model->graph->constants.count; i++)
        map_put(job->ctx, &lasting, job->model->graph->constants.items[i]->array->data, variant);
    for (int i = 0; i < program->constants.count; i++) {
        Buffer *constant = program->constants.items[i];
        variant->lenders[i] = borrow_constant(constant, others);
        if (!variant->lenders[i])
            keep_constant(ctx, job, &lasting, constant);
        variant->constants[i] = constant->data;
    }
    return variant;
}

// Returns whether the code is right only for the values of some input.
static bool note_required_inputs(const Job *job, Variant *variant) {
    bool has_any = false;
    for (int i = 0; i < job->program->inputs.count; i++) {
        const char *name = job->program->inputs.items[i]->name;
        const InputSetting *input = find_input_setting(&job->options, name);
        if (input && input->was_needed)
            variant->required[i] = copy_array(variant->ctx, &input->array)->data;
        has_any |= variant->required[i] != NULL;
    }
    return has_any;
}

static Variant *compile_variant(Ctx *ctx, Job *job, const Variants *others, const CacheSlot *slot) {
    const Settings *settings = job->settings;
    advance_job(job, STAGE_C);
    Variant *variant = new_variant(ctx, job, job->program, others);
    bool is_for_values = note_required_inputs(job, variant);
    Bytes object = {0};
    announce(job, "generating code");
    if (settings->engine == ENGINE_CC) {
        variant->entry = build_with_cc(job->ctx, job->program, settings->profile);
    } else if (settings->engine == ENGINE_JIT) {
        object = compile_with_llvm(job->ctx, job->program, settings->profile);
        variant->entry = load_llvm_object(ctx, object);
    }
    if (slot && !is_for_values) // the key does not cover the values of inputs
        store_cached_code(job->ctx, slot, (CachedCode){job->program, object});
    if (settings->engine == ENGINE_JIT &&
        !settings->profile) { // the IR can be as large as the weights
        Records records = flatten_interface(job->ctx, job->program);
        variant->program = restore_interface(ctx, &records);
    } else {
        variant->compilation = job->ctx;
        release_all_data(job->ctx);
    }
    return variant;
}

static Variant *load_variant(Ctx *ctx, const Job *job, const Variants *others,
                             const CacheSlot *slot) {
    CachedCode code;
    if (!load_cached_code(job->ctx, ctx, slot, &code))
        return NULL;
    Variant *variant = new_variant(ctx, job, code.program, others);
    variant->entry = load_llvm_object(ctx, code.object);
    return variant;
}

static int find_first_gap(const Job *job) {
    int place = 0;
    FOR_EACH (ModelInput, input, job->model->graph->inputs) {
        const InputSetting *setting = find_input_setting(&job->options, input->name);
        if (input->is_optional && !input->is_sequence && !setting)
            return place;
        place += !setting || !setting->is_bound;
    }
    return INT_MAX;
}

Variant *build_variant(Ctx *ctx, Job *job, const Variants *others, const Digest *model) {
    Engine engine = job->settings->engine;
    job->options.has_seed_of_each_kind = true;
    if (engine == ENGINE_EVAL && !job->settings->target)
        job->target = NULL;
    if (engine == ENGINE_JIT && !host_supports(job->target))
        fail(ctx, "this CPU cannot run code for the target %s", job->target->name);
    const CacheSlot *slot =
        model && engine == ENGINE_JIT && llvm_identity() ? find_cache_slot(job, *model) : NULL;
    Variant *variant = slot ? load_variant(ctx, job, others, slot) : NULL;
    if (!variant)
        variant = compile_variant(ctx, job, others, slot);
    variant->first_gap = find_first_gap(job);
    variant->users = 1;
    for (int i = 0; i < variant->program->constants.count; i++)
        if (variant->lenders[i])
            variant->lenders[i]->borrowers++;
    return variant;
}

static void destroy_if_unused(Variant *variant) {
    if (variant->users || variant->borrowers)
        return;
    destroy_context(variant->compilation);
    destroy_context(variant->ctx);
}

void release_variant(Variant *variant) {
    if (--variant->users)
        return;
    for (int i = 0; i < variant->program->constants.count; i++) {
        Variant *lender = variant->lenders[i];
        if (lender) {
            lender->borrowers--;
            destroy_if_unused(lender);
        }
    }
    destroy_if_unused(variant);
}

int64_t size_at(const Program *program, const Expr *size, const int64_t *dims) {
    return size->op == OP_CONST ? size->value.i : evaluate_dimension(size, &program->dims, dims);
}

// The number of the program's input for the tensor at `position` in a call, or -1.
static int find_slot(const Variant *variant, const fusec_tensor *tensor, int position) {
    const Program *program = variant->program;
    if (!tensor->name)
        return position < variant->first_gap ? position : -1;
    if (strcmp(tensor->name, program->inputs.items[position]->name) == 0)
        return position;
    for (int slot = 0; slot < program->inputs.count - program->takes_seed; slot++)
        if (strcmp(tensor->name, program->inputs.items[slot]->name) == 0)
            return slot;
    return -1;
}

static void take_dims(const Program *program, const Argument *argument, const int64_t *shape,
                      int64_t *dims) {
    for (int axis = 0; axis < argument->rank; axis++)
        for (int i = 0; i < program->given_dims; i++)
            if (argument->shape[axis] == program->dims.items[i])
                dims[i] = shape[axis];
}

static bool has_expected_size(const Variant *variant, int slot, const fusec_tensor *tensor,
                              const int64_t *dims) {
    const Argument *argument = variant->program->inputs.items[slot];
    size_t bytes = (size_t)type_size(argument->type);
    for (int axis = 0; axis < argument->rank; axis++) {
        if (tensor->shape[axis] != size_at(variant->program, argument->shape[axis], dims))
            return false;
        bytes *= (size_t)tensor->shape[axis];
    }
    if (!bytes)
        return true;
    uintptr_t alignment = (uintptr_t)type_size(argument->buffer->type);
    if (tensor->bytes < bytes || !tensor->data || ((uintptr_t)tensor->data & (alignment - 1)))
        return false;
    return !variant->required[slot] || memcmp(variant->required[slot], tensor->data, bytes) == 0;
}

bool accepts_inputs(const Variant *variant, const fusec_tensor *inputs, int count, void **tensors,
                    int64_t *dims) {
    const Program *program = variant->program;
    if (count != program->inputs.count - program->takes_seed)
        return false;
    for (int i = 0; i < count; i++)
        tensors[i] = NULL;
    for (int i = 0; i < program->dims.count; i++)
        dims[i] = i < program->given_dims ? program->dims.items[i]->range.lo : 0;
    for (int i = 0; i < count; i++) {
        const fusec_tensor *tensor = &inputs[i];
        int slot = find_slot(variant, tensor, i);
        if (slot < 0 || tensors[slot])
            return false;
        const Argument *argument = program->inputs.items[slot];
        if ((Type)tensor->type != argument->type || tensor->rank != argument->rank ||
            (tensor->rank && !tensor->shape))
            return false;
        take_dims(program, argument, tensor->shape, dims);
        tensors[slot] = (void *)tensor;
    }
    for (int i = 0; i < program->given_dims; i++)
        if (dims[i] < program->dims.items[i]->range.lo ||
            dims[i] > program->dims.items[i]->range.hi)
            return false;
    for (int slot = 0; slot < count; slot++) {
        const fusec_tensor *tensor = tensors[slot];
        if (!has_expected_size(variant, slot, tensor, dims))
            return false;
        tensors[slot] = (void *)tensor->data;
    }
    return true;
}
