"""pip install, into fresh environments outside the checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose

ROOT = Path(__file__).parents[2]
DIGITS = ROOT / "examples/digits/digits.onnx"
# What manylinux expects of any system.
SYSTEM = re.compile(r"ld-linux|lib(c|m|dl|rt|util|pthread|gcc_s|stdc\+\+|z)\.so")
SCRIPT = """
import shutil, sys, numpy, ml_dtypes
def mapped(): return {line.split()[-1] for line in open("/proc/self/maps") if ".so" in line}
before = mapped()
import fusec
model = fusec.load(sys.argv[1], engine="jit", cache=False)
numpy.save("logits.npy", model(numpy.load("image.npy")))
model.emit_c("from_python")
print(*mapped() - before, sep="\\n")
"""


def run(*command, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    process = subprocess.run(
        command, cwd=folder, env=environment | variables, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def build(kind, folder, *flags):
    command = [sys.executable, "-m", "build", f"--{kind}", "--no-isolation", "--outdir", folder]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"  # for patchelf
    run(*command, *flags, ROOT, folder=folder, PATH=path)
    (product,) = folder.glob("fusec-*")
    return product


def wheel(folder):
    return build("wheel", folder, f"-Cbuild-dir={ROOT}/build-wheel")


def sdist(folder):
    return build("sdist", folder)


def git_url(_):
    """What is committed, not what is being edited."""
    return f"git+{ROOT.as_uri()}"


def check_bundled_libraries(package):
    """Each is there once, and so is the whole of its licence."""
    files = [*package.glob("lib*"), *package.with_suffix(".libs").iterdir()]
    names = [re.sub(r"(-0)?(-[0-9a-f]{8})?\.so.*", "", file.name) for file in files]
    assert len(names) == len(set(names))
    notices = package.parent.glob("fusec-*.dist-info/licenses/bundled/*.txt")
    licences = {notice.stem: " ".join(notice.read_text().split()) for notice in notices}
    assert {*names, "llvm", "xxhash"} - {"libfusec_llvm"} == licences.keys()
    assert "END OF TERMS AND CONDITIONS" in licences["llvm"]
    assert "LLVM Exceptions" in licences["llvm"]
    for text in licences.values():
        assert re.search("Permission is (hereby )?granted|Redistribution and use", text)


@pytest.mark.full
def test_auditwheel_confirms_the_tag(tmp_path):
    built = wheel(tmp_path)
    verdict = " ".join(run(sys.executable, "-m", "auditwheel", "show", built, folder=ROOT).split())
    assert f'consistent with the following platform tag: "{built.stem.split("-")[-1]}"' in verdict


@pytest.mark.parametrize(
    "route", [wheel, *(pytest.param(each, marks=pytest.mark.full) for each in (sdist, git_url))]
)
def test_an_install_runs_a_model_and_compiles_it(route, tmp_path):
    programs = tmp_path / "env/bin"
    run(sys.executable, "-m", "venv", "--without-pip", "env", folder=tmp_path)
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    source = route(tmp_path)
    run(*pip, "install", "--no-compile", source, folder=tmp_path)

    image = np.random.default_rng(0).uniform(0, 16, (1, 8, 8)).astype(np.float32)
    np.save(tmp_path / "image.npy", image)
    bare = {"folder": tmp_path, "PATH": str(programs), "CC": "false"}
    libraries = run("python", "-c", SCRIPT, DIGITS, **bare).split()
    run("fusec", "run", DIGITS, "-i", "image.npy", "-o", ".", "--cache", "off", **bare)
    run("fusec", "compile", DIGITS, "--main", "-o", "digits", **bare)
    run("cc", "digits.c", "from_python.c", "-lm", "-o", "digits", folder=tmp_path)
    run("./digits", "image.npy", "from_c.npy", folder=tmp_path)

    (expected,) = onnxruntime.InferenceSession(DIGITS).run(None, {"image": image})
    for name in ("logits", "output_0", "from_c"):
        assert_allclose(np.load(tmp_path / f"{name}.npy"), expected, rtol=1e-4, atol=1e-5)
    (package,) = tmp_path.glob("env/lib/*/site-packages/fusec")
    assert str(package / "libfusec_llvm.so") in libraries
    libraries += re.findall(r"=> (\S+)", run("ldd", package / "fusec", folder=tmp_path))
    outside = [path for path in map(Path, libraries) if not path.is_relative_to(tmp_path)]
    assert [p for p in outside if not SYSTEM.match(p.name) and "cpython" not in p.name] == []
    assert (package / "py.typed").exists()
    check_bundled_libraries(package)
    if route is wheel:
        assert re.fullmatch(r"fusec-[\d.]+-cp311-abi3-manylinux_2_\d+_\w+\.whl", source.name)


def test_a_build_names_the_missing_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", str(tmp_path))
    packages = "libyaml-dev libprotobuf-c-dev libminizip-dev zlib1g-dev llvm-dev"
    with pytest.raises(AssertionError, match=f"install {packages}\n"):
        build("wheel", tmp_path, "-Ccmake.define.LLVM_CONFIG=false-llvm-config")
