// Programs of the loop IR put together by hand, to test a back end apart from the passes.
#ifndef FUSEC_TESTS_HANDMADE_H
#define FUSEC_TESTS_HANDMADE_H

#include "codegen/executable.h"
#include "ir/loops/program.h"

Program *handmade_program(Ctx *ctx, const char *target);

// Adds an input, an output, a constant or a temporary with one axis.
Buffer *handmade_buffer(Ctx *ctx, Program *program, BufferKind kind, const char *name, Type type,
                        Expr *extent);

// Adds an empty kernel, and appends a call of it to `block`.
Stmt *handmade_call(Ctx *ctx, Program *program, Block *block, const char *label);

// Passes a buffer of the entry function, or a scalar, and returns the kernel's parameter for it.
Buffer *pass_buffer(Ctx *ctx, Stmt *call, Buffer *buffer);
Expr *pass_scalar(Ctx *ctx, Stmt *call, Expr *value);

Expr *whole_vector(Ctx *ctx, Buffer *buffer, Expr *offset, int lanes);
void handmade_check(Ctx *ctx, Program *program, Block *block, Expr *condition, const char *message);

// As `build_with_cc`, for a target that this processor runs.
EntryPoint build_with_jit(Ctx *ctx, const Program *program, bool profile);

#endif
