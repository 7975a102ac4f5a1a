// The constructors of operations, and the rules that each applies.
#include "ir/base/limits.h"
#include "ir/expr/arithmetic.h"
#include "ir/expr/intern.h"
#include "ir/loops/program.h"

#include <assert.h>
#include <math.h>

static bool is_index_arithmetic(const Expr *expr) {
    return expr->type == TYPE_I64 && expr->lanes == 1;
}

static Expr *number_like(Ctx *ctx, const Expr *like, double value) {
    return splat(ctx, number(ctx, like->type, value), like->lanes);
}

static Expr *truth_like(Ctx *ctx, const Expr *like, bool value) {
    return splat(ctx, boolean(ctx, value), like->lanes);
}

// Interns an operation, or computes it if its operands are constants.
static Expr *fold(Ctx *ctx, Expr *form, Expr *const *operands) {
    const Scalar *values[3];
    bool is_known = true;
    form->lanes = operands[0]->lanes;
    for (int i = 0; i < form->count; i++) {
        assert(operands[i]->lanes == form->lanes);
        is_known &= is_constant(operands[i]);
        values[i] = &operands[i]->value;
    }
    Expr *expr = intern(ctx, form, operands);
    if (!is_known || is_constant(expr))
        return expr;
    Scalar result;
    apply_operation(expr, values, &result, 1);
    return splat(ctx, constant(ctx, expr->type, result), expr->lanes);
}

Expr *unary(Ctx *ctx, Op op, Expr *a) {
    bool is_float = is_float_type(a->type);
    if ((op == OP_NEG || op == OP_NOT) && a->op == op)
        return a->operands[0];
    if (op == OP_NEG && is_index_arithmetic(a))
        return subtract(ctx, integer(ctx, 0), a);
    if (op == OP_ABS && !is_float && (a->range.lo >= 0 || !is_signed_type(a->type)))
        return a;
    if (op == OP_NOT && (a->op == OP_EQ || a->op == OP_NE))
        return binary(ctx, a->op == OP_EQ ? OP_NE : OP_EQ, a->operands[0], a->operands[1]);
    if (op == OP_NOT && (a->op == OP_LT || a->op == OP_LE) && !is_float_type(a->operands[0]->type))
        return binary(ctx, a->op == OP_LT ? OP_LE : OP_LT, a->operands[1], a->operands[0]);
    Type type = op == OP_FROM_HALF ? TYPE_F32 : op == OP_TO_HALF ? TYPE_U16 : a->type;
    return fold(ctx, &(Expr){.op = op, .type = type, .count = 1}, &a);
}

// Adding +0 is not among these, since it turns -0 into +0.
static Expr *simplify_float(Ctx *ctx, Op op, Expr *a, Expr *b) {
    if ((op == OP_MIN || op == OP_MAX) && a == b)
        return a;
    if (!is_constant(b))
        return NULL;
    double value = b->value.f;
    if (((op == OP_MUL || op == OP_DIV) && value == 1) ||
        ((op == OP_ADD || op == OP_SUB) && value == 0 && !signbit(value) == (op == OP_SUB)))
        return a;
    int exponent;
    if (op == OP_DIV && fabs(frexp(value, &exponent)) == 0.5 && exponent > -100 && exponent < 100)
        return multiply(ctx, a, number_like(ctx, b, 1 / value));
    return NULL;
}

static Expr *simplify_comparison(Ctx *ctx, Op op, Expr *a, Expr *b) {
    if (op == OP_LT || op == OP_LE) {
        if (prove_order(ctx, a, op == OP_LT, b))
            return truth_like(ctx, a, true);
        return prove_order(ctx, b, op == OP_LE, a) ? truth_like(ctx, a, false) : NULL;
    }
    bool may_be_fact = !a->needs_data && !b->needs_data && expr_table(ctx)->facts.count;
    if (a == b || (may_be_fact && prove_order(ctx, a, 0, b) && prove_order(ctx, b, 0, a)))
        return truth_like(ctx, a, op == OP_EQ);
    if (prove_order(ctx, a, 1, b) || prove_order(ctx, b, 1, a))
        return truth_like(ctx, a, op == OP_NE);
    if (a->type == TYPE_BOOL && is_constant(b))
        return is_true(b) == (op == OP_EQ) ? a : unary(ctx, OP_NOT, a);
    return NULL;
}

