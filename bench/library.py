"""Calls the shared library that lies beside the fusec binary, as a C program would."""

import ctypes
from collections.abc import Mapping
from ctypes import POINTER, Structure, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from bench.folders import Array, Tensors, aligned_zeros
from bench.generated import StepError

# The start of fusec_type.
TYPES = ["void", "bool", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "f2"]
SHAPED = (("name", c_char_p), ("type", c_int), ("rank", c_int), ("shape", POINTER(c_int64)))


class Tensor(Structure):
    _fields_ = (*SHAPED, ("data", c_void_p), ("bytes", c_size_t))


class Port(Structure):
    _fields_ = (*SHAPED, ("dim_names", c_void_p), ("bytes", c_size_t))


class Buffer(Structure):
    _fields_ = (("data", c_void_p), ("bytes", c_size_t))


def tensor_of(name: str, array: Array) -> Tensor:
    shape = (c_int64 * array.ndim)(*array.shape)
    code = [np.dtype(each) for each in TYPES].index(array.dtype)
    return Tensor(name.encode(), code, array.ndim, shape, array.ctypes.data, array.nbytes)


class LoadedModel:
    def __init__(
        self, fusec: Path, path: Path, dims: Mapping[str, int | str], **options: int | str
    ) -> None:
        self.library = ctypes.CDLL(str(fusec.absolute().with_name("libfusec.so")))
        self.library.fusec_create.restype = c_void_p
        self.library.fusec_error.restype = c_char_p
        self.library.fusec_output.restype = POINTER(Port)
        self.handle = c_void_p(self.library.fusec_create())
        settings = [("dim", f"{name}={size}") for name, size in dims.items()]
        for option, value in [("cache", "off"), *options.items(), *settings]:
            self.call("set", option.encode(), str(value).encode())
        self.call("load_file", bytes(path))

    def call(self, name: str, *arguments: Any) -> None:
        if self.library[f"fusec_{name}"](self.handle, *arguments):
            raise StepError(self.library.fusec_error(self.handle).decode())

    def ports(self) -> list[Port]:
        count = self.library.fusec_output_count(self.handle)
        return [self.library.fusec_output(self.handle, index)[0] for index in range(count)]

    def prepare(self, inputs: Tensors) -> list[Any]:
        """Compile, make room for the outputs, and return fusec_run's arguments after the handle."""
        tensors = (Tensor * len(inputs))(*map(tensor_of, inputs, inputs.values()))
        self.call("compile", tensors, len(tensors))
        self.rooms = [aligned_zeros(port.bytes) for port in self.ports()]
        buffers = [Buffer(room.ctypes.data, room.size) for room in self.rooms]
        outputs = (Buffer * len(buffers))(*buffers)
        return [tensors, c_void_p(len(tensors)), outputs, c_void_p(len(outputs))]

    def run(self, arguments: list[Any]) -> list[Array]:
        self.call("run", *arguments)
        return [
            np.ndarray(port.shape[: port.rank], TYPES[port.type], room)
            for port, room in zip(self.ports(), self.rooms, strict=True)
        ]

    def __call__(self, inputs: Tensors) -> list[Array]:
        return self.run(self.prepare(inputs))

    def close(self) -> None:
        self.library.fusec_destroy(self.handle)
