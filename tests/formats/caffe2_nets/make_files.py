"""Writes files/: small nets of many operators, and what Caffe2 itself makes of them.

Caffe2 last shipped with PyTorch 1.10, so this runs in an environment of its own:

    micromamba create -p env -c conda-forge python=3.9 pytorch-cpu=1.10 future six \\
        "protobuf<3.21" "numpy<1.24"
    env/bin/python make_files.py
"""

from pathlib import Path

import numpy as np
from caffe2.proto import caffe2_pb2
from caffe2.python import core, utils, workspace

FOLDER = Path(__file__).parent / "files"


class Net:
    """An array among an operator's inputs becomes an input of the net."""

    def __init__(self):
        self.proto, self.inputs = caffe2_pb2.NetDef(name="net"), {}
        self.rng = np.random.default_rng(0)

    def normal(self, *shape):
        return self.rng.standard_normal(shape, np.float32)

    def uniform(self, *shape, low=0.0, high=1.0):
        return self.rng.uniform(low, high, shape).astype(np.float32)

    def name_of(self, value):
        if isinstance(value, str):
            return value
        known = [name for name, array in self.inputs.items() if array is value]
        name = known[0] if known else f"x{len(self.inputs)}"
        self.inputs[name] = value
        return name

    def inner(self, kind, *inputs, count=1, label=None, **arguments):
        names = [f"{label or kind}_{len(self.proto.op)}_{i}" for i in range(count)]
        operator = core.CreateOperator(kind, list(map(self.name_of, inputs)), names, **arguments)
        self.proto.op.append(operator)
        return names[0] if count == 1 else names

    def __call__(self, kind, *inputs, count=1, **arguments):
        names = self.inner(kind, *inputs, count=count, **arguments)
        self.proto.external_output.extend([names] if count == 1 else names)
        return names

    def save(self, name):
        self.proto.external_input.extend(self.inputs)
        for key, array in self.inputs.items():
            workspace.FeedBlob(key, array)
        workspace.RunNetOnce(self.proto)
        outputs = {key: workspace.FetchBlob(key) for key in self.proto.external_output}
        (FOLDER / f"{name}.pb").write_bytes(self.proto.SerializeToString())
        np.savez_compressed(FOLDER / f"{name}.npz", **self.inputs, **outputs)


def vision(net):
    x, scale, bias = net.normal(2, 4, 5, 4), net.normal(4), net.normal(4)
    for order in ("NCHW", "NHWC"):
        w = net.normal(4, 2, 3, 3) if order == "NCHW" else net.normal(4, 3, 3, 2)
        window = {"kernel": 3, "order": order}
        net("ConvTranspose", x, w, net.normal(2), stride=2, pad=1, adj=1, **window)
        net("ConvTranspose", x, w, bias, pads=[0, 1, 2, 0], strides=[3, 1], group=2, **window)
        net("ConvTranspose", x, w, stride=2, legacy_pad=2, **window)
        net("Conv", x, w, bias, group=2, pad=1, stride=2, **window)
        net("MaxPool", x, stride=2, legacy_pad=3, pad=1, **window)
        net("AveragePool", x, stride=2, legacy_pad=3, **window)
        net("AffineChannel", x, scale, bias, order=order)
        net("InstanceNorm", x, scale, bias, order=order)
        net("GroupNorm", x, scale, bias, group=2, order=order, is_test=1)
        net("ChannelShuffle", x, group=2, order=order)
        net("ResizeNearest", x, height_scale=2.0, width_scale=2.0, order=order)
        net("ResizeNearest", x, height_scale=1.7, width_scale=0.6, order=order)
        for mode in ("constant", "reflect", "edge"):
            net("PadImage", x, pads=[1, 2, 0, 1], mode=mode, value=3.0, order=order)
    net("ConvRelu", x, net.normal(4, 4, 1, 1), bias, kernel=1)
    net("UpsampleBilinear", x, height_scale=2.0, width_scale=1.5)
    for kind in ("Swish", "HardSigmoid", "Gelu", "Normalize", "FlattenToVec", "EnsureCPUOutput"):
        net(kind, x)
    net("Gelu", x, fast_gelu=1)
    net("AliasWithName", x, arg=[utils.MakeArgument("name", "x")])
    pixels, mean = net.rng.integers(0, 256, (1, 3, 2, 4), np.uint8), net.uniform(3, high=200)
    net("PackedInt8BGRANHWCToNCHWCStylizerPreprocess", pixels, mean, noise_std=0.0)
    net("BRGNCHWCToPackedInt8BGRAStylizerDeprocess", 100 * net.normal(1, 3, 3, 2), mean)


