"""The targets `sse2` and `wasm`, each beside `portable` on the same system.

Natively the C is built by --cc, and for Node.js by Clang, with -O2 alone. Outputs are checked
first, and the four then take turns, as in --models. A gain is `portable`'s time over the target's.
"""

import statistics
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from bench.contenders import Contender, GeneratedC, checked_error
from bench.sections.models import folder_and_tolerance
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
from bench.webassembly import NodeJs

CASES = ["kws", "kws_i8", "mobilenetv2", "mobilenetv2_i8"]


def measure(name: str, options: Options) -> Row:
    folder, tolerance = folder_and_tolerance(name)
    with ExitStack() as stack:

        def scratch() -> Path:
            return Path(stack.enter_context(tempfile.TemporaryDirectory()))

        contenders: list[Contender] = [
            GeneratedC(folder, 1, options.fusec, options.cc, target, scratch())
            for target in ("sse2", "portable")
        ]
        contenders += [NodeJs(folder, options.fusec, t, scratch()) for t in ("wasm", "portable")]
        for contender in contenders:
            checked_error(stack.enter_context(closing(contender)), folder, tolerance)
        repeats = [contender.repeat for contender in contenders]
        sse2, scalar, wasm, scalar_wasm = time_rounds(repeats, options.seconds)
    return {
        "`sse2`": statistics.median(sse2),
        "Gain natively": quartiles_of_ratio(scalar, sse2),
        "`wasm`": statistics.median(wasm),
        "Gain in Node.js": quartiles_of_ratio(scalar_wasm, wasm),
    }


COLUMNS: Columns = {
    "`sse2`": show_time,
    "Gain natively": show_ratio,
    "`wasm`": show_time,
    "Gain in Node.js": show_ratio,
}
SECTION = Section("narrow-vectors", __doc__, CASES, measure, COLUMNS, seconds=4)
