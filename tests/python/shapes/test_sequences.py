"""Sequences whose length is found at run time, and stacks whose shape is, against ONNX Runtime."""

import shlex
import subprocess

import numpy as np
import pytest
from text_models import assert_as_peer, assert_same, draw, feed_of, peer_of, text_model

import fusec
from bench.generated import build_c

ROWS = [draw(3, 4), draw(1, 4), draw(37, 4)]
GRIDS = [draw(3, 4), draw(1, 1), draw(7, 5), draw(2, 19)]
CASES = {}


def case(name, graph, calls, **constants):
    CASES[name] = text_model(graph, **constants), calls


def over_rows(step, start="start = SequenceEmpty()", after="", x="float[n,4] x"):
    """`step` makes the sequence `next` from `list`, `i`, and `row` of x. `all` is the last."""
    return f"""({x}) => ({"y" if after else "seq(float[]) all"}) {{
        shape = Shape(x)
        count = Gather(shape, zero)
        {start}
        all = Loop(count, yes, start) <
            body = b (int64 i, bool c, seq(float[]) list) => (more, next) {{
            more = Identity(c)
            row = Gather(x, i)
            {step} }}>
        {after} }}"""


def when(condition, then, otherwise="kept = Identity(list)"):
    return f"""next = If({condition}) <then_branch = t () => (changed) {{ {then} }},
        else_branch = e () => (kept) {{ {otherwise} }}>"""


APPEND = "next = SequenceInsert(list, row)"
IS_POSITIVE = "total = ReduceSum<keepdims=0>(row)  is_positive = Greater(total, nought)"
POSITIVES = "mask = Greater(row, nought)  part = Compress(row, mask)"
PREFIX = "at = Unsqueeze(i, zeros)  end = Add(at, ones)  part = Slice(x, zeros, end, zeros)"
APPEND_PART = "next = SequenceInsert(list, part)"
JOIN = "y = ConcatFromSequence<axis={}, new_axis={}>(all)"
SPLIT = "start = SplitToSequence<keepdims=0>(x)"

