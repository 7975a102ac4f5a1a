"""fusec.load and the models that it gives, against numpy and ONNX Runtime."""

import gc
import html
import pickle
import shutil
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fusec

ROOT = Path(__file__).parents[2]
DIGITS = ROOT / "examples/digits/digits.onnx"
IMAGE = np.random.default_rng(0).uniform(0, 16, (1, 8, 8)).astype(np.float32)
X = np.arange(12, dtype=np.float32).reshape(4, 3)
SCHEMA = """version: 1
dialect: acme
ops:
  - {op: Triple, doc: Three times X., sig: (T X) -> T, body: return X * 3}
"""


def graph(text, **options):
    return fusec.load(f"fusec 1\ngraph {text}\n".encode(), **options)


def assert_gives_logits(model):
    (expected,) = onnxruntime.InferenceSession(DIGITS).run(None, {"image": IMAGE})
    assert_allclose(model(IMAGE), expected, rtol=1e-4, atol=1e-5)


@pytest.fixture(scope="module")
def pair():
    return graph("pair(f32[n, 3] x, f32[3] b) -> (s, d):\n  s = x + b\n  d = x - b")


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("read", [str, Path, Path.read_bytes, onnx.load])
def test_sources(read):
    assert_gives_logits(fusec.load(read(DIGITS)))


@pytest.mark.parametrize("engine", ["jit", "cc", "eval"])
def test_engines(engine):
    assert_gives_logits(fusec.load(DIGITS, engine=engine, threads=2, exact=True, cache=False))


def test_inputs_by_position_and_by_name(pair):
    b = X[1]
    assert repr(pair) == "<fusec.Model (f32[n, 3] x, f32[3] b) -> (tensor s, tensor d)>"
    for results in (pair(X, b), pair(X, b=b), pair(b=b, x=X), pair.run({"b": b, "x": X}).values()):
        assert_array_equal(list(results), [X + b, X - b])


@pytest.mark.parametrize(
    "x",
    [
        X[::2],
        X[::-1],
        X[:0],
        np.asfortranarray(X),
        np.broadcast_to(X[0], (5, 3)),
        X.astype(">f4"),
        np.frombuffer(b"." + X.tobytes(), np.float32, offset=1).reshape(4, 3),
        np.frombuffer(X.tobytes(), np.float32).reshape(4, 3),
    ],
)
@pytest.mark.parametrize("wrap", [np.asarray, np.ma.array, OnlyDLPack])
def test_any_layout_works(pair, x, wrap):
    x = x.astype("=f4") if wrap is OnlyDLPack and not x.dtype.isnative else x
    assert_array_equal(pair(wrap(x), [1, 2, 3])[0], x + np.float32([1, 2, 3]))


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack])
def test_a_dense_input_is_not_copied(wrap):
    model, x = graph("total(f32[n] x) -> (y):\n  y = reduce_sum(x, [0])"), np.ones(1 << 20, "f")
    tracemalloc.start()
    assert model(wrap(x)) == x.size
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10


def test_calls_leak_nothing(pair):
    x, b = X.copy(), X[0].copy()
    before = sys.getrefcount(x), sys.getrefcount(b)
    for _ in range(3):
        result = pair(x, b)[0]
        pair(x, list(b))
        with pytest.raises(fusec.Error):
            pair(x, x)
    gc.collect()
    assert (sys.getrefcount(x), sys.getrefcount(b)) == before
    assert sys.getrefcount(result) == sys.getrefcount(x)


