"""ONNX Runtime's attention ops against ONNX Runtime, with fixed sizes and with run-time ones."""

from functools import partial

import numpy as np
import onnx
import pytest
from graphs import f32, i64, new_graph, write_case

HEADS, SIZE = 4, 16
WIDTH = HEADS * SIZE
BOUNDS = [f"--dim={d}" for d in ("batch=1..3", "length=1..20", "past=0..24", "total=1..44")]


def sizes(batch, length, past=0, **others):
    return {"batch": batch, "length": length, "past": past, "total": past + length, **others}


PROMPTS = [sizes(2, 5), sizes(1, 1), sizes(3, 19)]
STEPS = [sizes(2, 5), sizes(3, 1, 7), sizes(1, 3, 18)]


def feed(g, calls, *dims, make=None):
    """Add an input with a sample for each call, which gives the sizes of the named dimensions."""
    shapes = [[call.get(d, d) for d in dims] for call in calls]
    samples = [make(*shape) if make else g.rand(*shape) / 2 for shape in shapes]
    return g.input(*samples, dims=list(dims))


def emit(g, op, inputs, ranks, **attributes):
    names = [g.fresh() for _ in ranks]
    g.node(op, inputs, names, domain="com.microsoft", **attributes)
    for name, rank in zip(names, ranks, strict=True):
        g.output(name, dims=[None] * rank)
    return names


def masks(g, calls, keys):
    def flags(*shape):
        return np.int32(g.rng.random(shape) < 0.7)

    ends = [g.rng.integers(1, call[keys] + 1, call["batch"], np.int32) for call in calls]
    return [
        "",
        feed(g, calls, "batch", keys, make=flags),
        feed(g, calls, "batch", "length", keys, make=flags),
        g.input(*ends, dims=["batch"]),
    ]


def self_attention(g):
    x = [feed(g, PROMPTS, "batch", "length", 8), g.rand(8, 3 * WIDTH) / 4, g.rand(3 * WIDTH) / 4]
    for mask in masks(g, PROMPTS, "length"):
        emit(g, "Attention", [*x, mask], [3], num_heads=HEADS, mask_filter_value=-3.0)
    bias = feed(g, PROMPTS, 1, HEADS, "length", "length")
    flags = {"qkv_hidden_sizes": [48, 48, 96], "scale": 0.3}
    emit(g, "Attention", [*x, "", "", bias], [3], num_heads=HEADS, **flags)


def padding_on_both_sides(g):
    calls = [sizes(2, 5), sizes(2, 9)]
    ends_and_starts = g.input(np.int32([5, 3, 2, 0]), np.int32([7, 9, 1, 8]))
    x = [feed(g, calls, 2, "length", 8), g.rand(8, 3 * WIDTH) / 4, g.rand(3 * WIDTH) / 4]
    emit(g, "Attention", [*x, ends_and_starts], [3], num_heads=HEADS)


def self_attention_with_a_past(g):
    x = [feed(g, STEPS, "batch", "length", 8), g.rand(8, 3 * WIDTH) / 4, g.rand(3 * WIDTH) / 4]
    past = feed(g, STEPS, 2, "batch", HEADS, "past", SIZE)
    flags = {"num_heads": HEADS, "unidirectional": 1, "mask_filter_value": -3.0}
    for mask in masks(g, STEPS, "total"):
        emit(g, "Attention", [*x, mask, past], [3, 5], **flags)


def quantised_attention(g):
    def codes(*shape):
        return g.rng.integers(0, 256, shape, np.uint8)

    x = [feed(g, STEPS, "batch", "length", 8, make=codes), codes(8, 3 * WIDTH), g.rand(3 * WIDTH)]
    past, mask = feed(g, STEPS, 2, "batch", HEADS, "past", SIZE), masks(g, STEPS, "total")[3]
    by_column = f32(g.rng.uniform(0.002, 0.004, 3 * WIDTH)), codes(3 * WIDTH)
    for scale, zero in ((f32(0.003), np.array(120, np.uint8)), by_column):
        inputs = [*x, f32(0.005), scale, mask, np.array(130, np.uint8), zero, past]
        emit(g, "QAttention", inputs, [3, 5], num_heads=HEADS, unidirectional=1)


