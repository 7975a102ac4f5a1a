// Counts the arithmetic of a call, and the bytes that it touches, at the sizes of a run.
#include "passes/describe/describe.h"

#include <math.h>

// A size that comes from the data is gone when the run ends, so it counts as likely. One that
// follows an index, as the rows of a block do, counts as in the first round.
static double size_at(Ctx *ctx, const RunSizes *sizes, Expr *size) {
    Exprs indices = indices_of(ctx, size);
    FOR_EACH (Expr, index, indices)
        size = substitute(ctx, size, &index, (Expr *[]){integer(ctx, 0)}, 1);
    bool is_known = sizes && !size->needs_data;
    return (double)(is_known ? sizes->value_of(ctx, size, sizes->state) : likely_value(size));
}

// A lookup touches a few rows of its table, and a step writes a few rows of its state.
static double count_touched(Ctx *ctx, const RunSizes *sizes, const Buffer *buffer,
                            const CallOperand *operand) {
    if (!buffer->size || buffer->is_open_ended)
        return 0;
    double whole = size_at(ctx, sizes, buffer->size), touched = 0;
    FOR_EACH (Expr, access, operand->accesses) {
        Exprs indices = indices_of(ctx, access);
        double rounds = 1;
        FOR_EACH (Expr, index, indices)
            rounds *= fmax(0, size_at(ctx, sizes, extent_of(index)));
        touched += rounds;
    }
    return operand->accesses.count ? fmin(whole, touched) : whole;
}

CallWork work_of_call(Ctx *ctx, const Stmt *call, const RunSizes *sizes) {
    const Description *description = call->description;
    Expr *is_skipped = description->is_skipped;
    if (description->is_rare)
        return (CallWork){.is_guess = true};
    if (is_skipped && sizes && size_at(ctx, sizes, cast(ctx, TYPE_I64, is_skipped)) > 0)
        return (CallWork){0};
    CallWork work = {.operations = (double)call->operations};
    FOR_EACH (Expr, index, call->loops) {
        work.operations *= size_at(ctx, sizes, extent_of(index)) / (double)likely_extent(index);
        work.is_guess |= extent_of(index)->needs_data;
    }
    bool has_nests = false;
    for (int i = 0; i < call->callee->buffers.count; i++) {
        const Buffer *buffer = call->buffers[i];
        double bytes =
            count_touched(ctx, sizes, buffer, &description->operands[i]) * type_size(buffer->type);
        work.bytes += bytes;
        work.weight_bytes += buffer->kind == BUFFER_CONSTANT ? bytes : 0;
        bool is_state = buffer->tensor && buffer->tensor->room;
        work.lasting_bytes += buffer->kind == BUFFER_CONSTANT || is_state ? bytes : 0;
        has_nests |= description->operands[i].accesses.count > 0;
    }
    work.is_guess |= !has_nests;
    return work;
}
