"""The backend tests of the installed onnx package, at the tolerances of its own runner."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from backend_cases import SUITES, backend_cases, folders_by_tolerance
from backend_peer import passes_in_onnxruntime
from engines import Engine
from onnx import TensorProto
from verifying import known_failures, verify_all


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("backend")


def name_of(case):
    return f"{case.kind}/{case.name}"


def listed_cases(suite):
    patterns = known_failures()
    return [c for c in backend_cases(suite) if any(fnmatchcase(name_of(c), p) for p in patterns)]


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.sweep
def test_backend(verify, native_engine, suite, root, pytestconfig):
    cases = [
        c for c in backend_cases(suite) if fnmatchcase(c.name, pytestconfig.getoption("--cases"))
    ]
    if not cases:
        pytest.skip("no case matches --cases")
    for flags, folders in folders_by_tolerance(cases, root).items():
        verify(native_engine, folders, *flags)


def test_the_manual_counts_the_node_tests(fusec, root):
    cases = backend_cases("node")
    passing = len(cases) - len(listed_cases("node"))  # as test_backend shows, on each engine
    unbound = sum(
        result.verdict == "PASS"
        for flags, folders in folders_by_tolerance(cases, root).items()
        for result in verify_all(fusec, Engine("eval"), ["--no-bind", *flags], folders).values()
    )
    peer = sum(map(passes_in_onnxruntime, cases))
    assert passing > peer
    manual = (Path(__file__).parents[2] / "docs/onnx.md").read_text()
    stated = re.findall(r"^\| [^|]* \| ([\d,]+) \|$", manual, re.M)
    assert stated == [f"{count:,}" for count in (len(cases), passing, unbound, peer)]


def has_strings(case):
    ports = [*case.model.graph.input, *case.model.graph.output]
    return any(port.type.tensor_type.elem_type == TensorProto.STRING for port in ports)


def test_onnxruntime_passes_no_known_failure_but_of_text():
    failures = [case for case in listed_cases("node") if not has_strings(case)]
    assert [case.name for case in failures if passes_in_onnxruntime(case)] == []


def test_known_failures_name_real_cases():
    names = [name_of(case) for suite in SUITES for case in backend_cases(suite)]
    patterns = [pattern for pattern in known_failures() if pattern.split("/")[0] in SUITES]
    assert [p for p in patterns if not any(fnmatchcase(name, p) for name in names)] == []
