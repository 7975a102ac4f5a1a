// Reading the elements of tensors, and defining tensors by a rule for each element.
#include "frontend/language/interpreter.h"

#include "frontend/strings/strings.h"

#include <inttypes.h>

int rank_of(Value tensor) {
    return tensor.node->rank - is_complex_type(tensor.type);
}

// Its capacity is its count, so a push copies it.
Exprs shape_of(Value tensor) {
    return (Exprs){tensor.node->shape, rank_of(tensor), rank_of(tensor)};
}

Exprs as_indices(Interpreter *in, Value value) {
    Value list = as_list(in, value);
    Exprs indices = {0};
    for (int i = 0; i < list.count; i++)
        PUSH(in->ctx, indices, as_index(in, list.items[i]));
    return indices;
}

Exprs as_shape(Interpreter *in, Value value) {
    Value list = as_list(in, value);
    Exprs shape = as_indices(in, list);
    for (int axis = 0; axis < shape.count; axis++) {
        if (list.items[axis].has_wrapped)
            REQUIRE(in, boolean(in->ctx, false), "a size does not fit in 64 bits");
        shape.items[axis] = as_size(in, shape.items[axis]);
    }
    return shape;
}

// An empty axis does not count, so that no product of a tensor's fixed sizes can wrap.
void check_element_count(Interpreter *in, Exprs shape) {
    int64_t room = MAX_TENSOR_BYTES;
    FOR_EACH (Expr, size, shape)
        room /= is_constant(size) && size->value.i > 0 ? size->value.i : 1;
    if (!room)
        fail(in->ctx, "the shape %s is past the limit of %" PRId64 " elements",
             describe_shape(in->ctx, shape), MAX_TENSOR_BYTES);
}

// In floats, since a product of sizes that wraps could pass for a small one.
Expr *has_fewer_elements(Ctx *ctx, Exprs shape, double limit) {
    Expr *count = number(ctx, TYPE_F64, 1);
    FOR_EACH (Expr, size, shape)
        count = multiply(ctx, count, cast(ctx, TYPE_F64, size));
    return less(ctx, count, number(ctx, TYPE_F64, limit));
}

void check_shape(Interpreter *in, Exprs shape) {
    if (shape.count >= MAX_RANK)
        fail(in->ctx, "a tensor must have fewer than %d axes", MAX_RANK);
    check_element_count(in, shape);
    if (!in->graph->can_reserve || count_at_bounds(shape.items, shape.count) < 0x1p56 ||
        !product(in->ctx, shape.items, shape.count)->needs_data)
        return;
    Expr *fits = has_fewer_elements(in->ctx, shape, (double)MAX_TENSOR_BYTES);
    add_requirement(in->graph, fits, "a size that comes from the data is too large for memory");
}

static Exprs one_index_per_axis(Interpreter *in, Value tensor, Value indices) {
    if (tensor.kind != VALUE_TENSOR)
        reject_value(in, "a tensor", tensor);
    Exprs exprs = as_indices(in, indices);
    if (exprs.count != rank_of(tensor))
        reject(in, "%s takes %d indices, not %d", describe_value(in, tensor), rank_of(tensor),
               exprs.count);
    return exprs;
}

Expr *is_within(Ctx *ctx, Expr *index, Expr *size) {
    return binary(ctx, OP_AND, binary(ctx, OP_LE, integer(ctx, 0), index), less(ctx, index, size));
}

Exprs checked_indices(Interpreter *in, Value tensor, Value indices) {
    Exprs exprs = one_index_per_axis(in, tensor, indices);
    for (int axis = 0; axis < exprs.count; axis++) {
        Expr *index = exprs.items[axis], *size = tensor.node->shape[axis];
        Expr *inside = is_within(in->ctx, index, size);
        if (is_true(inside))
            continue;
        REQUIRE(in, inside, "an index is out of range for axis %d of %s", axis,
                describe_value(in, tensor));
        exprs.items[axis] = clamp_index(in->ctx, index, size);
    }
    return exprs;
}