def ranking(net):
    x, y, table = net.normal(3, 4, 5), net.normal(3, 4, 5), net.normal(9, 6)
    ids, lengths, weights = np.int64([8, 0, 3, 3, 1, 7]), np.int32([2, 0, 4]), net.normal(6)
    net("BatchMatMul", x, y, trans_b=1)
    net("BatchMatMul", x, net.normal(4, 2), trans_a=1, broadcast=1)
    net("FCTransposed", x, net.normal(20, 2), net.normal(2))
    net("DotProduct", table, table)
    net("BatchGather", x, np.int32([3, 0]))
    net("ExpandDims", ids, dims=[0, 2])
    net("SparseLengthsSum", table, ids, lengths)
    net("SparseLengthsMean", table, ids, lengths)
    net("LengthsSum", table, np.int32([4, 0, 5]))
    net("LengthsMean", table, np.int32([4, 0, 5]))
    for bits in (8, 4):
        workspace.FeedBlob("table", table)
        workspace.RunOperatorOnce(
            core.CreateOperator(f"FloatToFused{bits}BitRowwiseQuantized", "table", "codes")
        )
        codes = workspace.FetchBlob("codes")
        net(f"SparseLengthsSumFused{bits}BitRowwise", codes, ids, lengths)
        net(f"SparseLengthsWeightedSumFused{bits}BitRowwise", codes, weights, ids, lengths)
        if bits == 8:
            net("SparseLengthsMeanFused8BitRowwise", codes, ids, lengths)
    for kind in ("Sum", "Mean", "Max"):
        net(f"ReduceFront{kind}", x)
        net(f"ReduceBack{kind}", x, num_reduce_dim=2)
    net("Mean", x, y, x)
    net("Pow", x, exponent=3.0)
    net("Pow", net.uniform(3, 4), net.normal(3), broadcast=1, axis=0)
    net("ArgMax", x, axis=1)
    net("TopK", x, k=2, count=2)
    net("Slice", x, starts=[0, 0, -3], ends=[-1, -1, 9])
    net("Slice", x, starts=[0, 1, 0], ends=[-1, -2, -1])
    net("Tile", x, tiles=2, axis=1)
    net("ResizeLike", x, net.normal(6, 10))
    net("Where", x > 0, x, y)
    net("Where", np.array([True, False, True]), x, y, broadcast_on_rows=1)
    net("HalfToFloat", net.inner("FloatToHalf", x))
    net("ReplaceNaN", np.float32([1, np.nan]), value=2.0)
    net("Logit", np.float32([0, 0.3, 0.9, 1]), eps=0.01)
    net("BatchBoxCox", table, np.float32([0, 1, 0.5, -0.5, 2, 0]), net.uniform(6))
    net("Bucketize", np.float32([-1, 0, 0.5, 1, 7]), boundaries=[0.0, 1.0, 2.5])
    net("LengthsRangeFill", lengths)
    net("GatherRanges", ids, np.int32([[[4, 2], [0, 1]], [[1, 0], [2, 3]]]), count=2)


def boxes(net, count, size):
    low = net.uniform(count, 2, high=size / 2)
    return np.hstack([low, low + net.uniform(count, 2, low=1, high=size / 2)])


def detection(net):
    x, info = net.normal(2, 3, 6, 7), np.float32([[48, 56, 1], [40, 50, 1.5]])
    images = np.float32([0] * 7 + [1] * 9)[:, None]
    rois = np.hstack([images, boxes(net, 16, 60)])
    grid = {"spatial_scale": 0.125, "pooled_h": 2, "pooled_w": 3}
    net("RoIAlign", x, rois, sampling_ratio=2, **grid)
    net("RoIAlign", x, rois, sampling_ratio=0, aligned=1, order="NHWC", **grid)
    net("RoIPool", x, rois, is_test=1, **grid)
    net("BatchPermutation", x, np.int32([1, 0]))
    anchors = np.float32([[-4, -4, 11, 11], [-12, -2, 19, 9], [0, -10, 7, 17]])
    limits = {"pre_nms_topN": 60, "post_nms_topN": 25, "nms_thresh": 0.3, "min_size": 7.0}
    scores, deltas = net.uniform(2, 3, 6, 7), 0.4 * net.normal(2, 12, 6, 7)
    for edge in (1, 0):
        edges = {"legacy_plus_one": edge}
        proposing = {"spatial_scale": 0.125, "count": 2, **limits, **edges}
        net("GenerateProposals", scores, deltas, info, anchors, **proposing)
        moving = {"weights": [10.0, 10.0, 5.0, 5.0], "apply_scale": edge, "count": 2, **edges}
        moved, splits = net("BBoxTransform", rois, net.normal(16, 12 + 4 * edge), info, **moving)
        background = {"input_boxes_include_bg_cls": edge, "output_classes_include_bg_cls": edge}
        keeping = {"score_thresh": 0.3, "nms": 0.2, "count": 4, **background, **edges}
        limit = 6 if edge else 100
        net(
            "BoxWithNMSLimit", net.uniform(16, 4), moved, splits, detections_per_im=limit, **keeping
        )
    net("BoxWithNMSLimit", net.uniform(9, 3), boxes(net, 9, 30), cls_agnostic_bbox_reg=1, count=3)
    net("BoxWithNMSLimit", net.uniform(2, 2, high=0.01), net.uniform(2, 8), count=4)
    levels = [np.hstack([images, boxes(net, 16, size)]) for size in (200, 1500)]
    levels += [net.uniform(16), net.uniform(16)]
    collecting = {"rpn_max_level": 3, "rpn_post_nms_topN": 20}
    net("CollectAndDistributeFpnRpnProposals", *levels, count=6, **collecting)
    net("DistributeFpnProposals", net("CollectRpnProposals", *levels, **collecting), count=5)


