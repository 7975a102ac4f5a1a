// The simplifier against brute force: random index expressions, built both through the simplifying
// constructors and as plain trees, must agree and stay in range at every value of their variables.
#include "ir/expr/values.h"
#include "ir/print/print.h"

#include <criterion/criterion.h>

enum { VARS = 5, TREES = 6000 };

typedef struct Tree {
    Op op;
    int64_t value; // a constant, or the number of a variable
    struct Tree *a, *b, *c;
    Expr *expr;
} Tree;

typedef struct {
    Ctx *ctx;
    uint64_t seed;
    Expr *vars[VARS]; // two symbols, then indices whose extents may depend on them
} Forest;

static int pick(Forest *forest, int count) {
    forest->seed = forest->seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((forest->seed >> 33) % (uint64_t)count);
}

static Tree *leaf(Forest *forest, Op op, int64_t value) {
    Tree tree = {op, value,
                 .expr = op == OP_VAR ? forest->vars[value] : integer(forest->ctx, value)};
    return COPY_ARRAY(forest->ctx, Tree, &tree, 1);
}

static Tree *join(Forest *forest, Op op, Tree *a, Tree *b) {
    Tree tree = {op, 0, a, b, NULL, binary(forest->ctx, op, a->expr, b->expr)};
    return COPY_ARRAY(forest->ctx, Tree, &tree, 1);
}

static Tree *random_factor(Forest *forest) {
    static const int64_t usual[] = {0, 1, 2, 2, 3, 4, 4, 6, 8, 12, -1, -2, -3};
    static const int64_t extreme[] = {INT64_MAX, INT64_MIN, INT64_C(1) << 62, INT64_C(1) << 32};
    int kind = pick(forest, 40);
    if (kind == 0)
        return leaf(forest, OP_CONST, extreme[pick(forest, COUNT(extreme))]);
    if (kind < 8)
        return leaf(forest, OP_VAR, pick(forest, 2));
    if (kind < 12)
        return join(forest, kind < 10 ? OP_MUL : OP_ADD, leaf(forest, OP_VAR, pick(forest, 2)),
                    random_factor(forest));
    return leaf(forest, OP_CONST, usual[pick(forest, COUNT(usual))]);
}

static Tree *random_tree(Forest *forest, int depth) {
    if (depth == 0)
        return pick(forest, 5) ? leaf(forest, OP_VAR, pick(forest, VARS)) : random_factor(forest);
    static const Op divisions[] = {OP_FLOORDIV, OP_MOD, OP_FLOORDIV, OP_MOD, OP_DIV, OP_REM};
    static const Op others[] = {OP_ADD, OP_SUB, OP_MUL, OP_MIN, OP_MAX};
    static const Op comparisons[] = {OP_LT, OP_LE, OP_EQ, OP_NE};
    Tree *a = random_tree(forest, depth - 1), *b = random_tree(forest, pick(forest, depth));
    Tree *factor = random_factor(forest);
    switch (pick(forest, 8)) {
    case 0:
    case 1:
        return join(forest, OP_ADD, join(forest, OP_MUL, a, factor), b);
    case 2:
    case 3:
        return join(forest, divisions[pick(forest, COUNT(divisions))], a, factor);
    case 4: // an unravelled index, ravelled again
        return join(forest, OP_ADD,
                    join(forest, OP_MUL, join(forest, OP_FLOORDIV, a, factor),
                         pick(forest, 3) ? factor : b),
                    join(forest, OP_MOD, a, factor));
    case 5: {
        Tree *test = join(forest, comparisons[pick(forest, COUNT(comparisons))], a,
                          pick(forest, 2) ? b : factor);
        Tree tree = {OP_SELECT, 0,      test,
                     b,         factor, choose(forest->ctx, test->expr, b->expr, factor->expr)};
        return COPY_ARRAY(forest->ctx, Tree, &tree, 1);
    }
    default:
        return join(forest, others[pick(forest, COUNT(others))], a, b);
    }
}

static int64_t divide(Op op, int64_t a, int64_t b) {
    if (b == 0)
        return 0;
    int64_t quotient = b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b, rest = b == -1 ? 0 : a % b;
    bool goes_down = (op == OP_FLOORDIV || op == OP_MOD) && rest && (rest < 0) != (b < 0);
    if (op == OP_DIV || op == OP_FLOORDIV)
        return quotient - goes_down;
    return goes_down ? rest + b : rest;
}

static int64_t value_of(const Tree *tree, const int64_t *values) {
    if (!tree->a)
        return tree->op == OP_VAR ? values[tree->value] : tree->value;
    int64_t a = value_of(tree->a, values), b = value_of(tree->b, values);
    switch (tree->op) {
    case OP_ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case OP_SUB:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case OP_MUL:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case OP_MIN:
        return a < b ? a : b;
    case OP_MAX:
        return a > b ? a : b;
    case OP_LT:
        return a < b;
    case OP_LE:
        return a <= b;
    case OP_EQ:
        return a == b;
    case OP_NE:
        return a != b;
    case OP_SELECT:
        return a ? b : value_of(tree->c, values);
    default:
        return divide(tree->op, a, b);
    }
}

