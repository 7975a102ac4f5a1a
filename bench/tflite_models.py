"""Keras's MobileNetV2 as TensorFlow Lite files, in f32 and in int8."""

import sys
from pathlib import Path

from bench import converted_models
from bench.cache import digest_of, made_once
from bench.converted_models import normal, random_keras_mobilenet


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
    return sorted(made_once("tflite_mobilenets", recipe, write_mobilenets).glob("*.tflite"))
