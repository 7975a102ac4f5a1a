"""Single quantised ops at awkward sizes, in both of ONNX's forms, with onnx.reference's outputs."""

import itertools

import numpy as np
import onnx
from graphs import f32, make_model, new_graph, run_reference

from bench.folders import write_data_set

# The shapes of the data and the weights, and the attributes.
CONVOLUTIONS = [
    ((1, 5, 7, 6), (9, 5, 3, 3), {"pads": [1, 1, 1, 1]}),
    ((2, 3, 9, 5), (17, 3, 3, 2), {"strides": [2, 1], "pads": [1, 0, 0, 1]}),
    ((1, 19, 5, 5), (19, 1, 3, 3), {"group": 19, "pads": [1, 1, 1, 1]}),
    ((1, 16, 3, 5), (6, 8, 1, 1), {"group": 2}),
]
PRODUCTS = [((1, 67), (67, 33)), ((7, 13), (13, 5)), ((2, 3, 130), (130, 18)), ((5, 1), (1, 3))]
TYPES = [(np.int8, np.int8), (np.uint8, np.int8), (np.uint8, np.uint8), (np.int8, np.uint8)]


def draw(g, element, shape):
    """Half are the extremes, at which a sum of 16-bit products would saturate."""
    info = np.iinfo(element)
    return np.clip(
        g.rng.integers(info.min - 128, info.max + 129, shape), info.min, info.max
    ).astype(element)


def operands(g, shapes, types, channels):
    """The data and the weights with their scales and zero points, and those of the output."""
    each = (channels,) if channels else ()

    def zero(element, shape):
        return (g.rng.integers(-9, 10, shape) + 128 * (element == np.uint8)).astype(element)

    data = [g.input(draw(g, types[0], shapes[0])), f32(0.02), np.array(zero(types[0], ()))]
    scales = f32(g.rng.uniform(0.005, 0.01, each))
    weights = [draw(g, types[1], shapes[1]), scales, np.array(zero(types[1], each))]
    return data, weights, [f32(0.21), np.array(zero(types[0], ()))]


def convolution(g, form, number, types, per_channel):
    *shapes, attributes = CONVOLUTIONS[number]
    filters = shapes[1][0]
    data, weights, result = operands(g, shapes, types, filters * per_channel)
    bias = g.rng.integers(-9000, 9000, filters).astype(np.int32)
    if form == "linear":
        return g.op("QLinearConv", *data, *weights, *result, bias, **attributes)
    if form == "integer":
        return g.op(
            "ConvInteger", data[0], weights[0], data[2], np.array(weights[2].flat[0]), **attributes
        )
    x, w = g.op("DequantizeLinear", *data), g.op("DequantizeLinear", *weights, axis=0)
    b = g.op("DequantizeLinear", bias, f32(data[1] * weights[1]), axis=0)
    return g.op("QuantizeLinear", g.op("Conv", x, w, b, **attributes), *result)


def product(g, form, number, types, per_channel):
    shapes = PRODUCTS[number]
    data, weights, result = operands(g, shapes, types, shapes[1][1] * per_channel)
    if form == "linear":
        return g.op("QLinearMatMul", *data, *weights, *result)
    if form == "integer":
        return g.op("MatMulInteger", data[0], weights[0], data[2], weights[2])
    x, w = g.op("DequantizeLinear", *data), g.op("DequantizeLinear", *weights, axis=1)
    return g.op("QuantizeLinear", g.op("MatMul", x, w), *result)


def residual_products(g):
    """Each product reads its data twice, by words and by bytes, so may not write over it."""

    def requantised(value, scale):
        parameters = f32(scale), np.array(128, np.uint8)
        return g.op("DequantizeLinear", g.op("QuantizeLinear", value, *parameters), *parameters)

    def weights():  # scales are powers of two, so that every sum is exact
        return g.op("DequantizeLinear", draw(g, np.int8, (160, 160)), f32(2**-10))

    x = requantised(g.input(g.rand(5, 160)), 2**-5)
    for _ in range(2):
        x = requantised(g.op("Add", g.op("MatMul", x, weights()), x), 2**-3)
    return g.op("MatMul", x, weights())


def constant_product(g):
    """Only the zero point varies, so the sums are folded."""
    zero = g.input(np.array(7, np.uint8))
    return g.op("MatMulInteger", draw(g, np.uint8, (3, 16)), draw(g, np.int8, (16, 5)), zero)


def conversions(g):
    for element, count in itertools.product((np.int8, np.uint8), (1, 7)):
        parameters = f32(g.rng.uniform(0.01, 0.1, count)), draw(g, element, count) // 2
        yield g.op("QuantizeLinear", g.input(4 * g.rand(3, 7, 5)), *parameters)
        yield g.op("DequantizeLinear", g.input(draw(g, element, (3, 7, 5))), *parameters)
    g.node("DynamicQuantizeLinear", [g.input(g.rand(5, 13))], ["y", "scale", "zero"])
    yield from ("y", "scale", "zero")


def write_folder(g, outputs, folder):
    folder.mkdir()
    model = make_model(g, [onnx.ValueInfoProto(name=name) for name in outputs])
    onnx.save(model, folder / "model.onnx")
    inputs = {name: samples[0] for name, samples in g.samples.items()}
    write_data_set(folder, 0, inputs, dict(zip(outputs, run_reference(model, inputs), strict=True)))
    return folder


def write_folders(root):
    """A model for each op, form and kind of scale, in which each size meets other types."""
    combinations = itertools.product((convolution, product), ("pairs", "linear", "integer"), (0, 1))
    for turn, (build, form, per_channel) in enumerate(combinations):
        name = f"{build.__name__}_{form}_per_{'channel' if per_channel else 'tensor'}"
        g = new_graph(name)
        outputs = [build(g, form, n, TYPES[(n + turn) % 4], per_channel) for n in range(4)]
        yield write_folder(g, outputs, root / name)
    g = new_graph("conversions")
    yield write_folder(g, list(conversions(g)), root / "conversions")
    for build in (residual_products, constant_product):
        g = new_graph(build.__name__)
        yield write_folder(g, [build(g)], root / build.__name__)
