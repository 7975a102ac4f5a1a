"""A loaded model: calling it, and writing it as C or as a dump."""

import html
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar, Unpack

import numpy as np

from fusec._interrupts import AT_ONCE, interruptibly
from fusec._keywords import Keywords
from fusec._library import TYPE_NAMES, ArgumentError, Array, Error, model_input, new_handle
from fusec._native import Native
from fusec._options import FilePath, settled
from fusec._origin import Origin

Item = TypeVar("Item")


@dataclass(frozen=True)
class Port:
    """An input or an output as the model declares it. None stands for what it does not say."""

    name: str
    dtype: np.dtype[Any] | None
    shape: tuple[int | str | None, ...] | None
    is_sequence: bool
    is_optional: bool
    labels: tuple[int | str, ...] | None = None  # of the columns, if the rows stand for maps

    def __str__(self) -> str:
        kind = "optional " * self.is_optional + "seq " * self.is_sequence
        kind += "tensor" if self.dtype is None else TYPE_NAMES.get(self.dtype, "string")
        sizes = ", ".join("?" if size is None else str(size) for size in self.shape or ())
        return f"{kind} {self.name}" if self.shape is None else f"{kind}[{sizes}] {self.name}"


def _until_none(get: Callable[[int], Item | None]) -> Iterator[Item]:
    for index in count():
        if (item := get(index)) is None:
            return
        yield item


