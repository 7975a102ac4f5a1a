"""Streams, which keep a model's state between calls, against ONNX Runtime fed by hand."""

import pickle
import re

import numpy as np
import pytest
from stateful_models import (
    DECODERS,
    DEPTH,
    EMPTY_CACHE,
    GROUPS,
    PAIRS,
    ByHand,
    grouped_attention,
    joined_attention,
    masked,
    parse,
    picked,
    recurrent,
    tokens,
    window,
)

import fusec


def assert_step(stream, peer, feeds):
    np.testing.assert_allclose(stream(**feeds), peer(feeds), rtol=1e-4, atol=2e-5)


@pytest.mark.parametrize("kind", DECODERS)
@pytest.mark.parametrize(
    "options",
    [{}, {"engine": "eval"}, {"threads": 2}, {"disable": "state"}, {"disable": "place"}],
    ids=str,
)
def test_a_cache_grows_and_goes_back(kind, options):
    build, feeds = DECODERS[kind]
    stream, peer = (
        fusec.load(build(), state=PAIRS, **options).stream(),
        ByHand(build(), EMPTY_CACHE),
    )
    for length in (5, 1, 1, 9, 1, 60, 1, 70, 1):
        assert_step(stream, peer, feeds(length, stream.length))
    assert stream.length == 149
    stream.truncate(21)
    peer.truncate(21)
    for length in (1, 3):
        assert_step(stream, peer, feeds(length, stream.length))
    stream.reset()
    assert_step(stream, ByHand(build(), EMPTY_CACHE), feeds(2, 0))


@pytest.mark.parametrize("kind", DECODERS)
@pytest.mark.parametrize("target", ["avx2", "avx512", "neon"])
def test_a_step_neither_copies_nor_packs_the_old_rows(kind, target):
    dims = {"length": (1, 4), "past": (0, 20000)}
    dims |= {"batch": 1, "total": (1, 20000)} if kind == "grouped" else {}
    loops = fusec.load(DECODERS[kind][0](), state=PAIRS, dims=dims, target=target).dump("loops")
    products = [
        line for line in loops.splitlines() if re.search(r"(rows|contract)_\d+\(.*output[24]", line)
    ]
    assert products
    assert kind == "joined" or len(products) == 1  # so the scores are never stored whole
    assert all("3 rows x" in line and "packed operand" not in line for line in products)
    assert not re.search(r"\boutput[13]\b", loops.split("entry:")[1])  # the past's own buffers


def test_the_model_still_takes_its_state_and_streams_are_apart():
    model = pickle.loads(pickle.dumps(fusec.load(joined_attention(), state=PAIRS)))
    first, second = model.stream(), model.stream()
    assert [port.name for port in first.inputs] == ["input_ids", "pick"]
    assert [port.name for port in first.outputs] == ["logits"]
    peers = [ByHand(joined_attention(), EMPTY_CACHE) for _ in range(2)]
    assert_step(first, peers[0], picked(3, 0))
    assert_step(second, peers[1], picked(7, 0))
    direct = model.run(picked(2, 3) | peers[0].past)
    assert_step(first, peers[0], picked(2, 3))
    np.testing.assert_allclose(direct["present.key"], peers[0].past["past.key"])


def test_a_failed_run_leaves_a_cache_as_it_was():
    stream = fusec.load(joined_attention(), state=PAIRS).stream()
    peer = ByHand(joined_attention(), EMPTY_CACHE)
    assert_step(stream, peer, picked(60, 0))
    with pytest.raises(fusec.DataError):
        stream(tokens(1, 30), np.array([30]))
    assert stream.length == 60
    assert_step(stream, peer, picked(1, 60))


def test_a_full_state_says_so():
    stream = fusec.load(joined_attention(), state=PAIRS, dims={"past": (0, 10)}).stream()
    peer = ByHand(joined_attention(), EMPTY_CACHE)
    assert_step(stream, peer, picked(8, 0))
    with pytest.raises(fusec.DataError, match="the state is full: past would pass its bound of 10"):
        stream(**picked(3, 8))
    assert_step(stream, peer, picked(2, 8))
    with pytest.raises(fusec.ArgumentError, match="cannot keep 11 rows of a state that has 10"):
        stream.truncate(11)


