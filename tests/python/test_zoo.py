"""Real models with no options: in a session at every shape, and as generated C."""

import random
import re
import shlex
import subprocess
from itertools import pairwise

import numpy as np
import pytest

from bench.generated import build_c, with_seed
from bench.zoo.catalogue import ZOO
from fusec import InferenceSession, load

pytestmark = [pytest.mark.full, pytest.mark.parametrize("name", ZOO)]

FROM_THE_DATA = "0..4096"  # what a user might write for a size that no input shows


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


def pasted_bounds(error, seen):
    """Read the flags on the error's last line, and fill in each bound that is left blank."""
    line = error.strip().splitlines()[-1]
    assert "--dim " in line, error
    words = shlex.split(line[line.index("--dim ") :])
    flags = [value for word, value in pairwise(words) if word == "--dim"]
    bounds = {}
    for dim, _, bound in (flag.rpartition("=") for flag in flags):
        sizes = [each[dim] for each in seen if dim in each]
        filled = f"{min(sizes)}..{max(sizes)}" if sizes else FROM_THE_DATA
        bounds[dim] = bound if re.fullmatch(r"\d+(\.\.\d+)?", bound) else filled
    return bounds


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
    first = subprocess.run(command, capture_output=True, text=True, check=False)
    bounds = pasted_bounds(first.stderr, seen) if first.returncode else {}
    if bounds:
        subprocess.run(command + [f"--dim={dim}={b}" for dim, b in bounds.items()], check=True)
    build_c("cc", tmp_path / "program", "-Wall", "-Wextra", "-Werror")
    fixed = {dim for dim, bound in bounds.items() if len(set(bound.split(".."))) == 1}
    for data, sizes in zip(data_sets, seen, strict=True):
        varying = [(dim, size) for dim, size in sizes.items() if dim not in fixed]
        assert not model.faults(run_program(tmp_path / "program", data, varying), data.outputs)
