// Fits the arguments of a call, and then its results, to an op's signature.
#include "frontend/language/interpreter.h"

#include <string.h>

static int find_parameter(Interpreter *in, const Schema *schema, const char *name) {
    const OpParameters *parameters = &schema->signature->parameters;
    for (int i = 0; i < parameters->count; i++)
        if (strcmp(parameters->items[i]->name, name) == 0)
            return i;
    reject(in, "%s has no attribute '%s'", schema->full_name, name);
}

static void match_positions(Interpreter *in, const Schema *schema, const Arguments *arguments,
                            Value *values) {
    const OpSignature *signature = schema->signature;
    int most = arguments->is_node ? signature->input_count : signature->parameters.count, next = 0;
    Values rest = {0};
    for (int i = 0; i < arguments->values.count; i++) {
        Value value = arguments->values.items[i];
        if (arguments->names.items[i] || (next == most && value.kind == VALUE_NONE))
            continue;
        if (next == most)
            reject(in, "%s takes at most %d inputs", schema->full_name, most);
        if (signature->parameters.items[next]->is_variadic) {
            splice(in, &rest, value);
            values[next] = gathered(VALUE_LIST, rest);
        } else {
            values[next++] = value;
        }
    }
}

static Value missing_value(Interpreter *in, const Schema *schema, const Parameter *parameter) {
    if (parameter->is_variadic)
        return gathered(VALUE_LIST, (Values){0});
    if (!parameter->fallback && !parameter->is_optional && parameter->kind != PARAMETER_ANY)
        reject(in, "%s needs '%s'", schema->full_name, parameter->name);
    Scope *outer = in->scope;
    in->scope = new_scope(in, NULL);
    Value value = parameter->fallback ? value_of(in, parameter->fallback) : none_value();
    in->scope = outer;
    return value;
}

Value *match_arguments(Interpreter *in, const Schema *schema, const Arguments *arguments) {
    const OpParameters *parameters = &schema->signature->parameters;
    Value *values = NEW_ARRAY(in->ctx, Value, parameters->count);
    match_positions(in, schema, arguments, values);
    for (int i = 0; i < arguments->values.count; i++) {
        const char *name = arguments->names.items[i];
        if (!name)
            continue;
        int place = find_parameter(in, schema, name);
        if (values[place].kind != VALUE_NONE)
            reject(in, "%s is given '%s' twice", schema->full_name, name);
        values[place] = arguments->values.items[i];
        if (parameters->items[place]->is_variadic)
            values[place] = as_list(in, values[place]);
    }
    for (int i = 0; i < parameters->count; i++)
        if (values[i].kind == VALUE_NONE)
            values[i] = missing_value(in, schema, parameters->items[i]);
    return values;
}

// The type of a tensor or a typed scalar, or of the first one in a list.
static Type firm_type(Value value) {
    if (value.kind == VALUE_TENSOR || (value.kind == VALUE_SCALAR && !value.is_untyped))
        return value.type;
    if (value.kind == VALUE_STRING)
        return TYPE_STRING;
    for (int i = 0; value.kind == VALUE_LIST && i < value.count; i++)
        if (firm_type(value.items[i]))
            return firm_type(value.items[i]);
    return TYPE_NONE;
}

static bool has_float(Value value) {
    for (int i = 0; value.kind == VALUE_LIST && i < value.count; i++)
        if (has_float(value.items[i]))
            return true;
    return value.type == TYPE_F64;
}

bool is_call_on_untyped(const Schema *schema, const Value *values) {
    const OpParameters *parameters = &schema->signature->parameters;
    for (int i = 0; i < parameters->count; i++)
        if (parameters->items[i]->kind == PARAMETER_TENSOR && firm_type(values[i]))
            return false;
    return schema->is_elementwise;
}

typedef struct {
    const Schema *schema;
    const Parameter *parameter;
} SchemaParameter;

static _Noreturn void reject_argument(Interpreter *in, SchemaParameter slot, const char *expected,
                                      Value found) {
    reject(in, "%s of %s must be %s, but is %s",
           slot.parameter->name ? slot.parameter->name : "a result", slot.schema->full_name,
           expected, describe_value(in, found));
}

static const char *describe_types(Ctx *ctx, TypeSet types) {
    Text text = {.ctx = ctx};
    for (int type = TYPE_BOOL; type < TYPE_COUNT; type++)
        if (types & (1U << type))
            print(&text, "%s%s", text.length ? ", " : "one of ", type_name((Type)type));
    return text_string(&text);
}

