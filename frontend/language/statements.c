// Runs statements at compile time: assignments, checks, and the control flow that can be decided.
#include "frontend/language/interpreter.h"

static void assign(Interpreter *in, const Syntax *target, Value value) {
    if (target->kind == SYNTAX_SUBSCRIPT) {
        Value subject = value_of(in, target->left);
        if (in->scope->in_kernel && subject.kind == VALUE_TENSOR) {
            store_element(in, subject, subscripts_of(in, &target->items), value);
            return;
        }
        value = with_items_replaced(in, subject, subscripts_of(in, &target->items), value);
        target = target->left;
    }
    if (in->scope->in_kernel)
        assign_in_kernel(in, target->text, value);
    else
        bind_name(in, in->scope, target->text, value);
}

void assign_results(Interpreter *in, const Syntaxes *targets, Value results) {
    if (targets->count == 1) {
        assign(in, targets->items[0], first_result(results));
        return;
    }
    if (results.kind == VALUE_RESULTS && results.count < targets->count)
        results = spread_results(in, results);
    if (results.kind == VALUE_LIST ? results.count != targets->count
                                   : results.kind != VALUE_RESULTS)
        reject(in, "%d names cannot take %s", targets->count, describe_value(in, results));
    if (in->scope->in_kernel)
        results = snapshot(in, results);
    for (int i = 0; i < targets->count; i++)
        assign(in, targets->items[i], results.items[i]);
}

Value results_of_all(Interpreter *in, const Syntaxes *items, int output_count) {
    if (items->count == 1)
        return results_of(in, items->items[0], output_count);
    Values results = {0};
    FOR_EACH (Syntax, item, *items)
        PUSH(in->ctx, results, value_of(in, item));
    return gathered(VALUE_RESULTS, results);
}

static void run_assignment(Interpreter *in, const Syntax *statement) {
    const Syntax *first = statement->targets.items[0];
    bool defines_rank_0 = first->kind == SYNTAX_SUBSCRIPT && !first->items.count &&
                          statement->targets.count == 1 && !in->scope->in_kernel;
    if (defines_rank_0) {
        bind_name(in, in->scope, first->left->text,
                  evaluate_definition(in, (Syntaxes){0}, statement->items.items[0]));
        return;
    }
    Value results = results_of_all(in, &statement->items, statement->targets.count);
    bool is_one_tensor =
        results.kind == VALUE_LIST && results.count == 1 && results.items[0].kind != VALUE_SCALAR;
    if (is_one_tensor && is_script_node(in, statement->items.items[0]))
        results = results.items[0]; // as for a node of any other model, with one variadic output
    assign_results(in, &statement->targets, results);
}

static Value check_element(Interpreter *in, const Value *scalars, void *state) {
    const Syntax *check = state;
    Expr *left = unproved(in, truth_of(in, scalars[0]));
    if (left) {
        Text message = {.ctx = in->ctx};
        FOR_EACH (Syntax, item, check->items) {
            Value part = value_of(in, item);
            print(&message, "%s",
                  part.kind == VALUE_STRING ? part.string : describe_value(in, part));
        }
        add_unproved(in, left, text_string(&message));
    }
    return bool_value(in, true);
}

// The statements that remain when a block ends, up to the loop or function around it.
typedef struct Rest {
    const Syntaxes *block;
    int next;
    const struct Rest *outer;
    bool ends_function; // so a run-time branch that returns can run all that remains
} Rest;

// What a run of statements gives: `result` is set if it returned.
typedef struct {
    bool has_returned;
    Value result;
} Outcome;

static Outcome run_block(Interpreter *in, Rest rest);

typedef struct {
    const Syntax *statement;
    const Rest *rest;
} Fork;

static const Syntaxes *branch_of(const Syntax *statement, int branch) {
    return branch == 0 ? &statement->body : &statement->otherwise;
}

static Value run_to_return(Interpreter *in, int branch, const void *state) {
    const Fork *fork = state;
    Rest start = {branch_of(fork->statement, branch), 0, fork->rest, true};
    for (const Rest *rest = &start; rest; rest = rest->outer) {
        Outcome outcome = run_block(in, *rest);
        if (outcome.has_returned)
            return outcome.result;
    }
    if (in->output_count)
        reject(in, "this body can end without a return");
    return none_value();
}

static Value run_branch(Interpreter *in, int branch, const void *state) {
    run_statements(in, branch_of(state, branch));
    return none_value();
}

