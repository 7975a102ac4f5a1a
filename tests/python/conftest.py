"""Imports the package that was built beside the binary under test."""

import sys
from pathlib import Path

import onnx.parser
import pytest


def built_package(config):
    return Path(config.getoption("--fusec")).absolute().parent / "python"


def pytest_configure(config):
    sys.path.insert(0, str(built_package(config)))


def pytest_ignore_collect(config):
    """A build without -DFUSEC_PYTHON=ON has no package to test."""
    return None if built_package(config).exists() else True


@pytest.fixture(scope="session", autouse=True)
def environment(pytestconfig, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("PYTHONPATH", str(built_package(pytestconfig)))
        yield


@pytest.fixture
def parse():
    return lambda graph: onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 18]>\n{graph}'
    )
