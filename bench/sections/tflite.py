"""TensorFlow Lite files through the JIT, beside LiteRT with XNNPACK, both called from Python.

A case may also be the path of a .tflite file.
"""

import statistics
from functools import partial
from pathlib import Path

import numpy as np

from bench.converted_models import normal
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
from bench.tflite_models import mobilenets
from bench.timing import repeated, time_rounds
from bench.zoo.catalogue import F32, INT8, relative_error

CASES = ["mobilenetv2_f32", "mobilenetv2_i8"]


def path_of(name: str) -> Path:
    return next(path for path in mobilenets() if path.stem == name) if name in CASES else Path(name)


def measure(name: str, options: Options) -> Row:
    from ai_edge_litert.interpreter import Interpreter

    import fusec

    path, inputs = path_of(name), []
    peer = Interpreter(model_path=str(path), num_threads=options.threads)
    peer.allocate_tensors()
    for port in peer.get_input_details():
        strength = 1 if np.dtype(port["dtype"]).kind == "f" else 30
        inputs.append((strength * normal(*port["shape"])).astype(port["dtype"]))
        peer.set_tensor(port["index"], inputs[-1])
    model = fusec.load(path, threads=options.threads, target=options.target, cache=False)
    ours = partial(model, *inputs)

    peer.invoke()
    results = ours()
    results = results if isinstance(results, tuple) else (results,)
    for actual, port in zip(results, peer.get_output_details(), strict=True):
        expected = peer.get_tensor(port["index"])
        error = relative_error(actual, expected.astype(np.float64))
        if not error <= (F32 if expected.dtype.kind == "f" else INT8):
            raise StepError(f"{port['name']} is off by {error:.1e} of the largest")
    own, theirs = time_rounds(
        [repeated(ours), repeated(peer.invoke)], options.seconds, options.threads
    )
    return {"Time": statistics.median(own), "LiteRT": quartiles_of_ratio(theirs, own)}


COLUMNS: Columns = {"Time": show_time, "LiteRT": show_ratio}
SECTION = Section("tflite", __doc__, CASES, measure, COLUMNS, takes_paths=True)
