// Makes a function of a finished draft, or finds an equal one, and calls it from the entry.
#include "ir/print/print.h"
#include "ir/target/dots.h"
#include "ir/target/stand_ins.h"
#include "passes/describe/describe.h"
#include "passes/lower/lowering.h"

typedef struct {
    Function *function;
    Buffers arguments;
    Map by_argument;
} Parameters;

static Expr *read_parameter(Ctx *ctx, Expr *expr, void *state) {
    Parameters *parameters = state;
    if ((expr->op != OP_READ && expr->op != OP_GATHER) || expr->buffer->kind == BUFFER_STACK)
        return expr;
    Buffer *parameter = map_get(&parameters->by_argument, expr->buffer);
    if (!parameter) {
        parameter = new_buffer(ctx, BUFFER_PARAMETER, expr->type, 0, NULL);
        parameter->index = parameters->arguments.count;
        PUSH(ctx, parameters->function->buffers, parameter);
        PUSH(ctx, parameters->arguments, expr->buffer);
        map_put(ctx, &parameters->by_argument, expr->buffer, parameter);
    }
    Expr *offset = expr->operands[0], *count = expr->operands[1];
    return expr->op == OP_READ
               ? read_spaced(ctx, parameter, offset, stride_of_lanes(ctx, expr), count, expr->lanes)
               : gather_lanes(ctx, parameter, expr->operands[2], offset, count);
}

static bool clamps_to_i8(const Expr *expr) {
    return expr->op == OP_MIN && expr->type == TYPE_I32 &&
           is_integer(expr->operands[1], INT8_MAX) && expr->operands[0]->op == OP_MAX &&
           is_integer(expr->operands[0]->operands[1], INT8_MIN);
}

static Expr *fit_to_instructions(Ctx *ctx, Expr *expr, void *state) {
    const Lowering *lowering = state;
    Expr **operands = expr->operands;
    InstructionQuery clamp = {OP_CLAMP_TO_I8, TYPE_I32, TYPE_I32, .lanes = expr->lanes};
    if (clamps_to_i8(expr) && find_instruction(lowering->storage.target, clamp))
        return unary(ctx, OP_CLAMP_TO_I8, operands[0]->operands[0]);
    if (expr->op == OP_FMA)
        return without_fma(ctx, lowering->storage.target, expr);
    // A target may convert whole vectors, and yet not this many lanes.
    expr = without_round_trip(ctx, lowering->storage.target, expr->lanes, expr);
    if (expr->op != OP_DOT)
        return with_stand_in(ctx, lowering->storage.target, expr);
    return expand_dot(ctx, lowering->storage.target, expr->dot, operands[0], operands[1],
                      operands[2]);
}

static void mark_written(const Block *block) {
    FOR_EACH (Stmt, stmt, *block) {
        if (stmt->kind == STMT_STORE)
            stmt->target->buffer->is_written = true;
        mark_written(&stmt->body);
        mark_written(&stmt->otherwise);
    }
}

void number_checks(Lowering *lowering, Block *block, bool *has_checks) {
    Ctx *ctx = lowering->ctx;
    FOR_EACH (Stmt, stmt, *block) {
        if (stmt->kind == STMT_CHECK || stmt->kind == STMT_RESERVE) {
            const Stmt *first = map_get_name(&lowering->statuses, stmt->message);
            if (first && first->question != stmt->question)
                first = NULL;
            if (!first) {
                PUSH(ctx, lowering->program->messages, stmt->message);
                PUSH(ctx, lowering->program->questions, stmt->question);
                map_put_name(ctx, &lowering->statuses, stmt->message, stmt);
            }
            stmt->status = first ? first->status : lowering->program->messages.count;
            *has_checks = true;
        }
        number_checks(lowering, &stmt->body, has_checks);
        number_checks(lowering, &stmt->otherwise, has_checks);
    }
}

static Exprs parts_of(Ctx *ctx, const Function *function, Op op) {
    Exprs roots = {0}, parts = {0};
    collect_roots(ctx, &function->body, &roots);
    collect_in(ctx, &roots, op, &parts);
    return parts;
}

