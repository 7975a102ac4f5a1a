// Assigns to a local each value that straight-line code uses twice, and breaks up long expressions.
// A call of the C library that a select may not need goes into a branch:
//
//   var v1 = usual
//   if any lane of is_rare:
//       v1 = select(is_rare, sin(x), v1)
#include "passes/lower/lowering.h"

enum { DEEPEST_LINE = 8 };

typedef struct {
    int uses;
    bool can_change; // it reads a mutable variable, or a buffer that is stored to
    Expr *result;
    int age; // when `result` was made
} Entry;

typedef struct {
    Ctx *ctx;
    Block *block;
    Map entries;
    int age; // how many statements have gone by
} Namer;

// Returns whether the value can change.
static bool count_uses(Namer *namer, Expr *expr) {
    if (!expr || !expr->count)
        return expr && expr->op == OP_VAR && expr->var->is_mutable;
    Entry *entry = map_get(&namer->entries, expr);
    if (!entry) {
        map_put(namer->ctx, &namer->entries, expr, entry = NEW(namer->ctx, Entry));
        entry->can_change =
            (expr->op == OP_READ || expr->op == OP_GATHER) && expr->buffer->is_written;
        for (int i = 0; i < expr->count; i++)
            entry->can_change |= count_uses(namer, expr->operands[i]);
    }
    entry->uses++;
    return entry->can_change;
}

// Sums of indices stay in the addresses, where compilers and readers expect them.
static bool is_plain_index(const Expr *expr) {
    return expr->type == TYPE_I64 && expr->lanes == 1 &&
           (expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL) &&
           !(expr->uses & USES_MEMORY);
}

// It stays with the cast or the store around it, since one instruction may do both.
static bool is_word_of_bytes(const Expr *expr) {
    return (expr->op == OP_READ || expr->op == OP_CAST) && expr->lanes == 4 &&
           (expr->type == TYPE_I8 || expr->type == TYPE_U8);
}

static Expr *name_value(Namer *namer, Expr *expr);

static Expr *name_operands(Namer *namer, Expr *expr) {
    Expr *operands[3];
    for (int i = 0; i < expr->count; i++)
        operands[i] = name_value(namer, expr->operands[i]);
    return rebuild(namer->ctx, expr, operands);
}

static Expr *assign_local(Namer *namer, Expr *value) {
    if (!value->count)
        return value;
    Expr *local = new_local(namer->ctx, "v", value);
    add_statement(namer->ctx, namer->block, STMT_ASSIGN, local, value);
    return local;
}

static bool has_optional_call(const Expr *expr) {
    return expr->op == OP_SELECT &&
           calls_library(expr->operands[1]) != calls_library(expr->operands[2]);
}

static Expr *any_lane(Namer *namer, Expr *truths) {
    Ctx *ctx = namer->ctx;
    for (int half = truths->lanes / 2; half > 0; half /= 2) {
        truths = assign_local(namer, truths);
        truths = binary(ctx, OP_OR, take_lanes(ctx, truths, 0, half),
                        take_lanes(ctx, truths, half, half));
    }
    return truths;
}

static Expr *branch_around_call(Namer *namer, Expr *select) {
    Ctx *ctx = namer->ctx;
    int side = calls_library(select->operands[1]) ? 1 : 2;
    Expr *condition = name_value(namer, select->operands[0]);
    Expr *is_needed = assign_local(namer, side == 1 ? condition : unary(ctx, OP_NOT, condition));
    Expr *call = name_operands(namer, select->operands[side]);
    Expr *result = new_variable(ctx, "v", select->type, select->lanes);
    add_statement(ctx, namer->block, STMT_ASSIGN, result,
                  name_value(namer, select->operands[3 - side]));
    Stmt *branch = add_statement(ctx, namer->block, STMT_IF, NULL, any_lane(namer, is_needed));
    add_statement(ctx, &branch->body, STMT_ASSIGN, result, choose(ctx, is_needed, call, result));
    return result;
}

static Expr *name_value(Namer *namer, Expr *expr) {
    if (!expr->count)
        return expr;
    Entry *entry = map_get(&namer->entries, expr);
    if (entry->result && (!entry->can_change || entry->age == namer->age))
        return entry->result;
    Expr *value =
        has_optional_call(expr) ? branch_around_call(namer, expr) : name_operands(namer, expr);
    bool is_too_deep = value->depth > DEEPEST_LINE && !is_word_of_bytes(value);
    if (!is_plain_index(expr) && (entry->uses > 1 || is_too_deep))
        value = assign_local(namer, value);
    entry->result = value;
    entry->age = namer->age;
    return value;
}

static bool ends_straight_line(const Stmt *stmt) {
    bool sets_symbol = stmt->kind == STMT_ASSIGN && stmt->target->var->kind == VAR_SYMBOL;
    return sets_symbol || stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE ||
           stmt->kind == STMT_IF || stmt->kind == STMT_CALL;
}

static bool has_address(const Stmt *stmt) {
    return stmt->kind == STMT_STORE || stmt->kind == STMT_PREFETCH;
}

static void name_statement(Namer *namer, const Stmt *stmt) {
    Stmt *copy = COPY_ARRAY(namer->ctx, Stmt, stmt, 1);
    if (stmt->value && stmt->kind != STMT_WHILE) // whose condition is evaluated again and again
        copy->value = name_value(namer, stmt->value);
    if (has_address(stmt))
        copy->target = name_operands(namer, stmt->target);
    copy->body = name_shared_values(namer->ctx, &stmt->body);
    copy->otherwise = name_shared_values(namer->ctx, &stmt->otherwise);
    PUSH(namer->ctx, *namer->block, copy);
    namer->age++;
}

Block name_shared_values(Ctx *ctx, const Block *block) {
    Block result = {0};
    for (int first = 0, end = 0; first < block->count; first = end) {
        Namer namer = {.ctx = ctx, .block = &result};
        for (bool is_over = false; end < block->count && !is_over; end++) {
            const Stmt *stmt = block->items[end];
            count_uses(&namer, stmt->value);
            for (int i = 0; has_address(stmt) && i < stmt->target->count; i++)
                count_uses(&namer, stmt->target->operands[i]);
            is_over = ends_straight_line(stmt);
        }
        for (int i = first; i < end; i++)
            name_statement(&namer, block->items[i]);
    }
    return result;
}
