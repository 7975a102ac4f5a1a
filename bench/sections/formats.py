"""Generated C for MobileNetV2 from Core ML and TensorFlow, beside that for the ONNX one."""

import statistics
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from bench.cache import cached_folder, tolerance_of
from bench.contenders import GeneratedC, checked_error
from bench.converted_models import MOBILENETS
from bench.folders import read_folder
from bench.sections.section import Options, Row, Section, quartiles_of_ratio, show_ratio, show_time
from bench.timing import time_rounds


def measure(name: str, options: Options) -> Row:
    with ExitStack() as stack:
        repeats = []
        for each in (name, "mobilenetv2"):
            folder = read_folder(cached_folder(each))
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            code = GeneratedC(
                folder, options.threads, options.fusec, options.cc, options.target, scratch
            )
            checked_error(stack.enter_context(closing(code)), folder, tolerance_of(each))
            repeats.append(code.repeat)
        own, from_onnx = time_rounds(repeats, options.seconds, options.threads)
    return {"Time": statistics.median(own), "From ONNX": quartiles_of_ratio(from_onnx, own)}


SECTION = Section(
    "formats", __doc__, MOBILENETS, measure, {"Time": show_time, "From ONNX": show_ratio}
)
