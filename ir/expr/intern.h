// What the files that implement expressions share, and nothing else may use.
#ifndef FUSEC_IR_EXPR_INTERN_H
#define FUSEC_IR_EXPR_INTERN_H

#include "ir/expr/expr.h"

typedef struct {
    Expr *expr, *memo;
    uint64_t walk;
} SavedMemo;

// What `binary` gave for scalar indices. Lowering asks for the same few again and again.
typedef struct {
    Expr *a, *b, *result;
    Op op;
    uint32_t state; // what the simplifier knew then
} Recollection;

enum { RECOLLECTIONS = 1 << 13, SMALL_INTEGERS = 1 << 10 };

typedef struct ExprTable {
    struct InternSlot *slots;
    size_t count, capacity;
    Map slot_indices; // extent -> array of indices, by slot
    Map meanings;     // see meanings.h
    uint64_t walks;
    Map facts;        // sums that are not negative, listed by their first term
    uint32_t lessons; // how often facts or ranges have changed
    bool is_proving;  // see prove_order
    LIST(SavedMemo) saved_memos;
    Recollection *recollections; // once there are many expressions
    Expr *small_integers[SMALL_INTEGERS];
} ExprTable;

ExprTable *expr_table(Ctx *ctx);

// The one expression like `form` with these operands, with no rule applied, except that one which
// can take a single value is that constant.
Expr *intern(Ctx *ctx, const Expr *form, Expr *const *operands);
Expr *intern_binary(Ctx *ctx, Op op, Expr *a, Expr *b);

// The bounds of `form` with these operands.
Range find_range(const Expr *form, Expr *const *operands);

// Far enough from overflow for the rules of ordinary integers to hold.
bool is_modest(Range range);

// Arithmetic on scalar i64, in affine.c and division.c. Each gives NULL if it has nothing to offer.
Expr *normal_sum(Ctx *ctx, Expr *a, Expr *b, int64_t sign_of_b);
Expr *normal_product(Ctx *ctx, Expr *a, Expr *b);
Expr *simplify_quotient(Ctx *ctx, Expr *a, Expr *divisor);
Expr *simplify_remainder(Ctx *ctx, Expr *a, Expr *divisor);

// The sum `expr` with `change` applied to the product of each term, or NULL if it has too many.
Expr *map_terms(Ctx *ctx, Expr *expr, Expr *(*change)(const void *, Expr *), const void *state);

// Whether `sum` >= 0 is a multiple of a fact, or follows from one by a constant. In facts.c.
bool follows_from_fact(Ctx *ctx, Expr *sum);

// Whether a + gap <= b can be shown, for integers of one type. In ir/expr/prove.c.
bool prove_order(Ctx *ctx, Expr *a, int64_t gap, Expr *b);

#endif
