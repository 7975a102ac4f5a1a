"""fusec in place of ONNX Runtime, and under ONNX's own test runner."""

import unittest
import warnings
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import onnx.backend.test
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


def test_run_node():
    node = onnx.helper.make_node("Clip", ["x", "", "high"], ["y"])
    results = fusec.backend.run_node(node, [np.float32([1, 5]), np.float32(2)])
    assert_array_equal(results["y"], [1, 2])
    assert not fusec.backend.supports_device("CUDA")


def test_onnxs_runner_drives_the_backend(pytestconfig):
    """The conformance tests run every case, so without --full this takes the odd interfaces."""
    listed = yaml.safe_load(
        (Path(__file__).parents[1] / "conformance/known_failures.yaml").read_text()
    )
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
