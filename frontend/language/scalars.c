// Arithmetic on scalars: untyped numbers, storage types and complex pairs, in terms of `Expr`.
#include "frontend/language/interpreter.h"

Value as_scalar(Interpreter *in, Value value) {
    if (value.kind == VALUE_TENSOR && has_static_shape(value.node) &&
        is_integer(product(in->ctx, value.node->shape, rank_of(value)), 1))
        return tensor_elements(in, value).items[0];
    if (value.kind != VALUE_SCALAR)
        reject_value(in, "a number", value);
    return value;
}

static bool is_storage_type(Type type) {
    return !is_machine_type(type) && !is_complex_type(type);
}

// Runs an op of schemas/core/formats.yaml.
static Expr *convert_format(Interpreter *in, const char *name, Expr *expr, Type type) {
    Value arguments[] = {typed(expr), type_value(type)};
    return as_scalar(in, call_with(in, find_global(in, name), arguments, 2)).expr;
}

static Expr *encode(Interpreter *in, Expr *real, Type type) {
    Expr *bits = convert_format(in, "encode", real, type);
    if (type != TYPE_F16 || real->type != TYPE_F32 || is_constant(bits))
        return bits;
    Expr *rounded = convert_format(in, "decode", bits, type);
    map_put(in->ctx, &in->f16_numbers[F16_ROUNDED], bits, rounded);
    map_put(in->ctx, &in->f16_numbers[F16_UNROUNDED], bits,
            in->f16_form == F16_UNROUNDED ? real : rounded);
    return bits;
}

// NULL unless it is the bits of an f16 that need not be decoded.
static Expr *kept_number(Interpreter *in, Value scalar, F16Form form) {
    bool is_f16 = scalar.is_encoded && scalar.type == TYPE_F16;
    return is_f16 ? map_get(&in->f16_numbers[form], scalar.expr) : NULL;
}

static Expr *number_in_form(Interpreter *in, Value scalar, F16Form form) {
    if (kept_number(in, scalar, form))
        return kept_number(in, scalar, form);
    return scalar.is_encoded ? convert_format(in, "decode", scalar.expr, scalar.type) : scalar.expr;
}

Expr *number_of(Interpreter *in, Value scalar) {
    if (scalar.imaginary || scalar.type == TYPE_STRING)
        reject(in, "expected a real number, but found a %s", type_name(scalar.type));
    return number_in_form(in, scalar, in->f16_form);
}

Expr *bits_of(Interpreter *in, Value scalar) {
    if (scalar.is_encoded || !is_storage_type(scalar.type))
        return scalar.expr;
    return encode(in, scalar.expr, scalar.type);
}

Value from_bits(Type type, Expr *bits) {
    return (Value){
        .kind = VALUE_SCALAR, .type = type, .is_encoded = is_storage_type(type), .expr = bits};
}

Expr *as_index(Interpreter *in, Value value) {
    value = as_scalar(in, value);
    if (!is_integer_type(value.type) && value.type != TYPE_BOOL)
        reject_value(in, "an integer", value);
    return cast(in->ctx, TYPE_I64, number_of(in, value));
}

Expr *truth_of(Interpreter *in, Value value) {
    if (value.kind != VALUE_SCALAR && value.kind != VALUE_TENSOR)
        reject_value(in, "a condition", value);
    return cast_scalar(in, as_scalar(in, value), TYPE_BOOL).expr;
}

static Value make_complex(Type type, Expr *real, Expr *imaginary) {
    return (Value){.kind = VALUE_SCALAR, .type = type, .expr = real, .imaginary = imaginary};
}

// It is the 0 of its type, with which ops pad and fill.
static Value empty_string(Interpreter *in, Value zero) {
    if (!zero.is_untyped || !is_integer(zero.expr, 0))
        reject_value(in, "a string", zero);
    return from_bits(TYPE_STRING, number(in->ctx, TYPE_U64, 0));
}

Value cast_scalar(Interpreter *in, Value scalar, Type type) {
    Ctx *ctx = in->ctx;
    if (scalar.is_encoded && scalar.type == type)
        return scalar;
    if (type == TYPE_STRING)
        return empty_string(in, scalar);
    Expr *real = scalar.imaginary ? scalar.expr : number_of(in, scalar);
    Type part = arithmetic_type(type);
    if (is_complex_type(type))
        return make_complex(type, cast(ctx, part, real),
                            scalar.imaginary ? cast(ctx, part, scalar.imaginary)
                                             : number(ctx, part, 0));
    if (is_storage_type(type))
        return from_bits(type, encode(in, real, type));
    if (scalar.imaginary && type == TYPE_BOOL)
        return typed(binary(ctx, OP_OR, cast(ctx, type, real), cast(ctx, type, scalar.imaginary)));
    return typed(cast(ctx, type, real));
}

