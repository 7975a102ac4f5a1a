// Builds variants, and tests whether one takes a call's inputs.
#include "driver/variants/variant.h"

#include "codegen/llvm/jit.h"
#include "driver/variants/cache.h"
#include "frontend/expand/state_pairs.h"
#include "frontend/strings/block.h"

#include <limits.h>
#include <string.h>

// The model's own constants that the code can read where they lie. What the reader decoded has gone
// to the disk, and is faster to look up in huge pages.
static Map find_lasting_data(const Job *job) {
    Map lasting = {0};
    for (int i = 0; !job->is_read_again && i < job->model->graph->constants.count; i++) {
        const void *data = job->model->graph->constants.items[i]->array->data;
        if (data && (uintptr_t)data % DATA_ALIGNMENT == 0 && !is_decoded(job->snapshots, data))
            map_put(job->ctx, &lasting, data, (void *)data);
    }
    return lasting;
}

static void keep_constants(Job *job, ConstantPool *pool, Variant *variant) {
    const Program *program = job->program;
    Map lasting = find_lasting_data(job);
    announce(job, "packing weights");
    take_constants(job->ctx, pool, variant->ctx, program, &lasting, job->snapshots);
    variant->constants = NEW_ARRAY(variant->ctx, const void *, program->constants.count);
    FOR_EACH (Buffer, constant, program->constants)
        variant->constants[constant_at] = constant->data;
}

static void note_required_inputs(const Job *job, Variant *variant) {
    const SignaturePorts *inputs = &variant->signature->inputs;
    for (int i = 0; i < inputs->count; i++) {
        const InputSetting *input = find_input_setting(&job->options, inputs->items[i].name);
        if (!input || !input->was_needed)
            continue;
        if (!variant->required)
            variant->required = NEW_ARRAY(variant->ctx, const void *, inputs->count);
        variant->required[i] = copy_array(variant->ctx, &input->array)->data;
    }
}

static void hand_over_kernels(void *build, const Program *program) {
    add_llvm_kernels(build, program);
}

static void compile_variant(Job *job, ConstantPool *pool, const CacheSlot *slot, Variant *variant) {
    const Settings *settings = job->settings;
    LlvmBuild *build =
        settings->engine == ENGINE_JIT ? begin_llvm_build(job->ctx, settings->profile) : NULL;
    job->listener = (KernelListener){build ? hand_over_kernels : NULL, build};
    advance_job(job, STAGE_LOOPS);
    variant->signature = signature_of(job->ctx, variant->ctx, job->program);
    note_required_inputs(job, variant);
    if (build)
        add_llvm_entry(build, job->program);
    keep_constants(job, pool, variant);
    announce(job, "generating code");
    if (settings->engine == ENGINE_CC) {
        variant->entry = build_with_cc(job->ctx, job->program, settings->profile);
    } else if (build) {
        Bytes object = finish_llvm_build(build);
        variant->entry = load_llvm_object(variant->ctx, object);
        if (slot && !variant->required) // the key does not cover the values of inputs
            store_cached_code(job->ctx, slot, job->program, variant, object);
    }
    if (settings->engine != ENGINE_JIT || settings->profile) {
        variant->compilation = job->ctx;
        variant->program = job->program;
        release_all_data(job->ctx);
    }
}

static int find_first_gap(const Job *job) {
    int place = 0;
    StatePairs pairs = {0};
    enter_place(job->ctx, job->model->path);
    if (job->options.keeps_state)
        pairs = match_state_pairs(job->ctx, job->model, &job->options);
    leave_place(job->ctx);
    FOR_EACH (ModelInput, input, job->model->graph->inputs) {
        if (pair_of_input(&pairs, input->name))
            continue;
        const InputSetting *setting = find_input_setting(&job->options, input->name);
        if (input->is_optional && !input->is_sequence && !setting)
            return place;
        place += !setting || !setting->is_bound;
    }
    return INT_MAX;
}

Variant *build_variant(Ctx *ctx, Job *job, const VariantOrder *order) {
    Engine engine = job->settings->engine;
    job->options.has_seed_of_each_kind = job->options.can_reserve = true;
    if (engine == ENGINE_EVAL && !job->settings->target)
        job->target = NULL;
    if (engine == ENGINE_JIT && !host_supports(job->target))
        fail(ctx, "this CPU cannot run code for the target %s", job->target->name);
    Variant *variant = NEW(ctx, Variant);
    *variant = (Variant){.ctx = ctx,
                         .first_gap = find_first_gap(job),
                         .answers = job->options.answers,
                         .keeps_state = job->options.keeps_state,
                         .is_as_declared = !order->call,
                         .users = 1};
    bool may_cache = order->model && engine == ENGINE_JIT && llvm_identity();
    CacheSlot *slot = may_cache ? find_cache_slot(job, *order->model) : NULL;
    Bytes object;
    if (slot && load_cached_code(job->ctx, slot, order, variant, &object))
        variant->entry = load_llvm_object(ctx, object);
    else
        compile_variant(job, order->pool, slot, variant);
    return variant;
}

