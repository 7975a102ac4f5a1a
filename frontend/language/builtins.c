// The builtin functions. docs/schemas.md describes each.
#include "frontend/language/interpreter.h"

#include <limits.h>
#include <string.h>

typedef struct Builtin Builtin;

typedef struct {
    const Builtin *builtin;
    const Value *values;
    int count;
} BuiltinCall;

struct Builtin {
    const char *name;
    int least, most; // arguments
    Value (*run)(Interpreter *in, BuiltinCall call);
    bool is_mapped; // it is written for scalars
    int variant;
};

static Value run_absolute(Interpreter *in, BuiltinCall call) {
    Value x = as_scalar(in, call.values[0]);
    if (x.imaginary)
        return typed(
            call_libm(in->ctx, find_libm_function("hypot"), (Expr *[]){x.expr, x.imaginary}));
    return x.type == TYPE_BOOL ? x : with_number(x, unary(in->ctx, OP_ABS, number_of(in, x)));
}

static Value as_float(Interpreter *in, Value value) {
    value = as_scalar(in, value);
    if (value.is_untyped)
        return untyped(cast(in->ctx, TYPE_F64, value.expr));
    if (!is_float_type(value.type))
        reject_value(in, "a float", value);
    return value;
}

static Value run_rounding(Interpreter *in, BuiltinCall call) {
    Value x = as_scalar(in, call.values[0]);
    if (is_integer_type(x.type) && call.builtin->variant != OP_SQRT)
        return x;
    x = as_float(in, x);
    return with_number(x, unary(in->ctx, (Op)call.builtin->variant, number_of(in, x)));
}

// Puts up to three floats into one type, and returns one of them as a model for the result.
static Value unify_floats(Interpreter *in, BuiltinCall call, Expr **numbers) {
    Value floats[3] = {0};
    for (int i = 0; i < call.count; i++)
        floats[i] = as_float(in, call.values[i]);
    for (int i = 1; i < call.count; i++)
        unify_types(in, call.builtin->name, &floats[0], &floats[i]);
    for (int i = 0; i < call.count; i++) {
        unify_types(in, call.builtin->name, &floats[0], &floats[i]);
        numbers[i] = number_of(in, floats[i]);
    }
    return floats[0];
}

static Value run_fma(Interpreter *in, BuiltinCall call) {
    Expr *numbers[3] = {0};
    Value model = unify_floats(in, call, numbers);
    return with_number(model, multiply_add(in->ctx, numbers[0], numbers[1], numbers[2]));
}

static Value run_libm(Interpreter *in, BuiltinCall call) {
    const char *name = expect_string(in, call.values[0]);
    const LibmFunction *function = find_libm_function(name);
    if (!function || function->arity != call.count - 1)
        reject(in, "the C library has no function '%s' of %d arguments", name, call.count - 1);
    Expr *numbers[3] = {0};
    Value model =
        unify_floats(in, (BuiltinCall){call.builtin, call.values + 1, call.count - 1}, numbers);
    return with_number(model, call_libm(in->ctx, function, numbers));
}

static Value run_complex(Interpreter *in, BuiltinCall call) {
    Expr *numbers[3] = {0};
    Type part = with_stored_type(in, unify_floats(in, call, numbers)).type;
    Value pair = {.kind = VALUE_SCALAR, .expr = numbers[0], .imaginary = numbers[1]};
    return cast_scalar(in, pair, part == TYPE_F64 ? TYPE_C128 : TYPE_C64);
}

