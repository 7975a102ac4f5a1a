// Broadcasting, which lifts a rule for scalars to lists and tensors, and the views built on it.
#include "frontend/language/interpreter.h"

#include "ir/print/print.h"

const char *describe_shape(Ctx *ctx, Exprs shape) {
    Text text = {.ctx = ctx};
    FOR_EACH (Expr, size, shape)
        print(&text, "%s%s", text.length ? ", " : "", describe_expr(ctx, size));
    return format_string(ctx, "[%s]", text_string(&text));
}

static Expr *is_one(Ctx *ctx, Expr *size) {
    return binary(ctx, OP_EQ, size, integer(ctx, 1));
}

static Expr *broadcast_size(Ctx *ctx, Expr *a, Expr *b) {
    if (is_constant(a) || is_constant(b))
        return is_constant(a) ? a : b;
    if (is_false(is_one(ctx, a)) || is_false(is_one(ctx, b)))
        return is_false(is_one(ctx, a)) ? a : b;
    return a->range.lo > 0 && b->range.lo > 0 ? maximum(ctx, a, b)
                                              : choose(ctx, is_one(ctx, a), b, a);
}

// Whether the call shows which of the two is the common size, which then goes to `common`.
static bool assume_broadcast(Interpreter *in, Expr *a, Expr *b, Expr **common) {
    Ctx *ctx = in->ctx;
    if (a == b || is_integer(a, 1) || is_integer(b, 1))
        *common = is_integer(a, 1) ? b : a;
    else if (is_assumed(in, binary(ctx, OP_EQ, a, b)))
        *common = b->length < a->length || is_constant(b) ? b : a;
    else if (is_assumed(in, is_one(ctx, b)))
        *common = a;
    else if (is_assumed(in, is_one(ctx, a)))
        *common = b;
    else
        return false;
    return true;
}

Exprs broadcast_shapes(Interpreter *in, Exprs a, Exprs b) {
    Ctx *ctx = in->ctx;
    int rank = a.count > b.count ? a.count : b.count;
    Exprs shape = {NEW_ARRAY(ctx, Expr *, rank), rank, rank};
    for (int back = 1; back <= rank; back++) {
        Expr *x = back <= a.count ? a.items[a.count - back] : integer(ctx, 1);
        Expr *y = back <= b.count ? b.items[b.count - back] : integer(ctx, 1);
        if (x != y && maximum(ctx, x, integer(ctx, 0)) == maximum(ctx, y, integer(ctx, 0)))
            x = y = x->range.lo < 0 ? x : y; // a size is never negative, whatever its range says
        if (assume_broadcast(in, x, y, &shape.items[rank - back]))
            continue;
        shape.items[rank - back] = as_size(in, broadcast_size(ctx, x, y));
        REQUIRE(in,
                binary(ctx, OP_OR, binary(ctx, OP_EQ, x, y),
                       binary(ctx, OP_OR, is_one(ctx, x), is_one(ctx, y))),
                "the shapes %s and %s do not broadcast", describe_shape(ctx, a),
                describe_shape(ctx, b));
    }
    return shape;
}

// Clamping reads an axis of size 1 at 0 and any other as it is, whichever it proves to be.
static Value nearest_element(Interpreter *in, Value tensor, const Exprs *indices) {
    Expr *own[MAX_RANK];
    int rank = rank_of(tensor);
    for (int axis = 0; axis < rank; axis++) {
        Expr *index = indices->items[indices->count - rank + axis];
        Expr *size = tensor.node->shape[axis];
        bool is_own = index->op == OP_VAR && index->var->extent == size;
        own[axis] = is_own ? index : clamp_index(in->ctx, index, size);
    }
    return element_at(in, tensor, own);
}

typedef struct {
    const Value *operands;
    int count;
    ScalarRule rule;
    void *state;
} Mapping;

static Value mapped_element(Interpreter *in, const Exprs *indices, void *state) {
    const Mapping *mapping = state;
    Value *scalars = COPY_ARRAY(in->ctx, Value, mapping->operands, mapping->count);
    for (int i = 0; i < mapping->count; i++)
        if (scalars[i].kind == VALUE_TENSOR)
            scalars[i] = nearest_element(in, scalars[i], indices);
    return mapping->rule(in, scalars, mapping->state);
}

static Value map_lists(Interpreter *in, const Mapping *mapping, int length) {
    Value *operands = COPY_ARRAY(in->ctx, Value, mapping->operands, mapping->count);
    Values results = {0};
    for (int i = 0; i < mapping->count; i++)
        if (operands[i].kind == VALUE_LIST && operands[i].count != length)
            reject(in, "expected a list of length %d, but found %s", length,
                   describe_value(in, operands[i]));
    spend_steps(in, length);
    for (int item = 0; item < length; item++) {
        for (int i = 0; i < mapping->count; i++)
            if (mapping->operands[i].kind == VALUE_LIST)
                operands[i] = mapping->operands[i].items[item];
        Value result = map_values(in, operands, mapping->count, mapping->rule, mapping->state);
        splice(in, &results, first_result(result));
    }
    return gathered(VALUE_LIST, results);
}

