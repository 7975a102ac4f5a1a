"""The functions that fusec computes with polynomials or with bits, against wider arithmetic."""

import math

import numpy as np
import onnx
import pytest
from graphs import describe, f32, make_model, new_graph

# The function, and the error in ULP that its schema states.
IN_F32 = {
    "Exp": (np.exp, 2.8),
    "Log": (np.log, 3.2),
    "Tanh": (np.tanh, 2.8),
    "Erf": (np.vectorize(math.erf), 3.8),
    "Sigmoid": (lambda x: 1 / (1 + np.exp(-x)), 3.6),
    "Sin": (np.sin, 2.7),
    "Cos": (np.cos, 2.6),
    "Tan": (np.tan, 4.3),
    "Atan": (np.arctan, 2.7),
}
IN_F64 = {"Exp": (np.exp, 1.2), "Log": (np.log, 1.5), "Tanh": (np.tanh, 3)}
MAY_FLUSH_SUBNORMALS = {"Exp", "Sigmoid"}  # in f32


def extremes(dtype):
    """Where the answer to one of these is infinite, NaN, 0 or 1 in size, it must be met exactly."""
    largest = np.finfo(dtype).max
    sizes = np.array([np.inf, largest, 1e10, 800, 0, 1], dtype)
    return np.concatenate([sizes, -sizes, [dtype(np.nan)]])


def every_exponent(dtype, count, seed=0):
    size = np.dtype(dtype).itemsize
    return np.frombuffer(np.random.default_rng(seed).bytes(count * size), dtype)


def arguments(dtype):
    limits = np.finfo(dtype)
    reach = -math.log(limits.smallest_subnormal) + 2
    dense = [np.linspace(-limit, limit, 50001) for limit in (1, 10, reach)]
    steps = np.arange(-1000, 1000) * float(limits.epsneg)
    near_overflow = math.log(limits.max) * (1 + steps)
    subnormals = np.arange(1000) ** 2 * float(limits.smallest_subnormal)
    right_angles = np.arange(40000) * (np.pi / 2)
    rest = np.concatenate([*dense, 1 + steps, near_overflow, subnormals, right_angles])
    return np.concatenate([extremes(dtype), every_exponent(dtype, 100000), rest.astype(dtype)])


def compute(fusec, engine, folder, inputs, build):
    """Run the model whose outputs are `build(graph, *names)`, as pairs of a name and an array."""
    g = new_graph("maths")
    outputs = [describe(*pair) for pair in build(g, *map(g.input, inputs))]
    onnx.save(make_model(g, outputs), folder / "model.onnx")
    flags = []
    for index, array in enumerate(inputs):
        np.save(folder / f"input_{index}.npy", array)
        flags += ["-i", folder / f"input_{index}.npy"]
    process = engine.run(fusec, "run", folder / "model.onnx", *flags, "-o", folder)
    assert process.returncode == 0, process.stderr
    return [np.load(folder / f"output_{index}.npy") for index in range(len(outputs))]


