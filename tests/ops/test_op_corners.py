"""Seeded random attributes, types and bounds that the backend tests lack, against ONNX Runtime."""

import numpy as np
import pytest
from graphs import f32, i64, new_graph, write_case

INT64 = np.iinfo(np.int64)
# The lengths of the data sets of a case with a run-time dimension, and their bounds.
LENGTHS = [5, 1, 2, 9]
BOUNDS = ["--dim", "length=1..9", "--dim", "past=0..9"]


def pick(g, choices):
    return choices[g.rng.integers(len(choices))]


def draw(g, lo, hi, count):
    return g.rng.integers(lo, hi + 1, count).tolist()


def rows(g, width=3):
    return g.input(*(g.rand(length, width) for length in LENGTHS), dims=["length", width])


def length_of(g, x):
    return g.op("Slice", g.op("Shape", x), i64([0]), i64([1]))


def slices(g):
    bounds = [INT64.min, -10, -5, -2, -1, 0, 1, 2, 4, 5, 10, 2**40]
    for x in (g.input(*(g.rand(5, 3) for _ in LENGTHS)), rows(g)):
        for _ in range(12):
            start, end = pick(g, [*bounds, INT64.max]), pick(g, bounds)
            step = pick(g, [-(2**40), -3, -1, 1, 1, 2, 2**40])
            y = g.op("Slice", x, i64([start]), i64([end]), i64([0]), i64([step]))
            g.output(y, dims=[None, 3])


def pads(g):
    x = g.input(g.rand(5, 6))
    for mode in ("constant", "edge", "reflect"):
        g.output(g.op("Pad", x, i64(draw(g, -1, 2, 4)), mode=mode))
    g.output(g.op("Pad", x, i64(draw(g, 0, 4, 4)), mode="wrap"))


def pools(g):
    x = g.input(g.rand(2, 2, *draw(g, 5, 9, 2)))
    window = {
        "kernel_shape": draw(g, 2, 3, 2),
        "strides": draw(g, 1, 3, 2),
        "ceil_mode": pick(g, [0, 1]),
        "dilations": draw(g, 1, 2, 2),
        "pads": draw(g, 0, 1, 4),
    }
    largest = [g.fresh(), g.fresh()]
    g.node("MaxPool", [x], largest, storage_order=pick(g, [0, 1]), **window)
    g.output(*largest, g.op("LpPool", x, p=pick(g, [1, 2, 3]), **window))
    g.output(g.op("AveragePool", x, count_include_pad=pick(g, [0, 1]), **window))


def automatic_pads(g):
    x = g.input(*(g.rand(1, 2, length) for length in LENGTHS), dims=[1, 2, "length"])
    size = pick(g, [2, 3, 4])
    window = {
        "kernel_shape": [size],
        "strides": draw(g, 1, size, 1),
        "auto_pad": pick(g, ["SAME_UPPER", "SAME_LOWER"]),
    }
    g.output(g.op("MaxPool", x, **window), g.op("AveragePool", x, **window), dims=[1, 2, None])
    g.output(g.op("Conv", x, g.rand(2, 2, size), **window), dims=[1, 2, None])


def powers(g):
    x = g.input(f32([-np.inf, -2, -0.0, 0, 0.25, 1, 3, np.inf, np.nan]))
    g.output(*(g.op("Pow", x, f32(y)) for y in (-2, -1, 0, 0.5, 1, 1.5, 2, 3)))
    g.output(g.op("Pow", g.input(i64(draw(g, -5, 5, 20))), g.input(i64(draw(g, 0, 20, 20)))))


def integers(g):
    for dtype in (np.int32, np.int64):
        x = g.input(np.array(draw(g, -9, 9, (3, 5)), dtype))
        for op in ("ReduceMean", "ReduceL1", "ReduceL2", "ReduceProd", "ReduceSumSquare"):
            g.output(g.op(op, x, i64([pick(g, [0, 1])])))
        g.output(g.op("ArgMin", x, axis=1, select_last_index=1), g.op("Sign", x))
        g.output(g.op("MatMul", x, g.op("Transpose", x)))


