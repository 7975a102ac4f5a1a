// The evaluator. A function is first prepared as a list of steps, each with its own storage and in
// the outermost loop that defines its operands, so running it needs no look-up and no recursion
// over expressions.
#include "ir/evaluate.h"

#include "ir/arithmetic.h"

#include <assert.h>
#include <string.h>

// What a buffer stands for during a call: element 0 is data[origin], of `count` in all.
typedef struct {
    char *data;
    int64_t origin, count;
} Memory;

// The places that an OP_READ or OP_GATHER names.
typedef struct {
    const Expr *expr;
    const Memory *memory;
    const Scalar *offset, *count;
    int size; // of an element
} Access;

typedef enum {
    STEP_OPERATION,
    STEP_INDEX_ADD, // the commonest operations, on i64 scalars
    STEP_INDEX_MUL,
    STEP_SPLAT,
    STEP_MOVE, // `lanes` of operands[0] to `result`
    STEP_READ,
    STEP_STORE,
    STEP_COPY, // a store of a read, which needs no conversion
    STEP_CONTROL
} StepKind;

typedef struct Step Step;
typedef LIST(Step) Steps;

typedef struct {
    Memory *parameters;
    Scalar *scalars, part;
    Steps body;
} Routine;

typedef struct {
    const Stmt *stmt;
    Steps body, otherwise; // a while loop computes its condition in `otherwise`
    Routine *callee;
    const Memory **memories;
    const Scalar **offsets, **arguments;
} Control;

struct Step {
    StepKind kind;
    int lanes;
    const Expr *expr;
    Scalar *result;
    const Scalar *operands[3];
    const Access *source, *target;
    const Control *control;
};

// Running.

// The address of the lanes that are in use, having checked that the buffer holds them.
static char *locate(const Access *access, int count) {
    const Memory *memory = access->memory;
    if (access->expr->op == OP_GATHER) {
        for (int l = 0; l < count; l++)
            assert((uint64_t)(memory->origin + access->offset[l].i) < (uint64_t)memory->count);
        return memory->data;
    }
    int64_t first = memory->origin + access->offset->i;
    int64_t last = first + (count - 1) * access->expr->value.i;
    assert(first >= 0 && first < memory->count && last >= 0 && last < memory->count);
    return memory->data + first * access->size;
}

// Where lane `l` is, in elements from what `locate` gave.
static int64_t lane_offset(const Access *access, int l) {
    return access->expr->op == OP_GATHER ? access->memory->origin + access->offset[l].i
                                         : l * access->expr->value.i;
}

static int lanes_in_use(const Access *access) {
    assert(access->count->i >= 0 && access->count->i <= access->expr->lanes);
    return (int)access->count->i;
}

static bool is_strided_f32(const Access *access) {
    return access->expr->op == OP_READ && access->expr->type == TYPE_F32;
}

static void read_values(const Access *source, Scalar *values) {
    int count = lanes_in_use(source);
    const void *data = count ? locate(source, count) : NULL;
    int64_t stride = source->expr->value.i;
    if (is_strided_f32(source))
        for (int l = 0; l < count; l++)
            values[l].f = ((const float *)data)[l * stride];
    else
        for (int l = 0; l < count; l++)
            values[l] = read_element(source->expr->type, data, lane_offset(source, l));
    for (int l = count; l < source->expr->lanes; l++)
        values[l].i = 0;
}

static void store_values(const Access *target, const Scalar *values) {
    int count = lanes_in_use(target);
    void *data = count ? locate(target, count) : NULL;
    int64_t stride = target->expr->value.i;
    if (is_strided_f32(target))
        for (int l = 0; l < count; l++)
            ((float *)data)[l * stride] = (float)values[l].f;
    else
        for (int l = 0; l < count; l++)
            write_element(target->expr->type, data, lane_offset(target, l), values[l]);
}

