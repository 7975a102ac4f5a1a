// Operations as C: an operator where that is proved to be defined, and otherwise a helper.
#include "codegen/c/code.h"
#include "ir/expr/meanings.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

// C itself wraps these; it promotes a narrower scalar to int.
static bool wraps_in_c(const Expr *expr) {
    return !is_signed_type(expr->type) && (expr->lanes > 1 || type_size(expr->type) >= 4);
}

// Whether C's operator gives a sum, difference, product or negation. The expression's own range
// cannot say, since it also holds after wrapping.
static bool cannot_overflow(const CFunction *f, const Expr *expr) {
    if (is_float_type(expr->type) || wraps_in_c(expr))
        return true;
    if (outgrows_operands(f, expr))
        return false;
    Range a = expr->op == OP_NEG ? (Range){0, 0} : expr->operands[0]->range;
    Range b = expr->operands[expr->count - 1]->range, limits = type_range(expr->type);
    for (int corner = 0; corner < 4; corner++) {
        double x = (double)(corner & 1 ? a.lo : a.hi), y = (double)(corner & 2 ? b.lo : b.hi);
        double result = expr->op == OP_ADD ? x + y : expr->op == OP_MUL ? x * y : x - y;
        if (fabs(result) > 0x1p62 || result < (double)limits.lo || result > (double)limits.hi)
            return false;
    }
    return true;
}

static bool is_negative_integer(const Expr *expr) {
    return is_constant(expr) && is_signed_type(expr->type) && expr->lanes == 1 &&
           expr->value.i < 0 && expr->value.i > INT32_MIN;
}

static Code sum(CFunction *f, Expr *a, Expr *b) {
    if (!is_negative_integer(b) || meaning_of(f->ctx, b->type, b->value))
        return infix(f, a, "+", b, SUM);
    return CODE(f, SUM, "%s - %" PRId64, within(f, translate_operand(f, a), SUM), -b->value.i);
}

static Code divide(CFunction *f, Expr *expr) {
    Expr *a = expr->operands[0], *b = expr->operands[1];
    bool is_quotient = expr->op == OP_DIV || expr->op == OP_FLOORDIV;
    bool truncates = expr->op == OP_DIV || expr->op == OP_REM || !is_signed_type(expr->type);
    bool is_plain = is_float_type(expr->type) ? is_quotient
                                              : b->range.lo > 0 && (truncates || a->range.lo >= 0);
    if (is_plain)
        return infix(f, a, is_quotient ? "/" : "%", b, PRODUCT);
    if (truncates)
        return call_helper(f, is_quotient ? "div" : "rem", expr);
    return call_helper(f, is_quotient ? "floordiv" : "mod", expr);
}

static Code shift(CFunction *f, Expr *expr) {
    Expr *a = expr->operands[0], *b = expr->operands[1];
    bool is_left = expr->op == OP_SHL;
    bool count_fits = b->range.lo >= 0 && b->range.hi < INT64_C(8) * type_size(held_type(f, a));
    if (count_fits && !is_constant(a) && (!is_left || wraps_in_c(expr)))
        return infix(f, a, is_left ? "<<" : ">>", b, LOOSE);
    return call_helper(f, is_left ? "shl" : "shr", expr);
}

static Code compare(CFunction *f, Expr *expr) {
    static const char *const symbols[] = {"==", "!=", "<", "<="};
    Expr *a = expr->operands[0], *b = expr->operands[1];
    const char *name = comparing_helper(f, expr->op, a->type, expr->lanes);
    if (name)
        return as_bool(f, call_function(f, name, expr), a->type, expr->lanes);
    // True is -1 in a vector, which reverses the order.
    bool is_reversed = a->type == TYPE_BOOL && a->lanes > 1;
    Code code =
        infix(f, is_reversed ? b : a, symbols[expr->op - OP_EQ], is_reversed ? a : b, COMPARISON);
    return as_bool(f, code, a->type, expr->lanes);
}

static Code choice(CFunction *f, Expr *expr) {
    Code condition = translate_operand(f, expr->operands[0]);
    Code a = translate_operand(f, expr->operands[1]), b = translate_operand(f, expr->operands[2]);
    if (expr->operands[0]->lanes > 1) {
        Type mask = mask_of(f, expr->lanes);
        Type wanted = expr->type == TYPE_BOOL ? mask : sized_integer(type_size(expr->type), true);
        return CODE(f, ATOM, "%s(%s, %s, %s)", helper(f, "select", expr->type, expr->lanes),
                    resize(f, condition, mask, wanted, expr->lanes).text, a.text, b.text);
    }
    Code code = CODE(f, LOOSE, "%s ? %s : %s", within(f, condition, COMPARISON),
                     within(f, a, COMPARISON), within(f, b, COMPARISON));
    bool has_type = !is_constant(expr->operands[1]) || !is_constant(expr->operands[2]);
    return has_type || !is_integer_type(expr->type) ? code : c_cast(f, held_type(f, expr), 1, code);
}

// A mask reads best in hexadecimal, where that is of the same type.
static Code bit_operand(CFunction *f, Expr *expr) {
    enum { LEAST_MASK = 15 };
    const Expr *scalar = expr->op == OP_SPLAT ? expr->operands[0] : expr;
    if (!is_constant(scalar) || scalar->value.i < LEAST_MASK ||
        (scalar->value.i > INT32_MAX && is_signed_type(scalar->type)))
        return translate_operand(f, expr);
    const char *suffix = scalar->type == TYPE_U32 || scalar->type == TYPE_U64 ? "u" : "";
    return broadcast(f, expr->type, expr->lanes,
                     CODE(f, ATOM, "0x%" PRIx64 "%s", (uint64_t)scalar->value.i, suffix));
}

