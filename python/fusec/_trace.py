"""Records what a function does to its arrays. It may run at every call, so it only takes notes."""

import json
import operator
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from fusec._constants import Constant, Snapshot, plain_array
from fusec._library import TYPE_NAMES, ArgumentError, Array, is_array

# The name of a method of `Writer`, then its arguments. Values are given by their slots, which
# count the inputs and then each step's results.
Step = tuple[Any, ...]
Operand = int | str | tuple["Operand", ...]  # of an op: a slot, a literal, or a list of them
Place = tuple[str, int]  # a file and a line

active: ContextVar["Trace | None"] = ContextVar("trace", default=None)


def type_name(dtype: DTypeLike) -> str:
    if np.dtype(dtype) not in TYPE_NAMES:
        raise ArgumentError(f"fusec has no type for {np.dtype(dtype)}")
    return TYPE_NAMES[np.dtype(dtype)]


def literal(value: object) -> str:
    """Write a constant that is not an array in the language of graphs."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(float(value) if isinstance(value, float) else int(value))
    if isinstance(value, complex):
        return f"complex({value.real!r}, {value.imag!r})"
    if isinstance(value, str) and value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list | tuple) and not any(isinstance(v, list | tuple) for v in value):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, np.dtype | type):
        return type_name(value)
    raise ArgumentError(
        f"expected an array, a number, a string, a type or a flat list, not {value!r}"
    )


def _caller() -> Place:
    """The line of the user's code that is running."""
    frame = sys._getframe(3)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("fusec.", "numpy.")):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


class Trace:
    """Two runs with equal `steps` differ at most in the values of their `constants`."""

    def __init__(self, input_count: int, earlier: Sequence[Constant]) -> None:
        self.steps: list[Step] = []
        self.places: list[Place] = []  # of each step
        self.constants: list[Constant] = []
        self.captured: dict[int, Array] = {}  # by slot, the arrays that the snapshots are of
        self._slot_count = input_count
        self._earlier = earlier  # the constants of the last run, whose snapshots may serve again

    def note(self, step: Step, count: int = 1) -> int:
        """Return the slot of the step's first result."""
        self.steps.append(step)
        self.places.append(_caller())
        self._slot_count += count
        return self._slot_count - count

    def slot_of(self, value: Any) -> int:
        if type(value) is Value:
            if value.trace is not self or active.get() is not self:
                raise ArgumentError("a traced value is used outside the call that made it")
            return value.slot
        if isinstance(value, float | int | complex | np.generic):
            self.constants.append(value)
            # Which types can hold an integer is decided once, for all that are as long.
            length = (value < 0, max(value, ~value).bit_length()) if type(value) is int else None
            return self.note(("number", type(value), length))
        if isinstance(value, list | tuple):
            raise ArgumentError("an operand is a list; make it a numpy array of the type you want")
        if not is_array(value):
            raise ArgumentError(f"expected an array or a number, not {value!r}")
        array, index = plain_array(value, "an operand"), len(self.constants)
        earlier = self._earlier[index] if index < len(self._earlier) else None
        is_same = isinstance(earlier, Snapshot) and earlier.shows(array)
        self.constants.append(self._earlier[index] if is_same else Snapshot(array))
        self.captured[self._slot_count] = array
        return self.note(("array", array.dtype, array.shape))

    def apply(self, kind: str, function: object, operands: Sequence[Any], *rest: int) -> "Value":
        slots = tuple([self.slot_of(operand) for operand in operands])
        return Value(self, self.note((kind, function, slots, *rest)))

    def _operand(self, value: object) -> Operand:
        if isinstance(value, list | tuple) and any(map(is_array, value)):
            return tuple(map(self._operand, value))
        is_tensor = is_array(value) and not isinstance(value, type)
        return self.slot_of(value) if is_tensor else literal(value)

    def call(
        self,
        op: str,
        schemas: tuple[Path, ...],
        arguments: Iterable[object],
        keywords: Mapping[str, object],
        count: int,
    ) -> Any:
        operands = tuple(map(self._operand, arguments))
        named = tuple((name, self._operand(value)) for name, value in keywords.items())
        first = self.note(("op", op, schemas, operands, named, count), count)
        results = tuple(Value(self, first + index) for index in range(count))
        return results[0] if count == 1 else results

    def finish(self, results: Iterable[object]) -> Hashable:
        self.note(("results", tuple([self.slot_of(result) for result in results])), 0)
        return tuple(self.steps)


