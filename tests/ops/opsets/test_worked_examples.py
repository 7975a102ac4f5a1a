"""The worked examples of the caffe2, torch, mil and ge dialects, and a chain that mixes them."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from commands import Shell
from op_cases import DTYPES, Case, write_case
from verifying import verify_all

from bench.folders import write_data_set

EXAMPLES = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_text())
# `verify` adds its two tolerances, so half of each is within the bound that the examples state.
TOLERANCES = {"f32": 5e-6, "c64": 5e-6, "f64": 5e-13, "c128": 5e-13}

both_ways = pytest.mark.parametrize("constant", [False, True], ids=["inputs", "constants"])


def array_of(tensor):
    dtype = DTYPES[tensor["dtype"]]
    data = [complex(*pair) for pair in tensor["data"]] if dtype.kind == "c" else tensor["data"]
    return np.array(data, dtype).reshape(tensor["shape"])


def write_examples(root, outcome, constant):
    """Return the examples that have this key, by their folders."""
    folders = {}
    for number, example in enumerate(EXAMPLES):
        if outcome in example:
            op = f"{example['dialect']}.{example['op']}"
            inputs, outputs = ([*map(array_of, example.get(k, []))] for k in ("inputs", "outputs"))
            case = Case(op, inputs, example["attrs"], outputs)
            folders[write_case(case, root / f"{op}_{number}", constant=constant)] = example
    return folders


@both_ways
@pytest.mark.sweep
def test_results(verify, native_engine, constant, tmp_path):
    groups = {}
    for folder, example in write_examples(tmp_path, "outputs", constant).items():
        groups.setdefault(TOLERANCES.get(example["outputs"][0]["dtype"], 0), []).append(folder)
    for tolerance, folders in groups.items():
        verify(native_engine, folders, f"--rtol={tolerance}", f"--atol={tolerance}")


@both_ways
def test_errors(fusec, native_engine, constant, tmp_path):
    examples = write_examples(tmp_path, "error", constant)
    results = verify_all(fusec, native_engine, [], list(examples))
    wrong = [
        f"{folder.name}: {result}"
        for folder, result in results.items()
        if result.verdict != "FAIL" or examples[folder]["message"] not in result.cause
    ]
    assert not wrong, "\n".join(wrong)


def calls_of(shell, model):
    """Return the lines of the compiled model's entry function."""
    loops = shell.run("dump", model, "--stage", "loops").stdout
    return loops.partition("\nentry:")[2].strip().splitlines()


def test_constants_fold_to_copies(fusec, tmp_path):
    shell = Shell(fusec, tmp_path)
    for folder in write_examples(tmp_path, "outputs", constant=True):
        for call in calls_of(shell, folder / "model.onnx"):
            assert re.fullmatch(r'\s*\w+\(output\d(, const\d)?\)  # "a copy".*', call), folder.name


CHAIN = """fusec 1
graph chain(f32[5, 35] x, f32[5] bias, f32[35] scale) -> (y):
  a = caffe2.Add(x, bias, broadcast=1, axis=0)
  b = mil.mul(a, scale)
  c = ge.ReverseV2D(b, axis=[0])
  d = ge.SelectV2(caffe2.GT(c, x), c, onnx.Neg(x))
  y = onnx.Relu(torch.ExpandDims(mil.maximum(d, scale), dims=[0]))
"""


def test_mixed_chain_is_one_kernel(fusec, verify, native_engine, tmp_path):
    rng = np.random.default_rng(0)
    x, bias, scale = (rng.standard_normal(shape, np.float32) for shape in ([5, 35], 5, 35))
    c = ((x + bias[:, None]) * scale)[::-1]
    y = np.maximum(np.maximum(np.where(c > x, c, -x), scale), 0)[None]
    (tmp_path / "model.fuse").write_text(CHAIN)
    write_data_set(tmp_path, 0, {"x": x, "bias": bias, "scale": scale}, {"y": y})
    verify(native_engine, [tmp_path])
    assert len(calls_of(Shell(fusec, tmp_path), "model.fuse")) == 1
