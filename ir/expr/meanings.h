// Why a number that no reader would recognise is what it is. Whoever puts one into a formula says
// so here, and generated C defines it once, under that comment. It changes no result.
#ifndef FUSEC_IR_EXPR_MEANINGS_H
#define FUSEC_IR_EXPR_MEANINGS_H

#include "ir/expr/expr.h"

typedef struct {
    const char *name, *text;
    bool is_shared; // by several numbers
} Meaning;

// The first meaning of a value stands. A float has that of its magnitude.
void explain_value(Ctx *ctx, Type type, Scalar value, Meaning meaning);
Expr *explained(Ctx *ctx, Expr *expr, Meaning meaning);       // returns it; it need be no constant
const Meaning *meaning_of(Ctx *ctx, Type type, Scalar value); // NULL if it has none

// Adding it to an f32 within 2^22 rounds that to even, and leaves the result in the low bits.
#define ROUNDER 12582912.0
enum { ROUNDER_BITS = 0x4b400000 };

#endif
