"""Makes the small Core ML and TensorFlow files in this folder, with the real tools.

Usage: python -m tests.formats.files.make_files   (needs requirements-full.txt)

Beside each model NAME is NAME.npz, with its inputs by name and, as output_0 and so on, what PyTorch
or TensorFlow gives for them.
"""

from pathlib import Path

import coremltools as ct
import keras
import numpy as np
import tensorflow as tf
import torch
from coremltools.converters.mil import Builder as mb
from torch import nn
from torch.nn import functional

from bench.converted_models import freeze_function, normal, torch_transformer

FOLDER = Path(__file__).parent


def save_data(name, inputs, outputs):
    numbered = {f"output_{index}": value for index, value in enumerate(outputs)}
    np.savez_compressed(FOLDER / f"{name}.npz", **inputs, **numbered)


class Layers(nn.Module):
    """Gives an output for each of many everyday layers."""

    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(
            [
                nn.Conv2d(4, 6, (3, 2), stride=(2, 1), padding=(1, 2), dilation=(1, 2), groups=2),
                nn.ConvTranspose2d(4, 2, 3, stride=2, padding=1, groups=2),
                nn.MaxPool2d(3, 2, 1, ceil_mode=True),
                nn.AvgPool2d(3, 2, 1),
                nn.AvgPool2d(3, 2, 1, count_include_pad=False),
                nn.AdaptiveAvgPool2d(1),
                nn.BatchNorm2d(4),
                nn.InstanceNorm2d(4, affine=True),
                nn.LayerNorm([5, 6]),
                nn.Linear(6, 3),
                nn.PReLU(4),
                nn.Upsample(scale_factor=2),
                nn.Upsample(scale_factor=2, mode="bilinear"),
                nn.UpsamplingBilinear2d(scale_factor=2),
                nn.PixelShuffle(2),
                nn.ReflectionPad2d((1, 2, 0, 1)),
                nn.ReplicationPad2d((1, 2, 0, 1)),
                nn.ConstantPad2d((1, 2, 0, 1), 3.0),
                *(nn.ReLU(), nn.ReLU6(), nn.LeakyReLU(0.1), nn.ELU(0.5), nn.SiLU(), nn.Tanh()),
                *(nn.GELU(), nn.Hardswish(), nn.Softplus(), nn.Softmax(1)),
            ]
        )
        self.embedding = nn.Embedding(7, 3)
        for value in self.state_dict().values():
            if value.is_floating_point():
                value += torch.rand_like(value) / 2

    def forward(self, x, ids):
        left, right = x.split([2, 4], dim=3)
        positive = x.abs() + 1
        return (
            *(layer(x) for layer in self.layers),
            self.embedding(ids),
            torch.cat([right, left], 3).permute(0, 2, 3, 1).reshape(5, -1),
            torch.stack([x[0, -1, ::2, 1:], x[0, 0, 2:, :-1]], 1).repeat(1, 2, 1),
            torch.where(x > 0, positive.log(), positive.rsqrt()) + positive.reciprocal(),
            x.sum((1, 3)) + x.amax((1, 3)) * x.amin((1, 3)),
            x.argmax(2),
            functional.scaled_dot_product_attention(x, x.sigmoid(), x.exp()),
        )


def make_coreml_layers(name, precision, target):
    torch.manual_seed(0)
    module = Layers().eval()
    inputs = {"x": normal(1, 4, 5, 6), "ids": np.array([[6, 0, 3]], np.int32)}
    tensors = tuple(map(torch.from_numpy, inputs.values()))
    ct.convert(
        torch.export.export(module, tensors).run_decompositions({}),
        inputs=[ct.TensorType(key, value.shape, value.dtype.type) for key, value in inputs.items()],
        compute_precision=precision,
        minimum_deployment_target=target,
        skip_model_load=True,
    ).save(str(FOLDER / f"{name}.mlpackage"))
    outputs = [value.detach().numpy() for value in module(*tensors)]
    save_data(name, inputs, [y.astype(np.int32) if y.dtype == np.int64 else y for y in outputs])


def make_coreml_flexible():
    """A program with an open batch size, and the "same" padding that PyTorch never asks for."""
    x, weight = normal(3, 2, 6, 5), normal(2, 2, 3, 2, seed=1)

    @mb.program([mb.TensorSpec((ct.converters.mil.mil.get_new_symbol(), 2, 6, 5))])
    def program(x):
        y = mb.conv(x=x, weight=weight, strides=[2, 2], pad_type="same")
        batch = mb.slice_by_size(x=mb.shape(x=y), begin=[0], size=[1])
        return mb.reshape(x=y, shape=mb.concat(values=[batch, [-1]], axis=0))

    ct.convert(
        program,
        inputs=[ct.TensorType("x", (ct.RangeDim(1, 8), 2, 6, 5))],
        convert_to="mlprogram",
        compute_precision=ct.precision.FLOAT32,
        skip_model_load=True,
    ).save(str(FOLDER / "coreml_flexible.mlpackage"))
    y = tf.nn.conv2d(x.transpose(0, 2, 3, 1), weight.transpose(2, 3, 1, 0), 2, "SAME").numpy()
    save_data("coreml_flexible", {"x": x}, [y.transpose(0, 3, 1, 2).reshape(3, -1)])


def make_coreml_transformer():
    path = FOLDER / "coreml_transformer.mlpackage"
    inputs, outputs = torch_transformer(path, "FLOAT32", width=8, length=5)
    save_data("coreml_transformer", inputs, outputs.values())


def make_coreml_neural_network():
    """The older kind of model, which is refused."""
    program = mb.program([mb.TensorSpec((2,))])(lambda x: mb.relu(x=x))
    model = ct.convert(program, convert_to="neuralnetwork", skip_model_load=True)
    model.save(str(FOLDER / "neural_network.mlmodel"))


