// Casts as C, and the taking of lanes from a vector.
#include "codegen/c/code.h"
#include "ir/target/instruction.h"

#include <inttypes.h>

static Code convert_lanes(CFunction *f, Code a, Type to, int lanes) {
    return CODE(f, ATOM, "__builtin_convertvector(%s, %s)", a.text, c_type(f, to, lanes));
}

// Between integer vectors. GCC goes lane by lane unless each step doubles or halves the width,
// or it is given the instruction.
Code resize(CFunction *f, Code a, Type from, Type to, int lanes) {
    InstructionQuery query = {OP_CAST, from, to, .lanes = lanes};
    if (find_instruction(f->file->program->target, query))
        return CODE(f, ATOM, "%s(%s)",
                    use_conversion(&f->file->helpers, "resize", (ValueType){from, lanes},
                                   (ValueType){to, lanes}),
                    a.text);
    while (type_size(from) != type_size(to)) {
        int size = type_size(from) < type_size(to) ? 2 * type_size(from) : type_size(from) / 2;
        from = sized_integer(size, is_signed_type(from));
        a = convert_lanes(f, a, from, lanes);
    }
    return from == to ? a : c_cast(f, to, lanes, a);
}

// A comparison of vectors gives lanes as wide as those of `compared`.
Code as_bool(CFunction *f, Code comparison, Type compared, int lanes) {
    if (lanes == 1)
        return comparison;
    Type mask = mask_of(f, lanes);
    Type given = compared == TYPE_BOOL ? mask : sized_integer(type_size(compared), true);
    if (given != TYPE_I32)
        comparison = c_cast(f, given, lanes, comparison);
    return resize(f, comparison, given, mask, lanes);
}

const char *comparing_helper(CFunction *f, Op op, Type type, int lanes) {
    ValueType mask = {sized_integer(type_size(type), true), lanes};
    InstructionQuery query = {op, type, mask.type, .lanes = lanes};
    return find_instruction(f->file->program->target, query)
               ? use_conversion(&f->file->helpers, op_name(op), (ValueType){type, lanes}, mask)
               : NULL;
}

static Code is_not_zero(CFunction *f, Code a, Type type, int lanes) {
    const char *name = comparing_helper(f, OP_NE, type, lanes);
    return name ? CODE(f, ATOM, "%s(%s, (%s){0})", name, a.text, c_type(f, type, lanes))
                : CODE(f, COMPARISON, "%s != 0", within(f, a, PREFIX));
}

static Code clamp(CFunction *f, Code a, const char *name, int64_t bound, int lanes) {
    Code limit = broadcast(f, TYPE_I32, lanes, literal_code(f, TYPE_I32, (Scalar){.i = bound}));
    return CODE(f, ATOM, "%s(%s, %s)", helper(f, name, TYPE_I32, lanes), a.text, limit.text);
}

static Code float_to_integer(CFunction *f, Code a, Type from, Type to, int lanes) {
    Type first = lanes > 1 && from == TYPE_F32 && type_size(to) < 4 ? TYPE_I32 : to;
    const char *name = use_conversion(&f->file->helpers, "saturate", (ValueType){from, lanes},
                                      (ValueType){first, lanes});
    a = CODE(f, ATOM, "%s(%s)", name, a.text);
    if (first == to)
        return a;
    a = clamp(f, clamp(f, a, "max", type_range(to).lo, lanes), "min", type_range(to).hi, lanes);
    return resize(f, a, first, to, lanes);
}

Code convert_code(CFunction *f, Code a, Type from, Type to, int lanes) {
    if (from == to)
        return a;
    if (to == TYPE_BOOL)
        return as_bool(f, is_not_zero(f, a, from, lanes), from, lanes);
    if (is_float_type(from) && !is_float_type(to))
        return float_to_integer(f, a, from, to, lanes);
    if (lanes == 1)
        return c_cast(f, to, 1, a);
    if (from == TYPE_BOOL)
        return convert_code(f, prefix(f, "-", a), mask_of(f, lanes), to, lanes);
    if (!is_float_type(to))
        return resize(f, a, from, to, lanes);
    return convert_lanes(f, type_size(from) < 4 ? resize(f, a, from, TYPE_I32, lanes) : a, to,
                         lanes);
}

Code reinterpret(CFunction *f, Expr *expr) {
    Expr *a = expr->operands[0];
    if (!is_float_type(a->type) && !is_float_type(expr->type))
        return convert_code(f, translate_operand(f, a), a->type, expr->type, expr->lanes);
    if (expr->lanes > 1)
        return c_cast(f, expr->type, expr->lanes, translate_operand(f, a));
    return call_function(
        f, use_conversion(&f->file->helpers, "bitcast", value_type_of(a), value_type_of(expr)),
        expr);
}

Code some_lanes(CFunction *f, Expr *expr) {
    Expr *vector = expr->operands[0];
    bool is_bool = expr->type == TYPE_BOOL;
    Code a = translate_operand(f, vector);
    if (expr->lanes == 1)
        return CODE(f, is_bool ? COMPARISON : ATOM, "%s[%" PRId64 "]%s", within(f, a, ATOM),
                    expr->value.i, is_bool ? " != 0" : "");
    Type type = is_bool ? mask_of(f, vector->lanes) : expr->type;
    const char *name = use_conversion(&f->file->helpers, "lanes", (ValueType){type, vector->lanes},
                                      (ValueType){type, expr->lanes});
    a = CODE(f, ATOM, "%s(%s, %" PRId64 ")", name, a.text, expr->value.i);
    return is_bool ? resize(f, a, type, mask_of(f, expr->lanes), expr->lanes) : a;
}