def _operator(kind: str, function: object) -> Callable[["Value", Any], Any]:
    return lambda self, other: self.trace.apply(kind, function, (self, other))


def _reflected(function: object) -> Callable[["Value", Any], Any]:
    return lambda self, other: self.trace.apply("compute", function, (other, self))


class Value(NDArrayOperatorsMixin):
    """Stands for an array while a function is traced."""

    __slots__ = ("_kind", "slot", "trace")

    def __init__(self, trace: Trace, slot: int, kind: type = np.ndarray) -> None:
        self.trace, self.slot, self._kind = trace, slot, kind

    # The mixin brings the other operators to `__array_ufunc__`, which is slower.
    __add__, __radd__ = _operator("compute", np.add), _reflected(np.add)
    __sub__, __rsub__ = _operator("compute", np.subtract), _reflected(np.subtract)
    __mul__, __rmul__ = _operator("compute", np.multiply), _reflected(np.multiply)
    __truediv__, __rtruediv__ = _operator("compute", np.divide), _reflected(np.divide)

    # These differ from `out=`, since they leave a numpy scalar as it is.
    __iadd__, __isub__ = _operator("update", np.add), _operator("update", np.subtract)
    __imul__, __itruediv__ = _operator("update", np.multiply), _operator("update", np.divide)
    __ifloordiv__ = _operator("update", np.floor_divide)
    __imod__, __imatmul__ = _operator("update", np.remainder), _operator("update", np.matmul)
    __ilshift__ = _operator("update", np.left_shift)
    __irshift__ = _operator("update", np.right_shift)
    __iand__, __ior__ = _operator("update", np.bitwise_and), _operator("update", np.bitwise_or)
    __ixor__ = _operator("update", np.bitwise_xor)

    def _power(self, kind: str, exponent: Any) -> "Value":
        """numpy's `**` has a type of its own for the square of bools, so 2 is no mere number."""
        if type(exponent) is int and exponent == 2:
            return self.trace.apply(kind, _squared, (self,))
        return self.trace.apply(kind, operator.pow, (self, exponent))

    def __pow__(self, exponent: Any) -> Any:
        return self._power("compute", exponent)

    def __ipow__(self, exponent: Any) -> Any:
        return self._power("update", exponent)

    def astype(self, dtype: DTypeLike) -> "Value":
        step = ("astype", self.trace.slot_of(self), np.dtype(dtype))
        return Value(self.trace, self.trace.note(step))

    def __copy__(self, memo: object = None) -> "Value":
        return Value(self.trace, self.trace.note(("copy", self.trace.slot_of(self))))

    __deepcopy__ = __copy__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **keywords: Any) -> Any:
        if method == "__call__" and ufunc.nout == 1:
            if not keywords:
                return self.trace.apply("compute", ufunc, operands)
            if keywords.keys() == {"out"} and type(out := keywords["out"][0]) is Value:
                self.trace.apply("store", ufunc, operands, self.trace.slot_of(out))
                return out
        raise ArgumentError(f"this use of numpy.{ufunc.__name__} cannot be traced; see fusec.ops")

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.where and len(arguments) == 3:
            return self.trace.apply("compute", function, arguments)
        raise ArgumentError(f"numpy.{function.__name__} cannot be traced; see fusec.ops")

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` takes the branch that it would for the real argument."""
        return self._kind

    def __array__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise ArgumentError("a traced value has no data yet")

    def __getattr__(self, name: str) -> NoReturn:
        # `hasattr` would hide an AttributeError, and the function would go another way.
        is_real = not name.startswith("_") and hasattr(np.ndarray, name)
        error = ArgumentError if is_real else AttributeError
        raise error(f"a traced value has no .{name}; see fusec.ops")

    def __getitem__(self, *index_and_value: object) -> NoReturn:
        raise ArgumentError("a traced value cannot be indexed; see fusec.ops")

    __setitem__ = __getitem__

    def __bool__(self) -> NoReturn:
        raise ArgumentError("a traced value has no data yet, so choose with numpy.where")

    def __repr__(self) -> str:
        return f"<traced value {self.slot}>"


def _squared(x: Any) -> Any:
    return x**2
