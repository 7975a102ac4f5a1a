"""Times TensorFlow Lite files beside LiteRT with XNNPACK, from Python and on one thread."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench import converted_models
from bench.cache import digest_of, made_once
from bench.converted_models import normal, random_keras_mobilenet
from bench.timing import TURN_SECONDS, show_time

ROUNDS = 15


def write_mobilenets(folder: Path) -> None:
    import tensorflow as tf

    model = random_keras_mobilenet()
    function = tf.function(lambda x: model(x, training=False))
    traced = function.get_concrete_function(tf.TensorSpec([1, 224, 224, 3], name="x"))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced])
    (folder / "mobilenetv2_f32.tflite").write_bytes(converter.convert())
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([normal(1, 224, 224, 3, seed=s)] for s in range(2))
    converter.inference_input_type = converter.inference_output_type = tf.int8
    (folder / "mobilenetv2_i8.tflite").write_bytes(converter.convert())


def mobilenets() -> list[Path]:
    recipe = digest_of([converted_models, sys.modules[__name__]])
    return sorted(made_once("tflite_mobilenetv2", recipe, write_mobilenets).glob("*.tflite"))


def seconds_per_call(function: Callable[[], Any], calls: int) -> float:
    function()
    start = time.perf_counter()
    for _ in range(calls):
        function()
    return (time.perf_counter() - start) / calls


def compare(path: Path) -> None:
    from ai_edge_litert.interpreter import Interpreter

    import fusec

    peer, inputs = Interpreter(model_path=str(path), num_threads=1), []
    peer.allocate_tensors()
    for port in peer.get_input_details():
        strength = 1 if np.dtype(port["dtype"]).kind == "f" else 30
        inputs.append((strength * normal(*port["shape"])).astype(port["dtype"]))
        peer.set_tensor(port["index"], inputs[-1])
    contenders = [partial(fusec.load(path, threads=1), *inputs), peer.invoke]
    calls = 1 + int(TURN_SECONDS / seconds_per_call(peer.invoke, 1))
    rounds = [[seconds_per_call(each, calls) for each in contenders] for _ in range(ROUNDS)]
    ours, theirs = (show_time(statistics.median(times)) for times in zip(*rounds, strict=True))
    ratio = statistics.median(litert / own for own, litert in rounds)
    print(f"{path.stem:20} {ours:>10} {theirs:>10} {ratio:>6.2f}")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev bench --tflite", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="by default, MobileNetV2 in f32 and i8")
    parser.add_argument("--fusec", type=Path, default=Path("build/fusec"))
    options = parser.parse_args(arguments)
    sys.path.insert(0, str(options.fusec.absolute().parent / "python"))
    print(f"{'model':20} {'fusec':>10} {'LiteRT':>10} {'ratio':>6}")
    for path in options.files or mobilenets():
        compare(path)
    return 0
