"""Core ML packages and frozen TensorFlow graphs that the real tools wrote, whole and damaged."""

import json
import random
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import Shell
from netdefs import operator, save_nets

from bench.cache import cached_folder
from bench.converted_models import CONVERTED_MODELS, F16_TOLERANCE
from bench.folders import TOLERANCE, read_folder

FILES = Path(__file__).with_name("files")
MODELS = sorted([*FILES.glob("*.mlpackage"), *FILES.glob("*.pb")])
PROGRAM = "Data/com.apple.CoreML/model.mlmodel"
WEIGHTS = "Data/com.apple.CoreML/weights/weight.bin"


@pytest.fixture
def shell(fusec, tmp_path):
    return Shell(fusec, tmp_path)


@pytest.fixture
def package(tmp_path):
    return Path(shutil.copytree(FILES / "coreml_transformer.mlpackage", tmp_path / "a.mlpackage"))


def run(shell, model, inputs, *flags):
    for name, array in inputs.items():
        np.save(shell.folder / f"{name}.npy", array)
        flags += ("-i", f"{name}={name}.npy")
    shell.run("run", model, *flags, "-o", "out")
    count = len(list(shell.folder.glob("out/*")))
    return [np.load(shell.folder / f"out/output_{index}.npy") for index in range(count)]


def check_outputs(shell, model, name, *flags):
    data = dict(np.load(FILES / f"{name}.npz"))
    inputs = {key: array for key, array in data.items() if not key.startswith("output_")}
    outputs = run(shell, model, inputs, *flags)
    assert len(outputs) == len(data) - len(inputs)
    is_f16 = name.endswith("f16")
    for index, actual in enumerate(outputs):
        expected = data[f"output_{index}"]
        if is_f16 and actual.dtype == np.float16:
            actual = actual.astype(np.float32)
        if expected.dtype.kind == "f":
            atol = (F16_TOLERANCE if is_f16 else TOLERANCE) * np.abs(expected).max()
            np.testing.assert_allclose(actual, expected, 0, atol, err_msg=str(index), strict=True)
        else:
            np.testing.assert_array_equal(actual, expected, str(index), strict=True)


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
def test_small_files(shell, native_engine, model):
    check_outputs(shell, model, model.stem, "--engine", native_engine.name)


@pytest.mark.parametrize(
    "name",
    [
        "coreml_layers.mlpackage",
        "coreml_ops.mlpackage",
        "coreml_classifier.mlpackage",
        "tensorflow_ops.pb",
    ],
)
def test_a_dump_runs_as_its_file_does(shell, name):
    shell.run("dump", FILES / name, "--stage", "graph", "-o", "dump.fuse")
    check_outputs(shell, "dump.fuse", Path(name).stem, "--engine", "eval")


def test_a_flexible_size_can_be_left_to_run_time(shell):
    check_outputs(
        shell, FILES / "coreml_flexible.mlpackage", "coreml_flexible", "--dim", "x_0=1..8"
    )


@pytest.mark.full
@pytest.mark.parametrize("name", CONVERTED_MODELS)
def test_whole_networks(shell, native_engine, name):
    folder = read_folder(cached_folder(name))
    outputs = run(shell, folder.model, folder.inputs, "--engine", native_engine.name)
    assert folder.error_of(outputs) <= CONVERTED_MODELS[name].tolerance


def test_ways_to_name_a_package(shell, package):
    for path in (package, f"{package}/", package / PROGRAM):
        shell.run("verify", path)


def test_the_cache_tells_weights_apart(shell, package):
    inputs = {"x": np.load(FILES / "coreml_transformer.npz")["x"]}
    (before,) = run(shell, package, inputs, "--cache", "cache")
    weights = package / WEIGHTS
    weights.write_bytes(weights.read_bytes()[:-4] + struct.pack("<f", 9))
    assert not np.array_equal(run(shell, package, inputs, "--cache", "cache")[0], before)


def overwrite(offset, data):
    return lambda old: old[:offset] + data + old[offset + len(data) :]


