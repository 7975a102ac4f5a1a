"""A loop that writes a row of a list in each step copies only that row."""

import re

import numpy as np
import pytest
from commands import Shell

# Each step reads a row that an earlier one wrote, and writes two, perhaps in one place.
GRAPH = """fusec 1
graph lists({element}[n, 3] x, i32[n] places) -> (y):
  def goes_on(i, List): return i < i32(n)
  def step(i, List):
    Place = gather(places, i)
    Old = ge.TensorListGetItem(List, Place, i32(-1))
    List = ge.TensorListSetItem(List, i, Old + gather(x, i))
    New = ge.TensorListGetItem(List, i, i32(-1)) - Old - Old
    return [i + 1, ge.TensorListSetItem(List, Place, New)]
  count, y = ge.While(i32(0), x, cond=goes_on, body=step)
"""
TYPES = {"f32": np.float32, "f16": np.float16, "c64": np.complex64}


def write_inputs(shell, element, places):
    x = (np.arange(3 * len(places)).reshape(-1, 3) % 5).astype(TYPES[element])
    (shell.folder / "lists.fuse").write_text(GRAPH.format(element=element))
    np.savez(shell.folder / "inputs.npz", x=x, places=np.int32(places))
    return x


@pytest.mark.parametrize(
    ("element", "stage"), [("f16", "graph"), ("c64", "graph"), ("f32", "core")]
)
def test_the_rows_are_those_of_numpy(fusec, tmp_path, element, stage):
    shell, places = Shell(fusec, tmp_path), [2, 0, 2, 1, 0, 5]
    x = write_inputs(shell, element, places)
    expected = x.copy()
    for i, place in enumerate(places):
        old = expected[place].copy()
        expected[i] = old + x[i]
        expected[place] = expected[i] - old - old
    shell.run("dump", "lists.fuse", "--dim=n=0..9", "--stage", stage, "-o", "dump.fuse")
    for model in ("lists.fuse", "dump.fuse"):
        shell.run("run", model, "--dim=n=0..9", "-i", "inputs.npz", "-o", "out")
        np.testing.assert_array_equal(np.load(tmp_path / "out/output_0.npy"), expected, strict=True)


def test_a_place_outside_the_list(fusec, tmp_path):
    shell = Shell(fusec, tmp_path)
    write_inputs(shell, "f32", [0, 2])
    assert "out of range" in shell.fails("run", "lists.fuse", "-i", "inputs.npz", "--cache=off")


def test_the_workspace_holds_the_list_once(fusec, tmp_path):
    """A step that copied the list would need room for a second one."""
    shell = Shell(fusec, tmp_path)
    write_inputs(shell, "f32", [0])
    summary = shell.run("dump", "lists.fuse", "--dim=n=10000").stdout
    assert int(re.search(r"workspace +(\d+)", summary)[1]) < 1.1 * 10000 * 3 * 4
