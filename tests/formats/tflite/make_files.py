"""Writes the models in files/ with TensorFlow's converter, for each family of ops and each type.

Usage: make_files.py [FAMILY...]
"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

FILES = Path(__file__).with_name("files")
IMAGES = [1, 7, 6, 4]
SEED = 0


def weights(*shape, scale=0.3):
    generator = np.random.default_rng([SEED, *shape])
    return tf.constant(generator.normal(0, scale, shape).astype(np.float32))


def convolutions(x):
    nn, channel_sizes = tf.nn, tf.constant([1, 0.01, 3, 0.2, 1], tf.float32)
    return [
        nn.conv2d(x, weights(3, 3, 4, 5) * channel_sizes, 1, "SAME") + weights(5),
        nn.relu6(nn.conv2d(x, weights(2, 3, 4, 9, scale=1), [2, 1], "SAME") + weights(9)),
        nn.relu(nn.conv2d(x, weights(2, 2, 4, 3), 1, "VALID", dilations=[2, 3])),
        nn.conv2d(x, weights(1, 1, 2, 6), 2, "VALID"),
        nn.conv2d(tf.tile(x, [1, 1, 1, 4]), weights(5, 4, 16, 2), 1, "VALID") + weights(2),
        nn.relu(nn.depthwise_conv2d(x, weights(3, 3, 4, 1), [1, 2, 2, 1], "SAME") + weights(4)),
        nn.depthwise_conv2d(x, weights(2, 3, 4, 3), [1, 1, 1, 1], "VALID"),
        nn.conv2d_transpose(x, weights(3, 3, 2, 4), [1, 14, 12, 2], 2, "SAME") + weights(2),
        nn.conv2d_transpose(x, weights(2, 4, 3, 4), [1, 15, 9, 3], [2, 1], "VALID"),
    ]


def dense(x, y):
    flat = tf.reshape(x, [1, -1])
    return [
        tf.nn.relu(flat @ weights(168, 19) + weights(19)),
        flat @ weights(168, 1),
        tf.reshape(x, [42, 4]) @ weights(4, 10) + weights(10),
        tf.matmul(x, y, transpose_b=True),
        tf.matmul(x, y[:, :1], transpose_a=True),
    ]


def pools(x):
    resize = tf.raw_ops.ResizeBilinear, tf.raw_ops.ResizeNearestNeighbor
    modes = {}, {"align_corners": True}, {"half_pixel_centers": True}
    return [
        tf.nn.avg_pool2d(x, [3, 2], [2, 1], "SAME"),
        tf.nn.relu(tf.nn.avg_pool2d(x, 2, 2, "VALID")),
        tf.nn.max_pool2d(x, 3, 2, "SAME"),
        tf.nn.max_pool2d(x, [2, 3], 1, "VALID"),
        *(op(images=x, size=[14, 5], **mode) for op in resize for mode in modes),
    ]


def arithmetic(x, y):
    return [
        x + y,
        tf.nn.relu6(x + weights(4)),
        x - y,
        tf.nn.relu(y - x[:, :1]),
        x * y,
        x * weights(6, 1),
        tf.maximum(x, y),
        tf.minimum(x, y),
    ]


def activations(x):
    positive = tf.abs(x) + 0.1
    return [
        tf.sigmoid(x),
        tf.tanh(x),
        tf.nn.relu(x),
        tf.nn.relu6(x),
        tf.nn.leaky_relu(x, 0.3),
        tf.exp(x),
        tf.abs(x),
        tf.math.log(positive),
        tf.math.rsqrt(positive),
    ]


def reductions(x):
    return [
        tf.reduce_mean(x, [1, 2]),
        tf.reduce_mean(x, [1, 2], keepdims=True),
        tf.reduce_mean(x, -1),
        tf.reduce_sum(x, 1),
        tf.reduce_max(x, 2),
        tf.reduce_min(x, [1, 3], keepdims=True),
        tf.nn.softmax(x),
        tf.nn.softmax(tf.reshape(x, [1, -1])),
    ]


def others(x, y):
    """Ops that LiteRT has for i8, but not for i16."""
    return [
        (tf.abs(x) + 3) / (tf.abs(y) + 1),
        tf.math.squared_difference(x, y),
        tf.argmax(x, 3),
        tf.argmin(x, 1, tf.int32),
        x < y,
        x >= y,
        tf.where(x > y, x, y),
        x * tf.nn.relu6(x + 3) * (1 / 6),
        tf.nn.elu(x),
        tf.nn.gelu(x, approximate=True),
        tf.maximum(tf.minimum(x, 1.0), -1.0),
        tf.nn.log_softmax(x),
        tf.nn.l2_normalize(x, -1),
    ]


def views(x, y):
    square = x[:, 1:]
    return [
        tf.concat([x, y], 2),
        tf.transpose(x, [0, 3, 1, 2]),
        tf.pad(x, [[0, 0], [1, 2], [0, 1], [0, 0]]),
        tf.pad(x, [[0, 0], [1, 0], [0, 0], [1, 1]], constant_values=0.5),
        tf.pad(x, [[0, 0], [2, 1], [1, 0], [0, 0]], "REFLECT"),
        tf.pad(x, [[0, 0], [0, 1], [2, 0], [0, 0]], "SYMMETRIC"),
        x[0, ::-2, 1:5, tf.newaxis, -1],
        tf.slice(x, [0, 2, 1, 0], [1, -1, 3, 2]),
        tf.stack(tf.unstack(x, axis=3)[::-1], 1),
        *tf.split(x, 2, 2),
        *tf.split(y, [1, -1, 2], 1),
        tf.gather(x, [[3, 0], [1, 1]], axis=2),
        tf.gather_nd(x, [[0, 2], [0, 5]]),
        tf.reverse(x, [2]),
        tf.nn.space_to_depth(square, 2),
        tf.nn.depth_to_space(x, 2),
        tf.batch_to_space(tf.space_to_batch(x, [2, 2], [[1, 0], [0, 0]]), [1, 2], [[0, 1], [1, 0]]),
    ]


def plain(x, y):
    i, j = tf.cast(4 * x, tf.int32), tf.cast(tf.abs(y), tf.int32) + 1
    return [
        *(
            op(x)
            for op in (tf.floor, tf.math.ceil, tf.round, tf.negative, tf.square, tf.sin, tf.cos)
        ),
        tf.sqrt(tf.abs(x)),
        tf.pow(tf.abs(x), y),
        tf.add_n([x, y, x * y]),
        tf.cumsum(x, 2, exclusive=True, reverse=True),
        tf.reduce_prod(x, 3),
        tf.one_hot(j[0, 0], 3),
        i // j,
        -i % j,
        i * j - i,
        (i == j) | ~(i <= j) & (i != 2),
        tf.reduce_any(i > j, 1),
        tf.reduce_all(i > -j, 3),
    ]


def open_sizes(x):
    rows = tf.shape(x)[0]
    hidden = tf.nn.relu(tf.reshape(x, [rows, -1, 2]) @ weights(2, 3))
    return [
        hidden + tf.fill([rows, 1, 1], 0.5),
        tf.zeros_like(x),
        tf.broadcast_to(x[:1], [rows + 1, 8]),
        tf.range(rows),
    ]


def control(x):
    def grow(count, value):
        return count + 1, value * 1.5 + tf.cast(count, tf.float32)

    def is_small(_, value):
        return tf.reduce_sum(tf.abs(value)) < 1000

    return [
        *tf.while_loop(is_small, grow, [0, x]),
        tf.cond(x[0, 0, 0, 0] > 0, lambda: tf.tanh(x), lambda: x - 1),
    ]


class Streaming(tf.Module):
    """A convolution over the last four frames, and a total that does not start at zero."""

    def __init__(self):
        self.frames = tf.Variable(tf.zeros([1, 4, 1, 5]), name="frames")
        self.total = tf.Variable(weights(1, 1, 1, 3), name="total")

    def __call__(self, x):
        frames = tf.concat([self.frames[:, 1:], x], 1)
        self.frames.assign(frames)
        total = 0.5 * self.total + tf.nn.conv2d(frames, weights(4, 1, 5, 3), 1, "VALID")
        self.total.assign(total)
        return [total]


def lstm(x, hidden, cell, of_input, of_hidden, bias):
    """With the arguments and results of Keras 2's own function."""
    steps, frames = x.shape[1], tf.transpose(x, [1, 0, 2])
    history = tf.TensorArray(tf.float32, steps, element_shape=hidden.shape)

    def step(t, hidden, cell, history):
        i, f, c, o = tf.split(frames[t] @ of_input + hidden @ of_hidden + bias, 4, 1)
        cell = tf.sigmoid(f) * cell + tf.sigmoid(i) * tf.tanh(c)
        hidden = tf.sigmoid(o) * tf.tanh(cell)
        return t + 1, hidden, cell, history.write(t, hidden)

    start = [0, hidden, cell, history]
    _, hidden, cell, history = tf.while_loop(lambda t, *_: t < steps, step, start)
    return hidden, tf.transpose(history.stack(), [1, 0, 2]), hidden, cell, tf.constant(0.0)


