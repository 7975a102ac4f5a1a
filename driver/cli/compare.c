// Elements of any type as numbers, and the comparison of a result with what is expected.
#include "driver/cli/cli.h"

#include "frontend/strings/fixed_width.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef enum { ALL_FINITE, NAN_AS_IEEE, NAN_ALL_ONES, NAN_NEGATIVE_ZERO } Specials;

static const struct {
    int exponent_bits, fraction_bits, bias;
    Specials specials;
} formats[TYPE_COUNT] = {
    [TYPE_F16] = {5, 10, 15, NAN_AS_IEEE},     [TYPE_BF16] = {8, 7, 127, NAN_AS_IEEE},
    [TYPE_F8E4M3FN] = {4, 3, 7, NAN_ALL_ONES}, [TYPE_F8E4M3FNUZ] = {4, 3, 8, NAN_NEGATIVE_ZERO},
    [TYPE_F8E5M2] = {5, 2, 15, NAN_AS_IEEE},   [TYPE_F8E5M2FNUZ] = {5, 2, 16, NAN_NEGATIVE_ZERO},
    [TYPE_F8E8M0] = {8, 0, 127, NAN_ALL_ONES}, [TYPE_F4E2M1] = {2, 1, 1, ALL_FINITE},
    [TYPE_F6E2M3] = {2, 3, 1, ALL_FINITE},     [TYPE_F6E3M2] = {3, 2, 3, ALL_FINITE},
};

static double decode_float(Type type, int bits) {
    int fraction_bits = formats[type].fraction_bits,
        width = formats[type].exponent_bits + fraction_bits;
    int magnitude = bits & ((1 << width) - 1), fraction = bits & ((1 << fraction_bits) - 1);
    int exponent = magnitude >> fraction_bits;
    double sign = bits >> width & 1 ? -1 : 1;
    Specials specials = formats[type].specials;
    if (specials == NAN_AS_IEEE && exponent == (1 << formats[type].exponent_bits) - 1)
        return fraction ? NAN : sign * INFINITY;
    if ((specials == NAN_ALL_ONES && magnitude == (1 << width) - 1) ||
        (specials == NAN_NEGATIVE_ZERO && !magnitude && sign < 0))
        return NAN;
    int scale = exponent - formats[type].bias - fraction_bits;
    bool is_subnormal = !exponent && fraction_bits;
    return sign * (is_subnormal ? ldexp(fraction, scale + 1)
                                : ldexp(fraction + (1 << fraction_bits), scale));
}

static bool is_exact_type(Type type) {
    return type == TYPE_BOOL || is_integer_type(type);
}

static int64_t integer_at(const Array *array, int64_t index) {
    if (array->type == TYPE_BOOL) // a byte other than 0 or 1 must show
        return ((const uint8_t *)array->data)[index];
    int64_t value = read_element(storage_type(array->type), array->data, index).i;
    if (is_machine_type(array->type))
        return value;
    int64_t values = array->type == TYPE_I4 || array->type == TYPE_U4 ? 16 : 4;
    value &= values - 1;
    return is_signed_type(array->type) && value >= values / 2 ? value - values : value;
}

int64_t count_numbers(const Array *array) {
    return array_count(array) * (is_complex_type(array->type) ? 2 : 1);
}

double number_at(const Array *array, int64_t index) {
    if (array->type == TYPE_U64)
        return (double)(uint64_t)integer_at(array, index);
    if (is_exact_type(array->type))
        return (double)integer_at(array, index);
    Scalar element = read_element(storage_type(array->type), array->data, index);
    return formats[array->type].bias ? decode_float(array->type, (int)element.i) : element.f;
}

static const char *describe_string(Ctx *ctx, Bytes string) {
    enum { MOST_SHOWN = 200 };
    size_t shown =
        strnlen((const char *)string.data, string.size < MOST_SHOWN ? string.size : MOST_SHOWN);
    while (shown && !is_utf8(ctx, (Bytes){string.data, shown}))
        shown--;
    const char *quoted = quote_string(ctx, copy_string(ctx, (const char *)string.data, shown));
    return shown < string.size ? format_string(ctx, "%s...", quoted) : quoted;
}

const char *describe_number(Ctx *ctx, const Array *array, int64_t index) {
    if (array->type == TYPE_STRING)
        return describe_string(ctx, string_at(array, index));
    if (array->type == TYPE_U64)
        return format_string(ctx, "%" PRIu64, (uint64_t)integer_at(array, index));
    if (is_exact_type(array->type))
        return format_string(ctx, "%" PRId64, integer_at(array, index));
    return format_float(ctx, number_at(array, index), storage_type(array->type) == TYPE_F64);
}

static bool is_close(const Array *actual, const Array *expected, int64_t index,
                     Tolerance tolerance) {
    if (expected->type == TYPE_STRING) {
        Bytes a = string_at(actual, index), b = string_at(expected, index);
        return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
    }
    if (is_exact_type(expected->type))
        return integer_at(actual, index) == integer_at(expected, index);
    double got = number_at(actual, index), wanted = number_at(expected, index);
    if (!isfinite(got) || !isfinite(wanted))
        return got == wanted || (isnan(got) && isnan(wanted));
    return fabs(got - wanted) <= tolerance.absolute + tolerance.relative * fabs(wanted);
}

static bool have_same_form(const Array *a, const Array *b) {
    bool are_same = a->type == b->type && a->rank == b->rank;
    for (int axis = 0; are_same && axis < a->rank; axis++)
        are_same = a->shape[axis] == b->shape[axis];
    return are_same;
}

void require_close(Ctx *ctx, const Array *actual, const Array *expected, Tolerance tolerance) {
    if (!have_same_form(actual, expected))
        fail(ctx, "it is %s, expected %s", describe_array(ctx, actual),
             describe_array(ctx, expected));
    int64_t count = count_numbers(expected), wrong = 0, first = 0;
    for (int64_t i = 0; i < count; i++)
        if (!is_close(actual, expected, i, tolerance) && !wrong++)
            first = i;
    if (wrong)
        fail(ctx, "%" PRId64 " of %" PRId64 " values differ; number %" PRId64 " is %s, expected %s",
             wrong, count, first, describe_number(ctx, actual, first),
             describe_number(ctx, expected, first));
}
