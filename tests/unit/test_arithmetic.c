// The corners of arithmetic, against values worked out from ir/expr/expr.h and IEEE 754.
#include "ir/expr/arithmetic.h"

#include <criterion/criterion.h>
#include <math.h>

typedef struct {
    Op op;
    Type from, to;
    Scalar a, b, expected;
} Case;

// clang-format off
#define INTEGERS(op, type, a, b, expected) {op, type, type, {.i = (a)}, {.i = (b)}, {.i = (expected)}}
#define FLOATS(op, a, b, expected) {op, TYPE_F32, TYPE_F32, {.f = (a)}, {.f = (b)}, {.f = (expected)}}
// clang-format on

static const Case cases[] = {
    INTEGERS(OP_ADD, TYPE_I8, 127, 1, -128),
    INTEGERS(OP_SUB, TYPE_U16, 0, 1, 65535),
    INTEGERS(OP_MUL, TYPE_I64, INT64_MAX, 2, -2),
    INTEGERS(OP_DIV, TYPE_I32, -7, 2, -3),
    INTEGERS(OP_DIV, TYPE_I32, 7, 0, 0),
    INTEGERS(OP_DIV, TYPE_I32, INT32_MIN, -1, INT32_MIN),
    INTEGERS(OP_DIV, TYPE_I64, INT64_MIN, -1, INT64_MIN),
    INTEGERS(OP_DIV, TYPE_U64, -1, 2, INT64_MAX),
    INTEGERS(OP_FLOORDIV, TYPE_I64, -7, 2, -4),
    INTEGERS(OP_FLOORDIV, TYPE_I64, 6, -2, -3),
    INTEGERS(OP_REM, TYPE_I64, -7, 2, -1),
    INTEGERS(OP_REM, TYPE_I64, INT64_MIN, -1, 0),
    INTEGERS(OP_MOD, TYPE_I64, -7, 3, 2),
    INTEGERS(OP_MOD, TYPE_I64, 7, -3, -2),
    INTEGERS(OP_MOD, TYPE_I64, 7, 0, 0),
    INTEGERS(OP_MAX, TYPE_U64, -1, 1, -1),
    INTEGERS(OP_ABS, TYPE_I16, INT16_MIN, 0, INT16_MIN),
    INTEGERS(OP_NOT, TYPE_BOOL, 1, 0, 0),
    INTEGERS(OP_NOT, TYPE_U8, 1, 0, 254),
    INTEGERS(OP_SHL, TYPE_U8, 255, 8, 0),
    INTEGERS(OP_SHL, TYPE_I64, 1, -1, 0),
    INTEGERS(OP_SHR, TYPE_I8, -128, 100, -1),
    INTEGERS(OP_SHR, TYPE_U32, UINT32_MAX, 32, 0),
    INTEGERS(OP_SHR, TYPE_U64, -1, 63, 1),
    INTEGERS(OP_HIGH_PRODUCT, TYPE_I32, 3, 1 << 30, 2),
    INTEGERS(OP_HIGH_PRODUCT, TYPE_I32, -3, 1 << 30, -1),
    INTEGERS(OP_HIGH_PRODUCT, TYPE_I32, INT32_MIN, -INT32_MAX, INT32_MAX),
    FLOATS(OP_ADD, 16777216, 1, 16777216),
    FLOATS(OP_MIN, NAN, 1, 1),
    FLOATS(OP_MAX, 0.0, -0.0, -0.0),
    FLOATS(OP_REM, -7.5, 2, -1.5),
    FLOATS(OP_ROUND, 2.5, 0, 2),
    FLOATS(OP_ROUND, -0.5, 0, -0.0),
    {OP_NE, TYPE_F32, TYPE_BOOL, {.f = NAN}, {.f = NAN}, {.i = 1}},
    {OP_LE, TYPE_F32, TYPE_BOOL, {.f = NAN}, {.f = 1}, {.i = 0}},
    {OP_CAST, TYPE_F32, TYPE_I32, .a.f = NAN, .expected.i = 0},
    {OP_CAST, TYPE_F32, TYPE_I8, .a.f = -128.5, .expected.i = -128},
    {OP_CAST, TYPE_F32, TYPE_U8, .a.f = -3, .expected.i = 0},
    {OP_CAST, TYPE_F64, TYPE_I64, .a.f = 0x1p63, .expected.i = INT64_MAX},
    {OP_CAST, TYPE_F64, TYPE_U64, .a.f = 0x1p63, .expected.i = INT64_MIN},
    {OP_CAST, TYPE_F32, TYPE_BOOL, .a.f = NAN, .expected.i = 1},
    {OP_CAST, TYPE_I32, TYPE_BOOL, .a.i = 256, .expected.i = 1},
    {OP_CAST, TYPE_U64, TYPE_F64, .a.i = -1, .expected.f = 0x1p64},
    // Just above halfway between two floats, by a bit that a double would lose.
    {OP_CAST, TYPE_I64, TYPE_F32, .a.i = 0x1000001000000001, .expected.f = 0x1.000002p60},
    {OP_BITCAST, TYPE_F32, TYPE_I32, .a.f = -0.0, .expected.i = INT32_MIN},
    {OP_BITCAST, TYPE_U32, TYPE_F32, .a.i = 0x3fc00000, .expected.f = 1.5},
    {OP_EVEN_BYTES, TYPE_U32, TYPE_U32, .a.i = 0x11f02280, .expected.i = 0x00f00080},
    {OP_EVEN_BYTES, TYPE_I32, TYPE_I32, .a.i = 0x11702280, .expected.i = 0x0070ff80},
    {OP_ODD_BYTES, TYPE_I32, TYPE_I32, .a.i = (int32_t)0xf0117f22,
     .expected.i = (int32_t)0xfff0007f},
    // 255 * -128 + 1 * 2 + 0 * 5 + 128 * 127, plus the second operand again
    {OP_DOT,
     TYPE_I32,
     TYPE_I32,
     {.i = (int32_t)0x800001ff},
     {.i = 0x7f050280},
     {.i = 0x7f050280 - 16382}},
    // a * b + b, whose last bit is lost if the product is rounded.
    {OP_FMA, TYPE_F32, TYPE_F32, {.f = -0x1.fffffcp-1}, {.f = 0x1.000002p0}, {.f = 0x1.000002p-23}},
};

static void check_cases(Ctx *ctx, void *unused) {
    (void)unused;
    Expr *expr = allocate(ctx, 1, sizeof(Expr) + sizeof(Expr *));
    expr->operands[0] = NEW(ctx, Expr);
    expr->count = 2;
    for (int n = 0; n < COUNT(cases); n++) {
        const Case *test = &cases[n];
        Scalar result;
        expr->op = test->op;
        expr->dot = &dot_u8_i8;
        expr->type = test->to;
        expr->operands[0]->type = test->from;
        apply_operation(expr, (const Scalar *[]){&test->a, &test->b}, &result, 1);
        cr_expect_eq(result.i, test->expected.i, "case %d, %s", n, op_name(test->op));
    }
}

Test(arithmetic, corners) {
    Ctx *ctx = create_context();
    cr_assert(protect(ctx, check_cases, NULL));
    destroy_context(ctx);
}

Test(arithmetic, finds_library_functions) {
    cr_expect_eq(find_libm_function("pow")->f32(2, 10), 1024);
    cr_expect_eq(find_libm_function("exp")->f64(0, 7), 1);
    cr_expect_null(find_libm_function("system"));
}
