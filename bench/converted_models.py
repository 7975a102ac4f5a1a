"""Networks with random weights, as Core ML packages and frozen TensorFlow graphs.

Each is written by its framework's own tools, and its expected outputs come from the network before
conversion. Those packages are in requirements-full.txt, and are imported only to make a model.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.folders import TOLERANCE, Tensors

# Every op of an f16 program rounds its result to 11 bits, and the original does not.
F16_TOLERANCE = 5e-3

Example = tuple[Tensors, Tensors]  # inputs and outputs


@dataclass(frozen=True)
class ConvertedModel:
    file_name: str
    write: Callable[[Path], Example]
    tolerance: float = TOLERANCE


def normal(*shape: int, seed: int = 0) -> Any:
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def convert_module(module: Any, x: Any, path: Path, precision: str) -> Example:
    """Save a PyTorch module as an ML Program, in "FLOAT16" or "FLOAT32"."""
    import coremltools as ct
    import torch

    program = torch.export.export(module.eval(), (torch.from_numpy(x),))
    ct.convert(
        program.run_decompositions({}),
        inputs=[ct.TensorType("x", x.shape)],
        outputs=[ct.TensorType("y")],
        convert_to="mlprogram",
        compute_precision=ct.precision[precision],
        skip_model_load=True,
    ).save(str(path))
    return {"x": x}, {"y": module(torch.from_numpy(x)).detach().numpy()}


def freeze_function(function: Callable[..., Any], inputs: Tensors, path: Path) -> list[Any]:
    """Save a TensorFlow function as a frozen graph, and return what it gives for `inputs`."""
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    specs = [tf.TensorSpec(value.shape, value.dtype, name) for name, value in inputs.items()]
    traced = tf.function(function, autograph=False).get_concrete_function(*specs)
    frozen = convert_variables_to_constants_v2(traced, lower_control_flow=False)
    path.write_bytes(frozen.graph.as_graph_def().SerializeToString())
    results = function(*map(tf.constant, inputs.values()))
    return [np.asarray(result) for result in tf.nest.flatten(results)]


def torch_mobilenet(path: Path, precision: str) -> Example:
    import torch
    import torchvision

    torch.manual_seed(0)
    module = torchvision.models.mobilenet_v2()
    # With their initial statistics the normalisations would let the signal die out.
    for layer in module.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
            torch.nn.init.uniform_(layer.weight, 0.5, 1)
            torch.nn.init.uniform_(layer.bias, 0.5, 1.5)
    with torch.no_grad():
        module.train()(torch.from_numpy(normal(2, 3, 224, 224, seed=1)))
    return convert_module(module, normal(1, 3, 224, 224), path, precision)


def torch_transformer(path: Path, precision: str, width: int = 256, length: int = 64) -> Example:
    import torch

    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(width, 4, 2 * width, batch_first=True)
    module = torch.nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    with torch.no_grad():  # the layers begin as copies, and with biases of 0
        for parameter in module.parameters():
            parameter += 0.05 * torch.randn_like(parameter)
    return convert_module(module, normal(2, length, width), path, precision)


def random_keras_mobilenet() -> Any:
    import keras

    keras.utils.set_random_seed(0)
    model = keras.applications.MobileNetV2(weights=None)
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
            layer.gamma.assign(keras.random.uniform(layer.gamma.shape, 0.5, 1))
            layer.beta.assign(keras.random.uniform(layer.beta.shape, 0.5, 1.5))
    model(normal(2, 224, 224, 3, seed=1), training=True)
    return model


def keras_mobilenet(path: Path) -> Example:
    model, inputs = random_keras_mobilenet(), {"x": normal(1, 224, 224, 3)}
    (y,) = freeze_function(lambda x: model(x, training=False), inputs, path)
    return inputs, {"Identity": y}


def package(write: Callable[..., Example], precision: str) -> ConvertedModel:
    tolerance = F16_TOLERANCE if precision == "FLOAT16" else TOLERANCE
    return ConvertedModel("model.mlpackage", partial(write, precision=precision), tolerance)


# Those that have the architecture of the benchmark's `mobilenetv2`, and are timed beside it.
MOBILENETS = ["coreml_mobilenetv2", "coreml_mobilenetv2_f16", "keras_mobilenetv2"]

CONVERTED_MODELS = {
    "coreml_mobilenetv2": package(torch_mobilenet, "FLOAT32"),
    "coreml_mobilenetv2_f16": package(torch_mobilenet, "FLOAT16"),
    "coreml_transformer": package(torch_transformer, "FLOAT32"),
    "coreml_transformer_f16": package(torch_transformer, "FLOAT16"),
    "keras_mobilenetv2": ConvertedModel("model.pb", keras_mobilenet),
}
