"""Builds small ONNX models, and writes them as test folders with their expected outputs."""

from __future__ import annotations

import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from bench.folders import Array, Tensors, run_unoptimised, write_data_set

Dims = Sequence[int | str]

RTOL, ATOL = 1e-3, 1e-5
RUNTIME, REFERENCE = "onnxruntime", "onnx.reference"


def f32(values: Any) -> Array:
    """Make a float32 array."""
    return np.array(values, dtype=np.float32)


def i64(values: Any) -> Array:
    """Make an int64 array."""
    return np.array(values, dtype=np.int64)


def describe(name: str, like: Array, dims: Dims | None = None) -> onnx.ValueInfoProto:
    """Declare a tensor with the type of `like`, and its shape unless `dims` is given."""
    elem_type = helper.np_dtype_to_tensor_dtype(like.dtype)
    return helper.make_tensor_value_info(name, elem_type, like.shape if dims is None else dims)


@dataclass
class Graph:
    """A model under construction, with the data to feed it."""

    rng: np.random.Generator
    opset: int
    counter: Iterator[int] = field(default_factory=itertools.count)
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    inputs: list[onnx.ValueInfoProto] = field(default_factory=list)
    constants: list[TensorProto] = field(default_factory=list)
    functions: list[onnx.FunctionProto] = field(default_factory=list)
    samples: dict[str, Sequence[Array]] = field(default_factory=dict)
    outputs: dict[str, Dims | None] = field(default_factory=dict)
    formulas: dict[str, tuple[Array, str]] = field(default_factory=dict)
    ir_version: int = 9
    external_data: bool = False

    def fresh(self) -> str:
        """Return an unused tensor name."""
        return f"t{next(self.counter)}"

    def rand(self, *shape: int) -> Array:
        """Draw eighths in [-2, 2], so that short sums of products are exact in any order."""
        return f32(self.rng.integers(-16, 17, shape) / 8)

    def input(self, *samples: Array, name: str = "", dims: Dims | None = None) -> str:
        """Add an input that takes one sample per data set."""
        name = name or self.fresh()
        self.inputs.append(describe(name, samples[0], dims))
        self.samples[name] = samples
        return name

    def const(self, value: Array, name: str = "") -> str:
        """Add an initializer."""
        self.constants.append(numpy_helper.from_array(value, name or self.fresh()))
        return str(self.constants[-1].name)

    def node(self, op: str, args: Sequence[str | Array], outs: list[str], **attrs: Any) -> None:
        """Add a node; arrays among `args` become initializers."""
        names = [arg if isinstance(arg, str) else self.const(arg) for arg in args]
        self.nodes.append(helper.make_node(op, names, outs, **attrs))

    def op(self, op: str, *args: str | Array, out: str = "", **attrs: Any) -> str:
        """Add a node with one result and return the result's name."""
        out = out or self.fresh()
        self.node(op, args, [out], **attrs)
        return out

    def output(self, *names: str, dims: Dims | None = None) -> None:
        """Add outputs on which both engines must agree."""
        self.outputs.update(dict.fromkeys(names, dims))

    def output_by_formula(self, name: str, value: Array, *, instead_of: str) -> None:
        """Add an output for which `value` stands in for one of the engines."""
        self.output(name)
        self.formulas[name] = (value, instead_of)

    def nested(self) -> Graph:
        """Start a subgraph that can read this graph's tensors."""
        return Graph(self.rng, self.opset, self.counter)

    def proto(self, outputs: Sequence[onnx.ValueInfoProto]) -> onnx.GraphProto:
        """Close the graph with the given outputs."""
        name = f"graph{next(self.counter)}"
        return helper.make_graph(self.nodes, name, self.inputs, outputs, self.constants)


def make_model(g: Graph, outputs: Sequence[onnx.ValueInfoProto]) -> onnx.ModelProto:
    """Wrap the graph in a model."""
    opsets = [helper.make_opsetid("", g.opset)]
    opsets += [helper.make_opsetid(d, 1) for d in sorted({n.domain for n in g.nodes} - {""})]
    return helper.make_model(
        g.proto(outputs), opset_imports=opsets, functions=g.functions, ir_version=g.ir_version
    )


def run_reference(model: onnx.ModelProto, feeds: Tensors) -> list[Array]:
    """Run a model in onnx.reference."""
    with np.errstate(all="ignore"):
        return [np.asarray(value) for value in ReferenceEvaluator(model).run(None, feeds)]


def assert_same(a: Array, b: Array, label: str) -> None:
    """Raise unless two results agree in shape, element type and value."""
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        raise AssertionError(f"{label}: {a.dtype}{a.shape} against {b.dtype}{b.shape}")
    if a.dtype.kind == "f":
        np.testing.assert_allclose(a, b, rtol=RTOL, atol=ATOL, err_msg=label)
    else:
        np.testing.assert_array_equal(a, b, err_msg=label)


def confirmed_outputs(g: Graph, path: Path, feeds: Tensors) -> Tensors:
    """Return the outputs of the saved model, each confirmed by two sources."""
    engines: dict[str, Callable[[], list[Array]]] = {
        RUNTIME: lambda: list(run_unoptimised(path, feeds).values()),
        REFERENCE: lambda: run_reference(onnx.load(path), feeds),
    }
    expected = {}
    for index, name in enumerate(g.outputs):
        formula, left_out = g.formulas.get(name, (None, ""))
        sources = [] if formula is None else [formula]
        sources += [run()[index] for engine, run in engines.items() if engine != left_out]
        assert_same(sources[0], sources[1], f"{path.parent.name}, output {index}")
        expected[name] = sources[0]
    return expected


def save_model(g: Graph, path: Path, feeds: Tensors) -> None:
    """Declare the outputs from a trial run, then save and check the model."""
    draft = make_model(g, [onnx.ValueInfoProto(name=name) for name in g.outputs])
    trial = run_unoptimised(draft.SerializeToString(), feeds).values()
    outputs = [describe(n, v, dims) for (n, dims), v in zip(g.outputs.items(), trial, strict=True)]
    onnx.save_model(
        make_model(g, outputs),
        path,
        save_as_external_data=g.external_data,
        location="weights.bin",
        size_threshold=0,
    )
    if g.external_data:
        path.with_name("weights.bin").chmod(0o644)
    onnx.checker.check_model(path, full_check=True)


def new_graph(name: str) -> Graph:
    """Start a graph whose random data depends on `name` alone."""
    return Graph(np.random.default_rng(zlib.crc32(name.encode())), opset=19)


def write_case(g: Graph, folder: Path, *, confirm: bool = False) -> Path:
    """Write a test folder that expects onnxruntime's outputs, or else confirmed ones."""
    rows = zip(*g.samples.values(), strict=True)
    data_sets = [dict(zip(g.samples, row, strict=True)) for row in rows]
    folder.mkdir(parents=True)
    path = folder / "model.onnx"
    save_model(g, path, data_sets[0])
    for number, feeds in enumerate(data_sets):
        outputs = confirmed_outputs(g, path, feeds) if confirm else run_unoptimised(path, feeds)
        write_data_set(folder, number, feeds, outputs)
    return folder
