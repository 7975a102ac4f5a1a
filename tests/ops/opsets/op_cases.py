"""One application of an op with its expected results, as a test folder, and random data for it."""

import zlib
from dataclasses import dataclass, field

import numpy as np
import onnx
from onnx import AttributeProto, helper, numpy_helper

from bench.folders import write_data_set

DTYPES = {
    **{f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": np.dtype(f"f{size}") for size in (2, 4, 8)},
    **{"c64": np.dtype("c8"), "c128": np.dtype("c16"), "bool": np.dtype(bool)},
}
INDEX = "i32 i64"
FLOAT = "f16 f32 f64"
INTEGER = "i8 i16 i32 i64 u8 u16 u32 u64"
SMALL = f"f16 f32 {INTEGER}"
REAL = f"{FLOAT} {INTEGER}"
NUMBER = f"{REAL} c64 c128"
BASIC = f"{NUMBER} bool"

AROUND_VECTORS = [7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 70]


class Fixed(np.ndarray):
    """An input whose shape must be known when compiling, such as a list of axes."""


def fixed(values, dtype):
    return np.array(values, dtype).view(Fixed)


@dataclass
class Case:
    op: str  # such as "ge.Tile"
    inputs: list
    attrs: dict = field(default_factory=dict)
    outputs: list = field(default_factory=list)


def attribute(name, value):
    is_empty = isinstance(value, list) and not value
    return helper.make_attribute(name, value, attr_type=AttributeProto.INTS if is_empty else None)


def declare(name, array, open_size):
    is_open = not isinstance(array, Fixed)
    shape = ["n" if is_open and size == open_size else size for size in array.shape]
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), shape)


def case_model(case, *, constant=False, open_size=None):
    """Make a model of one node. Dimensions of `open_size` are named n."""
    dialect, op = case.op.split(".")
    domain = {"torch": "ai.onnx.pytorch", "onnx": ""}.get(dialect, dialect)
    inputs = {f"x{number}": array for number, array in enumerate(case.inputs)}
    outputs = [f"y{number}" for number in range(max(len(case.outputs), 1))]
    node = helper.make_node(op, inputs, outputs, domain=domain)
    node.attribute.extend(attribute(name, value) for name, value in case.attrs.items())
    graph = helper.make_graph([node], op, [], [onnx.ValueInfoProto(name=y) for y in outputs])
    for name, array in inputs.items():
        if constant:
            graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
        else:
            graph.input.append(declare(name, array, open_size))
    opsets = [helper.make_opsetid(domain, 1 if domain else 18)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def write_case(case, folder, *, constant=False, open_size=None):
    folder.mkdir(parents=True)
    onnx.save(case_model(case, constant=constant, open_size=open_size), folder / "model.onnx")
    inputs = {f"x{number}": np.asarray(array) for number, array in enumerate(case.inputs)}
    outputs = {f"y{number}": np.asarray(array) for number, array in enumerate(case.outputs)}
    write_data_set(folder, 0, {} if constant else inputs, outputs)
    return folder


class Draw:
    """Random types, shapes and data that depend on a name and a number alone."""

    def __init__(self, name, number):
        self.rng = np.random.default_rng([zlib.crc32(name.encode()), number])
        self.number = number

    def int(self, low, high):
        """Both bounds are included."""
        return int(self.rng.integers(low, high, endpoint=True))

    def chance(self, probability=0.5):
        return bool(self.rng.random() < probability)

    def pick(self, choices):
        return choices[self.int(0, len(choices) - 1)]

    def dtype(self, names):
        return DTYPES[self.pick(names.split())]

    def next_dtype(self, names):
        """Successive numbers take the types in turn, so that a short run covers them all."""
        names = names.split()
        return DTYPES[names[self.number % len(names)]]

    def size(self):
        return self.pick([0, 1, 2, 3, 4, 5, *AROUND_VECTORS])

    def shape(self, least_rank=0, most_rank=8):
        """Small sizes, with perhaps one near a vector's width, and now and then a 0."""
        rank = self.int(least_rank, most_rank if self.chance(0.2) else min(most_rank, 3))
        shape = [self.int(1, 4 if rank < 5 else 2) for _ in range(rank)]
        if shape and self.chance(0.7):
            shape[self.pick([-1, self.int(0, rank - 1)])] = self.pick(AROUND_VECTORS)
        if shape and self.chance(0.12):
            shape[self.int(0, rank - 1)] = 0
        return shape

    def axis(self, rank):
        return self.int(-rank, rank - 1)

    def stretched(self, shape):
        """A shape that broadcasts to `shape`."""
        tail = shape[self.int(0, len(shape)) if self.chance(0.4) else 0 :]
        return [1 if self.chance(0.25) else size for size in tail]

    def integers(self, shape, low, high, dtype):
        return np.asarray(self.rng.integers(low, max(low, high), shape, endpoint=True), dtype)

    def data(self, shape, dtype, specials=False):
        """Floats are eighths, so that sums are exact in any order. Integers may be of any size."""
        if dtype.kind == "b":
            return self.integers(shape, 0, 1, dtype)
        if dtype.kind in "iu":
            limits = np.iinfo(dtype)
            low, high = (limits.min, limits.max) if self.chance() else (max(limits.min, -5), 5)
            return np.asarray(self.rng.integers(low, high, shape, dtype, endpoint=True))
        values = self.rng.integers(-24, 25, shape) / 8
        if dtype.kind == "c":
            values = values + 1j * self.rng.integers(-24, 25, shape) / 8
        elif specials:
            odd = self.rng.choice([np.nan, np.inf, -np.inf, -0.0], shape)
            values = np.where(self.rng.random(shape) < 0.1, odd, values)
        return np.asarray(values, dtype)

    def factors(self, shape, dtype):
        """Data whose products are exact in any order."""
        if dtype.kind in "iu":
            return self.data(shape, dtype) | dtype.type(1)
        units = [1, -1, 2, 0.5, 1j, -1j] if dtype.kind == "c" else [1, -1, 2, 0.5]
        return np.asarray(self.rng.choice(units, shape), dtype)

    def divisors(self, shape, dtype):
        """Data with no integer zeros."""
        values = self.data(shape, dtype, specials=True)
        return np.where(values == 0, dtype.type(-1), values) if dtype.kind == "i" else values