static void check_everywhere(Forest *forest, const Tree *tree, int64_t *values, int var) {
    Exprs vars = {forest->vars, VARS, VARS};
    if (var == VARS) {
        int64_t wanted = value_of(tree, values);
        if (evaluate_dimension(tree->expr, &vars, values) != wanted ||
            wanted < tree->expr->range.lo || wanted > tree->expr->range.hi)
            cr_assert_fail("%s is not %lld, at seed %llu", describe_expr(forest->ctx, tree->expr),
                           (long long)wanted, (unsigned long long)forest->seed);
        return;
    }
    const Expr *next = forest->vars[var];
    int64_t last = next->var->extent ? evaluate_dimension(next->var->extent, &vars, values) - 1
                                     : next->range.hi;
    for (values[var] = next->range.lo; values[var] <= last; values[var]++)
        check_everywhere(forest, tree, values, var + 1);
}

static void check_random_trees(Ctx *ctx, void *argument) {
    Forest forest = {ctx, *(uint64_t *)argument, {NULL}};
    for (int n = 0; n < TREES; n++) {
        Expr *m = forest.vars[0] = new_symbol(ctx, "m", (Range){pick(&forest, 2), 3});
        Expr *s = forest.vars[1] = new_symbol(ctx, "s", (Range){pick(&forest, 3), 3});
        Expr *extents[] = {m,
                           s,
                           add(ctx, m, s),
                           scale_by(ctx, s, 2),
                           integer(ctx, 2),
                           integer(ctx, 3),
                           integer(ctx, 4)};
        for (int var = 2; var < VARS; var++)
            forest.vars[var] = new_index(ctx, "i", extents[pick(&forest, COUNT(extents))]);
        check_everywhere(&forest, random_tree(&forest, 1 + pick(&forest, 4)), (int64_t[VARS]){0},
                         0);
    }
}

static void run(void (*work)(Ctx *, void *), uint64_t seed) {
    Ctx *ctx = create_context();
    cr_assert(protect(ctx, work, &seed), "%s", ctx->message);
    destroy_context(ctx);
}

Test(simplifier, agrees_with_brute_force) {
    for (uint64_t seed = 1; seed <= 10; seed++)
        run(check_random_trees, seed);
}

static void check_views(Ctx *ctx, void *argument) {
    (void)argument;
    Expr *seq = new_symbol(ctx, "seq", (Range){1, 512}),
         *past = new_symbol(ctx, "past", (Range){0, 512});
    Expr *head = new_index(ctx, "h", integer(ctx, 12)), *row = new_index(ctx, "s", seq);
    Expr *cell = new_index(ctx, "d", integer(ctx, 32));
    Expr *flat = add(ctx, scale_by(ctx, add(ctx, multiply(ctx, head, seq), row), 32), cell);
    cr_assert_eq(binary(ctx, OP_FLOORDIV, flat, scale_by(ctx, seq, 32)), head);
    cr_assert_eq(binary(ctx, OP_MOD, divide_by(ctx, flat, 32), seq), row);
    cr_assert_eq(binary(ctx, OP_MOD, flat, integer(ctx, 32)), cell);
    cr_assert(is_true(less(ctx, flat, scale_by(ctx, seq, 384))));

    Expr *total = add(ctx, past, seq), *key = new_index(ctx, "k", total);
    cr_assert_eq(binary(ctx, OP_MOD, add(ctx, multiply(ctx, head, total), key), total), key);
    cr_assert_eq(clamp_index(ctx, add(ctx, past, row), total), add(ctx, past, row));
    cr_assert(
        is_true(less(ctx, clamp_index(ctx, new_variable(ctx, "any", TYPE_I64, 1), seq), seq)));

    cr_assert_eq(
        binary(ctx, OP_FLOORDIV, scale_by(ctx, past, 30), scale_by(ctx, past, 10))->range.hi, 3);

    Expr *any = new_index(ctx, "i", integer(ctx, 1000)), *digits = divide_by(ctx, any, 35);
    digits = add(ctx, scale_by(ctx, digits, 5),
                 binary(ctx, OP_MOD, divide_by(ctx, any, 7), integer(ctx, 5)));
    cr_assert_eq(add(ctx, scale_by(ctx, digits, 7), binary(ctx, OP_MOD, any, integer(ctx, 7))),
                 any);

    Expr *window = new_index(ctx, "o", divide_by(ctx, offset_by(ctx, seq, 1), 2));
    cr_assert(
        is_true(less(ctx, offset_by(ctx, scale_by(ctx, window, 2), 2), offset_by(ctx, seq, 2))));
}

Test(simplifier, sees_through_the_views_of_real_models) {
    run(check_views, 0);
}
