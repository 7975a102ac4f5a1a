"""Compiles a model with the flags that its first attempt names, and runs the program of --main."""

import shlex
import subprocess

import numpy as np

from bench.generated import with_seed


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
