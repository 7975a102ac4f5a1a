"""Graphs on which folding, hoisting, or sharing memory or code would go wrong if done naively."""

import numpy as np
import pytest

X = np.float32([1, 2, 3, 4])


@pytest.fixture
def run(shell, native_engine):
    """Run the graph with this text on these arrays, and return its outputs."""

    def outputs(text, inputs, *flags):
        (shell.folder / "model.fuse").write_text(f"fusec 1\n{text}\n")
        for number, array in enumerate(inputs):
            np.save(shell.folder / f"{number}.npy", array)
            flags += ("-i", f"{number}.npy")
        shell.run("run", "model.fuse", "--engine", native_engine.name, "-o", "out", *flags)
        return [np.load(path) for path in sorted((shell.folder / "out").iterdir())]

    return outputs


def test_a_kernel_sees_a_constant_buffer_as_it_was_between_two_writes(run):
    text = """graph g(f32[4] x) -> (y, z):
  A = buffer(f32, [4]); B = buffer(f32, [4])
  kernel i in 4: A[i] = f32(i)
  kernel i in 4: B[i] = A[3 - i] + 10
  kernel i in 4: A[i] = LAST
  y, z = B + x, A + x"""
    b = np.arange(4)[::-1] + 10
    for last, a in (("100", 100), ("B[i] * 2", b * 2)):
        np.testing.assert_array_equal(run(text.replace("LAST", last), [X]), [b + X, a + X])


def test_a_buffer_that_only_a_loop_uses_lasts_from_round_to_round(run):
    text = """graph g(f32[4] x) -> (y):
  A = buffer(f32, [4]); S = x
  y = loop t in 3 carry S:
    P = onnx.CumSum(onnx.CumSum(S, 0), 0); O = buffer(f32, [4])
    kernel i in 4:
      A[i] = (0 if t == 0 else A[i]) + 1
      O[i] = A[i] + 0 * P[i]
    S = onnx.CumSum(onnx.CumSum(onnx.CumSum(O, 0), 0), 0)
    yield O"""
    np.testing.assert_array_equal(run(text, [X])[0], [[1] * 4, [2] * 4, [3] * 4])


def test_a_kernel_whose_divisor_cannot_be_0_does_not_serve_one_whose_divisor_can(run):
    text = """graph g(i32[4] x, i32[4] d) -> (y, z):
  def divide(X, D):
    Y = buffer(i32, [4])
    kernel:
      for i in 4:
        divisor = D[i]
        Y[i] = X[i] / divisor
    return Y
  y, z = divide(x, i32[1, 2, 3, 4]), divide(x, d)"""
    outputs = run(text, [np.int32([10, 20, 30, 40]), np.int32([0, -1, 0, 2])])
    np.testing.assert_array_equal(outputs, [[10, 10, 10, 10], [0, -20, 0, 20]])


def test_a_factor_is_not_packed_ahead_of_the_loop_that_shows_it_exists(shell):
    (shell.folder / "model.fuse").write_text("""fusec 1
graph g(f32[n, 64, 64] a, f32[n, 64, 64] b) -> (y):
  y[q in n, i in 64, j in 64] = sum(k in 64: a[q, i, k] * b[q, j, k])
""")
    for bounds, is_packed in (("n=0..2", True), ("n=0..1", False)):
        flags = ["--stage", "loops", "--target", "avx2", "--dim", bounds]
        assert ("kernel pack" in shell.run("dump", "model.fuse", *flags).stdout) == is_packed


def test_dequantised_bytes_whose_sum_would_wrap_in_integers_stay_floats(run):
    text = """graph g(u8[1, 32768] x, i8[1] zero) -> (y):
  W[k in 32768, n in 2] = i8((k + n) % 4 - 128)
  y = matmul(f32(i32(x) - i32(zero)) * 0.5, f32(i32(W) - 255) * 0.5)"""
    outputs = run(text, [np.full((1, 32768), 255, np.uint8), np.int8([-128])])
    np.testing.assert_allclose(outputs[0], [[32768 * 383 * -381.5 / 4] * 2], rtol=1e-3)


