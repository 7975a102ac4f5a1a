// Operations on f32 that some vector targets lack, made of ones that they all have. A compiler
// would call a function for each lane instead.
#ifndef FUSEC_IR_TARGET_STAND_INS_H
#define FUSEC_IR_TARGET_STAND_INS_H

#include "ir/target/instruction.h"

// Whether `op` is a rounding of an f32, or a conversion of an f16, for which it needs a stand-in.
bool needs_stand_in(const Target *target, Op op);

int operations_in_stand_in(const Target *target, const Expr *expr); // 0 if it needs none

// The same bits as `expr`, whose operands stay as they are. That is `expr`, if it needs none.
Expr *with_stand_in(Ctx *ctx, const Target *target, Expr *expr);

// Rounds an f32 where it is, if `expr` takes it to an f16 and back, and the target has no
// instruction for so many lanes. That takes a quarter of the operations. Otherwise it is `expr`.
Expr *without_round_trip(Ctx *ctx, const Target *target, int lanes, Expr *expr);

#endif
