"""The same steps in ONNX Runtime and in fusec give the same values, or the same exceptions."""

import enum
import os
import pickle
import queue
import subprocess
import sys

import numpy as np
import onnx.parser
import onnxruntime
import pytest

import fusec

X = np.float32([[1, -2]])
SHIFT = """g (float[n, 2] x, float[2] w) => (float[n, 2] y, float[n, 2] z)
    <float[2] w = {1, 2}, float[2] k = {3, 4}> { y = Add(x, w) z = Mul(x, k) }"""
GATHER = "g (float[3] x, int64[n] i) => (float[n] y) { y = Gather(x, i) }"
SCALAR = "g (float x) => (float y) { y = Neg(x) }"
SEQUENCE = "g (seq(float[?]) x) => (seq(float[?]) y) { y = Identity(x) }"
OPTIONAL = "g (optional(float[1]) x) => (optional(float[1]) y) { y = Identity(x) }"
RESHAPE = """g (float[n, 2] x, int64[2] to) => (float[?, ?] y) <int64[2] to = {1, -1}>
    { y = Reshape(x, to) }"""
WORDS = """g (map(string, float) x) => (float[1, 3] y)
    { y = ai.onnx.ml.DictVectorizer<string_vocabulary=["b", "é", "a"]>(x) }"""
NUMBERS = """g (map(int64, double) x) => (double[1, 2] y)
    { y = ai.onnx.ml.DictVectorizer<int64_vocabulary=[7, -1]>(x) }"""


def model(graph, header="ir_version: 9"):
    imports = 'opset_import: ["": 18, "ai.onnx.ml": 3, "acme": 1]'
    return onnx.parser.parse_model(f"<{header}, {imports}> {graph}").SerializeToString()


def start(ort, graph=SHIFT, options=None):
    return ort.InferenceSession(model(graph), options)


def in_both(steps):
    """Make a test of a function that takes the package. `repr` shows types as well as values."""

    def test():
        assert repr(steps(fusec)) == repr(steps(onnxruntime))

    return test


def public(thing):
    return {name: getattr(thing, name) for name in dir(thing) if not name.startswith("_")}


def fields(thing):
    return {name: value for name, value in public(thing).items() if not callable(value)}


@pytest.mark.parametrize("graph", [SHIFT, GATHER, SCALAR, SEQUENCE, OPTIONAL, WORDS, NUMBERS])
def test_ports(graph):
    def describe(session):
        groups = session.get_inputs(), session.get_outputs(), session.get_overridable_initializers()
        return [list(map(fields, ports)) for ports in groups]

    assert describe(start(fusec, graph)) == describe(start(onnxruntime, graph))


@in_both
def test_an_old_models_initializers_are_not_overridable(ort):
    graph = "g (float[2] x, float[2] w) => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }"
    return ort.InferenceSession(model(graph, "ir_version: 3")).get_overridable_initializers()


@in_both
def test_metadata(ort):
    header = """ir_version: 9, producer_name: "maker", domain: "org.acme", model_version: 12,
        doc_string: "about", metadata_props: ["character": "é\n中"]"""
    full = onnx.load_from_string(model(SHIFT, header))
    full.graph.doc_string = "of the graph"
    sessions = start(ort), ort.InferenceSession(full.SerializeToString())
    return [fields(session.get_modelmeta()) for session in sessions]


@pytest.mark.parametrize(
    ("graph", "feeds"),
    [
        (SHIFT, [{"x": X, "w": X[0]}, {"x": X}, {"x": X, "w": X[0] * 3}, {"x": X, "w": None}]),
        (SHIFT, [{"x": [[1, 2]]}, {"x": [np.ones(2)]}, {"x": X, "unknown": None}]),
        (SHIFT, [{"x": np.arange(8, dtype="f").reshape(2, 4).T}, {"x": X[:, ::-1]}]),
        (RESHAPE, [{"x": X, "to": np.array([2, 1])}, {"x": X}, {"x": X, "to": np.array([1, 2])}]),
        (GATHER, [{"x": [1, 2, 3], "i": i} for i in ([1.5], np.array([2], np.longlong))]),
        (SCALAR, [{"x": np.float32([1])}, {"x": np.array(2, "f")}, {"x": [[1, 2]]}]),
        (SEQUENCE, [{"x": [X[0], X[0, :1]]}, {"x": []}]),
        (OPTIONAL, [{"x": None}, {"x": X[0, :1]}, {}]),
        (WORDS, [{"x": {"a": 1.0, "é": 2.0, "other": 3.0}}]),
    ],
)
def test_feeds(graph, feeds):
    ours, theirs = start(fusec, graph), start(onnxruntime, graph)
    for feed in feeds:
        assert repr(ours.run(None, feed)) == repr(theirs.run(None, feed))


