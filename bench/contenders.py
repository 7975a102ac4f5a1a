"""The programs that the benchmark compares, each reduced to one C function and its arguments.

The peers are driven through the C libraries in their Python packages, so that no side pays for
Python. To add one, derive a class from Contender and construct it in sections/models.py.
"""

import ctypes
import importlib.metadata
import sys
from collections.abc import Collection
from ctypes import byref, c_char_p, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from onnx import helper

from bench.folders import TOLERANCE, Array, ModelFolder, aligned_zeros
from bench.generated import (
    StepError,
    build_c,
    dim_members,
    generate_c,
    measure,
    with_seed,
    workspace_bytes,
)
from bench.library import LoadedModel
from bench.timing import repeat_in_c

EMX_COMMAND = [sys.executable, "-m", "emx_onnx_cgen"]


def aligned_like(array: Array) -> Array:
    return aligned_zeros(array.nbytes).view(array.dtype).reshape(array.shape)


def address(array: Array) -> c_void_p:
    return c_void_p(array.ctypes.data)


def packaged_library(package: str, pattern: str) -> ctypes.CDLL:
    files = importlib.metadata.files(package) or []
    return ctypes.CDLL(str(next(file for file in files if file.match(pattern)).locate()))


class Contender:
    """Runs a model when `function` is called with `arguments`, which are all of pointer size."""

    name: str
    function: Any
    arguments: list[Any]
    allowance = 1.0  # times the tolerance, for a peer that approximates

    def __init__(self, folder: ModelFolder) -> None:
        self.inputs = [aligned_like(value) for value in folder.inputs.values()]
        self.outputs = [aligned_like(value) for value in folder.outputs.values()]
        for buffer, value in zip(self.inputs, folder.inputs.values(), strict=True):
            buffer[...] = value

    def run(self) -> list[Array]:
        """Run once, checking for errors, and return the outputs."""
        raise NotImplementedError

    def repeat(self, count: int) -> None:
        repeat_in_c(count, self.function, self.arguments)

    def close(self) -> None:
        """Release weights and threads."""


def checked_error(contender: Contender, folder: ModelFolder, tolerance: float = TOLERANCE) -> float:
    error = folder.error_of(contender.run())
    if not error <= tolerance * contender.allowance:
        raise StepError(f"the outputs of {contender.name} are off by {error:.1e} of the largest")
    return error


class GeneratedC(Contender):
    """The output of `fusec compile`, built with -O2 and the flags that make a shared object."""

    name = "fusec"

    def __init__(
        self,
        folder: ModelFolder,
        threads: int,
        fusec: Path,
        cc: str,
        target: str,
        scratch: Path,
        *c_flags: str,
    ) -> None:
        super().__init__(folder)
        directory = scratch / "generated"
        directory.mkdir()
        flags = ["--target", target, "--threads", str(threads)]
        self.compile_cost = generate_c(fusec, folder, directory, *flags)
        self.build_cost = build_c(cc, directory / "model.so", "-shared", "-fPIC", *c_flags)
        self.binary_bytes = (directory / "model.so").stat().st_size
        self.workspace = aligned_zeros(workspace_bytes(directory))
        self.library = ctypes.CDLL(str(directory / "model.so"))
        if not self.library.model_supported():
            raise StepError(f"this CPU cannot run the {target} target")
        self.function = self.library.model_run
        self.inputs = with_seed(directory, self.inputs)
        self.arguments = [address(a) for a in (self.workspace, *self.inputs, *self.outputs)]
        self.dims = np.array([folder.dims.get(name, 0) for name in dim_members(directory)])
        if self.dims.size:
            self.arguments.insert(1, address(self.dims))
        self.pool = None
        if threads > 1:
            self.library.fusec_pool_create.restype = c_void_p
            self.pool = c_void_p(self.library.fusec_pool_create(threads))
            self.arguments.append(self.pool)

    def run(self) -> list[Array]:
        if status := self.function(*self.arguments):
            raise StepError(f"the generated code returned status {status}")
        return self.outputs

    def close(self) -> None:
        if self.pool:
            self.library.fusec_pool_destroy(self.pool)


class Jit(Contender):
    """libfusec's own compiler, with the checks of each call that `fusec_run` makes."""

    name = "JIT"

    def __init__(self, folder: ModelFolder, threads: int, fusec: Path, target: str) -> None:
        super().__init__(folder)
        self.model = LoadedModel(fusec, folder.model, folder.bounds, target=target, threads=threads)
        self.function = self.model.library.fusec_run
        inputs = dict(zip(folder.inputs, self.inputs, strict=True))
        self.arguments = [self.model.handle, *self.model.prepare(inputs)]

    def run(self) -> list[Array]:
        return self.model.run(self.arguments[1:])

    def close(self) -> None:
        self.model.close()


class EmxCgen(Contender):
    """The C of emx-onnx-cgen, with every optimisation that keeps its results."""

    name = "emx-onnx-cgen"

    def __init__(self, folder: ModelFolder, cc: str, scratch: Path) -> None:
        super().__init__(folder)
        source = scratch / "emx" / "model.c"
        source.parent.mkdir()
        measure([*EMX_COMMAND, "compile", folder.model, source, "--large-weight-threshold", "0"])
        build_c(cc, source.with_suffix(".so"), "-O3", "-march=native", "-shared", "-fPIC")
        self.function = ctypes.CDLL(str(source.with_suffix(".so"))).model
        self.arguments = [address(array) for array in (*self.inputs, *self.outputs)]

    def run(self) -> list[Array]:
        self.function(*self.arguments)
        return self.outputs