class _Runner:
    """What a model and a stream have in common: they are called on arrays."""

    def __init__(self, handle: Native) -> None:
        self._handle = handle
        self._run_natively: Callable[..., dict[str, Array] | None] = handle.run
        self.inputs = tuple(Port(*port) for port in _until_none(lambda i: handle.port(True, i)))
        self.outputs = tuple(Port(*port) for port in _until_none(lambda i: handle.port(False, i)))
        self._output_names = tuple(port.name for port in self.outputs)
        self._takes_tensors = not any(port.is_sequence for port in self.inputs)

    def __call__(self, /, *arrays: Any, **named: Any) -> Any:
        """Run on inputs in order or by name. Return the output, or a tuple of several."""
        results = self._run(arrays, named)
        if len(self._output_names) == 1:
            return results[self._output_names[0]]
        return tuple(results[name] for name in self._output_names)

    def run(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Run on inputs by name, and return the outputs by name."""
        if not isinstance(inputs, (dict, Mapping)):  # the first test is much the quicker
            names = ", ".join(port.name for port in self.inputs)
            raise ArgumentError(
                f"run takes a dict of inputs by name ({names}), not a {type(inputs).__name__};"
                " to give them in order, call the model itself"
            )
        return self._run((), inputs)

    def _run(self, arrays: tuple[Any, ...], named: Mapping[str, Any]) -> dict[str, Any]:
        results = None
        if self._takes_tensors:
            results = self._call((*arrays, *named.values()), tuple(named))
        if results is None:
            tensors = dict(self._tensors(arrays, named))
            results = self._call(tuple(tensors.values()), tuple(tensors))
            assert results is not None
        if tuple(results) == self._output_names:
            return results
        return {port.name: self._gather(port, results) for port in self.outputs}

    def _call(self, arrays: tuple[Any, ...], names: tuple[str, ...]) -> dict[str, Array] | None:
        try:
            return self._run_natively(AT_ONCE, arrays, names)
        except InterruptedError:  # it has to compile, or to wait for a thread that does
            pass
        return interruptibly(lambda flag: self._run_natively(flag, arrays, names))

    def _compiled_outputs(
        self, arrays: Sequence[Any]
    ) -> list[tuple[np.dtype[Any], tuple[int, ...]]]:
        """The type and the shape of each output for these inputs, without running."""
        tensors = dict(self._tensors(tuple(arrays), {}))
        return interruptibly(
            lambda flag: self._handle.compile(flag, tuple(tensors.values()), tuple(tensors))
        )

    def _tensors(
        self, arrays: tuple[Any, ...], named: Mapping[str, Any]
    ) -> Iterator[tuple[str, Array]]:
        ports = {port.name: port for port in self.inputs}
        if len(arrays) > len(ports):
            raise ArgumentError(f"there are too many inputs; the model takes {', '.join(ports)}")
        in_order = dict(zip(ports, arrays, strict=False))
        if twice := in_order.keys() & named.keys():
            raise ArgumentError(f"input '{min(twice)}' is given twice")
        for name, value in {**in_order, **named}.items():
            port = ports.get(name) or Port(name, None, None, False, False)
            if value is None and port.is_optional:
                continue
            if not port.is_sequence:
                yield name, model_input(value, name, port.dtype)
            elif isinstance(value, list | tuple):
                for index, item in enumerate(value):
                    yield f"{name}_{index}", model_input(item, f"{name}_{index}", port.dtype)
            else:
                raise ArgumentError(f"input '{name}' is a sequence, so it takes a list of arrays")

    def _gather(self, port: Port, results: dict[str, Array]) -> Array | list[Array] | None:
        """The library gives a sequence as numbered tensors, and an absent optional as nothing."""
        if port.name in results:
            return results[port.name]
        others = {name: array for name, array in results.items() if name not in self._output_names}
        items = list(_until_none(lambda index: others.get(f"{port.name}_{index}")))
        return items if items or (port.is_sequence and not port.is_optional) else None

    def _describe(self, kind: str) -> str:
        inputs, outputs = (", ".join(map(str, ports)) for ports in (self.inputs, self.outputs))
        return f"<fusec.{kind} ({inputs}) -> ({outputs})>"


class Stream(_Runner):
    """What `Model.stream` gives. It keeps the model's state from one call to the next."""

    def __init__(self, handle: Native) -> None:
        super().__init__(handle)
        self._turn = turn = threading.Lock()

        # The thread that runs holds the lock, since it may outlast a call that Ctrl-C has ended.
        def run_in_turn(*arguments: Any) -> dict[str, Array] | None:
            with turn:
                return handle.run(*arguments)

        self._run_natively = run_in_turn

    @property
    def length(self) -> int:
        """The rows of the state's longest tensor that grows."""
        with self._turn:
            return self._handle.length()

    def truncate(self, length: int) -> None:
        """Keep the first rows of the state, and forget the later ones."""
        with self._turn:
            self._handle.truncate(length)

    def reset(self) -> None:
        """Make the state empty again, or zeros where its size is fixed."""
        self.truncate(0)

    def __repr__(self) -> str:
        return self._describe("Stream")


class Model(_Runner):
    """What `load` gives. It compiles when it is first called, and any thread may call it."""

    def __init__(self, origin: Origin) -> None:
        handle = new_handle()
        self._origin = origin.load_into(handle)
        super().__init__(handle)
        if origin.options.get("state"):
            self.stream()  # so that a wrong pair is named now

    @property
    def properties(self) -> dict[str, str]:
        """An ONNX file's metadata, or the scales and zero points of a .tflite file's ports."""
        return dict(_until_none(self._handle.property))

    def stream(self) -> Stream:
        """Return a caller of this model that neither takes nor returns its state, but keeps it."""
        return Stream(self._handle.stream())

    def with_options(self, **options: Unpack[Keywords]) -> "Model":
        """Return the same model, with these options in place of the earlier ones."""
        if not options:
            return self
        return self._made_from(self._origin.with_options(settled(options)))

    def _made_from(self, origin: Origin) -> "Model":
        return Model(origin)

    def emit_c(self, path: FilePath, **options: Unpack[Keywords]) -> str:
        """Write PATH.c and PATH.h as `fusec compile` does, and return its summary."""
        handle = self.with_options(**options)._handle
        return interruptibly(lambda flag: handle.emit_c(flag, os.fsencode(path)))

    def dump(self, stage: str = "fused", format: str = "text", path: FilePath | None = None) -> str:
        """Return a stage as `fusec dump` prints it, and write it to `path` if there is one."""
        paths = [] if path is None else [os.fsencode(path)]
        return interruptibly(lambda flag: self._handle.dump(flag, stage, format, *paths))

    def __repr__(self) -> str:
        return self._describe("Model")

    def _repr_html_(self) -> str:
        try:
            page = html.escape(self.dump(format="html"))
        except Error as error:
            return f"<pre>{html.escape(repr(self))}\n{html.escape(str(error))}</pre>"
        style = "width: 100%; height: 720px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._origin,)
