// The evaluator: turns each function into steps, once for a run. A step goes in the outermost loop
// that defines its operands, which is safe because no operation can fail.
#include "ir/evaluator/evaluate.h"

#include "ir/evaluator/steps.h"
#include "ir/expr/arithmetic.h"

#include <assert.h>

typedef struct {
    Steps steps;
    int depth;
    bool is_closed;
} StepScope;

typedef struct {
    Scalar *lanes;
    StepScope *scope; // it is computed there, and holds until the scope closes
    // One that depends on memory or on a variable that changes holds for a single statement.
    bool changes;
    int statement;
} Register;

typedef struct {
    Ctx *ctx;
    const Program *program;
    const Invocation *invocation;
    Map routines;
} Evaluation;

typedef struct {
    Ctx *ctx;
    Evaluation *evaluation;
    Routine *routine;
    StepScope *outermost, *scope;
    Map values, memories;
    int statement;
} Preparation;

static Register *set_value(Preparation *p, const Expr *expr, Scalar *lanes, StepScope *scope,
                           bool changes) {
    Register *value = NEW(p->ctx, Register);
    *value = (Register){lanes ? lanes : NEW_ARRAY(p->ctx, Scalar, expr->lanes), scope, changes,
                        p->statement};
    map_put(p->ctx, &p->values, expr, value);
    return value;
}

static Register *find_value(const Preparation *p, const Expr *expr) {
    Register *value = map_get(&p->values, expr);
    if (!value || value->scope->is_closed)
        return NULL;
    return !value->changes || expr->op == OP_VAR || value->statement == p->statement ? value : NULL;
}

static void *find_data(const Evaluation *evaluation, const Buffer *buffer) {
    switch (buffer->kind) {
    case BUFFER_STACK:
        return allocate(evaluation->ctx, (size_t)buffer->count, (size_t)type_size(buffer->type));
    case BUFFER_INPUT:
        return evaluation->invocation->tensors[buffer->index];
    case BUFFER_OUTPUT:
        return evaluation->invocation->tensors[evaluation->program->inputs.count + buffer->index];
    case BUFFER_CONSTANT:
        return (void *)buffer->data;
    default:
        return buffer->count ? (char *)evaluation->invocation->workspace + buffer->offset : NULL;
    }
}

static const Memory *prepare_memory(Preparation *p, const Buffer *buffer) {
    if (p->routine && buffer->kind == BUFFER_PARAMETER)
        return &p->routine->parameters[buffer->index];
    Memory *memory = map_get(&p->memories, buffer);
    if (!memory) {
        memory = NEW(p->ctx, Memory);
        void *const *slots = p->evaluation->invocation->slots;
        memory->count = buffer->count;
        if (buffer->has_slot && slots)
            memory->slot = &slots[buffer->slot];
        else
            memory->data = find_data(p->evaluation, buffer);
        map_put(p->ctx, &p->memories, buffer, memory);
    }
    return memory;
}

static Register *prepare_value(Preparation *p, const Expr *expr);

static bool is_access(const Expr *expr) {
    return expr->op == OP_READ || expr->op == OP_GATHER;
}

static const Access *prepare_access(Preparation *p, const Expr *expr) {
    Access *access = NEW(p->ctx, Access);
    access->expr = expr;
    access->memory = prepare_memory(p, expr->buffer);
    access->offset = prepare_value(p, expr->operands[0])->lanes;
    access->count = prepare_value(p, expr->operands[1])->lanes;
    if (expr->op == OP_READ)
        access->stride =
            expr->count == 3 ? prepare_value(p, expr->operands[2])->lanes : &expr->value;
    else
        access->start = prepare_value(p, expr->operands[2])->lanes;
    access->size = type_size(expr->type);
    return access;
}

static StepKind choose_step(const Expr *expr) {
    if (expr->type == TYPE_I64 && expr->lanes == 1 && (expr->op == OP_ADD || expr->op == OP_MUL))
        return expr->op == OP_ADD ? STEP_INDEX_ADD : STEP_INDEX_MUL;
    if (expr->op == OP_SPLAT || expr->op == OP_LANES)
        return expr->op == OP_SPLAT ? STEP_SPLAT : STEP_MOVE;
    if (expr->op == OP_SHUFFLE)
        return STEP_SHUFFLE;
    return is_access(expr) ? STEP_READ : STEP_OPERATION;
}

