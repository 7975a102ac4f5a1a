"""Seeded random attributes of the ops that need kernels, loops or tables, against ONNX Runtime.

Each case has a run-time dimension, and is also compiled with that fixed by its inputs.
"""

import numpy as np
import onnx
import pytest
from graphs import describe, f32, i64, new_graph, write_case
from test_op_corners import BOUNDS, LENGTHS, draw, pick


def varying(g, *dims, make=None):
    """Add an input in which "length" is the run-time dimension."""
    shapes = [[length if d == "length" else d for d in dims] for length in LENGTHS]
    return g.input(*((make or g.rand)(*shape) for shape in shapes), dims=list(dims))


def emit(g, op, inputs, ranks, **attributes):
    names = [g.fresh() for _ in ranks]
    g.node(op, inputs, names, **attributes)
    for name, rank in zip(names, ranks, strict=True):
        g.output(name, dims=[None] * rank)


def selections(g):
    x = varying(g, 3, "length", 40)
    for axis, k in ((1, 1), (2, pick(g, [2, 7, 40]))):
        emit(g, "TopK", [x, i64([k])], [3, 3], axis=axis, largest=pick(g, [0, 1]))
    for axis in range(3):
        flags = {"exclusive": pick(g, [0, 1]), "reverse": pick(g, [0, 1])}
        emit(g, "CumSum", [x, i64(axis)], [3], **flags)
    emit(g, "NonZero", [g.op("Relu", x)], [2])
    emit(g, "Unique", [x], [1, 1, 1, 1], sorted=pick(g, [0, 1]))
    signs = g.op("Sign", varying(g, "length", 2))
    emit(g, "Unique", [g.op("Abs", g.op("Relu", signs))], [2, 1, 1, 1], axis=0)
    emit(g, "Compress", [x, g.op("Greater", varying(g, "length"), f32(0))], [3], axis=1)


def scatters(g):
    def indices(*shape):
        return g.rng.integers(-4, 4, shape)

    x, how = g.input(*(g.rand(4, 21) for _ in LENGTHS)), pick(g, ["add", "mul", "min", "max"])
    updates = varying(g, "length", 21)
    emit(g, "ScatterND", [x, varying(g, "length", 1, make=indices), updates], [2], reduction=how)
    where = varying(g, "length", 21, make=indices)
    emit(g, "ScatterElements", [x, where, updates], [2], reduction=how)


def recurrent_layers(g):
    x, hidden = varying(g, "length", 3, 4), pick(g, [5, 16])
    lengths = g.input(*(g.rng.integers(1, n + 1, 3, dtype=np.int32) for n in LENGTHS))
    for op, gates, states in (("RNN", 1, 1), ("GRU", 3, 1), ("LSTM", 4, 2)):
        direction = pick(g, ["forward", "reverse", "bidirectional"])
        count = 2 if direction == "bidirectional" else 1
        sizes = ([gates * hidden, 4], [gates * hidden, hidden], [2 * gates * hidden])
        inputs = [x, *(g.rand(count, *size) / 4 for size in sizes), pick(g, ["", lengths])]
        inputs += [g.rand(count, 3, hidden) for _ in range(states)]
        flags = {"direction": direction, "hidden_size": hidden, "clip": pick(g, [None, 0.75])}
        if op == "GRU":
            flags["linear_before_reset"] = pick(g, [0, 1])
        if op == "LSTM":
            inputs.append(pick(g, ["", g.rand(count, 3 * hidden)]))
            flags["input_forget"] = pick(g, [0, 1])
            flags["activations"] = pick(g, [None, ["Sigmoid", "Softsign", "Relu"] * count])
        emit(g, op, inputs, [4] + [3] * states, **flags)


def resizes(g):
    x = g.op("Pad", varying(g, 1, 2, "length", 6), i64([0, 0, 1, 0, 0, 0, 1, 0]), mode="edge")
    transformations = ["half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"]
    for mode in ("nearest", "nearest", "linear", "cubic"):
        flags = {"mode": mode, "coordinate_transformation_mode": pick(g, transformations)}
        if mode == "nearest":
            flags["nearest_mode"] = pick(g, ["round_prefer_floor", "round_prefer_ceil", "floor"])
        if mode == "cubic":
            flags["exclude_outside"] = pick(g, [0, 1])
        scales = [1, 1, pick(g, [0.7, 1.5, 2, 3]), pick(g, [0.5, 1, 1.7, 2])]
        emit(g, "Resize", [x, "", f32(scales)], [4], **flags)
        emit(g, "Resize", [x, "", "", i64([1, 2, 13, pick(g, [4, 12])])], [4], **flags)
    emit(g, "Resize", [x, "", "", i64([1, 2, 2, 4])], [4], mode="linear", antialias=1)


