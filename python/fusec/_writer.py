"""Writes a trace as the text of a .fuse graph.

numpy itself decides each result's type, and what is an error: every step is tried on samples.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fusec._constants import Constant, as_input
from fusec._formulas import (
    COMPARISONS,
    FORMULAS,
    HELPERS,
    DType,
    cast,
    compare_mixed,
    formula,
    is_narrow_float,
    is_whole,
)
from fusec._library import TYPE_NAMES, ArgumentError, Array, Error
from fusec._load import load
from fusec._model import Model
from fusec._options import Options
from fusec._origin import IN_MEMORY
from fusec._trace import Operand, Trace, literal, type_name

_DTYPES = {name: dtype for dtype, name in TYPE_NAMES.items()}
_ALIASES = {"pow": "power", "_squared": "square"}
_BOOL, _F32 = np.dtype(bool), np.dtype(np.float32)

NumpyFunction = Callable[..., Any]


class Input(NamedTuple):
    name: str
    dtype: DType
    sizes: tuple[int | str, ...]
    is_scalar: bool = False


@dataclass
class Variable:
    """One Python object. An update in place changes `name`, for every slot that holds it."""

    name: str
    dtype: DType
    rank: int
    is_scalar: bool = False  # a numpy scalar never changes, though an array of rank 0 may
    memory: int | None = None  # its slot, if it is an array of the caller's
    number: Any = None  # if it is one; its reader then chooses its type

    def sample(self) -> Any:
        if self.number is not None:
            return self.number
        ones = np.ones((1,) * self.rank, self.dtype)
        return ones[()] if self.is_scalar else ones


def _may_be_square_root(function: NumpyFunction, base: Variable, exponent: Variable) -> bool:
    """Whether numpy takes this power as `sqrt` if it is a half. They differ at -inf and -0."""
    if exponent.rank or base.dtype.kind != "f" or base.number is not None:
        return False
    half = exponent.sample() * 0.5 if exponent.number is None else type(exponent.number)(0.5)
    return bool(np.isnan(function(base.sample() * -np.inf, half)).all())


def without_graph_name(error: Error) -> Error:
    """The user has never seen the graph, and the message goes on to name the function's line."""
    error.args = (str(error).removeprefix(f"{IN_MEMORY}: "),)
    return error


