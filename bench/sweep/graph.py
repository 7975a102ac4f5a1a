"""Builds a case of the sweep, with fixed sizes or with its named axes left to run time."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench.folders import Array, ModelFolder, run_unoptimised

OPSET = 21
IR_VERSION = 10

# An axis is a size, or a name and the size that the sample gives it.
Axis = int | tuple[str, int]


class Graph:
    """Accumulates nodes and sample inputs. Values are referred to by name."""

    def __init__(self, has_open_sizes: bool) -> None:
        self.has_open_sizes = has_open_sizes
        self.rng = np.random.default_rng(0)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.samples: dict[str, Array] = {}
        self.open_axes = 0

    def input(self, axes: Sequence[Axis], fill: Callable[[list[int]], Array]) -> str:
        name = f"x{len(self.inputs)}"
        sizes = [a if isinstance(a, int) else a[1] for a in axes]
        declared: list[int | str] = list(sizes)
        for i, axis in enumerate(axes):
            if self.has_open_sizes and not isinstance(axis, int):
                declared[i] = axis[0]
                self.open_axes += 1
        self.samples[name] = fill(sizes)
        kind = helper.np_dtype_to_tensor_dtype(self.samples[name].dtype)
        self.inputs.append(helper.make_tensor_value_info(name, kind, declared))
        return name

    def normal(self, *axes: Axis, dtype: type = np.float32) -> str:
        return self.input(axes, lambda sizes: self.rng.normal(size=sizes).astype(dtype))

    def uniform(self, low: float, high: float, *axes: Axis) -> str:
        return self.input(axes, lambda sizes: self.rng.uniform(low, high, sizes).astype("f4"))

    def integers(self, low: int, high: int, *axes: Axis, dtype: type = np.int64) -> str:
        return self.input(axes, lambda sizes: self.rng.integers(low, high, sizes).astype(dtype))

    def const(self, value: Any, dtype: type = np.int64) -> str:
        name = f"w{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def floats(self, value: Any) -> str:
        return self.const(value, np.float32)

    def weight(self, *shape: int, fan_in: int = 1, dtype: type = np.float32) -> str:
        return self.const(self.rng.normal(size=shape) / math.sqrt(fan_in), dtype)

    def many(self, count: int, op_type: str, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"v{len(self.nodes)}_{i}" for i in range(count)]
        self.nodes.append(helper.make_node(op_type, inputs, outputs, **attributes))
        return outputs

    def op(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        return self.many(1, op_type, *inputs, **attributes)[0]

    def conv(
        self,
        x: str,
        c_in: int,
        c_out: int,
        kernel: Sequence[int],
        *,
        stride: int = 1,
        dilation: int = 1,
        group: int = 1,
        dtype: type = np.float32,
    ) -> str:
        fan_in = c_in // group * math.prod(kernel)
        return self.op(
            "Conv",
            x,
            self.weight(c_out, c_in // group, *kernel, fan_in=fan_in, dtype=dtype),
            self.weight(c_out, dtype=dtype),
            strides=[stride] * len(kernel),
            dilations=[dilation] * len(kernel),
            pads=[0 if k == stride else k // 2 * dilation for k in kernel] * 2,
            group=group,
        )


Build = Callable[[Graph], str | list[str]]


def write_case(build: Build, path: Path, has_open_sizes: bool) -> ModelFolder | None:
    """Return None if sizes are to be open and the case has no named axis."""
    g = Graph(has_open_sizes)
    results = build(g)
    if has_open_sizes and not g.open_axes:
        return None
    names = [results] if isinstance(results, str) else results
    outputs = [onnx.ValueInfoProto(name=name) for name in names]
    graph = helper.make_graph(g.nodes, "case", g.inputs, outputs, g.constants)
    opsets = [helper.make_opsetid("", OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    expected = run_unoptimised(model.SerializeToString(), g.samples)
    for output, value in zip(model.graph.output, expected.values(), strict=True):
        kind = helper.np_dtype_to_tensor_dtype(value.dtype)
        output.CopyFrom(helper.make_tensor_value_info(output.name, kind, [None] * value.ndim))
    onnx.save(model, path)
    return ModelFolder(path, g.samples, expected, {})
