"""Every version of every ONNX op is served as onnx.defs defines it, or is listed with a reason."""

import fnmatch

import pytest
from onnx_definitions import find_gaps, known_gaps, unexplained

from docs.generate_ops import read_dialects


@pytest.fixture(scope="module")
def dialects():
    return read_dialects()


def test_each_gap_has_a_reason(dialects):
    gaps = unexplained(find_gaps(dialects))
    assert not gaps, "\n".join(gaps)


def test_each_reason_has_a_gap(dialects):
    gaps = find_gaps(dialects)
    assert [pattern for pattern in known_gaps() if not fnmatch.filter(gaps, pattern)] == []


@pytest.mark.parametrize(
    ("change", "gap"),
    [
        ({"until": "27"}, "is missing"),
        ({"opset": "27"}, "is newer than its file's opset"),
        ({"sig": "(T X) -> T"}, "attribute alpha is missing"),
        ({"sig": "(T X; float alpha=2) -> T"}, "attribute alpha must default to 1.0"),
        ({"sig": "(T X; int alpha=1) -> T"}, "attribute alpha must take FLOAT"),
        ({"sig": "(; float alpha=1) -> T"}, "input X is missing"),
        ({"sig": "(T X, T Z; float alpha=1) -> T"}, "needs Z, which ONNX does not have"),
        ({"sig": "(T X; float alpha=1) -> f32"}, "output Y lacks double"),
        ({"types": {"T": ["f32"]}}, "input X lacks bfloat16"),
    ],
)
def test_a_planted_gap_is_named(dialects, change, gap):
    entry = dialects["onnx"]["Celu"][-1] | change
    assert f"Celu-28 {gap}" in find_gaps({"onnx": {"Celu": [entry]}})
