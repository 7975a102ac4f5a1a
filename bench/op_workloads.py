"""Single ops with their inputs at a given size, and the same work in TensorFlow or PyTorch."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np

from bench.folders import Array, Tensors

WIDTH = 64


@dataclass
class Workload:
    """`call` is graph text over `inputs`. `job` is the amount of work, in any unit."""

    call: str
    inputs: Tensors
    job: float
    peer_name: str = ""
    peer: Callable[[], Any] | None = None
    outputs: list[Array] = field(
        default_factory=list
    )  # their types and shapes, if there is no peer


def floats(*shape: int) -> Array:
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def below(limit: int, *shape: int) -> Array:
    return np.random.default_rng(shape).integers(0, max(limit, 1), shape, np.int32)


@cache
def tensorflow() -> Any:
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    return tf


def graph_text(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray):
        return name
    return f"i32{value}" if isinstance(value, list) else f"i32({value})"


def beside_tensorflow(op: str, job: float, twin: str = "", **arguments: Any) -> Workload:
    """Arrays are the inputs; numbers and lists are constants."""
    tf = tensorflow()
    call = f"ge.{op}({', '.join(graph_text(*item) for item in arguments.items())})"
    inputs = {name: value for name, value in arguments.items() if isinstance(value, np.ndarray)}
    tensors = {name: tf.constant(value) for name, value in arguments.items()}
    peer = partial(getattr(tf.raw_ops, twin or op), **tensors)
    return Workload(call, inputs, job, "tensorflow", peer)


def sparse_lengths(op: str, n: int) -> Workload:
    """A table of n rows, and bags of 40 indices on average that name a twelfth as many."""
    import torch

    torch.set_num_threads(1)
    lengths = below(81, max(n // 500, 1))
    offsets = torch.from_numpy(np.cumsum([0, *lengths]))
    indices = below(n, int(offsets[-1])).astype(np.int64)
    data = torch.from_numpy(floats(n, WIDTH))
    weights = {"weights": floats(indices.size)} if "Weighted" in op else {}
    options = {"per_sample_weights": torch.from_numpy(weights["weights"])} if weights else {}
    if "8Bit" in op:
        data = torch.ops.quantized.embedding_bag_byte_prepack(data)
        bag = partial(torch.ops.quantized.embedding_bag_byte_rowwise_offsets, data)
        bag = partial(bag, torch.from_numpy(indices))
    else:
        bag = partial(
            torch.nn.functional.embedding_bag, torch.from_numpy(indices), data, mode="sum"
        )
    peer = partial(bag, offsets=offsets, include_last_offset=True, **options)
    inputs = {"data": data.numpy(), **weights, "indices": indices, "lengths": lengths}
    return Workload(f"torch.{op}({', '.join(inputs)})", inputs, indices.size, "pytorch", peer)


def gather(row: list[int], n: int) -> Workload:
    rows = n // math.prod(row)
    return beside_tensorflow("Gather", n, params=floats(rows, *row), indices=below(rows, rows))


def gather_columns(n: int) -> Workload:
    x = floats(n // 1000, 1000)
    return beside_tensorflow("GatherV2", n, params=x, indices=below(1000, 1000), axis=1)


def gather_nd(n: int) -> Workload:
    rows = n // 1000
    indices = np.stack([below(rows, n), below(1000, n + 1)[1:]], axis=1)
    return beside_tensorflow("GatherNd", n, params=floats(rows, 1000), indices=indices)


def strided_slice(begin: list[int], end: list[int], strides: list[int], n: int) -> Workload:
    x = floats(n // 1000, 1000)
    return beside_tensorflow("StridedSlice", n, input=x, begin=begin, end=end, strides=strides)


def strided_slice_assign(n: int) -> Workload:
    rows = n // 1000
    index = {"begin": [0, 0], "end": [rows, 1000], "strides": [1, 2]}
    arguments: dict[str, Any] = {"input": floats(rows, 1000), **index, "value": floats(rows, 500)}
    return beside_tensorflow("StridedSliceAssign", n, "TensorStridedSliceUpdate", **arguments)


def tile(width: int, multiples: list[int], n: int) -> Workload:
    x = floats(n // width // math.prod(multiples), width)
    return beside_tensorflow("Tile", n, input=x, multiples=multiples)


def unsorted_segments(kind: str, row: list[int], n: int) -> Workload:
    rows = n // math.prod(row)
    x, count = floats(rows, *row), max(rows // 16, 1)
    ids = below(count, rows)
    op = f"UnsortedSegment{kind}"
    return beside_tensorflow(op, n, data=x, segment_ids=ids, num_segments=count)


def segment_max(n: int) -> Workload:
    rows = n // WIDTH
    ids = np.sort(below(rows // 16, rows))
    workload = beside_tensorflow("SegmentMax", n, data=floats(rows, WIDTH), segment_ids=ids)
    workload.call = f"ge.SegmentMaxD(data, segment_ids={ids.tolist()})"  # they decide a shape
    del workload.inputs["segment_ids"]
    return workload


def scan(op: str, width: int, axis: int, n: int) -> Workload:
    return beside_tensorflow(op, n, x=floats(n // width, width), axis=axis)


def scatter_nd(row: list[int], n: int) -> Workload:
    rows = n // math.prod(row)
    indices, updates = below(rows, rows, 1), floats(rows, *row)
    return beside_tensorflow("ScatterNd", n, indices=indices, updates=updates, shape=[rows, *row])


def inplace_add(n: int) -> Workload:
    rows = n // WIDTH
    x, i, v = floats(rows, WIDTH), below(rows, rows // 2), floats(rows // 2, WIDTH)
    return Workload("ge.InplaceAdd(x, i, v)", {"x": x, "i": i, "v": v}, n, outputs=[x])


def top_k(rows: int, width: int, k: int) -> Workload:
    job = rows * width * math.log2(k + 2)
    return beside_tensorflow("TopK", job, "TopKV2", input=floats(rows, width), k=k)


def in_top_k(n: int) -> Workload:
    x, targets = floats(n // 1000, 1000), below(1000, n // 1000)
    return beside_tensorflow("InTopK", n, "InTopKV2", predictions=x, targets=targets, k=500)


def one_hot(n: int) -> Workload:
    x = below(100, n // 100)
    return beside_tensorflow("OneHot", n, indices=x, depth=100, on_value=1, off_value=0)


def select(n: int) -> Workload:
    return beside_tensorflow("Select", n, condition=floats(n) > 0, x=floats(n), y=-floats(n))


def proposal(n: int) -> Workload:
    """n deltas, with a quarter of the candidates left to sort and suppress."""
    height, width = max(n // (36 * 100), 1), 100
    kept = 9 * height * width // 4
    inputs = {
        "scores": np.abs(floats(1, 18, height, width)),
        "deltas": floats(1, 36, height, width) / 4,
        "image": np.array([[16 * height, 16 * width]], np.float32),
    }
    call = f"ge.Proposal(scores, deltas, image, pre_nms_topn={kept})"
    outputs = [floats(1, 5, 304), below(1, 1, 8)]
    return Workload(call, inputs, n * math.log2(kept), outputs=outputs)


def on_matrix(call: str, results: Callable[[Array], list[Array]], n: int) -> Workload:
    x = floats(n // 1000, 1000)
    return Workload(call, {"x": x, "row": floats(1000)}, n, outputs=results(x))


FAR = 2**30
WORKLOADS: dict[str, Callable[[int], Workload]] = {
    "SparseLengthsSum": partial(sparse_lengths, "SparseLengthsSum"),
    "SparseLengthsWeightedSum": partial(sparse_lengths, "SparseLengthsWeightedSum"),
    "SparseLengthsSum-8bit": partial(sparse_lengths, "SparseLengthsSumFused8BitRowwise"),
    "Gather-rows": partial(gather, [WIDTH]),
    "Gather-elements": partial(gather, []),
    "Gather-columns": gather_columns,
    "GatherNd": gather_nd,
    "StridedSlice-block": partial(strided_slice, [0, 10], [FAR, -10], [1, 1]),
    "StridedSlice-steps": partial(strided_slice, [0, 1], [FAR, FAR], [2, 2]),
    "StridedSlice-reversed": partial(strided_slice, [0, -1], [FAR, -FAR], [1, -1]),
    "StridedSliceAssign": strided_slice_assign,
    "Tile-wide": partial(tile, 250, [2, 2]),
    "Tile-narrow": partial(tile, 3, [1, 8]),
    "SegmentSum-rows": partial(unsorted_segments, "Sum", [WIDTH]),
    "SegmentSum-elements": partial(unsorted_segments, "Sum", []),
    "SegmentMax-unsorted": partial(unsorted_segments, "Max", [WIDTH]),
    "SegmentMax-sorted": segment_max,
    "Cumsum-vector": partial(scan, "Cumsum", 1, 0),
    "Cumsum-rows": partial(scan, "Cumsum", 1000, 1),
    "Cumsum-columns": partial(scan, "Cumsum", 1000, 0),
    "CumulativeLogsumexp": partial(scan, "CumulativeLogsumexp", 1000, 1),
    "ScatterNd-rows": partial(scatter_nd, [WIDTH]),
    "ScatterNd-elements": partial(scatter_nd, []),
    "InplaceAdd": inplace_add,
    "TopK-1": lambda n: top_k(n // 1000, 1000, 1),
    "TopK-10": lambda n: top_k(n // 1000, 1000, 10),
    "TopK-100": lambda n: top_k(1, n, 100),
    "TopK-tenth": lambda n: top_k(1, n, n // 10),
    "TopK-all": lambda n: top_k(1, n, n),
    "InTopK": in_top_k,
    "OneHot": one_hot,
    "Select": select,
    "Proposal": proposal,
    "Add": partial(on_matrix, "caffe2.Add(x, row, broadcast=1)", lambda x: [x]),
    "MulGradient": partial(on_matrix, "caffe2.MulGradient(x, x, row)", lambda x: [x, x[0]]),
    "DotProduct": partial(on_matrix, "torch.DotProduct(x, x)", lambda x: [x[:, 0]]),
    "floor_div": partial(on_matrix, "mil.floor_div(x, row)", lambda x: [x]),
}
