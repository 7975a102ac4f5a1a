"""The targets with 128-bit vectors and no fused multiply-add: sse2 and wasm."""

import platform
import subprocess
from pathlib import Path

import numpy as np
import pytest
import quantised_cases
from commands import model_of, one_node, value
from cross import System, export_examples, export_folder, wrong_cases
from engines import native_engines
from graphs import ATOL, RTOL, new_graph, write_case
from litert_reference import reference_runs
from onnx import TensorProto, helper
from regression_cases import CASES

from bench.cache import cached_folder
from bench.webassembly import START_WASI

needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="builds for x86-64")
FIRST_X86_64 = "qemu-x86_64 -cpu qemu64,-sse3"
SSE2 = System("sse2", "sse2", "gcc -O2", FIRST_X86_64)
SSE2_CLANG = System("sse2-clang", "sse2", "clang -O2", FIRST_X86_64)
WASM = System("wasm", "wasm", "clang --target=wasm32-wasi -O2", " ".join(START_WASI))


def systems(*usual):
    """All three, of which those that are not named need --full."""
    return [
        pytest.param(s, marks=[needs_x86] * (s != WASM) + [pytest.mark.full] * (s not in usual))
        for s in (SSE2, SSE2_CLANG, WASM)
    ]


@pytest.fixture
def sample(pytestconfig):
    """Takes every nth of some cases, or with --full all of them."""
    return lambda cases, n: list(cases)[:: 1 if pytestconfig.getoption("--full") else n]


def wrong_folders(fusec, system, folders, root, *tolerances):
    cases = [
        export_folder(fusec, system.target, folder, root / f"m{number}")
        for number, folder in enumerate(folders)
    ]
    return wrong_cases(system, cases, root, *tolerances)


@pytest.mark.parametrize("system", systems(WASM), ids=str)
def test_schema_examples(fusec, system, sample, tmp_path):
    cases = sample(export_examples(fusec, system.target, tmp_path), 40)
    assert not wrong_cases(system, cases, tmp_path, 1e-3, 1e-7)


@pytest.mark.parametrize("system", systems(SSE2, WASM), ids=str)
def test_reported_faults(fusec, system, sample, tmp_path):
    folders = []
    for build in sample(CASES, 16):
        graph = new_graph(build.__name__)
        build(graph)
        folders.append(tmp_path / build.__name__)
        write_case(graph, folders[-1], confirm=True)
    assert not wrong_folders(fusec, system, folders, tmp_path, RTOL, ATOL)


@pytest.mark.parametrize("system", systems(WASM), ids=str)
def test_quantised_ops_are_within_one_step(fusec, system, sample, tmp_path):
    folders = sample(quantised_cases.write_folders(tmp_path), 8)
    assert not wrong_folders(fusec, system, folders, tmp_path, 1e-6, 0, 1)


@pytest.mark.full
@pytest.mark.parametrize("system", systems(), ids=str)
def test_whole_models(fusec, system, tmp_path):
    folders = [cached_folder("kws"), cached_folder("lstm")]
    assert not wrong_folders(fusec, system, folders, tmp_path, RTOL, ATOL)


def run_as_program(shell, system, model, inputs, outputs):
    """Return the outputs of the program that --main writes."""
    shell.run("compile", model, "--target", system.target, "--main", "-o", "m")
    files = [f"{k}.npy" for k in range(len(inputs) + outputs)]
    for file, array in zip(files, inputs, strict=False):
        np.save(shell.folder / file, array)
    for command in (f"{system.compiler} m.c -lm -o m", f"{system.emulator} m {' '.join(files)}"):
        subprocess.run(command.split(), cwd=shell.folder, check=True)
    return [np.load(shell.folder / file) for file in files[len(inputs) :]]


@pytest.mark.parametrize("system", systems(), ids=str)
@pytest.mark.parametrize("name", ["convolutions_i8", "dense_i8", "arithmetic_i8"])
def test_tflite_integers_are_exact(shell, system, name):
    model = Path(__file__).parents[1] / f"formats/tflite/files/{name}.tflite"
    ((inputs, expected),) = reference_runs(model, 1)
    outputs = run_as_program(shell, system, model, inputs, len(expected))
    for got, wanted in zip(outputs, expected, strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)


def assert_same_bits(got, expected):
    """But for those of a NaN."""
    np.testing.assert_array_equal(got, expected, strict=True)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(got[numbers]), np.signbit(expected[numbers]))


@pytest.mark.parametrize("system", systems(SSE2), ids=str)
def test_roundings_and_halves_at_every_edge(shell, system):
    """Each f16, the ties between them, and each side of those and of the ties between integers."""
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    whole = np.ldexp(np.float32(1), np.arange(20, 34)[:, None]) + np.float32([-1.5, -1, -0.5, 1])
    with np.errstate(all="ignore"):
        widened = halves.astype(np.float32)
        edges = np.r_[widened, (widened[1:] + widened[:-1]) / 2, 65520, whole.flat, -whole.ravel()]
        edges = edges.astype(np.float32)
        x = np.concatenate(
            [edges, *(np.nextafter(edges, end) for end in np.float32([-1e38, 1e38]))]
        )
        expected = [np.rint(x), np.floor(x), np.ceil(x), x.astype(np.float16), widened]
    nodes = [helper.make_node(op, ["x"], [op]) for op in ("Round", "Floor", "Ceil")]
    nodes.append(helper.make_node("Cast", ["x"], ["narrowed"], to=TensorProto.FLOAT16))
    nodes.append(helper.make_node("Cast", ["halves"], ["widened"], to=TensorProto.FLOAT))
    inputs = [value("x", x.shape), value("halves", halves.shape, TensorProto.FLOAT16)]
    model = model_of(nodes, inputs, [node.output[0] for node in nodes])
    outputs = run_as_program(shell, system, shell.save(model), [x, halves], len(nodes))
    for got, wanted in zip(outputs, expected, strict=True):
        assert_same_bits(got, wanted)


@needs_x86
def test_native_is_sse2_without_avx2(shell, fusec):
    if "jit" not in [engine.name for engine in native_engines(fusec)]:
        pytest.skip("needs LLVM")
    x = np.arange(128, dtype=np.float32).reshape(2, 64)
    weights = {"w": 2 * np.eye(64, dtype=np.float32)}
    model = shell.save(one_node("MatMul", [value("x", x.shape)], weights))
    np.save(shell.folder / "x.npy", x)

    def on_nehalem(*arguments):
        command = ["qemu-x86_64", "-cpu", "Nehalem", Path(fusec).absolute(), *arguments]
        return subprocess.check_output(command, cwd=shell.folder, text=True)

    assert "target sse2" in on_nehalem("dump", model, "--stage", "loops")
    on_nehalem("run", model, "--engine", "jit", "-i", "x.npy", "-o", ".")
    np.testing.assert_array_equal(np.load(shell.folder / "output_0.npy"), 2 * x)


@pytest.mark.full
def test_large_weights_for_wasm_need_no_assembler(shell):
    weights = {"w": np.full((2100, 2048), 0.1, np.float32)}
    model = shell.save(one_node("MatMul", [value("x", [1, 2100])], weights))
    command = ["compile", model, "--target", "wasm", "-o", "m"]
    assert "use --weights source" in shell.fails(*command, "--weights", "incbin")
    shell.run(*command)
    assert not (shell.folder / "m.c.bin").exists()
