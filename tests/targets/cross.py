"""Builds many models' generated C as one program, for another processor or compiler, and runs it.

One file, in which equal helpers are defined once, builds many times faster than a file for each.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

from bench.folders import read_tensors

WARNINGS = "-Wall -Wextra -Werror"
BFLOAT16 = helper.tensor_dtype_to_np_dtype(TensorProto.BFLOAT16)
FLOATS = {"f16": "f2", "bf16": BFLOAT16, "f32": "f4", "f64": "f8", "c64": "f4", "c128": "f8"}
INTEGERS = {f"{sign}{8 * size}": f"{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8)}

RUNNER = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#define BINARY_STREAMS (_setmode(0, _O_BINARY), _setmode(1, _O_BINARY))
#else
#define BINARY_STREAMS
#endif

static void *room(size_t bytes) {
    char *start = memset(malloc(bytes + 64), 0xa5, bytes + 64);
    return start + (64 - (uintptr_t)start % 64) % 64;
}

static void *take(size_t bytes) {
    void *data = room(bytes);
    if (fread(data, 1, bytes, stdin) != bytes)
        exit(1);
    return data;
}

static void give(const void *data, size_t bytes) {
    fwrite(data, 1, bytes, stdout);
    fflush(stdout);
}
"""


@dataclass(frozen=True)
class System:
    name: str
    target: str
    compiler: str
    emulator: str = ""
    is_big_endian: bool = False

    def __str__(self):
        return self.name


@dataclass(frozen=True)
class Case:
    """STEM.c and STEM.h, with the bytes of each input and then of each expected output."""

    name: str
    stem: Path
    tensors: list[bytes]
    must_fail: bool = False

    def header(self):
        return self.stem.with_suffix(".h").read_text()

    def outputs(self):
        """The element type of each, and the most elements if that depends on the data."""
        pattern = r"^ \*   \w+: output.*, (\w+)\[.*\](?:, at most (\d+) (?:elements|bytes.*))?$"
        return re.findall(pattern, self.header(), re.M)

    def inputs(self):
        """The element type of each."""
        return re.findall(r"^ \*   \w+: input.*, (\w+)\[.*\]$", self.header(), re.M)

    def split(self):
        count = len(self.tensors) - len(self.outputs())
        return self.tensors[:count], self.tensors[count:]


def export_examples(fusec, target, folder):
    exporter = fusec.with_name("export_examples")
    for line in subprocess.check_output([exporter, target, folder], text=True).splitlines():
        stem, name, outcome = line.split()
        header = (folder / f"{stem}.h").read_text()
        count = len(re.findall(r"^ \*   \w+: (?:in|out)put", header, re.M))
        files = [folder / f"{stem}.{position}" for position in range(count)]
        # What has no file is a random seed, or an output of an example that must fail.
        tensors = [file.read_bytes() if file.exists() else bytes(8) for file in files]
        yield Case(name, folder / stem, tensors, outcome == "fails")


def export_folder(fusec, target, folder, stem):
    """Compile a test folder's model for its first data set."""
    data = folder / "test_data_set_0"
    inputs, outputs = read_tensors(data, "input"), read_tensors(data, "output")
    command = [fusec, "compile", folder / "model.onnx", "--target", target, "-o", stem]
    for name, value in inputs.items():
        command += ["--shape", f"{name}={'x'.join(map(str, value.shape))}"] * (value.ndim > 0)
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return Case(folder.name, stem, [t.tobytes() for t in (*inputs.values(), *outputs.values())])


def merge_sources(cases):
    seen, paragraphs = set(), []
    for case in cases:
        source = case.stem.with_suffix(".c").read_text()
        for kernel in re.findall(r"^KERNEL \w+ (\w+)\(", source, re.M):
            source = re.sub(rf"\b{kernel}\(", f"{case.stem.name}_{kernel}(", source)
        source = re.sub(r"\b[A-Z][A-Z0-9_]*_K\d+\b", rf"{case.stem.name}_\g<0>", source)
        for typedef in re.findall(r"^typedef \w+ MAY_ALIAS .*\n", source, re.M):
            source = source.replace(typedef, "" if typedef in seen else typedef)
            seen.add(typedef)
        source += "\n#undef GCC_FEATURES\n#undef CLANG_FEATURES\n#undef TARGET\n"  # of a member
        for paragraph in re.split(r"\n\n+", source):
            # Each `optimize` pragma makes GCC slower over all that follows it.
            is_shared = re.match(r"(VECTOR_)?HELPER ", paragraph) or "GCC optimize" in paragraph
            if not (is_shared and paragraph in seen):
                paragraphs.append(paragraph)
            seen.add(paragraph)
    return "\n\n".join(paragraphs)


