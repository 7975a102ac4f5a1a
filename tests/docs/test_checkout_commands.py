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
# The copy builds one file of C tests and runs no other, and pytest takes two files of its own.
QUICK_C_TEST = "test_files"
ONLY_QUICK_C_TEST = f"""
get_property(others DIRECTORY PROPERTY TESTS)
list(REMOVE_ITEM others {QUICK_C_TEST})
set_tests_properties(${{others}} PROPERTIES DISABLED ON)
"""
QUICK_TESTS = (
    "tests/formats/test_unsupported_ops.py"
    " tests/targets/test_narrow_vectors.py::test_large_weights_for_wasm_need_no_assembler"  # full
)
TESTING = ["./dev test", "./dev test --full"]
COVERAGE = "./dev coverage"
PLANTING = "./dev planted"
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
    if line in [*TESTING, COVERAGE]:
        return f"PYTEST_ADDOPTS='{QUICK_TESTS}' {line}"
    if line == PLANTING:
        return f"{line} 0:20 --bugs 'loops merge*'"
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


def copy_checkout(checkout):
    """It lacks this file, so that no command can start these tests again."""
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in succeed(*listing, cwd=ROOT).splitlines():
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, checkout / name)
    (checkout / "tests/docs" / Path(__file__).name).unlink()
    for path in checkout.glob("tests/unit/test_*.c"):
        if path.stem != QUICK_C_TEST:
            path.unlink()
    with (checkout / "CMakeLists.txt").open("a") as file:
        file.write(ONLY_QUICK_C_TEST)
    succeed("git", "init", cwd=checkout)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a line in a copy that has been built, and in an environment into which pip may write."""
    checkout = tmp_path_factory.mktemp("checkout")
    copy_checkout(checkout)
    environment = tmp_path_factory.mktemp("environment")
    succeed(sys.executable, "-m", "venv", "--without-pip", environment)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "tests.pth").write_text("\n".join(site.getsitepackages()))
    path = [environment / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    variables = {
        "FUSEC_VENV": sys.prefix,
        "PATH": os.pathsep.join(map(str, path)),
        "PYTHONPATH": "",
    }

    def run(line):
        return succeed("bash", "-c", line, cwd=checkout, env=variables, timeout=3600)

    run("./dev build")
    return run


def test_dev_has_the_commands_of_the_manual():
    usage = succeed(ROOT / "dev", "--help")
    names = {line.split()[1] for line in LINES if line.startswith("./dev ")}
    assert [name for name in names if not re.search(rf"^  {name}\b", usage, re.MULTILINE)] == []


@pytest.mark.full
@pytest.mark.parametrize(
    "line",
    [x for x in LINES if x not in [*TESTING, COVERAGE, PLANTING] and not x.startswith("pip ")],
)
def test_a_command(line, run):
    run(shortened(line))


@pytest.mark.full
@pytest.mark.parametrize("line", TESTING)
def test_testing(line, run):
    printed = run(shortened(line))
    assert len(re.findall(rf"{QUICK_C_TEST} \.+ +Passed", printed)) == 2  # with sanitizers too
    with_gcc, _ = re.findall(r"^=+ (\d+ passed.*) in ", printed, re.MULTILINE)
    assert ("skipped" in with_gcc) != line.endswith("--full")


@pytest.mark.full
def test_coverage_counts_lines_and_refuses_so_few(run):
    printed = run(f"{shortened(COVERAGE)} 2>&1; echo status $?")
    lines, reached = map(int, re.findall(r"^TOTAL +(\d+) +(\d+)", printed, re.MULTILINE)[0])
    assert 1000 < reached < 0.9 * lines
    assert re.search(r"failed minimum line coverage .*minimum 90", printed, re.IGNORECASE)
    assert printed.endswith("status 2\n")  # by which gcovr means that, and nothing else


@pytest.mark.full
def test_a_planted_bug_is_caught(run):
    assert re.fullmatch(r"caught by seed \d+: loops merge .*\n", run(shortened(PLANTING)))


@pytest.mark.full
def test_pip(run):
    """The checkout comes first, as `fusec[torch]` adds to a copy that is installed."""
    lines = [line for line in LINES if line.startswith("pip ")]
    for line in sorted(lines, key=lambda line: not line.endswith(" .")):
        run(shortened(line))
