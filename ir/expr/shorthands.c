// Common expressions, in terms of the constructors.
#include "ir/expr/expr.h"

#include <math.h>

Expr *add(Ctx *ctx, Expr *a, Expr *b) {
    return binary(ctx, OP_ADD, a, b);
}

Expr *subtract(Ctx *ctx, Expr *a, Expr *b) {
    return binary(ctx, OP_SUB, a, b);
}

Expr *multiply(Ctx *ctx, Expr *a, Expr *b) {
    return binary(ctx, OP_MUL, a, b);
}

// The bare operation passes on a NaN in its second operand, so only the first needs a test.
static Expr *extreme(Ctx *ctx, Op op, Expr *a, Expr *b) {
    if (!is_float_type(a->type))
        return binary(ctx, op, a, b);
    if (is_constant(b) && !isnan(b->value.f))
        return binary(ctx, op, b, a);
    return choose(ctx, binary(ctx, OP_NE, a, a), a, binary(ctx, op, a, b));
}

Expr *minimum(Ctx *ctx, Expr *a, Expr *b) {
    return extreme(ctx, OP_MIN, a, b);
}

Expr *maximum(Ctx *ctx, Expr *a, Expr *b) {
    return extreme(ctx, OP_MAX, a, b);
}

Expr *less(Ctx *ctx, Expr *a, Expr *b) {
    return binary(ctx, OP_LT, a, b);
}

Expr *less_or_equal(Ctx *ctx, Expr *a, Expr *b) {
    return binary(ctx, OP_LE, a, b);
}

Expr *offset_by(Ctx *ctx, Expr *a, int64_t amount) {
    return add(ctx, a, integer(ctx, amount));
}

Expr *scale_by(Ctx *ctx, Expr *a, int64_t factor) {
    return multiply(ctx, a, integer(ctx, factor));
}

Expr *divide_by(Ctx *ctx, Expr *a, int64_t divisor) {
    return binary(ctx, OP_FLOORDIV, a, integer(ctx, divisor));
}

Expr *clamp_index(Ctx *ctx, Expr *index, Expr *extent) {
    return maximum(ctx, minimum(ctx, index, offset_by(ctx, extent, -1)), integer(ctx, 0));
}

Expr *product(Ctx *ctx, Expr *const *factors, int count) {
    Expr *result = integer(ctx, 1);
    for (int i = 0; i < count; i++)
        result = multiply(ctx, result, factors[i]);
    return result;
}

Expr *ravel_indices(Ctx *ctx, Exprs indices, Exprs shape) {
    Expr *offset = integer(ctx, 0);
    for (int axis = 0; axis < shape.count && axis < indices.count; axis++)
        offset = add(ctx, multiply(ctx, offset, shape.items[axis]), indices.items[axis]);
    return offset;
}

Exprs unravel_offset(Ctx *ctx, Expr *offset, Exprs shape) {
    Exprs indices = {NEW_ARRAY(ctx, Expr *, shape.count), shape.count, shape.count};
    Expr *stride = integer(ctx, 1);
    for (int axis = shape.count - 1; axis >= 0; axis--) {
        Expr *size = shape.items[axis], *index = binary(ctx, OP_FLOORDIV, offset, stride);
        indices.items[axis] =
            axis || is_integer(size, 1) ? binary(ctx, OP_MOD, index, size) : index;
        stride = multiply(ctx, stride, size);
    }
    return indices;
}
