// Expressions as infix text, and the names of what they mention.
#include "ir/print/printer.h"

#include <inttypes.h>
#include <string.h>

enum { LOOSEST, COMPARISON, SUM, PRODUCT, PREFIX };
enum { LONGEST_TENSOR_NAME = 24, LONGEST_DESCRIPTION = 1000 };

// Bitwise operations bind as comparisons do, and neither chains, so mixtures get parentheses.
static const struct {
    const char *symbol;
    int strength;
} operators[OP_COUNT] = {
    [OP_ADD] = {"+", SUM},         [OP_SUB] = {"-", SUM},           [OP_MUL] = {"*", PRODUCT},
    [OP_DIV] = {"/", PRODUCT},     [OP_FLOORDIV] = {"//", PRODUCT}, [OP_MOD] = {"%", PRODUCT},
    [OP_AND] = {"&", COMPARISON},  [OP_OR] = {"|", COMPARISON},     [OP_XOR] = {"^", COMPARISON},
    [OP_SHL] = {"<<", COMPARISON}, [OP_SHR] = {">>", COMPARISON},   [OP_EQ] = {"==", COMPARISON},
    [OP_NE] = {"!=", COMPARISON},  [OP_LT] = {"<", COMPARISON},     [OP_LE] = {"<=", COMPARISON},
    [OP_NEG] = {"-", PREFIX},      [OP_NOT] = {"~", PREFIX},
};

static const char *set_name(Printer *printer, const void *subject, char *name) {
    map_put(printer->text->ctx, &printer->names, subject, name);
    return name;
}

const char *declare_variable(Printer *printer, const Expr *variable) {
    bool is_index = variable->var->kind == VAR_INDEX;
    int number = is_index ? printer->indices++ : printer->locals++;
    return set_name(printer, variable,
                    format_string(printer->text->ctx, "%c%d", is_index ? 'i' : 'v', number));
}

static const char *name_of_variable(Printer *printer, const Expr *variable) {
    const char *name = map_get(&printer->names, variable);
    if (name)
        return name;
    if (variable->var->slot >= 0)
        return format_string(printer->text->ctx, "i%d", variable->var->slot);
    return variable->var->name ? variable->var->name : "?";
}

static bool is_short_word(const char *name) {
    const char *word = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    size_t length = strspn(name, word);
    return !name[length] && length <= LONGEST_TENSOR_NAME && length > strspn(name, "0123456789");
}

const char *name_of_tensor(Printer *printer, const Node *node) {
    Ctx *ctx = printer->text->ctx;
    const char *name = map_get(&printer->names, node);
    if (name)
        return name;
    if (!node->name || !is_short_word(node->name) || map_get_name(&printer->taken, node->name))
        return set_name(printer, node, format_string(ctx, "%%%d", node->id));
    map_put_name(ctx, &printer->taken, node->name, printer);
    return set_name(printer, node, format_string(ctx, "%%%s", node->name));
}

const char *name_of_buffer(Printer *printer, const Buffer *buffer) {
    static const char *const stems[] = {
        [BUFFER_PARAMETER] = "p",   [BUFFER_STACK] = "stack",    [BUFFER_INPUT] = "input",
        [BUFFER_OUTPUT] = "output", [BUFFER_CONSTANT] = "const", [BUFFER_WORKSPACE] = "work"};
    const char *name = map_get(&printer->names, buffer);
    return name ? name
                : format_string(printer->text->ctx, "%s%d", stems[buffer->kind], buffer->index);
}

const char *describe_type(Ctx *ctx, Type type, int lanes) {
    return lanes == 1 ? type_name(type) : format_string(ctx, "%sx%d", type_name(type), lanes);
}

static void print_constant_expr(Text *text, const Expr *expr) {
    Type type = expr->type;
    bool is_bare = expr->lanes == 1 && (type == TYPE_I64 || type == TYPE_F32 || type == TYPE_BOOL);
    if (!is_bare)
        print(text, "%s(", describe_type(text->ctx, type, expr->lanes));
    if (type == TYPE_BOOL)
        print(text, "%s", expr->value.i ? "true" : "false");
    else if (is_float_type(type))
        print(text, "%s", format_float(text->ctx, expr->value.f, type == TYPE_F64));
    else if (type == TYPE_U64)
        print(text, "%" PRIu64, (uint64_t)expr->value.i);
    else
        print(text, "%" PRId64, expr->value.i);
    if (!is_bare)
        print(text, ")");
}

// "p0[16 * i0; 16 lanes by 2; first v1]", or for a gather "p0[16 * i0; plus v0]"
static void print_access(Printer *printer, const Expr *expr) {
    Text *text = printer->text;
    print(text, "%s[", name_of_buffer(printer, expr->buffer));
    if (expr->op == OP_GATHER && !is_integer(expr->operands[2], 0)) {
        print_expr(printer, expr->operands[2]);
        print(text, "; plus ");
    }
    print_expr(printer, expr->operands[0]);
    if (expr->lanes > 1 && expr->op == OP_READ) {
        print(text, "; %d lanes", expr->lanes);
        if (expr->value.i != 1) {
            print(text, " by ");
            print_expr(printer, stride_of_lanes(text->ctx, expr));
        }
    }
    if (!is_integer(expr->operands[1], expr->lanes)) {
        print(text, "; first ");
        print_expr(printer, expr->operands[1]);
    }
    print(text, "]");
}