def shapes(g):
    x = rows(g, 6)
    length = length_of(g, x)
    count = g.op("Squeeze", length)
    steps = g.op("Range", i64(0), count, i64(1))
    floats = g.op("Range", f32(0), g.op("Cast", count, to=1), f32(0.5))
    g.output(steps, floats, g.op("Range", count, i64(0), i64(-2)), dims=[None])
    positions = g.op("Range", f32(0), g.op("Cast", count, to=1), f32(1))
    g.output(g.op("Mul", g.op("Transpose", x), positions), dims=[6, None])
    square = g.op("Concat", length, length, axis=0)
    g.output(g.op("Trilu", g.op("Expand", steps, square), upper=0), dims=[None, None])
    # What PyTorch writes for expand(-1, 6).
    wanted = g.op("Concat", i64([-1]), i64([6]), axis=0)
    ones = g.op("Cast", g.op("Add", g.op("ConstantOfShape", i64([2])), f32(1)), to=7)
    target = g.op("Where", g.op("Equal", wanted, i64(-1)), ones, wanted)
    g.output(g.op("Expand", g.op("Unsqueeze", steps, i64([1])), target), dims=[None, 6])
    g.output(
        g.op("Reshape", x, i64([0, -1, 2])), g.op("Reshape", x, i64([2, -1, 3])), dims=[None] * 3
    )
    g.output(g.op("Slice", g.rand(16, 6), i64([0]), length), dims=[None, 6])
    g.output(g.op("Tile", x, i64([2, 2])), g.op("Gather", x, steps), dims=[None, None])
    g.output(g.op("OneHot", steps, count, f32([0, 1])), dims=[None, None])


def empty_past(g):
    """A decoder's cache, whose length may be 0, joined to one new step and split into heads."""
    past = g.input(*(g.rand(length, 4) for length in (3, 0, 1)), dims=["past", 4])
    joined = g.op("Concat", past, g.rand(1, 4), axis=0)
    for x in (past, joined):
        shape = g.op("Concat", length_of(g, x), i64([2, 2]), axis=0)
        g.output(g.op("Reshape", x, shape), dims=[None, 2, 2])
    total = length_of(g, joined)
    g.output(g.op("Slice", g.rand(16, 4), length_of(g, past), total), dims=[None, 4])
    g.output(g.op("ReduceSum", past, i64([0])), g.op("MatMul", g.op("Transpose", past), past))
    g.output(g.op("Softmax", past), dims=[None, 4])


def doubles(g):
    x = g.input(g.rand(3, 9).astype(np.float64))
    for op in ("Exp", "Tanh", "Sigmoid", "Softmax", "LogSoftmax", "ReduceLogSumExp", "ReduceL2"):
        g.output(g.op(op, x))
    g.output(g.op("LayerNormalization", x, g.rand(9).astype(np.float64)), g.op("Pow", x, x))


def many_parts(g):
    x = g.input(g.rand(2, 1000))
    parts = [g.fresh() for _ in range(1000)]
    g.node("Split", [x], parts, axis=1, num_outputs=len(parts))
    g.output(g.op("Concat", *g.rng.permutation(parts).tolist(), axis=0))


# How many cases to draw from each family.
FIXED = {pads: 8, pools: 16, powers: 1, integers: 2, doubles: 1, many_parts: 1}
AT_RUN_TIME = {slices: 4, automatic_pads: 6, shapes: 1, empty_past: 1}


def write_cases(families, root):
    for build, count in families.items():
        for number in range(count):
            name = f"{build.__name__}_{number}"
            graph = new_graph(name)
            build(graph)
            write_case(graph, root / name)
    return sorted(root.iterdir())


@pytest.mark.parametrize(
    ("families", "flags"), [(FIXED, []), (AT_RUN_TIME, BOUNDS)], ids=["fixed", "at_run_time"]
)
@pytest.mark.sweep
def test_op_corners(verify, native_engine, families, flags, tmp_path):
    verify(native_engine, write_cases(families, tmp_path), *flags)
