"""Threads have work to share when the rows, counted at run time, turn out to be few."""

import re
import subprocess

import numpy as np
import onnxruntime
import pytest
from onnx import helper
from test_blocks import PackedWeights, rounded_to_bytes, write_case

from tests.support.engines import Engine

FLAGS = ["--dim", "rows=1..2048"]
DEPTH, COLUMNS, HEADS, KEYS = 576, 1000, 3, 4096


def product_in_blocks(folder, rows):
    rng = np.random.default_rng(rows)
    weights = PackedWeights(rng, 4, 32, DEPTH, columns=COLUMNS)
    x = rng.normal(size=(rows, DEPTH)).astype(np.float32)
    y = rounded_to_bytes(x, 32) @ weights.values.T
    return write_case(folder, [weights.product(4)], weights.constants, {"x": x}, y, open_rows=True)


def attention(folder, rows):
    rng = np.random.default_rng(rows)
    nodes = [
        helper.make_node("Transpose", ["x"], ["queries"], perm=[1, 0, 2]),
        helper.make_node("MatMul", ["queries", "keys"], ["scores"]),
        helper.make_node("Softmax", ["scores"], ["shares"]),
        helper.make_node("MatMul", ["shares", "values"], ["y"]),
    ]
    x, keys, values = (
        rng.normal(size=shape).astype(np.float32) / 4
        for shape in [(rows, HEADS, 64), (HEADS, 64, KEYS), (HEADS, KEYS, 64)]
    )
    case = nodes, {"keys": keys, "values": values}, {"x": x}
    draft = write_case(folder.with_suffix(".draft"), *case, np.ones(1), open_rows=True)
    (y,) = onnxruntime.InferenceSession(draft / "model.onnx").run(None, {"x": x})
    return write_case(folder, *case, y, open_rows=True)


@pytest.mark.parametrize("build", [product_in_blocks, attention])
def test_shares_add_up(verify, native_engine, tmp_path, build):
    folders = [build(tmp_path / str(rows), rows) for rows in (1, 2, 37)]
    verify(Engine(native_engine.name, threads=2), folders, "--atol", "1e-4", *FLAGS)


# 62 panels of 16 columns, and 3 heads.
@pytest.mark.parametrize(("build", "rounds"), [(product_in_blocks, [31, 31]), (attention, [1, 2])])
def test_both_threads_work_on_one_row(fusec, tmp_path, build, rounds):
    model = build(tmp_path / "m", 1) / "model.onnx"
    command = [fusec, "dump", model, "--stage", "loops", "--target", "avx2", "--threads", "2"]
    dump = subprocess.check_output([*command, *FLAGS], text=True)
    count = re.findall(r"for part in 2:\n +for i0 in (.*):", dump)[-1]
    assert [eval(count, {"s0": 1, "part": part}) for part in (0, 1)] == rounds
