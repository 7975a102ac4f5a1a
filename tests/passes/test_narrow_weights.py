"""Weights that a model stores narrow stay narrow, and give numpy's answers on every engine."""

import re

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from bench.folders import write_data_set

K, N = 96, 77


def half(rng):
    stored = rng.normal(size=(K, N)).astype(np.float16)
    node = helper.make_node("Cast", ["stored"], ["w"], to=TensorProto.FLOAT)
    return node, {"stored": stored}, stored.astype(np.float64)


def bytes_by_column(rng):
    stored, scale = rng.integers(-128, 128, (K, N), np.int8), rng.random(N, np.float32) / 64
    node = helper.make_node("DequantizeLinear", ["stored", "scale"], ["w"], axis=1)
    return node, {"stored": stored, "scale": scale}, stored * scale.astype(np.float64)


def nibbles_by_block(rng):
    values, scale = rng.integers(-8, 8, (K, N)), rng.random((K // 32, N), np.float32)
    stored = values.astype(helper.tensor_dtype_to_np_dtype(TensorProto.INT4))
    node = helper.make_node("DequantizeLinear", ["stored", "scale"], ["w"], axis=0, block_size=32)
    return node, {"stored": stored, "scale": scale}, values * scale.repeat(32, 0).astype(np.float64)


def eight_bit_floats(rng):
    stored = rng.normal(size=(K, N)).astype(helper.tensor_dtype_to_np_dtype(TensorProto.FLOAT8E5M2))
    node = helper.make_node("Cast", ["stored"], ["w"], to=TensorProto.FLOAT)
    return node, {"stored": stored}, stored.astype(np.float64)


def write_case(folder, storage, rows):
    rng = np.random.default_rng(rows)
    node, constants, weights = storage(rng)
    x = rng.normal(size=(rows, K)).astype(np.float32)
    graph = helper.make_graph(
        [node, helper.make_node("MatMul", ["x", "w"], ["y"])],
        "narrow",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    folder.mkdir()
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)]), folder / "model.onnx"
    )
    write_data_set(folder, 0, {"x": x}, {"y": (x @ weights).astype(np.float32)})
    return folder


STORAGES = [half, eight_bit_floats, bytes_by_column, nibbles_by_block]


@pytest.mark.sweep
def test_narrow_weights_give_the_right_product(verify, engine, tmp_path):
    cases = [(storage, rows) for storage in STORAGES for rows in (1, 5, 37)]
    folders = [write_case(tmp_path / f"{s.__name__}_{rows}", s, rows) for s, rows in cases]
    verify(engine, folders, "--atol", "1e-4")


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize(("target", "rows"), [("portable", 37), ("avx2", 1), ("avx2", 37)])
def test_narrow_weights_stay_small(shell, tmp_path, storage, target, rows):
    model = write_case(tmp_path / "case", storage, rows) / "model.onnx"
    summary = shell.run("compile", model, "--target", target, "-o", tmp_path / "m").stdout
    assert int(re.search(r"weights +(\d+)", summary)[1]) < 0.75 * K * N * 4
