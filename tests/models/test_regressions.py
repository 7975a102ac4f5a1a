"""The cases of regression_cases.py, on every engine and target."""

import pytest
from graphs import ATOL, RTOL, new_graph, write_case
from regression_cases import CASES

TOLERANCES = ["--rtol", str(RTOL), "--atol", str(ATOL)]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("regressions")
    for build in CASES:
        graph = new_graph(build.__name__)
        build(graph)
        write_case(graph, root / build.__name__, confirm=True)
    return sorted(root.iterdir())


def test_regressions(verify, engine, folders):
    verify(engine, folders, *TOLERANCES)


def test_regressions_with_run_time_dims(verify, engine, folders):
    dynamic = [folder for folder in folders if folder.name.startswith("dyn_")]
    verify(engine, dynamic, *TOLERANCES, "--dim", "batch=1..3", "--dim", "length=1..32")
