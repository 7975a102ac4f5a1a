"""An f16 that is computed and then read takes a short cut, which must round as numpy does."""

import numpy as np
import onnx.parser
import pytest
from commands import Shell, model_of, value
from onnx import TensorProto, helper


# `portable` has no instruction for it.
@pytest.mark.parametrize("target", ["native", "portable"])
def test_beside_every_f16_and_every_halfway_point(fusec, native_engine, target, tmp_path):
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
    shell.run(
        "run", model, "--engine", native_engine.name, "--target", target, "-i", "x.npy", "-o", "."
    )
    with np.errstate(all="ignore"):
        expected = x.astype(np.float16).astype(np.float32)
    actual, is_nan = np.load(tmp_path / "output_0.npy"), np.isnan(expected)
    np.testing.assert_array_equal(np.isnan(actual), is_nan)
    np.testing.assert_array_equal(
        actual.view(np.uint32)[~is_nan], expected.view(np.uint32)[~is_nan]
    )


@pytest.mark.parametrize("target, converts", [("avx2", True), ("neon", True), ("sse2", False)])
def test_rounding_takes_the_instructions_that_there_are(shell, target, converts):
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["": 19]>
        g (float[64] x) => (float[64] y) { half = Cast<to = 10>(x) y = Cast<to = 1>(half) }""")
    loops = shell.run("dump", shell.save(model), "--stage", "loops", "--target", target).stdout
    assert ("to_half" in loops) == converts
    assert "u16" not in loops or converts


def test_arithmetic_hands_on_an_unrounded_f16_but_casts_and_comparisons_do_not(
    fusec, native_engine, tmp_path
):
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["": 19]>
        g (float16[3] big, float16[3] small)
            => (float16[3] carried, float16[3] sum, float[3] wide, bool[3] same, float16[3] lost) {
          sum = Add(big, small)
          moved = Identity(sum)
          carried = Sub(moved, big)
          wide = Cast<to = 1>(sum)
          same = Equal(sum, big)
          narrow = Cast<to = 10>(wide)
          lost = Sub(narrow, big)
        }""")
    big, small = np.float16([2048, 2048, 1]), np.float16([0.5, 3, 2**-12])
    shell = Shell(fusec, tmp_path)
    np.savez(tmp_path / "x.npz", big=big, small=small)
    shell.run("run", shell.save(model), "--engine", native_engine.name, "-i", "x.npz", "-o", ".")
    rounded = big + small
    for i, expected in enumerate([small, rounded, rounded, rounded == big, rounded - big]):
        np.testing.assert_array_equal(np.load(tmp_path / f"output_{i}.npy"), expected)