static Expr *simplify_extreme(Ctx *ctx, Op op, Expr *a, Expr *b) {
    if (prove_order(ctx, a, 0, b))
        return op == OP_MIN ? a : b;
    if (prove_order(ctx, b, 0, a))
        return op == OP_MIN ? b : a;
    return NULL;
}

static Expr *simplify_division(Ctx *ctx, Op op, Expr *a, Expr *b) {
    bool is_quotient = op == OP_DIV || op == OP_FLOORDIV;
    if (is_integer(b, 1))
        return is_quotient ? a : number_like(ctx, a, 0);
    if (!is_index_arithmetic(a))
        return NULL;
    if (op == OP_FLOORDIV || op == OP_MOD)
        return is_quotient ? simplify_quotient(ctx, a, b) : simplify_remainder(ctx, a, b);
    if (a->range.lo >= 0 && b->range.lo >= 0)
        return binary(ctx, is_quotient ? OP_FLOORDIV : OP_MOD, a, b);
    return NULL;
}

static Expr *simplify_integer(Ctx *ctx, Op op, Expr *a, Expr *b) {
    bool is_all_ones = a->type == TYPE_BOOL && is_true(b);
    switch (op) {
    case OP_ADD:
    case OP_SUB:
        if (is_integer(b, 0))
            return a;
        return is_index_arithmetic(a) ? normal_sum(ctx, a, b, op == OP_ADD ? 1 : -1) : NULL;
    case OP_MUL:
        if (is_integer(b, 0) || is_integer(b, 1))
            return is_integer(b, 0) ? b : a;
        return is_index_arithmetic(a) ? normal_product(ctx, a, b) : NULL;
    case OP_MIN:
    case OP_MAX:
        return simplify_extreme(ctx, op, a, b);
    case OP_AND:
        return is_integer(b, 0) ? b : a == b || is_all_ones ? a : NULL;
    case OP_OR:
        return is_all_ones ? b : a == b || is_integer(b, 0) ? a : NULL;
    case OP_XOR:
    case OP_SHL:
    case OP_SHR:
        return is_integer(b, 0) ? a : NULL;
    case OP_HIGH_PRODUCT:
        return NULL;
    case OP_EQ:
    case OP_NE:
    case OP_LT:
    case OP_LE:
        return simplify_comparison(ctx, op, a, b);
    default:
        return simplify_division(ctx, op, a, b);
    }
}

static bool commutes(Op op, Type type) {
    return op == OP_ADD || op == OP_MUL || op == OP_AND || op == OP_OR || op == OP_XOR ||
           op == OP_EQ || op == OP_NE || ((op == OP_MIN || op == OP_MAX) && !is_float_type(type));
}

static Expr *simplify_binary(Ctx *ctx, Op op, Expr *a, Expr *b) {
    Expr *simpler =
        is_float_type(a->type) ? simplify_float(ctx, op, a, b) : simplify_integer(ctx, op, a, b);
    return simpler ? simpler : intern_binary(ctx, op, a, b);
}

static Expr *recall_or_simplify(Ctx *ctx, Op op, Expr *a, Expr *b) {
    const ExprTable *table = expr_table(ctx);
    if (!table->recollections || !is_index_arithmetic(a))
        return simplify_binary(ctx, op, a, b);
    uint32_t state = 2 * table->lessons + table->is_proving;
    uint64_t hash =
        mix_hash(mix_hash((uint64_t)op << 32 | state, (uint64_t)a->id), (uint64_t)b->id);
    Recollection *known = &table->recollections[hash % RECOLLECTIONS];
    if (known->a != a || known->b != b || known->op != op || known->state != state)
        *known = (Recollection){a, b, simplify_binary(ctx, op, a, b), op, state};
    return known->result;
}

Expr *binary(Ctx *ctx, Op op, Expr *a, Expr *b) {
    assert(a->type == b->type && a->lanes == b->lanes);
    if (is_constant(a) && is_constant(b)) {
        Type type = op >= OP_EQ && op <= OP_LE ? TYPE_BOOL : a->type;
        return fold(ctx, &(Expr){.op = op, .type = type, .count = 2}, (Expr *[]){a, b});
    }
    if (is_constant(a) && commutes(op, a->type))
        return binary(ctx, op, b, a);
    return recall_or_simplify(ctx, op, a, b);
}

