// The values, the tensors between unmapped pages, and the comparison with the evaluator.
#define _DEFAULT_SOURCE
#include "tests/unit/support/engine_lab.h"

#include "codegen/llvm/jit.h"
#include "ir/check.h"
#include "ir/evaluator/evaluate.h"
#include "ir/expr/arithmetic.h"
#include "ir/print/print.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    GUARD = 1 << 16, // bytes; a multiple of every page size
    CASES_PER_KERNEL = 8
};

static const struct {
    const char *name;
    EntryPoint (*build)(Ctx *ctx, const Program *program, bool profile);
    bool has_generic_vectors; // so can run the vectors of any target
} engines[] = {
    {"cc", build_with_cc, true},
    {"jit", build_with_jit, false},
};

static bool is_built(int engine) {
    return engines[engine].build != build_with_jit || llvm_identity();
}

int pick(Lab *lab, int count) {
    lab->seed = lab->seed * UINT64_C(6364136223846793005) + 1;
    return (int)((lab->seed >> 33) % (uint64_t)count);
}

Scalar awkward_value(Type type, int n) {
    // clang-format off
    static const double floats[VALUES] = {
        0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 0.49999997, 3, -7.25, 127.5, -128.5, 255.9,
        32768, 65535.5, 8388607.5, 2147483520, 0x1p31, -0x1p31, 0x1p32, 0x1p63, -0x1p63, 0x1p64,
        FLT_MAX, 1e-42, 0x1.0000010000001p0, INFINITY, -INFINITY, NAN};
    static const int64_t integers[VALUES] = {
        0, 1, -1, 2, -2, 3, -3, 7, 8, 15, 16, 31, 32, 63, 64, 127, -128, 255, 256, 32767, -32768,
        65535, 16777217, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_C(1) << 32, 0x1000001000000001,
        -0x123456789abcdef, INT64_MAX, INT64_MIN, INT64_MIN + 1};
    // clang-format on
    if (type == TYPE_BOOL)
        return (Scalar){.i = n % 2};
    return fit_to_type(type,
                       is_float_type(type) ? (Scalar){.f = floats[n]} : (Scalar){.i = integers[n]});
}

int most_lanes(const Lab *lab, Type type) {
    int lanes = lab->program->target->vector_bytes / type_size(type);
    return lanes ? lanes : 1;
}

static Lab *begin_lab(const char *target) {
    Ctx *ctx = create_context();
    Lab *lab = NEW(ctx, Lab);
    *lab = (Lab){.ctx = ctx, .program = handmade_program(ctx, target), .seed = 1};
    EACH_TYPE(type) {
        const char *name = type_name(type);
        Program *program = lab->program;
        Expr *guarded = integer(ctx, GUARD / type_size(type));
        lab->inputs[type] = handmade_buffer(ctx, program, BUFFER_INPUT, name, type, guarded);
        lab->scratch[type] = handmade_buffer(ctx, program, BUFFER_OUTPUT, name, type, guarded);
        lab->results[type] =
            handmade_buffer(ctx, program, BUFFER_OUTPUT, name, type, integer(ctx, 0));
    }
    return lab;
}

Block *begin_case(Lab *lab) {
    if (!lab->call || lab->call->callee->body.count >= CASES_PER_KERNEL)
        lab->call = handmade_call(lab->ctx, lab->program, &lab->program->entry, "cases");
    return &lab->call->callee->body;
}

Buffer *passed(Lab *lab, Buffer *buffer) {
    return pass_buffer(lab->ctx, lab->call, buffer);
}

void keep(Lab *lab, Block *block, Expr *value, Expr *step, int64_t steps) {
    Ctx *ctx = lab->ctx;
    Buffer *results = lab->results[value->type];
    Case result = {value, results->count};
    PUSH(ctx, lab->cases, COPY_ARRAY(ctx, Case, &result, 1));
    Expr *offset = offset_by(ctx, scale_by(ctx, step, value->lanes), results->count);
    add_statement(ctx, block, STMT_STORE,
                  whole_vector(ctx, passed(lab, results), offset, value->lanes), value);
    results->count += steps * value->lanes;
}

