"""The JIT's disk cache: when it is used, and that it never gives a wrong answer."""

import os
import resource
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from commands import one_node, value

X = np.arange(128, dtype=np.float32).reshape(2, 64)


@pytest.fixture(autouse=True)
def needs_the_jit(shell):
    if "engines: jit" not in shell.run("--version").stdout:
        pytest.skip("only the JIT has a cache")


def save(shell, scale, columns=64, **options):
    weights = scale * np.eye(64, columns, dtype=np.float32)
    model = one_node("MatMul", [value("x", ["n", 64])], {"w": weights})
    (shell.folder / "weights").unlink(missing_ok=True)
    onnx.save(model, shell.folder / "model.onnx", location="weights", **options)
    np.save(shell.folder / "x.npy", X)


def check(shell, scale, *flags, out="out"):
    """Run the model, and return the cache's entries with their inodes."""
    shell.run("run", "model.onnx", "-i", "x.npy", "-o", out, *flags, env={"FUSEC_CACHE": "cache"})
    result = np.load(shell.folder / out / "output_0.npy")
    np.testing.assert_array_equal(result[:, :64], scale * X)
    return {path: path.stat().st_ino for path in shell.folder.glob("cache/*.fusec-cache")}


@pytest.mark.parametrize("flags", [[], ["--dim", "n=1..9"], ["--threads", "2"]])
def test_a_second_run_uses_the_entry(shell, flags):
    save(shell, 2)
    entries = check(shell, 2, *flags)
    assert len(entries) == 1
    assert check(shell, 2, *flags) == entries


def test_the_key_covers_weights_and_options(shell):
    for count, scale in enumerate([2, 3], 1):
        save(shell, scale, save_as_external_data=True)
        assert len(check(shell, scale)) == count
    flags = ["--exact", "--threads=2", "--target=portable", "--disable=fuse", "--disable=winograd"]
    for count, flag in enumerate(flags, 3):
        assert len(check(shell, 3, flag)) == count


def test_the_key_leaves_out_what_cannot_affect_the_code(shell):
    save(shell, 2)
    entries = check(shell, 2, "--exact", "--threads=2")
    assert check(shell, 2, "--threads=3", "--threads=2", "--exact") == entries
    others = ["--seed=5", "--cache-size=99", "--engine=jit"]
    assert check(shell, 2, "--exact", "--threads=2", *others) == entries


def test_the_key_covers_bound_inputs_and_schemas(shell):
    (shell.folder / "g.fuse").write_text("fusec 1\ngraph g(f32[1] x) -> (y):\n  y = acme.F(x)\n")
    schema = "version: 1\ndialect: acme\nops:\n- {op: F, doc: F., sig: (T X) -> T, body: %s}\n"
    for x, factor in (1, 2), (1, 3), (5, 3):
        np.save(shell.folder / "x.npy", np.float32([x]))
        (shell.folder / "f.yaml").write_text(schema % f"return X * {factor}")
        flags = ["--schema=f.yaml", "--bind=x=x.npy", "--cache=cache"]
        assert f"= {x * factor}.0" in shell.run("run", "g.fuse", *flags).stdout


def test_a_damaged_entry_is_rebuilt(shell):
    save(shell, 2)
    [entry] = check(shell, 2)
    whole = entry.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (0, 70, 5000, -200)]
    for damaged in b"", whole[:-1], whole[: len(whole) // 2], *flipped:
        entry.write_bytes(damaged)
        check(shell, 2)
        assert entry.read_bytes() == whole


def test_the_oldest_entries_make_room(shell):
    (shell.folder / "cache").mkdir()
    (shell.folder / "cache/notes.txt").write_text("not ours")
    seen = []
    for scale in range(1, 5):
        save(shell, scale, columns=1536)
        entries = check(shell, scale, "--cache-size", "1")
        seen += [entry for entry in entries if entry not in seen]
        assert set(entries) == set(seen[-2:])
    assert (shell.folder / "cache/notes.txt").exists()


def test_off_or_unwritable(shell):
    save(shell, 2)
    assert not check(shell, 2, "--cache", "off")
    assert not check(shell, 2, "--cache", "model.onnx/cache")


def test_a_full_disk(shell):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    save(shell, 2)
    shell.run("run", "model.onnx", "-i", "x.npy", "-o=.", "--cache=cache", preexec_fn=limit_files)
    np.testing.assert_array_equal(np.load(shell.folder / "output_0.npy"), 2 * X)
    assert not any((shell.folder / "cache").iterdir())


def test_the_code_is_the_same_on_any_number_of_cores(shell):
    """The model is long enough for several units, and its last kernel reads many buffers."""
    widths = range(2, 122)
    lines = [f"  c{n} = onnx.Softmax(onnx.Slice(x, [0], [{n}], [1]))" for n in widths]
    lines += [f"  s{n} = onnx.Slice(c{n}, [0], [1], [1])" for n in widths]
    lines.append(f"  y = onnx.Concat({', '.join(f'c{n} * s{n}' for n in widths[::6])}, axis=1)")
    lines.append(f"  z = onnx.Sum({', '.join(f's{n}' for n in widths)})")
    header = "fusec 1\ngraph g(f32[2, 128] x) -> (y, z):\n"
    (shell.folder / "m.fuse").write_text(header + "\n".join(lines) + "\n")
    x = np.random.default_rng(0).random((2, 128), np.float32)
    np.save(shell.folder / "x.npy", x)
    c = [np.exp(x[:, :n]) / np.exp(x[:, :n]).sum(1, keepdims=True) for n in widths]
    expected = np.hstack([part * part[:, :1] for part in c[::6]]), sum(part[:, :1] for part in c)
    cores = os.sched_getaffinity(0)
    entries = []
    for name, allowed in ("one", {min(cores)}), ("all", cores):
        shell.run(
            *("run", "m.fuse", "-i", "x.npy", "-o", name, "--cache", f"{name}/cache"),
            preexec_fn=lambda allowed=allowed: os.sched_setaffinity(0, allowed),
        )
        for number, wanted in enumerate(expected):
            result = np.load(shell.folder / name / f"output_{number}.npy")
            np.testing.assert_allclose(result, wanted, rtol=1e-5)
        entries += [path.read_bytes() for path in shell.folder.glob(f"{name}/cache/*")]
    assert len(entries) == 2 and entries[0] == entries[1]


def test_processes_at_once(shell):
    save(shell, 2)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: check(shell, 2, out=f"out{number}"), range(6)))
    assert len(list((shell.folder / "cache").iterdir())) == 1
