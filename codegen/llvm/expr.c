// Expressions as LLVM instructions, with the cases that LLVM leaves undefined spelled out.
#include "codegen/llvm/writer.h"
#include "ir/target/architecture.h"
#include "ir/target/instruction.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

const char *llvm_emit(LlvmWriter *w, const char *format, ...) {
    char room[512];
    va_list arguments;
    va_start(arguments, format);
    const char *instruction = format_list(w->ctx, room, sizeof room, format, arguments);
    va_end(arguments);
    const char *name = format_string(w->ctx, "%%v%d", w->serial++);
    print(&w->body, "  %s = %s\n", name, instruction);
    return name;
}

static int bit_width(Type type) {
    return type == TYPE_BOOL ? 1 : 8 * type_size(type);
}

const char *llvm_type(LlvmWriter *w, Type type, int lanes) {
    static const char *const names[] = {
        [TYPE_BOOL] = "i1", [TYPE_I8] = "i8",     [TYPE_I16] = "i16",   [TYPE_I32] = "i32",
        [TYPE_I64] = "i64", [TYPE_U8] = "i8",     [TYPE_U16] = "i16",   [TYPE_U32] = "i32",
        [TYPE_U64] = "i64", [TYPE_F32] = "float", [TYPE_F64] = "double"};
    return lanes == 1 ? names[type] : format_string(w->ctx, "<%d x %s>", lanes, names[type]);
}

const char *llvm_suffix(LlvmWriter *w, Type type, int lanes) {
    const char *element = is_float_type(type) ? type_name(type) : llvm_type(w, type, 1);
    return lanes == 1 ? element : format_string(w->ctx, "v%d%s", lanes, element);
}

static const char *type_of(LlvmWriter *w, Operand operand) {
    return llvm_type(w, operand.type, operand.lanes);
}

const char *llvm_typed(LlvmWriter *w, Operand operand) {
    return format_string(w->ctx, "%s %s", type_of(w, operand), operand.name);
}

void llvm_declare(LlvmWriter *w, const char *result, const char *function, const char *parameters) {
    if (map_get_name(&w->declared, function))
        return;
    map_put_name(w->ctx, &w->declared, function, w);
    print(&w->declarations, "declare %s @%s(%s)\n", result, function, parameters);
}

// Constants.

// Floats of both sizes are written as the bits of a double.
static const char *llvm_literal(LlvmWriter *w, Type type, Scalar value) {
    if (is_float_type(type))
        return format_string(w->ctx, "0x%016" PRIX64, (uint64_t)value.i);
    return format_string(w->ctx, "%" PRId64, value.i);
}

static Operand uniform(LlvmWriter *w, Type type, int lanes, Scalar value) {
    const char *element = llvm_literal(w, type, value);
    if (lanes == 1 || value.i == 0)
        return (Operand){type, lanes, lanes == 1 ? element : "zeroinitializer"};
    Text text = {.ctx = w->ctx};
    for (int l = 0; l < lanes; l++)
        print(&text, "%s%s %s", l ? ", " : "<", llvm_type(w, type, 1), element);
    print(&text, ">");
    return (Operand){type, lanes, text.chars};
}

static Scalar scalar_of(Type type, int64_t value) {
    return is_float_type(type) ? (Scalar){.f = (double)value} : (Scalar){.i = value};
}

Operand llvm_integer(LlvmWriter *w, Type type, int lanes, int64_t value) {
    return uniform(w, type, lanes, scalar_of(type, value));
}

Operand llvm_sequence(LlvmWriter *w, Type type, int lanes, int64_t first, int64_t step) {
    if (lanes == 1)
        return llvm_integer(w, type, 1, first);
    Text text = {.ctx = w->ctx};
    for (int l = 0; l < lanes; l++)
        print(&text, "%s%s %s", l ? ", " : "<", llvm_type(w, type, 1),
              llvm_literal(w, type, scalar_of(type, first + l * step)));
    print(&text, ">");
    return (Operand){type, lanes, text.chars};
}

static Operand like(LlvmWriter *w, Operand a, int64_t value) {
    return llvm_integer(w, a.type, a.lanes, value);
}

// Single instructions.

static Operand operate(LlvmWriter *w, const char *instruction, Operand a, Operand b) {
    a.name = llvm_emit(w, "%s %s %s, %s", instruction, type_of(w, a), a.name, b.name);
    return a;
}

Operand llvm_compare(LlvmWriter *w, const char *comparison, Operand a, Operand b) {
    return (Operand){TYPE_BOOL, a.lanes, operate(w, comparison, a, b).name};
}

