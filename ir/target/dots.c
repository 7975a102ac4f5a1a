#include "ir/target/dots.h"

typedef enum {
    BY_INSTRUCTION,
    BY_OTHER_SIGN,  // the instruction for bytes of `a` with the other sign, and a correction
    BY_HALVES,      // the instruction for i16, on the even and on the odd bytes
    BY_LOW_BYTES,   // that instruction once, where `a` is one byte
    BY_SMALL_PAIRS, // the one that sums in halves, where no byte of `a` can make it saturate
    BY_PRODUCTS     // one at a time
} DotWay;

typedef struct {
    DotWay way;
    InstructionCost cost;
} DotPlan;

// A multiplication and an addition, with two shifts for each factor.
enum { OPERATIONS_PER_PRODUCT = 6 };

static const Instruction *find_dot(const Target *target, const DotForm *form, int lanes) {
    return find_instruction(
        target, (InstructionQuery){OP_DOT, form->total, form->total, lanes, .form = form});
}

static const DotForm *with_other_sign(const DotForm *form) {
    return form == &dot_u8_i8 ? &dot_i8_i8 : form == &dot_i8_i8 ? &dot_u8_i8 : NULL;
}

static void consider(DotPlan *best, DotWay way, InstructionCost cost) {
    if (cost.cycles < best->cost.cycles)
        *best = (DotPlan){way, cost};
}

// Of a word of bytes, into two of i16. The even ones take a second shift if they have a sign.
static int unpacking_of(Type part) {
    return is_signed_type(part) ? 3 : 2;
}

// The bits of a word that may be set.
static uint32_t possible_bits(const Expr *word) {
    if (word->op == OP_AND)
        return possible_bits(word->operands[0]) & possible_bits(word->operands[1]);
    if (word->range.lo == word->range.hi)
        return (uint32_t)word->range.lo;
    return word->range.lo >= 0 && word->range.hi <= UINT8_MAX ? UINT8_MAX : UINT32_MAX;
}

// A family's graph is made for its leader, so any member may meet these.
static void consider_small_factor(DotPlan *best, const Target *target, int lanes, uint32_t bits) {
    const Instruction *pairs = find_dot(target, &dot_i16_i16, lanes);
    const Instruction *halves = find_dot(target, &dot_in_halves, lanes);
    if (!pairs)
        return;
    InstructionCost cost = cost_of_instruction(target, pairs);
    if (bits <= UINT8_MAX)
        consider(best, BY_LOW_BYTES, cost);
    cost.cycles += cost_of_instruction(target, NULL).cycles;
    cost.spare_registers += 1; // the ones by which the halves are added
    if (halves && !(bits & 0x80808080))
        consider(best, BY_SMALL_PAIRS, cost);
}

// `a` is the first factor, or NULL for any.
static DotPlan plan_dot(const Target *target, const DotForm *form, int lanes, const Expr *a) {
    InstructionCost ordinary = cost_of_instruction(target, NULL);
    DotPlan best = {BY_PRODUCTS, ordinary};
    best.cost.cycles *= OPERATIONS_PER_PRODUCT * form->count;

    const Instruction *own = find_dot(target, form, lanes);
    if (own)
        consider(&best, BY_INSTRUCTION, cost_of_instruction(target, own));

    const DotForm *other_form = with_other_sign(form);
    const Instruction *other = other_form ? find_dot(target, other_form, lanes) : NULL;
    if (other) {
        InstructionCost cost = cost_of_instruction(target, other);
        cost.cycles += ordinary.cycles;
        cost.factor_registers += 1; // the correction
        cost.spare_registers += 1;  // the sign bits
        consider(&best, BY_OTHER_SIGN, cost);
    }

    const Instruction *pairs = find_dot(target, &dot_i16_i16, lanes);
    if (pairs && type_size(form->a) == 1 && !form->is_in_halves) {
        InstructionCost once = cost_of_instruction(target, pairs);
        consider(&best, BY_HALVES,
                 (InstructionCost){2 * once.cycles, 2 * once.factor_registers,
                                   2 * once.spare_registers,
                                   .unpacking = {unpacking_of(form->a), unpacking_of(form->b)}});
    }
    if (a && form == &dot_u8_i8)
        consider_small_factor(&best, target, lanes, possible_bits(a));
    return best;
}

static DotPlan plan_whole_dot(const Target *target, const DotForm *form) {
    return plan_dot(target, form, lanes_of_whole_vector(target, form->total), NULL);
}

bool has_fast_dot(const Target *target, const DotForm *form) {
    return plan_whole_dot(target, form).way != BY_PRODUCTS;
}

bool has_dot_instruction(const Target *target, const DotForm *form) {
    return plan_whole_dot(target, form).way == BY_INSTRUCTION;
}

InstructionCost cost_of_dot(const Target *target, const DotForm *form) {
    return plan_whole_dot(target, form).cost;
}

InstructionCost cost_of_given_dot(const Target *target, const Expr *dot) {
    int lanes = lanes_of_whole_vector(target, dot->type);
    return plan_dot(target, dot->dot, lanes, dot->operands[0]).cost;
}

