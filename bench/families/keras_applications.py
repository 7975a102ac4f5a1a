"""The smallest member of each family in `keras.applications`, at the smallest image it takes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bench.converted_models import freeze_function
from bench.folders import Array, Tensors

# The member's name, and the side of its image.
MEMBERS = {
    "convnext": ("ConvNeXtTiny", 32),
    "densenet": ("DenseNet121", 32),
    "efficientnet": ("EfficientNetB0", 32),
    "efficientnet_v2": ("EfficientNetV2B0", 32),
    "inception_resnet_v2": ("InceptionResNetV2", 75),
    "inception_v3": ("InceptionV3", 75),
    "mobilenet": ("MobileNet", 32),
    "mobilenet_v2": ("MobileNetV2", 32),
    "mobilenet_v3": ("MobileNetV3Small", 32),
    "nasnet": ("NASNetMobile", 32),
    "resnet": ("ResNet50", 32),
    "resnet_v2": ("ResNet50V2", 32),
    "vgg": ("VGG16", 32),
    "xception": ("Xception", 71),
}


def pictures(count: int, side: int, seed: int) -> Array:
    """Noise around a colour for each, since pooling makes all plain noise look alike."""
    generator = np.random.default_rng(seed)
    noise = generator.uniform(0, 127, (count, side, side, 3))
    return (noise + generator.uniform(0, 127, (count, 1, 1, 3))).astype(np.float32)


def random_network(family: str) -> Callable[[Any], Any]:
    """Keras' first weights would let the signal die out, and hide each bias and layer scale."""
    import keras

    member, side = MEMBERS[family]
    keras.utils.set_random_seed(0)
    model = getattr(keras.applications, member)(
        weights=None, input_shape=(side, side, 3), classes=10, classifier_activation=None
    )
    generator = np.random.default_rng(0)
    for layer in model.layers:
        is_normalisation = isinstance(layer, keras.layers.BatchNormalization)
        if is_normalisation:
            layer.momentum = 0.0
        for weight in (weight for weight in layer.trainable_weights if weight.ndim == 1):
            if is_normalisation:
                weight.assign(
                    generator.uniform(0.5, 1.5 if weight is layer.beta else 1, weight.shape)
                )
            else:
                weight.assign_add(generator.normal(0, 0.05, weight.shape))
    model(pictures(8, side, seed=2), training=True)
    return lambda x: model(x, training=False)


def write_frozen(family: str, path: Path) -> list[tuple[Tensors, Tensors]]:
    network, side = random_network(family), MEMBERS[family][1]
    first, second = ({"x": pictures(1, side, seed)} for seed in (0, 1))
    (y,) = freeze_function(network, first, path)
    return [(first, {"y": y}), (second, {"y": np.asarray(network(second["x"]))})]


def convert_to_onnx(frozen: Path, path: Path) -> None:
    import tensorflow as tf
    import tf2onnx

    graph = tf.compat.v1.GraphDef.FromString(frozen.read_bytes())
    tf2onnx.convert.from_graph_def(
        graph, input_names=["x:0"], output_names=["Identity:0"], opset=17, output_path=str(path)
    )
