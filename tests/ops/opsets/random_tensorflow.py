"""Random cases of the ge ops that TensorFlow has, with results from it.

A generator returns the inputs by name, so that a D variant can turn some into attributes.
"""

from functools import partial

import numpy as np
from op_cases import BASIC, FLOAT, INDEX, NUMBER, REAL, SMALL, fixed


def tensorflow(op, *, in_f32=False, **arguments):
    """Run an op. With `in_f32`, f16 is computed in f32 and rounded once, which is fusec's rule."""
    import tensorflow as tf

    halves = [name for name, v in arguments.items() if in_f32 and getattr(v, "dtype", 0) == "f2"]
    arguments |= {name: arguments[name].astype("f4") for name in halves}
    for name, value in arguments.items():
        if isinstance(value, np.ndarray):
            arguments[name] = tf.constant(np.asarray(value))
    results = getattr(tf.raw_ops, op)(**arguments)
    arrays = [np.asarray(y) for y in (results if isinstance(results, tuple) else [results])]
    return [y.astype("f2") for y in arrays] if halves else arrays


def index(d, values):
    return fixed(values, d.dtype(INDEX))


def range_(d, dtype):
    unit = 0.25 if dtype.kind == "f" else 1
    start, delta = d.int(-50, 50) * unit, d.pick([-7, -2, -1, 1, 3, 8]) * unit
    limit = start + np.sign(delta) * d.size() * d.int(1, 3) * unit
    inputs = {"start": start, "limit": limit, "delta": delta}
    inputs = {name: fixed(value, dtype) for name, value in inputs.items()}
    return inputs, {}, tensorflow("Range", **inputs)


def one_hot(index_types, d, dtype):
    depth, x_type = d.size(), d.dtype(index_types)
    x = d.integers(d.shape(0, 4), 0 if x_type.kind == "u" else -2, depth + 1, x_type)
    rest = {
        "depth": fixed(depth, "i4"),
        "on_value": d.data([], dtype),
        "off_value": d.data([], dtype),
    }
    attrs = {"axis": d.int(-1, x.ndim)}
    return {"x": x, **rest}, attrs, tensorflow("OneHot", indices=x, **rest, **attrs)


def tile(d, dtype):
    x = d.data(d.shape(0, 6), dtype)
    multiples = index(d, [d.pick([1, 1, 1, 2, 2, 3, 3, 0]) for _ in x.shape])
    return {"x": x, "multiples": multiples}, {}, tensorflow("Tile", input=x, multiples=multiples)


def tile_with_axis(d, dtype):
    x = d.data(d.shape(1), dtype)
    axis, multiples = d.axis(x.ndim), np.ones(x.ndim, np.int32)
    multiples[axis] = tiles = d.int(1, 4)
    y = tensorflow("Tile", input=x, multiples=multiples)
    return {"x": x}, {"axis": axis, "tiles": tiles}, y


def reverse(d, dtype):
    x = d.data(d.shape(), dtype)
    axis = index(d, [d.pick([a, a - x.ndim]) for a in range(x.ndim) if d.chance()])
    return {"x": x, "axis": axis}, {}, tensorflow("ReverseV2", tensor=x, axis=axis)


