"""PyTorch's programs and modules against PyTorch, in Python and on the command line."""

import pickle
import sys
import zipfile

import numpy as np
import onnx
import pytest
from commands import Shell

import fusec as library

full = pytest.mark.full


@pytest.fixture(scope="module")
def torch():
    import torch

    torch.manual_seed(0)
    return torch


@pytest.fixture
def shell(fusec, tmp_path, monkeypatch):
    monkeypatch.setenv("FUSEC_PYTHON", sys.executable)
    return Shell(fusec, tmp_path)


def module_of(torch, forward):
    return type("Module", (torch.nn.Module,), {"forward": forward})()


def saved_with_ranges(torch, path):
    module = torch.nn.Sequential(torch.nn.Linear(40, 30), torch.nn.GELU())
    sizes = {0: torch.export.Dim("batch", min=3, max=9), 1: torch.export.Dim.AUTO}
    program = torch.export.export(module, (torch.randn(4, 5, 40),), dynamic_shapes=[sizes])
    torch.export.save(program, path)
    return module.requires_grad_(False)


@full
def test_a_module_runs_as_in_inference_and_is_left_as_it_was(torch):
    nn = torch.nn
    module = nn.Sequential(nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.Dropout(), nn.ReLU(True))
    x = torch.randn(2, 3, 8, 8, requires_grad=True)
    module(x)
    module[0].eval()
    model = library.load(module, x)
    assert [layer.training for layer in module] == [False, True, True, True]
    expected = module.eval()(x).detach()
    for same in (model, model.with_options(threads=2), pickle.loads(pickle.dumps(model))):
        torch.testing.assert_close(same(x), expected)
    torch.testing.assert_close(*model.run({model.inputs[0].name: x}).values(), expected)
    assert isinstance(model(x.detach().numpy()), np.ndarray)


@full
def test_arguments_and_results_are_nested_as_the_modules_are(torch):
    def forward(self, pair, scale, half, wave):
        y = (pair["a"] - pair["b"]) * scale
        return {"y": y, "again": (y, pair["a"], None), "half": -half, "wave": wave * 2}

    module, (a, b) = module_of(torch, forward), torch.randn(2, 3)
    named = {"half": a.bfloat16(), "wave": torch.complex(a, b)}
    model = library.load(torch.export.export(module, ({"a": a, "b": b}, 2), named), engine="eval")
    pair = {"b": a, "a": b}
    for same in (model, pickle.loads(pickle.dumps(model))):
        torch.testing.assert_close(same(pair, 2, **named), module(pair, 2, **named))
    with pytest.raises(library.ArgumentError, match="is 3, but the program was exported for 2"):
        model(pair, 3, **named)


@full
def test_a_tensor_that_the_example_has_twice_is_two_inputs(torch):
    module, (a, b) = module_of(torch, lambda self, a, b: a - b), torch.randn(2, 3)
    torch.testing.assert_close(library.load(module, (a, a), engine="eval")(a, b), a - b)


@full
def test_arguments_in_order_go_to_the_modules_parameters_whatever_the_example_names(torch):
    module = module_of(torch, lambda self, a, b, shift=0, scale=1: (a - b) * scale + shift)
    a, b, c = torch.randn(3, 3)
    model = library.load(module, {"scale": c, "b": b, "a": a}, engine="eval")
    for same in (model, pickle.loads(pickle.dumps(model))):
        torch.testing.assert_close(same(a, b, scale=c), module(a, b, scale=c))
    for named, words in [({}, "shift"), ({"a": a}, "'a' is given twice")]:
        with pytest.raises(library.ArgumentError, match=words):
            model(a, b, c, **named)
    model = library.load(torch.export.export(module, (a,), {"scale": c, "b": b}), engine="eval")
    torch.testing.assert_close(model(a, b=b, scale=c), module(a, b, scale=c))
    with pytest.raises(library.ArgumentError, match="takes 1 in order"):
        model(a, b, c)


@full
def test_a_modules_sizes_may_vary_and_its_keys_name_the_outputs(torch):
    module = module_of(torch, lambda self, x: {"low": -x, "none": None, "x": x * 2, "up": [x + 1]})
    sizes = [{0: torch.export.Dim("batch", max=9)}]
    model = library.load(module, (torch.randn(2, 3),), dynamic_shapes=sizes, engine="eval")
    x = torch.randn(7, 3)
    torch.testing.assert_close(model(x), module(x))
    by_name = model.run({"x": x})
    torch.testing.assert_close([by_name["low"], by_name["up_0"]], [-x, x + 1])
    with pytest.raises(library.ArgumentError, match="only a PyTorch module takes dynamic_shapes"):
        library.load("net.pt2", dynamic_shapes=sizes)


