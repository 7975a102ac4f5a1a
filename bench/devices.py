"""Builds a model for a Cortex-M core, and runs it under QEMU."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from bench.folders import Array
from bench.generated import workspace_bytes
from bench.sections.cortex_m4 import BOARD, LINKING, words_from


@dataclass(frozen=True)
class Core:
    name: str
    target: str
    flags: str
    machine: str = "mps2-an386"
    spare_memory: int = 0x21000000  # 16 MB or more, where QEMU puts the inputs


CORES = {
    core.name: core
    for core in [
        Core("M4", "cortex-m4", "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"),
        Core(
            "M55",
            "cortex-m55",
            "-mcpu=cortex-m55 -mfloat-abi=hard -Wl,--defsym=bank_bytes=512K",
            "mps3-an547",
            0x60000000,
        ),
        Core("M3", "portable", "-mcpu=cortex-m3"),
        Core("M0+", "portable", "-mcpu=cortex-m0plus"),
    ]
}

# The spare memory holds the number of runs, room for the outputs, and then each run's inputs.
PROGRAM = """#include "board.h"
#include "model.h"
static _Alignas(64) char workspace[MODEL_WORKSPACE_BYTES ? MODEL_WORKSPACE_BYTES : 1];
#ifdef MODEL_STATE_BYTES
static _Alignas(64) char state[MODEL_STATE_BYTES];
#define MEMORY workspace, state
#else
#define MEMORY workspace
#define model_reset(state)
#endif

int main(void) {{
    model_reset(state);
    uint32_t *spare = (uint32_t *){spare}, *outputs = spare + 2, *inputs = outputs + {output_words};
    uint32_t instructions = 0, stack = 0;
    for (uint32_t run = 0; run < spare[0]; run++, inputs += {input_words}) {{
        start_timer();
        if (model_run(MEMORY, {arguments}))
            return 1;
        instructions = nanoseconds();
        stack = stack ? stack : stack_bytes() - stack_bytes_now();
        for (uint32_t i = 0; i < {output_words}; i++) {{
            print_number(outputs[i]);
            print_text(" ");
        }}
    }}
    print_number(instructions);
    print_text(" ");
    print_number(stack);
    return 0;
}}
"""


@dataclass(frozen=True)
class DeviceRun:
    instructions: int  # of the last run
    flash: int  # of the whole image
    workspace: int
    stack: int
    estimates: dict[str, int]  # that `compile` made of the flash and the stack
    outputs: list[list[Array]]


def word_offsets(arrays: Sequence[Array]) -> list[int]:
    """Where each starts, and where the last ends, if each is aligned to 8 bytes."""
    return [0, *accumulate((array.nbytes + 7) // 8 * 2 for array in arrays)]


def write_program(core: Core, inputs: Sequence[Array], outputs: Sequence[Array]) -> str:
    starts = {"inputs": word_offsets(inputs), "outputs": word_offsets(outputs)}
    arguments = [f"(void *)({name} + {at})" for name in starts for at in starts[name][:-1]]
    return PROGRAM.format(
        spare=hex(core.spare_memory),
        input_words=starts["inputs"][-1],
        output_words=starts["outputs"][-1],
        arguments=", ".join(arguments),
    )


def run_on_core(
    fusec: Path,
    model: Path,
    core: Core,
    runs: Sequence[Sequence[Array]],
    outputs: Sequence[Array],
    directory: Path,
    flags: str = "-O2",
) -> DeviceRun:
    """Run the model on each list of inputs in turn. `outputs` give only their types and shapes."""
    summary = words_from(
        fusec, "compile", model, "--target", core.target, "-o", directory / "model"
    )
    found = re.findall(r"(flash|stack) about (\d+)", " ".join(summary))
    main, image, data = directory / "main.c", directory / "image.elf", directory / "inputs.bin"
    main.write_text(write_program(core, runs[0], outputs))
    options = f"-mthumb {core.flags} {flags} {LINKING}".split()
    sources = [BOARD / "board.c", main, directory / "model.c"]
    board: list[str | Path] = ["-T", BOARD / "board.ld", "-I", BOARD]
    words_from("arm-none-eabi-gcc", *options, *board, *sources, "-lm", "-o", image)
    text, initialised = map(int, words_from("arm-none-eabi-size", image)[6:8])

    starts = word_offsets(outputs)
    pieces = [np.uint64(len(runs)).tobytes(), bytes(4 * starts[-1])]
    pieces += [array.tobytes() + bytes(-array.nbytes % 8) for inputs in runs for array in inputs]
    data.write_bytes(b"".join(pieces))
    qemu = f"qemu-system-arm -machine {core.machine} -nographic -no-reboot -icount shift=0".split()
    loader = f"loader,file={data},addr={core.spare_memory},force-raw=on"
    *words, instructions, stack = map(int, words_from(*qemu, "-device", loader, "-kernel", image))
    results = [
        [
            row[start:].view(like.dtype)[: like.size].reshape(like.shape)
            for start, like in zip(starts, outputs, strict=False)
        ]
        for row in np.array(words, np.uint32).reshape(len(runs), -1)
    ]
    estimates = {name: int(size) for name, size in found}
    flash = text + initialised
    return DeviceRun(instructions, flash, workspace_bytes(directory), stack, estimates, results)
