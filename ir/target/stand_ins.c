#include "ir/target/stand_ins.h"

#include <math.h>

enum {
    EXTRA_FRACTION_BITS = 13, // that an f32 has over an f16
    EXTRA_BIAS = 112 << 23,   // of its exponent, in place
    QUIET_BIT = 1 << 22,
    INFINITE_F32 = 0x7f800000,
    INFINITE_HALF = 0x7c00,
    LEAST_NORMAL_HALF = 0x0400,
    HALF_SIGN = 0x8000,
};

static Expr *number_like(Ctx *ctx, const Expr *like, double value) {
    return splat(ctx, number(ctx, like->type, value), like->lanes);
}

static Expr *with_literal(Ctx *ctx, Op op, Expr *a, double b) {
    return binary(ctx, op, a, number_like(ctx, a, b));
}

static Expr *as_word(Ctx *ctx, Expr *x) {
    return bitcast(ctx, TYPE_I32, x);
}

// `amount` where the condition holds, and otherwise zero: one operation, where a choice is three.
static Expr *only_where(Ctx *ctx, Expr *condition, const Expr *like, double amount) {
    return choose(ctx, condition, number_like(ctx, like, amount), number_like(ctx, like, 0));
}

// Roundings

static Expr *copy_sign(Ctx *ctx, Expr *size, Expr *x) {
    Expr *sign = with_literal(ctx, OP_AND, as_word(ctx, x), INT32_MIN);
    return bitcast(ctx, TYPE_F32, binary(ctx, OP_OR, as_word(ctx, size), sign));
}

// From 2^23 on an f32 has no fraction, so a sum with that is rounded.
static Expr *round_to_even(Ctx *ctx, Expr *x) {
    Expr *size = unary(ctx, OP_ABS, x);
    Expr *lift = only_where(ctx, with_literal(ctx, OP_LT, size, 0x1p23), x, 0x1p23);
    return copy_sign(ctx, subtract(ctx, add(ctx, size, lift), lift), x);
}

static Expr *round_down(Ctx *ctx, Expr *x) {
    Expr *nearest = round_to_even(ctx, x);
    return subtract(ctx, nearest, only_where(ctx, less(ctx, x, nearest), x, 1));
}

static Expr *round_up(Ctx *ctx, Expr *x) {
    return unary(ctx, OP_NEG, round_down(ctx, unary(ctx, OP_NEG, x)));
}

static Expr *round_towards_zero(Ctx *ctx, Expr *x) {
    return copy_sign(ctx, round_down(ctx, unary(ctx, OP_ABS, x)), x);
}

// Halves

static Expr *is_over(Ctx *ctx, Expr *a, double bound) {
    return less(ctx, number_like(ctx, a, bound), a);
}

static Expr *widen_half(Ctx *ctx, Expr *half) {
    Expr *code = cast(ctx, TYPE_I32, half), *size = with_literal(ctx, OP_AND, code, HALF_SIGN - 1);
    Expr *normal =
        with_literal(ctx, OP_ADD, with_literal(ctx, OP_SHL, size, EXTRA_FRACTION_BITS), EXTRA_BIAS);
    Expr *subnormal = as_word(ctx, with_literal(ctx, OP_MUL, cast(ctx, TYPE_F32, size), 0x1p-24));
    Expr *parts[] = {
        only_where(ctx, is_over(ctx, size, INFINITE_HALF - 1), size, INFINITE_F32),
        only_where(ctx, is_over(ctx, size, INFINITE_HALF), size, QUIET_BIT),
        with_literal(ctx, OP_SHL, with_literal(ctx, OP_AND, code, HALF_SIGN), 16),
    };
    Expr *bits = choose(ctx, with_literal(ctx, OP_LT, size, LEAST_NORMAL_HALF), subnormal, normal);
    for (int i = 0; i < COUNT(parts); i++)
        bits = binary(ctx, OP_OR, bits, parts[i]);
    return bitcast(ctx, TYPE_F32, bits);
}

