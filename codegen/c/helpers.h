// The vector types and small inline functions of a generated file, each printed at its first use.
#ifndef FUSEC_CODEGEN_C_HELPERS_H
#define FUSEC_CODEGEN_C_HELPERS_H

#include "codegen/c/text.h"
#include "ir/expr/expr.h"
#include "ir/target/target.h"

typedef struct {
    Ctx *ctx;
    const Target *target;
    Text types, functions;
    Map printed;
    bool has_intrinsics;
} Helpers;

// A scalar or a vector.
typedef struct {
    Type type;
    int lanes;
} Form;

Type sized_integer(int size, bool is_signed);

// A bool vector is a vector of these signed integers, each 0 or -1.
Type mask_type(const Target *target, int lanes);

// Each returns the name to use.
const char *use_type(Helpers *helpers, Form form);
const char *use_helper(Helpers *helpers, const char *name, Form form);
const char *use_conversion(Helpers *helpers, const char *name, Form from, Form to);
const char *use_libm(Helpers *helpers, const LibmFunction *function, Form form);

// What the helpers compute, as templates; see templates.c.
enum {
    FOR_SIGNED = 1 << 0,
    FOR_UNSIGNED = 1 << 1,
    FOR_F32 = 1 << 2,
    FOR_F64 = 1 << 3,
    FOR_INTEGERS = FOR_SIGNED | FOR_UNSIGNED,
    FOR_FLOATS = FOR_F32 | FOR_F64,
    FOR_ALL = FOR_INTEGERS | FOR_FLOATS
};

typedef struct {
    const char *name; // NULL ends the table
    unsigned types;
    const char *signature; // "result(parameters)"
    const char *scalar;    // the body for one lane
    const char *vector;    // for several; if NULL, `scalar` is applied to each in turn
} Template;

// A faster body for vectors on x86.
typedef struct {
    const char *name; // NULL ends the table
    unsigned types;
    Isa isa;          // the least that has the instruction
    int element_size; // the least that it takes
    unsigned sizes;   // the sum of the sizes of vector that it takes
    const char *gcc, *clang;
} X86Template;

// And on AArch64.
typedef struct {
    const char *name; // NULL ends the table
    unsigned types;
    int element_size; // 0 for any
    unsigned sizes;   // the sum of the sizes of vector that it takes
    const char *body;
} NeonTemplate;

extern const Template helper_templates[];
extern const X86Template x86_templates[];
extern const NeonTemplate neon_templates[];

#endif
