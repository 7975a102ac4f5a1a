// A block sum is long to write, and the layers of a model repeat a few of them many times. So one
// that differs from an earlier one in its buffers alone is not written: it calls the same function.
#include "ir/base/digest.h"
#include "passes/lower/lowering.h"

// What a plan computes and how, with its buffers and indices numbered as they appear.
typedef struct {
    Ctx *ctx;
    LIST(int64_t) numbers;
    Map places; // where each expression and buffer first appears in `numbers`
    Buffers buffers;
} PlanOutline;

struct Repeat {
    const char *key;
    Buffers buffers;  // in the order of its outline
    Function *callee; // once it is written
    Buffers passed;
    Exprs sizes; // which are part of its key
};

static void add_number(PlanOutline *outline, int64_t number) {
    PUSH(outline->ctx, outline->numbers, number);
}

// Adds where `thing` first appeared, and says whether that is here.
static bool is_new(PlanOutline *outline, const void *thing) {
    int *place = map_get(&outline->places, thing);
    if (!place)
        map_put(outline->ctx, &outline->places, thing,
                place = COPY_ARRAY(outline->ctx, int, &outline->numbers.count, 1));
    add_number(outline, *place);
    return *place == outline->numbers.count - 1;
}

static void add_expr(PlanOutline *outline, const Expr *expr) {
    if (!expr) {
        add_number(outline, -1);
        return;
    }
    if (!is_new(outline, expr))
        return;
    int64_t own[] = {expr->op, expr->type, expr->value.i, expr->range.lo, expr->range.hi};
    for (int i = 0; i < COUNT(own); i++)
        add_number(outline, own[i]);
    if (expr->op == OP_READ) {
        if (is_new(outline, expr->buffer))
            PUSH(outline->ctx, outline->buffers, expr->buffer);
    } else if (expr->op == OP_VAR && expr->var->kind != VAR_SYMBOL) {
        add_expr(outline, expr->var->extent);
    } else {
        add_number(outline, (int64_t)(intptr_t)expr->subject);
    }
    for (int i = 0; i < expr->count; i++)
        add_expr(outline, expr->operands[i]);
}

static void add_exprs(PlanOutline *outline, const Exprs *exprs) {
    add_number(outline, exprs->count);
    FOR_EACH (Expr, expr, *exprs)
        add_expr(outline, expr);
}

Repeat *find_repeat(Lowering *lowering, const KernelPlan *plan) {
    Ctx *ctx = lowering->ctx;
    const Schedule *schedule = plan->nests.count == 1 ? plan->nests.items[0] : NULL;
    if (!schedule || plan->rounds.count ||
        !is_block_sum(schedule->nest->reduction, schedule->nest->term))
        return NULL;
    PlanOutline outline = {.ctx = ctx};
    Exprs roots = nest_roots(ctx, schedule->nest);
    add_exprs(&outline, &roots);
    add_exprs(&outline, &schedule->levels);
    add_exprs(&outline, &schedule->nest->inner);
    add_expr(&outline, schedule->is_threaded);
    add_number(&outline, schedule->split_level);
    Digest digest = {0};
    digest_bytes(&digest, outline.numbers.items, (size_t)outline.numbers.count * sizeof(int64_t));
    digest_string(&digest, describe_plan(ctx, plan));

    Repeat *repeat = NEW(ctx, Repeat);
    *repeat = (Repeat){.key = digest_text(ctx, digest), .buffers = outline.buffers};
    return repeat;
}

bool call_again(Lowering *lowering, const KernelPlan *plan, const Repeat *repeat) {
    const Repeat *first = repeat ? map_get_name(&lowering->repeats, repeat->key) : NULL;
    if (!first)
        return false;
    Buffers passed = {0};
    FOR_EACH (Buffer, earlier, first->passed)
        FOR_EACH (Buffer, buffer, first->buffers)
            if (buffer == earlier)
                PUSH(lowering->ctx, passed, repeat->buffers.items[buffer_at]);
    if (passed.count != first->passed.count)
        return false;
    add_call(lowering, plan, first->callee, &passed, &first->sizes);
    return true;
}

void remember_call(Lowering *lowering, Repeat *repeat, Function *callee, const Buffers *passed,
                   const Exprs *sizes) {
    if (!repeat)
        return;
    repeat->callee = callee;
    repeat->passed = *passed;
    repeat->sizes = *sizes;
    map_put_name(lowering->ctx, &lowering->repeats, repeat->key, repeat);
}
