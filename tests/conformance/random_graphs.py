"""Seeded random graphs that are valid by construction.

Each step picks an op and draws its operands from the values so far, so values are shared and views
pile up. Numbers start as multiples of 1/8. A value that is still exact in any order of evaluation
may meet a comparison or a rounding; any other would turn a rounding error into a different answer.
"""

import math
from dataclasses import dataclass

import numpy as np
from onnx import TensorProto, helper, numpy_helper

SIZES = [1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 100]
MOST_ELEMENTS = 150_000
FLOATS = [np.float32] * 8 + [np.float64]
INTEGERS = [np.int32, np.int32, np.int64, np.int8, np.uint8]


@dataclass(frozen=True)
class Value:
    name: str
    type: type
    shape: tuple
    exact: bool

    @property
    def size(self):
        return math.prod(self.shape)

    @property
    def is_float(self):
        return np.issubdtype(self.type, np.floating)


def code_of(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


class RandomGraph:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.nodes, self.constants, self.values, self.feeds = [], [], [], {}
        self.count = 0
        self.input(self.pick(FLOATS + INTEGERS[:3]), self.random_shape())
        steps = [step for step, weight in STEPS for _ in range(weight)]
        for _ in range(self.between(2, 14)):
            recent = self.values[-1] if self.chance(0.7) else self.pick(self.values)
            result = self.pick(steps)(self, recent)
            if result and result.size <= 4 * MOST_ELEMENTS:
                self.values.append(result)

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def chance(self, odds):
        return self.rng.random() < odds

    def random_shape(self):
        while True:
            shape = [self.pick(SIZES) for _ in range(self.pick([0, 1, 2, 2, 3, 3, 4, 4, 4, 5]))]
            if shape and self.chance(0.02):
                shape[self.between(0, len(shape) - 1)] = 0
            if math.prod(shape) <= MOST_ELEMENTS:
                return tuple(shape)

    def fresh(self):
        self.count += 1
        return f"v{self.count}"

    def data(self, dtype, shape, scale=1.0):
        numbers = self.rng.integers(-8, 9, shape)
        if np.issubdtype(dtype, np.floating):
            return np.asarray(numbers / 8 * scale, dtype)
        return np.asarray(numbers > 0 if dtype is np.bool_ else numbers).astype(dtype)

    def feed(self, array):
        name = self.fresh()
        self.feeds[name] = array
        return name

    def input(self, dtype, shape):
        self.values.append(Value(self.feed(self.data(dtype, shape)), dtype, shape, True))
        return self.values[-1]

    def const(self, array):
        self.constants.append(numpy_helper.from_array(np.asarray(array), self.fresh()))
        return self.constants[-1].name

    def ints(self, items):
        return self.const(np.array(items, np.int64))

    def either(self, array):
        return self.const(array) if self.chance(0.7) else self.feed(array)

    def partner(self, dtype, shape):
        """A value of this type and shape: an old one if there is one, or new data."""
        old = [v for v in self.values if (v.type, v.shape) == (dtype, shape)]
        if old and self.chance(0.7):
            return self.pick(old)
        return Value(self.either(self.data(dtype, shape)), dtype, shape, True)

    def broadcast_partner(self, x):
        shape = tuple(n if self.chance(0.75) else 1 for n in x.shape)
        return self.partner(x.type, shape[self.pick([0, 0, 0, 1, len(shape)]) :])

    def node(self, op, *inputs, **attributes):
        names = [item if isinstance(item, str) else item.name for item in inputs]
        self.nodes.append(helper.make_node(op, names, [self.fresh()], **attributes))
        return self.nodes[-1].output[0]

    def axis_of(self, x):
        return self.between(0, len(x.shape) - 1)

    def model(self, outputs, open_sizes=()):
        """Input dimensions whose size is in `open_sizes` are named after it."""
        inputs = [
            helper.make_tensor_value_info(
                name, code_of(a.dtype), [f"n{n}" if n in open_sizes else n for n in a.shape]
            )
            for name, a in self.feeds.items()
        ]
        results = [helper.make_tensor_value_info(v.name, code_of(v.type), None) for v in outputs]
        graph = helper.make_graph(self.nodes, "random", inputs, results, self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)


def resized(x, name, shape, exact=None):
    return Value(name, x.type, tuple(shape), x.exact if exact is None else exact)


def with_axis(shape, axis, size):
    return (*shape[:axis], size, *shape[axis + 1 :])


def is_wide(x):
    return x.type in (np.float32, np.float64, np.int32, np.int64)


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
        dtype = g.pick([*FLOATS, *[np.int32, np.int64] * x.exact])
    else:
        dtype = g.pick([*INTEGERS, *FLOATS * (not is_wide(x)), np.bool_])
    return Value(g.node("Cast", x, to=code_of(dtype)), dtype, x.shape, x.exact)


def transpose(g, x):
    order = [int(a) for a in g.rng.permutation(len(x.shape))]
    return order and resized(x, g.node("Transpose", x, perm=order), [x.shape[a] for a in order])


def reshape(g, x):
    if x.size == 0:
        return None
    kept = g.between(0, len(x.shape))
    shape, rest = list(x.shape[:kept]), math.prod(x.shape[kept:])
    while len(shape) < 4 and g.chance(0.6):
        shape.append(g.pick([n for n in range(1, 101) if rest % n == 0]))
        rest //= shape[-1]
    written = [0] * kept + shape[kept:] + [-1]
    return len(shape) < 6 and resized(x, g.node("Reshape", x, g.ints(written)), [*shape, rest])


def cut(g, x):
    if not x.shape:
        return None
    axis = g.axis_of(x)
    n, step = x.shape[axis], g.pick([1, 1, 1, 2, 3, -1, -2])
    start, end = g.between(0, n // 3), g.between(n - n // 3, n + 1)
    start, end = (start, end) if step > 0 else (end, start - n - 1)
    name = g.node("Slice", x, *(g.ints([item]) for item in (start, end, axis, step)))
    return resized(x, name, with_axis(x.shape, axis, len(range(n)[start:end:step])))


def concat(g, x):
    if not x.shape:
        return None
    axis = g.axis_of(x)
    sizes = [g.pick([x.shape[axis], x.shape[axis], 0, 1, 5, 16]) for _ in range(g.between(1, 3))]
    parts = [g.partner(x.type, with_axis(x.shape, axis, size)) for size in sizes]
    parts.insert(g.between(0, len(parts)), x)
    shape = with_axis(x.shape, axis, sum(sizes) + x.shape[axis])
    return resized(x, g.node("Concat", *parts, axis=axis), shape, all(p.exact for p in parts))


def pad(g, x):
    if not x.shape or x.size == 0 or not is_wide(x):
        return None
    mode = g.pick(["constant", "constant", "edge", "reflect"])
    most = [min(3, n - 1) if mode == "reflect" else 3 for n in x.shape] * 2
    pads = [g.between(0, n) * g.chance(0.5) for n in most]
    shape = [n + pads[a] + pads[a + len(x.shape)] for a, n in enumerate(x.shape)]
    return resized(x, g.node("Pad", x, g.ints(pads), mode=mode), shape)


def tile(g, x):
    repeats = [g.pick([1, 1, 1, 2, 3]) for _ in x.shape]
    shape = [n * r for n, r in zip(x.shape, repeats, strict=True)]
    return x.shape and resized(x, g.node("Tile", x, g.ints(repeats)), shape)


def gather(g, x):
    if not x.shape or x.size == 0:
        return None
    axis, shape = g.axis_of(x), g.pick([(), (1,), (5,), (17,), (2, 3)])
    indices = g.either(np.asarray(g.rng.integers(-x.shape[axis], x.shape[axis], shape)))
    name = g.node("Gather", x, indices, axis=axis)
    return resized(x, name, (*x.shape[:axis], *shape, *x.shape[axis + 1 :]))


def reduce(g, x):
    if not x.shape or x.size == 0 or not is_wide(x):
        return None
    axes, keeps = sorted({g.axis_of(x) for _ in range(g.between(1, 2))}), g.between(0, 1)
    shape = [1 if a in axes else n for a, n in enumerate(x.shape) if keeps or a not in axes]
    op = g.pick(["ReduceMax", "ReduceMin", "ReduceMean" if x.is_float else "ReduceMax"])
    name = g.node(op, x, g.ints(axes), keepdims=keeps)
    return resized(x, name, shape, x.exact and op != "ReduceMean")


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
    n, on_left = g.pick([*SIZES, 130, 200]), g.chance(0.25)
    batch = x.shape[:-2] if g.chance(0.4) else ()
    k = x.shape[-2 if on_left else -1]
    shape = with_axis(x.shape, len(x.shape) - 1 - on_left, n)
    if math.prod(batch) * k * n > MOST_ELEMENTS or math.prod(shape) * k > 200 * MOST_ELEMENTS:
        return None
    other = g.either(g.data(x.type, (*batch, n, k) if on_left else (*batch, k, n), k**-0.5))
    name = g.node("MatMul", *((other, x) if on_left else (x, other)))
    return resized(x, name, shape, exact=not x.is_float)


def attend(g, x):
    if len(x.shape) < 2 or not 0 < x.size * x.shape[-2] < 100 * MOST_ELEMENTS or not x.is_float:
        return None
    rank = len(x.shape)
    keys = g.node(
        "Transpose", g.partner(x.type, x.shape), perm=[*range(rank - 2), rank - 1, rank - 2]
    )
    scores = g.node("Div", g.node("MatMul", x, keys), g.const(x.type(x.shape[-1])))
    name = g.node("MatMul", g.node("Softmax", scores), g.partner(x.type, x.shape))
    return resized(x, name, x.shape, exact=False)


def random_window(g, x):
    """The attributes of a window that fits x, and the sizes that it gives; or None."""
    if not 3 <= len(x.shape) <= 5 or x.size == 0 or x.type is not np.float32:
        return None
    sizes, is_usual = x.shape[2:], g.chance(0.4)
    kernel = [3 if is_usual else g.pick([1, 1, 2, 3, 5]) for _ in sizes]
    strides = [1 if is_usual else g.pick([1, 1, 2, 3]) for _ in sizes]
    pads = [g.between(0, k // 2) for k in kernel * 2]
    spans = [n + pads[a] + pads[a + len(sizes)] - kernel[a] for a, n in enumerate(sizes)]
    if min(spans) < 0:
        return None
    results = [span // stride + 1 for span, stride in zip(spans, strides, strict=True)]
    return {"kernel_shape": kernel, "strides": strides, "pads": pads}, results


def conv(g, x):
    if not (window := random_window(g, x)):
        return None
    attributes, sizes = window
    channels = x.shape[1]
    group = g.pick([1, 1, 1, channels, g.pick([n for n in range(1, 9) if channels % n == 0])])
    filters = group * (
        g.pick([1, 1, 2]) if group > 8 else g.pick(SIZES[: 25 if group == 1 else 16])
    )
    shape = (filters, channels // group, *attributes["kernel_shape"])
    if (
        math.prod(shape) > MOST_ELEMENTS
        or math.prod(shape) * x.size / channels > 300 * MOST_ELEMENTS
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
    is_conv = g.chance(0.6)
    start, constants = len(g.nodes), len(g.constants)
    result = conv(g, x) if is_conv else matmul(g, x)
    weights = result and g.constants[constants:]
    if not weights or weights[0].name != g.nodes[start].input[1]:
        return result
    contraction, weights = g.nodes.pop(), weights[0]

    def zero_point(dtype):
        return g.const(dtype(g.pick([0, 0, 3]) + 128 * (dtype is np.uint8)))

    scale, zero = g.const(np.float32(1 / 32)), zero_point(g.pick([np.int8, np.uint8]))
    data = g.node("DequantizeLinear", g.node("QuantizeLinear", x, scale, zero), scale, zero)
    dtype = g.pick([np.int8, np.int8, np.uint8])
    stored = g.const(g.rng.integers(0, 256, weights.dims).astype(dtype))
    step = np.float32(np.abs(numpy_helper.to_array(weights)).max() / 128 + 1e-4)
    contraction.input[:2] = (
        data,
        g.node("DequantizeLinear", stored, g.const(step), zero_point(dtype)),
    )
    g.nodes.append(contraction)
    return result


def subgraph(g, inputs, build):
    """`build` adds the nodes, and returns the name and the type of each result."""
    outer, g.nodes = g.nodes, []
    results = [helper.make_tensor_value_info(g.node("Identity", n), t, None) for n, t in build()]
    nodes, g.nodes = g.nodes, outer
    return helper.make_graph(nodes, g.fresh(), inputs, results)


def branch(g, x):
    if not is_wide(x):
        return None
    y, code = g.partner(x.type, x.shape), code_of(x.type)
    yes = subgraph(g, [], lambda: [(g.node("Add", x, y), code)])
    no = subgraph(g, [], lambda: [(g.pick([y.name, g.node("Neg", x)]), code)])
    name = g.node("If", g.either(np.array(g.chance(0.5))), then_branch=yes, else_branch=no)
    return resized(x, name, x.shape, x.exact and y.exact)


def loop(g, x):
    """Two states that trade places, and a stacked result."""
    if not is_wide(x) or not 0 < x.size < 20_000:
        return None
    y, code, trips = g.partner(x.type, x.shape), code_of(x.type), g.between(1, 4)
    step, going, a, b = (g.fresh() for _ in range(4))
    inputs = [
        helper.make_tensor_value_info(step, TensorProto.INT64, []),
        helper.make_tensor_value_info(going, TensorProto.BOOL, []),
        *(helper.make_tensor_value_info(name, code, None) for name in (a, b)),
    ]

    def build():
        mixed = g.node("Sub", g.node("Max", a, x), b)
        return [(going, TensorProto.BOOL), (b, code), (mixed, code), (g.pick([a, mixed]), code)]

    body, results = subgraph(g, inputs, build), [g.fresh() for _ in range(3)]
    operands = [g.const(np.int64(trips)), g.const(np.array(True)), x.name, y.name]
    g.nodes.append(helper.make_node("Loop", operands, results, body=body))
    which = g.between(0, 2)
    shape = (trips, *x.shape) if which == 2 else x.shape
    return resized(x, results[which], shape, x.exact and y.exact)


STEPS = [
    (unary, 5),
    (binary, 8),
    (where, 1),
    (cast, 1),
    (transpose, 4),
    (reshape, 4),
    (cut, 3),
    (concat, 3),
    (pad, 2),
    (tile, 1),
    (gather, 2),
    (reduce, 3),
    (along_axis, 3),
    (matmul, 4),
    (attend, 1),
    (conv, 6),
    (pool, 2),
    (quantised, 3),
    (branch, 1),
    (loop, 1),
]
