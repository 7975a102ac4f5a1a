"""The library in a host program that has a decimal comma, or too little memory."""

import os
import subprocess
import sys

GRAPH = b"""fusec 1
graph g(f32[2] x) -> (y):
  y = onnx.LeakyRelu(x, alpha=0.25) * f32[1.5, 2.5e-1]
"""

IN_A_LOCALE = f"""
import locale, pathlib, fusec
locale.setlocale(locale.LC_ALL, "")
print(locale.localeconv()["decimal_point"])
for engine in "jit", "cc", "eval":
    assert fusec.load({GRAPH}, engine=engine)([-3, 1]).tolist() == [-1.125, 0.25]
model = fusec.load({GRAPH})
for stage in "graph", "core", "fused", "loops", "c", "llvm":
    print(model.dump(stage))
print(model.dump(format="html"), model.dump(format="dot"), fusec.ops.onnx.Selu.__doc__)
for target in "native", "portable":
    print(model.emit_c("net", target=target), pathlib.Path("net.c").read_text("utf-8"))
"""

WITH_LITTLE_MEMORY = """
import resource, numpy as np, fusec
graph = b"fusec 1\\ngraph g(f32[n] x) -> (y):\\n  P[i in n, j in n] = x[i] * x[j]\\n"
model = fusec.load(graph + b"  y = onnx.ReduceSum(onnx.CumSum(P, 0), keepdims=0)\\n")
small, large = np.ones(2, np.float32), np.ones(1 << 16, np.float32)
assert model(small) == 6
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + (1 << 30),) * 2)
try:
    model(large)
except fusec.ModelError as error:
    print(error)
assert model(small) == 6
"""


def output_of(script, folder, **variables):
    variables |= {"FUSEC_CACHE": "off", "PYTHONIOENCODING": "utf-8"}
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, env=os.environ | variables, capture_output=True
    )
    assert process.returncode == 0, process.stderr.decode()
    return process.stdout.decode()


def test_a_decimal_comma_changes_nothing(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"], check=True)
    plain = output_of(IN_A_LOCALE, tmp_path, LC_ALL="C").splitlines()
    german = output_of(IN_A_LOCALE, tmp_path, LC_ALL="de", LOCPATH=str(tmp_path)).splitlines()
    assert (plain[0], german[0]) == (".", ",")
    assert german[1:] == plain[1:]


def test_a_workspace_that_does_not_fit(tmp_path):
    assert "out of memory for a workspace" in output_of(WITH_LITTLE_MEMORY, tmp_path)
