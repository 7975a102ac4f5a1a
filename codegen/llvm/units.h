// A program is compiled in units, each a module of its own; private to the LLVM back end.
#ifndef FUSEC_CODEGEN_LLVM_UNITS_H
#define FUSEC_CODEGEN_LLVM_UNITS_H

#include "ir/base/files.h"
#include "ir/loops/program.h"

typedef struct {
    const Program *program;
    bool profile;
    Function *const *kernels; // a run of the program's, which may still be growing
    int first, end;
    bool has_entry; // only the last unit has
    bool is_hasty;  // it is compiled as quickly as can be, into slow code
} LlvmUnit;

// Its object file, in memory of `ctx`. It only reads the program.
Bytes compile_unit(Ctx *ctx, const LlvmUnit *unit);

#endif
