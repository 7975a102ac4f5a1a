"""Runs the Python and the `fusec` commands of the README and the docs.

A page's blocks run in order, in a folder that has the files which they speak of. A block is run if
it is marked `python`, or if a line of it is a `fusec` command, unless it is marked `text`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from netdefs import operator, save_nets

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^fusec [a-z-]", re.MULTILINE)
EMBEDDING = """g (int64[1, seq] tokens) => (float[1, seq, 2] embedding) {
    table = Constant<value = float[2, 2] {1, 2, 3, 4}>()
    embedding = Gather(table, tokens)
}"""
MASKED = """g (int64[1, 4] input_ids, int64[1, 4] attention_mask) => (int64[1, 4] y) {
    y = Mul(input_ids, attention_mask)
}"""
# For a page that continues a user's script: its start, and a check of what it wrote.
CONVERTERS = (
    """
from pathlib import Path
import coremltools, tensorflow as tf
from coremltools.converters.mil import Builder
program = Builder.program([Builder.TensorSpec((2,))])(lambda x: Builder.relu(x=x))
model = lambda x: tf.nn.relu(x)
""",
    "fusec verify model.mlpackage frozen.pb",
)
SURROUNDINGS = {"formats.md": CONVERTERS, "pytorch.md": ("", "fusec compile net.pt2 -o out/net")}


def blocks(page, is_wanted):
    return [code for kind, code in BLOCK.findall(page.read_text()) if is_wanted(kind, code)]


def commands_of(page):
    return blocks(page, lambda kind, code: kind != "text" and COMMAND.search(code))


def python_of(page):
    return blocks(page, lambda kind, _: kind == "python")


@pytest.fixture
def run(tmp_path, parse, pytestconfig, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/digits/digits.onnx", tmp_path)
    (tmp_path / "app.c").write_text('#include "out/digits.h"\nint main(void) { return 0; }\n')
    (schema, *_) = blocks(ROOT / "docs/schemas.md", lambda kind, _: kind == "yaml")
    (tmp_path / "acme.yaml").write_text(schema)
    onnx.save(parse(MASKED), tmp_path / "model.onnx")
    for name in ("ids.npy", "mask.npy"):
        np.save(tmp_path / name, np.ones((1, 4), np.int64))
    onnx.save(parse(EMBEDDING), tmp_path / "encoder.onnx")
    np.ones(37, np.int64).tofile(tmp_path / "tokens.bin")
    weights = {"b": np.ones(1, np.float32)}
    save_nets(tmp_path, [operator("Add", "data b", "y")], ["data"], ["y"], weights)
    np.save(tmp_path / "image.npy", np.ones((1, 3, 224, 224), np.float32))
    programs = Path(pytestconfig.getoption("--fusec")).absolute().parent
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)

    def run(*command):
        process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert process.returncode == 0, f"{command[-1]}\n{process.stdout}{process.stderr}"

    return run


@pytest.mark.parametrize("page", list(filter(commands_of, PAGES)), ids=lambda page: page.name)
def test_commands(page, run):
    for block in commands_of(page):
        run("bash", "-e", "-o", "pipefail", "-c", block)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.full] * (page.name in SURROUNDINGS))
        for page in filter(python_of, PAGES)
    ],
)
def test_python(page, run):
    start, check = SURROUNDINGS.get(page.name, ("", "true"))
    run(sys.executable, "-c", "\n".join([start, *python_of(page)]))
    run("bash", "-c", check)
