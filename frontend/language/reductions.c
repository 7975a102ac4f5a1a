// Sums, products, maxima and minima over indices: a node of the graph, or loops in a kernel.
#include "frontend/language/interpreter.h"

#include <math.h>

// The most floats that are added or multiplied in turn with no care for the rounding errors.
enum { LONGEST_RUN = 128 };

// A node over the outer indices that `term` mentions. The tensor's axes of size 1 are kept too,
// so that a reduction at the top of a definition is that tensor.
static Expr *reduce_to_node(Interpreter *in, Reduction reduction, Exprs inner, Expr *term) {
    Exprs axes = {0};
    for (int i = 0; i < in->place.indices.count; i++) {
        Expr *index = in->place.indices.items[i];
        if (is_constant(index) ? i < in->place.axis_count : mentions(in->ctx, term, index))
            PUSH(in->ctx, axes, index);
    }
    Exprs all = {axes.items, axes.count, axes.count};
    FOR_EACH (Expr, index, inner)
        PUSH(in->ctx, all, index);
    if (all.count > MAX_RANK)
        reject(in, "a computation may have at most %d indices", MAX_RANK);
    check_independent(in, term, &all);
    Node *node =
        add_reduction(in->graph, axes.count, axes.items, reduction, inner.count, inner.items, term);
    return most_elements(node) ? load(in->ctx, node, axes.items) : number(in->ctx, term->type, 0);
}

// The state of one reduction: its loops in a kernel, or else its indices.
typedef struct {
    Block loops, *innermost;
    Block after_run; // of a long sum in a kernel
    Exprs indices;
} Reducer;

static bool may_be_long(const Reducer *reducer) {
    int64_t room = LONGEST_RUN;
    FOR_EACH (Expr, index, reducer->indices)
        room = index->range.hi < room ? room / (index->range.hi > 0 ? index->range.hi + 1 : 1) : 0;
    return room == 0;
}

static Expr *start_total(Interpreter *in, const char *name, Reduction reduction, Type type) {
    Expr *total = new_variable(in->ctx, name, type, 1);
    add_statement(in->ctx, in->place.block, STMT_ASSIGN, total,
                  reduction_identity(in->ctx, reduction, type));
    return total;
}

// Kahan's summation, a run at a time: what the total loses of one run is the start of the next.
static Expr *total_of_runs(Interpreter *in, Block *after_run, Expr *run) {
    Ctx *ctx = in->ctx;
    Expr *total = start_total(in, "total", REDUCE_SUM, run->type);
    Expr *sum = add(ctx, total, run), *next = new_local(ctx, "next", sum);
    Expr *lost = subtract(ctx, run, subtract(ctx, next, total));
    Expr *is_finite = less(ctx, unary(ctx, OP_ABS, lost), number(ctx, run->type, INFINITY));
    add_statement(ctx, after_run, STMT_ASSIGN, next, sum);
    add_statement(ctx, after_run, STMT_ASSIGN, run,
                  choose(ctx, is_finite, lost, number(ctx, run->type, 0)));
    add_statement(ctx, after_run, STMT_ASSIGN, total, next);
    return total;
}

// Cuts the innermost loop into runs. This comes last, as bounds are easier to prove in one loop.
static void cut_into_runs(Ctx *ctx, Reducer *reducer) {
    Block *block = &reducer->loops;
    while (&block->items[0]->body != reducer->innermost)
        block = &block->items[0]->body;
    Expr *index = block->items[0]->target, *extent = index->var->extent;
    *block = (Block){0};
    Expr *last_run = divide_by(ctx, offset_by(ctx, extent, -1), LONGEST_RUN);
    Expr *run = new_index(ctx, "run", offset_by(ctx, last_run, 1));
    Expr *start = scale_by(ctx, run, LONGEST_RUN);
    Expr *step =
        new_index(ctx, "i", minimum(ctx, subtract(ctx, extent, start), integer(ctx, LONGEST_RUN)));
    Block terms = substitute_in_block(ctx, reducer->innermost, index, add(ctx, start, step));
    block = add_loop(ctx, block, run, false);
    *add_loop(ctx, block, step, false) = terms;
    FOR_EACH (Stmt, stmt, reducer->after_run)
        PUSH(ctx, *block, stmt);
}

