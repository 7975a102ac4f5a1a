"""The installed CMake package, in builds for other systems."""

import re
import shutil
from pathlib import Path

import pytest
from commands import succeed

EXAMPLES = Path(__file__).parents[2] / "examples"
BARE_METAL = ["-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"]


def configure(prefix, source, build, *flags):
    return succeed("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", *flags)


def write_project(folder, text):
    opening = "cmake_minimum_required(VERSION 3.18)\nproject(p C)\nfind_package(fusec REQUIRED)\n"
    (folder / "CMakeLists.txt").write_text(opening + text)


def test_the_cortex_m4_example_needs_no_target_named(prefix, tmp_path):
    for name in ("cortex-m4", "digits"):
        shutil.copytree(EXAMPLES / name, tmp_path / name)
    source, build = tmp_path / "cortex-m4", tmp_path / "build"
    flags = [f"-DCMAKE_TOOLCHAIN_FILE={source}/toolchain.cmake", "-DCMAKE_C_FLAGS_RELEASE=-Os"]
    log = configure(prefix, source, build, *flags, "-DCMAKE_BUILD_TYPE=Release")
    assert "--target cortex-m4\n" in log
    assert set(re.findall(r" -O\w", succeed("cmake", "--build", build, "--verbose"))) == {" -Os"}
    board = ["qemu-system-arm", "-machine", "mps2-an386", "-nographic", "-no-reboot"]
    printed = succeed(*board, "-kernel", build / "digits.elf", input=b"")
    assert re.findall(r"image of (\d) reads as (\d)", printed) == [(d, d) for d in "0123456789"]


def test_the_target_follows_the_flags(prefix, tmp_path):
    """Each is a folder of one project, whose compiler can build for them all."""
    targets = {
        "--target=x86_64-linux-gnu": "x86-64",
        "--target=x86_64-pc-windows-msvc": "x86-64",
        "--target=i686-linux-gnu": "portable",
        "--target=arm64-apple-macos11": "aarch64",
        "--target=aarch64_be-linux-gnu": "portable",
        "--target=armv7a-linux-gnueabihf": "portable",
        "--target=wasm32": "wasm",
        "--target=arm-none-eabi -mcpu=cortex-m0": "portable",
        "--target=arm-none-eabi $<$<COMPILE_LANGUAGE:C,CXX>:-mcpu=cortex-m7>": "cortex-m4",
        "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard": "cortex-m55",
    }
    add_model = f"fusec_add_model(m{{}} {EXAMPLES}/digits/digits.onnx {{}})\n"
    for number, flags in enumerate(targets):
        (tmp_path / str(number)).mkdir()
        text = f"add_compile_options({flags})\n{add_model.format(number, '')}"
        (tmp_path / f"{number}/CMakeLists.txt").write_text(text)
    folders = "".join(f"add_subdirectory({number})\n" for number in range(len(targets)))
    write_project(tmp_path, folders + add_model.format("named", "OPTIONS --target neon"))
    log = configure(prefix, tmp_path, tmp_path / "build", "-DCMAKE_C_COMPILER=clang", *BARE_METAL)
    assert re.findall(r"is for --target (\S+)", log) == list(targets.values())
    for target in set(targets.values()):
        succeed(prefix / "bin/fusec", "dump", EXAMPLES / "digits/digits.onnx", "--target", target)


def test_a_copy_for_the_other_system_gives_only_its_libraries(prefix, tmp_path):
    """As in a sysroot. The command must then come from elsewhere."""
    copy = shutil.copytree(prefix, tmp_path / "sysroot", symlinks=True)
    config = copy / "lib/cmake/fusec/fusec-config.cmake"
    config.write_text(re.sub(r'(fusec_built_for) ".*"', r'\1 "Linux other"', config.read_text()))
    write_project(
        tmp_path,
        "get_target_property(command fusec::compiler LOCATION)\n"
        "get_target_property(library fusec::fusec LOCATION)\n"
        'message(STATUS "found ${command} ${library}")\n',
    )
    flags = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=other"]
    log = configure(
        copy, tmp_path, tmp_path / "build", *flags, f"-DFUSEC_COMPILER={prefix}/bin/fusec"
    )
    assert f"found {prefix}/bin/fusec {copy}/lib" in log


@pytest.mark.full
def test_threads_link_for_windows(prefix, tmp_path):
    model = f"{EXAMPLES}/digits/digits.onnx"
    write_project(
        tmp_path,
        f"fusec_add_model(digits {model} THREADS 2 OPTIONS --main)\n"
        "add_executable(program empty.c)\ntarget_link_libraries(program PRIVATE digits)\n",
    )
    (tmp_path / "empty.c").touch()
    flags = ["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc"]
    configure(prefix, tmp_path, tmp_path / "build", *flags)
    succeed("cmake", "--build", tmp_path / "build")
    imports = succeed("objdump", "-p", tmp_path / "build/program.exe")
    assert set(re.findall(r"DLL Name: (\S+)", imports)) == {"KERNEL32.dll", "msvcrt.dll"}
