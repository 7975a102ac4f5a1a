// Checks types, lanes, ranks, and that everything is defined before it is used. An expression is
// checked once for as long as what it mentions stays in scope.
#include "ir/check.h"
#include "ir/target/instruction.h"

#include "ir/print/print.h"

typedef struct {
    int depth;
    bool is_closed;
} CheckedScope;

typedef struct {
    Ctx *ctx;
    const char *stage;
    const Program *program;   // NULL in a graph
    const Function *function; // NULL in the entry function
    const Node *node;
    CheckedScope *outermost, *scope;
    Map scopes; // of each variable, tensor, buffer and checked expression
} Checker;

static _Noreturn void report(const Checker *c, const Expr *expr, const char *problem) {
    const char *place = c->function ? c->function->name : c->program ? "the entry" : "the graph";
    if (c->node)
        place = format_string(c->ctx, "node %%%d", c->node->id);
    fail(c->ctx, "internal error after %s: in %s: %s%s%s", c->stage, place, problem,
         expr ? ": " : "", expr ? describe_expr(c->ctx, (Expr *)expr) : "");
}

static void require(const Checker *c, bool holds, const Expr *expr, const char *problem) {
    if (!holds)
        report(c, expr, problem);
}

// Scopes.

static CheckedScope *open_scope(Checker *c) {
    CheckedScope *outer = c->scope;
    c->scope = NEW(c->ctx, CheckedScope);
    c->scope->depth = outer ? outer->depth + 1 : 0;
    c->outermost = outer ? c->outermost : c->scope;
    return outer;
}

static void close_scope(Checker *c, CheckedScope *outer) {
    c->scope->is_closed = true;
    c->scope = outer;
}

static CheckedScope *find_scope(const Checker *c, const void *subject) {
    CheckedScope *scope = map_get(&c->scopes, subject);
    return scope && !scope->is_closed ? scope : NULL;
}

static void define(Checker *c, const void *subject, CheckedScope *scope) {
    map_put(c->ctx, &c->scopes, subject, scope);
}

static bool is_index(const Expr *expr) {
    return expr->type == TYPE_I64 && expr->lanes == 1;
}

// The constant 0 stands for an index of extent 1.
static void define_index(Checker *c, const Expr *index) {
    require(c, is_index(index) && (index->op == OP_VAR || is_integer(index, 0)), index,
            "not an index");
    if (index->op == OP_VAR) {
        require(c, !find_scope(c, index), index, "an index is defined twice");
        define(c, index, c->scope);
    }
}

// Expressions.

static int operand_count(const Expr *expr) {
    switch (expr->op) {
    case OP_CONST:
    case OP_VAR:
    case OP_IOTA:
        return 0;
    case OP_LOAD:
        return expr->node->rank;
    case OP_LIBM:
        return expr->function->arity;
    case OP_READ:
        return expr->value.i ? 2 : 3;
    case OP_GATHER:
    case OP_SELECT:
    case OP_DOT:
    case OP_DOT_LANES:
    case OP_FMA:
        return 3;
    case OP_NEG:
    case OP_ABS:
    case OP_NOT:
    case OP_CLAMP_TO_I8:
        return 1;
    default:
        return expr->op >= OP_CAST && expr->op <= OP_LANES ? 1 : 2;
    }
}

static bool accepts_type(Op op, Type type) {
    if (op >= OP_FMA && op <= OP_LIBM)
        return is_float_type(type);
    if (op == OP_DOT || op == OP_HIGH_PRODUCT)
        return type == TYPE_I32;
    if (op == OP_EVEN_BYTES || op == OP_ODD_BYTES)
        return type == TYPE_I32 || type == TYPE_U32;
    if (op == OP_FLOORDIV || op == OP_MOD || op == OP_SHL || op == OP_SHR)
        return is_integer_type(type);
    return op < OP_AND || op > OP_NOT || !is_float_type(type);
}

static bool is_comparison(Op op) {
    return op >= OP_EQ && op <= OP_LE;
}

static bool arithmetic_agrees(const Expr *expr) {
    Op op = expr->op;
    Type type = expr->operands[expr->count - 1]->type;
    for (int n = 0; n < expr->count; n++) {
        const Expr *operand = expr->operands[n];
        if (operand->lanes != expr->lanes ||
            operand->type != (op == OP_SELECT && n == 0 ? TYPE_BOOL : type))
            return false;
    }
    if (op == OP_FROM_HALF || op == OP_TO_HALF)
        return type == (op == OP_TO_HALF ? TYPE_F32 : TYPE_U16);
    if (op == OP_CAST || op == OP_BITCAST)
        return op == OP_CAST || type_size(type) == type_size(expr->type);
    return accepts_type(op, type) && expr->type == (is_comparison(op) ? TYPE_BOOL : type);
}

