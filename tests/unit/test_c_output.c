// The files that `fusec compile` writes, used as a user would: built by $CC, and run.
#include "codegen/c/output.h"
#include "tests/unit/support/handmade.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define BUILD "${CC:-cc} -O2 -Wall -Wextra -Werror $CFLAGS "

static Ctx *ctx;
static char folder[] = "/tmp/fusec-test-XXXXXX";

static const float scales[] = {0.1F, -3, 1e-42F, INFINITY}, inputs[] = {1, 2, 3, 4};

static int shell(const char *command) {
    int status = system(format_string(ctx, "(%s) > log 2>&1", command));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void enter_folder(void) {
    ctx = create_context();
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void remove_folder(void) {
    cr_assert_eq(system(format_string(ctx, "rm -r %s", folder)), 0);
    destroy_context(ctx);
}

TestSuite(c_output, .init = enter_folder, .fini = remove_folder);

static void save(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static const char *contents(const char *path) {
    enum { ROOM = 1 << 16 };
    char *text = allocate(ctx, ROOM, 1);
    FILE *file = fopen(path, "rb");
    cr_assert(file && fread(text, 1, ROOM, file) < ROOM && fclose(file) == 0, "%s", path);
    return text;
}

static void must_run(const char *command) {
    int status = shell(command);
    cr_assert_eq(status, 0, "%s\n%s", command, contents("log"));
}

static void must_fail(const char *command, int status, const char *message) {
    cr_assert_eq(shell(command), status, "%s", command);
    cr_assert(strstr(contents("log"), message), "%s", contents("log"));
}

// y[i] = x[i] * factors[i] for i below a run-time n, in two parts; n = 2 is refused.
static Program *scaling(const char *target, const float *factors, const char *text) {
    Program *program = handmade_program(ctx, target);
    Expr *n = new_symbol(ctx, "n", (Range){1, 4}), *four = integer(ctx, 4);
    program->name = text;
    PUSH(ctx, program->dims, n);
    program->given_dims = 1;
    Buffer *x = handmade_buffer(ctx, program, BUFFER_INPUT, text, TYPE_F32, n);
    Buffer *y = handmade_buffer(ctx, program, BUFFER_OUTPUT, text, TYPE_F32, n);
    handmade_buffer(ctx, program, BUFFER_CONSTANT, "unused", TYPE_F32, four)->data = inputs;
    Buffer *weights = handmade_buffer(ctx, program, BUFFER_CONSTANT, text, TYPE_F32, four);
    weights->data = factors;

    handmade_check(ctx, program, &program->entry, binary(ctx, OP_NE, n, integer(ctx, 2)), text);
    Stmt *call = handmade_call(ctx, program, &program->entry, text);
    Function *kernel = call->callee;
    kernel->parts = 2;
    kernel->part = new_symbol(ctx, "part", (Range){0, 1});
    Expr *half = new_index(ctx, text, integer(ctx, 2));
    Expr *i = add(ctx, scale_by(ctx, kernel->part, 2), half);
    Stmt *inside = add_statement(ctx, add_loop(ctx, &kernel->body, half, false), STMT_IF, NULL,
                                 less(ctx, i, pass_scalar(ctx, call, n)));
    Expr *value = whole_vector(ctx, pass_buffer(ctx, call, x), i, 1);
    value = multiply(ctx, value, whole_vector(ctx, pass_buffer(ctx, call, weights), i, 1));
    add_statement(ctx, &inside->body, STMT_STORE,
                  whole_vector(ctx, pass_buffer(ctx, call, y), i, 1), value);
    return program;
}

typedef struct {
    const Program *program;
    COptions options;
} Job;

static void write_job(Ctx *context, void *argument) {
    const Job *job = argument;
    PendingFiles *pending = NEW(context, PendingFiles);
    write_c_files(context, pending, job->program, &job->options);
    commit_files(context, pending);
}

static void emit(const Program *program, const char *path, WeightStorage weights, bool with_main) {
    Job job = {program, {path, weights, with_main, program->name}};
    cr_assert(protect(ctx, write_job, &job), "%s", ctx->message);
}

static void check_scaling(const char *command) {
    float expected[4];
    for (int i = 0; i < 4; i++)
        expected[i] = inputs[i] * scales[i];
    save("x.bin", inputs, sizeof inputs);
    save("expected.bin", expected, sizeof expected);
    must_run(format_string(ctx, "%s x.bin y.bin n=4 && cmp y.bin expected.bin", command));
}

Test(c_output, every_storage_of_weights_gives_the_same_answer) {
    for (WeightStorage weights = WEIGHTS_SOURCE; weights <= WEIGHTS_FILE; weights++) {
        emit(scaling("native", scales, "x"), "some where/3d-model", weights, true);
        must_run(BUILD "'some where/3d-model.c' -o 'some where/run' -lm");
        check_scaling("'some where/run'");
    }
}

Test(c_output, portable_code_is_iso_c99) {
    emit(scaling("portable", scales, "x"), "model", WEIGHTS_DEFAULT, true);
    must_run(BUILD "-std=c99 -pedantic model.c -o run -lm");
    check_scaling("./run");
    // As a compiler that is not GNU's sees it, less the system's headers.
    must_run("grep -v '^#include' model.c | ${CC:-cc} -E -undef -x c - > plain.c");
    cr_assert(strstr(contents("plain.c"), "model_run"));
    cr_assert_null(strstr(contents("plain.c"), "__attribute__"));
    cr_assert_null(strstr(contents("plain.c"), "__builtin"));
}

Test(c_output, threads_bring_their_pool) {
    Program *program = scaling("native", scales, "x");
    program->threads = 2;
    emit(program, "out/model", WEIGHTS_DEFAULT, true);
    must_run(BUILD "out/model.c out/fusec_pool.c -o run -lm -pthread");
    check_scaling("./run");
}

Test(c_output, another_models_weights_are_refused) {
    emit(scaling("native", scales, "x"), "model", WEIGHTS_FILE, true);
    emit(scaling("native", inputs, "x"), "other", WEIGHTS_FILE, false);
    must_run(BUILD "model.c -o run -lm");
    check_scaling("./run");
    must_fail("./run x.bin y.bin n=4 --weights other.weights", 1, "the weights are not those");
    must_fail("./run x.bin y.bin n=4 --weights x.bin", 1, "too short");

    emit(scaling("native", scales, "x"), "model", WEIGHTS_INCBIN, false);
    must_fail("cp x.bin model.c.bin && " BUILD "-c model.c", 1, ".org");
}

Test(c_output, main_reads_npy_and_names_what_is_wrong) {
    emit(scaling("native", scales, "x"), "model", WEIGHTS_DEFAULT, true);
    must_run(BUILD "model.c -o run -lm");
    check_scaling("./run");
    must_run("./run x.bin y.npy n=4 && ./run y.npy z.bin n=4 && ./run y.bin w.bin n=4");
    must_run("cmp z.bin w.bin && test $(wc -c < y.npy) = 144");
    must_fail("./run y.npy z.bin n=3", 1, "'shape': (3,)");
    must_fail("./run x.bin z.bin n=3", 1, "x.bin: too long for x, which has 12 bytes");
    must_fail("./run x.bin z.bin n=5", 1, "from 1 to 4");
    must_fail("./run missing z.bin n=4", 1, "missing: ");
    must_fail("./run x.bin z.bin", 2, "n=<1..4>");
}

Test(c_output, text_from_the_model_stays_text) {
    const char *text = "*/ /* ?\?/\n#error \"%s\" \\\n\xe2\x80\xae\xff ?\?) *\\";
    emit(scaling("native", scales, text), "model", WEIGHTS_DEFAULT, true);
    must_run(BUILD "-std=c99 model.c -o run -lm");
    check_scaling("./run");
    save("x.bin", inputs, 2 * sizeof(float));
    must_fail("./run x.bin y.bin n=2", 1, text);
}

Test(c_output, any_name_suits_c_and_cpp) {
    static const char *const names[] = {
        "int",   "class",   "NAN",     "errno",  "linux",     "size_t",    "exp",     "",
        "7",     "a.b",     "a_b",     "a_b_1",  "__x",       "workspace", "dims",    "I",
        "f32x8", "min_i64", "weights", "memcmp", "model_run", "kernel_0",  "int64_t", "part"};
    Program *program = scaling("native", scales, "a/b");
    for (int i = 0; i < COUNT(names); i++)
        handmade_buffer(ctx, program, BUFFER_INPUT, names[i], TYPE_U8, integer(ctx, 1));
    emit(program, "model", WEIGHTS_FILE, true);
    must_run(BUILD "-c model.c");
    must_run("printf '#include <complex.h>\\n#include <errno.h>\\n#include <math.h>\\n"
             "#include \"model.h\"\\n' > user.c && " BUILD "-c user.c");
    cr_assert_null(strstr(contents("model.h"), "*class,"));
}

Test(c_output, two_models_link_into_one_program) {
    emit(scaling("native", scales, "x"), "first", WEIGHTS_INCBIN, false);
    emit(scaling("native", inputs, "x"), "second", WEIGHTS_INCBIN, false);
    const char *user =
        "#include \"first.h\"\n#include \"second.h\"\n"
        "int main(void) {\n"
        "    float x = 10, a, b;\n"
        "    return !first_supported() || first_run(0, &(first_dims){1}, &x, &a) ||\n"
        "           second_run(0, &(second_dims){1}, &x, &b) || a != 1 || b != 10;\n"
        "}\n";
    save("user.c", user, strlen(user));
    must_run(BUILD "user.c first.c second.c -o run -lm && ./run");
}

Test(c_output, a_name_that_cannot_be_included_is_refused) {
    Job job = {scaling("native", scales, "x"), {.path = "a\"b"}};
    cr_assert_not(protect(ctx, write_job, &job));
    cr_assert(strstr(ctx->message, "quote"), "%s", ctx->message);
}
