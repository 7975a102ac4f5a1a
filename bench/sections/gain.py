"""What a second thread gains, for fusec's JIT and for ONNX Runtime.

A gain is the time on one thread over the time on two. All four take turns, as in --models.
"""

import statistics
from contextlib import ExitStack, closing

from bench.contenders import Contender, Jit, OnnxRuntime, checked_error
from bench.sections.models import NAMES, folder_and_tolerance
from bench.sections.section import (
    Columns,
    Options,
    Row,
    Section,
    quartiles_of_ratio,
    show_ratio,
    show_time,
)
from bench.timing import time_rounds

USUAL = ["resnet18", "mobilenetv2", "minilm", "resnet18_u8"]


def measure(name: str, options: Options) -> Row:
    folder, tolerance = folder_and_tolerance(name)
    contenders: list[Contender] = [Jit(folder, n, options.fusec, options.target) for n in (1, 2)]
    contenders += [OnnxRuntime(folder, n) for n in (1, 2)]
    with ExitStack() as stack:
        for contender in contenders:
            checked_error(stack.enter_context(closing(contender)), folder, tolerance)
        repeats = [contender.repeat for contender in contenders]
        our_one, our_two, their_one, their_two = time_rounds(repeats, options.seconds, threads=2)
    return {
        "Time on two": statistics.median(our_two),
        "fusec's gain": quartiles_of_ratio(our_one, our_two),
        "ONNX Runtime's gain": quartiles_of_ratio(their_one, their_two),
        "ONNX Runtime on two": quartiles_of_ratio(their_two, our_two),
    }


RATIOS = ["fusec's gain", "ONNX Runtime's gain", "ONNX Runtime on two"]
COLUMNS: Columns = {"Time on two": show_time, **dict.fromkeys(RATIOS, show_ratio)}
SECTION = Section("gain", __doc__, NAMES, measure, COLUMNS, seconds=4, usual_cases=lambda _: USUAL)