def multi_head_with_a_past(g):
    qkv = [feed(g, STEPS, "batch", "length", WIDTH) for _ in range(3)]
    pasts = [feed(g, STEPS, "batch", HEADS, "past", SIZE) for _ in range(2)]
    bias = feed(g, STEPS, "batch", 1, "length", "total")
    for number, mask in enumerate(masks(g, STEPS, "total")):
        inputs = [*qkv, g.rand(3 * WIDTH) / 4, mask, bias, *pasts]
        flags = {"unidirectional": number % 2, "mask_filter_value": -3.0}
        emit(g, "MultiHeadAttention", inputs, [3, 4, 4], num_heads=HEADS, **flags)


def cross_attention(g):
    query, bias = feed(g, STEPS, "batch", "length", WIDTH), g.rand(3 * WIDTH) / 4
    rows = [feed(g, STEPS, "batch", "total", width) for width in (WIDTH, 24)]
    for causal in (0, 1):
        emit(g, "MultiHeadAttention", [query, *rows], [3], num_heads=HEADS, unidirectional=causal)
    heads = [feed(g, STEPS, "batch", HEADS, "total", SIZE) for _ in range(2)]
    emit(g, "MultiHeadAttention", [query, *heads, bias], [3], num_heads=HEADS, scale=0.4)
    emit(g, "MultiHeadAttention", [query, rows[0], rows[0], bias], [3, 4, 4], num_heads=HEADS)


def rotations(g):
    def places(*shape):
        return g.rng.integers(0, 30, shape)

    rows = feed(g, PROMPTS, "batch", "length", WIDTH)
    heads = feed(g, PROMPTS, "batch", HEADS, "length", SIZE)
    each, first = feed(g, PROMPTS, "batch", "length", make=places), i64([3])
    whole, part = ([g.rand(30, half), g.rand(30, half)] for half in (8, 3))
    emit(g, "RotaryEmbedding", [rows, each, *whole], [3], scale=2.0)
    emit(g, "RotaryEmbedding", [heads, first, *whole], [4], interleaved=1)
    emit(g, "RotaryEmbedding", [rows, first, *part], [3], num_heads=HEADS, rotary_embedding_dim=6)
    inputs = [rows, feed(g, PROMPTS, 3, "batch", "length", make=places), *whole]
    for layout in (0, 1):
        flags = {"mrope_section": [4, 2, 2], "mrope_layout": layout, "interleaved": layout}
        emit(g, "MRotaryEmbedding", inputs, [3], num_heads=HEADS, scale=1.5, **flags)


# `ends` are the lengths of the sequences after the call.
GROWING = [sizes(2, 6, ends=[6, 6]), sizes(2, 1, 6, ends=[7, 7]), sizes(1, 4, 17, ends=[21])]
PADDED = [sizes(3, 6, ends=[6, 2, 4]), sizes(3, 1, 6, ends=[7, 3, 5])]
FIXED_CAPACITY = [
    sizes(2, 6, 24, total=6, ends=[6, 4]),
    sizes(2, 1, 24, total=7, ends=[7, 5]),
    sizes(1, 4, 24, total=24, ends=[24]),
]
CHUNKS = [sizes(2, 4, 24, total=12, ends=[9, 5], counts=[4, 2])]


