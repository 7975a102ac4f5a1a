"""numpy's functions and casts in the language of graphs, on operands that have the right type."""

from typing import Any

import numpy as np

from fusec._trace import type_name

DType = np.dtype[Any]

COMPARISONS = {
    "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "==",
    "not_equal": "!=",
}  # fmt: skip
_OPERATORS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "remainder": "%",
    "left_shift": "<<", "right_shift": ">>", "bitwise_and": "&", "bitwise_or": "|",
    "bitwise_xor": "^", **COMPARISONS,
}  # fmt: skip
_SAME_NAMES = "sqrt floor ceil trunc exp expm1 log log1p tanh matmul floor_divide"

FORMULAS = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _OPERATORS.items()},
    **{name: f"{name}({{all}})" for name in _SAME_NAMES.split()},
    "negative": "-{0}", "positive": "{0}", "invert": "~{0}", "absolute": "abs({0})",
    "square": "{0} * {0}", "power": "pow({all})", "fmod": "fmod({all})", "rint": "round({0})",
    "minimum": "min({all})", "maximum": "max({all})", "where": "where({all})",
    "sign": "where({0} == 0, abs({0}), sign({0}))",
    "sin": "onnx.Sin({0})", "cos": "onnx.Cos({0})", "tan": "onnx.Tan({0})",
    "isnan": "{0} != {0}", "isinf": "abs({0}) == inf",
}  # fmt: skip
_ON_WHOLE_NUMBERS = {"floor": "{0}", "ceil": "{0}", "trunc": "{0}", "isinf": "{0} != {0}"}
_ON_BOOLS = {
    "add": "{0} | {1}", "maximum": "{0} | {1}", "multiply": "{0} & {1}", "minimum": "{0} & {1}",
    "absolute": "{0}", "matmul": "matmul(i64({0}), i64({1})) != 0",
    **{name: f"u8({{0}}) {sign} u8({{1}})" for name, sign in COMPARISONS.items()},
}  # fmt: skip
_ON_COMPLEX_NUMBERS = {"divide": "map(complex_quotient, {all})"}

# Smith's method, as in numpy: the plain formula squares the divisor, which may overflow.
HELPERS = """\
def complex_quotient(a, b):
  wide = abs(b.real) >= abs(b.imag)
  large, small = where(wide, b.real, b.imag), where(wide, b.imag, b.real)
  ratio = where(b == 0, 0, small / large)
  scale = 1 / where(b == 0, 0, large + small * ratio)
  real = where(b == 0, a.real, where(wide, a.real + a.imag * ratio, a.real * ratio + a.imag))
  imag = where(b == 0, a.imag, where(wide, a.imag - a.real * ratio, a.imag * ratio - a.real))
  return complex(real * scale, imag * scale)
""".splitlines()


def is_narrow_float(dtype: DType) -> bool:
    return type_name(dtype).startswith(("f8", "f4"))


def is_whole(dtype: DType) -> bool:
    return dtype.kind == "b" or type_name(dtype)[0] in "iu"


def formula(name: str, dtype: DType, operands: list[str]) -> str:
    special = _ON_WHOLE_NUMBERS if is_whole(dtype) else {}
    special = special | {"b": _ON_BOOLS, "c": _ON_COMPLEX_NUMBERS}.get(dtype.kind, {})
    return special.get(name, FORMULAS[name]).format(*operands, all=", ".join(operands))


def compare_mixed(name: str, a: str, b: str, is_first_signed: bool) -> str:
    """No type holds both i64 and u64, and numpy compares them exactly."""
    signed, negative_case = (a, (-1, 0)) if is_first_signed else (b, (0, -1))
    if_negative = str(getattr(np, name)(*negative_case)).lower()
    return f"where({signed} < 0, {if_negative}, u64({a}) {COMPARISONS[name]} u64({b}))"


def _truncate(x: str, to: DType) -> str:
    """fusec's cast saturates. numpy's wraps, and beyond that gives what the processor does."""
    bits = int(type_name(to)[1:])
    through = "i32" if bits < 32 or to == np.int32 else "i64"
    limit = 2.0 ** (int(through[1:]) - 1)
    result = f"{type_name(to)}({through}({x}))"
    if to == np.uint64:
        result = f"where({x} < 0, {result}, u64({x}))"
    top = 2 * limit if to == np.uint64 else limit
    beyond = {f"{x} >= {top!r}": np.inf, f"{x} < {-limit!r}": -np.inf, f"{x} != {x}": np.nan}
    for condition, sample in beyond.items():
        value = np.array(sample).astype(to).astype(np.int64)
        number = f"{value + 1} - 1" if value < 0 else value  # the lowest i64 has no literal
        result = f"where({condition}, {type_name(to)}(i64({number})), {result})"
    return result


def cast(x: str, source: DType, to: DType) -> str:
    if source == to:
        return x
    if to.kind == "b":
        return f"({x} != 0)"
    if is_whole(to) and not is_whole(source):
        return _truncate(f"f64({x})" if source in (np.float64, np.complex128) else f"f32({x})", to)
    if is_narrow_float(to):
        return f"bitcast(encode(f32({x}), {type_name(to)}, saturate=false), {type_name(to)})"
    return f"{type_name(to)}({x})"
