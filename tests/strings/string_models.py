"""Small models of strings, each with calls for it, and ONNX Runtime as the judge."""

import numpy as np
import onnx.parser
import onnxruntime

HEADER = '<ir_version: 10, opset_import: ["": 21, "ai.onnx.ml": 4, "com.microsoft": 1]>'
CASES = {}


def strings(*items):
    return np.array(items, object)


def parse(graph):
    return onnx.parser.parse_model(f"{HEADER} g {graph}")


def case(name, graph, *calls):
    model = parse(graph)
    names = [port.name for port in model.graph.input]
    calls = [call if isinstance(call, tuple) else (call,) for call in calls]
    CASES[name] = model, [dict(zip(names, map(np.asarray, call), strict=True)) for call in calls]


def expected(model, feed):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed)


def assert_same(actual, wanted):
    assert isinstance(actual, list) == isinstance(wanted, list)
    if isinstance(wanted, list):
        for pair in zip(actual, wanted, strict=True):
            assert_same(*pair)
    elif wanted.dtype.kind == "f":
        np.testing.assert_allclose(actual, wanted, 8 * np.finfo(wanted.dtype).eps, strict=True)
    else:
        np.testing.assert_array_equal(actual, wanted, strict=True)


WORDS = strings("b", "", "日本語", "a", "ab", "b", "😀é", "a" * 300)
CALLS = WORDS, strings("ab"), strings("", ""), strings()
LINES = strings("  a b  c ", "", "a--b---c--", "é, b\tc", " ", "--"), strings(""), strings("x y")

