"""What version 0.1 promised. No file in this folder may change: a new promise is a new file."""

import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

FROZEN = Path(__file__).parent
ROOT = FROZEN.parents[1]
X = np.float32([[2, 1, -1, 0], [-4, 0, 5, -3]])
STRICT = ["-std=c11", "-O1", "-Wall", "-Wextra", "-Werror"]
SCALE = ["scale.fuse", "--schema", "ops.yaml"]

SHARED_FLAGS = "--engine --target --threads --schema --exact --disable"
MODEL_FLAGS = f"{SHARED_FLAGS} --dim --shape --bind --outputs --from --init"
RUNNING_FLAGS = f"{MODEL_FLAGS} --cache --cache-size"
FLAGS = {
    "compile": f"{MODEL_FLAGS} -o --output --weights --main --max-workspace",
    "run": f"{RUNNING_FLAGS} -i --input -o --output --format",
    "verify": f"{RUNNING_FLAGS} --rtol --atol --no-bind --locate",
    "bench": f"{RUNNING_FLAGS} -i --input --seconds --profile --json",
    "dump": f"{MODEL_FLAGS} -o --output --stage --after --format --profile",
    "ops": f"{SHARED_FLAGS} --check --constant --rtol --atol",
}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FROZEN, tmp_path / "frozen"))
    monkeypatch.setenv("FUSEC_CACHE", "off")
    np.save("x.npy", X)
    np.save("row.npy", np.int32([1]))


def run(*command, status=0):
    process = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert process.returncode == status, process.stdout + process.stderr
    return process


def replace_in(name, old, new):
    content = Path(name).read_bytes()
    assert old in content
    Path(name).write_bytes(content.replace(old, new, 1))


def graph_command(fusec):
    np.save("ids.npy", np.int64([-1, 0, 1]))
    np.save("flag.npy", np.array(True))
    np.save("term.npy", np.float32([1, 2, 3]))
    inputs = ["x.npy", "row.ids=ids.npy", "flag=flag.npy", "terms=term.npy", "terms=term.npy"]
    return [fusec, "run", "graph.fuse", "--schema=ops.yaml", "-o", "out", "-i", *inputs]


def test_the_graph(fusec):
    run(*graph_command(fusec))
    expected = [
        np.float32(2 * X @ np.arange(12).reshape(4, 3) + [0.5, -10, 16]),
        X[[-1, 0, 1], 1:] * X[0, 0],
        np.float32([2, 4, 6]),
        np.int32(X) + 11,
        np.float64([[1, 4], [1, -8], [1, 16]]),
        np.maximum(-X, 0) + (X * X).sum(1, keepdims=True),
    ]
    for number, array in enumerate(expected):
        np.testing.assert_array_equal(np.load(f"out/output_{number}.npy"), array, strict=True)


@pytest.mark.parametrize("flags", [[], ["--constant"]])
def test_the_schema_file(fusec, flags):
    report = run(fusec, "ops", "--schema", "ops.yaml", "--check", *flags).stdout
    assert report.endswith("14 passed, 0 failed\n")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("graph.fuse", b"fusec 1\n", b"fusec 99\n$ {new tokens}\n"),
        ("graph.fuse.data", b"1\n\0", b"99\n"),
        ("ops.yaml", b"version: 1\n", b"new_key: 1\nversion: 99\n"),
    ],
)
def test_a_newer_format_is_refused_by_name(fusec, name, old, new):
    replace_in(name, old, new)
    message = run(*graph_command(fusec), status=1).stderr
    assert name in message
    assert "version 99" in message


def test_generated_code_and_the_weights_file(fusec):
    run(fusec, "compile", *SCALE, "-o", "plain", "--dim", "n=2", "--outputs", "y")
    flags = ["--dim", "n=1..2", "--weights", "file", "--threads", "2", "--target", "portable"]
    run(fusec, "compile", *SCALE, "-o", "full", *flags)
    sources = ["generated_client.c", "plain.c", "full.c", "fusec_pool.c"]
    run("cc", *STRICT, *sources, "-o", "client", "-lm", "-pthread")
    assert run("./client", "scale.weights").stdout.splitlines() == [
        "plain 1 -2 -3 0 -2 0 15 -30",
        "y 1 -2 -3 0 -2 0 15 -30",
        "first -4 0 5 -3",
        "positives 2 1 5",
        "y 1 -2 -3 0",
        "first 2 1 -1 0",
        "positives 2 1",
    ]

    content = Path("scale.weights").read_bytes()
    assert struct.unpack_from("<8sQQ", content) == (b"FUSECWTS", 1, len(content) - 64)
    replace_in("scale.weights", b"WTS\x01", b"WTS\x63")
    assert "newer format" in run("./client", "scale.weights", status=1).stderr
    replace_in("scale.fuse", b"0.5", b"0.25")
    run(fusec, "compile", *SCALE, "-o", "other", *flags)
    assert "the weights are not those" in run("./client", "other.weights", status=1).stderr


