"""Caffe2 NetDefs, against Caffe2 itself, numpy and ONNX Runtime."""

from pathlib import Path

import numpy as np
import pytest
from commands import Shell, one_node, value
from netdefs import FILLS, NetDef, operator, operators_of, save_nets, weights_of

from bench.folders import run_unoptimised
from bench.models import dlrm, kws

X = np.random.default_rng(0).standard_normal((2, 4, 7, 6), np.float32)


@pytest.fixture
def shell(fusec, tmp_path):
    return Shell(fusec, tmp_path)


def run(shell, *arguments, **inputs):
    for name, array in inputs.items():
        np.save(shell.folder / f"{name}.npy", array)
        arguments += ("-i", f"{name}={name}.npy")
    for path in shell.folder.glob("out/*"):
        path.unlink()
    shell.run("run", *arguments, "-o", "out")
    count = len(list(shell.folder.glob("out/*")))
    return [np.load(shell.folder / f"out/output_{index}.npy") for index in range(count)]


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5, strict=True)


def test_kws(shell, native_engine):
    case = kws()
    nets = save_nets(
        shell.folder, operators_of(case.model), ["x"], ["output"], weights_of(case.model)
    )
    (y,) = run(shell, *nets, "--engine", native_engine.name, **case.inputs)
    assert_close(y, run_unoptimised(case.model.SerializeToString(), case.inputs)["output"])


def dlrm_in_numpy(model, inputs):
    weights = weights_of(model)
    operands = {
        kind: [
            [weights.get(name) for name in node.input]
            for node in model.graph.node
            if node.op_type == kind
        ]
        for kind in ("Gemm", "Gather")
    }
    x = inputs["dense"]
    for _, w, b in operands["Gemm"][:3]:
        x = np.maximum(x @ w.T + b, 0)
    features = [x]
    for i, (table, _) in enumerate(operands["Gather"][:8]):
        bags = np.split(inputs[f"indices{i}"], np.cumsum(inputs[f"lengths{i}"])[:-1])
        features.append(np.stack([table[bag].sum(0) for bag in bags]))
    dots = np.einsum("ibk,jbk->bij", features, features)
    x = np.concatenate([x, dots[:, *np.tril_indices(9, -1)]], 1)
    for _, w, b in operands["Gemm"][3:]:
        logits = x @ w.T + b
        x = np.maximum(logits, 0)
    return 1 / (1 + np.exp(-logits))


@pytest.mark.parametrize("bounded", [False, True])
def test_dlrm_with_bags_of_varying_length(shell, native_engine, bounded):
    case, rng = dlrm(), np.random.default_rng(1)
    inputs, flags = {"dense": case.inputs["dense"]}, ["--engine", native_engine.name]
    for i in range(8):
        lengths = rng.permutation([0, *rng.integers(0, 40, 15)]).astype(np.int32)
        inputs |= {f"indices{i}": rng.integers(0, 10000, lengths.sum()), f"lengths{i}": lengths}
        flags += ["--shape", f"indices{i}=i64:-1", "--dim", f"indices{i}_0=0..640"] * bounded
    nets = save_nets(
        shell.folder, operators_of(case.model), inputs, ["output"], weights_of(case.model)
    )
    assert_close(run(shell, *nets, *flags, **inputs)[0], dlrm_in_numpy(case.model, inputs))


POOL = {"kernel_shape": [3, 3], "strides": [2, 2]}


