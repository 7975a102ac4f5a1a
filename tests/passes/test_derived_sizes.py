"""Run-time sizes that are formulas of a dimension, or of data, must keep tight bounds."""

import json

import numpy as np
import pytest

HEADS = """fusec 1
graph heads(f32[b, 8, n] x) -> (y):
  frames = onnx.MaxPool(x, kernel_shape=[4], strides=[2])
  longer = onnx.MaxPool(x, kernel_shape=[2], strides=[2])
  h = onnx.Transpose(frames + onnx.Slice(longer, [0], [-1], [2]), perm=[0, 2, 1])
  split = onnx.Reshape(h, [b, h.shape[1], -1, 4], allowzero=1)
  y = onnx.Softmax(onnx.MatMul(split, onnx.Transpose(split, perm=[0, 1, 3, 2])))
"""

WINDOW = """fusec 1
graph window(f32[n] x, i64[1] start, i64[1] end) -> (y):
  y = onnx.Slice(x, start * 2, end * 2)
"""


@pytest.mark.parametrize("shortest", [1, 4])
def test_heads_are_split_after_a_window_over_a_run_time_length(shell, shortest):
    (shell.folder / "g.fuse").write_text(HEADS)
    dims = ["--dim=b=1..4", f"--dim=n={shortest}..100"]
    x = np.random.default_rng(0).normal(size=(3, 8, 12)).astype(np.float32)
    np.save(shell.folder / "x.npy", x)
    shell.run("run", "g.fuse", *dims, "-i", "x.npy", "-o", ".")

    pairs = x.reshape(3, 8, 6, 2).max(-1)
    h = np.maximum(pairs[..., :-1], pairs[..., 1:]) + pairs[..., :-1]
    split = h.transpose(0, 2, 1).reshape(3, 5, 2, 4)
    scores = np.exp((split @ split.swapaxes(2, 3)).astype(np.float64))
    expected = scores / scores.sum(-1, keepdims=True)
    np.testing.assert_allclose(np.load(shell.folder / "output_0.npy"), expected, atol=1e-5)
    report = json.loads(shell.run("bench", "g.fuse", *dims, "--seconds=0", "--json").stdout)
    assert report["workspace_bytes"] < 50_000  # x is 12,800 bytes at most


@pytest.mark.parametrize(("start", "end"), [(1, 3), (-2, 99), (-99, -1), (3, 1)])
def test_a_slice_at_run_time_positions(shell, start, end):
    (shell.folder / "g.fuse").write_text(WINDOW)
    shell.run("compile", "g.fuse", "--dim=n=1..9", "-o", "net")
    assert "at most 9 elements" in (shell.folder / "net.h").read_text()
    x = np.arange(7, dtype=np.float32)
    for name, array in ("x", x), ("start", np.int64([start])), ("end", np.int64([end])):
        np.save(shell.folder / name, array)
    shell.run("run", "g.fuse", "--dim=n=1..9", "-i", "x.npy", "start.npy", "end.npy", "-o", ".")
    expected = x[2 * start : 2 * end]
    np.testing.assert_array_equal(np.load(shell.folder / "output_0.npy"), expected)
