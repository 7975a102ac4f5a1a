// Formulas of sizes as plain data, which outlasts their context and can be worked out at each call
// with no memory of its own. Each calculation gives one value, from those before it.
#ifndef FUSEC_IR_EXPR_CALCULATOR_H
#define FUSEC_IR_EXPR_CALCULATOR_H

#include "ir/expr/expr.h"

typedef struct {
    Op op; // for OP_VAR, the caller sets the value
    Type type, operand_type;
    int count, operands[3];
    Scalar value;     // OP_CONST
    char function[8]; // OP_LIBM
} Calculation;

typedef LIST(Calculation) Calculations;

typedef struct {
    Ctx *ctx;
    Calculations calculations;
    Map positions; // of each expression
} Calculator;

// Returns the position of its value. A given symbol with a definition stands for that; any other
// variable has a place for the caller to fill.
int add_formula(Calculator *calculator, Expr *formula);

// Works out the values from `first` up to `end`. False if a sum or a product of sizes overflows.
bool run_calculations(const Calculations *calculations, int first, int end, Scalar *values);

#endif
