// Each operation as a loop over lanes. Integers are computed in 64 bits and floats in double, and
// then fitted to their type: for all but OP_FMA and OP_LIBM, rounding twice gives the same f32.
#include "ir/expr/arithmetic.h"

#include <assert.h>
#include <math.h>
#include <string.h>

// clang-format off
#define UNARY_FUNCTIONS(X)                                                                         \
    X(exp) X(log) X(tanh) X(erf) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh)      \
    X(asinh) X(acosh) X(atanh) X(expm1) X(log1p) X(log2) X(log10)
// clang-format on

#define DEFINE_UNARY(name)                                                                         \
    static double name##_f64(double x, double unused) {                                            \
        return (void)unused, name(x);                                                              \
    }                                                                                              \
    static float name##_f32(float x, float unused) {                                               \
        return (void)unused, name##f(x);                                                           \
    }
UNARY_FUNCTIONS(DEFINE_UNARY)

#define LIST_UNARY(name) {#name, 1, name##_f64, name##_f32},
static const LibmFunction libm_functions[] = {{"pow", 2, pow, powf},
                                              {"atan2", 2, atan2, atan2f},
                                              {"hypot", 2, hypot, hypotf},
                                              UNARY_FUNCTIONS(LIST_UNARY)};

const LibmFunction *find_libm_function(const char *name) {
    for (int i = 0; i < COUNT(libm_functions); i++)
        if (strcmp(libm_functions[i].name, name) == 0)
            return &libm_functions[i];
    return NULL;
}

const DotForm dot_u8_i8 = {"dot_u8_i8", TYPE_U8, TYPE_I8, 4, TYPE_I32, false};
const DotForm dot_i8_i8 = {"dot_i8_i8", TYPE_I8, TYPE_I8, 4, TYPE_I32, false};
const DotForm dot_i16_i16 = {"dot_i16_i16", TYPE_I16, TYPE_I16, 2, TYPE_I32, false};
const DotForm dot_in_halves = {"dot_in_halves", TYPE_U8, TYPE_I8, 4, TYPE_I32, true};

// Sets `field` of every lane of `result` to `formula`, which is over the lane number `l`.
#define EACH_LANE(field, formula)                                                                  \
    for (int l = 0; l < lanes; l++)                                                                \
    result[l].field = (formula)

// One case of a switch over operations or types.
#define LANES_CASE(label, field, formula)                                                          \
    case label:                                                                                    \
        EACH_LANE(field, formula);                                                                 \
        break

static bool is_float(Type type) {
    return type == TYPE_F32 || type == TYPE_F64;
}

static void fit_lanes(Type type, Scalar *result, int lanes) {
    switch (type) {
        LANES_CASE(TYPE_BOOL, i, result[l].i != 0);
        LANES_CASE(TYPE_I8, i, (int64_t)(int8_t)result[l].i);
        LANES_CASE(TYPE_I16, i, (int16_t)result[l].i);
        LANES_CASE(TYPE_I32, i, (int32_t)result[l].i);
        LANES_CASE(TYPE_U8, i, (uint8_t)result[l].i);
        LANES_CASE(TYPE_U16, i, (uint16_t)result[l].i);
        LANES_CASE(TYPE_U32, i, (uint32_t)result[l].i);
        LANES_CASE(TYPE_F32, f, (float)result[l].f);
    default:
        break;
    }
}

Scalar fit_to_type(Type type, Scalar value) {
    fit_lanes(type, &value, 1);
    return value;
}

static uint64_t bits(Scalar value) {
    return (uint64_t)value.i;
}

// A u64 is the only type whose values do not all fit an int64_t.
static bool is_less(Type type, Scalar a, Scalar b) {
    return type == TYPE_U64 ? bits(a) < bits(b) : a.i < b.i;
}

static int64_t negated(Scalar value) {
    return (int64_t)(0 - bits(value));
}

