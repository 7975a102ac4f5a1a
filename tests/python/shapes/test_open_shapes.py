"""Sizes and ranks that vary from call to call, or come from the data, with no options."""

import json
import shlex

import numpy as np
import pytest
from text_models import assert_as_peer, draw, feed_of, text_model

import fusec
from bench.generated import workspace_bytes

CASES = {}


def case(name, graph, calls, **constants):
    CASES[name] = text_model(graph, **constants), calls


case(
    "squeeze_meets_size_1",
    "(float[n,4] x) => (y) { h = MatMul(x, w)  y = Squeeze(h) }",
    [draw(8, 4), draw(5, 4), draw(1, 4)],
    w=draw(4, 1),
)
case(
    "taps_leave_the_image",
    """(float[1,128,h,w] x) => (y) {
        y = Conv<dilations=[6,6], pads=[6,6,6,6]>(x, weights) }""",
    [draw(1, 128, 9, 8), draw(1, 128, 4, 7), draw(1, 128, 7, 6), draw(1, 128, 2, 3)],
    weights=draw(4, 128, 3, 3) / 32,
)
case(
    "squeeze_after_nonzero",
    "(bool[3] x) => (y) { n = NonZero(x)  y = Squeeze(n) }",
    [[False, True, False], [True, True, False], [False] * 3],
)
case(
    "branch_rank_from_data",
    """(float[5] x) => (y) {
        mask = Greater(x, nought)  values = Compress(x, mask)  column = Unsqueeze(values, ones)
        count = Shape(values)  single = Equal(count, ones)
        y = If(single) <then_branch = t () => (a) { a = Squeeze(column, zeros) },
                        else_branch = e () => (b) { b = Identity(column) }> }""",
    [np.float32([1, -1, 2, 0, 3]), np.float32([0, 0, 2, 0, -1])],
)
case(
    "one_name_for_two_sizes",
    "(float[None,None,3] x) => (y) { y = ReduceMax<keepdims=0>(x, ones) }",
    [draw(3, 3, 3), draw(2, 5, 3), draw(3, 4, 3)],
)
for name, trips in ("while_below_length", '""'), ("while_below_the_largest_count", "most"):
    case(
        name,
        f"""(float[n,3] x) => (y) {{
        shape = Shape(x)  length = Gather(shape, zero)  go = Less(zero, length)
        count, total, y = Loop({trips}, go, zero, start) <
            body = b (int64 i, bool c, int64 t, float[3] sum) => (more, after, next, row) {{
            item = Gather(x, t)  next = Add(sum, item)  row = Identity(next)
            after = Add(t, one)  more = Less(after, length) }}> }}""",
        [draw(4, 3), draw(600, 3), draw(1, 3)],
        most=2**63 - 1,
        start=draw(3),
    )
