"""The file of results: one machine, and for each section how it was run and a row for each case."""

import fcntl
import functools
import hashlib
import importlib.metadata
import json
import os
import platform
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.sections.section import Options, Row

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "bench/results.json"
PACKAGES = ["onnxruntime", "onnxruntime-genai", "openvino", "MNN", "ai-edge-litert", "lleaves"]
PACKAGES += ["emx-onnx-cgen", "numpy", "numexpr", "tensorflow-cpu", "torch"]
# Sections that count under an emulator, so hold for any machine.
EMULATED = {"devices", "cortex-m4"}
PACKAGES += ["llama-cpp-python"]
FEATURES = ["avx2", "avx_vnni", "avx512f", "avx512_vnni", "asimddp", "i8mm"]

Results = dict[str, Any]


def read_results(path: Path) -> Results:
    return json.loads(path.read_text()) if path.exists() else {}


def output_of(*command: str) -> str:
    return subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, check=False
    ).stdout.strip()


@functools.cache
def this_machine() -> dict[str, Any]:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    cpu = {key.strip(): value.strip() for key, _, value in lines}
    name, flags = (
        cpu.get("model name", platform.machine()),
        cpu.get("flags", cpu.get("Features", "")),
    )
    return {
        "processor": f"{name} (family {cpu['cpu family']})" if "cpu family" in cpu else name,
        "cores": os.cpu_count(),
        "is_virtual": "hypervisor" in flags.split(),
        "features": [feature for feature in FEATURES if feature in flags.split()],
    }


@functools.cache
def tools(fusec: Path, cc: str) -> dict[str, str]:
    return {
        "build": hashlib.sha256(fusec.read_bytes()).hexdigest()[:16],
        "cc": f"{cc} {output_of(cc, '-dumpversion')}",
    }


@functools.cache
def versions() -> dict[str, str]:
    found = {name: list(importlib.metadata.distributions(name=name)) for name in PACKAGES}
    return {name: installed[0].version for name, installed in found.items() if installed}


def rounded(figure: Any) -> Any:
    if isinstance(figure, list | tuple):
        return [rounded(each) for each in figure]
    return float(f"{figure:.4g}") if isinstance(figure, float) else figure


@contextmanager
def editing(path: Path) -> Iterator[Results]:
    """Several runs may share the file, and none leaves it half written."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        results = read_results(path)
        yield results
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(results, indent=1) + "\n")
        draft.replace(path)
    finally:
        os.close(folder)


def record(path: Path, section: str, case: str, row: Row, options: Options) -> None:
    """Merge a row in. Another machine's measurements are dropped, as are this section's other rows
    if they come from another build or other settings."""
    settings = {"target": options.target, "threads": options.threads}
    settings |= tools(options.fusec, options.cc)
    with editing(path) as results:
        if not results or (results["machine"] != this_machine() and section not in EMULATED):
            old = results.get("sections", {})
            kept = {name: old[name] for name in old if name in EMULATED}
            results.update(machine=this_machine(), versions={}, sections=kept)
        sections = results["sections"]
        if sections.get(section, {}).get("settings") != settings:
            commit = output_of("git", "rev-parse", "--short", "HEAD")
            sections[section] = {"settings": settings, "commit": commit, "rows": {}}
        results["versions"] |= versions()
        sections[section]["seconds"] = options.seconds
        sections[section]["rows"][case] = {key: rounded(figure) for key, figure in row.items()}