// Moves the lanes in use between their places and a dense array, and returns their size in bytes.
static size_t transfer(const Access *access, char *dense, bool is_store) {
    int count = lanes_in_use(access);
    if (!count)
        return 0;
    char *data = locate(access, count);
    char *to = is_store ? data : dense, *from = is_store ? dense : data;
    size_t size = (size_t)access->size;
    int64_t stride = access->expr->op == OP_READ ? access->expr->value.i : 0;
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

static int run_steps(const Steps *steps);

static int run_call(const Control *call) {
    const Function *function = call->stmt->callee;
    Routine *routine = call->callee;
    for (int n = 0; n < function->buffers.count; n++) {
        routine->parameters[n] = *call->memories[n];
        routine->parameters[n].origin += call->offsets[n]->i;
    }
    for (int n = 0; n < function->scalars.count; n++)
        routine->scalars[n] = *call->arguments[n];
    int status;
    routine->part.i = 0;
    do
        status = run_steps(&routine->body);
    while (!status && ++routine->part.i < function->parts);
    return status;
}

static int run_control(const Step *step) {
    const Control *control = step->control;
    const Scalar *value = step->operands[0];
    int status = 0;
    switch (control->stmt->kind) {
    case STMT_FOR:
        for (int64_t i = 0, extent = value->i; i < extent && !status; i++) {
            step->result->i = i;
            status = run_steps(&control->body);
        }
        return status;
    case STMT_WHILE:
        while (!status && !run_steps(&control->otherwise) && value->i)
            status = run_steps(&control->body);
        return status;
    case STMT_IF:
        return run_steps(value->i ? &control->body : &control->otherwise);
    case STMT_CHECK:
        return value->i ? 0 : control->stmt->status;
    default:
        return run_call(control);
    }
}

static int run_steps(const Steps *steps) {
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
            status = run_control(step);
            if (status)
                return status;
            break;
        }
    }
    return 0;
}

// Preparing.

typedef struct {
    Steps steps;
    int depth;
    bool is_closed;
} Scope;

typedef struct {
    Scalar *lanes;
    Scope *scope; // it is computed there, and holds until the scope closes
    // One that depends on memory or on a variable that changes holds for a single statement.
    bool changes;
    int statement;
} Value;

typedef struct {
    Ctx *ctx;
    const Program *program;
    void *workspace;
    void *const *tensors;
    Map routines;
} Evaluation;

typedef struct {
    Ctx *ctx;
    Evaluation *evaluation;
    Routine *routine;
    Scope *outermost, *scope;
    Map values, memories;
    int statement;
} Preparation;

static Value *bind(Preparation *p, const Expr *expr, Scalar *lanes, Scope *scope, bool changes) {
    Value *value = NEW(p->ctx, Value);
    *value = (Value){lanes ? lanes : NEW_ARRAY(p->ctx, Scalar, expr->lanes), scope, changes,
                     p->statement};
    map_put(p->ctx, &p->values, expr, value);
    return value;
}

static Value *find_value(const Preparation *p, const Expr *expr) {
    Value *value = map_get(&p->values, expr);
    if (!value || value->scope->is_closed)
        return NULL;
    return !value->changes || expr->op == OP_VAR || value->statement == p->statement ? value : NULL;
}

static void *find_data(const Evaluation *evaluation, const Buffer *buffer) {
    switch (buffer->kind) {
    case BUFFER_STACK:
        return allocate(evaluation->ctx, (size_t)buffer->count, (size_t)type_size(buffer->type));
    case BUFFER_INPUT:
        return evaluation->tensors[buffer->index];
    case BUFFER_OUTPUT:
        return evaluation->tensors[evaluation->program->inputs.count + buffer->index];
    case BUFFER_CONSTANT:
        return (void *)buffer->data;
    default:
        return buffer->count ? (char *)evaluation->workspace + buffer->offset : NULL;
    }
}

static const Memory *prepare_memory(Preparation *p, const Buffer *buffer) {
    if (buffer->kind == BUFFER_PARAMETER)
        return &p->routine->parameters[buffer->index];
    Memory *memory = map_get(&p->memories, buffer);
    if (!memory) {
        memory = NEW(p->ctx, Memory);
        *memory = (Memory){.data = find_data(p->evaluation, buffer), .count = buffer->count};
        map_put(p->ctx, &p->memories, buffer, memory);
    }
    return memory;
}

