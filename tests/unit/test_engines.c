// Every native engine must give the evaluator's bits, NaN payloads aside: for each operation, type
// and number of lanes on awkward values, for memory beside unmapped pages, and for control flow.
//
// $CC and $CFLAGS reach the cc engine, so the same tests serve for Clang and for sanitizers.
#define _DEFAULT_SOURCE
#include "codegen/llvm.h"
#include "ir/arithmetic.h"
#include "ir/check.h"
#include "ir/evaluate.h"
#include "ir/print.h"
#include "tests/unit/support/handmade.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const struct {
    const char *name;
    EntryPoint (*build)(Ctx *ctx, const Program *program, bool profile);
    bool has_generic_vectors; // so can run the vectors of any target
} engines[] = {
    {"cc", build_with_cc, true},
    {"jit", build_with_llvm, false},
};

static bool is_built(int engine) {
    return engines[engine].build != build_with_llvm || llvm_identity();
}

enum {
    VALUES = 32,             // awkward ones, of each type
    PAIRS = VALUES * VALUES, // results of each case
    GUARD = 1 << 16,         // bytes; a multiple of every page size
    CASES_PER_KERNEL = 8,
    RANDOM_CASES = 150
};

// Results from `first` on, in the output of their type.
typedef struct {
    Expr *value;
    int64_t first;
} Case;

// A program under construction. For each type it has an input of three columns, in which the first
// two hold all pairs of the awkward values; an output for results; and one to store to freely.
typedef struct {
    Ctx *ctx;
    Program *program;
    Buffer *inputs[TYPE_COUNT], *results[TYPE_COUNT], *scratch[TYPE_COUNT];
    LIST(Case *) cases;
    Stmt *call; // of the kernel being filled
    uint64_t seed;
} Lab;

#define EACH_TYPE(type) for (Type type = TYPE_BOOL; type <= TYPE_F64; type++)

static int pick(Lab *lab, int count) {
    lab->seed = lab->seed * UINT64_C(6364136223846793005) + 1;
    return (int)((lab->seed >> 33) % (uint64_t)count);
}

