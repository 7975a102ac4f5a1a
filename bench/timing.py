"""Times contenders in interleaved rounds, from a loop in C."""

import ctypes
import math
import time
from collections.abc import Sequence
from pathlib import Path

from bench.contenders import Contender
from bench.generated import build_c

TURN_SECONDS = 0.02
MIN_ROUNDS = 7
# Long enough for a thread pool to stop spinning and leave the cores to the next contender.
SETTLE_SECONDS = 0.1

LOOP = """
void repeat(int count, void (*function)({types}), void **arguments) {{
    while (count--)
        function({arguments});
}}
"""


def show_time(seconds: float) -> str:
    return f"{seconds * 1e3:.2f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.2f} us"


class Stopwatch:
    def __init__(self, contender: Contender, scratch: Path) -> None:
        arity = len(contender.arguments)
        directory = scratch / f"loop_{contender.name}"
        directory.mkdir()
        arguments = ", ".join(f"arguments[{index}]" for index in range(arity))
        source = LOOP.format(types=", ".join(["void *"] * arity), arguments=arguments)
        (directory / "loop.c").write_text(source)
        build_c("cc", directory / "loop.so", "-shared", "-fPIC")
        self.repeat = ctypes.CDLL(str(directory / "loop.so")).repeat
        self.function = contender.function
        pointers = [ctypes.cast(argument, ctypes.c_void_p) for argument in contender.arguments]
        self.arguments = (ctypes.c_void_p * arity)(*pointers)
        self.calls = 1
        for _ in range(3):  # The first estimates include cold caches and the call from Python.
            self.calls = math.ceil(TURN_SECONDS / self.take_turn())

    def take_turn(self) -> float:
        """Return the seconds per call, after one call that refills the caches."""
        self.repeat(1, self.function, self.arguments)
        start = time.perf_counter()
        self.repeat(self.calls, self.function, self.arguments)
        return (time.perf_counter() - start) / self.calls


def time_rounds(
    contenders: Sequence[Contender], seconds: float, threads: int, scratch: Path
) -> list[list[float]]:
    """Return, for each contender, its seconds per call in each round."""
    stopwatches = [Stopwatch(contender, scratch) for contender in contenders]
    times: list[list[float]] = [[] for _ in contenders]
    end = time.perf_counter() + seconds
    while len(times[0]) < MIN_ROUNDS or time.perf_counter() < end:
        for stopwatch, samples in zip(stopwatches, times, strict=True):
            if threads > 1:
                time.sleep(SETTLE_SECONDS)
            samples.append(stopwatch.take_turn())
    return times
