"""Models in a program that forks, or that gets Ctrl-C. Each case is a process of its own."""

import os
import signal
import subprocess
import sys

import pytest

PRELUDE = """
import os, pickle, signal, sys, threading, time, numpy as np, fusec

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none

def layers(count, **options):
    lines = "".join(f"  x = onnx.Softmax(onnx.Pad(x, [0, 0, 0, 1]))\\n" for _ in range(count))
    text = f"fusec 1\\ngraph g(f32[n, 20] x) -> (y):\\n{lines}  y = x\\n"
    return fusec.load(text.encode(), **options)

def check(model, rows=512):
    assert np.allclose(model(np.ones((rows, 20), np.float32)).sum(1), np.ones(rows))

def in_child(work):
    if not (child := os.fork()):
        signal.alarm(60)
        work()
        sys.exit(0)
    assert os.waitpid(child, 0)[1] == 0

def threads():
    return len(os.listdir("/proc/self/task"))
"""

FORKS = {
    "with_a_pool_asleep": """
model = fusec.load(b"fusec 1\\ngraph g(f32[999,999] x) -> (y):\\n  y = x + 1\\n", threads=3)
x = np.ones((999, 999), np.float32)
model(x)
time.sleep(0.1)
def use():
    assert (model(x) == 2).all() and threads() == 3
in_child(lambda: None)
in_child(lambda: (use(), in_child(use)))
assert (model(x) == 2).all()
""",
    "while_others_compile_and_run": """
model = layers(6, threads=2)
others = [layers(3) for _ in range(3)]
def work():
    for other in others:
        check(other)
workers = [threading.Thread(target=work), threading.Thread(target=check, args=(model,))]
for worker in workers:
    worker.start()
for rows in 512, 3, 700:
    time.sleep(0.02)
    in_child(lambda: (check(model, rows), check(others[-1])))
""",
    "while_the_main_thread_compiles": """
model = layers(12)
def fork():
    time.sleep(0.05)
    in_child(lambda: (check(model), os._exit(0)))
    done.set()
done = threading.Event()
threading.Thread(target=fork).start()
check(model)
assert done.wait(60)
""",
    "after_unpickling": """
open("g.fuse", "w").write("fusec 1\\ngraph g(f32[n, 20] x) -> (y):\\n  y = x / 20\\n")
model = pickle.loads(pickle.dumps(fusec.load("g.fuse")))
os.remove("g.fuse")
in_child(lambda: check(model))
check(model.with_options(threads=2))
""",
}

CTRL_C = "threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()\n"


def run(script, folder, status=0, **variables):
    variables |= {"FUSEC_CACHE": "off", "TMPDIR": str(folder)}
    command = [sys.executable, "-c", PRELUDE + script]
    process = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, timeout=120
    )
    assert process.returncode == status, process.stderr


@pytest.mark.parametrize("name", FORKS)
def test_fork(name, tmp_path):
    run(FORKS[name], tmp_path)


# It would take minutes to compile, so a process that ends has stopped doing so.
@pytest.mark.parametrize("call", ["check(model)", "model.dump('llvm')", "model.emit_c('net')"])
@pytest.mark.parametrize("is_caught", [True, False])
def test_ctrl_c_stops_a_compilation(call, is_caught, tmp_path):
    script = f"model = layers(20000, dims={{'n': 512}})\n{CTRL_C}"
    script += f"try: {call}\nexcept {'KeyboardInterrupt' if is_caught else '()'}: sys.exit(7)"
    run(script, tmp_path, 7 if is_caught else -signal.SIGINT)
    assert not list(tmp_path.iterdir())


def test_ctrl_c_stops_the_c_compiler_and_leaves_the_model_usable(tmp_path):
    compiler = tmp_path / "slow"
    compiler.write_text("#!/bin/sh\nkill -INT $PPID\nexec sleep 1000\n")
    compiler.chmod(0o755)
    script = """
model = layers(2, engine="cc")
try:
    check(model)
except KeyboardInterrupt:
    del os.environ["CC"]
    check(model)
    sys.exit(7)
"""
    run(script, tmp_path, 7, CC=str(compiler))
    assert list(tmp_path.iterdir()) == [compiler]
