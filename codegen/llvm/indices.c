// Scalar integer arithmetic is written once, in the outermost loop that has its operands. LLVM
// would find that place too, but addresses are most of a kernel, and it is slow to take them apart.
#include "codegen/llvm/writer.h"
#include "ir/expr/affine.h"

#include <assert.h>
#include <inttypes.h>

struct LlvmScope {
    LlvmScope *outer;
    LlvmScope *floor; // the outermost that code may move to, as none moves out of a branch
    int depth;
    bool is_closed;
    Text body; // while another scope is being written
};

typedef struct {
    const char *name;
    LlvmScope *scope; // NULL if the name stands for its expression in this statement only
} PlacedValue;

// Returns the scope that was being written.
static LlvmScope *move_to(LlvmWriter *w, LlvmScope *scope) {
    LlvmScope *left = w->scope;
    if (scope) {
        left->body = w->body;
        w->body = scope->body;
        w->scope = scope;
    }
    return left;
}

void llvm_open_scope(LlvmWriter *w, bool is_loop) {
    LlvmScope *outer = w->scope, *scope = NEW(w->ctx, LlvmScope);
    *scope = (LlvmScope){outer, is_loop ? outer->floor : scope, outer ? outer->depth + 1 : 0,
                         .body = {.ctx = w->ctx}};
    if (outer)
        move_to(w, scope);
    w->scope = scope;
}

void llvm_close_scope(LlvmWriter *w) {
    LlvmScope *inner = w->scope;
    move_to(w, inner->outer);
    print_text(&w->body, &inner->body);
    inner->is_closed = true;
}

static LlvmScope *deeper_of(LlvmScope *a, LlvmScope *b) {
    return !a || !b ? NULL : a->depth > b->depth ? a : b;
}

static const PlacedValue *if_in_scope(const PlacedValue *value) {
    return value && !value->scope->is_closed ? value : NULL;
}

// An instruction of a sum, unless it has been written already. `b` may be absent.
static PlacedValue write_step(LlvmWriter *w, const char *instruction, PlacedValue a,
                              PlacedValue b) {
    const char *text = b.name ? format_string(w->ctx, "%s i64 %s, %s", instruction, a.name, b.name)
                              : format_string(w->ctx, "%s i64 %s", instruction, a.name);
    const PlacedValue *known = if_in_scope(map_get_name(&w->steps, text));
    if (known)
        return *known;
    PlacedValue step = {.scope = deeper_of(w->scope->floor, deeper_of(a.scope, b.scope))};
    LlvmScope *here = move_to(w, step.scope);
    step.name = llvm_emit(w, "%s", text);
    move_to(w, here);
    map_put_name(w->ctx, &w->steps, text, COPY_ARRAY(w->ctx, PlacedValue, &step, 1));
    return step;
}

static PlacedValue write_step_by(LlvmWriter *w, const char *instruction, PlacedValue a, int64_t b) {
    return write_step(w, instruction, a,
                      (PlacedValue){format_string(w->ctx, "%" PRId64, b), a.scope});
}

static PlacedValue place_value(LlvmWriter *w, const Expr *expr);

// The terms of outer loops come first. `freeze` hides what they add up to from the analysis of the
// inner loop, and the constant comes last, so that neighbouring addresses share one base.
static PlacedValue write_sum(LlvmWriter *w, const Sum *sum) {
    PlacedValue *terms = NEW_ARRAY(w->ctx, PlacedValue, sum->count);
    bool lasts = true;
    for (int i = 0; i < sum->count; i++) {
        PlacedValue term = place_value(w, sum->terms[i].product);
        lasts &= term.scope != NULL;
        term.scope = term.scope ? term.scope : w->scope;
        if (sum->terms[i].coefficient != 1)
            term = write_step_by(w, "mul", term, sum->terms[i].coefficient);
        int at = i;
        for (; at && terms[at - 1].scope->depth > term.scope->depth; at--)
            terms[at] = terms[at - 1];
        terms[at] = term;
    }
    PlacedValue total = terms[0];
    for (int i = 1; i < sum->count; i++) {
        if (terms[i].scope->depth > total.scope->depth)
            total = write_step(w, "freeze", total, (PlacedValue){NULL, total.scope});
        total = write_step(w, "add", total, terms[i]);
    }
    if (sum->constant)
        total = write_step_by(w, "add", total, sum->constant);
    return (PlacedValue){total.name, lasts ? total.scope : NULL};
}

