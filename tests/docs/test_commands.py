"""Runs each page's Python and then its commands, in a folder with the files that it speaks of."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from commands import succeed
from manual_pages import (
    OF_THE_CHECKOUT,
    blocks_of,
    commands_of,
    hidden_commands,
    shown_files,
)
from netdefs import operator, save_nets

from bench.figures.pages import PAGES
from bench.figures.results import ROOT

HEADER = '<ir_version: 10, opset_import: ["": 21]>'
EMBEDDING = """g (int64[1, seq] tokens) => (float[1, seq, 2] embedding) {
    table = Constant<value = float[2, 2] {1, 2, 3, 4}>()
    embedding = Gather(table, tokens)
}"""
MASKED = """g (int64[1, 4] input_ids, int64[1, 4] attention_mask) => (int64[1, 4] y) {
    y = Mul(input_ids, attention_mask)
}"""
PLACEHOLDERS = {"MODEL": "digits.onnx", "DIR/NAME": "out/m", "FILE": "out/file", "PASS": "fold"}
PLACEHOLDERS |= {"COMMAND": "run"}
# These need a framework, the model hub, a cluster or a compiler that only --full installs.
HEAVY = re.compile(r"smollm|/generate|\.pt2|mlpackage|frozen\.pb|mingw|dask|torch|coremltools")
# What a page takes for granted where it continues a user's script.
BEGINNINGS = {
    "formats.md": """
from pathlib import Path
import coremltools, tensorflow as tf
from coremltools.converters.mil import Builder
program = Builder.program([Builder.TensorSpec((2,))])(lambda x: Builder.relu(x=x))
model = lambda x: tf.nn.relu(x)
"""
}


@pytest.fixture
def folder(tmp_path, fusec, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/digits/digits.onnx", tmp_path)
    for name, text in shown_files().items():
        (tmp_path / name).write_text(text)
    for name, graph in (("model.onnx", MASKED), ("encoder.onnx", EMBEDDING)):
        onnx.save(onnx.parser.parse_model(HEADER + graph), tmp_path / name)
    succeed("gzip", "--keep", tmp_path / "model.onnx")
    for name in ("ids.npy", "mask.npy"):
        np.save(tmp_path / name, np.ones((1, 4), np.int64))
    np.ones(37, np.int64).tofile(tmp_path / "tokens.bin")
    weights = {"b": np.ones(1, np.float32)}
    save_nets(tmp_path, [operator("Add", "data b", "y")], ["data"], ["y"], weights)
    np.save(tmp_path / "photo.npy", np.ones((1, 3, 224, 224), np.float32))
    np.save(tmp_path / "images.npy", np.ones((5, 8, 8), np.float32))
    (tmp_path / "out").mkdir()
    (tmp_path / "build").mkdir()
    (tmp_path / "build/fusec").symlink_to(fusec)
    for programs in (Path(sys.executable).parent, fusec.parent):
        monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(fusec.parent / "python"))
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    return tmp_path


def filled_in(line):
    """Prose also names a command with none of its operands."""
    for placeholder, value in PLACEHOLDERS.items():
        line = re.sub(rf"\b{placeholder}\b", value, line)
    return (
        f"{line} --help" if re.fullmatch(r"fusec (compile|run|verify|bench|dump)", line) else line
    )


def steps_of(page):
    """The page's script, and its commands on a user's files."""
    commands = [each for each in commands_of(page) if not OF_THE_CHECKOUT.match(each.line)]
    return "\n".join(blocks_of(page, "python")), commands


def follow(page, folder, wanted):
    script, commands = steps_of(page)
    if script and wanted(script):
        succeed("python", "-c", BEGINNINGS.get(page.name, "") + script, cwd=folder)
    for command in (each for each in commands if wanted(each.line)):
        shell = ["bash", "-o", "pipefail", "-c", filled_in(command.line)]
        printed = succeed(*shell, cwd=folder, input=b"Hello\n", timeout=1200)
        for line in command.prints.splitlines():
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert re.search(f"^{pattern}$", printed, re.MULTILINE), f"{command.line}\n{printed}"


def is_heavy(page):
    script, commands = steps_of(page)
    return any(map(HEAVY.search, [script, *(each.line for each in commands)]))


@pytest.mark.parametrize("page", [p for p in PAGES if any(steps_of(p))], ids=lambda page: page.name)
def test_the_light_steps(page, folder):
    follow(page, folder, lambda text: not HEAVY.search(text))


@pytest.mark.full
@pytest.mark.parametrize("page", list(filter(is_heavy, PAGES)), ids=lambda page: page.name)
def test_all_steps(page, folder):
    follow(page, folder, lambda _: True)


def test_the_examples_of_the_help(folder):
    graph = "g (float[batch, 2] x) => (float[batch, 2] y) { y = Relu(x) }"
    onnx.save(onnx.parser.parse_model(HEADER + graph), folder / "model.onnx")
    examples = succeed("fusec", "--help").split("For example:\n")[1].split("\n\n")[0]
    succeed("bash", "-e", "-c", examples, cwd=folder)


def test_no_command_stands_where_it_is_not_run():
    assert {page.name: hidden for page in PAGES if (hidden := hidden_commands(page))} == {}


def test_each_place_of_a_command_is_found(tmp_path):
    page = tmp_path / "page.md"
    blocks = {"sh": "ls \\\n-l  # long", "text": "fusec 1\n$ fusec ops", "bash": "ls", "": "./x"}
    fenced = "".join(f"```{kind}\n{code}\n```\n" for kind, code in blocks.items())
    page.write_text(f"Call `fusec_run`, or `fusec ops\ncore`.\n{fenced}")
    assert [command.line for command in commands_of(page)] == ["fusec ops core", "ls -l"]
    assert hidden_commands(page) == ["```bash\nls\n", "$ fusec ops", "./x"]
