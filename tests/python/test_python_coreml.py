"""What a Core ML program has beside tensors: states, classes and blocks within blocks."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import fusec

FILES = Path(__file__).parents[1] / "formats/files"


def test_a_stream_keeps_the_state():
    stream = fusec.load(FILES / "coreml_state.mlpackage", engine="eval").stream()
    x = np.float16([1, 2])
    assert [y.tolist() for y in stream(x)] == [[0, 0], [1, 2]]
    assert [y.tolist() for y in stream(x)] == [[1, 2], [2, 4]]


def test_the_classes_label_the_probabilities():
    model = fusec.load(FILES / "coreml_classifier.mlpackage")
    assert model.outputs[1].labels == ("cat", "dog", "émeu")


def test_unknown_ops_are_named_at_once_at_any_depth(tmp_path):
    package = shutil.copytree(FILES / "coreml_ops.mlpackage", tmp_path / "a.mlpackage")
    program = package / "Data/com.apple.CoreML/model.mlmodel"
    # Only a branch within a loop has a `square`.
    data = program.read_bytes().replace(b"\x0a\x06square", b"\x0a\x06circle")
    program.write_bytes(data.replace(b"\x0a\x06cumsum", b"\x0a\x06cummax"))
    with pytest.raises(fusec.Error, match=r"(?s)(?=.*mil\.circle)(?=.*mil\.cummax)"):
        fusec.load(package, engine="eval").run(
            {"x": np.zeros((2, 4, 4, 6), np.float32), "ids": np.zeros((2, 2), np.int32)}
        )


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, *parts):
    data = b"".join(parts)
    return varint(number << 3 | 2) + varint(len(data)) + data


def operation(op, *fields):
    return field(3, field(1, op), field(3, field(1, b"y")), *fields)


def nested(depth):
    return operation(b"cond", field(4, nested(depth - 1))) if depth else b""


def short_constant():
    """Three elements of 4 bits in one byte."""
    tensor_type = field(1, b"\x08\x19\x10\x01", field(3, field(1, b"\x08\x03")))
    value = field(2, tensor_type) + field(3, field(1, field(7, field(1, b"\x21"))))
    return operation(b"const", field(5, field(1, b"val"), field(2, value)))


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (nested(33), "nested past the limit of 32"),
        (operation(b"cond", field(4, b"\x1a\x7f")), "'true_block' is damaged"),
        (operation(b"cond", field(4) * 3), "it has 3 blocks"),
        (operation(b"write_state"), "has no 'input'"),
        (short_constant(), "3 elements of 4 bits take 2"),
    ],
    ids=["deep", "damaged", "three blocks", "no state", "short"],
)
def test_a_bad_block_is_refused(tmp_path, block, message):
    function = field(2, field(1, b"main"), field(2, field(3, field(2, block))))
    (tmp_path / "a.mlmodel").write_bytes(field(502, function))
    with pytest.raises(fusec.Error, match=message):
        fusec.load(tmp_path / "a.mlmodel")
