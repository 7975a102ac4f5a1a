"""@jit: traces a function for each kind of arguments, and runs the graph in its place."""

import functools
import re
import sys
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Unpack, overload

import numpy as np

from fusec._library import TYPE_NAMES, ArgumentError, Array, Error, dense, is_array
from fusec._model import Model, load
from fusec._options import Options, settled
from fusec._trace import Trace, active, literal

MOST_KEPT = 256  # graphs, and shapes that lead to them

Function = Callable[..., Any]
Arguments = dict[int | str, Any]  # by position or by keyword


class Traced(NamedTuple):
    model: Model
    returns_tuple: bool
    places: dict[str, str]


def _in_users_terms(error: Error, places: dict[str, str]) -> Error:
    """Name the line of the function, not that of a graph which the user has never seen."""
    found = re.search(r'(?:line |node ")(\w+)[^:]*: (.*)', str(error))
    if found and found[1] in places:
        error.args = (f"{places[found[1]]}: {found[2]}",)
    return error


def _name_sizes(arrays: list[Array]) -> list[tuple[int | str, ...]]:
    """Equal sizes share a name, so one graph serves all shapes that broadcast alike."""
    names: dict[int, int | str] = {1: 1}
    return [
        tuple(names.setdefault(size, f"size_{len(names)}") for size in array.shape)
        for array in arrays
    ]


def _keep(cache: dict[Hashable, Traced], key: Hashable, traced: Traced) -> Traced:
    if len(cache) >= MOST_KEPT:
        cache.clear()
    cache[key] = traced
    return traced


class Jitted:
    """What `jit` makes of a function."""

    def __init__(self, function: Function, options: Options) -> None:
        functools.update_wrapper(self, function)
        self._function, self._options = function, settled(options)
        self._by_shapes: dict[Hashable, Traced] = {}
        self._by_pattern: dict[Hashable, Traced] = {}

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if active.get():
            return self._function(*arguments, **keywords)
        (model, returns_tuple, places), arrays = self._find(arguments, keywords)
        try:
            result = model(*arrays)
        except Error as error:
            raise _in_users_terms(error, places) from None
        return (result,) if returns_tuple and len(model.outputs) == 1 else result

    def model(self, /, *arguments: Any, **keywords: Any) -> Model:
        """Return the graph for arrays of just these shapes, to dump or to emit as C."""
        (model, _, _), arrays = self._find(arguments, keywords)
        ports = zip(model.inputs, arrays, strict=True)
        return model.with_options(shapes={port.name: array.shape for port, array in ports})

    def _find(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[Traced, list[Array]]:
        given: Arguments = dict(enumerate(arguments))
        given.update(keywords.items())
        arrays, shapes = [], []
        kinds: list[Hashable] = []
        for place, value in given.items():
            if type(value) is not np.ndarray or value.dtype not in TYPE_NAMES:
                if not is_array(value) or isinstance(value, type):
                    kinds.append(f"{place}={literal(value)}")
                    continue
                given[place] = value = dense(value, str(place))
            arrays.append(value)
            kinds.append((place, value.dtype))
            shapes.append(value.shape)
        key = (*kinds, *shapes)
        if traced := self._by_shapes.get(key):
            return traced, arrays
        sizes = _name_sizes(arrays)
        pattern = (*kinds, *sizes)
        traced = self._by_pattern.get(pattern) or self._trace(given, sizes)
        return _keep(self._by_shapes, key, _keep(self._by_pattern, pattern, traced)), arrays

    def _trace(self, given: Arguments, sizes: list[tuple[int | str, ...]]) -> Traced:
        trace, shapes = Trace(), iter(sizes)
        for place, value in given.items():
            if isinstance(value, np.ndarray):
                given[place] = trace.add_input(f"input_{place}", value.dtype, next(shapes))
        arguments = [value for place, value in given.items() if isinstance(place, int)]
        keywords = {place: value for place, value in given.items() if isinstance(place, str)}
        name = re.sub(r"\W", "", getattr(self._function, "__name__", ""), flags=re.ASCII)
        token = active.set(trace)
        try:
            result = self._function(*arguments, **keywords)
            returns_tuple = isinstance(result, tuple | list)
            results = result if returns_tuple else [result]
            if not results or any(each is None for each in results):
                raise ArgumentError(f"{name} must return an array, or a tuple of arrays")
            text = trace.text(f"`{name or 'function'}`", results)
        finally:
            active.reset(token)
        options = self._options.copy()
        options["schemas"] = [*options.get("schemas", []), *trace.schemas]
        options["bind"] = trace.constants
        return Traced(load(text.encode(), **options), returns_tuple, trace.places)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By name if it took its function's, as a decorator does; otherwise by that function."""
        module = sys.modules.get(self.__module__)
        name = getattr(self, "__qualname__", "")
        if self.__module__ != "__main__" and getattr(module, name, None) is self:
            return name
        return Jitted, (self._function, self._options)


@overload
def jit(function: Function, /, **options: Unpack[Options]) -> Jitted: ...
@overload
def jit(**options: Unpack[Options]) -> Callable[[Function], Jitted]: ...
def jit(
    function: Function | None = None, /, **options: Unpack[Options]
) -> Jitted | Callable[[Function], Jitted]:
    """Compile a function of arrays into fused kernels. The options are those of `load`.

    The function may use operators, numpy's common ufuncs and `fusec.ops`. An argument that is not
    an array is a constant, and each new value of it is traced again.
    """
    if function is None:
        return functools.partial(Jitted, options=options)
    return Jitted(function, options)
