"""Gives the tests, and the programs that they start, the package beside the binary under test."""

import onnx.parser
import pytest


@pytest.fixture(scope="session", autouse=True)
def environment(fusec, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("PYTHONPATH", str(fusec.parent / "python"))
        yield


@pytest.fixture
def parse():
    return lambda graph: onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 18]>\n{graph}'
    )
