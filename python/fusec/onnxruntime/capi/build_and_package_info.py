"""The name and version of the package."""

from fusec.onnxruntime._environment import INTERFACE_VERSION as __version__
from fusec.onnxruntime._environment import package_name

__all__ = ["__version__", "package_name"]
