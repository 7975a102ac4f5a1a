"""The ways in which a fusec binary can run a model on this machine."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CPU_FLAGS = {
    "sse2": {"sse2"},
    "avx2": {"avx2", "fma", "f16c"},
    "avxvnni": {"avx2", "fma", "f16c", "avx_vnni"},
    "avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"},
    "avx512vnni": {"avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512_vnni"},
    "neon": {"asimd"},
    "neon-dot": {"asimd", "asimddp"},
    "neon-i8mm": {"asimd", "asimddp", "i8mm"},
    "portable": set(),
}


# Each of the others only adds dot products to one of these, and is "native" where it runs.
TARGETS = ["sse2", "avx2", "avx512", "neon", "portable"]
RARE_TARGETS = {"sse2"}  # without --full, only tests/targets/ has them


@dataclass(frozen=True)
class Engine:
    name: str
    target: str = "native"
    generic_vectors: bool = False
    threads: int = 1

    def __str__(self):
        words = [self.name, self.target]
        words += ["generic"] * self.generic_vectors + ["threads"] * (self.threads > 1)
        return "-".join(words)

    def run(self, fusec, command, *arguments, timeout=600):
        flags = ["--engine", self.name, "--target", self.target, "--threads", str(self.threads)]
        environment = dict(os.environ)
        if self.generic_vectors:
            # GCC takes minutes to optimise vectors that are wider than the CPU's.
            environment["CFLAGS"] = environment.get("CFLAGS", "") + " -DFUSEC_GENERIC_VECTORS -O0"
        return subprocess.run(
            [fusec, command, *flags, *arguments],
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )


def cpu_runs(target):
    features = Path("/proc/cpuinfo").read_text().split() if platform.system() == "Linux" else []
    return CPU_FLAGS[target] <= set(features)


@cache
def native_engines(fusec):
    version = subprocess.check_output([fusec, "--version"], text=True)
    return [Engine(name) for name in re.search(r"^engines: (.+)$", version, re.M)[1].split()]


def engines_on_every_target(fusec):
    """Each engine on each target that it can run, and the compiled ones on two threads.

    Generic vectors cover the widths that this CPU lacks, and always the widest, so that they are
    themselves tested everywhere.
    """
    names = [engine.name for engine in native_engines(fusec)]
    engines = [Engine("eval")]
    for name in names:
        if name != "eval":
            engines += [Engine(name, target) for target in TARGETS if cpu_runs(target)]
            engines.append(Engine(name, threads=2))
    generic = [target for target in TARGETS if target == "avx512" or not cpu_runs(target)]
    return engines + [Engine("cc", target, generic_vectors=True) for target in generic]
