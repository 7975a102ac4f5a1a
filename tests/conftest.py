"""Options and fixtures that all Python tests share."""

import sys
from collections import Counter
from pathlib import Path

import pytest

pytest_plugins = ["shared_fixtures"]


def pytest_addoption(parser):
    parser.addoption("--fusec", default="build/fusec", help="the binary under test")
    parser.addoption("--full", action="store_true", help="test trained models from the hub too")
    parser.addoption("--cases", default="*", metavar="GLOB", help="verify only these test folders")
    parser.addoption("--rewrite-pins", action="store_true", help="accept the present schedules")
    parser.addoption(
        "--graphs", default="0:600", metavar="FIRST:END", help="seeds of random graphs"
    )


def built_package(config):
    return Path(config.getoption("--fusec")).absolute().parent / "python"


def pytest_configure(config):
    sys.path.insert(0, str(built_package(config)))


def pytest_ignore_collect(collection_path, config):
    """These need the package, which a build without -DFUSEC_PYTHON=ON lacks."""
    needs_package = collection_path.name in (
        "python",
        "random",
        "tflite",
        "frozen_graphs",
        "strings",
        "test_commands.py",
    )
    return True if needs_package and not built_package(config).exists() else None


def pytest_terminal_summary(terminalreporter):
    """Add up the tallies of the tests: each is a subject, a part and a whole."""
    parts, wholes = Counter(), Counter()
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for subject, part, whole in (v for key, v in report.user_properties if key == "tally"):
            parts[subject] += part
            wholes[subject] += whole
    for subject, whole in wholes.items():
        terminalreporter.line(f"{subject}: {parts[subject]} of {whole}")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        for item in items:
            if item.get_closest_marker("full"):
                item.add_marker(pytest.mark.skip(reason="needs --full"))


@pytest.fixture(scope="session")
def fusec(pytestconfig):
    return Path(pytestconfig.getoption("--fusec")).absolute()
