// The tables of ir/target/: each target's features, and each form of dot product on each target.
#include "ir/target/architecture.h"
#include "ir/target/dots.h"
#include "tests/unit/support/engine_lab.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static const DotForm *const dot_forms[] = {&dot_u8_i8, &dot_i8_i8, &dot_i16_i16, &dot_in_halves};

// Each part is at an end of its range in one of them.
static const uint32_t words[] = {0,          1,          0xffffffff, 0x80808080, 0x7f7f7f7f,
                                 0x80008000, 0x7fff7fff, 0x01ff807f, 0x9e3779b9};

static void run_in_context(void (*work)(Ctx *, void *)) {
    Ctx *ctx = create_context();
    cr_assert(protect(ctx, work, NULL), "%s", ctx->message);
    destroy_context(ctx);
}

static int32_t expected_dot(const DotForm *form, uint32_t a, uint32_t b, uint32_t c) {
    union {
        uint32_t word;
        uint8_t u8[4];
        int8_t i8[4];
        int16_t i16[2];
        uint16_t u16[2];
    } x = {a}, y = {b}, total = {c};
    if (form == &dot_in_halves) {
        for (int n = 0; n < 4; n += 2) {
            int pair = x.u8[n] * y.i8[n] + x.u8[n + 1] * y.i8[n + 1];
            total.u16[n / 2] += pair > 32767 ? 32767 : pair < -32768 ? -32768 : pair;
        }
        return (int32_t)total.word;
    }
    for (int n = 0; n < form->count; n++)
        c += (uint32_t)(form == &dot_u8_i8   ? x.u8[n] * y.i8[n]
                        : form == &dot_i8_i8 ? x.i8[n] * y.i8[n]
                                             : x.i16[n] * y.i16[n]);
    return (int32_t)c;
}

// Of constants, every step of an expansion is folded.
static void check_expansion(Ctx *ctx, const Target *target, const DotForm *form, int lanes) {
    for (int n = 0; n < COUNT(words) * COUNT(words); n++) {
        uint32_t given[] = {words[n / COUNT(words)], words[n % COUNT(words)], INT32_MAX - 5};
        Expr *operands[3];
        for (int i = 0; i < 3; i++)
            operands[i] = splat(ctx, constant(ctx, TYPE_I32, (Scalar){.i = given[i]}), lanes);
        Expr *dot = expand_dot(ctx, target, form, operands[0], operands[1], operands[2]);
        cr_assert(is_integer(dot, expected_dot(form, given[0], given[1], given[2])),
                  "%s of %x and %x on %s", form->name, given[0], given[1], target->name);
    }
}

static void check_expansions(Ctx *ctx, void *unused) {
    (void)unused;
    for (int n = 0; nth_target(n); n++)
        for (int form = 0; form < COUNT(dot_forms); form++)
            for (int lanes = 1; lanes <= lanes_of_whole_vector(nth_target(n), TYPE_I32); lanes *= 2)
                check_expansion(ctx, nth_target(n), dot_forms[form], lanes);
}

Test(dots, expansions_are_exact) {
    run_in_context(check_expansions);
}

static void fill_dots(Lab *lab) {
    for (int form = 0; form < COUNT(dot_forms); form++) {
        for (int lanes = 1; lanes <= most_lanes(lab, TYPE_I32); lanes *= 2) {
            Sweep sweep = begin_sweep(lab, lanes);
            Expr *a = column(&sweep, TYPE_I32, 0), *b = column(&sweep, TYPE_I32, 1);
            record(&sweep, expand_dot(lab->ctx, lab->program->target, dot_forms[form], a, b,
                                      column(&sweep, TYPE_I32, 2)));
        }
    }
}

Test(dots, have_equal_bits_on_every_engine) {
    const char *given = getenv("CFLAGS");
    char *flags = strdup(given ? given : ""); // to which `try_on` adds
    for (int n = 0; nth_target(n); n++) {
        setenv("CFLAGS", flags, 1);
        try_on(nth_target(n)->name, false, fill_dots);
    }
    free(flags);
}

Test(dots, compile_for_processors_that_are_not_here) {
    for (int n = 0; nth_target(n); n++)
        if (!host_supports(nth_target(n)) && nth_target(n)->architecture->llvm_triple)
            compile_for(nth_target(n)->name, fill_dots);
}

Test(dots, cost_what_they_are_made_of) {
    const struct {
        const char *target;
        double cycles;
        int factor_registers;
    } cases[] = {{"avx512vnni", 0.5, 1}, {"avxvnni", 0.5, 1}, {"avx512", 2, 2}, {"avx2", 2, 2},
                 {"neon-i8mm", 0.5, 1},  {"neon-dot", 1, 2},  {"neon", 2, 2},   {"sse2", 2, 2}};
    for (int n = 0; n < COUNT(cases); n++) {
        InstructionCost cost = cost_of_dot(find_target(cases[n].target), &dot_u8_i8);
        cr_expect_eq(cost.cycles, cases[n].cycles, "%s", cases[n].target);
        cr_expect_eq(cost.factor_registers, cases[n].factor_registers, "%s", cases[n].target);
    }
    cr_expect_not(has_fast_dot(scalar_target(), &dot_u8_i8));
}

static void check_feature_names(Ctx *ctx, void *unused) {
    (void)unused;
    cr_expect_str_eq(feature_names(ctx, find_target("avx512"), ""),
                     "avx,avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl");
    cr_expect_str_eq(feature_names(ctx, find_target("neon-dot"), "+"), "+dotprod");
    cr_expect_str_eq(feature_names(ctx, scalar_target(), "+"), "");
}

Test(features, bring_those_that_they_imply) {
    run_in_context(check_feature_names);
}
