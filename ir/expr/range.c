// Interval analysis. Where an operation may wrap, its range is that of its type. A u64 that may be
// 2^63 or more has the range of its bits, which starts below zero.
#include "ir/expr/intern.h"
#include "ir/graph/graph.h"

#include <math.h>

static const Range unbounded = {INT64_MIN, INT64_MAX};

Range type_range(Type type) {
    if (type == TYPE_BOOL)
        return (Range){0, 1};
    if (!is_integer_type(type) || type_size(type) == 8)
        return unbounded;
    int64_t values = INT64_C(1) << (8 * type_size(type));
    return is_signed_type(type) ? (Range){-values / 2, values / 2 - 1} : (Range){0, values - 1};
}

bool is_modest(Range range) {
    return range.lo > -(INT64_C(1) << 61) && range.hi < INT64_C(1) << 61;
}

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static Range join(Range a, Range b) {
    return (Range){smaller(a.lo, b.lo), larger(a.hi, b.hi)};
}

// For an operation that is monotonic in each operand.
static Range over_corners(Op op, Range a, Range b) {
    Range range = {INT64_MAX, INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int64_t x = corner & 1 ? a.hi : a.lo, y = corner & 2 ? b.hi : b.lo, value = 0;
        if ((op == OP_ADD && __builtin_add_overflow(x, y, &value)) ||
            (op == OP_SUB && __builtin_sub_overflow(x, y, &value)) ||
            (op == OP_MUL && __builtin_mul_overflow(x, y, &value)))
            return unbounded;
        if (op == OP_DIV || op == OP_FLOORDIV)
            value = x / y - (op == OP_FLOORDIV && x % y < 0);
        range = join(range, (Range){value, value});
    }
    return range;
}

static Range of_division(Op op, Range a, Range b) {
    if (b.lo < 0) { // a quotient is no larger than the dividend, nor a remainder than the divisor
        Range limit = op == OP_MOD || op == OP_REM ? b : a;
        if (!is_modest(limit))
            return unbounded;
        int64_t most = larger(limit.hi, -limit.lo);
        return (Range){-most, most};
    }
    Range by_zero = {0, 0};
    if (b.hi == 0)
        return by_zero;
    if (op == OP_MOD || op == OP_REM) {
        if (a.lo >= 0)
            return (Range){0, smaller(a.hi, b.hi - 1)};
        return (Range){op == OP_REM ? 1 - b.hi : 0, b.hi - 1};
    }
    Range range = over_corners(op, a, (Range){larger(b.lo, 1), b.hi});
    return b.lo == 0 ? join(range, by_zero) : range;
}

static Range of_bits(Op op, Range a, Range b) {
    if (op == OP_AND && (a.lo >= 0 || b.lo >= 0))
        return (Range){0, smaller(a.lo >= 0 ? a.hi : INT64_MAX, b.lo >= 0 ? b.hi : INT64_MAX)};
    if (a.lo < 0 || b.lo < 0)
        return unbounded;
    if (op == OP_SHR)
        return (Range){a.lo >> smaller(b.hi, 63), a.hi >> smaller(b.lo, 63)};
    if (op == OP_SHL)
        return b.hi > 62 ? unbounded
                         : over_corners(OP_MUL, a, (Range){INT64_C(1) << b.lo, INT64_C(1) << b.hi});
    int64_t all_ones = 0;
    while (all_ones < larger(a.hi, b.hi))
        all_ones = 2 * all_ones + 1;
    return (Range){0, all_ones};
}

// The range of the exact result, before it wraps.
static Range of_arithmetic(const Expr *form, Expr *const *operands) {
    Range a = operands[0]->range, b = form->count > 1 ? operands[1]->range : a;
    if (form->type == TYPE_U64 && form->op != OP_AND && (a.lo < 0 || b.lo < 0))
        return unbounded;
    switch (form->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
        return over_corners(form->op, a, b);
    case OP_DIV:
    case OP_REM:
    case OP_FLOORDIV:
    case OP_MOD:
        return of_division(form->op, a, b);
    case OP_MIN:
        return (Range){smaller(a.lo, b.lo), smaller(a.hi, b.hi)};
    case OP_MAX:
        return (Range){larger(a.lo, b.lo), larger(a.hi, b.hi)};
    case OP_NEG:
        return over_corners(OP_SUB, (Range){0, 0}, a);
    case OP_ABS:
        return a.lo == INT64_MIN ? unbounded
                                 : (Range){larger(0, larger(a.lo, -a.hi)), larger(a.hi, -a.lo)};
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_SHR:
        return of_bits(form->op, a, b);
    default:
        return unbounded;
    }
}

