// Estimates the size of a program's code and stack from its statements.
#include "codegen/footprint.h"

enum {
    INSTRUCTION_BYTES = 4,
    LOOP_INSTRUCTIONS = 6,
    SATURATION_INSTRUCTIONS = 12,
    WORD_BYTES = 4,
    SAVED_WORDS = 9,
    SAVED_VECTORS = 4,
    MOST_SPILLING_LOOPS = 4, // any within those move only the factors of a sum
    ENTRY_WORDS = 1,
    ARGUMENTS_IN_REGISTERS = 4,
    CALLS_PER_ENTRY_WORD = 6, // which holds an address that several of them pass
    SPILLED_LARGE_VECTORS = 64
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

static int depth_of_loops(const Block *block) {
    int most = 0;
    FOR_EACH (Stmt, stmt, *block) {
        int body = depth_of_loops(&stmt->body) + (stmt->kind == STMT_FOR);
        int otherwise = depth_of_loops(&stmt->otherwise);
        most = body > most ? body : most;
        most = otherwise > most ? otherwise : most;
    }
    return most;
}

static int64_t count_vector_divisions(const Expr *expr) {
    if (!expr || expr->lanes == 1)
        return 0;
    int64_t count = expr->op == OP_DIV || expr->op == OP_FLOORDIV;
    for (int i = 0; i < expr->count; i++)
        count += count_vector_divisions(expr->operands[i]);
    return count;
}

typedef struct {
    bool is_used;
    int64_t divisions;
} VectorUse;

static void note_vectors(const Block *block, VectorUse *use) {
    FOR_EACH (Stmt, stmt, *block) {
        use->is_used |= stmt->value && stmt->value->lanes > 1;
        use->divisions += count_vector_divisions(stmt->value);
        note_vectors(&stmt->body, use);
        note_vectors(&stmt->otherwise, use);
    }
}

// The innermost loop of scalars takes the registers, so each loop keeps its place in each buffer
// in memory. Helium leaves them free, but divides lane by lane, by way of the stack.
static int64_t spilled_bytes(const Target *target, const Function *kernel) {
    int64_t buffers = kernel->buffers.count, loops = depth_of_loops(&kernel->body);
    loops = loops < MOST_SPILLING_LOOPS ? loops : MOST_SPILLING_LOOPS;
    VectorUse vectors = {0};
    note_vectors(&kernel->body, &vectors);
    if (target->saves_memory && target->vector_bytes && vectors.is_used)
        return (buffers + 2 * loops) * WORD_BYTES +
               (SAVED_VECTORS + vectors.divisions) * target->vector_bytes;
    int64_t passed = buffers > ARGUMENTS_IN_REGISTERS ? buffers - ARGUMENTS_IN_REGISTERS : 0;
    return (buffers * loops + passed) * WORD_BYTES +
           (target->saves_memory ? 0 : (int64_t)SPILLED_LARGE_VECTORS * target->vector_bytes);
}

static int64_t frame_bytes(const Target *target, const Function *kernel) {
    int64_t bytes = (int64_t)SAVED_WORDS * WORD_BYTES + spilled_bytes(target, kernel);
    FOR_EACH (Buffer, array, kernel->stack)
        bytes += array->count * type_size(array->type);
    return bytes;
}

Footprint estimate_footprint(const Program *program) {
    int64_t instructions = count_in_block(&program->entry), largest_frame = 0;
    FOR_EACH (Function, kernel, program->kernels) {
        instructions += count_in_block(&kernel->body);
        int64_t frame = frame_bytes(program->target, kernel);
        largest_frame = frame > largest_frame ? frame : largest_frame;
    }
    int64_t entry_words = ENTRY_WORDS + program->call_count / CALLS_PER_ENTRY_WORD;
    int64_t stack = largest_frame + entry_words * WORD_BYTES;
    Footprint others = program->fallback ? estimate_footprint(program->fallback) : (Footprint){0};
    return (Footprint){INSTRUCTION_BYTES * instructions + others.code,
                       stack > others.stack ? stack : others.stack};
}
