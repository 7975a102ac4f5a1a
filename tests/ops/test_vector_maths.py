"""The f32 functions that fusec computes with polynomials, against float64."""

import math

import numpy as np
import onnx
import pytest
from graphs import describe, f32, make_model, new_graph

MAX_ULP = 4
# A result below the smallest normal number may be off by that number.
SMALLEST_NORMAL = float(np.finfo(np.float32).tiny)
LARGEST = float(np.finfo(np.float32).max)

FUNCTIONS = {
    "Exp": np.exp,
    "Log": np.log,
    "Tanh": np.tanh,
    "Erf": np.vectorize(math.erf),
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}
# Where the answer to one of these is infinite, NaN, 0 or 1 in size, it must be met exactly.
EXTREMES = f32([np.inf, -np.inf, np.nan, LARGEST, -LARGEST, 1e10, -1e10, 200, -200, 0.0, -0.0, 1])


def arguments():
    every_exponent = np.arange(0, 2**32, 40009).astype(np.uint32).view(np.float32)
    dense = [np.linspace(-limit, limit, 50001) for limit in (1, 10, 105)]
    near_one = 1 + np.arange(-1000, 1000) * 2.0**-24
    near_overflow = math.log(LARGEST) + np.arange(-50, 50) * 2.0**-17
    return np.concatenate([EXTREMES, every_exponent, *map(f32, [*dense, near_one, near_overflow])])


def compute(fusec, engine, x, folder):
    g = new_graph("maths")
    name = g.input(x)
    outputs = [describe(g.op(op, name), x) for op in FUNCTIONS]
    onnx.save(make_model(g, outputs), folder / "model.onnx")
    np.save(folder / "x.npy", x)
    process = engine.run(fusec, "run", folder / "model.onnx", "-i", folder / "x.npy", "-o", folder)
    assert process.returncode == 0, process.stderr
    return [np.load(folder / f"output_{index}.npy") for index in range(len(outputs))]


def complaint(op, x, actual):
    """Describe the worst result if it is out of bounds."""
    with np.errstate(all="ignore"):
        exact = FUNCTIONS[op](x.astype(np.float64))
        rounded = f32(exact)
        ulp = np.ldexp(1.0, np.frexp(exact)[1] - 24)
        allowed = np.where(np.abs(exact) < SMALLEST_NORMAL, SMALLEST_NORMAL, MAX_ULP * ulp)
        excess = np.nan_to_num(np.abs(actual - exact) / allowed, nan=np.inf, posinf=np.inf)
    is_limit = ~np.isfinite(rounded) | (np.isin(x, EXTREMES) & np.isin(rounded, [-1, 0, 1]))
    same = (actual == rounded) | (np.isnan(actual) & np.isnan(rounded))
    excess = np.where(same, 0, np.where(is_limit, np.inf, excess))
    worst = excess.argmax()
    if excess[worst] <= 1:
        return None
    return (
        f"{op}({x[worst]:.9g}) is {actual[worst]:.9g}, not {exact[worst]:.9g}: "
        f"{excess[worst]:.3g} times the error allowed, and {(excess > 1).sum()} results are wrong"
    )


def test_vector_maths(fusec, engine, tmp_path):
    x = arguments()
    results = zip(FUNCTIONS, compute(fusec, engine, x, tmp_path), strict=True)
    if complaints := [text for op, actual in results if (text := complaint(op, x, actual))]:
        pytest.fail("\n".join(complaints), pytrace=False)
