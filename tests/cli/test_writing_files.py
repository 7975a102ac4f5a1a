"""Writing over files, through links and to streams, and the privacy of the cache."""

import io
import os
import stat
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import model_of, value
from onnx import helper

X = np.arange(128, dtype=np.float32).reshape(2, 64)
WRITERS = {
    "compile": (["compile", "model.onnx", "--weights", "file", "-o", "m"], "m.weights"),
    "dump": (["dump", "model.onnx", "--stage", "graph", "-o", "m.fuse"], "m.fuse.data"),
    "run": (["run", "model.onnx", "-i", "x.npy", "--engine", "eval", "-o", "."], "output_0.npy"),
}
each_writer = pytest.mark.parametrize("command, name", WRITERS.values(), ids=WRITERS)
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.fixture(autouse=True)
def model(shell):
    nodes = [helper.make_node("MatMul", ["x", "w"], ["y"]), helper.make_node("Neg", ["x"], ["z"])]
    weights = {"w": 2 * np.eye(64, dtype=np.float32)}
    shell.save(model_of(nodes, [value("x", [2, 64])], ["y", "z"], weights))
    np.save(shell.folder / "x.npy", X)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@each_writer
def test_a_file_keeps_its_mode(shell, command, name):
    path = shell.folder / name
    shell.run(*command, umask=0o027)
    assert mode_of(path) == 0o640
    for mode in 0o600, 0o666, 0o755, 0o400:
        path.chmod(mode)
        shell.run(*command, umask=0o022)
        assert mode_of(path) == mode


@needs_root
def test_a_file_keeps_its_owner_and_group(shell):
    path = shell.folder / "out"
    path.touch()
    os.chown(path, 1234, 5678)
    shell.run("dump", "model.onnx", "-o", "out")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678) and path.read_text()


def test_a_file_keeps_its_access_list(shell):
    """Its mode shows the list's mask, which without the list would let the group read."""
    path, key = shell.folder / "out", "system.posix_acl_access"
    owner, user, group, mask, others = (
        (1, 6, -1),
        (2, 4, 1234),
        (4, 0, -1),
        (16, 4, -1),
        (32, 0, -1),
    )
    rows = b"".join(struct.pack("<HHi", *row) for row in (owner, user, group, mask, others))
    path.touch()
    try:
        os.setxattr(path, key, struct.pack("<I", 2) + rows)
    except OSError:
        pytest.skip("this file system has no access lists")
    shell.run("dump", "model.onnx", "-o", "out")
    assert os.getxattr(path, key)[4:] == rows


@each_writer
def test_a_link_is_written_through(shell, command, name):
    link, target = shell.folder / name, shell.folder / "store" / "target"
    link.symlink_to("store/target")
    for _ in "dangling", "existing":
        shell.run(*command)
        assert link.is_symlink() and target.stat().st_size > X.nbytes
        target.write_text("old")


def test_a_loop_of_links_is_an_error(shell):
    (shell.folder / "out").symlink_to("out")
    assert "symbolic links" in shell.fails("dump", "model.onnx", "-o", "out")


def written_to_log(shell, *command, mode="wb"):
    """What the command adds to a log that is written before and after it."""
    path = shell.folder / "log"
    with path.open(mode, buffering=0) as log:
        log.write(b"before")
        words = [str(word).format(log.fileno()) for word in command]
        subprocess.run(words, cwd=shell.folder, stdout=log, pass_fds=[log.fileno()], check=True)
        log.write(b"after")
    text = path.read_bytes()
    assert text.startswith(b"before") and text.endswith(b"after")
    return text[6:-5]


@pytest.mark.parametrize("mode", ["wb", "ab"])
@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/{}", "/proc/self/fd/1", "link"])
def test_a_descriptor_is_written_to(shell, name, mode):
    (shell.folder / "link").symlink_to("/dev/stdout")
    command = ["dump", "model.onnx", "--stage", "graph"]
    text = written_to_log(shell, shell.fusec, *command, "-o", name, mode=mode)
    assert text.decode() == shell.run(*command).stdout
    assert not (shell.folder / f"{name}.data").exists()


def test_run_writes_its_outputs_to_a_stream(shell):
    command = ["run", "model.onnx", "-i", "x.npy", "--engine", "eval", "-o", "/dev/stdout"]
    stream = io.BytesIO(written_to_log(shell, shell.fusec, *command))
    np.testing.assert_array_equal(np.load(stream), 2 * X)
    np.testing.assert_array_equal(np.load(stream), -X)
    assert not stream.read()
    assert "one .pb file only" in shell.fails(*command, "--format", "pb")


def test_compile_and_its_program_write_to_streams(shell):
    source = shell.run("compile", "model.onnx", "--main", "-o", "/dev/stdout").stdout
    build = ["cc", "-xc", "-", "-lm", "-o", shell.folder / "program"]
    subprocess.run(build, input=source, text=True, check=True)
    outputs = written_to_log(shell, "./program", "x.npy", "/dev/stdout", "/dev/fd/{}", mode="ab")
    assert outputs == (2 * X).tobytes() + (-X).tobytes()
    assert "one file only" in shell.fails("compile", "model.onnx", "--weights", "file", "-o", "-")


def test_a_pipe_stays_a_pipe(shell):
    path = shell.folder / "pipe"
    os.mkfifo(path)
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE, text=True) as reader:
        shell.run("dump", "model.onnx", "-o", "pipe")
        assert reader.stdout.read() == shell.run("dump", "model.onnx").stdout
    assert path.is_fifo()


def cache_entry(shell, *flags):
    if "engines: jit" not in shell.run("--version").stdout:
        pytest.skip("only the JIT has a cache")
    env = {"FUSEC_CACHE": "", "XDG_CACHE_HOME": str(shell.folder / "caches")}
    shell.run("run", "model.onnx", "-i", "x.npy", *flags, env=env, umask=0)
    return max(shell.folder.rglob("*.fusec-cache"), key=lambda path: len(path.parts))


def test_the_default_cache_is_private(shell):
    entry = cache_entry(shell)
    assert [mode_of(path) for path in (entry, *entry.parents[:2])] == [0o600, 0o700, 0o700]
    entry.parent.chmod(0o755)
    assert mode_of(cache_entry(shell).parent) == 0o700


def test_an_entry_that_others_can_write_is_not_loaded(shell):
    entry = cache_entry(shell)
    entry.chmod(0o666)
    assert mode_of(cache_entry(shell)) == 0o600


@pytest.mark.parametrize("mode", [0o775, 0o1777])
def test_a_shared_folder_gets_a_private_one_within(shell, mode):
    outer = cache_entry(shell, "--cache", "shared")
    outer.parent.chmod(mode)
    inner = cache_entry(shell, "--cache", "shared")
    assert inner.relative_to(outer.parent) == Path(f"fusec-{os.geteuid()}", outer.name)
    assert (mode_of(outer.parent), mode_of(inner.parent)) == (mode, 0o700)
