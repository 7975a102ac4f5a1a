// Expressions as C: an operator where that is proved to be defined, and otherwise a helper.
//
// Unless it is a constant, the C for an expression has the expression's own type, or int where C
// promotes that, or its `held_type`.
#include "codegen/c_printer.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONGEST_OPERAND = 90 }; // characters; a longer one gets a variable

// How loosely C binds, with all that compilers want in parentheses taken as LOOSE.
typedef enum { ATOM, PREFIX, PRODUCT, SUM, COMPARISON, LOOSE } Binding;

typedef struct {
    const char *text;
    Binding binding;
} Code;

static Code translate(CFunction *f, Expr *expr);

#define CODE(f, binding, ...) ((Code){format_string((f)->ctx, __VA_ARGS__), binding})

static const char *within(CFunction *f, Code code, Binding loosest) {
    return code.binding <= loosest ? code.text : format_string(f->ctx, "(%s)", code.text);
}

static Form form_of(const Expr *expr) {
    return (Form){expr->type, expr->lanes};
}

static const char *c_type(CFunction *f, Type type, int lanes) {
    return use_type(&f->file->helpers, (Form){type, lanes});
}

static const char *helper(CFunction *f, const char *name, Type type, int lanes) {
    return use_helper(&f->file->helpers, name, (Form){type, lanes});
}

static Type mask_of(const CFunction *f, int lanes) {
    return mask_type(f->file->program->target, lanes);
}

