"""A machine that fails the command: each fault is named, and leaves the folder as it was."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import onnx
import pytest
from commands import Shell, one_node, value

WEIGHTS = np.random.default_rng(0).integers(-9, 9, (3, 900)).astype(np.float32)
X = np.float32([[1, -2, 3], [4, 5, -6]])
WRITERS = {
    "source": ["compile", "-o", "out/net"],
    "incbin": ["compile", "-o", "out/net", "--weights=incbin"],
    "file": ["compile", "-o", "out/net", "--weights=file", "--threads=2"],
    "run": ["run", "-o", "out", "--engine=eval", "--input=x.npy"],
    "pb": ["run", "-o", "out", "--engine=eval", "--input=x.npy", "--format=pb"],
    "dump": ["dump", "-o", "out/net.fuse", "--stage=graph"],
    "page": ["dump", "-o", "out/net.html", "--format=html"],
}
THROUGH_CC = ["run", "model.onnx", "-i", "x.npy", "--engine=cc", "-o", "out"]


def product():
    return one_node("MatMul", [value("x", [2, 3])], {"w": WEIGHTS})


@pytest.fixture(autouse=True)
def files(shell, monkeypatch):
    shell.save(product())
    np.save(shell.folder / "x.npy", X)
    (shell.folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(shell.folder / "tmp"))
    yield
    assert not any((shell.folder / "tmp").iterdir())


@pytest.fixture(params=WRITERS)
def writer(request, shell):
    """A command whose files all exist already, and the size of the largest that it writes."""
    command, *flags = WRITERS[request.param]
    arguments = [command, "model.onnx", *flags]
    shell.run(*arguments)
    written = list((shell.folder / "out").iterdir())
    largest = max(path.stat().st_size for path in written)
    for path in written:
        path.write_text("earlier")
    return arguments, largest


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk(shell, writer):
    arguments, largest = writer
    for size in 0, largest // 2, largest - 1:
        message = shell.fails(*arguments, preexec_fn=room_for(size))
        assert "cannot write" in message
        assert "out/" in message
        assert "File too large" in message


def test_a_full_disk_under_the_c_compiler(shell):
    assert "model.c: File too large" in shell.fails(*THROUGH_CC, preexec_fn=room_for(100))


def test_a_full_disk_under_standard_output(shell):
    with (shell.folder / "log").open("w") as log:
        process = subprocess.run(
            [shell.fusec, "ops"], stdout=log, stderr=subprocess.PIPE, preexec_fn=room_for(100)
        )
    assert process.returncode == 1
    assert b"cannot write to standard output" in process.stderr


def fails_without_privilege(shell, *arguments):
    """Root may write anywhere, unless it gives that right up."""
    if os.geteuid():
        return shell.fails(*arguments)
    flags = ["--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    return Shell("setpriv", shell.folder).fails(*flags, shell.fusec, *arguments)


def test_an_unwritable_folder(shell, writer):
    (shell.folder / "out").chmod(0o555)
    message = fails_without_privilege(shell, *writer[0])
    assert "out/" in message
    assert "Permission denied" in message


def test_a_folder_that_cannot_be_made(shell):
    (shell.folder / "tmp").chmod(0o555)
    compiling = ["compile", "model.onnx", "-o"]
    assert "Permission denied" in fails_without_privilege(shell, *compiling, "tmp/new/net")
    assert "Not a directory" in shell.fails(*compiling, "x.npy/net")
    assert "temporary folder in" in fails_without_privilege(shell, *THROUGH_CC)


def test_a_folder_in_the_place_of_the_last_file(shell):
    (shell.folder / "net.c").write_text("earlier")
    (shell.folder / "net.h").mkdir()
    assert "net.h: Is a directory" in shell.fails("compile", "model.onnx", "-o", "net")


def compiler_that_does(shell, script):
    path = shell.folder / "our-cc"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return {"CC": str(path), "CFLAGS": ""}


def test_a_missing_c_compiler(shell):
    message = shell.fails(*THROUGH_CC, env={"CC": "no-such-cc"})
    assert "cannot run the C compiler 'no-such-cc'" in message


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo no licence >&2; exit 3", "(exit status 3):\nno licence"),
        ("kill -KILL $$", "(Killed)"),
        ("true", "it wrote no library"),
        ('echo text > "$5"', "cannot load the compiled model"),
        ('echo notes > "$5.notes"; exit 1', "(exit status 1)"),
    ],
)
def test_a_failing_c_compiler(shell, script, words):
    assert words in shell.fails(*THROUGH_CC, env=compiler_that_does(shell, script))


def start(shell, arguments, number, env=None):
    return subprocess.Popen(
        [shell.fusec, *arguments],
        cwd=shell.folder,
        env=os.environ | (env or {}),
        start_new_session=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )


def wait_for(process, folder, pattern):
    while not any(folder.glob(pattern)):
        assert process.poll() is None
        time.sleep(0.01)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_ctrl_c_while_writing(shell, number):
    """The second file is a pipe, so the command waits there with the first one unfinished."""
    (shell.folder / "net.c").write_text("earlier")
    os.mkfifo(shell.folder / "net.h")
    before = shell.contents()
    with start(shell, ["compile", "model.onnx", "-o", "net"], number) as process:
        wait_for(process, shell.folder, ".fusec-*")
        process.send_signal(number)
        reader = os.open(shell.folder / "net.h", os.O_RDONLY | os.O_NONBLOCK)
        assert process.wait(20) == -number
        os.close(reader)
    assert shell.contents() == before


def test_ctrl_c_while_the_c_compiler_runs(shell):
    slow = compiler_that_does(shell, ": > started; exec sleep 60")
    with start(shell, THROUGH_CC, signal.SIGINT, slow) as process:
        wait_for(process, shell.folder, "started")
        assert any((shell.folder / "tmp").iterdir())
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT


@pytest.mark.parametrize("name", ["a 'b' \"é\" 日本", "-$(touch ran) `touch ran`;%s\\n*,="])
def test_awkward_paths(shell, name, monkeypatch):
    folder = shell.folder / name
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    model, data, result = f"./{name}/{name}.onnx", f"./{name}/{name}.npy", folder / "output_0.npy"
    onnx.save(product(), shell.folder / model, save_as_external_data=True, location=name)
    np.save(shell.folder / data, X)

    def check_result():
        np.testing.assert_array_equal(np.load(result), X @ WEIGHTS)
        result.unlink()

    shell.run("run", model, "-i", data, "-o", name, "--cache", name)
    check_result()
    shell.run("dump", model, "--stage=graph", "-o", f"{name}/{name}.fuse")
    again = f"./{name}/{name}.fuse"
    shell.run("run", again, f"--bind=x={data}", "-o", name, "--engine=cc")
    check_result()
    program = Path(f"{name}/é 'net'")
    shell.run("compile", model, "-o", program, "--weights=incbin", "--main")
    subprocess.run(["cc", f"./{program}.c", "-o", "net", "-lm"], cwd=shell.folder, check=True)
    subprocess.run(["./net", data, result], cwd=shell.folder, check=True)
    check_result()
    assert not any(shell.folder.rglob("ran"))


@pytest.mark.parametrize("name", ["../model.data", "link", "{folder}/model.data"])
def test_constants_outside_the_graphs_folder(shell, name):
    shell.run("dump", "model.onnx", "--stage=graph", "-o", "model")
    text = (shell.folder / "model").read_text()
    (shell.folder / "mode").mkdir()  # whose path begins that of the constants
    (shell.folder / "mode/link").symlink_to("../model.data")
    (shell.folder / "mode/g.fuse").write_text(
        text.replace("model.data", name.format(folder=shell.folder))
    )
    assert "stays in the model's folder" in shell.fails("dump", "mode/g.fuse")


def test_any_damaged_byte_of_a_weights_file_is_noticed(shell):
    """The code does not clamp constant indices, so a damaged one would be read out of bounds."""
    (shell.folder / "g.fuse").write_text("""fusec 1
