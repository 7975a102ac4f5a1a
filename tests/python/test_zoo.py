"""Real models with no options: in a session at every shape, and as generated C."""

import json
import random
import re
import subprocess

import pytest
from second_attempt import at_the_second_attempt, open_sizes, run_program

from bench.generated import build_c
from bench.zoo.catalogue import ZOO
from fusec import InferenceSession, load

pytestmark = [pytest.mark.full, pytest.mark.parametrize("name", ZOO)]


def test_every_shape_in_any_order_on_one_session(name):
    model = ZOO[name]
    session, data_sets = InferenceSession(model.file()), model.data_sets()
    generator = random.Random(name)
    for _ in range(2):
        for data in generator.sample(data_sets, len(data_sets)):
            assert not model.faults(session.run(None, data.inputs), data.outputs)


def test_c_at_the_second_attempt(name, fusec, tmp_path):
    model = ZOO[name]
    ports, data_sets = load(model.file()).inputs, model.data_sets()
    seen = [open_sizes(ports, data.inputs) for data in data_sets]
    command = [fusec, "compile", model.file(), "-o", tmp_path / "model", "--main"]
    flags, _ = at_the_second_attempt(command)
    bounds = dict(flag.rsplit("=", 1) for flag in flags[1::2])
    build_c("cc", tmp_path / "program", "-Wall", "-Wextra", "-Werror")
    fixed = {dim for dim, bound in bounds.items() if len(set(bound.split(".."))) == 1}
    for data, sizes in zip(data_sets, seen, strict=True):
        varying = [(dim, size) for dim, size in sizes.items() if dim not in fixed]
        assert not model.faults(run_program(tmp_path / "program", data, varying), data.outputs)


def test_a_call_takes_at_most_twice_the_workspace_of_a_build_for_its_shapes(name, fusec):
    model = ZOO[name]
    for number, data in enumerate(model.data_sets()):
        shapes = [
            f"--shape={n}={'x'.join(map(str, x.shape))}" for n, x in data.inputs.items() if x.ndim
        ]
        _, summary = at_the_second_attempt([fusec, "dump", model.file(), *shapes])
        exact = int(re.search(r"^workspace +(\d+)", summary, re.M)[1])
        folder = model.file().with_name(f"test_data_set_{number}")
        files = [folder / f"input_{i}.pb" for i in range(len(data.inputs))]
        command = [fusec, "bench", model.file(), "--seconds=0", "--json", "-i", *files]
        report = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        assert json.loads(report)["workspace_bytes"] <= 2 * exact
