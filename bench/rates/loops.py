"""Builds loops.c for this processor, and times its loops."""

import functools
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
# The loops stay as they are written, but every multiply-add is fused, as in fusec's own code.
COMPILER = (
    "gcc -O2 -march=native -fno-tree-vectorize -ffp-contract=fast --param avoid-fma-max-bits=0"
    " -pthread"
)

Rates = dict[str, float]


def cache_bytes(level: int) -> int:
    for cache in Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"):
        facts = {name: (cache / name).read_text().strip() for name in ("level", "type", "size")}
        if facts["level"] == str(level) and facts["type"] != "Instruction":
            return 1024 * int(facts["size"].removesuffix("K"))
    raise SystemExit(f"the system does not give the size of the level {level} cache")


def widest_vector_bytes() -> int:
    command = [*COMPILER.split(), "-dM", "-E", "-x", "c", "/dev/null"]
    macros = subprocess.check_output(command, text=True).split()
    return 64 if "__AVX512F__" in macros else 32 if "__AVX2__" in macros else 16


def time_loops(vector_bytes: int, l2_bytes: int) -> Rates:
    """The nanoseconds of one step of each loop in loops.c."""
    sources = [Path(__file__).with_name("loops.c"), ROOT / "runtime/fusec_pool.c"]
    flags = [f"-I{ROOT}", f"-DVECTOR_BYTES={vector_bytes}"]
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/loops"
        subprocess.run([*COMPILER.split(), *flags, *sources, "-o", program], check=True)
        lines = subprocess.check_output([program, str(l2_bytes)], text=True).splitlines()
    return {name: float(time) for name, time in map(str.split, lines)}


@functools.cache
def memory_bandwidth() -> float:
    """The most bytes in a second that one core reads from memory, in any number of streams."""
    vector_bytes = widest_vector_bytes()
    nanoseconds = time_loops(vector_bytes, cache_bytes(2))
    least = min(time for name, time in nanoseconds.items() if name.startswith("memory"))
    return 1e9 * vector_bytes / least