Value adopt_type(Interpreter *in, Value scalar, Type type) {
    bool takes_floats = is_float_type(type) || is_complex_type(type);
    if (!scalar.is_untyped && scalar.type == type)
        return scalar;
    if (!scalar.is_untyped || (scalar.type == TYPE_F64 && !takes_floats))
        reject(in, "expected %s, but found %s; cast it", type_name(type),
               scalar.is_untyped ? "a float" : type_name(scalar.type));
    if (!is_storage_type(type) || type == TYPE_STRING)
        return cast_scalar(in, scalar, type);
    Value adopted = typed(cast(in->ctx, arithmetic_type(type), scalar.expr));
    adopted.type = type;
    return adopted;
}

Value with_stored_type(Interpreter *in, Value scalar) {
    if (!scalar.is_untyped)
        return scalar;
    return adopt_type(in, scalar, scalar.type == TYPE_F64 ? TYPE_F32 : TYPE_I64);
}

static bool fits(const Expr *expr, Type type) {
    Range range = type_range(arithmetic_type(type));
    return type == TYPE_U64 || (range.lo <= expr->range.lo && expr->range.hi <= range.hi);
}

// Beside a number that is not 0 or 1, a bool is an integer.
static void widen_bool(Interpreter *in, Value *value, const Value *other) {
    if (value->type == TYPE_BOOL && other->is_untyped &&
        (other->type == TYPE_F64 || !fits(other->expr, TYPE_BOOL)))
        *value = untyped(as_index(in, *value));
}

void unify_types(Interpreter *in, const char *operation, Value *a, Value *b) {
    widen_bool(in, a, b);
    widen_bool(in, b, a);
    if (a->is_untyped && b->is_untyped) {
        Type type = a->type == b->type ? a->type : TYPE_F64;
        *a = untyped(cast(in->ctx, type, a->expr));
        *b = untyped(cast(in->ctx, type, b->expr));
    } else if (a->is_untyped) {
        *a = adopt_type(in, *a, b->type);
    } else if (b->is_untyped) {
        *b = adopt_type(in, *b, a->type);
    } else if (a->type != b->type) {
        reject(in, "the operands of '%s' are %s and %s, but must have one type", operation,
               type_name(a->type), type_name(b->type));
    }
}

Value with_number(Value model, Expr *number) {
    model.is_encoded = false;
    model.expr = number;
    return model;
}

static bool is_comparison(Operator operation) {
    return operation >= OPERATOR_EQUAL && operation <= OPERATOR_AT_LEAST;
}

// An untyped number that the other operand's type cannot hold must not wrap before it is compared.
static void keep_order(Interpreter *in, Operator operation, Value *loose, Value *other) {
    Ctx *ctx = in->ctx;
    if (!loose->is_untyped || other->is_untyped || !is_integer_type(other->type) ||
        (loose->type == TYPE_I64 && fits(loose->expr, other->type)))
        return;
    if (is_comparison(operation)) {
        *other = untyped(cast(ctx, loose->type, number_of(in, *other)));
    } else if (loose->type == TYPE_I64 &&
               (operation == OPERATOR_MIN || operation == OPERATOR_MAX)) {
        Range range = type_range(arithmetic_type(other->type));
        loose->expr =
            maximum(ctx, minimum(ctx, loose->expr, integer(ctx, range.hi)), integer(ctx, range.lo));
    }
}

static Expr *compare(Ctx *ctx, Operator operation, Expr *a, Expr *b) {
    if (operation == OPERATOR_EQUAL || operation == OPERATOR_UNEQUAL)
        return binary(ctx, operation == OPERATOR_EQUAL ? OP_EQ : OP_NE, a, b);
    if (a->type == TYPE_BOOL)
        return compare(ctx, operation, cast(ctx, TYPE_U8, a), cast(ctx, TYPE_U8, b));
    if (operation == OPERATOR_LESS || operation == OPERATOR_AT_MOST)
        return binary(ctx, operation == OPERATOR_LESS ? OP_LT : OP_LE, a, b);
    return binary(ctx, operation == OPERATOR_GREATER ? OP_LT : OP_LE, b, a);
}