static Outcome run_if(Interpreter *in, const Syntax *statement, const Rest *rest) {
    Expr *condition = condition_of(in, statement->condition);
    if (is_constant(condition))
        return run_block(
            in, (Rest){branch_of(statement, is_false(condition)), 0, rest, rest->ends_function});
    if (in->scope->in_kernel)
        run_kernel_if(in, statement, condition);
    else if (!statement->may_return)
        run_branches(in, condition, run_branch, statement);
    else if (rest->ends_function)
        return (Outcome){true,
                         run_branches(in, condition, run_to_return, &(Fork){statement, rest})};
    else
        fail_unknown(in, "a loop can return only on a condition known at compile time", condition);
    return (Outcome){0};
}

static Outcome run_for(Interpreter *in, const Syntax *statement) {
    Value items = items_of_binder(in, statement->left);
    Outcome outcome = {0};
    for (int i = 0; i < items.count && !outcome.has_returned; i++) {
        bind_name(in, in->scope, statement->left->text,
                  in->scope->in_kernel ? snapshot(in, items.items[i]) : items.items[i]);
        outcome = run_block(in, (Rest){.block = &statement->body});
    }
    return outcome;
}

static Outcome run_while(Interpreter *in, const Syntax *statement) {
    Outcome outcome = {0};
    while (!outcome.has_returned &&
           constant_integer(in, typed(condition_of(in, statement->condition))))
        outcome = run_block(in, (Rest){.block = &statement->body});
    return outcome;
}

static void run_plain(Interpreter *in, const Syntax *statement) {
    switch (statement->kind) {
    case SYNTAX_ASSIGN:
        run_assignment(in, statement);
        break;
    case SYNTAX_UPDATE: {
        Value old = value_of(in, statement->left);
        Value change = value_of(in, statement->right);
        assign(in, statement->left, apply_binary(in, statement->operation, old, change));
        break;
    }
    case SYNTAX_DEFINE:
        bind_name(in, in->scope, statement->text,
                  evaluate_definition(in, statement->items, statement->right));
        break;
    case SYNTAX_FUNCTION:
        bind_name(in, in->scope, statement->text, defined_function(in, statement));
        break;
    case SYNTAX_CHECK: {
        Value condition = value_of(in, statement->condition);
        map_values(in, &condition, 1, check_element, (void *)statement);
        break;
    }
    case SYNTAX_PERFORM:
        results_of(in, statement->left, 0);
        break;
    case SYNTAX_KERNEL:
        run_kernel(in, statement);
        break;
    case SYNTAX_LOOP:
        run_loop(in, statement);
        break;
    case SYNTAX_VARIABLE:
        reject(in, "'var' belongs in a kernel");
    case SYNTAX_YIELD:
        reject(in, "'yield' must be the last statement of a loop");
    default:
        break;
    }
}

static Outcome run_block(Interpreter *in, Rest rest) {
    Outcome outcome = {0};
    Position outer = in->position;
    descend(in);
    while (rest.next < rest.block->count && !outcome.has_returned) {
        const Syntax *statement = rest.block->items[rest.next++];
        in->position = statement->position;
        if (in->scope->in_kernel && run_kernel_statement(in, statement))
            continue;
        if (statement->kind == SYNTAX_RETURN)
            outcome = (Outcome){true, results_of_all(in, &statement->items, in->output_count)};
        else if (statement->kind == SYNTAX_IF)
            outcome = run_if(in, statement, &rest);
        else if (statement->kind == SYNTAX_FOR)
            outcome = run_for(in, statement);
        else if (statement->kind == SYNTAX_WHILE)
            outcome = run_while(in, statement);
        else
            run_plain(in, statement);
    }
    in->depth--;
    in->position = outer;
    return outcome;
}

void run_statements(Interpreter *in, const Syntaxes *statements) {
    if (run_block(in, (Rest){.block = statements}).has_returned)
        reject(in, "'return' cannot stand here");
}

Value run_body(Interpreter *in, const Syntaxes *body, Scope *scope, int output_count) {
    Scope *outer_scope = in->scope;
    int outer_count = in->output_count;
    in->scope = scope;
    in->output_count = output_count;
    Outcome outcome = run_block(in, (Rest){.block = body, .ends_function = true});
    if (!outcome.has_returned && output_count) {
        in->position = body->count ? body->items[body->count - 1]->position : in->position;
        reject(in, "this body ends without a return");
    }
    in->scope = outer_scope;
    in->output_count = outer_count;
    return outcome.result;
}
