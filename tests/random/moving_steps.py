"""Steps that only move elements."""

import math

import numpy as np
from builder import is_wide, make_node, resized, with_axis


def transpose(g, x):
    order = [int(a) for a in g.rng.permutation(len(x.shape))]
    return order and resized(x, g.node("Transpose", x, perm=order), [x.shape[a] for a in order])


def reshape(g, x):
    if x.size == 0:
        return None
    kept = g.between(0, len(x.shape))
    shape, rest = list(x.shape[:kept]), math.prod(x.shape[kept:])
    while len(shape) < 4 and g.chance(0.6):
        shape.append(g.pick([n for n in range(1, 101) if rest % n == 0]))
        rest //= shape[-1]
    written = [0] * kept + shape[kept:] + [-1]
    return len(shape) < 6 and resized(x, g.node("Reshape", x, g.ints(written)), [*shape, rest])


def cut(g, x):
    if not x.shape:
        return None
    axis = g.axis_of(x)
    n, step = x.shape[axis], g.pick([1, 1, 1, 2, 3, -1, -2])
    start, end = g.between(0, n // 3), g.between(n - n // 3, n + 1)
    start, end = (start, end) if step > 0 else (end, start - n - 1)
    name = g.node("Slice", x, *(g.ints([item]) for item in (start, end, axis, step)))
    return resized(x, name, with_axis(x.shape, axis, len(range(n)[start:end:step])))


def concat(g, x):
    if not x.shape:
        return None
    axis = g.axis_of(x)
    sizes = [g.pick([x.shape[axis], x.shape[axis], 0, 1, 5, 16]) for _ in range(g.between(1, 3))]
    parts = [g.partner(x.type, with_axis(x.shape, axis, size)) for size in sizes]
    parts.insert(g.between(0, len(parts)), x)
    shape = with_axis(x.shape, axis, sum(sizes) + x.shape[axis])
    return resized(x, g.node("Concat", *parts, axis=axis), shape, all(p.exact for p in parts))


def pad(g, x):
    if not x.shape or x.size == 0 or not is_wide(x):
        return None
    mode = g.pick(["constant", "constant", "edge", "reflect"])
    most = [min(3, n - 1) if mode == "reflect" else 3 for n in x.shape] * 2
    pads = [g.between(0, n) * g.chance(0.5) for n in most]
    shape = [n + pads[a] + pads[a + len(x.shape)] for a, n in enumerate(x.shape)]
    return resized(x, g.node("Pad", x, g.ints(pads), mode=mode), shape)


def tile(g, x):
    repeats = [g.pick([1, 1, 1, 2, 3]) for _ in x.shape]
    shape = [n * r for n, r in zip(x.shape, repeats, strict=True)]
    return x.shape and resized(x, g.node("Tile", x, g.ints(repeats)), shape)


def gather(g, x):
    if not x.shape or x.size == 0:
        return None
    axis, shape = g.axis_of(x), g.pick([(), (1,), (5,), (17,), (2, 3)])
    indices = g.either(np.asarray(g.rng.integers(-x.shape[axis], x.shape[axis], shape)))
    name = g.node("Gather", x, indices, axis=axis)
    return resized(x, name, (*x.shape[:axis], *shape, *x.shape[axis + 1 :]))


def expand(g, x):
    shape = [g.pick([2, 17])] * g.between(0, 1) + [g.pick([n, 3]) if n == 1 else n for n in x.shape]
    return len(shape) < 6 and resized(x, g.node("Expand", x, g.ints(shape)), shape)


def split(g, x):
    """Both parts stay at hand for later steps."""
    if not x.shape:
        return None
    axis, names = g.axis_of(x), [g.fresh(), g.fresh()]
    first = g.pick([x.shape[axis] // 2, g.between(0, x.shape[axis])])
    sizes = [first, x.shape[axis] - first]
    g.nodes.append(make_node("Split", [x, g.ints(sizes)], names, axis=axis))
    g.values.append(resized(x, names[0], with_axis(x.shape, axis, sizes[0])))
    return resized(x, names[1], with_axis(x.shape, axis, sizes[1]))


def scatter(g, x):
    if not x.shape or x.size == 0:
        return None
    rows = g.rng.permutation(x.shape[0])[: g.between(1, 5)]
    updates = g.partner(x.type, (len(rows), *x.shape[1:]))
    name = g.node("ScatterND", x, g.either(rows[:, None]), updates)
    return resized(x, name, x.shape, x.exact and updates.exact)


def upsample(g, x):
    if len(x.shape) != 4 or x.size == 0 or x.type is not np.float32:
        return None
    scales, mode = [1, 1, g.between(1, 2), g.pick([2, 4])], g.pick(["nearest", "linear"])
    name = g.node("Resize", x, "", g.const(np.array(scales, np.float32)), mode=mode)
    shape = [n * scale for n, scale in zip(x.shape, scales, strict=True)]
    return resized(x, name, shape, x.exact and mode == "nearest")


def triangle(g, x):
    if len(x.shape) < 2 or not is_wide(x):
        return None
    name = g.node("Trilu", x, g.either(np.array(g.between(-2, 2))), upper=g.between(0, 1))
    return resized(x, name, x.shape)


STEPS = {transpose: 4, reshape: 4, cut: 3, concat: 3, pad: 2, tile: 1, gather: 2, expand: 1}
STEPS |= {split: 1, scatter: 1, upsample: 1, triangle: 1}
