"""On `portable`, ONNX's int8 layers are rescaled without floats."""

import re

import numpy as np
import onnx
import pytest
import quantised_cases
from graphs import f32, make_model, new_graph, run_reference


def requantised_sum(g, *_):
    """The scales are powers of two, so that many results are halves, which go to even."""
    a, b = (g.input(quantised_cases.draw(g, np.int8, (9, 31))) for _ in range(2))
    left = g.op("DequantizeLinear", a, f32(0.5), np.array(3, np.int8))
    right = g.op("DequantizeLinear", b, f32(0.25), np.array(-8, np.int8))
    total = g.op("Clip", g.op("Sub", left, right), f32(-30.5), f32(41.5))
    return g.op("QuantizeLinear", total, f32(1), np.array(101, np.uint8))


@pytest.mark.parametrize(
    ("build", "form", "steps"),
    [
        (quantised_cases.convolution, "pairs", 1),
        (quantised_cases.convolution, "linear", 1),
        (quantised_cases.product, "pairs", 1),
        (quantised_cases.product, "linear", 1),
        (requantised_sum, None, 0),
    ],
)
def test_a_layer_needs_no_floats(shell, build, form, steps):
    g = new_graph("layer")
    output = build(g, form, 1, (np.uint8, np.int8), True)
    model = make_model(g, [onnx.ValueInfoProto(name=output)])
    inputs = {name: samples[0] for name, samples in g.samples.items()}
    np.savez(shell.folder / "inputs.npz", **inputs)
    arguments = shell.save(model), "--target", "portable"
    assert not re.search(r"\bf32\b", shell.run("dump", *arguments, "--stage", "loops").stdout)
    assert "f32" in shell.run("dump", *arguments, "--stage", "loops", "--exact").stdout
    shell.run("run", *arguments, "--engine", "cc", "-i", "inputs.npz", "-o", "out")
    (expected,) = run_reference(model, inputs)
    errors = np.abs(np.load(shell.folder / "out/output_0.npy").astype(int) - expected)
    assert errors.max() <= steps
    assert errors.mean() < 0.01
