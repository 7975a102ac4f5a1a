"""Options and fixtures that all Python tests share."""

from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--fusec", default="build/fusec", help="the binary under test")
    parser.addoption("--full", action="store_true", help="test trained models from the hub too")
    parser.addoption("--cases", default="*", metavar="GLOB", help="verify only these test folders")
    parser.addoption(
        "--graphs", default="0:300", metavar="FIRST:END", help="seeds of random graphs"
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        for item in items:
            if item.get_closest_marker("full"):
                item.add_marker(pytest.mark.skip(reason="needs --full"))


@pytest.fixture(scope="session")
def fusec(pytestconfig):
    return Path(pytestconfig.getoption("--fusec")).absolute()
