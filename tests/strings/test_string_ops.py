"""Strings through the library and Python, against ONNX Runtime."""

import pickle

import numpy as np
import onnx.helper
import pytest
from string_models import CASES, WORDS, assert_same, expected, parse, strings

from fusec import ArgumentError, DataError, InferenceSession, ModelError, load

SAME = parse("(string[n] x) => (string[n] y) { y = Identity(x) }")


@pytest.mark.parametrize("name", CASES)
def test_as_onnx_runtime(name, native_engine):
    proto, feeds = CASES[name]
    model = load(proto, cache=False, engine=native_engine.name)
    for feed in feeds[: 1 if native_engine.name == "cc" else None]:
        assert_same(list(model.run(feed).values()), expected(proto, feed))


@pytest.mark.parametrize("name", ["encoders", "movement", "split"])
def test_constant_strings_are_folded(name):
    proto, (feed, *_) = CASES[name]
    model = pickle.loads(pickle.dumps(load(proto, cache=False, engine="eval", bind=feed)))
    assert_same(list(model.run({}).values()), expected(proto, feed))


def test_code_from_the_disk_cache(tmp_path):
    for _ in range(2):
        assert_same(load(SAME, cache=tmp_path)(WORDS), WORDS)


@pytest.mark.parametrize(
    "value",
    [
        ["é", ""],
        np.array(["é", ""]),
        np.array(["é".encode(), b""]),
        strings("é", "skipped", "")[::2],
    ],
)
def test_every_form_of_strings(value):
    assert_same(load(SAME, cache=False, engine="eval")(value), strings("é", ""))


def test_a_session_describes_strings_and_spells_missing_values():
    session, feed = InferenceSession(SAME.SerializeToString()), {"x": strings("a\0b", np.nan, None)}
    assert session.get_inputs()[0].type == session.get_outputs()[0].type == "tensor(string)"
    assert_same(session.run(None, feed), expected(SAME, feed))


def test_bytes_that_are_not_text_come_back_whole():
    model = load(SAME, cache=False, engine="eval")
    assert model(model(strings(b"\xff\0")))[0].encode(errors="surrogateescape") == b"\xff\0"


@pytest.mark.parametrize("value", [np.float32([1]), [["a"], "b"], ["\ud800"]])
def test_what_is_not_strings_is_refused(value):
    with pytest.raises(ArgumentError, match="input 'x'"):
        load(SAME, cache=False)(value)


def test_a_large_vocabulary_with_null_bytes():
    keys = [f"{i % 7}\0{i}" for i in range(20000)]
    proto = parse(
        "(string[n] x) => (int64[n] y) { y = ai.onnx.ml.LabelEncoder<default_int64=-2>(x) }"
    )
    for name, values in ("keys_strings", keys), ("values_int64s", range(len(keys))):
        proto.graph.node[0].attribute.append(onnx.helper.make_attribute(name, list(values)))
    feed = {"x": strings(*keys[::-3], "0", "0\0")}
    assert_same([load(proto, cache=False)(**feed)], expected(proto, feed))


def test_a_string_that_is_no_number_leaves_the_model_usable():
    model = load(parse("(string[n] x) => (float[n] y) { y = Cast<to=1>(x) }"), cache=False)
    with pytest.raises(DataError, match=r"Cast.*not a decimal number"):
        model(strings("1", ""))
    assert model(strings("1.5")) == 1.5


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ('RegexFullMatch<pattern="a">', "RegexFullMatch.*regular expressions"),
        ('StringNormalizer<case_change_action="LOWER">', "StringNormalizer.*locale"),
        ('StringNormalizer<stopwords=["a"]>', "StringNormalizer.*locale"),
        (
            'com.microsoft.Tokenizer<mark=0, mincharnum=1, pad_value="", separators=["a+"]>',
            "Tokenizer.*regular expressions",
        ),
        ("Neg", "Neg.*string"),
    ],
)
def test_refusals_name_the_op(node, message):
    with pytest.raises(ModelError, match=message):
        load(parse(f"(string[n] x) => (string[n] y) {{ y = {node}(x) }}"), cache=False)(WORDS)
