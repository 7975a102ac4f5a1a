// Looks up operations in a target's table of instructions.
#include "ir/target/architecture.h"
#include "ir/target/dots.h"
#include "ir/target/stand_ins.h"

static Type wider_type(Type a, Type b) {
    return type_size(a) > type_size(b) ? a : b;
}

InstructionQuery query_for(const Expr *expr, int lanes) {
    return (InstructionQuery){expr->op, expr->operands[expr->count - 1]->type, expr->type, lanes,
                              .form = expr->op == OP_DOT ? expr->dot : NULL};
}

static bool answers(const Instruction *row, const InstructionQuery *query) {
    Type widest = query->op == OP_DOT_LANES ? query->type : wider_type(query->type, query->result);
    return row->op == query->op && row->form == query->form && row->is_store == query->is_store &&
           row->types & 1 << query->type && (!row->results || row->results & 1 << query->result) &&
           row->bytes == query->lanes * type_size(widest);
}

const Instruction *find_instruction(const Target *target, InstructionQuery query) {
    for (const Instruction *row = target->architecture->instructions; row->bytes; row++)
        if (answers(row, &query) && has_features(target, row->needs))
            return row;
    return NULL;
}

InstructionCost cost_of_instruction(const Target *target, const Instruction *instruction) {
    InstructionCost given = instruction ? instruction->cost : (InstructionCost){0};
    return (InstructionCost){
        .cycles = given.cycles ? given.cycles : 1 / target->machine->operations_per_cycle,
        .factor_registers = given.factor_registers ? given.factor_registers : 1,
        .spare_registers = given.spare_registers ? given.spare_registers : 1};
}

// A dot product that adds up the halves of a chain of others holds the factors of them all.
static InstructionCost cost_with_chain(const Target *target, const Expr *dot) {
    InstructionCost cost = cost_of_given_dot(target, dot);
    int words = count_words_in_term(dot);
    cost.factor_registers *= words;
    cost.spare_registers += words > 1 ? 2 * words : 0;
    return cost;
}

InstructionCost cost_of_operation(const Target *target, const Expr *expr) {
    if (expr->op == OP_DOT)
        return cost_with_chain(target, expr);
    InstructionQuery query = query_for(expr, 1);
    query.lanes = lanes_of_whole_vector(target, wider_type(query.type, query.result));
    InstructionCost cost = cost_of_instruction(target, find_instruction(target, query));
    if (operations_in_stand_in(target, expr))
        cost.cycles *= operations_in_stand_in(target, expr);
    if (expr->op == OP_MUL && target->vector_bytes && !target->has_fma)
        cost.spare_registers += 1; // the product, until it is added
    return cost;
}

int lanes_of_whole_vector(const Target *target, Type type) {
    return target->vector_bytes ? target->vector_bytes / type_size(type) : 1;
}

int lanes_of_dot(const Target *target) {
    int lanes = target->vector_bytes ? target->vector_bytes : type_size(TYPE_I32);
    InstructionQuery query = {OP_DOT_LANES, TYPE_I8, TYPE_I32, .lanes = lanes};
    return find_instruction(target, query) ? lanes : 0;
}
