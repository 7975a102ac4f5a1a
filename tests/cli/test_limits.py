"""Input past each limit of docs/limits.md is refused in little memory, and large input is not."""

import resource

import numpy as np
import onnx
import pytest
from commands import model_of, one_node, value
from onnx import TensorProto, helper
from onnx.helper import make_node

LARGEST = 2**63 - 1
X = [value("x", [4])]


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))


def refusal(shell, *arguments):
    return shell.fails("compile", *arguments, "-o", "net", preexec_fn=cap_memory)


def compiles(shell, *arguments):
    return shell.run("compile", *arguments, "-o", "net", preexec_fn=cap_memory).stdout


def output_of(shell, model, x):
    np.save(shell.folder / "x.npy", x)
    shell.run("run", model, "-i", "x.npy", "--engine", "eval", "-o", ".")
    return np.load(shell.folder / "output_0.npy")


def save_text(shell, *lines, inputs="f32[4] x"):
    body = "".join(f"    {line}\n" for line in lines)
    (shell.folder / "model.fuse").write_text(f"fusec 1\ngraph g({inputs}) -> (y):\n{body}")
    return "model.fuse"


def branch(*nodes):
    return helper.make_graph(nodes, "branch", [], [onnx.ValueInfoProto(name=nodes[-1].output[0])])


def call(number, x="x", y="y"):
    return make_node(f"F{number}", [x], [y], domain="local")


def with_functions(bodies):
    """A model that calls F0. Each body is the nodes of a function from x to y."""
    model = model_of([call(0)], X)
    model.opset_import.append(helper.make_opsetid("local", 1))
    for number, nodes in enumerate(bodies):
        model.functions.append(helper.make_function("local", f"F{number}", ["x"], ["y"], nodes, []))
    return model


def doubling_functions(levels):
    bodies = [[call(level + 1, y="h"), call(level + 1, x="h")] for level in range(levels)]
    return with_functions([*bodies, [make_node("Neg", ["x"], ["y"])]])


def nested_functions(levels):
    bodies = [[call(level)] for level in range(1, levels)]
    return with_functions([*bodies, [make_node("Neg", ["x"], ["y"])]])


def nested_subgraphs(levels):
    node = make_node("Neg", ["x"], ["y"])
    for _ in range(levels):
        other = branch(make_node("Abs", ["x"], ["y"]))
        inner = branch(node).SerializeToString()
        node = make_node("If", ["c"], ["y"], else_branch=other)
        attribute = node.attribute.add(name="then_branch", type=onnx.AttributeProto.GRAPH)
        attribute.g.ParseFromString(inner)
    return model_of([node], [*X, value("c", [], TensorProto.BOOL)])


def chain(length):
    model = model_of([], [value("0", [4])], [str(length)])
    for i in range(length):
        model.graph.node.add(op_type="Neg", input=[str(i)], output=[str(i + 1)])
    return model


def sparse_constant(size):
    empty = [
        helper.make_tensor("", kind, [0], []) for kind in (TensorProto.FLOAT, TensorProto.INT64)
    ]
    return one_node("Constant", [], sparse_value=helper.make_sparse_tensor(*empty, [size]))


def four_joined(shape):
    return model_of([make_node("Concat", ["x"] * 4, ["y"], axis=1)], [value("x", shape)])


MODELS = {
    "rank": (lambda: one_node("Neg", [value("x", [1] * 32)]), "fewer than 32 axes"),
    "rank_of_result": (
        lambda: one_node("Reshape", X, {"shape": np.int64([4] + [1] * 31)}),
        "fewer than 32 axes",
    ),
    "nodes": (lambda: chain(500_001), "limit of 500000"),
    "doubling_functions": (lambda: doubling_functions(60), "limit of 500000"),
    "nested_functions": (lambda: nested_functions(5000), "nested past the limit of 100"),
    "recursive_functions": (lambda: with_functions([[call(1)], [call(0)]]), "calls itself"),
    "tensor_bytes": (lambda: one_node("Neg", [value("x", [2**39])]), "1099511627776 bytes"),
    "input_size": (lambda: one_node("Size", [value("x", [2**62, 4])]), "1099511627776 elements"),
    "empty_input_size": (lambda: four_joined([0, 2**62]), "1099511627776 elements"),
    "result_size": (
        lambda: one_node("Expand", X, {"shape": np.int64([2**31, 2**31, 4])}),
        "1099511627776 elements",
    ),
    "wrapping_sum": (lambda: one_node("Pad", X, {"n": np.int64([LARGEST] * 2)}), "64 bits"),
    "sparse_constant": (lambda: sparse_constant(2**30 + 1), "limit of 4294967296 bytes"),
}


@pytest.mark.parametrize("name", MODELS)
def test_model_past_a_limit(shell, name):
    make, words = MODELS[name]
    assert words in refusal(shell, shell.save(make()))


