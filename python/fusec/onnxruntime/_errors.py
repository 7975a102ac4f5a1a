"""ONNX Runtime's exceptions. A session's error is one of these and one of fusec's at once."""

from typing import Any

from fusec._library import ArgumentError, Error

__all__ = [
    "DeviceReset",
    "EPFail",
    "EngineError",
    "Fail",
    "InvalidArgument",
    "InvalidGraph",
    "InvalidProtobuf",
    "ModelLoadCanceled",
    "ModelLoaded",
    "ModelRequiresCompilation",
    "NoModel",
    "NoSuchFile",
    "NotFound",
    "NotImplemented",
    "RuntimeException",
]


class Fail(Exception): ...


class InvalidArgument(Exception): ...


class InvalidGraph(Exception): ...


class InvalidProtobuf(Exception): ...


class NoSuchFile(Exception): ...


class NotImplemented(Exception): ...


class RuntimeException(Exception): ...


# Applications name these in their handlers, but nothing here raises them.
class DeviceReset(Exception): ...


class EPFail(Exception): ...


class EngineError(Exception): ...


class ModelLoadCanceled(Exception): ...


class ModelLoaded(Exception): ...


class ModelRequiresCompilation(Exception): ...


class NoModel(Exception): ...


class NotFound(Exception): ...


Kinds = tuple[type[Exception], ...]

# ONNX Runtime picks one of each group by the op or the step that failed, so an error here is all.
UNREADABLE: Kinds = (InvalidProtobuf, InvalidGraph, Fail)
UNSUPPORTED: Kinds = (NotImplemented, InvalidGraph, Fail)
_STOPPED: Kinds = (Fail, InvalidArgument, RuntimeException)

_joint_classes: dict[Kinds, type[Exception]] = {}


def _reduce(error: Exception) -> tuple[Any, ...]:
    return joint_error, (type(error).__bases__, str(error))


def joint_error(kinds: Kinds, message: str) -> Exception:
    if kinds not in _joint_classes:
        members = {"__module__": __name__, "__reduce__": _reduce}
        _joint_classes[kinds] = type(kinds[0].__name__, kinds, members)
    return _joint_classes[kinds](message)


def also(kinds: Kinds, error: Error) -> Exception:
    """Return the same error, which handlers of those kinds catch too."""
    return joint_error((*kinds, type(error)), str(error))


def as_run_error(error: Error) -> Exception:
    return also((InvalidArgument,) if isinstance(error, ArgumentError) else _STOPPED, error)
