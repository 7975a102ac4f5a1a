"""Uses every public name of the package, in a copy of this folder."""

import pickle
from pathlib import Path

import numpy as np
import onnx.parser

import fusec
import fusec.backend


def raises(kind, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except kind as error:
        return isinstance(error, fusec.Error)
    return False


x, row = np.float32([[2, 1, -1, 0]]), np.int32([0])
model = fusec.load("scale.fuse", schemas=["ops.yaml"], dims={"n": (1, 2)}, threads=2, cache=False)
assert isinstance(model, fusec.Model) and isinstance(fusec.__version__, str)
port = model.inputs[0]
assert isinstance(port, fusec.Port) and not port.is_sequence and not port.is_optional
assert (port.name, port.dtype, port.shape) == ("x", np.float32, ("n", 4))
assert [port.name for port in model.outputs] == ["y", "first", "positives"]
y, first, positives = model(x, row=row)
assert (y.tolist(), first.tolist(), positives.tolist()) == ([[1, -2, -3, 0]], x.tolist(), [2, 1])
assert pickle.loads(pickle.dumps(model)).run({"x": x, "row": row})["positives"].tolist() == [2, 1]

other = model.with_options(
    engine="eval",
    target="portable",
    dims={"n": 1},
    shapes={"x": (1, 4)},
    bind={"row": row},
    outputs=["y"],
    exact=True,
    disable=["winograd"],
    cache="cache",
    cache_size=10,
)
assert other(x).tolist() == y.tolist()
assert other.emit_c(path="out/scale", weights="file", main=True, max_workspace=4096)
assert {path.name for path in Path("out").iterdir()} >= {"scale.c", "scale.h", "scale.weights"}
assert other.dump(stage="core", format="text", path="core.fuse") == Path("core.fuse").read_text()

assert raises(fusec.ArgumentError, model, x.astype(np.float64), row)
assert issubclass(fusec.ArgumentError, ValueError)
assert raises(fusec.DataError, model, x, row + 1)
assert raises(fusec.ModelError, fusec.load, "no such file", format="caffe2", init="nor this")

negation = onnx.parser.parse_model(
    '<ir_version: 9, opset_import: ["": 18]> g (float[n, 4] x) => (float[n, 4] y) { y = Neg(x) }'
)
assert fusec.load(source=negation)(x).tolist() == (-x).tolist()
assert fusec.backend.supports_device("CPU") and fusec.backend.is_compatible(negation)
assert fusec.backend.prepare(negation).run([x])[0].tolist() == (-x).tolist()
assert fusec.backend.Backend.run_model(negation, [x])[0].tolist() == (-x).tolist()
assert fusec.backend.run_model(negation, [x])[0].tolist() == (-x).tolist()
assert fusec.backend.run_node(negation.graph.node[0], [x])[0].tolist() == (-x).tolist()

options = fusec.SessionOptions()
options.intra_op_num_threads = 1
options.graph_optimization_level = fusec.GraphOptimizationLevel.ORT_ENABLE_ALL
options.execution_mode = fusec.ExecutionMode.ORT_SEQUENTIAL
providers = fusec.get_available_providers()
session = fusec.InferenceSession(negation.SerializeToString(), options, providers=providers)
assert session.get_providers() == ["CPUExecutionProvider"]
(given,), (result,) = session.get_inputs(), session.get_outputs()
assert isinstance(given, fusec.NodeArg)
assert (given.name, given.type, given.shape) == ("x", "tensor(float)", ["n", 4])
assert session.run([result.name], {"x": x})[0].tolist() == (-x).tolist()

namespace = fusec.ops.load("ops.yaml")
assert isinstance(namespace, fusec.ops.Namespace)
assert namespace.acme.SquaredRelu(x, scale=2.0).tolist() == [[8, 2, 0, 0]]


@fusec.jit(threads=1)
def halves(a, shift):
    left, right = fusec.ops.onnx.Split(np.maximum(a, 0) + shift, axis=1, num_outputs=2, results=2)
    return (left * right).astype(np.int64)


assert halves(x, 1).tolist() == [[3, 2]]
assert isinstance(halves.model(x, 1), fusec.Model)
assert fusec.jit(lambda a: a + a)(x).tolist() == (2 * x).tolist()
