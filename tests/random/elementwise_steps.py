"""Steps that compute each element by itself, or change its type."""

import numpy as np
from builder import FLOATS, INTEGERS, Value, code_of, is_wide, resized
from onnx import TensorProto

NARROW_FLOATS = ["BFLOAT16", "FLOAT8E4M3FN", "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ"]
NARROW_FLOATS += ["FLOAT8E8M0", "FLOAT4E2M1"]
NARROW_INTEGERS = ["INT4", "UINT4", "INT2", "UINT2"]


def unary(g, x):
    if x.type is np.bool_:
        return resized(x, g.node("Not", x), x.shape)
    if x.type is np.float32 and g.chance(0.6):
        op = g.pick(["Tanh", "Sigmoid", "Erf", "Softplus", "Sin", "LeakyRelu", "HardSigmoid"])
        return resized(x, g.node(op, x), x.shape, exact=False)
    ops = ["Abs"] + ["Neg"] * is_wide(x) + ["Relu"] * x.is_float
    ops += ["Floor", "Round"] * (x.exact and x.type is np.float32)
    return resized(x, g.node(g.pick(ops), x), x.shape)


def binary(g, x):
    y = g.broadcast_partner(x)
    operands = (x, y) if g.chance(0.5) else (y, x)
    exact = x.exact and y.exact
    if x.type is np.bool_:
        return resized(x, g.node(g.pick(["And", "Or", "Xor"]), *operands), x.shape)
    if exact and is_wide(x) and g.chance(0.2):
        op = g.pick(["Less", "GreaterOrEqual", "Equal"])
        return Value(g.node(op, *operands), np.bool_, x.shape, True)
    op = g.pick(["Add", "Add", "Sub", "Mul"] + ["Max", "Min"] * is_wide(x))
    exact = exact and (op != "Mul" or not x.is_float)
    return resized(x, g.node(op, *operands), x.shape, exact)


def where(g, x):
    if not is_wide(x):
        return None
    y = g.broadcast_partner(x)
    name = g.node("Where", g.partner(np.bool_, x.shape), x, y)
    return resized(x, name, x.shape, x.exact and y.exact)


def cast(g, x):
    if x.is_float:
        dtype = g.pick([*FLOATS, *[np.int32, np.int64] * 3 * x.exact])
    else:
        dtype = g.pick([*INTEGERS, *FLOATS * (x.type in (np.int8, np.bool_)), np.bool_])
    return Value(g.node("Cast", x, to=code_of(dtype)), dtype, x.shape, x.exact)


def divide(g, x):
    if x.is_float or x.type is np.bool_:
        return None
    divisors = g.rng.integers(2, 9, x.shape[g.between(0, len(x.shape)) :]).astype(x.type)
    return resized(x, g.node(g.pick(["Div", "Mod"]), x, g.either(divisors)), x.shape)


def narrowed(g, x):
    """A transposition in a type that numpy lacks. ONNX Runtime widens it first."""
    if not x.exact or x.type not in (np.float32, np.int32):
        return None
    kind = g.pick(NARROW_FLOATS if x.is_float else NARROW_INTEGERS)
    source = g.node("Abs", x) if kind == "FLOAT8E8M0" else x
    narrow, wide = g.node("Cast", source, to=getattr(TensorProto, kind)), code_of(x.type)
    name = g.node("Transpose", g.node("Cast", narrow, to=wide))
    g.twin(name, lambda: g.node("Cast", g.node("Transpose", narrow), to=wide))
    return resized(x, name, x.shape[::-1])


def complex_product(g, x):
    """The real part of x times two complex tensors, which ONNX Runtime gets as a real one."""
    if x.type not in (np.float32, np.float64) or g.outliers:  # it would multiply infinity by 0
        return None
    dtype = np.result_type(x.type, np.complex64)
    a, b = (g.data(x.type, x.shape[at:]) + 1j * g.data(x.type, x.shape[at:]) for at in (0, 1))

    def in_complex():
        product = g.node("ge.Cast", x, DstT=f"c{8 * dtype.itemsize}")
        for factor in (a, b):
            product = g.node("ge.Mul", product, g.either(np.asarray(factor, dtype)))
        return g.node("ge.Cast", product, DstT=f"f{4 * dtype.itemsize}")

    name = g.node("Mul", x, g.const(np.asarray((a * b).real, x.type)))
    return resized(x, g.twin(name, in_complex), x.shape, exact=False)


STEPS = {unary: 5, binary: 8, where: 1, cast: 2, divide: 2, narrowed: 2, complex_product: 1}
