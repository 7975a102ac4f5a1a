"""fusec compiles models for this CPU, or to C. `load` and `jit` are the two ways in."""

from fusec import ops
from fusec._jit import jit
from fusec._library import ArgumentError, DataError, Error, ModelError
from fusec._model import Model, Port, load
from fusec._native import version as __version__
from fusec._session import (
    ExecutionMode,
    GraphOptimizationLevel,
    InferenceSession,
    NodeArg,
    SessionOptions,
    get_available_providers,
)

__all__ = [
    "ArgumentError",
    "DataError",
    "Error",
    "ExecutionMode",
    "GraphOptimizationLevel",
    "InferenceSession",
    "Model",
    "ModelError",
    "NodeArg",
    "Port",
    "SessionOptions",
    "__version__",
    "get_available_providers",
    "jit",
    "load",
    "ops",
]