case("append", over_rows(APPEND), [*ROWS, draw(0, 4)])
case("append_open_rows", over_rows(APPEND, x="float[n,m] x"), GRIDS)
case("append_many", over_rows(APPEND, after=JOIN.format(0, 1), x="float[300,4] x"), [draw(300, 4)])
case("stack_last", over_rows(APPEND, after=JOIN.format(-1, 1), x="float[n,m] x"), GRIDS)
case("concat", over_rows(APPEND, after=JOIN.format(0, 0)), ROWS)
case("length", over_rows(APPEND, after="y = SequenceLength(all)"), ROWS)
case("prepend", over_rows("next = SequenceInsert(list, row, zero)"), ROWS)
case(
    "insert_before_the_last",
    over_rows("next = SequenceInsert(list, row, last)", "start = SequenceConstruct(first)"),
    ROWS,
    first=draw(2),
)
case(
    "append_twice", over_rows("a = SequenceInsert(list, row)  next = SequenceInsert(a, row)"), ROWS
)
case(
    "filter",
    over_rows(IS_POSITIVE + when("is_positive", "changed = SequenceInsert(list, row)")),
    ROWS,
)
case("ragged_by_data", over_rows(f"{POSITIVES} {APPEND_PART}"), ROWS)
case("ragged_concat", over_rows(f"{POSITIVES} {APPEND_PART}", after=JOIN.format(0, 0)), ROWS)
case("ragged_by_step", over_rows(f"{PREFIX} {APPEND_PART}"), ROWS)
case(
    "ragged_inner_axis",
    over_rows(
        f"{PREFIX} t = Transpose(part)  next = SequenceInsert(list, t)", after=JOIN.format(1, 0)
    ),
    ROWS,
)
case("ragged_at", over_rows(f"{PREFIX} {APPEND_PART}", after="y = SequenceAt(all, last)"), ROWS)
case(
    "reads_what_it_wrote",
    over_rows(
        "is_later = Greater(i, zero)"
        + when(
            "is_later",
            "old = SequenceAt(list, last)  v = Add(old, row)  changed = SequenceInsert(list, v)",
            "kept = SequenceInsert(list, row)",
        )
    ),
    ROWS,
)
case(
    "queue",
    over_rows(
        """old = SequenceAt(list, zero)  rest = SequenceErase(list, zero)
        new = Mul(old, row)  next = SequenceInsert(rest, new)""",
        "start = SequenceConstruct(a, b)",
    ),
    ROWS,
    a=draw(4),
    b=draw(1),
)
case(
    "replace_each",
    over_rows("a = SequenceErase(list, i)  b = Neg(row)  next = SequenceInsert(a, b, i)", SPLIT),
    ROWS,
)
case(
    "drain",
    over_rows(IS_POSITIVE + when("is_positive", "changed = SequenceErase(list)"), SPLIT),
    ROWS,
)
case("two_ranks", over_rows(APPEND, "start = SequenceConstruct(x)"), ROWS[:2])
case("start_afresh", over_rows("next = SequenceConstruct(row, row)", SPLIT), ROWS)
case(
    "nested_loops",
    over_rows("""next = Loop(i, yes, list) <
        body = inner (int64 j, bool d, seq(float[]) so_far) => (on, longer) {
        on = Identity(d)  other = Gather(x, j)  sum = Add(row, other)
        longer = SequenceInsert(so_far, sum) }>"""),
    ROWS,
)
case(
    "until_the_data_says",
    """(float[2] x) => (y) {
        empty = SequenceEmpty()
        end, all = Loop(most, yes, x, empty) <
            body = b (int64 i, bool c, float[2] now, seq(float[2]) list) => (more, next, longer) {
            next = Add(now, now)
            longer = SequenceInsert(list, next)
            total = ReduceSum<keepdims=0>(next)
            more = Less(total, limit) }>
        y = ConcatFromSequence<axis=0, new_axis=1>(all) }""",
    [np.float32([1, 0.5]), np.float32([40, 3]), np.float32([0, 0])],
    most=10,
    limit=np.float32(20),
)
case(
    "absent_at_first",
    """(float[n,4] x) => (y) {
        shape = Shape(x)  count = Gather(shape, zero)  absent = Optional<type = seq(float[4])>()
        all = Loop(count, yes, absent) <
            body = b (int64 i, bool c, optional(seq(float[4])) maybe) => (more, next) {
            more = Identity(c)  row = Gather(x, i)  is_there = OptionalHasElement(maybe)
            list = If(is_there) <then_branch = t () => (old) { old = OptionalGetElement(maybe) },
                                 else_branch = e () => (new) { new = SequenceEmpty() }>
            longer = SequenceInsert(list, row)  next = Optional(longer) }>
        y = OptionalGetElement(all) }""",
    ROWS,
)
case(
    "branches_differ_in_length",
    f"""(float[n,4] x) => (seq(float[]) next) {{ row = Identity(x)  {IS_POSITIVE}
        {when("is_positive", "changed = SequenceConstruct(x, x)", "kept = SequenceEmpty()")} }}""",
    [abs(draw(2, 4)), -abs(draw(3, 4))],
)
case(
    "positions_from_data",
    """(float[n] x, float[m] z, int64 at) => (a, b, c) {
        list = SequenceConstruct(x, z, x)
        a = SequenceAt(list, at)  b = SequenceErase(list, at)  c = SequenceInsert(list, z, at) }""",
    [(draw(2), draw(5), at) for at in (1, -3, 2)],
)
case(
    "map",
    f"""(float[n,m] x) => (seq(float[]) y, seq(float[]) z) {{ {SPLIT}
        y, z = SequenceMap(start, start, x) <body = b (float[] row, float[] same, float[] whole)
            => (float[] part, float[] sum) {{
            {POSITIVES}  sum = Add(same, whole) }}> }}""",
    GRIDS,
)
for axis in 0, -1:
    for name, node in {
        "unbind": "SplitToSequence<axis={}, keepdims=0>(x)",
        "ones": "SplitToSequence<axis={}>(x)",
        "pairs": "SplitToSequence<axis={}>(x, two)",
    }.items():
        case(f"split_{name}_{axis}", f"(float[n,m] x) => (y) {{ y = {node.format(axis)} }}", GRIDS)
