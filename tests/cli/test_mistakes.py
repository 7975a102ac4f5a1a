"""Slips that users make in flags and in graph text, and the messages that put them right."""

import numpy as np
import pytest
from commands import one_node, value


def graph(shell, *lines, inputs="f32[n, 3] x"):
    body = "".join(f"  {line}\n" for line in lines)
    (shell.folder / "g.fuse").write_text(f"fusec 1\ngraph g({inputs}) -> (y):\n{body}")
    return "g.fuse"


@pytest.mark.parametrize("command", [["compile", "-o", "net"], ["dump"], ["bench"]])
def test_a_dimension_that_the_model_lacks(shell, command):
    message = shell.fails(*command, graph(shell, "y = -x"), "--dim=n=2", "--dim=bacth=4")
    assert 'no dimension called "bacth"; its inputs leave n open' in message


def test_a_slip_in_the_name_of_a_dimension(shell):
    message = shell.fails("dump", graph(shell, "y = -x"), "--dim=N=2")
    assert 'no dimension called "N"' in message
    assert "  --dim n=1.." in message


@pytest.mark.parametrize("kind", ["html", "dot"])
def test_a_dump_takes_its_format_from_its_name(shell, kind):
    command = ["dump", graph(shell, "y = -x"), "--dim=n=2"]
    shell.run(*command, "-o", f"dump.{kind}")
    assert (shell.folder / f"dump.{kind}").read_text() == shell.run(
        *command, "--format", kind
    ).stdout


def test_a_fixed_dimension_cannot_be_set(shell):
    model = shell.save(one_node("Neg", [value("x", [1, 3])]))
    assert "leave none open" in shell.fails("compile", model, "-o", "net", "--dim=x_0=8")


def test_a_size_from_data_can_be_bounded(shell):
    model = shell.save(one_node("NonZero", [value("x", [9])]))
    shell.run("compile", model, "-o", "net", "--dim=y=0..4")
    assert "at most 4 elements" in (shell.folder / "net.h").read_text()


def test_a_shape_must_fit_its_dimension(shell):
    message = shell.fails("dump", graph(shell, "y = -x"), "--dim=n=4", "--shape=x=2x3")
    assert "has the size 4, but was given 2" in message


def test_bounds_in_another_notation(shell):
    assert "LO..HI" in shell.fails("dump", graph(shell, "y = -x"), "--dim=n=1-8", status=2)


def test_all_unknown_ops_of_a_graph_are_listed(shell):
    model = graph(shell, "h = onnx.relu(x)", "if n > 1: h = -acme.Fizz(h)", "y = onnx.relu(h)")
    assert shell.fails("dump", model).splitlines()[1:] == [
        "  onnx.relu (did you mean onnx.Relu?), first at line 3",
        "  acme.Fizz, first at line 4",
    ]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["y = Relu(x)"], "did you mean onnx.Relu?"),
        (["y = x ** 2"], "pow(x, y)"),
        (["y = x", "for i in range(3): y = y + 1"], "write `i in n`"),
    ],
)
def test_habits_from_python(shell, lines, words):
    assert words in shell.fails("dump", graph(shell, *lines), "--dim=n=2")


def test_an_op_without_its_dialect(shell):
    assert "did you mean onnx.Conv?" in shell.fails("ops", "Conv")


def test_an_output_named_with_its_extension(shell):
    shell.run("compile", graph(shell, "y = -x"), "--dim=n=2", "-o", "net.c")
    assert "int net_run(" in (shell.folder / "net.h").read_text()


def test_a_checkpoint_in_place_of_a_model(shell):
    np.savez(shell.folder / "weights.npz", w=np.ones(2))
    assert "export the model to ONNX" in shell.fails("dump", "weights.npz")


def test_a_dump_does_not_replace_its_model(shell):
    model = graph(shell, "y = -x")
    assert "over the model" in shell.fails("dump", model, "--dim=n=2", "-o", "./g.fuse", status=2)
    assert "kernel" in shell.run("dump", model, "--dim=n=2", "-o", "-").stdout
