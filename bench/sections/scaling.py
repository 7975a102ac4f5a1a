"""How the time and memory of `fusec compile` grow with the number of nodes."""

import tempfile
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bench.generated import Cost, measure
from bench.sections.section import Options, Row, Section, show_cost

SMALL, LARGE = 5_000, 50_000  # nodes
WIDTH = 16  # of every tensor
ROUNDS = 2  # the quickest counts

Nodes = list[onnx.NodeProto]


def chain_of(ops: list[tuple[str, ...]], count: int) -> Nodes:
    """Each of `ops` is an op and its other operands. They take turns on the latest value."""
    nodes = []
    for n in range(count):
        op, *others = ops[n % len(ops)]
        nodes.append(helper.make_node(op, [f"v{n}", *others], [f"v{n + 1}"]))
    return nodes


def elementwise_chain(count: int) -> Nodes:
    return chain_of([("Tanh",), ("Add", "w"), ("Mul", "v0")], count)


def matmul_chain(count: int) -> Nodes:
    return chain_of([("MatMul", "w"), ("Relu",)], count)


def fan_out(count: int) -> Nodes:
    """Each branch differs from the others, and is an output."""
    return [helper.make_node("LeakyRelu", ["v0"], [f"b{n}"], alpha=n / count) for n in range(count)]


def fan_into(op: str, **attributes: Any) -> Callable[[int], Nodes]:
    def build(count: int) -> Nodes:
        nodes = fan_out(count)
        branches = [node.output[0] for node in nodes]
        return [*nodes, helper.make_node(op, branches, ["joined"], **attributes)]

    return build


GRAPHS = {
    "elementwise chain": elementwise_chain,
    "matmul chain": matmul_chain,
    "fan of outputs": fan_out,
    "fan into Sum": fan_into("Sum"),
    "fan into Concat": fan_into("Concat", axis=0),
}


def model_of(nodes: Nodes) -> onnx.ModelProto:
    read = {name for node in nodes for name in node.input}
    outputs = [
        helper.make_tensor_value_info(node.output[0], TensorProto.FLOAT, None)
        for node in nodes
        if node.output[0] not in read
    ]
    inputs = [helper.make_tensor_value_info("v0", TensorProto.FLOAT, [WIDTH, WIDTH])]
    weights = np.random.default_rng(0).standard_normal((WIDTH, WIDTH), np.float32)
    graph = helper.make_graph(nodes, "g", inputs, outputs, [numpy_helper.from_array(weights, "w")])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)])


def compile_cost(fusec: Path, nodes: Nodes) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.onnx")
        onnx.save(model_of(nodes), path)
        costs = [measure([fusec, "compile", path, "-o", f"{scratch}/model"]) for _ in range(ROUNDS)]
    return min(costs, key=lambda cost: cost.seconds)


def compare_sizes(name: str, options: Options) -> Row:
    small, large = (compile_cost(options.fusec, GRAPHS[name](count)) for count in (SMALL, LARGE))
    return {
        f"{SMALL:,} nodes": astuple(small),
        f"{LARGE:,} nodes": astuple(large),
        "Time's growth": large.seconds / small.seconds,
        "Memory's growth": large.peak_bytes / small.peak_bytes,
    }


COSTS = {f"{count:,} nodes": show_cost for count in (SMALL, LARGE)}
GROWTHS = dict.fromkeys(["Time's growth", "Memory's growth"], "{:.1f}".format)
SECTION = Section("scaling", __doc__, list(GRAPHS), compare_sizes, {**COSTS, **GROWTHS})
