"""Random cases of the caffe2 and torch ops, with results from ONNX Runtime or numpy."""

import math
from functools import partial

import numpy as np
from op_cases import FLOAT, INTEGER, Case, case_model

from bench.folders import run_unoptimised

NUM = "i32 i64 f32 f64"


def runtime(op, *inputs, **attrs):
    model = case_model(Case(f"onnx.{op}", inputs, attrs)).SerializeToString()
    return run_unoptimised(model, {f"x{i}": np.asarray(x) for i, x in enumerate(inputs)})["y0"]


def legacy_shapes(d):
    """Return the shapes of A and B, the shape that B acts as, and the attributes that say so."""
    a = d.shape()
    if d.chance(0.15):
        return a, [1] * d.int(0, 4), [], {"axis": d.int(-1, 5)}
    axis, low, high, end = sorted(d.int(0, len(a)) for _ in range(4))
    if d.chance():
        low, high = axis, end
    b = [1] * (low - axis) + a[low:high] + [1] * (end - high)
    attrs = {} if end == len(a) else {"axis": axis}
    if attrs and axis < 4 and d.chance():
        order = d.pick(["NCHW", "NHWC"])
        attrs = {"axis_str": order[axis], "order": order}
    return a, b, b + [1] * (len(a) - end), attrs


def operand_shapes(d):
    if d.chance():
        a, b, placed, attrs = legacy_shapes(d)
        return a, b, placed, attrs | {"broadcast": 1}
    shape = d.shape()
    b = d.stretched(shape)
    return d.stretched(shape), b, b, {}


def binary(oracle, types, d):
    dtype = d.next_dtype(types)
    a_shape, b_shape, placed, attrs = operand_shapes(d)
    a = d.data(a_shape, dtype, specials=True)
    b = d.divisors(b_shape, dtype) if oracle == "Div" else d.data(b_shape, dtype, specials=True)
    # ONNX neither orders bools nor has bitwise ops on them.
    widen = dtype.kind == "b" and oracle not in ("And", "Or", "Xor")
    operands = [x.astype(np.int32) if widen else x for x in (a, b.reshape(placed))]
    c = runtime(oracle.removeprefix("Not"), *operands)
    c = runtime("Not", c) if oracle == "NotEqual" else c
    return [a, b], attrs, [c.astype(bool) if widen else c]


def alike(oracle, types, most, d):
    dtype, shape = d.next_dtype(types), d.shape()
    inputs = [d.data(shape, dtype, specials=True) for _ in range(d.int(1, most))]
    return inputs, {}, [runtime(oracle, *inputs)]


def stretched_axes(full, shape):
    padded = [1] * (len(full) - len(shape)) + list(shape)
    return [axis for axis, size in enumerate(padded) if size == 1]


def sum_reduce_like(d):
    dtype = d.next_dtype("f32 f64")
    a_shape, b_shape, placed, attrs = legacy_shapes(d)
    a, axes = d.data(a_shape, dtype), np.array(stretched_axes(a_shape, placed), np.int64)
    # Given no axes, ONNX Runtime reduces an empty tensor whatever noop_with_empty_axes says.
    c = runtime("ReduceSum", a, axes) if axes.size else a
    return [a, d.data(b_shape, dtype)], attrs, [c.reshape(b_shape)]


def divide(a, b):
    return (a - np.fmod(a, b)) // b if a.dtype.kind == "i" else a / b


def gradient(op, d):
    dtype = d.next_dtype(NUM)
    a_shape, b_shape, placed, attrs = operand_shapes(d)
    shape = np.broadcast_shapes(a_shape, placed)
    is_short = op == "Div" and d.chance()
    a_shape = shape if is_short else a_shape
    dc, a, c = (d.data(s, dtype) for s in (shape, a_shape, shape))
    b = d.factors(placed, dtype)
    terms = {
        "Add": (dc, dc),
        "Sub": (dc, -dc),
        "Mul": (dc * b, dc * a),
        "Div": (divide(dc, b), divide(-dc * c, b)),
    }[op]
    da, db = (
        np.sum(term, tuple(stretched_axes(shape, operand.shape)), dtype)
        for term, operand in zip(terms, (a, b), strict=True)
    )
    b = b.reshape(b_shape)
    inputs = [b, c, dc] if is_short else [dc, a, b, c][: 4 if op == "Div" else 3]
    return inputs, attrs, [da.reshape(a_shape), db.reshape(b_shape)]


def bags(d, rows):
    lengths = d.integers([d.size()], 0, d.pick([1, 4, 20]) if rows else 0, d.dtype(INTEGER))
    return d.integers([int(lengths.sum())], 0, rows - 1, d.dtype(INTEGER)), lengths


def sum_bags(picked, lengths, dtype):
    sums = np.zeros([len(lengths), *picked.shape[1:]])
    np.add.at(sums, np.repeat(np.arange(len(lengths)), lengths.astype(int)), picked)
    return sums.astype(dtype)


def sparse_lengths_sum(is_weighted, d):
    data = d.data(d.shape(1), d.next_dtype(FLOAT))
    indices, lengths = bags(d, len(data))
    weights = [d.data(indices.shape, data.dtype)] * is_weighted
    picked = data[indices].astype(float)
    picked = (picked.T * weights[0]).T if is_weighted else picked
    return [data, *weights, indices, lengths], {}, [sum_bags(picked, lengths, data.dtype)]


