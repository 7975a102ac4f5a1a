"""Each reader's unsupported ops are named at once. TensorFlow Lite's are in tflite/."""

import re
import shutil
from pathlib import Path

import pytest
from commands import Shell, model_of, value
from netdefs import NetDef, operator, save_nets
from onnx import helper

FILES = Path(__file__).parent / "files"


@pytest.fixture
def shell(fusec, tmp_path):
    return Shell(fusec, tmp_path)


def listed(message):
    return set(re.findall(r"^  (\S+?),? ", message, re.M))


def misspell(path, field, ops):
    """Begin each op's name, in the protobuf field of this number, with a Z."""
    content = path.read_bytes()
    for op in ops:
        head = bytes([field << 3 | 2, len(op)])
        assert head + op.encode() in content
        content = content.replace(head + op.encode(), head + b"Z" + op[1:].encode())
    path.write_bytes(content)


def test_onnx_with_a_branch_and_another_domain(shell):
    nodes = [helper.make_node("Inner", ["h"], ["z"])]
    branch = model_of(nodes, [], ["z"]).graph
    nodes = [
        helper.make_node("First", ["x"], ["c"]),
        helper.make_node("Second", ["x"], ["h"], domain="acme"),
        helper.make_node("If", ["c"], ["y"], then_branch=branch, else_branch=branch),
    ]
    message = shell.fails("dump", shell.save(model_of(nodes, [value("x", ["n"])])))
    assert listed(message) == {"onnx.First", "acme.Second", "onnx.Inner"}


def test_caffe2_with_its_init_net_and_an_op_of_no_output(shell):
    operators = [operator("First", "x w", "y"), operator("Second", "y", "")]
    nets = save_nets(shell.folder, operators)
    init = NetDef(op=[operator("OddFill", "", "w")])
    (shell.folder / "init_net.pb").write_bytes(init.SerializeToString())
    message = shell.fails("dump", *nets)
    assert listed(message) == {"caffe2.OddFill", "caffe2.First", "caffe2.Second"}


def test_tensorflow_with_functions(shell):
    path = Path(shutil.copy(FILES.parent / "frozen_graphs/files/control_flow.pb", shell.folder))
    misspell(path, 2, ["Sin", "Max", "TensorListStack"])
    assert listed(shell.fails("dump", path)) == {"ge.Zin", "ge.Zax", "ge.ZensorListStack"}


def test_core_ml(shell):
    package = shutil.copytree(FILES / "coreml_layers.mlpackage", shell.folder / "a.mlpackage")
    misspell(package / "Data/com.apple.CoreML/model.mlmodel", 1, ["conv", "max_pool"])
    assert listed(shell.fails("dump", package)) == {"mil.Zonv", "mil.Zax_pool"}


@pytest.mark.parametrize("count", [150, 1000])
def test_a_long_list_is_whole_or_counts_the_rest(shell, count):
    operators = [operator(f"Odd{i}", "x", f"a/long/name/of/node{i}") for i in range(count)]
    message = shell.fails("dump", *save_nets(shell.folder, operators))
    rest = re.search(r", and (\d+) more$", message)
    assert bool(rest) == (count == 1000)
    assert len(set(re.findall(r"caffe2\.Odd\d+", message))) + (int(rest[1]) if rest else 0) == count
