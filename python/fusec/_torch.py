"""PyTorch's programs and modules as models, which are called as the module is."""

import inspect
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from fusec._library import ArgumentError, Array, ModelError
from fusec._model import Model
from fusec._options import Options
from fusec._origin import Origin, origin_of
from fusec._torch_to_onnx import (
    MODEL_FILE,
    WEIGHTS_FILE,
    ExportError,
    read_program,
    with_its_reason,
    write_onnx,
)

IN_MEMORY = Path("<program>")


def _is_tensor(value: Any) -> bool:
    import torch

    return isinstance(value, torch.Tensor)


def _is_module(source: Any) -> bool:
    return callable(getattr(source, "forward", None))


def _as_array(value: Any) -> Any:
    """It shares the tensor's memory. The exporter gives a complex tensor a last axis of 2."""
    import torch

    if not isinstance(value, torch.Tensor):
        return value
    tensor = value.detach().resolve_conj().resolve_neg()
    try:
        if tensor.dtype == torch.bfloat16:
            return tensor.view(torch.int16).numpy().view(ml_dtypes.bfloat16)
        return (torch.view_as_real(tensor) if tensor.is_complex() else tensor).numpy()
    except (RuntimeError, TypeError) as error:
        raise ArgumentError(f"a tensor cannot be read as an array: {error}") from error


def _as_tensor(array: Array) -> Any:
    import torch

    if array.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


@dataclass(frozen=True)
class Nesting:
    """How a program's arguments, or its results, hold the model's tensors."""

    tree: Any  # a TreeSpec of PyTorch's
    kinds: tuple[str, ...]  # of its leaves: "tensor", "complex", "number" or "constant"
    constants: dict[int, Any]  # the leaves that are no part of the model, by position

    @staticmethod
    def of(program: Any, tree: Any, specs: Any) -> "Nesting":
        leaves = [spec.arg for spec in specs if spec.kind.name in ("USER_INPUT", "USER_OUTPUT")]
        values = {node.name: node.meta.get("val") for node in program.graph.nodes}

        def kind_of(leaf: Any) -> str:
            if hasattr(leaf, "value"):
                return "constant"
            if not _is_tensor(values[leaf.name]):
                return "number"
            return "complex" if values[leaf.name].is_complex() else "tensor"

        constants = {at: leaf.value for at, leaf in enumerate(leaves) if hasattr(leaf, "value")}
        return Nesting(tree, tuple(map(kind_of, leaves)), constants)

    def take_apart(self, arguments: Any) -> list[Any] | None:
        """None if they are not nested so."""
        try:
            leaves = self.tree.flatten_up_to(arguments)
        except ValueError:
            return None
        for at, constant in self.constants.items():
            if hasattr(leaves[at], "shape") or leaves[at] != constant:
                raise ArgumentError(
                    f"an argument is {leaves[at]!r}, but the program was exported for {constant!r}"
                )
        return [leaf for at, leaf in enumerate(leaves) if at not in self.constants]

    def put_together(self, results: Iterator[Any]) -> Any:
        def leaf(at: int, kind: str) -> Any:
            value = self.constants[at] if kind == "constant" else next(results)
            if kind == "complex":
                return value[..., 0] + 1j * value[..., 1]
            return value.item() if kind == "number" else value

        return self.tree.unflatten([leaf(at, kind) for at, kind in enumerate(self.kinds)])


@dataclass(frozen=True)
class NamedArguments:
    """Those that were exported by name. The model's inputs have them in the example's order."""

    start: int  # how many come before them
    parameters: tuple[str, ...]  # that the module takes in order; a program does not know them

    @staticmethod
    def of(program: Any, source: Any) -> "NamedArguments | None":
        values = {node.name: node.meta.get("val") for node in program.graph.nodes}
        specs = [s for s in program.graph_signature.input_specs if s.kind.name == "USER_INPUT"]
        leaves = [values.get(spec.arg.name) for spec in specs]
        in_order, by_name = program.call_spec.in_spec.unflatten(leaves)
        if not by_name:
            return None
        declared = inspect.signature(source.forward).parameters if _is_module(source) else {}
        names = [name for name, it in declared.items() if it.kind == it.POSITIONAL_OR_KEYWORD]
        return NamedArguments(len(in_order), tuple(names))

    def name_those_in(self, arrays: tuple[Any, ...], named: Mapping[str, Any]) -> dict[str, Any]:
        if len(arrays) > (most := self.start + len(self.parameters)):
            raise ArgumentError(f"the model takes {most} in order, and its other arguments by name")
        found = dict(zip(self.parameters, arrays[self.start :], strict=False))
        if twice := found.keys() & named.keys():
            raise ArgumentError(f"input '{min(twice)}' is given twice")
        return {**found, **named}


