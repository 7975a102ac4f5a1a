"""Repeats tests over the binary's engines, and gives them `fusec verify` as a fixture."""

import zlib
from fnmatch import fnmatchcase

import pytest
from commands import Shell, succeed
from engines import RARE_TARGETS, engines_on_every_target, native_engines
from verifying import known_failures, surprises, verify_all


def pytest_generate_tests(metafunc):
    fusec = metafunc.config.getoption("--fusec")
    own_arguments = [mark.args[0] for mark in metafunc.definition.iter_markers("parametrize")]
    for argument, list_engines in (
        ("native_engine", native_engines),
        ("engine", engines_on_every_target),
    ):
        if argument in metafunc.fixturenames and argument not in own_arguments:
            engines = [
                pytest.param(engine, marks=[pytest.mark.full] * (engine.target in RARE_TARGETS))
                for engine in list_engines(fusec)
            ]
            metafunc.parametrize(argument, engines, ids=str)


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # Compiled models come from this build, never from the user's cache.
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        # A sanitizer's default exit status is 1, which would pass for a failed case.
        patch.setenv("ASAN_OPTIONS", "exitcode=99")
        patch.setenv("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1")
        yield


@pytest.fixture(scope="session")
def prefix(fusec, tmp_path_factory):
    """Where a copy is installed."""
    folder = tmp_path_factory.mktemp("installed")
    succeed("cmake", "--install", fusec.parent, "--prefix", folder)
    return folder


@pytest.fixture
def shell(fusec, tmp_path):
    return Shell(fusec, tmp_path)


@pytest.fixture
def verify(fusec, request):
    """Fails the test unless exactly the known failures fail.

    The C compiler takes most of a sweep's time. So without --full, it gets every fourth case of a
    test that is marked `sweep`, and the other engines get them all.
    """
    pattern = request.config.getoption("--cases")
    is_sweep = request.node.get_closest_marker("sweep")
    takes_sample = is_sweep and pattern == "*" and not request.config.getoption("--full")

    def check(engine, folders, *flags):
        assert folders
        chosen = [folder for folder in folders if fnmatchcase(folder.name, pattern)]
        if takes_sample and engine.name == "cc":
            first = zlib.crc32(request.node.name.encode()) % min(4, len(chosen))
            chosen = chosen[first::4]
        if not chosen:
            pytest.skip("no case matches --cases")
        results = verify_all(fusec, engine, flags, chosen)
        passed = sum(result.verdict == "PASS" for result in results.values())
        request.node.user_properties.append(
            ("tally", (f"cases of {request.node.name} that pass", passed, len(chosen)))
        )
        if lines := surprises(results, known_failures()):
            pytest.fail("\n".join(lines), pytrace=False)

    return check
