"""Times calls from Python: into a tiny model, and into a traced formula."""

import statistics
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bench.models import mlp_tiny

ROUNDS = 41
TURN_SECONDS = 0.02
ELEMENTS = 1_000_000

Calls = dict[str, Callable[[], Any]]  # fusec's first


def model_calls() -> Calls:
    import onnxruntime

    import fusec

    case = mlp_tiny()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    theirs = onnxruntime.InferenceSession(case.model.SerializeToString(), options)
    ours = fusec.InferenceSession(case.model, options, cache=False)
    return {
        "fusec.InferenceSession": lambda: ours.run(None, case.inputs)[0],
        "fusec.load": lambda: ours.model(*case.inputs.values()),
        "onnxruntime": lambda: theirs.run(None, case.inputs)[0],
    }


def formula_calls() -> Calls:
    import numexpr

    import fusec

    def formula(a: Any, b: Any, c: Any, d: Any, e: Any) -> Any:
        return a * b + c * d - np.tanh(e)

    random = np.random.default_rng(0)
    arrays = {name: random.standard_normal(ELEMENTS, np.float32) for name in "abcde"}
    numexpr.set_num_threads(1)
    jitted = fusec.jit(formula, cache=False)
    return {
        "fusec.jit": lambda: jitted(*arrays.values()),
        "numpy": lambda: formula(*arrays.values()),
        "numexpr": lambda: numexpr.evaluate("a*b + c*d - tanh(e)", arrays),
    }


def compare(title: str, calls: Calls) -> None:
    first, *others = (call() for call in calls.values())
    for result in others:
        np.testing.assert_allclose(first, result, rtol=1e-4, atol=1e-5, strict=True)
    counts = [int(TURN_SECONDS / min(timeit.repeat(call, number=1))) + 1 for call in calls.values()]
    rounds = [
        [timeit.timeit(call, number=n) / n for call, n in zip(calls.values(), counts, strict=True)]
        for _ in range(ROUNDS)
    ]
    print(f"\n{title}")
    for index, name in enumerate(calls):
        time = statistics.median(times[index] for times in rounds)
        low, median, high = statistics.quantiles(times[index] / times[0] for times in rounds)
        ratio = f"{median:.2f} [{low:.2f}, {high:.2f}]" if index else ""
        print(f"  {name:24}{time * 1e6:10.2f} us  {ratio}", flush=True)


def compare_python_calls(fusec: Path) -> None:
    """Use the package that was built beside the binary `fusec`."""
    sys.path.insert(0, str(fusec.parent / "python"))
    compare("From Python, a call into mlp_tiny", model_calls())
    compare(f"From Python, a*b + c*d - tanh(e) on {ELEMENTS:,} f32, one thread", formula_calls())
