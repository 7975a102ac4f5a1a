"""Steps that reduce: sums, normalisations, matmuls, convolutions and pools."""

import math

import numpy as np
from builder import SIZES, Value, code_of, is_wide, make_node, resized, with_axis


def reduce(g, x):
    if not x.shape or x.size == 0 or not is_wide(x):
        return None
    axes, keeps = sorted({g.axis_of(x) for _ in range(g.between(1, 2))}), g.between(0, 1)
    shape = [1 if a in axes else n for a, n in enumerate(x.shape) if keeps or a not in axes]
    op = g.pick(
        ["ReduceMax", "ReduceMin", "ReduceMean" if x.is_float else "ReduceMax", "ReduceSum"]
    )
    if op == "ReduceSum" and not x.is_float:  # ONNX Runtime does not wrap a sum of integers
        x = resized(x, g.node("Mod", x, g.const(x.type(100))), x.shape)
    name = g.node(op, x, g.ints(axes), keepdims=keeps)
    if op == "ReduceSum" and x.is_float:
        name = g.node("Div", name, g.const(x.type(x.size / math.prod(shape))))
    return resized(x, name, shape, x.exact and (op in ("ReduceMax", "ReduceMin") or not x.is_float))


def long_reduction(g, _):
    """Many like terms, whose rounding errors add up in a serial sum. ONNX Runtime sums in f64."""
    if not g.chance(0.5):
        return None
    width, axis = g.pick([1, 1, 2, 3, 17]), g.between(0, 1)
    length = g.between(40_000, 400_000) // width
    x = g.input(np.float32, with_axis((width, width), axis, length))
    g.values.pop()  # too large for other steps
    terms = g.node("Add", g.node("Abs", x), g.const(np.float32(g.rng.uniform(1, 3))))
    op = g.pick(["ReduceSum", "ReduceMean", "ReduceSumSquare", "MatMul"])
    weights = np.ones(length)

    def total(dtype):
        wide = g.node("Cast", terms, to=code_of(dtype))
        if op == "MatMul":
            operands = wide, g.const(weights.astype(dtype))
            result = g.node(op, *(operands if axis else operands[::-1]))
        else:
            result = g.node(op, wide, g.ints([axis]), keepdims=0)
        return g.node("Cast", result, to=code_of(np.float32))

    name = g.twin(total(np.float32), lambda: total(np.float64), for_peer=True)
    name = g.node("Div", name, g.const(np.float32(1 if op == "ReduceMean" else length)))
    return Value(name, np.float32, (width,), exact=False)


def along_axis(g, x):
    if not x.shape or x.size == 0 or x.type is not np.float32:
        return None
    axis, kind = g.axis_of(x) if g.chance(0.4) else len(x.shape) - 1, g.between(0, 4)
    if kind == 0 and x.exact:
        name = g.node("ArgMax", x, axis=axis)
        return Value(name, np.int64, with_axis(x.shape, axis, 1), True)
    if kind == 1:
        name = g.node("CumSum", x, g.const(np.int64(axis)), reverse=g.between(0, 1))
        name = g.node("Div", name, g.const(np.float32(x.shape[axis])))
    elif kind == 2:
        scale = g.const(g.data(x.type, x.shape[axis:]))
        name = g.node("LayerNormalization", x, scale, axis=axis, epsilon=0.1)
    else:
        name = g.node(g.pick(["Softmax", "LogSoftmax"]), x, axis=axis)
    return resized(x, name, x.shape, exact=False)


def matmul(g, x):
    if len(x.shape) < 2 or x.size == 0 or not is_wide(x):
        return None
    n, on_left = g.pick([*g.sizes, 130, 200]), g.chance(0.25)
    batch = x.shape[:-2] if g.chance(0.4) else ()
    k = x.shape[-2 if on_left else -1]
    shape = with_axis(x.shape, len(x.shape) - 1 - on_left, n)
    if math.prod(batch) * k * n > g.most_elements or math.prod(shape) * k > 200 * g.most_elements:
        return None
    other = g.either(g.data(x.type, (*batch, n, k) if on_left else (*batch, k, n), k**-0.5))
    name = g.node("MatMul", *((other, x) if on_left else (x, other)))
    return resized(x, name, shape, exact=not x.is_float)


def project_heads(g, x):
    """A matmul whose columns are split into heads, so that its reader has one axis more."""
    heads = (g.pick(g.sizes), g.pick(g.sizes))
    if (
        not 1 < len(x.shape) < 5
        or not 0 < x.size * math.prod(heads) < 30 * g.most_elements
        or x.type is not np.float32
    ):
        return None
    weights = g.data(x.type, (x.shape[-1], math.prod(heads)), x.shape[-1] ** -0.5)
    shape = (*x.shape[:-1], *heads)
    name = g.node("Reshape", g.node("MatMul", x, g.either(weights)), g.ints(shape))
    return resized(x, g.node("Relu", name), shape, exact=False)


def attend(g, x):
    if len(x.shape) < 2 or not 0 < x.size * x.shape[-2] < 100 * g.most_elements or not x.is_float:
        return None
    rank = len(x.shape)
    queries, keys = x, g.partner(x.type, x.shape)
    if x.type is np.float16:  # the scores could overflow, which ONNX Runtime hides by using f32
        queries, keys = g.node("Tanh", queries), g.node("Tanh", keys)
    keys = g.node("Transpose", keys, perm=[*range(rank - 2), rank - 1, rank - 2])
    scores = g.node("Div", g.node("MatMul", queries, keys), g.const(x.type(x.shape[-1])))
    name = g.node("MatMul", g.node("Softmax", scores), g.partner(x.type, x.shape))
    return resized(x, name, x.shape, exact=False)


