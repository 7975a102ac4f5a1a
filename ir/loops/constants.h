// The pool of a model's constants. Each recipe runs once, however many programs use it, and its
// bytes stay as long as one of those does. The caller keeps other threads out.
#ifndef FUSEC_IR_LOOPS_CONSTANTS_H
#define FUSEC_IR_LOOPS_CONSTANTS_H

#include "ir/loops/program.h"

typedef struct ConstantPool ConstantPool;

// `ctx` must outlive every holder.
ConstantPool *create_constant_pool(Ctx *ctx);

// Sets the `data` of each of the program's constants, aligned, to last until `holder` is destroyed.
// Data that is a key of `lasting` does so already, and is not copied. The program's own context,
// `ctx`, takes any failure, and loses its folded constants on the way.
void take_constants(Ctx *ctx, ConstantPool *pool, Ctx *holder, const Program *program,
                    const Map *lasting);

// Likewise for a program that shares nothing, and ends with `ctx`. Nothing is copied or aligned.
void make_constants(Ctx *ctx, const Program *program);

#endif
