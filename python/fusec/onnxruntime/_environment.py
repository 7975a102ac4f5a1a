"""ONNX Runtime's functions of the whole process. Most set up what fusec does not have."""

import os

from fusec._native import version

__all__ = [
    "create_and_register_allocator",
    "cuda_version",
    "disable_telemetry_events",
    "enable_telemetry_events",
    "get_all_providers",
    "get_available_providers",
    "get_build_info",
    "get_device",
    "get_ep_devices",
    "get_version_string",
    "has_collective_ops",
    "package_name",
    "preload_dlls",
    "set_default_logger_severity",
    "set_default_logger_verbosity",
    "set_global_thread_pool_sizes",
    "set_seed",
]

INTERFACE_VERSION = "1.32.0"  # the release whose interface this is; applications test for it
cuda_version = ""
package_name = "fusec"

# What the setters below leave for the sessions that are opened after them.
seed: int | None = None
global_threads = 0


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def get_available_providers() -> list[str]:
    return ["CPUExecutionProvider"]


def get_device() -> str:
    return "CPU"


def get_ep_devices() -> list[object]:
    return []


def get_version_string() -> str:
    return INTERFACE_VERSION


def get_build_info() -> str:
    return f"fusec {version}, with the interface of ONNX Runtime {INTERFACE_VERSION}"


def has_collective_ops() -> bool:
    return False


def set_seed(value: int, /) -> None:
    global seed
    seed = value % 2**64


def set_global_thread_pool_sizes(
    intra_op_num_threads: int = 0, inter_op_num_threads: int = 0
) -> None:
    global global_threads
    global_threads = intra_op_num_threads


def no_effect(*arguments: object, **keywords: object) -> None:
    """Accepted, but it has no meaning in fusec."""


get_all_providers = get_available_providers
create_and_register_allocator = preload_dlls = no_effect
disable_telemetry_events = enable_telemetry_events = no_effect
set_default_logger_severity = set_default_logger_verbosity = no_effect
