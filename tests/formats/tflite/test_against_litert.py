"""TensorFlow Lite files give the integers of LiteRT's reference kernels, without floats."""

import re
from pathlib import Path

import numpy as np
import pytest
from litert_reference import reference_interpreter, reference_runs, run_reference
from written_models import WRITTEN, lstm_of_bytes, written

from bench.folders import TOLERANCE
from fusec import load

FILES = Path(__file__).with_name("files")
EXACT_FILES = sorted(set(FILES.glob("*.tflite")) - {FILES / "dense_weights.tflite"})
RUNS = 200


def assert_same(actual, expected, name, tolerance=TOLERANCE):
    if expected.dtype.kind == "f":
        atol = tolerance * max(np.abs(expected).max(), 1)
        np.testing.assert_allclose(actual, expected, 0, atol, err_msg=name, strict=True)
    else:
        np.testing.assert_array_equal(actual, expected, name, strict=True)


def check_runs(path, runs, tolerance=TOLERANCE, **options):
    model = load(path, **options)
    runner = None
    for inputs, expected in runs:
        runner = runner or (model.stream() if len(model.inputs) > len(inputs) else model)
        results = runner.run(
            {port.name: array for port, array in zip(runner.inputs, inputs, strict=True)}
        )
        for (name, actual), wanted in zip(results.items(), expected, strict=True):
            assert_same(actual, wanted, name, tolerance)


@pytest.mark.parametrize("path", EXACT_FILES, ids=lambda path: path.stem)
def test_converted_files(path, native_engine):
    check_runs(path, reference_runs(path, RUNS), engine=native_engine.name)


def test_quantised_weights_of_a_float_model_give_the_float_models_results():
    """A weight is off by up to 1/254 of its row's largest. LiteRT also rounds the input."""
    path = FILES / "dense_weights.tflite"
    check_runs(path, reference_runs(path, 5), tolerance=0.03)


@pytest.mark.parametrize("build", WRITTEN, ids=lambda build: build.__name__)
def test_written_files(build, native_engine, tmp_path):
    path = written(build, tmp_path)
    check_runs(path, reference_runs(path, RUNS), engine=native_engine.name)


@pytest.mark.parametrize("name", ["convolutions_i8", "dense_i8", "reductions_i8"])
def test_scalar_code_gives_the_same_bits(name):
    path = FILES / f"{name}.tflite"
    check_runs(path, reference_runs(path, RUNS), engine="cc", target="portable")


INTEGER_FAMILIES = ["convolutions", "dense", "pools", "arithmetic", "activations", "reductions"]


@pytest.mark.parametrize("name", [*INTEGER_FAMILIES, "lstm"])
def test_an_int8_model_uses_no_floating_point(shell, name):
    path = written(lstm_of_bytes, shell.folder) if name == "lstm" else FILES / f"{name}_i8.tflite"
    shell.run("compile", path, "--target", "portable", "-o", "model")
    source = re.sub(r"(?s)/\*.*?\*/|//[^\n]*|#[^\n]*", "", (shell.folder / "model.c").read_text())
    assert not re.findall(r"\b(?:float|double|\d+\.\d+f?)\b", source)


def test_an_open_size_follows_the_call_and_is_otherwise_the_files(shell):
    path = FILES / "open_sizes_f32.tflite"
    interpreter, runs = reference_interpreter(path), []
    for rows in 3, 1, 17:
        interpreter.resize_tensor_input(interpreter.get_input_details()[0]["index"], [rows, 8])
        interpreter.allocate_tensors()
        inputs = [np.linspace(-2, 2, rows * 8, dtype=np.float32).reshape(rows, 8)]
        runs.append((inputs, run_reference(interpreter, inputs)))
    check_runs(path, runs)
    shell.run("compile", path, "-o", "model")
    assert "f32[1, 8]" in (shell.folder / "model.h").read_text()


@pytest.mark.parametrize("stage", ["graph", "core"])
@pytest.mark.parametrize("name", ["convolutions_i8", "dense_i8", "reductions_i8", "control_f32"])
def test_a_dump_runs_as_its_file_does(shell, name, stage):
    path = FILES / f"{name}.tflite"
    shell.run("dump", path, "--stage", stage, "-o", "dump.fuse")
    check_runs(shell.folder / "dump.fuse", reference_runs(path, 20), engine="eval")


def test_the_grids_of_the_ports_are_properties():
    path = FILES / "pools_i8.tflite"
    (port,), properties = reference_interpreter(path).get_input_details(), load(path).properties
    assert np.float32(properties[port["name"] + ".scale"]) == port["quantization"][0]
    assert int(properties[port["name"] + ".zero_point"]) == port["quantization"][1]


@pytest.mark.full
def test_mobilenets():
    from bench.tflite_models import mobilenets

    for path in mobilenets():
        check_runs(path, reference_runs(path, 3))