class OnnxRuntime(Contender):
    """ONNX Runtime with all optimisations, reading and writing buffers that are bound once."""

    name = "ONNX Runtime"

    # Positions in the OrtApi table of onnxruntime_c_api.h, which only ever grows at its end.
    SLOTS: ClassVar = {
        "GetErrorMessage": 2,
        "CreateEnv": 3,
        "CreateSession": 7,
        "Run": 9,
        "CreateSessionOptions": 10,
        "SetSessionGraphOptimizationLevel": 23,
        "SetIntraOpNumThreads": 24,
        "CreateTensorWithDataAsOrtValue": 49,
        "CreateCpuMemoryInfo": 69,
        "ReleaseSession": 95,
    }
    API_VERSION, LOG_ERRORS, ENABLE_ALL = 1, 3, 99

    def __init__(self, folder: ModelFolder, threads: int) -> None:
        super().__init__(folder)
        library = packaged_library("onnxruntime", "libonnxruntime.so*")
        library.OrtGetApiBase.restype = ctypes.POINTER(ctypes.CFUNCTYPE(c_void_p, ctypes.c_uint32))
        get_api = library.OrtGetApiBase()[0]
        table = ctypes.cast(get_api(self.API_VERSION), ctypes.POINTER(ctypes.CFUNCTYPE(c_void_p)))
        self.api = {name: table[slot] for name, slot in self.SLOTS.items()}

        environment = self.create("CreateEnv", self.LOG_ERRORS, b"bench")
        options = self.create("CreateSessionOptions")
        self.call("SetSessionGraphOptimizationLevel", options, self.ENABLE_ALL)
        self.call("SetIntraOpNumThreads", options, threads)
        self.session = self.create("CreateSession", environment, bytes(folder.model), options)
        self.function = self.api["Run"]
        self.arguments = [
            *(self.session, c_void_p()),
            *(self.names(folder.inputs), self.tensors(self.inputs), c_void_p(len(self.inputs))),
            *(self.names(folder.outputs), c_void_p(len(self.outputs)), self.tensors(self.outputs)),
        ]

    def call(self, name: str, *arguments: Any) -> None:
        if status := self.api[name](*arguments):
            message = ctypes.string_at(self.api["GetErrorMessage"](c_void_p(status)))
            raise StepError(f"ONNX Runtime: {message.decode()}")

    def create(self, name: str, *arguments: Any) -> c_void_p:
        result = c_void_p()
        self.call(name, *arguments, byref(result))
        return result

    def names(self, names: Collection[str]) -> Any:
        return (c_char_p * len(names))(*(name.encode() for name in names))

    def tensors(self, arrays: list[Array]) -> Any:
        memory = self.create("CreateCpuMemoryInfo", 0, 0)
        values = [
            self.create(
                "CreateTensorWithDataAsOrtValue",
                *(memory, address(array), c_size_t(array.nbytes)),
                *((c_int64 * array.ndim)(*array.shape), c_size_t(array.ndim)),
                helper.np_dtype_to_tensor_dtype(array.dtype),
            )
            for array in arrays
        ]
        return (c_void_p * len(values))(*values)

    def run(self) -> list[Array]:
        self.call("Run", *self.arguments)
        return self.outputs

    def close(self) -> None:
        self.api["ReleaseSession"](self.session)


class OpenVino(Contender):
    """OpenVINO on the CPU, in f32 and latency mode, on its request's own tensors."""

    name = "OpenVINO"

    def __init__(self, folder: ModelFolder, threads: int) -> None:
        super().__init__(folder)
        self.library = packaged_library("openvino", "libopenvino_c.so*")
        self.core = self.create("ov_core_create")
        settings = [
            *(b"PERFORMANCE_HINT", b"LATENCY"),
            *(b"INFERENCE_PRECISION_HINT", b"f32"),
            *(b"INFERENCE_NUM_THREADS", b"%d" % threads),
        ]
        self.model = c_void_p()
        self.call(
            "ov_core_compile_model_from_file",
            *(self.core, bytes(folder.model), b"CPU"),
            *(c_size_t(len(settings)), byref(self.model), *settings),
        )
        self.request = self.create("ov_compiled_model_create_infer_request", self.model)
        for index, array in enumerate(self.inputs):
            ctypes.memmove(self.data("input", index), address(array), array.nbytes)
        self.function = self.library.ov_infer_request_infer
        self.arguments = [self.request]

    def call(self, name: str, *arguments: Any) -> None:
        if status := self.library[name](*arguments):
            raise StepError(f"OpenVINO: {name} returned status {status}")

    def create(self, name: str, *arguments: Any) -> c_void_p:
        result = c_void_p()
        self.call(name, *arguments, byref(result))
        return result

    def data(self, role: str, index: int) -> c_void_p:
        getter = f"ov_infer_request_get_{role}_tensor_by_index"
        return self.create("ov_tensor_data", self.create(getter, self.request, c_size_t(index)))

    def run(self) -> list[Array]:
        self.call("ov_infer_request_infer", self.request)
        for index, array in enumerate(self.outputs):
            ctypes.memmove(address(array), self.data("output", index), array.nbytes)
        return self.outputs

    def close(self) -> None:
        self.library.ov_infer_request_free(self.request)
        self.library.ov_compiled_model_free(self.model)
        self.library.ov_core_free(self.core)
