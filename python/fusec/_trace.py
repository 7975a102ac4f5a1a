"""Records what a function does to its arrays, as the text of a .fuse graph."""

import json
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from fusec._library import TYPE_NAMES, ArgumentError, Array, dense, is_array

# Where the language's own operator would give another number than numpy's, a function mends it.
_HELPERS = """\
def whole(a): return not a.type.is_float and not a.type.is_complex
def divide(a, b): return f64(a) / f64(b) if whole(a) and whole(b) else a / b
def add(a, b): return a | b if a.type == bool and b.type == bool else a + b
def times(a, b): return a & b if a.type == bool and b.type == bool else a * b
def quotient(a, b): return a // b if whole(a) and whole(b) else floor_divide(a, b)
def rounded(number, a): return f16(number) if a.type == f16 else number
def held(number, a):
  if a.type.is_integer and whole(number):
    fits = f64(a.type.lowest) <= f64(number) <= f64(a.type.highest)
    check fits, "the number ", number, " is outside the range of ", a.type
  return rounded(number, a)
def power(a, b):
  if kind(a) == "scalar": return pow(where(true, a, b), b)
  return pow(f64(a) if whole(a) and not whole(b) else a, b)
""".splitlines()
_FIRST_LINE = 3 + len(_HELPERS)  # of the statements
_COMPARISONS = {
    "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "==",
    "not_equal": "!=",
}  # fmt: skip
_OPERATORS = {
    "subtract": "-", "remainder": "%", "left_shift": "<<", "right_shift": ">>", "bitwise_and": "&",
    "bitwise_or": "|", "bitwise_xor": "^", **_COMPARISONS,
}  # fmt: skip
_FUNCTIONS = {
    "add": "add", "multiply": "times", "divide": "divide", "floor_divide": "quotient",
    "power": "power", "negative": "-",
    "positive": "", "invert": "~", "absolute": "abs", "minimum": "min", "maximum": "max",
    "rint": "round", "fmod": "rem", "sin": "onnx.Sin", "cos": "onnx.Cos", "tan": "onnx.Tan",
    "isnan": "onnx.IsNaN", "isinf": "onnx.IsInf",
    **{name: name for name in ("sqrt", "floor", "ceil", "trunc", "sign", "matmul")},
    **{name: name for name in ("exp", "expm1", "log", "log1p", "tanh")},
}  # fmt: skip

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


def _caller() -> str:
    """The line of the user's code that is running."""
    for frame, line in traceback.walk_stack(None):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("fusec", "numpy"):
            return f"{frame.f_code.co_filename}:{line}"
    return "<function>"


def _refuse_lists(operands: Iterable[object]) -> None:
    """The language would map an operator over a list, where numpy broadcasts it."""
    if any(isinstance(operand, list | tuple) for operand in operands):
        raise ArgumentError("an operand is a list; make it a numpy array of the type you want")


class Trace:
    def __init__(self) -> None:
        self.inputs: list[str] = []
        self.statements: list[str] = []
        self.places: dict[str, str] = {}  # the user's line for each line and value of the graph
        self.constants: dict[str, Array] = {}
        self.schemas: dict[Path, None] = {}

    def add_input(self, name: str, dtype: DTypeLike, sizes: Iterable[object]) -> "Value":
        self.inputs.append(f"{type_name(dtype)}[{', '.join(map(str, sizes))}] {name}")
        return Value(self, name)

    def write(self, value: object) -> str:
        if isinstance(value, Value):
            if value.trace is not self or active.get() is not self:
                raise ArgumentError("a traced value is used outside the call that made it")
            return value.name
        if isinstance(value, list | tuple) and any(map(is_array, value)):
            return f"[{', '.join(map(self.write, value))}]"
        if not is_array(value):
            return literal(value)
        name = f"constant_{len(self.constants)}"
        self.constants[name] = array = dense(value, name).copy()
        return self.add_input(name, array.dtype, array.shape).name

    def assign(self, expression: str, count: int = 1) -> Any:
        stem = f"value_{len(self.statements)}"
        names = [stem] if count == 1 else [f"{stem}_{index}" for index in range(count)]
        expression = f"[{expression}][0]" if count == 1 else expression  # it may give a list
        self.places[str(_FIRST_LINE + len(self.statements))] = self.places[names[0]] = _caller()
        self.statements.append(f"{', '.join(names)} = {expression}")
        return Value(self, stem) if count == 1 else tuple(Value(self, name) for name in names)

    def call(
        self, op: str, arguments: Iterable[object], keywords: Mapping[str, object], count: int = 1
    ) -> Any:
        texts = [*map(self.write, arguments)]
        texts += [f"{name}={self.write(value)}" for name, value in keywords.items()]
        return self.assign(f"{op}({', '.join(texts)})", count)

    def text(self, name: str, results: Iterable[object]) -> str:
        outputs = {f"output_{index}": self.write(value) for index, value in enumerate(results)}
        lines = [*_HELPERS, *self.statements, *map(" = ".join, outputs.items())]
        head = f"fusec 1\ngraph {name}({', '.join(self.inputs)}) -> ({', '.join(outputs)}):\n"
        return head + "".join(f"  {line}\n" for line in lines)


class Value(NDArrayOperatorsMixin):
    """Stands for an array while a function is traced. Its operators arrive as numpy's ufuncs."""

    def __init__(self, trace: Trace, name: str) -> None:
        self.trace, self.name = trace, name

    def astype(self, dtype: DTypeLike) -> "Value":
        result: Value = self.trace.call(type_name(dtype), [self], {})
        return result

    def _write_operands(self, ufunc: str, operands: Iterable[object]) -> Iterator[str]:
        """As in numpy, a Python number takes the array's type, which must hold it if it wraps."""
        helper = "rounded" if ufunc in _COMPARISONS or ufunc == "divide" else "held"
        for operand in operands:
            text = self.trace.write(operand)
            yield f"{helper}({text}, {self.name})" if type(operand) in (int, float) else text

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **keywords: Any) -> Any:
        name = ufunc.__name__
        _refuse_lists(operands)
        if len(out := keywords.get("out", ())) == 1 and out[0] is operands[0] is self:  # as in +=
            del keywords["out"]
            self.name = self.__array_ufunc__(ufunc, method, *operands, **keywords).name
            return self
        if method == "__call__" and not keywords:
            if name in _OPERATORS:
                left, right = self._write_operands(name, operands)
                return self.trace.assign(f"{left} {_OPERATORS[name]} {right}")
            if name in _FUNCTIONS:
                texts = ", ".join(self._write_operands(name, operands))
                return self.trace.assign(f"{_FUNCTIONS[name]}({texts})")
            if name == "square":
                return self * self
        raise ArgumentError(f"this use of numpy.{name} cannot be traced; see fusec.ops")

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.where and len(arguments) == 3:
            _refuse_lists(arguments)
            return self.trace.call("where", arguments, {})
        raise ArgumentError(f"numpy.{function.__name__} cannot be traced; see fusec.ops")

    def __array__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise ArgumentError("a traced value has no data yet")

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a traced value has no .{name}; see fusec.ops")

    def __getitem__(self, index: object) -> NoReturn:
        raise ArgumentError("a traced value cannot be indexed; see fusec.ops")

    def __bool__(self) -> NoReturn:
        raise ArgumentError("a traced value has no data yet, so choose with numpy.where")

    def __repr__(self) -> str:
        return f"<traced {self.name}>"
