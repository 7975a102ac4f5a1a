"""Times single ops of fusec's generated C beside TensorFlow or PyTorch, on one thread.

Each op runs on about a million elements, or table rows, and on a tenth of that. Outputs are checked
against the peer's. All four take turns, and a time is the least seen. A peer's time leaves out its
time on a thousand elements, which is mostly Python's. Above 1, the ratio says that fusec is faster.
Growth is the factor from the small size to the large one: of the work, and of each side's time.
"""

import argparse
import math
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bench.contenders import GeneratedC
from bench.folders import TOLERANCE, Array, ModelFolder
from bench.generated import StepError
from bench.op_workloads import WORKLOADS, Workload
from bench.timing import MIN_ROUNDS, show_time

TINY, SMALL, LARGE = 1000, 100_000, 1_000_000
CALLS_PER_TURN = 5  # the first ones refill the caches


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench --ops",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"the start of any of: {', '.join(WORKLOADS)}")
    add("--cc", default="gcc", help="the C compiler (default: gcc)")
    add("--target", default="native", help="fusec's target (default: native)")
    add("--seconds", type=float, default=1, help="time spent on each op (default: 1)")
    add("--fusec", type=Path, default=Path("build/fusec"), help="default: build/fusec")
    options = parser.parse_args(arguments)
    for start in options.names:
        if not any(name.startswith(start) for name in WORKLOADS):
            parser.error(f"no op starts with {start}; the choices are {', '.join(WORKLOADS)}")
    return options


def declaration(name: str, array: Array) -> str:
    element = "bool" if array.dtype == bool else f"{array.dtype.kind}{8 * array.itemsize}"
    return f"{element}{list(array.shape)} {name}"


def expected_outputs(workload: Workload) -> list[Array]:
    if not workload.peer:
        return workload.outputs
    results = workload.peer()
    return [np.asarray(result) for result in (results if isinstance(results, tuple) else [results])]


def compile_checked(workload: Workload, options: argparse.Namespace, scratch: Path) -> GeneratedC:
    outputs = {f"result{i}": output for i, output in enumerate(expected_outputs(workload))}
    inputs = ", ".join(declaration(*item) for item in workload.inputs.items())
    results = ", ".join(outputs)
    scratch.mkdir()
    model = scratch / "model.fuse"
    model.write_text(
        f"fusec 1\ngraph op({inputs}) -> ({results}):\n  {results} = {workload.call}\n"
    )
    folder = ModelFolder(model, workload.inputs, outputs, {}, {})
    ours = GeneratedC(folder, 1, options.fusec, options.cc, options.target, scratch)
    actual = ours.run()
    if workload.peer and not (error := folder.error_of(actual)) <= TOLERANCE:
        raise StepError(f"the outputs are off by {error:.1e} of the largest")
    return ours


def least_times(calls: list[Callable[[], Any]], seconds: float) -> list[float]:
    least, rounds, end = [math.inf] * len(calls), 0, time.perf_counter() + seconds
    while rounds < MIN_ROUNDS or time.perf_counter() < end:
        rounds += 1
        for number, call in enumerate(calls):
            for _ in range(CALLS_PER_TURN):
                start = time.process_time()
                call()
                least[number] = min(least[number], time.process_time() - start)
    return least


def benchmark(name: str, options: argparse.Namespace, scratch: Path) -> list[str]:
    workloads = [WORKLOADS[name](size) for size in (TINY, SMALL, LARGE)]
    small, large = workloads[1:]
    programs = [
        compile_checked(workload, options, scratch / str(number))
        for number, workload in enumerate([small, large])
    ]
    calls: list[Callable[[], Any]] = [program.run for program in programs]
    calls += [workload.peer for workload in workloads if workload.peer]
    our_small, ours, *peer = least_times(calls, options.seconds)
    growths = [f"{large.job / small.job:.1f}", f"{ours / our_small:.1f}"]
    if not peer:
        return [show_time(ours), "", "", "", *growths]
    peer_small, theirs = (seconds - peer[0] for seconds in peer[1:])
    ratio, growth = f"{theirs / ours:.2f}", f"{theirs / peer_small:.1f}"
    return [show_time(ours), large.peer_name, show_time(theirs), ratio, *growths, growth]


def print_row(name: str, cells: list[str]) -> None:
    print(name.ljust(25), *(cell.rjust(12) for cell in cells), flush=True)


def main(arguments: list[str]) -> int:
    options = parse_arguments(arguments)
    growths = ["job growth", "fusec growth", "peer growth"]
    print_row("op", ["fusec", "peer", "its time", "ratio", *growths])
    status = 0
    for name in WORKLOADS:
        if name.startswith(tuple(options.names or [""])):
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    print_row(name, benchmark(name, options, Path(scratch)))
            except StepError as error:
                print(f"{name}: {error}", file=sys.stderr)
                status = 1
    return status
