#include "driver/library/profile.h"

#include "driver/library/library.h"

RunFigures figures_of(const fusec_model *model) {
    const Signature *signature = model->state->variant->signature;
    int64_t workspace = (int64_t)workspace_in_use(model);
    bool is_fixed =
        !signature->places.count && !signature->reserved_slots && !signature->given_dims;
    return (RunFigures){signature->call_count, signature->weight_bytes, workspace,
                        is_fixed ? signature->live_bytes : workspace};
}

static int64_t size_in_last_run(Ctx *ctx, Expr *size, const void *run_state) {
    const RunState *state = run_state;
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
    Block calls = {0};
    collect_calls(ctx, &model->state->variant->program->entry, &calls);
    return calls;
}

// Formulas belong to the context that compiled them.
CallWork work_in_last_run(const fusec_model *model, const Stmt *call) {
    return work_of_call(model->state->variant->compilation, call,
                        &(RunSizes){size_in_last_run, model->state});
}

void observe_calls(fusec_model *model, void (*mark)(void *observer, int call), void *observer) {
    model->invocation.mark = mark;
    model->invocation.observer = observer;
}
