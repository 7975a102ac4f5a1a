// The language of bodies, through small graphs in text. Inputs arrive at run time, as in `compile`.
#include "tests/unit/support/text_graphs.h"

#include <criterion/criterion.h>
#include <string.h>

#define RUN(graph, dims, ...) outcome_of(graph, dims, (const char *[]){__VA_ARGS__, NULL})
#define VALUE(expression) RUN("graph g() -> (y): y = " expression, "", NULL)

static void gives(const char *outcome, const char *expected) {
    cr_expect(strcmp(outcome, expected) == 0, "expected %s, but got %s", expected, outcome);
}

static void fails(const char *outcome, const char *part) {
    cr_expect(strstr(outcome, part), "expected an error with \"%s\", but got %s", part, outcome);
}

Test(language, operators_bind_and_round_as_in_python) {
    gives(VALUE("[1 + 2 * 3, -7 // 2, -7 % 3, 1 << 2 + 1, 6 & 3 | 8, ~5]"),
          "i64[6] 7 -4 2 8 10 -6");
    gives(VALUE("[1 < 2 < 2, not 1 == 2, 2 in [1, 2], 3 not in [1, 2]]"), "bool[4] 0 1 1 1");
    gives(VALUE("[7 / 2, -7.5 % 2, -7.5 // 2, rem(-7.5, 2)]"), "f32[4] 3.5 0.5 -4 -1.5");
    gives(VALUE("i32(-7) / 2"), "i32[] -3");
    gives(VALUE("-9223372036854775808"), "i64[] -9223372036854775808");
}

Test(language, lists_splice_map_and_slice) {
    gives(VALUE("[0, [1, 2] * 10 + [1, 1], [i * i for i in 4 if i != 1]]"), "i64[6] 0 11 21 0 4 9");
    gives(VALUE("[range(5)[::-1][1:3], range(5)[-2:9], [7, 8, 9][[2, 0]]]"), "i64[6] 3 2 3 4 9 7");
    gives(VALUE("[find(\"ab,c\", \",\"), len(\"ab\" + \"c\"), ravel([1, 2], [3, 4]), unravel(7, "
                "[3, 4])]"),
          "i64[5] 2 3 6 1 3");
    fails(VALUE("[1, 2] + [1, 2, 3]"), "a list of length 2");
}

Test(language, untyped_numbers_take_the_other_type_without_changing_an_order) {
    const char *graph =
        "graph g(u8[2] x) -> (a, b, c):\n a = x + 1\n b = x < 300\n c = min(x, 256)";
    gives(RUN(graph, "", "u8[50, 255]"), "u8[2] 51 0; bool[2] 1 1; u8[2] 50 255");
    fails(VALUE("i32[1] * 0.5"), "expected i32, but found a float");
    fails(VALUE("i32[1] + i64[1]"), "are i32 and i64");
}

Test(language, a_storage_type_rounds_once_and_keeps_the_bits_that_it_only_moves) {
    gives(RUN("graph g(f16[3] x) -> (y): y[] = sum(i in 3: x[i])", "", "f16[2048, 1, 1]"),
          "f16[] 26625"); // 2050, where rounding each step would leave 2048
    gives(RUN("graph g(f16[2] x) -> (y): y[i in 3] = x.at([1 - i], outside=1)", "",
              "bitcast(u16[0x7c01, 0x8000], f16)"),
          "f16[3] 32768 31745 15360");
    gives(VALUE("f16(f64(1) + 0x1p-11 + 0x1p-40)"), "f16[] 15361");
}

Test(language, complex_numbers_are_pairs) {
    const char *graph = "graph g(c64[2] z) -> (a, b, c):\n a = z * z / complex(0, 2)\n"
                        " b[] = sum(i in 2: z[i])\n c = z == complex(3, 0)";
    gives(RUN(graph, "", "c64[complex(1, 2), 3]"), "c64[2] 2 1.5 0 -4.5; c64[] 4 2; bool[2] 0 1");
}

Test(language, a_run_time_size_broadcasts_if_it_turns_out_to_be_1) {
    const char *graph = "graph g(i32[n] a, i32[m] b) -> (y): y = a + b + a";
    gives(RUN(graph, "n=1..4 m=1..4", "i32[1]", "i32[10, 20]"), "i32[2] 12 22");
    gives(RUN(graph, "n=1..4 m=1..4", "i32[1, 2]", "i32[10]"), "i32[2] 12 14");
    gives(RUN(graph, "n=0..4 m=0..4", "i32[1]", "i32[]"), "i32[0]");
    fails(RUN(graph, "n=1..4 m=1..4", "i32[1, 2]", "i32[1, 2, 3]"), "do not broadcast");
}

Test(language, reshape_follows_run_time_sizes) {
    const char *graph = "graph g(i32[n, 2, m] x) -> (y): y = reshape(x, [m, 1, 2 * n])";
    gives(RUN(graph, "n=1..3 m=1..3", "reshape(i32[range(6)], [1, 2, 3])"),
          "i32[3, 1, 2] 0 1 2 3 4 5");
    fails(VALUE("reshape(f32[1, 2], [3])"), "f32[2] cannot be reshaped to [3]");
}

