"""Writes digits_int8.tflite from the weights of digits.onnx, with TensorFlow's converter."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
from onnx import numpy_helper
from sklearn.datasets import load_digits

HERE = Path(__file__).parent


def main() -> None:
    initializers = onnx.load(HERE / "digits.onnx").graph.initializer
    trained = {tensor.name: numpy_helper.to_array(tensor) for tensor in initializers}

    def classify(pixels: Any) -> Any:
        hidden = tf.matmul(pixels, trained["weights0"] / trained["full_ink"]) + trained["bias0"]
        return tf.matmul(tf.nn.relu(hidden), trained["weights1"]) + trained["bias1"]

    traced = tf.function(classify).get_concrete_function(tf.TensorSpec([1, 64], name="pixels"))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    images = load_digits().data.astype(np.float32)
    converter.representative_dataset = lambda: ([image[np.newaxis]] for image in images)
    (HERE / "digits_int8.tflite").write_bytes(converter.convert())


if __name__ == "__main__":
    main()
