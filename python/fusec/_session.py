"""The part of ONNX Runtime's interface that a script needs to load and run a model."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fusec._library import ArgumentError, Array, ModelError
from fusec._model import Port, Source, load

_ONNX_NAMES = {"float32": "float", "float64": "double", "float8_e8m0fnu": "float8e8m0"}
_ONNX_NAMES["float4_e2m1fn"] = "float4e2m1"
_ONNX_NAMES |= {"float6_e2m3fn": "float6e2m3", "float6_e3m2fn": "float6e3m2"}


class GraphOptimizationLevel(enum.Enum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.Enum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


@dataclass
class SessionOptions:
    """Only `intra_op_num_threads` has an effect."""

    intra_op_num_threads: int = 0
    inter_op_num_threads: int = 0
    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    log_severity_level: int = -1


@dataclass
class NodeArg:
    name: str
    type: str  # such as "tensor(float)"
    shape: list[int | str | None]


def get_available_providers() -> list[str]:
    return ["CPUExecutionProvider"]


def _as_maps(port: Port, scores: Array) -> list[dict[int | str, float]]:
    if not port.labels or scores.shape[-1:] != (len(port.labels),) or scores.ndim > 2:
        raise ModelError(
            f"output '{port.name}' is a list of maps, but no ZipMap of the main graph has a label"
            f" for each column of its shape {list(scores.shape)}; `fusec.load` gives the scores"
        )
    rows = scores.reshape(-1, len(port.labels)).tolist()
    # ONNX Runtime's maps are in the order of their keys.
    return [dict(sorted(dict(zip(port.labels, row, strict=True)).items())) for row in rows]


def _describe(port: Port) -> NodeArg:
    if port.labels:
        key = "string" if isinstance(port.labels[0], str) else "int64"
        return NodeArg(port.name, f"seq(map({key},tensor(float)))", [])
    element = "undefined" if port.dtype is None else port.dtype.name
    kind = f"tensor({_ONNX_NAMES.get(element, element.replace('_', ''))})"
    kind = f"seq({kind})" if port.is_sequence else kind
    kind = f"optional({kind})" if port.is_optional else kind
    # fusec makes up a name for a dimension that has none.
    sizes = enumerate(() if port.is_sequence else port.shape or ())
    shape = [None if size == f"{port.name}_{axis}" else size for axis, size in sizes]
    return NodeArg(port.name, kind, shape)


class InferenceSession:
    """Stands in for onnxruntime.InferenceSession. It also takes the options of `load`."""

    def __init__(
        self,
        path_or_bytes: Source,
        sess_options: Any = None,
        providers: object = None,
        provider_options: object = None,
        **options: Any,
    ) -> None:
        if sess_options is not None and sess_options.intra_op_num_threads > 0:
            options.setdefault("threads", sess_options.intra_op_num_threads)
        self.model = load(path_or_bytes, **options)
        self._maps = [port for port in self.model.outputs if port.labels is not None]

    def get_inputs(self) -> list[NodeArg]:
        return [_describe(port) for port in self.model.inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [_describe(port) for port in self.model.outputs]

    def get_providers(self) -> list[str]:
        return get_available_providers()

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: object = None,
    ) -> list[Any]:
        results = self.model.run(input_feed)
        for port in self._maps:
            if not output_names or port.name in output_names:
                results[port.name] = _as_maps(port, results[port.name])
        try:
            return [results[name] for name in output_names or self.model._output_names]
        except KeyError as name:
            known = ", ".join(results)
            raise ArgumentError(f"there is no output {name}; the model gives {known}") from None
