"""The caffe2, torch, mil and ge ops, as twins of the ONNX nodes that ONNX Runtime gets."""

import numpy as np
import random_ascend
import random_caffe2
from builder import Value
from onnx import helper
from op_cases import Case, Draw, Fixed, attribute

GENERATORS = random_caffe2.GENERATORS | random_ascend.GENERATORS

# Those with the same operands and attributes, for f32.
SYNONYMS = {
    "Add": "caffe2.Add mil.add ge.Add",
    "Sub": "caffe2.Sub mil.sub ge.Sub",
    "Mul": "caffe2.Mul mil.mul ge.Mul",
    "Max": "mil.maximum ge.Maximum",
    "Min": "mil.minimum ge.Minimum",
    "Less": "caffe2.LT mil.less ge.Less",
    "GreaterOrEqual": "caffe2.GE mil.greater_equal ge.GreaterEqual",
    "Equal": "caffe2.EQ mil.equal ge.Equal",
    "Abs": "caffe2.Abs mil.abs ge.Abs",
    "Neg": "caffe2.Negative ge.Neg",
    "Relu": "caffe2.Relu mil.relu ge.Relu",
    "Tanh": "caffe2.Tanh mil.tanh ge.Tanh",
    "Sigmoid": "caffe2.Sigmoid mil.sigmoid ge.Sigmoid",
    "Erf": "mil.erf ge.Erf",
    "Softplus": "mil.softplus ge.Softplus",
    "Floor": "mil.floor ge.Floor",
    "Where": "mil.select ge.SelectV2",
    "Tile": "mil.tile ge.Tile",
    "Concat": "caffe2.Concat mil.concat",
    "Softmax": "mil.softmax",
    "MatMul": "mil.matmul ge.BatchMatMul",
    "Expand": "ge.BroadcastTo",
}


def in_pairs(pads):
    return np.reshape(pads, (2, -1)).T


def transpose(g, x, operands, perm=()):
    return perm and g.node(g.pick(["mil.transpose", "ge.Transpose"]), x, g.ints(perm))


def gather(g, x, operands, axis):
    indices = g.node("Mod", operands[1], g.ints(x.shape[axis]))
    if axis == 1:
        return g.node("torch.BatchGather", x, indices)
    return g.node("ge.GatherV2", x, indices, g.ints(axis))


def cut(g, x, operands):
    start, end, axis, step = (g.constants[name].item() for name in operands[1:])
    lists = (g.ints([other] * axis + [item]) for other, item in ((0, start), (0, end), (1, step)))
    whole = (1 << axis) - 1
    return g.node("ge.StridedSlice", x, *lists, begin_mask=whole, end_mask=whole)


def pad(g, x, operands, mode):
    pads = g.ints(in_pairs(g.constants[operands[1]]).ravel())
    return g.node("mil.pad", x, pads, mode=mode.decode().replace("edge", "replicate"))


def reduce_max(g, x, operands, keepdims):
    return g.node(g.pick(["ge.Max", "mil.reduce_max"]), *operands, keep_dims=keepdims)


def cumsum(g, x, operands, reverse):
    return g.node("ge.Cumsum", *operands, reverse=reverse)


def conv(g, x, operands, group, kernel_shape, strides, pads, dilations=None):
    dilations = dilations or [1] * len(strides)
    pairs = in_pairs(pads).ravel().tolist()
    if len(x.shape) == 4 and group == 1 and len(operands) == 2:
        last = g.node("ge.Transpose", x, g.ints([0, 2, 3, 1]))
        filters = g.node("ge.Transpose", operands[1], g.ints([2, 3, 1, 0]))
        window = {"strides": [1, *strides, 1], "explicit_paddings": [0, 0, *pairs, 0, 0]}
        window["dilations"] = [1, *dilations, 1]
        result = g.node("ge.Conv2D", last, filters, padding="EXPLICIT", **window)
        return g.node("ge.Transpose", result, g.ints([0, 3, 1, 2]))
    if g.chance(0.5):
        window = {"kernels": kernel_shape, "strides": strides, "pads": pads}
        return g.node("caffe2.Conv", *operands, group=group, dilations=dilations, **window)
    window = {"strides": strides, "pad_type": "custom", "pad": pairs}
    return g.node("mil.conv", *operands, groups=group, dilations=dilations, **window)


def max_pool(g, x, operands, kernel_shape, strides, pads):
    return g.node("caffe2.MaxPool", x, kernels=kernel_shape, strides=strides, pads=pads)


REWRITES = {"Transpose": transpose, "Gather": gather, "Slice": cut, "Pad": pad, "CumSum": cumsum}
REWRITES |= {"ReduceMax": reduce_max, "Conv": conv, "MaxPool": max_pool}


def respell(g, node):
    """Give `node` a twin in another dialect, if there is one for its op and its operands."""
    values = [value for value in g.values if value.name in node.input]
    if node.output[0] in g.twins or not values or values[-1].type is not np.float32:
        return
    attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    if node.op_type in SYNONYMS:
        op = g.pick(SYNONYMS[node.op_type].split())
        g.twin(node.output[0], lambda: g.node(op, *node.input, **attributes))
    elif node.op_type in REWRITES and values[0].name == node.input[0]:
        rewrite = REWRITES[node.op_type]
        g.twin(node.output[0], lambda: rewrite(g, values[0], node.input, **attributes))


def special_op(g, _):
    """An op with no ONNX counterpart. ONNX Runtime gets its oracle's result as a constant."""
    op = g.pick(list(GENERATORS))
    with np.errstate(all="ignore"):
        case = Case(op, *GENERATORS[op](Draw(op, g.between(0, 10**6))))
    result = np.asarray(case.outputs[0])
    if result.dtype.kind == "c" or not np.all(np.abs(result.astype(float)) < 100):
        return None

    def build():
        inputs = [
            g.const(x) if isinstance(x, Fixed) else g.feed(np.asarray(x)) for x in case.inputs
        ]
        name = g.node(op, *inputs)
        g.nodes[-1].attribute.extend(attribute(*item) for item in case.attrs.items())
        g.nodes[-1].output.extend(g.fresh() for _ in case.outputs[1:])
        return name

    name = g.twin(g.node("Identity", g.const(result)), build)
    return Value(name, result.dtype.type, result.shape, exact=result.dtype.kind != "f")


STEPS = {special_op: 1}
