#include "passes/graph/narrow/dequantised.h"
#include "passes/analysis/nest.h"

enum { DEEPEST = 8, BYTE_BITS = 8 };

static bool can_open(Ctx *ctx, const Expr *expr) {
    return expr->op == OP_LOAD && expr->node->kind == NODE_COMPUTE && !expr->node->reduction &&
           !expr->node->is_pinned && !may_miss(ctx, expr);
}

// The formula behind a load of a computation.
static Expr *opened(Ctx *ctx, Expr *expr) {
    for (int depth = 0; depth < DEEPEST && can_open(ctx, expr); depth++)
        expr = expand_load(ctx, expr);
    return expr;
}

static Expr *converted_integer(Ctx *ctx, Expr *expr) {
    expr = opened(ctx, expr);
    return expr->op == OP_CAST && is_integer_type(expr->operands[0]->type) ? expr->operands[0]
                                                                           : NULL;
}

// The zero point is taken off either before the conversion to a float, or after it.
static bool find_centred(Ctx *ctx, Expr *centred, Dequantised *parts) {
    centred = opened(ctx, centred);
    if (centred->op == OP_SUB) {
        parts->code = converted_integer(ctx, centred->operands[0]);
        parts->zero = centred->operands[1];
        return parts->code != NULL;
    }
    parts->code = converted_integer(ctx, centred);
    parts->zero = number(ctx, TYPE_I32, 0);
    if (!parts->code || parts->code->type != TYPE_I32)
        return parts->code != NULL;
    parts->code = opened(ctx, parts->code);
    if (parts->code->op == OP_SUB) {
        parts->zero = opened(ctx, parts->code->operands[1]);
        parts->code = parts->code->operands[0];
    }
    return true;
}

bool find_dequantised(Ctx *ctx, Expr *factor, Dequantised *parts) {
    factor = opened(ctx, factor);
    for (int side = 0; side < 2 && factor->op == OP_MUL && factor->type == TYPE_F32; side++) {
        parts->scale = factor->operands[1 - side];
        if (find_centred(ctx, factor->operands[side], parts))
            return true;
    }
    return false;
}

static bool follow_field(Ctx *ctx, Expr *code, BitField *field, int depth);

// The lowest `bits` of `code`, which may be a field that was shifted down.
static bool follow_low_bits(Ctx *ctx, Expr *code, int bits, BitField *field, int depth) {
    Expr *shift = integer(ctx, 0);
    if (code->op == OP_SHR && !(code->operands[1]->uses & USES_MEMORY)) {
        shift = cast(ctx, TYPE_I64, code->operands[1]);
        code = code->operands[0];
    }
    if (!follow_field(ctx, code, field, depth) || bits < 1 || shift->range.lo < 0 ||
        shift->range.hi > field->bits - bits)
        return false;
    field->place = add(ctx, field->place, shift);
    field->bits = bits;
    return true;
}

static bool holds_field(Type type, const BitField *field) {
    int64_t values = INT64_C(1) << field->bits, lowest = field->is_signed ? -values / 2 : 0;
    return is_integer_type(type) && (is_signed_type(type) || !field->is_signed) &&
           lowest + values - 1 <= type_range(type).hi;
}

static bool is_low_mask(const Expr *mask) {
    return is_constant(mask) && mask->value.i > 0 && mask->value.i <= UINT8_MAX &&
           !(mask->value.i & (mask->value.i + 1));
}

// As in (x << 28) >> 28.
static bool extends_sign(const Expr *code) {
    return code->op == OP_SHR && code->type == TYPE_I32 && code->operands[0]->op == OP_SHL &&
           code->operands[1] == code->operands[0]->operands[1] && is_constant(code->operands[1]) &&
           code->operands[1]->value.i >= 32 - BYTE_BITS;
}

static bool follow_field(Ctx *ctx, Expr *code, BitField *field, int depth) {
    if (depth++ > 2 * DEEPEST || !is_integer_type(code->type))
        return false;
    code = opened(ctx, code);
    if (code->op == OP_LOAD) {
        *field = (BitField){code->node, scale_by(ctx, offset_in_tensor(ctx, code), BYTE_BITS),
                            BYTE_BITS, is_signed_type(code->type)};
        return code->node->kind == NODE_CONST && code->node->data && type_size(code->type) == 1 &&
               !(field->place->uses & ~(unsigned)USES_INDEX);
    }
    if (code->op == OP_CAST)
        return follow_field(ctx, code->operands[0], field, depth) && holds_field(code->type, field);
    bool is_found = false;
    if (code->op == OP_AND && is_low_mask(code->operands[1])) {
        int bits = __builtin_popcountll((uint64_t)code->operands[1]->value.i);
        is_found = follow_low_bits(ctx, code->operands[0], bits, field, depth);
    } else if (extends_sign(code)) {
        int bits = 32 - (int)code->operands[1]->value.i;
        is_found = follow_low_bits(ctx, code->operands[0]->operands[0], bits, field, depth);
    }
    field->is_signed = code->op == OP_SHR;
    return is_found && !(field->place->uses & ~(unsigned)USES_INDEX);
}

bool find_bit_field(Ctx *ctx, Expr *code, BitField *field) {
    return follow_field(ctx, code, field, 0);
}

static Expr *open_if_it_moves(Ctx *ctx, Expr *expr, void *index) {
    return can_open(ctx, expr) && mentions(ctx, expr, index) ? expand_load(ctx, expr) : expr;
}

Expr *value_in_block(Ctx *ctx, Expr *expr, Expr *index, Expr *block, int64_t size) {
    Expr *within = new_index(ctx, "k", integer(ctx, size));
    Expr *position = add(ctx, scale_by(ctx, block, size), within);
    expr = substitute(ctx, expr, &index, &position, 1);
    for (int depth = 0; depth < DEEPEST && mentions(ctx, expr, within); depth++)
        expr = rewrite(ctx, expr, USES_MEMORY, open_if_it_moves, within);
    return mentions(ctx, expr, within) ? NULL : expr;
}
