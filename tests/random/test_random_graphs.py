"""Random graphs, on a random target, thread count, set of open dimensions and set of passes.

The JIT must agree with the unoptimised evaluator, and that with ONNX Runtime. Generated C must give
the JIT's bits. A failure is shrunk, and kept as a `.fuse` file beside its inputs.
"""

import numpy as np
import pytest
from engines import CPU_FLAGS, cpu_runs
from guarded import build_runner, run_guarded
from onnxruntime.capi.onnxruntime_pybind11_state import Fail
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel
from random_graph import RandomGraph

import fusec
from bench.folders import run_unoptimised

# A share of the largest expected value, or of 1. It goes by the coarsest type in which the graph
# rounds; a value that is exact, as every integer is, must be equal.
TOLERANCES = {np.float16: 1e-2, np.float32: 2e-4, np.float64: 1e-11}
PASSES = ["views", "integers", "decode", "fold", "winograd", "fuse", "layout", "place", "rows"]
GUARDED_EVERY = 20  # of this many seeds, one also runs as generated C


def pytest_generate_tests(metafunc):
    first, end = map(int, metafunc.config.getoption("--graphs").split(":"))
    metafunc.parametrize("seed", range(first, end))


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return build_runner(tmp_path_factory.mktemp("guarded"))


class Trial:
    def __init__(self, seed, runner):
        self.graph = g = RandomGraph(seed)
        self.runner = runner if seed % GUARDED_EVERY == 0 else None
        self.target = g.pick([target for target in CPU_FLAGS if cpu_runs(target)])
        self.threads = g.pick([1, 1, 2, 3])
        sizes = sorted({n for array in g.feeds.values() for n in array.shape if n > 1})
        self.open_sizes = [g.pick(sizes)] if sizes and g.chance(0.35) else []
        self.dims = {
            f"n{n}": (g.pick([0, 1, 1, 2]), n + g.pick([0, 1, 9])) for n in self.open_sizes
        }
        self.disabled = [name for name in PASSES if g.chance(0.4)] if g.chance(0.1) else []
        self.outputs = [value for value in g.values[:-1] if g.chance(0.15)] + g.values[-1:]
        self.given = dict(g.feeds)
        rounded = [TOLERANCES[value.type] for value in g.values if not value.exact]
        self.tolerance = max(rounded, default=0)
        self.has_peer = False

    def load(self, outputs, given):
        """Return the optimised model and its inputs."""
        proto, feeds = self.graph.model(outputs, given, self.graph.twins, self.open_sizes)
        named = {
            size.dim_param for each in proto.graph.input for size in each.type.tensor_type.shape.dim
        }
        dims = {name: bounds for name, bounds in self.dims.items() if name in named}
        options = {"target": self.target, "threads": self.threads, "dims": dims}
        return fusec.load(proto, engine="jit", cache=False, disable=self.disabled, **options), feeds

    def evaluate(self, outputs, given):
        proto, feeds = self.graph.model(outputs, given, self.graph.twins)
        return fusec.load(proto, engine="eval", cache=False, disable=PASSES).run(feeds)

    def ask_peer(self, outputs, given):
        proto, feeds = self.graph.model(outputs, given, self.graph.peer_twins)
        try:
            return run_unoptimised(proto.SerializeToString(), feeds)
        except (NoKernel, Fail):
            return None

    def require_close(self, who, results, expected, outputs):
        for value in outputs:
            got, wanted = results[value.name], expected[value.name]
            assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), f"{who}: {value}"
            if value.exact:
                is_close = np.array_equal(got, wanted)
            else:
                error = np.abs(got.astype(float) - wanted).max(initial=0)
                is_close = error <= self.tolerance * np.abs(wanted.astype(float)).max(initial=1)
            assert is_close, f"{who}: {value} is {got!r}, not {wanted!r}"

    def problem_with(self, outputs, given):
        try:
            reference = self.evaluate(outputs, given)
            if peer := self.ask_peer(outputs, given):
                self.has_peer = True
                self.require_close("the evaluator, by ONNX Runtime", reference, peer, outputs)
            model, feeds = self.load(outputs, given)
            results = model.run(feeds)
            self.require_close("the JIT, by the evaluator", results, reference, outputs)
            if self.runner:
                for name, array in run_guarded(self.runner, model, feeds, results).items():
                    assert array.tobytes() == results[name].tobytes(), f"the C's {name} differs"
        except (AssertionError, fusec.Error) as problem:
            return str(problem)
        return None

    def shrink(self):
        """Keep the first value that is wrong by itself, then make inputs of the latest values."""
        values = self.graph.values
        alone = ([value] for value in values if self.problem_with([value], self.given))
        self.outputs = next(alone, self.outputs)
        for value in reversed([value for value in values if value not in self.outputs]):
            if not self.problem_with([value], self.graph.feeds):
                given = self.given | self.evaluate([value], self.graph.feeds)
                self.given = given if self.problem_with(self.outputs, given) else self.given

    def keep(self, folder):
        """Write the graph and its inputs, and return the command that runs it."""
        model, feeds = self.load(self.outputs, self.given)
        proto, _ = self.graph.model(self.outputs, self.given, self.graph.twins, self.open_sizes)
        (folder / "failure.onnx").write_bytes(proto.SerializeToString())
        words = ["fusec run failure.fuse", f"--target {self.target} --threads {self.threads}"]
        words += [f"--dim {name}={low}..{high}" for name, (low, high) in self.dims.items()]
        words += [f"--disable {name}" for name in self.disabled]
        for name, array in feeds.items():
            np.save(folder / name, array)
            words.append(f"-i {name}={name}.npy")
        try:
            model.dump("graph", "text", folder / "failure.fuse")
        except fusec.Error:  # a graph that is refused has no dump
            words[0] = "fusec run failure.onnx"
        return f"cd {folder} && {' '.join(words)}"


def test_random_graph(seed, runner, tmp_path_factory, record_property):
    trial = Trial(seed, runner)
    problem = trial.problem_with(trial.outputs, trial.given)
    record_property("tally", ("random graphs that ONNX Runtime can run", trial.has_peer, 1))
    if problem:
        trial.shrink()
        command = trial.keep(tmp_path_factory.mktemp(f"seed_{seed}_"))
        pytest.fail(f"{trial.problem_with(trial.outputs, trial.given)}\n{command}", pytrace=False)