void release_variant(Variant *variant) {
    if (--variant->users)
        return;
    destroy_context(variant->compilation);
    destroy_context(variant->ctx);
}

// The number of the variant's input for the tensor at `position` in a call, or ABSENT.
static int find_input(const Variant *variant, const fusec_tensor *tensor, int position) {
    const SignaturePorts *inputs = &variant->signature->inputs;
    if (!tensor->name)
        return position < variant->first_gap ? position : ABSENT;
    if (strcmp(tensor->name, inputs->items[position].name) == 0)
        return position;
    for (int i = 0; i < inputs->count; i++)
        if (strcmp(tensor->name, inputs->items[i].name) == 0)
            return i;
    return ABSENT;
}

// A dimension that is not set yet is -1.
static bool match_shape(const Signature *signature, const SignaturePort *port,
                        const fusec_tensor *tensor, int64_t *dims, size_t *bytes) {
    if ((Type)tensor->type != port->type || tensor->rank != port->axes.count ||
        (tensor->rank && !tensor->shape))
        return false;
    *bytes = (size_t)type_size(port->type);
    for (int i = 0; i < tensor->rank; i++) {
        const SignatureAxis *axis = &port->axes.items[i];
        int64_t size = tensor->shape[i];
        if (axis->dim != ABSENT && dims[axis->dim] < 0)
            dims[axis->dim] = size;
        int64_t expected = axis->dim == ABSENT ? signature->calculations.items[axis->size].value.i
                                               : dims[axis->dim];
        if (size < 0 || size != expected || __builtin_mul_overflow(*bytes, (size_t)size, bytes))
            return false;
    }
    return true;
}

static bool match_data(const Variant *variant, int input, const fusec_tensor *tensor,
                       size_t bytes) {
    uintptr_t alignment = (uintptr_t)type_size(storage_type((Type)tensor->type));
    if (tensor->type == FUSEC_STRING)
        return !((uintptr_t)tensor->data & (alignment - 1)) &&
               !fault_of_block((Bytes){tensor->data, tensor->bytes}, (int64_t)(bytes / alignment));
    if (!bytes)
        return true;
    if (tensor->bytes < bytes || !tensor->data || ((uintptr_t)tensor->data & (alignment - 1)))
        return false;
    const void *required = variant->required ? variant->required[input] : NULL;
    return !required || memcmp(required, tensor->data, bytes) == 0;
}

bool match_inputs(const Variant *variant, const fusec_tensor *inputs, int count, void **tensors,
                  int64_t *dims) {
    const Signature *signature = variant->signature;
    if (count != signature->inputs.count)
        return false;
    for (int i = 0; i < count; i++)
        tensors[i] = NULL;
    for (int i = 0; i < signature->given_dims; i++)
        dims[i] = -1;
    for (int i = 0; i < count; i++) {
        int input = find_input(variant, &inputs[i], i);
        size_t bytes;
        if (input == ABSENT || tensors[input] ||
            !match_shape(signature, &signature->inputs.items[input], &inputs[i], dims, &bytes) ||
            !match_data(variant, input, &inputs[i], bytes))
            return false;
        bool is_read = bytes || inputs[i].type == FUSEC_STRING;
        tensors[input] = (void *)(is_read ? inputs[i].data : &inputs[i]);
    }
    for (int i = 0; i < signature->given_dims; i++) // one whose inputs are all bound
        dims[i] = dims[i] < 0 ? signature->dims.items[i].range.lo : dims[i];
    return true;
}

bool takes_call(Ctx *scratch, const Variant *variant, const Call *call) {
    const Signature *signature = variant->signature;
    int64_t *dims = NEW_ARRAY(scratch, int64_t, signature->dims.count);
    return match_inputs(variant, call->tensors, call->inputs.count,
                        NEW_ARRAY(scratch, void *, call->inputs.count), dims) &&
           fits_dims(signature, dims, NEW_ARRAY(scratch, Scalar, signature->calculations.count));
}
