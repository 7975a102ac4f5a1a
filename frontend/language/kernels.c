// Turns the statements of a `kernel` into those of the IR.
#include "frontend/language/interpreter.h"

static Expr *hold(Interpreter *in, Expr *expr) {
    bool is_held = expr->op == OP_VAR && !expr->var->is_mutable;
    if (is_held || !(expr->uses & (USES_LOCAL | USES_MEMORY)))
        return expr;
    Expr *local = new_local(in->ctx, "t", expr);
    add_statement(in->ctx, in->place.block, STMT_ASSIGN, local, expr);
    return local;
}

// The value as it is now, whatever is stored or assigned later.
Value snapshot(Interpreter *in, Value value) {
    if (value.kind == VALUE_SCALAR) {
        value.expr = hold(in, with_known_elements(in, value.expr));
        value.imaginary = value.imaginary ? hold(in, value.imaginary) : NULL;
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_RESULTS) {
        Value *items = NEW_ARRAY(in->ctx, Value, value.count);
        for (int i = 0; i < value.count; i++)
            items[i] = snapshot(in, value.items[i]);
        value.items = items;
    }
    return value;
}

static void set_variable(Interpreter *in, Value variable, Value value) {
    if (variable.kind == VALUE_LIST) {
        if (value.kind != VALUE_LIST || value.count != variable.count)
            reject(in, "a variable of %d items cannot take %s", variable.count,
                   describe_value(in, value));
        value = snapshot(in, value);
        for (int i = 0; i < variable.count; i++)
            set_variable(in, variable.items[i], value.items[i]);
        return;
    }
    value = variable.is_untyped ? untyped(as_index(in, value)) : as_scalar(in, value);
    value = adopt_type(in, value, variable.type);
    if (value.imaginary) {
        value = snapshot(in, value);
        add_statement(in->ctx, in->place.block, STMT_ASSIGN, variable.imaginary, value.imaginary);
    }
    add_statement(in->ctx, in->place.block, STMT_ASSIGN, variable.expr,
                  value.imaginary ? value.expr : number_of(in, value));
}

static Value variable_for(Interpreter *in, const char *name, Value initial) {
    if (initial.kind == VALUE_LIST) {
        Values items = {0};
        for (int i = 0; i < initial.count; i++)
            PUSH(in->ctx, items, variable_for(in, name, initial.items[i]));
        return gathered(VALUE_LIST, items);
    }
    Value variable = as_scalar(in, initial);
    if (variable.type == TYPE_F64)
        variable = with_stored_type(in, variable);
    Type type = arithmetic_type(variable.type);
    variable.is_encoded = false;
    variable.expr = new_variable(in->ctx, name, type, 1);
    variable.imaginary = variable.imaginary ? new_variable(in->ctx, name, type, 1) : NULL;
    return variable;
}

void assign_in_kernel(Interpreter *in, const char *name, Value value) {
    const NamedValue *binding = find_binding(in->scope, name);
    if (binding && binding->is_variable)
        set_variable(in, binding->value, value);
    else if (binding && !map_get_name(&in->scope->by_name, name))
        reject(in, "'%s' was set outside this block, so only 'var' lets it change here", name);
    else
        bind_name(in, in->scope, name, snapshot(in, value));
}

void store_element(Interpreter *in, Value buffer, Value indices, Value value) {
    if (map_get(&in->finished, buffer.node))
        reject(in, "this buffer has been read outside a kernel, so can no longer change");
    if (buffer.node->kind != NODE_BUFFER)
        reject(in, "only a buffer can be stored to");
    value = adopt_type(in, as_scalar(in, value), buffer.type);
    if (value.imaginary) {
        value = snapshot(in, value);
        indices = snapshot(in, indices);
    }
    Value target = element_at(in, buffer, checked_indices(in, buffer, indices).items);
    if (most_elements(buffer.node) == 0)
        return;
    add_statement(in->ctx, in->place.block, STMT_STORE, target.expr, bits_of(in, value));
    if (value.imaginary)
        add_statement(in->ctx, in->place.block, STMT_STORE, target.imaginary, value.imaginary);
}