static Value *prepare_value(Preparation *p, const Expr *expr);

static bool is_access(const Expr *expr) {
    return expr->op == OP_READ || expr->op == OP_GATHER;
}

static const Access *prepare_access(Preparation *p, const Expr *expr) {
    Access *access = NEW(p->ctx, Access);
    access->expr = expr;
    access->memory = prepare_memory(p, expr->buffer);
    access->offset = prepare_value(p, expr->operands[0])->lanes;
    access->count = prepare_value(p, expr->operands[1])->lanes;
    access->size = type_size(expr->type);
    return access;
}

static StepKind choose_step(const Expr *expr) {
    if (expr->type == TYPE_I64 && expr->lanes == 1 && (expr->op == OP_ADD || expr->op == OP_MUL))
        return expr->op == OP_ADD ? STEP_INDEX_ADD : STEP_INDEX_MUL;
    if (expr->op == OP_SPLAT || expr->op == OP_LANES)
        return expr->op == OP_SPLAT ? STEP_SPLAT : STEP_MOVE;
    return is_access(expr) ? STEP_READ : STEP_OPERATION;
}

static Value *prepare_leaf(Preparation *p, const Expr *expr) {
    assert(expr->op == OP_CONST || expr->op == OP_IOTA);
    Value *value = bind(p, expr, NULL, p->outermost, false);
    for (int l = 0; l < expr->lanes; l++) {
        Scalar number = is_float_type(expr->type) ? (Scalar){.f = l} : (Scalar){.i = l};
        value->lanes[l] = expr->op == OP_CONST ? expr->value : fit_to_type(expr->type, number);
    }
    return value;
}

static Value *prepare_value(Preparation *p, const Expr *expr) {
    Value *value = find_value(p, expr);
    if (value || !expr->count)
        return value ? value : prepare_leaf(p, expr);

    Step step = {.kind = choose_step(expr), .lanes = expr->lanes, .expr = expr};
    Scope *scope = p->outermost;
    bool changes = is_access(expr);
    for (int n = 0; n < expr->count; n++) {
        const Value *operand = prepare_value(p, expr->operands[n]);
        step.operands[n] = operand->lanes + (expr->op == OP_LANES ? expr->value.i : 0);
        scope = operand->scope->depth > scope->depth ? operand->scope : scope;
        changes |= operand->changes;
    }
    if (is_access(expr))
        step.source = prepare_access(p, expr);
    value = bind(p, expr, NULL, changes ? p->scope : scope, changes);
    step.result = value->lanes;
    PUSH(p->ctx, value->scope->steps, step);
    return value;
}

