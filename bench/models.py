"""Seeded, random-weight ONNX models (opset 17) used as benchmark workloads.

Weights are scaled by fan-in so that activations stay O(1) at every depth.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bench.folders import Array

OPSET = 17
IR_VERSION = 8
RELU_GAIN = math.sqrt(2.0)

Shape = Sequence[int]


@dataclass(frozen=True)
class Case:
    """A model and one set of inputs, in graph input order."""

    model: onnx.ModelProto
    inputs: dict[str, Array]


class Builder:
    """Accumulates a graph. Values are referred to by name."""

    def __init__(self, name: str, seed: int) -> None:
        self.name = name
        self.rng = np.random.default_rng(seed)
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[onnx.TensorProto] = []
        self._inputs: dict[str, Array] = {}

    def normal(self, shape: Shape, std: float = 1.0, mean: float = 0.0) -> Array:
        return np.asarray(self.rng.normal(mean, std, shape), dtype=np.float32)

    def input(self, name: str, sample: Array) -> str:
        self._inputs[name] = sample
        return name

    def const(self, value: Array) -> str:
        name = f"w{len(self._initializers)}"
        self._initializers.append(numpy_helper.from_array(value, name))
        return name

    def weight(self, shape: Shape, std: float, mean: float = 0.0) -> str:
        return self.const(self.normal(shape, std, mean))

    def scalar(self, value: float) -> str:
        return self.const(np.array(value, dtype=np.float32))

    def ints(self, values: Sequence[int]) -> str:
        return self.const(np.array(values, dtype=np.int64))

    def op(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        """Append a node and return its only output."""
        name = f"{op_type.lower()}{len(self._nodes)}"
        output = f"{name}_out"
        self._nodes.append(helper.make_node(op_type, inputs, [output], name, **attributes))
        return output

    def reshape(self, x: str, shape: Shape) -> str:
        return self.op("Reshape", x, self.ints(shape))

    def gemm(self, x: str, n_in: int, n_out: int, gain: float = 1.0) -> str:
        """A dense layer on a matrix, with weights stored [out, in]."""
        w = self.weight((n_out, n_in), gain / math.sqrt(n_in))
        return self.op("Gemm", x, w, self.weight((n_out,), 0.1), transB=1)

    def linear(self, x: str, n_in: int, n_out: int) -> str:
        """A dense layer on any rank, as MatMul and Add."""
        y = self.op("MatMul", x, self.weight((n_in, n_out), 1 / math.sqrt(n_in)))
        return self.op("Add", y, self.weight((n_out,), 0.1))

    def dense_stack(self, x: str, widths: Sequence[int], *, last_relu: bool = False) -> str:
        for i, (n_in, n_out) in enumerate(pairwise(widths)):
            if last_relu or i < len(widths) - 2:
                x = self.op("Relu", self.gemm(x, n_in, n_out, RELU_GAIN))
            else:
                x = self.gemm(x, n_in, n_out)
        return x

    def conv_bn(
        self,
        x: str,
        c_in: int,
        c_out: int,
        kernel: int | tuple[int, int],
        *,
        stride: int = 1,
        group: int = 1,
        pads: Shape | None = None,
        gain: float = RELU_GAIN,
    ) -> str:
        """Conv without bias, then an unfolded BatchNormalization."""
        kh, kw = (kernel, kernel) if isinstance(kernel, int) else kernel
        fan_in = c_in // group * kh * kw
        y = self.op(
            "Conv",
            x,
            self.weight((c_out, c_in // group, kh, kw), gain / math.sqrt(fan_in)),
            kernel_shape=[kh, kw],
            strides=[stride, stride],
            pads=list(pads or (kh // 2, kw // 2) * 2),
            dilations=[1, 1],
            group=group,
        )
        scale = self.weight((c_out,), 0.05, mean=1.0)
        bias = self.weight((c_out,), 0.1)
        mean = self.weight((c_out,), 0.1)
        variance = self.const(self.rng.uniform(0.8, 1.2, c_out).astype(np.float32))
        return self.op("BatchNormalization", y, scale, bias, mean, variance, epsilon=1e-5)

    def classifier(self, x: str, channels: int, classes: int) -> str:
        pooled = self.op("Flatten", self.op("GlobalAveragePool", x), axis=1)
        return self.gemm(pooled, channels, classes)

    def layer_norm(self, x: str, width: int) -> str:
        scale = self.weight((width,), 0.05, mean=1.0)
        bias = self.weight((width,), 0.05)
        return self.op("LayerNormalization", x, scale, bias, axis=-1, epsilon=1e-12)

    def gelu(self, x: str) -> str:
        erf = self.op("Erf", self.op("Div", x, self.scalar(math.sqrt(2.0))))
        gated = self.op("Mul", x, self.op("Add", erf, self.scalar(1.0)))
        return self.op("Mul", gated, self.scalar(0.5))

    def finish(self, shape: Shape) -> Case:
        """Make the last node's result the graph's float output, and check the model."""
        self._nodes[-1].output[0] = "output"
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
            for name, a in self._inputs.items()
        ]
        output = helper.make_tensor_value_info("output", TensorProto.FLOAT, shape)
        graph = helper.make_graph(self._nodes, self.name, inputs, [output], self._initializers)
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
        )
        onnx.checker.check_model(model, full_check=True)
        return Case(model, self._inputs)


def _mlp(name: str, widths: Sequence[int], seed: int) -> Case:
    b = Builder(name, seed)
    b.dense_stack(b.input("x", b.normal((1, widths[0]))), widths)
    return b.finish((1, widths[-1]))


def mlp_tiny(seed: int = 0) -> Case:
    """16-64-64-4 perceptron, batch 1: call overhead dominates."""
    return _mlp("mlp_tiny", (16, 64, 64, 4), seed)


def mlp(seed: int = 0) -> Case:
    """784-512-256-10 perceptron, batch 1: matrix-vector products."""
    return _mlp("mlp", (784, 512, 256, 10), seed)


def _chain(name: str, rows: int, cols: int, seed: int) -> Case:
    b = Builder(name, seed)
    x = b.input("x", b.normal((1, rows, cols)))
    scaled = b.op("Mul", x, b.weight((cols,), 0.1, mean=1.0))
    shifted = b.op("Add", scaled, b.weight((rows, 1), 0.5))
    tanh = b.op("Tanh", shifted)
    swish = b.op("Mul", shifted, b.op("Sigmoid", shifted))
    erf = b.op("Erf", b.op("Sub", swish, tanh))
    # The condition reads the input itself, so rounding can never flip a branch.
    chosen = b.op("Where", b.op("Greater", x, b.scalar(0.0)), erf, tanh)
    b.op("Relu", b.op("Add", b.op("Mul", chosen, b.scalar(1.5)), x))
    return b.finish((1, rows, cols))


def chain(seed: int = 0) -> Case:
    """12 elementwise ops with row and column broadcasts on 1x1024x1024."""
    return _chain("chain", 1024, 1024, seed)


def chain_small(seed: int = 0) -> Case:
    """The same 12 ops on 1x64x64 (4096 elements)."""
    return _chain("chain_small", 64, 64, seed)


def chain_cheap(seed: int = 0) -> Case:
    """12 arithmetic elementwise ops on 1x1024x1024."""
    b = Builder("chain_cheap", seed)
    x = y = b.input("x", b.normal((1, 1024, 1024)))
    for _ in range(3):
        y = b.op("Add", b.op("Mul", y, b.weight((1024,), 0.1, mean=0.5)), b.weight((1024, 1), 0.5))
        y = b.op("Sub", b.op("Abs", y), x)
    return b.finish((1, 1024, 1024))


def kws(seed: int = 0) -> Case:
    """DS-CNN keyword spotter with the topology of MLPerf Tiny: 49x10 in, 12 classes."""
    b = Builder("kws", seed)
    x = b.input("x", b.normal((1, 1, 49, 10)))
    x = b.op("Relu", b.conv_bn(x, 1, 64, (10, 4), stride=2, pads=(4, 1, 5, 1)))
    for _ in range(4):
        x = b.op("Relu", b.conv_bn(x, 64, 64, 3, group=64))
        x = b.op("Relu", b.conv_bn(x, 64, 64, 1))
    b.op("Softmax", b.classifier(x, 64, 12), axis=-1)
    return b.finish((1, 12))


def resnet18(seed: int = 0) -> Case:
    """ResNet-18 on 1x3x224x224, BatchNormalization left unfolded."""
    b = Builder("resnet18", seed)
    x = b.input("x", b.normal((1, 3, 224, 224)))
    x = b.op("Relu", b.conv_bn(x, 3, 64, 7, stride=2, gain=1.0))
    x = b.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
    c_in = 64
    for c_out in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = 1 if c_out == c_in else 2
        y = b.op("Relu", b.conv_bn(x, c_in, c_out, 3, stride=stride))
        y = b.conv_bn(y, c_out, c_out, 3, gain=0.5)
        if stride != 1:
            x = b.conv_bn(x, c_in, c_out, 1, stride=stride, gain=1.0)
        x = b.op("Relu", b.op("Add", y, x))
        c_in = c_out
    b.classifier(x, 512, 1000)
    return b.finish((1, 1000))


def mobilenetv2(seed: int = 0) -> Case:
    """MobileNetV2 (width 1.0) on 1x3x224x224, BatchNormalization left unfolded."""
    b = Builder("mobilenetv2", seed)
    zero, six = b.scalar(0.0), b.scalar(6.0)

    def relu6(value: str) -> str:
        return b.op("Clip", value, zero, six)

    x = b.input("x", b.normal((1, 3, 224, 224)))
    x = relu6(b.conv_bn(x, 3, 32, 3, stride=2))
    c_in = 32
    stages = (  # expansion, channels, blocks, stride of the first block
        (1, 16, 1, 1),
        (6, 24, 2, 2),
        (6, 32, 3, 2),
        (6, 64, 4, 2),
        (6, 96, 3, 1),
        (6, 160, 3, 2),
        (6, 320, 1, 1),
    )
    for expansion, c_out, blocks, first_stride in stages:
        for block in range(blocks):
            stride = first_stride if block == 0 else 1
            wide = c_in * expansion
            y = relu6(b.conv_bn(x, c_in, wide, 1)) if expansion != 1 else x
            y = relu6(b.conv_bn(y, wide, wide, 3, stride=stride, group=wide))
            if block == 0:
                x = b.conv_bn(y, wide, c_out, 1, gain=1.0)
            else:
                x = b.op("Add", x, b.conv_bn(y, wide, c_out, 1, gain=0.5))
            c_in = c_out
    b.classifier(relu6(b.conv_bn(x, 320, 1280, 1)), 1280, 1000)
    return b.finish((1, 1000))


def minilm(seed: int = 0) -> Case:
    """6-layer BERT encoder (MiniLM-L6 sizes), 128 tokens of which the last 28 are masked."""
    layers, hidden, heads, ffn, seq, vocabulary = 6, 384, 12, 1536, 128, 30522
    head_size = hidden // heads
    b = Builder("minilm", seed)
    ids = b.input("input_ids", b.rng.integers(0, vocabulary, (1, seq), dtype=np.int64))
    mask = b.input("attention_mask", (np.arange(seq) < 100).astype(np.int64)[None])

    keep = b.op("Cast", b.op("Unsqueeze", mask, b.ints([1, 2])), to=TensorProto.FLOAT)
    mask_bias = b.op("Mul", b.op("Sub", b.scalar(1.0), keep), b.scalar(-10000.0))
    tokens = b.op("Gather", b.weight((vocabulary, hidden), 1.0), ids, axis=0)
    x = b.layer_norm(b.op("Add", tokens, b.weight((1, seq, hidden), 1.0)), hidden)

    def project(value: str, perm: Sequence[int]) -> str:
        split = b.reshape(b.linear(value, hidden, hidden), (1, seq, heads, head_size))
        return b.op("Transpose", split, perm=perm)

    for _ in range(layers):
        q, k, v = project(x, (0, 2, 1, 3)), project(x, (0, 2, 3, 1)), project(x, (0, 2, 1, 3))
        scores = b.op("Div", b.op("MatMul", q, k), b.scalar(math.sqrt(head_size)))
        attention = b.op("Softmax", b.op("Add", scores, mask_bias), axis=-1)
        context = b.op("Transpose", b.op("MatMul", attention, v), perm=(0, 2, 1, 3))
        merged = b.linear(b.reshape(context, (1, seq, hidden)), hidden, hidden)
        x = b.layer_norm(b.op("Add", merged, x), hidden)
        y = b.linear(b.gelu(b.linear(x, hidden, ffn)), ffn, hidden)
        x = b.layer_norm(b.op("Add", y, x), hidden)
    return b.finish((1, seq, hidden))


def lstm(seed: int = 0) -> Case:
    """One forward LSTM node: 64 steps, batch 1, input 64, hidden 128."""
    steps, n_in, hidden = 64, 64, 128
    b = Builder("lstm", seed)
    x = b.input("x", b.normal((steps, 1, n_in)))
    w = b.weight((1, 4 * hidden, n_in), 1 / math.sqrt(n_in))
    r = b.weight((1, 4 * hidden, hidden), 1 / math.sqrt(hidden))
    b.op("LSTM", x, w, r, b.weight((1, 8 * hidden), 0.1), hidden_size=hidden)
    return b.finish((steps, 1, 1, hidden))


def dlrm(seed: int = 0) -> Case:
    """Recommender: 8 summed embedding bags, two MLPs, pairwise dots, batch 16."""
    batch, n_dense, tables, rows, width, bag = 16, 13, 8, 10000, 32, 20
    b = Builder("dlrm", seed)
    dense = b.input("dense", b.normal((batch, n_dense)))
    bottom = b.dense_stack(dense, (n_dense, 512, 256, width), last_relu=True)
    features = [bottom]
    for i in range(tables):
        indices = b.input(f"indices{i}", b.rng.integers(0, rows, (batch, bag), dtype=np.int64))
        table = b.weight((rows, width), 0.5 / math.sqrt(bag))
        looked_up = b.op("Gather", table, indices, axis=0)
        features.append(b.op("ReduceSum", looked_up, b.ints([1]), keepdims=0))

    n = len(features)
    stacked = b.reshape(b.op("Concat", *features, axis=1), (batch, n, width))
    dots = b.op("MatMul", stacked, b.op("Transpose", stacked, perm=(0, 2, 1)))
    lower = [i * n + j for i in range(n) for j in range(i)]
    pairs = b.op("Gather", b.reshape(dots, (batch, n * n)), b.ints(lower), axis=1)
    joined = b.op("Concat", bottom, pairs, axis=1)
    b.op("Sigmoid", b.dense_stack(joined, (width + len(lower), 512, 256, 1)))
    return b.finish((batch, 1))


def matmul(seed: int = 0) -> Case:
    """1024x1024x1024 matrix product of two inputs, so that nothing is packed in advance."""
    b = Builder("matmul", seed)
    b.op("MatMul", b.input("a", b.normal((1024, 1024))), b.input("b", b.normal((1024, 1024))))
    return b.finish((1024, 1024))


MODELS: dict[str, Callable[[], Case]] = {
    build.__name__: build
    for build in (
        mlp_tiny,
        mlp,
        chain,
        chain_small,
        chain_cheap,
        kws,
        resnet18,
        mobilenetv2,
        minilm,
        lstm,
        dlrm,
        matmul,
    )
}