def point_outside(manifest):
    items = json.loads(manifest)
    items["itemInfoEntries"][items["rootModelIdentifier"]]["path"] = "../../outside"
    return json.dumps(items).encode()


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        (WEIGHTS, lambda old: old[:-8], "which has only"),
        (WEIGHTS, overwrite(4, b"\3"), "not a weight file of version 2"),
        (WEIGHTS, overwrite(64, b"\0"), "no blob at offset 64"),
        (WEIGHTS, overwrite(68, b"\1"), "does not hold f32"),
        (WEIGHTS, overwrite(72, b"\4\0"), "it has 4 bytes of data"),
        (WEIGHTS, overwrite(80, b"\xff" * 8), "which has only"),
        (PROGRAM, lambda old: old[:-9], "cut short"),
        (PROGRAM, lambda old: old.replace(b"softmax", b"softmin"), "mil.softmin"),
        (
            PROGRAM,
            lambda old: old.replace(b"weights/weight.bin", b"../../..///outside"),
            "stays in the model's folder",
        ),
        ("Manifest.json", point_outside, "stays in the model's folder"),
        ("Manifest.json", lambda old: old[:-9], "not valid JSON"),
        ("Manifest.json", lambda old: b"[]", "'rootModelIdentifier' is missing"),
    ],
)
def test_a_damaged_package_is_refused(shell, package, file, damage, message):
    shutil.copy(package / WEIGHTS, shell.folder / "outside")
    (package / file).write_bytes(damage((package / file).read_bytes()))
    error = shell.fails("dump", "a.mlpackage")
    assert "a.mlpackage" in error
    assert message in error


def test_a_manifest_as_an_editor_saves_it(shell, package):
    text = json.dumps(json.loads((package / "Manifest.json").read_text()), indent="\t")
    text = text.replace("\n", "\r\n").replace("/", "\\/")
    (package / "Manifest.json").write_bytes(text.encode("utf-8-sig"))
    shell.run("dump", package)


def test_the_older_kind_of_core_ml_model_is_refused(shell):
    assert "mlprogram" in shell.fails("dump", FILES / "neural_network.mlmodel")


def test_from_picks_the_reader(shell):
    shutil.copy(FILES / "keras_layers.pb", shell.folder / "graph.bin")
    shell.run("dump", "graph.bin", "--from", "tensorflow")
    assert "not a Caffe2 NetDef" in shell.fails("dump", "graph.bin", "--from", "caffe2")
    assert "only for a Caffe2" in shell.fails(
        "dump", "graph.bin", "--from=onnx", "--init=graph.bin"
    )
    assert "caffe2|tensorflow" in shell.fails("dump", "graph.bin", "--from", "keras", status=2)
    (shell.folder / "graph.pb").write_bytes(b"\x0a\x7f\x01")
    assert "--from caffe2|tensorflow|onnx" in shell.fails("dump", "graph.pb")


def field(number, *parts):
    """A protobuf field of under 128 bytes."""
    data = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return bytes([number << 3 | 2, len(data)]) + data


def node(name, op, *inputs, number=1, **attributes):
    """A NodeDef, as the field of this number. Each attribute is a packed AttrValue."""
    entries = (field(5, field(1, key), field(2, value)) for key, value in attributes.items())
    return field(number, field(1, name), field(2, op), *(field(3, x) for x in inputs), *entries)


def call(name, argument, number=1):
    return node("y", "PartitionedCall", argument, number=number, f=field(10, field(1, name)))


def function(name, result, *nodes):
    """A library with one function, from `a` to `r`."""
    signature = field(1, field(1, name), field(2, field(1, "a")), field(3, field(1, "r")))
    return field(2, field(1, signature, *nodes, field(4, field(1, "r"), field(2, result))))


PLACEHOLDER = node("x", "Placeholder", dtype=b"\x30\x01")


def test_nodes_in_any_order_with_control_edges(shell):
    # An f32[3] that lists only 1 and 2.
    tensor = field(
        8, b"\x08\x01", field(2, field(2, b"\x08\x03")), field(5, struct.pack("<2f", 1, 2))
    )
    nodes = [node("y", "Sub", "n:0", "c", "^wait"), node("wait", "NoOp", "^n")]
    nodes += [node("n", "Neg", "x"), node("c", "Const", value=tensor), PLACEHOLDER]
    (shell.folder / "graph.pb").write_bytes(b"".join(nodes))
    inputs = {"x": np.float32([10, 20, 30])}
    assert [y.tolist() for y in run(shell, "graph.pb", inputs)] == [[-11, -22, -32]]
    assert run(shell, "graph.pb", inputs, "--outputs", "n")[0].tolist() == [-10, -20, -30]


def test_strings(shell):
    # A string[3] that lists only "a" and "é".
    tensor = field(8, b"\x08\x07", field(2, field(2, b"\x08\x03")), field(8, "a"), field(8, "é"))
    nodes = [node("s", "Placeholder", dtype=b"\x30\x07"), node("c", "Const", value=tensor)]
    (shell.folder / "graph.pb").write_bytes(b"".join([*nodes, node("y", "Equal", "s", "c")]))
    (y,) = run(shell, "graph.pb", {"s": np.array(["a", "a", "é"])})
    assert y.tolist() == [True, False, True]


def save_graph(shell, *nodes):
    (shell.folder / "graph.pb").write_bytes(b"".join([PLACEHOLDER, *nodes]))
    return "graph.pb"


def run_on(shell, model, x, *flags):
    shutil.rmtree(shell.folder / "out", ignore_errors=True)
    return [y.tolist() for y in run(shell, model, {"x": np.float32(x)}, *flags)]


