"""Runs a model as generated C under ASan and UBSan, through its header as a user would."""

import re
import subprocess
from pathlib import Path

import numpy as np

CLANG = ["clang", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
CALL = """
#include <stddef.h>
#include "model.c"

const char *call(void *workspace, void **tensors) {{
    int status = model_run({arguments});
    return status ? model_error(status) : NULL;
}}
"""


def execute(*command):
    process = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert process.returncode == 0, f"{command[0]}: {process.stderr[:2000]}"


def build_runner(folder):
    source, runner = Path(__file__).with_name("guarded_run.c"), folder / "guarded_run"
    execute(*CLANG, source, "-o", runner, "-ldl")
    return runner


def run_guarded(runner, model, feeds, like, open_size):
    """Return the outputs, which have the types and shapes of `like`."""
    folder = runner.parent
    model.emit_c(folder / "model", weights="incbin")
    header = (folder / "model.h").read_text()
    given = [f".n = {open_size}"] * bool(re.search(r" n;.*by the caller", header))
    arguments = ["workspace"]
    arguments += [f"&(model_dims){{{', '.join(given) or 0}}}"] * ("model_dims" in header)
    arguments += [f"tensors[{number}]" for number in range(len(feeds) + len(like))]
    arguments += ["NULL"] * ("fusec_parallel" in header)
    (folder / "call.c").write_text(CALL.format(arguments=", ".join(arguments)))
    warnings = ["-Wall", "-Wextra", "-Werror"]
    execute(*CLANG, *warnings, "-fPIC", "-shared", folder / "call.c", "-o", folder / "call.so")

    tensors = []
    for name, array in feeds.items():
        array.tofile(folder / name)
        tensors += [folder / name, str(array.nbytes)]
    for name, array in like.items():
        most = re.search(rf" {name}: output, .* at most (\d+)", header)
        tensors += [folder / name, str(int(most[1]) * array.itemsize if most else array.nbytes)]
    workspace = re.search(r"WORKSPACE_BYTES (\d+)", header)[1]
    execute(runner, folder / "call.so", workspace, str(len(feeds)), *tensors)
    return {n: np.fromfile(folder / n, a.dtype, a.size).reshape(a.shape) for n, a in like.items()}
