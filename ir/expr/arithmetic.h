// What each operation computes: the one definition, used to fold constants and by the evaluator.
#ifndef FUSEC_IR_EXPR_ARITHMETIC_H
#define FUSEC_IR_EXPR_ARITHMETIC_H

#include "ir/expr/expr.h"

// Computes `lanes` results of an operation from OP_ADD to OP_LIBM. Only the operation and the types
// are taken from `expr`; operands[n] has the lanes of its nth operand.
void apply_operation(const Expr *expr, const Scalar *const *operands, Scalar *result, int lanes);

// Likewise where there is no expression.
typedef struct {
    Op op;
    Type type, operand_type; // of the result, and of the first operand
    int count;
    union { // as in Expr
        const void *subject;
        const LibmFunction *function;
        const DotForm *dot;
    };
} Operation;

void apply_to_lanes(const Operation *expr, const Scalar *const *operands, Scalar *result,
                    int lanes);

// `value` wrapped or rounded to a machine type.
Scalar fit_to_type(Type type, Scalar value);

// Between an f32 and the bits of an f16.
float from_half(uint32_t code);
int64_t to_half(float x);

#endif
