"""ONNX Runtime's other layers against ONNX Runtime, with fixed sizes and with run-time ones."""

import numpy as np
import onnx
import pytest
from graphs import f32, i64, new_graph, write_case
from test_microsoft_attention import BOUNDS, PROMPTS, emit, feed


def rows(g, *rest):
    return feed(g, PROMPTS, "batch", "length", *rest)


def integers(g, limit, element, *dims):
    return feed(g, PROMPTS, *dims, make=lambda *shape: g.rng.integers(0, limit, shape, element))


def octets(g, *shape):
    return g.rng.integers(0, 256, shape, np.uint8)


def embeddings(g):
    ids, segments = (integers(g, limit, np.int32, "batch", "length") for limit in (11, 2))
    tables = [octets(g, *shape) for shape in ((11, 12), (20, 12), (2, 12), (12,), (12,))]
    scales = [f32(g.rng.uniform(0.005, 0.01)) for _ in tables]
    zeros = [np.array(g.rng.integers(99, 150), np.uint8) for _ in tables]
    emit(g, "QEmbedLayerNormalization", [ids, segments, *tables, segments, *scales, *zeros], [3, 1])


def products(g):
    for kind, depth in ((0, 64), (1, 23)):
        weights = [octets(g, (7 * depth + 1) // 2), g.rand(-(-7 * depth // 16))]
        sizes = {"K": depth, "N": 7, "block_size": 16, "quant_type": kind}
        emit(g, "MatMulBnb4", [rows(g, depth), *weights], [3], **sizes)
    for metric in ("euclidean", "sqeuclidean"):
        emit(g, "CDist", [feed(g, PROMPTS, "length", 21), g.rand(9, 21)], [2], metric=metric)
    emit(g, "TransposeMatMul", [rows(g, 5), g.rand(3, 5)], [3], transB=1, alpha=0.5)
    wide = g.rng.integers(-999, 999, (5, 3), np.int16)
    emit(g, "MatMulInteger16", [integers(g, 999, np.int16, "length", 5), wide], [2])


def tensors(g):
    x = rows(g, 6)
    emit(g, "ExpandDims", [x, np.array(-2, np.int32)], [4])
    emit(g, "GatherND", [g.rand(4, 4, 3), integers(g, 4, np.int64, "length", 2)], [2])
    emit(g, "Pad", [x, i64([0, 1, 2, 0, 0, -1]), f32([7])], [3])
    emit(g, "Range", [i64(2), i64(7)], [1])
    emit(g, "Trilu", [x, i64(1)], [3], upper=0)
    emit(g, "Unique", [feed(g, PROMPTS, "length")], [1, 1, 1])
    emit(g, "UnfoldTensor", [x], [4], size=3, step=2)
    tokens, scores = integers(g, 3, np.int64, "batch", "length"), feed(g, PROMPTS, "batch", 4)
    emit(g, "NGramRepeatBlock", [tokens, scores], [2], ngram_size=3)


def images(g):
    x = feed(g, PROMPTS, 2, 3, "length", 6)
    emit(g, "GridSample", [x, g.rand(2, 3, 4, 2) / 2], [4], padding_mode="border")
    inputs = [x, g.rand(3, 2, 3, 3), i64([1, 0, 0, 1])]
    emit(g, "ConvTransposeWithDynamicPads", inputs, [4], strides=[2, 1])
    boxes = [f32(g.rng.uniform(-0.2, 1.2, (4, 4))), np.int32([1, 0, 0, 1])]
    for mode, size in (("bilinear", [3, 4]), ("nearest", [1, 5])):
        emit(g, "CropAndResize", [x, *boxes, np.int32(size)], [4], mode=mode)
    codes, window = integers(g, 9, np.uint8, 2, "length", 6, 3), {"pads": [1, 0, 1, 1]}
    emit(g, "NhwcMaxPool", [codes], [4], kernel_shape=[3, 2], **window)
    unit = [f32(1), np.array(4, np.uint8)]
    inputs = [codes, *unit, octets(g, 5, 3, 3, 2) % 7, *unit, f32(1), np.array(99, np.uint8)]
    emit(g, "QLinearConv", inputs, [4], channels_last=1, **window)


def recurrences(g):
    inputs = [rows(g, 6), g.rand(6, 1, 4), g.rand(6), feed(g, PROMPTS, "batch", 3, 6)]
    emit(g, "CausalConvWithState", inputs, [3, 3], activation="silu", channels_last=1)
    emit(g, "LinearAttentionGate", [rows(g, 4), g.rand(4), g.rand(4), rows(g, 4)], [3, 3])
    emit(g, "GatedRMSNorm", [rows(g, 12), g.rand(4), rows(g, 12)], [3])
    emit(g, "GatedAdd", [rows(g, 12), rows(g, 12), rows(g, 1)], [3])
    state = feed(g, PROMPTS, "batch", 4, 3, 5)
    gates = [g.op("Neg", g.op("Abs", rows(g, 4))), g.op("Sigmoid", rows(g, 4))]
    for heads in (2, 8):
        inputs = [rows(g, heads * 3), rows(g, 6), rows(g, 20), state, *gates]
        emit(g, "LinearAttention", inputs, [3, 4], q_num_heads=heads, kv_num_heads=4)
    rest = ["", rows(g, 4), rows(g, 4), state, g.rand(4), g.rand(4)]
    apart, packed = [rows(g, 2, 5), rows(g, 2, 5), rows(g, 4, 3)], [rows(g, 32), "", ""]
    for qkv, gate in ((apart, "softplus"), (packed, "sigmoid")):
        flags = {"gate_activation": gate, "beta_activation": "sigmoid", "qk_l2_norm": 1}
        emit(g, "GatedDeltaNet", [*qkv, *rest], [4, 4], **flags)


def experts(g):
    def scores(*shape):
        return f32(g.rng.normal(size=shape))

    x = [feed(g, PROMPTS, "length", 32), feed(g, PROMPTS, "length", 4, make=scores)]
    swiglu = {"activation_type": "swiglu", "swiglu_fusion": 1, "swiglu_limit": 1.5}
    swiglu |= {"activation_alpha": 1.7, "activation_beta": 1.0, "normalize_routing_weights": 1}
    for flags in ({"activation_type": name} for name in ("relu", "gelu", "silu")):
        layers = [g.rand(4, 16, 32) / 4, g.rand(4, 16), g.rand(4, 32, 16) / 4, g.rand(4, 32)]
        emit(g, "MoE", [*x, *layers], [2], k=2, **flags)
    layers = [g.rand(4, 32, 32) / 4, "", g.rand(4, 32, 16) / 4]
    emit(g, "MoE", [*x, *layers], [2], k=2, **swiglu)
    for bits, blocks, normalise in ((4, [], 1), (8, [], 0), (4, [2], 1)):
        inputs, flags = list(x), {"block_size": 16} if blocks else {}
        for size in (64, 32):
            scales = g.rand(4, size, *blocks) / 2**bits
            inputs += [octets(g, 4, size, 4 * bits), scales, g.rand(4, size)]
        if blocks:
            inputs += ["", "", "", octets(g, 4, 64, 1), octets(g, 4, 32, 1)]
        flags |= swiglu | {"normalize_routing_weights": normalise}
        emit(g, "QMoE", inputs, [2], k=2, expert_weight_bits=bits, **flags)


def write(folder, build):
    graph = new_graph(build.__name__)
    build(graph)
    return write_case(graph, folder / build.__name__)


FLAGS = pytest.mark.parametrize("flags", [[], BOUNDS], ids=["fixed", "at_run_time"])


@FLAGS
@pytest.mark.sweep
def test_layers(verify, native_engine, flags, tmp_path):
    builds = (embeddings, products, tensors, images, recurrences, experts)
    verify(native_engine, [write(tmp_path, build) for build in builds], "--atol", "1e-4", *flags)


class Twin:
    """Nodes that have no CPU kernel in ONNX Runtime, for the outputs of a graph that it can run."""

    def __init__(self, g):
        self.g, self.nodes = g, []

    def result(self, name, rank):
        self.g.output(name, dims=[None] * rank)
        return name

    def equal(self, results, op, *inputs, **attributes):
        names = [name if isinstance(name, str) else self.g.const(name) for name in inputs]
        node = onnx.helper.make_node(op, names, results, domain="com.microsoft", **attributes)
        self.nodes.append(node)


def diffusion_layers(g, equal, result):
    def first(x):
        return g.op("Transpose", x, perm=[0, 3, 1, 2])

    def last(x):
        return g.op("Transpose", x, perm=[0, 2, 3, 1])

    def group_norm(x):
        return g.op("GroupNormalization", x, gamma, beta, num_groups=2)

    g.opset, g.ir_version = 21, 10
    x, skip, gamma, beta = rows(g, 3, 8), feed(g, PROMPTS, "batch", 8), g.rand(8), g.rand(8)
    y = last(group_norm(first(x)))
    silu = result(g.op("Mul", y, g.op("Sigmoid", y)), 4)
    equal([silu], "GroupNorm", x, gamma, beta, groups=2, activation=1)
    planes = feed(g, PROMPTS, "batch", 8, "length", 3)
    flags = {"groups": 2, "activation": 0}
    equal(
        [result(group_norm(planes), 4)], "GroupNorm", planes, gamma, beta, channels_last=0, **flags
    )
    total = g.op("Sum", x, g.op("Unsqueeze", skip, i64([1, 2])), beta)
    both = [result(last(group_norm(first(total))), 4), result(total, 4)]
    equal(both, "SkipGroupNorm", x, gamma, beta, skip, beta, **flags)
    filters = g.rand(5, 8, 1, 2)
    y = last(g.op("Conv", first(x), filters))
    equal([result(y, 4)], "NhwcConv", x, filters.transpose(0, 2, 3, 1))
    equal([result(g.op("Relu", y), 4)], "NhwcFusedConv", x, filters, activation="Relu")

    a, b, halves, weights = rows(g, 8), rows(g, 8), [g.fresh(), g.fresh()], g.rand(8, 8)
    equal([result(g.op("Sum", a, beta, b), 3)], "BiasAdd", a, beta, b)
    g.node("Split", [g.op("Add", a, beta)], halves, axis=2, num_outputs=2)
    equal([result(g.op("Mul", halves[0], g.op("Gelu", halves[1])), 3)], "BiasSplitGelu", a, beta)
    y = g.op("Gelu", g.op("Add", g.op("MatMul", a, weights), beta), approximate="tanh")
    equal([result(y, 3)], "GemmFastGelu", a, weights, beta)


def attention_variants(g, equal, result):
    def contrib(op, *inputs, **attributes):
        return g.op(op, *inputs, domain="com.microsoft", **attributes)

    def attended(*qkv):
        return result(contrib("MultiHeadAttention", *qkv, num_heads=2), 3)

    def parts(packed, count):
        picked = [g.op("Gather", packed, i64(k), axis=3) for k in range(count)]
        return [g.op("Reshape", part, i64([0, 0, 8])) for part in picked]

    x, qkv, kv = rows(g, 8), rows(g, 2, 3, 4), rows(g, 2, 2, 4)
    equal([attended(*parts(qkv, 3))], "MultiHeadAttention", qkv, num_heads=2)
    equal([attended(x, *parts(kv, 2))], "MultiHeadAttention", x, kv, num_heads=2)

    weights = g.rand(8, 24) / 2
    q, k, v = (g.op("MatMul", x, part) for part in np.split(weights, 3, axis=1))
    angles = np.outer(np.arange(20), 10000.0 ** -(np.arange(2) / 2))
    tables = [i64([0]), f32(np.cos(angles)), f32(np.sin(angles))]
    rotated = [contrib("RotaryEmbedding", part, *tables) for part in (q, k)]
    equal([attended(*rotated, v)], "Attention", x, weights, num_heads=2, do_rotary=1)

    square = integers(g, 2, np.int32, "batch", 1, 20, 20)
    length = g.op("Shape", x, start=1, end=2)
    ends = g.op("Concat", length, length, axis=0)
    corner = g.op("Slice", g.op("Squeeze", square, i64([1])), i64([0, 0]), ends, i64([1, 2]))
    flags = {"num_heads": 2, "mask_filter_value": -3.0}
    y = contrib("MultiHeadAttention", q, k, v, "", corner, **flags)
    equal([result(y, 3)], "Attention", x, weights, "", square, **flags)

    def normalised(part, weight):
        heads = g.op("Reshape", part, i64([0, 0, 2, 8]))
        mean = g.op("ReduceMean", g.op("Mul", heads, heads), i64([3]))
        unit = g.op("Div", heads, g.op("Sqrt", g.op("Add", mean, f32(1e-6))))
        return g.op("Reshape", g.op("Mul", unit, weight), i64([0, 0, 16]))

    q, k, v, norms = rows(g, 16), rows(g, 16), rows(g, 16), [g.rand(8), g.rand(8)]
    lasts = [np.full(call["batch"], call["length"] - 1, np.int32) for call in PROMPTS]
    totals = [np.array(call["length"], np.int32) for call in PROMPTS]
    lengths = [g.input(*lasts, dims=["batch"]), g.input(*totals)]
    qk = [normalised(q, norms[0]), normalised(k, norms[1])]
    y = contrib("MultiHeadAttention", *qk, v, num_heads=2, unidirectional=1)
    inputs = [q, k, v, "", "", *lengths, *[""] * 7, *norms]
    equal([result(y, 3)], "GroupQueryAttention", *inputs, num_heads=2, kv_num_heads=2)


@FLAGS
@pytest.mark.parametrize("build", [diffusion_layers, attention_variants])
def test_what_onnx_runtime_has_only_for_gpus(verify, native_engine, flags, build, tmp_path):
    graph = new_graph(build.__name__)
    twin = Twin(graph)
    build(graph, twin.equal, twin.result)
    path = write_case(graph, tmp_path / build.__name__) / "model.onnx"
    model = onnx.load(path)
    del model.graph.node[:]
    model.graph.node.extend(twin.nodes)
    onnx.save(model, path)
    verify(native_engine, [path.parent], "--atol", "1e-4", *flags)
