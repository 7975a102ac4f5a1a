"""Concat and Split with very many parts, with an empty one, and to a size that is a formula."""

import subprocess

import numpy as np
from commands import model_of, one_node, value
from onnx import helper

PARTS = 5000


def with_past(shell):
    return shell.save(one_node("Concat", [value("old", ["past"]), value("new", ["n"])], axis=0))


def test_thousands_of_parts(shell):
    names = [f"part{i}" for i in range(PARTS)]
    nodes = [
        helper.make_node("Split", ["x", "sizes"], names),
        helper.make_node("Concat", names[::-1], ["y"], axis=0),
    ]
    sizes = {"sizes": np.ones(PARTS, np.int64)}
    model = shell.save(model_of(nodes, [value("x", [PARTS])], constants=sizes))
    x = np.arange(PARTS, dtype=np.float32)
    np.save(shell.folder / "x.npy", x)
    shell.run("run", model, "--engine=eval", "-i", "x.npy", "-o", ".")
    np.testing.assert_array_equal(np.load(shell.folder / "output_0.npy"), x[::-1])


def test_a_message_about_many_parts_keeps_its_cause(shell):
    inputs = [value(f"x{i}", [1, 2 + i // 999]) for i in range(1000)]
    model = shell.save(one_node("Concat", inputs, axis=0))
    assert "cannot join shapes [1, 2] and [1, 3]" in shell.fails("dump", model)


def test_a_core_dump_takes_an_empty_part(shell):
    dims = ["--dim=past=0..4", "--dim=n=1..4"]
    np.save(shell.folder / "old.npy", np.float32([]))
    np.save(shell.folder / "new.npy", np.float32([1, 2]))
    shell.run("dump", with_past(shell), *dims, "--stage=core", "-o", "core.fuse")
    shell.run("run", "core.fuse", *dims, "-i", "old.npy", "new.npy", "-o", ".")
    np.testing.assert_array_equal(np.load(shell.folder / "output_0.npy"), [1, 2])


def test_generated_code_reports_the_joined_size(shell):
    shell.run("compile", with_past(shell), "--dim=past=0..4", "--dim=n=1..4", "-o", "net")
    (shell.folder / "main.c").write_text(
        '#include "net.h"\n'
        "int main(void) {\n"
        "    float x[4] = {0}, y[8];\n"
        "    net_dims dims = {.past = 3, .n = 2};\n"
        "    return net_run(0, &dims, x, x, y) ? -1 : (int)dims.y_0;\n"
        "}\n"
    )
    subprocess.run(["cc", "main.c", "net.c", "-lm"], cwd=shell.folder, check=True)
    assert subprocess.run(["./a.out"], cwd=shell.folder, check=False).returncode == 5