static Operand pick(LlvmWriter *w, Operand condition, Operand then, Operand otherwise) {
    then.name = llvm_emit(w, "select %s, %s, %s", llvm_typed(w, condition), llvm_typed(w, then),
                          llvm_typed(w, otherwise));
    return then;
}

static Operand cast_operand(LlvmWriter *w, const char *instruction, Operand a, Type type) {
    return (Operand){
        type, a.lanes,
        llvm_emit(w, "%s %s to %s", instruction, llvm_typed(w, a), llvm_type(w, type, a.lanes))};
}

Operand llvm_shuffle(LlvmWriter *w, Operand vector, int lanes, int first, int step) {
    const char *source = llvm_typed(w, vector);
    if (lanes == 1)
        return (Operand){vector.type, 1, llvm_emit(w, "extractelement %s, i32 %d", source, first)};
    Operand mask = first || step ? llvm_sequence(w, TYPE_I32, lanes, first, step)
                                 : llvm_integer(w, TYPE_I32, lanes, 0);
    return (Operand){vector.type, lanes,
                     llvm_emit(w, "shufflevector %s, %s poison, %s", source, type_of(w, vector),
                               llvm_typed(w, mask))};
}

static Operand mix_lanes(LlvmWriter *w, const Expr *expr, Operand a, Operand b) {
    Text mask = {.ctx = w->ctx};
    for (int l = 0; l < expr->lanes; l++)
        print(&mask, "%si32 %d", l ? ", " : "", shuffled_lane(expr, l));
    return (Operand){a.type, expr->lanes,
                     llvm_emit(w, "shufflevector %s, %s, <%d x i32> <%s>", llvm_typed(w, a),
                               llvm_typed(w, b), expr->lanes, mask.chars)};
}

Operand llvm_splat(LlvmWriter *w, Operand scalar, int lanes) {
    if (lanes == 1)
        return scalar;
    Operand vector = {scalar.type, lanes, NULL};
    vector.name = llvm_emit(w, "insertelement %s poison, %s, i32 0", type_of(w, vector),
                            llvm_typed(w, scalar));
    return llvm_shuffle(w, vector, lanes, 0, 0);
}

// Calls a function whose parameters and result have one type.
static Operand call(LlvmWriter *w, const char *function, const Operand *operands, int count,
                    const char *attributes) {
    Operand result = operands[0];
    const char *type = type_of(w, result);
    Text parameters = {.ctx = w->ctx}, arguments = {.ctx = w->ctx};
    for (int n = 0; n < count; n++) {
        print(&parameters, "%s%s", n ? ", " : "", type);
        print(&arguments, "%s%s %s", n ? ", " : "", type, operands[n].name);
    }
    llvm_declare(w, type, function, parameters.chars);
    result.name = llvm_emit(w, "call %s @%s(%s)%s", type, function, arguments.chars, attributes);
    return result;
}

static Operand call_intrinsic(LlvmWriter *w, const char *stem, const Operand *operands, int count) {
    const char *suffix = llvm_suffix(w, operands[0].type, operands[0].lanes);
    return call(w, format_string(w->ctx, "llvm.%s.%s", stem, suffix), operands, count, "");
}

// `nobuiltin` keeps LLVM from putting its own arithmetic in the library's place.
static Operand call_on_each_lane(LlvmWriter *w, const char *name, const Operand *operands,
                                 int count) {
    const char *attributes = " nobuiltin nounwind readnone";
    Operand result = {operands[0].type, operands[0].lanes, "poison"};
    if (result.type == TYPE_F32)
        name = format_string(w->ctx, "%sf", name);
    if (result.lanes == 1)
        return call(w, name, operands, count, attributes);
    for (int l = 0; l < result.lanes; l++) {
        Operand lanes[2] = {0};
        for (int n = 0; n < count; n++)
            lanes[n] = llvm_shuffle(w, operands[n], 1, l, 0);
        const char *lane = llvm_typed(w, call(w, name, lanes, count, attributes));
        result.name = llvm_emit(w, "insertelement %s, %s, i32 %d", llvm_typed(w, result), lane, l);
    }
    return result;
}

// Casts.

// A conversion that is out of range is poison, which a select that does not take it drops.
static Operand saturate(LlvmWriter *w, Operand a, Type type) {
    bool is_signed = is_signed_type(type);
    int digits = bit_width(type) - is_signed;
    uint64_t most = UINT64_MAX >> (64 - digits);
    Operand above = uniform(w, a.type, a.lanes, (Scalar){.f = ldexp(1, digits)});
    Operand lowest = uniform(w, a.type, a.lanes, (Scalar){.f = is_signed ? -ldexp(1, digits) : 0});
    Operand result = cast_operand(w, is_signed ? "fptosi" : "fptoui", a, type);
    result = pick(w, llvm_compare(w, "fcmp ogt", a, lowest), result, like(w, result, 0));
    if (is_signed)
        result = pick(w, llvm_compare(w, "fcmp ole", a, lowest), like(w, result, (int64_t)~most),
                      result);
    return pick(w, llvm_compare(w, "fcmp oge", a, above), like(w, result, (int64_t)most), result);
}

