"""Random graphs, on a random target, thread count, set of open dimensions and set of passes.

The JIT must agree with the unoptimised evaluator, and that with ONNX Runtime. Generated C must give
the JIT's bits. A model with an open dimension is then run at other sizes, and at the first again.
A failure is shrunk, and kept as a `.fuse` file beside its inputs.
"""

import contextlib

import numpy as np
import peer_faults
import pytest
from engines import CPU_FLAGS, cpu_runs
from guarded import build_runner, run_guarded
from onnxruntime.capi.onnxruntime_pybind11_state import Fail
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel
from random_graph import RandomGraph
from tolerances import agree, tolerance_of, with_nan_for_huge

import fusec
from bench.folders import run_unoptimised

PASSES = [
    "views",
    "integers",
    "blocks",
    "decode",
    "fold",
    "winograd",
    "shorten",
    "state",
    "fuse",
    "requantise",
    "layout",
    "bands",
    "place",
    "rows",
]
GUARDED_EVERY = 20  # of this many seeds, one also runs as generated C


def pytest_generate_tests(metafunc):
    first, end = map(int, metafunc.config.getoption("--graphs").split(":"))
    metafunc.parametrize("seed", range(first, end))


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return build_runner(tmp_path_factory.mktemp("guarded"))


def require_close(who, results, expected, tolerances):
    for value, tolerance in tolerances.items():
        got, wanted = results[value.name], expected[value.name]
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), f"{who}: {value}"
        is_wrong = ~agree(got, wanted, tolerance)
        assert not is_wrong.any(), (
            f"{who}: {value} has {got[is_wrong][:4]}, not {wanted[is_wrong][:4]},"
            f" at {np.argwhere(is_wrong)[:4].tolist()}"
        )


def stretched(array, old, new):
    """Cut short or repeat each axis of the size `old`."""
    for axis in np.flatnonzero(np.equal(array.shape, old)):
        array = array.take(range(new), axis, mode="wrap")
    return array


class Trial:
    def __init__(self, seed, runner):
        self.graph = g = RandomGraph(seed)
        self.runner = runner if seed % GUARDED_EVERY == 0 else None
        self.target = g.pick([target for target in CPU_FLAGS if cpu_runs(target)])
        self.threads = g.pick([1, 1, 2, 3])
        self.bounds, self.later_sizes = None, []
        if n := g.open_size:
            low, high = g.pick([0, 1, 1, 2]), n + g.pick([0, 1, 9, 40])
            # Without bounds, the library compiles again as the sizes come.
            self.bounds = (low, high) if self.runner or g.chance(0.6) else None
            self.later_sizes = [g.between(2, high), g.pick([2, high]), n]
        self.disabled = [name for name in PASSES if g.chance(0.4)] if g.chance(0.1) else []
        self.outputs = [value for value in g.values[:-1] if g.chance(0.15)] + g.values[-1:]
        self.given = dict(g.feeds)
        self.has_peer = self.has_other_size = False

    def load(self, outputs, given):
        """Return the optimised model and its inputs."""
        proto, feeds = self.graph.model(outputs, given, self.graph.twins, is_open=True)
        options = {"target": self.target, "threads": self.threads, "dims": self.dims_for(feeds)}
        return fusec.load(proto, engine="jit", cache=False, disable=self.disabled, **options), feeds

    def is_open(self, feeds):
        return any(self.graph.open_size in array.shape for array in feeds.values())

    def dims_for(self, feeds):
        return {"n": self.bounds} if self.bounds and self.is_open(feeds) else {}

    def evaluate(self, outputs, given, constants=None):
        proto, feeds = self.graph.model(outputs, given, self.graph.twins, constants=constants)
        return fusec.load(proto, engine="eval", cache=False, disable=PASSES).run(feeds)

    def expect(self, outputs, given):
        """Return the evaluator's results, and the tolerance of each."""
        g = self.graph
        if g.outliers != g.extreme:
            reference = marked = self.evaluate(outputs, given)
        else:
            reference = self.evaluate(g.ancestors(outputs), given)
            marked = self.evaluate(
                outputs, with_nan_for_huge(given), with_nan_for_huge(g.constants)
            )
        return reference, {
            value: tolerance_of(value, g.ancestors([value]), reference, marked[value.name])
            for value in outputs
        }

    def ask_peer(self, outputs, given):
        proto, feeds = self.graph.model(outputs, given, self.graph.peer_twins)
        try:
            return run_unoptimised(proto.SerializeToString(), feeds)
        except (NoKernel, Fail):
            return None

    def require_peer_agrees(self, reference, tolerances, given):
        trusted = {v: t for v, t in tolerances.items() if peer_faults.is_trusted(self.graph, v)}
        if trusted and (peer := self.ask_peer(list(trusted), given)):
            self.has_peer = True
            require_close("the evaluator, by ONNX Runtime", reference, peer, trusted)

    def require_later_sizes_agree(self, model, outputs, feeds):
        """The reference is loaded afresh for each size, so it cannot depend on those before."""
        for size in self.later_sizes if self.is_open(feeds) else []:
            given = {name: stretched(a, self.graph.open_size, size) for name, a in feeds.items()}
            try:
                reference, tolerances = self.expect(outputs, given)
            except fusec.Error:  # a constant ties the size down, but the model must stay usable
                with contextlib.suppress(fusec.Error):
                    model.run(given)
                continue
            self.has_other_size |= size != self.graph.open_size
            require_close(f"the JIT, later at n={size}", model.run(given), reference, tolerances)

    def problem_with(self, outputs, given):
        try:
            reference, tolerances = self.expect(outputs, given)
            self.require_peer_agrees(reference, tolerances, given)
            model, feeds = self.load(outputs, given)
            results = model.run(feeds)
            require_close("the JIT, by the evaluator", results, reference, tolerances)
            if self.runner:
                from_c = run_guarded(self.runner, model, feeds, results, self.graph.open_size)
                for name, array in from_c.items():
                    assert array.tobytes() == results[name].tobytes(), f"the C's {name} differs"
            self.require_later_sizes_agree(model, outputs, feeds)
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
        proto, _ = self.graph.model(self.outputs, self.given, self.graph.twins, is_open=True)
        (folder / "failure.onnx").write_bytes(proto.SerializeToString())
        words = ["fusec run failure.fuse", f"--target {self.target} --threads {self.threads}"]
        words += [
            f"--dim {name}={low}..{high}" for name, (low, high) in self.dims_for(feeds).items()
        ]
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
    record_property("tally", ("random graphs that ran at other sizes", trial.has_other_size, 1))
    if problem:
        trial.shrink()
        command = trial.keep(tmp_path_factory.mktemp(f"seed_{seed}_"))
        pytest.fail(f"{trial.problem_with(trial.outputs, trial.given)}\n{command}", pytrace=False)