static Code logic(CFunction *f, Expr *expr, Op op) {
    bool is_logical = expr->type == TYPE_BOOL && expr->lanes == 1;
    Expr *a = expr->operands[0], *b = expr->operands[expr->count - 1];
    if (op == OP_NOT && is_logical)
        return (Code){prefix(f, "!", translate_operand(f, a)).text, COMPARISON};
    if (op == OP_NOT)
        return expr->lanes > 1 ? prefix(f, "~", translate_operand(f, a))
                               : call_helper(f, "not", expr);
    if (is_logical && op != OP_XOR)
        return infix(f, a, op == OP_AND ? "&&" : "||", b, LOOSE);
    const char *first = within(f, bit_operand(f, a), PREFIX);
    return CODE(f, LOOSE, "%s %s %s", first,
                op == OP_AND  ? "&"
                : op == OP_OR ? "|"
                              : "^",
                within(f, bit_operand(f, b), PREFIX));
}

Code translate(CFunction *f, Expr *expr) {
    Expr *word = as_word_read(f, expr);
    if (word)
        return c_cast(f, TYPE_U32, 1, read_memory(f, word));
    static const char *const helper_names[OP_COUNT] = {[OP_ADD] = "add",
                                                       [OP_SUB] = "sub",
                                                       [OP_MUL] = "mul",
                                                       [OP_MIN] = "min",
                                                       [OP_MAX] = "max",
                                                       [OP_NEG] = "neg",
                                                       [OP_ABS] = "abs",
                                                       [OP_FMA] = "fma",
                                                       [OP_SQRT] = "sqrt",
                                                       [OP_FLOOR] = "floor",
                                                       [OP_CEIL] = "ceil",
                                                       [OP_TRUNC] = "trunc",
                                                       [OP_ROUND] = "round",
                                                       [OP_IOTA] = "iota",
                                                       [OP_HIGH_PRODUCT] = "high_product",
                                                       [OP_CLAMP_TO_I8] = "clamp_to_i8",
                                                       [OP_EVEN_BYTES] = "even_bytes",
                                                       [OP_ODD_BYTES] = "odd_bytes"};
    Expr **operands = expr->operands;
    switch (expr->op) {
    case OP_CONST:
        return broadcast(f, expr->type, expr->lanes, literal_code(f, expr->type, expr->value));
    case OP_VAR:
        return (Code){spelling_of(f, expr->var), ATOM};
    case OP_ADD:
        if (cannot_overflow(f, expr))
            return sum(f, operands[0], operands[1]);
        break;
    case OP_SUB:
        if (cannot_overflow(f, expr))
            return infix(f, operands[0], "-", operands[1], SUM);
        break;
    case OP_MUL:
        if (cannot_overflow(f, expr))
            return infix(f, operands[0], "*", operands[1], PRODUCT);
        break;
    case OP_NEG:
        if (cannot_overflow(f, expr))
            return prefix(f, "-", translate_operand(f, operands[0]));
        break;
    case OP_MIN:
    case OP_MAX:
        if (expr->type == TYPE_BOOL)
            return logic(f, expr, expr->op == OP_MIN ? OP_AND : OP_OR);
        break;
    case OP_DIV:
    case OP_REM:
    case OP_FLOORDIV:
    case OP_MOD:
        return divide(f, expr);
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_NOT:
        return logic(f, expr, expr->op);
    case OP_SHL:
    case OP_SHR:
        return shift(f, expr);
    case OP_EQ:
    case OP_NE:
    case OP_LT:
    case OP_LE:
        return compare(f, expr);
    case OP_SELECT:
        return choice(f, expr);
    case OP_CAST:
        if (converts_on_the_way(f, operands[0], expr->type, false))
            return read_widened(f, expr);
        return convert_code(f, translate_operand(f, operands[0]), operands[0]->type,
                            is_float_type(operands[0]->type) ? expr->type : held_type(f, expr),
                            expr->lanes);
    case OP_BITCAST:
        return reinterpret(f, expr);
    case OP_FROM_HALF:
    case OP_TO_HALF:
    case OP_DOT_LANES:
        return call_function(f,
                             use_conversion(&f->file->helpers, op_name(expr->op),
                                            value_type_of(operands[0]), value_type_of(expr)),
                             expr);
    case OP_LIBM:
        return call_function(f, use_libm(&f->file->helpers, expr->function, value_type_of(expr)),
                             expr);
    case OP_DOT:
        return call_function(f, use_dot(&f->file->helpers, expr->dot, value_type_of(expr)), expr);
    case OP_SPLAT:
        return broadcast(f, expr->type, expr->lanes, translate_operand(f, operands[0]));
    case OP_SHUFFLE:
        return call_function(f, use_shuffle(&f->file->helpers, expr), expr);
    case OP_LANES:
        return some_lanes(f, expr);
    case OP_READ:
    case OP_GATHER:
        return read_memory(f, expr);
    default:
        break;
    }
    assert(helper_names[expr->op]);
    return call_helper(f, helper_names[expr->op], expr);
}
