// Writes the kernel of a plan, after those that pack its operands.
#include "passes/lower/lowering.h"

static void lower_packers(Lowering *lowering, const KernelPlan *reader) {
    FOR_EACH (Schedule, schedule, reader->nests) {
        FOR_EACH (Schedule, packer, schedule->packers) {
            KernelPlan *plan = NEW(lowering->ctx, KernelPlan);
            *plan = (KernelPlan){.kind = "pack", .label = reader->label, .split_round = -1};
            plan->nodes = reader->nodes;
            plan->is_threaded = packer->is_threaded;
            PUSH(lowering->ctx, plan->nests, packer);
            lower_kernel(lowering, plan);
        }
    }
}

// Puts the loops that a group shares around `body`.
static void emit_rounds(const Lowering *lowering, const KernelPlan *plan, Block body,
                        Block *block) {
    Ctx *ctx = lowering->ctx;
    Expr *part = lowering->storage.part;
    if (plan->split_round < 0 && !is_constant(part)) // one thread runs it, with the first scratch
        body = substitute_in_block(ctx, &body, part, integer(ctx, 0));
    FOR_EACH (Expr, index, plan->rounds) {
        if (index_at != plan->split_round) {
            block = add_loop(ctx, block, index, false);
            continue;
        }
        OpenLoop share = open_loop(lowering, block, plan->round_counts.items[index_at], true, 0);
        block = share.body;
        if (!is_constant(index))
            body = substitute_in_block(ctx, &body, index, share.round);
    }
    *block = body;
}

void lower_kernel(Lowering *lowering, const KernelPlan *plan) {
    lower_packers(lowering, plan);
    Draft draft = {.repeat = find_repeat(lowering, plan)};
    if (call_again(lowering, plan, draft.repeat))
        return;
    Block body = {0};
    FOR_EACH (Schedule, schedule, plan->nests)
        emit_nest(lowering, &draft, schedule, &body);
    emit_statements(lowering, plan, &body);
    if (plan->rounds.count)
        emit_rounds(lowering, plan, body, &draft.body);
    else
        draft.body = body;
    call_draft(lowering, plan, &draft);
}