@pytest.mark.parametrize(
    ("arguments", "named", "message"),
    [
        ((X.astype("d"), X[0]), {}, r"input 'x': it is f64\[4, 3\], .* takes f32\[n, 3\]"),
        ((X, X), {}, r"input 'b': it is f32\[4, 3\], but the model takes f32\[3\]"),
        ((X.T, X[0]), {}, r"input 'x': it is f32\[3, 4\]"),
        ((X, None), {}, "input 'b' is a NoneType, but the model takes f32"),
        ((X, np.array(["a"])), {}, "input 'b' is an array of <U1, but the model takes f32"),
        (([[1], [1, 2]], X[0]), {}, "input 'x' cannot be read as an array"),
        ((X,), {}, "input 'b' is missing; the model takes x, b"),
        ((X, X[0], X), {}, "too many inputs"),
        ((X, X, 1), {}, "too many inputs"),
        ((X,), {"x": X}, "input 'x'.* given twice"),
        ((X,), {"x": 1}, "input 'x'.* given twice"),
        ((X,), {"c": X}, "there is no input 'c'"),
    ],
)
def test_a_bad_call_names_the_input(pair, arguments, named, message):
    with pytest.raises(fusec.ArgumentError, match=message):
        pair(*arguments, **named)
    assert_array_equal(pair(X, X[0])[0], X + X[0])


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ("nowhere.onnx", {}, fusec.ModelError, "nowhere.onnx: No such file"),
        (DIGITS.read_bytes()[:999], {}, fusec.ModelError, "<model>"),
        (3, {}, fusec.ArgumentError, "expected a path, bytes or a ModelProto, not int"),
        (DIGITS, {"thread": 2}, fusec.ArgumentError, "no option 'thread'"),
        (DIGITS, {"threads": 0}, fusec.ArgumentError, "threads"),
        (DIGITS, {"dims": "n=1"}, fusec.ArgumentError, "'dims' takes a dict"),
    ],
    ids=["missing", "cut short", "number", "unknown option", "no threads", "dims as text"],
)
def test_a_bad_load_names_the_cause(source, options, error, message):
    with pytest.raises(error, match=message):
        fusec.load(source, **options)


def test_bad_data():
    model = graph("pick(f32[4, 3] x, i64[1] i) -> (y):\n  y = onnx.Gather(x, i)")
    with pytest.raises(fusec.DataError, match="out of range"):
        model(X, [4])
    with pytest.raises(fusec.ArgumentError, match="input 'i': it is f64"):
        model(X, [1.5])
    assert_array_equal(model(X, [3]), X[3:])


def test_a_shape_that_the_data_decides():
    model = graph("hits(f32[4, 3] x) -> (y):\n  y = onnx.NonZero(x)")
    for x in (X % 5, X * 0):
        assert_array_equal(model(x), np.nonzero(x))


def test_every_dtype_is_the_librarys():
    for dtype, name in fusec._library.TYPE_NAMES.items():
        model = graph(f"same({name}[2] x) -> (x):\n  pass", engine="eval")
        x = np.array([1, 1]).astype(dtype)
        assert model(x).dtype == dtype
        assert model(x).tobytes() == x.tobytes()
    widen = graph("widen(i4[2] x) -> (y):\n  y = i32(x)")
    assert_array_equal(widen(np.array([-8, 7], ml_dtypes.int4)), [-8, 7])


def test_options_bind_cut_and_bound(pair):
    model = pair.with_options(bind={"b": X[1]}, outputs="d", dims={"n": (1, 4)})
    assert_array_equal(model(X), X - X[1])
    with pytest.raises(fusec.ArgumentError, match=r"outside its bounds of 1\.\.4"):
        model(np.vstack([X, X]))


def test_a_model_from_a_pipe_can_be_pickled_and_given_options():
    with subprocess.Popen(["cat", DIGITS], stdout=subprocess.PIPE) as source:
        model = fusec.load(f"/dev/fd/{source.stdout.fileno()}")
    assert_gives_logits(pickle.loads(pickle.dumps(model)))
    assert_gives_logits(model.with_options(engine="eval"))


def test_threads_share_a_model(pair):
    inputs = [np.full((1 + i % 40, 3), i, np.float32) for i in range(400)]
    with ThreadPoolExecutor(8) as pool:
        for x, (total, _) in zip(inputs, pool.map(lambda x: pair(x, X[1]), inputs), strict=True):
            assert_array_equal(total, x + X[1])


def test_a_run_releases_the_gil():
    """With switching off, this thread can only go on if the other gives the GIL up."""
    model, x = (
        graph("square(f32[600, 600] x) -> (y):\n  y = matmul(x, x)"),
        np.ones((600, 600), "f"),
    )
    model(x)
    runs, seen = [], []

    def work():
        while not seen and len(runs) < 200:
            runs.append(model(x)[0, 0])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=work)
        thread.start()
        seen.append(len(runs))
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert seen[0] < 200