Operand llvm_cast(LlvmWriter *w, Operand a, Type type) {
    bool from_float = is_float_type(a.type), to_float = is_float_type(type);
    bool is_signed = is_signed_type(a.type), widens = bit_width(type) > bit_width(a.type);
    if (from_float == to_float && bit_width(type) == bit_width(a.type))
        return (Operand){type, a.lanes, a.name};
    if (type == TYPE_BOOL)
        return llvm_compare(w, from_float ? "fcmp une" : "icmp ne", a, like(w, a, 0));
    if (from_float)
        return to_float ? cast_operand(w, widens ? "fpext" : "fptrunc", a, type)
                        : saturate(w, a, type);
    if (to_float)
        return cast_operand(w, is_signed ? "sitofp" : "uitofp", a, type);
    return cast_operand(w, !widens ? "trunc" : is_signed ? "sext" : "zext", a, type);
}

// Integers.

static bool lies_within(const Expr *expr, int64_t lo, int64_t hi) {
    return expr->range.lo >= lo && expr->range.hi <= hi;
}

// " nsw" where the operands are so small that index arithmetic cannot wrap.
static const char *wrap_flag(const Expr *expr) {
    int64_t most = expr->op == OP_MUL ? INT32_MAX : INT64_MAX / 2;
    return expr->type == TYPE_I64 && lies_within(expr->operands[0], -most, most) &&
                   lies_within(expr->operands[1], -most, most)
               ? " nsw"
               : "";
}

static Operand negate(LlvmWriter *w, Operand a) {
    return operate(w, "sub", like(w, a, 0), a);
}

// `b` is neither 0 nor, for a signed type, -1.
static Operand divide_safely(LlvmWriter *w, const Expr *expr, Operand a, Operand b) {
    const Expr *dividend = expr->operands[0], *divisor = expr->operands[1];
    bool wants_quotient = expr->op == OP_DIV || expr->op == OP_FLOORDIV;
    if (!is_signed_type(a.type) || (dividend->range.lo >= 0 && divisor->range.lo >= 0))
        return operate(w, wants_quotient ? "udiv" : "urem", a, b);
    if (expr->op == OP_DIV || expr->op == OP_REM)
        return operate(w, wants_quotient ? "sdiv" : "srem", a, b);
    Operand zero = like(w, a, 0), rest = operate(w, "srem", a, b);
    Operand signs_differ = llvm_compare(w, "icmp slt", operate(w, "xor", rest, b), zero);
    Operand rounded_up = operate(w, "and", signs_differ, llvm_compare(w, "icmp ne", rest, zero));
    if (!wants_quotient)
        return operate(w, "add", rest, pick(w, rounded_up, b, zero));
    Operand quotient = operate(w, "sdiv", a, b);
    return operate(w, "sub", quotient, llvm_cast(w, rounded_up, a.type));
}

// Divisors that would trap become 1, which already gives the right remainder.
static Operand divide(LlvmWriter *w, const Expr *expr, Operand a, Operand b) {
    if (expr->operands[1]->range.lo > 0)
        return divide_safely(w, expr, a, b);
    Operand is_zero = llvm_compare(w, "icmp eq", b, like(w, b, 0)), is_special = is_zero;
    if (is_signed_type(a.type))
        is_special = operate(w, "or", is_zero, llvm_compare(w, "icmp eq", b, like(w, b, -1)));
    Operand result = divide_safely(w, expr, a, pick(w, is_special, like(w, b, 1), b));
    if (expr->op == OP_REM || expr->op == OP_MOD)
        return result;
    return pick(w, is_special, operate(w, "mul", a, b), result);
}

static Operand shift(LlvmWriter *w, const Expr *expr, Operand a, Operand count) {
    int last = bit_width(a.type) - 1;
    bool is_arithmetic = expr->op == OP_SHR && is_signed_type(a.type);
    const char *instruction = expr->op == OP_SHL ? "shl" : is_arithmetic ? "ashr" : "lshr";
    if (lies_within(expr->operands[1], 0, last))
        return operate(w, instruction, a, count);
    Operand fits = llvm_compare(w, "icmp ule", count, like(w, a, last));
    if (is_arithmetic)
        return operate(w, instruction, a, pick(w, fits, count, like(w, a, last)));
    return pick(w, fits, operate(w, instruction, a, count), like(w, a, 0));
}

