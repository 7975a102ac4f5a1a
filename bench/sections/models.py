"""Generated C on models of fixed shapes, beside ONNX Runtime and, with --peers, the others.

Outputs are checked first. Each contender is then called from a loop in C, on buffers that are
allocated once; MNN and LiteRT are called from Python, on models that take milliseconds. A case may
also be the path of an ONNX test folder.
"""

import dataclasses
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import onnx

from bench.cache import (
    DOWNLOADED_MODELS,
    cached_folder,
    digest_of,
    made_once,
    recipe_of,
    tolerance_of,
)
from bench.contenders import (
    Contender,
    EmxCgen,
    GeneratedC,
    Jit,
    OnnxRuntime,
    OpenVino,
    checked_error,
)
from bench.folders import ModelFolder, read_folder
from bench.models import MODELS
from bench.packaged_models import PACKAGED_MODELS
from bench.peers import litert, lleaves, mnn
from bench.peers.lleaves import FORESTS
from bench.quantised_models import QUANTISED_MODELS
from bench.sections.section import (
    Options,
    Row,
    Section,
    quartiles_of_ratio,
    show_bytes,
    show_cost,
    show_error,
    show_ratio,
    show_time,
)
from bench.timing import time_rounds

NAMES = [*MODELS, *PACKAGED_MODELS, *FORESTS, *QUANTISED_MODELS, *DOWNLOADED_MODELS]
RIVALS: list[type[Contender]] = [
    OnnxRuntime,
    OpenVino,
    mnn.Mnn,
    litert.LiteRt,
    lleaves.Lleaves,
    EmxCgen,
    Jit,
]

EMX_MODELS = ["mlp_tiny", "mlp", "chain_small", "kws"]  # it takes minutes over larger ones
TREE_MODELS = ["random_forest", "gradient_boosting", *FORESTS]  # OpenVINO cannot read them
LITERT_MODELS = ["resnet18", "mobilenetv2", "minilm"]
MNN_MODELS = [*LITERT_MODELS, *(name for name in NAMES if name.startswith("hub_resnet"))]
QUANTISED_ALLOWANCE = 1.5  # times ONNX Runtime's error from the f32 original


def usual_cases(options: Options) -> list[str]:
    return NAMES if options.hub else [*MODELS, "silero_vad", *(FORESTS if options.peers else [])]


def path_of(name: str) -> Path:
    if name in FORESTS:
        return made_once(name, digest_of([lleaves]), partial(lleaves.write_forest, FORESTS[name]))
    return cached_folder(name) if name in NAMES else Path(name)


def folder_and_tolerance(name: str) -> tuple[ModelFolder, float]:
    """A quantised model is held to its f32 original, since one step's rounding spreads."""
    folder = read_folder(path_of(name))
    if name not in QUANTISED_MODELS:
        return folder, tolerance_of(name)
    original = read_folder(cached_folder(QUANTISED_MODELS[name].original))
    with closing(OnnxRuntime(folder, 1)) as peer:
        tolerance = QUANTISED_ALLOWANCE * original.error_of(peer.run())
    return dataclasses.replace(folder, outputs=original.outputs), tolerance


def with_fixed_dims(folder: ModelFolder, scratch: Path) -> ModelFolder:
    """Tell the peers the sizes that --dim tells fusec, so that they too can specialise."""
    if not folder.dims:
        return folder
    model = onnx.load(folder.model)
    for value in model.graph.input:
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            dim.dim_value = folder.inputs[value.name].shape[axis]
    for node in model.graph.node:
        if node.op_type == "ZipMap":  # fusec gives a plain tensor, so spare the peers their maps
            node.CopyFrom(onnx.helper.make_node("Identity", node.input, node.output))
            output = next(value for value in model.graph.output if value.name in node.output)
            output.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    onnx.save(model, scratch / "fixed.onnx")
    return dataclasses.replace(folder, model=scratch / "fixed.onnx", dims={})


def other_peers(
    name: str, folder: ModelFolder, options: Options, scratch: Path
) -> Iterator[Contender]:
    threads = options.threads
    if name not in QUANTISED_MODELS and name not in TREE_MODELS:
        yield OpenVino(folder, threads)
    if name in MNN_MODELS:
        converted = made_once(f"mnn_{name}", recipe_of(name), partial(mnn.convert, folder.model))
        yield mnn.Mnn(folder, threads, converted)
    if name in LITERT_MODELS:
        recipe = recipe_of(name) + digest_of([litert])
        converted = made_once(f"litert_{name}", recipe, partial(litert.convert, folder))
        yield litert.LiteRt(folder, threads, converted)
    if name in FORESTS and threads == 1:
        yield lleaves.Lleaves(folder, path_of(name))
    if name in EMX_MODELS and threads == 1:
        yield EmxCgen(folder, options.cc, scratch)


def rivals(name: str, folder: ModelFolder, options: Options, scratch: Path) -> Iterator[Contender]:
    fixed = with_fixed_dims(folder, scratch)
    yield OnnxRuntime(fixed, options.threads)
    if options.jit:
        yield Jit(fixed, options.threads, options.fusec, options.target)
    if options.peers:
        yield from other_peers(name, fixed, options, scratch)


def measure(name: str, options: Options) -> Row:
    folder, tolerance = folder_and_tolerance(name)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        threads = options.threads
        ours = GeneratedC(folder, threads, options.fusec, options.cc, options.target, scratch)
        stack.enter_context(closing(ours))
        others = [stack.enter_context(closing(r)) for r in rivals(name, folder, options, scratch)]
        errors = [checked_error(contender, folder, tolerance) for contender in (ours, *others)]
        repeats = [contender.repeat for contender in (ours, *others)]
        own, *theirs = time_rounds(repeats, options.seconds, threads)
    return {
        "Time": statistics.median(own),
        **{o.name: quartiles_of_ratio(times, own) for o, times in zip(others, theirs, strict=True)},
        "Error": errors[0],
        "`fusec compile`": dataclasses.astuple(ours.compile_cost),
        "`cc -O2`": dataclasses.astuple(ours.build_cost),
        "Workspace": ours.workspace.size,
        "Binary": ours.binary_bytes,
    }


SECTION = Section(
    "models",
    __doc__,
    NAMES,
    measure,
    {
        "Time": show_time,
        **{contender.name: show_ratio for contender in RIVALS},
        "Error": show_error,
        "`fusec compile`": show_cost,
        "`cc -O2`": show_cost,
        "Workspace": show_bytes,
        "Binary": show_bytes,
    },
    seconds=2,
    takes_paths=True,
    usual_cases=usual_cases,
)