static Expr *narrow_to_half(Ctx *ctx, Expr *x) {
    Expr *positive = unary(ctx, OP_ABS, x), *size = as_word(ctx, positive);
    Expr *kept = with_literal(ctx, OP_SHR, size, EXTRA_FRACTION_BITS);

    // Just under half a step rounds to the nearest, and the lowest bit that is kept breaks a tie.
    Expr *normal = with_literal(ctx, OP_SUB, size, EXTRA_BIAS - 0x0fff);
    normal = add(ctx, normal, with_literal(ctx, OP_AND, kept, 1));
    normal = with_literal(ctx, OP_SHR, normal, EXTRA_FRACTION_BITS);
    // Adding 0.5 leaves a rounded subnormal in the low bits.
    Expr *subnormal =
        with_literal(ctx, OP_AND, as_word(ctx, with_literal(ctx, OP_ADD, positive, 0.5)), 0xffff);
    Expr *nan = with_literal(ctx, OP_OR, with_literal(ctx, OP_AND, kept, LEAST_NORMAL_HALF - 1),
                             INFINITE_HALF | QUIET_BIT >> EXTRA_FRACTION_BITS);

    Expr *code = choose(ctx, with_literal(ctx, OP_LT, positive, 0x1p-14), subnormal, normal);
    code = choose(ctx, with_literal(ctx, OP_LT, positive, 0x1p16), code,
                  number_like(ctx, code, INFINITE_HALF));
    code = choose(ctx, is_over(ctx, size, INFINITE_F32), nan, code);
    Expr *sign =
        with_literal(ctx, OP_AND, with_literal(ctx, OP_SHR, as_word(ctx, x), 16), HALF_SIGN);
    return cast(ctx, TYPE_U16, binary(ctx, OP_OR, code, sign));
}

// Beside a power of two that is 2^13 times as large, an f32 has the steps that an f16 has beside x.
static Expr *round_like_half(Ctx *ctx, Expr *x) {
    Expr *size = unary(ctx, OP_ABS, x);
    Expr *exponent = with_literal(ctx, OP_AND, as_word(ctx, x), INFINITE_F32);
    exponent = with_literal(ctx, OP_MAX, exponent, EXTRA_BIAS + (1 << 23)); // of a normal f16
    Expr *lift =
        bitcast(ctx, TYPE_F32, with_literal(ctx, OP_ADD, exponent, EXTRA_FRACTION_BITS << 23));
    Expr *overflows = binary(ctx, OP_LE, number_like(ctx, x, 65520), size);
    Expr *rounded = subtract(ctx, add(ctx, size, lift), lift);
    return copy_sign(ctx, choose(ctx, overflows, number_like(ctx, x, INFINITY), rounded), x);
}

static const struct {
    Expr *(*make)(Ctx *ctx, Expr *operand);
    Type type, result;
    int operations;
} stand_ins[OP_COUNT] = {
    [OP_ROUND] = {round_to_even, TYPE_F32, TYPE_F32, 7},
    [OP_FLOOR] = {round_down, TYPE_F32, TYPE_F32, 10},
    [OP_CEIL] = {round_up, TYPE_F32, TYPE_F32, 12},
    [OP_TRUNC] = {round_towards_zero, TYPE_F32, TYPE_F32, 13},
    [OP_FROM_HALF] = {widen_half, TYPE_U16, TYPE_F32, 19},
    [OP_TO_HALF] = {narrow_to_half, TYPE_F32, TYPE_U16, 28},
};

// A microcontroller is better off with a call, which takes less flash.
bool needs_stand_in(const Target *target, Op op) {
    if (!stand_ins[op].make || !target || !target->vector_bytes || target->saves_memory)
        return false;
    InstructionQuery query = {op, stand_ins[op].type, stand_ins[op].result,
                              .lanes = lanes_of_whole_vector(target, TYPE_F32)};
    return !find_instruction(target, query);
}

int operations_in_stand_in(const Target *target, const Expr *expr) {
    bool is_replaced = needs_stand_in(target, expr->op) && expr->type == stand_ins[expr->op].result;
    return is_replaced ? stand_ins[expr->op].operations : 0;
}

Expr *with_stand_in(Ctx *ctx, const Target *target, Expr *expr) {
    return operations_in_stand_in(target, expr) ? stand_ins[expr->op].make(ctx, expr->operands[0])
                                                : expr;
}

Expr *without_round_trip(Ctx *ctx, const Target *target, int lanes, Expr *expr) {
    if (expr->op != OP_FROM_HALF || expr->operands[0]->op != OP_TO_HALF ||
        find_instruction(target,
                         (InstructionQuery){OP_TO_HALF, TYPE_F32, TYPE_U16, .lanes = lanes}))
        return expr;
    return round_like_half(ctx, expr->operands[0]->operands[0]);
}