def slice_(d, dtype):
    x = d.data(d.shape(), dtype)
    offsets = index(d, [d.int(0, n // 2) for n in x.shape])
    room = np.subtract(x.shape, offsets).astype(int)
    size = fixed([d.pick([-1, d.int(n // 2, n)]) for n in room], offsets.dtype)
    y = tensorflow("Slice", input=x, begin=offsets, size=size)
    return {"x": x, "offsets": offsets, "size": size}, {}, y


def pass_through(d, dtype):
    s, is_reverse = d.int(2, 3), d.chance()
    n, h, w, c = d.int(1, 2), d.int(1, 3), d.int(1, 9), d.size()
    x = d.data([n, h, w, c * s * s] if is_reverse else [n, h * s, w * s, c], dtype)
    y = tensorflow("DepthToSpace" if is_reverse else "SpaceToDepth", input=x, block_size=s)
    return {"x": x}, {"stride": s, "reverse": is_reverse}, y


def strided_index(d, shape):
    """Return begin, end and strides, and the masks."""
    masks = dict.fromkeys(["begin", "end", "ellipsis", "new_axis", "shrink_axis"], 0)
    entries, axis, index_type = [], 0, d.dtype(INDEX)
    limits = np.iinfo(index_type)
    while axis < len(shape) and not (entries and not masks["ellipsis"] and d.chance(0.2)):
        bit, n = 1 << len(entries), shape[axis]
        step = d.pick([1, 1, 1, -1, 2, -2, 3])
        bounds = [d.pick([d.int(0, n // 3), -n - 2, limits.min]), d.pick([n, -1, limits.max])]
        entry = [*bounds[:: np.sign(step)], step]
        for name in ("begin", "end"):
            masks[name] |= bit * d.chance(0.2)
        if not masks["ellipsis"] and d.chance(0.2):
            masks["ellipsis"] |= bit
            axis += d.int(0, len(shape) - axis)
        elif len(shape) + masks["new_axis"].bit_count() < 8 and d.chance(0.15):
            masks["new_axis"] |= bit
        else:
            if n and d.chance(0.2):
                masks["shrink_axis"] |= bit
                entry = [d.int(-n, n - 1), 0, 1]
            axis += 1
        entries.append(entry)
    columns = np.array(entries, np.int64).reshape(-1, 3).T
    names = ("begin", "end", "strides")
    bounds = {name: fixed(c, index_type) for name, c in zip(names, columns, strict=True)}
    return bounds, {f"{name}_mask": mask for name, mask in masks.items()}


def strided_slice(form, d, dtype):
    x = d.data(d.shape(1), dtype)
    bounds, masks = strided_index(d, x.shape)
    (selected,) = tensorflow("StridedSlice", input=x, **bounds, **masks)
    if form == "read":
        return {"x": x, **bounds}, masks, [selected]
    values = d.data(selected.shape, dtype)
    if form == "assign":
        y = tensorflow("TensorStridedSliceUpdate", input=x, value=values, **bounds, **masks)
        return {"x": x, **bounds, "input_value": values}, masks, y
    inputs = {"shape": fixed(x.shape, bounds["begin"].dtype), **bounds, "dy": values}
    return inputs, masks, tensorflow("StridedSliceGrad", **inputs, **masks)


def gather(op, d, dtype):
    x = d.data(d.shape(1, 5), dtype)
    axis = {"axis": index(d, d.axis(x.ndim))} if op == "GatherV2" else {}
    n = x.shape[axis.get("axis", 0)]
    indices = d.integers(d.shape(0, 2) if n else [0], 0, n - 1, d.dtype(INDEX))
    y = tensorflow(op, params=x, indices=indices, **axis)
    return {"x": x, "indices": indices, **axis}, {}, y


def coordinates(d, shape, least_depth, least_rank):
    """Return rows of indices into a shape, and the shape of the slices that they select."""
    depth = d.int(least_depth, min(len(shape), 7))
    rows = d.shape(least_rank, 2) if all(shape) else [0]
    highs = np.maximum(shape[:depth], 1).astype(int)
    return index(d, d.rng.integers(0, highs, [*rows, depth])), rows + shape[depth:]


def gather_nd(d, dtype):
    shape = d.shape(1, 6)
    x, (indices, _) = d.data(shape, dtype), coordinates(d, shape, 0, 0)
    return {"x": x, "indices": indices}, {}, tensorflow("GatherNd", params=x, indices=indices)


def scatter(has_base, d, dtype):
    shape = d.shape(1, 6)
    indices, updates_shape = coordinates(d, shape, 1, 1)
    common = {"indices": indices, "updates": d.data(updates_shape, dtype)}
    if has_base:
        x = d.data(shape, dtype)
        y = tensorflow("ScatterNdNonAliasingAdd", in_f32=True, input=x, **common)
        return {"x": x, **common}, {}, y
    inputs = common | {"shape": fixed(shape, indices.dtype)}
    return inputs, {}, tensorflow("ScatterNd", in_f32=True, **inputs)


def select(d, dtype):
    shape = d.shape()
    condition = d.data(d.pick([[], shape[:1], shape]), np.dtype(bool))
    inputs = {"condition": condition, "x": d.data(shape, dtype), "y": d.data(shape, dtype)}
    return inputs, {}, tensorflow("Select", **inputs)


def select_v2(d, dtype):
    shape, types = d.shape(0, 5), {"condition": np.dtype(bool), "t": dtype, "e": dtype}
    inputs = {name: d.data(d.stretched(shape), of) for name, of in types.items()}
    return inputs, {}, tensorflow("SelectV2", **inputs)


def inplace(op, d, dtype):
    x = d.data(d.shape(1), dtype)
    i = d.integers([d.size()], -2 * len(x), 2 * len(x), np.int32)
    v = d.data([len(i), *x.shape[1:]], dtype)
    y = tensorflow(op, in_f32=True, x=x.copy(), i=i, v=v)
    return {"x": x, "indices": i, "v": v}, {}, y


def segment_max(d, dtype):
    x = d.data(d.shape(1), dtype)
    ids = index(d, np.sort(d.integers(x.shape[:1], 0, d.size(), int)))
    return {"x": x, "segment_ids": ids}, {}, tensorflow("SegmentMax", data=x, segment_ids=ids)


def unsorted_segments(op, id_types, d, dtype):
    x, count = (d.factors if op.endswith("Prod") else d.data)(d.shape(), dtype), d.size()
    ids = d.integers(x.shape[: d.int(0, x.ndim)], -2, count - 1, d.dtype(id_types))
    rest = {"segment_ids": ids, "num_segments": index(d, count)}
    in_f32 = op.endswith(("Sum", "Prod"))
    return {"x": x, **rest}, {}, tensorflow(op, in_f32=in_f32, data=x, **rest)


def scan(op, d, dtype):
    x = (d.factors if op == "Cumprod" else d.data)(d.shape(1), dtype)
    inputs = {"x": x, "axis": fixed(d.axis(x.ndim), "i4" if "Log" in op else d.dtype(INDEX))}
    attrs = {"exclusive": d.chance(), "reverse": d.chance()}
    return inputs, attrs, tensorflow(op, in_f32=True, **inputs, **attrs)


def top_k(d, dtype):
    x = d.data(d.shape(1) if d.chance() else [d.int(1, 3), d.int(250, 700)], dtype)
    k = fixed(min(d.pick([1, 5, d.int(0, x.shape[-1])]), x.shape[-1]), "i4")
    return {"x": x, "k": k}, {}, tensorflow("TopKV2", input=x, k=k)


def top_k_d(d, dtype):
    x = d.data(d.shape(1), dtype)
    dim, largest = d.axis(x.ndim), d.chance()
    k = d.int(0, x.shape[dim])
    flip = np.asarray if largest else (np.negative if dtype.kind == "f" else np.invert)
    values, places = tensorflow("TopKV2", input=flip(np.moveaxis(x, dim, -1)), k=k)
    inputs = {"x": x, "assist_seq": np.zeros(2 * x.shape[dim], np.float16)}
    outputs = [np.moveaxis(y, -1, dim) for y in (flip(values), places)]
    return inputs, {"k": k, "dim": dim, "largest": largest}, outputs


def in_top_k(d, dtype):
    x = d.data([d.size(), max(d.size(), 1)], dtype, specials=d.chance(0.3))
    targets = d.integers([len(x)], -1, x.shape[1], d.dtype(INDEX))
    k = fixed(d.int(0, x.shape[1]), targets.dtype)
    inputs = {"predictions": x, "targets": targets, "k": k}
    return inputs, {}, tensorflow("InTopKV2", **inputs)


def as_case(generate, types, moved, d):
    inputs, attrs, outputs = generate(d, d.next_dtype(types))
    attrs |= {name: inputs.pop(name).tolist() for name in moved.split()}
    return list(inputs.values()), attrs, outputs


BOUNDS = "begin end strides"
# An op's generator and types; then its D variant's types, and the inputs that become attributes.
TABLE = {
    "Range": (range_, "f32 f64 i32 i64"),
    "OneHot": (partial(one_hot, "u8 i32 i64"), BASIC),
    "Tile": (tile, BASIC, "f16 f32 i32", "multiples"),
    "TileWithAxis": (tile_with_axis, SMALL),
    "ReverseV2": (reverse, BASIC, BASIC, "axis"),
    "Slice": (slice_, BASIC, BASIC, "offsets size"),
    "PassThrough": (pass_through, SMALL),
    "StridedSlice": (partial(strided_slice, "read"), BASIC, "f16 f32 i8 i32 u8 bool", BOUNDS),
    "StridedSliceGrad": (partial(strided_slice, "grad"), BASIC, BASIC, f"shape {BOUNDS}"),
    "StridedSliceAssign": (partial(strided_slice, "assign"), BASIC, "f16 f32 i16 i32", BOUNDS),
    "Gather": (partial(gather, "Gather"), BASIC),
    "GatherV2": (partial(gather, "GatherV2"), BASIC, SMALL, "axis"),
    "GatherNd": (gather_nd, BASIC),
    "ScatterNd": (partial(scatter, False), NUMBER, "f16 f32 i16 i32", "shape"),
    "ScatterNonAliasingAdd": (partial(scatter, True), NUMBER),
    "Select": (select, BASIC),
    "SelectV2": (select_v2, BASIC),
    "InplaceUpdate": (partial(inplace, "InplaceUpdate"), BASIC, "f16 f32 i32", "indices"),
    "InplaceAdd": (partial(inplace, "InplaceAdd"), NUMBER, "f16 f32 i32", "indices"),
    "InplaceSub": (partial(inplace, "InplaceSub"), NUMBER, "f16 f32 i32", "indices"),
    "SegmentMax": (segment_max, REAL, "f16 f32 i32", "segment_ids"),
    "Cumsum": (partial(scan, "Cumsum"), NUMBER, NUMBER, "axis"),
    "Cumprod": (partial(scan, "Cumprod"), NUMBER, NUMBER, "axis"),
    "CumulativeLogsumexp": (partial(scan, "CumulativeLogsumexp"), FLOAT, FLOAT, "axis"),
    "TopK": (top_k, REAL),
    "TopKD": (top_k_d, REAL),
    "InTopK": (in_top_k, "f32", "f32", "k"),
}


def generators():
    for op, (generate, types, *variant) in TABLE.items():
        yield op, generate, types, ""
        if variant:
            yield f"{op}D", generate, *variant
    yield "OneHotD", partial(one_hot, "u8 i32"), "f16 f32 i8 i32 u8", "depth"
    for kind, types in (("Sum", NUMBER), ("Prod", NUMBER), ("Max", REAL), ("Min", REAL)):
        op = f"UnsortedSegment{kind}"
        yield op, partial(unsorted_segments, op, INDEX), types, ""
        types = "f16 f32 i8 i32 u8" if kind == "Sum" else "f16 f32 i16 i32"
        yield f"{op}D", partial(unsorted_segments, op, "i32"), types, "num_segments"


GENERATORS = {f"ge.{op}": partial(as_case, *row) for op, *row in generators()}
