"""The exceptions, options and functions that ONNX Runtime defines in C++."""

# ruff: noqa: F401, F403
from fusec.onnxruntime._descriptions import ModelMetadata, NodeArg
from fusec.onnxruntime._environment import *
from fusec.onnxruntime._errors import *
from fusec.onnxruntime._settings import *

from .onnxruntime_inference_collection import *