def test_a_map_is_read_by_one_vectorizer_only():
    second = 'z = ai.onnx.ml.DictVectorizer<string_vocabulary=["a"]>(x) }'
    with pytest.raises(fusec.ModelError, match="except as the input of one DictVectorizer"):
        start(fusec, WORDS.replace("}", second))


def run_terminated(ort):
    options = ort.RunOptions()
    options.terminate = True
    start(ort).run(None, {"x": X}, options)


def run_bound(ort, name, output):
    session = start(ort)
    binding = session.io_binding()
    binding.bind_cpu_input("x", X)
    binding.bind_ortvalue_output(name, ort.OrtValue.ortvalue_from_numpy(output))
    session.run_with_iobinding(binding)


MISTAKES = {
    "no file": lambda ort: ort.InferenceSession("no such file.onnx"),
    "no model": lambda ort: ort.InferenceSession(b"\xff\xff"),
    "no source": lambda ort: ort.InferenceSession(3),
    "custom op": lambda ort: start(ort, SCALAR.replace("Neg", "acme.Neg")),
    "unknown op": lambda ort: start(ort, SCALAR.replace("Neg", "Nag")),
    "missing input": lambda ort: start(ort).run(None, {}),
    "missing sequence": lambda ort: start(ort, SEQUENCE).run(None, {}),
    "unknown input": lambda ort: start(ort).run(None, {"x": X, "q": X}),
    "fixed initializer": lambda ort: start(ort).run(None, {"x": X, "k": X[0]}),
    "initializer's shape": lambda ort: start(ort).run(None, {"x": X, "w": X[0, :1]}),
    "unknown output": lambda ort: start(ort).run(["q"], {"x": X}),
    "type": lambda ort: start(ort).run(None, {"x": np.ones((1, 2))}),
    "rank": lambda ort: start(ort).run(None, {"x": X[0]}),
    "index": lambda ort: start(ort, GATHER).run(None, {"x": [1, 2, 3], "i": [7]}),
    "reshape": lambda ort: start(ort, RESHAPE).run(None, {"x": X, "to": np.array([3, 3])}),
    "terminate": run_terminated,
    "config": lambda ort: ort.SessionOptions().get_session_config_entry("key"),
    "device": lambda ort: ort.OrtValue.ortvalue_from_numpy(X, "cuda"),
    "update": lambda ort: ort.OrtValue.ortvalue_from_numpy(X).update_inplace(X[0, :1]),
    "bound input": lambda ort: start(ort).io_binding().bind_cpu_input("q", X),
    "bound name": lambda ort: run_bound(ort, "q", X.copy()),
    "bound shape": lambda ort: run_bound(ort, "y", np.zeros((2, 2), "f")),
    "bound type": lambda ort: run_bound(ort, "y", np.zeros((1, 2))),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_handler_for_onnx_runtimes_exception_catches_ours(name):
    with pytest.raises(Exception, match=r".") as theirs:
        MISTAKES[name](onnxruntime)
    kind = getattr(fusec.capi.onnxruntime_pybind11_state, theirs.typename, theirs.type)
    with pytest.raises(kind) as ours:
        MISTAKES[name](fusec)
    assert isinstance(pickle.loads(pickle.dumps(ours.value)), kind)


def test_errors_keep_their_own_kinds():
    with pytest.raises(fusec.DataError) as caught:
        MISTAKES["index"](fusec)
    assert not isinstance(caught.value, fusec.ArgumentError)
    with pytest.raises(fusec.ModelError, match=r"acme\.Neg"):
        MISTAKES["custom op"](fusec)


def test_every_exception_class_is_there():
    theirs = public(onnxruntime.capi.onnxruntime_pybind11_state)
    names = {n for n, x in theirs.items() if isinstance(x, type) and issubclass(x, Exception)}
    assert "Fail" in names
    assert names <= public(fusec.capi.onnxruntime_pybind11_state).keys()


def test_options_and_enumerations():
    for name in ("SessionOptions", "RunOptions"):
        assert repr(fields(getattr(fusec, name)())) == repr(fields(getattr(onnxruntime, name)()))
    for name, ours in public(fusec).items():
        if isinstance(ours, enum.EnumType):
            theirs = getattr(onnxruntime, name).__members__
            assert ours.__members__ == {key: int(value) for key, value in theirs.items()}


@in_both
def test_options_that_change_the_model(ort):
    options, factors = ort.SessionOptions(), ort.OrtValue.ortvalue_from_numpy(np.float32([7, 8]))
    options.add_free_dimension_override_by_name("n", 1)
    options.add_free_dimension_override_by_name("absent", 1)
    options.add_initializer("k", factors)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = ort.InferenceSession(model(SHIFT), options, disabled_optimizers=["ConstantFolding"])
    entry = options.get_session_config_entry("session.intra_op.allow_spinning")
    return session.get_inputs()[0].shape, session.run(None, {"x": X}), entry


def test_an_unknown_keyword_is_pointed_out():
    with pytest.warns(UserWarning, match="no option 'thread'"):
        fusec.InferenceSession(model(SHIFT), thread=1)


def test_a_session_uses_the_cores_that_the_process_may():
    def threads(session):
        return session.model._origin.options["threads"]

    assert threads(start(fusec)) == len(os.sched_getaffinity(0))
    assert threads(start(fusec, options=fusec.SessionOptions(intra_op_num_threads=3))) == 3


@in_both
def test_ort_values(ort):
    array = X.copy()
    value = ort.OrtValue.ortvalue_from_numpy(array)
    value.update_inplace(X * 2)
    (result,) = start(ort).run_with_ort_values(["y"], {"x": value})
    blank = ort.OrtValue.ortvalue_from_shape_and_type([2, 3], onnx.TensorProto.INT64)
    brain = ort.OrtValue.ortvalue_from_numpy_with_onnx_type(np.uint16([1]), 16)
    questions = "shape data_type element_type device_name is_tensor has_value tensor_size_in_bytes"
    answers = [getattr(each, q)() for each in (result, blank, brain) for q in questions.split()]
    plain = start(ort).run(["y"], {"x": value})
    return array, value.data_ptr() == array.ctypes.data, result.numpy(), answers, plain


@in_both
def test_io_binding(ort):
    session, x, y = start(ort), X.copy(), np.zeros_like(X)
    binding = session.io_binding()
    binding.bind_input("x", "cpu", 0, np.float32, x.shape, x.ctypes.data)
    binding.bind_output("z")
    binding.bind_output("y", "cpu", 0, np.float32, y.shape, y.ctypes.data)
    session.run_with_iobinding(binding)
    first = [output.numpy().copy() for output in binding.get_outputs()]
    x += 10
    session.run_with_iobinding(binding)
    second = binding.copy_outputs_to_cpu()
    binding.clear_binding_outputs()
    return first, second, y, binding.get_outputs()


@in_both
def test_run_async(ort):
    options, calls = ort.SessionOptions(), queue.Queue()
    options.intra_op_num_threads = 2  # ONNX Runtime needs a pool for this
    session, reports = start(ort, options=options), []
    for x in (X, X[0]):
        session.run_async(["y"], {"x": x}, lambda *arguments: calls.put(arguments), "data")
        outputs, data, error = calls.get(timeout=60)
        reports.append((outputs, data, bool(error)))
    return reports


def test_a_session_is_pickled():
    session = pickle.loads(pickle.dumps(start(fusec)))
    assert session.run(["y"], {"x": X, "w": X[0]})[0].tolist() == [[2, -4]]


IMPORTS = """
import sys, fusec
{}
import onnxruntime.capi._pybind_state as state
from onnxruntime import InferenceSession
from onnxruntime.capi import build_and_package_info
from onnxruntime.capi.onnxruntime_pybind11_state import NoSuchFile
assert InferenceSession is fusec.InferenceSession is state.InferenceSession
try:
    InferenceSession("no such file.onnx")
except NoSuchFile:
    print("caught")
"""


@pytest.mark.parametrize(
    "swap",
    [
        "fusec.replace_onnxruntime()",
        "import onnxruntime; fusec.replace_onnxruntime()",
        "sys.modules['onnxruntime'] = fusec",
    ],
)
def test_a_later_import_gives_fusec(swap):
    command = [sys.executable, "-c", IMPORTS.format(swap)]
    assert subprocess.check_output(command, text=True) == "caught\n"
