// Estimates the size of a program's code and stack from its statements.
#include "codegen/footprint.h"

enum {
    INSTRUCTION_BYTES = 4,
    LOOP_INSTRUCTIONS = 6,
    SATURATION_INSTRUCTIONS = 12,
    FRAME_WORDS = 32 // saved registers, and values that find no register
};

// A constant or a variable takes none, and an address is mostly worked out by its loops.
static int64_t count_instructions(const Expr *expr) {
    if (!expr || !expr->count)
        return 0;
    if (expr->op == OP_READ)
        return 2;
    bool saturates = expr->op == OP_CAST && is_float_type(expr->operands[0]->type);
    int64_t count = saturates ? SATURATION_INSTRUCTIONS : 1;
    for (int i = 0; i < expr->count; i++)
        count += count_instructions(expr->operands[i]);
    return count;
}

static int64_t count_in_block(const Block *block) {
    int64_t count = 0;
    FOR_EACH (Stmt, stmt, *block) {
        count += count_instructions(stmt->target) + count_instructions(stmt->value) +
                 count_in_block(&stmt->body) + count_in_block(&stmt->otherwise);
        count += stmt->body.count ? LOOP_INSTRUCTIONS : 0;
        count += stmt->kind == STMT_CALL ? 2 * stmt->callee->buffers.count + 1 : 0;
    }
    return count;
}

Footprint estimate_footprint(const Program *program) {
    const Target *target = program->target;
    int64_t instructions = count_in_block(&program->entry), most_arrays = 0;
    FOR_EACH (Function, kernel, program->kernels) {
        instructions += count_in_block(&kernel->body);
        int64_t arrays = 0;
        FOR_EACH (Buffer, array, kernel->stack)
            arrays += array->count * type_size(array->type);
        most_arrays = arrays > most_arrays ? arrays : most_arrays;
    }
    int64_t word = target->vector_bytes ? target->vector_bytes : 4;
    return (Footprint){INSTRUCTION_BYTES * instructions, most_arrays + 2 * word * FRAME_WORDS};
}