static bool can_move(const Expr *expr) {
    return expr->op == OP_CONST || (expr->lanes == 1 && !is_float_type(expr->type) &&
                                    expr->op != OP_READ && expr->op != OP_GATHER);
}

static PlacedValue write_value(LlvmWriter *w, const Expr *expr) {
    if (expr->op == OP_VAR)
        return (PlacedValue){llvm_compute(w, expr), map_get(&w->homes, expr)};
    if (!can_move(expr))
        return (PlacedValue){llvm_compute(w, expr), NULL};
    if (expr->type == TYPE_I64 && (expr->op == OP_ADD || expr->op == OP_SUB)) {
        Sum *sum = NEW(w->ctx, Sum); // not on the stack, as expressions may be deep
        *sum = terms_of((Expr *)expr);
        if (sum->count && sum->terms[0].product != expr)
            return write_sum(w, sum);
    }
    PlacedValue value = {.scope = w->scope->floor};
    for (int n = 0; n < expr->count; n++)
        value.scope = deeper_of(value.scope, place_value(w, expr->operands[n]).scope);
    LlvmScope *here = move_to(w, value.scope);
    value.name = llvm_compute(w, expr);
    move_to(w, here);
    return value;
}

static PlacedValue place_value(LlvmWriter *w, const Expr *expr) {
    PlacedValue value = {map_get(&w->computed, expr), NULL};
    const PlacedValue *known = value.name ? &value : if_in_scope(map_get(&w->lasting, expr));
    if (known)
        return *known;
    value = write_value(w, expr);
    assert(value.name);
    if (value.scope)
        map_put(w->ctx, &w->lasting, expr, COPY_ARRAY(w->ctx, PlacedValue, &value, 1));
    else
        map_put(w->ctx, &w->computed, expr, (void *)value.name);
    return value;
}

Operand llvm_value(LlvmWriter *w, const Expr *expr) {
    return (Operand){expr->type, expr->lanes, place_value(w, expr).name};
}

static void define_in(LlvmWriter *w, const Expr *variable, PlacedValue value) {
    const LlvmScope *earlier = map_get(&w->homes, variable);
    if (earlier && !earlier->is_closed)
        w->lasting = (Map){0};
    map_put(w->ctx, &w->operands, variable, (void *)value.name);
    map_put(w->ctx, &w->homes, variable, value.scope ? value.scope : w->scope);
}

void llvm_define(LlvmWriter *w, const Expr *variable, const char *name) {
    define_in(w, variable, (PlacedValue){name, NULL});
}

void llvm_let(LlvmWriter *w, const Expr *local, const Expr *value) {
    define_in(w, local, place_value(w, value));
}

// Just before the current loop, from where `volatile` keeps LLVM from moving it.
const char *llvm_reload(LlvmWriter *w, const Buffer *spilled, const char *type) {
    const PlacedValue *known = if_in_scope(map_get(&w->lasting, spilled));
    if (known)
        return known->name;
    PlacedValue *value = NEW(w->ctx, PlacedValue);
    value->scope = w->scope == w->scope->floor ? w->scope : w->scope->outer;
    LlvmScope *here = move_to(w, value->scope);
    value->name = llvm_emit(w, "load volatile %s*, %s** %s", type, type,
                            (const char *)map_get(&w->slots, spilled));
    move_to(w, here);
    map_put(w->ctx, &w->lasting, spilled, value);
    return value->name;
}
