"""Calls from Python: InferenceSession on a tiny model, and @fusec.jit on a formula."""

import statistics
from collections.abc import Callable
from typing import Any

import numpy as np

from bench.models import mlp_tiny
from bench.sections.section import Options, Row, Section, quartiles_of_ratio, show_ratio, show_time
from bench.timing import repeated, time_rounds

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
        "`fusec.load`": lambda: ours.model(*case.inputs.values()),
        "ONNX Runtime": lambda: theirs.run(None, case.inputs)[0],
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


CASES = {"mlp_tiny": model_calls, "formula": formula_calls}


def measure(name: str, options: Options) -> Row:
    calls = CASES[name]()
    first, *others = (call() for call in calls.values())
    for result in others:
        np.testing.assert_allclose(first, result, rtol=1e-4, atol=1e-5, strict=True)
    own, *theirs = time_rounds([repeated(call) for call in calls.values()], options.seconds)
    ratios = (quartiles_of_ratio(times, own) for times in theirs)
    return {"Time": statistics.median(own), **dict(zip(list(calls)[1:], ratios, strict=True))}


RATIOS = dict.fromkeys(["ONNX Runtime", "`fusec.load`", "numpy", "numexpr"], show_ratio)
SECTION = Section("python", __doc__, list(CASES), measure, {"Time": show_time, **RATIOS}, seconds=2)