Sweep begin_sweep(Lab *lab, int lanes) {
    Expr *step = new_index(lab->ctx, "i", integer(lab->ctx, PAIRS / lanes));
    return (Sweep){lab, add_loop(lab->ctx, begin_case(lab), step, false), step, lanes};
}

Expr *column(const Sweep *sweep, Type type, int number) {
    Ctx *ctx = sweep->lab->ctx;
    Expr *offset = offset_by(ctx, scale_by(ctx, sweep->step, sweep->lanes), number * PAIRS);
    return whole_vector(ctx, passed(sweep->lab, sweep->lab->inputs[type]), offset, sweep->lanes);
}

void record(const Sweep *sweep, Expr *value) {
    keep(sweep->lab, sweep->body, value, sweep->step, PAIRS / sweep->lanes);
}

Expr *uniform(const Sweep *sweep, Expr *scalar) {
    return splat(sweep->lab->ctx, scalar, sweep->lanes);
}

// Running and comparing

static size_t mapped_bytes(const Buffer *buffer) {
    size_t bytes = (size_t)buffer->count * (size_t)type_size(buffer->type);
    return (bytes + GUARD - 1) / GUARD * GUARD;
}

static void *map_between_guards(const Buffer *buffer) {
    size_t bytes = mapped_bytes(buffer);
    char *start = mmap(NULL, bytes + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(start != MAP_FAILED && mprotect(start + GUARD, bytes, PROT_READ | PROT_WRITE) == 0);
    return start + GUARD;
}

static void **make_tensors(const Lab *lab) {
    const Program *program = lab->program;
    void **tensors = NEW_ARRAY(lab->ctx, void *, program->inputs.count + program->outputs.count);
    FOR_EACH (Argument, input, program->inputs) {
        void *data = tensors[input_at] = map_between_guards(input->buffer);
        for (int i = 0; i < input->buffer->count; i++) {
            int n = i < PAIRS ? i : i < 2 * PAIRS ? i / VALUES : 7 * i + 5 * (i / VALUES);
            write_element(input->type, data, i, awkward_value(input->type, n % VALUES));
        }
    }
    FOR_EACH (Argument, output, program->outputs)
        tensors[program->inputs.count + output_at] = map_between_guards(output->buffer);
    return tensors;
}

static const char *describe_result(const Lab *lab, const Buffer *buffer, int64_t at) {
    const Case *found = NULL;
    FOR_EACH (Case, candidate, lab->cases)
        if (lab->results[candidate->value->type] == buffer && candidate->first <= at)
            found = candidate;
    if (!found)
        return "what was stored";
    return format_string(lab->ctx, "element %d of %s, with %d lanes", (int)(at - found->first),
                         describe_expr(lab->ctx, found->value), found->value->lanes);
}

static void compare_output(const Lab *lab, const char *engine, const Buffer *buffer,
                           const char *actual, const char *expected) {
    size_t size = (size_t)type_size(buffer->type);
    bool is_float = is_float_type(buffer->type);
    for (int64_t i = 0; i < buffer->count; i++) {
        if (memcmp(actual + size * (size_t)i, expected + size * (size_t)i, size) == 0)
            continue;
        Scalar got = read_element(buffer->type, actual, i);
        Scalar wanted = read_element(buffer->type, expected, i);
        if (!is_float || !isnan(got.f) || !isnan(wanted.f))
            cr_assert_fail("%s for %s: %s is %a, not %a, as %s", engine, lab->program->target->name,
                           describe_result(lab, buffer, i), is_float ? got.f : (double)got.i,
                           is_float ? wanted.f : (double)wanted.i, type_name(buffer->type));
    }
}

static void run_backwards(void *self, fusec_task task, void *closure, int parts) {
    (void)self;
    while (parts--)
        task(closure, parts);
}

// `size` is the first dimension, if the program has one.
static void compare_engine(Lab *lab, const char *engine, EntryPoint entry, int64_t size) {
    Ctx *ctx = lab->ctx;
    const Program *program = lab->program;
    const void **constants = NEW_ARRAY(ctx, const void *, program->constants.count);
    FOR_EACH (Buffer, buffer, program->constants)
        constants[buffer_at] = buffer->data;
    int64_t expected_dims[2] = {size, -1}, dims[2] = {size, -1};
    void **expected = make_tensors(lab), **actual = make_tensors(lab);
    size_t room = (size_t)program->workspace_bytes;
    int status = evaluate_program(program, &(Invocation){.workspace = allocate_data(ctx, room),
                                                         .tensors = expected,
                                                         .dims = expected_dims});

    const fusec_parallel backwards = {run_backwards, NULL};
    Invocation invocation = {.workspace = allocate_data(ctx, room),
                             .constants = constants,
                             .tensors = actual,
                             .dims = dims,
                             .parallel = size % 2 ? &backwards : NULL};
    cr_assert_eq(entry(&invocation), status, "%s gave another status", engine);
    cr_assert(status != 0 || dims[1] == expected_dims[1], "%s gave another dimension", engine);
    FOR_EACH (Argument, output, program->outputs) {
        int at = program->inputs.count + output_at;
        compare_output(lab, engine, output->buffer, actual[at], expected[at]);
    }
}

typedef struct {
    void (*fill)(Lab *lab);
    Lab *lab;
    bool is_generic;
} Trial;

static void run_trial(Ctx *ctx, void *argument) {
    const Trial *trial = argument;
    const Program *program = trial->lab->program;
    trial->fill(trial->lab);
    check_program(ctx, program, "the test");
    for (int i = 0; i < COUNT(engines); i++) {
        if (!is_built(i) || (trial->is_generic && !engines[i].has_generic_vectors))
            continue;
        EntryPoint entry = engines[i].build(ctx, program, false);
        int64_t largest = program->dims.count ? program->dims.items[0]->range.hi : 0;
        for (int64_t size = 0; size <= largest; size++)
            compare_engine(trial->lab, engines[i].name, entry, size);
    }
}

void try_on(const char *target, bool is_generic, void (*fill)(Lab *lab)) {
    Trial trial = {fill, begin_lab(target), is_generic || !host_supports(find_target(target))};
    Ctx *ctx = trial.lab->ctx;
    const char *flags = getenv("CFLAGS");
    setenv("CFLAGS",
           format_string(ctx, "-Wall -Wextra -Werror %s %s %s", flags ? flags : "",
                         trial.is_generic ? "-DFUSEC_GENERIC_VECTORS" : "",
                         strcmp(target, "portable") == 0 ? "-std=c99 -pedantic" : ""),
           1);
    cr_assert(protect(ctx, run_trial, &trial), "%s", ctx->message);
    destroy_context(ctx);
}

static void compile_trial(Ctx *ctx, void *argument) {
    const Trial *trial = argument;
    trial->fill(trial->lab);
    if (llvm_identity())
        compile_with_llvm(ctx, trial->lab->program, false);
    build_with_cc(ctx, trial->lab->program, false);
}

void compile_for(const char *target, void (*fill)(Lab *lab)) {
    Trial trial = {fill, begin_lab(target), false};
    Ctx *ctx = trial.lab->ctx;
    // With the flag undone, the engine compiles first and only then asks the processor.
    const char *undo = find_target(target)->architecture == native_target()->architecture
                           ? "-UFUSEC_GENERIC_VECTORS"
                           : "";
    setenv("CFLAGS", format_string(ctx, "-Wall -Wextra -Werror -DFUSEC_GENERIC_VECTORS %s", undo),
           1);
    cr_assert(protect(ctx, compile_trial, &trial) || strstr(ctx->message, "processor lacks"), "%s",
              ctx->message);
    destroy_context(ctx);
}

static void note_mark(void *observer, int call) {
    print(observer, "%d ", call);
}

typedef struct {
    const Program *program;
    const char *marks;
} Profile;

static void run_profiled(Ctx *ctx, void *argument) {
    const Profile *profile = argument;
    for (int i = 0; i < COUNT(engines); i++) {
        if (!is_built(i))
            continue;
        Text marks = {.ctx = ctx};
        Invocation invocation = {.mark = note_mark, .observer = &marks};
        cr_assert_eq(engines[i].build(ctx, profile->program, true)(&invocation), 0);
        cr_assert_str_eq(text_string(&marks), profile->marks, "%s", engines[i].name);
    }
}

void expect_marks(Ctx *ctx, const Program *program, const char *marks) {
    Profile profile = {program, marks};
    cr_assert(protect(ctx, run_profiled, &profile), "%s", ctx->message);
}
