// The public library as a program uses it, well and badly.
#include "driver/library/library.h"

#include <criterion/criterion.h>
#include <string.h>

#define OK(call) cr_assert_eq(call, FUSEC_OK, "%s", fusec_error(model))
#define REFUSED(call, status, words)                                                               \
    do {                                                                                           \
        cr_assert_eq(call, status);                                                                \
        cr_assert_not_null(strstr(fusec_error(model), words), "%s", fusec_error(model));           \
    } while (0)
#define VECTOR(name, type, array, count)                                                           \
    ((fusec_tensor){name, type, 1, (int64_t[]){count}, array, sizeof(array)})
#define ROOM(array) (&(fusec_buffer){array, sizeof(array)})

static fusec_model *model;

static void create(void) {
    model = fusec_create();
    OK(fusec_set(model, "cache", "off"));
#ifndef FUSEC_HAVE_LLVM
    OK(fusec_set(model, "engine", "eval"));
#endif
}

static void destroy(void) {
    fusec_destroy(model);
}

TestSuite(library, .init = create, .fini = destroy);

static void load_graph(const char *graph) {
    char text[500];
    snprintf(text, sizeof text, "fusec 1\ngraph g%s\n", graph);
    OK(fusec_load_bytes(model, text, strlen(text)));
}

static int compilations(void) {
    return model->shared->specialiser.compilations;
}

static void load_difference(void) {
    load_graph("(f32[n] a, f32[n] b) -> (c):\n  c = a - b");
}

static void run_difference(int count) {
    static float a[1000], b[1000], c[1000];
    for (int i = 0; i < count; i++) {
        a[i] = (float)(3 * i);
        b[i] = (float)count;
    }
    fusec_tensor inputs[] = {VECTOR("b", FUSEC_F32, b, count), VECTOR("a", FUSEC_F32, a, count)};
    OK(fusec_run(model, inputs, 2, ROOM(c), 1));
    cr_assert_eq(fusec_output(model, 0)->shape[0], count);
    for (int i = 0; i < count; i++)
        cr_assert_eq(c[i], (float)(3 * i - count));
}

Test(library, an_unnamed_input_is_not_taken_for_the_one_after_it) {
    load_graph("(optional f32[1] a, optional f32[1] b) -> (c):\n  c = -b if a == none else a");
    float x[] = {2}, c[1];
    OK(fusec_run(model, &VECTOR("b", FUSEC_F32, x, 1), 1, ROOM(c), 1));
    cr_assert_eq(c[0], -2);
    OK(fusec_run(model, &VECTOR(NULL, FUSEC_F32, x, 1), 1, ROOM(c), 1));
    cr_assert_eq(c[0], 2);
}

Test(library, lists_ports) {
    load_difference();
    cr_assert_eq(fusec_input_count(model), 2);
    const fusec_port *b = fusec_input(model, 1);
    cr_assert(b->type == FUSEC_F32 && b->rank == 1 && b->shape[0] == -1);
    cr_assert_str_eq(b->dim_names[0], "n");
    cr_assert_null(fusec_input(model, 2));
    cr_assert_str_eq(fusec_output(model, 0)->name, "c");
    REFUSED(fusec_compile(model, NULL, 0), FUSEC_FAILED, "--dim n=");
    OK(fusec_set(model, "dim", "n=1..9"));
    OK(fusec_compile(model, NULL, 0));
    cr_assert_eq(fusec_output(model, 0)->shape[0], -1);
    cr_assert_eq(fusec_output(model, 0)->bytes, 9 * sizeof(float));
}

Test(library, survives_null_pointers) {
    const char *text;
    cr_assert_eq(fusec_set(NULL, "threads", "1"), FUSEC_BAD_CALL);
    cr_assert_eq(fusec_run(NULL, NULL, 0, NULL, 0), FUSEC_BAD_CALL);
    cr_assert_eq(fusec_compile(NULL, NULL, 0), FUSEC_BAD_CALL);
    cr_assert_eq(fusec_emit_c(NULL, "x", &text), FUSEC_BAD_CALL);
    cr_assert_eq(fusec_add_output(NULL, "x"), FUSEC_BAD_CALL);
    cr_assert(!fusec_share(NULL) && !fusec_input(NULL, 0) && !fusec_output_count(NULL));
    cr_assert_not_null(fusec_error(NULL));
    fusec_destroy(NULL);
    REFUSED(fusec_run(model, NULL, 0, NULL, 0), FUSEC_BAD_CALL, "no model");
    REFUSED(fusec_set(model, "threads", NULL), FUSEC_BAD_CALL, "null pointer");
    REFUSED(fusec_load_file(model, NULL), FUSEC_BAD_CALL, "null pointer");
    REFUSED(fusec_load_bytes(model, NULL, 9), FUSEC_BAD_CALL, "null pointer");
    REFUSED(fusec_add_schema(model, NULL), FUSEC_BAD_CALL, "null pointer");
    REFUSED(fusec_bind(model, NULL), FUSEC_BAD_CALL, "null pointer");
    REFUSED(fusec_dump(model, NULL, "text", NULL, &text), FUSEC_BAD_CALL, "null pointer");
    load_difference();
    REFUSED(fusec_run(model, NULL, 2, NULL, 1), FUSEC_BAD_CALL, "null pointer");
    run_difference(3);
}

