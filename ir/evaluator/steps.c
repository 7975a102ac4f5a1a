// Runs the evaluator's steps. Being the reference, it asserts that every access is in its buffer.
#include "ir/evaluator/steps.h"

#include "ir/evaluator/evaluate.h"
#include "ir/expr/arithmetic.h"

#include <assert.h>
#include <string.h>

// Where lane `l` is, in elements from what `locate` gives.
static int64_t lane_offset(const Access *access, int l) {
    return access->expr->op == OP_GATHER ? access->start->i + access->offset[l].i
                                         : l * access->stride->i;
}

// The address of the lanes that are in use, having checked that the buffer holds them.
static char *locate(const Access *access, int count) {
    const Memory *memory = access->memory;
    char *data = memory->slot ? *memory->slot : memory->data;
    if (access->expr->op == OP_GATHER) {
        for (int l = 0; l < count; l++)
            assert((uint64_t)lane_offset(access, l) < (uint64_t)memory->count);
        return data;
    }
    int64_t first = access->offset->i;
    int64_t last = first + (count - 1) * access->stride->i;
    assert(first >= 0 && first < memory->count && last >= 0 && last < memory->count);
    return data + first * access->size;
}

static int accessed_lanes(const Access *access) {
    assert(access->count->i >= 0 && access->count->i <= access->expr->lanes);
    return (int)access->count->i;
}

// The commonest accesses get loops of their own, which do not ask each lane's type.
static bool is_strided(const Access *access, Type type) {
    return access->expr->op == OP_READ && access->expr->type == type;
}

static void read_values(const Access *source, Scalar *values) {
    int count = accessed_lanes(source);
    const void *data = count ? locate(source, count) : NULL;
    int64_t stride = source->stride ? source->stride->i : 0;
    if (is_strided(source, TYPE_F32))
        for (int l = 0; l < count; l++)
            values[l].f = LOOSE_ELEMENT(float, data, l *stride);
    else if (is_strided(source, TYPE_I32))
        for (int l = 0; l < count; l++)
            values[l].i = LOOSE_ELEMENT(int32_t, data, l * stride);
    else if (is_strided(source, TYPE_I64))
        for (int l = 0; l < count; l++)
            values[l].i = LOOSE_ELEMENT(int64_t, data, l * stride);
    else
        for (int l = 0; l < count; l++)
            values[l] = read_element(source->expr->type, data, lane_offset(source, l));
    for (int l = count; l < source->expr->lanes; l++)
        values[l].i = 0;
}

static void store_values(const Access *target, const Scalar *values) {
    int count = accessed_lanes(target);
    void *data = count ? locate(target, count) : NULL;
    int64_t stride = target->stride ? target->stride->i : 0;
    if (is_strided(target, TYPE_F32))
        for (int l = 0; l < count; l++)
            ((float *)data)[l * stride] = (float)values[l].f;
    else if (is_strided(target, TYPE_I32))
        for (int l = 0; l < count; l++)
            ((int32_t *)data)[l * stride] = (int32_t)values[l].i;
    else
        for (int l = 0; l < count; l++)
            write_element(target->expr->type, data, lane_offset(target, l), values[l]);
}

// Moves the lanes in use between their places and a dense array, and returns their size in bytes.
static size_t transfer(const Access *access, char *dense, bool is_store) {
    int count = accessed_lanes(access);
    if (!count)
        return 0;
    char *data = locate(access, count);
    char *to = is_store ? data : dense, *from = is_store ? dense : data;
    size_t size = (size_t)access->size;
    int64_t stride = access->expr->op == OP_READ ? access->stride->i : 0;
    if (stride == 1) {
        memcpy(to, from, (size_t)count * size);
    } else if (stride && size == 4) {
        int64_t to_step = is_store ? 4 * stride : 4, from_step = is_store ? 4 : 4 * stride;
        for (int l = 0; l < count; l++)
            memcpy(to + l * to_step, from + l * from_step, 4);
    } else {
        for (int l = 0; l < count; l++) {
            int64_t place = lane_offset(access, l);
            memcpy(to + (is_store ? place : l) * access->size,
                   from + (is_store ? l : place) * access->size, size);
        }
    }
    return (size_t)count * size;
}

