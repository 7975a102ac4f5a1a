// Every native engine must give the evaluator's bits, NaN payloads aside: for each operation, type
// and number of lanes on awkward values, for memory beside unmapped pages, and for control flow.
//
// $CC and $CFLAGS reach the cc engine, so the same tests serve for Clang and for sanitizers.
#include "ir/target/dots.h"
#include "ir/target/stand_ins.h"
#include "tests/unit/support/engine_lab.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { RANDOM_CASES = 150 };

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
    Test(suite, avx512vnni) {                                                                      \
        try_on("avx512vnni", false, fill_##suite);                                                 \
    }                                                                                              \
    Test(suite, avx512) {                                                                          \
        try_on("avx512", false, fill_##suite);                                                     \
    }

// Operations

static bool accepts(const Lab *lab, Op op, Type type, int lanes) {
    if (op == OP_FMA && !lab->program->target->has_fma)
        return false;
    if (op == OP_DOT || op == OP_HIGH_PRODUCT)
        return type == TYPE_I32;
    if (op == OP_EVEN_BYTES || op == OP_ODD_BYTES)
        return type == TYPE_I32 || type == TYPE_U32;
    if (op == OP_FROM_HALF || op == OP_TO_HALF)
        return type == (op == OP_TO_HALF ? TYPE_F32 : TYPE_U16) &&
               lanes <= most_lanes(lab, TYPE_F32);
    if (op >= OP_FMA)
        return is_float_type(type);
    if (op == OP_FLOORDIV || op == OP_MOD || op == OP_SHL || op == OP_SHR)
        return is_integer_type(type);
    if (op >= OP_AND && op <= OP_NOT)
        return !is_float_type(type);
    return type != TYPE_BOOL || op >= OP_EQ || op == OP_MIN || op == OP_MAX;
}

static Expr *apply(const Lab *lab, Op op, Expr *a, Expr *b, Expr *c) {
    Ctx *ctx = lab->ctx;
    if (op == OP_SELECT)
        return choose(ctx, less(ctx, a, b), b, c);
    if (op == OP_DOT)
        return expand_dot(ctx, lab->program->target, &dot_u8_i8, a, b, c);
    if (op == OP_HIGH_PRODUCT)
        b = maximum(ctx, b, splat(ctx, number(ctx, TYPE_I32, -INT32_MAX), b->lanes));
    if (op == OP_FMA)
        return multiply_add(ctx, a, b, c);
    if (op == OP_LIBM)
        return call_libm(ctx, find_libm_function("pow"), (Expr *[]){a, b});
    bool is_unary = op == OP_NEG || op == OP_ABS || op == OP_NOT || op >= OP_EVEN_BYTES;
    return is_unary ? with_stand_in(ctx, lab->program->target, unary(ctx, op, a))
                    : binary(ctx, op, a, b);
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
                if (op == OP_CAST || op == OP_BITCAST || !accepts(lab, op, type, lanes) ||
                    !wants_lanes(lab, type, lanes))
                    continue;
                Sweep sweep = begin_sweep(lab, lanes);
                record(&sweep, apply(lab, op, column(&sweep, type, 0), column(&sweep, type, 1),
                                     column(&sweep, type, 2)));
            }
            add_conversions(lab, type, lanes);
            if (lanes > 1)
                add_lane_moves(lab, type, lanes);
        }
    }
}

ON_EVERY_TARGET(operations)

// Its vectors are as wide as NEON's, so only its instructions and stand-ins are new.
Test(operations, sse2) {
    try_on("sse2", false, fill_operations);
}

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
    if (op == OP_CAST || op == OP_BITCAST || !accepts(lab, op, type, sweep->lanes))
        return random_expr(sweep, type, depth);
    Expr *a = random_expr(sweep, type, depth - 1), *b = random_expr(sweep, type, depth - 1);
    Expr *c = random_expr(sweep, type, depth - 1);
    if (op == OP_SELECT)
        return choose(ctx, random_expr(sweep, TYPE_BOOL, depth - 1), a, b);
    return cast(ctx, type, apply(lab, op, a, b, c));
}

static void fill_nests(Lab *lab) {
    const char *seed = getenv("FUSEC_TEST_SEED");
    lab->seed =
        (seed ? strtoull(seed, NULL, 10) << 8 : 0) + (uint64_t)lab->program->target->vector_bytes;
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
        record(&sweep, apply(lab, OP_LIBM, a, uniform(&sweep, number(ctx, type, 0.5)), NULL));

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
    return gather_lanes(ctx, passed(lab, buffer), first, steps, count);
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
    Expr *place =
        element_of(lab, passed(lab, lab->scratch[TYPE_I64]), add(ctx, scale_by(ctx, row, 4), j));
    add_statement(ctx, add_loop(ctx, &call->callee->body, j, false), STMT_STORE, place,
                  element_of(lab, passed(lab, steps), j));
}

ON_EVERY_TARGET(control)

Test(generic_vectors, give_the_same_bits) {
    try_on("avx512", true, fill_nests);
}

Test(profile, marks_each_call) {
    Ctx *ctx = create_context();
    Program *program = handmade_program(ctx, "native");
    Block *twice = add_loop(ctx, &program->entry, new_index(ctx, "i", integer(ctx, 2)), false);
    handmade_call(ctx, program, twice, "first");
    handmade_call(ctx, program, &program->entry, "second");
    expect_marks(ctx, program, "0 -1 0 -1 1 -1 ");
    destroy_context(ctx);
}