Expr *choose(Ctx *ctx, Expr *condition, Expr *then, Expr *otherwise) {
    assert(condition->type == TYPE_BOOL && then->type == otherwise->type);
    if (is_constant(condition) || then == otherwise)
        return is_false(condition) ? otherwise : then;
    if (condition->op == OP_NOT)
        return choose(ctx, condition->operands[0], otherwise, then);
    if (condition->op == OP_LT && position_in(condition->operands, 2, then) >= 0 &&
        position_in(condition->operands, 2, otherwise) >= 0)
        return binary(ctx, then == condition->operands[0] ? OP_MIN : OP_MAX, then, otherwise);
    if (then->type == TYPE_BOOL && is_false(otherwise))
        return binary(ctx, OP_AND, condition, then);
    if (then->type == TYPE_BOOL && is_true(then))
        return binary(ctx, OP_OR, condition, otherwise);
    return fold(ctx, &(Expr){.op = OP_SELECT, .type = then->type, .count = 3},
                (Expr *[]){condition, then, otherwise});
}

Expr *multiply_add(Ctx *ctx, Expr *a, Expr *b, Expr *c) {
    assert(is_float_type(a->type) && a->type == b->type && a->type == c->type);
    return fold(ctx, &(Expr){.op = OP_FMA, .type = a->type, .count = 3}, (Expr *[]){a, b, c});
}

Expr *dot_product(Ctx *ctx, const DotForm *dot, Expr *a, Expr *b, Expr *c) {
    assert(a->type == TYPE_I32 && b->type == TYPE_I32 && c->type == dot->total);
    Expr form = {.op = OP_DOT, .type = dot->total, .count = 3, .dot = dot};
    return fold(ctx, &form, (Expr *[]){a, b, c});
}

// Whether a cast between integers, or from a bool, leaves every value as it was.
static bool keeps_value(const Expr *conversion) {
    const Expr *source = conversion->operands[0];
    Range whole = type_range(conversion->type), range = source->range;
    if (!is_integer_type(conversion->type) || is_float_type(source->type))
        return false;
    bool has_u64 = conversion->type == TYPE_U64 || source->type == TYPE_U64;
    return range.lo >= (has_u64 ? 0 : whole.lo) && range.hi <= whole.hi;
}

// The integer that a float was converted from, if even an f32 holds it exactly; otherwise NULL.
static Expr *integer_behind(Expr *a) {
    while (is_float_type(a->type) && (a->op == OP_CAST || a->op == OP_FLOOR || a->op == OP_CEIL))
        a = a->operands[0];
    return a->type == TYPE_I64 && a->range.lo >= -(1 << 24) && a->range.hi <= 1 << 24 ? a : NULL;
}

Expr *cast(Ctx *ctx, Type type, Expr *a) {
    assert(is_machine_type(type));
    if (a->type == type)
        return a;
    if (a->op == OP_CAST && keeps_value(a))
        return cast(ctx, type, a->operands[0]);
    if (type == TYPE_I64 && integer_behind(a))
        return integer_behind(a);
    return fold(ctx, &(Expr){.op = OP_CAST, .type = type, .count = 1}, &a);
}

Expr *bitcast(Ctx *ctx, Type type, Expr *a) {
    assert(is_machine_type(type) && type_size(type) == type_size(a->type));
    if (a->op == OP_BITCAST)
        return bitcast(ctx, type, a->operands[0]);
    if (is_float_type(type) == is_float_type(a->type))
        return cast(ctx, type, a);
    return fold(ctx, &(Expr){.op = OP_BITCAST, .type = type, .count = 1}, &a);
}

Expr *call_libm(Ctx *ctx, const LibmFunction *function, Expr *const *operands) {
    Expr form = {
        .op = OP_LIBM, .type = operands[0]->type, .count = function->arity, .function = function};
    return fold(ctx, &form, operands);
}

Expr *splat(Ctx *ctx, Expr *scalar, int lanes) {
    if (scalar->lanes == lanes)
        return scalar;
    assert(scalar->lanes == 1);
    Expr form = {.op = OP_SPLAT, .type = scalar->type, .lanes = lanes, .count = 1};
    if (is_constant(scalar))
        form = (Expr){.op = OP_CONST, .type = scalar->type, .lanes = lanes, .value = scalar->value};
    return intern(ctx, &form, &scalar);
}

