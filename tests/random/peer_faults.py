"""Nodes that ONNX Runtime gets wrong, each spelled for it in an equal way that it gets right."""

import numpy as np

# ONNX does not say what these do with NaN, nor what a cast does with a float out of range.
UNDEFINED_FOR_NAN = {"ReduceMax", "ReduceMin", "MaxPool", "ArgMax", "TopK", "QuantizeLinear"}


def compare_and_select(g, node):
    """Its Max and Min of i64 take 4294967291 to be less than 3."""
    a, b = node.input
    return g.node("Where", g.node("Greater" if node.op_type == "Max" else "Less", a, b), a, b)


def centre_first(g, node, rank):
    """Its variance, the mean square less the squared mean, loses digits far from zero."""
    x, scale = node.input
    attributes = {each.name: each for each in node.attribute}
    axis, epsilon = attributes["axis"].i, attributes["epsilon"].f
    centred = g.node("Sub", x, g.node("ReduceMean", x, g.ints(range(axis, rank))))
    return g.node("LayerNormalization", centred, scale, axis=axis, epsilon=epsilon)


def respell(g, node):
    """Give `node` a twin for ONNX Runtime, if it needs one."""
    value = next((value for value in g.values if value.name == node.output[0]), None)
    if not value:
        return
    if node.op_type in ("Max", "Min") and value.type is np.int64:
        g.twin(value.name, lambda: compare_and_select(g, node), for_peer=True)
    elif node.op_type == "LayerNormalization":
        g.twin(value.name, lambda: centre_first(g, node, len(value.shape)), for_peer=True)


def is_trusted(g, value):
    """Whether it is a reference for `value`, given the graph's outliers."""
    if not g.outliers:
        return True
    if g.outliers == g.extreme and any(each.type is np.float16 for each in g.ancestors([value])):
        return False  # it keeps f32 between nodes, so a huge f16 does not swallow a small one
    types = {each.name: each.type for each in g.values}
    for node in g.nodes_behind([value]):
        is_to_integer = np.issubdtype(types.get(node.output[0], float), np.integer)
        if node.op_type in UNDEFINED_FOR_NAN or (node.op_type == "Cast" and is_to_integer):
            return False
    return True