Test(language, an_index_is_checked_unless_a_condition_rules_it_out) {
    const char *plain = "graph g(f32[2] x, i64[2] k) -> (y): y[i in 2] = x[k[i]]";
    const char *guarded =
        "graph g(f32[2] x, i64[2] k) -> (y): y[i in 2] = x[k[i]] if k[i] < 2 else 9";
    gives(RUN(plain, "", "f32[5, 6]", "i64[1, 0]"), "f32[2] 6 5");
    fails(RUN(plain, "", "f32[5, 6]", "i64[1, 2]"), "out of range");
    fails(RUN(plain, "", "f32[5, 6]", "i64[-1, 0]"), "out of range");
    gives(RUN(guarded, "", "f32[5, 6]", "i64[1, 2]"), "f32[2] 6 9");
    gives(RUN("graph g(f32[2] x) -> (y): y[i in 0] = x[7]", "", "f32[5, 6]"), "f32[0]");
}

Test(language, reductions_nest) {
    gives(RUN("graph g(i32[2, 2] x) -> (y): y[i in 2] = x[i, 0] + max(j in 2: sum(k in 2: x[k, j]) "
              "- x[i, j])",
              "", "i32[[1, 2], [3, 5]]"),
          "i32[2] 6 5");
}

Test(language, a_name_in_a_kernel_keeps_the_value_that_it_was_given) {
    const char *graph = "graph g(i32[2] x) -> (y):\n y = buffer(i32, [2], x)\n kernel:\n"
                        "  first = y[0]\n  y[0], y[1] = y[1], y[0]\n  y[0] += 10 * first";
    gives(RUN(graph, "", "i32[1, 2]"), "i32[2] 12 1");
    fails(RUN("graph g() -> (n):\n kernel:\n  n = 0\n  for i in 3: n += 1", "", NULL),
          "only 'var'");
}

Test(language, a_buffer_that_a_computation_has_read_cannot_change) {
    fails(
        RUN("graph g() -> (y):\n b = buffer(f32, [1], 0)\n y = b + 1\n kernel: b[0] = 5", "", NULL),
        "can no longer change");
}

Test(language, a_while_checks_its_condition_on_every_round) {
    const char *graph = "graph g(i32[3] x) -> (y):\n y = buffer(i64, [])\n kernel:\n  var i = 0\n"
                        "  while x[i] > 0: i += 1\n  y[] = i";
    gives(RUN(graph, "", "i32[1, 1, 0]"), "i64[] 2");
    fails(RUN(graph, "", "i32[1, 1, 1]"), "out of range");
}

Test(language, branches_may_differ_in_shape_but_not_in_rank) {
    const char *graph = "graph g(bool[] c, f32[2] x) -> (y):\n def f():\n  if c: return x * 2\n"
                        "  return f32[1, 2, 3]\n y = f()";
    gives(RUN(graph, "", "true", "f32[1, 2]"), "f32[2] 2 4");
    gives(RUN(graph, "", "false", "f32[1, 2]"), "f32[3] 1 2 3");
    fails(RUN("graph g(bool[] c) -> (y):\n if c: y = f32[1]\n else: y = f32[[1]]", "", "true"),
          "--bind c=FILE");
}

Test(language, a_loop_swaps_its_states_at_once_and_stacks_the_steps_that_ran) {
    const char *graph =
        "graph g(i32[] limit) -> (y, b):\n a, b = i32(0), i32(1)\n"
        " y = loop t in 9 carry a, b while b < limit:\n  a, b = b, a + b\n  yield a";
    gives(RUN(graph, "", "i32(6)"), "i32[5] 1 1 2 3 5; i32[] 8");
    gives(RUN(graph, "", "i32(0)"), "i32[0]; i32[] 1");
}

Test(language, a_size_that_is_not_known_names_the_flag_to_add) {
    const char *graph = "graph g(i64[1] s) -> (y): y = onnx.Expand(f32[7], s)";
    fails(RUN(graph, "", "i64[2]"), "(onnx.Expand): the size y comes from the data");
    gives(RUN(graph, "s=0..4", "i64[2]"), "f32[2] 7 7");
    fails(RUN(graph, "s=0..4", "i64[5]"), "outside its bounds");
    fails(RUN("graph g(f32[batch, ?] x) -> (x): pass", "", NULL), "--dim batch=1..8 --dim x_1=1..");
}

Test(language, a_mistake_gets_a_line_and_a_caret) {
    fails(VALUE("1 + nothing"), "test.fuse:2:\n    graph g() -> (y): y = 1 + nothing\n"
                                "                              ^");
    fails(VALUE("(1 + 2"), "expected ')'");
    fails(VALUE("onnx.Relu(f32[1], alpha=2)"), "onnx.Relu has no attribute 'alpha'");
    fails(VALUE("onnx.Relu@999(f32[1])"), "at opset 999");
}

Test(language, endless_work_is_refused) {
    fails(RUN("graph g() -> (y):\n def f(x): return f(x)\n y = f(1)", "", NULL),
          "nested more than");
    fails(VALUE("range(1 << 40)"), "steps at compile time");
    char deep[400] = "graph g() -> (y): y = ";
    memset(deep + strlen(deep), '(', 300);
    fails(RUN(deep, "", NULL), "nested more than");
}

Test(language, line_ends_and_spacing_change_nothing) {
    gives(
        RUN("\r\ngraph  g( f32[ 1 ] `a b` )->( y ) :\r\n\r\n\t# note\r\n\ty = (`a b` +\r\n 1)\r\n",
            "", "f32[1]"),
        "f32[1] 2");
}