def freeze(name, function, **inputs):
    save_data(name, inputs, freeze_function(function, inputs, FOLDER / f"{name}.pb"))


def make_keras_layers():
    keras.utils.set_random_seed(0)
    x = keras.Input((7, 6, 4))
    layers = [
        keras.layers.Conv2D(6, (3, 2), strides=2, padding="same", activation="relu6"),
        keras.layers.Conv2D(2, 2, activation="gelu"),
        keras.layers.DepthwiseConv2D(3, strides=2, depth_multiplier=2, activation="silu"),
        keras.layers.SeparableConv2D(3, 3, padding="same", activation="elu"),
        keras.layers.Conv2D(2, 3, dilation_rate=(2, 3), padding="same"),
        keras.layers.Conv2DTranspose(2, 3, strides=2, padding="same"),
        keras.layers.Conv2DTranspose(1, (2, 3), strides=(3, 1)),
        keras.layers.UpSampling2D((1, 2), interpolation="bilinear"),
        keras.layers.MaxPooling2D(3, 2, "same"),
        keras.layers.AveragePooling2D(3, 2, "same"),
        keras.layers.GlobalAveragePooling2D(),
        keras.layers.GlobalMaxPooling2D(),
        keras.layers.ZeroPadding2D(((0, 1), (2, 0))),
        keras.layers.BatchNormalization(),
        keras.layers.LayerNormalization(),
        keras.layers.Dense(3, activation="softmax"),
        keras.layers.Flatten(),
        keras.layers.LeakyReLU(0.1),
    ]
    model = keras.Model(x, [layer(x) for layer in layers])
    for weight in model.weights:
        weight.assign_add(keras.random.uniform(weight.shape, 0, 0.3))
    freeze("keras_layers", lambda x: model(x, training=False), x=normal(2, 7, 6, 4))


def tensorflow_ops(x, ids):
    rows, positive = tf.reshape(x, [-1, 4]), tf.abs(x) + 1
    channel, filters = normal(4, seed=1), normal(2, 3, 4, 2, seed=2)
    statistics = (channel, channel + 1, channel - 1, np.abs(channel))
    return [
        tf.nn.conv2d(x, filters, 1, [[0, 0], [1, 0], [2, 1], [0, 0]], dilations=[2, 1]),
        tf.compat.v1.nn.fused_batch_norm(x, *statistics, is_training=False)[0],
        tf.compat.v1.nn.fused_batch_norm(x, *statistics[:2])[0],
        tf.matmul(rows, rows, transpose_a=True),
        tf.matmul(x, x, adjoint_b=True),
        tf.einsum("nhwc,c->nw", x, channel),
        tf.pad(rows, [[1, 0], [2, 3]], "REFLECT"),
        tf.pad(rows, [[1, 0], [2, 3]], constant_values=2.0),
        tf.concat(tf.split(x, [1, -1], 2)[::-1], -2),
        tf.stack(tf.unstack(x, axis=3)[::-1], 1),
        tf.add_n([*tf.split(x, 2, 3), x[..., ::-2]]),
        tf.squeeze(tf.expand_dims(tf.transpose(x, [3, 0, 2, 1]), -1)),
        tf.where(tf.logical_and(x > 0, x <= 1), tf.math.log(positive), tf.math.rsqrt(positive)),
        tf.nn.log_softmax(tf.math.squared_difference(x, channel) / positive**channel),
        tf.math.erfc(x) + tf.nn.softplus(x) * tf.floor(x) - tf.maximum(tf.tanh(x), -x),
        tf.reduce_prod(x, 3) + tf.reduce_min(x, -1),
        tf.argmax(x, 3, tf.int32),
        tf.cast(x * 3, tf.int64),
        *tf.math.top_k(rows, 2),
        tf.math.in_top_k(ids, rows[:3], 2),
        tf.gather(rows, ids, axis=1),
        tf.one_hot(ids, 4),
        tf.cumsum(rows, 1, exclusive=True),
        tf.math.unsorted_segment_sum(rows[:3], ids, 5),
        tf.tensor_scatter_nd_add(rows, ids[:, None], rows[:3]),
        tf.tile(tf.reverse(ids, [0]), [2]),
    ]


def make_tensorflow_constants():
    """Constants of each type, which TensorFlow stores as a single value or as raw bytes."""
    types = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
    types += " complex64 complex128"

    def constants(x):
        return [
            x + 1,
            *(tf.constant(np.array(-3).astype(name), shape=[2, 2]) for name in types.split()),
            *(tf.constant(np.arange(-1, 2).astype(name)) for name in types.split()),
        ]

    freeze("tensorflow_constants", constants, x=normal(3))


def make_tensorflow_assertions():
    def checked(x):
        tf.debugging.assert_positive(x)
        tf.debugging.assert_less(x, 5.0)
        tf.debugging.assert_equal(tf.size(x), 3)
        return tf.debugging.check_numerics(x + 1, "sum")

    freeze("tensorflow_assertions", checked, x=np.float32([1, 2, 3]))


def main():
    make_coreml_layers("coreml_layers", ct.precision.FLOAT32, ct.target.iOS15)
    make_coreml_layers("coreml_layers_f16", ct.precision.FLOAT16, ct.target.iOS18)
    make_coreml_flexible()
    make_coreml_transformer()
    make_coreml_neural_network()
    make_keras_layers()
    make_tensorflow_constants()
    make_tensorflow_assertions()
    freeze("tensorflow_ops", tensorflow_ops, x=normal(1, 5, 3, 4), ids=np.int32([3, 0, 3]))
    for path in FOLDER.glob("*/executorch_*.json"):  # stack traces, and larger than the models
        path.unlink()


if __name__ == "__main__":
    main()
