"""Frozen graphs against TensorFlow: files that it wrote and, with --full, all Keras layers."""

import shlex

import numpy as np
import pytest
from commands import Shell
from frozen_files import FILES, check_case, save_case

import fusec as library
from bench.converted_models import normal
from bench.folders import TOLERANCE

GRAPHS = sorted(FILES.glob("*.pb"))


@pytest.mark.parametrize("path", GRAPHS, ids=lambda path: path.stem)
@pytest.mark.parametrize("engine", ["eval", pytest.param("jit", marks=pytest.mark.full)])
def test_small_files(path, engine):
    check_case(path, engine=engine)


def test_a_dump_of_control_flow_runs_as_its_file_does(fusec, tmp_path):
    Shell(fusec, tmp_path).run("dump", FILES / "control_flow.pb", "--stage=graph", "-o", "a.fuse")
    (tmp_path / "a.npz").symlink_to(FILES / "control_flow.npz")
    check_case(tmp_path / "a.fuse", engine="eval")


def test_a_function_cannot_pick_among_the_outputs_of_a_users_op(fusec, tmp_path):
    op = '{op: Less, sig: "(T a, T b) -> (bool, bool)", body: "return a < b, a > b"}'
    (tmp_path / "ops.yaml").write_text(f"{{version: 1, dialect: ge, ops: [{op}]}}")
    message = Shell(fusec, tmp_path).fails("dump", FILES / "control_flow.pb", "--schema=ops.yaml")
    assert "must have one output" in message


def test_an_assertion_that_is_kept_as_a_branch():
    model = library.load(FILES / "control_flow.pb", engine="eval")
    with pytest.raises(library.Error, match="assertion failed"):
        model.run({"x": np.full((2, 6, 5, 3), 10, "f")})


@pytest.mark.full
def test_every_keras_layer(tmp_path):
    import keras_cases

    seen = set(keras_cases.NOT_FOR_FLOATS)
    for name, layer, *arguments in keras_cases.layer_cases():
        seen.add(name.split()[0])
        function, inputs = keras_cases.as_function(layer, arguments)
        if name in keras_cases.SEED_WRITERS:
            function = keras_cases.without_writes(function)
        save_case(tmp_path / f"{name}.pb", function, inputs)
        check_case(tmp_path / f"{name}.pb")
    assert keras_cases.built_in_layers() <= seen


@pytest.mark.full
@pytest.mark.parametrize("name", ["net.keras", "net.h5", "saved"])
def test_the_line_in_the_error_freezes_the_model(fusec, tmp_path, monkeypatch, name):
    import keras

    recurrent = keras.layers.Bidirectional(keras.layers.LSTM(3, return_sequences=True))
    layers = [keras.layers.Conv1D(4, 2, groups=2), recurrent, keras.layers.GRU(2)]
    model = keras.Sequential([keras.Input((None, 4), name="x"), *layers])
    monkeypatch.chdir(tmp_path)
    (model.save if "." in name else model.export)(name)
    line = Shell(fusec, tmp_path).fails("dump", name).strip().splitlines()[-1]
    exec(shlex.split(line)[2].replace("'IN'", repr(name)).replace("'FOLDER'", repr(name)), {})
    frozen = library.load("OUT.pb")
    for x in (normal(2, 7, 4), normal(3, 40, 4)):
        (y,) = frozen.run({"x": x}).values()
        np.testing.assert_allclose(y, model(x), 0, TOLERANCE, strict=True)
