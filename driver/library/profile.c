#include "driver/library/profile.h"

#include "driver/library/library.h"
#include "passes/analysis/nest.h"

RunFigures figures_of(const fusec_model *model) {
    const Signature *signature = model->state->variant->signature;
    int64_t workspace = (int64_t)workspace_in_use(model);
    bool is_fixed =
        !signature->places.count && !signature->reserved_slots && !signature->given_dims;
    return (RunFigures){signature->call_count, signature->weight_bytes, workspace,
                        is_fixed ? signature->live_bytes : workspace};
}

// A size that comes from data is gone by now, so it counts as likely.
static int64_t size_in_last_run(Ctx *ctx, const RunState *state, Expr *size) {
    if (size->needs_data)
        return likely_value(size);
    const Program *program = state->variant->program;
    Calculator calculator = {.ctx = ctx};
    for (int i = 0; i < program->given_dims; i++)
        add_formula(&calculator, program->dims.items[i]);
    int position = add_formula(&calculator, size);
    Scalar *values = NEW_ARRAY(ctx, Scalar, calculator.calculations.count);
    for (int i = 0; i < program->given_dims; i++)
        values[i].i = state->dims[i];
    run_calculations(&calculator.calculations, 0, calculator.calculations.count, values);
    return values[position].i;
}

Block profiled_calls(Ctx *ctx, const fusec_model *model) {
    const RunState *state = model->state;
    Block calls = {0};
    collect_calls(ctx, &state->variant->program->entry, &calls);
    FOR_EACH (Stmt, planned, calls) {
        Stmt *call = calls.items[planned_at] = COPY_ARRAY(ctx, Stmt, planned, 1);
        double operations = (double)call->operations;
        FOR_EACH (Expr, index, call->loops)
            operations *= (double)size_in_last_run(ctx, state, index->var->extent) /
                          (double)likely_extent(index);
        call->operations = (int64_t)operations;
        call->bytes = 0;
        for (int i = 0; i < call->callee->buffers.count; i++) {
            const Buffer *buffer = call->buffers[i];
            if (buffer->size && !buffer->is_open_ended)
                call->bytes += size_in_last_run(ctx, state, buffer->size) * type_size(buffer->type);
        }
    }
    return calls;
}

void observe_calls(fusec_model *model, void (*mark)(void *observer, int call), void *observer) {
    model->invocation.mark = mark;
    model->invocation.observer = observer;
}
