// Operators, members and subscripts, on every kind of value.
#include "frontend/language/interpreter.h"

#include "frontend/strings/strings.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

enum { CHARACTERS_PER_STEP = 16 };

static Value binary_rule(Interpreter *in, const Value *scalars, void *state) {
    Operator operation = *(Operator *)state;
    Value a = scalars[0], b = scalars[1];
    bool is_equality = operation == OPERATOR_EQUAL || operation == OPERATOR_UNEQUAL;
    bool are_strings = a.kind == VALUE_STRING && b.kind == VALUE_STRING;
    if (are_strings)
        spend_steps(in, (int64_t)((strlen(a.string) + strlen(b.string)) / CHARACTERS_PER_STEP));
    if (are_strings && operation == OPERATOR_ADD)
        return string_value(format_string(in->ctx, "%s%s", a.string, b.string));
    if (are_strings && operation >= OPERATOR_EQUAL && operation <= OPERATOR_AT_LEAST)
        return scalar_binary(in, operation, integer_value(in, strcmp(a.string, b.string)),
                             integer_value(in, 0));
    if (a.kind == VALUE_TYPE && b.kind == VALUE_TYPE && is_equality)
        return bool_value(in, (a.type == b.type) == (operation == OPERATOR_EQUAL));
    if (a.kind != b.kind && is_equality)
        return bool_value(in, operation == OPERATOR_UNEQUAL);
    return scalar_binary(in, operation, a, b);
}

static Expr *are_equal(Interpreter *in, Value a, Value b) {
    if (a.kind == VALUE_NONE || b.kind == VALUE_NONE)
        return boolean(in->ctx, a.kind == b.kind);
    if (a.kind != VALUE_LIST || b.kind != VALUE_LIST)
        return truth_of(in, apply_binary(in, OPERATOR_EQUAL, a, b));
    Expr *all = boolean(in->ctx, a.count == b.count);
    spend_steps(in, a.count == b.count ? a.count : 0);
    for (int i = 0; i < a.count && !is_false(all); i++)
        all = binary(in->ctx, OP_AND, all, are_equal(in, a.items[i], b.items[i]));
    return all;
}

static Value contains(Interpreter *in, Value container, Value item) {
    if (container.kind != VALUE_LIST)
        return bool_value(in, find_item(in, container, item) >= 0);
    Expr *any = boolean(in->ctx, false);
    spend_steps(in, container.count);
    for (int i = 0; i < container.count && !is_true(any); i++)
        any = binary(in->ctx, OP_OR, any, are_equal(in, container.items[i], item));
    return typed(any);
}

int64_t find_item(Interpreter *in, Value container, Value item) {
    if (container.kind == VALUE_STRING) {
        const char *found = strstr(container.string, expect_string(in, item));
        spend_steps(in, (int64_t)(strlen(container.string) / CHARACTERS_PER_STEP));
        return found ? found - container.string : -1;
    }
    if (container.kind != VALUE_LIST)
        reject_value(in, "a list or a string", container);
    spend_steps(in, container.count);
    for (int i = 0; i < container.count; i++)
        if (constant_integer(in, typed(are_equal(in, container.items[i], item))))
            return i;
    return -1;
}

Value apply_binary(Interpreter *in, Operator operation, Value a, Value b) {
    if (operation == OPERATOR_IN)
        return contains(in, b, a);
    bool is_whole = a.kind == VALUE_NONE || b.kind == VALUE_NONE ||
                    (a.kind == VALUE_LIST && b.kind == VALUE_LIST);
    if (is_whole && operation == OPERATOR_EQUAL)
        return typed(are_equal(in, a, b));
    if (is_whole && operation == OPERATOR_UNEQUAL)
        return typed(unary(in->ctx, OP_NOT, are_equal(in, a, b)));
    bool is_equality = operation == OPERATOR_EQUAL || operation == OPERATOR_UNEQUAL;
    if (is_equality && (holds_strings(a) || holds_strings(b))) {
        Value equal = call_core(in, "equal_strings", (Value[]){a, b}, 2);
        return operation == OPERATOR_EQUAL ? equal : apply_unary(in, OPERATOR_NOT, equal);
    }
    return map_values(in, (Value[]){a, b}, 2, binary_rule, &operation);
}

static Value unary_rule(Interpreter *in, const Value *scalars, void *state) {
    return scalar_unary(in, *(Operator *)state, scalars[0]);
}

Value apply_unary(Interpreter *in, Operator operation, Value a) {
    return map_values(in, &a, 1, unary_rule, &operation);
}

static Value where_rule(Interpreter *in, const Value *scalars, void *state) {
    (void)state;
    return scalar_select(in, truth_of(in, scalars[0]), scalars[1], scalars[2]);
}

Value apply_where(Interpreter *in, Value condition, Value then, Value otherwise) {
    return map_values(in, (Value[]){condition, then, otherwise}, 3, where_rule, NULL);
}

