// Puts pieces of C expressions together, with the types and the parentheses that C needs.
#include "codegen/c/code.h"

#include <string.h>

enum { LONGEST_OPERAND = 90 }; // characters; a longer one gets a variable

const char *within(CFunction *f, Code code, Precedence loosest) {
    return code.precedence <= loosest ? code.text : format_string(f->ctx, "(%s)", code.text);
}

ValueType value_type_of(const Expr *expr) {
    return (ValueType){expr->type, expr->lanes};
}

const char *c_type(CFunction *f, Type type, int lanes) {
    return use_type(&f->file->helpers, (ValueType){type, lanes});
}

const char *helper(CFunction *f, const char *name, Type type, int lanes) {
    return use_helper(&f->file->helpers, name, (ValueType){type, lanes});
}

Type mask_of(const CFunction *f, int lanes) {
    return mask_type(f->file->program->target, lanes);
}

// The entry function is left wide, since it sees dimensions before it has checked their ranges.
Type held_type(const CFunction *f, const Expr *expr) {
    int past_end = expr->op == OP_VAR; // a loop's index goes one further
    bool is_small = expr->range.lo >= INT32_MIN && expr->range.hi <= INT32_MAX - past_end;
    return expr->type == TYPE_I64 && expr->lanes == 1 && is_small && !f->is_entry &&
                   f->file->program->target->has_32_bit_indices
               ? TYPE_I32
               : expr->type;
}

// The type that holds the result and all the operands.
static Type working_type(const CFunction *f, const Expr *expr) {
    for (int i = 0; i < expr->count; i++)
        if (held_type(f, expr->operands[i]) == TYPE_I64)
            return expr->type;
    return held_type(f, expr);
}

// Whether C's operator would work in 32 bits, for a result that needs 64.
bool outgrows_operands(const CFunction *f, const Expr *expr) {
    return held_type(f, expr) == TYPE_I64 && held_type(f, expr->operands[0]) == TYPE_I32 &&
           held_type(f, expr->operands[expr->count - 1]) == TYPE_I32;
}

static Code temporary(CFunction *f, const Expr *expr, Code code, const char *stem) {
    const char *name = claim_name(f->ctx, &f->names, NULL, stem);
    print(f->out, "%s %s = %s;\n", c_type(f, held_type(f, expr), expr->lanes), name, code.text);
    return (Code){name, ATOM};
}

// Each buffer counts as a short name, so that a model's names decide nothing about the code.
static size_t length_of(const char *code) {
    enum { SHORT_NAME = 3 };
    size_t length = 0;
    while (*code) {
        size_t word = 1 + strcspn(code + 1, " &(),[");
        length += code[word] == '[' ? 1 + SHORT_NAME : word;
        code += word;
    }
    return length;
}

Code translate_operand(CFunction *f, Expr *expr) {
    Code code = translate(f, expr);
    if (code.precedence > PREFIX && expr->count && outgrows_operands(f, expr))
        code = CODE(f, PREFIX, "(int64_t)(%s)", code.text);
    return length_of(code.text) > LONGEST_OPERAND ? temporary(f, expr, code, "t") : code;
}

Code call_function(CFunction *f, const char *name, Expr *expr) {
    Text text = {.ctx = f->ctx};
    for (int i = 0; i < expr->count; i++)
        print(&text, "%s%s", i ? ", " : "", translate_operand(f, expr->operands[i]).text);
    return CODE(f, ATOM, "%s(%s)", name, text_string(&text));
}

Code call_helper(CFunction *f, const char *name, Expr *expr) {
    bool counts_bits = expr->op == OP_SHL || expr->op == OP_SHR;
    return call_function(
        f, helper(f, name, counts_bits ? expr->type : working_type(f, expr), expr->lanes), expr);
}

Code infix(CFunction *f, Expr *a, const char *symbol, Expr *b, Precedence precedence) {
    bool is_logical = strcmp(symbol, "&&") == 0 || strcmp(symbol, "||") == 0;
    Precedence right = precedence != LOOSE ? precedence - 1 : is_logical ? COMPARISON : PREFIX;
    const char *first = within(f, translate_operand(f, a), precedence <= SUM ? precedence : right);
    return CODE(f, precedence, "%s %s %s", first, symbol,
                within(f, translate_operand(f, b), right));
}

Code prefix(CFunction *f, const char *symbol, Code a) {
    return CODE(f, PREFIX, "%s%s", symbol, within(f, a, ATOM));
}

Code c_cast(CFunction *f, Type type, int lanes, Code a) {
    return CODE(f, PREFIX, "(%s)%s", c_type(f, type, lanes), within(f, a, PREFIX));
}

Code literal_code(CFunction *f, Type type, Scalar value) {
    const char *text = use_number(&f->file->helpers, type, value);
    text = text ? text : c_literal(f->ctx, type, value);
    return (Code){text, strchr("-(", text[0]) ? PREFIX : ATOM};
}

Code broadcast(CFunction *f, Type type, int lanes, Code scalar) {
    if (lanes == 1)
        return scalar;
    if (type == TYPE_BOOL)
        scalar = prefix(f, "-", scalar);
    return CODE(f, ATOM, "%s(%s)", helper(f, "splat", type, lanes), scalar.text);
}

const char *c_expression(CFunction *f, Expr *expr) {
    return translate(f, expr).text;
}

const char *c_negation(CFunction *f, Expr *condition) {
    return prefix(f, "!", translate_operand(f, condition)).text;
}

const char *c_bound(CFunction *f, Expr *extent, bool may_change) {
    Code code = translate_operand(f, extent);
    return within(f, may_change ? temporary(f, extent, code, "end") : code, SUM);
}
