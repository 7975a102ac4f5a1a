"""fusec in place of ONNX Runtime, and under ONNX's own test runner."""

import unittest
import warnings
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import onnx.backend.test
import onnx.parser
import onnxruntime
import pytest
import yaml
from numpy.testing import assert_array_equal

import fusec
import fusec.backend

GRAPH = """
g (float[batch, 3] x, int64[?] ids, seq(double[2]) items, optional(float16[1]) extra)
  => (float[batch, 3] y, int64[?] twice, seq(double[2]) same, bool present) {
    y = Relu(x)
    twice = Add(ids, ids)
    same = Identity(items)
    present = OptionalHasElement(extra)
}"""


def script(ort, model):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    ports = [*session.get_inputs(), *session.get_outputs()]
    feed = {"x": np.float32([[1, -2, 3]]), "ids": [4, 5], "items": [np.ones(2), np.zeros(2)]}
    results = session.run(None, feed)
    results += session.run(["present", "y"], feed | {"extra": np.float16([1])})
    return [(port.name, port.type, port.shape) for port in ports], results


def test_a_script_switches_by_one_import(parse):
    model = parse(GRAPH).SerializeToString()
    (ports, results), (expected_ports, expected) = script(fusec, model), script(onnxruntime, model)
    assert ports == expected_ports
    for result, other in zip(results, expected, strict=True):
        assert type(result) is type(other)
        assert_array_equal(result, other, strict=True)


def test_an_unknown_output(parse):
    session = fusec.InferenceSession(parse("g (float[1] x) => (float[1] y) { y = Relu(x) }"))
    with pytest.raises(fusec.ArgumentError, match="no output 'z'; the model gives y"):
        session.run(["z"], {"x": [1]})


def classifier(key, nodes, shape="[n, 3]"):
    return onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["": 19, "ai.onnx.ml": 3]>'
        f"g (float{shape} x) => (seq(map({key}, float)) y) {{ {nodes} }}"
    ).SerializeToString()


@pytest.mark.parametrize("shape", [(2, 3), (3,), (0, 3)])
@pytest.mark.parametrize(
    ("key", "labels"),
    [
        ("int64", "int64s=[1, 2, 3]"),
        ("int64", "int64s=[7, -1, 2]"),
        ("string", 'strings=["é", "b", "a"]'),
    ],
)
def test_zipmap_gives_a_dict_for_each_row(key, labels, shape):
    model = classifier(key, f"y = ai.onnx.ml.ZipMap<classlabels_{labels}>(x)", list(shape))
    x = np.random.default_rng(0).random(shape, np.float32)
    ours, theirs = fusec.InferenceSession(model), onnxruntime.InferenceSession(model)
    assert repr(ours.run(None, {"x": x})) == repr(theirs.run(None, {"x": x}))
    (port,), (expected,) = ours.get_outputs(), theirs.get_outputs()
    assert (port.type, port.shape) == (expected.type, expected.shape)
    assert_array_equal(fusec.load(model)(x), x)


def test_zipmaps_labels_pass_through_identity():
    nodes = "maps = ai.onnx.ml.ZipMap<classlabels_int64s=[3, 1, 2]>(x) y = Identity(maps)"
    session = fusec.InferenceSession(classifier("int64", nodes))
    assert session.run(["y"], {"x": [[0.5, 0.25, 1]]}) == [[{3: 0.5, 1: 0.25, 2: 1}]]


@pytest.mark.parametrize("nodes", ["ai.onnx.ml.ZipMap<classlabels_int64s=[1]>(x)", "Identity(x)"])
def test_maps_without_their_labels_are_refused(nodes):
    session = fusec.InferenceSession(classifier("int64", f"y = {nodes}"))
    with pytest.raises(fusec.ModelError, match="a label for each column"):
        session.run(None, {"x": [[1, 2, 3]]})


def test_run_wants_its_inputs_by_name(parse):
    session = fusec.InferenceSession(parse("g (float[1] x) => (float[1] y) { y = Relu(x) }"))
    for run in (session.model.run, lambda inputs: session.run(None, inputs)):
        for inputs in ([np.float32([1])], np.float32([1]), None):
            with pytest.raises(fusec.ArgumentError, match=r"a dict of inputs by name \(x\)"):
                run(inputs)


def test_run_node():
    node = onnx.helper.make_node("Clip", ["x", "", "high"], ["y"])
    results = fusec.backend.run_node(node, [np.float32([1, 5]), np.float32(2)])
    assert_array_equal(results["y"], [1, 2])
    assert not fusec.backend.supports_device("CUDA")


def test_run_node_takes_the_newest_opset_of_its_domain():
    node = onnx.helper.make_node("HammingWindow", ["size"], ["y"], periodic=0)
    np.testing.assert_allclose(
        fusec.backend.run_node(node, [np.int64(5)])["y"], np.hamming(5), 1e-6
    )
    stump = {"tree_roots": [0], "nodes_featureids": [0], "n_targets": 1, "leaf_targetids": [0, 0]}
    stump |= {"nodes_truenodeids": [0], "nodes_trueleafs": [1]}
    stump |= {"nodes_falsenodeids": [1], "nodes_falseleafs": [1]}
    tensors = {"nodes_modes": np.uint8([0]), "nodes_splits": np.float32([2])}
    tensors["leaf_weights"] = np.float32([10, 20])
    stump |= {name: onnx.numpy_helper.from_array(array) for name, array in tensors.items()}
    node = onnx.helper.make_node("TreeEnsemble", ["x"], ["y"], domain="ai.onnx.ml", **stump)
    assert_array_equal(fusec.backend.run_node(node, [np.float32([[1], [3]])])["y"], [[10], [20]])


def test_onnxs_runner_drives_the_backend(pytestconfig):
    """tests/ops/ runs every case, so without --full this takes the odd interfaces."""
    listed = yaml.safe_load((Path(__file__).parents[1] / "ops/known_failures.yaml").read_text())
    known = [f"{case.split('/')[1]}_cpu" for entry in listed for case in entry["cases"]]
    known.append("test_loop16_seq_none_cpu")  # the runner takes the len() of its expected scalar
    with warnings.catch_warnings(action="ignore"):
        suites = onnx.backend.test.BackendTest(fusec.backend).test_cases
    del suites["OnnxBackendRealModelTest"]
    words = ["seq", "opt", "_cast_", "nonzero", "unique", "_constant", "reshape", "top_k", "loop"]
    words = [""] if pytestconfig.getoption("--full") else words
    result = unittest.TestResult()
    for suite in suites.values():
        for name in unittest.defaultTestLoader.getTestCaseNames(suite):
            is_chosen = name.endswith("_cpu") and any(word in name for word in words)
            if is_chosen and not any(fnmatchcase(name, pattern) for pattern in known):
                suite(name).run(result)
    problems = [*result.errors, *result.failures, *result.skipped]
    assert not problems, "\n".join(f"{test}: {text[-400:]}" for test, text in problems)
    assert result.testsRun > 100
    print(f"{result.testsRun} cases pass")
