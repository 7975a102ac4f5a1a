"""Every op of the schemas as a function, such as `fusec.ops.mil.floor_div`, with its page as doc.

Within `@fusec.jit` a call joins the graph; elsewhere it is compiled and run alone.
"""

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fusec._jit import jit
from fusec._library import ArgumentError, new_handle
from fusec._options import FilePath
from fusec._trace import active

__all__ = ["Namespace", "load"]


def _count_results(page: str) -> int | None:
    """How many results the newest signature always gives, unless that is the caller's choice."""
    signatures = re.findall(r"^## (.*)\n\n```\n[^`]*->([^`]*)```", page, re.MULTILINE)
    results = min(signatures, key=lambda entry: "up to" in entry[0])[1]
    return (
        None
        if "..." in results
        else max(1, sum("?" not in result for result in results.split(",")))
    )


def _make_op(name: str, page: str, schemas: tuple[Path, ...]) -> Callable[..., Any]:
    usual_count = _count_results(page)

    def record(*arguments: Any, results: int | None = usual_count, **attributes: Any) -> Any:
        if not results:
            raise ArgumentError(f"say how many results {name} gives, as in results=2")
        trace = active.get()
        assert trace
        return trace.call(name, schemas, arguments, attributes, results)

    jitted = jit(record)

    def op(*arguments: Any, **attributes: Any) -> Any:
        return jitted(*arguments, **attributes)

    op.__name__, op.__qualname__, op.__doc__ = name.rpartition(".")[2], name, page
    return op


class Namespace:
    """The dialects, or the ops, whose names start alike."""

    def __init__(self, prefix: str, schemas: tuple[Path, ...], names: list[str]) -> None:
        self._prefix, self._schemas = prefix, schemas
        self._names = [name for name in names if name.startswith(prefix)]

    def __dir__(self) -> list[str]:
        return sorted({name.removeprefix(self._prefix).partition(".")[0] for name in self._names})

    def __getattr__(self, word: str) -> Any:
        if word.startswith("_") or word not in dir(self):
            place = self.__dict__.get("_prefix", "")
            raise AttributeError(f"there is no op or dialect {place}{word}", name=word, obj=self)
        name = self._prefix + word
        if name in self._names:
            member: Any = _make_op(name, _describe(name, self._schemas), self._schemas)
        else:
            member = Namespace(f"{name}.", self._schemas, self._names)
        setattr(self, word, member)
        return member

    def __repr__(self) -> str:
        return f"<fusec.ops {self._prefix}*: {len(self._names)} ops>"


def _describe(op: str | None, schemas: tuple[Path, ...]) -> str:
    handle = new_handle()
    for path in schemas:
        handle.set("schema", os.fsencode(path))
    return handle.describe_op(op)


def load(*schemas: FilePath) -> Namespace:
    """Return all dialects, with those of these schema files: `load("acme.yaml").acme`."""
    paths = tuple(Path(path).absolute() for path in schemas)
    return Namespace("", paths, _describe(None, paths).splitlines())


_built_in = functools.cache(load)


def __getattr__(dialect: str) -> Any:
    if dialect.startswith("_"):
        raise AttributeError(dialect)
    return getattr(_built_in(), dialect)


def __dir__() -> list[str]:
    return [*__all__, *dir(_built_in())]
