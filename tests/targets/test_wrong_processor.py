"""Generated C on processors that lack its instructions, or have the other byte order."""

import platform
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import quantised_cases
from commands import model_of, one_node, value
from cross import WARNINGS, System, export_examples, export_folder, wrong_cases
from onnx import helper

ROOT = Path(__file__).parents[2]
S390X = System("s390x", "portable", "s390x-linux-gnu-gcc -O1 -static", "qemu-s390x", True)
ARM_GCC = "aarch64-linux-gnu-gcc -static"
X = np.arange(128, dtype=np.float32).reshape(2, 64)
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="builds for x86-64")

CALLER = """#include "m.h"
#include <stdio.h>

static _Alignas(64) char workspace[M_WORKSPACE_BYTES + 1];
static float x[128] = {21}, y[128];

int main(void) {
    int status = m_run(workspace, x, y);
    printf("%d %d %g %s", m_supported(), status == M_UNSUPPORTED_PROCESSOR, y[0], m_error(status));
}
"""
RUNS = "1 0 42 success"
REFUSES = "0 1 0 this processor cannot run the model; compile it for another --target"


def compile_model(shell, *flags):
    weights = {"w": 2 * np.eye(64, dtype=np.float32)}
    model = shell.save(one_node("MatMul", [value("x", [2, 64])], weights))
    shell.run("compile", model, "-o", "m", *flags)


def execute(shell, command, status=0):
    process = subprocess.run(command.split(), cwd=shell.folder, capture_output=True, text=True)
    assert process.returncode == status, process.stderr
    return process


def check_processors(shell, target, compiler, flags, emulator, old, new):
    compile_model(shell, "--target", target)
    (shell.folder / "caller.c").write_text(CALLER)
    execute(shell, f"{compiler} -O2 {WARNINGS} {flags} -c m.c")
    execute(shell, f"{compiler} caller.c m.o -lm -o program")
    assert execute(shell, f"{emulator} -cpu {old} program").stdout == REFUSES
    assert not new or execute(shell, f"{emulator} -cpu {new} program").stdout == RUNS


@needs_x86
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "target, flags, old, new",
    [
        ("avx2", "", "Nehalem", "Haswell"),
        ("avx2", "-march=haswell", "SandyBridge", "Haswell"),
        ("avx2", "-march=icelake-server", "Haswell", None),
        ("avxvnni", "", "Haswell", None),
        ("avx512", "", "Haswell", None),
        ("avx512vnni", "", "Nehalem", None),
        ("portable", "-march=haswell", "Nehalem", "Haswell"),
    ],
)
def test_an_old_x86_gets_a_status(shell, compiler, target, flags, old, new):
    check_processors(shell, target, compiler, flags, "qemu-x86_64", old, new)


@pytest.mark.parametrize(
    "architecture, old, new",
    [
        ("armv8.2-a+dotprod", "cortex-a53", "cortex-a76"),
        ("armv8.6-a", "cortex-a76", "max"),
        ("armv8.2-a+sve", "cortex-a76", "a64fx"),
        ("armv9-a", "a64fx", "max"),
    ],
)
def test_an_old_aarch64_gets_a_status(shell, architecture, old, new):
    check_processors(shell, "neon", ARM_GCC, f"-march={architecture}", "qemu-aarch64", old, new)


@pytest.mark.parametrize(
    "target, old, new",
    [("neon-dot", "cortex-a53", "cortex-a76"), ("neon-i8mm", "cortex-a76", "max")],
)
def test_an_aarch64_that_lacks_the_target_gets_a_status(shell, target, old, new):
    check_processors(shell, target, ARM_GCC, "", "qemu-aarch64", old, new)


@needs_x86
@pytest.mark.parametrize("flags", ["", "-march=haswell"])
def test_the_program_of_main_says_so(shell, flags):
    compile_model(shell, "--target", "avx2", "--main", "--weights", "file")
    execute(shell, f"cc -O2 {flags} m.c -lm -o program")
    process = execute(shell, "qemu-x86_64 -cpu Nehalem program x.npy y.npy", status=1)
    assert "cannot run the model" in process.stderr


WASM_CLANG = "clang --target=wasm32-wasi"