static int64_t quotient(Type type, Scalar a, Scalar b, bool rounds_down) {
    if (b.i == 0)
        return 0;
    if (type == TYPE_U64)
        return (int64_t)(bits(a) / bits(b));
    if (b.i == -1)
        return negated(a);
    return a.i / b.i - (rounds_down && (a.i ^ b.i) < 0 && a.i % b.i != 0);
}

static int64_t residue(Type type, Scalar a, Scalar b, bool follows_divisor) {
    if (b.i == 0)
        return 0;
    if (type == TYPE_U64)
        return (int64_t)(bits(a) % bits(b));
    int64_t rest = b.i == -1 ? 0 : a.i % b.i;
    return follows_divisor && rest != 0 && (rest ^ b.i) < 0 ? rest + b.i : rest;
}

// Narrow types need no care: their bits are gone by 64, and the result is fitted afterwards.
static int64_t shifted_right(Type type, Scalar a, Scalar count) {
    if (type == TYPE_U64)
        return bits(count) < 64 ? (int64_t)(bits(a) >> count.i) : 0;
    return a.i >> (bits(count) < 64 ? count.i : 63);
}

static void apply_to_integers(Op op, Type type, const Scalar *a, const Scalar *b, Scalar *result,
                              int lanes) {
    switch (op) {
        LANES_CASE(OP_ADD, i, (int64_t)(bits(a[l]) + bits(b[l])));
        LANES_CASE(OP_SUB, i, (int64_t)(bits(a[l]) - bits(b[l])));
        LANES_CASE(OP_MUL, i, (int64_t)(bits(a[l]) * bits(b[l])));
        LANES_CASE(OP_DIV, i, quotient(type, a[l], b[l], false));
        LANES_CASE(OP_FLOORDIV, i, quotient(type, a[l], b[l], true));
        LANES_CASE(OP_REM, i, residue(type, a[l], b[l], false));
        LANES_CASE(OP_MOD, i, residue(type, a[l], b[l], true));
        LANES_CASE(OP_MIN, i, is_less(type, a[l], b[l]) ? a[l].i : b[l].i);
        LANES_CASE(OP_MAX, i, is_less(type, b[l], a[l]) ? a[l].i : b[l].i);
        LANES_CASE(OP_NEG, i, negated(a[l]));
        LANES_CASE(OP_ABS, i, a[l].i < 0 && type != TYPE_U64 ? negated(a[l]) : a[l].i);
        LANES_CASE(OP_AND, i, a[l].i & b[l].i);
        LANES_CASE(OP_OR, i, a[l].i | b[l].i);
        LANES_CASE(OP_XOR, i, a[l].i ^ b[l].i);
        LANES_CASE(OP_NOT, i, a[l].i ^ (type == TYPE_BOOL ? 1 : -1));
        LANES_CASE(OP_SHL, i, bits(b[l]) < 64 ? (int64_t)(bits(a[l]) << b[l].i) : 0);
        LANES_CASE(OP_SHR, i, shifted_right(type, a[l], b[l]));
        LANES_CASE(OP_HIGH_PRODUCT, i, (a[l].i * b[l].i + (1 << 30)) >> 31);
        LANES_CASE(OP_EQ, i, a[l].i == b[l].i);
        LANES_CASE(OP_NE, i, a[l].i != b[l].i);
        LANES_CASE(OP_LT, i, is_less(type, a[l], b[l]));
        LANES_CASE(OP_LE, i, !is_less(type, b[l], a[l]));
    default:
        assert(!"an operation on integers");
    }
}