static Operand rounded_product(LlvmWriter *w, Operand a, Operand b) {
    return operate(w, "add", operate(w, "mul", a, b), like(w, a, 1 << 30));
}

static Operand bitcast_lanes_as(LlvmWriter *w, Operand a, Type type) {
    Operand result = {type, a.lanes * type_size(a.type) / type_size(type), NULL};
    result.name = llvm_emit(w, "bitcast %s to %s", llvm_typed(w, a), type_of(w, result));
    return result;
}

// The even and the odd lanes of a vector are multiplied apart, where they lie.
static Operand high_product(LlvmWriter *w, Operand a, Operand b) {
    if (a.lanes == 1) {
        Operand wide = rounded_product(w, llvm_cast(w, a, TYPE_I64), llvm_cast(w, b, TYPE_I64));
        return llvm_cast(w, operate(w, "ashr", wide, like(w, wide, 31)), TYPE_I32);
    }
    Operand pairs[] = {bitcast_lanes_as(w, a, TYPE_I64), bitcast_lanes_as(w, b, TYPE_I64)};
    Operand half = like(w, pairs[0], 32), even[2], odd[2];
    for (int i = 0; i < 2; i++) {
        even[i] = operate(w, "ashr", operate(w, "shl", pairs[i], half), half);
        odd[i] = operate(w, "ashr", pairs[i], half);
    }
    Operand low = operate(w, "lshr", rounded_product(w, even[0], even[1]), like(w, half, 31));
    Operand high = operate(w, "shl", rounded_product(w, odd[0], odd[1]), like(w, half, 1));
    low = operate(w, "and", low, like(w, half, UINT32_MAX));
    high = operate(w, "and", high, like(w, half, ~(int64_t)UINT32_MAX));
    low = bitcast_lanes_as(w, low, TYPE_I32);
    return operate(w, "or", low, bitcast_lanes_as(w, high, TYPE_I32));
}

// Shifts within 16-bit lanes.
static Operand widen_two_bytes(LlvmWriter *w, Op which, Operand a) {
    Operand halves = bitcast_lanes_as(w, a, TYPE_I16);
    if (which == OP_EVEN_BYTES)
        halves = operate(w, "shl", halves, like(w, halves, 8));
    halves = operate(w, is_signed_type(a.type) ? "ashr" : "lshr", halves, like(w, halves, 8));
    return bitcast_lanes_as(w, halves, a.type);
}

// Operations.

// For floats, for signed integers, and for the rest.
static const char *const instructions[OP_COUNT][3] = {
    [OP_ADD] = {"fadd", "add", "add"},
    [OP_SUB] = {"fsub", "sub", "sub"},
    [OP_MUL] = {"fmul", "mul", "mul"},
    [OP_DIV] = {"fdiv"},
    [OP_MIN] = {"fcmp olt", "icmp slt", "icmp ult"},
    [OP_MAX] = {"fcmp ogt", "icmp sgt", "icmp ugt"},
    [OP_AND] = {NULL, "and", "and"},
    [OP_OR] = {NULL, "or", "or"},
    [OP_XOR] = {NULL, "xor", "xor"},
    [OP_EQ] = {"fcmp oeq", "icmp eq", "icmp eq"},
    [OP_NE] = {"fcmp une", "icmp ne", "icmp ne"},
    [OP_LT] = {"fcmp olt", "icmp slt", "icmp ult"},
    [OP_LE] = {"fcmp ole", "icmp sle", "icmp ule"},
};

static const char *const intrinsics[OP_COUNT] = {
    [OP_ABS] = "fabs",  [OP_FMA] = "fma",     [OP_SQRT] = "sqrt", [OP_FLOOR] = "floor",
    [OP_CEIL] = "ceil", [OP_TRUNC] = "trunc", [OP_ROUND] = "rint"};

