"""Calls the shared library that lies beside the binary under test, as a C program would."""

import ctypes
from ctypes import POINTER, Structure, c_char_p, c_int, c_int64, c_size_t, c_void_p

import numpy as np

TYPES = {np.dtype(np.int32): 4, np.dtype(np.int64): 5, np.dtype(np.float32): 10}
DTYPES = {code: dtype for dtype, code in TYPES.items()}
SHAPED = (("name", c_char_p), ("type", c_int), ("rank", c_int), ("shape", POINTER(c_int64)))


class Tensor(Structure):
    _fields_ = (*SHAPED, ("data", c_void_p), ("bytes", c_size_t))


class Port(Structure):
    _fields_ = (*SHAPED, ("dim_names", c_void_p), ("bytes", c_size_t))


class Buffer(Structure):
    _fields_ = (("data", c_void_p), ("bytes", c_size_t))


def tensor_of(name, array):
    shape = (c_int64 * array.ndim)(*array.shape)
    code = TYPES[array.dtype]
    return Tensor(name.encode(), code, array.ndim, shape, array.ctypes.data, array.nbytes)


class LoadedModel:
    def __init__(self, fusec, path, bounds=None):
        self.library = ctypes.CDLL(str(fusec.with_name("libfusec.so")))
        self.library.fusec_create.restype = c_void_p
        self.library.fusec_error.restype = c_char_p
        self.library.fusec_output.restype = POINTER(Port)
        self.handle = c_void_p(self.library.fusec_create())
        self.call("set", b"cache", b"off")
        for name, bound in (bounds or {}).items():
            self.call("set", b"dim", f"{name}={bound}".encode())
        self.call("load_file", bytes(path))

    def call(self, name, *arguments):
        status = self.library[f"fusec_{name}"](self.handle, *arguments)
        assert status == 0, self.library.fusec_error(self.handle).decode()

    def outputs(self):
        count = self.library.fusec_output_count(self.handle)
        return [self.library.fusec_output(self.handle, index)[0] for index in range(count)]

    def __call__(self, inputs):
        tensors = (Tensor * len(inputs))(*map(tensor_of, inputs, inputs.values()))
        self.call("compile", tensors, len(tensors))
        rooms = [np.empty(port.bytes, np.uint8) for port in self.outputs()]
        buffers = (Buffer * len(rooms))(*(Buffer(room.ctypes.data, room.size) for room in rooms))
        self.call("run", tensors, len(tensors), buffers, len(buffers))
        return [
            np.ndarray(port.shape[: port.rank], DTYPES[port.type], room)
            for port, room in zip(self.outputs(), rooms, strict=True)
        ]

    def compile_count(self):
        return self.library.fusec_compile_count(self.handle)

    def close(self):
        self.library.fusec_destroy(self.handle)
