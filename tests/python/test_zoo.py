"""Real models with no options: in a session at every shape, and as generated C."""

import json
import random
import re
import shlex
import subprocess

import numpy as np
import pytest

from bench.generated import build_c, with_seed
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


def open_sizes(ports, inputs):
    return {
        dim: size
        for port in ports
        for dim, size in zip(port.shape or (), inputs[port.name].shape, strict=False)
        if isinstance(dim, str)
    }


def at_the_second_attempt(command):
    """Give the flags on the last line of the first attempt's error, and the output that follows."""
    attempt = subprocess.run(command, capture_output=True, text=True, check=False)
    if not attempt.returncode:
        return [], attempt.stdout
    flags = shlex.split(attempt.stderr.splitlines()[-1])
    assert set(flags[::2]) == {"--dim"}, attempt.stderr
    return flags, subprocess.run(
        command + flags, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def run_program(program, data, sizes):
    inputs = with_seed(program.parent, data.inputs.values())
    files = [program.with_name(f"{i}.npy") for i in range(len(inputs) + len(data.outputs))]
    for path, value in zip(files, inputs, strict=False):
        np.save(path, value.astype(str) if value.dtype == object else value)
    subprocess.run([program, *files, *(f"{dim}={size}" for dim, size in sizes)], check=True)
    return [np.load(path) for path in files[len(inputs) :]]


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
