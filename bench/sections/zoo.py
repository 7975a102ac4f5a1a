"""Real models through InferenceSession, beside ONNX Runtime: their runs, and the wait for them.

Every shape is run and checked first. A time is then that of one run of each shape. A wait is the
time to open a session, plus all that the first run of each shape takes beyond a later run; for ONNX
Runtime, only the former. Each wait is measured once, in a new process, after the imports and with
the file in memory: with an empty disk cache, and then with the one that this left.
"""

import multiprocessing
import statistics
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
from bench.zoo.catalogue import ZOO, DataSet, ZooModel

Result = TypeVar("Result")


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


def take_turns(sessions: Sequence[Session], options: Options) -> list[list[float]]:
    """One run a turn, as an application makes them: none is spent on refilling the caches."""
    times: list[list[float]] = [[] for _ in sessions]
    end = time.perf_counter() + options.seconds
    while len(times[0]) < FEWEST_ROUNDS or time.perf_counter() < end:
        for session, samples in zip(sessions, times, strict=True):
            if options.threads != 1:
                time.sleep(SETTLE_SECONDS)
            start = time.perf_counter()
            session.run()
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
    own, peer = take_turns([ours, theirs], options)
    return {
        "Time": statistics.median(own),
        "ONNX Runtime": quartiles_of_ratio(peer, own),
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


WAITS = ["First wait", "Wait from the cache", "ONNX Runtime's wait"]
COLUMNS: Columns = {
    "Time": show_time,
    "ONNX Runtime": show_ratio,
    **dict.fromkeys(WAITS, "{:.2f} s".format),
}
SECTION = Section("zoo", __doc__, list(ZOO), measure, COLUMNS)
