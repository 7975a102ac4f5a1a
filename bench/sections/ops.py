"""Single ops in generated C beside TensorFlow or PyTorch, on one thread.

Each op runs on about a million elements, or table rows, and on a tenth of that. Outputs are checked
against the peer's. All four take turns, and a time is the least seen. A peer's time leaves out its
time on a thousand elements, which is mostly Python's. Above 1, the ratio says that fusec is faster.
Growth is the factor from the small size to the large one: of the work, and of each side's time.
"""

import math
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
from bench.sections.section import Columns, Options, Row, Section, show_time
from bench.timing import USUAL_ROUNDS

TINY, SMALL, LARGE = 1000, 100_000, 1_000_000
CALLS_PER_TURN = 5  # the first ones refill the caches


def declaration(name: str, array: Array) -> str:
    element = "bool" if array.dtype == bool else f"{array.dtype.kind}{8 * array.itemsize}"
    return f"{element}{list(array.shape)} {name}"


def expected_outputs(workload: Workload) -> list[Array]:
    if not workload.peer:
        return workload.outputs
    results = workload.peer()
    return [np.asarray(result) for result in (results if isinstance(results, tuple) else [results])]


def compile_checked(workload: Workload, options: Options, scratch: Path) -> GeneratedC:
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
    while rounds < USUAL_ROUNDS or time.perf_counter() < end:
        rounds += 1
        for number, call in enumerate(calls):
            for _ in range(CALLS_PER_TURN):
                start = time.process_time()
                call()
                least[number] = min(least[number], time.process_time() - start)
    return least


def measure(name: str, options: Options) -> Row:
    workloads = [WORKLOADS[name](size) for size in (TINY, SMALL, LARGE)]
    small, large = workloads[1:]
    with tempfile.TemporaryDirectory() as scratch:
        programs = [
            compile_checked(workload, options, Path(scratch, str(number)))
            for number, workload in enumerate([small, large])
        ]
    calls: list[Callable[[], Any]] = [program.run for program in programs]
    calls += [workload.peer for workload in workloads if workload.peer]
    our_small, ours, *peer = least_times(calls, options.seconds)
    row: Row = {
        "Time": ours,
        "Job's growth": large.job / small.job,
        "fusec's growth": ours / our_small,
    }
    if peer:
        peer_small, theirs = (seconds - peer[0] for seconds in peer[1:])
        row |= {
            "Peer": large.peer_name,
            "Ratio": theirs / ours,
            "Peer's growth": theirs / peer_small,
        }
    return row


GROWTHS = dict.fromkeys(["Job's growth", "fusec's growth", "Peer's growth"], "{:.1f}".format)
COLUMNS: Columns = {"Time": show_time, "Peer": str, "Ratio": "{:.2f}".format, **GROWTHS}
SECTION = Section("ops", __doc__, list(WORKLOADS), measure, COLUMNS)
