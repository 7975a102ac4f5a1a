"""ONNX's names and numbers for the types of elements."""

from typing import Any

import ml_dtypes
import numpy as np

# In the order of TensorProto.DataType, from 1.
_SCALARS: dict[str, Any] = {
    "float": np.float32,
    "uint8": np.uint8,
    "int8": np.int8,
    "uint16": np.uint16,
    "int16": np.int16,
    "int32": np.int32,
    "int64": np.int64,
    "string": np.object_,
    "bool": np.bool_,
    "float16": np.float16,
    "double": np.float64,
    "uint32": np.uint32,
    "uint64": np.uint64,
    "complex64": np.complex64,
    "complex128": np.complex128,
    "bfloat16": ml_dtypes.bfloat16,
    "float8e4m3fn": ml_dtypes.float8_e4m3fn,
    "float8e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "float8e5m2": ml_dtypes.float8_e5m2,
    "float8e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "uint4": ml_dtypes.uint4,
    "int4": ml_dtypes.int4,
    "float4e2m1": ml_dtypes.float4_e2m1fn,
    "float8e8m0": ml_dtypes.float8_e8m0fnu,
    "uint2": ml_dtypes.uint2,
    "int2": ml_dtypes.int2,
    "float6e2m3": ml_dtypes.float6_e2m3fn,
    "float6e3m2": ml_dtypes.float6_e3m2fn,
}
_NAMES = {np.dtype(scalar): name for name, scalar in _SCALARS.items()}
_DTYPES: dict[int, np.dtype[Any]] = dict(enumerate(_NAMES, 1))


def _name_of(dtype: np.dtype[Any]) -> str:
    return "string" if dtype.kind in "SUT" else _NAMES[dtype]


def tensor_type(dtype: np.dtype[Any] | None) -> str:
    return f"tensor({'undefined' if dtype is None else _name_of(dtype)})"


def number_of(dtype: np.dtype[Any]) -> int:
    return list(_SCALARS).index(_name_of(dtype)) + 1


def dtype_of(element_type: Any) -> np.dtype[Any]:
    """`element_type` is ONNX's number, or whatever numpy takes."""
    if not isinstance(element_type, int):
        dtype: np.dtype[Any] = np.dtype(element_type)
        return dtype
    if element_type not in _DTYPES:
        raise RuntimeError(f"ONNX has no element type {element_type}")
    return _DTYPES[element_type]
