"""The targets x86-64 and aarch64: one program, on processors that each take other kernels."""

import platform
import re
import subprocess

import numpy as np
import pytest
from commands import model_of, one_node, value
from cross import WARNINGS
from engines import cpu_runs
from onnx import TensorProto, helper

from bench.sections.models import folder_and_tolerance

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="builds for x86-64")

ARM_GCC = "aarch64-linux-gnu-gcc"
ARM_CLANG = "clang --target=aarch64-linux-gnu -fuse-ld=lld"
# QEMU's processors, and the member that each should take.
PROCESSORS = {
    "x86-64": {"qemu64": "sse2", "Nehalem": "sse2", "SandyBridge": "sse2", "Haswell": "avx2"},
    "aarch64": {"cortex-a53": "neon", "cortex-a76": "neon_dot"},
}
X86_MEMBERS = ["avx512vnni", "avx512", "avxvnni", "avx2", "sse2"]
DEPTH, COLUMNS, CHANNELS, BLOCK = 256, 44, 20, 32
FILES = "x.npy q.npy line.npy row.npy a.npy b.npy c.npy d.npy"


def execute(shell, command, status=0):
    process = subprocess.run(command.split(), cwd=shell.folder, capture_output=True, text=True)
    assert process.returncode == status, process.stderr
    return process


def emulator(family, processor):
    return f"qemu-{family.replace('-', '_')} -cpu {processor}"


