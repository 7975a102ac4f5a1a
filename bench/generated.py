"""Compiles a model to C and builds that C, measuring both steps."""

import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.folders import Array, ModelFolder


class StepError(Exception):
    """A command failed, or a contender could not run the model correctly."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s {self.peak_bytes / 1e6:4.0f} MB"


def measure(command: Sequence[str | Path]) -> Cost:
    # GNU time, because a child of this process would start with this process's peak memory.
    timed = ["time", "--format=\n%e %M", *command]
    result = subprocess.run(timed, capture_output=True, text=True, check=False)
    errors, _, figures = result.stderr.rstrip().rpartition("\n")
    if result.returncode:
        raise StepError(f"{' '.join(map(str, command))}\n{errors or figures}")
    seconds, kibibytes = figures.split()
    return Cost(float(seconds), int(kibibytes) * 1024)


def generate_c(fusec: Path, folder: ModelFolder, directory: Path, *flags: str) -> Cost:
    """Write model.c and model.h, and whatever goes with them, into an empty directory."""
    output = directory / "model"
    return measure([fusec, "compile", folder.model, "-o", output, *folder.dim_flags(), *flags])


def build_c(cc: str, output: Path, *flags: str) -> Cost:
    """Build `output` from the C files beside it."""
    return measure([cc, "-O2", *flags, *sorted(output.parent.glob("*.c")), "-lm", "-o", output])


def dim_members(directory: Path) -> list[str]:
    """The members of the header's structure of run-time dimensions."""
    return re.findall(r"^ +int64_t (\w+);", (directory / "model.h").read_text(), re.M)


def with_seed(directory: Path, inputs: Iterable[Array]) -> list[Array]:
    """The inputs of the generated function, which end in a seed if the model has random ops."""
    takes_seed = "*random_seed" in (directory / "model.h").read_text()
    return [*inputs, np.zeros((), np.uint64)] if takes_seed else list(inputs)


def workspace_bytes(directory: Path) -> int:
    header = (directory / "model.h").read_text()
    return int(re.findall(r"#define MODEL_WORKSPACE_BYTES (\d+)", header)[0])
