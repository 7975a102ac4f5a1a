// A piece of a C expression, which knows when it needs parentheses. Private to the files that print
// expressions.
//
// Unless it is a constant, the C for an expression has the expression's own type, or int where C
// promotes that, or its `held_type`.
#ifndef FUSEC_CODEGEN_C_CODE_H
#define FUSEC_CODEGEN_C_CODE_H

#include "codegen/c/printer.h"

// How loosely C binds, with all that compilers want in parentheses taken as LOOSE.
typedef enum { ATOM, PREFIX, PRODUCT, SUM, COMPARISON, LOOSE } Precedence;

typedef struct {
    const char *text;
    Precedence precedence;
} Code;

#define CODE(f, precedence, ...) ((Code){format_string((f)->ctx, __VA_ARGS__), precedence})

// code.c
const char *within(CFunction *f, Code code, Precedence loosest); // in parentheses if it is looser
ValueType value_type_of(const Expr *expr);
const char *c_type(CFunction *f, Type type, int lanes);
const char *helper(CFunction *f, const char *name, Type type, int lanes);
Type mask_of(const CFunction *f, int lanes);
bool outgrows_operands(const CFunction *f, const Expr *expr);
Code translate_operand(CFunction *f, Expr *expr); // `translate`, made fit to stand within more C
Code call_function(CFunction *f, const char *name, Expr *expr); // on the operands of `expr`
Code call_helper(CFunction *f, const char *name, Expr *expr);
Code infix(CFunction *f, Expr *a, const char *symbol, Expr *b, Precedence precedence);
Code prefix(CFunction *f, const char *symbol, Code a);
Code c_cast(CFunction *f, Type type, int lanes, Code a);
Code literal_code(CFunction *f, Type type, Scalar value);
Code broadcast(CFunction *f, Type type, int lanes, Code scalar);

// conversions.c
Code resize(CFunction *f, Code a, Type from, Type to, int lanes);
Code as_bool(CFunction *f, Code comparison, Type compared, int lanes);
const char *comparing_helper(CFunction *f, Op op, Type type, int lanes); // NULL for C's operator
Code convert_code(CFunction *f, Code a, Type from, Type to, int lanes);
Code reinterpret(CFunction *f, Expr *expr);
Code some_lanes(CFunction *f, Expr *expr);

// memory.c
Code read_memory(CFunction *f, const Expr *place);
// Whether one instruction moves `place` to or from a register of the type `wide`.
bool converts_on_the_way(const CFunction *f, const Expr *place, Type wide, bool is_store);
Code read_widened(CFunction *f, const Expr *conversion);
Expr *as_word_read(const CFunction *f, Expr *expr);

// expressions.c
Code translate(CFunction *f, Expr *expr);

#endif
