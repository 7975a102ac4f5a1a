// Writes the loop IR as LLVM assembly; private to the LLVM back end. Assembly is the one form that
// every version of LLVM reads alike: pointers are written typed, and newer versions upgrade them.
//
// A bool is an i1 in registers and an i8 in memory. Every function here that returns a string
// appends the instructions that are needed, and returns the operand that names the result.
#ifndef FUSEC_CODEGEN_LLVM_WRITER_H
#define FUSEC_CODEGEN_LLVM_WRITER_H

#include "codegen/llvm/units.h"
#include "ir/base/text.h"

#define LLVM_ENTRY_NAME "fusec_entry"

// The body of a function, a loop or a branch.
typedef struct LlvmScope LlvmScope;

typedef struct {
    Ctx *ctx;
    const Program *program;
    bool profile;
    Text module, declarations;
    Map declared; // by name
    int calls;    // written so far

    // Of the function that is being written.
    LlvmScope *scope;
    Text allocas, body; // the body is that of the scope
    int serial;         // makes names unique
    Map operands; // of each buffer that is in a register, and each variable that never changes
    Map slots;    // the address of each variable that does, and of a parameter that is spilled
    Map computed; // the expressions of the current statement
    Map homes;    // the scope of each variable that never changes
    Map lasting;  // the expressions that later statements of their scope may use again
    Map steps;    // likewise the instructions of sums, by their text
} LlvmWriter;

// An operand with its type, which prints as "%s %s".
typedef struct {
    Type type;
    int lanes;
    const char *name;
} Operand;

const char *write_llvm_module(Ctx *ctx, const LlvmUnit *unit);

// Instructions.
const char *llvm_emit(LlvmWriter *w, const char *format, ...) PRINTF_LIKE(2, 3);
const char *llvm_type(LlvmWriter *w, Type type, int lanes);   // "<8 x float>"
const char *llvm_suffix(LlvmWriter *w, Type type, int lanes); // "v8f32"
const char *llvm_typed(LlvmWriter *w, Operand operand);       // "<8 x float> %v1"
Operand llvm_integer(LlvmWriter *w, Type type, int lanes, int64_t value);
Operand llvm_sequence(LlvmWriter *w, Type type, int lanes, int64_t first, int64_t step);
Operand llvm_splat(LlvmWriter *w, Operand scalar, int lanes);
Operand llvm_in_order(LlvmWriter *w, Operand vector);
Operand llvm_shuffle(LlvmWriter *w, Operand vector, int lanes, int first, int step);
Operand llvm_compare(LlvmWriter *w, const char *comparison, Operand a, Operand b);
Operand llvm_cast(LlvmWriter *w, Operand a, Type type);
Operand llvm_convert_half(LlvmWriter *w, Op op, Operand a);
void llvm_declare(LlvmWriter *w, const char *result, const char *function, const char *parameters);

// Appends the `llvm` of a row of the target's table.
const char *llvm_paste(LlvmWriter *w, const char *lines, const Operand *operands);

// Scopes, and the variables that never change in them.
void llvm_open_scope(LlvmWriter *w, bool is_loop);
void llvm_close_scope(LlvmWriter *w);
void llvm_define(LlvmWriter *w, const Expr *variable, const char *name);
void llvm_let(LlvmWriter *w, const Expr *local, const Expr *value);
const char *llvm_reload(LlvmWriter *w, const Buffer *spilled, const char *type);

// Expressions and memory.
Operand llvm_value(LlvmWriter *w, const Expr *expr);
const char *llvm_compute(LlvmWriter *w, const Expr *expr); // here and now, for `llvm_value`
Type llvm_memory_type(Type type);
const char *llvm_invocation_field(LlvmWriter *w, size_t offset, const char *type);
const char *llvm_address(LlvmWriter *w, const Buffer *buffer, const Expr *offset, bool is_inside);
Operand llvm_read(LlvmWriter *w, const Expr *expr);
void llvm_store(LlvmWriter *w, const Expr *expr, Operand value);

#endif
