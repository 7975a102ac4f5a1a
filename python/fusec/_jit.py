"""@jit: traces a function, and runs the graph of that trace in its place."""

import functools
import operator
import re
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import MethodType
from typing import Any, NamedTuple, TypeVar, Unpack, overload

import numpy as np

from fusec._constants import Constant, are_same, as_input, plain_array
from fusec._keywords import Keywords
from fusec._library import TYPE_NAMES, ArgumentError, Array, Error, is_array
from fusec._model import Model
from fusec._options import Options, settled
from fusec._trace import Trace, Value, active, literal
from fusec._watch import Inlined, Unwatchable, Watch, is_immutable
from fusec._writer import Input, Writer, without_graph_name

MOST_KEPT = 256  # graphs, and calls that lead to them

Function = Callable[..., Any]
Pack = Callable[[Sequence[Array]], Any]  # puts results in the container that the function chose
Kept = TypeVar("Kept")


class Arguments:
    """A call's arguments, by position or by keyword. `key` is None if one is a mutable object."""

    __slots__ = ("arrays", "forms", "given", "key", "places")

    def __init__(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self.given: dict[Any, Any] = dict(enumerate(arguments))
        self.given.update(keywords)
        self.arrays: list[Array] = []
        self.places: list[int | str] = []  # of those arrays
        self.forms: list[object] = []  # all but the shapes
        shapes = []
        for place, value in self.given.items():
            array = value
            if type(value) is not np.ndarray or value.dtype not in TYPE_NAMES:
                if not is_array(value) or isinstance(value, type):
                    self.forms.append(_key_of(place, value))
                    continue
                array = plain_array(value, f"argument {place}")
            self.arrays.append(array)
            self.places.append(place)
            self.forms.append((place, type(value), array.dtype))
            shapes.append(array.shape)
        self.key = None if None in self.forms else (*self.forms, *shapes)

    def kinds(self) -> list[type]:
        values = (self.given[place] for place in self.places)
        return [type(value) if isinstance(value, np.generic) else np.ndarray for value in values]

    def inputs(self) -> tuple[Input, ...]:
        described = zip(
            self.places, self.arrays, _name_sizes(self.arrays), self.kinds(), strict=True
        )
        return tuple(
            Input(f"input_{place}", array.dtype, sizes, kind is not np.ndarray)
            for place, array, sizes, kind in described
        )


def _key_of(place: int | str, value: object) -> tuple[object, ...] | None:
    items = value if isinstance(value, list | tuple) else [value]
    if all(map(is_immutable, items)):
        return place, type(value), repr(value)
    if isinstance(value, list | tuple | dict):
        literal(value)  # it raises, since numpy would work on the caller's own arrays in there
    return None


def _name_sizes(arrays: list[Array]) -> list[tuple[int | str, ...]]:
    """Equal sizes share a name, so one graph serves all shapes that broadcast alike."""
    names: dict[int, int | str] = {1: 1}
    return [
        tuple(names.setdefault(size, f"size_{len(names)}") for size in array.shape)
        for array in arrays
    ]


def _keep(cache: dict[Hashable, Kept], key: Hashable, value: Kept) -> Kept:
    if len(cache) >= MOST_KEPT:
        cache.clear()
    cache[key] = value
    return value


class Graph(NamedTuple):
    """Constants are compiled in, until one is seen to vary. From then on it is an input."""

    writer: Writer
    model: Model
    constants: Sequence[Constant]
    varying: frozenset[int]

    @staticmethod
    def of(writer: Writer, constants: Sequence[Constant], varying: frozenset[int]) -> "Graph":
        arrays = enumerate(writer.arrays_of(constants).items())
        bound = dict(item for index, item in arrays if index not in varying)
        return Graph(writer, writer.load(bound), constants, varying)

    def serving(self, constants: Sequence[Constant]) -> "Graph":
        if all(map(operator.is_, self.constants, constants)):
            return self
        changed = {
            index
            for index, (old, new) in enumerate(zip(self.constants, constants, strict=True))
            if index not in self.varying and old is not new and not are_same(old, new)
        }
        if changed:
            return Graph.of(self.writer, constants, self.varying | changed)
        return self._replace(constants=constants)

    def varying_inputs(self) -> list[Array]:
        if not self.varying:
            return []
        ports = list(self.writer.constants.values())
        return [as_input(self.constants[at], ports[at].dtype) for at in sorted(self.varying)]


class Plan(NamedTuple):
    """How to answer one call."""

    graph: Graph
    more_inputs: list[Array]
    captured: Mapping[int, Array]
    pack: Pack | None

    def run(self, arrays: list[Array]) -> Any:
        (writer, model, _, _), more_inputs, captured, pack = self
        for updated, other in writer.hazards:
            memory = arrays[other] if other < len(arrays) else captured[other]
            if np.shares_memory(arrays[updated], memory):
                raise ArgumentError(
                    "an argument that is updated in place shares memory with another array that"
                    " is used afterwards; pass a copy"
                )
        try:
            result = model(*arrays, *more_inputs)
        except Error as error:
            raise without_graph_name(error) from None
        return pack(result if len(model.outputs) > 1 else [result]) if pack else result


class Jitted(Inlined):
    """What `jit` makes of a function."""

    def __init__(self, function: Function, options: Options) -> None:
        functools.update_wrapper(self, function)
        self._function, self._options = function, settled(options)
        self._name = re.sub(r"\W", "", getattr(function, "__name__", ""), flags=re.ASCII)
        self._graphs: dict[Hashable, Graph] = {}  # by inputs and steps
        self._inputs: dict[Hashable, tuple[Input, ...]] = {}  # by the key of the arguments
        self._last_constants: Sequence[Constant] = ()
        self._is_watchable = True
        self._watched: tuple[Watch, dict[Hashable, Plan]] | None = None

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if active.get():
            return self._function(*arguments, **keywords)
        call = Arguments(arguments, keywords)
        plans = self._valid_plans() if call.key is not None else None
        if plans is None:
            return self._plan(self._function, call).run(call.arrays)
        if not (plan := plans.get(call.key)):
            pattern = (*call.forms, call.inputs())
            plan = plans.get(pattern) or self._plan(self._function, call)
            _keep(plans, call.key, _keep(plans, pattern, plan))
        return plan.run(call.arrays)

    def model(self, /, *arguments: Any, **keywords: Any) -> Model:
        """Return the graph for arrays of just these shapes, to dump or to emit as C."""
        return self._model(self._function, Arguments(arguments, keywords))

    def __get__(self, instance: object, owner: type | None = None) -> "Jitted | Method":
        return self if instance is None else Method(self, instance)

    def _model(self, function: Function, call: Arguments) -> Model:
        graph = self._plan(function, call).graph
        model = Graph.of(graph.writer, graph.constants, frozenset()).model
        ports = zip(model.inputs, call.arrays, strict=True)
        return model.with_options(shapes={port.name: array.shape for port, array in ports})

    def _valid_plans(self) -> dict[Hashable, Plan] | None:
        """The plans of earlier calls that still hold, or None if there is no telling."""
        if not self._is_watchable:
            return None
        watched = self._watched
        if not watched or not watched[0].is_unchanged():
            try:
                self._watched = watched = Watch(self._function), {}
            except Unwatchable:
                self._is_watchable = False
                return None
        return watched[1]

    def _plan(self, function: Function, call: Arguments) -> Plan:
        trace = Trace(len(call.arrays), self._last_constants)
        steps, pack = self._trace(function, call, trace)
        self._last_constants = trace.constants
        inputs = self._inputs.get(call.key) or call.inputs()
        if call.key is not None:
            _keep(self._inputs, call.key, inputs)
        if known := self._graphs.get((inputs, steps)):
            graph = known.serving(trace.constants)
        else:
            writer = Writer(self._name or "function", inputs, self._options)
            writer.write(trace, call.arrays)
            graph = Graph.of(writer, trace.constants, frozenset())
        if graph is not known:
            _keep(self._graphs, (inputs, steps), graph)
        return Plan(graph, graph.varying_inputs(), trace.captured, pack)

    def _trace(
        self, function: Function, call: Arguments, trace: Trace
    ) -> tuple[Hashable, Pack | None]:
        given = call.given.copy()
        for slot, (place, kind) in enumerate(zip(call.places, call.kinds(), strict=True)):
            given[place] = Value(trace, slot, kind)
        arguments = [given.pop(place) for place in call.given if type(place) is int]
        token = active.set(trace)
        try:
            result = function(*arguments, **given)
            is_several = isinstance(result, tuple | list)
            results = result if is_several else [result]
            if not results or any(each is None for each in results):
                raise ArgumentError(f"{self._name} must return an array, or a tuple of arrays")
            pack = getattr(type(result), "_make", type(result)) if is_several else None
            return trace.finish(results), pack
        finally:
            active.reset(token)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By name if it took its function's, as a decorator does; otherwise by that function."""
        module = sys.modules.get(self.__module__)
        name = getattr(self, "__qualname__", "")
        if self.__module__ != "__main__" and getattr(module, name, None) is self:
            return name
        return Jitted, (self._function, self._options)


class Method:
    """A jitted function of an object. It is traced at every call, as the object may change."""

    def __init__(self, jitted: Jitted, instance: object) -> None:
        self._jitted, self.__self__ = jitted, instance
        self.__wrapped__ = MethodType(jitted._function, instance)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if active.get():
            return self.__wrapped__(*arguments, **keywords)
        call = Arguments(arguments, keywords)
        return self._jitted._plan(self.__wrapped__, call).run(call.arrays)

    def model(self, /, *arguments: Any, **keywords: Any) -> Model:
        """As `Jitted.model`, with the object's attributes as they are now."""
        return self._jitted._model(self.__wrapped__, Arguments(arguments, keywords))

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.__self__, self.__wrapped__.__name__)


@overload
def jit(function: Function, /, **options: Unpack[Keywords]) -> Jitted: ...
@overload
def jit(**options: Unpack[Keywords]) -> Callable[[Function], Jitted]: ...
def jit(
    function: Function | None = None, /, **options: Unpack[Keywords]
) -> Jitted | Callable[[Function], Jitted]:
    """Compile a function of arrays into fused kernels. The options are those of `load`.

    The function may use operators, numpy's common ufuncs and `fusec.ops`. A call gives numpy's
    result or an error, and never changes its arguments.
    """
    if function is None:
        return functools.partial(Jitted, options=dict(options))
    return Jitted(function, dict(options))
