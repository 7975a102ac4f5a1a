"""Ops that choose their method by the sizes, on both sides of each choice, against ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from graphs import f32
from onnx import helper, numpy_helper

ORDERS = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT"]
# So few that features often equal splits.
NUMBERS = f32([-np.inf, -2, -1e-45, -0.0, 0, 1e-45, 0.5, 1, np.nextafter(f32(1), 2), 3, np.inf])
FEATURES = 6


def compare(fusec, engine, folder, node, feeds, output_types, constants=None):
    """Verify a model of one node on each feed. The axes on which the feeds differ are open."""
    inputs = []
    for name, array in feeds[0].items():
        sizes = zip(*(feed[name].shape for feed in feeds), strict=True)
        shape = [axis[0] if len(set(axis)) == 1 else "n" for axis in sizes]
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        inputs.append(helper.make_tensor_value_info(name, kind, shape))
    outputs = map(helper.make_tensor_value_info, node.output, output_types, [None] * 2)
    weights = [numpy_helper.from_array(array, name) for name, array in (constants or {}).items()]
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 3)]
    graph = helper.make_graph([node], "g", inputs, list(outputs), weights)
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    onnx.save(model, folder / "model.onnx")
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    for number, feed in enumerate(feeds):
        data = folder / f"test_data_set_{number}"
        data.mkdir()
        for role, arrays in (("input", feed.values()), ("output", session.run(None, feed))):
            for index, array in enumerate(arrays):
                onnx.save_tensor(numpy_helper.from_array(array), data / f"{role}_{index}.pb")
    bounds = ["--dim", "n=1..4000"] if len(feeds) > 1 else []
    process = engine.run(fusec, "verify", folder, *bounds)
    assert process.returncode == 0, process.stdout + process.stderr


def forest(rng, most_branches, modes, targets, votes, trees=13):
    """Trees that grow at random leaves, the first of which is a leaf alone. Sums are exact."""
    nodes, weights = [], []
    for tree in range(trees):
        children, leaves = {}, [0]
        for branch in range(rng.integers(most_branches // 2, most_branches + 1) if tree else 0):
            children[leaves.pop(rng.integers(len(leaves)))] = 2 * branch + 1, 2 * branch + 2
            leaves += [2 * branch + 1, 2 * branch + 2]
        for node in [0, *rng.permutation(range(1, 2 * len(children) + 1)).tolist()]:
            mode = str(rng.choice(modes)) if node in children else "LEAF"
            nodes.append((tree, node, mode, *children.get(node, (0, 0))))
        for leaf in leaves:
            for target in rng.choice(targets, votes, replace=False).tolist():
                weights.append((tree, leaf, target, float(rng.integers(-999, 999))))
    names = ["treeids", "nodeids", "modes", "truenodeids", "falsenodeids"]
    lists = {f"nodes_{name}": [node[i] for node in nodes] for i, name in enumerate(names)}
    names = ["treeids", "nodeids", "ids", "weights"]
    lists |= {f"target_{name}": [vote[i] for vote in weights] for i, name in enumerate(names)}
    return lists | {
        "nodes_featureids": rng.integers(1, FEATURES, len(nodes)).tolist(),
        "nodes_values": rng.choice(NUMBERS, len(nodes)).tolist(),
        "nodes_missing_value_tracks_true": rng.integers(0, 2, len(nodes)).tolist(),
        "n_targets": targets,
    }


def regressor(attributes):
    return helper.make_node(
        "TreeEnsembleRegressor", ["x"], ["y"], domain="ai.onnx.ml", **attributes
    )


FORESTS = {  # branches, modes, targets, votes of a leaf, aggregate, type, numbers of rows
    "small": (30, ORDERS, 1, 1, "SUM", "f4", [1, 5, 8, 32, 33, 63, 100]),
    "fixed_rows": (30, ORDERS, 3, 3, "AVERAGE", "f4", [67]),
    "many_trees": (31, ORDERS, 1, 1, "SUM", "f4", [1, 2, 3, 4, 5, 33, 68]),
    "many_trees_one_row": (31, ORDERS, 2, 1, "SUM", "f4", [1]),
    "f64": (70, ORDERS, 10, 1, "SUM", "f8", [2, 50, 70]),
    "large": (300, ORDERS, 2, 2, "SUM", "f4", [1, 70]),
    "sparse_votes": (10, ORDERS, 40, 1, "SUM", "f4", [1, 65]),
    "largest_vote": (10, ORDERS, 3, 2, "MAX", "f4", [1, 65]),
    "equalities": (10, [*ORDERS, "BRANCH_EQ", "BRANCH_NEQ"], 1, 1, "SUM", "f4", [1, 40]),
    "only_leaves": (0, ORDERS, 2, 1, "SUM", "f4", [1, 40]),
}


@pytest.mark.parametrize("name", FORESTS)
def test_forest(fusec, engine, tmp_path, name):
    *shape, aggregate, dtype, counts = FORESTS[name]
    rng = np.random.default_rng(0)
    trees = 70 if name.startswith("many_trees") else 13
    node = regressor(forest(rng, *shape, trees) | {"aggregate_function": aggregate})
    feeds = [{"x": rng.choice([*NUMBERS, np.nan], (n, FEATURES)).astype(dtype)} for n in counts]
    compare(fusec, engine, tmp_path, node, feeds, [onnx.TensorProto.FLOAT])


@pytest.mark.parametrize(
    "attribute, item, message",
    [
        ("nodes_truenodeids", 999, "a node does not exist"),
        ("nodes_truenodeids", 0, "a cycle"),
        ("nodes_featureids", FEATURES, "a feature that the input does not have"),
        ("nodes_modes", "BRANCH", "unknown mode"),
        ("nodes_nodeids", -1, "negative number"),
        ("target_ids", 1, "a target that does not exist"),
        ("target_ids", -1, "a target that does not exist"),
        ("target_nodeids", 999, "a node that does not exist"),
    ],
)
def test_a_broken_forest(shell, attribute, item, message):
    attributes = forest(np.random.default_rng(0), 4, ["BRANCH_LEQ"], 1, 1)
    attributes["nodes_missing_value_tracks_true"][1] = 1
    attributes[attribute][1] = item
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [40, FEATURES])
    y = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)
    graph = helper.make_graph([regressor(attributes)], "g", [x], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("ai.onnx.ml", 3)])
    np.save(shell.folder / "x.npy", np.full((40, FEATURES), np.nan, "f4"))
    assert message in shell.fails("run", shell.save(model), "-i", "x.npy")


@pytest.mark.parametrize("counts", [[1, 15, 16, 17, 256, 1000], [300]], ids=["open", "fixed"])
@pytest.mark.parametrize("limit", [7, 2000])
def test_non_max_suppression(fusec, engine, tmp_path, counts, limit):
    rng = np.random.default_rng(0)

    def feed(n):
        corners = rng.uniform(0, 100, (2, n, 2))
        boxes = np.concatenate([corners, corners + rng.uniform(5, 40, corners.shape)], -1)
        return {"boxes": f32(boxes), "scores": f32(rng.integers(-40, 40, (2, 3, n)))}  # with ties

    constants = {"limit": np.int64([limit]), "overlap": f32([0.4]), "floor": f32([-20])}
    node = helper.make_node("NonMaxSuppression", ["boxes", "scores", *constants], ["y"])
    feeds = [feed(n) for n in counts]
    compare(fusec, engine, tmp_path, node, feeds, [onnx.TensorProto.INT64], constants)


def test_top_k_of_an_open_length(fusec, engine, tmp_path):
    rng = np.random.default_rng(0)
    node = helper.make_node("TopK", ["x", "k"], ["values", "places"])
    feeds = [{"x": f32(rng.integers(-99, 99, (3, n)))} for n in (64, 255, 256, 2079, 2080)]
    types = [onnx.TensorProto.FLOAT, onnx.TensorProto.INT64]
    compare(fusec, engine, tmp_path, node, feeds, types, {"k": np.int64([64])})
