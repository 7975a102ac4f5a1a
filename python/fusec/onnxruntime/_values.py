"""OrtValue: a numpy array, or whatever else a session takes or gives, behind other names."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fusec._library import Array
from fusec.onnxruntime._types import dtype_of, number_of, tensor_type


def require_cpu(device_type: str) -> None:
    if device_type.lower() != "cpu":
        raise RuntimeError(f"fusec runs on the CPU, so it has no memory on '{device_type}'")


def array_at(address: int, element_type: Any, shape: Sequence[int]) -> Array:
    """View memory that the caller owns and keeps alive."""
    dtype = dtype_of(element_type)
    size = math.prod(shape) * dtype.itemsize
    if dtype.hasobject or (size and not address):
        raise RuntimeError("only numbers can be bound by their address, and it cannot be null")
    memory = memoryview((ctypes.c_char * size).from_address(address)) if size else bytearray()
    return np.ndarray(tuple(shape), dtype, memory)


class OrtDevice:
    @staticmethod
    def make(ort_device_name: str, device_id: int, vendor_id: int = -1) -> "OrtDevice":
        require_cpu(ort_device_name)
        return OrtDevice()

    def device_id(self) -> int:
        return 0

    device_type = device_vendor_id = device_mem_type = device_id  # the CPU is 0 in each


class OrtValue:
    """It shares the memory of the array that it is made from, if that is contiguous."""

    def __init__(self, value: Any) -> None:
        self._value = value

    @classmethod
    def ortvalue_from_numpy(
        cls, numpy_obj: Array, device_type: str = "cpu", device_id: int = 0, vendor_id: int = -1
    ) -> "OrtValue":
        require_cpu(device_type)
        return cls(np.asarray(numpy_obj, order="C"))

    @classmethod
    def ortvalue_from_numpy_with_onnx_type(cls, data: Array, onnx_element_type: int) -> "OrtValue":
        """The bits of `data` are read as the other type, which has the same width."""
        dtype = dtype_of(onnx_element_type)
        if dtype.itemsize != data.itemsize:
            raise RuntimeError(f"an array of {data.dtype} cannot hold a {tensor_type(dtype)}")
        return cls(np.asarray(data, order="C").view(dtype))

    @classmethod
    def ortvalue_from_shape_and_type(
        cls,
        shape: Sequence[int],
        element_type: Any,
        device_type: str = "cpu",
        device_id: int = 0,
        vendor_id: int = -1,
        memory_info: object = None,
    ) -> "OrtValue":
        require_cpu(device_type)
        return cls(np.zeros(tuple(shape), dtype_of(element_type)))

    @classmethod
    def from_dlpack(cls, data: Any) -> "OrtValue":
        return cls.ortvalue_from_numpy(np.from_dlpack(data))

    def numpy(self) -> Array:
        if not isinstance(self._value, np.ndarray):
            raise RuntimeError("this OrtValue is not a tensor")
        return self._value

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __dlpack__(self, **keywords: Any) -> Any:
        return self.numpy().__dlpack__(**keywords)

    def __dlpack_device__(self) -> Any:
        return self.numpy().__dlpack_device__()

    def update_inplace(self, data: "Array | OrtValue") -> None:
        ours, theirs = self.numpy(), np.asarray(data)
        if (theirs.size, theirs.dtype) != (ours.size, ours.dtype):
            raise RuntimeError(
                f"this OrtValue holds {ours.size} of {ours.dtype},"
                f" not {theirs.size} of {theirs.dtype}"
            )
        ours[...] = theirs.reshape(ours.shape)

    def data_ptr(self) -> int:
        return self.numpy().ctypes.data

    def shape(self) -> list[int]:
        return list(self.numpy().shape)

    def tensor_size_in_bytes(self) -> int:
        return self.numpy().nbytes

    def element_type(self) -> int:
        return number_of(self.numpy().dtype)

    def data_type(self) -> str:
        if self.is_tensor_sequence():
            return f"seq({tensor_type(self._value[0].dtype if self._value else None)})"
        return tensor_type(self.numpy().dtype)

    def device_name(self) -> str:
        return "cpu"

    def has_value(self) -> bool:
        return self._value is not None

    def is_tensor(self) -> bool:
        return isinstance(self._value, np.ndarray)

    def is_tensor_sequence(self) -> bool:
        items = self._value
        return isinstance(items, list) and all(isinstance(item, np.ndarray) for item in items)

    def is_sparse_tensor(self) -> bool:
        return False
