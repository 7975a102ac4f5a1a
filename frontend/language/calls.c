// Calls ops, functions and types.
#include "frontend/language/interpreter.h"

#include "frontend/strings/strings.h"

#include <string.h>

void add_argument(Interpreter *in, Arguments *arguments, const char *name, Value value) {
    PUSH(in->ctx, arguments->names, name);
    PUSH(in->ctx, arguments->values, value);
}

void expect_positional(Interpreter *in, const char *callee, const Arguments *arguments, int least,
                       int most) {
    FOR_EACH (const char, name, arguments->names)
        if (name)
            reject(in, "%s takes no argument by name", callee);
    int count = arguments->values.count;
    if (count < least || count > most)
        reject(in, "%s takes %s%d arguments, not %d", callee,
               least == most ? "" : (count < least ? "at least " : "at most "),
               count < least ? least : most, count);
}

Value call_value(Interpreter *in, Value callee, const Arguments *arguments) {
    if (callee.kind == VALUE_TYPE) {
        if (arguments->values.count != 1 || arguments->names.items[0])
            reject(in, "a cast takes one argument, by position");
        return apply_cast(in, arguments->values.items[0], callee.type);
    }
    if (callee.kind != VALUE_FUNCTION)
        reject_value(in, "a function", callee);
    descend(in);
    Value result = callee.function->run(in, callee.function, arguments);
    in->depth--;
    return result;
}

const Origin *new_origin(Interpreter *in, const char *name, const char *op) {
    if (in->graph->origins.count == MAX_NODES)
        fail(in->ctx, "the model has more than %d nodes", MAX_NODES);
    Origin *origin = NEW(in->ctx, Origin);
    *origin = (Origin){name, op, .index = in->graph->origins.count};
    PUSH(in->ctx, in->graph->origins, origin);
    return origin;
}

static Value run_op(Interpreter *in, const Callable *self, const Arguments *arguments);

// ONNX Runtime computes f16 in f32, and does not round between nodes. Models rely on that, so an
// ONNX op that gives only the type of its first input takes and gives unrounded numbers. Casts,
// comparisons and the like see what is stored.
static F16Form f16_form_of(const Callable *callee) {
    const Schema *schema = callee->run == run_op ? callee->subject : NULL;
    if (!schema || strcmp(schema->dialect, "onnx") != 0 || !schema->signature->input_count)
        return F16_ROUNDED;
    int variable = schema->signature->parameters.items[0]->variable;
    FOR_EACH (Parameter, result, schema->signature->results)
        if (variable < 0 || result->variable != variable)
            return F16_ROUNDED;
    return F16_UNROUNDED;
}

// Calls the op of one node of a model, which errors and the nodes that it adds will name.
Value call_node(Interpreter *in, Value callee, const Arguments *arguments, const char *name) {
    Text place = {.ctx = in->ctx};
    print(&place, "%s(", callee.function->name);
    enum { MOST_DESCRIBED = 16 }; // leaves room in a message for its cause
    for (int i = 0;
         i < arguments->values.count && i <= MOST_DESCRIBED && !arguments->names.items[i]; i++)
        print(&place, "%s%s", i ? ", " : "",
              i < MOST_DESCRIBED ? describe_value(in, arguments->values.items[i]) : "...");
    print(&place, ")");
    const Origin *outer = in->graph->origin;
    F16Form outer_form = in->f16_form;
    in->f16_form = f16_form_of(callee.function);
    in->node_number++;
    in->graph->origin = new_origin(in, name, callee.function->name);
    enter_place(in->ctx, text_string(&place));
    Value results = call_value(in, callee, arguments);
    leave_place(in->ctx);
    in->graph->origin = outer;
    in->f16_form = outer_form;
    return results;
}

bool is_script_node(const Interpreter *in, const Syntax *call) {
    const Script *script = in->model->script;
    if (!script || call->position.source != script->source || call->kind != SYNTAX_CALL)
        return false;
    if (call->left->kind == SYNTAX_NAME)
        return script->subject && strcmp(call->left->text, script->subject->name) == 0;
    return call->left->kind == SYNTAX_MEMBER && !in_scalar_code(in);
}

Value call_with(Interpreter *in, Value callee, const Value *values, int count) {
    Arguments arguments = {.output_count = 1};
    for (int i = 0; i < count; i++)
        add_argument(in, &arguments, NULL, values[i]);
    return call_value(in, callee, &arguments);
}

