"""@fusec.jit and fusec.ops, against numpy."""

import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fusec
from fusec import ops

RANDOM = np.random.default_rng(0)
A, B = RANDOM.uniform(0.5, 3, (2, 5, 19)).astype(np.float32)
M, N = RANDOM.integers(1, 9, (2, 5, 19), dtype=np.int32)
OWN = """version: 1
dialect: acme
ops:
  - op: SquaredRelu
    doc: max(X, 0) squared, times a scale.
    sig: (T X; float scale=1.0) -> T
    body: return max(X, 0) * max(X, 0) * scale
"""


@fusec.jit
def chain(a, b, c, d, e):
    return a * b + c * d - np.tanh(e)


def in_place(a, b):
    c = a * 2
    alias = c
    c += b
    np.maximum(c, 4, out=c)
    return alias


FLOAT_FORMULAS = [
    lambda a, b: (a + b, a - b, a * b, a / b, a // b, -a % b, a**b, -a, +a, abs(-a), a @ B.T),
    lambda a, b: (2 + a, 2 - a, -2.5 * a, 1 / a, a**2, a**-0.5, 2**a, 0.5**a, a - -1, a * 1e-7),
    lambda a, b: (a < b, a <= b, a > 1, a >= b, a == b, a != b, a < float("inf"), a * float("nan")),
    lambda a, b: ((a > 1) & (b > 1), (a > 1) + (b > 1), (a > 1) * (b > 1), ~(a > 1), (a > 1) * b),
    lambda a, b: (np.where(a > b, a, 0), np.maximum(a, 1), np.minimum(a, b), np.fmod(-a, b)),
    lambda a, b: [f(a) for f in (np.exp, np.expm1, np.log, np.log1p, np.sqrt, np.sin, np.cos)],
    lambda a, b: [f(a) for f in (np.floor, np.ceil, np.rint, np.trunc, np.sign, np.square)],
    lambda a, b: (np.tan(a / 3), np.isnan(a), np.isinf(a), a.astype(np.int8), a.astype("f2")),
    lambda a, b: (B - a, a * B[0], np.float32(3) * a, a, a, in_place(a, b)),
]
INTEGER_FORMULAS = [
    lambda m, n: (m + n, m / n, m / 2, 7 / m, -m // n, -m % n, m**n, 2**m, m**0.5, m << n, m >> 1),
    lambda m, n: (m & n, m | 4, m ^ n, ~m, m > 4),
]


@pytest.mark.parametrize(
    ("formula", "inputs"),
    [*((f, (A, B)) for f in FLOAT_FORMULAS), *((f, (M, N)) for f in INTEGER_FORMULAS)],
)
def test_a_formula_agrees_with_numpy(formula, inputs):
    for result, expected in zip(fusec.jit(formula)(*inputs), formula(*inputs), strict=True):
        assert_allclose(result, expected, rtol=1e-5, atol=1e-6, strict=True)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_a_python_float_takes_the_type_of_the_array(dtype):
    def formula(a):
        return a == 0.1, a - 0.1, a % 0.1, a // 0.1, 0.1 // a, a // -np.inf

    a = np.array([0.1, 1, 2.5, -3], dtype)
    for result, expected in zip(fusec.jit(formula)(a), formula(a), strict=True):
        assert_array_equal(result, expected, strict=True)


def test_a_python_integer_does_not_wrap():
    a = np.uint8([0, 100, 255])
    for formula in (lambda a: a < 300, lambda a: a / 300, lambda a: a // 255):
        assert_array_equal(fusec.jit(formula)(a), formula(a), strict=True)
    for formula in (lambda a: a // 300, lambda a: -1 * a):
        with pytest.raises(fusec.Error, match=r"^\S+test_python_jit.py:\d+: .* bounds for uint8"):
            fusec.jit(formula)(a)


def test_a_chain_is_one_kernel(tmp_path):
    assert_allclose(chain(A, B, B, A, e=B), 2 * A * B - np.tanh(B), rtol=1e-5, atol=1e-6)
    summary = chain.model(A, B, B, A, B).emit_c(tmp_path / "chain")
    assert re.search(r"kernels\W+1\b|\b1 kernel", summary), summary


def test_shapes_types_and_constants_may_change():
    traces = []

    @fusec.jit(cache=False)
    def scaled(a, b, scale=1):
        traces.append(scale)
        return (a + b) * scale

    for size in range(2, 19):
        assert_array_equal(scaled(A[0, :size], B[0, :size]), (A + B)[0, :size])
    assert len(traces) == 1
    for a, b in [(A, B[0]), (A[:, :1], B[:1]), (M, N), (A.T, B.T), (A[:0], B[:0]), (A[0, 0], B)]:
        assert_array_equal(scaled(a, b), a + b, strict=True)
    assert not np.signbit(scaled(A, B, 0.0)).any()
    assert np.signbit(scaled(A, B, -0.0)).all()
    assert_array_equal(scaled(A, B, scale=np.float32(2)), (A + B) * 2)


def test_ops_of_every_dialect_mix():
    @fusec.jit
    def mixed(a, b):
        values, positions = ops.onnx.TopK(a, 2)
        left, _ = ops.onnx.Split(a, [4, 15], axis=1, results=2)
        joined = ops.onnx.Concat(left, values, axis=-1)
        return ops.mil.floor_div(a, b), positions, joined, chain(a, a, a, a, ops.core.exp(b) * 0)

    floor, positions, joined, nested = mixed(A, B)
    assert_array_equal(floor, A // B)
    assert_array_equal(positions, np.argsort(-A)[:, :2])
    assert_array_equal(joined, np.hstack([A[:, :4], -np.sort(-A)[:, :2]]))
    assert_allclose(nested, 2 * A * A, rtol=1e-6)


def test_an_op_runs_alone():
    assert_allclose(ops.onnx.ReduceSum(A, [1], keepdims=False), A.sum(1), rtol=1e-6)
    assert_array_equal(ops.onnx.Einsum(M, equation="ij->ji"), M.T)
    assert len(ops.onnx.TopK(A, 1)) == 2
    assert_array_equal(ops.onnx.Split(A, [5], results=1), A)


def test_a_users_op(tmp_path):
    (tmp_path / "acme.yaml").write_text(OWN)
    acme = ops.load(tmp_path / "acme.yaml").acme
    assert "max(X, 0) squared" in acme.SquaredRelu.__doc__
    result = fusec.jit(lambda a: acme.SquaredRelu(a - 1, scale=0.5) + 1)(A)
    assert_allclose(result, np.maximum(A - 1, 0) ** 2 * 0.5 + 1, rtol=1e-6)


def test_the_namespaces_list_their_ops():
    assert {"onnx", "mil", "ge", "caffe2", "core"} <= set(dir(ops))
    assert "floor_div(T x, T y)" in ops.mil.floor_div.__doc__
    assert all(getattr(ops.torch, name).__doc__ for name in dir(ops.torch))
    assert "Gelu" in dir(ops.com.microsoft)
    with pytest.raises(AttributeError, match=r"no op or dialect onnx\.Rleu"):
        ops.onnx.Rleu(A)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a, b: a if a > 0 else b, "numpy.where"),
        (lambda a, b: np.sort(a), "numpy.sort cannot be traced"),
        (lambda a, b: np.add(a, a, out=A), "numpy.add cannot be traced"),
        (lambda a, b: a[0], "cannot be indexed"),
        (lambda a, b: None, "must return an array"),
        (
            lambda a, b: ops.onnx.Add(a, b),
            r"^\S+test_python_jit.py:\d+: .*f32.*i32",
        ),
        (lambda a, b: ops.onnx.Gather(a, b + 9), r"^\S+test_python_jit.py:\d+: .*out of range"),
        (lambda a, b: a - [1, 2], "an operand is a list"),
        (lambda a, b: ops.onnx.Split(a, [1, 4]), "results=2"),
        (lambda a, b: a << b, "left_shift"),
        (lambda a, b: a + A.T, "broadcast"),
        (lambda a, b: ops.onnx.Softmax(a, axes=1), "axes"),
        (lambda a, b: a + {}, "expected an array"),
    ],
)
def test_a_mistake_names_its_cause(function, message):
    with pytest.raises(fusec.Error, match=message):
        fusec.jit(function)(A, M)


def test_a_traced_value_cannot_be_kept():
    kept = []
    fusec.jit(lambda a: kept.append(a) or a)(A)
    with pytest.raises(fusec.ArgumentError, match="outside the call"):
        kept[0] + 1


def test_pickling():
    assert pickle.loads(pickle.dumps(chain)) is chain
    assert_array_equal(pickle.loads(pickle.dumps(fusec.jit(in_place)))(A, B), in_place(A, B))


@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float64, np.complex64])
def test_the_type_and_the_rank_of_an_ops_result_are_known(dtype):
    def product(a, b):
        result = a + a
        result @= ops.onnx.Transpose(b)  # only a matrix may stand here
        return result

    a = np.arange(4).reshape(2, 2).astype(dtype)
    np.testing.assert_array_equal(fusec.jit(product)(a, a), (a + a) @ a.T, strict=True)
