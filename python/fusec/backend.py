"""An ONNX backend. Give this module to `onnx.backend.test.BackendTest`."""

from collections.abc import Mapping
from typing import Any

import onnx
from onnx.backend import base

from fusec._library import is_array
from fusec._load import load
from fusec._model import Model

__all__ = ["Backend", "is_compatible", "prepare", "run_model", "run_node", "supports_device"]


class Prepared(base.BackendRep):
    def __init__(self, model: Model) -> None:
        self.model = model
        self._outputs = base.namedtupledict("Outputs", [port.name for port in model.outputs])

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        if isinstance(inputs, Mapping):
            results = self.model.run(inputs)
        else:
            results = self.model._run((inputs,) if is_array(inputs) else tuple(inputs), {})
        return self._outputs(*(results[port.name] for port in self.model.outputs))


class Backend(base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> Prepared:
        """The keywords are the options of `fusec.load`."""
        if not cls.supports_device(device):
            raise ValueError(f"fusec runs on the CPU, not on {device}")
        # ONNX's test runner passes a case's tolerances on.
        options = {name: value for name, value in kwargs.items() if name not in ("rtol", "atol")}
        return Prepared(load(model, **options))

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        names = [name for name in node.input if name]
        feed = inputs if isinstance(inputs, Mapping) else dict(zip(names, inputs, strict=True))
        undeclared = onnx.helper.make_empty_tensor_value_info
        outputs = [undeclared(name) for name in node.output if name]
        graph = onnx.helper.make_graph([node], "node", list(map(undeclared, feed)), outputs)
        versions = {
            "": onnx.defs.onnx_opset_version(),
            "ai.onnx.ml": onnx.defs.onnx_ml_opset_version(),
        }
        newest = versions.get(node.domain, 1)
        opset = onnx.helper.make_opsetid(node.domain, kwargs.pop("opset_version", newest))
        model = onnx.helper.make_model(graph, opset_imports=[opset])
        return cls.prepare(model, device, **kwargs).run(feed)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