static Scalar awkward_value(Type type, int n) {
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

static int most_lanes(const Lab *lab, Type type) {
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

static Block *begin_case(Lab *lab) {
    if (!lab->call || lab->call->callee->body.count >= CASES_PER_KERNEL)
        lab->call = handmade_call(lab->ctx, lab->program, &lab->program->entry, "cases");
    return &lab->call->callee->body;
}

static Buffer *passed(Lab *lab, Buffer *buffer) {
    return pass_buffer(lab->ctx, lab->call, buffer);
}

// Stores `value` as result number `step` of `steps`.
static void keep(Lab *lab, Block *block, Expr *value, Expr *step, int64_t steps) {
    Ctx *ctx = lab->ctx;
    Buffer *results = lab->results[value->type];
    Case result = {value, results->count};
    PUSH(ctx, lab->cases, COPY_ARRAY(ctx, Case, &result, 1));
    Expr *offset = offset_by(ctx, scale_by(ctx, step, value->lanes), results->count);
    add_statement(ctx, block, STMT_STORE,
                  whole_vector(ctx, passed(lab, results), offset, value->lanes), value);
    results->count += steps * value->lanes;
}

// A loop over all the pairs, `lanes` at a time.
typedef struct {
    Lab *lab;
    Block *body;
    Expr *step;
    int lanes;
} Sweep;

static Sweep begin_sweep(Lab *lab, int lanes) {
    Expr *step = new_index(lab->ctx, "i", integer(lab->ctx, PAIRS / lanes));
    return (Sweep){lab, add_loop(lab->ctx, begin_case(lab), step, false), step, lanes};
}

static Expr *column(const Sweep *sweep, Type type, int number) {
    Ctx *ctx = sweep->lab->ctx;
    Expr *offset = offset_by(ctx, scale_by(ctx, sweep->step, sweep->lanes), number * PAIRS);
    return whole_vector(ctx, passed(sweep->lab, sweep->lab->inputs[type]), offset, sweep->lanes);
}

static void record(const Sweep *sweep, Expr *value) {
    keep(sweep->lab, sweep->body, value, sweep->step, PAIRS / sweep->lanes);
}

static Expr *uniform(const Sweep *sweep, Expr *scalar) {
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
    int status = evaluate_program(program, allocate_data(ctx, room), expected, expected_dims);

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

// A target that this processor lacks is run through generic vectors.
static void try_on(const char *target, bool is_generic, void (*fill)(Lab *lab)) {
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

#define ON_EVERY_TARGET(suite)                                                                     \
    Test(suite, portable) {                                                                        \
        try_on("portable", false, fill_##suite);                                                   \
    }                                                                                              \
    Test(suite, neon) {                                                                            \
        try_on("neon", false, fill_##suite);                                                       \
    }                                                                                              \
    Test(suite, avx2) {                                                                            \
        try_on("avx2", false, fill_##suite);                                                       \
    }                                                                                              \
    Test(suite, avx512) {                                                                          \
        try_on("avx512", false, fill_##suite);                                                     \
    }

// Operations

static bool accepts(const Lab *lab, Op op, Type type) {
    if (op == OP_FMA && !lab->program->target->has_fma)
        return false;
    if (op >= OP_FMA)
        return is_float_type(type);
    if (op == OP_FLOORDIV || op == OP_MOD || op == OP_SHL || op == OP_SHR)
        return is_integer_type(type);
    if (op >= OP_AND && op <= OP_NOT)
        return !is_float_type(type);
    return type != TYPE_BOOL || op >= OP_EQ || op == OP_MIN || op == OP_MAX;
}

static Expr *apply(Ctx *ctx, Op op, Expr *a, Expr *b, Expr *c) {
    if (op == OP_SELECT)
        return choose(ctx, less(ctx, a, b), b, c);
    if (op == OP_FMA)
        return multiply_add(ctx, a, b, c);
    if (op == OP_LIBM)
        return call_libm(ctx, find_libm_function("pow"), (Expr *[]){a, b});
    bool is_unary = op == OP_NEG || op == OP_ABS || op == OP_NOT || op >= OP_SQRT;
    return is_unary ? unary(ctx, op, a) : binary(ctx, op, a, b);
}

// To save time: always a full vector, and a quarter of the narrower ones.
static bool wants_lanes(Lab *lab, Type widest, int lanes) {
    return lanes == most_lanes(lab, widest) || (lanes < most_lanes(lab, widest) && !pick(lab, 4));
}

static void add_conversions(Lab *lab, Type from, int lanes) {
    EACH_TYPE(to) {
        if (to == from || !wants_lanes(lab, type_size(to) > type_size(from) ? to : from, lanes))
            continue;
        Sweep sweep = begin_sweep(lab, lanes);
        record(&sweep, cast(lab->ctx, to, column(&sweep, from, 0)));
        if (type_size(to) == type_size(from) && to != TYPE_BOOL && from != TYPE_BOOL)
            record(&sweep, bitcast(lab->ctx, to, column(&sweep, from, 0)));
    }
}

static void add_lane_moves(Lab *lab, Type type, int lanes) {
    Ctx *ctx = lab->ctx;
    Sweep sweep = begin_sweep(lab, lanes);
    Expr *a = column(&sweep, type, 0), *vector = new_local(ctx, "vector", a);
    add_statement(ctx, sweep.body, STMT_ASSIGN, vector, a);
    record(&sweep, take_lanes(ctx, vector, lanes / 2, lanes / 2));
    record(&sweep, uniform(&sweep, take_lanes(ctx, vector, lanes - 1, 1)));
    if (is_integer_type(type))
        record(&sweep, add(ctx, vector, iota(ctx, type, lanes)));
}

static void fill_operations(Lab *lab) {
    EACH_TYPE(type) {
        for (int lanes = 1; lanes <= most_lanes(lab, type); lanes *= 2) {
            for (Op op = OP_ADD; op <= OP_LIBM; op++) {
                if (op == OP_CAST || op == OP_BITCAST || !accepts(lab, op, type) ||
                    !wants_lanes(lab, type, lanes))
                    continue;
                Sweep sweep = begin_sweep(lab, lanes);
                record(&sweep, apply(lab->ctx, op, column(&sweep, type, 0), column(&sweep, type, 1),
                                     column(&sweep, type, 2)));
            }
            add_conversions(lab, type, lanes);
            if (lanes > 1)
                add_lane_moves(lab, type, lanes);
        }
    }
}

ON_EVERY_TARGET(operations)

// Nested operations, whose constants and narrow ranges let a back end use plain operators

static Type random_type(Lab *lab, int lanes) {
    Type type = TYPE_BOOL + pick(lab, TYPE_F64 - TYPE_BOOL + 1);
    return lanes <= most_lanes(lab, type) ? type : random_type(lab, lanes);
}

static Expr *random_expr(const Sweep *sweep, Type type, int depth) {
    Lab *lab = sweep->lab;
    Ctx *ctx = lab->ctx;
    int kind = pick(lab, depth ? 12 : 2);
    if (kind == 0)
        return uniform(sweep, constant(ctx, type, awkward_value(type, pick(lab, VALUES))));
    if (kind == 1)
        return column(sweep, type, pick(lab, 3));
    if (kind <= 3)
        return cast(ctx, type, random_expr(sweep, random_type(lab, sweep->lanes), depth - 1));
    Op op = OP_ADD + pick(lab, OP_LIBM - OP_ADD + 1);
    if (op == OP_CAST || op == OP_BITCAST || !accepts(lab, op, type))
        return random_expr(sweep, type, depth);
    Expr *a = random_expr(sweep, type, depth - 1), *b = random_expr(sweep, type, depth - 1);
    Expr *c = random_expr(sweep, type, depth - 1);
    if (op == OP_SELECT)
        return choose(ctx, random_expr(sweep, TYPE_BOOL, depth - 1), a, b);
    return cast(ctx, type, apply(ctx, op, a, b, c));
}

static void fill_nests(Lab *lab) {
    const char *seed = getenv("FUSEC_TEST_SEED");
    lab->seed = (seed ? strtoull(seed, NULL, 10) << 8 : 0) + lab->program->target->isa;
    for (int i = 0; i < RANDOM_CASES; i++) {
        int lanes = pick(lab, 4) ? most_lanes(lab, pick(lab, 2) ? TYPE_F32 : TYPE_F64) : 1;
        Sweep sweep = begin_sweep(lab, lanes);
        record(&sweep, random_expr(&sweep, random_type(lab, lanes), 3));
    }
}

ON_EVERY_TARGET(nests)

// Products and sums that a compiler would like to fuse, and narrowing that it would like to drop.
static void fill_temptations(Lab *lab) {
    Ctx *ctx = lab->ctx;
    for (Type type = TYPE_F32; type <= TYPE_F64; type++) {
        Sweep sweep = begin_sweep(lab, most_lanes(lab, TYPE_F64));
        Expr *a = column(&sweep, type, 0), *b = column(&sweep, type, 1);
        record(&sweep, add(ctx, multiply(ctx, a, b), column(&sweep, type, 2)));
        record(&sweep, cast(ctx, type, cast(ctx, TYPE_F32, a)));
        record(&sweep, apply(ctx, OP_LIBM, a, uniform(&sweep, number(ctx, type, 0.5)), NULL));

        // Scalars in pairs, as in complex arithmetic.
        Expr *i = new_index(ctx, "i", integer(ctx, PAIRS / 2));
        Block *body = add_loop(ctx, begin_case(lab), i, false);
        Expr *places[2], *values[2];
        for (int n = 0; n < 2; n++) {
            Expr *at = offset_by(ctx, scale_by(ctx, i, 2), n), *x[3];
            for (int k = 0; k < 3; k++)
                x[k] = whole_vector(ctx, passed(lab, lab->inputs[type]),
                                    offset_by(ctx, at, k * PAIRS), 1);
            Expr *value = binary(ctx, n ? OP_ADD : OP_SUB, multiply(ctx, x[0], x[1]), x[2]);
            places[n] = whole_vector(ctx, passed(lab, lab->scratch[type]), at, 1);
            values[n] = new_local(ctx, "part", value);
            add_statement(ctx, body, STMT_ASSIGN, values[n], value);
        }
        for (int n = 0; n < 2; n++)
            add_statement(ctx, body, STMT_STORE, places[n], values[n]);
    }
}

ON_EVERY_TARGET(temptations)

// Memory

// The first `count` lanes of an access that ends at the very edge of `buffer`. Stride 0 stands for
// a gather.
static Expr *at_edge(Lab *lab, Buffer *buffer, int stride, Expr *count, int lanes) {
    Ctx *ctx = lab->ctx;
    int step = stride ? stride : 2;
    Expr *span = scale_by(ctx, offset_by(ctx, count, -1), step);
    Expr *first = subtract(ctx, integer(ctx, step > 0 ? buffer->count - 1 : 0), span);
    if (stride)
        return read_lanes(ctx, passed(lab, buffer), first, stride, count, lanes);
    Expr *steps = multiply(ctx, iota(ctx, TYPE_I64, lanes), splat(ctx, integer(ctx, step), lanes));
    return gather_lanes(ctx, passed(lab, buffer), add(ctx, splat(ctx, first, lanes), steps), count);
}

static void add_edge_case(Lab *lab, Type type, int lanes, int stride, int fixed_count) {
    Ctx *ctx = lab->ctx;
    int steps = fixed_count ? 1 : lanes + 1;
    Expr *step = new_index(ctx, "count", integer(ctx, steps));
    Expr *count = fixed_count ? integer(ctx, fixed_count) : step;
    Block *body = add_loop(ctx, begin_case(lab), step, false);
    keep(lab, body, at_edge(lab, lab->inputs[type], stride, count, lanes), step, steps);

    Expr *fresh = offset_by(ctx, step, pick(lab, PAIRS));
    add_statement(ctx, body, STMT_STORE, at_edge(lab, lab->scratch[type], stride, count, lanes),
                  whole_vector(ctx, passed(lab, lab->inputs[type]), fresh, lanes));
    keep(lab, body, at_edge(lab, lab->scratch[type], stride, integer(ctx, lanes), lanes), step,
         steps);
}

static void fill_edges(Lab *lab) {
    static const int strides[] = {1, 2, 3, -1, 0};
    EACH_TYPE(type) {
        for (int lanes = 1; lanes <= most_lanes(lab, type); lanes *= 2) {
            for (int i = 0; i < COUNT(strides); i++) {
                Type widest = strides[i] ? type : TYPE_I64;
                if (strides[i] != 1 && !wants_lanes(lab, widest, lanes))
                    continue;
                add_edge_case(lab, type, lanes, strides[i], 0);
                add_edge_case(lab, type, lanes, strides[i], 1 + pick(lab, lanes));
            }
        }
    }
}

ON_EVERY_TARGET(edges)

// Control flow

static Expr *element_of(Lab *lab, Buffer *buffer, Expr *offset) {
    return whole_vector(lab->ctx, buffer, offset, 1);
}

// Each part fills one element of `steps` by way of a stack array, a `while` and an `if`.
static void add_parallel_kernel(Lab *lab, Block *block, Buffer *steps, Buffer *starts, Expr *n) {
    Ctx *ctx = lab->ctx;
    Stmt *call = lab->call = handmade_call(ctx, lab->program, block, "steps to reach one");
    Function *kernel = call->callee;
    kernel->parts = (int)steps->count;
    kernel->part = new_symbol(ctx, "part", (Range){0, kernel->parts - 1});
    Buffer *array = NEW(ctx, Buffer);
    *array = (Buffer){.kind = BUFFER_STACK, .type = TYPE_I64, .count = 1, .name = "int"};
    PUSH(ctx, kernel->stack, array);

    Expr *x = new_variable(ctx, "x", TYPE_I64, 1), *one = integer(ctx, 1);
    Expr *total = element_of(lab, array, integer(ctx, 0));
    Expr *start = element_of(lab, passed(lab, starts), kernel->part);
    add_statement(ctx, &kernel->body, STMT_PREFETCH,
                  element_of(lab, passed(lab, starts), integer(ctx, INT64_C(1) << 50)), NULL);
    add_statement(ctx, &kernel->body, STMT_ASSIGN, x, add(ctx, start, pass_scalar(ctx, call, n)));
    add_statement(ctx, &kernel->body, STMT_STORE, total, integer(ctx, 0));
    Stmt *loop = add_statement(ctx, &kernel->body, STMT_WHILE, NULL, less(ctx, one, x));
    Stmt *branch = add_statement(ctx, &loop->body, STMT_IF, NULL,
                                 cast(ctx, TYPE_BOOL, binary(ctx, OP_AND, x, one)));
    add_statement(ctx, &branch->body, STMT_ASSIGN, x, offset_by(ctx, scale_by(ctx, x, 3), 1));
    add_statement(ctx, &branch->otherwise, STMT_ASSIGN, x, divide_by(ctx, x, 2));
    add_statement(ctx, &loop->body, STMT_STORE, total, offset_by(ctx, total, 1));

    // The extent is read once, though the loop changes it.
    Block *again = add_loop(ctx, &kernel->body, new_index(ctx, "i", total), false);
    add_statement(ctx, again, STMT_STORE, total, offset_by(ctx, total, 1));
    add_statement(ctx, &kernel->body, STMT_STORE, element_of(lab, passed(lab, steps), kernel->part),
                  total);
}

static void fill_control(Lab *lab) {
    Ctx *ctx = lab->ctx;
    Program *program = lab->program;
    Expr *n = new_symbol(ctx, "n", (Range){0, 5}), *found = new_symbol(ctx, "n", (Range){0, 999});
    Expr *round = new_symbol(ctx, "round", (Range){0, 5}), *four = integer(ctx, 4);
    PUSH(ctx, program->dims, n);
    PUSH(ctx, program->dims, found);
    PUSH(ctx, program->private_symbols, round);
    program->given_dims = 1;
    Buffer *starts = handmade_buffer(ctx, program, BUFFER_CONSTANT, NULL, TYPE_I64, four);
    starts->data =
        memcpy(allocate_data(ctx, DATA_ALIGNMENT), (int64_t[]){-9, 6, 27, 97}, 4 * sizeof(int64_t));
    handmade_buffer(ctx, program, BUFFER_WORKSPACE, "unused", TYPE_U8, four);
    Buffer *steps = handmade_buffer(ctx, program, BUFFER_WORKSPACE, "status", TYPE_I64, four);

    handmade_check(ctx, program, &program->entry, binary(ctx, OP_NE, n, four), "four");
    Expr *i = new_index(ctx, "i", n);
    Block *body = add_loop(ctx, &program->entry, i, false);
    add_statement(ctx, body, STMT_ASSIGN, round, i);
    add_parallel_kernel(lab, body, steps, starts, round);
    add_statement(ctx, body, STMT_ASSIGN, found, element_of(lab, steps, integer(ctx, 2)));

    Stmt *call = lab->call = handmade_call(ctx, program, body, "copy");
    Expr *row = pass_scalar(ctx, call, round), *j = new_index(ctx, "j", four);
    call->callee->can_fail = true;
    handmade_check(ctx, program, &call->callee->body, less(ctx, row, four), "too many rounds");
    Expr *place = element_of(lab, passed(lab, lab->scratch[TYPE_I64]), j);
    call->addresses[0].offset = scale_by(ctx, round, 4);
    add_statement(ctx, add_loop(ctx, &call->callee->body, j, false), STMT_STORE, place,
                  element_of(lab, passed(lab, steps), j));
}

ON_EVERY_TARGET(control)

Test(generic_vectors, give_the_same_bits) {
    try_on("avx512", true, fill_nests);
}

static void note_mark(void *observer, int call) {
    print(observer, "%d ", call);
}

static void run_profiled(Ctx *ctx, void *argument) {
    const Program *program = argument;
    for (int i = 0; i < COUNT(engines); i++) {
        if (!is_built(i))
            continue;
        Text marks = {.ctx = ctx};
        Invocation invocation = {.mark = note_mark, .observer = &marks};
        cr_assert_eq(engines[i].build(ctx, program, true)(&invocation), 0);
        cr_assert_str_eq(text_string(&marks), "0 -1 0 -1 1 -1 ");
    }
}

Test(profile, marks_each_call) {
    Ctx *ctx = create_context();
    Program *program = handmade_program(ctx, "native");
    Block *twice = add_loop(ctx, &program->entry, new_index(ctx, "i", integer(ctx, 2)), false);
    handmade_call(ctx, program, twice, "first");
    handmade_call(ctx, program, &program->entry, "second");
    cr_assert(protect(ctx, run_profiled, program), "%s", ctx->message);
    destroy_context(ctx);
}
