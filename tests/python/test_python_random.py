"""Random ops draw afresh, unless the model or the caller gives a seed."""

import multiprocessing
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import fusec

GRAPH = b"""fusec 1
graph g() -> (free, seeded):
  free = onnx.RandomUniform(shape=[4], dtype=11)
  seeded = onnx.RandomUniform(shape=[4], dtype=11, seed=0.0)
"""


def draws(model, count=3):
    """The results of the free node, and those of the seeded one."""
    return list(zip(*([y.tobytes() for y in model()] for _ in range(count)), strict=True))


@pytest.mark.parametrize("engine", ["jit", "cc", "eval"])
def test_only_a_node_with_a_seed_repeats(engine):
    (free, seeded), (other_free, other_seeded) = (
        draws(fusec.load(GRAPH, engine=engine)) for _ in range(2)
    )
    assert len({*free, *other_free, *seeded}) == 9
    assert seeded == other_seeded


def test_the_first_number_of_seed_0_is_that_of_splitmix64():
    assert fusec.load(GRAPH)()[1][0] == (0xE220A8397B1DCDAF >> 11) / 2**53


@pytest.mark.parametrize("seed", [None, 7])
def test_threads_do_not_repeat_each_other(seed):
    model = fusec.load(GRAPH, seed=seed)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(draws, [model] * 8, [200] * 8))
    assert len({y for free, seeded in results for y in free + seeded}) == 2 * 8 * 200


def test_forked_children_do_not_repeat_each_other():
    model = fusec.load(GRAPH)
    model()
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    for _ in range(3):
        child = context.Process(target=lambda: results.put(draws(model)[0]))
        child.start()
        child.join()
        assert child.exitcode == 0
    assert len({*draws(model)[0], *results.get(), *results.get(), *results.get()}) == 12


def test_a_seed_repeats_a_run():
    first, again, *others = (draws(fusec.load(GRAPH, seed=n)) for n in (1, 1, 0, 2, 2**64 - 1))
    assert first == again
    assert len({y for free, seeded in [first, *others] for y in free + seeded}) == 24


@pytest.mark.parametrize("seed", [-1, 2**64, 0.5, "x"])
def test_a_wrong_seed(seed):
    with pytest.raises(fusec.ArgumentError, match="whole number"):
        fusec.load(GRAPH, seed=seed)


def test_the_command_line(request, tmp_path):
    (tmp_path / "g.fuse").write_bytes(GRAPH)

    def command(*words):
        subprocess.run([request.getfixturevalue("fusec"), *words], cwd=tmp_path, check=True)

    def output(*flags):
        command("run", "g.fuse", "-o", ".", *flags)
        return (tmp_path / "output_0.npy").read_bytes()

    assert output() != output()
    assert output("--seed", "5") == output("--seed", "5")
    assert output("--seed", "5").endswith(draws(fusec.load(GRAPH, seed=5))[0][0])
    command("verify", "g.fuse")


def test_generated_code_takes_the_number_of_the_run(tmp_path):
    model = fusec.load(GRAPH, seed=0)
    model.emit_c(tmp_path / "net", main=True)
    subprocess.run(["cc", "net.c", "-lm"], cwd=tmp_path, check=True)
    for run in range(2):
        (tmp_path / "seed").write_bytes(run.to_bytes(8, "little"))
        subprocess.run(["./a.out", "seed", "free", "seeded"], cwd=tmp_path, check=True)
        for name, y in zip(["free", "seeded"], model(), strict=True):
            assert (tmp_path / name).read_bytes() == y.tobytes()
