"""Each graph in schedules/ gets, on each target, the kernels and tiles of the text beside it.

The texts pin what the compiler chooses, so that a change of speed shows in review. They do not say
that a choice is good: time a change, and then accept it with --rewrite-pins.
"""

import difflib
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from loop_summary import summarise

GRAPHS = sorted(Path(__file__).with_name("schedules").glob("*.fuse"))
WEIGHTED_GRAPHS = [graph for graph in GRAPHS if "stored(" in graph.read_text()]
WEIGHT_BYTES = 5 << 20
SMALL_TARGETS = {"cortex-m4", "cortex-m55"}  # only for the graphs that name them
LEADERS = {"x86-64": "avx512vnni", "aarch64": "neon-dot"}  # of the families


@pytest.fixture(scope="module")
def targets(fusec):
    command = [fusec, "dump", GRAPHS[0], "--target", "none"]
    refusal = subprocess.run(command, capture_output=True, text=True).stderr
    names = re.search(r"is not one of (\S+)", refusal)[1].split("|")
    return sorted(set(names) - {"native", *LEADERS} - SMALL_TARGETS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the constants of all the graphs. As f32 or f16, these bytes are ordinary numbers."""
    folder = tmp_path_factory.mktemp("schedules")
    weights = np.random.default_rng(0).integers(0x30, 0x40, WEIGHT_BYTES, np.uint8)
    header = b"fusec constants 1\n".ljust(64, b"\0")
    (folder / "weights.data").write_bytes(header + weights.tobytes())
    return folder


def flags_of(graph):
    return " ".join(re.findall(r"^# flags: (.+)", graph.read_text(), re.M)).split()


def describe_schedules(fusec, graph, targets):
    flags = flags_of(graph)
    targets = " ".join(re.findall(r"^# targets: (.+)", graph.read_text(), re.M)).split() or targets
    targets_by_summary = defaultdict(list)
    for target in targets:
        command = [fusec, "dump", graph, "--stage", "loops", "--target", target, *flags]
        summary = summarise(subprocess.check_output(command, text=True))
        targets_by_summary["".join(f"  {line}\n" for line in summary)].append(target)
    return "\n".join(f"{', '.join(names)}\n{text}" for text, names in targets_by_summary.items())


def weight_bytes(fusec, graph, target):
    command = [fusec, "compile", graph, "--target", target, "--weights", "file", *flags_of(graph)]
    summary = subprocess.check_output([*command, "-o", graph.with_name("model")], text=True)
    return int(re.search(r"^weights +(\d+)", summary, re.M)[1])


@pytest.mark.parametrize("graph", WEIGHTED_GRAPHS, ids=lambda graph: graph.stem)
@pytest.mark.parametrize("family", ["x86-64", pytest.param("aarch64", marks=pytest.mark.full)])
def test_a_family_has_one_copy_of_the_weights(fusec, folder, graph, family):
    copy = Path(shutil.copy(graph, folder))
    assert weight_bytes(fusec, copy, family) <= weight_bytes(fusec, copy, LEADERS[family])


@pytest.mark.parametrize(("name", "masked"), [("softmax_open_rows", 1), ("one_hot", 0)])
def test_a_store_is_masked_only_where_it_must_be(fusec, name, masked):
    graph = GRAPHS[0].with_stem(name)
    command = [fusec, "dump", graph, "--stage", "loops", "--target", "avx2", *flags_of(graph)]
    dump = subprocess.check_output(command, text=True)
    assert len(re.findall(r"^ +p\d+\[[^=]*; first [^=]*\] = ", dump, re.M)) == masked


@pytest.mark.parametrize("graph", GRAPHS, ids=lambda graph: graph.stem)
def test_schedule(fusec, targets, folder, graph, pytestconfig):
    found = describe_schedules(fusec, Path(shutil.copy(graph, folder)), targets)
    pin = graph.with_suffix(".txt")
    if pytestconfig.getoption("--rewrite-pins"):
        pin.write_text(found)
    pinned = pin.read_text() if pin.exists() else ""
    if found != pinned:
        lines = difflib.unified_diff(
            pinned.splitlines(), found.splitlines(), pin.name, "now", n=8, lineterm=""
        )
        pytest.fail("\n".join([*lines, "If this is meant, run with --rewrite-pins."]), False)


def test_the_summary_tells_accesses_apart():
    dump = """program "g": target avx2, threads 1, 64 bytes of weights, 0 of workspace

kernel sum_0(p0: f32[], p1: u8[], p2: i64[], p3: out f32[]):
    for i0 in 4:
        prefetch p0[i0]
        for i1 in 8:
            prefetch p1[i1 + 64]
            let v0: i64x8 = p2[i1; 8 lanes]
            v1 = fma(f32x8(p0[i1]), p0[v0], fma(p0[p2[i0]; 8 lanes by 2], v2, v1))
            p3[i1; 8 lanes] = f32x8(p1[i1; 8 lanes; first 3])
        for i2 in 1:
            p3[i2] = p0[p2[i2]] + f32(p1[i2])

entry:
    sum_0(input0, const0, input1, output0)  # "y": 8 lanes
"""
    assert summarise(dump) == [
        "64 bytes of weights, 0 of workspace",
        "sum: 8 lanes",
        "  loop: 2 fma, 2 vector load, 2 scalar load, 1 strided load, 1 gather, 1 store, "
        "1 prefetch of u8",
        "  outside those: 1 prefetch of f32",
    ]