static Range within_type(Type type, Range range) {
    Range whole = type_range(type);
    int64_t least = type == TYPE_U64 ? 0 : whole.lo;
    return range.lo >= least && range.hi <= whole.hi ? range : whole;
}

// Bounds of a float that is computed from integers, as a scaled size is.
typedef struct {
    double lo, hi;
} FloatRange;

enum { DEEPEST_FLOAT = 12 };

// NaN unless the operation is monotonic in each operand.
static double monotonic(Op op, double x, double y) {
    switch (op) {
    case OP_ADD:
        return x + y;
    case OP_SUB:
        return x - y;
    case OP_MUL:
        return x * y;
    case OP_DIV:
        return x / y;
    case OP_CAST:
        return x;
    case OP_FLOOR:
        return floor(x);
    case OP_CEIL:
        return ceil(x);
    case OP_TRUNC:
        return trunc(x);
    case OP_ROUND:
        return nearbyint(x);
    case OP_MIN:
        return fmin(x, y);
    case OP_MAX:
        return fmax(x, y);
    default:
        return NAN;
    }
}

// Succeeds only within 2^52, where a double holds every integer.
static bool find_float_range(const Expr *expr, int depth, FloatRange *range) {
    const double limit = 0x1p52;
    if (is_constant(expr) && is_float_type(expr->type)) {
        *range = (FloatRange){expr->value.f, expr->value.f};
        return fabs(range->lo) < limit;
    }
    if (!is_float_type(expr->type)) {
        *range = (FloatRange){(double)expr->range.lo, (double)expr->range.hi};
        return range->lo > (expr->type == TYPE_U64 ? -1 : -limit) && range->hi < limit;
    }
    FloatRange a, b = {1, 1};
    if (expr->op == OP_SELECT) {
        if (depth == DEEPEST_FLOAT || !find_float_range(expr->operands[1], depth + 1, &a) ||
            !find_float_range(expr->operands[2], depth + 1, &b))
            return false;
        *range = (FloatRange){fmin(a.lo, b.lo), fmax(a.hi, b.hi)};
        return true;
    }
    if (depth == DEEPEST_FLOAT || isnan(monotonic(expr->op, 1, 1)) ||
        !find_float_range(expr->operands[0], depth + 1, &a) ||
        (expr->count > 1 && !find_float_range(expr->operands[1], depth + 1, &b)) ||
        (expr->op == OP_DIV && b.lo <= 0 && b.hi >= 0))
        return false;
    *range = (FloatRange){INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        double value = monotonic(expr->op, corner & 1 ? a.hi : a.lo, corner & 2 ? b.hi : b.lo);
        value = expr->type == TYPE_F32 ? (float)value : value;
        *range = (FloatRange){fmin(range->lo, value), fmax(range->hi, value)};
    }
    return range->lo > -limit && range->hi < limit;
}

static Range of_cast(Type type, const Expr *source) {
    FloatRange range;
    if (is_float_type(source->type) && type != TYPE_BOOL && find_float_range(source, 0, &range))
        return (Range){(int64_t)range.lo, (int64_t)range.hi};
    return source->range;
}

Range find_range(const Expr *form, Expr *const *operands) {
    if (is_float_type(form->type))
        return unbounded;
    switch (form->op) {
    case OP_CONST:
        return (Range){form->value.i, form->value.i};
    case OP_VAR:
        return form->range;
    case OP_LOAD:
        return form->node->range;
    case OP_IOTA:
        return within_type(form->type, (Range){0, form->lanes - 1});
    case OP_SPLAT:
    case OP_LANES:
        return operands[0]->range;
    case OP_CLAMP_TO_I8:
        return type_range(TYPE_I8);
    case OP_SHUFFLE:
        return join(operands[0]->range, operands[1]->range);
    case OP_SELECT:
        return within_type(form->type, join(operands[1]->range, operands[2]->range));
    case OP_CAST:
        return within_type(form->type, of_cast(form->type, operands[0]));
    case OP_READ:
    case OP_GATHER:
        return type_range(form->type);
    default:
        return within_type(form->type, of_arithmetic(form, operands));
    }
}