// The entry function is left wide, since it sees dimensions before it has checked their ranges.
Type held_type(const CFunction *f, const Expr *expr) {
    int past_end = expr->op == OP_VAR; // a loop's index goes one further
    bool is_small = expr->range.lo >= INT32_MIN && expr->range.hi <= INT32_MAX - past_end;
    return expr->type == TYPE_I64 && is_small && !f->is_entry &&
                   f->file->program->target->isa == ISA_PORTABLE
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
static bool outgrows_operands(const CFunction *f, const Expr *expr) {
    return held_type(f, expr) == TYPE_I64 && held_type(f, expr->operands[0]) == TYPE_I32 &&
           held_type(f, expr->operands[expr->count - 1]) == TYPE_I32;
}

static Code temporary(CFunction *f, const Expr *expr, Code code, const char *stem) {
    const char *name = claim_name(f->ctx, &f->names, NULL, stem);
    print(f->out, "%s %s = %s;\n", c_type(f, held_type(f, expr), expr->lanes), name, code.text);
    return (Code){name, ATOM};
}

static Code operand(CFunction *f, Expr *expr) {
    Code code = translate(f, expr);
    if (code.binding > PREFIX && expr->count && outgrows_operands(f, expr))
        code = CODE(f, PREFIX, "(int64_t)(%s)", code.text);
    return strlen(code.text) > LONGEST_OPERAND ? temporary(f, expr, code, "t") : code;
}

static Code call(CFunction *f, const char *name, Expr *expr) {
    Text text = {.ctx = f->ctx};
    for (int i = 0; i < expr->count; i++)
        print(&text, "%s%s", i ? ", " : "", operand(f, expr->operands[i]).text);
    return CODE(f, ATOM, "%s(%s)", name, text_string(&text));
}

static Code call_helper(CFunction *f, const char *name, Expr *expr) {
    bool counts_bits = expr->op == OP_SHL || expr->op == OP_SHR;
    return call(f, helper(f, name, counts_bits ? expr->type : working_type(f, expr), expr->lanes),
                expr);
}

static Code infix(CFunction *f, Expr *a, const char *symbol, Expr *b, Binding binding) {
    bool is_logical = strcmp(symbol, "&&") == 0 || strcmp(symbol, "||") == 0;
    Binding right = binding != LOOSE ? binding - 1 : is_logical ? COMPARISON : PREFIX;
    const char *first = within(f, operand(f, a), binding <= SUM ? binding : right);
    return CODE(f, binding, "%s %s %s", first, symbol, within(f, operand(f, b), right));
}

static Code prefix(CFunction *f, const char *symbol, Code a) {
    return CODE(f, PREFIX, "%s%s", symbol, within(f, a, ATOM));
}

static Code c_cast(CFunction *f, Type type, int lanes, Code a) {
    return CODE(f, PREFIX, "(%s)%s", c_type(f, type, lanes), within(f, a, PREFIX));
}

static Code literal(CFunction *f, Type type, Scalar value) {
    const char *text = c_literal(f->ctx, type, value);
    return (Code){text, strchr("-(", text[0]) ? PREFIX : ATOM};
}

static Code broadcast(CFunction *f, Type type, int lanes, Code scalar) {
    if (lanes == 1)
        return scalar;
    if (type == TYPE_BOOL)
        scalar = prefix(f, "-", scalar);
    return CODE(f, ATOM, "%s(%s)", helper(f, "splat", type, lanes), scalar.text);
}

// Conversions

static Code convert_lanes(CFunction *f, Code a, Type to, int lanes) {
    return CODE(f, ATOM, "__builtin_convertvector(%s, %s)", a.text, c_type(f, to, lanes));
}

// Between integer vectors. GCC goes lane by lane unless each step doubles or halves the width,
// or it is given the instruction.
static Code resize(CFunction *f, Code a, Type from, Type to, int lanes) {
    Isa isa = f->file->program->target->isa;
    bool widens = type_size(from) == 1 && type_size(to) == 4,
         narrows = type_size(from) == 4 && type_size(to) == 1;
    if ((isa == ISA_AVX512 && lanes == 16 && narrows) ||
        (isa == ISA_NEON && lanes == 4 && (widens || narrows)) ||
        ((isa == ISA_AVX512 || isa == ISA_AVX2) && lanes >= 8 && widens))
        return CODE(
            f, ATOM, "%s(%s)",
            use_conversion(&f->file->helpers, "resize", (Form){from, lanes}, (Form){to, lanes}),
            a.text);
    while (type_size(from) != type_size(to)) {
        int size = type_size(from) < type_size(to) ? 2 * type_size(from) : type_size(from) / 2;
        from = sized_integer(size, is_signed_type(from));
        a = convert_lanes(f, a, from, lanes);
    }
    return from == to ? a : c_cast(f, to, lanes, a);
}

// A comparison of vectors gives lanes as wide as those of `compared`.
static Code as_bool(CFunction *f, Code comparison, Type compared, int lanes) {
    if (lanes == 1)
        return comparison;
    Type mask = mask_of(f, lanes);
    Type given = compared == TYPE_BOOL ? mask : sized_integer(type_size(compared), true);
    if (given != TYPE_I32)
        comparison = c_cast(f, given, lanes, comparison);
    return resize(f, comparison, given, mask, lanes);
}

static Code clamp(CFunction *f, Code a, const char *name, int64_t bound, int lanes) {
    Code limit = broadcast(f, TYPE_I32, lanes, literal(f, TYPE_I32, (Scalar){.i = bound}));
    return CODE(f, ATOM, "%s(%s, %s)", helper(f, name, TYPE_I32, lanes), a.text, limit.text);
}

static Code float_to_integer(CFunction *f, Code a, Type from, Type to, int lanes) {
    Type first = lanes > 1 && from == TYPE_F32 && type_size(to) < 4 ? TYPE_I32 : to;
    const char *name =
        use_conversion(&f->file->helpers, "saturate", (Form){from, lanes}, (Form){first, lanes});
    a = CODE(f, ATOM, "%s(%s)", name, a.text);
    if (first == to)
        return a;
    a = clamp(f, clamp(f, a, "max", type_range(to).lo, lanes), "min", type_range(to).hi, lanes);
    return resize(f, a, first, to, lanes);
}

static Code convert(CFunction *f, Code a, Type from, Type to, int lanes) {
    if (from == to)
        return a;
    if (to == TYPE_BOOL)
        return as_bool(f, CODE(f, COMPARISON, "%s != 0", within(f, a, PREFIX)), from, lanes);
    if (is_float_type(from) && !is_float_type(to))
        return float_to_integer(f, a, from, to, lanes);
    if (lanes == 1)
        return c_cast(f, to, 1, a);
    if (from == TYPE_BOOL)
        return convert(f, prefix(f, "-", a), mask_of(f, lanes), to, lanes);
    if (!is_float_type(to))
        return resize(f, a, from, to, lanes);
    return convert_lanes(f, type_size(from) < 4 ? resize(f, a, from, TYPE_I32, lanes) : a, to,
                         lanes);
}

static Code reinterpret(CFunction *f, Expr *expr) {
    Expr *a = expr->operands[0];
    if (!is_float_type(a->type) && !is_float_type(expr->type))
        return convert(f, operand(f, a), a->type, expr->type, expr->lanes);
    if (expr->lanes > 1)
        return c_cast(f, expr->type, expr->lanes, operand(f, a));
    return call(f, use_conversion(&f->file->helpers, "bitcast", form_of(a), form_of(expr)), expr);
}

static Code some_lanes(CFunction *f, Expr *expr) {
    Expr *vector = expr->operands[0];
    bool is_bool = expr->type == TYPE_BOOL;
    Code a = operand(f, vector);
    if (expr->lanes == 1)
        return CODE(f, is_bool ? COMPARISON : ATOM, "%s[%" PRId64 "]%s", within(f, a, ATOM),
                    expr->value.i, is_bool ? " != 0" : "");
    Type type = is_bool ? mask_of(f, vector->lanes) : expr->type;
    const char *name = use_conversion(&f->file->helpers, "lanes", (Form){type, vector->lanes},
                                      (Form){type, expr->lanes});
    a = CODE(f, ATOM, "%s(%s, %" PRId64 ")", name, a.text, expr->value.i);
    return is_bool ? resize(f, a, type, mask_of(f, expr->lanes), expr->lanes) : a;
}

// Arithmetic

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
    if (!is_negative_integer(b))
        return infix(f, a, "+", b, SUM);
    return CODE(f, SUM, "%s - %" PRId64, within(f, operand(f, a), SUM), -b->value.i);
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
    // True is -1 in a vector, which reverses the order.
    bool is_reversed = a->type == TYPE_BOOL && a->lanes > 1;
    Code code =
        infix(f, is_reversed ? b : a, symbols[expr->op - OP_EQ], is_reversed ? a : b, COMPARISON);
    return as_bool(f, code, a->type, expr->lanes);
}