static bool operands_agree(const Expr *expr) {
    const Expr *first = expr->count ? expr->operands[0] : NULL;
    if (expr->op == OP_LOAD) {
        for (int n = 0; n < expr->count; n++)
            if (!is_index(expr->operands[n]))
                return false;
        return expr->type == expr->node->type;
    }
    if (!first)
        return true;
    switch (expr->op) {
    case OP_SPLAT:
        return first->type == expr->type && first->lanes == 1;
    case OP_SHUFFLE:
        return first->type == expr->operands[1]->type && first->lanes == expr->operands[1]->lanes &&
               first->lanes > 1;
    case OP_DOT_LANES:
        return first->type == expr->operands[1]->type && first->lanes == expr->operands[1]->lanes &&
               expr->operands[2]->type == TYPE_I32 && expr->operands[2]->lanes == 1;
    case OP_LANES:
        return first->type == expr->type && expr->value.i >= 0 &&
               expr->value.i + expr->lanes <= first->lanes;
    case OP_READ:
    case OP_GATHER:
        return expr->type == expr->buffer->type && first->type == TYPE_I64 &&
               first->lanes == (expr->op == OP_READ ? 1 : expr->lanes) &&
               is_index(expr->operands[1]) && (expr->count < 3 || is_index(expr->operands[2]));
    default:
        return arithmetic_agrees(expr);
    }
}

static bool belongs_to_stage(const Checker *c, const Expr *expr) {
    if (!c->program)
        return expr->op < OP_SPLAT && expr->lanes == 1;
    const Target *target = c->program->target;
    if (target && expr->op == OP_DOT && !find_instruction(target, query_for(expr, expr->lanes)))
        return false;
    int bytes = expr->lanes * type_size(expr->type);
    bool fits = expr->lanes == 1 || !target || bytes <= target->vector_bytes ||
                bytes == lanes_of_dot(target);
    return expr->op != OP_LOAD && fits && expr->lanes > 0 && !(expr->lanes & (expr->lanes - 1));
}

static bool is_action(const Node *node) {
    return node->kind >= NODE_KERNEL;
}

// The scope of the variable, tensor or buffer that `expr` itself names; NULL if that is undefined.
static CheckedScope *scope_of_subject(const Checker *c, const Expr *expr) {
    if (expr->op == OP_LOAD && expr->node->kind != NODE_CONST && expr->node->kind != NODE_INPUT)
        return is_action(expr->node) ? NULL : find_scope(c, expr->node);
    if (expr->op == OP_READ || expr->op == OP_GATHER)
        return find_scope(c, expr->buffer);
    return expr->op == OP_VAR ? NULL : c->outermost;
}

// Returns the innermost scope that `expr` depends on.
static CheckedScope *check_expr(Checker *c, const Expr *expr) {
    if (!expr)
        report(c, NULL, "an expression is missing");
    CheckedScope *scope = find_scope(c, expr);
    if (scope)
        return scope;
    scope = scope_of_subject(c, expr);
    if (!scope)
        report(c, expr, "used where it is not defined");
    require(c, is_machine_type(expr->type), expr, "not of a machine type");
    require(c, belongs_to_stage(c, expr), expr, "an operation or a width that is not allowed here");
    require(c, expr->count == operand_count(expr), NULL, "a wrong number of operands");
    require(c, operands_agree(expr), expr, "types or lanes disagree");
    for (int n = 0; n < expr->count; n++) {
        CheckedScope *inner = check_expr(c, expr->operands[n]);
        scope = inner->depth > scope->depth ? inner : scope;
    }
    define(c, expr, scope);
    return scope;
}

static void check_scalar(Checker *c, const Expr *expr, Type type) {
    check_expr(c, expr);
    require(c, expr->type == type && expr->lanes == 1, expr, "not a scalar of the right type");
}

// Statements.

static void check_written(Checker *c, const Buffer *buffer, const Expr *expr) {
    bool is_read_only = buffer->kind == BUFFER_INPUT || buffer->kind == BUFFER_CONSTANT ||
                        (buffer->kind == BUFFER_PARAMETER && !buffer->is_written);
    require(c, !is_read_only, expr, "a store to a read-only buffer");
}

static void check_store(Checker *c, const Expr *target) {
    check_expr(c, target);
    if (target->op == OP_READ || target->op == OP_GATHER)
        check_written(c, target->buffer, target);
    else
        require(c, target->op == OP_LOAD && target->node->kind == NODE_BUFFER, target,
                "a store to something that is not a buffer");
}

static void check_assignment(Checker *c, const Expr *target) {
    require(c, target->op == OP_VAR && target->var->kind != VAR_INDEX, target, "not assignable");
    if (target->var->kind == VAR_SYMBOL)
        require(c, c->program && !c->function && find_scope(c, target), target,
                "a symbol that may not be assigned here");
    else if (find_scope(c, target))
        require(c, target->var->is_mutable, target, "an immutable local is assigned twice");
    else
        define(c, target, c->scope);
}