class Layers:
    """A layer for each stored form of weights. Two count their rows at run time."""

    def __init__(self):
        self.rng = rng = np.random.default_rng(0)
        self.codes = rng.integers(0, 16, (COLUMNS, DEPTH), np.uint8)
        pairs = self.codes[:, ::2] | self.codes[:, 1::2] << 4
        self.constants = {
            "floats": rng.normal(size=(DEPTH, COLUMNS)).astype(np.float32),
            "bytes": rng.integers(-128, 128, (DEPTH, COLUMNS), np.int8),
            "taps": rng.integers(-128, 128, (CHANNELS, 1, 3), np.int8),
            "nibbles": pairs.reshape(COLUMNS, DEPTH // BLOCK, -1),
            "scales": np.ones((COLUMNS, DEPTH // BLOCK), np.float32),
        }
        self.constants["bytes"][:, 0] = -128  # with a row of 255, pairs of products saturate i16

    def model(self):
        sizes = {"K": DEPTH, "N": COLUMNS, "bits": 4, "block_size": BLOCK, "accuracy_level": 4}
        nodes = [
            helper.make_node("MatMul", ["x", "floats"], ["a"]),
            helper.make_node("MatMulInteger", ["q", "bytes"], ["b"]),
            helper.make_node("Transpose", ["line"], ["planar"], perm=[0, 2, 1]),
            helper.make_node("ConvInteger", ["planar", "taps"], ["sums"], group=CHANNELS),
            helper.make_node("Transpose", ["sums"], ["c"], perm=[0, 2, 1]),
            helper.make_node(
                "MatMulNBits", ["row", "nibbles", "scales"], ["d"], domain="com.microsoft", **sizes
            ),
        ]
        inputs = [
            value("x", ["rows", DEPTH]),
            value("q", ["rows", DEPTH], TensorProto.UINT8),
            value("line", [1, 9, CHANNELS], TensorProto.UINT8),
            value("row", [1, DEPTH]),
        ]
        model = model_of(nodes, inputs, "abcd", self.constants)
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
        return model

    def check(self, shell, command, rows):
        x = self.rng.integers(-127, 128, (rows, DEPTH)).astype(np.float32)
        x[:, ::BLOCK] = 127  # so that rounding it to bytes changes nothing
        q = self.rng.integers(0, 256, (rows, DEPTH), np.uint8)
        q[0] = 255
        line = self.rng.integers(0, 256, (1, 9, CHANNELS), np.uint8)
        for name, array in {"x": x, "q": q, "line": line, "row": x[:1]}.items():
            np.save(shell.folder / f"{name}.npy", array)
        execute(shell, f"{command} {FILES} rows={rows}")
        a, b, c, d = (np.load(shell.folder / f"{name}.npy") for name in "abcd")
        taps = self.constants["taps"][:, 0].astype(int)
        np.testing.assert_allclose(a, x.astype(float) @ self.constants["floats"], atol=5e-3)
        np.testing.assert_array_equal(b, q.astype(int) @ self.constants["bytes"])
        np.testing.assert_array_equal(c, sum(line[:, k : k + 7] * taps[:, k] for k in range(3)))
        np.testing.assert_allclose(d, x[:1] @ (self.codes.T - 8.0), rtol=1e-6)


def generate(shell, layers, family, *flags):
    model = shell.save(layers.model())
    flags = ["--dim", "rows=1..99", "--threads", "2", "--main", *flags]
    shell.run("compile", model, "--target", family, "-o", "m", *flags)


def build(shell, compiler, flags=""):
    execute(shell, f"{compiler} {WARNINGS} {flags} -static m.c fusec_pool.c -lm -pthread -o m")


def members_that_ran(shell):
    """QEMU's log names the function of each piece of code that it has translated."""
    return set(re.findall(r"^IN: (\w+)_contract_\d+", (shell.folder / "log").read_text(), re.M))


@pytest.mark.parametrize(
    "family, compiler, weights",
    [
        ("x86-64", "gcc -O0", "file"),
        ("aarch64", f"{ARM_GCC} -O0", "source"),
        pytest.param("x86-64", "gcc -O2", "incbin", marks=pytest.mark.full),
        pytest.param("x86-64", "clang -O2", "source", marks=pytest.mark.full),
        pytest.param("aarch64", f"{ARM_GCC} -O2", "incbin", marks=pytest.mark.full),
        pytest.param("aarch64", f"{ARM_CLANG} -O2", "file", marks=pytest.mark.full),
    ],
)
def test_each_processor_takes_its_own_kernels(shell, family, compiler, weights):
    layers = Layers()
    generate(shell, layers, family, "--weights", weights)
    build(shell, compiler)
    for processor, member in PROCESSORS[family].items():
        layers.check(shell, f"{emulator(family, processor)} -d in_asm -D log ./m", rows=7)
        assert members_that_ran(shell) == {member}
    for rows in (1, 99):
        layers.check(shell, "./m" if family == "x86-64" else "qemu-aarch64 ./m", rows)


@pytest.mark.full
@pytest.mark.parametrize("member", X86_MEMBERS)
def test_members_can_be_left_out(shell, member):
    if not cpu_runs(member):
        pytest.skip(f"needs {member}")
    layers, others = Layers(), set(X86_MEMBERS) - {member, "sse2"}
    generate(shell, layers, "x86-64")
    build(shell, "gcc -O1", " ".join(f"-DFUSEC_WITHOUT_{other.upper()}" for other in others))
    assert set(re.findall(r"m_(\w+)_compute", execute(shell, "nm m").stdout)) == {member, "sse2"}
    for rows in (1, 7, 99):
        layers.check(shell, "./m", rows)


def test_small_tiles_read_bytes_that_were_split_once(shell):
    """Of a window, both factors; of a narrow product, the weights; of a large one, the data."""
    rng = np.random.default_rng(0)
    shapes = {"window": (20, 8, 3), "narrow": (520, 12), "large": (520, 132)}
    weights = {name: rng.integers(-128, 128, shape, np.int8) for name, shape in shapes.items()}
    line = rng.integers(0, 256, (1, 8, 203), np.uint8)
    q = rng.integers(0, 256, (401, 520), np.uint8)
    q[0], weights["narrow"][:, 0], weights["large"][:, 0] = 255, -128, -128
    nodes = [
        helper.make_node("ConvInteger", ["line", "window"], ["a"]),
        helper.make_node("MatMulInteger", ["q", "narrow"], ["b"]),
        helper.make_node("MatMulInteger", ["q", "large"], ["c"]),
    ]
    inputs = [value("line", line.shape, TensorProto.UINT8), value("q", q.shape, TensorProto.UINT8)]
    model = shell.save(model_of(nodes, inputs, "abc", weights))
    shell.run("compile", model, "--target", "x86-64", "--threads", "2", "--main", "-o", "m")
    splitter = r"widens a factor's bytes.*?KERNEL void (\w+)_pack_"
    members = re.findall(splitter, (shell.folder / "m.c").read_text(), re.S)
    assert members == ["avx2"] * 4 + ["sse2"] * 4
    build(shell, "gcc -O0")
    np.save(shell.folder / "line.npy", line)
    np.save(shell.folder / "q.npy", q)
    windows = sum(weights["window"][..., k].astype(int) @ line[..., k : k + 201] for k in range(3))
    expected = [windows, *(q.astype(int) @ weights[name] for name in ("narrow", "large"))]
    for processor in ("qemu64", "Haswell"):
        execute(shell, f"{emulator('x86-64', processor)} ./m line.npy q.npy a.npy b.npy c.npy")
        for name, array in zip("abc", expected, strict=True):
            np.testing.assert_array_equal(np.load(shell.folder / f"{name}.npy"), array)
            (shell.folder / f"{name}.npy").unlink()


def compile_product(shell, family, *flags):
    weights = {"w": np.eye(8, dtype=np.float32)}
    model = shell.save(one_node("MatMul", [value("x", [2, 8])], weights))
    return shell.run("compile", model, "--target", family, "-o", "m", *flags).stdout


def test_floats_need_no_members_for_dot_products(shell):
    assert "targets    avx512, avx2, sse2\n" in compile_product(shell, "x86-64")
    assert "targets    neon\n" in compile_product(shell, "aarch64")


@pytest.mark.parametrize("weights", ["source", "file"])
def test_there_is_no_mutable_global_and_no_heap(shell, weights):
    compile_product(shell, "x86-64", "--weights", weights)
    execute(shell, "gcc -c m.c")
    symbols = execute(shell, "nm m.o").stdout
    assert " T m_run" in symbols
    assert not re.findall(r" [bBdDC] \w+|alloc", symbols)


def test_a_run_takes_the_best_member_here(shell):
    model = shell.save(one_node("Neg", [value("x", [3])]))
    np.save(shell.folder / "x.npy", np.float32([1, 2, 3]))
    shell.run("run", model, "--target", "x86-64", "-i", "x.npy", "-o", ".")
    assert np.load(shell.folder / "output_0.npy").tolist() == [-1, -2, -3]
    loops = [
        shell.run(
            "dump", shell.save(Layers().model()), "--dim=rows=9", "--stage=loops", flag
        ).stdout
        for flag in ("--target=x86-64", "--target=native")
    ]
    assert loops[0] == loops[1]


@pytest.mark.full
@pytest.mark.parametrize("name", ["mobilenetv2", "mobilenetv2_i8"])
def test_one_mobilenet_runs_on_every_x86(shell, name):
    folder, tolerance = folder_and_tolerance(name)
    summaries = [
        shell.run("compile", folder.model, "--target", target, "--main", "-o", "m").stdout
        for target in ("avx512vnni", "x86-64")
    ]
    alone, shared = (int(re.search(r"^weights +(\d+)", text, re.M)[1]) for text in summaries)
    assert shared <= 1.05 * alone
    execute(shell, "gcc -O2 m.c -lm -o m")
    np.save(shell.folder / "x.npy", *folder.inputs.values())
    for prefix in ("", *(emulator("x86-64", cpu) for cpu in ("qemu64", "Nehalem", "Haswell"))):
        execute(shell, f"{prefix} ./m x.npy y.npy")
        assert folder.error_of([np.load(shell.folder / "y.npy")]) <= tolerance, prefix
        (shell.folder / "y.npy").unlink()
