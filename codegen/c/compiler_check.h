// Whether the C compiler can serve a file's target, and the #error that says what to do if not.
#ifndef FUSEC_CODEGEN_C_COMPILER_CHECK_H
#define FUSEC_CODEGEN_C_COMPILER_CHECK_H

#include "ir/base/text.h"
#include "ir/loops/program.h"

// Defines INTRINSICS where it can. Neither prints anything for a target that any compiler serves.
void print_compiler_test(Text *text, const Program *program);

// This follows the errors for a big-endian processor and for a compiler with no vectors.
void print_compiler_advice(Text *text, const Program *program);

#endif