static Expr *reduce_term(Interpreter *in, Reducer *reducer, Reduction reduction, Expr *term) {
    if (!reducer->indices.count)
        return term;
    if (term->type == TYPE_BOOL)
        return cast(in->ctx, TYPE_BOOL,
                    reduce_term(in, reducer, reduction, cast(in->ctx, TYPE_U8, term)));
    Ctx *ctx = in->ctx;
    bool may_drift = is_float_type(term->type) && may_be_long(reducer);
    if (may_drift && reduction == REDUCE_PRODUCT && term->type == TYPE_F32) // no order would help
        return cast(ctx, TYPE_F32, reduce_term(in, reducer, reduction, cast(ctx, TYPE_F64, term)));
    if (!in->place.block)
        return reduce_to_node(in, reduction, reducer->indices, term);
    Expr *total = start_total(in, "total", reduction, term->type);
    add_statement(ctx, reducer->innermost, STMT_ASSIGN, total,
                  reduction_step(ctx, reduction, total, term));
    if (may_drift && reduction == REDUCE_SUM)
        return total_of_runs(in, &reducer->after_run, total);
    return total;
}

// A product of complex numbers is that of their lengths, at the sum of their angles.
static Value reduce_complex(Interpreter *in, Reducer *reducer, Reduction reduction, Value term) {
    Ctx *ctx = in->ctx;
    if (reduction == REDUCE_SUM) {
        term.expr = reduce_term(in, reducer, reduction, term.expr);
        term.imaginary = reduce_term(in, reducer, reduction, term.imaginary);
        return term;
    }
    if (reduction != REDUCE_PRODUCT)
        reject(in, "complex numbers have no order");
    Expr *parts[] = {cast(ctx, TYPE_F64, term.imaginary), cast(ctx, TYPE_F64, term.expr)};
    Expr *length = call_libm(ctx, find_libm_function("hypot"), parts);
    Expr *angle = call_libm(ctx, find_libm_function("atan2"), parts);
    length = reduce_term(in, reducer, REDUCE_PRODUCT, length);
    angle = reduce_term(in, reducer, REDUCE_SUM, angle);
    Value wide = {.kind = VALUE_SCALAR, .type = TYPE_C128};
    wide.expr = multiply(ctx, length, call_libm(ctx, find_libm_function("cos"), &angle));
    wide.imaginary = multiply(ctx, length, call_libm(ctx, find_libm_function("sin"), &angle));
    return cast_scalar(in, wide, term.type);
}

Value reduce_over(Interpreter *in, Reduction reduction, Exprs extents, ElementRule rule,
                  void *state) {
    Reducer reducer = {0};
    Block *outer_block = in->place.block;
    int outer_count = in->place.indices.count;
    if (outer_block)
        in->place.block = reducer.innermost =
            add_loops(in, &reducer.loops, extents, false, &reducer.indices);
    else
        reducer.indices = push_indices(in, extents);
    Value term = as_scalar(in, rule(in, &reducer.indices, state));
    in->place.block = outer_block;
    in->place.indices.count = outer_count;
    if (term.type == TYPE_BOOL && reduction == REDUCE_SUM)
        term = untyped(as_index(in, term));
    if (term.imaginary) {
        term = reduce_complex(in, &reducer, reduction, term);
    } else {
        term.expr = reduce_term(in, &reducer, reduction, number_of(in, term));
        term.is_encoded = false;
    }
    if (reducer.after_run.count)
        cut_into_runs(in->ctx, &reducer);
    for (int i = 0; outer_block && i < reducer.loops.count; i++)
        PUSH(in->ctx, *outer_block, reducer.loops.items[i]);
    return term;
}
