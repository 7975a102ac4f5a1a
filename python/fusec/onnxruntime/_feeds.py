"""Values as ONNX Runtime takes and gives them, to and from those of a fusec.Model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fusec._library import ArgumentError, Array, ModelError
from fusec._model import Port
from fusec._native import maps_of_rows
from fusec.onnxruntime._values import OrtValue


def as_input(port: Port, value: Any) -> Any:
    if isinstance(value, OrtValue):
        value = value._value
    if port.labels and isinstance(value, Mapping):
        absent = "" if port.dtype is not None and port.dtype.kind in "OSUT" else 0
        value = [[value.get(label, absent) for label in port.labels]]
    if port.is_sequence or not isinstance(value, list):
        return value
    try:
        return np.asarray(value, port.dtype)  # which cuts off fractions, as ONNX Runtime does
    except (OverflowError, TypeError, ValueError) as error:
        raise ArgumentError(f"input '{port.name}' cannot be read as an array: {error}") from error


def as_maps(port: Port, scores: Array) -> list[dict[int | str, float]]:
    if not port.labels or scores.shape[-1:] != (len(port.labels),) or scores.ndim > 2:
        raise ModelError(
            f"output '{port.name}' is a list of maps, but no ZipMap of the main graph has a label"
            f" for each column of its shape {list(scores.shape)}; `fusec.load` gives the scores"
        )
    keys = tuple(sorted(port.labels))  # as in ONNX Runtime's maps
    if keys != port.labels:
        scores = scores.take(sorted(range(len(keys)), key=port.labels.__getitem__), -1)
    return maps_of_rows(keys, scores.astype(np.float64, order="C"))
