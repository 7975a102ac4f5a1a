// Makes the nest of a computation, and reshapes its loops.
#include "passes/nest.h"
#include "ir/affine.h"
#include "ir/limits.h"
#include "passes/passes.h"

enum { MOST_PIECES = 1024, MOST_NESTED_CUTS = 16 };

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

Nest *copy_nest(Ctx *ctx, const Nest *nest) {
    Nest *copy = COPY_ARRAY(ctx, Nest, nest, 1);
    Exprs *lists[] = {&copy->outer, &copy->inner};
    for (int i = 0; i < COUNT(lists); i++) {
        lists[i]->items = COPY_ARRAY(ctx, Expr *, lists[i]->items, lists[i]->count);
        lists[i]->capacity = lists[i]->count;
    }
    return copy;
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
    Expr **roots[] = {&nest->term, &nest->value, &nest->target};
    for (int n = 0; n < COUNT(roots); n++)
        if (*roots[n])
            *roots[n] = substitute(ctx, *roots[n], &index, &value, 1);
}

static bool is_loop_of(const Nest *nest, const Expr *index) {
    return position_in(nest->outer.items, nest->outer.count, index) >= 0 ||
           position_in(nest->inner.items, nest->inner.count, index) >= 0;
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
        nest->term = node->body;
        nest->total = node->epilogue ? node->total : new_variable(ctx, "total", node->type, 1);
        nest->value = node->epilogue ? node->epilogue : nest->total;
    }
    split_divided_indices(ctx, nest);
    return nest;
}

// If `comparison` changes its answer between two values of `index`, the second of them.
static Expr *find_cut(Ctx *ctx, const Expr *comparison, Expr *index) {
    if ((comparison->op != OP_LT && comparison->op != OP_LE) ||
        comparison->operands[0]->type != TYPE_I64)
        return NULL;
    // It holds where `margin` is positive.
    Expr *margin = subtract(ctx, comparison->operands[1], comparison->operands[0]);
    margin = offset_by(ctx, margin, comparison->op == OP_LE);
    Expr *slope = stride_of(ctx, margin, index);
    if (!slope || (!is_integer(slope, 1) && !is_integer(slope, -1)))
        return NULL;
    Expr *at_zero = subtract(ctx, margin, multiply(ctx, slope, index));
    if (at_zero->uses & ~(unsigned)USES_SYMBOL)
        return NULL;
    Expr *cut = is_integer(slope, -1) ? at_zero : subtract(ctx, integer(ctx, 1), at_zero);
    Expr *extent = extent_of(index);
    bool is_inside = is_true(less_or_equal(ctx, integer(ctx, 0), cut)) &&
                     is_true(less_or_equal(ctx, cut, extent));
    return is_inside && !is_integer(cut, 0) && cut != extent ? cut : NULL;
}

// An index that picks a formula by its remainder is cut after its last whole period.
static Expr *find_last_period(Ctx *ctx, const Nest *nest, const Expr *index) {
    Exprs pickers = find_pickers(ctx, nest->value);
    FOR_EACH (Expr, picker, pickers) {
        if (picker->op != OP_MOD || picker->operands[0] != index || !is_constant(extent_of(index)))
            continue;
        Expr *cut = subtract(ctx, extent_of(index),
                             binary(ctx, OP_MOD, extent_of(index), picker->operands[1]));
        if (cut != extent_of(index) && !is_integer(cut, 0))
            return cut;
    }
    return NULL;
}

// From the root down, which halves a balanced choice.
static Expr *first_cut(Ctx *ctx, const Nest *nest, Expr *index) {
    Exprs parts = {0};
    collect(ctx, nest->value, OP_COUNT, &parts);
    for (int i = parts.count - 1; i >= 0; i--) {
        Expr *part = parts.items[i];
        Expr *cut = find_cut(ctx, part->op == OP_SELECT ? part->operands[0] : part, index);
        if (cut)
            return cut;
    }
    return find_last_period(ctx, nest, index);
}

static void cut_into(Ctx *ctx, Nest *nest, int cuts_left, Nests *pieces) {
    FOR_EACH (Expr, index, nest->outer) {
        Expr *cut = cuts_left && pieces->count < MOST_PIECES ? first_cut(ctx, nest, index) : NULL;
        if (!cut)
            continue;
        Expr *before = new_index(ctx, "i", cut);
        Expr *after = new_index(ctx, "i", subtract(ctx, extent_of(index), cut));
        Nest *first = copy_nest(ctx, nest), *second = copy_nest(ctx, nest);
        replace_index(ctx, first, index, before, &before, 1);
        replace_index(ctx, second, index, add(ctx, after, cut), &after, 1);
        cut_into(ctx, first, cuts_left - 1, pieces);
        cut_into(ctx, second, cuts_left - 1, pieces);
        return;
    }
    split_divided_indices(ctx, nest);
    PUSH(ctx, *pieces, nest);
}

Nests partition_nest(Ctx *ctx, Nest *nest) {
    Nests pieces = {0};
    cut_into(ctx, copy_nest(ctx, nest), nest->reduction ? 0 : MOST_NESTED_CUTS, &pieces);
    return pieces;
}

void move_to_end(Exprs *indices, const Expr *index) {
    int at = position_in(indices->items, indices->count, index);
    for (; at >= 0 && at + 1 < indices->count; at++) {
        Expr *moved = indices->items[at];
        indices->items[at] = indices->items[at + 1];
        indices->items[at + 1] = moved;
    }
}