static void check_kernel_call(Checker *c, const Stmt *stmt) {
    const Function *callee = stmt->callee;
    require(c, c->program && !c->function && find_scope(c, callee), NULL,
            "a call outside the entry function, or to a function that is not listed");
    FOR_EACH (Buffer, parameter, callee->buffers) {
        const Buffer *buffer = stmt->buffers[parameter_at];
        require(c, find_scope(c, buffer) && buffer->type == parameter->type, NULL,
                "a call passes a buffer that is not listed, or has another type");
        if (parameter->is_written)
            check_written(c, buffer, NULL);
    }
    for (int n = 0; n < callee->scalars.count; n++)
        check_scalar(c, stmt->arguments[n], TYPE_I64);
}

static void check_status(Checker *c, const Stmt *stmt) {
    require(c, stmt->status >= 1 && stmt->status <= c->program->messages.count, stmt->value,
            "a check has no status");
    require(c, !c->function || (c->function->can_fail && c->function->parts <= 1), stmt->value,
            "a check in a function that cannot fail");
}

static void check_statement(Checker *c, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_ASSIGN:
    case STMT_STORE:
        check_expr(c, stmt->value);
        (stmt->kind == STMT_STORE ? check_store : check_assignment)(c, stmt->target);
        require(
            c, stmt->target->type == stmt->value->type && stmt->target->lanes == stmt->value->lanes,
            stmt->target, "the value has another type or other lanes than its target");
        break;
    case STMT_FOR:
        require(c, stmt->target->op == OP_VAR && stmt->target->var->kind == VAR_INDEX, stmt->target,
                "not an index");
        check_scalar(c, stmt->target->var->extent, TYPE_I64);
        break;
    case STMT_WHILE:
    case STMT_IF:
    case STMT_CHECK:
        check_scalar(c, stmt->value, TYPE_BOOL);
        if (stmt->kind == STMT_CHECK && c->program)
            check_status(c, stmt);
        break;
    case STMT_PREFETCH:
        check_expr(c, stmt->target);
        require(c, stmt->target->op == OP_READ, stmt->target, "not an address");
        break;
    case STMT_RESERVE:
        check_scalar(c, stmt->value, TYPE_I64);
        check_status(c, stmt);
        break;
    case STMT_CALL:
        if (stmt->value)
            check_scalar(c, stmt->value, TYPE_BOOL);
        check_kernel_call(c, stmt);
        break;
    }
}

// `index`, if there is one, is defined within the block.
static void check_block(Checker *c, const Block *block, const Expr *index) {
    if (!block->count)
        return;
    CheckedScope *outer = open_scope(c);
    if (index)
        define_index(c, index);
    FOR_EACH (Stmt, stmt, *block) {
        check_statement(c, stmt);
        check_block(c, &stmt->body, stmt->kind == STMT_FOR ? stmt->target : NULL);
        check_block(c, &stmt->otherwise, NULL);
    }
    close_scope(c, outer);
}

// Graphs.

static void check_tensor_node(Checker *c, const Node *node) {
    require(c, is_machine_type(node->type), NULL, "not of a machine type");
    uint64_t axes = 0;
    for (int n = 0; n < node->rank; n++) {
        const Expr *size = node->shape[n];
        require(c, is_index(size) && !(size->uses & ~(unsigned)USES_SYMBOL), size,
                "not a dimension");
        if (node->kind != NODE_BUFFER) // whose size may be known only when it has been filled
            check_expr(c, size);
        int axis = node->order ? node->order[n] : n;
        require(c, axis >= 0 && axis < node->rank && axis < 64 && !(axes >> axis & 1), NULL,
                "its order is not a permutation");
        axes |= UINT64_C(1) << axis;
    }
}

static void check_home(Checker *c, const Node *node) {
    require(c, node->home->type == node->type, NULL, "its home has another type");
    for (int n = 0; n < node->home->rank; n++)
        check_scalar(c, node->home_index[n], TYPE_I64);
}

static void check_computation(Checker *c, const Node *node) {
    CheckedScope *outer = open_scope(c);
    for (int n = 0; n < node->rank; n++) {
        require(c, node->axes[n] == slot_index(c->ctx, n, node->shape[n]), node->axes[n],
                "an axis does not match the shape");
        define_index(c, node->axes[n]);
    }
    CheckedScope *axes = open_scope(c);
    FOR_EACH (Expr, index, node->inner) {
        define_index(c, index);
        if (index->op == OP_VAR)
            check_scalar(c, index->var->extent, TYPE_I64);
    }
    require(c, node->reduction || !node->inner.count, NULL, "inner indices with no reduction");
    check_scalar(c, node->body, node->epilogue ? node->total->type : node->type);
    close_scope(c, axes);
    if (node->epilogue) {
        define(c, node->total, c->scope);
        check_scalar(c, node->epilogue, node->type);
    }
    if (node->home)
        check_home(c, node);
    close_scope(c, outer);
}