def test_emitted_c_runs(pair, tmp_path):
    assert "workspace" in pair.emit_c(tmp_path / "pair", dims={"n": 4}, main=True)
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "b.npy", X[1])
    command = "cc pair.c -o pair -lm && ./pair x.npy b.npy s.npy d.npy"
    subprocess.run(command, shell=True, cwd=tmp_path, check=True)
    assert_array_equal(np.load(tmp_path / "d.npy"), X - X[1])


def test_a_dump_loads_again(tmp_path):
    assert "onnx.Gemm" in fusec.load(DIGITS).dump("graph", path=tmp_path / "net.fuse")
    assert_gives_logits(fusec.load(tmp_path / "net.fuse"))


def test_the_notebook_view_keeps_names_as_text(pair):
    model = graph('odd(f32[2] `"></iframe></script>`) -> (y):\n  y = `"></iframe></script>` * 2')
    view = model._repr_html_()
    assert view.count("<") == view.count(">") == 2
    assert html.unescape(view.split('srcdoc="')[1].split('"')[0]) == model.dump(format="html")
    assert "--dim n=1.." in pair._repr_html_()


def with_external_data(folder):
    onnx.save(onnx.load(DIGITS), folder / "m.onnx", save_as_external_data=True, size_threshold=0)
    return fusec.load(folder / "m.onnx")


def with_links(folder):
    onnx.save(onnx.load(DIGITS), folder / "m.onnx", save_as_external_data=True, location="w")
    (folder / "snapshot").mkdir()
    for name in ("m.onnx", "w"):
        (folder / "snapshot" / name).symlink_to((folder / name).rename(folder / f"blob_{name}"))
    return fusec.load(folder / "snapshot/m.onnx")


def with_constants(folder):
    fusec.load(DIGITS).dump("graph", path=folder / "net.fuse")
    return fusec.load(folder / "net.fuse")


@pytest.mark.parametrize(
    "make",
    [with_external_data, with_links, with_constants, lambda _: fusec.load(onnx.load(DIGITS))],
)
def test_a_pickle_carries_its_files(make, tmp_path):
    data = pickle.dumps(make(tmp_path))
    shutil.rmtree(tmp_path)
    again = pickle.loads(pickle.dumps(pickle.loads(data)))
    gc.collect()
    assert_gives_logits(again)


@pytest.mark.parametrize("make", [with_external_data, with_constants])
def test_a_model_needs_its_files_only_to_load(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = make(Path())
    monkeypatch.chdir("/")
    shutil.rmtree(tmp_path)
    assert_gives_logits(model)


def test_a_pickle_carries_its_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("acme.yaml").write_text(SCHEMA)
    text = "g(f32[n, 3] x, f32[3] b) -> (y):\n  y = acme.Triple(x) + b"
    model = graph(text, schemas=["acme.yaml"], bind={"b": X[1]})
    monkeypatch.chdir("/")
    data = pickle.dumps(model)
    (tmp_path / "acme.yaml").write_text("")
    assert_array_equal(pickle.loads(data)(X), X * 3 + X[1])
    assert_array_equal(pickle.loads(pickle.dumps(model))(X), X * 3 + X[1])
    assert_array_equal(model.with_options(threads=2)(X), X * 3 + X[1])


def test_the_dask_example(tmp_path):
    images = np.random.default_rng(1).uniform(0, 16, (250, 8, 8)).astype(np.float32)
    np.save(tmp_path / "images.npy", images)
    script = ROOT / "examples/dask/score.py"
    command = [sys.executable, script, DIGITS, "images.npy", "scores.npy", "--batch", "40"]
    printed = subprocess.check_output([*command, "--workers", "2"], cwd=tmp_path, text=True)
    assert "100%" in printed
    assert "250 rows on 2 workers" in printed
    session = onnxruntime.InferenceSession(DIGITS)
    expected = [session.run(None, {"image": image[None]})[0][0] for image in images]
    assert_allclose(np.load(tmp_path / "scores.npy"), expected, rtol=1e-4, atol=1e-5)