case(
    "state_grows_for_each_item_found",
    """(float[5] x) => (y) {
        mask = Greater(x, nought)  kept = Compress(x, mask)  count = Size(kept)
        y = Loop(count, yes, empty) <body = b (int64 i, bool c, float[k] list) => (more, longer) {
            place = Unsqueeze(i, zeros)  item = Gather(kept, place)
            longer = Concat<axis=0>(item, list, x)  more = Identity(c) }> }""",
    [np.float32([1, -1, 2, 0, 3]), np.float32([0, 5, 2, 0, -1]), -abs(draw(5))],
    empty=draw(0),
)
case(
    "first_step_changes_the_rank",
    """(float[n,3] x, bool[n] keep) => (total, totals) {
        kept = Compress<axis=0>(x, keep)  shape = Shape(kept)  count = Gather(shape, zero)
        total, totals = Loop(count, yes, nought) <
            body = b (int64 i, bool c, float[] sum) => (more, next, float[3] copy) {
            row = Gather(kept, i)  next = Add(sum, row)  copy = Identity(next)
            more = Identity(c) }> }""",
    [(draw(n, 3), np.arange(n) < kept) for n, kept in [(4, 3), (400, 300), (2, 1), (2, 0)]],
)
case(
    "ragged_segments",
    """(float[n,2] x, int64[marks] bounds) => (y) {
        shape = Shape(bounds)  fewer = Sub(shape, ones)  count = Squeeze(fewer, zeros)
        empty = Slice(x, zeros, zeros, zeros)
        y = Loop(count, "", empty) <body = b (int64 i, bool c, float[k,2] done) => (more, longer) {
            this = Unsqueeze(i, zeros)  next = Add(this, ones)
            start = Gather(bounds, this)  end = Gather(bounds, next)
            part = Slice(x, start, end, zeros)  weights = Softmax<axis=0>(part)
            longer = Concat<axis=0>(done, weights)  more = Identity(c) }> }""",
    [(draw(6, 2), [0, 2, 6]), (draw(7, 2), [0, 3, 4, 7])],
)
case(
    "size_is_a_largest_count",
    """(int64[5] ids) => (y) {
        groups, first, inverse, counts = Unique(ids)  most = ReduceMax(counts)
        y = ConstantOfShape<value = float[1] {1}>(most) }""",
    [[0, 0, 1, 3, 0], [2, 1, 1, 0, 4]],
)
case(
    "range_of_data",
    """(float[n] x) => (y) {
        noise = RandomUniformLike<high=0.5>(x)  noisy = Add(x, noise)  durations = Cast<to=7>(noisy)
        total = ReduceSum<keepdims=0>(durations)  y = Range(zero, total, one) }""",
    [np.float32([0, 1, 2, 3]), np.float32([70000, 1]), np.float32([0])],
)
case(
    "size_from_floats",
    """(float[1,1,h,w] x) => (y) {
        lead = Shape<end=2>(x)  size = Shape<start=2>(x)  real = Cast<to=1>(size)
        shorter = ReduceMin(real)  scale = Div(target, shorter)  scaled = Mul(real, scale)
        floored = Floor(scaled)  whole = Cast<to=7>(floored)  sizes = Concat<axis=0>(lead, whole)
        y = Resize<mode="linear">(x, "", "", sizes) }""",
    [draw(1, 1, 24, 35), draw(1, 1, 32, 32), draw(1, 1, 40, 21)],
    target=np.float32(32),
)
case(
    "pairs_of_the_few_that_are_kept",
    """(float[n,4] x, bool[n] keep) => (y) {
        k = Compress<axis=0>(x, keep)  t = Transpose(k)  y = MatMul(k, t) }""",
    [(draw(n, 4), np.arange(n) < 10) for n in (8400, 336000)],
)
case(
    "top_k",
    "(float[100] x, int64[1] k) => (y, i) { y, i = TopK(x, k) }",
    [(draw(100), [k]) for k in range(1, 11)],
)
case(
    "long_or_wide",
    """(float[a,b,4] x) => (y) {
        h = MatMul(x, w)  first = Softmax<axis=0>(h)  second = Softmax<axis=1>(first)
        y = ReduceMax(second, flat) }""",
    [draw(1, 16, 4), draw(2, 512, 4), draw(512, 2, 4)],
    w=draw(4, 256),
)
case(
    "equal_kernels_on_other_sizes",
    "(float[a,b] x) => (y, z) { s = Shape(x)  rows, columns = Split<num_outputs=2>(s)"
    "  y = ConstantOfShape<value=float[1]{3}>(rows)"
    "  z = ConstantOfShape<value=float[1]{3}>(columns) }",
    [draw(3, 200), draw(200, 3)],
)
case(
    "patches_as_tokens",
    """(float[1,3,H,W] x) => (y) {
        p = Conv<strides=[4,4]>(x, w1)  hw = Shape<start=2>(p)  f = Reshape(p, tokens)
        t = Transpose<perm=[0,2,1]>(f)  u = MatMul(t, w2)  v = Transpose<perm=[0,2,1]>(u)
        s = Concat<axis=0>(lead, hw)  i = Reshape(v, s)  c = Conv<pads=[1,1,1,1]>(i, w3)
        y = Relu(c) }""",
    [draw(1, 3, 32, 36), draw(1, 3, 96, 64), draw(1, 3, 260, 268)],
    tokens=[1, 32, -1],
    lead=[1, -1],
    w1=draw(32, 3, 4, 4) / 7,
    w2=draw(32, 32) / 6,
    w3=draw(32, 32, 3, 3) / 17,
)
case(
    "three_open_dimensions",
    """(float[b,3,h,w] x) => (y) {
        a = Conv<pads=[1,1,1,1]>(x, w1)  c = Relu(a)  d = Conv<pads=[1,1,1,1], group=64>(c, w2)
        e = Relu(d)  y = Conv<pads=[1,1,1,1]>(e, w3) }""",
    [draw(1, 3, 64, 64), draw(2, 3, 54, 96), draw(9, 3, 8, 5)],
    w1=draw(64, 3, 3, 3) / 5,
    w2=draw(64, 1, 3, 3) / 3,
    w3=draw(3, 64, 3, 3) / 24,
)
COLUMNS = range(100)
case(
    "many_columns",
    f"""(float[n,1] x) => (y) {{ {" ".join(f"v{i} = Add(x, c{i})" for i in COLUMNS)}
        y = Concat<axis=1>({",".join(f"v{i}" for i in COLUMNS)}) }}""",
    [draw(4, 1), draw(9, 1)],
    **{f"c{i}": np.float32(i) for i in COLUMNS},
)