def int8(net):
    """Each result is given in steps of its scale, from its zero point, under the name of its op."""

    def quantised(x, scale=0.02, zero=120):
        return net.inner("Int8Quantize", x, Y_scale=scale, Y_zero_point=zero)

    def weights(*shape):
        codes = net.rng.integers(0, 256, shape, np.uint8).tobytes()
        grid = {"Y_scale": 0.004, "Y_zero_point": 131}
        return net.inner("Int8GivenTensorFill", shape=shape, values=codes, **grid)

    def bias(count):
        codes = net.rng.integers(-5000, 5000, count).tolist()
        return net.inner(
            "Int8GivenIntTensorFill", shape=[count], values=codes, Y_scale=0.02 * 0.004
        )

    def check(kind, *inputs, scale=0.02, zero=120, count=1, **arguments):
        y = net.inner(kind, *inputs, Y_scale=scale, Y_zero_point=zero, count=count, **arguments)
        steps = net.inner("Int8Dequantize", y if count == 1 else y[0])
        net("Scale", steps, scale=1 / scale, label=kind)

    floats = net.normal(1, 5, 6, 8)
    x, other = quantised(floats), quantised(net.normal(1, 5, 6, 8), 0.03, 100)
    wide, last = {"scale": 0.05, "zero": 110}, {"order": "NHWC"}
    check("Int8Quantize", floats, scale=0.01)
    for relu in ("", "Relu"):
        window = {"kernel": 3, "stride": 2, "pad": 1, **last}
        check(f"Int8Conv{relu}", x, weights(4, 3, 3, 8), bias(4), **window, **wide)
        check(f"Int8Conv{relu}", x, weights(8, 3, 3, 1), bias(8), group=8, **window, **wide)
        check(f"Int8Add{relu}", x, other, **wide)
        check(f"Int8Sum{relu}", x, other, **wide)
        check(f"Int8MaxPool{relu}", x, **window)
        check(f"Int8AveragePool{relu}", x, **window, scale=0.01)
        check(f"Int8AveragePool{relu}", x, global_pooling=1, scale=0.005, **last)
    check("Int8Conv", x, weights(6, 1, 1, 4), bias(6), kernel=1, group=2, **last)
    check("Int8ConvTranspose", x, weights(8, 2, 2, 3), bias(3), kernel=2, stride=2, **last)
    check("Int8FC", x, weights(7, 240), bias(7), scale=0.1)
    check("Int8Relu", x)
    check("Int8LeakyRelu", x, alpha=0.2, scale=0.015, zero=40)
    check("Int8Sigmoid", x, scale=1 / 256, zero=0)
    check("Int8Softmax", quantised(net.normal(4, 5)), scale=1 / 256, zero=0)
    check("Int8Concat", x, quantised(net.normal(1, 5, 6, 2)), **last)
    check("Int8Reshape", x, shape=[0, -1, 4], count=2)
    check("Int8Flatten", x, axis=2)
    check("Int8Transpose", x, axes=[0, 3, 1, 2])
    check("Int8Slice", x, starts=[0, 1, 0, 0], ends=[-1, -2, -1, -1])
    check("Int8ChannelShuffle", x, group=2, kernel=1, **last)
    check("Int8ResizeNearest", x, height_scale=2.0, width_scale=2.0)
    rois = np.hstack([np.zeros((4, 1), np.float32), boxes(net, 4, 20)])
    grid = {"spatial_scale": 0.25, "pooled_h": 2, "pooled_w": 2, "sampling_ratio": 2}
    check("Int8RoIAlign", x, rois, **grid, **last)


if __name__ == "__main__":
    for family in (vision, ranking, detection, int8):
        made = Net()
        family(made)
        made.save(family.__name__)
