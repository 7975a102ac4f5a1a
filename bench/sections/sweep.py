"""Single ops and small blocks through the JIT, beside ONNX Runtime, with fixed and run-time sizes.

Both get the same file, and are checked and called as in --models.
"""

import statistics
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

from bench.contenders import Jit, OnnxRuntime, checked_error
from bench.folders import TOLERANCE, ModelFolder
from bench.sections.section import (
    Columns,
    Options,
    Row,
    Section,
    quartiles_of_ratio,
    show_ratio,
    show_time,
)
from bench.sweep.cases import CASES
from bench.sweep.graph import write_case
from bench.timing import time_rounds
from bench.zoo.catalogue import F16


def compare(folder: ModelFolder, options: Options) -> list[list[float]]:
    is_f16 = any(output.dtype == np.float16 for output in folder.outputs.values())
    with (
        closing(Jit(folder, options.threads, options.fusec, options.target)) as ours,
        closing(OnnxRuntime(folder, options.threads)) as theirs,
    ):
        for contender in (ours, theirs):
            checked_error(contender, folder, F16 if is_f16 else TOLERANCE)
        return time_rounds([ours.repeat, theirs.repeat], options.seconds / 2, options.threads)


def measure(name: str, options: Options) -> Row:
    row: Row = {}
    with tempfile.TemporaryDirectory() as scratch:
        for heading, has_open_sizes in (("Fixed", False), ("Run-time", True)):
            if folder := write_case(CASES[name], Path(scratch, "model.onnx"), has_open_sizes):
                own, peer = compare(folder, options)
                row.setdefault("Time", statistics.median(own))
                row[heading] = quartiles_of_ratio(peer, own)
    return row


COLUMNS: Columns = {"Time": show_time, "Fixed": show_ratio, "Run-time": show_ratio}
SECTION = Section("sweep", __doc__, list(CASES), measure, COLUMNS, seconds=0.5)
