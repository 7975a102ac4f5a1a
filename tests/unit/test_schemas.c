// Schema files: a user's own, and the built-in ones, whose examples also exercise the core dump.
#include "tests/unit/support/text_graphs.h"

#include "frontend/text/graph_text.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void expect_success(void (*work)(Ctx *, void *), void *argument) {
    Ctx *ctx = create_context();
    cr_expect(protect(ctx, work, argument), "%s", ctx->message);
    destroy_context(ctx);
}

static void add_text(Ctx *ctx, void *text) {
    add_schema_text(create_schemas(ctx), "my.yaml", text, strlen(text));
}

static void expect_refusal(const char *text, const char *part) {
    Ctx *ctx = create_context();
    cr_expect(!protect(ctx, add_text, (void *)text) && strstr(ctx->message, part),
              "expected an error with \"%s\", but got \"%s\"", part, ctx->message);
    destroy_context(ctx);
}

#define HEADER "version: 1\ndialect: my\nops:\n"
#define TWICE "- op: Twice\n  sig: (T X) -> T\n  body: |\n    Y = X + X\n    return Y\n"

Test(schemas, a_faulty_file_is_refused_at_its_line) {
    expect_refusal("", "my.yaml:1: a schema file needs");
    expect_refusal("version: 2\nnews: 1\n", "version 1 only");
    expect_refusal(HEADER "- op: [\n", "not valid YAML");
    expect_refusal(HEADER TWICE "  sinse: 3\n", "my.yaml:9: unknown key 'sinse'");
    expect_refusal(HEADER TWICE "  types: {T: [f33]}\n", "'f33' is not a type");
    expect_refusal(HEADER TWICE "  internal: True\n  types: {U: [f32]}\n", "no type variable 'U'");
    expect_refusal(HEADER TWICE TWICE, "my.yaml:9: my.Twice is already defined");
    expect_refusal(HEADER TWICE "    return +\n", "my.yaml:9:\n    return +\n           ^");
}

static void run_users_op(Ctx *ctx, void *text) {
    Schemas *schemas = create_schemas(ctx);
    add_schema_text(schemas, "my.yaml", text, strlen(text));
    cr_assert_eq(list_user_ops(schemas).count, 1);
    const Example *example = read_example(schemas, "my.Twice", 0);
    Graph *graph = expand_model(ctx, schemas, example->model, NEW(ctx, ExpandOptions));
    cr_assert_eq(graph->inputs.count, 1);
    cr_expect_eq(*(const int32_t *)run_graph(graph, example->inputs).items[0]->data, 42);
    cr_expect_eq(*(const int32_t *)example->outputs.items[0]->data, 42);
}

Test(schemas, a_users_file_may_have_a_byte_order_mark_and_crlf) {
    expect_success(
        run_users_op,
        "\xef\xbb\xbfversion: 1\r\ndialect: my\r\nops:\r\n- op: Twice\r\n  sig: (T X) -> T\r\n"
        "  body: |\r\n    return X + X\r\n  examples:\r\n  - Twice(i32[21]) -> i32[42]\r\n");
}

static void count_computations(Ctx *ctx, void *text) {
    Model *model = read_graph_text(ctx, "test.fuse", text, strlen(text));
    Graph *graph = expand_model(ctx, create_schemas(ctx), model, NEW(ctx, ExpandOptions));
    int count = 0;
    FOR_EACH (Node, node, graph->nodes)
        count += node->kind != NODE_INPUT && !node->is_pinned;
    cr_expect_eq(count, 1);
}

Test(schemas, an_elementwise_op_is_one_node) {
    expect_success(count_computations, "fusec 1\ngraph g(bf16[3, 5] x) -> (y): y = tanh(x)");
}

typedef struct {
    Schemas *schemas;
    const char *folder, *constants; // of the dump
    const char *op;
    int number;
} Trip;

static bool is_same(const Array *a, const Array *b) {
    if (a->type != b->type || a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->shape[axis] != b->shape[axis])
            return false;
    if (a->type == TYPE_STRING)
        return array_bytes(a) == array_bytes(b) && memcmp(a->data, b->data, array_bytes(a)) == 0;
    Type type = storage_type(a->type);
    for (int64_t i = 0; i < (int64_t)array_bytes(a) / type_size(type); i++) {
        Scalar x = read_element(type, a->data, i), y = read_element(type, b->data, i);
        if (x.i != y.i && !(is_float_type(type) && isnan(x.f) && isnan(y.f)))
            return false;
    }
    return true;
}

static void make_round_trip(Ctx *ctx, void *argument) {
    const Trip *trip = argument;
    const Example *example = read_example(trip->schemas, trip->op, trip->number);
    if (example->error)
        return;
    Graph *graph = expand_model(ctx, trip->schemas, example->model,
                                options_for(ctx, example->model, example->inputs));
    const char *path = format_string(ctx, "%s/dump.fuse", trip->folder);
    PendingFiles pending = {0};
    Text text = {.ctx = ctx};
    print_core_text(&text, graph, &(ConstantFile){&pending, trip->constants});
    commit_files(ctx, &pending);
    Model *dump = read_graph_text(ctx, path, text.chars, text.length);
    Graph *again = expand_model(ctx, trip->schemas, dump, options_for(ctx, dump, (Arrays){0}));
    Arrays first = run_graph(graph, example->inputs), second = run_graph(again, example->inputs);
    FOR_EACH (Array, output, first)
        if (first.count != second.count || !is_same(output, second.items[output_at]))
            fail(ctx, "output %d differs, from\n%s", output_at, text.chars);
}

static void make_round_trips(Ctx *ctx, void *folder) {
    Trip trip = {create_schemas(ctx), folder, format_string(ctx, "%s/dump.data", (char *)folder),
                 NULL, 0};
    Names ops = list_ops(trip.schemas, NULL);
    FOR_EACH (const char, op, ops) {
        trip.op = op;
        cr_expect(count_examples(trip.schemas, op) > 0, "%s has no example", op);
        for (trip.number = 0; trip.number < count_examples(trip.schemas, op); trip.number++)
            cr_expect(protect(ctx, make_round_trip, &trip), "%s: %s", op, ctx->message);
    }
    remove(trip.constants);
}

Test(schemas, every_op_has_an_example_whose_core_dump_gives_the_same_bits) {
    char folder[] = "/tmp/fusec-dump-XXXXXX";
    cr_assert_not_null(mkdtemp(folder));
    expect_success(make_round_trips, folder);
    remove(folder);
}