static void check_node(Checker *c, const Node *node) {
    if (!is_action(node))
        check_tensor_node(c, node);
    if (node->kind == NODE_COMPUTE)
        check_computation(c, node);
    if (node->kind == NODE_KERNEL)
        check_block(c, &node->statements, NULL);
    if (node->kind == NODE_DIM)
        check_scalar(c, node->body, TYPE_I64);
    if (node->symbol)
        define(c, node->symbol, c->outermost);
    if (node->kind == NODE_IF || node->kind == NODE_LOOP || node->kind == NODE_CHECK)
        check_scalar(c, node->body, TYPE_BOOL);
}

static void check_region(Checker *c, const Nodes *region) {
    FOR_EACH (Node, node, *region) {
        c->node = node;
        require(c, !map_get(&c->scopes, node), NULL, "it is listed twice");
        check_node(c, node);
        define(c, node, node->kind == NODE_COMPUTE ? c->scope : c->outermost);
        for (int n = 0; n < COUNT(node->regions) && is_action(node); n++) {
            CheckedScope *outer = open_scope(c);
            check_region(c, &node->regions[n]);
            close_scope(c, outer);
        }
    }
    c->node = NULL;
}

void check_graph(const Graph *graph, const char *stage) {
    Checker c = {.ctx = graph->ctx, .stage = stage};
    open_scope(&c);
    FOR_EACH (Expr, dim, graph->dims)
        define(&c, dim, c.scope);
    check_region(&c, &graph->nodes);
    FOR_EACH (Port, output, graph->outputs) {
        c.node = output->node;
        Type stored = output->type == TYPE_STRING ? TYPE_U8 : storage_type(output->type);
        require(&c, find_scope(&c, output->node) && output->node->type == stored, NULL,
                "an output is not listed, or has another type");
    }
}

// Programs.

static void define_buffers(Checker *c, const Buffers *buffers, BufferKind kind) {
    FOR_EACH (Buffer, buffer, *buffers) {
        bool is_numbered = kind == BUFFER_PARAMETER || kind == BUFFER_CONSTANT;
        require(c, buffer->kind == kind && (!is_numbered || buffer->index == buffer_at), NULL,
                "a buffer is listed under the wrong kind or number");
        bool is_fixed =
            kind == BUFFER_WORKSPACE && !buffer->has_slot && !c->program->workspace_size;
        int64_t end = is_fixed ? buffer->offset + buffer->count * type_size(buffer->type) : 0;
        require(c,
                kind != BUFFER_WORKSPACE ||
                    (buffer->offset % DATA_ALIGNMENT == 0 && end <= c->program->workspace_bytes),
                NULL, "a buffer is misaligned, or outside the workspace");
        define(c, buffer, c->scope);
    }
}

static void define_variables(Checker *c, const Exprs *variables) {
    FOR_EACH (Expr, variable, *variables) {
        require(c, variable->op == OP_VAR && is_index(variable), variable, "not an i64 variable");
        define(c, variable, c->scope);
    }
}

static void check_function(Checker *c, const Function *function) {
    c->function = function;
    open_scope(c);
    define_buffers(c, &function->buffers, BUFFER_PARAMETER);
    define_buffers(c, &function->stack, BUFFER_STACK);
    define_variables(c, &function->scalars);
    if (function->part)
        define_index(c, function->part);
    check_block(c, &function->body, NULL);
    close_scope(c, NULL);
    c->function = NULL;
}

void check_program(Ctx *ctx, const Program *program, const char *stage) {
    Checker c = {.ctx = ctx, .stage = stage, .program = program};
    FOR_EACH (Function, kernel, program->kernels)
        check_function(&c, kernel);
    open_scope(&c);
    FOR_EACH (Function, kernel, program->kernels)
        define(&c, kernel, c.scope);
    FOR_EACH (Argument, input, program->inputs)
        define(&c, input->buffer, c.scope);
    FOR_EACH (Argument, output, program->outputs)
        define(&c, output->buffer, c.scope);
    FOR_EACH (KeptTensor, state, program->states) {
        define(&c, state->before->buffer, c.scope);
        define(&c, state->after->buffer, c.scope);
    }
    define_buffers(&c, &program->constants, BUFFER_CONSTANT);
    define_buffers(&c, &program->temporaries, BUFFER_WORKSPACE);
    define_variables(&c, &program->dims);
    define_variables(&c, &program->private_symbols);
    check_block(&c, &program->entry, NULL);
}
