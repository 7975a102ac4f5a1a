"""Frozen graphs, each beside a .npz of its inputs and of what TensorFlow gives for them."""

from pathlib import Path

import numpy as np

import fusec
from bench.converted_models import freeze_function
from bench.folders import TOLERANCE

FILES = Path(__file__).with_name("files")


def save_case(path, function, inputs):
    outputs = freeze_function(function, inputs, path)
    named = {f"output_{number}": output for number, output in enumerate(outputs)}
    np.savez_compressed(path.with_suffix(".npz"), **inputs, **named)


def check_case(path, **options):
    data = dict(np.load(path.with_suffix(".npz")))
    inputs = {name: array for name, array in data.items() if not name.startswith("output_")}
    outputs = fusec.load(path, **options).run(inputs)
    assert len(outputs) == len(data) - len(inputs)
    for number, (name, actual) in enumerate(outputs.items()):
        expected = data[f"output_{number}"]
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        atol = TOLERANCE * scale if expected.dtype.kind in "fc" else 0
        np.testing.assert_allclose(actual, expected, 0, atol, err_msg=name, strict=True)
