"""TensorFlow Lite files that are damaged, or need what fusec lacks."""

import random
from pathlib import Path

import numpy as np
import pytest
from lite_models import LiteModel, table

from fusec import Error, load

WHOLE = Path(__file__).with_name("files") / "dense_i8.tflite"


def dense():
    model = LiteModel()
    inputs = [model.input("i1", [1, 3], 0.5), model.weights("i1", [2, 3], 0.1), -1]
    model.op("FULLY_CONNECTED", inputs, model.tensor("i1", [1, 2], 0.5), "FullyConnected")
    return model


def refusal(shell, model):
    model.save(shell.folder / "model.tflite")
    return shell.fails("compile", "model.tflite", "-o", "out")


def test_all_unknown_ops_are_named(shell):
    model = LiteModel()
    x = model.input("f4", [4])
    for name in "TFLite_Detection_PostProcess", "RFFT2D", "RELU":
        model.op(name, [x], model.tensor("f4"))
    model.op("Logger", [x], None)
    message = refusal(shell, model)
    for name in (
        "tflite_custom.TFLite_Detection_PostProcess",
        "tflite.RFFT2D",
        "tflite_custom.Logger",
    ):
        assert name in message
    assert "RELU" not in message


def test_a_schema_supplies_a_custom_op(tmp_path):
    model = LiteModel()
    model.op("Twice", [model.input("f4", [2])], model.tensor("f4"))
    op = "{op: Twice, doc: Doubles., sig: (T x) -> T, body: return 2 * x}"
    (tmp_path / "ops.yaml").write_text(f"version: 1\ndialect: tflite_custom\nops: [{op}]\n")
    loaded = load(model.save(tmp_path / "model.tflite"), schemas=tmp_path / "ops.yaml")
    assert loaded(np.float32([1, 3])).tolist() == [2, 6]


@pytest.mark.parametrize(
    ("part", "field", "value", "message"),
    [
        ("root", "version", 4, "version 4 of the schema"),
        ("root", "subgraphs", [], "subgraph 0, but has 0"),
        ("graph", "outputs", [-1], "tensor -1"),
        ("op", "inputs", [0, 99], "tensor 99, but has 3"),
        ("op", "outputs", [1], "is a constant, yet is written"),
        ("op", "opcodeIndex", 7, "kind of op 7"),
        ("options", "fusedActivationFunction", 9, "activation has the unknown code 9"),
        ("weights", "buffer", 5, "buffer 5"),
        ("weights", "shape", [2, 4], "6 bytes of data"),
        ("weights", "shape", [-2, -3], "negative size"),
        ("weights", "type", 5, "strings"),
        ("weights", "sparsity", table("SparsityParameters"), "sparse"),
        ("weights", "quantization", None, "the weights are not"),
        ("grid", "scale", [float("nan")], "the scale nan"),
        ("grid", "scale", [0], "no scale"),
        ("grid", "scale", [1, 2], "a scale for each channel"),
        ("grid", "zeroPoint", [300], "zero point 300"),
        ("buffer", "offset", 2**40, "cut short or damaged"),
    ],
)
def test_a_wrong_field_is_named(shell, part, field, value, message):
    model = dense()
    op, (x, weights, _) = model.graph.operators[0], model.graph.tensors
    parts = {"root": model.root, "graph": model.graph, "op": op, "options": op.builtinOptions}
    parts |= {"weights": weights, "grid": x.quantization, "buffer": model.root.buffers[1]}
    setattr(parts[part], field, value)
    error = refusal(shell, model)
    assert "model.tflite" in error
    assert message in error


def test_a_subgraph_that_calls_itself_is_refused(shell):
    model = LiteModel()
    model.op("WHILE", [model.input("i4", [1])], model.tensor("i4"), "While")
    assert "past the limit" in refusal(shell, model)


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    whole, path = WHOLE.read_bytes(), tmp_path / "model.tflite"
    for size in range(8, len(whole) - 16, 37):
        path.write_bytes(whole[:size])
        with pytest.raises(Error, match="cut short"):
            load(path)


def test_wild_offsets_give_a_message_or_a_model(tmp_path):
    whole, generator, refused = WHOLE.read_bytes(), random.Random(0), 0
    for _ in range(300):
        at = 4 * generator.randrange(len(whole) // 4)
        wild = generator.choice([2**32 - 1, 2**31, 2**31 - 1, len(whole) - at, 0])
        (tmp_path / "model.tflite").write_bytes(
            whole[:at] + wild.to_bytes(4, "little") + whole[at + 4 :]
        )
        try:
            load(tmp_path / "model.tflite")
        except Error as error:
            assert "internal" not in str(error)
            refused += 1
    assert refused > 20


def test_the_contents_tell_the_format(shell):
    (shell.folder / "model.bin").write_bytes(WHOLE.read_bytes())
    assert "tflite.FULLY_CONNECTED" in shell.run("dump", "model.bin", "--stage", "graph").stdout
    assert len(load(WHOLE.read_bytes()).inputs) == 2
    (shell.folder / "other.tflite").write_bytes(bytes(range(40)))
    assert "not a TensorFlow Lite model" in shell.fails("dump", "other.tflite")