@pytest.mark.parametrize("name", CASES)
def test_as_onnx_runtime(name):
    model, calls = CASES[name]
    assert_as_peer(fusec.load(model, cache=False), model, calls)


@pytest.mark.parametrize(
    "name",
    ["top_k", "size_from_floats", "long_or_wide", "patches_as_tokens", "taps_leave_the_image"],
)
def test_one_compilation_serves_every_call(name, tmp_path):
    model, calls = CASES[name]
    assert_as_peer(fusec.load(model, cache=tmp_path), model, calls)
    assert sum(path.is_file() and path.stat().st_size > 0 for path in tmp_path.rglob("*")) == 1


@pytest.mark.parametrize("number", range(3))
@pytest.mark.parametrize("name", ["long_or_wide", "patches_as_tokens", "three_open_dimensions"])
def test_a_call_takes_at_most_twice_the_workspace_of_a_build_for_its_shapes(name, number, shell):
    model, calls = CASES[name]
    path, x = shell.save(model), calls[number]
    shell.run("compile", path, f"--shape=x={'x'.join(map(str, x.shape))}", "-o", "model")
    np.save(shell.folder / "x.npy", x)
    report = json.loads(shell.run("bench", path, "-i", "x.npy", "--seconds=0", "--json").stdout)
    assert 0 < report["workspace_bytes"] <= 2 * workspace_bytes(shell.folder)


def test_the_suggested_lower_bounds_leave_no_axis_empty(shell):
    path = shell.save(CASES["patches_as_tokens"][0])
    flags = shlex.split(shell.fails("compile", path, "-o", "model").splitlines()[-1])
    assert flags == ["--dim", "H=4..1024", "--dim", "W=4..1024"]
    shell.run("compile", path, "-o", "model", *flags)
    assert workspace_bytes(shell.folder) < 8 * (32 * 256 * 256 * 4)


def test_the_suggested_bounds_together_allow_no_huge_tensor(shell):
    model = text_model("(float[b,3,h,w] x) => (y) { y = Conv(x, k) }", k=draw(256, 3, 1, 1))
    flags = shlex.split(shell.fails("compile", shell.save(model), "-o", "model").splitlines()[-1])
    assert flags[1::2] == ["b=1..2", "h=1..1024", "w=1..1024"]


SIZED_BY_DATA = {
    "ConstantOfShape": "y = ConstantOfShape(sizes)",
    "Expand": "y = Expand(nought, sizes)",
    "Tile": "y = Tile(cell, sizes)",
    "Resize": 'y = Resize(cell, "", "", sizes)',
    "Pad": "both = Concat<axis=0>(sizes, sizes)  y = Pad(cell, both)",
}
BAD_SIZES = [-3, 2], [2**62, 1], [2**31, 2**31], [2**20, 2**19]


@pytest.mark.parametrize("op", SIZED_BY_DATA)
@pytest.mark.parametrize("rows", [1, 5000], ids=["small_input", "large_input"])
def test_a_negative_or_huge_size_names_the_node(op, rows):
    graph = f"(int64[{rows},2] x) => (y) {{ sizes = Gather(x, zero)  {SIZED_BY_DATA[op]} }}"
    model = text_model(graph, cell=draw(1, 1))
    loaded = fusec.load(model, cache=False, max_workspace=2**30)
    for sizes in BAD_SIZES:
        with pytest.raises(fusec.Error, match=op) as caught:
            loaded.run(feed_of(model, np.tile(sizes, (rows, 1))))
        assert ".yaml" not in str(caught.value)
        assert_as_peer(loaded, model, [np.tile([2, 3], (rows, 1))])
