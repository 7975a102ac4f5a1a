"""Written by docs/generate_keywords.py; do not edit."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from fusec._options import FilePath


class Keywords(TypedDict, total=False):
    """The options of a model. None leaves one as it is."""

    weights: str | int | None
    main: bool | None
    max_workspace: str | int | None
    engine: str | int | None
    target: str | int | None
    threads: str | int | None
    dims: Mapping[str, int | Sequence[int] | str] | None
    shapes: Mapping[str, int | Sequence[int] | str] | None
    bind: Mapping[str, object] | None
    outputs: str | Iterable[str] | None
    state: Mapping[str, str] | None
    format: str | int | None
    init: FilePath | None
    schemas: FilePath | Iterable[FilePath] | None
    exact: bool | None
    disable: str | Iterable[str] | None
    seed: str | int | None
    cache: FilePath | bool | None
    cache_size: str | int | None