case(
    "split_by_a_size_from_data",
    "(float[n,m] x, int64 size) => (y) { y = SplitToSequence<axis=1>(x, size) }",
    [(draw(2, 7), size) for size in (3, 1, 9)],
)
case(
    "split_by_listed_sizes",
    "(float[2,n,3] x, int64[k] sizes) => (y) { y = SplitToSequence<axis=1>(x, sizes) }",
    [(draw(2, 7, 3), [3, 0, 4]), (draw(2, 4, 3), [4]), (draw(2, 7, 3), [1, 2, 2, 2])],
)
case(
    "stack_of_a_shape_from_data",
    """(float[n,4] x, float[n,4] masks) => (y) {
        shape = Shape(x)
        count = Gather(shape, zero)
        y = Loop(count, yes) <body = b (int64 i, bool c) => (more, part) {
            more = Identity(c)  row = Gather(x, i)  scores = Gather(masks, i)
            mask = Greater(scores, nought)  part = Compress(row, mask) }> }""",
    [
        (draw(3, 4), np.float32([[1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 1, 1]])),
        (draw(40, 4), np.ones((40, 4), np.float32)),
        (draw(2, 4), np.zeros((2, 4), np.float32)),
    ],
)


@pytest.mark.parametrize("name", CASES)
def test_as_onnx_runtime(name):
    model, calls = CASES[name]
    assert_as_peer(fusec.load(model, cache=False), model, calls)


@pytest.mark.parametrize("engine", ["eval", "cc"])
@pytest.mark.parametrize("name", ["filter", "ragged_concat", "stack_of_a_shape_from_data"])
def test_on_the_other_engines(name, engine):
    model, calls = CASES[name]
    assert_as_peer(fusec.load(model, engine=engine, cache=False), model, calls[:1])


@pytest.mark.parametrize("name", ["append_open_rows", "map", "split_pairs_-1", "drain"])
def test_one_compilation_serves_every_length(name, tmp_path):
    model, _ = CASES[name]
    for _ in range(2):  # the second time from the cache
        calls = [draw(n, 4) for n in (2, 3, 9, 50)]
        assert_as_peer(fusec.load(model, cache=tmp_path), model, calls)
    assert sum(path.is_file() and path.stat().st_size > 0 for path in tmp_path.rglob("*")) == 1


@pytest.mark.parametrize(
    ("name", "call", "words"),
    [
        ("concat", draw(0, 4), "ConcatFromSequence.*nothing to join"),
        ("ragged_at", draw(0, 4), "SequenceAt.*out of range"),
        ("positions_from_data", (draw(2), draw(5), 3), "Sequence.*out of range"),
        ("split_by_a_size_from_data", (draw(2, 7), 0), "SplitToSequence.*positive"),
        ("split_by_listed_sizes", (draw(2, 7, 3), [9, -2]), "SplitToSequence"),
        ("stack_of_a_shape_from_data", (draw(9, 4), draw(9, 4)), "Loop.*changes its shape"),
    ],
)
def test_a_bad_call_names_the_node(name, call, words):
    model, calls = CASES[name]
    loaded = fusec.load(model, cache=False)
    with pytest.raises(fusec.Error, match=words):
        loaded.run(feed_of(model, call))
    assert_as_peer(loaded, model, calls[:1])


def test_the_command_writes_each_tensor(shell):
    model, (x, *_) = CASES["ragged_by_step"]
    np.save(shell.folder / "x.npy", x)
    shell.run("run", shell.save(model), "-i", "x.npy", "-o", "out")
    written = [np.load(path) for path in sorted((shell.folder / "out").iterdir())]
    assert_same(written, peer_of(model).run(None, {"x": x})[0])


def suggested_flags(shell, path):
    return shlex.split(shell.fails("compile", path, "-o", "model").splitlines()[-1])


@pytest.mark.parametrize("name", ["filter", "ragged_by_data"])
def test_generated_c_gives_the_data_and_a_table(name, shell):
    model, (*_, x) = CASES[name]
    path = shell.save(model)
    shell.run("compile", path, "-o", "model", "--main", *suggested_flags(shell, path))
    build_c("cc", shell.folder / "program", "-Wall", "-Wextra", "-Werror")
    np.save(shell.folder / "x.npy", x)
    command = ["./program", "x.npy", "data.npy", "table.npy", f"n={len(x)}"]
    subprocess.run(command, cwd=shell.folder, check=True)
    data, table = np.load(shell.folder / "data.npy"), np.load(shell.folder / "table.npy")
    items = [data[start : start + size] for start, size in table]
    assert_same(items, peer_of(model).run(None, {"x": x})[0])


@pytest.mark.parametrize("stage", ["graph", "core"])
def test_a_dump_gives_the_same(stage, shell):
    model, (*_, x) = CASES["ragged_concat"]
    shell.run("dump", shell.save(model), "--stage", stage, "--dim=n=1..40", "-o", "g.fuse")
    assert_same(fusec.load(shell.folder / "g.fuse")(x), peer_of(model).run(None, {"x": x})[0])