static Expr *word_like(Ctx *ctx, const Expr *like, int64_t bits) {
    return splat(ctx, constant(ctx, like->type, (Scalar){.i = bits}), like->lanes);
}

// Flipping a byte's top bit and reading it with the other sign adds to it what 0x80 then reads as.
static Expr *by_other_sign(Ctx *ctx, const DotForm *form, Expr *a, Expr *b, Expr *c) {
    const DotForm *other = with_other_sign(form);
    Expr *top_bits = word_like(ctx, a, 0x80808080);
    Expr *excess = dot_product(ctx, other, top_bits, b, word_like(ctx, c, 0));
    return subtract(ctx, dot_product(ctx, other, binary(ctx, OP_XOR, a, top_bits), b, c), excess);
}

// As an i32 or a u32, so that operations on it extend its parts as their type `part` requires.
static Expr *with_sign_of(Ctx *ctx, Type part, Expr *word) {
    return cast(ctx, is_signed_type(part) ? TYPE_I32 : TYPE_U32, word);
}

Expr *widen_byte_pair(Ctx *ctx, Op which, Type part, Expr *word) {
    return cast(ctx, TYPE_I32, unary(ctx, which, with_sign_of(ctx, part, word)));
}

static Expr *by_halves(Ctx *ctx, const DotForm *form, Expr *a, Expr *b, Expr *c) {
    for (Op which = OP_EVEN_BYTES; which <= OP_ODD_BYTES; which++)
        c = dot_product(ctx, &dot_i16_i16, widen_byte_pair(ctx, which, form->a, a),
                        widen_byte_pair(ctx, which, form->b, b), c);
    return c;
}

static Expr *by_small_pairs(Ctx *ctx, Expr *a, Expr *b, Expr *c) {
    Expr *halves = dot_product(ctx, &dot_in_halves, a, b, word_like(ctx, c, 0));
    return dot_product(ctx, &dot_i16_i16, halves, word_like(ctx, c, 0x00010001), c);
}

static Expr *nth_part(Ctx *ctx, Type part, Expr *word, int n) {
    int bits = 8 * type_size(part);
    word = with_sign_of(ctx, part, word);
    Expr *at_top = binary(ctx, OP_SHL, word, word_like(ctx, word, 32 - bits * (n + 1)));
    return cast(ctx, TYPE_I32, binary(ctx, OP_SHR, at_top, word_like(ctx, word, 32 - bits)));
}

static Expr *nth_product(Ctx *ctx, const DotForm *form, Expr *a, Expr *b, int n) {
    Expr *left = nth_part(ctx, form->a, a, n);
    return multiply(ctx, left, nth_part(ctx, form->b, b, n));
}

static Expr *by_products(Ctx *ctx, const DotForm *form, Expr *a, Expr *b, Expr *c) {
    for (int n = 0; n < form->count; n++)
        c = add(ctx, c, nth_product(ctx, form, a, b, n));
    return c;
}

static Expr *by_products_in_halves(Ctx *ctx, const DotForm *form, Expr *a, Expr *b, Expr *c) {
    Expr *word = word_like(ctx, c, 0);
    for (int half = 0; half < 2; half++) {
        Expr *pair = nth_product(ctx, form, a, b, 2 * half);
        pair = add(ctx, pair, nth_product(ctx, form, a, b, 2 * half + 1));
        pair = minimum(ctx, pair, word_like(ctx, c, INT16_MAX));
        pair = maximum(ctx, pair, word_like(ctx, c, INT16_MIN));
        Expr *sum = add(ctx, nth_part(ctx, TYPE_I16, c, half), pair);
        sum = binary(ctx, OP_AND, sum, word_like(ctx, c, UINT16_MAX));
        word = binary(ctx, OP_OR, word, binary(ctx, OP_SHL, sum, word_like(ctx, c, half ? 16 : 0)));
    }
    return word;
}

Expr *add_halves(Ctx *ctx, Expr *word) {
    return dot_product(ctx, &dot_i16_i16, word, word_like(ctx, word, 0x00010001),
                       word_like(ctx, word, 0));
}

int count_words_in_term(const Expr *term) {
    if (term->op != OP_DOT || term->operands[0]->op != OP_DOT)
        return 1;
    int words = 0;
    for (const Expr *link = term->operands[0]; link->op == OP_DOT; link = link->operands[2])
        words++;
    return words;
}

Expr *expand_dot(Ctx *ctx, const Target *target, const DotForm *form, Expr *a, Expr *b, Expr *c) {
    switch (plan_dot(target, form, a->lanes, a).way) {
    case BY_INSTRUCTION:
        return dot_product(ctx, form, a, b, c);
    case BY_OTHER_SIGN:
        return by_other_sign(ctx, form, a, b, c);
    case BY_HALVES:
        return by_halves(ctx, form, a, b, c);
    case BY_LOW_BYTES:
        return dot_product(ctx, &dot_i16_i16, a, cast(ctx, TYPE_I32, cast(ctx, TYPE_I8, b)), c);
    case BY_SMALL_PAIRS:
        return by_small_pairs(ctx, a, b, c);
    default:
        return (form->is_in_halves ? by_products_in_halves : by_products)(ctx, form, a, b, c);
    }
}
