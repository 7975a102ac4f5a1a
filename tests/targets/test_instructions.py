"""The instructions that each back end ends up with, for a product of bytes on each target."""

import platform
import re
import subprocess

import numpy as np
import pytest
from commands import one_node, value
from engines import native_engines
from onnx import TensorProto

from_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="builds for x86-64")
X86 = {"gcc": "gcc", "clang": "clang"}
ARM = {"gcc": "aarch64-linux-gnu-gcc", "clang": "clang --target=aarch64-linux-gnu"}
DOT_PRODUCTS = re.compile(r"((?:{vex}\s+)?\b(?:vpdp\w+|vpmadd\w+|u?sdot|sadalp))\s")

# The compilers, the features as Clang's flags for the JIT's module, and the only dot product.
TARGETS = [
    pytest.param("avx2", X86, "-mavx2 -mfma", "vpmaddwd", marks=from_x86),
    pytest.param("avxvnni", X86, "-march=alderlake", "{vex} vpdpbusd", marks=from_x86),
    pytest.param("avx512", X86, "-march=skylake-avx512", "vpmaddwd", marks=from_x86),
    pytest.param("avx512vnni", X86, "-march=cascadelake", "vpdpbusd", marks=from_x86),
    ("neon", ARM, "-march=armv8-a", "sadalp"),
    ("neon-dot", ARM, "-march=armv8-a+dotprod", "sdot"),
    ("neon-i8mm", ARM, "-march=armv8-a+dotprod+i8mm", "usdot"),
]


@pytest.fixture
def model(shell):
    weights = {"w": np.random.default_rng(0).integers(-128, 128, (64, 32), np.int8)}
    return shell.save(one_node("MatMulInteger", [value("x", [8, 64], TensorProto.UINT8)], weights))


def dot_products_in(shell, compiler, source):
    subprocess.run([*compiler.split(), "-O2", "-c", source], cwd=shell.folder, check=True)
    command = ["llvm-objdump", "-d", "m.o"] + ["--mattr=+dotprod,+i8mm"] * ("aarch64" in compiler)
    assembly = subprocess.check_output(command, cwd=shell.folder, text=True)
    return {" ".join(found.split()) for found in DOT_PRODUCTS.findall(assembly)}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("target, compilers, flags, instruction", TARGETS)
def test_c_needs_no_flag(shell, model, compiler, target, compilers, flags, instruction):
    shell.run("compile", model, "--target", target, "-o", "m")
    assert dot_products_in(shell, compilers[compiler], "m.c") == {instruction}


@from_x86
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "target, instructions",
    [
        ("avx2", {"vpmaddubsw", "vpmaddwd"}),
        ("avx512", {"vpmaddubsw", "vpmaddwd"}),
        ("avx512vnni", {"vpdpbusd"}),
    ],
)
def test_small_weights_are_summed_in_halves(shell, compiler, target, instructions):
    weights = {"w": np.random.default_rng(0).integers(-32, 33, (64, 32), np.int8)}
    model = shell.save(
        one_node("MatMulInteger", [value("x", [40, 64], TensorProto.UINT8)], weights)
    )
    shell.run("compile", model, "--target", target, "-o", "m")
    assert dot_products_in(shell, X86[compiler], "m.c") == instructions


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "march, instruction", [("armv8.2-a+dotprod", "sdot"), ("armv8.6-a", "usdot")]
)
def test_neon_takes_what_march_gives(shell, model, compiler, march, instruction):
    shell.run("compile", model, "--target", "neon", "-o", "m")
    assert dot_products_in(shell, f"{ARM[compiler]} -march={march}", "m.c") == {instruction}


@pytest.mark.parametrize("march", ["armv8-a+crypto", "armv8.1-a", "armv8.2-a+sve", "armv9-a"])
def test_an_extension_goes_with_any_march(shell, model, march):
    shell.run("compile", model, "--target", "neon-i8mm", "-o", "m")
    assert dot_products_in(shell, f"{ARM['gcc']} -march={march}", "m.c") == {"usdot"}


@pytest.mark.parametrize("target, compilers, flags, instruction", TARGETS)
def test_the_module_of_the_jit(shell, fusec, model, target, compilers, flags, instruction):
    if "jit" not in [engine.name for engine in native_engines(fusec)]:
        pytest.skip("needs LLVM")
    shell.run("dump", model, "--target", target, "--stage", "llvm", "-o", "m.ll")
    assert dot_products_in(shell, f"{compilers['clang']} -w {flags}", "m.ll") == {instruction}


@pytest.mark.parametrize("op, intrinsic", [("Erf", "fma"), ("MatMulInteger", "x86.avx2.pmadd.wd")])
def test_the_jit_keeps_the_order_that_matters(shell, fusec, op, intrinsic):
    """That of interleaved chains, and of the sums of runs. LLVM moves no assembly past another."""
    if "jit" not in [engine.name for engine in native_engines(fusec)]:
        pytest.skip("needs LLVM")
    small = {"w": np.random.default_rng(0).integers(-20, 20, (512, 512), np.int8)}
    element, weights = (TensorProto.FLOAT, {}) if op == "Erf" else (TensorProto.UINT8, small)
    model = shell.save(one_node(op, [value("x", [64, 512], element)], weights))
    shell.run("dump", model, "--target", "avx2", "--stage", "llvm", "-o", "m.ll")
    module = (shell.folder / "m.ll").read_text()
    held = re.findall(r"asm sideeffect .*", module)
    assert len(held) == len(re.findall(rf"call <8 x \w+> @llvm.{intrinsic}", module)) > 0
