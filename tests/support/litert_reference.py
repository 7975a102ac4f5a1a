"""Inputs for a TensorFlow Lite file, and what LiteRT's reference kernels make of them."""

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType


def reference_interpreter(path):
    kernels = OpResolverType.BUILTIN_REF
    interpreter = Interpreter(model_path=str(path), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    return interpreter


def random_input(generator, dtype, shape):
    """Noise of some mean and strength, since a network answers all plain noise alike."""
    if np.dtype(dtype).kind == "f":
        return generator.normal(0.4, 2, shape).astype(dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    spread = (high - low) * generator.choice([0.01, 0.1, 0.3, 0.6])
    noise = generator.normal(generator.uniform(low, high), spread, shape)
    return noise.clip(low, high).astype(dtype)


def run_reference(interpreter, inputs):
    for port, array in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(port["index"], array)
    interpreter.invoke()
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def reference_runs(path, count):
    """Yield the inputs and the outputs of so many runs in a row. Variables keep their values."""
    interpreter, generator = reference_interpreter(path), np.random.default_rng(0)
    ports = interpreter.get_input_details()
    for _ in range(count):
        inputs = [random_input(generator, port["dtype"], port["shape"]) for port in ports]
        yield inputs, run_reference(interpreter, inputs)
