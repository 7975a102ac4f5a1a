"""A seeded random graph that is valid by construction, and the ONNX models of its parts.

Each step picks an op and draws its operands from the values so far, so values are shared and views
pile up.
"""

import control_steps
import dialects
import elementwise_steps
import moving_steps
import peer_faults
import reducing_steps
from builder import FLOATS, INTEGERS, Builder, code_of
from onnx import helper, numpy_helper

FAMILIES = (elementwise_steps, moving_steps, reducing_steps, control_steps, dialects)
STEPS = [step for family in FAMILIES for step, share in family.STEPS.items() for _ in range(share)]
OPSET = 25


def names_read(node):
    inner = [each for attribute in node.attribute for each in attribute.g.node]
    return set(node.input).union(*map(names_read, inner))


class RandomGraph(Builder):
    def __init__(self, seed):
        super().__init__(seed)
        first = self.input(self.pick(FLOATS * 2 + INTEGERS), self.random_shape())
        if (sizes := [n for n in first.shape if n > 1]) and self.chance(0.5):
            self.open_size = self.pick(sizes)
        for _ in range(self.between(3, 16)):
            recent = self.values[-1] if self.chance(0.7) else self.pick(self.values)
            result = self.pick(STEPS)(self, recent)
            if result and result.size <= 4 * self.most_elements:
                self.values.append(result)
        share = self.pick([0, 0.3, 1])
        for node in list(self.nodes):
            if self.chance(share):
                dialects.respell(self, node)
        for node in list(self.nodes):
            peer_faults.respell(self, node)

    def nodes_behind(self, outputs):
        nodes, needed = [], {value.name for value in outputs}
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                nodes.append(node)
                needed |= names_read(node)
        return nodes

    def ancestors(self, outputs):
        """They include `outputs` themselves."""
        nodes = self.nodes_behind(outputs)
        names = {value.name for value in outputs}.union(*map(names_read, nodes))
        return [value for value in self.values if value.name in names]

    def model(self, outputs, given, twins, is_open=False, constants=None):
        """Return the model that computes `outputs` from `given` arrays, and those that it reads.

        If it `is_open`, the dimensions of its inputs that have the open size are named "n".
        """
        spelled = [each for node in self.nodes for each in twins.get(node.output[0], [node])]
        nodes, needed = [], {value.name for value in outputs}
        for node in reversed(spelled):
            if needed.intersection(node.output) - given.keys():
                nodes.insert(0, node)
                needed |= names_read(node)
        needed -= {name for node in nodes for name in node.output}
        feeds = {name: array for name, array in given.items() if name in needed}
        inputs = [
            helper.make_tensor_value_info(
                name,
                code_of(a.dtype),
                ["n" if is_open and n == self.open_size else n for n in a.shape],
            )
            for name, a in feeds.items()
        ]
        results = [helper.make_tensor_value_info(v.name, code_of(v.type), None) for v in outputs]
        constants = constants or self.constants
        stored = [numpy_helper.from_array(a, n) for n, a in constants.items() if n in needed]
        opsets = [helper.make_opsetid("", OPSET)]
        opsets += [
            helper.make_opsetid(name, 1) for name in sorted({n.domain for n in nodes} - {""})
        ]
        graph = helper.make_graph(nodes, "random", inputs, results, stored)
        return helper.make_model(graph, opset_imports=opsets, ir_version=13), feeds
