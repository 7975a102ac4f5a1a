"""A loaded model depends on none of its files, and keeps one copy of its weights in memory."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from numpy.testing import assert_array_equal
from onnx.numpy_helper import from_array

import fusec

SIZE = 1024
PRODUCT_TABLE = np.random.default_rng(0).integers(-9, 9, (2, SIZE, SIZE)).astype(np.float32)
X, ROWS = np.ones((1, SIZE), np.float32), np.int64([SIZE - 1])
EXPECTED = X @ PRODUCT_TABLE[0] + PRODUCT_TABLE[1][ROWS]


@pytest.fixture
def network(parse):
    """One weight is packed, and the other is read as it lies."""
    model = parse(f"""g (float[1,{SIZE}] x, int64[n] rows) => (float[n,{SIZE}] y) {{
        a = MatMul(x, w)  b = Gather(table, rows)  y = Add(a, b) }}""")
    model.graph.initializer.extend(map(from_array, PRODUCT_TABLE, ["w", "table"]))
    return model


def inline(network, folder):
    onnx.save(network, folder / "m.onnx")
    return folder / "m.onnx"


def external(network, folder):
    onnx.save(network, folder / "m.onnx", save_as_external_data=True, location="./w")
    return folder / "m.onnx"


def text(network, folder):
    fusec.load(network).dump("graph", path=folder / "m.fuse")
    return folder / "m.fuse"


def truncate(path):
    path.write_bytes(b"")


def overwrite(path):
    """In place, with the size and the time kept."""
    status = path.stat()
    with path.open("r+b") as file:
        file.write(b"\x40" * status.st_size)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("spoil", [truncate, overwrite, Path.unlink])
@pytest.mark.parametrize("save", [inline, external, text])
def test_spoilt_files_change_nothing(network, save, spoil, tmp_path):
    cache, folder = tmp_path / "cache", tmp_path / "model"
    folder.mkdir()
    path = save(network, folder)
    saved = {file: file.read_bytes() for file in folder.iterdir()}
    used, unused = fusec.load(path, cache=False), fusec.load(path, cache=cache)
    used(X, ROWS)
    for file in saved:
        spoil(file)
    for model in used, unused, used.with_options(threads=2), pickle.loads(pickle.dumps(used)):
        assert_array_equal(model(X, ROWS), EXPECTED)
    assert_array_equal(used(X, ROWS.repeat(2)), EXPECTED.repeat(2, 0))  # it is compiled again

    for file, contents in saved.items():
        file.write_bytes(contents)
    cached = fusec.load(path, cache=cache)
    assert_array_equal(cached(X, ROWS), EXPECTED)
    (entry,) = cache.iterdir()
    spoil(entry)
    assert_array_equal(cached(X, ROWS), EXPECTED)


@pytest.mark.parametrize("exists", [True, False])
def test_the_copies_have_no_name_and_need_no_disk(network, exists, tmp_path, monkeypatch):
    path = external(network, tmp_path)
    if exists:
        (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    model = pickle.loads(pickle.dumps(fusec.load(path)))
    truncate(tmp_path / "w")
    assert not list(tmp_path.glob("temporary/*"))
    assert_array_equal(model(X, ROWS), EXPECTED)


GROWTH = """
import os, sys, numpy as np, fusec
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
fusec.ops.onnx.MatMul(*np.ones((2, 9, 9), np.float32))
before = resident()
model = fusec.load(sys.argv[1] if sys.argv[2] == "path" else open(sys.argv[1], "rb").read())
assert model(np.ones((1, 4096), np.float32)).min() == 4096
print(resident() - before)
"""


@pytest.mark.parametrize(("save", "how"), [(inline, "path"), (inline, "bytes"), (external, "path")])
def test_a_packed_weight_is_in_memory_once(parse, save, how, tmp_path):
    weights = np.ones((4096, 4096), np.float32)
    model = parse("g (float[1,4096] x) => (float[1,4096] y) { y = MatMul(x, w) }")
    model.graph.initializer.append(from_array(weights, "w"))
    command = [sys.executable, "-c", GROWTH, save(model, tmp_path), how]
    growth = subprocess.check_output(command, env=os.environ | {"FUSEC_CACHE": "off"})
    assert int(growth) < 1.5 * weights.nbytes
