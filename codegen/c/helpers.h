// The vector types and small inline functions of a generated file, each printed at its first use.
#ifndef FUSEC_CODEGEN_C_HELPERS_H
#define FUSEC_CODEGEN_C_HELPERS_H

#include "codegen/c/text.h"
#include "ir/expr/expr.h"
#include "ir/target/target.h"

typedef struct NumberSeries NumberSeries;

typedef struct {
    Ctx *ctx;
    const Target *target;
    Text types, functions;
    LIST(NumberSeries *) numbers;
    Map printed, series_by_name;
    bool has_intrinsics;
    // In a family, each member has helpers of its own for vectors, whose names start with its own.
    const char *member;
    Text *vector_functions;
} Helpers;

// A scalar or a vector.
typedef struct {
    Type type;
    int lanes;
} ValueType;

Type sized_integer(int size, bool is_signed);

// A bool vector is a vector of these signed integers, each 0 or -1.
Type mask_type(const Target *target, int lanes);

// Each returns the name to use.
const char *use_type(Helpers *helpers, ValueType value);
const char *use_stored_type(Helpers *helpers, Type type); // for an element behind a pointer
const char *use_helper(Helpers *helpers, const char *name, ValueType value);
const char *use_conversion(Helpers *helpers, const char *name, ValueType from, ValueType to);
const char *use_libm(Helpers *helpers, const LibmFunction *function, ValueType value);
const char *use_shuffle(Helpers *helpers, const Expr *shuffle);
const char *use_dot(Helpers *helpers, const DotForm *dot, ValueType value);

// numbers.c
const char *use_number(Helpers *helpers, Type type, Scalar value); // NULL if it needs no name
void print_numbers(Text *text, const Helpers *helpers);

#endif
