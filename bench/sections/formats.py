"""Networks from Keras, Core ML and PyTorch, each beside the same one from ONNX.

Both go through the JIT, and are called from Python. The ONNX files come from tf2onnx, and from
PyTorch's older exporter where it has the ops.
`./dev bench --formats 'keras_*'` times one format.
"""

import statistics
from functools import partial
from typing import Any

from bench.cache import cached_folder, tolerance_of
from bench.converted_models import MOBILENETS
from bench.families.catalogue import EXPORTS
from bench.folders import TOLERANCE, ModelFolder, read_folder
from bench.generated import StepError
from bench.sections.section import Options, Row, Section, quartiles_of_ratio, show_ratio, show_time
from bench.timing import Repeat, repeated, time_rounds

# tf2onnx has no Erfc for the first, and gives a Conv of the second two biases.
WITHOUT_ONNX = {"keras_convnext", "keras_resnet_v2"}


def checked_call(folder: ModelFolder, tolerance: float, options: Options) -> Repeat:
    import fusec

    settings: dict[str, Any] = {"target": options.target, "threads": options.threads}
    try:
        call = partial(fusec.load(folder.model, **settings), *folder.inputs.values())
        error = folder.error_of([call()])
    except fusec.Error as refusal:
        raise StepError(str(refusal)) from refusal
    if not error <= tolerance:
        raise StepError(f"the output of {folder.model} is off by {error:.1e} of the largest")
    return repeated(call)


def measure(name: str, options: Options) -> Row:
    if name in EXPORTS:
        pair = [
            (each.data_sets()[0], TOLERANCE) for each in (EXPORTS[name], EXPORTS[name].as_onnx())
        ]
    else:
        pair = [
            (read_folder(cached_folder(each)), tolerance_of(each)) for each in (name, "mobilenetv2")
        ]
    repeats = [checked_call(folder, tolerance, options) for folder, tolerance in pair]
    own, from_onnx = time_rounds(repeats, options.seconds, options.threads)
    return {"Time": statistics.median(own), "From ONNX": quartiles_of_ratio(from_onnx, own)}


SECTION = Section(
    "formats",
    __doc__,
    [*MOBILENETS, *(name for name in EXPORTS if name not in WITHOUT_ONNX)],
    measure,
    {"Time": show_time, "From ONNX": show_ratio},
)