static Operand apply(LlvmWriter *w, const Expr *expr, const Operand *operands) {
    Operand a = operands[0], b = operands[1];
    bool is_float = is_float_type(a.type), is_signed = is_signed_type(a.type);
    const char *instruction = instructions[expr->op][is_float ? 0 : is_signed ? 1 : 2];
    if (is_float && intrinsics[expr->op])
        return call_intrinsic(w, intrinsics[expr->op], operands, expr->count);
    switch (expr->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
        return operate(w, format_string(w->ctx, "%s%s", instruction, wrap_flag(expr)), a, b);
    case OP_DIV:
    case OP_FLOORDIV:
        return is_float ? operate(w, instruction, a, b) : divide(w, expr, a, b);
    case OP_REM:
    case OP_MOD:
        return is_float ? call_on_each_lane(w, "fmod", operands, 2) : divide(w, expr, a, b);
    case OP_MIN:
    case OP_MAX:
        return pick(w, llvm_compare(w, instruction, a, b), a, b);
    case OP_NEG:
        return is_float ? (Operand){a.type, a.lanes, llvm_emit(w, "fneg %s", llvm_typed(w, a))}
                        : negate(w, a);
    case OP_ABS:
        if (!is_signed)
            return a;
        b = negate(w, a);
        return pick(w, llvm_compare(w, "icmp slt", a, like(w, a, 0)), b, a);
    case OP_NOT:
        return operate(w, "xor", a, like(w, a, -1));
    case OP_SHL:
    case OP_SHR:
        return shift(w, expr, a, b);
    case OP_HIGH_PRODUCT:
        return high_product(w, a, b);
    case OP_EVEN_BYTES:
    case OP_ODD_BYTES:
        return widen_two_bytes(w, expr->op, a);
    case OP_FROM_HALF:
    case OP_TO_HALF:
        return llvm_convert_half(w, expr->op, a);
    case OP_SELECT:
        return pick(w, a, b, operands[2]);
    case OP_CAST:
        return llvm_cast(w, a, expr->type);
    case OP_BITCAST:
        return is_float == is_float_type(expr->type) ? llvm_cast(w, a, expr->type)
                                                     : cast_operand(w, "bitcast", a, expr->type);
    case OP_LIBM:
        return call_on_each_lane(w, expr->function->name, operands, expr->count);
    case OP_SPLAT:
        return llvm_splat(w, a, expr->lanes);
    case OP_SHUFFLE:
        return mix_lanes(w, expr, a, b);
    case OP_LANES:
        return a.lanes == 1 ? a : llvm_shuffle(w, a, expr->lanes, (int)expr->value.i, 1);
    default:
        assert(instruction);
        return operate(w, instruction, a, b);
    }
}

static const char *read_variable(LlvmWriter *w, const Expr *variable) {
    const char *slot = map_get(&w->slots, variable);
    if (!slot)
        return map_get(&w->operands, variable);
    const char *type = llvm_type(w, variable->type, variable->lanes);
    return llvm_emit(w, "load %s, %s* %s", type, type, slot);
}

// Empty assembly, which LLVM moves past no other, and past no load.
Operand llvm_in_order(LlvmWriter *w, Operand vector) {
    vector.name =
        llvm_emit(w, "call %s asm sideeffect \"\", \"=%s,0\"(%s)", type_of(w, vector),
                  w->program->target->architecture->vector_constraint, llvm_typed(w, vector));
    return vector;
}

static bool is_dot_in_halves(const Expr *expr) {
    return expr->op == OP_DOT && expr->dot->is_in_halves;
}

static bool ends_a_run(const Expr *expr) {
    return expr->op == OP_DOT && is_dot_in_halves(expr->operands[0]) &&
           is_dot_in_halves(expr->operands[0]->operands[2]);
}

// Left to itself, LLVM puts each addition to a total just after its products, which is 5% slower.
static Operand add_run_in_order(LlvmWriter *w, const Instruction *row, const Operand *operands) {
    Operand total = operands[2], sum = total;
    sum.name = llvm_paste(w, row->llvm, (Operand[]){operands[0], operands[1], like(w, total, 0)});
    return operate(w, "add", total, llvm_in_order(w, sum));
}

const char *llvm_compute(LlvmWriter *w, const Expr *expr) {
    if (expr->op == OP_CONST)
        return uniform(w, expr->type, expr->lanes, expr->value).name;
    if (expr->op == OP_IOTA)
        return llvm_sequence(w, expr->type, expr->lanes, 0, 1).name;
    if (expr->op == OP_VAR)
        return read_variable(w, expr);
    if (expr->op == OP_READ || expr->op == OP_GATHER)
        return llvm_read(w, expr).name;
    Operand operands[3] = {0};
    for (int n = 0; n < expr->count; n++)
        operands[n] = llvm_value(w, expr->operands[n]);
    const Instruction *row = find_instruction(w->program->target, query_for(expr, expr->lanes));
    if (row && row->llvm && w->program->target->architecture->vector_constraint && ends_a_run(expr))
        return add_run_in_order(w, row, operands).name;
    return row && row->llvm ? llvm_paste(w, row->llvm, operands) : apply(w, expr, operands).name;
}