Value element_at(Interpreter *in, Value tensor, Expr *const *indices) {
    Ctx *ctx = in->ctx;
    Node *node = tensor.node;
    if (most_elements(node) == 0) // so the element is never used
        return adopt_type(in, integer_value(in, 0), tensor.type);
    if (node->kind == NODE_BUFFER && !in->place.block)
        map_put(ctx, &in->finished, node, node);
    for (F16Form form = 0; form < F16_FORMS; form++) {
        Node *numbers = map_get(&in->f16_nodes[form], node);
        Expr *bits = numbers ? load(ctx, node, indices) : NULL;
        if (bits && !is_constant(bits)) // a constant is shared by all that have its value
            map_put(ctx, &in->f16_numbers[form], bits, load(ctx, numbers, indices));
    }
    if (!is_complex_type(tensor.type))
        return from_bits(tensor.type, load(ctx, node, indices));
    Expr *parts[MAX_RANK + 1];
    for (int axis = 0; axis < node->rank - 1; axis++)
        parts[axis] = indices[axis];
    parts[node->rank - 1] = integer(ctx, 0);
    Value element = from_bits(tensor.type, load(ctx, node, parts));
    parts[node->rank - 1] = integer(ctx, 1);
    element.imaginary = load(ctx, node, parts);
    return element;
}

Value element_or(Interpreter *in, Value tensor, Value indices, Value outside) {
    Exprs exprs = one_index_per_axis(in, tensor, indices);
    Expr *inside = boolean(in->ctx, true);
    for (int axis = 0; axis < exprs.count; axis++) {
        Expr *size = tensor.node->shape[axis];
        inside = binary(in->ctx, OP_AND, inside, is_within(in->ctx, exprs.items[axis], size));
        exprs.items[axis] = clamp_index(in->ctx, exprs.items[axis], size);
    }
    Value element = element_at(in, tensor, exprs.items);
    return outside.kind == VALUE_NONE ? element : scalar_select(in, inside, element, outside);
}

// A tensor that is defined inside scalar code is computed once, outside it.
void check_independent(Interpreter *in, Expr *body, const Exprs *axes) {
    Exprs found = {0};
    collect(in->ctx, body, OP_VAR, &found);
    FOR_EACH (Expr, variable, found) {
        bool is_allowed = variable->var->kind == VAR_SYMBOL;
        FOR_EACH (Expr, axis, *axes)
            is_allowed |= axis == variable;
        if (!is_allowed)
            reject(in, "a tensor cannot depend on an outer index, or on a kernel's variable");
    }
}

static void keep_f16_numbers(Interpreter *in, Node *node, Exprs axes, Expr *bits) {
    Expr *rounded = map_get(&in->f16_numbers[F16_ROUNDED], bits);
    Expr *unrounded = map_get(&in->f16_numbers[F16_UNROUNDED], bits);
    if (!rounded || map_get(&in->f16_nodes[F16_ROUNDED], node))
        return;
    Node *numbers = add_compute(in->graph, axes.count, axes.items, rounded);
    map_put(in->ctx, &in->f16_nodes[F16_ROUNDED], node, numbers);
    if (unrounded != rounded)
        numbers = add_compute(in->graph, axes.count, axes.items, unrounded);
    map_put(in->ctx, &in->f16_nodes[F16_UNROUNDED], node, numbers);
}

static Value store_elements(Interpreter *in, Exprs axes, Value element, bool is_nested) {
    Ctx *ctx = in->ctx;
    element = with_stored_type(in, as_scalar(in, element));
    Expr *body = bits_of(in, element);
    if (element.imaginary) {
        Expr *part = new_index(ctx, "part", integer(ctx, 2));
        axes.capacity = axes.count;
        PUSH(ctx, axes, part);
        body = choose(ctx, less(ctx, part, integer(ctx, 1)), body, element.imaginary);
    }
    if (is_nested)
        check_independent(in, body, &axes);
    Node *node = add_compute(in->graph, axes.count, axes.items, body);
    if (element.type == TYPE_F16)
        keep_f16_numbers(in, node, axes, body);
    return tensor_value(element.type, node);
}

Exprs push_indices(Interpreter *in, Exprs extents) {
    Exprs indices = {0};
    check_shape(in, extents);
    FOR_EACH (Expr, extent, extents) {
        Expr *index = new_index(in->ctx, "i", extent);
        PUSH(in->ctx, indices, index);
        PUSH(in->ctx, in->place.indices, index);
    }
    return indices;
}

