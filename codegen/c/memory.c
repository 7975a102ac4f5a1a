// Addresses, reads and stores as C. A lane that is not in use touches no memory.
#include "codegen/c/code.h"
#include "ir/target/instruction.h"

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
        return translate_operand(f, count->operands[0]);
    return convert_code(f, translate_operand(f, count), TYPE_I64, TYPE_BOOL, 1);
}

static Code element(CFunction *f, const Expr *place) {
    return CODE(f, ATOM, "%s[%s]", spelling_of(f, place->buffer),
                translate_operand(f, place->operands[0]).text);
}

static const char *spelled_offset(CFunction *f, const Expr *place) {
    const char *offset = translate_operand(f, place->operands[0]).text;
    InstructionQuery query = {OP_GATHER, TYPE_I64, TYPE_I64, .lanes = place->lanes};
    if (place->op != OP_GATHER)
        return offset;
    if (find_instruction(f->file->program->target, query))
        offset =
            format_string(f->ctx, "%s(%s)", helper(f, "offsets", TYPE_I64, place->lanes), offset);
    return format_string(f->ctx, "%s, %s", translate_operand(f, place->operands[2]).text, offset);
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
        print(&text, "%s, %s", spelling_of(f, place->buffer), spelled_offset(f, place));
    else
        print(&text, "%s", c_address(f, place->buffer, place->operands[0]));
    if (is_strided)
        print(&text, ", %s", translate_operand(f, stride_of_lanes(f->ctx, place)).text);
    if (has_count)
        print(&text, ", %s", translate_operand(f, place->operands[1]).text);
    return text.chars;
}

Code read_memory(CFunction *f, const Expr *place) {
    Code code;
    if (place->lanes > 1) {
        code = CODE(f, ATOM, "%s)", open_access(f, place, false));
    } else if (is_whole(place)) {
        code = element(f, place);
    } else {
        const char *condition = within(f, guard(f, place), COMPARISON);
        code = CODE(f, LOOSE, "%s ? %s : 0", condition, element(f, place).text);
    }
    return convert_code(f, code, stored_type(place), place->type, place->lanes);
}

bool converts_on_the_way(const CFunction *f, const Expr *place, Type wide, bool is_store) {
    InstructionQuery query = {OP_LOAD, place->type, wide, place->lanes, .is_store = is_store};
    return place->op == OP_READ && place->value.i == 1 && is_whole(place) &&
           find_instruction(f->file->program->target, query);
}

// Likewise left open.
static const char *open_conversion(CFunction *f, const char *name, const Expr *place,
                                   const Expr *wide) {
    name = use_conversion(&f->file->helpers, name, value_type_of(place), value_type_of(wide));
    return format_string(f->ctx, "%s(%s", name, c_address(f, place->buffer, place->operands[0]));
}

Code read_widened(CFunction *f, const Expr *conversion) {
    return CODE(f, ATOM, "%s)",
                open_conversion(f, "load_widened", conversion->operands[0], conversion));
}

void print_store(CFunction *f, Expr *place, Expr *value) {
    if (value->op == OP_CAST && converts_on_the_way(f, place, value->operands[0]->type, true)) {
        Code code = translate_operand(f, value->operands[0]);
        print(f->out, "%s, %s);\n", open_conversion(f, "store_narrowed", place, value->operands[0]),
              code.text);
        return;
    }
    if (place->lanes > 1) {
        Code code = convert_code(f, translate_operand(f, value), value->type, stored_type(place),
                                 place->lanes);
        print(f->out, "%s, %s);\n", open_access(f, place, true), code.text);
        return;
    }
    Code code = translate(f, value), target = element(f, place);
    if (!is_whole(place))
        print(f->out, "if (%s)\n    ", guard(f, place).text);
    print(f->out, "%s = %s;\n", target.text, code.text);
}

void print_prefetch(CFunction *f, Expr *place) {
    const char *offset = translate_operand(f, place->operands[0]).text;
    print(f->out, "%s(%s, %s);\n", helper(f, "prefetch", place->type, 1),
          spelling_of(f, place->buffer), offset);
}

const char *c_address(CFunction *f, const Buffer *buffer, Expr *offset) {
    if (is_integer(offset, 0))
        return spelling_of(f, buffer);
    return format_string(f->ctx, "&%s[%s]", spelling_of(f, buffer),
                         translate_operand(f, offset).text);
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

// One read for a u32 that is joined from four bytes, which GCC would load one by one; else NULL.
Expr *as_word_read(const CFunction *f, Expr *expr) {
    Expr *word = NULL;
    bool may_join = expr->op == OP_OR && expr->type == TYPE_U32 && expr->lanes == 1 &&
                    !f->file->program->target->is_iso_c &&
                    !f->file->program->target->is_byte_order_neutral;
    return may_join && placed_bytes(f->ctx, expr, &word) == 15 ? word : NULL;
}
