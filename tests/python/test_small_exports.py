"""Exports outside the zoo with no options, at odd, single and empty sizes, against ONNX Runtime."""

import numpy as np
import onnxruntime
import pytest
from second_attempt import at_the_second_attempt, open_sizes, run_program
from small_exports import EXPORTS

from bench.folders import as_tensor
from bench.generated import build_c
from bench.zoo.catalogue import DataSet
from fusec import InferenceSession, load

pytestmark = pytest.mark.full

TAKEN_TO_C = ["qwen3_with_past", "greedy_decoder", "graph_attention", "super_resolution", "sk_text"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    made = {}

    def file_and_data_sets(name):
        if name not in made:
            path = tmp_path_factory.mktemp(name) / "model.onnx"
            feeds = EXPORTS[name](path)
            peer = onnxruntime.InferenceSession(path)
            names = [port.name for port in peer.get_outputs()]
            results = [dict(zip(names, peer.run(None, feed), strict=True)) for feed in feeds]
            made[name] = path, list(map(DataSet, feeds, results))
        return made[name]

    return file_and_data_sets


def compare(results, data):
    for result, wanted in zip(results, data.outputs.values(), strict=True):
        actual, expected = as_tensor(result), as_tensor(wanted)
        if expected.dtype.kind == "f":
            largest = np.nanmax(np.abs(expected), initial=0)
            np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-4 * largest, strict=True)
        else:
            assert (actual.shape, actual.tolist()) == (expected.shape, expected.tolist())


@pytest.mark.parametrize("name", EXPORTS)
def test_every_shape_there_and_back_on_one_session(name, exported):
    path, data_sets = exported(name)
    session = InferenceSession(path)
    for data in data_sets + data_sets[::-1]:
        compare(session.run(None, data.inputs), data)


@pytest.mark.parametrize("name", TAKEN_TO_C)
def test_c_at_the_second_attempt(name, exported, fusec, tmp_path):
    path, data_sets = exported(name)
    at_the_second_attempt([fusec, "compile", path, "-o", tmp_path / "model", "--main"])
    build_c("cc", tmp_path / "program", "-Wall", "-Wextra", "-Werror")
    for data in data_sets:
        sizes = open_sizes(load(path).inputs, data.inputs)
        if all(size or dim == "past" for dim, size in sizes.items()):  # other bounds start at 1
            compare(run_program(tmp_path / "program", data, sizes.items()), data)


def test_a_stream_of_a_padded_batch(exported):
    path, _ = exported("qwen3_with_past")
    peer = onnxruntime.InferenceSession(path)
    stream = load(path, state={"past.*": "present.*"}, threads=2).stream()
    keys = values = np.zeros((3, 2, 0, 8), np.float32)
    for count in (5, 1, 1, 70, 1):
        ids = np.random.default_rng(keys.size).integers(0, 50, (3, count))
        mask = np.ones((3, keys.shape[2] + count), np.int64)
        mask[1:, 0] = 0
        feed = {"ids": ids, "mask": mask, "past.k": keys, "past.v": values}
        y, keys, values = peer.run(None, feed)
        compare([stream(ids, mask)], DataSet(feed, {"y": y}))
