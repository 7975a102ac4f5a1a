"""An f16 that is computed and then read takes a short cut, which must round as numpy does."""

import numpy as np
from commands import Shell, model_of, value
from onnx import TensorProto, helper


def test_beside_every_f16_and_every_halfway_point(fusec, native_engine, tmp_path):
    # Every pattern of the bits down to the halfway bit, and the f32 on each side of it.
    bits = np.arange(1 << 20, dtype=np.uint32) << 12
    x = np.concatenate([bits - 1, bits, bits + 1]).view(np.float32)
    nodes = [
        helper.make_node("Cast", ["x"], ["half"], to=TensorProto.FLOAT16),
        helper.make_node("Cast", ["half"], ["y"], to=TensorProto.FLOAT),
    ]
    shell = Shell(fusec, tmp_path)
    model = shell.save(model_of(nodes, [value("x", x.shape)]))
    np.save(tmp_path / "x.npy", x)
    shell.run("run", model, "--engine", native_engine.name, "-i", "x.npy", "-o", ".")
    with np.errstate(all="ignore"):
        expected = x.astype(np.float16).astype(np.float32)
    actual, is_nan = np.load(tmp_path / "output_0.npy"), np.isnan(expected)
    np.testing.assert_array_equal(np.isnan(actual), is_nan)
    np.testing.assert_array_equal(
        actual.view(np.uint32)[~is_nan], expected.view(np.uint32)[~is_nan]
    )