case(
    "labels",
    """(float[n, 2] x) => (string[n] y, float[n, 2] p) {
    y, p = ai.onnx.ml.LinearClassifier<classlabels_strings=["no", "sí"],
        coefficients=[1.0, 2.0, -1.0, -2.0], intercepts=[0.0, 0.0]>(x) }""",
    np.float32([[1, 2], [-3, 1], [0, 1]]),
    np.float32([[-1, -1]]),
)
case(
    "encoders",
    """(string[n] x)
    => (float[n, 4] hot, int64[n] code, string[n] back, string[n] other, float[n] f) {
    hot = ai.onnx.ml.OneHotEncoder<cats_strings=["a", "b", "", "a"]>(x)
    code = ai.onnx.ml.CategoryMapper<cats_strings=["a", "b", "a"], cats_int64s=[3, 5, 5]>(x)
    back = ai.onnx.ml.CategoryMapper<cats_strings=["p", "q", "r"], cats_int64s=[3, 5, 5]>(code)
    other = ai.onnx.ml.LabelEncoder<keys_strings=["b", "日本語", "b"],
        values_strings=["", "ja", "c"]>(x)
    f = ai.onnx.ml.LabelEncoder<keys_strings=["ab", ""], values_floats=[1.5, 2.0]>(x) }""",
    *CALLS,
)
case(
    "movement",
    """(string[n] x) => (string[m] y, string[k] z, bool[m] same, string[1, 2] picked) {
    c = Constant<value_strings=["b", "other"]>()
    b = Constant<value_string="b">()
    ends = Constant<value_ints=[0, 1]>()
    twice = Constant<value_ints=[2]>()
    all = Concat<axis=0>(c, x, c)
    same = Equal(all, b)
    long = StringConcat(all, b)
    y = Where(same, long, all)
    z = Tile(x, twice)
    picked = ai.onnx.ml.ArrayFeatureExtractor(y, ends) }""",
    *CALLS,
)
case(
    "scalars",
    "(string x) => (string y, string z) { y = StringConcat(x, x)  z = Identity(x) }",
    np.array("né", object),
    np.array("", object),
)
case(
    "unique",
    """(string[n] x) => (string[m] y, int64[m] first, int64[n] which, int64[m] count, string[k] z) {
    y, first, which, count = Unique(x)
    z = Unique<sorted=0>(x) }""",
    *CALLS[:3],
)
case(
    "split",
    """(string[n] x)
    => (string[n, a] p, int64[n] i, string[n, b] q, string[n, c] r, string[n, d] s) {
    p, i = StringSplit(x)
    q, j = StringSplit<maxsplit=1>(x)
    r, k = StringSplit<delimiter="--">(x)
    s, l = StringSplit<delimiter="-", maxsplit=2>(x) }""",
    *LINES,
)
case(
    "tokens",
    """(string[n] x) => (string[n, a] p, string[n, b] q, string[n, c] r, float[n, 3] counts) {
    p = com.microsoft.Tokenizer<mark=0, mincharnum=1, pad_value="#", separators=["--", " ", "-"]>(x)
    q = com.microsoft.Tokenizer<mark=1, mincharnum=2, pad_value="", separators=[" "]>(x)
    r = com.microsoft.Tokenizer<mark=1, mincharnum=1, pad_value="#", separators=[""]>(x)
    counts = TfIdfVectorizer<mode="TF", min_gram_length=1, max_gram_length=2, max_skip_count=1,
        ngram_counts=[0, 2], ngram_indexes=[0, 1, 2], pool_strings=["a", "-", "a", "b"]>(r) }""",
    *LINES,
)
case(
    "hashes",
    """(string[n] x, int32[2] i) => (uint32[n] p, int32[2] q) {
    p = com.microsoft.MurmurHash3(x)
    q = com.microsoft.MurmurHash3<seed=7, positive=0>(i) }""",
    (WORDS, np.int32([-5, 1 << 20])),
)
case(
    "from_numbers",
    """(double[n] x, int64[4] i) => (string[n] p, string[n] q, string[4] r, string[4] s) {
    p = Cast<to=8>(x)
    f = Cast<to=1>(x)
    q = Cast<to=8>(f)
    r = Cast<to=8>(i)
    b = Cast<to=9>(i)
    s = Cast<to=8>(b) }""",
    (
        [
            *(0.0, -0.0, np.nan, np.inf, 99999999.5, 1e8, 1e-4, 1.00000005, 2.5e-310, 1e22, 0.1),
            *(np.arange(100000005, 100002005, 10) / 1e8),
            *np.random.default_rng(0).standard_normal(180) * 10.0 ** np.arange(-45, 45, 0.5),
        ],
        [0, -7, -(1 << 63), (1 << 63) - 1],
    ),
)
case(
    "to_numbers",
    """(string[n] x, string[m] i) => (double[n] p, float[n] q, int64[m] r, uint8[m] s, bool[m] t) {
    p = Cast<to=11>(x)
    q = Cast<to=1>(x)
    r = Cast<to=7>(i)
    s = Cast<to=2>(i)
    t = Cast<to=9>(i) }""",
    (
        strings(
            "0.1", " -2.5E+3x", "-INF", "NaN", "1.", "1e-300", "3" * 30, "0." + "0" * 25 + "17"
        ),
        strings("0", "-1", " 300", "2.9", "+007", "-9223372036854775808"),
    ),
)
case(
    "branches",
    """(string[n] x, bool c) => (string[m] y, string[k] z) {
    y, z = If(c) <
        then_branch = a () => (string[m] p, string[k] q) {
            p = StringConcat(x, x)  q = Identity(x) },
        else_branch = b () => (string[m] r, string[k] s) {
            r = Constant<value_strings=["no"]>()  s = Concat<axis=0>(r, x) }> }""",
    (WORDS, True),
    (WORDS, False),
    (strings(), True),
)
case(
    "loops",
    """(string[3] x, int64 n) => (string[3] y, string[3] z, string[m] w) {
    y, z, w = Loop(n, , x, x) <body = b (int64 t, bool c, string[3] long, string[3] marked)
        => (bool d, string[3] longer, string[3] next, string item) {
        d = Identity(c)
        longer = StringConcat(long, x)
        item = Gather(x, t)
        is_item = Equal(marked, item)
        mark = Constant<value_string="é">()
        next = Where(is_item, mark, marked) }> }""",
    (strings("a", "é", ""), 3),
    (strings("ab", "c", "ab"), 1),
)
case(
    "sequences",
    """(string[3] x, int64 n) => (seq(string[m]) y) {
    empty = SequenceEmpty<dtype=8>()
    y, z = Loop(n, , empty, x) <body = b (int64 t, bool c, seq(string[m]) all, string[3] long)
        => (bool d, seq(string[m]) more, string[3] longer) {
        d = Identity(c)
        longer = StringConcat(long, x)
        more = SequenceInsert(all, longer) }> }""",
    (strings("a", "é", ""), 3),
    (strings("ab", "c", "ab"), 0),
)