@pytest.mark.parametrize("order", ["NCHW", "NHWC"])
@pytest.mark.parametrize(
    ("op", "arguments", "attributes"),
    [
        ("Conv", {"kernel": 3, "pad": 1, "group": 2}, {"pads": [1] * 4, "group": 2}),
        (
            "Conv",
            {"kernels": [3, 3], "pads": [0, 1, 2, 3], "dilation_h": 2, "dilation_w": 1, "group": 2},
            {"pads": [0, 1, 2, 3], "dilations": [2, 1], "group": 2},
        ),
        ("MaxPool", {"kernel": 3, "stride": 2, "legacy_pad": 3}, POOL | {"ceil_mode": 1}),
        ("MaxPool", {"kernel": 3, "stride": 2, "legacy_pad": 2}, POOL | {"auto_pad": "SAME_UPPER"}),
        ("AveragePool", {"kernel": 3, "stride": 2, "pad": 1}, POOL | {"pads": [1] * 4}),
        ("LRN", *[{"size": 3, "alpha": 0.5, "beta": 0.75}] * 2),
    ],
)
def test_windows(shell, order, op, arguments, attributes):
    def ordered(array):
        return array.transpose(0, 2, 3, 1) if order == "NHWC" else array

    weights = {"w": X[:, :2, :3, :3].copy()} if op == "Conv" else {}
    model = one_node(op, [value("x", X.shape)], weights, **attributes)
    model.ir_version = 10
    expected = run_unoptimised(model.SerializeToString(), {"x": X})["y"]
    operators = [operator(op, " ".join(["x", *weights]), "y", order=order, **arguments)]
    nets = save_nets(shell.folder, operators, weights={k: ordered(w) for k, w in weights.items()})
    assert_close(run(shell, *nets, x=ordered(X))[0], ordered(expected))


def test_fills_of_every_type(shell):
    weights = {name: np.array([[-2, 0, 3]]).astype(name) for name in FILLS}
    weights |= {"scalar": np.array(2.5, np.float32), "empty": np.zeros((0, 2), np.float32)}
    operators = [operator("Copy", name, f"{name}_copy") for name in weights]
    outputs = run(shell, *save_nets(shell.folder, operators, weights=weights))
    for actual, expected in zip(outputs, weights.values(), strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)


def test_a_read_sees_the_latest_write(shell):
    operators = [
        operator("Add", "x w", "x_1"),
        operator("Mul", "x x_1", "x"),
        operator("Sub", "w x", "w"),
        operator("Add", "x w", "x"),
        operator("Mul", "x x_1", "x"),
    ]
    nets = save_nets(shell.folder, operators, ["x"], ["x", "w"], {"w": np.float32([10])})
    assert [y.item() for y in run(shell, *nets, x=np.float32([2]))] == [120, -14]


def test_a_supplied_tensor_overrides_its_fill(shell):
    weights = {"x": np.float32([1]), "w": np.float32([10])}
    nets = save_nets(shell.folder, [operator("Sub", "x w", "y")], ["x"], ["y"], weights)
    assert run(shell, *nets)[0] == -9
    assert run(shell, *nets, x=np.float32([3]))[0] == -7
    assert run(shell, *nets, w=np.float32([3]))[0] == -2
    assert run(shell, *nets, "-i", "x.npy")[0] == -7
    assert run(shell, *nets, "--bind", "w=x.npy")[0] == -2
    assert "x: f32[2, 3]" in shell.run("compile", *nets, "--shape", "x=2x3", "-o", "net").stdout


def test_the_cache_tells_init_nets_apart(shell):
    for weight in (1, 2):
        weights = {"w": np.float32([weight])}
        nets = save_nets(shell.folder, [operator("Mul", "x w", "y")], weights=weights)
        assert run(shell, *nets, "--cache", "cache", x=np.float32([3]))[0] == 3 * weight


def test_an_input_needs_a_shape(shell):
    nets = save_nets(shell.folder, [operator("Relu", "x", "y")])
    assert "--shape x=" in shell.fails("compile", *nets, "-o", "net")
    assert "y: i64[4]" in shell.run("compile", *nets, "--shape", "x=i64:4", "-o", "net").stdout
    shell.run("verify", nets[0], "--shape", "x=4")


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (operator("GivenTensorFill", "", "y", shape=[3], values=[1.0]), "3 elements of f32"),
        (operator("GivenTensorFill", "", "y", shape=[-1]), "negative size"),
        (operator("GivenTensorStringFill", "", "y", values=[b"a"]), "caffe2.GivenTensorStringFill"),
        (operator("RoIAlignRotated", "x", "y"), "caffe2.RoIAlignRotated"),
        (operator("Add", "x w", "y"), "--init"),
        (operator("Dropout", "x", "y"), "is_test"),
    ],
)
def test_bad_operators_are_named(shell, bad, message):
    nets = save_nets(shell.folder, [bad], ["x"], ["y"])
    error = shell.fails("dump", nets[0], "--shape", "x=2")
    assert "predict_net.pb" in error
    assert message in error