Expr *iota(Ctx *ctx, Type type, int lanes) {
    return intern(ctx, &(Expr){.op = OP_IOTA, .type = type, .lanes = lanes}, NULL);
}

Expr *take_lanes(Ctx *ctx, Expr *vector, int first, int lanes) {
    assert(first + lanes <= vector->lanes);
    if (lanes == vector->lanes)
        return vector;
    if (is_constant(vector))
        return splat(ctx, constant(ctx, vector->type, vector->value), lanes);
    Expr form = {.op = OP_LANES, .type = vector->type, .lanes = lanes, .count = 1};
    form.value.i = first;
    return intern(ctx, &form, &vector);
}

Expr *dot_lanes(Ctx *ctx, Expr *a, Expr *b, Expr *c) {
    Expr form = {.op = OP_DOT_LANES, .type = TYPE_I32, .lanes = 1, .count = 3};
    return intern(ctx, &form, (Expr *[]){a, b, c});
}

Expr *read_lanes(Ctx *ctx, Buffer *buffer, Expr *offset, int64_t stride, Expr *count, int lanes) {
    Expr form = {.op = OP_READ, .type = buffer->type, .lanes = lanes, .count = 2, .buffer = buffer};
    form.value.i = lanes == 1 ? 1 : stride;
    return intern(ctx, &form, (Expr *[]){offset, count});
}

Expr *read_spaced(Ctx *ctx, Buffer *buffer, Expr *offset, Expr *stride, Expr *count, int lanes) {
    if (lanes == 1 || (is_constant(stride) && stride->value.i))
        return read_lanes(ctx, buffer, offset, stride->value.i, count, lanes);
    Expr form = {.op = OP_READ, .type = buffer->type, .lanes = lanes, .count = 3, .buffer = buffer};
    return intern(ctx, &form, (Expr *[]){offset, count, stride});
}

Expr *stride_of_lanes(Ctx *ctx, const Expr *read) {
    return read->count == 3 ? read->operands[2] : integer(ctx, read->value.i);
}

Expr *gather_lanes(Ctx *ctx, Buffer *buffer, Expr *start, Expr *offsets, Expr *count) {
    if (offsets->lanes == 1)
        return read_lanes(ctx, buffer, add(ctx, start, offsets), 1, count, 1);
    Expr form = {.op = OP_GATHER,
                 .type = buffer->type,
                 .lanes = offsets->lanes,
                 .count = 3,
                 .buffer = buffer};
    return intern(ctx, &form, (Expr *[]){offsets, count, start});
}

Expr *rebuild(Ctx *ctx, Expr *expr, Expr *const *operands) {
    switch (expr->op) {
    case OP_CONST:
    case OP_VAR:
    case OP_IOTA:
        return expr;
    case OP_LOAD:
        return load(ctx, expr->node, operands);
    case OP_SELECT:
        return choose(ctx, operands[0], operands[1], operands[2]);
    case OP_CAST:
        return cast(ctx, expr->type, operands[0]);
    case OP_BITCAST:
        return bitcast(ctx, expr->type, operands[0]);
    case OP_DOT:
        return dot_product(ctx, expr->dot, operands[0], operands[1], operands[2]);
    case OP_FMA:
        return multiply_add(ctx, operands[0], operands[1], operands[2]);
    case OP_LIBM:
        return call_libm(ctx, expr->function, operands);
    case OP_SPLAT:
        return splat(ctx, operands[0], expr->lanes);
    case OP_SHUFFLE:
        return shuffle(ctx, (Shuffle)expr->value.i, operands[0], operands[1]);
    case OP_DOT_LANES:
        return dot_lanes(ctx, operands[0], operands[1], operands[2]);
    case OP_LANES:
        return take_lanes(ctx, operands[0], (int)expr->value.i, expr->lanes);
    case OP_READ:
        return read_spaced(ctx, expr->buffer, operands[0],
                           expr->count == 3 ? operands[2] : stride_of_lanes(ctx, expr), operands[1],
                           expr->lanes);
    case OP_GATHER:
        return gather_lanes(ctx, expr->buffer, operands[2], operands[0], operands[1]);
    default:
        return expr->count == 1 ? unary(ctx, expr->op, operands[0])
                                : binary(ctx, expr->op, operands[0], operands[1]);
    }
}