def grouped(g, calls, packed=False, rotary=0, extras=(), **flags):
    widths = [2 * WIDTH] if packed else [WIDTH, WIDTH // 2, WIDTH // 2]
    inputs = [feed(g, calls, "batch", "length", width) for width in widths] + ["", ""] * packed
    inputs += [feed(g, calls, "batch", HEADS // 2, "past", SIZE) for _ in range(2)]
    inputs.append(g.input(*(np.int32(call["ends"]) - 1 for call in calls), dims=["batch"]))
    if "total_from_shape" in extras:
        length = g.op("Gather", g.op("Shape", feed(g, calls, "batch", "total")), i64(1))
        inputs.append(g.op("Cast", length, to=6))
    else:
        inputs.append(g.input(*(np.array(call["total"], np.int32) for call in calls)))
    inputs += [g.rand(30, rotary // 2) / 2 if rotary else "" for _ in range(2)]
    places = partial(feed, g, calls, "batch", "length", make=lambda *s: g.rng.integers(0, 30, s))
    inputs.append(places() if "positions" in extras else "")
    inputs.append(feed(g, calls, 1, HEADS, "length", "total") if "bias" in extras else "")
    inputs.append(g.rand(HEADS) if "sinks" in extras else "")
    if "counts" in calls[0]:
        inputs += [""] * 4 + [g.input(*(np.int32(c["counts"]) for c in calls), dims=["batch"])]
    flags |= {"num_heads": HEADS, "kv_num_heads": HEADS // 2, "do_rotary": int(rotary > 0)}
    ranks = [3, 4, 4] + [4] * ("qk_output" in flags)
    output = emit(g, "GroupQueryAttention", inputs, ranks, **flags)[0]
    if "counts" in calls[0]:  # the rows of padding are unspecified
        valid = [f32(np.arange(c["length"]) < np.c_[c["counts"]])[..., None] for c in calls]
        del g.outputs[output]
        g.output(g.op("Mul", output, g.input(*valid, dims=["batch", "length", 1])), dims=[None] * 3)


CASES = {
    build.__name__: build
    for build in (
        self_attention,
        padding_on_both_sides,
        self_attention_with_a_past,
        quantised_attention,
        multi_head_with_a_past,
        cross_attention,
        rotations,
    )
}
VARIANTS = {
    "packed": {"packed": True, "rotary": SIZE, "extras": ["total_from_shape"]},
    "window": {"rotary": SIZE, "rotary_interleaved": 1, "local_window_size": 3, "softcap": 0.7},
    "sinks": {"extras": ["sinks", "bias"], "scale": 0.4, "softcap": 0.7},
}
for cache, calls in {"growing": GROWING, "padded": PADDED, "capacity": FIXED_CAPACITY}.items():
    for variant, options in VARIANTS.items():
        CASES[f"{cache}_{variant}"] = partial(grouped, calls=calls, **options)
CASES |= {
    "smooth": partial(grouped, calls=GROWING, smooth_softmax=1, qk_output=2),
    "scores": partial(grouped, calls=GROWING, qk_output=1),
    "bidirectional": partial(grouped, calls=PADDED, causal=0),
    "positions": partial(grouped, calls=GROWING, rotary=SIZE, extras=["positions"]),
    "chunks": partial(grouped, calls=CHUNKS, rotary=SIZE),
}


def write(folder):
    graph = new_graph(folder.name)
    CASES[folder.name](graph)
    return write_case(graph, folder)


@pytest.mark.parametrize("flags", [[], [*BOUNDS, "--no-bind"]], ids=["fixed", "at_run_time"])
@pytest.mark.sweep
def test_attention(verify, native_engine, flags, tmp_path):
    verify(native_engine, [write(tmp_path / name) for name in CASES], "--atol", "1e-5", *flags)


@pytest.mark.parametrize("name", ["growing_packed", "capacity_sinks", "self_attention_with_a_past"])
def test_the_scores_are_never_stored_whole(shell, tmp_path, name):
    model = onnx.load(write(tmp_path / name) / "model.onnx")
    del model.graph.output[: -len(model.graph.node[-1].output)]
    bounds = [f"--dim={d}" for d in ("batch=1..3", "length=1..999", "past=0..999", "total=1..1998")]
    half_of_the_scores = 3 * HEADS * 999 * 1998 * 4 // 2
    limit = f"--max-workspace={half_of_the_scores}"
    shell.run("compile", shell.save(model), *bounds, "--target=portable", limit, "-o", "m")
