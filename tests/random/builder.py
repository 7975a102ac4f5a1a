"""A graph under construction, and the random choices that its steps make.

Numbers start as multiples of 1/8. A value that is still exact in any order of evaluation may meet a
comparison or a rounding; any other would turn a rounding error into a different answer.
Some graphs also get a few outliers: NaN and infinities, or huge and tiny numbers.
"""

import math
from dataclasses import dataclass

import numpy as np
from onnx import helper

SIZES = [1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 100]
FLOATS = [np.float32] * 12 + [np.float64, np.float16]
INTEGERS = [np.int32, np.int64, np.int8, np.uint8] * 2 + [np.int16, np.uint16, np.uint32, np.uint64]
HUGE = 1e4  # and above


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


def make_node(op, inputs, outputs, **attributes):
    """`op` is an ONNX op, or one such as "ge.Add"."""
    domain, _, op = op.rpartition(".")
    names = [item if isinstance(item, str) else item.name for item in inputs]
    return helper.make_node(op, names, outputs, domain=domain, **attributes)


class Builder:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.nodes, self.values, self.constants, self.feeds = [], [], {}, {}
        self.twins = {}  # by a node's result: what fusec gets in place of that node
        self.peer_twins = {}  # and what ONNX Runtime gets
        self.count = 0
        # Most graphs are small, to be quick. Blocking and threads need the others.
        self.most_elements = self.pick([3_000] * 6 + [20_000] * 3 + [150_000])
        # Axes of one size are easily mistaken for each other, so some graphs have few sizes.
        self.sizes = [self.pick(SIZES[:19]) for _ in range(2)] if self.chance(0.25) else SIZES
        self.outliers = self.pick([None] * 3 + [self.non_finite, self.extreme])
        self.open_size = None  # every axis of an input that has this size is left to run time

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def chance(self, odds):
        return self.rng.random() < odds

    def random_shape(self):
        while True:
            shape = [
                self.pick(self.sizes) for _ in range(self.pick([0, 1, 2, 2, 3, 3, 4, 4, 4, 5]))
            ]
            if shape and self.chance(0.02):
                shape[self.between(0, len(shape) - 1)] = 0
            if math.prod(shape) <= self.most_elements:
                return tuple(shape)

    def fresh(self):
        self.count += 1
        return f"v{self.count}"

    def data(self, dtype, shape, scale=1.0):
        numbers = self.rng.integers(-8, 9, shape)
        if np.issubdtype(dtype, np.floating):
            return np.asarray(numbers / 8 * scale, dtype)
        return np.asarray(numbers > 0 if dtype is np.bool_ else numbers).astype(dtype)

    def non_finite(self, dtype):
        return self.pick([np.nan, np.inf, -np.inf])

    def extreme(self, dtype):
        info = np.finfo(dtype)
        huge = [HUGE] if dtype is np.float16 else [HUGE, 1e6, 1e9, info.max / 4]
        tiny = [0.0, info.smallest_subnormal * 4, info.smallest_normal, info.eps**2]
        return (
            self.pick([-1, 1])
            * self.pick(huge if self.chance(0.5) else tiny)
            * self.rng.uniform(1, 2)
        )

    def activations(self, dtype, shape):
        """Data that may have outliers, as weights do not."""
        array = self.data(dtype, shape)
        if self.outliers and array.dtype.kind == "f" and array.size:
            for _ in range(self.between(0, min(6, 1 + array.size // 8))):
                array.flat[self.between(0, array.size - 1)] = self.outliers(dtype)
        return array

    def feed(self, array):
        name = self.fresh()
        self.feeds[name] = array
        return name

    def input(self, dtype, shape):
        self.values.append(Value(self.feed(self.activations(dtype, shape)), dtype, shape, True))
        return self.values[-1]

    def const(self, array):
        name = self.fresh()
        self.constants[name] = np.asarray(array)
        return name

    def ints(self, items):
        return self.const(np.array(items, np.int64))

    def either(self, array):
        is_fixed = self.open_size not in array.shape and self.chance(0.7)
        return self.const(array) if is_fixed else self.feed(array)

    def partner(self, dtype, shape):
        """A value of this type and shape: an old one if there is one, or new data."""
        old = [v for v in self.values if (v.type, v.shape) == (dtype, shape)]
        if old and self.chance(0.7):
            return self.pick(old)
        return Value(self.either(self.activations(dtype, shape)), dtype, shape, True)

    def broadcast_partner(self, x):
        shape = tuple(n if self.chance(0.75) else 1 for n in x.shape)
        return self.partner(x.type, shape[self.pick([0, 0, 0, 1, len(shape)]) :])

    def node(self, op, *inputs, **attributes):
        self.nodes.append(make_node(op, inputs, [self.fresh()], **attributes))
        return self.nodes[-1].output[0]

    def nodes_of(self, build):
        """Return what `build` returns and the nodes that it makes, which stay out of the graph."""
        outer, self.nodes = self.nodes, []
        result = build()
        nodes, self.nodes = self.nodes, outer
        return result, nodes

    def twin(self, name, build, for_peer=False):
        """fusec, or its peer, is to compute `name` as `build` does, and the other as before."""
        result, nodes = self.nodes_of(build)
        if result:
            twins = self.peer_twins if for_peer else self.twins
            twins[name] = [*nodes, make_node("Identity", [result], [name])]
        return name

    def axis_of(self, x):
        return self.between(0, len(x.shape) - 1)


def resized(x, name, shape, exact=None):
    return Value(name, x.type, tuple(shape), x.exact if exact is None else exact)


def with_axis(shape, axis, size):
    return (*shape[:axis], size, *shape[axis + 1 :])


def is_wide(x):
    return x.type in (np.float32, np.float64, np.int32, np.int64)