def error_on(shell, model, x, *flags):
    np.save(shell.folder / "x.npy", np.float32(x))
    return shell.fails("run", model, "-i", "x=x.npy", "--cache=off", *flags)


def test_a_node_that_only_a_control_edge_reads(shell):
    graph = save_graph(shell, node("n", "Neg", "x"), node("y", "Square", "x", "^n"))
    assert run_on(shell, graph, [3]) == [[9], [-3]]
    assert run_on(shell, graph, [3], "--outputs", "n") == [[-3]]


def test_every_output_of_identity_n(shell):
    graph = save_graph(shell, node("n", "Neg", "x"), node("y", "IdentityN", "x", "n"))
    assert run_on(shell, graph, [3]) == [[3], [-3]]


@pytest.mark.parametrize("waits", [[], ["^both"]], ids=["alone", "awaited"])
def test_checks_that_no_output_reads(shell, waits):
    nodes = [node("n", "Neg", "x"), node("ok", "Greater", "x", "n"), node("a", "Assert", "ok", "x")]
    nodes += [node("finite", "CheckNumerics", "x"), node("both", "NoOp", "^a", "^finite")]
    graph = save_graph(shell, *nodes, node("y", "Square", "x", *waits))
    shell.run("dump", graph, "--shape", "x=1", "--stage", "graph", "-o", "dump.fuse")
    for model, *flags in [[graph], ["dump.fuse"], *[[graph, "--outputs=y"]] * len(waits)]:
        assert run_on(shell, model, [3], *flags) == [[9]]
        assert "assertion failed" in error_on(shell, model, [-3], *flags)
        assert "infinite" in error_on(shell, model, [np.inf], *flags)
    assert run_on(shell, graph, [-3], "--outputs", "n") == [[3]]


def test_assertions_as_tensorflow_writes_them(shell):
    for x in ([1, 0, 2], [1, 9, 2]):
        assert "assertion failed" in error_on(shell, FILES / "tensorflow_assertions.pb", x)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([node("y", "Neg", "z")], "no value called 'z'"),
        ([node("y", "Neg", "x:-1")], "no value called 'x:-1'"),
        ([node("x", "Neg", "x")], "the same name"),
        ([node("a", "Neg", "a"), node("y", "Neg", "a")], "depends on itself"),
        ([node("v", "VariableV2"), node("y", "Neg", "v")], "freeze it"),
        ([node("s", "Placeholder", dtype=b"\x30\x14")], "element type 20"),
        ([node("y", "FFT", "x")], "ge.FFT"),
        ([node("y", "Switch", "x", "x")], "lower_control_flow=False"),
        ([call("f", "x")], "no function called 'f'"),
        ([call("f", "x"), function("f", "y:output:0", call("f", "a", number=3))], "themselves"),
        ([call("f", "x"), function("f", "z:y:0")], "no value called 'z:y:0'"),
        ([call("f", "x"), function("f", "y:y:0", node("y", "FFT", "a", number=3))], "ge.FFT"),
        ([node("y", "GatherNd", "x", "x", bad_indices_policy=field(2, "IGNORE"))], "bad_indices"),
    ],
)
def test_a_bad_graph_is_refused(shell, nodes, message):
    error = shell.fails("dump", save_graph(shell, *nodes), "--shape", "x=2")
    assert "graph.pb" in error
    assert message in error


@pytest.mark.parametrize("kind", ["coreml", "tensorflow", "functions", "caffe2"])
def test_random_damage_never_crashes(shell, package, kind):
    operators = [operator("Conv", "x w", "y", kernel=1, order="NCHW"), operator("Relu", "y", "y")]
    nets = save_nets(shell.folder, operators, ["x"], ["y"], {"w": np.ones((1, 1, 1, 1), "f")})
    graph = Path(shutil.copy(FILES / "tensorflow_ops.pb", shell.folder))
    loops = Path(shutil.copy(FILES.parent / "frozen_graphs/files/control_flow.pb", shell.folder))
    file, arguments = {
        "functions": (loops, [loops]),
        "coreml": (package / PROGRAM, [package]),
        "tensorflow": (graph, [graph]),
        "caffe2": (shell.folder / nets[0], [*nets, "--shape", "x=1x1x2x2"]),
    }[kind]
    original, rng = file.read_bytes(), random.Random(0)
    for _ in range(60):
        damaged = bytearray(original)
        damaged[rng.randrange(len(damaged))] = rng.choice([0, 1, 2, 0x7F, rng.randrange(256)])
        file.write_bytes(damaged)
        command = [shell.fusec, "dump", "--stage", "core", *arguments]
        process = subprocess.run(command, cwd=shell.folder, capture_output=True, timeout=60)
        assert process.returncode in (0, 1), process.stderr
