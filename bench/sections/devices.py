"""TensorFlow Lite files on each Cortex-M core under QEMU: instructions, flash and RAM.

A case may also be the path of a .tflite file. It is built with GCC at -O2, and integer results must
be those of LiteRT's reference kernels. Flash is of the whole image. RAM is the workspace and the
stack, without the inputs and outputs.
"""

import tempfile
from pathlib import Path

import numpy as np

from bench.devices import CORES, run_on_core
from bench.folders import TOLERANCE, Array
from bench.generated import StepError
from bench.sections.section import Columns, Options, Row, Section, show_bytes, show_count
from bench.zoo.catalogue import relative_error

CASES = {"digits": Path(__file__).parents[2] / "examples/digits/digits_int8.tflite"}


def reference_run(model: Path) -> tuple[list[Array], list[Array]]:
    """Some inputs, and what LiteRT's reference kernels make of them."""
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    peer = Interpreter(str(model), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    peer.allocate_tensors()
    generator, inputs = np.random.default_rng(0), []
    for port in peer.get_input_details():
        inputs.append(generator.normal(0, 30, port["shape"]).astype(port["dtype"]))
        peer.set_tensor(port["index"], inputs[-1])
    peer.invoke()
    return inputs, [peer.get_tensor(port["index"]) for port in peer.get_output_details()]


def measure(name: str, options: Options) -> Row:
    model = CASES.get(name, Path(name))
    row: Row = {}
    inputs, expected = reference_run(model)
    for core in CORES.values():
        with tempfile.TemporaryDirectory() as scratch:
            run = run_on_core(options.fusec, model, core, [inputs], expected, Path(scratch))
        for actual, right in zip(run.outputs[0], expected, strict=True):
            error = relative_error(actual, right.astype(np.float64))
            if not error <= (TOLERANCE if right.dtype.kind == "f" else 0):
                raise StepError(f"on the {core.name}, a result is off by {error:.1e}")
        figures = run.instructions, run.flash, run.workspace + run.stack
        row |= {f"{core.name} {kind}": n for kind, n in zip(FIGURES, figures, strict=True)}
        row[f"{core.name} workspace"] = run.workspace
    return row


FIGURES = {"instructions": show_count, "flash": show_bytes, "RAM": show_bytes}
COLUMNS: Columns = {f"{core} {kind}": show for core in CORES for kind, show in FIGURES.items()}
SECTION = Section("devices", __doc__, list(CASES), measure, COLUMNS, takes_paths=True)