static Register *prepare_leaf(Preparation *p, const Expr *expr) {
    assert(expr->op == OP_CONST || expr->op == OP_IOTA);
    Register *value = set_value(p, expr, NULL, p->outermost, false);
    for (int l = 0; l < expr->lanes; l++) {
        Scalar number = is_float_type(expr->type) ? (Scalar){.f = l} : (Scalar){.i = l};
        value->lanes[l] = expr->op == OP_CONST ? expr->value : fit_to_type(expr->type, number);
    }
    return value;
}

static Register *prepare_value(Preparation *p, const Expr *expr) {
    Register *value = find_value(p, expr);
    if (value || !expr->count)
        return value ? value : prepare_leaf(p, expr);

    Step step = {.kind = choose_step(expr), .lanes = expr->lanes, .expr = expr};
    StepScope *scope = p->outermost;
    bool changes = is_access(expr);
    for (int n = 0; n < expr->count; n++) {
        const Register *operand = prepare_value(p, expr->operands[n]);
        step.operands[n] = operand->lanes + (expr->op == OP_LANES ? expr->value.i : 0);
        scope = operand->scope->depth > scope->depth ? operand->scope : scope;
        changes |= operand->changes;
    }
    if (is_access(expr))
        step.source = prepare_access(p, expr);
    value = set_value(p, expr, NULL, changes ? p->scope : scope, changes);
    step.result = value->lanes;
    PUSH(p->ctx, value->scope->steps, step);
    return value;
}

static void prepare_assignment(Preparation *p, const Expr *target, const Expr *source) {
    const Register *value = prepare_value(p, source);
    bool changes = target->var->is_mutable || target->var->kind == VAR_SYMBOL;
    Register *variable = changes ? find_value(p, target) : NULL;
    if (!changes && source->op != OP_VAR) {
        set_value(p, target, value->lanes, p->scope, false); // another name for the same storage
        return;
    }
    if (!variable)
        variable = set_value(p, target, NULL, p->scope, changes);
    Step step = {STEP_MOVE, target->lanes, .result = variable->lanes, .operands = {value->lanes}};
    PUSH(p->ctx, p->scope->steps, step);
}

static void prepare_store(Preparation *p, const Expr *target, const Expr *source) {
    Step step = {STEP_STORE, target->lanes, .target = prepare_access(p, target)};
    if (is_access(source)) {
        step.kind = STEP_COPY;
        step.source = prepare_access(p, source);
        step.result = NEW_ARRAY(p->ctx, Scalar, step.lanes);
    } else {
        step.operands[0] = prepare_value(p, source)->lanes;
    }
    PUSH(p->ctx, p->scope->steps, step);
}

// Returns the scope to give back to `close_scope`.
static StepScope *open_scope(Preparation *p) {
    StepScope *outer = p->scope;
    p->scope = NEW(p->ctx, StepScope);
    p->scope->depth = outer ? outer->depth + 1 : 0;
    p->outermost = outer ? p->outermost : p->scope;
    return outer;
}

static void prepare_statement(Preparation *p, const Stmt *stmt);

// Adds `block` to the open scope, and returns the scope's steps.
static Steps close_scope(Preparation *p, StepScope *outer, const Block *block) {
    for (int n = 0; n < block->count; n++)
        prepare_statement(p, block->items[n]);
    StepScope *scope = p->scope;
    scope->is_closed = true;
    p->scope = outer;
    return scope->steps;
}

static Routine *prepare_function(Evaluation *evaluation, const Function *function) {
    Ctx *ctx = evaluation->ctx;
    Routine *routine = map_get(&evaluation->routines, function);
    if (routine)
        return routine;
    routine = NEW(ctx, Routine);
    routine->parameters = NEW_ARRAY(ctx, Memory, function->buffers.count);
    routine->scalars = NEW_ARRAY(ctx, Scalar, function->scalars.count);
    Preparation p = {.ctx = ctx, .evaluation = evaluation, .routine = routine};
    open_scope(&p);
    for (int n = 0; n < function->scalars.count; n++)
        set_value(&p, function->scalars.items[n], &routine->scalars[n], p.scope, false);
    if (function->part && function->part->op == OP_VAR)
        set_value(&p, function->part, &routine->part, p.scope, false);
    routine->body = close_scope(&p, NULL, &function->body);
    map_put(ctx, &evaluation->routines, function, routine);
    return routine;
}

