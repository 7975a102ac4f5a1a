// The LLVM back end: compiling and loading are separate steps, so that a cache can stand between
// them. LLVM is loaded on first use. In a build without it, each fails and says so.
#ifndef FUSEC_CODEGEN_LLVM_JIT_H
#define FUSEC_CODEGEN_LLVM_JIT_H

#include "codegen/executable.h"
#include "ir/base/files.h"
#include "ir/base/text.h"

// Object code for program->target, in memory of `ctx`. It holds no weights and no addresses, and
// depends on nothing but the program, `profile` and `llvm_identity`. It is one or more object
// files, each after its size.
Bytes compile_with_llvm(Ctx *ctx, const Program *program, bool profile);

// The same in steps, so that other threads compile while the caller lowers the program, and then
// packs its weights. The threads end with the innermost `protect` at the latest.
typedef struct LlvmBuild LlvmBuild;
LlvmBuild *begin_llvm_build(Ctx *ctx, bool profile);
void add_llvm_kernels(LlvmBuild *build, const Program *program); // those that it has so far
void add_llvm_entry(LlvmBuild *build, const Program *program);   // and any other kernels
Bytes finish_llvm_build(LlvmBuild *build);

// Loads what `compile_with_llvm` gave, until `ctx` is destroyed. The caller vouches that the bytes
// are intact, and that this CPU can run their target; it need not keep them.
EntryPoint load_llvm_object(Ctx *ctx, Bytes object);

// The module as LLVM assembly, after the passes.
void print_llvm_module(Text *text, const Program *program);

// The version of LLVM, such as "LLVM 14.0.6", without loading it; NULL in a build without LLVM.
const char *llvm_identity(void);

#endif