def complaint(op, inputs, actual, exact, most_ulp):
    """Describe the worst result if it is out of bounds."""
    limits = np.finfo(actual.dtype)
    rounded = exact.astype(actual.dtype)
    ulp = np.ldexp(np.ones_like(exact), np.frexp(exact)[1] - limits.nmant - 1)
    allowed = most_ulp * np.maximum(ulp, limits.smallest_subnormal)
    if op in MAY_FLUSH_SUBNORMALS and actual.dtype == np.float32:
        allowed = np.where(np.abs(exact) < limits.tiny, limits.tiny, allowed)
    excess = np.nan_to_num(np.abs(actual - exact) / allowed, nan=np.inf, posinf=np.inf)
    is_extreme = np.isin(inputs[0], extremes(actual.dtype.type))
    is_limit = ~np.isfinite(rounded) | (is_extreme & np.isin(rounded, [-1, 0, 1]))
    same = (actual == rounded) & (np.signbit(actual) == np.signbit(rounded))
    same |= np.isnan(actual) & np.isnan(rounded)
    excess = np.where(same, 0, np.where(is_limit, np.inf, excess))
    worst = excess.argmax()
    if excess[worst] <= 1:
        return None
    return (
        f"{op}{[x[worst] for x in inputs]} is {actual[worst]!r}, not {exact[worst]!r}: "
        f"{excess[worst]:.3g} times the error allowed, and {(excess > 1).sum()} results are wrong"
    )


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize(
    "dtype, wider, functions",
    [(np.float32, np.float64, IN_F32), (np.float64, np.longdouble, IN_F64)],
    ids=["f32", "f64"],
)
def test_vector_maths(fusec, engine, tmp_path, dtype, wider, functions):
    x = arguments(dtype)
    results = compute(
        fusec, engine, tmp_path, [x], lambda g, name: [(g.op(op, name), x) for op in functions]
    )
    complaints = [
        complaint(op, [x], actual, function(x.astype(wider)), most_ulp)
        for (op, (function, most_ulp)), actual in zip(functions.items(), results, strict=True)
    ]
    if any(complaints):
        pytest.fail("\n".join(filter(None, complaints)), pytrace=False)


def pairs():
    """Corners against each other, any two floats, and two of which every power is finite."""
    rng = np.random.default_rng(0)
    sizes = f32([1e-45, 0.5, 0.7, 2, 3, 7, 10, 2**24 - 1, 2**26])
    corners = np.concatenate([extremes(np.float32), sizes, -sizes])
    bases = np.exp(rng.normal(size=50000) * 10.0 ** rng.uniform(-6, 1.2, 50000))
    whole = rng.integers(-12, 13, (2, 2000))
    divisors = f32(rng.normal(size=50000))
    parts = [
        [grid.ravel() for grid in np.meshgrid(corners, corners)],
        [every_exponent(np.float32, 50000, seed) for seed in (1, 2)],
        [bases, rng.uniform(-105, 90, 50000) / np.log(bases)],
        whole,
        [divisors * np.round(2.0 ** rng.uniform(0, 28, 50000)), divisors],
    ]
    x, y = (f32(np.concatenate(side)) for side in zip(*parts, strict=True))
    return x + f32(-0.0), y + f32(-0.0)  # no NaN is a signalling one, which C leaves open


def test_pow_and_fmod(fusec, engine, tmp_path):
    x, y = pairs()

    def build(g, *names):
        return [(g.op("Pow", *names), x), (g.op("Mod", *names, fmod=1), x)]

    power, rest = compute(fusec, engine, tmp_path, [x, y], build)
    exact = np.power(x.astype("f8"), y.astype("f8"))
    assert not complaint("Pow", [x, y], power, exact, 0.52)
    is_representable = f32(exact) == exact
    np.testing.assert_array_equal(power[is_representable], exact[is_representable])
    assert_same_floats(rest, np.fmod(x, y))


def assert_same_floats(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(expected)].all()


def test_f16_conversions(fusec, engine, tmp_path):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    ties = (f32(halves[:-1]) + f32(halves[1:])) / 2
    near_ties = [np.nextafter(ties, f32(side)) for side in (-np.inf, np.inf)]
    floats = np.concatenate([ties, *near_ties, f32([65519.996, 65520]), arguments(np.float32)])

    def build(g, narrow, wide):
        widened = g.op("Cast", narrow, to=onnx.TensorProto.FLOAT)
        narrowed = g.op("Cast", wide, to=onnx.TensorProto.FLOAT16)
        return [(widened, f32(halves)), (narrowed, floats.astype(np.float16))]

    widened, narrowed = compute(fusec, engine, tmp_path, [halves, floats], build)
    assert_same_floats(widened, f32(halves))
    assert_same_floats(narrowed, floats.astype(np.float16))