static Value run_bitcast(Interpreter *in, BuiltinCall call) {
    static const Type words[] = {[1] = TYPE_U8, [2] = TYPE_U16, [4] = TYPE_U32, [8] = TYPE_U64};
    Value x = as_scalar(in, call.values[0]);
    Type type = expect_type(in, call.values[1]);
    if (x.imaginary || is_complex_type(type))
        reject(in, "complex numbers cannot be bitcast");
    if (x.type == TYPE_STRING || type == TYPE_STRING)
        reject(in, "strings cannot be bitcast");
    if (x.is_untyped && x.type == TYPE_I64)
        x = cast_scalar(in, x, words[type_size(type)]);
    if (type_size(x.type) != type_size(type))
        reject(in, "%s and %s differ in size", type_name(x.type), type_name(type));
    if (x.type == TYPE_BOOL || type == TYPE_BOOL)
        return from_bits(type, cast(in->ctx, storage_type(type), bits_of(in, x)));
    return from_bits(type, bitcast(in->ctx, storage_type(type), bits_of(in, x)));
}

static Value run_half(Interpreter *in, BuiltinCall call) {
    Op op = (Op)call.builtin->variant;
    Value x = adopt_type(in, as_scalar(in, call.values[0]), op == OP_TO_HALF ? TYPE_F32 : TYPE_U16);
    return typed(unary(in->ctx, op, x.expr));
}

static Value run_wrap(Interpreter *in, BuiltinCall call) {
    Expr *index = as_index(in, call.values[0]);
    return untyped(wrap_index(in, index, as_index(in, call.values[1])));
}

static Value run_remainder(Interpreter *in, BuiltinCall call) {
    return scalar_binary(in, OPERATOR_REMAINDER, call.values[0], call.values[1]);
}

static Value run_high_product(Interpreter *in, BuiltinCall call) {
    Expr *a = adopt_type(in, as_scalar(in, call.values[0]), TYPE_I32).expr;
    Expr *b = adopt_type(in, as_scalar(in, call.values[1]), TYPE_I32).expr;
    b = maximum(in->ctx, b, number(in->ctx, TYPE_I32, -INT32_MAX));
    return typed(binary(in->ctx, OP_HIGH_PRODUCT, a, b));
}

static Value run_where(Interpreter *in, BuiltinCall call) {
    return apply_where(in, call.values[0], call.values[1], call.values[2]);
}

static Value call_on_scalars(Interpreter *in, const Value *scalars, void *state) {
    const BuiltinCall *call = state;
    return call_with(in, call->values[0], scalars, call->count - 1);
}

static Value run_map(Interpreter *in, BuiltinCall call) {
    return map_values(in, call.values + 1, call.count - 1, call_on_scalars, &call);
}

// Joins several arguments, or the items of one list, with an operator.
static Value run_fold(Interpreter *in, BuiltinCall call) {
    Operator operation = (Operator)call.builtin->variant;
    bool is_logical = operation == OPERATOR_AND || operation == OPERATOR_OR;
    if (call.count == 1) {
        if (call.values[0].kind == VALUE_TENSOR)
            reject_value(in, "a list", call.values[0]);
        Value list = as_list(in, call.values[0]);
        call = (BuiltinCall){call.builtin, list.items, list.count};
    }
    if (!call.count && (operation == OPERATOR_MIN || operation == OPERATOR_MAX))
        reject(in, "an empty list has no %s", call.builtin->name);
    if (!call.count && !is_logical)
        return integer_value(in, operation == OPERATOR_MULTIPLY);
    spend_steps(in, call.count);
    Value total = is_logical ? bool_value(in, operation == OPERATOR_AND) : call.values[0];
    if (operation == OPERATOR_ADD && total.type == TYPE_BOOL)
        total = apply_binary(in, operation, total, integer_value(in, 0));
    for (int i = !is_logical; i < call.count; i++)
        total = apply_binary(in, operation, total, call.values[i]);
    return total;
}

static Value run_length(Interpreter *in, BuiltinCall call) {
    if (call.values[0].kind == VALUE_TENSOR)
        reject_value(in, "a list, a sequence or a string", call.values[0]);
    if (call.values[0].is_packed)
        return untyped(call.values[0].items[PACKED_TABLE].node->shape[0]);
    return integer_value(in, elements_of(in, call.values[0]).count);
}