def test_the_text_form_is_refused_with_its_converter(shell):
    nets = save_nets(shell.folder, [operator("Relu", "x", "y")])
    (shell.folder / "net.pbtxt").write_text(str(NetDef(op=[operator("Relu", "x", "y")])))
    for arguments in (["net.pbtxt"], [nets[0], "--init", "net.pbtxt"]):
        error = shell.fails("dump", *arguments)
        assert "net.pbtxt" in error
        assert "protoc --encode=caffe2.NetDef" in error


@pytest.mark.parametrize(
    ("op", "bad"), [("EnforceFinite", np.float32([1, np.nan])), ("Assert", np.int32([1, 0]))]
)
def test_an_op_with_no_output_still_checks(shell, op, bad):
    operators = [operator(op, "x", ""), operator("Print", "x", ""), operator("Add", "x x", "y")]
    nets = save_nets(shell.folder, operators)
    assert [y.tolist() for y in run(shell, *nets, x=np.ones_like(bad))] == [[2, 2]]
    np.save(shell.folder / "x.npy", bad)
    assert op in shell.fails("run", *nets, "-i", "x=x.npy", "--cache=off")


ENGINES = pytest.mark.parametrize(
    "engine_name", ["eval", pytest.param("jit", marks=pytest.mark.full)]
)


def run_saved_net(shell, name, engine):
    """Yield the name of each output of a net in files/, its value, and what Caffe2 gave."""
    path = Path(__file__).parent / "files" / f"{name}.pb"
    net, saved = NetDef.FromString(path.read_bytes()), np.load(path.with_suffix(".npz"))
    outputs = run(
        shell, path, "--engine", engine, **{key: saved[key] for key in net.external_input}
    )
    for key, output in zip(net.external_output, outputs, strict=True):
        yield key, output, saved[key]


@ENGINES
@pytest.mark.parametrize("name", ["vision", "ranking", "detection"])
def test_nets_against_caffe2(shell, engine_name, name):
    for key, actual, expected in run_saved_net(shell, name, engine_name):
        np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5, strict=True, err_msg=key)


@ENGINES
def test_int8_against_caffe2(shell, engine_name):
    """Caffe2 rescales in fixed point, so a result that is near a half may take the next code."""
    for key, actual, expected in run_saved_net(shell, "int8", engine_name):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1.001, strict=True, err_msg=key)
        if not key.startswith("Int8RoIAlign"):  # where Caffe2 rounds the samples' weights to bytes
            assert np.mean(abs(actual - expected) > 0.001) < 0.02, key


def test_upsampling_repeats_pixels(shell):
    """This op is Detectron's own, and not among those of PyTorch's Caffe2."""
    nets = save_nets(shell.folder, [operator("UpsampleNearest", "x", "y", scale=3)])
    assert_close(run(shell, *nets, x=X)[0], X.repeat(3, 2).repeat(3, 3))


def test_int8_layers_sum_in_integers(shell):
    """The weights come from an init net, and each layer writes over its input's name."""
    grid = {"Y_scale": 0.5, "Y_zero_point": 3}
    codes = bytes(range(256)) * 4
    fills = [
        operator("Int8GivenTensorFill", "", "w", shape=[32, 1, 1, 32], values=codes, **grid),
        operator("Int8GivenIntTensorFill", "", "b", shape=[32], values=[1] * 32, Y_scale=0.25),
    ]
    layers = [
        operator("Int8Quantize", "x", "q", **grid),
        operator("Int8ConvRelu", "q w b", "q", kernel=1, order="NHWC", **grid),
        operator("Int8Dequantize", "q", "y"),
    ]
    nets = save_nets(shell.folder, layers)
    (shell.folder / "init_net.pb").write_bytes(NetDef(op=fills).SerializeToString())
    assert "dot_" in shell.run("dump", *nets, "--shape", "x=1x8x8x32", "--target", "avx2").stdout