def test_the_generated_program(fusec):
    run(fusec, "compile", *SCALE, "-o", "net", "--dim=n=1..9", "--main", "--weights=file")
    run("cc", "net.c", "-o", "net", "-lm")
    run(
        "./net", "x.npy", "row.npy", "y.npy", "first", "kept.npy", "n=2", "--weights", "net.weights"
    )
    assert np.fromfile("first", np.float32).tolist() == X[1].tolist()
    assert np.load("kept.npy").tolist() == [2, 1, 5]


@pytest.mark.parametrize(
    "headers",
    [["-Iinclude"], [f"-I{ROOT}/driver", f"-I{ROOT}/runtime"]],
    ids=["binary", "source"],
)
def test_the_library_client(fusec, headers):
    library = [f"-L{fusec.parent}", f"-Wl,-rpath,{fusec.parent}", "-l:libfusec.so.0"]
    run("cc", *STRICT, *headers, "library_client.c", *library, "-o", "client")
    run("./client")


def test_the_python_client(fusec, monkeypatch):
    if not (fusec.parent / "python").exists():
        pytest.skip("this build has no Python package")
    monkeypatch.setenv("PYTHONPATH", os.fspath(fusec.parent / "python"))
    run(sys.executable, "python_client.py")


@pytest.mark.parametrize("command", FLAGS)
def test_the_flags(fusec, command):
    words = run(fusec, command, "--help").stdout.replace(",", " ").split()
    assert set(FLAGS[command].split()) <= set(words)


@pytest.mark.parametrize(
    "line",
    [
        "compile -o net --dim n=2 --weights source --target avx2 --exact --disable winograd",
        "compile --output net --shape x=f32:2x4 --weights incbin --target avx512",
        "compile -o net --dim n=2 --bind row=row.npy --max-workspace 9999 --target neon",
        "run --input x.npy row.npy --engine cc --format pb --output out --target native",
        "run -i x.npy -i row.npy --engine eval --format npy --cache off --cache-size 1",
        "verify --dim n=2 --rtol 1e-4 --atol 0 --no-bind --locate --cache cache",
        "dump --dim n=2 --format html -o page.html --target avx512vnni",
        "dump --dim n=2 --format dot",
        *(f"dump --dim n=2 --stage {stage}" for stage in ["graph", "core", "fused", "loops", "c"]),
    ],
)
def test_a_command_line(fusec, line):
    run(fusec, *line.split()[:1], *SCALE, *line.split()[1:])


def test_exit_statuses_and_verdicts(fusec):
    assert run(fusec, "--version").stdout.startswith("fusec ")
    assert "acme.Pick" in run(fusec, "ops", "acme", "--schema=ops.yaml").stdout.splitlines()
    run(fusec, "run", *SCALE, "--no-such-flag", status=2)
    lines = run(fusec, "verify", *SCALE, "gone", "--dim=n=2", status=1).stdout.splitlines()
    verdicts = [line.split(":")[0] for line in lines]
    assert verdicts == ["PASS scale.fuse", "FAIL gone", "1 passed, 1 failed"]


def test_the_json_of_bench(fusec):
    flags = ["-i", "x.npy", "row.npy", "--seconds", "0", "--json", "--profile"]
    report = json.loads(run(fusec, "bench", *SCALE, *flags).stdout)
    assert report["version"] == 1
    for key in "runs", "kernels", "weight_bytes", "workspace_bytes", "live_bytes":
        assert type(report[key]) is int
    for key in "compile_ms", "median_ms", "min_ms", "peak_gflops", "peak_gbytes":
        assert report[key] > 0
    assert len(report["profile"]) == report["kernels"] > 0
    for row in report["profile"]:
        assert all(row[key] >= 0 for key in ["ms", "share", "gflops", "gbytes"])
        assert all(type(row[key]) is str for key in ["kernel", "label"])