static void print_call(Printer *printer, const Expr *expr) {
    Text *text = printer->text;
    const char *type = describe_type(text->ctx, expr->type, expr->lanes);
    if (expr->op == OP_CAST || expr->op == OP_SPLAT)
        print(text, "%s(", type);
    else if (expr->op == OP_BITCAST || expr->op == OP_IOTA || expr->op == OP_LANES)
        print(text, "%s<%s>(", op_name(expr->op), type);
    else if (expr->op == OP_SHUFFLE)
        print(text, "%s(", shuffle_name(expr));
    else if (expr->op == OP_DOT)
        print(text, "%s(", expr->dot->name);
    else
        print(text, "%s(", expr->op == OP_LIBM ? expr->function->name : op_name(expr->op));
    print_expr_list(printer, expr->operands, expr->count);
    if (expr->op == OP_LANES)
        print(text, ", %" PRId64, expr->value.i);
    print(text, ")");
}

static bool is_index_constant(const Expr *expr) {
    return expr->op == OP_CONST && expr->type == TYPE_I64 && expr->lanes == 1;
}

static void print_within(Printer *printer, const Expr *expr, int weakest);

// Index arithmetic is written as people write it: "2 * n - 1".
static void print_infix(Printer *printer, const Expr *expr) {
    int strength = operators[expr->op].strength;
    const Expr *left = expr->operands[0], *right = expr->operands[1];
    if (expr->op == OP_MUL && is_index_constant(right)) {
        right = left;
        left = expr->operands[1];
    }
    print_within(printer, left, strength + (strength == COMPARISON));
    if (expr->op == OP_ADD && is_index_constant(right) && right->value.i < 0) {
        print(printer->text, " - %" PRIu64, 0 - (uint64_t)right->value.i);
        return;
    }
    print(printer->text, " %s ", operators[expr->op].symbol);
    print_within(printer, right, strength + 1);
}

static void print_operator(Printer *printer, const Expr *expr, int weakest) {
    bool needs_parentheses = operators[expr->op].strength < weakest;
    if (needs_parentheses)
        print(printer->text, "(");
    if (expr->count == 1) {
        print(printer->text, "%s", operators[expr->op].symbol);
        print_within(printer, expr->operands[0], PREFIX + 1);
    } else {
        print_infix(printer, expr);
    }
    if (needs_parentheses)
        print(printer->text, ")");
}

// An operator that binds less strongly than `weakest` gets parentheses.
static void print_within(Printer *printer, const Expr *expr, int weakest) {
    Text *text = printer->text;
    const char *name = map_get(&printer->shared, expr);
    if (printer->limit && text->length > printer->limit) {
        print(text, "...");
    } else if (name || expr->op == OP_VAR) {
        print(text, "%s", name ? name : name_of_variable(printer, expr));
    } else if (expr->op == OP_CONST) {
        print_constant_expr(text, expr);
    } else if (expr->op == OP_LOAD) {
        print(text, "%s[", name_of_tensor(printer, expr->node));
        print_expr_list(printer, expr->operands, expr->count);
        print(text, "]");
    } else if (expr->op == OP_READ || expr->op == OP_GATHER) {
        print_access(printer, expr);
    } else if (operators[expr->op].symbol) {
        print_operator(printer, expr, weakest);
    } else {
        print_call(printer, expr);
    }
}

void print_expr(Printer *printer, const Expr *expr) {
    print_within(printer, expr, LOOSEST);
}

void print_expr_list(Printer *printer, Expr *const *exprs, int count) {
    for (int n = 0; n < count; n++) {
        print(printer->text, "%s", n ? ", " : "");
        print_expr(printer, exprs[n]);
    }
}

typedef struct {
    Map seen, repeated;
    Exprs in_order; // operands first
} Uses;

static void count_uses(Printer *printer, Uses *uses, Expr *expr) {
    Ctx *ctx = printer->text->ctx;
    if (!expr || !expr->count || map_get(&printer->shared, expr))
        return;
    if (map_get(&uses->seen, expr)) {
        map_put(ctx, &uses->repeated, expr, expr);
        return;
    }
    map_put(ctx, &uses->seen, expr, expr);
    for (int n = 0; n < expr->count; n++)
        count_uses(printer, uses, expr->operands[n]);
    PUSH(ctx, uses->in_order, expr);
}

// Such as "2 * i0", which is shorter than a name and its line.
static bool is_small_index(const Expr *expr) {
    return expr->type == TYPE_I64 && expr->count == 2 && !expr->operands[0]->count &&
           !expr->operands[1]->count;
}

void name_shared(Printer *printer, Expr *const *roots, int count) {
    Ctx *ctx = printer->text->ctx;
    Uses uses = {0};
    for (int n = 0; n < count; n++)
        count_uses(printer, &uses, roots[n]);
    FOR_EACH (Expr, expr, uses.in_order) {
        if (!map_get(&uses.repeated, expr) || is_small_index(expr))
            continue;
        char *name = format_string(ctx, "t%d", printer->temporaries++);
        print(printer->text, "%s = ", name);
        print_expr(printer, expr);
        print(printer->text, "\n");
        map_put(ctx, &printer->shared, expr, name);
    }
}

const char *describe_expr(Ctx *ctx, Expr *expr) {
    Text text = {.ctx = ctx};
    print_expr(&(Printer){.text = &text, .limit = LONGEST_DESCRIPTION}, expr);
    return text_string(&text);
}

const char *describe_tensor(Ctx *ctx, Type type, int rank, Expr *const *shape) {
    Text text = {.ctx = ctx};
    print(&text, "%s[", type_name(type));
    print_expr_list(&(Printer){.text = &text, .limit = LONGEST_DESCRIPTION}, shape, rank);
    print(&text, "]");
    return text_string(&text);
}
