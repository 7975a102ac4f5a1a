"""Runs the manual's commands that build, install and measure fusec, in a copy of the checkout."""

import os
import re
import shutil
import site
import sys
from pathlib import Path

import pytest
from commands import succeed
from manual_pages import OF_THE_CHECKOUT, commands_of

from bench.figures.pages import PAGES
from bench.figures.results import ROOT

LINES = {each.line for page in PAGES for each in commands_of(page)}
LINES = sorted(filter(OF_THE_CHECKOUT.match, LINES))
NOT_RUN = {
    "./dev test": "it would run this test; CI runs it",
    "./dev test --full": "it would run this test",
    "./dev coverage": "it would run all the tests again",
    "./dev planted": "it builds the compiler anew for each bug",
}
QUICK_FUZZING = "./dev fuzz 1 tensor"
# A section runs only its quickest case.
QUICK_CASES = {
    "models": "mlp_tiny",
    "zoo": "oww_embedding",
    "sizes": "oww_embedding",
    "sweep": "global_avgpool",
    "gain": "mlp_tiny",
    "x86-64": "mlp_tiny",
    "language": "smollm2_int4",
    "python": "mlp_tiny",
    "tflite": "examples/digits/digits_int8.tflite",
    "formats": "pt2_squeezenet",
    "ops": "Gather-rows",
    "scaling": "'fan into Sum'",
    "narrow-vectors": "kws",
    "cortex-m4": "'fusec -O2'",
    "devices": "digits",
}


def shortened(line):
    """The line with its placeholders filled in, and with little to do."""
    line = line.replace("FIRST:END", "0:2").replace("DIR", "installed")
    if line.startswith("./dev fuzz"):
        return QUICK_FUZZING
    if line.startswith("build-fuzz/"):  # a seed takes the place of a finding
        replay = line.replace("NAME", "tensor").replace("findings/FILE", "seeds/tensor/*")
        return f"{QUICK_FUZZING} && {replay}"
    if line.startswith("./dev bench"):
        # The tests' packages do not include the other peers.
        line = re.sub(r" --peers| \[?FILE\.\.\.\]?", "", line)
        section = re.search(r"--([\w-]+)|$", line)[1] or "models"
        case = "" if "*" in line else QUICK_CASES[section]
        return f"{line} {case} --seconds 0.01"
    if line.startswith("pip "):
        # What a line names must be the checkout, or one of the tests' packages.
        own = " --no-deps" * line.startswith("pip wheel")
        return f"python -m {line}{own} --no-index --no-build-isolation -Cbuild-dir=build-wheel"
    return line


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a line in a copy that has been built, and in an environment into which pip may write."""
    checkout = tmp_path_factory.mktemp("checkout")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in succeed(*listing, cwd=ROOT).splitlines():
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, checkout / name)
    environment = tmp_path_factory.mktemp("environment")
    succeed(sys.executable, "-m", "venv", "--without-pip", environment)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "tests.pth").write_text("\n".join(site.getsitepackages()))
    path = [environment / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    variables = {"FUSEC_VENV": sys.prefix, "PATH": os.pathsep.join(map(str, path))}

    def run(line):
        succeed("bash", "-c", line, cwd=checkout, env=variables | {"PYTHONPATH": ""}, timeout=3600)

    run("./dev build")
    return run


def test_the_exceptions_are_commands_of_the_manual_and_of_dev():
    assert NOT_RUN.keys() <= set(LINES)
    usage = succeed(ROOT / "dev", "--help")
    names = {line.split()[1] for line in LINES if line.startswith("./dev ")}
    assert [name for name in names if not re.search(rf"^  {name}\b", usage, re.MULTILINE)] == []


@pytest.mark.full
@pytest.mark.parametrize(
    "line", [x for x in LINES if x not in NOT_RUN and not x.startswith("pip ")]
)
def test_a_command(line, run):
    run(shortened(line))


@pytest.mark.full
def test_pip(run):
    """The checkout comes first, as `fusec[torch]` adds to a copy that is installed."""
    lines = [line for line in LINES if line.startswith("pip ")]
    for line in sorted(lines, key=lambda line: not line.endswith(" .")):
        run(shortened(line))