// With the sign of the divisor.
static Expr *float_modulo(Ctx *ctx, Expr *a, Expr *b) {
    Expr *rest = binary(ctx, OP_REM, a, b), *zero = number(ctx, a->type, 0);
    Expr *signs_differ = binary(ctx, OP_XOR, less(ctx, rest, zero), less(ctx, b, zero));
    return choose(ctx, binary(ctx, OP_AND, binary(ctx, OP_NE, rest, zero), signs_differ),
                  add(ctx, rest, b), rest);
}

static Expr *calculate(Interpreter *in, Operator operation, Expr *a, Expr *b) {
    static const Op plain[OPERATOR_NONE] = {
        [OPERATOR_OR] = OP_OR,           [OPERATOR_AND] = OP_AND,
        [OPERATOR_BIT_OR] = OP_OR,       [OPERATOR_BIT_XOR] = OP_XOR,
        [OPERATOR_BIT_AND] = OP_AND,     [OPERATOR_SHIFT_LEFT] = OP_SHL,
        [OPERATOR_SHIFT_RIGHT] = OP_SHR, [OPERATOR_ADD] = OP_ADD,
        [OPERATOR_SUBTRACT] = OP_SUB,    [OPERATOR_MULTIPLY] = OP_MUL,
        [OPERATOR_DIVIDE] = OP_DIV,      [OPERATOR_FLOOR_DIVIDE] = OP_FLOORDIV,
        [OPERATOR_MODULO] = OP_MOD,      [OPERATOR_REMAINDER] = OP_REM};
    Ctx *ctx = in->ctx;
    bool is_float = is_float_type(a->type), is_bool = a->type == TYPE_BOOL;
    if (operation == OPERATOR_MIN)
        return is_bool ? binary(ctx, OP_AND, a, b) : minimum(ctx, a, b);
    if (operation == OPERATOR_MAX)
        return is_bool ? binary(ctx, OP_OR, a, b) : maximum(ctx, a, b);
    if (is_float && operation < OPERATOR_ADD)
        reject(in, "'%s' does not take floats", operator_text(operation));
    if (is_float && operation == OPERATOR_FLOOR_DIVIDE)
        return unary(ctx, OP_FLOOR, binary(ctx, OP_DIV, a, b));
    if (is_float && operation == OPERATOR_MODULO)
        return float_modulo(ctx, a, b);
    return binary(ctx, plain[operation], a, b);
}

static Value complex_binary(Interpreter *in, Operator operation, Value x, Value y) {
    Ctx *ctx = in->ctx;
    Expr *a = x.expr, *b = x.imaginary, *c = y.expr, *d = y.imaginary;
    if (operation == OPERATOR_EQUAL || operation == OPERATOR_UNEQUAL)
        return typed(binary(ctx, operation == OPERATOR_EQUAL ? OP_AND : OP_OR,
                            compare(ctx, operation, a, c), compare(ctx, operation, b, d)));
    if (operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT)
        return make_complex(x.type, calculate(in, operation, a, c), calculate(in, operation, b, d));
    if (operation == OPERATOR_MULTIPLY)
        return make_complex(x.type, subtract(ctx, multiply(ctx, a, c), multiply(ctx, b, d)),
                            add(ctx, multiply(ctx, a, d), multiply(ctx, b, c)));
    if (operation != OPERATOR_DIVIDE)
        reject(in, "'%s' does not take complex numbers", operator_text(operation));
    // The divisor is scaled first, so that its square cannot overflow.
    Expr *scale = maximum(ctx, unary(ctx, OP_ABS, c), unary(ctx, OP_ABS, d));
    Expr *p = binary(ctx, OP_DIV, c, scale), *q = binary(ctx, OP_DIV, d, scale);
    Expr *norm = add(ctx, multiply(ctx, c, p), multiply(ctx, d, q));
    Value top =
        complex_binary(in, OPERATOR_MULTIPLY, x, make_complex(x.type, p, unary(ctx, OP_NEG, q)));
    return make_complex(x.type, binary(ctx, OP_DIV, top.expr, norm),
                        binary(ctx, OP_DIV, top.imaginary, norm));
}

static Value counted(Interpreter *in, Value value) {
    return value.type == TYPE_BOOL ? untyped(as_index(in, value)) : value;
}

