// The normal form of scalar i64 arithmetic: a sum of products of atoms, each with a coefficient.
// An atom is any other expression, such as a variable, a load or a quotient.
#ifndef FUSEC_IR_EXPR_AFFINE_H
#define FUSEC_IR_EXPR_AFFINE_H

#include "ir/expr/expr.h"

enum { MAX_TERMS = 32, MAX_FACTORS = 8 }; // anything larger is left as it is, as one atom

typedef struct {
    Expr *product;
    int64_t coefficient;
} Term;

typedef struct {
    Term terms[MAX_TERMS];
    int count;
    int64_t constant;
} Sum;

Sum terms_of(Expr *expr);

// Writes the atoms of a term's product, and returns how many there are.
int factors_of(Expr *product, Expr *factors[MAX_FACTORS]);

// If `expr` is stride * var + rest, where neither of those mentions `var`, the stride. Else NULL.
Expr *stride_of(Ctx *ctx, Expr *expr, Expr *var);

// A term divided by the nth of its atoms.
Expr *cofactor_of(Ctx *ctx, Term term, int n);

#endif
