"""Generated C on Windows: built by three toolchains, and run under Wine."""

import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import quantised_cases
from commands import succeed
from cross import WARNINGS, System, export_examples, export_folder, wrong_cases
from engines import cpu_runs

from bench.cache import CACHE, cached_folder
from bench.folders import TOLERANCE, read_folder

DIGITS = Path(__file__).parents[2] / "examples/digits/digits.onnx"
MINGW = "x86_64-w64-mingw32-gcc"
TOOLCHAINS = ["mingw", "clang", "clang-cl"]
WINE_HEADERS = "/usr/include/wine/wine"
WINE_LIBRARIES = "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows"

pytestmark = pytest.mark.skipif(not cpu_runs("avx2"), reason="needs an x86-64 processor")


@pytest.fixture(scope="module")
def compilers(tmp_path_factory):
    """The command of each toolchain.

    "clang-cl" is Clang in the mode of that driver: with Microsoft's ABI and macros, and no
    __GNUC__. Wine's files stand in for Microsoft's, and libgcc for Clang's builtins.
    """
    libgcc = Path(succeed(MINGW, "-print-libgcc-file-name").strip())
    folder = tmp_path_factory.mktemp("microsoft")
    succeed("ar", "rc", folder / "m.lib")  # for -lm
    lenient = folder / "lenient.h"  # Wine's <math.h> lacks some of C99, which Clang knows by itself
    lenient.write_text('#pragma clang diagnostic ignored "-Wimplicit-function-declaration"\n')
    names = ("ucrtbase", "winecrt0", "kernel32", "ntdll")
    libraries = [f"{WINE_LIBRARIES}/lib{name}.a" for name in names]
    clang = "clang -fuse-ld=lld -Qunused-arguments"
    return {
        "mingw": MINGW,
        "clang": f"{clang} --target=x86_64-w64-mingw32 -L{libgcc.parent}",
        "clang-cl": f"{clang} --target=x86_64-pc-windows-msvc -nostdlib -L{folder}"
        f" -isystem {WINE_HEADERS}/msvcrt -isystem {WINE_HEADERS}/windows -D_UCRT"
        f" -include {lenient} -Wl,{','.join(libraries)},{libgcc}",
    }


@pytest.fixture(autouse=True)
def wine_settings(monkeypatch):
    monkeypatch.setenv("WINEPREFIX", str(CACHE.with_name("wine")))
    monkeypatch.setenv("WINEDEBUG", "-all")
    monkeypatch.setenv("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=")
    CACHE.mkdir(parents=True, exist_ok=True)


def build(compiler, folder, *flags):
    sources = sorted(folder.glob("*.c"))
    succeed(*compiler.split(), *flags, *WARNINGS.split(), *sources, "-o", folder / "m.exe")


@pytest.mark.parametrize(
    "triple", ["x86_64-w64-mingw32", "x86_64-pc-windows-msvc", "arm64-apple-macos11"]
)
def test_included_weights_assemble(shell, triple):
    """With no headers for the system, so only the lines that hold the weights are compiled."""
    folder = shell.folder / "a\\b c"  # as Windows spells a path
    shell.run("compile", DIGITS, "--weights", "incbin", "-o", folder / "m")
    paragraphs = (folder / "m.c").read_text().split("\n\n")
    (folder / "m.c").write_text(next(text for text in paragraphs if ".incbin" in text))
    command = ["clang", f"--target={triple}", "-Werror", "-c", folder / "m.c", "-o", folder / "m.o"]
    weights = (folder / "m.c.bin").read_bytes()
    section = "__DATA,weights" if "apple" in triple else ".weights"
    for flags in ([], [f'-DFUSEC_WEIGHTS_SECTION="{section}"']):
        succeed(*command, *flags)
        assert weights in (folder / "m.o").read_bytes()
    (folder / "m.c.bin").write_bytes(weights[:-1])
    assert subprocess.run(command, capture_output=True).returncode != 0


@pytest.mark.full
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
@pytest.mark.parametrize(
    "target, weights, level",
    [
        ("x86-64", "source", "-O2"),
        ("avx2", "incbin", "-O0"),
        ("portable", "source", "-O2"),
        ("sse2", "file", "-O2"),
    ],
)
def test_each_form_of_weights(shell, compilers, toolchain, target, weights, level):
    flags = ["--target", target, "--weights", weights, "--threads", 2, "--main"]
    shell.run("compile", DIGITS, *flags, "-o", "bin/m")
    build(compilers[toolchain], shell.folder / "bin", level)
    image = np.random.default_rng(0).uniform(0, 16, (1, 8, 8)).astype(np.float32)
    np.save(shell.folder / "image.npy", image)
    logits = succeed("wine", "bin\\m.exe", "image.npy", "/dev/stdout", cwd=shell.folder, text=False)
    (expected,) = onnxruntime.InferenceSession(DIGITS).run(None, {"image": image})
    np.testing.assert_allclose(np.frombuffer(logits, "f4"), expected.ravel(), rtol=1e-4, atol=1e-5)


@pytest.mark.full
def test_gcc_needs_no_aligned_stack(shell):
    """Debian's GCC is patched to write no aligned move, so one is put in by hand."""
    shell.run("compile", DIGITS, "--target", "avx2", "-o", "m")
    with (shell.folder / "m.c").open("a") as source:
        source.write('void spill(void) { __asm__("vmovaps %ymm1, 32(%rsp)"); }\n')
    succeed(MINGW, "-O2", "-c", "m.c", cwd=shell.folder)
    listing = succeed("objdump", "--disassemble=spill", shell.folder / "m.o")
    assert "vmovups %ymm1,0x20(%rsp)" in listing


@pytest.mark.full
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_resnet_on_two_threads(shell, compilers, toolchain):
    case = read_folder(cached_folder("resnet18"))
    shell.run("compile", case.model, "--target", "x86-64", "--threads", 2, "--main", "-o", "m")
    assert (shell.folder / "m.c.bin").exists()
    build(compilers[toolchain], shell.folder, "-O2")
    np.save(shell.folder / "x.npy", *case.inputs.values())
    succeed("wine", "m.exe", "x.npy", "y.npy", cwd=shell.folder)
    assert case.error_of([np.load(shell.folder / "y.npy")]) < TOLERANCE


@pytest.mark.full
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_schema_examples(fusec, compilers, toolchain, tmp_path):
    system = System(toolchain, "native", f"{compilers[toolchain]} -O1", "wine")
    cases = list(export_examples(fusec, system.target, tmp_path))
    # MinGW's own sinf, which is the x87's, has no right digit for an angle of 1e30.
    known = [] if toolchain == "clang-cl" else ["core.sin#1: output 0"]
    assert wrong_cases(system, cases, tmp_path, 1e-3, 1e-7) == known


@pytest.mark.full
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_quantised_ops(fusec, compilers, toolchain, tmp_path):
    system = System(toolchain, "native", f"{compilers[toolchain]} -O2", "wine")
    folders = enumerate(quantised_cases.write_folders(tmp_path))
    cases = [export_folder(fusec, "native", folder, tmp_path / f"m{n}") for n, folder in folders]
    assert not wrong_cases(system, cases, tmp_path, 1e-6, 0, steps=1)