graph g(f32[1, 3] x) -> (y):
  y = onnx.Gather(onnx.MatMul(x, f32[[1, 2, 3], [4, 5, 6], [7, 8, 9]]), i64[2, 0, 1, 1], axis=1)
""")
    shell.run("compile", "g.fuse", "-o", "net", "--main", "--weights=file", "--target=portable")
    subprocess.run(["cc", "net.c", "-o", "net", "-lm"], cwd=shell.folder, check=True)
    np.float32([1, 0, 1]).tofile(shell.folder / "x")
    path = shell.folder / "net.weights"
    whole = path.read_bytes()

    def run_with(content):
        path.write_bytes(content)
        return subprocess.run(["./net", "x", "y"], cwd=shell.folder, capture_output=True, text=True)

    for at in range(64, len(whole)):
        process = run_with(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        assert (process.returncode, process.stderr) == (1, "the weights file is damaged\n")
    assert run_with(whole).returncode == 0
    assert np.fromfile(shell.folder / "y", np.float32).tolist() == [12, 8, 10, 10]


def test_a_run_checks_whichever_weights_it_is_given(shell):
    (shell.folder / "g.fuse").write_text("""fusec 1
graph g(f32[2] x) -> (y):
  y = onnx.MatMul(x, f32[[1, 2], [3, 4]])
""")
    (shell.folder / "app.c").write_text("""#include "net.h"
#include <stdio.h>
#include <string.h>
static _Alignas(64) char good[NET_WEIGHTS_BYTES], bad[NET_WEIGHTS_BYTES];
static _Alignas(64) char workspace[NET_WORKSPACE_BYTES + 1];
static void run(const void *weights) {
    float x[] = {1, 1}, y[] = {0, 0};
    const char *outcome = net_error(net_run(workspace, weights, x, y));
    printf("%s %g\\n", outcome, y[0]);
}
int main(void) {
    if (!fread(good, sizeof good, 1, fopen("net.weights", "rb")))
        return 1;
    memcpy(bad, good, sizeof bad);
    bad[66] ^= 1;
    run(bad), run(good), run(good), run(bad), run(good);
    good[66] ^= 1;
    puts(net_error(net_check_weights(good)));
    run(good); /* which the workspace remembers, so that not every run reads it all */
    memset(workspace, 0, sizeof workspace);
    run(good);
    good[66] ^= 1;
    run(good);
    good[24] ^= 1;
    run(good);
}
""")
    shell.run("compile", "g.fuse", "-o", "net", "--weights=file")
    subprocess.run(["cc", "app.c", "net.c", "-o", "app", "-lm"], cwd=shell.folder, check=True)
    printed = subprocess.check_output(["./app"], cwd=shell.folder, text=True).splitlines()
    right, refused = "success 4", "the weights file is damaged 0"
    assert printed[:6] == [refused, right, right, refused, right, "the weights file is damaged"]
    assert printed[6].startswith("success")
    assert printed[7:] == [
        refused,
        right,
        "the weights are not those that were written with this code 0",
    ]