@pytest.mark.full
def test_core_graph_past_its_limit(shell):
    """Each of these 131,072 nodes would become dozens."""
    bodies = [[call(level + 1, y="h"), call(level + 1, x="h")] for level in range(17)]
    model = with_functions([*bodies, [make_node("MeanVarianceNormalization", ["x"], ["y"])]])
    model.graph.input[0].CopyFrom(value("x", [2, 3, 4, 5]))

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9,) * 2)

    words = shell.fails("compile", shell.save(model), "-o", "net", preexec_fn=cap)
    assert "more than 3072 MiB" in words


def field(number, contents):
    """One field of a protobuf message, since Python's library has a lower limit on nesting."""
    length, size = bytearray(), len(contents)
    while size > 127:
        length.append(size & 127 | 128)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + contents


def test_nested_subgraphs(shell):
    graph = branch(make_node("Neg", ["x"], ["y"])).SerializeToString()
    node = make_node("If", ["x"], ["y"]).SerializeToString()
    attribute = onnx.AttributeProto(name="then_branch", type="GRAPH").SerializeToString()
    for _ in range(33):
        graph = field(1, node + field(5, attribute + field(6, graph)))
    (shell.folder / "model.onnx").write_bytes(model_of([], X).SerializeToString() + field(7, graph))
    assert "subgraphs are nested past the limit of 32" in refusal(shell, "model.onnx")


@pytest.mark.parametrize(
    "make",
    [
        lambda: one_node("Neg", [value("x", [1] * 31)]),
        lambda: nested_functions(100),
        lambda: nested_subgraphs(30),
        lambda: doubling_functions(14),
        lambda: chain(50_000),
    ],
)
def test_model_within_the_limits(shell, make):
    assert "wrote" in compiles(shell, shell.save(make()))


def test_wide_fan_is_split_and_joined(shell):
    x = np.zeros((50_000, 2), np.float32)
    parts = [f"part{n}" for n in range(len(x))]
    nodes = [make_node("Split", ["x"], parts, num_outputs=len(parts))]
    nodes += [make_node("Identity", [part], [f"same_{part}"]) for part in parts]
    nodes += [make_node("Concat", [f"same_{part}" for part in parts], ["all"], axis=1)]
    model = model_of([*nodes, make_node("Shape", ["all"], ["y"])], [value("x", x.shape)])
    assert output_of(shell, shell.save(model), x).tolist() == [1, x.size]


@pytest.mark.parametrize("step", [1, -1, LARGEST, -LARGEST, -LARGEST - 1])
def test_extreme_slices_are_not_taken_for_sizes(shell, step):
    start, end = (-LARGEST - 1, LARGEST)[:: 1 if step > 0 else -1]
    bounds = {"start": [start], "end": [end], "axes": [0], "step": [step]}
    model = one_node("Slice", X, {name: np.int64(bound) for name, bound in bounds.items()})
    x = np.float32([1, 2, 3, 4])
    np.testing.assert_array_equal(output_of(shell, shell.save(model), x), x[start:end:step])


