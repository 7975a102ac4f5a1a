"""The int8 keyword spotter on a Cortex-M4 under QEMU: sizes, stack and instructions.

With --peers, emx-onnx-cgen's code is measured too.
"""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.cache import cached_folder
from bench.contenders import EMX_COMMAND
from bench.folders import Array, ModelFolder, read_folder
from bench.generated import generate_c
from bench.sections.section import Columns, Options, Row, Section, show_count, show_error

BOARD = Path(__file__).parents[2] / "examples/cortex-m4"
COMPILER = "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16"
LINKING = "-nostartfiles --specs=nano.specs -ffunction-sections -Wl,--gc-sections"
QEMU = "qemu-system-arm -machine mps2-an386 -nographic -no-reboot -icount shift=0"

FUSEC_CALL = """#include "model.h"
static _Alignas(64) char workspace[MODEL_WORKSPACE_BYTES];
#define RUN(input, output) model_run(workspace, input, output)
"""
EMX_CALL = """void model(const float *input, float *output);
#define RUN model
"""
PROGRAM = """#include "board.h"
static const float input[] = {%s};
static union { float numbers[%d]; uint32_t bits[%d]; } output;

int main(void) {
    start_timer();
    RUN(input, output.numbers);
    print_number(nanoseconds());
    print_text(" ");
    print_number(stack_bytes());
    for (unsigned i = 0; i < sizeof output / 4; i++) {
        print_text(" ");
        print_number(output.bits[i]);
    }
    return 0;
}
"""


@dataclass(frozen=True)
class Measurement:
    flash: int  # of the whole image, with the sample input
    static_ram: int
    stack: int
    instructions: int
    symbols: list[str]
    output: Array


def words_from(*command: str | Path) -> list[str]:
    return subprocess.check_output(
        command, stdin=subprocess.DEVNULL, text=True, timeout=600
    ).split()


def measure_image(folder: ModelFolder, directory: Path, call: str, level: str) -> Measurement:
    """Build and run the model.c in `directory`."""
    (sample,), (expected,) = folder.inputs.values(), folder.outputs.values()
    numbers = ", ".join(float(number).hex() for number in sample.flat)
    main, image = directory / "main.c", directory / "image.elf"
    main.write_text(call + PROGRAM % (numbers, expected.size, expected.size))
    board: list[str | Path] = ["-T", BOARD / "board.ld", "-I", BOARD, BOARD / "board.c"]
    flags = [*COMPILER.split(), level, *LINKING.split()]
    words_from(*flags, *board, main, directory / "model.c", "-lm", "-o", image)
    text, data, zeros = map(int, words_from("arm-none-eabi-size", image)[6:9])
    instructions, stack, *bits = map(int, words_from(*QEMU.split(), "-kernel", image))
    output = np.array(bits, np.uint32).view(np.float32).reshape(expected.shape)
    symbols = words_from("arm-none-eabi-nm", "--just-symbols", image)
    return Measurement(text + data, data + zeros, stack, instructions, symbols, output)


def measure_fusec(fusec: Path, folder: ModelFolder, directory: Path, level: str) -> Measurement:
    generate_c(fusec, folder, directory, "--target", "portable")
    return measure_image(folder, directory, FUSEC_CALL, level)


def measure_emx(folder: ModelFolder, directory: Path, level: str) -> Measurement:
    source = directory / "model.c"
    # Its weights go in the source, and its temporaries on the stack, since the board has no heap.
    flags = ["--large-weight-threshold", "0", "--large-temp-threshold", "0"]
    words_from(*EMX_COMMAND, "compile", folder.model, source, *flags)
    return measure_image(folder, directory, EMX_CALL, level)


CASES = [
    f"{tool} {level}" for tool in ("fusec", "emx-onnx-cgen") for level in ("-Os", "-O2", "-O3")
]


def usual_cases(options: Options) -> list[str]:
    return [case for case in CASES if options.peers or case.startswith("fusec")]


def measure(name: str, options: Options) -> Row:
    folder, (tool, level) = read_folder(cached_folder("kws_i8")), name.split()
    with tempfile.TemporaryDirectory() as scratch:
        if tool == "fusec":
            found = measure_fusec(options.fusec, folder, Path(scratch), level)
        else:
            found = measure_emx(folder, Path(scratch), level)
    counts = found.flash, found.static_ram, found.stack, found.instructions
    return {**dict(zip(COUNTS, counts, strict=True)), "Error": folder.error_of([found.output])}


COUNTS = dict.fromkeys(["Flash", "Static RAM", "Stack", "Instructions"], show_count)
COLUMNS: Columns = {**COUNTS, "Error": show_error}
SECTION = Section("cortex-m4", __doc__, CASES, measure, COLUMNS, usual_cases=usual_cases)
