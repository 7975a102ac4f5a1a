"""Whole models as generated C and through the JIT, against ONNX Runtime."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from engines import Engine, native_engines

from bench.cache import DOWNLOADED_MODELS, cached_folder, tolerance_of
from bench.folders import dim_flags, read_folder
from bench.generated import build_c, generate_c, with_seed, workspace_bytes
from bench.models import MODELS
from bench.packaged_models import PACKAGED_MODELS

NAMES = [
    *MODELS,
    *PACKAGED_MODELS,
    *(pytest.param(name, marks=pytest.mark.full) for name in DOWNLOADED_MODELS),
]
STRICT = ["-Wall", "-Wextra", "-Werror"]
DIGITS = Path(__file__).parents[2] / "examples/digits"


def run_program(program, folder):
    """Run the program of `compile --main` on raw files, and return its outputs."""
    values = with_seed(program.parent, folder.inputs.values())
    inputs = [program.with_name(f"in{index}.bin") for index in range(len(values))]
    outputs = [program.with_name(f"{program.name}{i}.bin") for i in range(len(folder.outputs))]
    for path, value in zip(inputs, values, strict=True):
        value.tofile(path)
    subprocess.run([program, *inputs, *outputs], check=True)
    expected = zip(outputs, folder.outputs.values(), strict=True)
    return [np.fromfile(path, like.dtype).reshape(like.shape) for path, like in expected]


def run_engine(fusec, engine, folder, directory):
    data = folder.model.parent / "test_data_set_0"
    inputs = [word for i in range(len(folder.inputs)) for word in ("-i", data / f"input_{i}.pb")]
    directory.mkdir()
    process = engine.run(
        fusec, "run", folder.model, *inputs, *dim_flags(folder.bounds), "-o", directory
    )
    assert process.returncode == 0, process.stderr
    return [np.load(directory / f"output_{index}.npy") for index in range(len(folder.outputs))]


@pytest.mark.parametrize("name", NAMES)
def test_generated_c(fusec, name, tmp_path):
    folder = read_folder(cached_folder(name))
    generate_c(fusec, folder, tmp_path, "--main")
    for cc in ("gcc", "clang"):
        build_c(cc, tmp_path / cc, *STRICT)
        assert folder.error_of(run_program(tmp_path / cc, folder)) <= tolerance_of(name), cc


@pytest.mark.parametrize(
    "name", ["mlp", "chain_small", "kws", "lstm", pytest.param("dlrm", marks=pytest.mark.full)]
)
def test_portable_c_is_iso_c99(fusec, name, tmp_path):
    folder = read_folder(cached_folder(name))
    generate_c(fusec, folder, tmp_path, "--main", "--target", "portable")
    for cc in ("gcc", "clang"):
        build_c(cc, tmp_path / cc, *STRICT, "-std=c99", "-pedantic")
        assert folder.error_of(run_program(tmp_path / cc, folder)) <= tolerance_of(name), cc


@pytest.mark.parametrize("name", NAMES)
def test_engines_and_threads_give_the_same_bits(fusec, name, tmp_path):
    folder = read_folder(cached_folder(name))
    compiled = [engine.name for engine in native_engines(fusec) if engine.name != "eval"]
    one_thread = Engine("jit" if "jit" in compiled else "cc")
    engines = [one_thread, *(Engine(engine, threads=2) for engine in compiled)]
    first, *others = (run_engine(fusec, e, folder, tmp_path / str(e)) for e in engines)
    assert folder.error_of(first) <= tolerance_of(name)
    for engine, outputs in zip(engines[1:], others, strict=True):
        for actual, expected in zip(outputs, first, strict=True):
            bits = f"u{expected.itemsize}"
            np.testing.assert_array_equal(actual.view(bits), expected.view(bits), str(engine))


@pytest.mark.parametrize(("name", "limit"), [("chain", 0), ("resnet18", 8_000_000)])
def test_workspace_stays_small(fusec, name, limit, tmp_path):
    generate_c(fusec, read_folder(cached_folder(name)), tmp_path)
    assert workspace_bytes(tmp_path) <= limit


def test_a_residual_network_stays_channels_last(shell):
    text = shell.run("dump", cached_folder("resnet18") / "model.onnx", "--target=avx512").stdout
    assert set(re.findall(r"axes in memory (\d \d \d \d)$", text, re.MULTILINE)) == {"0 2 3 1"}


def test_long_attention_stores_its_scores_in_runs(shell):
    (shell.folder / "model.fuse").write_text("""fusec 1
graph g(f32[2, 1500, 64] Q, f32[2, 1500, 64] K, f32[2, 1500, 64] V) -> (y):
  y = onnx.MatMul(onnx.Softmax(onnx.MatMul(Q, onnx.Transpose(K, perm=[0, 2, 1]))), V)
""")
    assert (
        "store_strided"
        not in shell.run("dump", "model.fuse", "--stage=c", "--target=avx512").stdout
    )


def test_the_example_reads_each_digit(fusec, tmp_path):
    subprocess.run(
        [fusec, "compile", DIGITS / "digits.onnx", "-o", tmp_path / "digits"], check=True
    )
    build_c("cc", tmp_path / "classify", *STRICT, f"-I{tmp_path}", str(DIGITS / "classify.c"))
    for digit in "0123456789":
        output = subprocess.check_output([tmp_path / "classify", digit], text=True)
        assert output.endswith(f"reads this as {digit}.\n")
