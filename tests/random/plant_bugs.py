"""Plants known bugs in a copy of the compiler, one at a time. The random graphs must catch each."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class Bug(NamedTuple):
    name: str
    right: str  # it must occur once in all the C, whatever the spacing
    wrong: str


BUGS = [
    Bug(
        "every integer cast keeps its value",
        "range.lo >= (has_u64 ? 0 : whole.lo) && range.hi <= whole.hi",
        "true",
    ),
    Bug(
        "a remainder may equal its divisor",
        "prove_order(ctx, rest, 1, divisor)",
        "prove_order(ctx, rest, 0, divisor)",
    ),
    Bug("every fused reduction is a sum", "= nest->reduced->reduction;", "= REDUCE_SUM;"),
    Bug("loops merge that are not contiguous", "major != multiply(ctx, minor, period)", "false"),
    Bug(
        "a kernel writes over a buffer that is still to be read",
        "owner_of(timeline, source)->last == now",
        "true",
    ),
    Bug("a long sum is serial", "> lengths.longest_plain", "> INT32_MAX"),
]


def copy_sources(folder):
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    names = [name for name in names if (ROOT / name).is_file()]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return [folder / name for name in names if name.endswith((".c", ".h"))]


def locate(bug, sources):
    """Return the file, and its text with the bug in it."""
    pattern = re.compile(r"\s+".join(map(re.escape, bug.right.split())))
    found = [path for path in sources for _ in pattern.finditer(path.read_text())]
    if len(found) != 1:
        sys.exit(f"cannot plant '{bug.name}': `{bug.right}` occurs {len(found)} times in the C")
    return found[0], pattern.sub(bug.wrong, found[0].read_text())


def require_success(*command):
    process = subprocess.run(command, capture_output=True, text=True)
    if process.returncode:
        sys.exit(process.stdout + process.stderr)


def first_failure(folder, graphs):
    """Build the copy, and return the seed of the first graph that fails or crashes, or None."""
    build = folder / "build"
    jobs = f"--parallel={os.cpu_count()}"
    require_success("cmake", "--build", build, jobs, "--target", "fusec", "fusec_python")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--verbose",
        "--exitfirst",
        "tests/random/test_random_graphs.py",
    ]
    command += [f"--fusec={build / 'fusec'}", f"--graphs={graphs}"]
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    seeds = re.findall(r"::test_random_graph\[(\d+)\]", process.stdout)
    if process.returncode and not seeds:
        sys.exit(process.stdout + process.stderr)
    return seeds[-1] if process.returncode else None


def count_missed(folder, graphs, bugs):
    sources = copy_sources(folder)
    places = [locate(bug, sources) for bug in bugs]
    options = ["-DFUSEC_PYTHON=ON", f"-DPython_EXECUTABLE={sys.executable}", "-DCMAKE_C_FLAGS=-O1"]
    require_success("cmake", "-S", folder, "-B", folder / "build", *options)
    if seed := first_failure(folder, graphs):
        sys.exit(f"seed {seed} fails with no bug planted")
    missed = 0
    for bug, (path, planted) in zip(bugs, places, strict=True):
        original = path.read_text()
        path.write_text(planted)
        seed = first_failure(folder, graphs)
        path.write_text(original)
        verdict = f"caught by seed {seed}" if seed else "MISSED"
        print(f"{verdict}: {bug.name} ({path.relative_to(folder)})", flush=True)
        missed += not seed
    return missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="?", default="0:600", metavar="FIRST:END")
    parser.add_argument("--bugs", default="*", metavar="GLOB", help="plant only those so named")
    arguments = parser.parse_args()
    chosen = [bug for bug in BUGS if fnmatchcase(bug.name, arguments.bugs)]
    if not chosen:
        parser.error(f"no bug is named '{arguments.bugs}'")
    with tempfile.TemporaryDirectory(prefix="fusec-planted-") as scratch:
        sys.exit(count_missed(Path(scratch), arguments.graphs, chosen) > 0)