static void prepare_kernel_call(Preparation *p, Control *call) {
    const Stmt *stmt = call->stmt;
    int buffers = stmt->callee->buffers.count, scalars = stmt->callee->scalars.count;
    call->callee = prepare_function(p->evaluation, stmt->callee);
    call->memories = NEW_ARRAY(p->ctx, const Memory *, buffers);
    call->arguments = NEW_ARRAY(p->ctx, const Scalar *, scalars);
    for (int n = 0; n < buffers; n++)
        call->memories[n] = prepare_memory(p, stmt->buffers[n]);
    for (int n = 0; n < scalars; n++)
        call->arguments[n] = prepare_value(p, stmt->arguments[n])->lanes;
}

static void prepare_control(Preparation *p, const Stmt *stmt) {
    Control *control = NEW(p->ctx, Control);
    Step step = {STEP_CONTROL, .control = control};
    control->stmt = stmt;
    control->invocation = p->evaluation->invocation;
    if (stmt->kind == STMT_CALL) {
        prepare_kernel_call(p, control);
    } else if (stmt->kind == STMT_RESERVE) {
        step.operands[0] = prepare_value(p, stmt->value)->lanes;
    } else if (stmt->kind == STMT_FOR) {
        step.operands[0] = prepare_value(p, stmt->target->var->extent)->lanes;
        StepScope *outer = open_scope(p);
        step.result = set_value(p, stmt->target, NULL, p->scope, false)->lanes;
        control->body = close_scope(p, outer, &stmt->body);
    } else if (stmt->kind == STMT_WHILE) {
        StepScope *outer = open_scope(p);
        step.operands[0] = prepare_value(p, stmt->value)->lanes;
        control->otherwise = close_scope(p, outer, &(Block){0});
        control->body = close_scope(p, open_scope(p), &stmt->body);
    } else {
        step.operands[0] = prepare_value(p, stmt->value)->lanes;
        control->body = close_scope(p, open_scope(p), &stmt->body);
        control->otherwise = close_scope(p, open_scope(p), &stmt->otherwise);
    }
    PUSH(p->ctx, p->scope->steps, step);
}

static void prepare_statement(Preparation *p, const Stmt *stmt) {
    p->statement++;
    if (stmt->kind == STMT_ASSIGN)
        prepare_assignment(p, stmt->target, stmt->value);
    else if (stmt->kind == STMT_STORE)
        prepare_store(p, stmt->target, stmt->value);
    else if (stmt->kind != STMT_PREFETCH)
        prepare_control(p, stmt);
}

typedef struct {
    Evaluation evaluation;
    int64_t steps_left;
    int status;
} Run;

static void run_entry(Ctx *ctx, void *argument) {
    Run *run = argument;
    const Program *program = run->evaluation.program;
    Preparation p = {.ctx = ctx, .evaluation = &run->evaluation};
    Scalar *dims = NEW_ARRAY(ctx, Scalar, program->dims.count);
    open_scope(&p);
    for (int n = 0; n < program->dims.count; n++) {
        dims[n].i = n < program->given_dims ? run->evaluation.invocation->dims[n] : 0;
        set_value(&p, program->dims.items[n], &dims[n], p.scope, true);
    }
    FOR_EACH (Expr, symbol, program->private_symbols)
        set_value(&p, symbol, NULL, p.scope, true);
    Steps steps = close_scope(&p, NULL, &program->entry);
    run->status = run_steps(&steps, &run->steps_left);
    for (int n = program->given_dims; n < program->dims.count; n++)
        run->evaluation.invocation->dims[n] = dims[n].i;
}

static int evaluate(const Program *program, const Invocation *invocation, int64_t steps) {
    Ctx *ctx = create_context();
    Run run = {{ctx, program, invocation, {0}}, steps, -1};
    if (ctx)
        protect(ctx, run_entry, &run);
    destroy_context(ctx);
    return run.status;
}

int evaluate_program(const Program *program, const Invocation *invocation) {
    return evaluate(program, invocation, INT64_MAX);
}

int evaluate_within(const Program *program, void *workspace, void *const *tensors, int64_t steps) {
    return evaluate(program, &(Invocation){.workspace = workspace, .tensors = tensors}, steps);
}