Test(library, refuses_tensors_that_do_not_fit) {
    float a[4] = {0}, c[4];
    load_difference();
    OK(fusec_set(model, "dim", "n=2..3"));
    const struct {
        fusec_tensor second;
        const char *words;
    } cases[] = {
        {VECTOR("b", FUSEC_I32, a, 3), "it is i32[3], but the model takes f32[n]"},
        {VECTOR("b", (fusec_type)99, a, 3), "no element type 99"},
        {VECTOR("b", FUSEC_F32, a, 2), "n is 2 here, but 3 before"},
        {VECTOR("b", FUSEC_F32, a, 4), "outside its bounds of 2..3"},
        {VECTOR("b", FUSEC_F32, a, -3), "negative"},
        {VECTOR("a", FUSEC_F32, a, 3), "given twice"},
        {VECTOR("z", FUSEC_F32, a, 3), "no input 'z'; the model takes a, b"},
        {{"b", FUSEC_F32, 2, (int64_t[]){3, 1}, a, sizeof a}, "it is f32[3, 1]"},
        {{"b", FUSEC_F32, 1, NULL, a, sizeof a}, "shape is a null pointer"},
        {{"b", FUSEC_F32, 1, (int64_t[]){3}, NULL, sizeof a}, "data is a null pointer"},
        {{"b", FUSEC_F32, 1, (int64_t[]){3}, a, 11}, "it has 11 bytes"},
        {{"b", FUSEC_F32, 1, (int64_t[]){3}, (char *)a + 1, 12}, "not aligned"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        fusec_tensor inputs[] = {VECTOR(NULL, FUSEC_F32, a, 3), cases[i].second};
        REFUSED(fusec_run(model, inputs, 2, ROOM(c), 1), FUSEC_BAD_CALL, cases[i].words);
        run_difference(2 + i % 2);
    }
    fusec_tensor good[] = {VECTOR(NULL, FUSEC_F32, a, 3), VECTOR(NULL, FUSEC_F32, a, 3)};
    REFUSED(fusec_run(model, good, 1, ROOM(c), 1), FUSEC_BAD_CALL, "input 'b' is missing");
    REFUSED(fusec_run(model, good, 2, NULL, 1), FUSEC_BAD_CALL, "room for 0");
    REFUSED(fusec_run(model, good, 2, &(fusec_buffer){c, 8}, 1), FUSEC_BAD_CALL, "needs 12 bytes");
    REFUSED(fusec_run(model, good, 2, &(fusec_buffer){NULL, 12}, 1), FUSEC_BAD_CALL, "needs 12");
    cr_assert_eq(compilations(), 1);
}

Test(library, keeps_its_model_when_a_change_fails) {
    load_difference();
    run_difference(5);
    REFUSED(fusec_load_file(model, "missing.onnx"), FUSEC_FAILED, "missing.onnx");
    REFUSED(fusec_set(model, "colour", "red"), FUSEC_BAD_CALL, "no option 'colour'");
    REFUSED(fusec_set(model, "dim", "n=9..2"), FUSEC_BAD_CALL, "--dim");
    REFUSED(fusec_add_output(model, "a"), FUSEC_BAD_CALL, "was loaded");
    run_difference(5);
    cr_assert_eq(compilations(), 1);
}

Test(library, reports_a_bad_index_as_a_status) {
    float table[] = {10, 20, 30}, found[1];
    int64_t index[] = {3};
    load_graph("(f32[3] table, i64[1] index) -> (y):\n  y = onnx.Gather(table, index)");
    fusec_tensor inputs[] = {VECTOR(NULL, FUSEC_F32, table, 3), VECTOR(NULL, FUSEC_I64, index, 1)};
    REFUSED(fusec_run(model, inputs, 2, ROOM(found), 1), FUSEC_BAD_DATA, "out of range");
    index[0] = -1;
    OK(fusec_run(model, inputs, 2, ROOM(found), 1));
    cr_assert_eq(found[0], 30);
}

Test(library, reports_sizes_that_the_data_decides) {
    float x[] = {0, 7, 0, 9};
    int64_t places[4];
    load_graph("(f32[4] x) -> (y):\n  y = onnx.NonZero(x)");
    fusec_tensor input = VECTOR(NULL, FUSEC_F32, x, 4);
    OK(fusec_compile(model, &input, 1));
    cr_assert_eq(fusec_output(model, 0)->shape[1], -1);
    cr_assert_eq(fusec_output(model, 0)->bytes, sizeof places);
    OK(fusec_run(model, &input, 1, ROOM(places), 1));
    cr_assert_eq(fusec_output(model, 0)->shape[1], 2);
    cr_assert(places[0] == 1 && places[1] == 3);
}

Test(library, serves_every_length_with_one_compilation) {
    load_difference();
    for (int count = 1; count <= 1000; count++)
        run_difference(count);
    cr_assert_eq(compilations(), 1);
    run_difference(0);
}

Test(library, compiles_once_for_an_input_that_decides_a_size) {
    float x[] = {0, 1}, y[24];
    load_graph("(f32[2] x, i64[1] k) -> (y):\n  y = onnx.Tile(x, k)");
    for (int round = 0; round < 24; round++) {
        int64_t k[] = {1 + round / 2};
        fusec_tensor inputs[] = {VECTOR(NULL, FUSEC_F32, x, 2), VECTOR(NULL, FUSEC_I64, k, 1)};
        OK(fusec_run(model, inputs, 2, ROOM(y), 1));
        cr_assert_eq(fusec_output(model, 0)->shape[0], 2 * k[0]);
        cr_assert_eq(y[2 * k[0] - 1], 1);
    }
    cr_assert_eq(compilations(), 1);
}

Test(library, keeps_a_bounded_set_of_variants_for_an_input_that_decides_an_axis) {
    float x[] = {7}, y[1];
    load_graph("(f32[1, 1, 1, 1, 1, 1] x, i64[1] axis) -> (y):\n  y = onnx.Unsqueeze(x, axis)");
    for (int64_t axis = -6; axis < 6; axis++) {
        fusec_tensor inputs[] = {{NULL, FUSEC_F32, 6, (int64_t[]){1, 1, 1, 1, 1, 1}, x, sizeof x},
                                 VECTOR(NULL, FUSEC_I64, (int64_t[]){axis}, 1)};
        OK(fusec_run(model, inputs, 2, ROOM(y), 1));
        cr_assert(fusec_output(model, 0)->rank == 7 && y[0] == 7);
    }
    cr_assert_eq(compilations(), 12);
    cr_assert_eq(model->shared->specialiser.variants.count, MAX_VARIANTS);
}

static const fusec_port *count_to(int64_t limit, fusec_status expected) {
    fusec_tensor input = {NULL, FUSEC_I64, 0, NULL, &limit, sizeof limit};
    cr_assert_eq(fusec_call(model, &input, 1, NULL, 0), expected, "%s", fusec_error(model));
    return fusec_output(model, 0);
}

Test(library, owns_outputs_whose_size_has_no_bound) {
    load_graph("(i64[] n) -> (y):\n  y = u8(onnx.Range(i64(0), n, i64(1)) % 251)");
    const int64_t limits[] = {5, 0, 100000, 20000000, 3};
    for (int i = 0; i < COUNT(limits); i++) {
        const fusec_port *y = count_to(limits[i], FUSEC_OK);
        cr_assert(y->shape[0] == limits[i] && y->bytes == (size_t)limits[i]);
        if (limits[i])
            cr_assert_eq(((const uint8_t *)y->data)[limits[i] - 1], (limits[i] - 1) % 251);
    }
    cr_assert_eq(compilations(), 2); // once more for a size past the usual bound
    count_to(INT64_C(1) << 50, FUSEC_BAD_DATA);
    cr_assert(strstr(fusec_error(model), "Range") && strstr(fusec_error(model), "past the limit"));
    cr_assert_eq(count_to(4, FUSEC_OK)->shape[0], 4);
}

Test(library, sizes_an_output_with_no_bound_by_running) {
    int64_t limit = 6, y[6];
    load_graph("(i64[] n) -> (y):\n  y = onnx.Range(i64(0), n, i64(1))");
    fusec_tensor input = {NULL, FUSEC_I64, 0, NULL, &limit, sizeof limit};
    OK(fusec_compile(model, &input, 1));
    cr_assert_eq(fusec_output(model, 0)->bytes, sizeof y);
    OK(fusec_run(model, &input, 1, ROOM(y), 1));
    cr_assert_eq(y[5], 5);
    limit = 7;
    REFUSED(fusec_run(model, &input, 1, ROOM(y), 1), FUSEC_BAD_CALL, "needs 56 bytes");
}

Test(library, gives_each_tensor_of_a_sequence_of_run_time_length) {
    load_graph("(f32[n] x) -> (parts, y):\n  parts = onnx.SplitToSequence(x, i64(2))\n  y = -x");
    float x[] = {1, 2, 3, 4, 5}, first[2], second[1], y[3];
    OK(fusec_call(model, &VECTOR("x", FUSEC_F32, x, 5), 1, NULL, 0));
    cr_assert_eq(fusec_output_count(model), 4);
    const fusec_port *last = fusec_output(model, 2);
    cr_assert_str_eq(last->name, "parts_2");
    cr_assert(last->rank == 1 && last->shape[0] == 1 && *(const float *)last->data == 5);

    fusec_tensor shorter = VECTOR("x", FUSEC_F32, x, 3);
    fusec_buffer rooms[] = {*ROOM(first), *ROOM(second), *ROOM(y)};
    OK(fusec_compile(model, &shorter, 1));
    cr_assert_eq(fusec_output_count(model), 3);
    REFUSED(fusec_run(model, &shorter, 1, rooms, 2), FUSEC_BAD_CALL, "has 3 outputs");
    OK(fusec_run(model, &shorter, 1, rooms, 3));
    cr_assert(first[0] == 1 && first[1] == 2 && second[0] == 3 && y[2] == -3);
    cr_assert_eq(compilations(), 1);
}

Test(library, takes_its_own_output_as_the_next_input) {
    load_graph("(f32[n] x) -> (y):\n  y = concat(onnx.Slice(x, [-1], [-1000], [0], [-1]) + 1, x)");
    float first[] = {1};
    int64_t size = 1;
    fusec_tensor input = {NULL, FUSEC_F32, 1, &size, first, sizeof first};
    for (int round = 0; round < 3; round++) {
        OK(fusec_call(model, &input, 1, NULL, 0));
        size = fusec_output(model, 0)->shape[0];
        input.data = fusec_output(model, 0)->data;
        input.bytes = fusec_output(model, 0)->bytes;
    }
    cr_assert_arr_eq(input.data, ((float[]){2, 3, 4, 3, 2, 3, 2, 1}), 8 * sizeof(float));
}

static fusec_tensor output_as_input(void) {
    const fusec_port *y = fusec_output(model, 0);
    return (fusec_tensor){NULL, y->type, y->rank, y->shape, y->data, y->bytes};
}

// The second call broadcasts, so needs other code.
Test(library, takes_the_shape_of_its_own_output_to_other_code) {
    load_graph("(f32[n] x, f32[m] w) -> (y):\n  y = concat(onnx.Add(x, w), x)");
    float x[] = {1}, w[] = {10};
    fusec_tensor inputs[] = {VECTOR("x", FUSEC_F32, x, 1), VECTOR("w", FUSEC_F32, w, 1)};
    OK(fusec_call(model, inputs, 2, NULL, 0));
    inputs[0] = output_as_input();
    OK(fusec_call(model, inputs, 2, NULL, 0));
    cr_assert_eq(compilations(), 2);
    cr_assert_eq(fusec_output(model, 0)->shape[0], 4);
    cr_assert_arr_eq(fusec_output(model, 0)->data, ((float[]){21, 11, 11, 1}), 4 * sizeof(float));
}

// The second call passes the usual bound, so its run starts again.
Test(library, takes_the_shape_of_its_own_output_to_a_second_try) {
    load_graph("(i64[n] x) -> (y, z):\n  y = concat(x, x)\n"
               "  z = u8(onnx.Range(i64(0), onnx.ReduceSum(x, keepdims=0), i64(1)) % 251)");
    OK(fusec_call(model, &VECTOR("x", FUSEC_I64, ((int64_t[]){5000000, 4000000}), 2), 1, NULL, 0));
    fusec_tensor input = output_as_input();
    OK(fusec_call(model, &input, 1, NULL, 0));
    cr_assert_eq(fusec_output(model, 0)->shape[0], 8);
    cr_assert_eq(fusec_output(model, 1)->shape[0], 18000000);
}

enum { SIDE = 64 };

// y = LeakyRelu(x W), where W reverses a row.
static void build_layer(void) {
    static float weights[SIDE][SIDE];
    for (int i = 0; i < SIDE; i++)
        weights[i][SIDE - 1 - i] = 1;
    fusec_tensor w = {"w", FUSEC_F32, 2, (int64_t[]){SIDE, SIDE}, weights, sizeof weights};
    fusec_attribute alpha = {"alpha", FUSEC_ATTRIBUTE_FLOAT, (double[]){0.5}, 1};
    const char *names[] = {"x", "w", "h", "y"};
    OK(fusec_add_input(model, "x", FUSEC_F32, 2, (int64_t[]){-1, SIDE}, NULL));
    OK(fusec_add_constant(model, &w));
    OK(fusec_add_node(model, &(fusec_node){"onnx.MatMul", 0, names, 2, names + 2, 1, NULL, 0}));
    OK(fusec_add_node(model,
                      &(fusec_node){"onnx.LeakyRelu", 16, names + 2, 1, names + 3, 1, &alpha, 1}));
    OK(fusec_add_output(model, "y"));
}

static void run_layer(fusec_model *handle, int rows) {
    static float x[200][SIDE], y[200][SIDE];
    x[rows - 1][0] = -6;
    fusec_tensor input = {"x", FUSEC_F32, 2, (int64_t[]){rows, SIDE}, x, sizeof x};
    cr_assert_eq(fusec_run(handle, &input, 1, ROOM(y), 1), FUSEC_OK, "%s", fusec_error(handle));
    cr_assert(y[rows - 1][SIDE - 1] == -3 && y[rows - 1][0] == 0);
}

Test(library, builds_a_model_whose_variants_share_weights) {
    build_layer();
    run_layer(model, 20);
    run_layer(model, 200);
    const Variants *variants = &model->shared->specialiser.variants;
    cr_assert_eq(variants->count, 1);
    // So many rows are past the usual bound. Nothing reads them, as the model is only compiled.
    int64_t rows = 5000000;
    fusec_tensor many = {"x", FUSEC_F32, 2, (int64_t[]){rows, SIDE}, &rows, SIZE_MAX};
    OK(fusec_compile(model, &many, 1));
    cr_assert_eq(variants->count, 2);
    cr_assert_eq(variants->items[0]->constants[0], variants->items[1]->constants[0]);
}

Test(library, lets_a_shared_handle_outlive_the_first) {
    build_layer();
    run_layer(model, 2);
    fusec_model *other = fusec_share(model);
    REFUSED(fusec_set(model, "threads", "2"), FUSEC_BAD_CALL, "shared");
    fusec_destroy(model);
    model = other;
    run_layer(model, 2);
    cr_assert_eq(compilations(), 1);
}

Test(library, takes_a_schema_and_a_bound_input) {
    float x[] = {1, 2}, scale[] = {10, 100}, y[2];
    OK(fusec_add_schema(model, "version: 1\ndialect: acme\nops:\n  - op: Scale\n    doc: X S.\n"
                               "    sig: (T X, T S) -> T\n    body: return X * S\n"));
    load_graph("(f32[2] x, f32[2] s) -> (y):\n  y = acme.Scale(x, s)");
    OK(fusec_bind(model, &VECTOR("s", FUSEC_F32, scale, 2)));
    scale[1] = 0;
    cr_assert_eq(fusec_input_count(model), 1);
    OK(fusec_run(model, &VECTOR(NULL, FUSEC_F32, x, 2), 1, ROOM(y), 1));
    cr_assert(y[0] == 10 && y[1] == 200);
}

static void run_backwards(void *calls, fusec_task task, void *closure, int parts) {
    ++*(int *)calls;
    while (parts--)
        task(closure, parts);
}

Test(library, uses_the_callers_parallel_for) {
    static float x[1 << 20], y[1 << 20];
    int calls = 0;
    x[12345] = 9;
    load_graph("(f32[1048576] x) -> (y):\n  y = sqrt(x)");
    OK(fusec_set(model, "engine", "cc"));
    OK(fusec_set(model, "threads", "2"));
    fusec_parallel parallel = {run_backwards, &calls};
    OK(fusec_set_parallel(model, &parallel));
    OK(fusec_run(model, &VECTOR(NULL, FUSEC_F32, x, 1 << 20), 1, ROOM(y), 1));
    cr_assert(calls == 1 && y[12345] == 3);
}