def random_window(g, x, may_dilate=False):
    """The attributes of a window that fits x, and the sizes that it gives; or None."""
    if not 3 <= len(x.shape) <= 5 or x.size == 0 or x.type is not np.float32:
        return None
    sizes, is_usual = x.shape[2:], g.chance(0.4)
    kernel = [3 if is_usual else g.pick([1, 1, 2, 3, 5]) for _ in sizes]
    strides = [1 if is_usual else g.pick([1, 1, 2, 3]) for _ in sizes]
    pads = [g.between(0, k // 2) for k in kernel * 2]
    dilations = [g.pick([1, 1, 1, 1, 1, 2, 3]) if may_dilate else 1 for _ in sizes]
    spans = [
        n + pads[a] + pads[a + len(sizes)] - (kernel[a] - 1) * dilations[a] - 1
        for a, n in enumerate(sizes)
    ]
    if min(spans) < 0:
        return None
    results = [span // stride + 1 for span, stride in zip(spans, strides, strict=True)]
    attributes = {"kernel_shape": kernel, "strides": strides, "pads": pads}
    return attributes | ({"dilations": dilations} if max(dilations) > 1 else {}), results


def conv(g, x):
    if not (window := random_window(g, x, may_dilate=True)):
        return None
    attributes, sizes = window
    channels = x.shape[1]
    group = g.pick([1, 1, 1, channels, g.pick([n for n in range(1, 9) if channels % n == 0])])
    filters = group * (
        g.pick([1, 1, 2]) if group > 8 else g.pick(SIZES[: 25 if group == 1 else 16])
    )
    shape = (filters, channels // group, *attributes["kernel_shape"])
    if (
        math.prod(shape) > g.most_elements
        or math.prod(shape) * x.size / channels > 300 * g.most_elements
    ):
        return None
    weights = g.data(x.type, shape, math.prod(shape[1:]) ** -0.5)
    operands = [g.const(weights) if g.chance(0.9) else g.feed(weights)]
    operands += [g.const(g.data(x.type, [filters]))] * g.between(0, 1)
    name = g.node("Conv", x, *operands, group=group, **attributes)
    return resized(x, name, (x.shape[0], filters, *sizes), exact=False)


def pool(g, x):
    if not (window := random_window(g, x)):
        return None
    op = g.pick(["MaxPool", "AveragePool"])
    name = g.node(op, x, **window[0])
    return resized(x, name, (*x.shape[:2], *window[1]), x.exact and op == "MaxPool")


def quantised(g, x):
    """A matmul or a convolution between dequantised bytes; the scales keep the rounding exact."""
    if not x.exact or x.type is not np.float32:
        return None
    result = conv(g, x) if g.chance(0.6) else matmul(g, x)
    if not result or g.nodes[-1].input[1] not in g.constants:
        return result
    contraction = g.nodes.pop()
    weights = g.constants[contraction.input[1]]

    def zero_point(dtype, shape=()):
        offsets = g.rng.integers(-3, 4, shape) * g.pick([0, 0, 1])
        return g.const(np.asarray(offsets + 128 * (dtype is np.uint8)).astype(dtype))

    scale, zero = g.const(np.float32(1 / 32)), zero_point(g.pick([np.int8, np.uint8]))
    data = g.node("DequantizeLinear", g.node("QuantizeLinear", x, scale, zero), scale, zero)
    dtype = g.pick([np.int8, np.int8, np.uint8])
    stored = g.const(g.rng.integers(0, 256, weights.shape).astype(dtype))
    axis = 0 if contraction.op_type == "Conv" else weights.ndim - 1
    channels = (weights.shape[axis],) if g.chance(0.5) else ()
    steps = (np.abs(weights).max() / 128 + 1e-4) * g.rng.uniform(0.5, 1, channels)
    parameters = g.const(np.float32(steps)), zero_point(dtype, channels)
    contraction.input[:2] = data, g.node("DequantizeLinear", stored, *parameters, axis=axis)
    g.nodes.append(contraction)
    return result


def conv_transpose(g, x):
    if not (window := random_window(g, x)):
        return None
    attributes, filters = window[0], g.pick(SIZES[:16])
    kernel, strides, pads = attributes.values()
    sizes = [
        (n - 1) * strides[a] + kernel[a] - pads[a] - pads[a + len(kernel)]
        for a, n in enumerate(x.shape[2:])
    ]
    shape = (x.shape[1], filters, *kernel)
    if min(sizes) < 1 or math.prod(shape[1:]) * x.size > 30 * g.most_elements:
        return None
    weights = g.const(g.data(x.type, shape, (math.prod(shape) / filters) ** -0.5))
    name = g.node("ConvTranspose", x, weights, **attributes)
    return resized(x, name, (x.shape[0], filters, *sizes), exact=False)


def top_k(g, x):
    if not x.shape or x.size == 0 or not is_wide(x):
        return None
    axis, names = g.axis_of(x), [g.fresh(), g.fresh()]
    k = g.between(1, x.shape[axis])
    g.nodes.append(make_node("TopK", [x, g.ints([k])], names, axis=axis, largest=g.between(0, 1)))
    return resized(x, names[0], with_axis(x.shape, axis, k))


STEPS = {reduce: 3, along_axis: 3, matmul: 5, attend: 1, conv: 7, pool: 2, quantised: 3}
STEPS |= {project_heads: 2, conv_transpose: 1, top_k: 1, long_reduction: 1}