Value map_values(Interpreter *in, const Value *operands, int count, ScalarRule rule, void *state) {
    Mapping mapping = {operands, count, rule, state};
    for (int i = 0; i < count; i++)
        if (operands[i].kind == VALUE_LIST)
            return map_lists(in, &mapping, operands[i].count);
    Exprs shape = {0};
    bool has_tensor = false;
    for (int i = 0; i < count; i++) {
        if (operands[i].kind != VALUE_TENSOR)
            continue;
        shape =
            has_tensor ? broadcast_shapes(in, shape, shape_of(operands[i])) : shape_of(operands[i]);
        has_tensor = true;
    }
    if (!has_tensor)
        return rule(in, operands, state);
    if (!shape.count && in_scalar_code(in)) // there, a tensor of rank 0 is its element
        return mapped_element(in, &shape, &mapping);
    return define_tensor(in, shape, mapped_element, &mapping);
}

static Value copied_element(Interpreter *in, const Exprs *indices, void *state) {
    Value source = *(Value *)state;
    return source.kind == VALUE_TENSOR ? nearest_element(in, source, indices) : source;
}

Value resize_tensor(Interpreter *in, Value tensor, Exprs shape) {
    return define_tensor(in, shape, copied_element, &tensor);
}

Value expand_tensor(Interpreter *in, Value value, Exprs shape) {
    if (value.kind == VALUE_SCALAR)
        return resize_tensor(in, value, shape);
    value = as_tensor(in, value, TYPE_NONE);
    return resize_tensor(in, value, broadcast_shapes(in, shape_of(value), shape));
}

Value conform_tensor(Interpreter *in, Value tensor, Exprs shape, const char *what) {
    Ctx *ctx = in->ctx;
    if (rank_of(tensor) != shape.count && is_integer(product(ctx, shape.items, shape.count), 1))
        return reshape_tensor(in, tensor, shape);
    Expr *is_same = boolean(ctx, rank_of(tensor) == shape.count);
    for (int axis = 0; axis < shape.count && !is_false(is_same); axis++)
        is_same = binary(ctx, OP_AND, is_same,
                         binary(ctx, OP_EQ, shape.items[axis], tensor.node->shape[axis]));
    const char *message = format_string(ctx, "%s must have the shape %s, but is %s", what,
                                        describe_shape(ctx, shape), describe_value(in, tensor));
    if (is_false(is_same))
        fail(ctx, "%s", message);
    REQUIRE(in, is_same, "%s", message);
    return resize_tensor(in, tensor, shape);
}

typedef struct {
    Value source;
    Exprs shape;
} Reshaping;

static Exprs part_of(Exprs exprs, int first, int end) {
    return exprs.count ? (Exprs){exprs.items + first, end - first, end - first} : exprs;
}

// Finds the shortest runs of axes, from `from` and `to`, that have the same size.
static void find_group(Ctx *ctx, Exprs old, Exprs new, int *from, int *to) {
    int old_start = *from, new_start = *to;
    for (*from = old_start + 1; *from < old.count; ++*from) {
        Expr *size = product(ctx, old.items + old_start, *from - old_start);
        for (*to = new_start; *to <= new.count; ++*to)
            if (size == product(ctx, part_of(new, new_start, *to).items, *to - new_start))
                return;
    }
    *to = new.count;
}

// Axes are flattened and unravelled in groups, so those that a reshape leaves alone stay plain.
static Value reshaped_element(Interpreter *in, const Exprs *indices, void *state) {
    const Reshaping *reshaping = state;
    Exprs old = shape_of(reshaping->source), new = reshaping->shape, read = {0};
    for (int from = 0, to = 0; from < old.count;) {
        int old_start = from, new_start = to;
        find_group(in->ctx, old, new, &from, &to);
        Expr *offset =
            ravel_indices(in->ctx, part_of(*indices, new_start, to), part_of(new, new_start, to));
        Exprs group = unravel_offset(in->ctx, offset, part_of(old, old_start, from));
        FOR_EACH (Expr, index, group)
            PUSH(in->ctx, read, index);
    }
    return element_at(in, reshaping->source, read.items);
}

Value reshape_tensor(Interpreter *in, Value tensor, Exprs shape) {
    Ctx *ctx = in->ctx;
    check_shape(in, shape);
    Expr *fits = binary(ctx, OP_EQ, product(ctx, tensor.node->shape, rank_of(tensor)),
                        product(ctx, shape.items, shape.count));
    if (most_of(shape.items, shape.count) == INT64_MAX)
        fits = binary(ctx, OP_AND, fits, has_fewer_elements(ctx, shape, 0x1p62));
    REQUIRE(in, fits, "%s cannot be reshaped to %s", describe_value(in, tensor),
            describe_shape(ctx, shape));
    if (is_false(fits)) // in a branch, which will fail if it runs
        return resize_tensor(in, adopt_type(in, integer_value(in, 0), tensor.type), shape);
    int64_t sizes[MAX_RANK];
    bool is_plain = tensor.node->kind == NODE_CONST && !tensor.node->owns_data &&
                    tensor.type != TYPE_STRING; // whose data is handles, and no array
    bool is_same = shape.count == rank_of(tensor);
    for (int axis = 0; axis < shape.count; axis++) {
        is_plain &= is_constant(shape.items[axis]);
        is_same = is_same && shape.items[axis] == tensor.node->shape[axis];
        sizes[axis] = shape.items[axis]->value.i;
    }
    if (is_plain && is_same) // a second node would be stored a second time
        return tensor;
    if (is_plain) // a constant needs no view
        return array_value(in, &(Array){tensor.type, shape.count, sizes, tensor.node->data});
    return define_tensor(in, shape, reshaped_element, &(Reshaping){tensor, shape});
}
