"""Generated C on other processors and compilers, quantised ops, and the limits of small devices."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import quantised_cases
from commands import one_node, value
from cross import WARNINGS, System, export_examples, export_folder, merge_sources, wrong_cases
from engines import CPU_FLAGS, cpu_runs, native_engines
from graphs import ATOL, RTOL, f32, new_graph, write_case
from onnx import TensorProto
from regression_cases import CASES

from bench.cache import cached_folder
from bench.folders import read_folder
from bench.generated import workspace_bytes
from bench.sections.cortex_m4 import measure_fusec

EXAMPLES = Path(__file__).parents[2] / "examples"

NATIVE = System("native", "native", "cc -O1")
ARM_GCC = "aarch64-linux-gnu-gcc -O2 -static"
ARM_CLANG = "clang --target=aarch64-linux-gnu -fuse-ld=lld -O2 -static"
# The Cortex-A53 has nothing beyond the first AArch64.
AARCH64 = System("aarch64", "neon", ARM_GCC, "qemu-aarch64 -cpu cortex-a53")
TCC = System("tcc", "portable", "tcc")
# Their tiles and overlapping tensors, on this processor.
CORTEX_M = [
    System(target, target, "cc -O1 -DFUSEC_GENERIC_VECTORS")
    for target in ("cortex-m4", "cortex-m55")
]
DOT_PRODUCTS = [
    System("sdot", "neon", f"{ARM_CLANG} -march=armv8.2-a+dotprod", "qemu-aarch64 -cpu cortex-a76"),
    System("usdot", "neon", f"{ARM_GCC} -march=armv8.6-a", "qemu-aarch64 -cpu max"),
    System("neon-dot", "neon-dot", ARM_GCC, "qemu-aarch64 -cpu cortex-a76"),
    System("neon-i8mm", "neon-i8mm", ARM_CLANG, "qemu-aarch64 -cpu max"),
]
HOSTS = [
    System(target, target, "cc -O1")
    for target in CPU_FLAGS
    if cpu_runs(target) and not target.startswith("neon")
]


def only_member(member):
    """The family x86-64, built so that this processor takes `member`."""
    others = {"avx512vnni", "avx512", "avxvnni", "avx2"} - {member}
    flags = " ".join(f"-DFUSEC_WITHOUT_{other.upper()}" for other in sorted(others))
    return System(f"x86-64-{member}", "x86-64", f"cc -O1 {flags}")


MEMBERS = [
    pytest.param(system, marks=pytest.mark.full)
    for system in (
        *map(only_member, filter(cpu_runs, ["avx512vnni", "avx512", "avxvnni", "avx2", "sse2"])),
        System("aarch64-neon", "aarch64", ARM_GCC, "qemu-aarch64 -cpu cortex-a53"),
        System("aarch64-neon-dot", "aarch64", ARM_GCC, "qemu-aarch64 -cpu cortex-a76"),
    )
]


def export_folders(fusec, system, folders, root):
    return [
        export_folder(fusec, system.target, folder, root / f"m{number}")
        for number, folder in enumerate(folders)
    ]


def check_strict_c99(cases, folder):
    """For a processor whose `char` is unsigned and whose `long` has 32 bits, and for this one."""
    (folder / "strict.c").write_text(merge_sources(cases))
    for compiler in ("arm-none-eabi-gcc", "clang"):
        flags = ["-std=c99", "-pedantic", *WARNINGS.split(), "-Wdouble-promotion", "-fsyntax-only"]
        subprocess.run([compiler, *flags, folder / "strict.c"], check=True)


@pytest.fixture(scope="module")
def regressions(tmp_path_factory):
    root = tmp_path_factory.mktemp("device_regressions")
    for build in CASES:
        graph = new_graph(build.__name__)
        build(graph)
        write_case(graph, root / build.__name__, confirm=True)
    return sorted(root.iterdir())


@pytest.fixture(scope="module")
def quantised(tmp_path_factory):
    return list(quantised_cases.write_folders(tmp_path_factory.mktemp("quantised")))


@pytest.mark.parametrize("system", [NATIVE, AARCH64, *MEMBERS, TCC], ids=str)
def test_schema_examples(fusec, system, tmp_path):
    cases = list(export_examples(fusec, system.target, tmp_path))
    assert len(cases) > 600
    assert not wrong_cases(system, cases, tmp_path, 1e-3, 1e-7)
    if system.target == "portable":
        check_strict_c99(cases, tmp_path)


@pytest.mark.parametrize("system", [AARCH64, *MEMBERS, TCC, *CORTEX_M], ids=str)
def test_reported_faults(fusec, system, regressions, tmp_path):
    cases = export_folders(fusec, system, regressions, tmp_path)
    assert not wrong_cases(system, cases, tmp_path, RTOL, ATOL)
    if system.target == "portable":
        check_strict_c99(cases, tmp_path)


@pytest.mark.parametrize(
    "system", [AARCH64, *MEMBERS, *DOT_PRODUCTS, TCC, *CORTEX_M, *HOSTS], ids=str
)
def test_quantised_ops_are_within_one_step(fusec, system, quantised, tmp_path):
    cases = export_folders(fusec, system, quantised, tmp_path)
    assert not wrong_cases(system, cases, tmp_path, 1e-6, 0, steps=1)


def test_quantised_ops_with_the_default_engine(shell, quantised):
    for folder in quantised:
        inputs = sorted(folder.glob("*/input_*.pb"), key=lambda path: int(path.stem[6:]))
        shell.run("run", folder / "model.onnx", "-i", *inputs, "-o", folder.name)
        for k, expected in enumerate(read_folder(folder).outputs.values()):
            got = np.load(shell.folder / folder.name / f"output_{k}.npy").astype(float)
            np.testing.assert_allclose(got, expected, rtol=1e-7, atol=expected.itemsize == 1)


def test_whole_models_on_aarch64(fusec, tmp_path):
    cases = export_folders(fusec, AARCH64, [cached_folder("kws"), cached_folder("lstm")], tmp_path)
    assert not wrong_cases(AARCH64, cases, tmp_path, RTOL, ATOL)


@pytest.mark.parametrize(
    "target, processor, architecture",
    [
        ("neon", "cortex-a53", "armv8-a"),
        ("neon-dot", "cortex-a76", "armv8-a+dotprod"),
        ("neon-i8mm", "max", "armv8-a+dotprod+i8mm"),
    ],
)
def test_llvm_for_aarch64(shell, fusec, quantised, tmp_path, target, processor, architecture):
    """The JIT's module, called with the weights that were written for the C."""
    if "jit" not in [engine.name for engine in native_engines(fusec)]:
        pytest.skip("needs LLVM")
    folder = next(folder for folder in quantised if folder.name == "product_linear_per_channel")
    case = export_folder(fusec, target, folder, tmp_path / "m")
    shell.run("dump", folder / "model.onnx", "--target", target, "--stage", "llvm", "-o", "m.ll")
    source = (tmp_path / "m.c").read_text()
    offsets = sorted({0, *map(int, re.findall(r"m_weights \+ (\d+)", source))})
    opening = re.search(r"^int m_run\((.*?)\) {", source, re.M | re.S)
    tensors = re.findall(r"\*(\w+)", opening[1])[1:]
    call = f"""
        int fusec_entry(const void *invocation);
        const void *constants[] = {{{", ".join(f"m_weights + {offset}" for offset in offsets)}}};
        const void *tensors[] = {{{", ".join(tensors)}}};
        return fusec_entry((const void *[7]){{workspace, constants, tensors}});"""
    (tmp_path / "m.c").write_text(source.replace(opening[0], opening[0] + call))
    clang = [*ARM_CLANG.split()[:2], f"-march={architecture}"]
    subprocess.run([*clang, "-O2", "-w", "-c", "m.ll"], cwd=tmp_path, check=True)
    system = System("llvm", target, f"{ARM_GCC} {tmp_path}/m.o", f"qemu-aarch64 -cpu {processor}")
    assert not wrong_cases(system, [case], tmp_path, 0, 0, steps=1)