static Value cast_rule(Interpreter *in, const Value *scalars, void *state) {
    Type type = *(Type *)state;
    bool is_text = scalars[0].kind == VALUE_STRING && type == TYPE_STRING;
    Value value = is_text ? listed_strings(in, scalars[0]) : scalars[0];
    return cast_scalar(in, as_scalar(in, value), type);
}

Value apply_cast(Interpreter *in, Value value, Type type) {
    if (value.kind == VALUE_TENSOR && value.type == type && !in_scalar_code(in))
        return value;
    return map_values(in, &value, 1, cast_rule, &type);
}

static Value part_rule(Interpreter *in, const Value *scalars, void *state) {
    Value z = as_scalar(in, scalars[0]);
    bool wants_real = *(bool *)state;
    if (z.imaginary)
        return typed(wants_real ? z.expr : z.imaginary);
    return wants_real ? z : adopt_type(in, integer_value(in, 0), z.type);
}

// What `type_size` and `type_range` do not say.
static const struct {
    int bits;
    double lowest, highest;
} formats[TYPE_COUNT] = {
    [TYPE_F32] = {32, -FLT_MAX, FLT_MAX},
    [TYPE_F64] = {64, -DBL_MAX, DBL_MAX},
    [TYPE_F16] = {16, -65504, 65504},
    [TYPE_BF16] = {16, -0x1.fep127, 0x1.fep127},
    [TYPE_F8E4M3FN] = {8, -448, 448},
    [TYPE_F8E4M3FNUZ] = {8, -240, 240},
    [TYPE_F8E5M2] = {8, -57344, 57344},
    [TYPE_F8E5M2FNUZ] = {8, -57344, 57344},
    [TYPE_F8E8M0] = {8, 0x1p-127, 0x1p127},
    [TYPE_F6E2M3] = {6, -7.5, 7.5},
    [TYPE_F6E3M2] = {6, -28, 28},
    [TYPE_F4E2M1] = {4, -6, 6},
    [TYPE_I4] = {4, -8, 7},
    [TYPE_U4] = {4, 0, 15},
    [TYPE_I2] = {2, -2, 1},
    [TYPE_U2] = {2, 0, 3},
};

static Value extreme_of(Interpreter *in, Type type, bool is_highest) {
    if (is_complex_type(type) || type == TYPE_STRING)
        reject(in, "%s has no lowest or highest value", type_name(type));
    if (type == TYPE_U64)
        return typed(constant(in->ctx, type, (Scalar){.i = is_highest ? -1 : 0}));
    if (!formats[type].bits)
        return integer_value(in, is_highest ? type_range(type).hi : type_range(type).lo);
    return untyped(number(in->ctx, is_float_type(type) ? TYPE_F64 : TYPE_I64,
                          is_highest ? formats[type].highest : formats[type].lowest));
}

static Value member_of_type(Interpreter *in, Type type, const char *name) {
    static const struct {
        const char *name;
        bool (*holds)(Type);
    } questions[] = {{"is_float", is_float_type},
                     {"is_integer", is_integer_type},
                     {"is_signed", is_signed_type},
                     {"is_complex", is_complex_type}};
    for (int i = 0; i < COUNT(questions); i++)
        if (strcmp(name, questions[i].name) == 0)
            return bool_value(in, questions[i].holds(type));
    if (strcmp(name, "bits") == 0)
        return integer_value(in, formats[type].bits ? formats[type].bits : 8 * type_size(type));
    if (strcmp(name, "lowest") == 0 || strcmp(name, "highest") == 0)
        return extreme_of(in, type, name[0] == 'h');
    if (strcmp(name, "arithmetic") == 0)
        return type_value(is_complex_type(type) || type == TYPE_STRING ? type
                                                                       : arithmetic_type(type));
    reject(in, "a type has no member '%s'", name);
}

Value member_of(Interpreter *in, Value value, const char *name) {
    if (value.kind == VALUE_TYPE)
        return member_of_type(in, value.type, name);
    if (value.kind == VALUE_SEQUENCE)
        return member_of_sequence(in, value, name);
    if (value.kind == VALUE_TENSOR || value.kind == VALUE_SCALAR) {
        Exprs shape = value.kind == VALUE_TENSOR ? shape_of(value) : (Exprs){0};
        bool wants_real = strcmp(name, "real") == 0;
        if (strcmp(name, "shape") == 0)
            return list_of_exprs(in, shape.items, shape.count);
        if (strcmp(name, "rank") == 0)
            return integer_value(in, shape.count);
        if (strcmp(name, "size") == 0)
            return untyped(product(in->ctx, shape.items, shape.count));
        if (strcmp(name, "type") == 0)
            return type_value(value.type);
        if (wants_real || strcmp(name, "imag") == 0)
            return map_values(in, &value, 1, part_rule, &wants_real);
    }
    reject(in, "the %s %s has no member '%s'", kind_name(value.kind), describe_value(in, value),
           name);
}

