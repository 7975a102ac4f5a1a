// Makes the nest of a computation, and reshapes its loops.
#include "passes/analysis/nest.h"
#include "ir/base/limits.h"
#include "ir/expr/affine.h"

#include <math.h>

enum { FEWEST_OPEN_ROUNDS = 2 };

Expr *extent_of(const Expr *index) {
    return index->var->extent;
}

int64_t most_rounds(const Exprs *indices) {
    int64_t rounds = 1;
    FOR_EACH (Expr, index, *indices)
        if (__builtin_mul_overflow(rounds, index->range.hi + 1, &rounds))
            return INT64_MAX;
    return rounds;
}

double rounds_at_bounds(const Exprs *indices) {
    double rounds = 1;
    FOR_EACH (Expr, index, *indices)
        rounds *= (double)index->range.hi + 1;
    return rounds;
}

Expr *count_rounds(Ctx *ctx, const Exprs *indices) {
    Expr *rounds = integer(ctx, 1);
    FOR_EACH (Expr, index, *indices)
        rounds = multiply(ctx, rounds, extent_of(index));
    return rounds;
}

int64_t likely_extent(const Expr *index) {
    if (is_constant(index)) // of a loop with one round
        return 1;
    int64_t likely = likely_value(extent_of(index)), most = index->range.hi + 1;
    likely = likely > FEWEST_OPEN_ROUNDS ? likely : FEWEST_OPEN_ROUNDS;
    return likely < most ? likely : most;
}

double likely_rounds(const Exprs *indices) {
    double rounds = 1;
    FOR_EACH (Expr, index, *indices)
        rounds *= (double)likely_extent(index);
    return rounds;
}

Expr *last_of(const Exprs *indices) {
    return indices->count ? indices->items[indices->count - 1] : NULL;
}

Nest *copy_nest(Ctx *ctx, const Nest *nest) {
    Nest *copy = COPY_ARRAY(ctx, Nest, nest, 1);
    Exprs *lists[] = {&copy->outer, &copy->inner, &copy->unrolled};
    for (int i = 0; i < COUNT(lists); i++) {
        lists[i]->items = COPY_ARRAY(ctx, Expr *, lists[i]->items, lists[i]->count);
        lists[i]->capacity = lists[i]->count;
    }
    return copy;
}

void set_term(Nest *nest, Expr *term) {
    nest->term = term;
    nest->factors = find_factors(nest->reduction, term);
}

bool skips_nan(Reduction reduction, const Expr *term) {
    return reduction == REDUCE_MAX && term->op == OP_MAX && is_float_type(term->type) &&
           is_constant(term->operands[1]) && term->operands[1]->value.f == -INFINITY;
}

bool is_in_factor(Ctx *ctx, const Nest *nest, const Expr *read) {
    Exprs reads = {0};
    if (nest->factors.count)
        collect(ctx, nest->term, OP_READ, &reads);
    return has_expr(&reads, read);
}

Exprs nest_roots(Ctx *ctx, const Nest *nest) {
    Exprs roots = {0};
    if (nest->term)
        PUSH(ctx, roots, nest->term);
    PUSH(ctx, roots, nest->value);
    PUSH(ctx, roots, nest->target);
    return roots;
}

Exprs nest_reads(Ctx *ctx, const Nest *nest, Op op) {
    Exprs roots = nest_roots(ctx, nest), reads = {0};
    roots.count--;
    collect_in(ctx, &roots, op, &reads);
    return reads;
}

void replace_index(Ctx *ctx, Nest *nest, Expr *index, Expr *value, Expr *const *indices,
                   int count) {
    Exprs *lists[] = {&nest->outer, &nest->inner};
    for (int n = 0; n < COUNT(lists); n++) {
        Exprs list = {0};
        FOR_EACH (Expr, other, *lists[n]) {
            if (other != index)
                PUSH(ctx, list, other);
            for (int i = 0; other == index && i < count; i++)
                if (!is_constant(indices[i]))
                    PUSH(ctx, list, indices[i]);
        }
        *lists[n] = list;
    }
    if (nest->term)
        set_term(nest, substitute(ctx, nest->term, &index, &value, 1));
    nest->value = substitute(ctx, nest->value, &index, &value, 1);
    nest->target = substitute(ctx, nest->target, &index, &value, 1);
}

static bool is_loop_of(const Nest *nest, const Expr *index) {
    return has_expr(&nest->outer, index) || has_expr(&nest->inner, index);
}

// In (scale * index + ...) / divisor, the quotient moves once in divisor / scale steps.
static bool split_for(Ctx *ctx, Nest *nest, const Expr *division) {
    Expr *divisor = division->operands[1];
    if (divisor->uses & ~(unsigned)USES_SYMBOL || divisor->range.lo < 0)
        return false;
    Sum sum = terms_of(division->operands[0]);
    for (int i = 0; i < sum.count; i++) {
        Expr *index = sum.terms[i].product;
        if (!is_loop_of(nest, index) || sum.terms[i].coefficient < 1)
            continue;
        Expr *period = divide_by(ctx, divisor, sum.terms[i].coefficient);
        Expr *rounds = binary(ctx, OP_FLOORDIV, extent_of(index), period);
        if (scale_by(ctx, period, sum.terms[i].coefficient) != divisor || is_integer(period, 1) ||
            is_integer(rounds, 1) || multiply(ctx, rounds, period) != extent_of(index))
            continue;
        Expr *parts[] = {new_index(ctx, "i", rounds), new_index(ctx, "i", period)};
        replace_index(ctx, nest, index, add(ctx, multiply(ctx, parts[0], period), parts[1]), parts,
                      2);
        return true;
    }
    return false;
}

void split_divided_indices(Ctx *ctx, Nest *nest) {
    for (bool has_split = true; has_split && nest->outer.count + nest->inner.count < MAX_RANK;) {
        Exprs roots = nest_roots(ctx, nest), parts = {0};
        collect_in(ctx, &roots, OP_COUNT, &parts);
        has_split = false;
        FOR_EACH (Expr, part, parts)
            if (!has_split && (part->op == OP_FLOORDIV || part->op == OP_MOD) &&
                part->type == TYPE_I64)
                has_split = split_for(ctx, nest, part);
    }
}

Exprs open_axes(Ctx *ctx, const Node *node) {
    Exprs axes = {0};
    for (int axis = 0; axis < node->rank; axis++)
        if (!is_constant(node->axes[axis]))
            PUSH(ctx, axes, node->axes[axis]);
    return axes;
}

Nest *nest_of(Ctx *ctx, Node *node) {
    if (node->nest)
        return node->nest;
    Nest *nest = NEW(ctx, Nest);
    nest->outer = open_axes(ctx, node);
    nest->target = load(ctx, node, node->axes);
    nest->value = node->body;
    if (node->reduction) {
        nest->inner = node->inner;
        nest->reduction = node->reduction;
        set_term(nest, node->body);
        nest->total = node->epilogue ? node->total : new_variable(ctx, "total", node->type, 1);
        nest->value = node->epilogue ? node->epilogue : nest->total;
    }
    split_divided_indices(ctx, nest);
    return nest;
}

void move_to_end(Exprs *indices, const Expr *index) {
    int at = position_in(indices->items, indices->count, index);
    for (; at >= 0 && at + 1 < indices->count; at++) {
        Expr *moved = indices->items[at];
        indices->items[at] = indices->items[at + 1];
        indices->items[at + 1] = moved;
    }
}
