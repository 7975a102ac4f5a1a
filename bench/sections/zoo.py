"""Real models through InferenceSession, beside ONNX Runtime: their runs, and the wait for them.

Every shape is run and checked first. A time is then that of one run of each shape. A wait is the
time to open a session, plus all that the first run of each shape takes beyond a later run; for ONNX
Runtime, only the former. Each wait is measured once, in a new process, after the imports and with
the file in memory: with an empty disk cache, and then with the one that this left.

With --peers, OpenVINO takes its turns too, on each network that it runs within the tolerance.
"""

import multiprocessing
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from types import ModuleType
from typing import Any, TypeVar

import onnxruntime

from bench.generated import StepError
from bench.peers.openvino import OpenVinoSession
from bench.sections.section import (
    Columns,
    Options,
    Row,
    Section,
    quartiles_of_ratio,
    show_ratio,
    show_time,
)
from bench.timing import FEWEST_ROUNDS, SETTLE_SECONDS
from bench.zoo.catalogue import NETWORKS, ZOO, DataSet, ZooModel

Result = TypeVar("Result")
Run = Callable[[], object]  # of each data set once


class Session:
    """A session that has run each data set once, rightly. `wait` includes those runs."""

    def __init__(
        self,
        runtime: ModuleType,
        model: ZooModel,
        data_sets: list[DataSet],
        threads: int,
        **keywords: Any,
    ) -> None:
        self.data_sets = data_sets
        settings = runtime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = threads, 3
        path = model.file()
        path.read_bytes()
        try:
            start = time.perf_counter()
            self.session = runtime.InferenceSession(path, settings, **keywords)
            self.opening = time.perf_counter() - start
            results = self.run()
            self.wait = time.perf_counter() - start
        except Exception as error:
            raise StepError(f"{runtime.__name__}: {error}") from None
        for result, data in zip(results, data_sets, strict=True):
            if faults := model.faults(result, data.outputs):
                raise StepError(f"{runtime.__name__}: {'; '.join(faults)}")

    def run(self) -> list[Any]:
        return [self.session.run(None, data.inputs) for data in self.data_sets]


def openvino_run(model: ZooModel, data_sets: list[DataSet], threads: int) -> Run | None:
    """None if it fails on this model, or gives other outputs."""
    try:
        session = OpenVinoSession(model.file(), threads)
        faults = [
            fault
            for data in data_sets
            for fault in model.faults(session.run(data.inputs), data.outputs)
        ]
    except RuntimeError as error:
        faults = [str(error).strip().splitlines()[-1]]
    if faults:
        print(f"{model.name}: OpenVINO is left out: {faults[0]}", file=sys.stderr)
        return None
    return lambda: [session.run(data.inputs) for data in data_sets]


def take_turns(runs: Sequence[Run], options: Options) -> list[list[float]]:
    """One run a turn, as an application makes them: none is spent on refilling the caches."""
    times: list[list[float]] = [[] for _ in runs]
    end = time.perf_counter() + options.seconds
    while len(times[0]) < FEWEST_ROUNDS or time.perf_counter() < end:
        for run, samples in zip(runs, times, strict=True):
            if options.threads != 1:
                time.sleep(SETTLE_SECONDS)
            start = time.perf_counter()
            run()
            samples.append(time.perf_counter() - start)
    return times


def our_session(
    model: ZooModel, data_sets: list[DataSet], options: Options, **keywords: Any
) -> Session:
    import fusec

    return Session(fusec, model, data_sets, options.threads, target=options.target, **keywords)


def compare(name: str, options: Options, cache: str) -> Row:
    model, data_sets = ZOO[name], ZOO[name].data_sets()
    ours = our_session(model, data_sets, options, cache=cache)
    theirs = Session(onnxruntime, model, data_sets, options.threads)
    peers: dict[str, Run] = {"ONNX Runtime": theirs.run}
    wants_openvino = options.peers and name in NETWORKS
    if wants_openvino and (run := openvino_run(model, data_sets, options.threads)):
        peers["OpenVINO"] = run
    own, *others = take_turns([ours.run, *peers.values()], options)
    return {
        "Time": statistics.median(own),
        **{peer: quartiles_of_ratio(times, own) for peer, times in zip(peers, others, strict=True)},
        "First wait": max(ours.wait - statistics.median(own), ours.opening),
        "ONNX Runtime's wait": theirs.opening,
    }


def cached_wait(name: str, options: Options, cache: str, run_seconds: float) -> float:
    ours = our_session(ZOO[name], ZOO[name].data_sets(), options, cache=cache)
    return max(ours.wait - run_seconds, ours.opening)


def in_new_process(work: Callable[[], Result]) -> Result:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["__main__", __name__])
    try:
        with ProcessPoolExecutor(1, context) as pool:
            return pool.submit(work).result()
    except BrokenProcessPool as error:
        raise StepError(error) from None


def measure(name: str, options: Options) -> Row:
    ZOO[name].file()
    with tempfile.TemporaryDirectory() as cache:
        row = in_new_process(partial(compare, name, options, cache))
        wait = in_new_process(partial(cached_wait, name, options, cache, row["Time"]))
    return row | {"Wait from the cache": wait}


PEERS = ["ONNX Runtime", "OpenVINO"]
WAITS = ["First wait", "Wait from the cache", "ONNX Runtime's wait"]
COLUMNS: Columns = {
    "Time": show_time,
    **dict.fromkeys(PEERS, show_ratio),
    **dict.fromkeys(WAITS, "{:.2f} s".format),
}
SECTION = Section("zoo", __doc__, list(ZOO), measure, COLUMNS)
