// The table that makes equal expressions one, and the expressions that need no simplifying.
#include "ir/base/limits.h"
#include "ir/expr/arithmetic.h"
#include "ir/expr/intern.h"
#include "ir/graph/graph.h"

#include <assert.h>
#include <limits.h>
#include <string.h>

enum { LIKELY_FROM_DATA = 64 };

ExprTable *expr_table(Ctx *ctx) {
    if (!ctx->exprs)
        ctx->exprs = NEW(ctx, ExprTable);
    return ctx->exprs;
}

// The hash spares a look at the expression, which in a large graph is not in the cache.
typedef struct InternSlot {
    uint64_t hash;
    Expr *expr;
} InternSlot;

static uint64_t hash_form(const Expr *form, Expr *const *operands) {
    uint64_t kind = (uint64_t)form->op << 40 | (uint64_t)form->type << 32 | (uint64_t)form->lanes;
    uint64_t hash = mix_hash(mix_hash(kind, (uintptr_t)form->subject), (uint64_t)form->value.i);
    for (int i = 0; i < form->count; i++)
        hash = mix_hash(hash, (uintptr_t)operands[i]);
    return hash;
}

static bool has_form(const Expr *expr, const Expr *form, Expr *const *operands) {
    bool is_equal = expr->op == form->op && expr->type == form->type &&
                    expr->lanes == form->lanes && expr->value.i == form->value.i &&
                    expr->subject == form->subject && expr->count == form->count;
    for (int i = 0; is_equal && i < form->count; i++)
        is_equal = expr->operands[i] == operands[i];
    return is_equal;
}

static InternSlot *find_slot(const ExprTable *table, uint64_t hash, const Expr *form,
                             Expr *const *operands) {
    for (size_t i = hash;; i++) {
        InternSlot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->expr || (slot->hash == hash && has_form(slot->expr, form, operands)))
            return slot;
    }
}

static void grow_table(Ctx *ctx, ExprTable *table) {
    const InternSlot *old = table->slots;
    size_t old_capacity = table->capacity;
    size_t capacity = old_capacity ? 2 * old_capacity : 1024;
    table->slots = NEW_ARRAY(ctx, InternSlot, capacity);
    table->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].expr)
            *find_slot(table, old[i].hash, old[i].expr, old[i].expr->operands) = old[i];
    if (capacity == RECOLLECTIONS)
        table->recollections = NEW_ARRAY(ctx, Recollection, RECOLLECTIONS);
}

static void derive_facts(Ctx *ctx, Expr *expr) {
    static const unsigned var_uses[] = {
        [VAR_SYMBOL] = USES_SYMBOL, [VAR_INDEX] = USES_INDEX, [VAR_LOCAL] = USES_LOCAL};
    if (expr->op == OP_VAR) {
        expr->uses = var_uses[expr->var->kind];
        expr->var_bits = UINT64_C(1) << (expr->id % 64);
    }
    if (expr->op == OP_LOAD || expr->op == OP_READ || expr->op == OP_GATHER)
        expr->uses = USES_MEMORY;
    expr->needs_data = expr->op == OP_VAR ? !expr->var->is_given : expr->uses != 0;
    expr->length = 1;
    for (int i = 0; i < expr->count; i++) {
        const Expr *operand = expr->operands[i];
        if (__builtin_add_overflow(expr->length, operand->length, &expr->length))
            expr->length = INT_MAX;
        expr->uses |= operand->uses;
        expr->needs_data |= operand->needs_data;
        expr->var_bits |= operand->var_bits;
        if (expr->depth <= operand->depth)
            expr->depth = operand->depth + 1;
    }
    if (expr->depth > MAX_EXPRESSION_DEPTH)
        fail(ctx, "an expression is nested more than %d deep", MAX_EXPRESSION_DEPTH);
}

Expr *intern(Ctx *ctx, const Expr *form, Expr *const *operands) {
    ExprTable *table = expr_table(ctx);
    if (2 * table->count >= table->capacity)
        grow_table(ctx, table);
    uint64_t hash = hash_form(form, operands);
    InternSlot *slot = find_slot(table, hash, form, operands);
    if (slot->expr)
        return slot->expr;

    Range range = find_range(form, operands);
    bool is_place = form->op == OP_LOAD || form->op == OP_READ || form->op == OP_GATHER;
    if (range.lo == range.hi && form->op != OP_CONST && form->op != OP_VAR && !is_place)
        return splat(ctx, constant(ctx, form->type, (Scalar){.i = range.lo}), form->lanes);

    Expr *expr = allocate(ctx, 1, sizeof(Expr) + (size_t)form->count * sizeof(Expr *));
    *expr = (Expr){.op = form->op,
                   .type = form->type,
                   .lanes = form->lanes,
                   .count = form->count,
                   .value = form->value,
                   .subject = form->subject,
                   .id = (int)table->count,
                   .range = range};
    for (int i = 0; i < form->count; i++)
        expr->operands[i] = operands[i];
    derive_facts(ctx, expr);
    table->count++;
    *slot = (InternSlot){hash, expr};
    return expr;
}

Expr *intern_binary(Ctx *ctx, Op op, Expr *a, Expr *b) {
    Type type = op >= OP_EQ && op <= OP_LE ? TYPE_BOOL : a->type;
    return intern(ctx, &(Expr){.op = op, .type = type, .lanes = a->lanes, .count = 2},
                  (Expr *[]){a, b});
}

Expr *constant(Ctx *ctx, Type type, Scalar value) {
    assert(is_machine_type(type));
    Expr form = {.op = OP_CONST, .type = type, .lanes = 1, .value = fit_to_type(type, value)};
    return intern(ctx, &form, NULL);
}