def transposed_convolutions(g):
    x = varying(g, 2, 4, "length", 5)
    for _ in range(4):
        group, taps, strides = pick(g, [1, 2, 4]), draw(g, 3, 4, 2), draw(g, 1, 3, 2)
        flags = {"group": group, "strides": strides, "pads": draw(g, 0, 1, 4)}
        flags["dilations"] = pick(g, [[1, 1], [1, 1], [2, 1]])
        flags["output_padding"] = [draw(g, 0, stride - 1, 1)[0] for stride in strides]
        emit(g, "ConvTranspose", [x, g.rand(4, 3, *taps), g.rand(3 * group)], [4], **flags)
    emit(g, "ConvTranspose", [x, g.rand(4, 3, 4, 4)], [4], strides=[2, 2], pads=[1, 1, 1, 1])


def samples(g):
    x = g.input(*(g.rand(2, 3, 5, 6) for _ in LENGTHS))
    grid = varying(g, 2, "length", 4, 2, make=lambda *shape: f32(g.rng.uniform(-2, 2, shape)))
    for mode in ("nearest", "bilinear", "bicubic"):
        padding = pick(g, ["zeros", "border", "reflection"])
        flags = {"mode": mode, "padding_mode": padding, "align_corners": pick(g, [0, 1])}
        emit(g, "GridSample", [x, grid], [4], **flags)


def regions(g):
    def boxes(*shape):
        return f32(np.sort(g.rng.uniform(0, 8, (*shape[:-1], 2, 2)), axis=-2).reshape(shape))

    x, rois = g.input(*(g.rand(2, 19, 6, 7) for _ in LENGTHS)), varying(g, "length", 4, make=boxes)
    images = varying(g, "length", make=lambda *shape: g.rng.integers(0, 2, shape))
    flags = {"mode": pick(g, ["avg", "max"]), "sampling_ratio": pick(g, [0, 2])}
    emit(g, "RoiAlign", [x, rois, images], [4], output_height=2, output_width=3, **flags)
    column = g.op("Unsqueeze", g.op("Cast", images, to=onnx.TensorProto.FLOAT), i64([1]))
    emit(g, "MaxRoiPool", [x, g.op("Concat", column, rois, axis=1)], [4], pooled_shape=[2, 3])
    candidates = [varying(g, 2, "length", 4, make=boxes), varying(g, 2, 3, "length")]
    limits = [i64([pick(g, [2, 100])]), f32([0.2]), f32([-1])]
    emit(g, "NonMaxSuppression", candidates + limits, [2], center_point_box=pick(g, [0, 1]))


def linear_algebra(g):
    a, b, c = varying(g, 2, "length", 3), varying(g, 2, 3, "length"), g.rand(3, 3)
    emit(g, "Einsum", [a, b], [3], equation="...ij,...jk")
    emit(g, "Einsum", [a, c, b], [2], equation="bij,jk,bki->ib")
    emit(g, "Einsum", [c, a], [1], equation="jj,bij->i")
    emit(g, "Det", [varying(g, "length", 4, 4)], [1])


def transforms(g):
    emit(g, "DFT", [varying(g, 2, "length", 2)], [3], inverse=pick(g, [0, 1]))
    emit(g, "DFT", [varying(g, "length", pick(g, [12, 35, 64]), 1)], [3], onesided=1)
    signal = g.op("Tile", varying(g, 1, "length", 1), i64([1, 20, 1]))
    emit(g, "STFT", [signal, i64(4), g.rand(16)], [4])


def loops(g):
    x = varying(g, "length", 3)
    body = g.nested()
    step, going = body.input(i64(0)), body.input(np.array(True))
    total = body.op("Add", body.input(g.rand(3)), body.op("Gather", x, step))
    below = body.op("Less", body.op("ReduceMax", total, keepdims=0), f32(2.5))
    results = [(body.op("And", going, below), np.array(True))]
    results += [(total, g.rand(3)), (body.op("Neg", total), g.rand(3))]
    proto = body.proto([describe(name, like) for name, like in results])
    trips = g.op("Gather", g.op("Shape", x), i64(0))
    emit(g, "Loop", [trips, np.array(True), g.rand(3)], [1, 2], body=proto)


