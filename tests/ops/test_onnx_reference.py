"""Seeded corners of ONNX's newest ops that the backend tests lack, against ONNX's reference."""

import itertools

import numpy as np
import onnx
import pytest
from backend_cases import as_proto
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator

GGUF_BLOCKS = {
    **{"q1_0": (128, 18), "q2_0": (64, 18), "q4_0": (32, 18), "q4_1": (32, 20), "q5_0": (32, 22)},
    **{"q5_1": (32, 24), "q8_0": (32, 34), "q8_1": (32, 36), "q2_k": (256, 84), "q3_k": (256, 110)},
    **{"q4_k": (256, 144), "q5_k": (256, 176), "q6_k": (256, 210), "q8_k": (256, 292)},
    **{"iq4_nl": (32, 18), "iq4_xs": (256, 136), "tq1_0": (256, 54), "tq2_0": (256, 66)},
    **{"mxfp4": (32, 17), "nvfp4": (64, 36)},
}


def write_case(folder, op, inputs, **attributes):
    """One node at the newest opset. An input that is None is left out."""
    names = ["" if value is None else f"x{index}" for index, value in enumerate(inputs)]
    feed = {name: value for name, value in zip(names, inputs, strict=True) if name}
    ports = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feed.items()
    ]
    result = helper.make_empty_tensor_value_info("y")
    node = helper.make_node(op, names, ["y"], **attributes)
    model = helper.make_model(helper.make_graph([node], op, ports, [result]))
    with np.errstate(all="ignore"):
        expected = ReferenceEvaluator(model).run(None, feed)[0]
    data = folder / "test_data_set_0"
    data.mkdir(parents=True)
    onnx.save(model, folder / "model.onnx")
    for index, (value, port) in enumerate(zip(feed.values(), ports, strict=True)):
        onnx.save_tensor(as_proto(value, port), data / f"input_{index}.pb")
    onnx.save_tensor(as_proto(expected, result), data / "output_0.pb")
    return folder


def attention_cases(rng):
    def rand(*shape):
        return rng.standard_normal(shape, np.float32)

    seen = rng.random((2, 1, 3, 6)) < 0.7
    seen[0, 0, 1] = False
    bias = np.where(seen, rand(*seen.shape), np.float32(-np.inf))
    caches = [(6, []), (4, [rand(2, 2, 2, 4), rand(2, 2, 2, 4)])]
    caches += [(6, [None, None, np.int64(lengths)]) for lengths in ([5, 2], [0, 6])]
    windows = [(-1, -1), (1, -1), (0, 0), (2, 1)]
    for mask, (keys, cache), is_causal, (left, right) in itertools.product(
        [None, seen, bias], caches, [0, 1], windows
    ):
        inputs = [rand(2, 4, 3, 4), rand(2, 2, keys, 4), rand(2, 2, keys, 4), mask, *cache]
        yield inputs, {"is_causal": is_causal, "left_window_size": left, "right_window_size": right}


@pytest.mark.sweep
def test_attention_under_every_kind_of_mask(verify, native_engine, tmp_path):
    folders = [
        write_case(tmp_path / f"attention_{index}", "Attention", inputs, **attributes)
        for index, (inputs, attributes) in enumerate(attention_cases(np.random.default_rng(0)))
    ]
    verify(native_engine, folders, "--no-bind", "--atol", "1e-5")


@pytest.mark.sweep
def test_gguf_formats_on_random_bytes(verify, native_engine, tmp_path):
    rng, folders = np.random.default_rng(0), []
    for name, (size, length) in GGUF_BLOCKS.items():
        data = rng.integers(0, 256, 16 * length, np.uint8)
        attributes = {"format": f"gguf:{name}", "shape": [8, 2 * size]}
        folders.append(write_case(tmp_path / name, "DequantizePacked", [data], **attributes))
    verify(native_engine, folders, "--no-bind")


def test_casts_to_narrow_integers(verify, native_engine, tmp_path):
    x = np.float32([*np.arange(-10, 18, 0.5), np.nan, np.inf, -np.inf])
    types = [TensorProto.INT4, TensorProto.UINT4, TensorProto.INT2, TensorProto.UINT2]
    folders = [write_case(tmp_path / f"cast_{to}", "Cast", [x], to=to) for to in types]
    verify(native_engine, folders, "--no-bind")