static void find_scalars(const Lowering *lowering, Function *function) {
    Exprs vars = parts_of(lowering->ctx, function, OP_VAR);
    function->parts = 1;
    FOR_EACH (Expr, var, vars) {
        if (var == lowering->storage.part) {
            function->part = var;
            function->parts = lowering->storage.threads;
        } else if (var->var->kind == VAR_SYMBOL) {
            PUSH(lowering->ctx, function->scalars, var);
        }
    }
}

static Function *find_or_add(Lowering *lowering, const char *kind, Function *function) {
    Ctx *ctx = lowering->ctx;
    Text key = {.ctx = ctx};
    FOR_EACH (Buffer, parameter, function->buffers)
        print(&key, "%s ", type_name(parameter->type));
    Exprs parts = parts_of(ctx, function, OP_COUNT);
    uint64_t ranges = 0; // which back ends rely on
    FOR_EACH (Expr, part, parts)
        ranges = hash_bytes(ranges, &part->range, sizeof part->range);
    print(&key, "%llx ", (unsigned long long)ranges);
    print_function_body(&key, function);
    Function *equal = map_get_name(&lowering->functions, text_string(&key));
    if (equal)
        return equal;
    function->name = format_string(ctx, "%s_%d", kind, lowering->program->kernels.count);
    map_put_name(ctx, &lowering->functions, text_string(&key), function);
    PUSH(ctx, lowering->program->kernels, function);
    if (lowering->listener.hear)
        lowering->listener.hear(lowering->listener.state, lowering->program);
    return function;
}

void add_call(Lowering *lowering, const KernelPlan *plan, Function *function, const Buffers *passed,
              const Exprs *sizes) {
    Ctx *ctx = lowering->ctx;
    Stmt *call = add_statement(ctx, lowering->entry, STMT_CALL, NULL, NULL);
    call->callee = function;
    call->arguments = sizes->items;
    if (function->parts > 1 && !is_constant(plan->is_threaded))
        call->value = plan->is_threaded;
    call->label = plan->label;
    call->method = describe_plan(ctx, plan);
    call->loops = plan->loops;
    call->operations = plan->operations;
    call->buffers = NEW_ARRAY(ctx, Buffer *, passed->count);
    FOR_EACH (Buffer, buffer, *passed)
        call->buffers[buffer_at] = list_buffer(lowering, buffer);
    if (lowering->storage.target)
        call->description = describe_kernel(ctx, plan, function, passed);
    map_put(ctx, &lowering->reuses, call->buffers, (void *)&plan->reuses);
    lowering->program->call_count++;
}

void call_draft(Lowering *lowering, const KernelPlan *plan, const Draft *draft) {
    Ctx *ctx = lowering->ctx;
    if (!draft->body.count)
        return;
    if (lowering->storage.target)
        prefetch_indexed_rows(ctx, lowering->storage.target->machine, &draft->body);
    Block body = draft->body;
    if (lowering->storage.target && !lowering->storage.target->saves_memory) {
        shuffle_alternate_reads(ctx, &body);
        body = hoist_steady_indices(ctx, &body);
    }
    Function *function = NEW(ctx, Function);
    Parameters parameters = {.function = function};
    function->body = rewrite_block(ctx, &body, USES_MEMORY, read_parameter, &parameters);
    if (lowering->storage.target)
        function->body =
            rewrite_block(ctx, &function->body, USES_ANYTHING, fit_to_instructions, lowering);
    mark_written(&function->body);
    function->body = name_shared_values(ctx, &function->body);
    function->stack = draft->stack;
    number_checks(lowering, &function->body, &function->can_fail);
    find_scalars(lowering, function);

    // An equal function may have been written for other sizes.
    Function *callee = find_or_add(lowering, plan->kind, function);
    remember_call(lowering, draft->repeat, callee, &parameters.arguments, &function->scalars);
    add_call(lowering, plan, callee, &parameters.arguments, &function->scalars);
}
