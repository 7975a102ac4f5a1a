"""Each form that a sum of quantised products takes is exact, up to the edge of what it may hold.

The expected sums are numpy's, in i64. Each case also says which form it gets on AVX2, so that it
tests that form and the limit that it names.
"""

import itertools
import re

import numpy as np
import onnx
import pytest
from graphs import f32, make_model, new_graph

from bench.folders import write_data_set

RUNS, PAIRS, BYTES = "dot_in_halves", r"(?<!\()dot_i16_i16\(%", "dot_u8_i8"
FLOATS = r"tensor %\d+: f32"


def winograd(cells):
    return rf"tensor %\d+: i32\[\d+, \d+, {cells}, \d+\]"


def extremes(g, element, shape):
    info = np.iinfo(element)
    return g.rng.choice(np.array([info.min, info.max], element), shape)


def any_bytes(g, element, shape):
    info = np.iinfo(element)
    return g.rng.integers(info.min, info.max + 1, shape).astype(element)


def worst_rows(w, element=np.uint8):
    """For each column, the data that makes its sum the largest, and the smallest."""
    info = np.iinfo(element)
    return np.where(np.concatenate([w.T > 0, w.T < 0]), info.max, info.min).astype(element)


def product(g, x, w, zeros=(0, 0), varying=()):
    arguments = [x, w, np.array(zeros[0], x.dtype), np.array(zeros[1], w.dtype)]
    names = [g.input(a) if n in (0, *varying) else a for n, a in enumerate(arguments)]
    return g.op("MatMulInteger", *names), [
        (x.astype("i8") - zeros[0]) @ (w.astype("i8") - zeros[1])
    ]


def windows(x, kernel, pad, stride=1, dilation=1, fill=0):
    """[n, c, y, x, tap, tap]"""
    x = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)], constant_values=fill)
    span = (kernel - 1) * dilation + 1
    views = np.lib.stride_tricks.sliding_window_view(x, (span, span), (2, 3))
    return views[:, :, ::stride, ::stride, ::dilation, ::dilation]


