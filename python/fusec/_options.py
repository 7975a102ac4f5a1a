"""The options of a model, as keywords for the command line's flags."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict, cast

from fusec._library import ArgumentError, dense
from fusec._native import Native

FilePath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    engine: Literal["jit", "cc", "eval"]
    target: str
    threads: int
    dims: Mapping[str, int | tuple[int, int]]
    shapes: Mapping[str, Sequence[int] | str]
    bind: Mapping[str, Any]
    outputs: Sequence[str]
    schemas: Sequence[FilePath]
    format: str
    init: FilePath
    exact: bool
    seed: int
    disable: Sequence[str]
    weights: Literal["source", "incbin", "file"]
    max_workspace: int
    main: bool
    cache: FilePath | Literal[False]
    cache_size: int


def settled(options: Options) -> Options:
    """Check the keywords, and copy whatever the caller might change later."""
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        known = ", ".join(Options.__annotations__)
        raise ArgumentError(f"there is no option '{unknown[0]}'; the options are {known}")
    result: Any = {name: value for name, value in options.items() if value is not None}
    for name in result.keys() & {"outputs", "schemas"}:
        is_single = isinstance(result[name], str | os.PathLike)
        result[name] = [result[name]] if is_single else list(result[name])
    for name in result.keys() & {"dims", "shapes", "bind"}:
        if not isinstance(result[name], Mapping):
            raise ArgumentError(f"the option '{name}' takes a dict, not {result[name]!r}")
        result[name] = dict(result[name])
    for name, value in result.get("bind", {}).items():
        result["bind"][name] = dense(value, name).copy()
    return cast(Options, result)


def _text(value: object, separator: str) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple | list):
        return separator.join(map(str, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _flags(option: str, value: Any) -> Iterator[tuple[str, str]]:
    if option in ("dims", "shapes"):
        for name, sizes in value.items():
            yield option[:-1], f"{name}={_text(sizes, '..' if option == 'dims' else 'x')}"
    elif option == "schemas":
        yield from (("schema", os.fspath(path)) for path in value)
    elif option != "bind" and not (option == "cache" and value is True):
        yield "from" if option == "format" else option.replace("_", "-"), _text(value, ",")


def apply(options: Options, handle: Native) -> None:
    for option, value in options.items():
        for flag, text in _flags(option, value):
            handle.set(flag, os.fsencode(text))
    for name, array in options.get("bind", {}).items():
        handle.bind(name, array)