static Type type_for_untyped(TypeSet allowed, bool needs_float, bool is_exact) {
    Type order[] = {needs_float ? TYPE_NONE : TYPE_I64, is_exact ? TYPE_F64 : TYPE_NONE, TYPE_F32,
                    TYPE_I32};
    for (int i = 0; i < COUNT(order); i++)
        if (allowed & (1U << order[i]))
            return order[i];
    return needs_float ? TYPE_F32 : TYPE_I64;
}

static Type bind_variable(Interpreter *in, const Schema *schema, int variable, const Value *values,
                          bool is_exact) {
    const OpParameters *parameters = &schema->signature->parameters;
    TypeSet allowed = schema->signature->variables.items[variable]->allowed;
    bool is_given = false, needs_float = false;
    for (int i = 0; i < parameters->count; i++) {
        const Parameter *parameter = parameters->items[i];
        if (parameter->variable != variable)
            continue;
        Type type = firm_type(values[i]);
        if (type && !(allowed & (1U << type)))
            reject_argument(in, (SchemaParameter){schema, parameter},
                            describe_types(in->ctx, allowed), values[i]);
        if (type)
            return type;
        is_given |= values[i].kind != VALUE_NONE;
        needs_float |= has_float(values[i]);
    }
    return is_given ? type_for_untyped(allowed, needs_float, is_exact) : TYPE_NONE;
}

static Value convert_tensor(Interpreter *in, SchemaParameter slot, Value value, Type type) {
    bool is_elementwise = slot.schema->is_elementwise;
    if (value.kind == VALUE_STRING && type == TYPE_STRING)
        return as_tensor(in, value, type);
    if (value.kind == VALUE_LIST && is_elementwise) {
        Values items = {0};
        for (int i = 0; i < value.count; i++)
            PUSH(in->ctx, items, convert_tensor(in, slot, value.items[i], type));
        return gathered(VALUE_LIST, items);
    }
    if (value.kind != VALUE_TENSOR && value.kind != VALUE_SCALAR && value.kind != VALUE_LIST)
        reject_argument(in, slot, "a tensor", value);
    if (value.kind == VALUE_LIST || (!is_elementwise && !in_scalar_code(in)))
        value = as_tensor(in, value, type);
    if (value.is_untyped)
        return type ? adopt_type(in, value, type) : value;
    if (type && value.type != type)
        reject_argument(in, slot, type_name(type), value);
    return value;
}

static Value convert_number(Interpreter *in, SchemaParameter slot, Value value, const char *name) {
    ParameterKind kind = slot.parameter->kind;
    if (value.kind == VALUE_TENSOR &&
        is_integer(product(in->ctx, value.node->shape, rank_of(value)), 1))
        return convert_number(in, slot, as_scalar(in, value), value.node->name);
    if (value.kind == VALUE_LIST && value.count == 1)
        return convert_number(in, slot, value.items[0], name);
    bool wants_integer = kind == PARAMETER_INT || kind == PARAMETER_INTS;
    if (value.kind != VALUE_SCALAR || value.imaginary)
        reject_argument(in, slot, "one number", value);
    if (wants_integer && is_float_type(value.type))
        reject_argument(in, slot, "an integer", value);
    Type type = wants_integer ? TYPE_I64 : (kind == PARAMETER_BOOL ? TYPE_BOOL : TYPE_F64);
    Expr *expr = cast(in->ctx, type, number_of(in, value));
    if (in_scalar_code(in))
        expr = with_known_elements(in, expr);
    else
        expr = wants_integer ? as_symbolic(in, expr, name) : settle_at_compile_time(in, expr);
    Value converted = type == TYPE_BOOL ? typed(expr) : untyped(expr);
    converted.has_wrapped = value.has_wrapped;
    return converted;
}

static Value convert_numbers(Interpreter *in, SchemaParameter slot, Value value) {
    const char *name = value.kind == VALUE_TENSOR ? value.node->name : NULL;
    Value list = value.kind == VALUE_TENSOR ? tensor_elements(in, value) : as_list(in, value);
    Value *items = NEW_ARRAY(in->ctx, Value, list.count);
    for (int i = 0; i < list.count; i++)
        items[i] =
            convert_number(in, slot, list.items[i],
                           name && list.count > 1 ? sequence_item_name(in->ctx, name, i) : name);
    list.items = items;
    return list;
}

static Value run_as_graph(Interpreter *in, const Callable *self, const Arguments *arguments) {
    Arguments spliced = {.output_count = arguments->output_count};
    Value flat = spread_results(in, gathered(VALUE_RESULTS, arguments->values));
    for (int i = 0; i < flat.count; i++)
        add_argument(in, &spliced, NULL, flat.items[i]);
    Value inner = {.kind = VALUE_FUNCTION, .function = self->subject};
    return spread_results(in, call_value(in, inner, &spliced));
}

