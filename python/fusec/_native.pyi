from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Shape = tuple[int | str | None, ...]
_Labels = tuple[int | str, ...]

version: str

class Native:
    def __init__(
        self,
        ndarray: type,
        empty: Callable[..., object],
        dtypes: tuple[np.dtype[Any] | None, ...],
        types: dict[np.dtype[Any], int],
        errors: tuple[type[Exception] | None, ...],
        /,
    ) -> None: ...
    def set(self, option: str, value: bytes, /) -> None: ...
    def bind(self, name: str, array: NDArray[Any], /) -> None: ...
    def load(self, source: bytes, is_path: bool, /) -> None: ...
    def file(self, index: int, /) -> str | None: ...
    def port(
        self, is_input: bool, index: int, /
    ) -> tuple[str, np.dtype[Any] | None, _Shape | None, bool, bool, _Labels | None] | None: ...
    def run(
        self, arrays: tuple[object, ...], last_names: tuple[str, ...], /
    ) -> dict[str, NDArray[Any]] | None: ...
    def emit_c(self, path: bytes, /) -> str: ...
    def dump(self, stage: str, format: str, path: bytes = ..., /) -> str: ...
    def describe_op(self, op: str | None, /) -> str: ...
