#include "ir/expr/meanings.h"

#include "ir/base/text.h"
#include "ir/expr/intern.h"

#include <math.h>
#include <stdlib.h>

// An integer that is smaller is no riddle, and is too likely to turn up for another reason.
enum { LEAST_EXPLAINED = 1 << 16 };
enum { LARGEST_OFFSET = 512 }; // that is folded into the rounder, as a zero point is

static const Meaning rounder = {
    "rounder",
    .text = "1.5 * 2^23. A float of that size has no bits for a fraction, so adding it rounds to "
            "a whole number, which is then in the low bits."};

static const Meaning shifted_rounder = {
    "shifted rounder",
    "1.5 * 2^23 and a small whole number. Adding it to a float rounds that, and leaves "
    "the sum of the two in the low bits.",
    true};
static const Meaning less_rounder = {
    "less rounder",
    "A small offset less 0x4b400000, the bits of the rounder 1.5 * 2^23. Added to the bits of "
    "a float that has been rounded so, it leaves the integer plus that offset.",
    true};

static const char *key_of(Ctx *ctx, Type type, Scalar value) {
    if (is_float_type(type))
        value.f = fabs(value.f);
    return format_string(ctx, "%d %llx", type, (unsigned long long)value.i);
}

static bool is_plain(Type type, Scalar value) {
    return !is_float_type(type) && value.i > -LEAST_EXPLAINED && value.i < LEAST_EXPLAINED;
}

void explain_value(Ctx *ctx, Type type, Scalar value, Meaning meaning) {
    if (!is_plain(type, value) && !meaning_of(ctx, type, value))
        map_put_name(ctx, &expr_table(ctx)->meanings, key_of(ctx, type, value),
                     COPY_ARRAY(ctx, Meaning, &meaning, 1));
}

Expr *explained(Ctx *ctx, Expr *expr, Meaning meaning) {
    if (is_constant(expr))
        explain_value(ctx, expr->type, expr->value, meaning);
    return expr;
}

const Meaning *meaning_of(Ctx *ctx, Type type, Scalar value) {
    if (type == TYPE_F32 && fabs(fabs(value.f) - ROUNDER) <= LARGEST_OFFSET)
        return fabs(value.f) == ROUNDER ? &rounder : &shifted_rounder;
    if (type == TYPE_I32 && llabs(value.i + ROUNDER_BITS) <= LARGEST_OFFSET)
        return &less_rounder;
    if (is_plain(type, value))
        return NULL;
    return map_get_name(&expr_table(ctx)->meanings, key_of(ctx, type, value));
}