def test_a_zero_point_outside_its_type_does_not_wrap_a_sum(run):
    text = """graph g(i8[1, 20000] x) -> (y):
  W[k in 20000, n in 2] = i8((k + n) % 2 - 128)
  y = onnx.MatMul(f32(i32(x) - 255), f32(i32(W) - 255))"""
    outputs = run(text, [np.full((1, 20000), -128, np.int8)])
    np.testing.assert_allclose(outputs[0], [[20000 * 383 * 382.5] * 2], rtol=1e-3)


def test_a_shape_whose_size_wraps_is_refused(shell):
    (shell.folder / "model.fuse").write_text(f"""fusec 1
graph g(f32[4] x) -> (y):
  y = onnx.Gather(onnx.Reshape(x, i64[{2**62 + 1}, 4]), i64({10**11}))
""")
    assert "is past the limit" in shell.fails("dump", "model.fuse")


def same_pool(y):
    """The largest of each window of 3, at a stride of 2, with an odd pad at the end."""
    padded = np.pad(y, (len(y) % 2, 1), constant_values=-np.inf)
    return np.lib.stride_tricks.sliding_window_view(padded, 3)[::2].max(axis=1)


CHAINS = {
    "onnx.Slice(y, i64[1], i64[-1])": lambda y: y[1:-1],
    "onnx.Slice(y, i64[-2], i64[-1000], i64[0], i64[-1])": lambda y: y[-2::-1],
    "y + x + z": lambda y: y + np.arange(60) + 1,
    "reshape(onnx.MaxPool(reshape(y, [1, 1, y.size]), kernel_shape=[3], strides=[2], "
    'auto_pad="SAME_UPPER"), [(y.size + 1) // 2])': same_pool,
    "reshape(onnx.Transpose(reshape(y, [6, 10])), [60])": lambda y: y.reshape(6, 10).T.ravel(),
}


@pytest.mark.parametrize("step", CHAINS)
def test_a_long_chain_of_sizes_or_indices_that_do_not_simplify_compiles(run, step):
    x = expected = np.arange(60, dtype=np.float32)
    text = "graph g(f32[n] x, f32[m] z) -> (y):\n  y = x"
    for _ in range(24):
        text, expected = f"{text}\n  y = {step}", CHAINS[step](expected)
    flags = ["--dim", "n=0..100", "--dim", "m=0..100"]
    np.testing.assert_array_equal(run(text, [x, np.float32([1])], *flags)[0], expected)


@pytest.mark.parametrize("threads", ["1", "2"])
@pytest.mark.parametrize(
    ("row", "after", "overwrites"), [("i", "1", True), ("0", "1", False), ("i", "H", False)]
)
def test_a_long_row_is_overwritten_only_after_its_last_read(
    run, shell, row, after, overwrites, threads
):
    text = f"""graph g(f32[6, 40000] x) -> (y):
  H = onnx.CumSum(x, 0) * 2
  M[j in 40000] = max(i in 6: H[i, j])
  S[i in 6] = max(j in 40000: H[{row}, j] * M[j] + x[i, j])
  E[i in 6, j in 40000] = H[i, j] - S[i]
  T[i in 6] = max(j in 40000: E[i, j] * x[i, j])
  U[i in 6] = min(j in 40000: E[i, j] + T[i])
  y[j in 40000] = max(i in 6: U[i] * x[i, j] + {after}{"[i, j]" * (after == "H")})"""
    x = np.random.default_rng(0).integers(-99, 99, (6, 40000)).astype(np.float32) / 4
    h = x.cumsum(0) * 2
    e = h - ((h if row == "i" else h[:1]) * h.max(0) + x).max(1, keepdims=True)
    u = (e + (e * x).max(1, keepdims=True)).min(1, keepdims=True)
    expected = (u * x + (h if after == "H" else 1)).max(0)
    np.testing.assert_allclose(run(text, [x], "--threads", threads)[0], expected, rtol=1e-6)
    assert ("it overwrites its source" in shell.run("dump", "model.fuse").stdout) == overwrites
