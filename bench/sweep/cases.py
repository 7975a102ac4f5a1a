"""The cases of the sweep. An axis with a name is open in the form that has run-time sizes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx

from bench.folders import Array
from bench.sweep.graph import Axis, Build, Graph


def image(g: Graph, channels: int, side: int) -> str:
    return g.normal(1, channels, ("height", side), ("width", side))


def matrix(g: Graph, rows: int = 512, columns: int = 1024, dtype: type = np.float32) -> str:
    return g.normal(("rows", rows), ("columns", columns), dtype=dtype)


def pool(op_type: str, kernel: int, stride: int, channels: int, side: int) -> Build:
    window = {
        "kernel_shape": [kernel] * 2,
        "strides": [stride] * 2,
        "pads": [(kernel - 1) // 2] * 4,
    }
    return lambda g: g.op(op_type, image(g, channels, side), **window)


def resize(mode: str, scale: float, channels: int, side: int, **attributes: Any) -> Build:
    def build(g: Graph) -> str:
        scales = g.floats([1, 1, scale, scale])
        return g.op("Resize", image(g, channels, side), "", scales, mode=mode, **attributes)

    return build


def conv(c_in: int, c_out: int, kernel: int, side: int, **options: Any) -> Build:
    return lambda g: g.conv(image(g, c_in, side), c_in, c_out, [kernel] * 2, **options)


def conv_transpose(c_in: int, c_out: int, kernel: int, stride: int, *sides: Axis) -> Build:
    def build(g: Graph) -> str:
        rank = len(sides)
        w = g.weight(c_in, c_out, *[kernel] * rank, fan_in=c_in)
        pads = [(kernel - stride) // 2] * 2 * rank
        x = g.normal(1, c_in, *sides)
        return g.op("ConvTranspose", x, w, strides=[stride] * rank, pads=pads)

    return build


def between_convs(middle: Callable[[Graph, str], str]) -> Build:
    """An op in the layout that a network would give it: 32 channels of 56 x 56."""
    return lambda g: g.conv(middle(g, g.conv(image(g, 32, 56), 32, 32, [1, 1])), 32, 32, [1, 1])


def instance_norm(g: Graph, x: str, channels: int = 32) -> str:
    return g.op("InstanceNormalization", x, g.weight(channels), g.weight(channels))


def group_norm(g: Graph, x: str, channels: int = 32) -> str:
    return g.op("GroupNormalization", x, g.weight(channels), g.weight(channels), num_groups=8)


def pad(g: Graph, x: str, mode: str = "reflect") -> str:
    return g.op("Pad", x, g.const([0, 0, 3, 3] * 2), mode=mode)


def unary(op_type: str, low: float = -3, high: float = 3, **attributes: Any) -> Build:
    return lambda g: g.op(op_type, g.uniform(low, high, ("rows", 256), 1024), **attributes)


def top_k(rows: int, columns: int, k: int) -> Build:
    return lambda g: g.many(2, "TopK", g.normal(rows, ("columns", columns)), g.const([k]))


def recurrent(op_type: str, batch: int, directions: int = 1) -> Build:
    def build(g: Graph) -> str:
        width, hidden = 128, 256
        gates = hidden * {"GRU": 3, "LSTM": 4}[op_type]
        extra = {"linear_before_reset": 1} if op_type == "GRU" else {}
        return g.op(
            op_type,
            g.normal(("steps", 50), ("batch", batch), width),
            g.weight(directions, gates, width, fan_in=width),
            g.weight(directions, gates, hidden, fan_in=hidden),
            g.weight(directions, 2 * gates, fan_in=100),
            hidden_size=hidden,
            direction="forward" if directions == 1 else "bidirectional",
            **extra,
        )

    return build


def attention(queries: int, keys: int, heads: int) -> Build:
    def build(g: Graph) -> str:
        q = g.normal(1, heads, ("tokens", queries) if queries == keys else queries, 64)
        k, v = (g.normal(1, heads, ("tokens", keys), 64) for _ in range(2))
        scores = g.op("MatMul", q, g.op("Transpose", k, perm=[0, 1, 3, 2]))
        return g.op("MatMul", g.op("Softmax", g.op("Mul", scores, g.floats(0.125))), v)

    return build


def dense_layers(dtype: type, rows: int) -> Build:
    def build(g: Graph) -> str:
        x = g.normal(("rows", rows), 512, dtype=dtype)
        hidden = g.op("Tanh", g.op("MatMul", x, g.weight(512, 512, fan_in=512, dtype=dtype)))
        return g.op("MatMul", hidden, g.weight(512, 128, fan_in=512, dtype=dtype))

    return build


def small_cnn(g: Graph) -> str:
    x = g.normal(("batch", 32), 3, 32, 32)
    for c_in, c_out in ((3, 32), (32, 64), (64, 128)):
        x = g.op("Relu", g.conv(x, c_in, c_out, [3, 3]))
        x = g.op("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    return g.op("MatMul", g.op("Flatten", x), g.weight(2048, 10, fan_in=2048))


def stft(size: int, hop: int) -> Build:
    def build(g: Graph) -> str:
        signal = g.normal(1, ("samples", 16000), 1)
        return g.op("STFT", signal, g.const(hop), g.floats(np.hanning(size)), g.const(size))

    return build


def non_max_suppression(classes: int, score_threshold: float) -> Build:
    def build(g: Graph) -> str:
        def boxes(sizes: list[int]) -> Array:
            corners = g.rng.uniform(0, 600, (*sizes[:2], 2))
            extents = g.rng.uniform(20, 120, corners.shape)
            return np.concatenate([corners, corners + extents], -1).astype("f4")

        where = g.input([1, ("boxes", 8400), 4], boxes)
        scores = g.uniform(0, 1, 1, classes, ("boxes", 8400))
        limits = g.const([100]), g.floats([0.5]), g.floats([score_threshold])
        return g.op("NonMaxSuppression", where, scores, *limits)

    return build


def scatter_rows(g: Graph) -> str:
    rows = g.input([1000, 1], lambda sizes: g.rng.permutation(4096)[:1000].reshape(sizes))
    return g.op("ScatterND", g.normal(4096, 128), rows, g.normal(1000, 128))


def roi_align(g: Graph) -> str:
    boxes = g.input([50, 4], lambda sizes: np.sort(g.rng.uniform(0, 50, sizes)).astype("f4"))
    size = {"output_height": 7, "output_width": 7, "sampling_ratio": 2}
    return g.op("RoiAlign", image(g, 64, 50), boxes, g.const([0] * 50), **size)


def grid_sample(mode: str) -> Build:
    def build(g: Graph) -> str:
        return g.op("GridSample", image(g, 32, 64), g.uniform(-1, 1, 1, 64, 64, 2), mode=mode)

    return build


def one_hot(count: int, depth: int) -> Build:
    def build(g: Graph) -> str:
        indices = g.integers(0, depth, ("rows", count))
        return g.op("OneHot", indices, g.const(depth), g.floats([0, 1]))

    return build


def image_bytes_to_planes(g: Graph) -> str:
    pixels = g.integers(0, 256, 1, ("height", 480), ("width", 640), 3, dtype=np.uint8)
    planes = g.op("Transpose", g.op("Cast", pixels, to=onnx.TensorProto.FLOAT), perm=[0, 3, 1, 2])
    return g.op("Div", planes, g.floats(255))


CASES: dict[str, Build] = {
    "maxpool_3s2": pool("MaxPool", 3, 2, 64, 112),
    "maxpool_2s2": pool("MaxPool", 2, 2, 64, 112),
    "avgpool_3s1": pool("AveragePool", 3, 1, 64, 56),
    "global_avgpool": lambda g: g.op("GlobalAveragePool", image(g, 1024, 7)),
    "resize_nearest": resize("nearest", 2, 64, 40, coordinate_transformation_mode="asymmetric"),
    "resize_linear": resize("linear", 2, 32, 56),
    "resize_antialias": resize("linear", 0.4375, 3, 512, antialias=1),
    "convtranspose_4s2": conv_transpose(64, 32, 4, 2, ("height", 32), ("width", 32)),
    "convtranspose_rgb": conv_transpose(64, 3, 4, 2, ("height", 64), ("width", 64)),
    "depthwise_3": conv(96, 96, 3, 56, group=96),
    "depthwise_5s2": conv(144, 144, 5, 56, group=144, stride=2),
    "depthwise_7": conv(96, 96, 7, 56, group=96),
    "conv_3": conv(64, 64, 3, 56),
    "conv_dilated": conv(64, 64, 3, 32, dilation=4),
    "conv_grouped_4": conv(128, 128, 3, 56, group=32),
    "conv_to_rgb": conv(32, 3, 3, 128),
    "conv_patches": conv(3, 192, 16, 224, stride=16),
    "conv_1d": lambda g: g.conv(g.normal(1, 128, ("time", 1000)), 128, 128, [5]),
    "conv_3d": lambda g: g.conv(g.normal(1, 16, ("depth", 16), 28, 28), 16, 32, [3, 3, 3]),
    "instance_norm": lambda g: instance_norm(g, image(g, 64, 64), 64),
    "layer_norm": lambda g: g.op("LayerNormalization", g.normal(("rows", 512), 768), g.weight(768)),
    "lrn": lambda g: g.op("LRN", image(g, 64, 56), size=5),
    "inside_maxpool": between_convs(
        lambda g, x: g.op("MaxPool", x, kernel_shape=[5, 5], pads=[2] * 4)
    ),
    "inside_resize": between_convs(
        lambda g, x: g.op("Resize", x, "", g.floats([1, 1, 2, 2]), mode="linear")
    ),
    "inside_instance_norm": between_convs(instance_norm),
    "inside_depthwise_7": between_convs(lambda g, x: g.conv(x, 32, 32, [7, 7], group=32)),
    "inside_grouped": between_convs(lambda g, x: g.conv(x, 32, 32, [3, 3], group=8)),
    "softmax_last": lambda g: g.op("Softmax", matrix(g)),
    "softmax_first": lambda g: g.op("Softmax", matrix(g), axis=0),
    "softmax_short": lambda g: g.op("Softmax", matrix(g, 50000, 3)),
    "argmax_last": lambda g: g.op("ArgMax", matrix(g, 8, 50000), axis=1),
    "reduce_max_last": lambda g: g.op("ReduceMax", matrix(g, 8400, 80), g.const([1])),
    "reduce_sum_first": lambda g: g.op("ReduceSum", matrix(g), g.const([0])),
    "topk_5": top_k(32, 1000, 5),
    "topk_1000": top_k(1, 25000, 1000),
    "topk_sort": top_k(16, 1024, 1024),
    "transpose_2d": lambda g: g.op("Transpose", matrix(g, 1000, 1000)),
    "transpose_to_nhwc": lambda g: g.op("Transpose", image(g, 64, 56), perm=[0, 2, 3, 1]),
    "transpose_heads": lambda g: g.op("Transpose", g.normal(("rows", 512), 12, 64), perm=[1, 0, 2]),
    "image_bytes_to_planes": image_bytes_to_planes,
    "concat_channels": lambda g: g.op("Concat", *[image(g, 32, 56) for _ in range(4)], axis=1),
    "split_last": lambda g: g.many(3, "Split", g.normal(("n", 256), 1152), axis=1, num_outputs=3),
    "gather_rows": lambda g: g.op("Gather", g.weight(5000, 256), g.integers(0, 5000, ("n", 1024))),
    "gather_elements": lambda g: g.op(
        "GatherElements", matrix(g), g.integers(0, 1024, ("rows", 512), 256), axis=1
    ),
    "gather_nd": lambda g: g.op("GatherND", g.normal(128, 128, 16), g.integers(0, 128, 10000, 2)),
    "scatter_nd": scatter_rows,
    "scatter_add": lambda g: g.op(
        "ScatterElements",
        g.normal(1024, 64),
        g.integers(0, 1024, 2048, 64),
        g.normal(2048, 64),
        reduction="add",
    ),
    "grid_sample_linear": grid_sample("linear"),
    "roi_align": roi_align,
    "pad_reflect": lambda g: pad(g, image(g, 32, 128)),
    "pow_3": lambda g: g.op("Pow", matrix(g, 256), g.floats(3)),
    "pow_tensor": lambda g: g.op("Pow", g.uniform(0.1, 4, 256, 1024), matrix(g, 256)),
    "sin": unary("Sin", -100, 100),
    "atan": unary("Atan"),
    "log": unary("Log", 0.01, 100),
    "exp": unary("Exp"),
    "erf": unary("Erf"),
    "tanh": unary("Tanh"),
    "sigmoid": unary("Sigmoid"),
    "gelu": unary("Gelu"),
    "gelu_tanh": unary("Gelu", approximate="tanh"),
    "elu": unary("Elu"),
    "softplus": unary("Softplus"),
    "mish": unary("Mish"),
    "mod_float": lambda g: g.op("Mod", matrix(g, 256), g.floats(0.7), fmod=1),
    "f16_dense": dense_layers(np.float16, 128),
    "f16_conv": lambda g: g.conv(
        g.normal(1, 64, 56, 56, dtype=np.float16), 64, 64, [3, 3], dtype=np.float16
    ),
    "f16_add": lambda g: g.op("Add", *[matrix(g, dtype=np.float16) for _ in "ab"]),
    "f64_dense": dense_layers(np.float64, 128),
    "f64_softmax": lambda g: g.op("Softmax", matrix(g, 128, dtype=np.float64)),
    "cumsum_last": lambda g: g.op("CumSum", matrix(g), g.const(1)),
    "stft_512": stft(512, 128),
    "stft_400": stft(400, 160),
    "dft_1024": lambda g: g.op("DFT", g.normal(("batch", 16), 1024, 2)),
    "dft_16384": lambda g: g.op("DFT", g.normal(1, 16384, 1), onesided=1),
    "nms_one_class": non_max_suppression(1, 0.1),
    "nms_80_classes": non_max_suppression(80, 0.995),
    "nonzero": lambda g: g.op("NonZero", g.op("Greater", matrix(g), g.floats(2))),
    "gru_1": recurrent("GRU", 1),
    "lstm_1": recurrent("LSTM", 1),
    "lstm_16": recurrent("LSTM", 16),
    "lstm_bidirectional": recurrent("LSTM", 1, directions=2),
    "einsum_scores": lambda g: g.op(
        "Einsum", *[g.normal(2, ("n", 128), 8, 64) for _ in "qk"], equation="bqhd,bkhd->bhqk"
    ),
    "einsum_three": lambda g: g.op(
        "Einsum", g.normal(64, 128), g.normal(128, 128), g.normal(128, 64), equation="ij,jk,kl->il"
    ),
    "matrix_vector": lambda g: g.op("MatMul", matrix(g, 1024), g.normal(("columns", 1024))),
    "matmul_tiny_batches": lambda g: g.op("MatMul", *[g.normal(("n", 10000), 4, 4) for _ in "ab"]),
    "dense_one_row": dense_layers(np.float32, 1),
    "cnn_batch_32": small_cnn,
    "attention_2048": attention(2048, 2048, 2),
    "attention_step": attention(1, 2048, 8),
    "one_hot_1000": one_hot(1000, 1000),
}