Expr *integer(Ctx *ctx, int64_t value) {
    if (value < 0 || value >= SMALL_INTEGERS)
        return constant(ctx, TYPE_I64, (Scalar){.i = value});
    Expr **known = &expr_table(ctx)->small_integers[value];
    return *known ? *known : (*known = constant(ctx, TYPE_I64, (Scalar){.i = value}));
}

Expr *number(Ctx *ctx, Type type, double value) {
    return cast(ctx, type, constant(ctx, TYPE_F64, (Scalar){.f = value}));
}

Expr *boolean(Ctx *ctx, bool value) {
    return constant(ctx, TYPE_BOOL, (Scalar){.i = value});
}

static Expr *new_var(Ctx *ctx, Var var, Type type, int lanes, Range range) {
    Expr form = {.op = OP_VAR, .type = type, .lanes = lanes, .range = range};
    form.var = COPY_ARRAY(ctx, Var, &var, 1);
    return intern(ctx, &form, NULL);
}

Expr *new_size(Ctx *ctx, Var var, Range range) {
    var.kind = VAR_SYMBOL;
    var.slot = -1;
    return new_var(ctx, var, TYPE_I64, 1, range);
}

Expr *new_symbol(Ctx *ctx, const char *name, Range range) {
    return new_size(ctx, (Var){.name = name, .likely = LIKELY_FROM_DATA}, range);
}

static Expr *index_in_slot(Ctx *ctx, const char *name, int slot, Expr *extent) {
    assert(extent->type == TYPE_I64 && extent->lanes == 1);
    if (is_integer(extent, 1))
        return integer(ctx, 0);
    Range range = {0, extent->range.hi > 0 ? extent->range.hi - 1 : 0};
    Var var = {.kind = VAR_INDEX, .name = name, .extent = extent, .slot = slot};
    return new_var(ctx, var, TYPE_I64, 1, range);
}

Expr *new_index(Ctx *ctx, const char *name, Expr *extent) {
    return index_in_slot(ctx, name, -1, extent);
}

Expr *slot_index(Ctx *ctx, int slot, Expr *extent) {
    Map *known = &expr_table(ctx)->slot_indices;
    Exprs *indices = map_get(known, extent);
    if (!indices)
        map_put(ctx, known, extent, indices = NEW(ctx, Exprs));
    while (indices->count <= slot)
        PUSH(ctx, *indices, NULL);
    if (!indices->items[slot])
        indices->items[slot] = index_in_slot(ctx, "i", slot, extent);
    return indices->items[slot];
}

Expr *new_step(Ctx *ctx, Expr *trips) {
    Range range = {0, trips->range.hi > 0 ? trips->range.hi - 1 : 0};
    Var var = {.kind = VAR_SYMBOL, .name = "step", .extent = trips, .slot = -1};
    return new_var(ctx, var, TYPE_I64, 1, range);
}

Expr *new_variable(Ctx *ctx, const char *name, Type type, int lanes) {
    Var var = {.kind = VAR_LOCAL, .name = name, .slot = -1, .is_mutable = true};
    return new_var(ctx, var, type, lanes, type_range(type));
}

Expr *new_local(Ctx *ctx, const char *name, const Expr *value) {
    Var var = {.kind = VAR_LOCAL, .name = name, .slot = -1};
    return new_var(ctx, var, value->type, value->lanes, value->range);
}

Expr *load(Ctx *ctx, Node *node, Expr *const *indices) {
    bool is_known = node->kind == NODE_CONST && node->data;
    for (int axis = 0; axis < node->rank; axis++) {
        assert(indices[axis]->type == TYPE_I64);
        is_known &= is_constant(indices[axis]);
    }
    // A buffer keeps its loads, which may be the targets of stores.
    if (node->kind != NODE_BUFFER && most_elements(node) == 0)
        return number(ctx, node->type, 0);
    if (is_known) {
        int64_t offset = 0;
        for (int axis = 0; axis < node->rank; axis++) {
            int64_t index = indices[axis]->value.i, extent = node->shape[axis]->value.i;
            if (index < 0 || index >= extent) // in a loop that never runs
                return number(ctx, node->type, 0);
            offset = offset * extent + index;
        }
        return constant(ctx, node->type, read_element(node->type, node->data, offset));
    }
    Expr form = {.op = OP_LOAD, .type = node->type, .lanes = 1, .count = node->rank, .node = node};
    return intern(ctx, &form, indices);
}

bool is_constant(const Expr *expr) {
    return expr->op == OP_CONST;
}

bool is_integer(const Expr *expr, int64_t value) {
    return is_constant(expr) && !is_float_type(expr->type) && expr->value.i == value;
}

bool is_true(const Expr *expr) {
    return is_integer(expr, 1);
}

bool is_false(const Expr *expr) {
    return is_integer(expr, 0);
}

bool calls_library(const Expr *expr) {
    return expr->op == OP_LIBM || (expr->op == OP_REM && is_float_type(expr->type));
}

const char *op_name(Op op) {
    static const char *const names[] = {
        "const", "var",        "load",      "add",         "sub",     "mul",   "div",
        "rem",   "floordiv",   "mod",       "min",         "max",     "neg",   "abs",
        "and",   "or",         "xor",       "not",         "shl",     "shr",   "high_product",
        "eq",    "ne",         "lt",        "le",          "select",  "cast",  "bitcast",
        "dot",   "even_bytes", "odd_bytes", "from_half",   "to_half", "fma",   "sqrt",
        "floor", "ceil",       "trunc",     "round",       "libm",    "splat", "iota",
        "lanes", "shuffle",    "dot_lanes", "clamp_to_i8", "read",    "gather"};
    static_assert(COUNT(names) == OP_COUNT, "a name for each operation");
    return names[op];
}