Value define_tensor(Interpreter *in, Exprs shape, ElementRule rule, void *state) {
    ScalarPlace outer = in->place;
    bool is_nested = in_scalar_code(in);
    in->place = (ScalarPlace){.in_formula = true, .axis_count = shape.count, .guard = outer.guard};
    if (is_nested)
        in->place.guard = boolean(in->ctx, true);
    Exprs axes = push_indices(in, shape);
    Value result = rule(in, &axes, state);
    if (result.kind == VALUE_RESULTS) {
        Value *tensors = NEW_ARRAY(in->ctx, Value, result.count);
        for (int i = 0; i < result.count; i++)
            tensors[i] = store_elements(in, axes, result.items[i], is_nested);
        result.items = tensors;
    } else {
        result = store_elements(in, axes, result, is_nested);
    }
    in->place = outer;
    return result;
}

static Type common_type(Interpreter *in, Value list, Type preferred) {
    Type type = TYPE_I64;
    for (int i = 0; i < list.count; i++) {
        Value item = as_scalar(in, list.items[i]);
        if (!item.is_untyped)
            return item.type;
        type = item.type == TYPE_F64 ? TYPE_F32 : type;
    }
    return preferred ? preferred : type;
}

// A balanced tree, so that a long list makes no deep expression.
Value select_item(Interpreter *in, const Value *items, int first, int count, Expr *position) {
    if (count == 1)
        return items[first];
    int half = count / 2;
    Value low = select_item(in, items, first, half, position);
    return scalar_select(in, less(in->ctx, position, integer(in->ctx, first + half)), low,
                         select_item(in, items, first + half, count - half, position));
}

static Value listed_element(Interpreter *in, const Exprs *indices, void *state) {
    const Value *list = state;
    return select_item(in, list->items, 0, list->count, indices->count ? indices->items[0] : NULL);
}

Value as_tensor(Interpreter *in, Value value, Type type) {
    if (value.kind == VALUE_TENSOR)
        return value;
    bool is_empty = value.kind == VALUE_LIST && !value.count;
    Value strings = is_empty && type != TYPE_STRING ? none_value() : listed_strings(in, value);
    if (strings.kind != VALUE_NONE)
        return strings;
    if (value.kind != VALUE_SCALAR && value.kind != VALUE_LIST)
        reject_value(in, "a tensor", value);
    Value list = as_list(in, value);
    type = common_type(in, list, type);
    int64_t count = list.count, parts = 1 + is_complex_type(type);
    void *data = allocate(in->ctx, (size_t)count, (size_t)type_size(type));
    Value *items = NEW_ARRAY(in->ctx, Value, count);
    bool is_known = true;
    for (int i = 0; i < count; i++) {
        items[i] = adopt_type(in, as_scalar(in, list.items[i]), type);
        Expr *bits[] = {bits_of(in, items[i]), items[i].imaginary};
        for (int part = 0; part < parts; part++) {
            is_known &= is_constant(bits[part]);
            write_element(storage_type(type), data, i * parts + part, bits[part]->value);
        }
    }
    int rank = value.kind == VALUE_LIST;
    if (is_known && type == TYPE_STRING) // these are handles, and no block
        return tensor_value(type, add_const(in->graph, TYPE_U64, rank, &count, data));
    if (is_known)
        return array_value(in, &(Array){type, rank, &count, data});
    Expr *size = integer(in->ctx, count);
    list.items = items;
    return define_tensor(in, (Exprs){&size, rank, rank}, listed_element, &list);
}

Value tensor_elements(Interpreter *in, Value tensor) {
    int64_t count =
        constant_integer(in, untyped(product(in->ctx, tensor.node->shape, rank_of(tensor))));
    spend_steps(in, count);
    Values elements = {0};
    for (int64_t i = 0; i < count; i++) {
        Exprs indices = unravel_offset(in->ctx, integer(in->ctx, i), shape_of(tensor));
        PUSH(in->ctx, elements, element_at(in, tensor, indices.items));
    }
    return gathered(VALUE_LIST, elements);
}

Value buffer_value(Interpreter *in, Type type, Exprs shape) {
    check_shape(in, shape);
    shape.capacity = shape.count;
    if (is_complex_type(type))
        PUSH(in->ctx, shape, integer(in->ctx, 2));
    return tensor_value(type, add_buffer(in->graph, storage_type(type), shape.count, shape.items));
}