def recurrent(x, layer=lstm):
    """As from Keras 3: a WHILE, which cuts and joins its history at each step."""
    zeros = tf.zeros([1, 6])
    history = layer(x, zeros, zeros, weights(5, 24), weights(6, 24), weights(24))[1]
    return [history, tf.reshape(history, [1, -1]) @ weights(42, 3)]


def fused_lstm(x):
    """As from Keras 2, by whose attributes the converter knows to make one op."""
    attributes = {"api_implements": "lstm_layer", "time_major": False, "go_backwards": False}
    return recurrent(x, tf.function(lstm, experimental_attributes=attributes))


EVERY_TYPE = ["f32", "i8", "i16"]
FAMILIES = {
    "convolutions": (convolutions, [IMAGES], [*EVERY_TYPE, "f16"]),
    "dense": (dense, [IMAGES] * 2, [*EVERY_TYPE, "weights"]),
    "pools": (pools, [IMAGES], EVERY_TYPE),
    "arithmetic": (arithmetic, [IMAGES] * 2, EVERY_TYPE),
    "activations": (activations, [IMAGES], EVERY_TYPE),
    "reductions": (reductions, [IMAGES], EVERY_TYPE),
    "others": (others, [IMAGES] * 2, ["f32", "i8"]),
    "views": (views, [IMAGES] * 2, ["i8"]),
    "plain": (plain, [IMAGES] * 2, ["f32"]),
    "open_sizes": (open_sizes, [[None, 8]], ["f32"]),
    "control": (control, [IMAGES], ["f32"]),
    "recurrent": (recurrent, [[1, 7, 5]], ["f32"]),
    "lstm": (fused_lstm, [[1, 7, 5]], ["f32", "i8"]),
    "streaming": (Streaming(), [[1, 1, 1, 5]], ["f32"]),
}


def convert(function, shapes, kind):
    specs = [tf.TensorSpec(shape, name=name) for name, shape in zip("xy", shapes, strict=False)]
    traced = tf.function(lambda *inputs: function(*inputs)).get_concrete_function(*specs)
    owner = function if isinstance(function, tf.Module) else tf.Module()
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced], owner)
    generator, sets = np.random.default_rng(SEED), tf.lite.OpsSet

    def examples():
        for _ in range(20):
            yield [generator.normal(0.4, 2, shape).astype(np.float32) for shape in shapes]

    if kind != "f32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if kind == "f16":
        converter.target_spec.supported_types = [tf.float16]
    if kind in ("i8", "i16"):
        converter.representative_dataset = examples
        converter.inference_input_type = tf.int8 if kind == "i8" else tf.int16
        converter.inference_output_type = converter.inference_input_type
    if kind == "i16":
        wide = sets.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        converter.target_spec.supported_ops = [wide, sets.TFLITE_BUILTINS]
    return converter.convert()


if __name__ == "__main__":
    for family in sys.argv[1:] or FAMILIES:
        build, input_shapes, kinds = FAMILIES[family]
        for each in kinds:
            (FILES / f"{family}_{each}.tflite").write_bytes(convert(build, input_shapes, each))