def convolution(g, images, w, zeros=(0, 0), stride=1, varies=False, dims=None):
    kernel, groups = w.shape[2], images[0].shape[1] // w.shape[1]
    zero = np.array(zeros[0], images[0].dtype)
    y = g.op(
        "ConvInteger",
        g.input(*images, dims=dims),
        w,
        g.input(*[zero] * len(images)) if varies else zero,
        np.array(zeros[1], w.dtype),
        pads=[kernel // 2] * 4,
        strides=[stride] * 2,
        group=groups,
    )

    def convolve(x):
        taps = np.split(windows(x.astype("i8") - zeros[0], kernel, kernel // 2, stride), groups, 1)
        filters = np.split(w.astype("i8") - zeros[1], groups)
        pairs = zip(taps, filters, strict=True)
        return np.concatenate([np.einsum("ncyxij,mcij->nmyx", *pair) for pair in pairs], 1)

    return y, [convolve(x) for x in images]


def small_weights(g, length, columns):
    """With a few words that are too heavy alone, and a few that are just light enough."""
    w = np.clip(g.rng.normal(0, 18, (length, columns)), -127, 127).astype(np.int8)
    for n, pair in enumerate([(127, 127), (-128, -128), (127, 1), (127, 2), (-128, 0), (-128, -1)]):
        w[18 * n : 18 * n + 2, n] = pair
    return w


def runs_of_small_weights(g, columns, element, zeros):
    w = small_weights(g, 131, columns)
    return product(g, worst_rows(w, element), w, zeros)


def even_weights(g, weight, last):
    """The lower half of any run would take two of `weight`, and two of `last`."""
    w = np.full((64, 16), weight, np.int8)
    w[1::4] = last
    w[:, 0] = 1
    return product(g, worst_rows(w), w)


def any_product(g, rows, types, varying):
    w = any_bytes(g, types[1], (67, 21))
    w[:, :2] = np.iinfo(types[1]).min, np.iinfo(types[1]).max
    zeros = np.iinfo(types[0]).max, np.iinfo(types[1]).min
    return product(g, extremes(g, types[0], (rows, 67)), w, zeros, varying)


def product_of_open_sizes(g):
    sizes = [(40, 37), (9, 1), (33, 64), (1, 6)]
    xs = [extremes(g, np.uint8, shape) for shape in sizes]
    ws = [any_bytes(g, np.int8, (length, 19)) for _, length in sizes]
    x, w = g.input(*xs, dims=["m", "k"]), g.input(*ws, dims=["k", 19])
    y = g.op("MatMulInteger", x, w, np.array(3, np.uint8), np.array(-5, np.int8))
    return y, [(a.astype("i8") - 3) @ (b.astype("i8") + 5) for a, b in zip(xs, ws, strict=True)]


def images_at_extremes(g, element, shape):
    info = np.iinfo(element)
    # These signs give the first cell of a tile of 4 x 4 its largest value.
    signs = np.resize([1, -1, 1, 1], shape[2])[:, None] * np.resize([1, -1, 1, 1], shape[3])
    pattern = np.broadcast_to(np.roll(signs, (1, 1), (0, 1)) > 0, shape)
    flat = [np.full(shape, end, element) for end in (info.min, info.max)]
    return [*flat, extremes(g, element, shape), np.where(pattern, *flat), np.where(~pattern, *flat)]


def full_weights(g, channels):
    """With 114 channels of 255 x 128, a sum is just within 2^25."""
    w = extremes(g, np.int8, (16, channels, 3, 3))
    w[0], w[1] = 127, -128
    return convolution(g, images_at_extremes(g, np.uint8, (1, channels, 20, 20)), w)


def window_with_zeros(g, types, zeros, varies=False, size=(20, 20)):
    w = extremes(g, types[1], (32, 33, 3, 3))
    w[0], w[1] = np.iinfo(types[1]).min, np.iinfo(types[1]).max
    return convolution(g, images_at_extremes(g, types[0], (1, 33, *size)), w, zeros, varies=varies)


def window_of_open_size(g):
    images = [extremes(g, np.int8, (1, 32, *size)) for size in [(24, 24), (1, 2), (13, 7)]]
    w = any_bytes(g, np.int8, (32, 32, 3, 3))
    return convolution(g, images, w, (-7, 0), dims=[1, 32, "h", "w"])


def strided_window(g, channels, groups, kernel, varies=False):
    w = extremes(g, np.uint8, (16 if groups == 1 else channels, channels // groups, kernel, kernel))
    w[0] = 255
    images = images_at_extremes(g, np.uint8, (1, channels, 17, 15))
    return convolution(g, images, w, (255, 0), stride=2, varies=varies)


def window_from_an_odd_channel(g):
    """Its channels form no pairs, and Winograd's method would gain if it could round."""
    x, w = extremes(g, np.uint8, (1, 8, 34, 34)), extremes(g, np.int8, (64, 7, 3, 3))
    data, weights = (g.op("DequantizeLinear", each, f32(1)) for each in (g.input(x), w))
    part = g.op("Slice", data, np.int64([1]), np.int64([8]), np.int64([1]))
    y = g.op("Cast", g.op("Conv", part, weights), to=onnx.TensorProto.INT32)
    return y, [np.einsum("ncyxij,mcij->nmyx", windows(x[:, 1:].astype("i8"), 3, 0), w)]


def dilated_window(g):
    x, w = extremes(g, np.uint8, (1, 64, 31, 32)), extremes(g, np.int8, (64, 64, 3, 3))
    y = g.op("ConvInteger", g.input(x), w, dilations=[2, 2], pads=[2] * 4)
    return y, [np.einsum("ncyxij,mcij->nmyx", windows(x.astype("i8"), 3, 2, dilation=2), w)]


U8, I8 = np.uint8, np.int8
SUMS = {
    "runs": (RUNS, runs_of_small_weights, 48, U8, (0, 0)),
    "runs_of_one_vector": (RUNS, runs_of_small_weights, 24, I8, (-3, 2)),
    "runs_at_the_limit": (RUNS, even_weights, 32, 32),
    "runs_at_the_lower_limit": (RUNS, even_weights, -32, -32),
    "past_the_limit_of_runs": (PAIRS, even_weights, 32, 33),
    "past_the_lower_limit_of_runs": (PAIRS, even_weights, -32, -33),
    "few_rows": (BYTES, any_product, 9, (U8, I8), ()),
    "few_rows_by_an_input": (BYTES, any_product, 9, (I8, U8), (1,)),
    "open_sizes": (f"{BYTES}|{PAIRS}", product_of_open_sizes),
    **{
        f"pairs_{n}": (PAIRS, any_product, 37, types, varying)
        for n, (types, varying) in enumerate(
            zip(itertools.product((U8, I8), repeat=2), [(), (2, 3), (1,), (1, 2, 3)], strict=True)
        )
    },
    "winograd_at_the_limit": (winograd(36), full_weights, 114),
    "winograd_past_the_limit": (winograd(24), full_weights, 116),
    "winograd_of_negative_data": (
        winograd(36),
        window_with_zeros,
        (U8, I8),
        (255, 0),
        False,
        (19, 22),
    ),
    "winograd_with_any_zero": (winograd(36), window_with_zeros, (I8, U8), (5, 128), True),
    "winograd_of_large_weights": (winograd(24), window_with_zeros, (I8, U8), (0, 255)),
    "winograd_of_open_size": (r"select\(i\d == 14,", window_of_open_size),
    "winograd_by_phases": (r"i32\[2, 2, 4, 4, 36, 64\]", dilated_window),
    "pairs_of_taps": (PAIRS, strided_window, 3, 1, 7),
    "pairs_in_groups": (PAIRS, strided_window, 16, 2, 3),
    "unpaired_channels": (FLOATS, window_from_an_odd_channel),
    "depthwise": (FLOATS, strided_window, 19, 19, 3, True),
    "depthwise_at_the_limit": (FLOATS, strided_window, 8, 8, 8),
    "depthwise_past_the_limit": (r"i32\(%\d+\[.*\]\) \* i32", strided_window, 8, 8, 9),
}


def write_folder(g, y, results, folder):
    folder.mkdir()
    onnx.save(make_model(g, [onnx.ValueInfoProto(name=y)]), folder / "model.onnx")
    for n, result in enumerate(results):
        write_data_set(folder, n, {name: row[n] for name, row in g.samples.items()}, {y: result})
    return folder


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    root = tmp_path_factory.mktemp("sums")
    for name, (_, build, *arguments) in SUMS.items():
        g = new_graph(name)
        y, results = build(g, *arguments)
        write_folder(g, y, [result.astype(np.int32) for result in results], root / name)
    return root


@pytest.mark.parametrize("name", SUMS)
def test_the_form_on_avx2(shell, sums, name):
    model = sums / name / "model.onnx"
    bounds = ["--dim=h=1..32", "--dim=w=1..32"] * (name == "winograd_of_open_size")
    bounds += ["--dim=m=1..64", "--dim=k=1..64"] * (name == "open_sizes")
    fused = shell.run("dump", model, "--target=avx2", "--stage=fused", *bounds).stdout
    assert re.search(SUMS[name][0], fused), fused


@pytest.mark.sweep
def test_sums_are_exact(verify, engine, sums):
    verify(engine, [sums / name for name in SUMS], "--rtol=0", "--atol=0")


def quantise(x, scale, zero):
    info = np.iinfo(zero.dtype)
    with np.errstate(all="ignore"):
        codes = np.clip(np.rint(x / scale) + zero, info.min, info.max)
    return np.where(np.isnan(codes), 0, codes).astype(zero.dtype)


def round_trip(g, zero, varies):
    """Of ties, numbers far out of range, and NaN. The reciprocal tells -0 from 0."""
    far = np.array([2**22, 12582912, 2e7, 3e9, 3e38, np.inf])
    x = f32(np.concatenate([np.arange(-600, 600) / 4, far, -far, [np.nan, -np.nan, -0.1]]))
    parameters = f32(0.5), g.input(zero) if varies else zero
    y = g.op("DequantizeLinear", g.op("QuantizeLinear", g.input(x), *parameters), *parameters)
    with np.errstate(divide="ignore"):
        return g.op("Reciprocal", y), 2 / f32(quantise(x, f32(0.5), zero).astype("i4") - zero)


def pool(g, scale):
    """The dilated windows of the middle row lie wholly in the padding."""
    x, zero = any_bytes(g, np.int8, (1, 19, 1, 12)), np.array(5, np.int8)
    x[:, 0] = -128
    values = g.op("DequantizeLinear", g.input(x), f32(scale), zero)
    y = g.op("MaxPool", values, kernel_shape=[2, 2], dilations=[2, 2], pads=[2] * 4)
    return y, windows(f32(x.astype("i4") - 5) * f32(scale), 2, 2, 1, 2, -np.inf).max((4, 5))


def signed_layers(g):
    """Each hands its bytes on in the next one's form. With these scales, no float is rounded."""
    x = any_bytes(g, np.int8, (1, 16, 9, 10))
    y, scale, zero = g.input(x), f32(1), np.array(-3, np.int8)
    for kernel, groups, shift, next_zero in [(1, 1, 8, -128), (3, 16, 7, 9), (3, 1, 10, 0)]:
        w, pad = any_bytes(g, np.int8, (16, 16 // groups, kernel, kernel)), kernel // 2
        bias = f32(g.rng.integers(-999, 999, 16)) * scale
        factors = g.op("DequantizeLinear", y, scale, zero), g.op("DequantizeLinear", w, f32(1))
        y = g.op("Conv", *factors, bias, pads=[pad] * 4, group=groups)
        taps = windows(x.astype("i8") - zero, kernel, pad)
        formula = "ncyxij,mcij->nmyx" if groups == 1 else "nmyxij,mcij->nmyx"
        real = np.einsum(formula, taps, w.astype("i8")) * float(scale) + bias[:, None, None]
        scale, zero = f32(scale * 2**shift), np.array(next_zero, np.int8)
        y, x = g.op("QuantizeLinear", y, scale, zero), quantise(real, scale, zero)
    return y, x


def test_roundings_and_pools_are_exact(verify, engine, tmp_path):
    zeros = [np.array(0, U8), np.array(7, U8), np.array(-128, I8), np.array(-3, I8)]
    cases = [(round_trip, zero, varies) for zero in zeros for varies in (False, True)]
    cases += [(pool, 0.3), (pool, -0.3), (signed_layers,)]
    folders = []
    for n, (build, *arguments) in enumerate(cases):
        g = new_graph(build.__name__)
        y, result = build(g, *arguments)
        folders.append(write_folder(g, y, [result], tmp_path / f"{build.__name__}_{n}"))
    verify(engine, folders, "--rtol=0", "--atol=0")