static Code choice(CFunction *f, Expr *expr) {
    Code condition = operand(f, expr->operands[0]);
    Code a = operand(f, expr->operands[1]), b = operand(f, expr->operands[2]);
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

static Code logic(CFunction *f, Expr *expr, Op op) {
    bool is_logical = expr->type == TYPE_BOOL && expr->lanes == 1;
    Expr *a = expr->operands[0], *b = expr->operands[expr->count - 1];
    if (op == OP_NOT && is_logical)
        return (Code){prefix(f, "!", operand(f, a)).text, COMPARISON};
    if (op == OP_NOT)
        return expr->lanes > 1 ? prefix(f, "~", operand(f, a)) : call_helper(f, "not", expr);
    if (is_logical && op != OP_XOR)
        return infix(f, a, op == OP_AND ? "&&" : "||", b, LOOSE);
    return infix(f, a, op == OP_AND ? "&" : op == OP_OR ? "|" : "^", b, LOOSE);
}

// Memory

static const char *spelling(const CFunction *f, const void *subject) {
    const char *text = map_get(&f->spellings, subject);
    assert(text);
    return text;
}

static bool is_whole(const Expr *place) {
    return is_integer(place->operands[1], place->lanes);
}

static Type stored_type(const Expr *place) {
    return place->type == TYPE_BOOL ? TYPE_U8 : place->type;
}

// The condition under which a single lane is accessed.
static Code guard(CFunction *f, const Expr *place) {
    Expr *count = place->operands[1];
    if (count->op == OP_CAST && count->operands[0]->type == TYPE_BOOL)
        return operand(f, count->operands[0]);
    return convert(f, operand(f, count), TYPE_I64, TYPE_BOOL, 1);
}

static Code element(CFunction *f, const Expr *place) {
    return CODE(f, ATOM, "%s[%s]", spelling(f, place->buffer), operand(f, place->operands[0]).text);
}

// A call of the helper that reads or writes a vector, still open for more arguments.
static const char *open_access(CFunction *f, const Expr *place, bool is_store) {
    bool is_gather = place->op == OP_GATHER, is_strided = !is_gather && place->value.i != 1;
    bool has_count = !is_whole(place) || (is_store && (is_gather || is_strided));
    static const char *const names[2][3][2] = {
        {{"load", "load_first"},
         {"load_strided", "load_strided_first"},
         {"gather", "gather_first"}},
        {{"store", "store_first"}, {NULL, "store_strided"}, {NULL, "scatter"}}};
    const char *name = names[is_store][is_gather ? 2 : is_strided][has_count];

    Text text = {.ctx = f->ctx};
    print(&text, "%s(", helper(f, name, stored_type(place), place->lanes));
    if (has_count || is_gather)
        print(&text, "%s, %s", spelling(f, place->buffer), operand(f, place->operands[0]).text);
    else
        print(&text, "%s", c_address(f, place->buffer, place->operands[0]));
    if (is_strided)
        print(&text, ", %" PRId64, place->value.i);
    if (has_count)
        print(&text, ", %s", operand(f, place->operands[1]).text);
    return text.chars;
}

static Code read_memory(CFunction *f, const Expr *place) {
    Code code;
    if (place->lanes > 1) {
        code = CODE(f, ATOM, "%s)", open_access(f, place, false));
    } else if (is_whole(place)) {
        code = element(f, place);
    } else {
        const char *condition = within(f, guard(f, place), COMPARISON);
        code = CODE(f, LOOSE, "%s ? %s : 0", condition, element(f, place).text);
    }
    return convert(f, code, stored_type(place), place->type, place->lanes);
}

void print_store(CFunction *f, Expr *place, Expr *value) {
    if (place->lanes > 1) {
        Code code = convert(f, operand(f, value), value->type, stored_type(place), place->lanes);
        print(f->out, "%s, %s);\n", open_access(f, place, true), code.text);
        return;
    }
    Code code = translate(f, value), target = element(f, place);
    if (!is_whole(place))
        print(f->out, "if (%s)\n    ", guard(f, place).text);
    print(f->out, "%s = %s;\n", target.text, code.text);
}

void print_prefetch(CFunction *f, Expr *place) {
    const char *offset = operand(f, place->operands[0]).text;
    print(f->out, "%s(%s, %s);\n", helper(f, "prefetch", place->type, 1),
          spelling(f, place->buffer), offset);
}

const char *c_address(CFunction *f, const Buffer *buffer, Expr *offset) {
    if (is_integer(offset, 0))
        return spelling(f, buffer);
    return format_string(f->ctx, "&%s[%s]", spelling(f, buffer), operand(f, offset).text);
}

// Which bytes of a little-endian word `expr` puts in their places, as bits; all are set if it does
// anything else. `*word` becomes the read of all four.
static int placed_bytes(Ctx *ctx, Expr *expr, Expr **word) {
    if (expr->op == OP_OR)
        return placed_bytes(ctx, expr->operands[0], word) |
               placed_bytes(ctx, expr->operands[1], word);
    bool is_shifted = expr->op == OP_SHL && is_constant(expr->operands[1]);
    int64_t shift = is_shifted ? expr->operands[1]->value.i : 0;
    expr = is_shifted ? expr->operands[0] : expr;
    Expr *byte = expr->op == OP_CAST ? expr->operands[0] : expr;
    if (byte->op != OP_READ || byte->type != TYPE_U8 || !is_whole(byte) || shift & ~24)
        return -1;
    Expr *first = offset_by(ctx, byte->operands[0], -shift / 8);
    Expr *whole = read_lanes(ctx, byte->buffer, first, 1, integer(ctx, 4), 4);
    *word = *word ? *word : whole;
    return *word == whole ? 1 << (shift / 8) : -1;
}

static Code translate(CFunction *f, Expr *expr) {
    Expr *word = NULL; // GCC would load its bytes one by one
    if (expr->op == OP_OR && expr->type == TYPE_U32 && expr->lanes == 1 &&
        f->file->program->target->isa != ISA_PORTABLE && placed_bytes(f->ctx, expr, &word) == 15)
        return c_cast(f, TYPE_U32, 1, read_memory(f, word));
    static const char *const helper_names[OP_COUNT] = {
        [OP_ADD] = "add",     [OP_SUB] = "sub",     [OP_MUL] = "mul",   [OP_MIN] = "min",
        [OP_MAX] = "max",     [OP_NEG] = "neg",     [OP_ABS] = "abs",   [OP_FMA] = "fma",
        [OP_SQRT] = "sqrt",   [OP_FLOOR] = "floor", [OP_CEIL] = "ceil", [OP_TRUNC] = "trunc",
        [OP_ROUND] = "round", [OP_IOTA] = "iota",   [OP_DOT] = "dot"};
    Expr **operands = expr->operands;
    switch (expr->op) {
    case OP_CONST:
        return broadcast(f, expr->type, expr->lanes, literal(f, expr->type, expr->value));
    case OP_VAR:
        return (Code){spelling(f, expr->var), ATOM};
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
            return prefix(f, "-", operand(f, operands[0]));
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
        return convert(f, operand(f, operands[0]), operands[0]->type,
                       is_float_type(operands[0]->type) ? expr->type : held_type(f, expr),
                       expr->lanes);
    case OP_BITCAST:
        return reinterpret(f, expr);
    case OP_LIBM:
        return call(f, use_libm(&f->file->helpers, expr->function, form_of(expr)), expr);
    case OP_SPLAT:
        return broadcast(f, expr->type, expr->lanes, operand(f, operands[0]));
    case OP_LANES:
        return some_lanes(f, expr);
    case OP_READ:
    case OP_GATHER:
        return read_memory(f, expr);
    default:
        break;
    }
    if (expr->op == OP_DOT && f->file->program->target->dot_cost == 1)
        return call_helper(f, "vnni", expr);
    assert(helper_names[expr->op]);
    return call_helper(f, helper_names[expr->op], expr);
}

const char *c_expression(CFunction *f, Expr *expr) {
    return translate(f, expr).text;
}

const char *c_negation(CFunction *f, Expr *condition) {
    return prefix(f, "!", operand(f, condition)).text;
}

const char *c_bound(CFunction *f, Expr *extent, bool may_change) {
    Code code = operand(f, extent);
    return within(f, may_change ? temporary(f, extent, code, "end") : code, SUM);
}