def test_a_padded_batch_writes_over_its_padding():
    stream = fusec.load(grouped_attention(), state=PAIRS).stream()
    peer = ByHand(grouped_attention(), (2, GROUPS, 0, DEPTH))
    mask = np.array([[1] * 20, [1] * 17 + [0] * 3])
    feeds = {"input_ids": tokens(2, 20), "attention_mask": mask}
    np.testing.assert_allclose(stream(**feeds)[:, :17], peer(feeds)[:, :17], atol=2e-5)
    for step in range(3):
        mask = np.pad(mask, [(0, 0), (1, 0)], constant_values=1)
        assert_step(stream, peer, {"input_ids": tokens(2, 1) // (step + 1), "attention_mask": mask})


def test_a_fixed_state_starts_as_zeros_and_takes_the_batch():
    stream, peer = fusec.load(recurrent(), state=PAIRS).stream(), ByHand(recurrent(), (3, 8))
    for step in range(3):
        assert_step(stream, peer, {"input_ids": tokens(3) // (step + 1)})
        with pytest.raises(fusec.DataError):
            stream(np.array([0, 1, 1000]))
    with pytest.raises(fusec.ArgumentError, match=r"'past\.h' has the size 3, but .* need 2"):
        stream(tokens(2))
    assert_step(stream, peer, {"input_ids": tokens(3)})
    stream.reset()
    assert_step(stream, ByHand(recurrent(), (2, 8)), {"input_ids": tokens(2)})


def test_a_window_slides():
    stream, peer = fusec.load(window(), state=PAIRS).stream(), ByHand(window(), (2, 0))
    for length in (2, 1, 4, 9, 1):
        assert_step(stream, peer, {"input_ids": tokens(length)})
    assert stream.length == 5


def test_a_state_with_a_fixed_part_cannot_go_back():
    model = parse("""
        step (float[n] x, float[past] all, float[1] count)
            => (float[] more, float[] next, float[] y) {
            more = Concat<axis = 0>(all, x)
            y = ReduceSum(more)
            next = Add(count, y)
        }""")
    stream = fusec.load(model, state={"all": "more", "count": "next"}).stream()
    assert [stream([1, 2]).item(), stream([4]).item()] == [3, 7]
    with pytest.raises(fusec.ArgumentError, match="fixed size"):
        stream.truncate(2)


def test_a_mask_may_have_the_name_of_the_past():
    model = parse("""
        step (float[past] weights, float[1] x, float[past] all) => (float[] more, float[] y) {
            more = Concat<axis = 0>(all, x)
            weighted = Mul(all, weights)
            y = ReduceSum(weighted)
        }""")
    stream = fusec.load(model, state={"all": "more"}).stream()
    steps = [([], [2]), ([10], [3]), ([10, 100], [4])]
    assert [stream(*step).item() for step in steps] == [0, 20, 320]


def test_a_stream_comes_from_the_disk_cache(tmp_path):
    for _ in range(2):
        stream = fusec.load(grouped_attention(), state=PAIRS, cache=tmp_path).stream()
        peer = ByHand(grouped_attention(), EMPTY_CACHE)
        for length in (18, 1, 1):
            assert_step(stream, peer, masked(length, stream.length))
    assert (
        len([path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size > 1000])
        == 1
    )


MISMATCHED = """
    step (float[2] x, float[2] h) => (int64[2] whole, float[] longer, float[] square, float[] y) {
        whole = Cast<to = 7>(h)
        longer = Concat<axis = 0>(x, h)
        square = Einsum<equation = "i,j->ij">(x, h)
        y = Neg(x)
    }"""


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ({"g": "y"}, "the state g=y: no input matches; the model takes x, h"),
        ({"h": "z"}, 'the state h=z: there is no output "z"'),
        ({"h*": "y"}, "needs one * on each side"),
        ({"h": ""}, "has no output"),
        ({"h": "y", "h*": "longer*"}, 'the state h=longer: the input is fed by "y" already'),
        ({"h": "whole"}, "the state h=whole: the input is f32, but the output is i64"),
        ({"h": "longer"}, 'the state h=longer: the output "longer" must have the shape [2]'),
        ({"h": "square"}, "the state h=square: the input is f32[2], but the output is"),
        ({}, "the model has no state"),
    ],
)
def test_a_pair_that_cannot_be_is_named(pairs, message):
    with pytest.raises(fusec.Error, match=re.escape(message)):
        fusec.load(parse(MISMATCHED), state=pairs).stream()([1, 2])