ENDLESS_KERNEL = ["n = buffer(i64, [1], 1)", "kernel:", "    while n[0] > 0: n[0] = n[0] | 2"]
DOUBLING = "def f(v, n): return f(f(v, n - 1), n - 1) if n else"
TEXTS = {
    "size": (["y = x", "#" * 2**24], "at most 16777216 bytes"),
    "brackets": (["y = " + "(" * 15_000_000], "nested more than 100"),
    "signs": (["y = " + "-" * 200 + "x"], "nested more than 100"),
    "blocks": ([" " * i + "if true:" for i in range(200)], "nested more than 100"),
    "indices": (
        [f"y[i in 4, j in 1] = sum({', '.join(f'k{n} in 1' for n in range(31))}: x[i])"],
        "at most 32 indices",
    ),
    "long_sum": (["y = x" + " + x" * 100_000], "nested more than 600"),
    "recursion": (["def f(v): return f(v)", "y = f(x)"], "nested more than 600"),
    "expression": (
        ["def f(v):", "    for i in 3000: v = sqrt(v)", "    return v", "y = map(f, x)"],
        "nested more than 2000",
    ),
    "endless_loop": (["while true: pass"], "5000000 steps"),
    "shared_comparisons": (["y = " + "0 < (" * 40 + "1" + ") < 2" * 40], "5000000 steps"),
    "long_comparisons": (["a = zeros(1000000)", "while a == a: pass"], "5000000 steps"),
    "long_strings": (["s = 'a'", "for i in 20: s += s", "while s == s: pass"], "5000000 steps"),
    "long_list": (["y = range(4000000)"], "256 MiB"),
    "doubling_string": (["s = 'a'", "while true: s += s"], "5000000 steps"),
    "doubling_calls": ([f"{DOUBLING} v + 1", "y = f(x, 60)"], "256 MiB"),
    "doubling_ops": ([f"{DOUBLING} onnx.Sin(v)", "y = f(x, 60)"], "256 MiB"),
    "endless_ops": (["while true: x = onnx.Sin(x)"], "256 MiB"),
    "wrapping_product": (["y[i in 4 * 0x4000000000000001] = x[i % 4]"], "fit in 64 bits"),
    "endless_size": ([*ENDLESS_KERNEL, "y = range(n[0])"], "must be known at compile time"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_past_a_limit(shell, name):
    lines, words = TEXTS[name]
    assert words in refusal(shell, save_text(shell, *lines))


@pytest.mark.parametrize(("size", "can_bind"), [(4096, True), (4097, False)])
def test_input_that_decides_a_shape(shell, size, can_bind):
    body = "y = onnx.Unsqueeze(f32[1, 2], onnx.ReduceSum(x))"
    model = save_text(shell, body, inputs=f"i64[{size}] x")
    assert ("--bind x=" in refusal(shell, model)) == can_bind


OP = "{op: Own, sig: (T X) -> T, body: return X"
SCHEMAS = {
    "size": ("#" * 2**22, "limit of 4194304"),
    "brackets": ("[" * 4_000_000, "nested past the limit of 32"),
    "blocks": ("\n" + "- " * 1_000_000, "nested past the limit of 32"),
    "anchors": (str([f"&a{i} 0" for i in range(200_000)]).replace("'", ""), "limit of 4096"),
    "repeated_op": (f"[&a {OP}, doc: {'a' * 2**20}}}{', *a' * 4000}]", "alias written out"),
    "doubling_aliases": (
        "[&a0 0" + "".join(f", &a{i + 1} [*a{i}, *a{i}]" for i in range(60)) + "]",
        "alias written out",
    ),
    "endless_alias": ("&a [*a]", "alias written out"),
    "endless_body": ("{op: Neg, sig: (T X) -> T, body: 'while true: pass'}", "5000000 steps"),
}


@pytest.mark.parametrize("name", SCHEMAS)
def test_schema_past_a_limit(shell, name):
    ops, words = SCHEMAS[name]
    (shell.folder / "ops.yaml").write_text(f"version: 1\ndialect: onnx\nops: {ops}\n")
    assert words in refusal(shell, shell.save(one_node("Neg", X)), "--schema", "ops.yaml")


@pytest.mark.parametrize(("length", "words"), [(16384, "limit of 32"), (16385, "limit of 16384")])
def test_manifest_past_a_limit(shell, length, words):
    (shell.folder / "net.mlpackage").mkdir()
    (shell.folder / "net.mlpackage/Manifest.json").write_text("[" * length)
    assert words in refusal(shell, "net.mlpackage")


@pytest.mark.parametrize(
    "lines",
    [
        [*ENDLESS_KERNEL, "y = x + f32(n)"],
        ["s[] = sum(i in 1 << 39: sqrt(f32(i)))", "y = x + s"],
        ["c[i in 1 << 31] = sqrt(f32(i))", "y = x + c[7]"],
        ["n = buffer(f32, [1 << 29])", "kernel: n[0] = 1", "y = x + n[0]"],
    ],
)
def test_costly_constants_still_compile(shell, lines):
    assert "wrote" in compiles(shell, save_text(shell, *lines))


@pytest.mark.parametrize(
    "lines",
    [
        ["n[j in 1] = sum(i in 50000000: i % 7)"],
        ["n = buffer(i64, [1], 0)", "kernel:", "    for i in 50000000: n[0] += i % 7"],
    ],
)
def test_costly_constants_are_computed_at_run_time(shell, lines):
    model = save_text(shell, *lines, "m = n * 2", "y = x + m[0]", inputs="i64[1] x")
    expected = 5 + 2 * (50_000_000 // 7 * sum(range(7)) + sum(range(50_000_000 % 7)))
    assert str(expected - 5) not in shell.run("dump", model, "--stage", "c").stdout
    np.save(shell.folder / "x.npy", np.int64([5]))
    shell.run("run", model, "-i", "x.npy", "-o", ".")
    assert np.load(shell.folder / "output_0.npy").tolist() == [expected]


def test_nodes_in_any_order(shell):
    then = branch(make_node("Neg", ["square"], ["a"]), make_node("Add", ["a", "x"], ["b"]))
    then.node.reverse()
    nodes = [
        make_node("If", ["c"], ["y"], then_branch=then, else_branch=branch(call(0, "x", "z"))),
        make_node("Greater", ["sum", "zero"], ["c"]),
        make_node("Mul", ["x", "x"], ["square"]),
        make_node("ReduceSum", ["x"], ["sum"]),
    ]
    model = with_functions([[make_node("Add", ["h", "h"], ["y"]), make_node("Abs", ["x"], ["h"])]])
    model.graph.CopyFrom(model_of(nodes, X, constants={"zero": np.float32(0)}).graph)
    x = np.float32([1, 2, 3, 4])
    np.testing.assert_array_equal(output_of(shell, shell.save(model), x), x - x * x)
    np.testing.assert_array_equal(output_of(shell, shell.save(model), -x), 2 * x)


def test_a_long_chain_backwards(shell):
    model = chain(50_001)
    model.graph.node.reverse()
    assert output_of(shell, shell.save(model), np.float32([1, 2, 3, 4])).tolist() == [
        -1,
        -2,
        -3,
        -4,
    ]


def test_a_cycle_of_nodes(shell):
    nodes = [make_node("Add", ["x", "h"], ["y"]), make_node("Neg", ["y"], ["h"])]
    assert 'no value called "y"' in refusal(shell, shell.save(model_of(nodes, X)))
