// The pool of a model's constants. Each recipe runs once, however many programs use it, and its
// bytes stay as long as one of those does. The caller keeps other threads out.
#ifndef FUSEC_IR_LOOPS_CONSTANTS_H
#define FUSEC_IR_LOOPS_CONSTANTS_H

#include "ir/base/digest.h"
#include "ir/base/snapshots.h"
#include "ir/loops/program.h"

typedef struct ConstantPool ConstantPool;

// `ctx` must outlive every holder.
ConstantPool *create_constant_pool(Ctx *ctx);

typedef struct {
    Digest key;
    size_t bytes;
    void (*fill)(Ctx *ctx, void *subject, void *destination); // unless the pool has it
    void *subject;
} ConstantMaker;

// Gives the constant, aligned, to last until `holder` is destroyed. `ctx` takes any failure.
const void *take_constant(Ctx *ctx, ConstantPool *pool, Ctx *holder, const ConstantMaker *maker);

// Takes each of the program's constants so, and sets its `data`.
// Data that is a key of `lasting` does so already, and is not copied. The program's own context,
// `ctx`, takes any failure, and loses its folded constants on the way. The pages of `sources`,
// which may be NULL, leave memory as they are read.
void take_constants(Ctx *ctx, ConstantPool *pool, Ctx *holder, const Program *program,
                    const Map *lasting, const Snapshots *sources);

// Likewise for a program that shares nothing, and ends with `ctx`. Nothing is copied or aligned.
void make_constants(Ctx *ctx, const Program *program, const Snapshots *sources);

#endif