static Value expect_kind(Interpreter *in, SchemaParameter slot, Value value, ValueKind kind) {
    if (value.kind != kind)
        reject_argument(in, slot, format_string(in->ctx, "a %s", kind_name(kind)), value);
    return value;
}

static Value convert_argument(Interpreter *in, SchemaParameter slot, Value value,
                              const Type *types) {
    const Parameter *parameter = slot.parameter;
    switch (value.kind == VALUE_NONE ? PARAMETER_ANY : parameter->kind) {
    case PARAMETER_TENSOR:
        return convert_tensor(in, slot, value,
                              parameter->variable < 0 ? parameter->type
                                                      : types[parameter->variable]);
    case PARAMETER_INT:
    case PARAMETER_FLOAT:
    case PARAMETER_BOOL:
        return convert_number(in, slot, value, NULL);
    case PARAMETER_INTS:
    case PARAMETER_FLOATS:
        return convert_numbers(in, slot, value);
    case PARAMETER_STR:
        return expect_kind(in, slot, value, VALUE_STRING);
    case PARAMETER_STRS:
        value = as_list(in, value);
        for (int i = 0; i < value.count; i++)
            expect_kind(in, slot, value.items[i], VALUE_STRING);
        return value;
    case PARAMETER_TYPE:
        if (value.kind == VALUE_STRING && find_type(value.string))
            return type_value(find_type(value.string));
        return expect_kind(in, slot, value, VALUE_TYPE);
    case PARAMETER_SEQUENCE:
        return expect_kind(in, slot, value, VALUE_SEQUENCE);
    case PARAMETER_GRAPH:
        expect_kind(in, slot, value, VALUE_FUNCTION);
        return function_value(
            in, (Callable){parameter->name, run_as_graph, (void *)value.function, NULL});
    default:
        return value;
    }
}

typedef Value (*Converter)(Interpreter *in, SchemaParameter slot, Value value, const Type *types);

static Value convert_slot(Interpreter *in, Converter convert, SchemaParameter slot, Value value,
                          const Type *types) {
    if (!slot.parameter->is_variadic)
        return convert(in, slot, value, types);
    value = spread_results(in, value);
    Values items = {0};
    for (int i = 0; i < value.count; i++)
        PUSH(in->ctx, items, convert(in, slot, value.items[i], types));
    return gathered(VALUE_LIST, items);
}

void convert_arguments(Interpreter *in, const Schema *schema, Value *values, Type *types,
                       bool is_untyped) {
    const OpSignature *signature = schema->signature;
    for (int i = 0; i < signature->variables.count; i++)
        types[i] = bind_variable(in, schema, i, values, is_untyped);
    for (int i = 0; i < signature->parameters.count; i++)
        values[i] = convert_slot(in, convert_argument,
                                 (SchemaParameter){schema, signature->parameters.items[i]},
                                 values[i], types);
}

static Value convert_result(Interpreter *in, SchemaParameter slot, Value value, const Type *types) {
    const Parameter *result = slot.parameter;
    Type type = result->variable < 0 ? result->type : types[result->variable];
    if (result->kind != PARAMETER_TENSOR || value.kind == VALUE_NONE)
        return value;
    if (value.kind == VALUE_LIST)
        value = as_tensor(in, value, type);
    if (value.kind != VALUE_TENSOR && value.kind != VALUE_SCALAR)
        reject_argument(in, slot, "a tensor", value);
    if (!type || value.is_untyped)
        return type ? adopt_type(in, value, type) : value;
    if (value.type != type && value.type != arithmetic_type(type))
        reject_argument(in, slot, type_name(type), value);
    return value.type == type ? value : apply_cast(in, value, type);
}

Value convert_results(Interpreter *in, const Schema *schema, Value results, const Type *types) {
    const OpParameters *declared = &schema->signature->results;
    if (declared->count == 1)
        return convert_slot(in, convert_result, (SchemaParameter){schema, declared->items[0]},
                            declared->items[0]->is_variadic ? results : first_result(results),
                            types);
    bool may_unpack = declared->items[0]->kind == PARAMETER_TENSOR && results.kind == VALUE_LIST;
    if (results.kind != VALUE_RESULTS && !may_unpack)
        return convert_slot(in, convert_result, (SchemaParameter){schema, declared->items[0]},
                            results, types);
    Values converted = {0};
    for (int i = 0; i < declared->count && i < results.count; i++) {
        Value value = results.items[i];
        if (declared->items[i]->is_variadic && i == declared->count - 1)
            value = (Value){
                .kind = VALUE_RESULTS, .items = results.items + i, .count = results.count - i};
        PUSH(in->ctx, converted,
             convert_slot(in, convert_result, (SchemaParameter){schema, declared->items[i]}, value,
                          types));
    }
    return gathered(VALUE_RESULTS, converted);
}