Block *add_loops(Interpreter *in, Block *block, Exprs extents, bool is_independent,
                 Exprs *indices) {
    if (extents.count > MAX_RANK)
        reject(in, "a loop may have at most %d indices", MAX_RANK);
    FOR_EACH (Expr, extent, extents)
        PUSH(in->ctx, *indices, new_index(in->ctx, "i", hold(in, with_known_elements(in, extent))));
    FOR_EACH (Expr, index, *indices)
        block = add_loop(in->ctx, block, index, is_independent);
    return block;
}

static void run_inside(Interpreter *in, Block *block, const Syntaxes *statements) {
    Block *outer = in->place.block;
    Scope *scope = enter_scope(in);
    in->place.block = block;
    run_statements(in, statements);
    in->place.block = outer;
    in->scope = scope->outer;
}

static void run_loops(Interpreter *in, Syntaxes binders, const Syntaxes *body,
                      bool is_independent) {
    IndexSpace space = read_index_space(in, binders, false);
    Exprs indices = {0};
    Block *block = add_loops(in, in->place.block, space.flat, is_independent, &indices);
    Scope *scope = enter_scope(in);
    Block *outer = in->place.block;
    scope->in_kernel = true;
    in->place.block = block;
    bind_indices(in, &space, &indices);
    run_statements(in, body);
    in->place.block = outer;
    in->scope = scope->outer;
}

void run_kernel_if(Interpreter *in, const Syntax *statement, Expr *condition) {
    Stmt *branch = add_statement(in->ctx, in->place.block, STMT_IF, NULL, condition);
    run_inside(in, &branch->body, &statement->body);
    run_inside(in, &branch->otherwise, &statement->otherwise);
}

// The condition may bring checks and loops with it, so it is computed by statements: once before
// the loop, and again at the end of each round.
static void run_while(Interpreter *in, const Syntax *statement) {
    Ctx *ctx = in->ctx;
    Block *outer = in->place.block;
    Expr *goes_on = new_variable(ctx, "goes_on", TYPE_BOOL, 1);
    add_statement(ctx, outer, STMT_ASSIGN, goes_on, condition_of(in, statement->condition));
    Stmt *loop = add_statement(ctx, outer, STMT_WHILE, NULL, goes_on);
    run_inside(in, &loop->body, &statement->body);
    in->place.block = &loop->body;
    add_statement(ctx, in->place.block, STMT_ASSIGN, goes_on,
                  condition_of(in, statement->condition));
    in->place.block = outer;
}

bool run_kernel_statement(Interpreter *in, const Syntax *statement) {
    if (statement->kind == SYNTAX_VARIABLE) {
        Value initial = value_of(in, statement->right);
        Value variable = variable_for(in, statement->text, initial);
        set_variable(in, variable, initial);
        bind_name(in, in->scope, statement->text, variable)->is_variable = true;
    } else if (statement->kind == SYNTAX_FOR && statement->left->kind == SYNTAX_IN) {
        Syntax *binder = statement->left;
        run_loops(in, (Syntaxes){&binder, 1, 1}, &statement->body, false);
    } else if (statement->kind == SYNTAX_KERNEL) {
        run_loops(in, statement->items, &statement->body, true);
    } else if (statement->kind == SYNTAX_WHILE) {
        run_while(in, statement);
    } else {
        return false;
    }
    return true;
}

void run_kernel(Interpreter *in, const Syntax *kernel) {
    if (in_scalar_code(in))
        reject(in, "a kernel cannot stand in a function that scalar code calls");
    Block statements = {0};
    in->place.block = &statements;
    run_loops(in, kernel->items, &kernel->body, true);
    in->place.block = NULL;
    add_kernel(in->graph, statements);
}
