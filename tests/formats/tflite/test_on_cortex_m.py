"""On each Cortex-M core under QEMU, C gives the results of LiteRT's reference kernels."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from lite_models import LiteModel
from litert_reference import reference_runs
from written_models import WRITTEN, written

from bench.devices import CORES, run_on_core
from bench.folders import TOLERANCE

FILES = Path(__file__).with_name("files")
RUNS = 12
SAME, VALID, RELU = 0, 1, 1
STRICT = "-O2 -Wall -Wextra -Werror"

USUAL = ["convolutions_i8", "dense_i8", "pools_i8", "arithmetic_i8", "dense_f32", "pools_f32"]
QUICK = {(name, core) for name in USUAL for core in ("M4", "M55")}
QUICK |= {("convolutions_i16", "M55"), ("recurrent_f32", "M4"), ("lstm_i8", "M4"), ("svdf", "M55")}
CONVERTED = {path.stem for path in FILES.glob("*.tflite")} - {"dense_weights"}  # which is not exact
BUILDERS = {build.__name__: build for build in WRITTEN}


def on_each_core(names):
    return [
        pytest.param(name, core, marks=[] if (name, core) in QUICK else pytest.mark.full)
        for name in sorted(names)
        for core in ("M4", "M55", "M3")
    ]


def check_on_core(fusec, path, core, folder):
    inputs, expected = zip(*reference_runs(path, RUNS), strict=True)
    run = run_on_core(fusec, path, CORES[core], inputs, expected[0], folder, STRICT)
    for results, wanted in zip(run.outputs, expected, strict=True):
        for actual, right in zip(results, wanted, strict=True):
            slack = TOLERANCE * max(np.abs(right).max(), 1) if right.dtype.kind == "f" else 0
            np.testing.assert_allclose(actual, right, 0, slack, strict=True)
    return run


@pytest.mark.parametrize("name, core", on_each_core(CONVERTED))
def test_converted_files(fusec, name, core, tmp_path):
    check_on_core(fusec, FILES / f"{name}.tflite", core, tmp_path)


@pytest.mark.parametrize("name, core", on_each_core(BUILDERS))
def test_written_files(fusec, name, core, tmp_path):
    check_on_core(fusec, written(BUILDERS[name], tmp_path), core, tmp_path)


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55", "portable"])
@pytest.mark.parametrize("name", ["convolutions_i16", "dense_i16"])
def test_sixteen_by_eight_keeps_its_factors_narrow(shell, name, target):
    graph = shell.run("dump", FILES / f"{name}.tflite", "--target", target, "--stage", "fused")
    factors = re.findall(r"sum over .*\n +(.*)", graph.stdout)
    tensors = set(re.findall(r"(%\d+)\[", " ".join(factors)))
    assert {re.search(rf"{tensor}: (\w+)", graph.stdout)[1] for tensor in tensors} == {"i8", "i16"}


@pytest.mark.parametrize("compiler_flags", ["-O2", "-Os"])
def test_helium_compares_each_lane_and_knows_nan(fusec, compiler_flags, tmp_path):
    lines = [
        "fusec 1",
        "graph g(f32[64] a, f32[64] b) -> (less, at_most, same, other, truth, low, high, whole):",
        "  less, at_most, same, other, truth = a < b, a <= b, a == b, a != b, bool(a)",
        "  low, high, whole = min(a, b), max(a, b), i32(a)",
    ]
    (tmp_path / "g.fuse").write_text("\n".join(lines) + "\n")
    values = np.float32([np.nan, -np.inf, -2.5, 0, 1, 1.5, 3e9, np.inf])
    a, b = np.repeat(values, 8), np.tile(values, 8)
    whole = np.nan_to_num(a.astype(float)).clip(-(2**31), 2**31 - 1).astype(np.int32)
    expected = [a < b, a <= b, a == b, a != b, a != 0, np.minimum(a, b), np.maximum(a, b), whole]
    run = run_on_core(
        fusec, tmp_path / "g.fuse", CORES["M55"], [[a, b]], expected, tmp_path, compiler_flags
    )
    for actual, right in zip(run.outputs[0], expected, strict=True):
        np.testing.assert_array_equal(actual, right)


class Network:
    """Layers in a row, whose scales differ, and keep each result spread over its range."""

    def __init__(self, *shape):
        self.model, self.channels, self.scale = LiteModel(), shape[-1], 0.05
        self.last = self.model.input("i1", shape, self.scale, 3)

    def add_layer(self, name, options, shape, channels, **fields):
        generator, terms = self.model.generator, np.prod(shape) / channels
        weights = self.model.weights("i1", shape, 0.012 / np.sqrt(terms))
        bias = self.model.weights("i4", [channels], self.scale * 0.012 / np.sqrt(terms))
        self.scale *= generator.uniform(0.7, 0.9)
        result = self.model.tensor("i1", [], self.scale, int(generator.integers(-20, 20)))
        self.last = self.model.op(name, [self.last, weights, bias], result, options, **fields)
        self.channels = channels

    def convolve(self, channels, height=1, width=1, step=1, **fields):
        shape, fields = [channels, height, width, self.channels], fields | {"strideH": step}
        self.add_layer("CONV_2D", "Conv2D", shape, channels, strideW=step, **fields)

    def depthwise(self, step=1):
        name, shape = "DEPTHWISE_CONV_2D", [1, 3, 3, self.channels]
        fields = {"strideW": step, "strideH": step, "depthMultiplier": 1}
        self.add_layer(name, "DepthwiseConv2D", shape, self.channels, **fields)

    def dense(self, channels):
        self.add_layer("FULLY_CONNECTED", "FullyConnected", [channels, self.channels], channels)

    def add(self, other):
        result = self.model.tensor("i1", [], 1.5 * self.scale)
        self.last = self.model.op("ADD", [self.last, other], result, "Add")

    def save(self, folder):
        self.model.graph.outputs = [self.last]
        return self.model.save(folder / "network.tflite")


@pytest.mark.parametrize("core", ["M4", "M55", "M3"])
def test_layers_of_odd_sizes_that_grow_and_shrink(fusec, core, tmp_path):
    network = Network(1, 13, 9, 3)
    network.convolve(7, 3, 3)
    network.depthwise()
    network.convolve(20, fusedActivationFunction=RELU)
    shortcut = network.last
    network.convolve(31, 2, 3)
    network.convolve(20)
    network.add(shortcut)
    network.depthwise(step=2)
    network.convolve(6, 3, 2, padding=VALID)
    network.convolve(68)
    network.dense(5)
    check_on_core(fusec, network.save(tmp_path), core, tmp_path)


@pytest.mark.parametrize("core", ["M4", "M55"])
def test_separable_layers_take_the_room_of_one_padded_tensor(fusec, core, tmp_path):
    network = Network(1, 12, 5, 4)
    for _ in range(3):
        network.convolve(64)
        network.depthwise()
    network.convolve(4)
    run = check_on_core(fusec, network.save(tmp_path), core, tmp_path)
    assert run.workspace == 14 * 7 * 64


@pytest.mark.parametrize("core, step", [("M4", 1), ("M55", 2)])
def test_a_wide_tensor_between_narrow_ones_is_never_whole(fusec, core, step, tmp_path):
    network = Network(1, 37, 31, 4)
    network.convolve(64)
    network.depthwise(step)
    network.convolve(4)
    network.convolve(3, 3, 3)
    run = check_on_core(fusec, network.save(tmp_path), core, tmp_path)
    assert run.workspace < 37 * 31 * 64 / 2


def test_a_shortcut_keeps_only_its_own_room(fusec, tmp_path):
    network = Network(1, 8, 8, 4)
    network.convolve(64)
    network.convolve(4)
    shortcut = network.last
    network.convolve(48)
    network.convolve(4)
    network.add(shortcut)
    run = check_on_core(fusec, network.save(tmp_path), "M4", tmp_path)
    assert run.workspace < 8 * 8 * (64 + 8)


@pytest.mark.parametrize("core", ["M4", "M55"])
def test_equal_layers_share_one_function(fusec, core, tmp_path):
    network = Network(1, 32)
    for _ in range(4):
        network.dense(32)
    check_on_core(fusec, network.save(tmp_path), core, tmp_path)
    assert len(re.findall("^KERNEL ", (tmp_path / "model.c").read_text(), re.M)) == 1


def build_object(shell, target, flags, *options):
    shell.run("compile", FILES / "dense_i8.tflite", "--target", target, "-o", "m", *options)
    command = ["arm-none-eabi-gcc", *flags.split(), "-c", "m.c"]
    return subprocess.run(command, cwd=shell.folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    "target, flags",
    [
        ("cortex-m4", "-mcpu=cortex-m3"),
        ("cortex-m55", "-mcpu=cortex-m4"),
        ("cortex-m55", "-mcpu=cortex-m55 -mfloat-abi=soft"),
    ],
)
def test_code_for_another_core_names_the_flag(shell, target, flags):
    message = build_object(shell, target, flags).stderr
    assert re.search(f"#error .*--target {target}.*-mcpu={target}", message)


@pytest.mark.parametrize(
    "target, weights", [("cortex-m4", "source"), ("cortex-m4", "incbin"), ("portable", "source")]
)
def test_sections_of_the_users_own(shell, target, weights):
    flags = '-mcpu=cortex-m7 -O1 -DFUSEC_WEIGHTS_SECTION=".qspi" -DFUSEC_KERNEL_SECTION=".itcm"'
    assert build_object(shell, target, flags, "--weights", weights).returncode == 0
    symbols = subprocess.check_output(
        ["arm-none-eabi-objdump", "-t", shell.folder / "m.o"]
    ).decode()
    assert set(re.findall(r"(\S+)\t.* m_weights", symbols)) == {".qspi"}
    assert set(re.findall(r"(\S+)\t.* contract_", symbols)) == {".itcm"}


def test_only_c_is_made(shell):
    command = ["dump", FILES / "dense_i8.tflite", "--target", "cortex-m4", "--stage", "llvm"]
    assert re.search("only C is made|without LLVM", shell.fails(*command))
