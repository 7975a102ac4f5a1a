/* Calls every function of fusec.h, in a copy of this folder. */
#include <fusec.h>
#include <fusec_pool.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == FUSEC_OK)

static fusec_model *model;

static void expect(int holds, const char *condition, int line) {
    if (holds)
        return;
    fprintf(stderr, "line %d: %s\n%s\n", line, condition, fusec_error(model));
    exit(1);
}

static void one_by_one(void *self, fusec_task task, void *closure, int parts) {
    (void)self;
    while (parts--)
        task(closure, parts);
}

static void name_types(void) {
    const char *names[] = {
        "bool",   "i8",  "i16", "i32",  "i64",      "u8",         "u16",    "u32",        "u64",
        "f32",    "f64", "f16", "bf16", "f8e4m3fn", "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz", "f8e8m0",
        "f4e2m1", "i4",  "u4",  "i2",   "u2",       "c64",        "c128"};
    for (int type = FUSEC_BOOL; type <= FUSEC_C128; type++)
        EXPECT(strcmp(fusec_type_name((fusec_type)type), names[type - 1]) == 0);
    EXPECT(!fusec_type_name(FUSEC_UNKNOWN) && *fusec_version());
}

static void load_and_run(void) {
    model = fusec_create();
    EXPECT(fusec_set(model, "no such option", "1") == FUSEC_BAD_CALL && *fusec_error(model));
    EXPECT(fusec_load_file(model, "no such file") == FUSEC_FAILED);
    OK(fusec_set(model, "schema", "ops.yaml"));
    OK(fusec_set(model, "dim", "n=1..2"));
    OK(fusec_set(model, "threads", "2"));
    OK(fusec_load_file(model, "scale.fuse"));
    EXPECT(strcmp(fusec_file(model, 0), "scale.fuse") == 0 && !fusec_file(model, 1));
    EXPECT(fusec_input_count(model) == 2 && fusec_output_count(model) == 3);
    const fusec_port *port = fusec_input(model, 0);
    EXPECT(strcmp(port->name, "x") == 0 && port->type == FUSEC_F32 && port->rank == 2);
    EXPECT(port->shape[0] == -1 && port->shape[1] == 4 && strcmp(port->dim_names[0], "n") == 0);
    EXPECT(!port->is_sequence && !port->is_optional && !fusec_input(model, 2));
    OK(fusec_compile(model, NULL, 0));
    EXPECT(fusec_output(model, 0)->bytes == 32);

    fusec_model *first = model;
    model = fusec_share(first);
    fusec_destroy(first);
    const fusec_parallel own = {one_by_one, NULL};
    OK(fusec_set_parallel(model, &own));
    float x[] = {2, 1, -1, 0}, y[4], chosen[4], positives[8];
    int32_t row = 0;
    const fusec_tensor inputs[] = {{"row", FUSEC_I32, 1, (int64_t[]){1}, &row, sizeof row},
                                   {"x", FUSEC_F32, 2, (int64_t[]){1, 4}, x, sizeof x}};
    const fusec_buffer outputs[] = {
        {y, sizeof y}, {chosen, sizeof chosen}, {positives, sizeof positives}};
    OK(fusec_compile(model, inputs, 2));
    EXPECT(fusec_output(model, 0)->bytes == sizeof y && fusec_output(model, 2)->shape[0] == -1);
    OK(fusec_run(model, inputs, 2, outputs, 3));
    EXPECT(y[0] == 1 && y[1] == -2 && y[2] == -3 && y[3] == 0 && chosen[2] == -1);
    EXPECT(fusec_output(model, 2)->shape[0] == 2 && positives[0] == 2 && positives[1] == 1);
    row = 1;
    EXPECT(fusec_run(model, inputs, 2, outputs, 3) == FUSEC_BAD_DATA);

    const char *text;
    OK(fusec_emit_c(model, "out/scale", &text));
    EXPECT(*text && remove("out/scale.c") == 0 && remove("out/scale.h") == 0);
    OK(fusec_describe_op(model, "acme.Pick", &text));
    EXPECT(strstr(text, "Rows by their numbers.") != NULL);
    OK(fusec_dump(model, "graph", "text", NULL, &text));
    first = fusec_create();
    OK(fusec_set(first, "schema", "ops.yaml"));
    OK(fusec_load_bytes(first, text, strlen(text)));
    EXPECT(fusec_output_count(first) == 3);
    fusec_destroy(first);
    fusec_destroy(model);
}

static void build_and_run(void) {
    model = fusec_create();
    OK(fusec_add_schema(model, "version: 1\ndialect: mine\nops:\n- op: Mix\n"
                               "  sig: (T X, T Y, T Z; int i, float f, str s, ints is, floats fs,"
                               " strs ss, T t) -> T\n"
                               "  body: return X * Y + Z + i + f + len(s) + is[1] + fs[1] +"
                               " len(ss[1]) + t\n"));
    const int64_t one = 1;
    const fusec_tensor t = {NULL, FUSEC_F32, 1, &one, (float[]){100}, 4};
    const fusec_attribute attributes[] = {
        {"i", FUSEC_ATTRIBUTE_INT, (int64_t[]){1}, 1},
        {"f", FUSEC_ATTRIBUTE_FLOAT, (double[]){0.5}, 1},
        {"s", FUSEC_ATTRIBUTE_STRING, (const char *[]){"ab"}, 1},
        {"is", FUSEC_ATTRIBUTE_INTS, (int64_t[]){0, 4}, 2},
        {"fs", FUSEC_ATTRIBUTE_FLOATS, (double[]){0, 0.25}, 2},
        {"ss", FUSEC_ATTRIBUTE_STRINGS, (const char *[]){"", "12345678"}, 2},
        {"t", FUSEC_ATTRIBUTE_TENSOR, &t, 1}};
    OK(fusec_add_input(model, "x", FUSEC_F32, 1, (int64_t[]){-1}, (const char *[]){"n"}));
    OK(fusec_add_input(model, "y", FUSEC_F32, 1, &one, NULL));
    OK(fusec_add_constant(model, &(fusec_tensor){"z", FUSEC_F32, 1, &one, (float[]){16}, 4}));
    OK(fusec_add_node(model, &(fusec_node){"mine.Mix", 0, (const char *[]){"x", "y", "z"}, 3,
                                           (const char *[]){"mix"}, 1, attributes, 7}));
    OK(fusec_add_output(model, "mix"));
    OK(fusec_bind(model, &(fusec_tensor){"y", FUSEC_F32, 1, &one, (float[]){1000}, 4}));
    float x[] = {1, 2}, mix[2];
    OK(fusec_run(model, &(fusec_tensor){NULL, FUSEC_F32, 1, (int64_t[]){2}, x, sizeof x}, 1,
                 &(fusec_buffer){mix, sizeof mix}, 1));
    EXPECT(mix[0] == 1131.75F && mix[1] == 2131.75F);
    fusec_destroy(model);
}

int main(void) {
    name_types();
    load_and_run();
    build_and_run();
    return 0;
}
