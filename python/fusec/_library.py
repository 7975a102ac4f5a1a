"""The C library's statuses as exceptions, and its tensors as numpy arrays."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from fusec._native import Native

Array = NDArray[Any]


class Error(Exception):
    """Any error of fusec's. Its text is the compiler's message."""


class ArgumentError(Error, ValueError):
    """An option is wrong, or an array does not fit the model."""


class ModelError(Error):
    """A model or a schema could not be read or compiled, or a file could not be written."""


class DataError(Error):
    """The run stopped at a check, such as an index that is out of range."""


# In the order of fusec_type.
_SCALARS: dict[str, Any] = {
    "bool": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "u8": np.uint8,
    "u16": np.uint16,
    "u32": np.uint32,
    "u64": np.uint64,
    "f32": np.float32,
    "f64": np.float64,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8e4m3fn": ml_dtypes.float8_e4m3fn,
    "f8e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "f8e5m2": ml_dtypes.float8_e5m2,
    "f8e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "f8e8m0": ml_dtypes.float8_e8m0fnu,
    "f4e2m1": ml_dtypes.float4_e2m1fn,
    "i4": ml_dtypes.int4,
    "u4": ml_dtypes.uint4,
    "i2": ml_dtypes.int2,
    "u2": ml_dtypes.uint2,
    "c64": np.complex64,
    "c128": np.complex128,
    "f6e2m3": ml_dtypes.float6_e2m3fn,
    "f6e3m2": ml_dtypes.float6_e3m2fn,
}
TYPE_NAMES = {np.dtype(scalar): name for name, scalar in _SCALARS.items()}
STRING = np.dtype(object)  # the last fusec_type, which a traced function cannot have
_STRING_KINDS = "OSUT"
_DTYPES = (None, *TYPE_NAMES, STRING)
_TYPES = {dtype: number for number, dtype in enumerate((*TYPE_NAMES, STRING), 1)}
_ERRORS = (None, ArgumentError, ModelError, DataError, InterruptedError)


def new_handle() -> Native:
    return Native(np.ndarray, np.empty, _DTYPES, _TYPES, _ERRORS)


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__") or hasattr(value, "__array__")


def _to_numpy(value: Any, dtype: np.dtype[Any] | None) -> Array:
    if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
        return np.from_dlpack(value)
    array = np.asarray(value)
    if is_array(value) or dtype is None or array.dtype not in TYPE_NAMES:
        return array
    # Python's numbers have no width, so they take the model's, unless a fraction would be lost.
    loses_fraction = array.size and array.dtype.kind in "fc" and dtype.kind in "biu"
    return array if loses_fraction else np.asarray(value, dtype)


def dense(value: object, name: str, dtype: np.dtype[Any] | None = None) -> Array:
    """Return `value` as an array that the library can read, copying it only if need be."""
    try:
        array = _to_numpy(value, dtype)
    except (BufferError, OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"input '{name}' cannot be read as an array: {error}") from error
    native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    if native not in TYPE_NAMES:
        found = f"an array of {array.dtype}" if is_array(value) else f"a {type(value).__name__}"
        expected = "numbers" if dtype is None else TYPE_NAMES[dtype]
        raise ArgumentError(f"input '{name}' is {found}, but the model takes {expected}")
    is_aligned = array.ctypes.data % array.itemsize == 0
    return array.astype(native, order="C", copy=not is_aligned)


def _as_string(item: object, name: str) -> str | bytes:
    if isinstance(item, bytes):
        return item
    try:  # as in ONNX Runtime, a missing value in a column of strings is "nan" or "None"
        return str(item).encode("utf-8", "surrogateescape")
    except UnicodeError as error:
        raise ArgumentError(f"input '{name}' has a string that is not text: {error}") from error


def model_input(value: object, name: str, dtype: np.dtype[Any] | None = None) -> Array:
    """As `dense`, but for a model, which may take strings."""
    takes_strings = dtype is not None and dtype == STRING
    has_strings = isinstance(value, np.ndarray) and value.dtype.kind in _STRING_KINDS
    if not takes_strings and not (dtype is None and has_strings):
        return dense(value, name, dtype)
    array = np.asarray(value) if is_array(value) else np.asarray(value, STRING)
    if array.dtype.kind not in _STRING_KINDS:
        raise ArgumentError(
            f"input '{name}' is an array of {array.dtype}, but the model takes string"
        )
    items = array.ravel().tolist()
    if any(isinstance(item, list | tuple | dict | np.ndarray) for item in items):
        raise ArgumentError(f"input '{name}' cannot be read as an array of strings")
    return np.array([_as_string(item, name) for item in items], STRING).reshape(array.shape)
