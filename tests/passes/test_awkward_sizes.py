"""Seeded random graphs whose sizes miss every vector width and tile, against ONNX Runtime.

A case's name is its seed. To look at one that fails, run pytest with --cases NAME and
--basetemp DIR, which leaves its folder under DIR/awkward.
"""

import math

import pytest
from graphs import f32, i64, new_graph, write_case

SIZES = [1, 2, 3, 5, 7, 8, 9, 13, 15, 16, 17, 31, 33, 63, 64, 65]
SMALL = [1, 2, 3, 5, 7]
LONG = [*SIZES, 127, 129, 257]
# Data and weights are scaled so that outputs are of order 1.
TOLERANCES = ["--rtol", "1e-4", "--atol", "1e-4"]

# The (batch, length) of each data set of a case with run-time dimensions, and their bounds.
RUN_TIME_SIZES = [(2, 17), (1, 1), (3, 65), (1, 8), (4, 70)]
BOUNDS = [f"--dim={dim}" for dim in ("batch=1..4", "length=1..70", "height=1..32", "width=1..32")]


def pick(g, choices):
    return choices[g.rng.integers(len(choices))]


def picks(g, choices, count):
    return [pick(g, choices) for _ in range(count)]


def normal(g, shape, fan_in=1):
    return f32(g.rng.standard_normal(shape) / math.sqrt(fan_in))


def any_shape(g):
    """A shape of rank 1 to 4 with one or two large extents."""
    shape = [pick(g, LONG), pick(g, SIZES), *picks(g, SMALL, 2)][: g.rng.integers(1, 5)]
    return g.rng.permutation(shape).tolist()


def any_axis(g, shape):
    return int(g.rng.integers(-len(shape), len(shape)))


def matmul(g):
    m, k, n = picks(g, LONG, 3)
    a, b = picks(g, SMALL, 2)
    left, right = pick(g, [([], []), ([a], []), ([a], [a]), ([a, 1], [b]), ([], [b])])
    weights = normal(g, [*right, k, n], k)
    y = g.op("MatMul", g.input(normal(g, [*left, m, k])), pick(g, [g.const, g.input])(weights))
    g.output(g.op("Relu", g.op("Add", y, normal(g, [n]))) if pick(g, [True, False]) else y)


def long_matmul(g):
    """Long enough to be cut into chunks, with a residual that must outlast them."""
    m, k, n = pick(g, [64, 67]), pick(g, [4099, 6151]), pick(g, [65, 70])
    y = g.op(
        "MatMul", g.input(normal(g, [m, k])), pick(g, [g.const, g.input])(normal(g, [k, n], k))
    )
    residual = g.op("Softmax", g.input(normal(g, [m, n])))
    g.output(g.op("Softmax", g.op("Add", g.op("Relu", y), residual)), g.op("Neg", residual))


def winograd(g):
    """Enough channels for the transforms to pay, and images that end within a tile."""
    c, m, (h, w) = pick(g, [33, 48, 65]), pick(g, [31, 64, 67]), picks(g, [7, 9, 13, 14, 16, 31], 2)
    x = g.input(normal(g, [pick(g, [1, 2]), c, h, w]))
    g.output(
        g.op("Relu", g.op("Conv", x, normal(g, [m, c, 3, 3], 9 * c), pads=picks(g, [0, 1], 4)))
    )


def gemm(g):
    m, k, n = picks(g, LONG, 3)
    flip_a, flip_b = picks(g, [0, 1], 2)
    a = g.input(normal(g, [k, m] if flip_a else [m, k]))
    b = pick(g, [g.const, g.input])(normal(g, [n, k] if flip_b else [k, n], k))
    c = normal(g, pick(g, [[n], [m, 1], [m, n], []]))
    g.output(g.op("Gemm", a, b, c, transA=flip_a, transB=flip_b, alpha=0.5, beta=2.0))


