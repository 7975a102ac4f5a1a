"""The options of a model as keywords. The library's table names them, and the form of each."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from fusec import _native
from fusec._library import ArgumentError, Array, model_input

FilePath = str | os.PathLike[str]
Options = dict[str, Any]


class Option(NamedTuple):
    flag: str
    form: str


TABLE = {
    keyword or flag.replace("-", "_"): Option(flag, form)
    for flag, keyword, form in _native.options()
}
_SEPARATORS = {"ranges": "..", "shapes": "x", "pairs": ","}  # within each value of a dict


def _copied(keyword: str, value: Any) -> Any:
    form = TABLE[keyword].form
    if form in ("words", "files"):
        is_several = isinstance(value, Iterable) and not isinstance(value, str)
        return list(value) if is_several else [value]
    if form != "arrays" and form not in _SEPARATORS:
        return value
    if not isinstance(value, Mapping):
        raise ArgumentError(f"the option '{keyword}' takes a dict, not {value!r}")
    if form == "arrays":
        return {name: model_input(array, name).copy() for name, array in value.items()}
    return dict(value)


def settled(options: Mapping[str, Any]) -> Options:
    """Check the keywords, and copy whatever the caller might change later."""
    if unknown := sorted(options.keys() - TABLE.keys()):
        known = ", ".join(sorted(TABLE))
        raise ArgumentError(f"there is no option '{unknown[0]}'; the options are {known}")
    return {name: _copied(name, value) for name, value in options.items() if value is not None}


def paths_in(options: Options, *forms: str) -> Iterator[FilePath]:
    """The paths in the options of these forms: "file", "files" or both."""
    for keyword, value in options.items():
        if (form := TABLE[keyword].form) in forms:
            yield from filter(None, value if form == "files" else [value])


def with_paths_moved(options: Options, move: Callable[[FilePath], FilePath]) -> Options:
    moved = options.copy()
    for keyword, value in options.items():
        if TABLE[keyword].form == "file":
            moved[keyword] = move(value)
        elif TABLE[keyword].form == "files":
            moved[keyword] = [move(path) for path in value]
    return moved


def _text(value: object, separator: str) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple | list):
        return separator.join(map(str, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _texts(form: str, value: Any) -> list[str]:
    """What follows the flag, each time that the command line would give it."""
    if form in _SEPARATORS:
        return [f"{name}={_text(sizes, _SEPARATORS[form])}" for name, sizes in value.items()]
    if form == "files":
        return [os.fspath(path) for path in value]
    is_usual_folder = form == "folder" and value is True
    return [] if is_usual_folder else [_text(value, ",")]


def apply(options: Options, handle: _native.Native) -> None:
    arrays: dict[str, Array] = {}
    for keyword, value in options.items():
        flag, form = TABLE[keyword]
        if form == "arrays":
            arrays |= value
            continue
        for text in _texts(form, value):
            handle.set(flag, os.fsencode(text))
    for name, array in arrays.items():  # last, since a shape for the input would replace it
        handle.bind(name, array)