def call_of(case):
    """A function of C that reads the inputs, and writes the status and the outputs."""
    prefix, (inputs, expected) = case.stem.name, case.split()
    values = [f"take({len(tensor)})" for tensor in inputs]
    for tensor, (_, most) in zip(expected, case.outputs(), strict=True):
        values.append(f"room({len(tensor) + 16 * int(most or 0) + 4096 * case.must_fail})")
    arguments = [f"room({prefix.upper()}_WORKSPACE_BYTES)"]
    arguments += [f"room(sizeof({prefix}_dims))"] * (f"{prefix}_dims" in case.header())
    arguments += [f"t{position}" for position in range(len(values))]
    lines = [f"void *t{position} = {value};" for position, value in enumerate(values)]
    lines += [f"char failed = {prefix}_run({', '.join(arguments)}) != 0;", "give(&failed, 1);"]
    lines += [f"give(t{len(inputs) + k}, {len(tensor)});" for k, tensor in enumerate(expected)]
    return f"static void call_{prefix}(void) {{\n" + "\n".join(lines) + "\n}\n"


def build(system, cases, folder):
    models, main, program = folder / "models.c", folder / "main.c", folder / "program.exe"
    models.write_text(merge_sources(cases))
    headers = "".join(f'#include "{case.stem}.h"\n' for case in cases)
    functions = "".join(map(call_of, cases))
    calls = "".join(f"call_{case.stem.name}();\n" for case in cases)
    main.write_text(f"{headers}{RUNNER}{functions}int main(void) {{\nBINARY_STREAMS;\n{calls}}}\n")
    compiler = [*system.compiler.split(), *{f"-I{case.stem.parent}" for case in cases}]
    for flags in (
        ["-c", main, "-O0", "-w", "-o", folder / "main.o"],
        [models, folder / "main.o", *WARNINGS.split(), "-lm", "-o", program],
    ):
        process = subprocess.run([*compiler, *flags], capture_output=True, text=True, timeout=1200)
        assert process.returncode == 0, process.stderr[:4000]
    return program


def agrees(element, got, expected, rtol, atol, steps):
    if element in FLOATS:
        got, expected = (np.frombuffer(t, FLOATS[element]).astype("f8") for t in (got, expected))
        return np.allclose(got, expected, rtol, atol, equal_nan=True)
    if steps and element in ("i8", "u8"):
        got, expected = (np.frombuffer(t, INTEGERS[element]).astype(int) for t in (got, expected))
        return np.abs(got - expected).max() <= steps
    return got == expected


def in_order_of(system, element, tensor):
    """Turn little-endian elements into the system's, or back."""
    if not system.is_big_endian:
        return tensor
    size = np.dtype((FLOATS | INTEGERS).get(element, "u1")).itemsize
    return np.frombuffer(tensor, f"u{size}").byteswap().tobytes()


def wrong_cases(system, cases, folder, rtol, atol, steps=0):
    """Describe each case that does not give its outputs. Bytes may be `steps` away."""
    command = [*system.emulator.split(), build(system, cases, folder)]
    inputs = b"".join(
        in_order_of(system, element, tensor)
        for case in cases
        for element, tensor in zip(case.inputs(), case.split()[0], strict=True)
    )
    process = subprocess.run(command, input=inputs, capture_output=True, timeout=300)
    results, at, wrong = process.stdout, 0, []
    for case in cases:
        assert at < len(results), f"{case.name} crashed: {process.stderr}"
        if results[at] != case.must_fail:
            wrong.append(f"{case.name}: the status")
        at += 1
        for k, (expected, (element, _)) in enumerate(
            zip(case.split()[1], case.outputs(), strict=True)
        ):
            got, at = results[at : at + len(expected)], at + len(expected)
            if case.must_fail:
                continue
            if not agrees(element, in_order_of(system, element, got), expected, rtol, atol, steps):
                wrong.append(f"{case.name}: output {k}")
    assert process.returncode == 0
    return wrong
