"""A model and its ports, as ONNX Runtime describes them."""

from dataclasses import dataclass

from fusec._model import Model, Port, _until_none
from fusec.onnxruntime._types import tensor_type

_NO_VERSION = 2**63 - 1


@dataclass
class NodeArg:
    name: str
    type: str  # such as "tensor(float)"
    shape: list[int | str | None]


@dataclass
class ModelMetadata:
    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


def describe_port(port: Port, *, is_input: bool) -> NodeArg:
    if port.labels:
        key = "string" if isinstance(port.labels[0], str) else "int64"
        if is_input:
            return NodeArg(port.name, f"map({key},{tensor_type(port.dtype)})", [])
        return NodeArg(port.name, f"seq(map({key},tensor(float)))", [])
    kind = tensor_type(port.dtype)
    kind = f"seq({kind})" if port.is_sequence else kind
    kind = f"optional({kind})" if port.is_optional else kind
    # fusec makes up a name for an input's dimension that has none.
    sizes = enumerate(() if port.is_sequence else port.shape or ())
    shape = [None if is_input and size == f"{port.name}_{axis}" else size for axis, size in sizes]
    return NodeArg(port.name, kind, shape)


def describe_model(model: Model) -> ModelMetadata:
    about = model._handle.about
    return ModelMetadata(
        producer_name=about("producer") or "",
        graph_name=about("graph_name") or "",
        domain=about("domain") or "",
        description=about("description") or "",
        graph_description=about("graph_description") or "",
        version=int(about("version") or _NO_VERSION),
        custom_metadata_map=dict(_until_none(model._handle.property)),
    )


def defaulted_inputs(model: Model) -> list[Port]:
    return [Port(*port) for port in _until_none(model._handle.defaulted_input)]
