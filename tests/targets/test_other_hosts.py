"""fusec itself, cross-compiled with its JIT: run for AArch64 under QEMU, and linked for macOS."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import quantised_cases
from commands import succeed

from bench.cache import CACHE, cached_folder

ROOT = Path(__file__).parents[2]
DIGITS = ROOT / "examples/digits/digits.onnx"
HEADERS = ["yaml.h", "protobuf-c", "minizip", "zlib.h", "zconf.h", "xxhash.h"]

pytestmark = pytest.mark.full


def cross_build(name, pkg_config, **settings):
    """Builds in the checkout, so that a second run compiles only what has changed."""
    folder = ROOT / f"build-{name}"
    flags = [f"-D{key}={value}" for key, value in (settings | {"FUSEC_WERROR": "ON"}).items()]
    succeed("cmake", "-G", "Ninja", "-S", ROOT, "-B", folder, *flags, env=pkg_config)
    succeed("cmake", "--build", folder)
    return folder


def debian_for_aarch64():
    """Unpacks fusec's dependencies in the cache. apt's own state is not touched."""
    llvm = succeed("llvm-config", "--version").split(".")[0]
    root = CACHE.with_name(f"debian-arm64-llvm{llvm}")
    if root.exists():
        return root
    work = root.with_suffix(".partial")
    for part in ("lists/partial", "archives/partial"):
        (work / part).mkdir(parents=True, exist_ok=True)
    (work / "status").touch()
    options = ["APT::Architecture=arm64", "APT::Architectures=arm64", "Debug::NoLocking=1"]
    options += [f"Dir::State={work}", f"Dir::State::status={work}/status", f"Dir::Cache={work}"]
    apt = ["apt-get", "-qq", *(f"-o{option}" for option in options)]
    packages = ["libyaml-dev", "libprotobuf-c-dev", "libminizip-dev", "zlib1g-dev", "libxxhash-dev"]
    succeed(*apt, "update")
    succeed(*apt, "install", "-d", "--no-install-recommends", *packages, f"libllvm{llvm}")
    unpacked = work / "root"
    for package in work.glob("archives/*.deb"):
        succeed("dpkg-deb", "--extract", package, unpacked)
    for link in [path for path in unpacked.rglob("*") if path.is_symlink()]:
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(unpacked / target.relative_to("/"), link.parent))
    unpacked.rename(root)
    shutil.rmtree(work)
    return root


def test_the_aarch64_build_runs_models(tmp_path):
    root = debian_for_aarch64()
    build = cross_build(
        "aarch64",
        {"PKG_CONFIG_LIBDIR": f"{root}/usr/lib/aarch64-linux-gnu/pkgconfig"},
        CMAKE_SYSTEM_NAME="Linux",
        CMAKE_SYSTEM_PROCESSOR="aarch64",
        CMAKE_C_COMPILER="aarch64-linux-gnu-gcc",
        CMAKE_C_FLAGS="-O1",
        CMAKE_SYSROOT=root,
        CMAKE_FIND_ROOT_PATH_MODE_PROGRAM="NEVER",
    )
    quantised = {folder.name: folder for folder in quantised_cases.write_folders(tmp_path)}
    models = [cached_folder("kws"), quantised["product_linear_per_channel"]]
    for processor in ("cortex-a53", "cortex-a76"):
        fusec = ["qemu-aarch64", "-cpu", processor, "-L", root, build / "fusec"]
        succeed(*fusec, "verify", "--engine", "jit", "--threads", 2, *models)
    succeed(*fusec, "ops", "--check", "--engine", "jit", "core")


def script(path, command):
    path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    path.chmod(0o755)
    return path


def write_stand_in(cc, folder, package, name, like):
    """A library with the names that this machine's has, and nothing behind them."""
    library = succeed("cc", f"-print-file-name={like}").strip()
    lines = succeed("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    symbols = {line.split("@")[0] for line in lines if name != "iconv" or line.startswith(name)}
    source = folder / f"{name}.c"
    source.write_text("".join(f"char {s};\n" for s in sorted(symbols) if s.isidentifier()))
    succeed(cc, "-w", "-shared", source, "-o", folder / f"lib/lib{name}.dylib")
    (folder / f"{package}.pc").write_text(
        f"Name: {package}\nDescription:\nVersion: 1\nLibs: -L{folder}/lib -l{name}\n"
        f"Cflags: -I{folder}/include -I{folder}/include/minizip\n"
    )


@pytest.mark.parametrize("processor", ["aarch64", "x86_64"])
def test_it_links_for_macos(shell, processor):
    """zig has the system's headers and the names in its C library. The result is never run."""
    folder = ROOT / f"build-macos-{processor}/system"
    zig = f"{sys.executable} -m ziglang"
    cc = folder / "cc"
    if not (folder / "iconv.pc").exists():
        for part in ("include", "lib"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        succeed("cp", "-r", *(f"/usr/include/{name}" for name in HEADERS), folder / "include")
        script(cc, f"{zig} cc -target {processor}-macos -fno-sanitize=undefined -L{folder}/lib")
        write_stand_in(cc, folder, "yaml-0.1", "yaml", "libyaml.so")
        write_stand_in(cc, folder, "libprotobuf-c", "protobuf-c", "libprotobuf-c.so")
        write_stand_in(cc, folder, "minizip", "minizip", "libminizip.so")
        write_stand_in(cc, folder, "zlib", "z", "libz.so")
        write_stand_in(cc, folder, "iconv", "iconv", "libc.so.6")
    build = cross_build(
        f"macos-{processor}",
        {"PKG_CONFIG_LIBDIR": str(folder)},
        CMAKE_SYSTEM_NAME="Darwin",
        CMAKE_SYSTEM_PROCESSOR=processor,
        CMAKE_C_COMPILER=cc,
        CMAKE_LINKER=cc,
        CMAKE_AR=shutil.which("llvm-ar"),
        CMAKE_RANLIB=shutil.which("llvm-ranlib"),
        CMAKE_INSTALL_NAME_TOOL=succeed("llvm-config", "--bindir").strip()
        + "/llvm-install-name-tool",
        XXHASH_FOLDER=folder / "include",
    )
    assert b"libLLVM.dylib" in (build / "fusec").read_bytes()
    exported = succeed("llvm-nm", "--extern-only", "--defined-only", "-j", build / "libfusec.dylib")
    assert "_fusec_run" in exported.split()

    target = processor.replace("_", "-")
    flags = ["--target", target, "--weights", "incbin", "--threads", 2, "--main"]
    shell.run("compile", DIGITS, *flags, "-o", "m")
    succeed(cc, "-O2", "-Wall", "-Werror", "m.c", "fusec_pool.c", "-o", "m", cwd=shell.folder)