def test_indices_past_32_bits_stay_wide(shell, tmp_path):
    """Each factor fits in 32 bits, and its product or sum does not."""
    lines = [
        "fusec 1",
        "graph g(i32[3] x) -> (y):",
        "  y[i in 3] = i64(x[i]) * i64(x[i]) + (i + 2147483647)"
        " + (i64(x[i]) >> 1) * 4096 + (i << 40)",
    ]
    (tmp_path / "g.fuse").write_text("\n".join(lines) + "\n")
    x, i = np.array([2**31 - 1, -(2**31), -7]), np.arange(3)
    np.save(tmp_path / "x.npy", x.astype(np.int32))
    shell.run("run", "g.fuse", "--engine", "cc", "--target", "portable", "-i", "x.npy", "-o", ".")
    expected = x * x + (i + 2**31 - 1) + (x >> 1) * 4096 + (i << 40)
    np.testing.assert_array_equal(np.load(tmp_path / "output_0.npy"), expected)


def run_example(name, *arguments):
    return subprocess.check_output([EXAMPLES / name / "run", *arguments], text=True, timeout=120)


def test_cortex_m4_example(fusec, tmp_path):
    readings = re.findall(r"image of (\d) reads as (\d)", run_example("cortex-m4", fusec, tmp_path))
    assert readings == [(digit, digit) for digit in "0123456789"]


