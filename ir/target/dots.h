// Makes each form of dot product from the instructions that a target has, in the cheapest way.
//
// AVX2 has no exact one for bytes, but has one for pairs of i16. So dot_u8_i8(a, b, c) becomes
//   dot_i16_i16(odd_bytes(a), odd_bytes(b), dot_i16_i16(even_bytes(a), even_bytes(b), c))
#ifndef FUSEC_IR_TARGET_DOTS_H
#define FUSEC_IR_TARGET_DOTS_H

#include "ir/target/instruction.h"

// The value of `dot_product`, in which each OP_DOT has a row in the target's table.
Expr *expand_dot(Ctx *ctx, const Target *target, const DotForm *form, Expr *a, Expr *b, Expr *c);

// The even or the odd bytes of `word`, which are of type `part`, as a pair of i16.
Expr *widen_byte_pair(Ctx *ctx, Op which, Type part, Expr *word);

// The i32 sum of the two i16 that `dot_in_halves` leaves.
Expr *add_halves(Ctx *ctx, Expr *word);

// The words of each factor that one term takes: several, if it adds the halves of a chain.
int count_words_in_term(const Expr *term);

// These are about whole vectors.
bool has_fast_dot(const Target *target, const DotForm *form); // not one product at a time
bool has_dot_instruction(const Target *target, const DotForm *form);
InstructionCost cost_of_dot(const Target *target, const DotForm *form);
InstructionCost cost_of_given_dot(const Target *target, const Expr *dot); // which may be less

#endif