static void apply_to_floats(Op op, const Scalar *a, const Scalar *b, Scalar *result, int lanes) {
    switch (op) {
        LANES_CASE(OP_ADD, f, a[l].f + b[l].f);
        LANES_CASE(OP_SUB, f, a[l].f - b[l].f);
        LANES_CASE(OP_MUL, f, a[l].f * b[l].f);
        LANES_CASE(OP_DIV, f, a[l].f / b[l].f);
        LANES_CASE(OP_REM, f, fmod(a[l].f, b[l].f));
        LANES_CASE(OP_MIN, f, a[l].f < b[l].f ? a[l].f : b[l].f);
        LANES_CASE(OP_MAX, f, a[l].f > b[l].f ? a[l].f : b[l].f);
        LANES_CASE(OP_NEG, f, -a[l].f);
        LANES_CASE(OP_ABS, f, fabs(a[l].f));
        LANES_CASE(OP_EQ, i, a[l].f == b[l].f);
        LANES_CASE(OP_NE, i, a[l].f != b[l].f);
        LANES_CASE(OP_LT, i, a[l].f < b[l].f);
        LANES_CASE(OP_LE, i, a[l].f <= b[l].f);
        LANES_CASE(OP_SQRT, f, sqrt(a[l].f));
        LANES_CASE(OP_FLOOR, f, floor(a[l].f));
        LANES_CASE(OP_CEIL, f, ceil(a[l].f));
        LANES_CASE(OP_TRUNC, f, trunc(a[l].f));
        LANES_CASE(OP_ROUND, f, rint(a[l].f));
    default:
        assert(!"an operation on floats");
    }
}

static void saturate_lanes(Type to, const Scalar *a, Scalar *result, int lanes) {
    bool is_signed = is_signed_type(to);
    int digits = 8 * type_size(to) - is_signed;
    uint64_t most = UINT64_MAX >> (64 - digits), least = is_signed ? ~most : 0;
    double above = ldexp(1, digits), lowest = is_signed ? -above : 0;
    for (int l = 0; l < lanes; l++) {
        double x = a[l].f;
        if (x > lowest && x < above)
            result[l].i = is_signed ? (int64_t)x : (int64_t)(uint64_t)x;
        else
            result[l].i = isnan(x) ? 0 : (int64_t)(x >= above ? most : least);
    }
}

static void cast_lanes(Type from, Type to, const Scalar *a, Scalar *result, int lanes) {
    if (is_float(from) == is_float(to))
        EACH_LANE(i, a[l].i);
    else if (to == TYPE_BOOL)
        EACH_LANE(i, a[l].f != 0);
    else if (to == TYPE_F32) // not through a double, which would round twice
        EACH_LANE(f, from == TYPE_U64 ? (float)bits(a[l]) : (float)a[l].i);
    else if (to == TYPE_F64)
        EACH_LANE(f, from == TYPE_U64 ? (double)bits(a[l]) : (double)a[l].i);
    else
        saturate_lanes(to, a, result, lanes);
}

typedef union {
    float f;
    uint32_t bits;
} Word;

float from_half(uint32_t code) {
    uint32_t size = code & 0x7fff;
    // The exponents' biases differ by 112, and their highest values by 224.
    Word word = {.bits = (size << 13) + ((size >= 0x7c00 ? 224U : 112U) << 23)};
    if (size < 0x400)
        word.f = (float)size * 0x1p-24F;
    word.bits |= (code & 0x8000) << 16 | (uint32_t)(size > 0x7c00) << 22;
    return word.f;
}

int64_t to_half(float x) {
    uint32_t bits = (Word){x}.bits, sign = bits >> 16 & 0x8000;
    float size = fabsf(x);
    if (!(size < 65520))
        return sign | (isnan(x) ? 0x7e00 | (bits >> 13 & 0x3ff) : 0x7c00);
    int exponent = size < 0x1p-14F ? -14 : ilogbf(size);
    return sign |
           (((uint32_t)(exponent + 14) << 10) + (uint32_t)rintf(ldexpf(size, 10 - exponent)));
}

static void bitcast_lanes(Type from, Type to, const Scalar *a, Scalar *result, int lanes) {
    if (from == TYPE_F32 && to != TYPE_F32)
        EACH_LANE(i, (Word){.f = (float)a[l].f}.bits);
    else if (to == TYPE_F32 && from != TYPE_F32)
        EACH_LANE(f, (Word){.bits = (uint32_t)a[l].i}.f);
    else
        EACH_LANE(i, a[l].i);
}

