"""Each fuzzer's harness must take its seeds all the way, or fuzzing would test only refusals."""

import re
import subprocess
from pathlib import Path

import pytest
from fuzz_seeds import write_seeds

FUZZERS = sorted(path.stem for path in Path(__file__).parent.glob("*.c"))


@pytest.mark.parametrize("name", FUZZERS)
def test_fuzzers_accept_their_seeds(fusec, tmp_path, name):
    write_seeds(name, fusec.parent, tmp_path)
    seeds = sorted(tmp_path.iterdir())
    (tmp_path / "damaged").write_bytes(seeds[0].read_bytes()[:9])
    command = [fusec.parent / f"fuzz_{name}", *seeds, tmp_path / "damaged"]
    process = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300)
    assert process.returncode == 0, process.stderr
    assert re.findall(r"^refused (\S+):", process.stdout, re.M) == ["damaged"], process.stdout
