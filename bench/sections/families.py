"""The C of --target x86-64, beside that of the one target that it takes on this processor.

Each ratio is its time, or its weights, over those of the single target. For AVX2 it is built with
its better members left out. All take turns, as in --models.
"""

import statistics
import tempfile
from pathlib import Path

from bench.contenders import GeneratedC, checked_error
from bench.folders import ModelFolder
from bench.generated import generate_c
from bench.sections.models import NAMES, folder_and_tolerance
from bench.sections.section import (
    Columns,
    Options,
    Row,
    Section,
    quartiles_of_ratio,
    show_cost,
    show_ratio,
    show_time,
)
from bench.timing import time_rounds

USUAL = ["mobilenetv2", "mobilenetv2_i8", "resnet18"]
ONLY_AVX2 = [f"-DFUSEC_WITHOUT_{member}" for member in ("AVX512VNNI", "AVX512", "AVXVNNI")]
BUILDS = [("x86-64", []), ("native", []), ("x86-64", ONLY_AVX2), ("avx2", [])]


def weight_bytes(fusec: Path, folder: ModelFolder, scratch: Path, target: str) -> int:
    generate_c(fusec, folder, scratch, "--target", target, "--weights", "file")
    return (scratch / "model.weights").stat().st_size


def measure(name: str, options: Options) -> Row:
    folder, tolerance = folder_and_tolerance(name)
    with tempfile.TemporaryDirectory() as scratch:
        builds = []
        for target, flags in BUILDS:
            place = Path(tempfile.mkdtemp(dir=scratch))
            builds.append(GeneratedC(folder, 1, options.fusec, options.cc, target, place, *flags))
            checked_error(builds[-1], folder, tolerance)
        best, native, narrow, avx2 = time_rounds([b.repeat for b in builds], options.seconds)
        weights = [weight_bytes(options.fusec, folder, Path(scratch), t) for t, _ in BUILDS[:2]]
    return {
        "Time": statistics.median(best),
        "Over `native`": quartiles_of_ratio(best, native),
        "On AVX2, over `avx2`": quartiles_of_ratio(narrow, avx2),
        "Weights over `native`'s": weights[0] / weights[1],
        "`cc -O2`": (builds[0].build_cost.seconds, builds[0].build_cost.peak_bytes),
    }


COLUMNS: Columns = {
    "Time": show_time,
    "Over `native`": show_ratio,
    "On AVX2, over `avx2`": show_ratio,
    "Weights over `native`'s": "{:.2f}".format,
    "`cc -O2`": show_cost,
}
SECTION = Section(
    "x86-64", __doc__, NAMES, measure, COLUMNS, seconds=4, usual_cases=lambda _: USUAL
)
