"""Whether ONNX Runtime passes a backend test, as ONNX's runner judges it."""

import ctypes

import numpy as np
import onnx
import onnxruntime as ort
from onnx import numpy_helper
from onnx.backend.test.runner import Runner


def as_array(value):
    return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def is_narrow(value):
    """Whether its type is one of ml_dtypes, which ONNX Runtime takes and gives only as bytes."""
    return getattr(value, "dtype", np.dtype(int)).type.__module__ == "ml_dtypes"


def to_ort_value(array):
    tensor = numpy_helper.from_array(np.asarray(array))
    value = ort.OrtValue.ortvalue_from_shape_and_type(list(tensor.dims), tensor.data_type)
    ctypes.memmove(value.data_ptr(), tensor.raw_data, value.tensor_size_in_bytes())
    return value


def from_ort_value(value):
    data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
    return as_array(
        onnx.TensorProto(data_type=value.element_type(), dims=value.shape(), raw_data=data)
    )


def run(session, names, inputs, expected):
    feed = dict(zip(names, inputs, strict=True))
    if not any(map(is_narrow, [*inputs, *expected])):
        return session.run(
            None, {n: np.asarray(v) if np.isscalar(v) else v for n, v in feed.items()}
        )
    values = session.run_with_ort_values(None, {n: to_ort_value(v) for n, v in feed.items()})
    return [from_ort_value(value) for value in values]


def passes_in_onnxruntime(case):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    names = [port.name for port in case.model.graph.input]
    try:
        session = ort.InferenceSession(case.model.SerializeToString(), options)
        for data_set in case.data_sets:
            inputs, expected = ([as_array(value) for value in values] for values in data_set)
            outputs = run(session, names, inputs, expected)
            Runner.assert_similar_outputs(expected, outputs, case.rtol, case.atol)
    except Exception:  # it has a class for each cause, and no base of its own
        return False
    return True
