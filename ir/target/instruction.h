// A row of an architecture's table of instructions, which the cost model and both printers read.
//
//   {OP_SQRT, ONLY_F32, 32, AVX, .c = "_mm256_sqrt_ps(a)"}
//
// says that with the feature AVX, C has a better way than a loop over the lanes to take the roots
// of 32 bytes of f32. Only OP_DOT needs a row; dots.h has what becomes of one that has none.
#ifndef FUSEC_IR_TARGET_INSTRUCTION_H
#define FUSEC_IR_TARGET_INSTRUCTION_H

#include "ir/expr/expr.h"
#include "ir/target/target.h"

typedef enum {
    ONLY_I8 = 1 << TYPE_I8,
    ONLY_U8 = 1 << TYPE_U8,
    ONLY_I16 = 1 << TYPE_I16,
    ONLY_I32 = 1 << TYPE_I32,
    ONLY_I64 = 1 << TYPE_I64,
    ONLY_F32 = 1 << TYPE_F32,
    ONLY_F64 = 1 << TYPE_F64,
    ANY_SIGNED = ONLY_I8 | ONLY_I16 | ONLY_I32 | ONLY_I64,
    ANY_UNSIGNED = ONLY_U8 | 1 << TYPE_U16 | 1 << TYPE_U32 | 1 << TYPE_U64,
    ANY_INTEGER = ANY_SIGNED | ANY_UNSIGNED,
    ANY_FLOAT = ONLY_F32 | ONLY_F64,
    ANY_NUMBER = ANY_INTEGER | ANY_FLOAT,
    ANY_8_BITS = ONLY_I8 | ONLY_U8,
    ANY_16_BITS = ONLY_I16 | 1 << TYPE_U16,
    INTEGER_32_BITS = ONLY_I32 | 1 << TYPE_U32,
    ANY_32_BITS = INTEGER_32_BITS | ONLY_F32,
    ANY_64_BITS = ONLY_I64 | 1 << TYPE_U64 | ONLY_F64,
} MachineTypes;

// In a row, a zero stands for what an ordinary operation takes.
typedef struct {
    double cycles;        // from the start of one to that of the next, if neither waits
    int factor_registers; // that hold one vector of a factor, while a tile's rows use it
    int spare_registers;  // for the other factor, and what is made on the way
    int unpacking[2];     // operations on each factor alone, which totals may share; 0 for none
} InstructionCost;

typedef struct {
    // OP_READ stands for the first `count` lanes, side by side. OP_LOAD stands for all of them,
    // where they have one of `types` in memory, and one of `results` in the register.
    // OP_GATHER stands for what is done to its offsets first.
    Op op;
    MachineTypes types; // of its operands
    int bytes;          // of an operand or the result, whichever is wider
    Features needs;
    MachineTypes results; // OP_CAST, OP_LOAD
    const DotForm *form;  // OP_DOT
    bool is_store;        // OP_READ, OP_LOAD: it writes those lanes
    InstructionCost cost;

    // Lines of C, of which the last is the value. They have the parameters and the $names of the
    // operation's helper in codegen/c/templates.c, whose own body serves where there are none.
    const char *c;
    const char *gcc; // if set, `c` is for Clang alone

    // Lines of LLVM assembly that set %result from the operands %a, %b and %c. A call's arguments
    // are all names. Without these lines, LLVM picks the instruction.
    const char *llvm;
} Instruction;

// What an instruction is wanted for.
typedef struct {
    Op op;
    Type type, result;
    int lanes;
    const DotForm *form;
    bool is_store;
} InstructionQuery;

// For an operation on values, as if it had `lanes`.
InstructionQuery query_for(const Expr *expr, int lanes);

const Instruction *find_instruction(const Target *target, InstructionQuery query); // or NULL

// With no zeros. `instruction` may be NULL, for an ordinary operation.
InstructionCost cost_of_instruction(const Target *target, const Instruction *instruction);

// Of an operation on values, on whole vectors, by its row or by what it is expanded into.
InstructionCost cost_of_operation(const Target *target, const Expr *expr);

int lanes_of_whole_vector(const Target *target, Type type); // 1 on a scalar target
int lanes_of_dot(const Target *target); // the bytes in its widest OP_DOT_LANES, or 0

#endif