def test_keyword_spotter_fits_a_cortex_m4(fusec, tmp_path):
    folder = read_folder(cached_folder("kws_i8"))
    found = measure_fusec(fusec, folder, tmp_path, "-O2")
    np.testing.assert_allclose(found.output, *folder.outputs.values(), rtol=0, atol=1.01 / 255)
    assert workspace_bytes(tmp_path) <= 20 * 1024
    assert found.flash <= 48 * 1024
    # No heap, and no library routine for doubles or 64-bit division.
    assert not [name for name in found.symbols if re.search("alloc|sbrk|aeabi_u?[dl]", name)]


def test_max_workspace(shell):
    command = ["compile", cached_folder("kws_i8") / "model.onnx", "--target", "portable", "-o", "m"]
    summary = shell.run(*command).stdout
    assert re.search(r"^flash +about \d+ bytes.*\nstack +about \d+ bytes", summary, re.M)
    needed = int(re.search(r"^workspace +(\d+)", summary, re.M)[1])
    shell.run(*command, "--max-workspace", needed)
    message = shell.fails(*command, "--max-workspace", needed - 1)
    assert f"takes {needed} bytes" in message
    assert re.search(rf"{27 * 7 * 64} bytes: .*Conv.*\n +{25 * 5 * 64} bytes: .*Conv", message)
    assert "whole number" in shell.fails(*command, "--max-workspace", "20K", status=2)


def test_a_target_that_this_cpu_lacks_is_refused(fusec, shell):
    model = shell.save(one_node("Relu", [value("x", [40])]))
    np.save(shell.folder / "x.npy", np.zeros(40, np.float32))
    for target in (target for target in CPU_FLAGS if not cpu_runs(target)):
        for engine in (engine.name for engine in native_engines(fusec) if engine.name != "eval"):
            message = shell.fails(
                "run", model, "-i", "x.npy", "--engine", engine, "--target", target
            )
            assert f"cannot run code for the target {target}" in message


def parameters_of(op):
    """The data's shape, and the op's other inputs by name, all of the right shapes."""
    scale, zero = f32(1), np.array(0, np.uint8)
    if op.endswith("Linear"):
        return [2, 4], {"scale": scale, "zero_point": zero}
    shape, weights = ([1, 2, 3], (4, 2, 1)) if "Conv" in op else ([2, 3], (3, 4))
    w = np.ones(weights, np.uint8)
    if op.endswith("Integer"):
        return shape, {"w": w, "x_zero_point": zero, "w_zero_point": zero}
    return shape, {
        **{"x_scale": scale, "x_zero_point": zero, "w": w, "w_scale": scale, "w_zero_point": zero},
        **{"y_scale": scale, "y_zero_point": zero},
    }


@pytest.mark.parametrize(
    "op",
    [
        "QuantizeLinear",
        "DequantizeLinear",
        "MatMulInteger",
        "ConvInteger",
        "QLinearMatMul",
        "QLinearConv",
    ],
)
def test_a_parameter_of_the_wrong_shape_is_named(shell, op):
    shape, constants = parameters_of(op)
    data = value("x", shape, TensorProto.FLOAT if op == "QuantizeLinear" else TensorProto.UINT8)
    for name in constants.keys() - {"w"}:
        wrong = constants | {name: np.ones(5, constants[name].dtype)}
        message = shell.fails("compile", shell.save(one_node(op, [data], wrong)), "-o", "m")
        assert re.search(rf"{name.removeprefix('x_').removeprefix('w_')} has shape \[5\]", message)
