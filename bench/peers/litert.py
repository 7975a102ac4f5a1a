"""LiteRT as a contender, on the benchmark's networks as TensorFlow would hold them.

Each is rebuilt from TensorFlow's ops with its channels last, and given to TensorFlow's converter.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench.contenders import Contender
from bench.folders import Array, ModelFolder


def channels_last(array: Array) -> Array:
    return np.ascontiguousarray(array.transpose(0, 2, 3, 1)) if array.ndim == 4 else array


def translations(tf: Any) -> dict[str, Callable[..., Any]]:
    """For the ops that those networks use, and only as they use them."""

    def padding(pads: list[int]) -> list[list[int]]:
        return [[0, 0], pads[0::2], pads[1::2], [0, 0]]

    def conv(
        x: Any, w: Array, b: Any = 0.0, *, strides: Any, pads: Any, group: int, **_: Any
    ) -> Any:
        is_same = strides == [1, 1] or not any(pads)
        x, mode = (x, "SAME") if is_same else (tf.pad(x, padding(pads)), "VALID")
        if group > 1:
            return tf.nn.depthwise_conv2d(x, w.transpose(2, 3, 0, 1), [1, *strides, 1], mode) + b
        return tf.nn.conv2d(x, w.transpose(2, 3, 1, 0), strides, mode) + b

    def max_pool(x: Any, *, kernel_shape: Any, strides: Any, pads: Any, **_: Any) -> Any:
        # It follows a Relu, so zeros pad it rightly.
        return tf.nn.max_pool2d(tf.pad(x, padding(pads)), kernel_shape, strides, "VALID")

    def batch_norm(x: Any, scale: Any, bias: Any, mean: Any, variance: Any, epsilon: float) -> Any:
        return tf.nn.batch_normalization(x, mean, variance, bias, scale, epsilon)

    def layer_norm(x: Any, scale: Any, bias: Any, *, epsilon: float, axis: int) -> Any:
        mean, variance = tf.nn.moments(x, [axis], keepdims=True)
        return batch_norm(x, scale, bias, mean, variance, epsilon)

    return {
        "Add": tf.add,
        "BatchNormalization": batch_norm,
        "Cast": lambda x, to: tf.cast(x, helper.tensor_dtype_to_np_dtype(to)),
        "Clip": lambda x, _zero, _six: tf.nn.relu6(x),
        "Conv": conv,
        "Div": tf.divide,
        "Flatten": lambda x, **_: tf.reshape(x, [x.shape[0], -1]),
        "Gather": tf.gather,
        "Gelu": tf.nn.gelu,
        "Gemm": lambda x, w, b, **_: tf.matmul(x, w, transpose_b=True) + b,
        "GlobalAveragePool": lambda x: tf.reduce_mean(x, [1, 2], keepdims=True),
        "LayerNormalization": layer_norm,
        "MatMul": tf.matmul,
        "MaxPool": max_pool,
        "Mul": tf.multiply,
        "Relu": tf.nn.relu,
        "Reshape": lambda x, shape: tf.reshape(x, shape.tolist()),
        "Softmax": tf.nn.softmax,
        "Sub": tf.subtract,
        "Transpose": tf.transpose,
        "Unsqueeze": lambda x, axes: tf.reshape(
            x, np.expand_dims(np.empty(x.shape), (*axes,)).shape
        ),
    }


def with_whole_gelus(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """LiteRT has Gelu, but not the Erf in the five nodes that spell it: Div, Erf, Add, Mul, Mul."""
    nodes = list(graph.node)
    for at in reversed([n for n, node in enumerate(nodes) if node.op_type == "Erf"]):
        gelu = helper.make_node("Gelu", nodes[at - 1].input[:1], nodes[at + 3].output)
        nodes[at - 1 : at + 4] = [gelu]
    return nodes


def convert(folder: ModelFolder, directory: Path) -> None:
    import tensorflow as tf

    graph, ops = onnx.load(folder.model).graph, translations(tf)

    def network(*inputs: Any) -> Any:
        values = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        values |= zip(folder.inputs, inputs, strict=True)
        for node in with_whole_gelus(graph):
            attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            values[node.output[0]] = ops[node.op_type](*map(values.get, node.input), **attributes)
        return values[graph.output[0].name]

    specs = [tf.TensorSpec(channels_last(x).shape, x.dtype, n) for n, x in folder.inputs.items()]
    traced = tf.function(network, autograph=False).get_concrete_function(*specs)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced])
    (directory / "model.tflite").write_bytes(converter.convert())


class LiteRt(Contender):
    """The interpreter with XNNPACK, called from Python on its own tensors."""

    name = "LiteRT"

    def __init__(self, folder: ModelFolder, threads: int, converted: Path) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self.interpreter = Interpreter(str(converted / "model.tflite"), num_threads=threads)
        self.interpreter.allocate_tensors()
        for port in self.interpreter.get_input_details():
            self.interpreter.set_tensor(port["index"], channels_last(folder.inputs[port["name"]]))

    def repeat(self, count: int) -> None:
        for _ in range(count):
            self.interpreter.invoke()

    def run(self) -> list[Array]:
        self.repeat(1)
        ports = self.interpreter.get_output_details()
        return [self.interpreter.get_tensor(port["index"]) for port in ports]