class Writer:
    def __init__(self, name: str, inputs: Sequence[Input], options: Options) -> None:
        self._name, self._inputs, self._options = name, inputs, options.copy()
        self._statements: list[str] = []
        self._stated_place = ""  # the user's line that the last statement came from
        self._updated: set[int] = set()  # the inputs, so far
        self._outputs: list[str] = []
        self._untyped: dict[int, str] = {}  # by slot, the results of ops that nothing has read
        self._slots = [
            Variable(each.name, each.dtype, len(each.sizes), each.is_scalar, slot)
            for slot, each in enumerate(inputs)
        ]
        self.constants: dict[str, Input] = {}
        self.hazards: set[tuple[int, int]] = set()  # an array is updated, then another is read

    def write(self, trace: Trace, arguments: Sequence[Array]) -> None:
        self._values, self._arguments = trace.constants, arguments
        for (kind, *details), (file, line) in zip(trace.steps, trace.places, strict=True):
            self._place = f"{file}:{line}"
            try:
                with np.errstate(all="ignore"):
                    getattr(self, f"_write_{kind}")(*details)
            except (TypeError, ValueError, OverflowError) as error:
                raise ArgumentError(f"{self._place}: {error}") from None
        del self._values, self._arguments

    def load(self, bound: dict[str, Array], probe: str | None = None) -> Model:
        ports = [*self._inputs, *self.constants.values()]
        inputs = (f"{type_name(p.dtype)}[{', '.join(map(str, p.sizes))}] {p.name}" for p in ports)
        values = [probe] if probe else self._outputs
        outputs = {f"output_{index}": value for index, value in enumerate(values)}
        lines = [*HELPERS, *self._statements, *map(" = ".join, outputs.items())]
        head = f"fusec 1\ngraph `{self._name}`({', '.join(inputs)}) -> ({', '.join(outputs)}):\n"
        text = head + "".join(f"  {line}\n" for line in lines)
        options: Options = self._options | {"bind": bound}
        if probe:
            options |= {"engine": "eval", "outputs": None}  # the quickest to compile for
        return load(text.encode(), **options)

    def arrays_of(self, values: Sequence[Constant]) -> dict[str, Array]:
        pairs = zip(self.constants.values(), values, strict=False)
        with np.errstate(all="ignore"):
            return {port.name: as_input(value, port.dtype) for port, value in pairs}

    def _state(self, statement: str) -> None:
        if self._place != self._stated_place:
            self._stated_place = self._place
            shown = self._place if self._place.isprintable() else ascii(self._place)
            self._statements.append(f"written_at({literal(shown)})")
        self._statements.append(statement)

    def _assign(self, expression: str) -> str:
        name = f"value_{len(self._statements)}"
        self._state(f"{name} = {expression}")
        return name

    def _read(self, slot: int) -> Variable:
        variable = self._slots[slot]
        if variable.memory is not None:
            self.hazards |= {(each, variable.memory) for each in self._updated - {variable.memory}}
        return variable

    def _read_typed(self, slot: int) -> Variable:
        """Only its schema knows what an op gives. So compile a graph that gives one element of
        the same type and rank, and run nothing."""
        if slot in self._untyped:
            name = self._untyped.pop(slot)
            tensor = f"expand({name}, [])"
            probe = f"expand({tensor}.type(0), {tensor}.shape * 0 + 1)"
            try:
                model = self.load(self.arrays_of(self._values), probe)
                [(dtype, shape)] = model._compiled_outputs(self._arguments)
            except Error as error:
                raise without_graph_name(error) from None
            self._slots[slot] = Variable(name, dtype, len(shape))
        return self._read(slot)

    def _add_constant(self, dtype: DType, shape: tuple[int, ...]) -> Variable:
        name = f"constant_{len(self.constants)}"
        self.constants[name] = Input(name, dtype, shape)
        self._slots.append(Variable(name, dtype, len(shape)))
        return self._slots[-1]

    def _write_array(self, dtype: DType, shape: tuple[int, ...]) -> None:
        self._add_constant(dtype, shape).memory = len(self._slots) - 1

    def _write_number(self, *description: object) -> None:
        number = self._values[len(self.constants)]
        self._add_constant(np.asarray(number).dtype, ()).number = number

    def _convert(self, variable: Variable, dtype: DType) -> str:
        if type(variable.number) in (int, float, complex):
            np.asarray(variable.number, dtype)  # it raises if the type cannot hold the number
            self.constants[variable.name] = Input(variable.name, dtype, ())
            return variable.name
        text = cast(variable.name, variable.dtype, dtype)
        return text if text == variable.name else self._assign(text)

    def _compare(self, name: str, a: Variable, b: Variable) -> str:
        common = np.result_type(a.sample(), b.sample())
        if a.dtype.kind in "iu" and b.dtype.kind in "iu":
            info = np.iinfo(common) if common.kind in "iu" else None
            numbers = [each.number for each in (a, b) if each.number is not None]
            if not info or not all(info.min <= number <= info.max for number in numbers):
                common = np.result_type(a.dtype, b.dtype)
            if common.kind == "f":
                return compare_mixed(name, a.name, b.name, a.dtype.kind == "i")
        return formula(name, common, [self._convert(each, common) for each in (a, b)])

    def _compute(self, function: NumpyFunction, slots: tuple[int, ...]) -> Variable:
        name = _ALIASES.get(function.__name__, function.__name__)
        if name not in FORMULAS or not (name in _ALIASES.values() or function is getattr(np, name)):
            raise ArgumentError(f"this use of numpy.{name} cannot be traced; see fusec.ops")
        operands = [self._read_typed(slot) for slot in slots]
        sample = function(*(each.sample() for each in operands))
        result = Variable("", sample.dtype, sample.ndim, isinstance(sample, np.generic))
        if name in COMPARISONS:
            return replace(result, name=self._assign(self._compare(name, *operands)))

        dtype = operands[0].dtype if name in ("isnan", "isinf", "absolute") else result.dtype
        dtypes = [_BOOL, dtype, dtype] if name == "where" else [dtype] * len(operands)
        texts = [self._convert(*pair) for pair in zip(operands, dtypes, strict=True)]
        if is_narrow_float(dtype) and name not in ("where", "isnan", "isinf"):
            wide = self._assign(formula(name, _F32, [f"f32({text})" for text in texts]))
            return replace(result, name=self._assign(cast(wide, _F32, dtype)))
        text = formula(name, dtype, texts)
        if name == "power" and is_whole(dtype):
            self._state(f'check {texts[1]} >= 0, "an integer cannot have a negative integer power"')
        elif name == "power" and _may_be_square_root(function, *operands):
            text = f"where({texts[1]} == 0.5, sqrt({texts[0]}), {text})"
        return replace(result, name=self._assign(text))

    def _overwrite(self, target: Variable, result: Variable, may_broadcast: bool) -> None:
        if not np.can_cast(result.dtype, target.dtype, "same_kind"):
            raise ArgumentError(
                f"a result of {result.dtype} cannot be stored in an array of {target.dtype}"
            )
        name = self._convert(result, target.dtype)
        if may_broadcast:
            name = self._assign(f"expand({name}, {target.name}.shape)")
        self._state(
            f'check {name}.shape == {target.name}.shape, "a result of shape ", {name}.shape, '
            f'" cannot be stored in place in an array of shape ", {target.name}.shape'
        )
        target.name = name
        if target.memory is not None:
            self._updated.add(target.memory)

    def _write_compute(self, function: NumpyFunction, slots: tuple[int, ...]) -> None:
        self._slots.append(self._compute(function, slots))

    def _write_update(self, function: NumpyFunction, slots: tuple[int, ...]) -> None:
        result, target = self._compute(function, slots), self._slots[slots[0]]
        if not target.is_scalar:
            if function is np.matmul and self._slots[slots[1]].rank < 2:
                raise ArgumentError("`@=` needs a matrix on its right")
            self._overwrite(target, result, may_broadcast=False)
        self._slots.append(result if target.is_scalar else target)

    def _write_store(self, function: NumpyFunction, slots: tuple[int, ...], out: int) -> None:
        result, target = self._compute(function, slots), self._read_typed(out)
        if target.is_scalar:
            raise ArgumentError("`out` must be an array, not a numpy scalar")
        self._overwrite(target, result, may_broadcast=function is not np.matmul)
        self._slots.append(target)

    def _write_astype(self, slot: int, dtype: DType) -> None:
        source = self._read_typed(slot)
        name = self._convert(source, dtype)
        self._slots.append(replace(source, name=name, dtype=dtype, memory=None))

    def _write_copy(self, slot: int) -> None:
        self._slots.append(replace(self._read_typed(slot), memory=None))

    def _operand(self, operand: Operand) -> str:
        if isinstance(operand, tuple):
            return f"[{', '.join(map(self._operand, operand))}]"
        return operand if isinstance(operand, str) else self._read(operand).name

    def _write_op(
        self,
        op: str,
        schemas: tuple[Path, ...],
        operands: tuple[Operand, ...],
        named: tuple[tuple[str, Operand], ...],
        count: int,
    ) -> None:
        self._options["schemas"] = [*dict.fromkeys([*self._options.get("schemas", []), *schemas])]
        texts = [*map(self._operand, operands)]
        texts += [f"{name}={self._operand(operand)}" for name, operand in named]
        call = f"{op}({', '.join(texts)})"
        names = [f"value_{len(self._statements)}_{index}" for index in range(count)]
        # One result may come as a list.
        self._state(f"{', '.join(names)} = {f'[{call}][0]' if count == 1 else call}")
        for name in names:
            self._untyped[len(self._slots)] = name
            self._slots.append(Variable(name, _BOOL, 0))

    def _write_results(self, slots: tuple[int, ...]) -> None:
        self._outputs = [self._read(slot).name for slot in slots]
