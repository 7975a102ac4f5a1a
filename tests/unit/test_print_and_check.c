// The IR's text, and the mistakes that its checkers catch.
#include "ir/check.h"
#include "ir/graph/builder.h"
#include "ir/print/print.h"

#include <criterion/criterion.h>
#include <string.h>

// `cause` is a part of the message that the work must fail with, or NULL if it must succeed.
static void expect(void (*work)(Ctx *, void *), const char *cause) {
    Ctx *ctx = create_context();
    bool succeeded = protect(ctx, work, NULL);
    cr_expect(cause ? !succeeded && strstr(ctx->message, cause) : succeeded, "%s", ctx->message);
    destroy_context(ctx);
}

static void describe_dimensions(Ctx *ctx, void *unused) {
    (void)unused;
    Expr *seq = new_symbol(ctx, "seq", (Range){1, 512});
    Expr *shape[] = {offset_by(ctx, scale_by(ctx, seq, 2), -1), integer(ctx, 512)};
    cr_expect_str_eq(describe_tensor(ctx, TYPE_F16, 2, shape), "f16[2 * seq - 1, 512]");
    Expr *x = new_variable(ctx, "x", TYPE_F32, 1), *y = new_variable(ctx, "y", TYPE_F32, 1);
    cr_expect_str_eq(describe_expr(ctx, subtract(ctx, x, subtract(ctx, y, x))), "x - (y - x)");
    for (int n = 0; n < 100; n++) // 2^100 leaves, as a tree
        x = subtract(ctx, unary(ctx, OP_SQRT, x), x);
    cr_expect_lt(strlen(describe_expr(ctx, x)), 4000);
}

Test(print, expressions) {
    expect(describe_dimensions, NULL);
}

// The sum of x, then sqrt(sum) / (1 - sqrt(sum)), then the copy to the output.
static Graph *new_sample(Ctx *ctx) {
    Graph *graph = new_graph(ctx, "sample");
    Expr *size = integer(ctx, 8), *k = new_index(ctx, "k", size);
    Node *x = add_input(graph, "x", TYPE_F32, 1, &size);
    graph->origin = COPY_ARRAY(ctx, Origin, (&(Origin){"line\nbreak", "test.Sum", .index = 0}), 1);
    Node *sum = add_reduction(graph, 0, NULL, REDUCE_SUM, 1, &k, load(ctx, x, &k));
    sum->name = "sum";
    sum->why_stored = "it is a reduction";
    Expr *root = unary(ctx, OP_SQRT, load(ctx, sum, NULL));
    Expr *ratio = binary(ctx, OP_DIV, root, subtract(ctx, number(ctx, TYPE_F32, 1), root));
    add_output(graph, "y", TYPE_F32, add_compute(graph, 0, NULL, ratio));
    return graph;
}

static void print_sample(Ctx *ctx, void *unused) {
    (void)unused;
    Graph *graph = new_sample(ctx);
    check_graph(graph, "building");
    Text text = {.ctx = ctx};
    print_graph(&text, graph);
    const char *const parts[] = {"nest 3:",
                                 "input %x: f32[8]\n",
                                 "nest 1: test.Sum \"line\\u000abreak\"\n",
                                 "total = sum over i0 in 8 of:\n        %x[i0]\n",
                                 "stored because it is a reduction\n",
                                 "t0 = sqrt(%sum[])\n",
                                 "[] = t0 / (1.0 - t0)\n"};
    for (int n = 0; n < COUNT(parts); n++)
        cr_expect(strstr(text.chars, parts[n]), "no %s in:\n%s", parts[n], text.chars);
}

Test(print, graph) {
    expect(print_sample, NULL);
}

// p0[i] = value, for each i below a scalar of at most `bound`.
static Function *new_fill(Ctx *ctx, const char *name, int64_t bound, double value, int lanes) {
    Function *function = NEW(ctx, Function);
    Buffer buffer = {BUFFER_PARAMETER, TYPE_F32, .is_written = true, .name = name};
    function->name = name;
    PUSH(ctx, function->buffers, COPY_ARRAY(ctx, Buffer, &buffer, 1));
    PUSH(ctx, function->scalars, new_symbol(ctx, name, (Range){0, bound}));
    Expr *index = new_index(ctx, name, function->scalars.items[0]);
    add_statement(ctx, add_loop(ctx, &function->body, index, true), STMT_STORE,
                  read_lanes(ctx, function->buffers.items[0], index, 1, integer(ctx, lanes), lanes),
                  splat(ctx, number(ctx, TYPE_F32, value), lanes));
    return function;
}

static const char *text_of(Ctx *ctx, const Function *function) {
    Text text = {.ctx = ctx};
    print_function_body(&text, function);
    return text.chars;
}

static void compare_functions(Ctx *ctx, void *unused) {
    (void)unused;
    const char *first = text_of(ctx, new_fill(ctx, "a", 9, 0.0, 4));
    cr_expect_str_eq(first, text_of(ctx, new_fill(ctx, "b", 9, 0.0, 4)));
    cr_expect_str_neq(first, text_of(ctx, new_fill(ctx, "a", 10, 0.0, 4)));
    cr_expect_str_neq(first, text_of(ctx, new_fill(ctx, "a", 9, -0.0, 4)));
    cr_expect_str_neq(first, text_of(ctx, new_fill(ctx, "a", 9, 0.0, 8)));
}

Test(print, functions_print_alike_only_if_they_are_equal) {
    expect(compare_functions, NULL);
}

static void read_before_writing(Ctx *ctx, void *unused) {
    (void)unused;
    Graph *graph = new_sample(ctx);
    Node **nodes = graph->nodes.items, *sum = nodes[1];
    nodes[1] = nodes[2];
    nodes[2] = sum;
    check_graph(graph, "swapping");
}

static void change_a_type(Ctx *ctx, void *unused) {
    (void)unused;
    Graph *graph = new_sample(ctx);
    graph->nodes.items[0]->type = TYPE_I32;
    check_graph(graph, "retyping");
}

static void check_kernel(Ctx *ctx, Function *function) {
    Program program = {.target = find_target("avx2")};
    PUSH(ctx, program.kernels, function);
    check_program(ctx, &program, "lowering");
}

static void leave_a_loop(Ctx *ctx, void *unused) {
    (void)unused;
    Function *function = new_fill(ctx, "fill", 9, 0, 8);
    Stmt *store = function->body.items[0]->body.items[0];
    PUSH(ctx, function->body, store);
    check_kernel(ctx, function);
}

static void exceed_the_registers(Ctx *ctx, void *unused) {
    (void)unused;
    check_kernel(ctx, new_fill(ctx, "fill", 9, 0, 16));
}

Test(check, names_the_stage_and_the_mistake) {
    expect(read_before_writing, "internal error after swapping: in node");
    expect(change_a_type, "types or lanes disagree");
    expect(leave_a_loop, "in fill: used where it is not defined");
    expect(exceed_the_registers, "a width that is not allowed");
}
