"""Times the wait for each model of the zoo, and then its runs, beside ONNX Runtime's.

fusec's wait is the time to open a session, plus all that the first run of each shape takes beyond
a later run. ONNX Runtime's is the time to open a session. Each is measured once, in a new process,
after the imports and with the file in memory. A run's time is the median for each shape, summed
over the shapes. A wait's ratio is fusec's time over ONNX Runtime's, so lower is better; a run's is
ONNX Runtime's over fusec's, so above 1 fusec is faster.
"""

import argparse
import importlib
import multiprocessing
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.folders import Tensors
from bench.generated import StepError
from bench.timing import show_time
from bench.zoo.catalogue import ZOO

FEWEST_RUNS = 3
HEADINGS = ["ORT opens", "cache off", "ratio", "from cache", "ratio"]
HEADINGS += ["ORT runs", "fusec runs", "ratio"]


@dataclass(frozen=True)
class Times:
    opening: float
    first_runs: float
    later_runs: float

    @property
    def wait(self) -> float:
        return self.opening + max(self.first_runs - self.later_runs, 0)


def time_run(session: Any, inputs: Tensors) -> tuple[float, list[Any]]:
    start = time.perf_counter()
    results = session.run(None, inputs)
    return time.perf_counter() - start, results


def median_run(session: Any, inputs: Tensors, seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < FEWEST_RUNS or time.perf_counter() < end:
        times.append(time_run(session, inputs)[0])
    return statistics.median(times)


def measure(package: str, name: str, options: argparse.Namespace, **keywords: Any) -> Times:
    sys.path.insert(0, str(options.fusec.parent / "python"))
    runtime, model = importlib.import_module(package), ZOO[name]
    path, data_sets = model.file(), model.data_sets()
    path.read_bytes()
    settings = runtime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = options.threads, 3
    try:
        start = time.perf_counter()
        session = runtime.InferenceSession(path, settings, **keywords)
        opening = time.perf_counter() - start
        firsts = [time_run(session, data.inputs) for data in data_sets]
    except Exception as error:
        raise StepError(f"{package}: {error}") from None
    for (_, results), data in zip(firsts, data_sets, strict=True):
        if faults := model.faults(results, data.outputs):
            raise StepError(f"{package}: {'; '.join(faults)}")
    share = options.seconds / len(data_sets)
    later_runs = sum(median_run(session, data.inputs, share) for data in data_sets)
    return Times(opening, sum(seconds for seconds, _ in firsts), later_runs)


def measure_afresh(package: str, name: str, options: argparse.Namespace, **keywords: Any) -> Times:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, package, name, options, **keywords).result()


def compare(name: str, options: argparse.Namespace) -> tuple[Times, Times, Times]:
    """ONNX Runtime's times, and fusec's with the cache off and from the cache."""
    ZOO[name].file()
    theirs = measure_afresh("onnxruntime", name, options)
    uncached = measure_afresh("fusec", name, options, cache=False)
    with tempfile.TemporaryDirectory() as cache:
        measure_afresh("fusec", name, options, cache=cache)
        return theirs, uncached, measure_afresh("fusec", name, options, cache=cache)


def wait_cells(theirs: float, *ours: float) -> list[str]:
    pairs = [(f"{wait:.3f} s", f"{wait / theirs:.2f}") for wait in ours]
    return [f"{theirs:.3f} s", *(cell for pair in pairs for cell in pair)]


def print_row(name: str, cells: list[str]) -> None:
    print(f"{name:22}", *(f"{cell:>11}" for cell in cells), flush=True)


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench --zoo", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"by default all of: {', '.join(ZOO)}")
    add("--threads", type=int, default=1, metavar="N", help="0 is each one's default (default: 1)")
    add("--seconds", type=float, default=0.5, help="for a session's later runs (default: 0.5)")
    add("--fusec", type=Path, default=Path("build/fusec"), help="default: build/fusec")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in ZOO]:
        parser.error(f"{unknown[0]} is not one of: {', '.join(ZOO)}")
    return options


def main(arguments: list[str]) -> int:
    options = parse_arguments(arguments)
    names, waits, speeds = options.names or list(ZOO), [], []
    print_row("model", HEADINGS)
    for name in names:
        try:
            theirs, uncached, cached = compare(name, options)
        except (StepError, BrokenProcessPool) as error:
            print(f"{name}: {error}", file=sys.stderr)
            continue
        waits.append((theirs.opening, uncached.wait, cached.wait))
        speeds.append(theirs.later_runs / uncached.later_runs)
        runs = [show_time(theirs.later_runs), show_time(uncached.later_runs), f"{speeds[-1]:.2f}"]
        print_row(name, wait_cells(*waits[-1]) + runs)
    if waits:
        sums = [sum(column) for column in zip(*waits, strict=True)]
        mean = ["", "geo. mean", f"{statistics.geometric_mean(speeds):.2f}"]
        print_row(f"sum of {len(waits)} of {len(names)}", wait_cells(*sums) + mean)
    return int(len(waits) < len(names))
