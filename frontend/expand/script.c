// Runs a graph in text as the script that it is.
#include "frontend/expand/expansion.h"

#include "frontend/expand/unknown_ops.h"

// A line works on the results of the ops that it calls, so its origin goes after theirs.
static void move_origin_last(Graph *graph, int index) {
    Origin **origins = graph->origins.items, *line = origins[index];
    for (; index + 1 < graph->origins.count; index++)
        (origins[index] = origins[index + 1])->index = index;
    (origins[index] = line)->index = index;
}

// A value belongs to the op of this line that made it, or else to the line.
static void note_script_value(Interpreter *in, const char *name, Value value, int first) {
    const Origin *origin = in->graph->origin;
    if (value.kind == VALUE_TENSOR && value.node->origins.count &&
        value.node->origins.items[0]->index >= first)
        origin = value.node->origins.items[0];
    note_value(in, name, value, origin);
}

static void run_script_statement(Interpreter *in, Syntax *statement) {
    const Syntax *target = statement->targets.count ? statement->targets.items[0] : statement;
    const char *line = format_string(in->ctx, "line %d", statement->position.line);
    in->value_name = target->text ? target->text : "size";
    int first = in->graph->origins.count;
    in->graph->origin = new_origin(in, target->text ? target->text : "", line);
    Budget outer = begin_budget(in, 0);
    enter_place(in->ctx, in->graph->written_at ? in->graph->written_at : line);
    run_statements(in, &(Syntaxes){&statement, 1, 1});
    leave_place(in->ctx);
    end_budget(in, outer);
    move_origin_last(in->graph, first);
    if (statement->kind == SYNTAX_DEFINE)
        note_script_value(in, statement->text, value_of_name(in, statement->text), first);
    FOR_EACH (Syntax, name, statement->targets)
        if (name->kind == SYNTAX_NAME)
            note_script_value(in, name->text, find_binding(in->scope, name->text)->value, first);
}

static void find_unknown_calls(Interpreter *in, UnknownOps *unknown, const Syntax *syntax) {
    if (!syntax)
        return;
    const Syntax *callee = syntax->left;
    if (syntax->kind == SYNTAX_CALL && calls_an_op(callee)) {
        const char *dialect = callee->left->text;
        int version = (int)callee->number.i;
        check_node_count(in->ctx, (size_t)++in->budgets_left);
        if (!find_schema(in->schemas, dialect, callee->text, version))
            note_unknown(unknown, describe_missing_op(in->schemas, dialect, callee->text, version),
                         format_string(in->ctx, "line %d", callee->position.line));
    }
    descend(in);
    find_unknown_calls(in, unknown, syntax->condition);
    find_unknown_calls(in, unknown, syntax->left);
    find_unknown_calls(in, unknown, syntax->right);
    const Syntaxes lists[] = {syntax->items, syntax->body, syntax->otherwise};
    for (int i = 0; i < COUNT(lists); i++)
        for (int j = 0; j < lists[i].count; j++)
            find_unknown_calls(in, unknown, lists[i].items[j]);
    in->depth--;
}

void check_script(Interpreter *in) {
    UnknownOps unknown = {.ctx = in->ctx};
    FOR_EACH (Syntax, statement, in->model->script->statements) {
        Budget outer = begin_budget(in, 0);
        find_unknown_calls(in, &unknown, statement);
        end_budget(in, outer);
    }
    refuse_unknown_ops(&unknown);
}

void expand_script(Interpreter *in, Scope *scope) {
    const Script *script = in->model->script;
    check_script(in);
    scope->outer = new_scope(in, NULL);
    bind_model_inputs(in, scope, scope->outer);
    bind_script_functions(in, scope->outer);
    if (script->subject)
        bind_name(in, scope->outer, script->subject->name, op_value(in, script->subject));
    in->scope = scope;
    FOR_EACH (Syntax, statement, script->statements)
        run_script_statement(in, statement);
    in->graph->origin = NULL;
}
