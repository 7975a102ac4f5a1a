"""ONNX Runtime's Python interface, for applications that were written for it."""

import sys

from fusec.onnxruntime import capi
from fusec.onnxruntime._binding import IOBinding
from fusec.onnxruntime._descriptions import ModelMetadata, NodeArg
from fusec.onnxruntime._environment import *  # noqa: F403
from fusec.onnxruntime._environment import INTERFACE_VERSION
from fusec.onnxruntime._environment import __all__ as _environment_names
from fusec.onnxruntime._session import InferenceSession
from fusec.onnxruntime._settings import *  # noqa: F403
from fusec.onnxruntime._settings import __all__ as _settings_names
from fusec.onnxruntime._values import OrtDevice, OrtValue

__version__ = INTERFACE_VERSION

__all__ = [
    "IOBinding",
    "InferenceSession",
    "ModelMetadata",
    "NodeArg",
    "OrtDevice",
    "OrtValue",
    "capi",
    "replace_onnxruntime",
]
__all__ += _environment_names
__all__ += _settings_names


def replace_onnxruntime() -> None:
    """Make every later `import onnxruntime` in this process give this package."""
    for name in [name for name in sys.modules if name.startswith("onnxruntime.")]:
        del sys.modules[name]
    sys.modules["onnxruntime"] = sys.modules[__name__]
