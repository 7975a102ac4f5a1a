// Builds variants, lets them share weights, and tests whether one takes a call's inputs.
#include "driver/variant.h"

#include "codegen/llvm.h"
#include "driver/cache.h"
#include "ir/evaluate.h"

#include <string.h>

enum { SMALLEST_SHARED_BYTES = 4096 };

static size_t buffer_bytes(const Buffer *buffer) {
    return (size_t)(buffer->count * type_size(buffer->type));
}

// Points the constant at an equal one of another variant, and returns the variant that holds it.
static Variant *borrow_constant(Buffer *constant, const Variants *others) {
    size_t bytes = buffer_bytes(constant);
    if (bytes < SMALLEST_SHARED_BYTES)
        return NULL;
    FOR_EACH (Variant, other, *others) {
        for (int i = 0; i < other->program->constants.count; i++) {
            const Buffer *twin = other->program->constants.items[i];
            if (buffer_bytes(twin) != bytes ||
                (twin->data != constant->data && memcmp(twin->data, constant->data, bytes) != 0))
                continue;
            constant->data = twin->data;
            return other->lenders[i] ? other->lenders[i] : other;
        }
    }
    return NULL;
}

static Variant *new_variant(Ctx *ctx, Program *program, const Variants *others) {
    Variant *variant = NEW(ctx, Variant);
    variant->ctx = ctx;
    variant->program = program;
    variant->constants = NEW_ARRAY(ctx, const void *, program->constants.count);
    variant->lenders = NEW_ARRAY(ctx, Variant *, program->constants.count);
    variant->required = NEW_ARRAY(ctx, const void *, program->inputs.count);
    for (int i = 0; i < program->constants.count; i++) {
        Buffer *constant = program->constants.items[i];
        size_t bytes = buffer_bytes(constant);
        variant->lenders[i] = borrow_constant(constant, others);
        if (bytes && (uintptr_t)constant->data % DATA_ALIGNMENT)
            constant->data = memcpy(allocate_data(ctx, bytes), constant->data, bytes);
        variant->constants[i] = constant->data;
    }
    return variant;
}

// Frees the folded tensors that no constant points to, such as those that have a twin.
static void release_unused_data(Ctx *ctx, Graph *graph, const Program *program) {
    Map used = {0};
    FOR_EACH (Buffer, constant, program->constants)
        if (constant->data)
            map_put(ctx, &used, constant->data, constant);
    Nodes nodes = {0};
    flatten_region(ctx, &graph->nodes, &nodes);
    FOR_EACH (Node, node, nodes) {
        if (node->kind == NODE_CONST && node->owns_data && !map_get(&used, node->data)) {
            release_data(ctx, (void *)node->data);
            node->owns_data = false;
        }
    }
}

// Returns whether the code is right only for the values of some input.
static bool note_required_inputs(const Job *job, Variant *variant) {
    bool has_any = false;
    for (int i = 0; i < job->program->inputs.count; i++) {
        const char *name = job->program->inputs.items[i]->name;
        const InputSetting *input = find_input_setting(&job->options, name);
        variant->required[i] = input && input->was_needed ? input->array.data : NULL;
        has_any |= variant->required[i] != NULL;
    }
    return has_any;
}

static Variant *compile_variant(Job *job, const Variants *others, const CacheSlot *slot) {
    Ctx *ctx = job->ctx;
    int files = visit_files(ctx, NULL, NULL);
    advance_job(job, STAGE_LOOPS);
    Variant *variant = new_variant(ctx, job->program, others);
    release_unused_data(ctx, job->graph, job->program);
    bool is_for_values = note_required_inputs(job, variant);
    announce(job, "generating code");
    if (job->settings->engine == ENGINE_CC) {
        variant->entry = build_with_cc(ctx, job->program, job->settings->profile);
    } else if (job->settings->engine == ENGINE_JIT) {
        Bytes object = compile_with_llvm(ctx, job->program, job->settings->profile);
        variant->entry = load_llvm_object(ctx, object);
        // The key covers neither the values of inputs nor files that were read on the way.
        if (slot && !is_for_values && visit_files(ctx, NULL, NULL) == files)
            store_cached_code(ctx, slot, (CachedCode){job->program, object});
    }
    return variant;
}

static Variant *load_variant(const Job *job, const Variants *others, const CacheSlot *slot) {
    CachedCode code;
    if (!load_cached_code(job->ctx, slot, &code))
        return NULL;
    Variant *variant = new_variant(job->ctx, code.program, others);
    variant->entry = load_llvm_object(job->ctx, code.object);
    return variant;
}

Variant *build_variant(Job *job, const Variants *others, const Digest *model) {
    Engine engine = job->settings->engine;
    if (engine == ENGINE_EVAL && !job->settings->target)
        job->target = evaluator_target();
    if (engine == ENGINE_JIT && !host_supports(job->target))
        fail(job->ctx, "this CPU cannot run code for the target %s", job->target->name);
    const CacheSlot *slot =
        model && engine == ENGINE_JIT && llvm_identity() ? find_cache_slot(job, *model) : NULL;
    Variant *variant = slot ? load_variant(job, others, slot) : NULL;
    if (!variant)
        variant = compile_variant(job, others, slot);
    variant->users = 1;
    for (int i = 0; i < variant->program->constants.count; i++)
        if (variant->lenders[i])
            variant->lenders[i]->borrowers++;
    return variant;
}

static void destroy_if_unused(Variant *variant) {
    if (!variant->users && !variant->borrowers)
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
static int find_slot(const Program *program, const fusec_tensor *tensor, int position) {
    if (!tensor->name || strcmp(tensor->name, program->inputs.items[position]->name) == 0)
        return position;
    for (int slot = 0; slot < program->inputs.count; slot++)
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
    if (count != program->inputs.count)
        return false;
    for (int i = 0; i < count; i++)
        tensors[i] = NULL;
    for (int i = 0; i < program->dims.count; i++)
        dims[i] = i < program->given_dims ? program->dims.items[i]->range.lo : 0;
    for (int i = 0; i < count; i++) {
        const fusec_tensor *tensor = &inputs[i];
        int slot = find_slot(program, tensor, i);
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