// It goes through the step's own storage because the two places may overlap.
static void copy_values(const Step *step) {
    char *dense = (char *)step->result;
    size_t filled = transfer(step->source, dense, false);
    if (step->source->count->i < step->target->count->i)
        memset(dense + filled, 0, (size_t)step->lanes * (size_t)step->source->size - filled);
    transfer(step->target, dense, true);
}

static void shuffle_values(const Step *step) {
    int given = step->expr->operands[0]->lanes;
    for (int l = 0; l < step->lanes; l++) {
        int source = shuffled_lane(step->expr, l);
        step->result[l] = step->operands[source / given][source % given];
    }
}

static int run_call(const Control *call, int64_t *steps_left) {
    const Function *function = call->stmt->callee;
    Routine *routine = call->callee;
    for (int n = 0; n < function->buffers.count; n++)
        routine->parameters[n] = *call->memories[n];
    for (int n = 0; n < function->scalars.count; n++)
        routine->scalars[n] = *call->arguments[n];
    int status;
    routine->part.i = 0;
    do
        status = run_steps(&routine->body, steps_left);
    while (!status && ++routine->part.i < function->parts);
    return status;
}

static int run_control(const Step *step, int64_t *steps_left) {
    const Control *control = step->control;
    const Scalar *value = step->operands[0];
    int status = 0;
    switch (control->stmt->kind) {
    case STMT_FOR:
        for (int64_t i = 0, extent = value->i; i < extent && !status; i++) {
            step->result->i = i;
            status = run_steps(&control->body, steps_left);
        }
        return status;
    case STMT_WHILE:
        while (!status && !(status = run_steps(&control->otherwise, steps_left)) && value->i)
            status = run_steps(&control->body, steps_left);
        return status;
    case STMT_IF:
        return run_steps(value->i ? &control->body : &control->otherwise, steps_left);
    case STMT_CHECK:
        return value->i ? 0 : control->stmt->status;
    case STMT_RESERVE: {
        const Invocation *invocation = control->invocation;
        int slot = control->stmt->buffers[0]->slot;
        return invocation->reserve(invocation->reserver, slot, value->i) ? 0
                                                                         : control->stmt->status;
    }
    default:
        return run_call(control, steps_left);
    }
}

int run_steps(const Steps *steps, int64_t *steps_left) {
    *steps_left -= 1 + steps->count;
    if (*steps_left < 0)
        return OUT_OF_STEPS;
    for (int n = 0, status; n < steps->count; n++) {
        const Step *step = &steps->items[n];
        const Scalar *a = step->operands[0], *b = step->operands[1];
        switch (step->kind) {
        case STEP_OPERATION:
            apply_operation(step->expr, step->operands, step->result, step->lanes);
            break;
        case STEP_INDEX_ADD:
            step->result->i = (int64_t)((uint64_t)a->i + (uint64_t)b->i);
            break;
        case STEP_INDEX_MUL:
            step->result->i = (int64_t)((uint64_t)a->i * (uint64_t)b->i);
            break;
        case STEP_SPLAT:
            for (Scalar value = *a, *to = step->result, *end = to + step->lanes; to < end; to++)
                *to = value;
            break;
        case STEP_MOVE:
            memmove(step->result, a, (size_t)step->lanes * sizeof(Scalar));
            break;
        case STEP_SHUFFLE:
            shuffle_values(step);
            break;
        case STEP_READ:
            read_values(step->source, step->result);
            break;
        case STEP_STORE:
            store_values(step->target, a);
            break;
        case STEP_COPY:
            copy_values(step);
            break;
        case STEP_CONTROL:
            status = run_control(step, steps_left);
            if (status)
                return status;
            break;
        }
    }
    return 0;
}
