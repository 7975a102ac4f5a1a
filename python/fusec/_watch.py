"""Tells when a function need not be traced again, because nothing that it reads has changed.

Only what cannot change unseen is watched: numbers, modules' attributes and functions that are as
plain. A function that reads anything else, such as an object or an array, is traced at every call.
"""

import builtins
import dis
import functools
import math
import operator
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from fusec._library import TYPE_NAMES

Reader = Callable[[], object]
Read = tuple[str, bool, list[str]]  # a name, whether it is global, and the attributes taken of it

_SCALAR_TYPES = {bool, int, float, complex, *(dtype.type for dtype in TYPE_NAMES)}
_IMMUTABLE_TYPES = {*_SCALAR_TYPES, str, type(None), *map(type, TYPE_NAMES)}
_PURE = (
    np.where, np.ndarray, abs, all, any, enumerate, isinstance, len, list, max, min, pow, print,
    range, reversed, round, sum, tuple, zip,
)  # fmt: skip


class Unwatchable(Exception):
    pass


class Inlined:
    """Within a trace, calling this only calls `_function`."""

    _function: Callable[..., Any]


def is_immutable(value: object) -> bool:
    kind = type(value)
    return kind in _IMMUTABLE_TYPES or (kind is type and value in _SCALAR_TYPES)


def _is_of_ops(value: object) -> bool:
    return getattr(value, "__module__", None) == "fusec.ops"


def _is_pure(value: object) -> bool:
    if isinstance(value, BuiltinFunctionType) and value.__self__ is math:
        return True
    if isinstance(value, np.ufunc):
        return value is getattr(np, value.__name__, None)
    return _is_of_ops(value) or any(value is each for each in _PURE)


def _find_reads(code: CodeType, outer_names: tuple[str, ...]) -> Iterator[Read]:
    attributes: list[str] = []
    for instruction in dis.get_instructions(code):
        action, name = instruction.opname, instruction.argval
        if action in ("LOAD_ATTR", "LOAD_METHOD"):
            attributes.append(name)  # to the list of the last read, if that came just before
            continue
        attributes = []
        is_outer = "DEREF" in action and name in outer_names
        if action == "LOAD_GLOBAL" or (action == "LOAD_DEREF" and is_outer):
            yield name, not is_outer, attributes
        elif is_outer or action.endswith(("_GLOBAL", "_GLOBALS", "_NAME", "_ATTR", "_CLASS")):
            raise Unwatchable  # it stores outside itself, imports, or makes a class
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _find_reads(constant, outer_names)


@functools.lru_cache(maxsize=1024)
def _reads_of(code: CodeType) -> list[Read]:
    return list(_find_reads(code, code.co_freevars))


class Watch:
    """Raises Unwatchable if the function's result may depend on what it cannot see."""

    def __init__(self, function: object) -> None:
        self._readers: list[Reader] = []
        self._values: list[object] = []
        self._seen: set[object] = set()
        try:
            self._admit(function)
        except (AttributeError, ValueError):  # an attribute is missing, or a cell is empty
            raise Unwatchable from None

    def is_unchanged(self) -> bool:
        try:
            return all(map(operator.is_, map(operator.call, self._readers), self._values))
        except (AttributeError, ValueError):
            return False

    def _read(self, reader: Callable[..., object], *arguments: object) -> Any:
        if (key := (reader, *map(id, arguments))) not in self._seen:
            self._seen.add(key)
            self._readers.append(functools.partial(reader, *arguments))
            self._values.append(reader(*arguments))
        return reader(*arguments)

    def _admit(self, value: Any) -> None:
        if is_immutable(value) or _is_pure(value):
            return
        if type(value) is tuple:
            for item in value:
                self._admit(item)
        elif isinstance(value, Inlined):
            self._admit(value._function)
        elif not isinstance(value, FunctionType) or vars(value).keys() - {"__wrapped__"}:
            raise Unwatchable
        elif value not in self._seen:
            self._seen.add(value)
            self._admit_function(value)

    def _admit_function(self, function: FunctionType) -> None:
        code = self._read(getattr, function, "__code__")
        if function.__defaults__:
            self._admit(self._read(getattr, function, "__defaults__"))
        if function.__kwdefaults__:
            for name in (defaults := self._read(getattr, function, "__kwdefaults__")):
                self._admit(self._read(defaults.get, name))
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        for name, is_global, attributes in _reads_of(code):
            if is_global:
                value = self._read(function.__globals__.get, name, builtins)
                if name not in function.__globals__:
                    value = getattr(builtins, name)
            else:
                value = self._read(getattr, cells[name], "cell_contents")
            self._admit_attribute(value, attributes)

    def _admit_attribute(self, value: Any, attributes: list[str]) -> None:
        if not attributes or _is_of_ops(value) or is_immutable(value):
            self._admit(value)
        elif isinstance(value, ModuleType):
            self._admit_attribute(self._read(getattr, value, attributes[0]), attributes[1:])
        elif type(value) is not list or attributes != ["append"]:  # which, like print, only writes
            raise Unwatchable
