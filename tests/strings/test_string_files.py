"""Strings in the command's files, in graph text, and in generated C."""

import json
import re
import shlex
import subprocess

import numpy as np
import onnx
import pytest
from commands import Shell
from onnx import numpy_helper
from string_models import CASES, WORDS, assert_same, expected, parse

from bench.generated import build_c

SAME = parse("(string[n, 2] x) => (string[n, 2] y) { y = Identity(x) }")
TEXT = WORDS.astype(str).reshape(-1, 2)
NOT_TEXT = np.array([[b"\xff", b""], [b"\xc0\x80", b"a\0b"]])


@pytest.fixture
def shell(fusec, tmp_path):
    return Shell(fusec, tmp_path)


def save_inputs(folder, feed):
    for name, value in feed.items():
        np.save(folder / f"{name}.npy", value.astype(str) if value.dtype == object else value)
    return [f"{name}.npy" for name in feed]


def load_outputs(folder, count):
    arrays = [np.load(folder / f"output_{i}.npy") for i in range(count)]
    return [array.astype(object) if array.dtype.kind == "U" else array for array in arrays]


def suggested_flags(shell, *command):
    flags = shlex.split(shell.fails(*command).splitlines()[-1])
    return ["n=0..8" if flag.startswith("n=") else flag for flag in flags]


def build_program(shell, proto):
    onnx.save(proto, shell.folder / "m.onnx")
    command = "compile", "m.onnx", "-o", "model", "--main"
    shell.run(*command, *suggested_flags(shell, *command))
    build_c("cc", shell.folder / "program", "-O1", "-Wall", "-Wextra", "-Werror")
    return lambda *arguments: subprocess.run(
        ["./program", *arguments], cwd=shell.folder, capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("name", ["labels", "encoders", "movement", "split", "branches"])
def test_generated_c(shell, name):
    proto, feeds = CASES[name]
    program = build_program(shell, proto)
    outputs = [f"output_{i}.npy" for i in range(len(proto.graph.output))]
    for feed in feeds:
        run = program(*save_inputs(shell.folder, feed), *outputs, f"n={len(feed['x'])}")
        assert run.returncode == 0, run.stderr
        assert_same(load_outputs(shell.folder, len(outputs)), expected(proto, feed))


def test_the_files_of_a_generated_program(shell):
    program, folder = build_program(shell, SAME), shell.folder
    for array, wanted in (TEXT.astype(">U300"), TEXT), (NOT_TEXT, NOT_TEXT):
        np.save(folder / "x.npy", array)
        program("x.npy", "block", f"n={len(array)}").check_returncode()
        program("block", "y.npy", f"n={len(array)}").check_returncode()
        assert_same(np.load(folder / "y.npy"), wanted)
    block = np.array([0, 1, 1, 3, 6], "<i8").tobytes() + b"\xff\xc0\x80a\0b"
    assert (folder / "block").read_bytes() == block
    (folder / "block").write_bytes(block[:8] + b"\5" + block[9:])
    assert "never fall" in program("block", "y.npy", "n=2").stderr
    assert "the model takes" in program("x.npy", "y.npy", "n=1").stderr
    np.save(folder / "x.npy", np.array([["a" * 5000, ""]]))
    assert "y_bytes is outside its bounds" in program("x.npy", "y.npy", "n=1").stderr


@pytest.mark.parametrize("array", [TEXT, np.asfortranarray(TEXT), TEXT.astype(">U300"), NOT_TEXT])
def test_run_on_npy_and_pb(shell, array):
    onnx.save(SAME, shell.folder / "m.onnx")
    np.save(shell.folder / "x.npy", array)
    shell.run("run", "m.onnx", "--engine=eval", "-i", "x.npy", "-o", "pb", "--format", "pb")
    items = [item if isinstance(item, bytes) else item.encode() for item in array.ravel().tolist()]
    assert onnx.load_tensor(shell.folder / "pb/output_0.pb").string_data == items
    shell.run("run", "m.onnx", "--engine=eval", "-i", "pb/output_0.pb", "-o", ".")
    np.testing.assert_array_equal(np.load(shell.folder / "output_0.npy"), array)


def test_what_npy_cannot_hold_is_refused(shell):
    onnx.save(SAME, shell.folder / "m.onnx")
    array = np.array([["a\0", ""]], object)
    np.save(shell.folder / "x.npy", array)
    assert "astype(str)" in shell.fails("run", "m.onnx", "-i", "x.npy")
    onnx.save_tensor(numpy_helper.from_array(array), shell.folder / "x.pb")
    assert "--format pb" in shell.fails("run", "m.onnx", "--engine=eval", "-i", "x.pb", "-o", "out")
    assert not list(shell.folder.glob("out/*"))


@pytest.mark.parametrize("stage", ["graph", "core"])
def test_a_dump_runs_again(shell, stage):
    proto = parse(
        """(string[n] x) => (string[m] y, bool[m] z) {
        y = Concat<axis=0>(x, odd, null, many)
        b = Constant<value_string="b">()
        z = Equal(y, b) }"""
    )
    for name, items in {"odd": ['"\\\n', "é"], "null": ["a\0b"], "many": ["b", "c"] * 40}.items():
        proto.graph.initializer.append(numpy_helper.from_array(np.array(items, object), name))
    onnx.save(proto, shell.folder / "m.onnx")
    flags = ["--dim=n=8", "--dim=y_bytes=0..999"]
    shell.run("dump", "m.onnx", "--stage", stage, *flags, "-o", "m.fuse")
    (path,) = save_inputs(shell.folder, {"x": WORDS})
    shell.run("run", "m.fuse", "--engine=eval", "-i", path, "-o", ".")
    assert_same(load_outputs(shell.folder, 2), expected(proto, {"x": WORDS}))


def test_an_input_does_not_count_as_the_largest_block(shell):
    name = shell.save(SAME)
    summary = shell.run("dump", name, "--dim", "n=2", "--dim", "y_bytes=0..64").stdout
    counts = re.findall(r"^(?:operations|moved) +(\d+)|(\d+) (?:operations|bytes;)", summary, re.M)
    assert 0 < max(int("".join(count)) for count in counts) < 100_000
    files = save_inputs(shell.folder, {"x": TEXT})
    report = shell.run("bench", name, "-i", *files, "--seconds=0", "--profile", "--json").stdout
    for row in json.loads(report)["profile"]:
        assert 1e6 * row["ms"] * max(row["gflops"], row["gbytes"]) < 1e6