class TorchModel(Model):
    """It takes and gives what the program does, and gives tensors if it is given any."""

    def __init__(
        self, origin: Origin, arguments: Nesting, results: Nesting, named: NamedArguments | None
    ) -> None:
        super().__init__(origin)
        self._arguments, self._results, self._named = arguments, results, named
        self._has_own_ports = bool(origin.options.keys() & {"bind", "outputs"})
        self._is_flat = (  # a tuple and a dict hold all the arguments, and the result is one tensor
            arguments.tree.num_nodes == len(self.inputs) + 3
            and not arguments.constants
            and not named
            and results.tree.is_leaf()
            and results.kinds == ("tensor",)
        )

    def __call__(self, /, *arrays: Any, **named: Any) -> Any:
        if self._has_own_ports or (self._is_flat and not named):  # the second saves microseconds
            return super().__call__(*arrays, **named)
        if self._named:
            arrays, named = arrays[: self._named.start], self._named.name_those_in(arrays, named)
        leaves = self._arguments.take_apart((arrays, named))
        results = self._run(arrays, named) if leaves is None else self._run(tuple(leaves), {})
        return self._results.put_together(results[name] for name in self._output_names)

    def _run(self, arrays: tuple[Any, ...], named: Mapping[str, Any]) -> dict[str, Any]:
        if not any(map(_is_tensor, (*arrays, *named.values()))):
            return super()._run(arrays, named)
        by_name = {name: _as_array(value) for name, value in named.items()}
        results = super()._run(tuple(map(_as_array, arrays)), by_name)
        return {name: _as_tensor(array) for name, array in results.items()}

    def _made_from(self, origin: Origin) -> Model:
        return TorchModel(origin, self._arguments, self._results, self._named)

    def __reduce__(self) -> tuple[Any, ...]:
        return TorchModel, (self._origin, self._arguments, self._results, self._named)


@contextmanager
def _in_inference(module: Any) -> Iterator[None]:
    modes = {layer: layer.training for layer in module.modules()}
    module.eval()
    try:
        yield
    finally:
        for layer, mode in modes.items():
            layer.training = mode


def _export_module(module: Any, example: Any, dynamic_shapes: Any) -> Any:
    import torch
    from torch.utils._pytree import tree_map_only

    if example is None:
        raise ArgumentError("a module needs example inputs: fusec.load(module, (x,))")
    if isinstance(example, Mapping):
        in_order, by_name = (), dict(example)
    else:
        in_order, by_name = tuple(example) if isinstance(example, tuple | list) else (example,), {}
    with _in_inference(module), with_its_reason("export it"):
        # The exporter makes one input serve for a tensor that it is given twice, as in (x, x, x).
        distinct = tree_map_only(torch.Tensor, lambda x: x.detach().clone(), (in_order, by_name))
        return torch.export.export(module, *distinct, dynamic_shapes=dynamic_shapes)


def load_program(
    source: Any, options: Options, example: Any = None, dynamic_shapes: Any = None
) -> Model:
    """`source` is the path of a .pt2 file, an ExportedProgram or a module."""
    path = source if isinstance(source, Path) else IN_MEMORY
    with tempfile.TemporaryDirectory() as folder:
        try:
            program = read_program(source) if source is path else source
            if _is_module(source):
                program = _export_module(source, example, dynamic_shapes)
            write_onnx(program, Path(folder))
        except ExportError as error:
            raise ModelError(f"{path}: {error}") from error.__cause__
        names = {path: MODEL_FILE, path.with_name(WEIGHTS_FILE): WEIGHTS_FILE}
        files = {given: Path(folder, name).read_bytes() for given, name in names.items()}
    signature, trees = program.graph_signature, program.call_spec
    return TorchModel(
        origin_of(path, options, files),
        Nesting.of(program, trees.in_spec, signature.input_specs),
        Nesting.of(program, trees.out_spec, signature.output_specs),
        NamedArguments.of(program, source),
    )
