"""The float storage types against ml_dtypes: every code, and every boundary between two."""

import ml_dtypes
import numpy as np
import pytest

FORMATS = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8e4m3fn": ml_dtypes.float8_e4m3fn,
    "f8e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "f8e5m2": ml_dtypes.float8_e5m2,
    "f8e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "f6e2m3": ml_dtypes.float6_e2m3fn,
    "f6e3m2": ml_dtypes.float6_e3m2fn,
    "f4e2m1": ml_dtypes.float4_e2m1fn,
}

GRAPH = """fusec 1
graph formats(tensor codes, f32 x) -> (decoded, rounded):
  decoded = f32(bitcast(codes, {name}))
  rounded = decode(encode(x, {name}, saturate=false), {name})
"""


def around_the_halves(values):
    ordered = np.unique(values[np.isfinite(values)]).astype(np.float64)
    beyond = 2 * ordered[-1] - ordered[-2]
    ordered = np.concatenate([[-beyond], ordered, [beyond]])
    halves = ((ordered[1:] + ordered[:-1]) / 2).astype(np.float32)
    sides = [np.nextafter(halves, np.float32(end)) for end in (-np.inf, np.inf)]
    return np.concatenate([values, halves, *sides, np.float32([np.inf, -np.inf, 1e-42, -3e38])])


@pytest.mark.parametrize("name", FORMATS)
def test_decoding_and_rounding(fusec, native_engine, tmp_path, name):
    dtype = np.dtype(FORMATS[name])
    codes = np.arange(2 ** ml_dtypes.finfo(dtype).bits).astype(f"u{dtype.itemsize}")
    with np.errstate(all="ignore"):
        values = codes.view(dtype).astype(np.float32)
        x = around_the_halves(values)
        rounded = x.astype(dtype).astype(np.float32)
    (tmp_path / "formats.fuse").write_text(GRAPH.format(name=name))
    np.save(tmp_path / "codes.npy", codes)
    np.save(tmp_path / "x.npy", x)
    inputs = ["-i", tmp_path / "codes.npy", "-i", tmp_path / "x.npy"]
    process = native_engine.run(fusec, "run", tmp_path / "formats.fuse", *inputs, "-o", tmp_path)
    assert process.returncode == 0, process.stderr
    for index, expected in enumerate([values, rounded]):
        actual = np.load(tmp_path / f"output_{index}.npy")
        np.testing.assert_array_equal(actual, expected)
        numbers = ~np.isnan(expected)
        np.testing.assert_array_equal(np.signbit(actual[numbers]), np.signbit(expected[numbers]))