def quantised(g):
    def levels(dtype):
        limits = np.iinfo(dtype)
        return lambda *shape: g.rng.integers(limits.min, limits.max + 1, shape, dtype=dtype)

    # Without VNNI, ONNX Runtime saturates sums of two products unless the weights are small.
    weights, filters = levels(np.int8)(20, 17) // 2, levels(np.int8)(6, 2, 3, 3) // 2
    x, a = varying(g, 1, 4, "length", 5, make=levels(np.uint8)), np.uint8(g.rng.integers(256))
    rows, none = varying(g, "length", 20, make=levels(np.uint8)), np.array(0, np.int8)
    emit(g, "MatMulInteger", [rows, weights, np.array(a), levels(np.int8)(17) // 2], [2])
    left, result = [f32(0.125), np.array(a)], [f32(16), np.array(128, np.uint8)]
    emit(g, "QLinearMatMul", [rows, *left, weights, f32(0.25), none, *result], [2])
    right = [filters, f32(2.0 ** g.rng.integers(-3, 0, 6)), none]
    inputs = [x, *left, *right, *result, np.int32(draw(g, -999, 999, 6))]
    emit(g, "QLinearConv", inputs, [4], group=2, pads=[1, 1, 1, 1], strides=draw(g, 1, 2, 2))
    emit(g, "DynamicQuantizeLinear", [varying(g, "length", 33)], [2, 0, 0])


def forest(g, prefix, targets):
    """Make the attributes of full trees of depth 3, whose nodes but the root are shuffled."""
    modes = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]
    nodes = [(t, n) for t in range(11) for n in [0, *g.rng.permutation(range(1, 15)).tolist()]]
    votes = [(t, n, k) for t, n in nodes for k in range(targets) if n >= 7]
    return {
        "domain": "ai.onnx.ml",
        "nodes_treeids": [t for t, _ in nodes],
        "nodes_nodeids": [n for _, n in nodes],
        "nodes_modes": [pick(g, modes) if n < 7 else "LEAF" for _, n in nodes],
        "nodes_truenodeids": [2 * n + 1 if n < 7 else 0 for _, n in nodes],
        "nodes_falsenodeids": [2 * n + 2 if n < 7 else 0 for _, n in nodes],
        "nodes_featureids": draw(g, 0, 3, len(nodes)),
        "nodes_values": g.rand(len(nodes)).tolist(),
        "nodes_missing_value_tracks_true": draw(g, 0, 1, len(nodes)),
        f"{prefix}_treeids": [t for t, _, _ in votes],
        f"{prefix}_nodeids": [n for _, n, _ in votes],
        f"{prefix}_ids": [k for _, _, k in votes],
        f"{prefix}_weights": g.rng.normal(size=len(votes)).tolist(),
    }


def classical_models(g):
    def with_gaps(*shape):
        return np.where(g.rng.random(shape) < 0.2, f32(np.nan), g.rand(*shape))

    x, gappy = varying(g, "length", 4), varying(g, "length", 4, make=with_gaps)
    flags = {"n_targets": 2, "aggregate_function": pick(g, ["SUM", "AVERAGE", "MIN", "MAX"])}
    emit(g, "TreeEnsembleRegressor", [gappy], [2], **forest(g, "target", 2), **flags)
    flags = {"classlabels_int64s": [4, 5, 7], "post_transform": pick(g, ["SOFTMAX", "LOGISTIC"])}
    emit(g, "TreeEnsembleClassifier", [gappy], [1, 2], **forest(g, "class", 3), **flags)
    flags = {"classlabels_int64s": [0, 1], "post_transform": "LOGISTIC", "base_values": [0.25]}
    emit(g, "TreeEnsembleClassifier", [gappy], [1, 2], **forest(g, "class", 1), **flags)
    sizes = {"coefficients": 12, "rho": 3, "support_vectors": 24}
    sizes |= pick(g, [{}, {"prob_a": 3, "prob_b": 3}])
    flags = {name: g.rng.normal(size=size).tolist() for name, size in sizes.items()}
    flags |= {"kernel_type": pick(g, ["RBF", "POLY", "SIGMOID"]), "kernel_params": [0.2, 0.5, 3.0]}
    flags |= {"vectors_per_class": [1, 3, 2], "classlabels_ints": [4, 5, 7]}
    emit(g, "SVMClassifier", [x], [1, 2], domain="ai.onnx.ml", **flags)


def fused_transformer_ops(g):
    x, skip, domain = varying(g, 2, "length", 24), varying(g, 2, "length", 24), "com.microsoft"
    for op, inputs in (("Gelu", [x]), ("BiasGelu", [x, g.rand(24)]), ("FastGelu", [x, g.rand(24)])):
        emit(g, op, inputs, [3], domain=domain)
    for op, count in (("SkipLayerNormalization", 3), ("SkipSimplifiedLayerNormalization", 2)):
        inputs = [x, skip, *(g.rand(24) for _ in range(count))]
        emit(g, op, inputs, [3], domain=domain, epsilon=1e-5)


# How many cases to draw from each family.
FAMILIES = {
    selections: 3,
    scatters: 3,
    recurrent_layers: 6,
    resizes: 6,
    transposed_convolutions: 4,
    samples: 4,
    regions: 4,
    linear_algebra: 1,
    transforms: 4,
    loops: 2,
    quantised: 2,
    classical_models: 6,
    fused_transformer_ops: 1,
}


@pytest.mark.parametrize("flags", [[], BOUNDS], ids=["fixed", "at_run_time"])
@pytest.mark.sweep
def test_layer_corners(verify, native_engine, flags, tmp_path):
    for build, count in FAMILIES.items():
        for number in range(count):
            graph = new_graph(f"{build.__name__}_{number}")
            build(graph)
            write_case(graph, tmp_path / f"{build.__name__}_{number}")
    # ONNX Runtime's Fourier transforms are off by 1e-5 where the true value is 0.
    verify(native_engine, sorted(tmp_path.iterdir()), "--atol", "1e-4", *flags)
