"""--state on the command line, and the C that it writes, against ONNX Runtime fed by hand."""

import ctypes
import os
import platform
import re
import subprocess

import numpy as np
import pytest
from commands import Shell
from stateful_models import (
    DECODERS,
    DEPTH,
    EMPTY_CACHE,
    GROUPS,
    VOCABULARY,
    ByHand,
    grouped_attention,
    joined_attention,
    recurrent,
    tokens,
    window,
)

STATE = ["--state", "past.*=present.*"]
FAMILY = [pytest.param(platform.machine().replace("_", "-"), marks=pytest.mark.full)]
WARNINGS = ["-Wall", "-Wextra", "-Werror"]


def aligned(size):
    """Holds no zeros, so that whatever is left unset shows."""
    memory = np.full(size + 64, 0xFF, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size]


def pointer(array):
    return ctypes.c_void_p(array.ctypes.data)


class Compiled:
    """A model as C, with one output."""

    def __init__(self, shell, model, *flags):
        shell.run("compile", shell.save(model), "-o", "m", *flags)
        command = [os.environ.get("CC", "cc"), "-O1", "-shared", "-fPIC", *WARNINGS]
        subprocess.run([*command, "m.c", "-o", "m.so", "-lm"], cwd=shell.folder, check=True)
        self.code = ctypes.CDLL(str(shell.folder / "m.so"))
        self.code.m_error.restype = ctypes.c_char_p
        self.code.m_length.restype = ctypes.c_int64
        header = (shell.folder / "m.h").read_text()
        self.members = re.findall(r"int64_t (\w+); /\*", header)
        self.workspace, self.state = (
            aligned(int(re.search(rf"M_{name}_BYTES (\d+)", header)[1]))
            for name in ("WORKSPACE", "STATE")
        )
        self.code.m_reset(pointer(self.state))

    def run(self, feeds, shape, **sizes):
        """Return the output, or the message of a failure."""
        dims = np.array([sizes.get(name, -1) for name in self.members], np.int64)
        output = np.empty(shape, np.float32)
        arrays = [self.workspace, self.state, *[dims] * bool(self.members), *feeds.values(), output]
        status = self.code.m_run(*map(pointer, arrays))
        return self.code.m_error(status).decode() if status else output

    def check(self, peer, feeds, **sizes):
        expected = peer(feeds)
        np.testing.assert_allclose(self.run(feeds, expected.shape, **sizes), expected, atol=2e-5)

    def length(self):
        return self.code.m_length(pointer(self.state))

    def truncate(self, length):
        return self.code.m_truncate(pointer(self.state), ctypes.c_int64(length))


@pytest.mark.parametrize("kind", DECODERS)
@pytest.mark.parametrize("target", ["native", "portable", *FAMILY])
def test_a_cache_fills_up_and_goes_back(shell, kind, target):
    build, feeds = DECODERS[kind]
    flags = ["--dim", "length=1..32", "--dim", "past=0..50", "--target", target]
    flags += ["--dim", "batch=1", "--dim", "total=1..100"] if kind == "grouped" else []
    model, peer = Compiled(shell, build(), *STATE, *flags), ByHand(build(), EMPTY_CACHE)

    def step(length):
        held = model.length()
        model.check(peer, feeds(length, held), length=length, total=held + length)

    for length in (20, 1, 1, 25):
        step(length)
    before = model.state.copy()
    assert "the state is full" in model.run(feeds(4, 47), (4, VOCABULARY), length=4, total=51)
    assert (model.state == before).all()
    step(3)
    assert [model.truncate(51), model.truncate(-1), model.truncate(7)] == [-1, -1, 0]
    peer.truncate(7)
    step(2)
    assert model.length() == 9


def test_old_rows_are_changed_only_where_the_state_is_copied(shell):
    flags = [*STATE, "--dim", "batch=2", "--dim", "length=1..4"]
    flags += ["--dim", "past=0..9", "--dim", "total=1..9"]
    prompt = {"input_ids": tokens(2, 3), "attention_mask": np.array([[1, 1, 1], [1, 1, 0]])}
    step = {"input_ids": tokens(2, 1), "attention_mask": np.array([[1, 1, 1, 1], [1, 1, 1, 0]])}
    model = Compiled(shell, grouped_attention(), *flags)
    assert "--disable state" not in str(model.run(prompt, (6, VOCABULARY), length=3, total=3))
    assert "--disable state" in model.run(step, (2, VOCABULARY), length=1, total=4)
    assert model.length() == 3

    (shell.folder / "copied").mkdir()
    shell = Shell(shell.fusec, shell.folder / "copied")
    model = Compiled(shell, grouped_attention(), *flags, "--disable", "state")
    peer = ByHand(grouped_attention(), (2, GROUPS, 0, DEPTH))
    peer(prompt)
    model.run(prompt, (6, VOCABULARY), length=3, total=3)
    model.check(peer, step, length=1, total=4)


def test_a_fixed_state_keeps_its_batch_and_outlasts_a_failure(shell):
    model = Compiled(shell, recurrent(), *STATE, "--dim", "batch=1..4")
    for batch in (3, 2):
        peer = ByHand(recurrent(), (batch, 8))
        for step in range(3):
            model.check(peer, {"input_ids": tokens(batch) // (step + 1)}, batch=batch)
            assert "Gather" in model.run({"input_ids": np.full(batch, 99)}, (4, 8), batch=batch)
        assert "reset it first" in model.run({"input_ids": tokens(4)}, (4, 8), batch=4)
        assert [model.truncate(1), model.truncate(0)] == [-1, 0]


def test_a_window_slides(shell):
    model = Compiled(shell, window(), *STATE, "--dim", "length=1..9", "--dim", "past=0..5")
    peer = ByHand(window(), (2, 0))
    for length in (2, 1, 4, 9, 1):
        model.check(peer, {"input_ids": tokens(length)}, length=length)


def test_a_length_needs_a_bound(shell):
    message = shell.fails("compile", shell.save(grouped_attention()), *STATE, "-o", "m")
    assert "--dim past=0..2048" in message
    assert "--dim total=1..2048" in message
    assert "depth" not in message


@pytest.mark.parametrize("decoder", [grouped_attention, joined_attention])
def test_a_cache_that_is_passed_by_hand_may_be_empty(shell, decoder):
    command = ["compile", shell.save(decoder()), "-o", "m"]
    flags = shell.fails(*command).splitlines()[-1].split()
    bounds = {name: text.split("..") for name, text in (f.split("=") for f in flags[1::2])}
    assert (bounds["past"][0], bounds["length"][0]) == ("0", "1")
    if "total" in bounds:
        assert int(bounds["total"][1]) >= int(bounds["past"][1])
    shell.run(*command, *flags)


def test_run_bench_and_main_start_from_an_empty_state(shell):
    name, ids = shell.save(window()), tokens(3)
    expected = ByHand(window(), (2, 0))({"input_ids": ids})
    np.save(shell.folder / "ids.npy", ids)
    shell.run("run", name, *STATE, "-i", "ids.npy", "-o", "out")
    np.testing.assert_array_equal(np.load(shell.folder / "out/output_0.npy"), expected)
    shell.run("bench", name, *STATE, "-i", "ids.npy", "--seconds", "0")
    shell.run("compile", name, *STATE, "--dim=length=3", "--dim=past=0..5", "--main", "-o", "m")
    for command in (["cc", *WARNINGS, "m.c", "-o", "m", "-lm"], ["./m", "ids.npy", "y.npy"]):
        subprocess.run(command, cwd=shell.folder, check=True)
    np.testing.assert_array_equal(np.load(shell.folder / "y.npy"), expected)
