"""Random cases of the mil ops, with results from coremltools' value inference."""

from functools import partial

import numpy as np


def inferred_value(op, x, y):
    from coremltools.converters.mil import Builder
    from coremltools.converters.mil.mil import Function

    with Function({}):
        return np.asarray(getattr(Builder, op)(x=x[()], y=y[()]).val)


def binary(op, d):
    dtype, shape = d.next_dtype("bool" if "logical" in op else "f16 f32 i32"), d.shape()
    x = d.data(d.stretched(shape), dtype, specials=True)
    if op == "pow" and dtype.kind == "i":
        y = d.integers(d.stretched(shape), 0, d.pick([5, 40, 2**31 - 1]), dtype)
    elif op in ("real_div", "floor_div", "mod"):
        y = d.divisors(d.stretched(shape), dtype)
    else:
        y = d.data(d.stretched(shape), dtype, specials=True)
    if dtype.kind == "f" and d.chance():
        y = np.asarray(y * dtype.type(0.1))  # results that need rounding
    result = inferred_value(op, x, y)
    if op == "real_div" and dtype.kind == "i":
        # The value is a float although the type is i32, and f32 cannot hold every i32 quotient.
        exact = np.asarray(x / y)
        np.testing.assert_allclose(result, exact, rtol=1e-6, atol=1)
        result = exact.astype(dtype)
    return [x, y], {}, [result]


OPS = [
    *("add", "sub", "mul", "real_div", "floor_div", "mod", "pow", "maximum", "minimum"),
    *("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"),
    *("logical_and", "logical_or", "logical_xor"),
]
GENERATORS = {f"mil.{op}": partial(binary, op) for op in OPS}
