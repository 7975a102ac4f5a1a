"""Random graphs against ONNX Runtime, on a random target, thread count and set of open dimensions.

`--graphs 1000:6000` runs other seeds. A failure is shrunk to the first value that is wrong by
itself, and kept as a `.fuse` file beside its inputs.
"""

import subprocess

import numpy as np
import onnx
from engines import CPU_FLAGS, Engine, cpu_runs, native_engines
from random_graphs import RandomGraph

from bench.folders import run_unoptimised

# Of the largest expected value, or of 1. Anything else must be equal.
TOLERANCES = {np.dtype(np.float32): 2e-4, np.dtype(np.float64): 2e-4}
COMPILED_SHARE = 0.1  # of the graphs that also go through the C compiler


def pytest_generate_tests(metafunc):
    first, last = map(int, metafunc.config.getoption("--graphs").split(":"))
    metafunc.parametrize("seed", range(first, last))


class Trial:
    def __init__(self, fusec, folder, seed):
        self.fusec, self.folder, self.graph = fusec, folder, RandomGraph(seed)
        g, names = self.graph, [engine.name for engine in native_engines(fusec)]
        target = g.pick([target for target in CPU_FLAGS if cpu_runs(target)])
        names = [g.pick([name for name in ("jit", "jit", "jit", "eval") if name in names])]
        names += ["cc"] * g.chance(COMPILED_SHARE)
        self.engines = [Engine(name, target, threads=g.pick([1, 1, 2, 3])) for name in names]
        sizes = sorted({n for array in g.feeds.values() for n in array.shape if n > 1})
        self.open_sizes = [g.pick(sizes)] if sizes and g.chance(0.35) else []
        self.flags = ["--cache", "off"]
        for n in self.open_sizes:
            self.flags += ["--dim", f"n{n}={g.pick([0, 1, 1, 2])}..{n + g.pick([0, 1, 9])}"]
        for name, array in g.feeds.items():
            np.save(folder / f"{name}.npy", array)
            self.flags += ["-i", f"{name}={folder / name}.npy"]

    def problem_with(self, outputs):
        path = self.folder / "model.onnx"
        onnx.save(self.graph.model(outputs, self.open_sizes), path)
        expected = run_unoptimised(self.graph.model(outputs).SerializeToString(), self.graph.feeds)
        results = []
        for engine in self.engines:
            process = engine.run(self.fusec, "run", path, *self.flags, "-o", self.folder)
            if process.returncode:
                return f"{engine}: exit status {process.returncode}: {process.stderr}"
            results.append([np.load(self.folder / f"output_{n}.npy") for n in range(len(outputs))])
            for got, (name, wanted) in zip(results[-1], expected.items(), strict=True):
                if not agree(got, wanted):
                    return f"{engine}: {name} is {got!r}, not {wanted!r}"
        if not all(
            a.tobytes() == b.tobytes() for a, b in zip(results[0], results[-1], strict=True)
        ):
            return f"{' and '.join(map(str, self.engines))} give other bits"
        return None


def agree(got, wanted):
    if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
        return False
    if got.dtype not in TOLERANCES:
        return np.array_equal(got, wanted)
    return np.allclose(got, wanted, 0, TOLERANCES[got.dtype] * np.abs(wanted).max(initial=1))


def test_random_graph(fusec, tmp_path, seed):
    trial = Trial(fusec, tmp_path, seed)
    *earlier, last = trial.graph.values
    outputs = [value for value in earlier if trial.graph.chance(0.15)] + [last]
    if not trial.problem_with(outputs):
        return
    for smaller in [*([value] for value in trial.graph.values), outputs]:
        if problem := trial.problem_with(smaller):
            break
    kept = tmp_path / "failure.fuse"
    subprocess.run([fusec, "dump", "--stage", "graph", tmp_path / "model.onnx", "-o", kept])
    raise AssertionError(f"{problem}\nfusec run {kept} {' '.join(trial.flags)}")
