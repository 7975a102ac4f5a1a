"""Products with weights in blocks give numpy's answers, and large constants are stored once."""

import itertools
import re

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from bench.folders import write_data_set
from tests.support.engines import Engine

COLUMNS = 45
EVALUATOR = Engine("eval", "avx2")  # it runs the loops of any target, and builds nothing


def write_case(folder, nodes, constants, inputs, expected, open_rows=False):
    ports = [
        helper.make_tensor_value_info(
            name,
            helper.np_dtype_to_tensor_dtype(value.dtype),
            ["rows", *value.shape[1:]] if open_rows else value.shape,
        )
        for name, value in inputs.items()
    ]
    output = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)
    stored = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "blocks", ports, [output], stored)
    folder.mkdir()
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), folder / "model.onnx")
    write_data_set(folder, 0, inputs, {"y": expected.astype(np.float32)})
    return folder


def pack(codes, bits):
    each = 8 // bits
    padded = np.pad(codes, [(0, 0), (0, -codes.shape[1] % each)]).reshape(len(codes), -1, each)
    return (padded << bits * np.arange(each)).sum(-1).astype(np.uint8)


def rounded_to_bytes(x, block):
    blocks = np.pad(x, [(0, 0), (0, -x.shape[1] % block)]).reshape(len(x), -1, block)
    largest = np.maximum(np.abs(blocks).max(-1, keepdims=True), np.float32(1e-30))
    codes = np.rint(blocks * (np.float32(127) / largest))
    return (codes * largest.astype(np.float64) / 127).reshape(len(x), -1)[:, : x.shape[1]]


