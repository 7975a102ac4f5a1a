"""The backend tests of the installed onnx package, at the tolerances of its own runner."""

from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from onnx.backend.test.loader import DATA_DIR, load_model_tests
from verifying import known_failures, name_of

SUITES = ["node", "simple", "pytorch-converted", "pytorch-operator"]


@pytest.mark.parametrize("suite", SUITES)
def test_backend(verify, native_engine, suite):
    cases = load_model_tests(kind=suite)
    ((rtol, atol),) = {(case.rtol, case.atol) for case in cases}
    folders = sorted(Path(case.model_dir) for case in cases)
    verify(native_engine, folders, "--rtol", str(rtol), "--atol", str(atol))


def test_known_failures_name_real_cases():
    names = [name_of(folder) for folder in Path(DATA_DIR).glob("*/*")]
    patterns = [pattern for pattern in known_failures() if pattern.split("/")[0] in SUITES]
    assert [p for p in patterns if not any(fnmatchcase(name, p) for name in names)] == []