@full
def test_a_programs_ranges_are_its_bounds(torch, tmp_path):
    module = saved_with_ranges(torch, tmp_path / "net.pt2")
    model = library.load(tmp_path / "net.pt2")
    batch, length, _ = model.inputs[0].shape
    assert model.outputs[0].shape == (batch, length, 30)
    for shape in [(3, 1, 40), (9, 70, 40)]:
        x = torch.randn(shape)
        torch.testing.assert_close(model(x), module(x))
    for size, words in [(2, "at least 3"), (10, "at most 9")]:
        with pytest.raises(library.ArgumentError, match=words):
            model(torch.zeros(size, 5, 40))
    with pytest.raises(library.ModelError, match=rf":\n +--dim {length}=[0-9.]+$"):
        model.emit_c(tmp_path / "net")


@full
def test_the_command_takes_a_program(torch, shell):
    module, x = saved_with_ranges(torch, shell.folder / "net.pt2"), torch.randn(3, 2, 40)
    np.save(shell.folder / "x.npy", x.numpy())
    shell.run("run", "net.pt2", "-i", "x.npy", "-o", ".")
    np.testing.assert_allclose(np.load(shell.folder / "output_0.npy"), module(x), 0, 1e-5)
    assert "PASS" in shell.run("verify", "net.pt2", "--dim=input_1=2").stdout


@full
def test_what_cannot_be_exported_is_refused_with_the_reason(torch, tmp_path):
    x = torch.randn(3, 3)
    branching = module_of(torch, lambda self, x: x if x.sum() > 0 else -x)
    unknown_op = module_of(torch, lambda self, x: torch.special.zeta(x, x))
    counter = module_of(torch, lambda self, x: x + self.count.add_(1))
    counter.register_buffer("count", torch.zeros(1))
    for module, words in [
        (branching, "cannot export it: .*data-dependent"),
        (unknown_op, "cannot export it to ONNX: .*zeta"),
        (counter, "changes the module's 'count'"),
        (module_of(torch, lambda self, x: (-x, x.shape[0])), "returns the constant 3"),
    ]:
        with pytest.raises(library.ModelError, match=words):
            library.load(module, (x,))
    with pytest.raises(library.ArgumentError, match="needs example inputs"):
        library.load(counter)
    write_stand_in(tmp_path / "damaged.pt2")
    with pytest.raises(library.ModelError, match=r"damaged.pt2: PyTorch cannot read it: .*version"):
        library.load(tmp_path / "damaged.pt2")
    torch.save(counter.state_dict(), tmp_path / "weights.pt2")
    with pytest.raises(library.ModelError, match="checkpoint"):
        library.load(tmp_path / "weights.pt2")


# The rest needs no PyTorch.


def write_stand_in(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("net/archive_format", "pt2")


def test_the_command_says_what_it_lacks(shell):
    write_stand_in(shell.folder / "net.pt2")
    assert "set FUSEC_PYTHON" in shell.fails("dump", "net.pt2", env={"FUSEC_PYTHON": "./none"})
    assert "exit status 1" in shell.fails("dump", "net.pt2", env={"FUSEC_PYTHON": "false"})
    (shell.folder / "torch.py").write_text("raise ModuleNotFoundError('No module named torch')")
    hidden = {"PYTHONPATH": str(shell.folder), "PYTHONDONTWRITEBYTECODE": "1"}
    assert "pip install 'fusec[torch]'" in shell.fails("dump", "net.pt2", env=hidden)


def test_a_program_under_another_name_is_not_given_to_python(shell):
    write_stand_in(shell.folder / "net.onnx")
    assert "ends in .pt2" in shell.fails("dump", "net.onnx", env={"FUSEC_PYTHON": "false"})


def bounded(parse, bounds):
    model = parse("g (float[n] x) => (float[n] y) { y = Neg(x) }")
    onnx.helper.set_model_props(model, {"fusec.bounds.n": bounds})
    return model


def test_a_files_bounds_hold_for_every_call(parse):
    model = library.load(bounded(parse, "3..9"), engine="eval")
    for size, words in [(3, ""), (2, "at least 3"), (9, ""), (10, "at most 9"), (0, "at least 3")]:
        if words:
            with pytest.raises(library.ArgumentError, match=f"n cannot be {size}: .* {words}"):
                model(np.ones(size, "f"))
        else:
            assert model(np.ones(size, "f")).tolist() == [-1] * size


def test_a_files_bounds_stand_for_a_flag(parse, shell):
    path = shell.save(bounded(parse, "3..9"))
    shell.run("compile", path, "-o", "a/net")
    shell.run("compile", path, "-o", "b/net", "--dim=n=3..9")
    headers = [(shell.folder / side / "net.h").read_text().splitlines() for side in "ab"]
    defines = [[line for line in header if line.startswith("#define")] for header in headers]
    assert defines[0] == defines[1]
    shell.run("verify", path, "--engine=eval")
    for flag in ("--dim=n=3..10", "--shape=x=10"):
        assert "at most 9" in shell.fails("dump", path, flag)
    assert "--dim n=5000" in shell.fails("dump", shell.save(bounded(parse, "5000..")))


@pytest.mark.parametrize("bounds", ["", "3", "..3", "4..3", "-1..3", "1..3x", f"1..{2**40}"])
def test_bounds_that_are_no_range(parse, bounds):
    with pytest.raises(library.ModelError, match="not a range of sizes"):
        library.load(bounded(parse, bounds))
