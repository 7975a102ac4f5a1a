"""fusec compiles models for this CPU, or to C. `load` and `jit` are the two ways in."""

from fusec import onnxruntime, ops
from fusec._jit import jit
from fusec._library import ArgumentError, DataError, Error, ModelError
from fusec._load import load
from fusec._model import Model, Port, Stream
from fusec._native import version as __version__
from fusec.onnxruntime import *  # noqa: F403

__all__ = [
    "ArgumentError",
    "DataError",
    "Error",
    "Model",
    "ModelError",
    "Port",
    "Stream",
    "__version__",
    "jit",
    "load",
    "ops",
]
__all__ += onnxruntime.__all__

# Where this package stands in sys.modules as "onnxruntime", `import onnxruntime.capi` looks here.
__path__.extend(onnxruntime.__path__)  # noqa: F405
