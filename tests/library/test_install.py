"""An installed copy, and the examples built against it outside the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PRINTED = {"aot": "-1 -1 1 1\n1 -1 1 -1\n", "jit": "5 13 17\n"}


def output_of(*command, **variables):
    process = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.mark.parametrize("name", PRINTED)
def test_an_example_builds_with_cmake(prefix, tmp_path, name):
    source, build = shutil.copytree(EXAMPLES / name, tmp_path / "a b"), tmp_path / "build"
    output_of("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", build)
    assert output_of(build / name) == PRINTED[name]


def test_the_static_library_links_by_pkg_config(prefix, tmp_path):
    search = str(next(prefix.rglob("pkgconfig")))
    flags = output_of(
        "pkg-config", "fusec", "--cflags", "--libs", "--static", PKG_CONFIG_PATH=search
    )
    flags = flags.replace("-lfusec", "-l:libfusec.a").split()
    output_of(
        "cc",
        "-std=c99",
        "-pedantic",
        "-Werror",
        EXAMPLES / "jit/main.c",
        *flags,
        "-o",
        tmp_path / "jit",
    )
    assert output_of(tmp_path / "jit") == PRINTED["jit"]


@pytest.mark.parametrize(("library", "flags"), [("libfusec.so", "-D"), ("libfusec.a", "-g")])
def test_only_public_symbols_are_exported(prefix, library, flags):
    listing = output_of("nm", flags, "--defined-only", next(prefix.rglob(library)))
    symbols = [line.split()[2] for line in listing.splitlines() if len(line.split()) == 3]
    assert "fusec_run" in symbols
    assert [symbol for symbol in symbols if not symbol.startswith("fusec_")] == []


def test_the_header_works_from_cxx(prefix):
    output_of("c++", "-fsyntax-only", "-Wall", "-Werror", "-x", "c++", prefix / "include/fusec.h")
