"""The classes that ONNX Runtime defines in Python."""

from fusec.onnxruntime._binding import IOBinding
from fusec.onnxruntime._session import InferenceSession
from fusec.onnxruntime._values import OrtDevice, OrtValue

__all__ = ["IOBinding", "InferenceSession", "OrtDevice", "OrtValue"]