@needs_x86
@pytest.mark.parametrize(
    "target, compiler, instead",
    [
        ("wasm", "gcc", "x86-64"),
        ("neon-dot", "clang", "x86-64"),
        ("cortex-m4", "gcc", "x86-64"),
        ("sse2", ARM_GCC, "aarch64"),
        ("avx2", WASM_CLANG, "wasm"),
        ("x86-64", WASM_CLANG, "wasm"),
        ("x86-64", ARM_GCC, "aarch64"),
        ("aarch64", "gcc", "x86-64"),
        ("cortex-m55", "arm-none-eabi-gcc -mcpu=cortex-m4", "cortex-m4"),
        ("avx2", "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard", "cortex-m55"),
        ("wasm", "arm-none-eabi-gcc -mcpu=cortex-m0", "portable"),
        ("wasm", "tcc", "portable"),
        ("sse2", S390X.compiler, "portable"),
    ],
)
def test_another_compiler_names_its_target_in_one_error(shell, target, compiler, instead):
    compile_model(shell, "--target", target)
    message = execute(shell, f"{compiler} -c m.c", status=1).stderr
    (error,) = [line for line in message.splitlines() if " error: " in line]
    assert re.search(r".*--target ([\w-]+)", error)[1] == instead
    compile_model(shell, "--target", instead)
    execute(shell, f"{compiler} -c m.c")


@pytest.mark.full
def test_schema_examples_on_a_big_endian_processor(fusec, tmp_path):
    cases = list(export_examples(fusec, S390X.target, tmp_path))
    assert not wrong_cases(S390X, cases, tmp_path, 1e-3, 1e-7)


def test_quantised_ops_on_a_big_endian_processor(fusec, tmp_path):
    folders = enumerate(quantised_cases.write_folders(tmp_path))
    cases = [export_folder(fusec, "portable", folder, tmp_path / f"m{k}") for k, folder in folders]
    assert not wrong_cases(S390X, cases, tmp_path, 1e-6, 0, steps=1)


@pytest.mark.parametrize(
    "target, weights",
    [("portable", "incbin"), ("portable", "file"), ("avx2", "source"), ("neon", "source")],
)
def test_little_endian_forms_are_refused(shell, target, weights):
    compile_model(shell, "--target", target, "--weights", weights)
    message = execute(shell, f"{S390X.compiler} -c m.c", status=1).stderr
    assert '#error "for a big-endian processor' in message


def test_a_compiler_that_hides_its_byte_order_gets_a_status(shell):
    compile_model(shell, "--target", "portable", "--weights", "incbin")
    (shell.folder / "caller.c").write_text(CALLER)
    execute(shell, f"{S390X.compiler} -U__BYTE_ORDER__ caller.c m.c -lm -o program")
    assert execute(shell, "qemu-s390x program").stdout == REFUSES


def test_fusec_does_not_build_for_a_big_endian_host(shell):
    command = f"{S390X.compiler} -I{ROOT} -fsyntax-only {ROOT}/ir/base/context.h"
    assert "needs a little-endian host" in execute(shell, command, status=1).stderr


@pytest.mark.parametrize("system", [S390X, System("native", "portable", "cc")], ids=str)
def test_npy_files_of_either_order(shell, system):
    arrays = [X.astype(dtype) for dtype in ("f2", "f4", "f8", "i2", "i8", "u1")]
    arrays.append((X + 3j).astype("c8"))
    nodes, inputs = [], []
    for k, array in enumerate(arrays):
        op = "Transpose" if array.dtype.kind in "cu" else "Neg"
        nodes.append(helper.make_node(op, [f"x{k}"], [f"y{k}"]))
        inputs.append(value(f"x{k}", X.shape, helper.np_dtype_to_tensor_dtype(array.dtype)))
    model = shell.save(model_of(nodes, inputs, [node.output[0] for node in nodes]))
    shell.run("compile", model, "--target", "portable", "--main", "-o", "m")
    execute(shell, f"{system.compiler} -std=gnu99 -pedantic {WARNINGS} m.c -lm -o program")
    files = " ".join(f"{side}{k}.npy" for side in "xy" for k in range(len(arrays)))
    for order in "<>":
        for k, array in enumerate(arrays):
            np.save(shell.folder / f"x{k}.npy", array.astype(array.dtype.newbyteorder(order)))
        execute(shell, f"{system.emulator} ./program {files}")
        shell.run("run", model, "--engine", "eval", "-o", ".", "-i", *files.split()[: len(arrays)])
        for k, array in enumerate(arrays):
            expected = array.T if array.dtype.kind in "cu" else -array
            np.testing.assert_array_equal(np.load(shell.folder / f"y{k}.npy"), expected)
            np.testing.assert_array_equal(np.load(shell.folder / f"output_{k}.npy"), expected)
