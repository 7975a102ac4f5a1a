"""Times contenders in interleaved rounds, so that a busy machine slows them alike."""

import ctypes
import functools
import math
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bench.generated import build_c

LONGEST_TURN = 0.02  # seconds, unless one call takes more
USUAL_ROUNDS, FEWEST_ROUNDS = 9, 3
# Long enough for a thread pool to stop spinning and leave the cores to the next contender.
SETTLE_SECONDS = 0.1

LOOP = """
void repeat(int count, void (*function)({types}), void **arguments) {{
    while (count--)
        function({arguments});
}}
"""

Repeat = Callable[[int], None]  # makes so many calls


@functools.cache
def loop_of(arity: int) -> Any:
    arguments = ", ".join(f"arguments[{index}]" for index in range(arity))
    source = LOOP.format(types=", ".join(["void *"] * arity), arguments=arguments)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "loop.c").write_text(source)
        build_c("cc", Path(scratch, "loop.so"), "-shared", "-fPIC")
        return ctypes.CDLL(f"{scratch}/loop.so").repeat


def repeat_in_c(count: int, function: Any, arguments: Sequence[Any]) -> None:
    pointers = (ctypes.cast(argument, ctypes.c_void_p) for argument in arguments)
    loop_of(len(arguments))(count, function, (ctypes.c_void_p * len(arguments))(*pointers))


def repeated(call: Callable[[], Any]) -> Repeat:
    def repeat(count: int) -> None:
        for _ in range(count):
            call()

    return repeat


def seconds_per_call(repeat: Repeat, count: int) -> float:
    start = time.perf_counter()
    repeat(count)
    return (time.perf_counter() - start) / count


def calls_per_turn(repeat: Repeat, turn: float) -> int:
    count = 1
    for _ in range(3):  # The first estimates include cold caches and the call from Python.
        count = math.ceil(turn / seconds_per_call(repeat, count))
        if count == 1:
            break
    return count


def time_rounds(repeats: Sequence[Repeat], seconds: float, threads: int = 1) -> list[list[float]]:
    """Return, for each contender, its seconds per call in each round."""
    turn = min(LONGEST_TURN, seconds / (USUAL_ROUNDS * len(repeats)))
    for repeat in repeats:
        repeat(1)
    counts = [calls_per_turn(repeat, turn) for repeat in repeats]
    times: list[list[float]] = [[] for _ in repeats]
    end = time.perf_counter() + seconds
    while len(times[0]) < FEWEST_ROUNDS or time.perf_counter() < end:
        for repeat, count, samples in zip(repeats, counts, times, strict=True):
            if threads > 1:
                time.sleep(SETTLE_SECONDS)
            repeat(1)  # It refills the caches.
            samples.append(seconds_per_call(repeat, count))
    return times
