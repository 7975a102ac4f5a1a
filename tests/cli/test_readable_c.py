"""What a reviewer of generated C relies on: comments, names, numbers and aliasing rules."""

import re
import subprocess

import numpy as np
import pytest
from commands import model_of, value
from onnx import helper

from bench.folders import run_unoptimised


def weights(*shape):
    return np.random.default_rng(len(shape)).standard_normal(shape, np.float32) / shape[-1]


def source_of(shell, model, target):
    return shell.run("dump", shell.save(model), "--stage=c", "--target", target).stdout


def kernels_of(source):
    """Each kernel's comment, on one line, and the names of its buffers."""
    found = re.findall(r"/\* (Computes: .*?) \*/\nKERNEL \w+ \w+\((.*?)\) \{", source, re.S)
    assert len(found) == source.count("\nKERNEL ")
    return [(re.sub(r"\n \* +", " ", text), re.findall(r"\*(\w+)", names)) for text, names in found]


def test_a_kernel_says_what_it_computes_and_how(shell):
    nodes = [
        helper.make_node("Conv", ["x", "wide"], ["first"], pads=[2] * 4),
        helper.make_node("Conv", ["first", "narrow"], ["second"], pads=[1] * 4),
        helper.make_node("Softmax", ["second"], ["y"], axis=1),
    ]
    constants = {"wide": weights(64, 3, 5, 5), "narrow": weights(64, 64, 3, 3)}
    model = model_of(nodes, [value("x", [1, 3, 32, 32])], constants=constants)
    kernels = kernels_of(source_of(shell, model, "avx2"))

    def only(words):
        (kernel,) = (each for each in kernels if words in each[0])
        return kernel

    assert sorted(only("a copy with a border")[1]) == ["x", "x_padded"]
    comment, names = only("a convolution with a window of 5 x 5")
    assert "f32[1, 3, 36, 36] and weights f32[64, 3, 5, 5] -> f32[1, 64, 32, 32]" in comment
    assert "wide: f32[64, 3, 5, 5], packed" in comment
    assert "first_padded: f32[1, 64, 34, 34], axes in memory 0 2 3 1" in comment
    assert sorted(names) == ["first_padded", "wide", "x_padded"]
    assert "in Winograd's form" in only("Winograd's matrix products")[0]
    assert "maxima of 64 terms" in only("by rows")[0]


def test_a_shared_function_takes_what_its_tensors_names_share(shell):
    names = ["x", "block1.out", "block2.out", "y"]
    factors = [f"block{n}.*/dense.weight" for n in range(3)]
    nodes = [helper.make_node("MatMul", [names[n], factors[n]], [names[n + 1]]) for n in range(3)]
    constants = {name: weights(32, 32) + n for n, name in enumerate(factors)}
    model = model_of(nodes, [value("x", [4, 32])], constants=constants)
    ((comment, parameters),) = kernels_of(source_of(shell, model, "avx2"))
    assert sorted(parameters) == ["data", "dense_weight", "result"]
    assert comment.count("onnx.MatMul") == 3


def mixed_types():
    """Its floats, indices and bytes take turns in the same bytes of the workspace."""
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["product"]),
        helper.make_node("Softmax", ["product"], ["shares"]),
        helper.make_node("QuantizeLinear", ["shares", "scale"], ["codes"]),
        helper.make_node("MatMulInteger", ["codes", "table"], ["sums"]),
        helper.make_node("ArgMax", ["sums"], ["best"], axis=1, keepdims=0),
        helper.make_node("Gather", ["w", "best"], ["rows"]),
        helper.make_node("MatMul", ["rows", "w"], ["y"]),
    ]
    table = (100 * np.eye(16)).astype(np.int8)
    constants = {"w": 16 * weights(16, 16), "scale": np.float32(1 / 255), "table": table}
    return model_of(nodes, [value("x", [8, 16])], constants=constants)


def test_no_kernel_has_an_unexplained_number(shell):
    source = source_of(shell, mixed_types(), "avx2")
    bodies = "".join(re.findall(r"^KERNEL .*?^}", source, re.S | re.M))
    assert set(re.findall(r"\b(?:\d{7,}|\d\.\d{5,})", bodies)) <= {"0.003921569"}  # the scale
    assert re.search(r"core\.exp[^/]*\*/\n#define CORE_EXP_K1 1\.442695f", source)
    assert "ROUNDER" in bodies


@pytest.mark.parametrize("target", ["portable", "avx2"])
def test_no_access_has_a_type_that_a_compiler_may_rely_on(shell, target):
    shell.run("compile", shell.save(mixed_types()), "--target", target, "-o", "net")
    command = ["clang", "-O1", "-S", "-emit-llvm", "net.c", "-o", "-"]
    code = subprocess.check_output(command, cwd=shell.folder, text=True)
    types = set(re.findall(r'^!\d+ = !\{!"([^"]+)", !\d+, i64 0\}', code, re.M))
    assert types == {"omnipotent char"}


APPLICATION = """
#include <stdio.h>
#include "net.h"
static _Alignas(64) char workspace[NET_WORKSPACE_BYTES];
int main(void) {
    float x[128], y[128];
    return !fread(x, sizeof x, 1, stdin) || net_run(workspace, x, y) ||
           !fwrite(y, sizeof y, 1, stdout);
}
"""


# Without its macro, Clang stands for a compiler that has no `may_alias`.
@pytest.mark.parametrize(
    "compiler", ["gcc -O3 -flto", "clang -O2 -U__clang__ -U__GNUC__ -Wno-literal-range"]
)
def test_a_static_workspace_serves_when_all_is_inlined(shell, compiler):
    model, x = mixed_types(), 16 * weights(8, 16)
    shell.run("compile", shell.save(model), "--target=portable", "-o", "net")
    (shell.folder / "app.c").write_text(APPLICATION)
    command = [*compiler.split(), "-Werror", "-Wstrict-aliasing", "app.c", "net.c", "-lm"]
    subprocess.run(command, cwd=shell.folder, check=True)
    output = subprocess.check_output([shell.folder / "a.out"], input=x.tobytes())
    expected = run_unoptimised(model.SerializeToString(), {"x": x})["y"]
    np.testing.assert_allclose(np.frombuffer(output, np.float32), expected.ravel(), atol=1e-4)
