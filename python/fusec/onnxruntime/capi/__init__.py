"""ONNX Runtime's inner modules, which applications import for their exceptions above all.

Python loads these again under each name that the package goes by, so they define nothing.
"""

from . import (
    _pybind_state,
    build_and_package_info,
    onnxruntime_inference_collection,
    onnxruntime_pybind11_state,
)

__all__ = [
    "_pybind_state",
    "build_and_package_info",
    "onnxruntime_inference_collection",
    "onnxruntime_pybind11_state",
]
