"""The backend tests of the installed onnx package, at the tolerances of its own runner."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import onnxruntime as ort
import pytest
from engines import Engine
from onnx.backend.test.loader import DATA_DIR, load_model_tests
from verifying import known_failures, name_of, verify_all

SUITES = ["node", "simple", "pytorch-converted", "pytorch-operator"]


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.sweep
def test_backend(verify, native_engine, suite):
    cases = load_model_tests(kind=suite)
    ((rtol, atol),) = {(case.rtol, case.atol) for case in cases}
    folders = sorted(Path(case.model_dir) for case in cases)
    verify(native_engine, folders, "--rtol", str(rtol), "--atol", str(atol))


def loads_in_onnxruntime(folder):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        ort.InferenceSession(folder / "model.onnx", options)
    except Exception:  # it has a class for each cause, and no base of its own
        return False
    return True


def test_the_manual_counts_the_node_tests(fusec):
    folders = [Path(case.model_dir) for case in load_model_tests(kind="node")]
    failing = [f for f in folders if any(fnmatchcase(name_of(f), p) for p in known_failures())]
    passing = len(folders) - len(failing)  # as test_backend shows, on each engine
    results = verify_all(fusec, Engine("eval"), ["--no-bind"], folders)
    unbound = sum(result.verdict == "PASS" for result in results.values())
    loaded = sum(map(loads_in_onnxruntime, folders))
    assert passing >= 0.95 * len(folders)
    assert passing > loaded
    manual = (Path(__file__).parents[2] / "docs/onnx.md").read_text()
    stated = re.findall(r"^\| [^|]* \| ([\d,]+) \|$", manual, re.M)
    assert stated == [f"{count:,}" for count in (len(folders), passing, unbound, loaded)]


def test_known_failures_name_real_cases():
    names = [name_of(folder) for folder in Path(DATA_DIR).glob("*/*")]
    patterns = [pattern for pattern in known_failures() if pattern.split("/")[0] in SUITES]
    assert [p for p in patterns if not any(fnmatchcase(name, p) for name in names)] == []
