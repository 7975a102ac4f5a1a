"""More of what version 0.1 promised. Like the rest of this folder, this file may not change."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from test_frozen import SCALE, STRICT, in_a_copy, run  # noqa: F401

PASSES = ["views", "integers", "decode", "fold", "winograd", "fuse", "layout", "place", "rows"]
UNPICKLE = """
import pickle, numpy
with open("model.pickle", "rb") as file:
    print(pickle.load(file)(numpy.float32([1, -2])).tolist())
"""


def test_the_pickle(fusec, monkeypatch):
    """It holds 3 * relu(x)."""
    if not (fusec.parent / "python").exists():
        pytest.skip("this build has no Python package")
    monkeypatch.setenv("PYTHONPATH", os.fspath(fusec.parent / "python"))
    assert run(sys.executable, "-c", UNPICKLE).stdout == "[3.0, 0.0]\n"


def test_the_cmake_package(fusec, monkeypatch):
    prefix = Path("installed").absolute()
    run("cmake", "--install", fusec.parent, "--prefix", prefix)
    run("cmake", "-S", "package", "-B", "built", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "built")
    run("built/shared_client")
    run("built/static_client")
    printed = run("built/generated_client", "scale.weights").stdout
    assert printed.startswith("plain 1 -2 -3 0 -2 0 15 -30\ny 1 -2 -3 0 -2 0 15 -30\n")
    monkeypatch.setenv("PKG_CONFIG_PATH", os.fspath(next(prefix.rglob("fusec.pc")).parent))
    assert "-lfusec" in run("pkg-config", "--libs", "fusec").stdout.split()


def test_the_seed_and_the_check_of_weights(fusec):
    run(fusec, "compile", "noise.fuse", "-o", "noise", "--weights", "file")
    run("cc", *STRICT, "seeded_client.c", "noise.c", "-o", "client", "-lm")
    first, other, again = np.loadtxt(run("./client", "noise.weights").stdout.splitlines())
    assert first.tolist() == again.tolist() != other.tolist()
    assert np.floor(first).tolist() == np.floor(other).tolist() == [1, 2, 3, 4, 5, 6, 7, 8]

    content = bytearray(Path("noise.weights").read_bytes())
    content[64] ^= 1  # the first byte after the header
    Path("damaged.weights").write_bytes(content)
    assert "weights" in run("./client", "damaged.weights", status=1).stderr


@pytest.mark.parametrize("name", PASSES)
def test_the_name_of_a_pass(fusec, name):
    assert run(fusec, "dump", *SCALE, "--dim=n=2", "--after", name).stdout
    run(fusec, "run", *SCALE, "-i", "x.npy", "row.npy", "-o", "out", "--disable", name)
    assert np.load("out/output_0.npy").tolist() == [[1, -2, -3, 0], [-2, 0, 15, -30]]


def test_the_builtins(fusec):
    report = run(fusec, "ops", "--schema", "builtins.yaml", "--check").stdout
    assert report.endswith("4 passed, 0 failed\n")


def test_the_names_of_ops(fusec):
    dialects = yaml.safe_load(Path("op_names.yaml").read_text())
    promised = {f"{dialect}.{op}" for dialect, ops in dialects.items() for op in ops.split()}
    assert len(promised) == 632
    assert promised - set(run(fusec, "ops").stdout.split()) == set()
