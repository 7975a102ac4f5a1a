// Writes the loop IR as LLVM assembly; private to the LLVM back end. Assembly is the one form that
// every version of LLVM reads alike: pointers are written typed, and newer versions upgrade them.
//
// A bool is an i1 in registers and an i8 in memory. Every function here that returns a string
// appends the instructions that are needed, and returns the operand that names the result.
#ifndef FUSEC_CODEGEN_LLVM_WRITER_H
#define FUSEC_CODEGEN_LLVM_WRITER_H

#include "ir/base/text.h"
#include "ir/loops/program.h"

#define LLVM_ENTRY_NAME "fusec_entry"

typedef struct {
    Ctx *ctx;
    const Program *program;
    bool profile;
    Text module, declarations;
    Map declared; // by name
    int calls;    // written so far

    // Of the function that is being written.
    Text allocas, body;
    int serial;   // makes names unique
    Map operands; // of each buffer that is in a register, and each variable that never changes
    Map slots;    // the address of each variable that does
    Map computed; // the expressions of the current statement
} Writer;

// An operand with its type, which prints as "%s %s".
typedef struct {
    Type type;
    int lanes;
    const char *name;
} Operand;

const char *write_llvm_module(Ctx *ctx, const Program *program, bool profile);

// Instructions.
const char *llvm_emit(Writer *w, const char *format, ...) PRINTF_LIKE(2, 3);
const char *llvm_type(Writer *w, Type type, int lanes);   // "<8 x float>"
const char *llvm_suffix(Writer *w, Type type, int lanes); // "v8f32"
const char *llvm_typed(Writer *w, Operand operand);       // "<8 x float> %v1"
Operand llvm_integer(Writer *w, Type type, int lanes, int64_t value);
Operand llvm_sequence(Writer *w, Type type, int lanes, int64_t first, int64_t step);
Operand llvm_splat(Writer *w, Operand scalar, int lanes);
Operand llvm_shuffle(Writer *w, Operand vector, int lanes, int first, int step);
Operand llvm_compare(Writer *w, const char *comparison, Operand a, Operand b);
Operand llvm_cast(Writer *w, Operand a, Type type);
void llvm_declare(Writer *w, const char *result, const char *function, const char *parameters);

// Expressions and memory.
Operand llvm_value(Writer *w, const Expr *expr);
Type llvm_memory_type(Type type);
const char *llvm_invocation_field(Writer *w, size_t offset, const char *type);
const char *llvm_address(Writer *w, const Buffer *buffer, const Expr *offset, bool is_inside);
Operand llvm_read(Writer *w, const Expr *expr);
void llvm_store(Writer *w, const Expr *expr, Operand value);

#endif
