// Makes a function of a finished step, or finds an equal one, and calls it from the entry.
#include "ir/print.h"
#include "passes/lowering.h"

Step begin_step(Lowering *lowering, const char *kind, const char *label) {
    return (Step){
        .lowering = lowering, .target = lowering->options->target, .kind = kind, .label = label};
}

typedef struct {
    Function *function;
    Buffers arguments;
    Map parameters; // of each argument
} Signature;

static Expr *read_parameter(Ctx *ctx, Expr *expr, void *state) {
    Signature *signature = state;
    if ((expr->op != OP_READ && expr->op != OP_GATHER) || expr->buffer->kind == BUFFER_STACK)
        return expr;
    Buffer *parameter = map_get(&signature->parameters, expr->buffer);
    if (!parameter) {
        parameter = new_buffer(ctx, BUFFER_PARAMETER, expr->type, 0, NULL);
        parameter->index = signature->arguments.count;
        PUSH(ctx, signature->function->buffers, parameter);
        PUSH(ctx, signature->arguments, expr->buffer);
        map_put(ctx, &signature->parameters, expr->buffer, parameter);
    }
    Expr *offset = expr->operands[0], *count = expr->operands[1];
    return expr->op == OP_READ
               ? read_lanes(ctx, parameter, offset, expr->value.i, count, expr->lanes)
               : gather_lanes(ctx, parameter, offset, count);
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
        if (stmt->kind == STMT_CHECK) {
            const Stmt *first = map_get_name(&lowering->statuses, stmt->message);
            if (!first) {
                PUSH(ctx, lowering->program->messages, stmt->message);
                map_put_name(ctx, &lowering->statuses, stmt->message, stmt);
            }
            stmt->status = first ? first->status : lowering->program->messages.count;
            *has_checks = true;
        }
        number_checks(lowering, &stmt->body, has_checks);
        number_checks(lowering, &stmt->otherwise, has_checks);
    }
}

static Exprs variables_of(Ctx *ctx, const Function *function) {
    Exprs roots = {0}, vars = {0};
    collect_roots(ctx, &function->body, &roots);
    collect_in(ctx, &roots, OP_VAR, &vars);
    return vars;
}

static void find_scalars(const Lowering *lowering, Function *function) {
    Exprs vars = variables_of(lowering->ctx, function);
    function->parts = 1;
    FOR_EACH (Expr, var, vars) {
        if (var == lowering->part) {
            function->part = var;
            function->parts = lowering->options->threads;
        } else if (var->var->kind == VAR_SYMBOL) {
            PUSH(lowering->ctx, function->scalars, var);
        }
    }
}

static Function *find_or_add(const Step *step, Function *function) {
    Lowering *lowering = step->lowering;
    Ctx *ctx = lowering->ctx;
    Text key = {.ctx = ctx};
    FOR_EACH (Buffer, parameter, function->buffers)
        print(&key, "%s ", type_name(parameter->type));
    Exprs vars = variables_of(ctx, function);
    FOR_EACH (Expr, var, vars) // back ends rely on their ranges
        if (!is_float_type(var->type))
            print(&key, "%lld..%lld ", (long long)var->range.lo, (long long)var->range.hi);
    print_function_body(&key, function);
    Function *equal = map_get_name(&lowering->functions, text_string(&key));
    if (equal)
        return equal;
    function->name = format_string(ctx, "%s_%d", step->kind, lowering->program->kernels.count);
    map_put_name(ctx, &lowering->functions, text_string(&key), function);
    PUSH(ctx, lowering->program->kernels, function);
    return function;
}

void finish_step(Step *step) {
    Lowering *lowering = step->lowering;
    Ctx *ctx = lowering->ctx;
    if (!step->body.count)
        return;
    if (step->target->isa != ISA_EVALUATOR)
        prefetch_indexed_rows(step, &step->body);
    Function *function = NEW(ctx, Function);
    Signature signature = {.function = function};
    function->body = rewrite_block(ctx, &step->body, USES_MEMORY, read_parameter, &signature);
    mark_written(&function->body);
    function->body = name_shared_values(ctx, &function->body);
    function->stack = step->stack;
    number_checks(lowering, &function->body, &function->can_fail);
    find_scalars(lowering, function);

    Stmt *call = add_statement(ctx, lowering->entry, STMT_CALL, NULL, NULL);
    call->callee = find_or_add(step, function);
    call->arguments = function->scalars.items;
    call->label = step->label;
    call->operations = step->operations;
    call->addresses = NEW_ARRAY(ctx, Address, signature.arguments.count);
    FOR_EACH (Buffer, buffer, signature.arguments) {
        call->addresses[buffer_at] = (Address){buffer, integer(ctx, 0)};
        call->bytes += buffer->count * type_size(buffer->type);
        list_buffer(lowering, buffer);
    }
    map_put(ctx, &lowering->reuses, call->addresses, COPY_ARRAY(ctx, Reuses, &step->reuses, 1));
    lowering->program->call_count++;
}
