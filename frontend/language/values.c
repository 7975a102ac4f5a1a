// Values and scopes: making them, taking them apart, and describing them in messages.
#include "frontend/language/interpreter.h"

#include "frontend/strings/strings.h"
#include "ir/base/embedded.h"
#include "ir/print/print.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_ITEMS_DESCRIBED = 12 };

// The source of a built-in schema would tell a user nothing.
static bool is_built_in(const char *path) {
    for (const EmbeddedFile *file = schema_files; file->path; file++)
        if (file->path == path)
            return true;
    return false;
}

void reject(Interpreter *in, const char *format, ...) {
    char cause[MESSAGE_SIZE / 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const SourceExcerpt *source = in->position.source;
    bool is_generated = in->graph->written_at && source == in->model->script->source;
    if (!source || is_built_in(source->path) || is_generated)
        fail(in->ctx, "%s", cause);
    fail_at(in->ctx, in->position, cause);
}

void reject_value(Interpreter *in, const char *expected, Value found) {
    reject(in, "expected %s, but found the %s %s", expected,
           found.kind == VALUE_NONE ? "value" : kind_name(found.kind), describe_value(in, found));
}

Value none_value(void) {
    return (Value){.kind = VALUE_NONE};
}

Value typed(Expr *expr) {
    return (Value){.kind = VALUE_SCALAR, .type = expr->type, .expr = expr};
}

Value untyped(Expr *expr) {
    return (Value){.kind = VALUE_SCALAR, .type = expr->type, .is_untyped = true, .expr = expr};
}

Value integer_value(Interpreter *in, int64_t number) {
    return untyped(integer(in->ctx, number));
}

Value bool_value(Interpreter *in, bool truth) {
    return typed(boolean(in->ctx, truth));
}

Value string_value(const char *string) {
    return (Value){.kind = VALUE_STRING, .string = string};
}

Value type_value(Type type) {
    return (Value){.kind = VALUE_TYPE, .type = type};
}

Value tensor_value(Type type, Node *node) {
    return (Value){.kind = VALUE_TENSOR, .type = type, .node = node};
}

Value function_value(Interpreter *in, Callable callable) {
    return (Value){.kind = VALUE_FUNCTION, .function = COPY_ARRAY(in->ctx, Callable, &callable, 1)};
}

Value array_value(Interpreter *in, const Array *array) {
    if (array->type == TYPE_STRING)
        return constant_strings(in, array);
    int64_t *shape = NEW_ARRAY(in->ctx, int64_t, array->rank + 1);
    for (int axis = 0; axis < array->rank; axis++)
        shape[axis] = array->shape[axis];
    shape[array->rank] = 2;
    int rank = array->rank + is_complex_type(array->type);
    return tensor_value(array->type,
                        add_const(in->graph, storage_type(array->type), rank, shape, array->data));
}

Value gathered(ValueKind kind, Values items) {
    return (Value){.kind = kind, .items = items.items, .count = items.count};
}

Value list_of_exprs(Interpreter *in, Expr *const *exprs, int count) {
    Value *items = NEW_ARRAY(in->ctx, Value, count);
    for (int i = 0; i < count; i++)
        items[i] = untyped(exprs[i]);
    return (Value){.kind = VALUE_LIST, .items = items, .count = count};
}

void splice(Interpreter *in, Values *list, Value value) {
    if (value.kind != VALUE_LIST) {
        PUSH(in->ctx, *list, value);
        return;
    }
    spend_steps(in, value.count);
    for (int i = 0; i < value.count; i++)
        PUSH(in->ctx, *list, value.items[i]);
}

Value as_list(Interpreter *in, Value value) {
    if (value.kind == VALUE_LIST)
        return value;
    return (Value){.kind = VALUE_LIST, .items = COPY_ARRAY(in->ctx, Value, &value, 1), .count = 1};
}

Value first_result(Value value) {
    if (value.kind != VALUE_RESULTS)
        return value;
    return value.count ? value.items[0] : none_value();
}

Value spread_results(Interpreter *in, Value results) {
    if (results.kind != VALUE_RESULTS)
        return as_list(in, results);
    Values flat = {0};
    for (int i = 0; i < results.count; i++)
        splice(in, &flat, results.items[i]);
    return gathered(VALUE_LIST, flat);
}

const char *expect_string(Interpreter *in, Value value) {
    if (value.kind != VALUE_STRING)
        reject_value(in, "a string", value);
    return value.string;
}

Type expect_type(Interpreter *in, Value value) {
    if (value.kind != VALUE_TYPE)
        reject_value(in, "a type", value);
    return value.type;
}

const char *kind_name(ValueKind kind) {
    static const char *const names[] = {"none",   "scalar",   "string",   "type",    "list",
                                        "tensor", "sequence", "function", "results", "conflict"};
    return names[kind];
}

static const char *describe_items(Interpreter *in, Value list) {
    Text text = {.ctx = in->ctx};
    for (int i = 0; i < list.count && i < MOST_ITEMS_DESCRIBED; i++)
        print(&text, "%s%s", i ? ", " : "", describe_value(in, list.items[i]));
    return format_string(in->ctx, "[%s%s]", text_string(&text),
                         list.count > MOST_ITEMS_DESCRIBED ? ", ..." : "");
}

const char *describe_value(Interpreter *in, Value value) {
    switch (value.kind) {
    case VALUE_NONE:
        return "none";
    case VALUE_SCALAR:
        if (value.is_encoded || value.imaginary || (value.expr->uses & ~(unsigned)USES_SYMBOL))
            return format_string(in->ctx, "<%s>", type_name(value.type));
        return describe_expr(in->ctx, value.expr);
    case VALUE_STRING:
        return quote_string(in->ctx, value.string);
    case VALUE_CONFLICT:
        return "no one value";
    case VALUE_TYPE:
        return type_name(value.type);
    case VALUE_TENSOR:
        return describe_tensor(in->ctx, value.type, rank_of(value), value.node->shape);
    case VALUE_FUNCTION:
        return value.function->name;
    default:
        return value.is_packed ? "a sequence of run-time length" : describe_items(in, value);
    }
}

Scope *new_scope(Interpreter *in, Scope *outer) {
    Scope *scope = NEW(in->ctx, Scope);
    scope->outer = outer;
    return scope;
}

Scope *enter_scope(Interpreter *in) {
    in->scope = new_scope(in, in->scope);
    in->scope->in_kernel = in->scope->outer && in->scope->outer->in_kernel;
    return in->scope;
}

NamedValue *find_binding(const Scope *scope, const char *name) {
    NamedValue *binding = NULL;
    for (; scope && !binding; scope = scope->outer)
        binding = map_get_name(&scope->by_name, name);
    return binding;
}

NamedValue *bind_name(Interpreter *in, Scope *scope, const char *name, Value value) {
    NamedValue *binding = map_get_name(&scope->by_name, name);
    if (!binding) {
        binding = NEW(in->ctx, NamedValue);
        map_put_name(in->ctx, &scope->by_name, name, binding);
        PUSH(in->ctx, scope->bindings, binding);
    }
    *binding = (NamedValue){.name = name, .value = value};
    return binding;
}
