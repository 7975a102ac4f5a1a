// Writes the kernel of a plan, after those that pack its operands.
#include "passes/lower/lowering.h"

static void lower_packers(Lowering *lowering, const KernelPlan *reader) {
    FOR_EACH (Schedule, schedule, reader->nests) {
        FOR_EACH (Schedule, packer, schedule->packers) {
            KernelPlan *plan = NEW(lowering->ctx, KernelPlan);
            *plan = (KernelPlan){.kind = "pack", .label = reader->label};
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
    if (!is_constant(part)) // one thread runs it, with the first scratch
        body = substitute_in_block(ctx, &body, part, integer(ctx, 0));
    FOR_EACH (Expr, index, plan->rounds)
        block = add_loop(ctx, block, index, false);
    *block = body;
}

// Threads share those loops as one, since any of them may be short: three heads, or a single row.
static void emit_split_rounds(const Lowering *lowering, const KernelPlan *plan, Block body,
                              Block *block) {
    Ctx *ctx = lowering->ctx;
    const Exprs *counts = &plan->round_counts;
    OpenLoop share =
        open_loop(lowering, block, product(ctx, counts->items, counts->count), true, 0);
    Exprs rounds = unravel_offset(ctx, share.round, *counts);
    FOR_EACH (Expr, index, plan->rounds)
        if (!is_constant(index))
            body = substitute_in_block(ctx, &body, index, rounds.items[index_at]);
    *share.body = body;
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
    if (!plan->rounds.count)
        draft.body = body;
    else if (is_false(plan->is_threaded))
        emit_rounds(lowering, plan, body, &draft.body);
    else
        emit_split_rounds(lowering, plan, body, &draft.body);
    call_draft(lowering, plan, &draft);
}
