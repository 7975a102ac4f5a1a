"""Models with their data, in the folder layout of the ONNX backend tests.

A folder holds model.onnx (or .mlpackage or .pb) and test_data_set_N/{input_N.pb,output_N.pb}.
If the model has sizes that come from its data, bounds.json bounds them.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
from numpy.typing import NDArray
from onnx import numpy_helper

Array = NDArray[Any]
Tensors = dict[str, Array]

# The largest error that a whole model may have, relative to its largest output.
TOLERANCE = 1e-4


def aligned_zeros(size: int) -> Array:
    padded = np.zeros(size + 64, np.uint8)
    return padded[-padded.ctypes.data % 64 :][:size]


def dim_flags(dims: Mapping[str, int | str]) -> list[str]:
    return [word for name, size in dims.items() for word in ("--dim", f"{name}={size}")]


@dataclass(frozen=True)
class ModelFolder:
    """A folder's first data set. `dims` gives that data's size for each named dimension."""

    model: Path
    inputs: Tensors
    outputs: Tensors
    dims: dict[str, int]
    bounds: dict[str, str] = field(default_factory=dict)  # LO..HI, for those left to run time

    def dim_flags(self) -> list[str]:
        return dim_flags(self.dims | self.bounds)

    def error_of(self, outputs: list[Array]) -> float:
        """The worst error in `outputs`, each relative to its largest expected value, or NaN."""
        errors = [
            np.abs(actual.astype(np.float64) - expected).max() / (np.abs(expected).max() or 1)
            for actual, expected in zip(outputs, self.outputs.values(), strict=True)
        ]
        return float(np.max(errors))


def as_tensor(value: Any) -> Array:
    """ZipMap's dictionaries, one for each row, become the rows again."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return np.array([list(row.values()) for row in value], np.float32)
    return np.asarray(value)


def run_unoptimised(model: Path | bytes, inputs: Tensors) -> Tensors:
    """Run the graph as written in ONNX Runtime."""
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    values = zip(session.get_outputs(), session.run(None, inputs), strict=True)
    return {output.name: as_tensor(value) for output, value in values}


def write_data_set(folder: Path, number: int, inputs: Tensors, outputs: Tensors) -> None:
    data = folder / f"test_data_set_{number}"
    data.mkdir()
    for role, tensors in (("input", inputs), ("output", outputs)):
        for index, (name, value) in enumerate(tensors.items()):
            onnx.save_tensor(numpy_helper.from_array(value, name), data / f"{role}_{index}.pb")


def read_tensors(data: Path, role: str) -> Tensors:
    count = len(list(data.glob(f"{role}_*.pb")))
    tensors = [onnx.load_tensor(data / f"{role}_{index}.pb") for index in range(count)]
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in tensors}


def named_axes(model: Path) -> dict[str, tuple[str, int]]:
    """An input and an axis for each open dimension, by the name that fusec gives it."""
    return {
        dim.dim_param or f"{value.name}_{axis}": (value.name, axis)
        for value in onnx.load(model, load_external_data=False).graph.input
        for axis, dim in enumerate(value.type.tensor_type.shape.dim)
        if not dim.HasField("dim_value")
    }


def named_dims(model: Path, inputs: Mapping[str, Array]) -> dict[str, int]:
    return {dim: inputs[name].shape[axis] for dim, (name, axis) in named_axes(model).items()}


def read_folder(folder: Path) -> ModelFolder:
    others = [folder / name for name in ("model.mlpackage", "model.pb") if (folder / name).exists()]
    model, data = [*others, folder / "model.onnx"][0], folder / "test_data_set_0"
    inputs = read_tensors(data, "input")
    dims = {} if others else named_dims(model, inputs)
    listed = folder / "bounds.json"
    bounds = json.loads(listed.read_text()) if listed.exists() else {}
    return ModelFolder(model, inputs, read_tensors(data, "output"), dims, bounds)