def window(g, kernels, dilations):
    """Return spatial sizes of rank 1 to 3, and the attributes of a window that fits them."""
    rank = pick(g, [1, 2, 2, 2, 3])
    kernel, gaps = picks(g, kernels, rank), picks(g, dilations, rank)
    sizes = picks(g, {1: LONG, 2: SIZES[:12], 3: SMALL}[rank], rank)
    sizes = [max(size, (k - 1) * gap + 1) for size, k, gap in zip(sizes, kernel, gaps, strict=True)]
    pads = [int(g.rng.integers(k)) for k in kernel * 2]
    strides = picks(g, [1, 1, 2, 3], rank)
    return sizes, {"kernel_shape": kernel, "dilations": gaps, "pads": pads, "strides": strides}


def convolve(g, x, channels, filters, group=1, **attributes):
    shape = [filters, channels // group, *attributes["kernel_shape"]]
    weights = normal(g, shape, math.prod(shape[1:]))
    return g.op("Conv", x, weights, normal(g, [filters]), group=group, **attributes)


def conv(g):
    sizes, attributes = window(g, [1, 2, 3, 3, 5], [1, 1, 2])
    group = pick(g, [1, 1, 2, 3])
    channels, filters = (group * size for size in picks(g, SIZES[:13], 2))
    x = g.input(normal(g, [pick(g, [1, 1, 2, 3]), channels, *sizes]))
    g.output(convolve(g, x, channels, filters, group, **attributes))


def depthwise_conv(g):
    sizes, attributes = window(g, [3, 3, 5], [1, 1, 2])
    channels = pick(g, SIZES)
    x = g.input(normal(g, [pick(g, [1, 2]), channels, *sizes]))
    g.output(convolve(g, x, channels, channels * pick(g, [1, 1, 2]), channels, **attributes))


def conv_transpose(g):
    sizes, attributes = window(g, [2, 3, 4], [1, 1, 2])
    attributes["pads"] = [pad // 2 for pad in attributes["pads"]]
    group, (channels, filters) = pick(g, [1, 1, 2]), picks(g, SIZES[:11], 2)
    x = g.input(normal(g, [pick(g, [1, 2]), group * channels, *sizes]))
    shape = [group * channels, filters, *attributes["kernel_shape"]]
    weights = normal(g, shape, channels * math.prod(shape[2:]))
    g.output(g.op("ConvTranspose", x, weights, group=group, **attributes))


def upsample_to_few(g, x, channels):
    """So few features that all the taps go across the lanes."""
    kernel, strides = picks(g, [2, 3, 4, 5], 2), [pick(g, [1, 2, 3, 6]), 2]
    group = pick(g, [1, 2])
    weights = normal(g, [channels, pick(g, [1, 3, 7]), *kernel], channels)
    pads = [int(g.rng.integers((k + 1) // 2)) for k in kernel * 2]
    return g.op("ConvTranspose", x, weights, strides=strides, pads=pads, group=group)


def conv_transpose_to_few(g):
    g.output(upsample_to_few(g, g.input(normal(g, [2, 34, *picks(g, SIZES[:11], 2)])), 34))


def residual_block(g):
    """Layers in a row, so that layouts, borders and epilogues meet; 3x3 invites Winograd."""
    outer, inner = picks(g, SIZES[6:], 2)
    x = g.input(normal(g, [pick(g, [1, 2]), outer, *picks(g, SIZES[:11], 2)]))
    same = {"kernel_shape": [3, 3], "pads": [1, 1, 1, 1]}
    y = g.op("Relu", convolve(g, x, outer, inner, **same))
    y = g.op("Relu", convolve(g, y, inner, inner, pick(g, [1, inner]), **same))
    y = g.op("Add", x, convolve(g, y, inner, outer, kernel_shape=[1, 1]))
    g.output(g.op("MaxPool", y, strides=[2, 2], **same), g.op("GlobalAveragePool", y))


def pool(g):
    sizes, attributes = window(g, [1, 2, 3], [1])
    x = g.input(normal(g, [pick(g, [1, 2]), pick(g, SIZES), *sizes]))
    g.output(g.op("MaxPool", x, **attributes), g.op("GlobalMaxPool", x))
    g.output(g.op("AveragePool", x, count_include_pad=pick(g, [0, 1]), **attributes))


def reduce(g):
    shape = any_shape(g)
    axes = g.rng.permutation(len(shape))[: g.rng.integers(1, len(shape) + 1)]
    x = g.input(normal(g, shape, math.prod(shape[axis] for axis in axes)))
    for op in ("ReduceSum", pick(g, ["ReduceMax", "ReduceMin"]), "ReduceL2"):
        g.output(g.op(op, x, i64(axes), keepdims=pick(g, [0, 1])))
    g.output(g.op("ArgMax", x, axis=any_axis(g, shape)))


def softmax(g):
    shape = any_shape(g)
    x, axis = g.input(normal(g, shape) * 3), any_axis(g, shape)
    g.output(g.op("Mul", g.op("Softmax", x, axis=axis), f32(shape[axis])))
    g.output(g.op("LogSoftmax", x, axis=any_axis(g, shape)))


def transpose(g):
    shape = any_shape(g)
    order = g.rng.permutation(len(shape)).tolist()
    y = g.op("Transpose", g.input(normal(g, shape)), perm=order)
    g.output(y, g.op("Add", g.op("Reshape", y, i64(shape)), normal(g, shape[-1:])))


def pad(g):
    shape = any_shape(g)
    x = g.input(normal(g, shape))
    for mode in ("constant", "edge", "reflect"):
        pads = [int(g.rng.integers(min(size, 10))) for size in shape * 2]
        g.output(g.op("Pad", x, i64(pads), f32(1.5), mode=mode))


def concat(g):
    shape = any_shape(g)
    axis, parts = any_axis(g, shape), []
    for size in picks(g, SIZES, 3):
        shape[axis] = size
        x = g.input(normal(g, shape))
        parts.append(g.op("Relu", x) if pick(g, [True, False]) else x)
    joined = g.op("Concat", *parts, axis=axis)
    backwards = g.op("Slice", joined, i64([-1]), i64([0]), i64([axis]), i64([-pick(g, SMALL)]))
    g.output(joined, g.op("Neg", backwards))


def encode(g, x, heads, size):
    """Self-attention, a residual and a LayerNormalization on [batch, length, heads * size]."""
    width = heads * size

    def project(order):
        y = g.op("MatMul", x, normal(g, [width, width], width))
        return g.op("Transpose", g.op("Reshape", y, i64([0, 0, heads, size])), perm=order)

    scores = g.op("MatMul", project([0, 2, 1, 3]), project([0, 2, 3, 1]))
    weights = g.op("Softmax", g.op("Div", scores, f32(math.sqrt(size))))
    mixed = g.op("Transpose", g.op("MatMul", weights, project([0, 2, 1, 3])), perm=[0, 2, 1, 3])
    y = g.op("Add", x, g.op("Reshape", mixed, i64([0, 0, width])))
    return g.op("LayerNormalization", y, normal(g, [width]), normal(g, [width]))


def attention(g):
    heads, size = pick(g, SMALL), pick(g, SIZES[4:13])
    x = g.input(normal(g, [pick(g, [1, 2]), pick(g, SIZES), heads * size]))
    g.output(encode(g, x, heads, size))


def sequences(g, width):
    samples = [normal(g, [batch, length, width]) for batch, length in RUN_TIME_SIZES]
    return g.input(*samples, dims=["batch", "length", width])


def dyn_attention(g):
    heads, size = pick(g, SMALL), pick(g, SIZES[4:13])
    y = encode(g, sequences(g, heads * size), heads, size)
    g.output(y, dims=["batch", "length", heads * size])


def dyn_conv(g):
    channels, filters = picks(g, SIZES, 2)
    x = g.op("Transpose", sequences(g, channels), perm=[0, 2, 1])
    same = {"kernel_shape": [3], "pads": [1, 1]}
    y = convolve(g, x, channels, filters, strides=[pick(g, [1, 2])], **same)
    g.output(g.op("MaxPool", y, **same), dims=["batch", filters, None])


def images(g, channels):
    sizes = [(1, 1, 1), (2, 7, 10), (1, 16, 13), (1, 30, 3), (1, 9, 26)]
    samples = [normal(g, [batch, channels, height, width]) for batch, height, width in sizes]
    return g.input(*samples, dims=["batch", channels, "height", "width"])


def dyn_winograd(g):
    """Images that end anywhere within a tile, with a residual whose room the sum might take."""
    channels, same = pick(g, [48, 65]), {"kernel_shape": [3, 3], "pads": [1, 1, 1, 1]}
    x = g.op("Relu", convolve(g, images(g, 5), 5, channels, kernel_shape=[1, 1]))
    y = g.op("Relu", convolve(g, x, channels, channels, **same))
    y = g.op("Add", x, convolve(g, y, channels, channels, **same))
    g.output(convolve(g, y, channels, 9, **same), dims=["batch", 9, "height", "width"])


def convolve_sparsely(g, x):
    """Most of its taps lie in the padding."""
    gaps = picks(g, [6, 7, 12], 2)
    pads = [*gaps, gaps[0], gaps[1] + pick(g, [0, 3])]
    return convolve(g, x, 129, 17, kernel_shape=[3, 3], dilations=gaps, pads=pads)


def dilated_conv(g):
    g.output(convolve_sparsely(g, g.input(normal(g, [2, 129, *picks(g, [3, 9, 14], 2)]))))


def dyn_dilated_conv(g):
    g.output(convolve_sparsely(g, images(g, 129)), dims=["batch", 17, None, None])


def dyn_conv_transpose_to_few(g):
    g.output(upsample_to_few(g, images(g, 34), 34), dims=["batch", None, None, None])


def convolve_phases(g, x):
    """Dilated, and yet worth Winograd's method."""
    gaps = [pick(g, [1, 2, 3]), pick(g, [2, 3, 4])]
    return convolve(g, x, 65, 48, kernel_shape=[3, 3], dilations=gaps, pads=gaps * 2)


def dilated_winograd(g):
    g.output(convolve_phases(g, g.input(normal(g, [2, 65, *picks(g, [24, 31, 45], 2)]))))


def dyn_dilated_winograd(g):
    g.output(convolve_phases(g, images(g, 65)), dims=["batch", 48, "height", "width"])


def dyn_planes(g):
    """Windows along rows that end anywhere within a vector, or are shorter than one."""
    x, stride = images(g, 3), pick(g, [1, 2])
    same = {"kernel_shape": [3, 3], "pads": [1] * 4}
    y = convolve(g, x, 3, 3, 3, strides=[stride] * 2, **same)
    pooled = g.op("MaxPool", y, **same)
    y = g.op("Add", pooled, convolve(g, pooled, 3, 3, 3, **same))
    g.output(y, dims=["batch", 3, None, None])


def dyn_dense(g):
    """Weights too large for the cache, for one row and for many."""
    k, n = pick(g, [129, 257]), pick(g, [191, 260])
    y = g.op("Relu", g.op("MatMul", sequences(g, k), normal(g, [k, n], k)))
    g.output(y, dims=["batch", "length", n])


def matrices(g, shape, fan_in):
    return g.input(*(normal(g, shape, fan_in) for _ in RUN_TIME_SIZES))


def dyn_cross_attention(g):
    """Keys and values that many rows read packed, and one row reads in place."""
    depth, keys = pick(g, [33, 64]), pick(g, [257, 300])
    k, v = (matrices(g, [keys, depth], fan_in) for fan_in in (depth, 1))
    scores = g.op("MatMul", sequences(g, depth), g.op("Transpose", k))
    g.output(g.op("MatMul", g.op("Softmax", scores), v), dims=["batch", "length", depth])


def dyn_product_of_inputs(g):
    k, n = pick(g, [65, 129]), pick(g, [191, 260])
    y = g.op("Gemm", g.op("Flatten", sequences(g, k), axis=2), matrices(g, [n, k], k), transB=1)
    g.output(y, dims=[None, n])


def dyn_views(g):
    width = pick(g, SIZES)
    x = sequences(g, width)
    padded = g.op("Pad", x, i64([0, 2, 0, 0, 1, 0]), mode=pick(g, ["constant", "edge"]))
    joined = g.op("Concat", padded, g.op("Softmax", x, axis=1), axis=1)
    g.output(joined, dims=["batch", None, width])
    g.output(g.op("ReduceMean", joined, i64([1]), keepdims=0), dims=["batch", width])


def dyn_softmax(g):
    """Along the open axis, whose rows are padded in scratch; one is made of two pieces."""
    x = g.op("Transpose", sequences(g, pick(g, SIZES)), perm=[0, 2, 1])
    joined = g.op("Concat", g.op("Softmax", x), g.op("Tanh", x), axis=2)
    g.output(g.op("LogSoftmax", joined), dims=["batch", None, None])


def dyn_gathers(g):
    width = pick(g, SIZES)
    x = g.op("Transpose", sequences(g, width), perm=[0, 2, 1])
    rows = g.input(*(i64(g.rng.integers(-width, width, 5)) for _ in RUN_TIME_SIZES))
    g.output(g.op("Gather", g.op("Softmax", x), rows, axis=1), dims=["batch", 5, "length"])
    places = [i64(g.rng.integers(-n, n, [batch, width, 7])) for batch, n in RUN_TIME_SIZES]
    picked = g.op("GatherElements", x, g.input(*places, dims=["batch", width, 7]), axis=2)
    g.output(picked, dims=["batch", width, 7])


def grid_sample(g):
    channels, height, width, *places = picks(g, SIZES[1:10], 5)
    x = g.input(normal(g, [2, channels, height, width]))
    grid = g.input(f32(g.rng.uniform(-1.3, 1.3, [2, *places, 2])))
    padding = pick(g, ["zeros", "border", "reflection"])
    g.output(g.op("GridSample", x, grid, padding_mode=padding))


# How many cases to draw from each family.
FAMILIES = {
    **{matmul: 16, long_matmul: 2, winograd: 5, gemm: 8, attention: 4},
    **{conv: 24, depthwise_conv: 8, conv_transpose: 4, residual_block: 6, pool: 8},
    **{reduce: 8, softmax: 8, transpose: 8, pad: 4, concat: 6},
    **{dyn_attention: 2, dyn_conv: 3, dyn_views: 3, dyn_dense: 2},
    **{dyn_winograd: 2, dilated_conv: 3, dyn_dilated_conv: 2},
    **{dilated_winograd: 2, dyn_dilated_winograd: 1, dyn_planes: 3},
    **{conv_transpose_to_few: 4, dyn_conv_transpose_to_few: 2},
    **{dyn_cross_attention: 2, dyn_product_of_inputs: 1},
    **{dyn_softmax: 2, dyn_gathers: 2, grid_sample: 4},
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("awkward")
    for build, count in FAMILIES.items():
        for number in range(count):
            name = f"{build.__name__}_{number}"
            graph = new_graph(name)
            build(graph)
            write_case(graph, root / name)
    return sorted(root.iterdir())


@pytest.mark.sweep
def test_awkward_sizes(verify, engine, folders):
    static = [folder for folder in folders if not folder.name.startswith("dyn_")]
    verify(engine, static, *TOLERANCES)


@pytest.mark.sweep
def test_awkward_sizes_at_run_time(verify, engine, folders):
    dynamic = [folder for folder in folders if folder.name.startswith("dyn_")]
    verify(engine, dynamic, *TOLERANCES, *BOUNDS)
