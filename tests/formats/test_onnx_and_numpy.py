"""Model and data files in each form that numpy and onnx write, and damaged ones."""

import subprocess

import numpy as np
import onnx
import pytest
from commands import model_of, one_node, value
from onnx import TensorProto, helper, numpy_helper

from bench.generated import build_c

ELEMENTS = [name for name in TensorProto.DataType.keys() if name not in ("UNDEFINED", "STRING")]  # noqa: SIM118
X = np.arange(24).reshape(2, 3, 4)


def run(shell, model, *arguments):
    shell.run("run", model, *arguments, "--engine", "eval", "-o", ".")
    return shell.folder / "output_0.npy"


def identity(shell, dtype, shape):
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return shell.save(one_node("Identity", [value("x", shape, element)]))


@pytest.mark.parametrize("dtype", ["?", "i2", "u8", "f2", "f4", "c8"])
@pytest.mark.parametrize(
    ("version", "order", "endian"), [(1, "C", "<"), (2, "F", "<"), (3, "C", ">"), (1, "F", ">")]
)
def test_npy(shell, dtype, version, order, endian):
    with (shell.folder / "x.npy").open("wb") as file:
        np.lib.format.write_array(file, X.astype(endian + dtype, order=order), (version, 0))
    result = np.load(run(shell, identity(shell, dtype, X.shape), "-i", "x.npy"))
    np.testing.assert_array_equal(result, X.astype(dtype), strict=True)


@pytest.mark.parametrize("shape", [(), (0, 3), (1,)])
def test_npy_of_few_elements(shell, shape):
    np.save(shell.folder / "x.npy", np.full(shape, 7, np.float32))
    result = np.load(run(shell, identity(shell, "f4", shape), "-i", "x.npy"))
    np.testing.assert_array_equal(result, np.full(shape, 7, np.float32), strict=True)


def test_npy_that_cannot_be_read(shell):
    model, path = identity(shell, "f4", [2]), shell.folder / "x.npy"
    for array, words in (np.zeros(2, "M8[D]"), "M8"), (np.zeros(2, "f4,i4"), "structured"):
        np.save(path, array)
        assert words in shell.fails("run", model, "-i", "x.npy")
    np.save(path, np.float32([1, 2]))
    whole = path.read_bytes()
    for length in 6, 9, 40, len(whole) - 1:
        path.write_bytes(whole[:length])
        assert "x.npy" in shell.fails("run", model, "-i", "x.npy")


@pytest.mark.parametrize("name, dtype", [("value_ints", "i8"), ("value_floats", "f4")])
def test_a_long_list_attribute(shell, name, dtype):
    """Its items take from one byte to ten, some of which equal the tag between them."""
    rng = np.random.default_rng(0)
    items = (rng.integers(-(2**63), 2**63, 3000) >> rng.integers(0, 64, 3000)).astype(dtype)
    node = helper.make_node("Constant", [], ["y"], **{name: items.tolist()})
    y = value("y", [3000], helper.np_dtype_to_tensor_dtype(items.dtype))
    model = shell.save(helper.make_model(helper.make_graph([node], "g", [], [y])))
    np.testing.assert_array_equal(np.load(run(shell, model)), items, strict=True)


def constant_of_wire_bytes(shell, attribute):
    """A model whose Constant has these bytes as its attribute, as no writer would give them."""

    def field(number, contents):
        return bytes([8 * number + 2, len(contents) % 128 + 128, len(contents) // 128]) + contents

    node = helper.make_node("Constant", [], ["y"]).SerializeToString() + field(5, attribute)
    model = model_of([], [])
    graph = model.graph.SerializeToString() + field(1, node)
    model.ClearField("graph")
    (shell.folder / "model.onnx").write_bytes(model.SerializeToString() + field(7, graph))
    return "model.onnx"


def test_a_list_attribute_that_other_fields_split(shell):
    halves = [helper.make_attribute("value_ints", range(n, n + 300)) for n in (0, 300)]
    model = constant_of_wire_bytes(shell, b"".join(half.SerializeToString() for half in halves))
    np.testing.assert_array_equal(np.load(run(shell, model)), np.arange(600))


@pytest.mark.parametrize(
    "name, items, last",
    [("value_floats", [1.0], b"\x3d\0\0"), ("value_ints", [1], b"\x40" + b"\xff" * 12 + b"\1")],
    ids=["a short float", "a long varint"],
)
def test_a_list_attribute_with_a_damaged_item(shell, name, items, last):
    sound = helper.make_attribute(name, items * 300).SerializeToString()
    assert "model.onnx" in shell.fails("dump", constant_of_wire_bytes(shell, sound + last))


@pytest.mark.parametrize("name", ELEMENTS)
@pytest.mark.parametrize("raw", [False, True])
def test_every_element_type(shell, name, raw):
    element = TensorProto.DataType.Value(name)
    numbers = [1, -2, 1, -1, 1] if name.startswith("INT") else [1, 2, 2, 1, 2]
    array = np.array(numbers).astype(helper.tensor_dtype_to_np_dtype(element))
    tensor = helper.make_tensor("y", element, [5], array, raw=raw)
    run(shell, shell.save(model_of([], [], constants={"y": tensor})), "--format", "pb")
    assert onnx.load_tensor(shell.folder / "output_0.pb") == numpy_helper.from_array(array, "y")


def test_a_sparse_initializer(shell):
    model = model_of([], [])
    values = numpy_helper.from_array(np.float32([5, 6]), "y")
    indices = numpy_helper.from_array(np.int64([[0, 2], [1, 0]]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [2, 3]))
    assert np.load(run(shell, shell.save(model))).tolist() == [[0, 0, 5], [6, 0, 0]]


def test_a_sequence_in_and_out(shell):
    sequence = numpy_helper.from_list([np.float32([1, 2]), np.float32([3])], "y")
    (shell.folder / "x.pb").write_bytes(sequence.SerializeToString())
    declared = helper.make_tensor_sequence_value_info("x", TensorProto.FLOAT, None)
    run(shell, shell.save(one_node("Identity", [declared])), "-i", "x.pb", "--format", "pb")
    assert onnx.SequenceProto.FromString((shell.folder / "output_0.pb").read_bytes()) == sequence


def external_tensor(name, shape, location, offset):
    tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=shape)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=location)
    tensor.external_data.add(key="offset", value=str(offset))
    return tensor