static int64_t low_part(int64_t word, int width, bool is_signed) {
    int64_t values = INT64_C(1) << width, sign = is_signed ? values / 2 : 0;
    return ((word & (values - 1)) ^ sign) - sign;
}

static int64_t sum_of_products(const DotForm *dot, int64_t a, int64_t b) {
    int width = 32 / dot->count;
    bool a_is_signed = is_signed_type(dot->a), b_is_signed = is_signed_type(dot->b);
    int64_t sum = 0;
    for (int shift = 0; shift < 32; shift += width)
        sum += low_part(a >> shift, width, a_is_signed) * low_part(b >> shift, width, b_is_signed);
    return sum;
}

static int64_t sums_in_halves(const DotForm *dot, int64_t a, int64_t b, int64_t c) {
    int64_t word = 0;
    for (int shift = 0; shift < 32; shift += 16) {
        int64_t pair = sum_of_products(dot, a >> shift & 0xffff, b >> shift & 0xffff);
        pair = pair < INT16_MIN ? INT16_MIN : pair > INT16_MAX ? INT16_MAX : pair;
        word |= (((c >> shift) + pair) & 0xffff) << shift;
    }
    return word;
}

static int64_t two_bytes_widened(int64_t word, Type type) {
    int64_t low = low_part(word, 8, is_signed_type(type));
    int64_t high = low_part(word >> 16, 8, is_signed_type(type));
    return (low & 0xffff) | (high & 0xffff) << 16;
}

void apply_operation(const Expr *expr, const Scalar *const *operands, Scalar *result, int lanes) {
    Operation operation = {expr->op, expr->type, expr->operands[0]->type, expr->count,
                           .subject = expr->subject};
    apply_to_lanes(&operation, operands, result, lanes);
}

void apply_to_lanes(const Operation *expr, const Scalar *const *operands, Scalar *result,
                    int lanes) {
    Op op = expr->op;
    Type type = expr->operand_type;
    const Scalar *a = operands[0], *b = operands[expr->count > 1], *c = operands[expr->count - 1];
    if (op == OP_SELECT)
        EACH_LANE(i, a[l].i ? b[l].i : c[l].i);
    else if (op == OP_CAST)
        cast_lanes(type, expr->type, a, result, lanes);
    else if (op == OP_BITCAST)
        bitcast_lanes(type, expr->type, a, result, lanes);
    else if (op == OP_DOT && expr->dot->is_in_halves)
        EACH_LANE(i, sums_in_halves(expr->dot, a[l].i, b[l].i, c[l].i));
    else if (op == OP_DOT)
        EACH_LANE(i, c[l].i + sum_of_products(expr->dot, a[l].i, b[l].i));
    else if (op == OP_EVEN_BYTES || op == OP_ODD_BYTES)
        EACH_LANE(i, two_bytes_widened(op == OP_ODD_BYTES ? a[l].i >> 8 : a[l].i, type));
    else if (op == OP_FROM_HALF)
        EACH_LANE(f, from_half((uint32_t)a[l].i));
    else if (op == OP_TO_HALF)
        EACH_LANE(i, to_half((float)a[l].f));
    else if (op == OP_FMA && type == TYPE_F32)
        EACH_LANE(f, fmaf((float)a[l].f, (float)b[l].f, (float)c[l].f));
    else if (op == OP_FMA)
        EACH_LANE(f, fma(a[l].f, b[l].f, c[l].f));
    else if (op == OP_LIBM && type == TYPE_F32)
        EACH_LANE(f, expr->function->f32((float)a[l].f, (float)b[l].f));
    else if (op == OP_LIBM)
        EACH_LANE(f, expr->function->f64(a[l].f, b[l].f));
    else if (is_float(type))
        apply_to_floats(op, a, b, result, lanes);
    else
        apply_to_integers(op, type, a, b, result, lanes);
    fit_lanes(expr->type, result, lanes);
}
