"""Where a model came from: enough to load it again, here or on another machine."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from fusec._interrupts import interruptibly
from fusec._library import ModelError
from fusec._native import Native
from fusec._options import FilePath, Options, apply, paths_in, with_paths_moved

PICKLE_VERSION = 1
IN_MEMORY = Path("<model>")  # the path of a model that was given as bytes

Contents = Callable[[], bytes]


def held(contents: bytes) -> Contents:
    return lambda: contents


def absolute(path: FilePath) -> Path:
    """Links stay as they are, since a model's other files are found beside the link."""
    return Path(path).absolute()


@dataclass(frozen=True)
class Origin:
    source: Path
    options: Options
    files: dict[Path, Contents] = field(default_factory=dict)  # in place of those on the disk

    def load_into(self, handle: Native) -> "Origin":
        """Return an origin whose files are those that were loaded, in the handle's own copies."""
        schemas = {}
        for path in map(Path, paths_in(self.options, "files")):
            with suppress(OSError, ValueError):  # the library says what is wrong
                if path in self.files or path.is_file():
                    schemas[path] = self.files.get(path) or held(path.read_bytes())
        for path, contents in (self.files | schemas).items():
            handle.add_file(os.fsencode(path), contents())
        apply(self.options, handle)
        interruptibly(lambda flag: handle.load(flag, os.fsencode(self.source)))
        paths = enumerate(takewhile(bool, map(handle.file, count())))
        files = {Path(str(path)): partial(handle.copy_file, index) for index, path in paths}
        return replace(self, files=schemas | files)._moved(absolute)

    def with_options(self, options: Options) -> "Origin":
        """The files that these options name are read anew."""
        stale = set(map(absolute, paths_in(options, "file", "files")))
        files = {path: contents for path, contents in self.files.items() if path not in stale}
        return Origin(self.source, self.options | options, files)

    def _moved(self, move: Callable[[FilePath], Path]) -> "Origin":
        def moved(path: Path) -> Path:
            return path if path == IN_MEMORY else move(path)

        files = {moved(path): contents for path, contents in self.files.items()}
        return Origin(moved(self.source), with_paths_moved(self.options, move), files)

    def __reduce__(self) -> tuple[Any, ...]:
        paths = [os.path.normpath(path) for path in self.files if path != IN_MEMORY]
        root = Path(os.path.commonpath(paths) if paths else "/").parent
        moved = self._moved(lambda path: Path(os.path.relpath(path, root)))
        files = {path: contents() for path, contents in moved.files.items()}
        source = files.pop(IN_MEMORY, moved.source)
        return unpack, (PICKLE_VERSION, source, moved.options, files)


def origin_of(source: Path | bytes, options: Options, files: dict[Path, bytes]) -> Origin:
    if isinstance(source, bytes):
        return origin_of(IN_MEMORY, options, files | {IN_MEMORY: source})
    return Origin(source, options, {path: held(contents) for path, contents in files.items()})


def unpack(
    version: int, source: Path | bytes, options: Options, files: dict[Path, bytes]
) -> Origin:
    if version > PICKLE_VERSION:
        raise ModelError("this model was pickled by a later version of fusec")
    return origin_of(source, options, files)