Value elements_of(Interpreter *in, Value value) {
    if (value.kind == VALUE_TENSOR)
        return tensor_elements(in, value);
    if (value.kind == VALUE_STRING) {
        Values characters = {0};
        spend_steps(in, (int64_t)strlen(value.string));
        for (const char *c = value.string; *c; c++)
            PUSH(in->ctx, characters, string_value(copy_string(in->ctx, c, 1)));
        return gathered(VALUE_LIST, characters);
    }
    if (value.is_packed)
        return unpack_sequence(in, value);
    if (value.kind != VALUE_SEQUENCE && value.kind != VALUE_LIST)
        reject_value(in, "a list, a sequence, a string or a tensor", value);
    value.kind = VALUE_LIST;
    return value;
}

static int list_position(Interpreter *in, Value list, Value index) {
    int64_t position = constant_integer(in, index);
    if (position < -list.count || position >= list.count)
        reject(in, "position %" PRId64 " is out of range for %s", position,
               describe_value(in, list));
    return (int)(position < 0 ? position + list.count : position);
}

static Value item_of(Interpreter *in, Value list, Value index) {
    Ctx *ctx = in->ctx;
    Expr *position = with_known_elements(in, as_index(in, index)),
         *count = integer(ctx, list.count);
    if (is_constant(position) || !list.count || list.items[0].kind != VALUE_SCALAR)
        return list.items[list_position(in, list, index)];
    position = wrap_index(in, position, count);
    return select_item(in, list.items, 0, list.count, position);
}

Expr *wrap_index(Interpreter *in, Expr *index, Expr *size) {
    Ctx *ctx = in->ctx;
    index = with_known_elements(in, index);
    Expr *wrapped = choose(ctx, less(ctx, index, integer(ctx, 0)), add(ctx, index, size), index);
    Expr *is_inside = binary(ctx, OP_AND, less_or_equal(ctx, unary(ctx, OP_NEG, size), index),
                             less(ctx, index, size));
    REQUIRE(in, is_inside, "%s%s is out of range for a size of %s",
            is_constant(index) ? "the axis or index " : "an index",
            is_constant(index) ? describe_value(in, untyped(index)) : "",
            describe_value(in, untyped(size)));
    return clamp_index(ctx, wrapped, size);
}

Value subscript_of(Interpreter *in, Value value, Value indices) {
    if (value.kind == VALUE_TENSOR)
        return element_at(in, value, checked_indices(in, value, indices).items);
    if (value.kind == VALUE_SCALAR && indices.kind == VALUE_LIST && !indices.count)
        return value;
    Value list = elements_of(in, value);
    if (indices.kind != VALUE_LIST)
        return item_of(in, list, indices);
    Values items = {0};
    for (int i = 0; i < indices.count; i++)
        PUSH(in->ctx, items, item_of(in, list, indices.items[i]));
    return gathered(VALUE_LIST, items);
}

Value with_items_replaced(Interpreter *in, Value list, Value positions, Value replacements) {
    if (list.kind != VALUE_LIST)
        reject_value(in, "a list (only a kernel stores to a buffer)", list);
    positions = as_list(in, positions);
    bool is_many = replacements.kind == VALUE_LIST;
    if (is_many && replacements.count != positions.count)
        reject(in, "%d items cannot replace %d", replacements.count, positions.count);
    spend_steps(in, list.count);
    Value *items = COPY_ARRAY(in->ctx, Value, list.items, list.count);
    for (int i = 0; i < positions.count; i++)
        items[list_position(in, list, positions.items[i])] =
            is_many ? replacements.items[i] : replacements;
    list.items = items;
    return list;
}

static int64_t slice_bound(Interpreter *in, Value bound, int count, int64_t step, bool is_end) {
    int64_t lowest = step > 0 ? 0 : -1, highest = count + lowest;
    if (bound.kind == VALUE_NONE)
        return is_end == (step > 0) ? highest : lowest;
    int64_t position = constant_integer(in, bound);
    position += position < 0 ? count : 0;
    if (position < lowest)
        return lowest;
    return position > highest ? highest : position;
}

Value slice_of(Interpreter *in, Value value, const Value bounds[3]) {
    if (value.kind == VALUE_TENSOR)
        reject_value(in, "a list or a string", value);
    Value list = elements_of(in, value);
    int64_t step = bounds[2].kind == VALUE_NONE ? 1 : constant_integer(in, bounds[2]);
    if (step == 0 || step > MAX_STEPS || step < -MAX_STEPS)
        reject(in, "a slice cannot have the step %" PRId64, step);
    int64_t start = slice_bound(in, bounds[0], list.count, step, false);
    int64_t end = slice_bound(in, bounds[1], list.count, step, true);
    Values items = {0};
    Text text = {.ctx = in->ctx};
    for (int64_t i = start; step > 0 ? i < end : i > end; i += step) {
        PUSH(in->ctx, items, list.items[i]);
        if (value.kind == VALUE_STRING)
            print_bytes(&text, list.items[i].string, 1);
    }
    spend_steps(in, items.count);
    return value.kind == VALUE_STRING ? string_value(text_string(&text))
                                      : gathered(VALUE_LIST, items);
}
