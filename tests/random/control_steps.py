"""Steps whose work depends on data: branches, loops, and sizes that are found at run time."""

import numpy as np
from builder import code_of, is_wide, make_node, resized, with_axis
from onnx import TensorProto, helper


def subgraph(g, inputs, build):
    """`build` adds the nodes, and returns the name and the type of each result."""
    results, nodes = g.nodes_of(
        lambda: [helper.make_tensor_value_info(g.node("Identity", n), t, None) for n, t in build()]
    )
    return helper.make_graph(nodes, g.fresh(), inputs, results)


def branch(g, x):
    if not is_wide(x):
        return None
    y, code = g.partner(x.type, x.shape), code_of(x.type)
    yes = subgraph(g, [], lambda: [(g.node("Add", x, y), code)])
    no = subgraph(g, [], lambda: [(g.pick([y.name, g.node("Neg", x)]), code)])
    name = g.node("If", g.either(np.array(g.chance(0.5))), then_branch=yes, else_branch=no)
    return resized(x, name, x.shape, x.exact and y.exact)


def loop(g, x):
    """Two states that trade places, and a stacked result."""
    if not is_wide(x) or not 0 < x.size < 20_000:
        return None
    y, code, trips = g.partner(x.type, x.shape), code_of(x.type), g.between(1, 4)
    step, going, a, b = (g.fresh() for _ in range(4))
    inputs = [
        helper.make_tensor_value_info(step, TensorProto.INT64, []),
        helper.make_tensor_value_info(going, TensorProto.BOOL, []),
        *(helper.make_tensor_value_info(name, code, None) for name in (a, b)),
    ]

    def build():
        mixed = g.node("Sub", g.node("Max", a, x), b)
        return [(going, TensorProto.BOOL), (b, code), (mixed, code), (g.pick([a, mixed]), code)]

    body, results = subgraph(g, inputs, build), [g.fresh() for _ in range(3)]
    operands = [g.const(np.int64(trips)), g.const(np.array(True)), x.name, y.name]
    g.nodes.append(make_node("Loop", operands, results, body=body))
    which = g.between(0, 2)
    shape = (trips, *x.shape) if which == 2 else x.shape
    return resized(x, results[which], shape, x.exact and y.exact)


def scan(g, x):
    """A running maximum of the rows of x, less each row."""
    if not is_wide(x) or not x.shape or x.size == 0:
        return None
    start, code = g.partner(x.type, x.shape[1:]), code_of(x.type)
    state, row, results = g.fresh(), g.fresh(), [g.fresh(), g.fresh()]

    def build():
        highest = g.node("Max", state, row)
        return [(highest, code), (g.node("Sub", highest, row), code)]

    body = subgraph(g, [helper.make_tensor_value_info(n, code, None) for n in (state, row)], build)
    g.nodes.append(make_node("Scan", [start, x], results, body=body, num_scan_inputs=1))
    which = g.between(0, 1)
    return resized(x, results[which], x.shape[1 - which :], x.exact and start.exact)


def compress(g, x):
    """Later steps work on an axis whose size only the run knows."""
    if not x.shape or x.size == 0:
        return None
    axis = g.axis_of(x)
    mask = g.data(np.bool_, [x.shape[axis]])
    name = g.node("Compress", x, g.feed(mask), axis=axis)
    return resized(x, name, with_axis(x.shape, axis, int(mask.sum())))


STEPS = {branch: 1, loop: 1, scan: 1, compress: 1}
