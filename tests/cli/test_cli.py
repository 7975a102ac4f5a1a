"""The command line: what it prints and writes, and how it fails."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from commands import model_of, one_node, value
from onnx import TensorProto, helper, numpy_helper

DIGITS = Path(__file__).parents[2] / "examples/digits/digits.onnx"
X = np.arange(6, dtype=np.float32).reshape(2, 3) - 2


@pytest.fixture
def difference(shell):
    np.save(shell.folder / "a.npy", X)
    np.save(shell.folder / "b.npy", X * X)
    return shell.save(one_node("Sub", [value("a", ["n", 3]), value("b", ["n", 3])]))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "fusec compile"),
        (["train"], "no command 'train'"),
        (["compile"], "expected: fusec compile MODEL"),
        (["compile", DIGITS], "-o DIR/NAME"),
        (["compile", DIGITS, "-o"], "needs a value"),
        (["run", DIGITS, "--fast"], "no flag --fast"),
        (["run", DIGITS, "--engine", "gpu"], "jit|cc|eval"),
        (["bench", DIGITS, "--threads", "0"], "--threads"),
        (["dump", DIGITS, "--stage", "asm"], "graph|core"),
        (["dump", DIGITS, "--dim", "n"], "NAME=N"),
        (["dump", DIGITS, "--dim", "n=4..2"], "--dim"),
        (["dump", DIGITS, "--shape", "x=f33:1"], "no type 'f33'"),
        (["verify", DIGITS, "--rtol", "tight"], "--rtol"),
        (["verify", DIGITS, "--target", "vax"], "--target"),
    ],
)
def test_wrong_usage(shell, arguments, words):
    assert words in shell.fails(*arguments, status=2)


@pytest.mark.parametrize("command", ["compile", "run", "verify", "bench", "dump", "ops"])
def test_every_flag_is_in_the_manual(shell, command):
    manual = (Path(__file__).parents[2] / "docs/cli.md").read_text()
    flags = re.findall(r"^  (-[\w-]+)", shell.run(command, "--help").stdout, re.MULTILINE)
    assert flags
    assert [flag for flag in flags if flag not in manual] == []


@pytest.mark.parametrize(
    "inputs",
    [
        ["-i", "a.npy", "b.npy"],
        ["-i", "b=b.npy", "-i", "a=a.npy"],
        ["--input=b=b.npy", "a.npy"],
        ["-i", "a.npy", "--bind", "b=b.npy"],
    ],
)
def test_run(shell, difference, inputs):
    assert "y: f32[2, 3]" in shell.run("run", difference, *inputs, "-o", "new/out").stdout
    np.testing.assert_array_equal(np.load(shell.folder / "new/out/output_0.npy"), X - X * X)


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        (["a.npy"], "input 'b' is missing"),
        (["a.npy", "b.npy", "a.npy"], "no input left"),
        (["a.npy", "c=b.npy"], "no input 'c'; the model takes a, b"),
        (["a.npy", "gone.npy"], "gone.npy: No such file"),
        (["a.npy", "doubles.npy"], "input 'b': it is f64[2, 3], but the model takes f32[n, 3]"),
        (["a.npy", "model.onnx"], "model.onnx: neither a .npy"),
        (["a.npy", "b.npy", "--dim", "n=4..8"], "n is 2, outside its bounds of 4..8"),
    ],
)
def test_run_on_wrong_inputs(shell, difference, inputs, words):
    np.save(shell.folder / "doubles.npy", X.astype(np.float64))
    assert words in shell.fails("run", difference, "-o", "out", "-i", *inputs)


def test_run_cuts_the_graph(shell):
    nodes = [helper.make_node("Neg", ["x"], ["h"]), helper.make_node("Relu", ["h"], ["y"])]
    np.save(shell.folder / "x.npy", X)
    model = shell.save(model_of(nodes, [value("x", [2, 3])]))
    shell.run("run", model, "-i", "x.npy", "--outputs", "y, h", "-o", ".")
    np.testing.assert_array_equal(np.load(shell.folder / "output_1.npy"), -X)


def write_case(shell, name, expected):
    data = shell.folder / name / "test_data_set_0"
    data.mkdir(parents=True)
    shell.save(one_node("Sqrt", [value("x", [3])]), f"{name}/model.onnx")
    for file, array in ("input_0.pb", np.float32([-1, 4, np.inf])), ("output_0.pb", expected):
        (data / file).write_bytes(numpy_helper.from_array(array).SerializeToString())
    return name


def test_verify_judges_each_case(shell):
    right = np.float32([np.nan, 2, np.inf])
    cases = [
        write_case(shell, "value", np.float32([np.nan, 2.01, np.inf])),
        write_case(shell, "nan", np.float32([0, 2, np.inf])),
        write_case(shell, "infinity", np.float32([np.nan, 2, -np.inf])),
        write_case(shell, "type", right.astype(np.float64)),
        write_case(shell, "shape", right[None]),
        "missing",
        write_case(shell, "right", right),
        DIGITS,
    ]
    lines = shell.run("verify", *cases, status=1).stdout.splitlines()
    verdicts = [f"FAIL {case}" for case in cases[:6]] + [f"PASS {case}" for case in cases[6:]]
    assert [line.split(":")[0] for line in lines] == [*verdicts, "2 passed, 6 failed"]
    shell.run("verify", "value", "--rtol", "0.01")


def test_bench(shell):
    arguments = ["bench", DIGITS, "--seconds", "0", "--json", "--profile"]
    report = json.loads(shell.run(*arguments).stdout)
    assert 0 < report["min_ms"] <= report["median_ms"] < report["compile_ms"]
    assert len(report["profile"]) == report["kernels"]
    assert sum(row["share"] for row in report["profile"]) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("stage", ["graph", "core"])
def test_a_dump_compiles_again(shell, stage):
    weights = np.random.default_rng(0).integers(-9, 9, (3, 500)).astype(np.float32)
    model = shell.save(one_node("MatMul", [value("x", [2, 3])], {"w": weights}))
    np.save(shell.folder / "x.npy", X)
    shell.run("dump", model, "--stage", stage, "-o", "dumps/again.fuse")
    shell.run("run", "dumps/again.fuse", "-i", "x.npy", "-o", ".")
    np.testing.assert_array_equal(np.load(shell.folder / "output_0.npy"), X @ weights)


def test_ops(shell):
    assert "onnx.Add" in shell.run("ops", "onnx").stdout.splitlines()
    assert "Add" in shell.run("ops", "onnx.Add").stdout
    assert "onnx.Nothing" in shell.fails("ops", "onnx.Nothing")


def unknown_ops():
    nodes = [helper.make_node("Fizz", ["x"], ["h"]), helper.make_node("Buzz", ["h"], ["y"])]
    return model_of(nodes, [value("x", [2])]).SerializeToString()


def adding(a, b):
    return one_node("Add", [a, b]).SerializeToString()


def binarizer(opset):
    model = one_node("Binarizer", [value("x", [1])], domain="ai.onnx.ml")
    model.opset_import.add(domain="ai.onnx.ml", version=opset)
    return model.SerializeToString()


def endless_loop():
    """It stacks its step number for as long as an input says."""
    inputs = [value("step", [], TensorProto.INT64), value("going", [], TensorProto.BOOL)]
    body = model_of([], inputs, outputs=("going", "step")).graph
    return one_node("Loop", inputs, body=body).SerializeToString()


BAD_MODELS = {
    "empty": (b"", ["empty"]),
    "text": (b"Entry not found", ["not an ONNX model", "Entry not found"]),
    "pointer": (b"version https://git-lfs.github.com/spec/v1\n", ["git lfs pull"]),
    "truncated": (DIGITS.read_bytes()[:-999], ["cut short"]),
    "unknown ops": (unknown_ops(), ["Fizz", "Buzz"]),
    "shapes": (adding(value("a", [2]), value("b", [3])), ["only", "Add", "f32[2]", "f32[3]"]),
    "types": (adding(value("a", [2]), value("b", [2], TensorProto.INT64)), ["only", "i64"]),
    "dimension": (adding(value("a", ["batch"]), value("b", [1])), ["--dim batch="]),
    "unnamed": (adding(value("a", [None]), value("b", [1])), ["a_0"]),
    "strings": (adding(value("a", [1], TensorProto.STRING), value("b", [1])), ["Add", "string"]),
    "attribute": (one_node("Neg", [value("x", [1])], sign=1).SerializeToString(), ["sign"]),
    "opset": (one_node("Neg", [value("x", [1])], opset=999).SerializeToString(), ["999"]),
    "ml opset": (binarizer(opset=6), ["Binarizer at opset 6", "knows is 5"]),
    "endless loop": (endless_loop(), ["Loop", "no value or bound", "--dim y="]),
    "endless size": (
        one_node("ConstantOfShape", [value("x", [1], TensorProto.INT64)]).SerializeToString(),
        ["ConstantOfShape", "no value or bound", "--dim y="],
    ),
}


@pytest.mark.parametrize("name", BAD_MODELS)
def test_a_bad_model_leaves_earlier_output_alone(shell, name):
    content, words = BAD_MODELS[name]
    (shell.folder / "bad.onnx").write_bytes(content)
    (shell.folder / "net.c").write_text("earlier")
    message = shell.fails("compile", "bad.onnx", "-o", "net")
    assert all(word in message for word in ["bad.onnx", *words]), message


def test_a_missing_model(shell):
    assert "gone.onnx: No such file" in shell.fails("compile", "gone.onnx", "-o", "net")
    assert "not a regular file" in shell.fails("compile", ".", "-o", "net")


def test_ops_checks_a_users_examples(shell):
    (shell.folder / "acme.yaml").write_text(
        "version: 1\ndialect: acme\nops:\n"
        "  - op: Twice\n    doc: 2 X.\n    sig: (T X) -> T\n    body: return X + X\n"
        "    examples:\n"
        "      - Twice(f32[1, 2]) -> f32[2, 4]\n"
        "      - Twice(f32[1, 2]) -> f32[2, 5]\n"
    )
    for flags in [], ["--constant"]:
        report = shell.run("ops", "--schema=acme.yaml", "--check", *flags, status=1).stdout
        assert "PASS acme.Twice#1\nFAIL acme.Twice#2: acme.yaml:10" in report


def test_verify_can_refuse_to_bind(shell):
    model = one_node("CumSum", [value("x", [2, 3, 4]), value("k", [], TensorProto.INT64)])
    shell.run("verify", shell.save(model))
    assert "--bind k=" in shell.run("verify", "model.onnx", "--no-bind", status=1).stdout
