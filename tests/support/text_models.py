"""Models in ONNX's text form, and ONNX Runtime as the judge of what they give."""

import numpy as np
import onnx.parser
import onnxruntime
from onnx.numpy_helper import from_array

# Any model may read these.
COMMON = {
    "zero": np.int64(0),
    "one": np.int64(1),
    "two": np.int64(2),
    "last": np.int64(-1),
    "zeros": np.int64([0]),
    "ones": np.int64([1]),
    "flat": np.int64([-1]),
    "nought": np.float32(0),
    "yes": np.True_,
}


def draw(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def text_model(graph, **constants):
    header = '<ir_version: 9, opset_import: ["": 18]>'
    model = onnx.parser.parse_model(f"{header} g {graph}")
    for name, value in (COMMON | constants).items():
        model.graph.initializer.append(from_array(np.asarray(value), name))
    return model


def peer_of(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def feed_of(model, call):
    arrays = call if isinstance(call, tuple) else (call,)
    return {port.name: np.asarray(x) for port, x in zip(model.graph.input, arrays, strict=True)}


def assert_same(actual, expected):
    """Either may be an array, or a list of them or of lists."""
    assert isinstance(actual, list) == isinstance(expected, list)
    if isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_allclose(actual, expected, 1e-4, 1e-4, strict=True)


def assert_as_peer(loaded, model, calls):
    """Makes the calls forwards and then backwards, since none may depend on those before."""
    peer = peer_of(model)
    for call in [*calls, *calls[::-1]]:
        feed = feed_of(model, call)
        assert_same(list(loaded.run(feed).values()), peer.run(None, feed))