def external_model(location, offset=1):
    tensor = external_tensor("y", [2], location, offset)
    return model_of([], [], constants={"y": tensor}).SerializeToString()


@pytest.mark.full
def test_weights_over_2_gb(shell, native_engine):
    """The file is sparse. Its last row, and the matrix after it, lie past 2 GiB."""
    rows, width = 2**19 + 9, 1024
    random = np.random.default_rng(0)
    last, matrix = (random.integers(-9, 9, (n, width)).astype(np.float32) for n in (1, width))
    last[0, 0] = 4097  # fits no 16-bit float, so the table keeps its size
    with (shell.folder / "weights").open("wb") as file:
        file.seek((rows - 1) * last.nbytes)
        file.write(last.tobytes() + matrix.tobytes())
    constants = {
        "table": external_tensor("table", [rows, width], "weights", 0),
        "matrix": external_tensor("matrix", matrix.shape, "weights", rows * last.nbytes),
    }
    nodes = [
        helper.make_node("Gather", ["table", "i"], ["row"]),
        helper.make_node("MatMul", ["row", "matrix"], ["y"]),
    ]
    model = shell.save(model_of(nodes, [value("i", [1], TensorProto.INT64)], constants=constants))
    np.save(shell.folder / "i.npy", np.int64([rows - 1]))
    flags = ["--engine", native_engine.name, "--cache", "off", "-o", "."]
    shell.run("run", model, "-i", "i.npy", *flags)
    np.testing.assert_array_equal(np.load(shell.folder / "output_0.npy"), last @ matrix)
    if native_engine.name == "cc":
        refusal = shell.run("compile", model, "--weights", "incbin", "-o", "net", status=1)
        assert "--weights file" in refusal.stderr
        shell.run("compile", model, "--main", "-o", "net")
        build_c("cc", shell.folder / "net")
        subprocess.run([shell.folder / "net", "i.npy", "y.npy"], cwd=shell.folder, check=True)
        np.testing.assert_array_equal(np.load(shell.folder / "y.npy"), last @ matrix)


def test_external_data_in_a_hub_cache(shell):
    blobs, snapshot = shell.folder / "blobs", shell.folder / "snapshot"
    blobs.mkdir()
    snapshot.mkdir()
    (blobs / "1").write_bytes(external_model("weights"))
    (blobs / "2").write_bytes(b"-" + np.float32([3, 4]).tobytes())
    (snapshot / "model.onnx").symlink_to("../blobs/1")
    (snapshot / "weights").symlink_to("../blobs/2")
    assert np.load(run(shell, "snapshot/model.onnx")).tolist() == [3, 4]


@pytest.mark.parametrize(
    ("location", "offset", "words"),
    [
        ("../outside", 0, "the model's folder"),
        ("link", 0, "the model's folder"),
        ("{folder}/outside", 0, "the model's folder"),
        ("gone", 0, "No such file"),
        ("inside", 5, "only 12"),
        ("inside", -4, "not a size"),
    ],
)
def test_bad_external_data(shell, location, offset, words):
    folder = shell.folder / "model"
    folder.mkdir()
    for path in shell.folder / "outside", folder / "inside":
        path.write_bytes(bytes(12))
    (folder / "link").symlink_to("../outside")
    (folder / "m.onnx").write_bytes(external_model(location.format(folder=shell.folder), offset))
    assert words in shell.fails("run", "model/m.onnx")


@pytest.mark.parametrize(
    ("dims", "words"), [([3], "8 bytes"), ([-2], "negative"), ([2**40, 2**40], "limit")]
)
def test_an_initializer_of_the_wrong_size(shell, dims, words):
    tensor = TensorProto(name="y", data_type=TensorProto.FLOAT, dims=dims, raw_data=bytes(8))
    message = shell.fails("run", shell.save(model_of([], [], constants={"y": tensor})))
    assert "initializer 'y'" in message
    assert words in message