class PackedWeights:
    def __init__(self, rng, bits, block, depth, zeros=None, columns=COLUMNS):
        blocks = -(-depth // block)
        codes = rng.integers(0, 1 << bits, (columns, blocks * block))
        codes[0] = (1 << bits) - 1  # which takes the sums to their limits
        scales = rng.uniform(-1, 1, (columns, blocks)).astype(np.float32) / (1 << bits)
        self.constants = {"w": pack(codes, bits).reshape(columns, blocks, -1), "scales": scales}
        points = np.full(scales.shape, 1 << (bits - 1))
        if zeros == "packed":
            points = rng.integers(0, 1 << bits, scales.shape)
            self.constants["zeros"] = pack(points, bits)
        elif zeros == "float":
            points = self.constants["zeros"] = rng.uniform(0, 9, scales.shape).astype(np.float32)
        centred = codes - points.repeat(block, 1).astype(np.float64)
        self.values = (centred * scales.repeat(block, 1))[:, :depth]
        self.sizes = {"K": depth, "N": columns, "bits": bits, "block_size": block}

    def product(self, level):
        inputs, attributes = ["x", *self.constants], {**self.sizes, "accuracy_level": level}
        return helper.make_node("MatMulNBits", inputs, ["y"], domain="com.microsoft", **attributes)


def write_product(folder, level, rows, bits, block, depth, zeros, *, is_rounded, open_rows=False):
    rng = np.random.default_rng(rows)
    weights = PackedWeights(rng, bits, block, depth, zeros)
    x = rng.normal(size=(rows, depth)).astype(np.float32)
    x[0, :32], x[-1, 32:64] = -1, 0
    y = (rounded_to_bytes(x, block) if is_rounded else x) @ weights.values.T
    return write_case(folder, [weights.product(level)], weights.constants, {"x": x}, y, open_rows)


# Rows, bits, the size of a block, the length of the sum, and the kind of zero points.
PRODUCTS = [
    (1, 4, 32, 96, None),
    (7, 4, 32, 70, "packed"),
    (2, 4, 16, 48, None),
    (2, 4, 128, 300, "packed"),
    (5, 8, 32, 96, None),
    (1, 8, 64, 128, "packed"),
    (2, 2, 32, 96, "packed"),
    (3, 4, 32, 96, "float"),
]


@pytest.mark.sweep
@pytest.mark.parametrize("level", [0, 4])
def test_products_in_blocks(verify, engine, tmp_path, level):
    folders = [
        write_product(tmp_path / str(n), level, *case, is_rounded=level and "float" not in case)
        for n, case in enumerate(PRODUCTS)
    ]
    verify(engine, folders, "--atol", "2e-5")


@pytest.mark.parametrize("target", ["avxvnni", "avx512vnni", "neon-dot", "neon-i8mm"])
def test_each_form_of_dot_product(verify, tmp_path, target):
    folders = [
        write_product(tmp_path / str(bits), 4, 3, bits, 32, 96, "packed", is_rounded=True)
        for bits in (4, 8)
    ]
    verify(Engine("eval", target), folders, "--atol", "2e-5")


def test_rows_counted_at_run_time(verify, engine, tmp_path):
    folder = write_product(tmp_path / "m", 4, 11, 4, 32, 96, None, is_rounded=True, open_rows=True)
    verify(engine, [folder], "--atol", "2e-5", "--dim", "rows=1..64")


def test_exact_keeps_the_data_in_floats(verify, tmp_path):
    folder = write_product(tmp_path / "m", 4, 3, 4, 32, 96, None, is_rounded=False)
    verify(EVALUATOR, [folder], "--atol", "2e-5", "--exact")


def test_the_data_is_rounded_as_in_onnx_runtime(verify, tmp_path):
    rng = np.random.default_rng(0)
    weights = PackedWeights(rng, 4, 32, 96)
    inputs = {"x": rng.normal(size=(3, 96)).astype(np.float32)}
    case = [weights.product(4)], weights.constants, inputs
    model = write_case(tmp_path / "draft", *case, np.ones(1)) / "model.onnx"
    (y,) = onnxruntime.InferenceSession(model).run(None, inputs)
    verify(EVALUATOR, [write_case(tmp_path / "m", *case, y)], "--atol", "2e-5")


def test_a_nan_spoils_its_own_row(verify, engine, tmp_path):
    rng = np.random.default_rng(0)
    weights, x = PackedWeights(rng, 4, 32, 96), rng.normal(size=(2, 96)).astype(np.float32)
    x[1, 40] = np.nan
    y = rounded_to_bytes(x, 32) @ weights.values.T
    folder = write_case(tmp_path / "m", [weights.product(4)], weights.constants, {"x": x}, y)
    verify(engine, [folder], "--atol", "2e-5")


def test_like_layers_keep_their_own_weights(verify, tmp_path):
    rng = np.random.default_rng(0)
    x = y = rng.normal(size=(3, 64)).astype(np.float32)
    nodes, constants = [], {}
    names = ["x", "a", "b", "c", "y"]
    for source, result in itertools.pairwise(names):
        weights = PackedWeights(rng, 4, 32, 64, columns=64)
        own = {f"{name}_{result}": value for name, value in weights.constants.items()}
        node = weights.product(0)
        node.input[:], node.output[:] = [source, *own], [result]
        nodes, constants, y = [*nodes, node], constants | own, y @ weights.values.T
    verify(EVALUATOR, [write_case(tmp_path / "m", nodes, constants, {"x": x}, y)], "--atol", "1e-4")


def weight_bytes(shell, folder, *flags):
    dump = shell.run("dump", folder / "model.onnx", "--stage", "loops", "--target", "avx2", *flags)
    return int(re.search(r"(\d+) bytes of weights", dump.stdout)[1])


@pytest.mark.parametrize(("bits", "level"), [(4, 0), (4, 4), (8, 4)])
def test_a_tied_embedding_reads_the_packed_blocks(shell, verify, tmp_path, bits, level):
    weights = PackedWeights(np.random.default_rng(0), bits, 32, 96, columns=63)
    ids, sizes = np.array([0, 62, 17, -1, 31]), {"bits": bits, "block_size": 32}
    nodes = [
        helper.make_node("Reshape", ["w", "shape"], ["table"]),
        helper.make_node(
            "GatherBlockQuantized",
            ["table", "ids", "scales"],
            ["x"],
            domain="com.microsoft",
            **sizes,
        ),
        weights.product(level),
    ]
    x = weights.values[ids].astype(np.float32)
    y = (rounded_to_bytes(x, 32) if level else x) @ weights.values.T
    constants = {**weights.constants, "shape": np.array([63, -1])}
    folder = write_case(tmp_path / "m", nodes, constants, {"ids": ids}, y)
    verify(EVALUATOR, [folder], "--atol", "2e-5")
    assert weight_bytes(shell, folder) < 1.05 * sum(c.nbytes for c in constants.values())


def write_tied_floats(folder, element, last_bit):
    rng = np.random.default_rng(0)
    bits = rng.normal(size=(256, 1 << 14)).astype(element).astype(np.float32).view(np.uint32)
    bits[-1, -1] |= last_bit
    table, ids = bits.view(np.float32), np.array([5, -1, 4097, *range(6)])
    nodes = [
        helper.make_node("Transpose", ["w"], ["table"]),
        helper.make_node("Gather", ["table", "ids"], ["x"]),
        helper.make_node("MatMul", ["x", "w"], ["y"]),
    ]
    y = table.T[ids].astype(np.float64) @ table
    return write_case(folder, nodes, {"w": table}, {"ids": ids}, y, open_rows=True), table.nbytes


@pytest.mark.parametrize("element", [ml_dtypes.bfloat16, np.float16])
def test_floats_that_fit_16_bits_are_halved_and_stored_once(shell, verify, tmp_path, element):
    folder, size = write_tied_floats(tmp_path / "m", element, last_bit=0)
    for engine in (EVALUATOR, Engine("cc", threads=2)):
        verify(engine, [folder], "--atol", "1e-4", "--dim", "rows=1..64")
    assert weight_bytes(shell, folder, "--dim", "rows=1..64") < 0.51 * size
    assert weight_bytes(shell, folder, "--dim", "rows=64") >= size


@pytest.mark.parametrize("element", [ml_dtypes.bfloat16, np.float16])
def test_one_float_that_does_not_fit_keeps_them_whole(shell, tmp_path, element):
    folder, size = write_tied_floats(tmp_path / "m", element, last_bit=1)
    assert size <= weight_bytes(shell, folder, "--dim", "rows=1..64") < 1.01 * size


def test_folded_weights_outlive_their_node(verify, tmp_path):
    rng = np.random.default_rng(0)
    w = rng.integers(-8, 8, (1 << 14, 256)).astype(np.float32)
    x = rng.integers(-8, 8, (1, len(w))).astype(np.float32)
    nodes = [helper.make_node("Neg", ["w"], ["v"]), helper.make_node("MatMul", ["x", "v"], ["y"])]
    verify(EVALUATOR, [write_case(tmp_path / "m", nodes, {"w": w}, {"x": x}, x @ -w)])