def sparse_lengths_sum_8bit(d):
    rows = d.size()
    q = d.integers([rows, max(d.size(), 1)], 0, 255, np.uint8)
    scale, bias = (d.data([rows, 1], np.dtype("<f4")) for _ in range(2))
    indices, lengths = bags(d, rows)
    data = np.hstack([q, scale.view(np.uint8), bias.view(np.uint8)])
    return [data, indices, lengths], {}, [sum_bags((q * scale + bias)[indices], lengths, "f4")]


def batch_gather(d):
    data, match_outer = d.data(d.shape(2, 5), d.next_dtype(FLOAT)), d.chance()
    shape = [len(data)] * match_outer + (d.shape(0, 2) if data.shape[1] else [0])
    indices = d.integers(shape, 0, data.shape[1] - 1, d.dtype(INTEGER))
    wide = indices.astype(np.int64)
    if match_outer:
        output = data[np.arange(len(data)).reshape([-1] + [1] * (wide.ndim - 1)), wide]
    else:
        output = runtime("Gather", data, wide, axis=1)
    return [data, indices], {"match_outer": int(match_outer)}, [output]


def dot_product(d):
    dtype, shape = d.next_dtype(FLOAT), d.shape()
    x, y = d.data(shape, dtype), d.data(shape, dtype)
    products = np.atleast_1d(runtime("Mul", x.astype(float), y.astype(float)))
    axes = np.arange(1, products.ndim)
    z = runtime("ReduceSum", products, axes, keepdims=0) if axes.size else products
    return [x, y], {}, [z.astype(dtype)]


def fc_transposed(d):
    dtype, rows, inner, columns = d.next_dtype(FLOAT), d.shape(0, 2), d.shape(1, 2), d.shape(1, 2)
    m, k, n = (math.prod(shape) for shape in (rows, inner, columns))
    x, w, b = d.data(rows + inner, dtype), d.data(inner + columns, dtype), d.data([n], dtype)
    z = runtime("Gemm", *(v.astype(float) for v in (x.reshape(m, k), w.reshape(k, n), b)))
    attrs = {"axis": d.pick([len(rows), -len(inner)]), "axis_w": len(inner)}
    return [x, w, b], attrs, [z.reshape([*rows, n]).astype(dtype)]


def batch_mat_mul(d):
    dtype, k = d.next_dtype(FLOAT), d.size()
    attrs = {name: d.int(0, 1) for name in ("trans_a", "trans_b", "broadcast")}
    batch = [d.int(1, 3) for _ in range(d.int(0, 3))]
    inputs, operands = [], []
    for matrix, flag in (([d.size(), k], "trans_a"), ([k, d.size()], "trans_b")):
        shape = (d.stretched(batch) if attrs["broadcast"] else batch) + matrix
        x = d.data([k] if d.chance(0.2) else shape, dtype)
        operands.append(x.astype(float))
        inputs.append(x.swapaxes(-1, -2) if attrs[flag] and x.ndim > 1 else x)
    # Where k is 0, ONNX Runtime may leave its result unwritten.
    z = runtime("MatMul", *operands) if k else np.matmul(*operands)
    return inputs, attrs, [np.atleast_1d(z).astype(dtype)]


def expand_dims(d):
    x, count = d.data(d.shape(0, 5), d.next_dtype(FLOAT)), d.int(1, 3)
    dims = d.rng.permutation(x.ndim + count)[:count]
    return [x], {"dims": dims.tolist() + dims[:1].tolist()}, [runtime("Unsqueeze", x, dims)]


ARITHMETIC = ("Add", "Sub", "Mul", "Div")
LOGIC = ("And", "Or", "Xor")
TESTS = {
    "EQ": "Equal",
    "NE": "NotEqual",
    "LT": "Less",
    "LE": "LessOrEqual",
    "GT": "Greater",
    "GE": "GreaterOrEqual",
}

GENERATORS = {
    **{f"caffe2.{op}": partial(binary, op, NUM) for op in ARITHMETIC},
    **{f"caffe2.{op}Gradient": partial(gradient, op) for op in ARITHMETIC},
    **{f"caffe2.{op}": partial(binary, oracle, f"{NUM} bool") for op, oracle in TESTS.items()},
    **{f"caffe2.{op}": partial(binary, op, "bool") for op in LOGIC},
    **{f"caffe2.Bitwise{op}": partial(binary, f"Bitwise{op}", "bool i32 i64") for op in LOGIC},
    "caffe2.Not": partial(alike, "Not", "bool", 1),
    "caffe2.Sign": partial(alike, "Sign", NUM, 1),
    "caffe2.Max": partial(alike, "Max", NUM, 4),
    "caffe2.Min": partial(alike, "Min", NUM, 4),
    "caffe2.SumReduceLike": sum_reduce_like,
    "torch.SparseLengthsSum": partial(sparse_lengths_sum, False),
    "torch.SparseLengthsWeightedSum": partial(sparse_lengths_sum, True),
    "torch.SparseLengthsSumFused8BitRowwise": sparse_lengths_sum_8bit,
    "torch.BatchGather": batch_gather,
    "torch.DotProduct": dot_product,
    "torch.FCTransposed": fc_transposed,
    "torch.BatchMatMul": batch_mat_mul,
    "torch.ExpandDims": expand_dims,
}