static bool wraps(Operator operation, Value a, Value b) {
    if (!a.is_untyped || a.type != TYPE_I64 || !is_constant(a.expr) || !is_constant(b.expr))
        return false;
    int64_t x = a.expr->value.i, y = b.expr->value.i, result;
    return (operation == OPERATOR_ADD && __builtin_add_overflow(x, y, &result)) ||
           (operation == OPERATOR_SUBTRACT && __builtin_sub_overflow(x, y, &result)) ||
           (operation == OPERATOR_MULTIPLY && __builtin_mul_overflow(x, y, &result));
}

Value scalar_binary(Interpreter *in, Operator operation, Value a, Value b) {
    a = as_scalar(in, a);
    b = as_scalar(in, b);
    bool has_wrapped = a.has_wrapped || b.has_wrapped;
    if (operation == OPERATOR_AND || operation == OPERATOR_OR)
        return typed(calculate(in, operation, truth_of(in, a), truth_of(in, b)));
    bool is_shift = operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT;
    if (operation >= OPERATOR_SHIFT_LEFT && operation != OPERATOR_MIN &&
        operation != OPERATOR_MAX) {
        a = counted(in, a);
        b = counted(in, b);
    }
    if (is_shift && !a.is_untyped && is_integer_type(a.type) && is_integer_type(b.type))
        b = cast_scalar(in, b, a.type);
    if (operation == OPERATOR_DIVIDE && a.is_untyped && b.is_untyped)
        a = untyped(cast(in->ctx, TYPE_F64, a.expr));
    keep_order(in, operation, &a, &b);
    keep_order(in, operation, &b, &a);
    unify_types(in, operator_text(operation), &a, &b);
    if (a.imaginary)
        return complex_binary(in, operation, a, b);
    Expr *left = number_of(in, a), *right = number_of(in, b);
    if (is_comparison(operation))
        return typed(compare(in->ctx, operation, left, right));
    a.has_wrapped = has_wrapped || wraps(operation, a, b);
    return with_number(a, calculate(in, operation, left, right));
}

Value scalar_unary(Interpreter *in, Operator operation, Value a) {
    Ctx *ctx = in->ctx;
    a = as_scalar(in, a);
    if (operation == OPERATOR_NOT)
        return typed(unary(ctx, OP_NOT, truth_of(in, a)));
    if (operation == OPERATOR_INVERT && is_float_type(arithmetic_type(a.type)))
        reject(in, "'~' does not take floats");
    if (operation == OPERATOR_INVERT)
        return with_number(a, unary(ctx, OP_NOT, number_of(in, a)));
    if (a.imaginary)
        return make_complex(a.type, unary(ctx, OP_NEG, a.expr), unary(ctx, OP_NEG, a.imaginary));
    a = counted(in, a);
    return with_number(a, unary(ctx, OP_NEG, number_of(in, a)));
}

static bool has_free_bits(Value scalar) {
    return scalar.is_encoded || is_constant(scalar.expr);
}

Value scalar_select(Interpreter *in, Expr *condition, Value then, Value otherwise) {
    Ctx *ctx = in->ctx;
    then = as_scalar(in, then);
    otherwise = as_scalar(in, otherwise);
    bool has_wrapped =
        is_constant(condition) && (is_true(condition) ? then : otherwise).has_wrapped;
    unify_types(in, "if", &then, &otherwise);
    then.has_wrapped = has_wrapped;
    if (then.imaginary)
        return make_complex(then.type, choose(ctx, condition, then.expr, otherwise.expr),
                            choose(ctx, condition, then.imaginary, otherwise.imaginary));
    if ((then.is_encoded || otherwise.is_encoded) && has_free_bits(then) &&
        has_free_bits(otherwise)) {
        Expr *bits = bits_of(in, then);
        bits = choose(ctx, condition, bits, bits_of(in, otherwise));
        for (F16Form form = 0; form < F16_FORMS && !is_constant(bits); form++) {
            if (!kept_number(in, then, form) && !kept_number(in, otherwise, form))
                continue;
            Expr *first = number_in_form(in, then, form);
            map_put(ctx, &in->f16_numbers[form], bits,
                    choose(ctx, condition, first, number_in_form(in, otherwise, form)));
        }
        return from_bits(then.type, bits);
    }
    Expr *first = number_of(in, then);
    return with_number(then, choose(ctx, condition, first, number_of(in, otherwise)));
}
