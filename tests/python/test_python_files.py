"""A loaded model depends on none of its files, and keeps one copy of its weights in memory."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal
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


@pytest.mark.parametrize("engine", ["jit", "eval"])
@pytest.mark.parametrize("padding", range(4))
def test_weights_may_lie_at_any_offset(parse, padding, engine, tmp_path):
    """Each is read in another way: by Winograd's transform, by folding, and by a kernel."""
    random = np.random.default_rng(0)
    x, w = random.random((1, 32, 10, 10), "f4"), random.random((32, 32, 3, 3), "f4")
    f, table = random.random(2048), random.integers(0, 1 << 40, 1024)
    model = parse("""g (float[1,32,10,10] x, int64[2] at) => (float y, double z, int64 t) {
        y = Conv(x, w)  z = Neg(f)  t = Gather(table, at) }""")
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    model.producer_name = "p" * padding
    model.graph.initializer.extend(map(from_array, [w, f, table], ["w", "f", "table"]))
    y, z, t = fusec.load(inline(model, tmp_path), engine=engine)(x, np.int64([3, 1023]))
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3), (2, 3))
    assert_allclose(y, np.einsum("nchwij,fcij->nfhw", windows, w), rtol=1e-4)
    assert_array_equal(z, -f)
    assert_array_equal(t, table[[3, 1023]])


def test_a_file_that_ends_within_a_weight_is_refused(network, tmp_path):
    path = inline(network, tmp_path)
    os.truncate(path, path.stat().st_size - 9000)
    with pytest.raises(fusec.Error, match="cut short"):
        fusec.load(path)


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
