"""From whatever holds a model to a `Model`."""

import os
import sys
import zipfile
from pathlib import Path
from typing import Any, Protocol, Unpack, cast

from fusec._keywords import Keywords
from fusec._library import ArgumentError
from fusec._model import Model
from fusec._options import FilePath, settled
from fusec._origin import Origin, origin_of
from fusec._torch import load_program


class Message(Protocol):
    """Such as an onnx.ModelProto."""

    def SerializeToString(self) -> bytes: ...


class Program(Protocol):
    """An ExportedProgram or a module of PyTorch's."""

    def named_parameters(self) -> Any: ...


Source = FilePath | bytes | bytearray | memoryview | Message


def _is_saved_program(path: Path) -> bool:
    """The library explains any other file of that name, such as a checkpoint."""
    if path.suffix.lower() != ".pt2":
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith("/archive_format") for name in archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False


def load(
    source: Source | Program,
    example: Any = None,
    *,
    dynamic_shapes: Any = None,
    **options: Unpack[Keywords],
) -> Model:
    """Load a model from a path, from bytes, or from a message such as an onnx.ModelProto.

    It also takes PyTorch's ExportedProgram, or a module with an `example` of its arguments and
    perhaps `dynamic_shapes`, as for torch.export.export.
    The options are the flags of the command line: `dims={"seq": (1, 512)}`, `threads=2`.
    """
    torch = sys.modules.get("torch")  # without it, nothing is a program
    is_module = torch and isinstance(source, torch.nn.Module)
    if example is not None and not is_module:
        raise ArgumentError("only a PyTorch module takes example inputs; options are keywords")
    if dynamic_shapes is not None and not is_module:
        raise ArgumentError("only a PyTorch module takes dynamic_shapes; other models take dims")
    if is_module or (torch and isinstance(source, torch.export.ExportedProgram)):
        return load_program(source, settled(options), example, dynamic_shapes)
    if isinstance(source, str | os.PathLike):
        if "\0" in str(source):
            raise ArgumentError("a path cannot hold a null character")
        if _is_saved_program(Path(source)):
            return load_program(Path(source), settled(options))
        return Model(Origin(Path(source), settled(options)))
    if isinstance(source, bytes | bytearray | memoryview):
        return Model(origin_of(bytes(source), settled(options), {}))
    if not hasattr(source, "SerializeToString"):
        raise ArgumentError(f"expected a path, bytes or a ModelProto, not {type(source).__name__}")
    return Model(origin_of(cast(Message, source).SerializeToString(), settled(options), {}))
