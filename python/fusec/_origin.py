"""Where a model came from: enough to load it again, here or on another machine."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fusec._library import ModelError
from fusec._options import FilePath, Options

PICKLE_VERSION = 1


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def absolute(path: FilePath) -> Path:
    """Links stay as they are, since a model's other files are found beside the link."""
    return Path(path).absolute()


class Folder:
    """Holds the files of an unpickled model, until nothing refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="fusec-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@dataclass(frozen=True)
class Origin:
    source: Path | bytes
    options: Options
    stamps: dict[Path, tuple[int, int] | None] = field(default_factory=dict)
    folder: Folder | None = None

    def moved(self, move: Callable[[FilePath], Path]) -> "Origin":
        options = self.options.copy()
        if "init" in options:
            options["init"] = move(options["init"])
        if "schemas" in options:
            options["schemas"] = [move(path) for path in options["schemas"]]
        source = move(self.source) if isinstance(self.source, Path) else self.source
        return replace(self, source=source, options=options)

    def stamped(self, files: Iterable[FilePath]) -> "Origin":
        paths = map(absolute, [*files, *self.options.get("schemas", [])])
        return replace(self.moved(absolute), stamps={path: _stamp(path) for path in paths})

    def require_unchanged(self) -> None:
        for path, stamp in self.stamps.items():
            if stamp is None or _stamp(path) != stamp:
                raise ModelError(f"{path} is missing, or has changed since the model was loaded")

    def __reduce__(self) -> tuple[Any, ...]:
        self.require_unchanged()
        paths = [os.path.normpath(path) for path in self.stamps]
        root = Path(os.path.commonpath(paths) if paths else "/").parent

        def relative(path: FilePath) -> Path:
            return Path(os.path.relpath(path, root))

        files = {relative(path): path.read_bytes() for path in self.stamps}
        moved = self.moved(relative)
        return unpack, (PICKLE_VERSION, moved.source, moved.options, files)


def unpack(
    version: int, source: Path | bytes, options: Options, files: dict[Path, bytes]
) -> Origin:
    if version > PICKLE_VERSION:
        raise ModelError("this model was pickled by a later version of fusec")
    if not files:
        return Origin(source, options)
    folder = Folder()
    for path, contents in files.items():
        (folder.path / path).parent.mkdir(parents=True, exist_ok=True)
        (folder.path / path).write_bytes(contents)
    return Origin(source, options, folder=folder).moved(folder.path.joinpath)