static Value run_range(Interpreter *in, BuiltinCall call) {
    int64_t first = call.count > 1 ? constant_integer(in, call.values[0]) : 0;
    int64_t end = constant_integer(in, call.values[call.count - 1]);
    uint64_t count = end > first ? (uint64_t)end - (uint64_t)first : 0;
    spend_steps(in, count > INT_MAX ? INT64_MAX : (int64_t)count);
    Value *items = NEW_ARRAY(in->ctx, Value, count);
    for (int i = 0; i < (int)count; i++)
        items[i] = integer_value(in, call.builtin->variant < 0 ? first + i : call.builtin->variant);
    return (Value){.kind = VALUE_LIST, .items = items, .count = (int)count};
}

static Value run_find(Interpreter *in, BuiltinCall call) {
    return integer_value(in, find_item(in, call.values[0], call.values[1]));
}

// With no value made for each item, since a forest has millions.
static Value run_find_each(Interpreter *in, BuiltinCall call) {
    Value names = as_list(in, call.values[0]), items = as_list(in, call.values[1]);
    int64_t count = items.count;
    spend_steps(in, count * names.count);
    int32_t *positions = NEW_ARRAY(in->ctx, int32_t, count);
    for (int i = 0; i < count; i++) {
        const char *item = expect_string(in, items.items[i]);
        int at = 0;
        while (at < names.count && strcmp(expect_string(in, names.items[at]), item) != 0)
            at++;
        positions[i] = at < names.count ? at : -1;
    }
    return array_value(in, &(Array){TYPE_I32, 1, &count, positions});
}

static Value run_ravel(Interpreter *in, BuiltinCall call) {
    Exprs indices = as_indices(in, call.values[0]), shape = as_indices(in, call.values[1]);
    if (indices.count != shape.count)
        reject(in, "%d indices do not suit a shape of rank %d", indices.count, shape.count);
    return untyped(ravel_indices(in->ctx, indices, shape));
}

static Value run_unravel(Interpreter *in, BuiltinCall call) {
    Expr *offset = as_index(in, call.values[0]);
    Exprs indices = unravel_offset(in->ctx, offset, as_indices(in, call.values[1]));
    return list_of_exprs(in, indices.items, indices.count);
}

static Value run_broadcast(Interpreter *in, BuiltinCall call) {
    Exprs shape = {0};
    for (int i = 0; i < call.count; i++)
        shape = broadcast_shapes(in, shape, as_shape(in, call.values[i]));
    return list_of_exprs(in, shape.items, shape.count);
}

static Value run_reshape(Interpreter *in, BuiltinCall call) {
    Value tensor = as_tensor(in, call.values[0], TYPE_NONE);
    return reshape_tensor(in, tensor, as_shape(in, call.values[1]));
}

static Value run_expand(Interpreter *in, BuiltinCall call) {
    return expand_tensor(in, call.values[0], as_shape(in, call.values[1]));
}

static Value run_buffer(Interpreter *in, BuiltinCall call) {
    Type type = expect_type(in, call.values[0]);
    Exprs shape = as_shape(in, call.values[1]);
    if (in_scalar_code(in))
        reject(in, "a buffer must be made outside kernels and index notation");
    if (call.count < 3 || call.values[2].kind == VALUE_NONE)
        return buffer_value(in, type, shape);
    Value initial = expand_tensor(in, as_tensor(in, call.values[2], type), shape);
    if (initial.type != type)
        reject_value(in, type_name(type), initial);
    initial = conform_tensor(in, initial, shape, "the first contents of a buffer");
    Value buffer = buffer_value(in, type, shape);
    add_write(in->graph, buffer.node, 0, NULL, initial.node);
    return buffer;
}

