"""Random cases of the ge ops that TensorFlow lacks, with results from numpy."""

from functools import partial

import numpy as np
from op_cases import BASIC, SMALL, fixed


def range_d(d):
    x = d.data([d.size()], d.next_dtype("f32 i32"))
    start, delta = d.int(-9, 9), d.pick([-3, -1, 1, 2]) / (4 if x.dtype.kind == "f" else 1)
    attrs = {"start": float(start), "limit": start + delta * 5, "delta": delta}
    return [x], attrs, [x * x.dtype.type(delta) + x.dtype.type(start)]


def crop(d):
    x = d.data(d.shape(1), d.next_dtype(SMALL))
    axis, size = d.axis(x.ndim), [d.int(n // 2, n) for n in x.shape]
    room = np.subtract(x.shape, size)[axis:].tolist()
    offsets = d.pick([[], [d.int(0, min(room))], [d.int(0, n) for n in room]])
    starts = np.broadcast_to(offsets or 0, len(room))
    window = [slice(start, start + n) for start, n in zip(starts, size[axis:], strict=True)]
    return [x, d.data(size, x.dtype)], {"axis": axis, "offsets": offsets}, [x[..., *window]]


def read_select(d):
    x = d.data([d.int(1, 2), d.int(1, 2), d.int(1, 5), d.size(), d.size()], d.next_dtype(BASIC))
    strides = [d.int(1, 3) for _ in range(5)]
    return [x], {"stride_list": strides}, [x[:, :, :: strides[2], :: strides[3]]]


def marker(is_strided, d):
    x = d.data(d.shape(1), d.next_dtype(BASIC), specials=True)
    return [x], {"axis": d.axis(x.ndim), "stride": d.int(1, 4)} if is_strided else {}, [x]


def anchors_of(attrs, height, width):
    """Return [A, 4, H, W]."""
    base, anchors = attrs["base_size"], []
    rows, columns = np.mgrid[:height, :width] * attrs["feat_stride"] + (base - 1) / 2
    for ratio in attrs["ratio"]:
        w = np.floor(np.sqrt(base**2 / ratio) + 0.5)
        h = np.floor(w * ratio + 0.5)
        for scale in attrs["scale"]:
            x, y = (w * scale - 1) / 2, (h * scale - 1) / 2
            anchors.append([columns - x, rows - y, columns + x, rows + y])
    return np.array(anchors)


def overlap(a, b):
    def area(low, high):
        return np.maximum(high - low + 1, 0).prod()

    shared = area(np.maximum(a[:2], b[:2]), np.minimum(a[2:], b[2:]))
    return shared / (area(a[:2], a[2:]) + area(b[:2], b[2:]) - shared)


def proposed_boxes(scores, deltas, anchors, limits, attrs):
    """One image's boxes, from a row for each candidate."""
    size = anchors[:, 2:] - anchors[:, :2] + 1
    centre = anchors[:, :2] + size / 2 + deltas[:, :2] * size
    reach = size * np.exp(deltas[:, 2:]) / 2
    boxes = np.clip(np.hstack([centre - reach, centre + reach]), 0, np.tile(limits - 1, 2))
    admitted = (boxes[:, 2:] - boxes[:, :2] >= attrs["min_size"] - 1).all(1) & (scores > 0)
    order = [i for i in np.argsort(-scores, kind="stable") if admitted[i]]
    kept = []
    for box in boxes[order[: attrs["pre_nms_topn"]]]:
        if all(overlap(box, other) <= attrs["iou_threshold"] for other in kept):
            kept.append(box)
    return kept[: attrs["post_nms_topn"]]


def proposal(takes_anchors, d):
    dtype, n, height, width = d.next_dtype("f16 f32"), d.int(1, 2), d.int(1, 5), d.size() % 18
    attrs = {
        "ratio": d.pick([[1.0], [0.5, 2.0], [0.5, 1.0, 2.0]]),
        "scale": d.pick([[2.0], [1.0, 4.0]]),
        "base_size": d.pick([8.0, 16.0]),
        "feat_stride": d.pick([8.0, 16.0]),
        "min_size": d.pick([2.3, 12.3]),
        "pre_nms_topn": d.pick([5, 40, 3000]),
        "post_nms_topn": d.pick([16, 48]),
        "iou_threshold": d.pick([0.3137, 0.7071]),
    }
    anchors = anchors_of(attrs, height, width)
    count = len(anchors)
    scores = d.data([n, 2 * count, height, width], dtype)
    deltas = d.data([n, 4 * count, height, width], dtype) / dtype.type(8)
    im_info = d.integers([n, d.int(2, 3)], 40, 200, d.dtype("f16 f32"))
    given = np.broadcast_to(anchors.reshape(deltas.shape[1:]), deltas.shape).astype(dtype)

    def candidates(fields):
        return np.moveaxis(fields.reshape(anchors.shape), 1, -1).reshape(-1, 4).astype(float)

    rois, counts = np.zeros([n, 5, attrs["post_nms_topn"]], dtype), np.zeros([n, 8], np.int32)
    for i in range(n):
        rows = scores[i, count:].ravel(), candidates(deltas[i]), candidates(given[i])
        for j, box in enumerate(proposed_boxes(*rows, im_info[i, 1::-1], attrs)):
            rois[i, :, j] = [i, *box]
            counts[i, 0] += 1
    inputs = [scores, deltas, fixed(im_info, im_info.dtype), given]
    return inputs[: 3 + takes_anchors], attrs, [rois, counts]


GENERATORS = {
    "ge.RangeD": range_d,
    "ge.Crop": crop,
    "ge.ReadSelect": read_select,
    "ge.WriteSelect": partial(marker, False),
    "ge.StridedRead": partial(marker, True),
    "ge.StridedWrite": partial(marker, True),
    "ge.Proposal": partial(proposal, False),
    "ge.ProposalD": partial(proposal, True),
}
