// What is particular to the JIT: object files, the listing, and many compilations at once or in a
// row. test_engines.c compares its arithmetic with that of the other engines.
#include "codegen/llvm/jit.h"
#include "ir/check.h"
#include "tests/unit/support/handmade.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <string.h>

enum { SIZE = 37, THREADS = 8 };

static Buffer *new_buffer(Ctx *ctx, BufferKind kind, int index) {
    Buffer buffer = {kind, TYPE_F32, index, SIZE, .is_written = index == 1};
    return COPY_ARRAY(ctx, Buffer, &buffer, 1);
}

static Argument *new_argument(Ctx *ctx, BufferKind kind) {
    Argument argument = {"x", TYPE_F32, .buffer = new_buffer(ctx, kind, 0)};
    return COPY_ARRAY(ctx, Argument, &argument, 1);
}

// y = pow(x, 2) + 1, in whole vectors and a tail.
static Function *new_kernel(Ctx *ctx, int lanes) {
    Function *kernel = NEW(ctx, Function);
    kernel->name = "square";
    kernel->parts = 1;
    for (int n = 0; n < 2; n++)
        PUSH(ctx, kernel->buffers, new_buffer(ctx, BUFFER_PARAMETER, n));
    Expr *index = new_index(ctx, "i", integer(ctx, (SIZE + lanes - 1) / lanes));
    Expr *first = scale_by(ctx, index, lanes);
    Expr *count =
        binary(ctx, OP_MIN, subtract(ctx, integer(ctx, SIZE), first), integer(ctx, lanes));
    Expr *operands[] = {read_lanes(ctx, kernel->buffers.items[0], first, 1, count, lanes),
                        splat(ctx, number(ctx, TYPE_F32, 2), lanes)};
    Expr *value = add(ctx, call_libm(ctx, find_libm_function("pow"), operands),
                      splat(ctx, number(ctx, TYPE_F32, 1), lanes));
    add_statement(ctx, add_loop(ctx, &kernel->body, index, true), STMT_STORE,
                  read_lanes(ctx, kernel->buffers.items[1], first, 1, count, lanes), value);
    return kernel;
}

static Program *new_program(Ctx *ctx, const char *target) {
    Program *program = NEW(ctx, Program);
    program->target = find_target(target);
    int bytes = program->target->vector_bytes;
    PUSH(ctx, program->inputs, new_argument(ctx, BUFFER_INPUT));
    PUSH(ctx, program->outputs, new_argument(ctx, BUFFER_OUTPUT));
    PUSH(ctx, program->kernels, new_kernel(ctx, bytes ? bytes / 4 : 1));
    Buffer *buffers[] = {program->inputs.items[0]->buffer, program->outputs.items[0]->buffer};
    Stmt *call = add_statement(ctx, &program->entry, STMT_CALL, NULL, NULL);
    call->callee = program->kernels.items[0];
    call->buffers = COPY_ARRAY(ctx, Buffer *, buffers, 2);
    check_program(ctx, program, "the test");
    return program;
}

static void check_entry(Ctx *ctx, EntryPoint entry) {
    float x[SIZE], y[SIZE];
    for (int i = 0; i < SIZE; i++)
        x[i] = (float)i;
    if (entry(&(Invocation){.tensors = (void *[]){x, y}}) != 0)
        fail(ctx, "the run failed");
    for (int i = 0; i < SIZE; i++)
        if (y[i] != (float)(i * i + 1))
            fail(ctx, "element %d is %g", i, y[i]);
}

static void build_and_run(Ctx *ctx, void *unused) {
    (void)unused;
    check_entry(ctx, build_with_jit(ctx, new_program(ctx, "native"), false));
}

// `cause` is a part of the message that the work must fail with, or NULL if it must succeed.
static void expect(void (*work)(Ctx *, void *), void *argument, const char *cause) {
    Ctx *ctx = create_context();
    bool succeeded = protect(ctx, work, argument);
    cr_expect(cause ? !succeeded && strstr(ctx->message, cause) : succeeded, "%s", ctx->message);
    destroy_context(ctx);
}

#ifdef FUSEC_HAVE_LLVM

static void compile_object(Ctx *ctx, void *object) {
    *(Bytes *)object = compile_with_llvm(ctx, new_program(ctx, "native"), false);
}

static void load_and_run(Ctx *ctx, void *object) {
    check_entry(ctx, load_llvm_object(ctx, *(Bytes *)object));
}

Test(jit, objects_are_repeatable_and_load_without_their_program) {
    Ctx *ctx = create_context();
    Bytes first, second;
    cr_assert(protect(ctx, compile_object, &first), "%s", ctx->message);
    cr_assert(protect(ctx, compile_object, &second), "%s", ctx->message);
    cr_assert_eq(first.size, second.size);
    cr_assert_arr_eq(first.data, second.data, first.size);
    expect(load_and_run, &first, NULL);
    destroy_context(ctx);
}

Test(jit, refuses_bytes_that_are_no_object) {
    expect(load_and_run, &(Bytes){(const uint8_t *)"not an object", 13}, "cannot load its code");
}

static void list_every_target(Ctx *ctx, void *unused) {
    (void)unused;
    const char *const cases[][2] = {{"avx512", "<16 x float>"},
                                    {"avx2", "<8 x float>"},
                                    {"neon", "<4 x float>"},
                                    {"portable", "load float"}};
    for (int n = 0; n < COUNT(cases); n++) {
        Text text = {.ctx = ctx};
        Program *program = new_program(ctx, cases[n][0]);
        print_llvm_module(&text, program);
        cr_expect(strstr(text.chars, "@kernel.square") && strstr(text.chars, cases[n][1]));
        cr_expect_gt(compile_with_llvm(ctx, program, false).size, 0);
    }
}

Test(jit, compiles_every_target_on_any_host) {
    expect(list_every_target, NULL, NULL);
}

// Returns NULL if all went well.
static void *build_repeatedly(void *failure) {
    bool succeeded = true;
    for (int round = 0; succeeded && round < 4; round++) {
        Ctx *ctx = create_context();
        succeeded = protect(ctx, build_and_run, NULL);
        destroy_context(ctx);
    }
    return succeeded ? NULL : failure;
}

Test(jit, compiles_on_many_threads_at_once) {
    pthread_t threads[THREADS];
    for (int n = 0; n < THREADS; n++)
        cr_assert_eq(pthread_create(&threads[n], NULL, build_repeatedly, threads), 0);
    for (int n = 0; n < THREADS; n++) {
        void *failure;
        pthread_join(threads[n], &failure);
        cr_expect_null(failure);
    }
}

#else

Test(jit, says_why_it_is_missing) {
    cr_expect_null(llvm_identity());
    expect(build_and_run, NULL, "built without LLVM");
}

#endif