static Value run_dim(Interpreter *in, BuiltinCall call) {
    Ctx *ctx = in->ctx;
    Expr *size = with_known_elements(in, as_index(in, call.values[0]));
    bool has_most = call.count > 2 && call.values[2].kind != VALUE_NONE;
    Expr *least = call.count > 1 ? as_index(in, call.values[1]) : integer(ctx, 0);
    Expr *most =
        has_most ? with_known_elements(in, as_index(in, call.values[2])) : integer(ctx, INT64_MAX);
    if (most->range.hi >= LEAST_UNBOUNDED)
        size = settle_at_compile_time(in, size);
    Range range = {least->range.lo, most->range.hi};
    const char *name = call.count > 3 ? expect_string(in, call.values[3]) : in->value_name;
    Expr *symbol = new_dimension(in, size, name, range);
    if (is_constant(most) || (most->uses & USES_MEMORY))
        return untyped(symbol);
    REQUIRE(in, binary(ctx, OP_LE, symbol, most), "a size is out of range");
    return untyped(minimum(ctx, symbol, most)); // so that the bound can be proved
}

static const char *join_message(Interpreter *in, const Value *parts, int count) {
    Text message = {.ctx = in->ctx};
    for (int i = 0; i < count; i++)
        print(&message, "%s",
              parts[i].kind == VALUE_STRING ? parts[i].string : describe_value(in, parts[i]));
    return text_string(&message);
}

static Value run_decide(Interpreter *in, BuiltinCall call) {
    const char *message = join_message(in, call.values + 1, call.count - 1);
    return bool_value(in, decide(in, truth_of(in, call.values[0]), message));
}

static Value run_refuse(Interpreter *in, BuiltinCall call) {
    fail(in->ctx, "%s", join_message(in, call.values, call.count));
}

static Value run_sequence(Interpreter *in, BuiltinCall call) {
    Value list = spread_results(
        in, (Value){.kind = VALUE_RESULTS, .items = call.values, .count = call.count});
    Values tensors = {0};
    for (int i = 0; i < list.count; i++)
        PUSH(in->ctx, tensors, as_tensor(in, list.items[i], TYPE_NONE));
    return gathered(VALUE_SEQUENCE, tensors);
}

static Value run_packed(Interpreter *in, BuiltinCall call) {
    Exprs least = as_shape(in, call.values[2]);
    return packed_sequence(in, call.values[0], call.values[1], least, as_shape(in, call.values[3]));
}

static Value run_append(Interpreter *in, BuiltinCall call) {
    Value head = as_tensor(in, call.values[0], TYPE_NONE);
    return append_tensor(in, head, as_tensor(in, call.values[1], head.type));
}

static Value run_with_row(Interpreter *in, BuiltinCall call) {
    Value tensor = as_tensor(in, call.values[0], TYPE_NONE);
    return with_row(in, tensor, as_index(in, call.values[1]),
                    as_tensor(in, call.values[2], tensor.type));
}

static Value run_elements(Interpreter *in, BuiltinCall call) {
    return call.values[0].kind == VALUE_SCALAR ? as_list(in, call.values[0])
                                               : elements_of(in, call.values[0]);
}

static Value run_kind(Interpreter *in, BuiltinCall call) {
    (void)in;
    return string_value(kind_name(call.values[0].kind));
}

static Value run_known(Interpreter *in, BuiltinCall call) {
    Value list = as_list(in, call.values[0]);
    bool is_known = true;
    spend_steps(in, list.count);
    for (int i = 0; i < list.count && is_known; i++)
        is_known = is_constant(with_known_elements(in, as_scalar(in, list.items[i]).expr));
    return bool_value(in, is_known);
}

static Value run_may_be_empty(Interpreter *in, BuiltinCall call) {
    Expr *size = maximum(in->ctx, as_index(in, call.values[0]), integer(in->ctx, 0));
    if (!is_constant(size))
        PUSH(in->ctx, in->sizes_that_may_be_empty, size);
    return untyped(size);
}