static Value run_definition(Interpreter *in, const Callable *self, const Arguments *arguments) {
    const Syntax *definition = self->subject;
    int count = definition->items.count;
    expect_positional(in, self->name, arguments, count, count);
    Scope *scope = new_scope(in, self->scope);
    scope->in_kernel = !arguments->output_count && in->scope->in_kernel; // it is a statement there
    for (int i = 0; i < count; i++)
        bind_name(in, scope, definition->items.items[i]->text,
                  scope->in_kernel ? snapshot(in, arguments->values.items[i])
                                   : arguments->values.items[i]);
    return run_body(in, &definition->body, scope, arguments->output_count);
}

Value defined_function(Interpreter *in, const Syntax *definition) {
    return function_value(
        in, (Callable){definition->text, run_definition, (void *)definition, in->scope});
}

// A call of an op, with a value for each parameter and a type for each type variable.
typedef struct {
    const Schema *schema;
    Value *values;
    Type *types;
    int output_count;
} OpCall;

static Value run_op_body(Interpreter *in, const OpCall *call) {
    const OpSignature *signature = call->schema->signature;
    Scope *scope = new_scope(in, NULL);
    for (int i = 0; i < signature->variables.count; i++)
        bind_name(in, scope, signature->variables.items[i]->name,
                  call->types[i] ? type_value(call->types[i]) : none_value());
    for (int i = 0; i < signature->parameters.count; i++)
        bind_name(in, scope, signature->parameters.items[i]->name, call->values[i]);
    const Schema *outer = in->op;
    in->op = call->schema;
    Value results = run_body(in, &call->schema->body, scope, call->output_count);
    in->op = outer;
    return convert_results(in, call->schema, results, call->types);
}

static Value run_on_scalars(Interpreter *in, const Value *scalars, void *state) {
    OpCall call = *(OpCall *)state;
    const OpParameters *parameters = &call.schema->signature->parameters;
    call.values = COPY_ARRAY(in->ctx, Value, call.values, parameters->count);
    for (int i = 0; i < parameters->count; i++) {
        if (parameters->items[i]->kind != PARAMETER_TENSOR)
            continue;
        if (parameters->items[i]->is_variadic) {
            call.values[i].items = COPY_ARRAY(in->ctx, Value, scalars, call.values[i].count);
            scalars += call.values[i].count;
        } else {
            call.values[i] = *scalars++;
        }
    }
    // Even outside a formula, a condition in the body selects a value and makes no region.
    bool was_in_formula = in->place.in_formula;
    in->place.in_formula = true;
    Value result = run_op_body(in, &call);
    in->place.in_formula = was_in_formula;
    return result;
}

static Value run_elementwise(Interpreter *in, OpCall *call) {
    const OpParameters *parameters = &call->schema->signature->parameters;
    Values operands = {0};
    for (int i = 0; i < parameters->count; i++) {
        if (parameters->items[i]->kind != PARAMETER_TENSOR)
            continue;
        if (parameters->items[i]->is_variadic)
            splice(in, &operands, call->values[i]);
        else
            PUSH(in->ctx, operands, call->values[i]);
    }
    return map_values(in, operands.items, operands.count, run_on_scalars, call);
}

static Value loosen(Interpreter *in, const Value *scalars, void *state) {
    (void)in, (void)state;
    Value value = scalars[0];
    value.is_untyped =
        value.kind == VALUE_SCALAR && (value.type == TYPE_I64 || value.type == TYPE_F64);
    return value;
}

static Value run_op(Interpreter *in, const Callable *self, const Arguments *arguments) {
    const Schema *schema = self->subject;
    OpCall call = {schema, match_arguments(in, schema, arguments),
                   NEW_ARRAY(in->ctx, Type, schema->signature->variables.count),
                   arguments->output_count};
    bool is_untyped = is_call_on_untyped(schema, call.values);
    convert_arguments(in, schema, call.values, call.types, is_untyped);
    Value result = schema->is_elementwise ? run_elementwise(in, &call) : run_op_body(in, &call);
    return is_untyped ? map_values(in, &result, 1, loosen, NULL) : result;
}

Value op_value(Interpreter *in, Schema *schema) {
    prepare_schema(schemas_context(in->schemas), schema);
    return function_value(in, (Callable){schema->full_name, run_op, schema, NULL});
}

Value find_global(Interpreter *in, const char *name) {
    Value *known = map_get_name(&in->globals, name);
    if (known)
        return *known;
    Value found = find_type(name) ? type_value(find_type(name)) : find_builtin(in, name);
    if (found.kind == VALUE_NONE)
        found = find_string_builtin(in, name);
    Schema *schema = found.kind == VALUE_NONE ? find_schema(in->schemas, "core", name, 0) : NULL;
    if (schema)
        found = op_value(in, schema);
    map_put_name(in->ctx, &in->globals, name, COPY_ARRAY(in->ctx, Value, &found, 1));
    return found;
}