static void prepare_assignment(Preparation *p, const Expr *target, const Expr *source) {
    const Value *value = prepare_value(p, source);
    bool changes = target->var->is_mutable || target->var->kind == VAR_SYMBOL;
    Value *variable = changes ? find_value(p, target) : NULL;
    if (!changes && source->op != OP_VAR) {
        bind(p, target, value->lanes, p->scope, false); // another name for the same storage
        return;
    }
    if (!variable)
        variable = bind(p, target, NULL, p->scope, changes);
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
static Scope *open_scope(Preparation *p) {
    Scope *outer = p->scope;
    p->scope = NEW(p->ctx, Scope);
    p->scope->depth = outer ? outer->depth + 1 : 0;
    p->outermost = outer ? p->outermost : p->scope;
    return outer;
}

static void prepare_statement(Preparation *p, const Stmt *stmt);

// Adds `block` to the open scope, and returns the scope's steps.
static Steps close_scope(Preparation *p, Scope *outer, const Block *block) {
    for (int n = 0; n < block->count; n++)
        prepare_statement(p, block->items[n]);
    Scope *scope = p->scope;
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
        bind(&p, function->scalars.items[n], &routine->scalars[n], p.scope, false);
    if (function->part && function->part->op == OP_VAR)
        bind(&p, function->part, &routine->part, p.scope, false);
    routine->body = close_scope(&p, NULL, &function->body);
    map_put(ctx, &evaluation->routines, function, routine);
    return routine;
}

static void prepare_call(Preparation *p, Control *call) {
    const Stmt *stmt = call->stmt;
    int buffers = stmt->callee->buffers.count, scalars = stmt->callee->scalars.count;
    call->callee = prepare_function(p->evaluation, stmt->callee);
    call->memories = NEW_ARRAY(p->ctx, const Memory *, buffers);
    call->offsets = NEW_ARRAY(p->ctx, const Scalar *, buffers);
    call->arguments = NEW_ARRAY(p->ctx, const Scalar *, scalars);
    for (int n = 0; n < buffers; n++) {
        call->memories[n] = prepare_memory(p, stmt->addresses[n].buffer);
        call->offsets[n] = prepare_value(p, stmt->addresses[n].offset)->lanes;
    }
    for (int n = 0; n < scalars; n++)
        call->arguments[n] = prepare_value(p, stmt->arguments[n])->lanes;
}

static void prepare_control(Preparation *p, const Stmt *stmt) {
    Control *control = NEW(p->ctx, Control);
    Step step = {STEP_CONTROL, .control = control};
    control->stmt = stmt;
    if (stmt->kind == STMT_CALL) {
        prepare_call(p, control);
    } else if (stmt->kind == STMT_FOR) {
        step.operands[0] = prepare_value(p, stmt->target->var->extent)->lanes;
        Scope *outer = open_scope(p);
        step.result = bind(p, stmt->target, NULL, p->scope, false)->lanes;
        control->body = close_scope(p, outer, &stmt->body);
    } else if (stmt->kind == STMT_WHILE) {
        Scope *outer = open_scope(p);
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
    int64_t *dims;
    int status;
} Run;

static void run_entry(Ctx *ctx, void *argument) {
    Run *run = argument;
    const Program *program = run->evaluation.program;
    Preparation p = {.ctx = ctx, .evaluation = &run->evaluation};
    Scalar *dims = NEW_ARRAY(ctx, Scalar, program->dims.count);
    open_scope(&p);
    for (int n = 0; n < program->dims.count; n++) {
        dims[n].i = n < program->given_dims ? run->dims[n] : 0;
        bind(&p, program->dims.items[n], &dims[n], p.scope, true);
    }
    FOR_EACH (Expr, symbol, program->private_symbols)
        bind(&p, symbol, NULL, p.scope, true);
    Steps steps = close_scope(&p, NULL, &program->entry);
    run->status = run_steps(&steps);
    for (int n = program->given_dims; n < program->dims.count; n++)
        run->dims[n] = dims[n].i;
}

int evaluate_program(const Program *program, void *workspace, void *const *tensors, int64_t *dims) {
    Ctx *ctx = create_context();
    Run run = {{ctx, program, workspace, tensors, {0}}, dims, -1};
    if (ctx)
        protect(ctx, run_entry, &run);
    destroy_context(ctx);
    return run.status;
}

static Scalar evaluate_scalar(const Expr *expr, const Exprs *symbols, const int64_t *values) {
    if (expr->op == OP_CONST)
        return expr->value;
    for (int n = 0; expr->op == OP_VAR && n < symbols->count; n++)
        if (symbols->items[n] == expr)
            return (Scalar){.i = values[n]};
    assert(expr->op >= OP_ADD && expr->op <= OP_LIBM);
    Scalar operands[3], result;
    for (int n = 0; n < expr->count; n++)
        operands[n] = evaluate_scalar(expr->operands[n], symbols, values);
    apply_operation(expr, (const Scalar *[]){operands, operands + 1, operands + 2}, &result, 1);
    return result;
}

int64_t evaluate_dimension(const Expr *dimension, const Exprs *symbols, const int64_t *values) {
    return evaluate_scalar(dimension, symbols, values).i;
}