static const Builtin builtins[] = {
    {"abs", 1, 1, run_absolute, true, 0},
    {"sqrt", 1, 1, run_rounding, true, OP_SQRT},
    {"floor", 1, 1, run_rounding, true, OP_FLOOR},
    {"ceil", 1, 1, run_rounding, true, OP_CEIL},
    {"trunc", 1, 1, run_rounding, true, OP_TRUNC},
    {"round", 1, 1, run_rounding, true, OP_ROUND},
    {"fma", 3, 3, run_fma, true, 0},
    {"rem", 2, 2, run_remainder, true, 0},
    {"high_product", 2, 2, run_high_product, true, 0},
    {"libm", 2, 3, run_libm, true, 0},
    {"complex", 2, 2, run_complex, true, 0},
    {"bitcast", 2, 2, run_bitcast, true, 0},
    {"from_half", 1, 1, run_half, true, OP_FROM_HALF},
    {"to_half", 1, 1, run_half, true, OP_TO_HALF},
    {"wrap", 2, 2, run_wrap, true, 0},
    {"where", 3, 3, run_where, false, 0},
    {"map", 2, INT_MAX, run_map, false, 0},
    {"min", 1, INT_MAX, run_fold, false, OPERATOR_MIN},
    {"max", 1, INT_MAX, run_fold, false, OPERATOR_MAX},
    {"sum", 1, 1, run_fold, false, OPERATOR_ADD},
    {"product", 1, 1, run_fold, false, OPERATOR_MULTIPLY},
    {"any", 1, 1, run_fold, false, OPERATOR_OR},
    {"all", 1, 1, run_fold, false, OPERATOR_AND},
    {"len", 1, 1, run_length, false, 0},
    {"range", 1, 2, run_range, false, -1},
    {"zeros", 1, 1, run_range, false, 0},
    {"ones", 1, 1, run_range, false, 1},
    {"find", 2, 2, run_find, false, 0},
    {"find_each", 2, 2, run_find_each, false, 0},
    {"ravel", 2, 2, run_ravel, false, 0},
    {"unravel", 2, 2, run_unravel, false, 0},
    {"broadcast", 0, INT_MAX, run_broadcast, false, 0},
    {"reshape", 2, 2, run_reshape, false, 0},
    {"expand", 2, 2, run_expand, false, 0},
    {"buffer", 2, 3, run_buffer, false, 0},
    {"dim", 1, 4, run_dim, false, 0},
    {"may_be_empty", 1, 1, run_may_be_empty, true, 0},
    {"sequence", 0, INT_MAX, run_sequence, false, 0},
    {"packed", 4, 4, run_packed, false, 0},
    {"append", 2, 2, run_append, false, 0},
    {"with_row", 3, 3, run_with_row, false, 0},
    {"elements", 1, 1, run_elements, false, 0},
    {"kind", 1, 1, run_kind, false, 0},
    {"decide", 2, INT_MAX, run_decide, false, 0},
    {"refuse", 1, INT_MAX, run_refuse, false, 0},
    {"known", 1, 1, run_known, false, 0},
};

static Value run_on_scalars(Interpreter *in, const Value *scalars, void *state) {
    BuiltinCall call = *(BuiltinCall *)state;
    call.values = scalars;
    return call.builtin->run(in, call);
}

static Value run_builtin(Interpreter *in, const Callable *self, const Arguments *arguments) {
    BuiltinCall call = {self->subject, arguments->values.items, arguments->values.count};
    expect_positional(in, self->name, arguments, call.builtin->least, call.builtin->most);
    if (call.builtin->is_mapped)
        return map_values(in, call.values, call.count, run_on_scalars, &call);
    return call.builtin->run(in, call);
}

Value find_builtin(Interpreter *in, const char *name) {
    for (int i = 0; i < COUNT(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return function_value(in, (Callable){name, run_builtin, (void *)&builtins[i], NULL});
    return none_value();
}
