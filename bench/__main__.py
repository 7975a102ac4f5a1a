"""Times fusec's generated C beside ONNX Runtime.

Every contender's outputs are checked first. Each is then called from a loop in C, on buffers that
are allocated once, and they take turns in short rounds so that a busy machine slows them alike.
A time is the median over the rounds. A ratio is the peer's time over fusec's within a round, so
above 1 fusec is faster: it is given as the median, with the quartiles in brackets.
"""

import argparse
import dataclasses
import json
import statistics
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import onnx

from bench import litert, ops
from bench.cache import DOWNLOADED_MODELS, cached_folder, tolerance_of
from bench.contenders import Contender, EmxCgen, GeneratedC, Jit, OnnxRuntime, OpenVino
from bench.converted_models import MOBILENETS
from bench.folders import TOLERANCE, ModelFolder, named_dims, read_folder, run_unoptimised
from bench.generated import StepError
from bench.hub_models import sentence
from bench.models import MODELS
from bench.packaged_models import PACKAGED_MODELS
from bench.python_calls import compare_python_calls
from bench.quantised_models import QUANTISED_MODELS
from bench.scaling import compare_sizes
from bench.timing import show_time, time_rounds
from bench.zoo import waits

EMX_MODELS = ["mlp_tiny", "mlp", "chain_small", "kws"]  # it takes minutes over larger ones
TREE_MODELS = ["random_forest", "gradient_boosting"]  # OpenVINO cannot read them
QUANTISED_ALLOWANCE = 1.5  # times ONNX Runtime's error from the f32 original


NAMES = [*MODELS, *PACKAGED_MODELS, *QUANTISED_MODELS, *DOWNLOADED_MODELS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"an ONNX test folder, or: {', '.join(NAMES)}")
    add("--hub", action="store_true", help="with no NAME, time the trained models too")
    add("--formats", action="store_true", help="time MobileNetV2 from each file format instead")
    add("--lengths", action="store_true", help="time MiniLM with a run-time length instead")
    add("--ops", action="store_true", help="given first, time single ops instead; see --ops --help")
    add(
        "--tflite",
        action="store_true",
        help="given first, time .tflite files beside LiteRT instead",
    )
    add("--python", action="store_true", help="time only the calls from Python")
    add("--scaling", action="store_true", help="time the compiler on ever larger graphs instead")
    add("--zoo", action="store_true", help="given first, time real models' waits; see --zoo --help")
    add("--cc", default="gcc", help="the C compiler (default: gcc)")
    add("--target", default="native", help="fusec's target (default: native)")
    add("--threads", type=int, default=1, metavar="N", help="for every contender (default: 1)")
    add("--jit", action="store_true", help="time fusec's JIT too")
    add("--peers", action="store_true", help="time OpenVINO and emx-onnx-cgen too")
    add("--json", type=Path, metavar="FILE", help="add the results to a file, for bench.report")
    add("--seconds", type=float, default=2, help="time spent on each model (default: 2)")
    add("--fusec", type=Path, default=Path("build/fusec"), help="default: build/fusec")
    options = parser.parse_args()
    if options.ops or options.zoo:
        parser.error("--ops or --zoo must come first")
    for name in options.names:
        if name not in NAMES and not Path(name, "model.onnx").exists():
            parser.error(f"{name} is neither an ONNX test folder nor one of: {', '.join(NAMES)}")
    options.is_default = not options.names
    options.names = options.names or (NAMES if options.hub else [*MODELS, "silero_vad"])
    return options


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


def checked_error(contender: Contender, folder: ModelFolder, tolerance: float = TOLERANCE) -> float:
    error = folder.error_of(contender.run())
    if not error <= tolerance:
        raise StepError(f"the outputs of {contender.name} are off by {error:.1e} of the largest")
    return error


def show_bytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"


def show_ratio(peer: list[float], ours: list[float]) -> str:
    low, median, high = statistics.quantiles(a / b for a, b in zip(peer, ours, strict=True))
    return f"{median:.2f} [{low:.2f}, {high:.2f}]"


def print_row(name: str, cells: list[str]) -> None:
    """Print fusec's time, a time and a ratio for each peer, and five more figures."""
    widths = [9, *[11, 20] * ((len(cells) - 6) // 2), 5, 14, 15, 9, 8]
    padded = (cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
    print(name.ljust(19), *padded, sep="  ", flush=True)


def peer_names(options: argparse.Namespace) -> list[str]:
    others = [OpenVino.name, EmxCgen.name] if options.peers else []
    return [*[Jit.name] * options.jit, OnnxRuntime.name, *others]


def start_peer(
    peer: str, name: str, folder: ModelFolder, options: argparse.Namespace, scratch: Path
) -> Contender | None:
    if peer == Jit.name:
        return Jit(folder, options.threads, options.fusec, options.target)
    if peer == EmxCgen.name:
        is_timed = name in EMX_MODELS and options.threads == 1
        return EmxCgen(folder, options.cc, scratch) if is_timed else None
    if peer == OpenVino.name:
        is_timed = name not in QUANTISED_MODELS and name not in TREE_MODELS
        return OpenVino(folder, options.threads) if is_timed else None
    return OnnxRuntime(folder, options.threads)


def with_original_outputs(name: str, folder: ModelFolder) -> tuple[ModelFolder, float]:
    """A quantised model is held to its f32 original, since one step's rounding spreads."""
    original = read_folder(cached_folder(QUANTISED_MODELS[name].original))
    tolerance = QUANTISED_ALLOWANCE * original.error_of(OnnxRuntime(folder, 1).run())
    return dataclasses.replace(folder, outputs=original.outputs), tolerance


def benchmark(name: str, folder: ModelFolder, options: argparse.Namespace) -> list[str]:
    tolerance = tolerance_of(name)
    if name in QUANTISED_MODELS:
        folder, tolerance = with_original_outputs(name, folder)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        threads = options.threads
        ours = GeneratedC(folder, threads, options.fusec, options.cc, options.target, scratch)
        contenders: list[Contender] = [stack.enter_context(closing(ours))]
        fixed = with_fixed_dims(folder, scratch)
        for peer in peer_names(options):
            if contender := start_peer(peer, name, fixed, options, scratch):
                contenders.append(stack.enter_context(closing(contender)))
        errors = [checked_error(contender, folder, tolerance) for contender in contenders]
        rounds = time_rounds(contenders, options.seconds, threads, scratch)

    times = {contender.name: each for contender, each in zip(contenders, rounds, strict=True)}
    if options.json:
        record = {"model": name, "threads": threads, "times": times, "error": errors[0]}
        record |= {"workspace": ours.workspace.size, "binary": ours.binary_bytes}
        record["fusec"] = dataclasses.asdict(ours.compile_cost)
        record["cc"] = dataclasses.asdict(ours.build_cost)
        with options.json.open("a") as results:
            print(json.dumps(record), file=results)
    cells = [show_time(statistics.median(rounds[0]))]
    for peer in peer_names(options):
        each = times.get(peer)
        cells += (
            [show_time(statistics.median(each)), show_ratio(each, rounds[0])] if each else ["", ""]
        )
    cells += [f"{errors[0]:.0e}", str(ours.compile_cost), str(ours.build_cost)]
    return [*cells, show_bytes(ours.workspace.size), show_bytes(ours.binary_bytes)]


def compare_folders(
    folders: dict[str, ModelFolder], heading: str, ratio_heading: str, options: argparse.Namespace
) -> None:
    """Time fusec's code for each folder beside its code for the first."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        contenders: list[Contender] = []
        errors = []
        for name, folder in folders.items():
            (scratch / name).mkdir()
            ours = GeneratedC(
                folder, options.threads, options.fusec, options.cc, options.target, scratch / name
            )
            ours.name = name
            contenders.append(stack.enter_context(closing(ours)))
            errors.append(checked_error(ours, folder, tolerance_of(name)))
        rounds = time_rounds(contenders, options.seconds, options.threads, scratch)
    print(f"{heading:22}  {'fusec':>9}  {ratio_heading:>20}  error")
    for name, times, error in zip(folders, rounds, errors, strict=True):
        time, ratio = show_time(statistics.median(times)), show_ratio(rounds[0], times)
        print(f"{name:22}  {time:>9}  {ratio:>20}  {error:.0e}")


def compare_formats(options: argparse.Namespace) -> None:
    """Time MobileNetV2 from Core ML and TensorFlow beside MobileNetV2 from ONNX."""
    folders = {name: read_folder(cached_folder(name)) for name in ["mobilenetv2", *MOBILENETS]}
    compare_folders(folders, "model", "ONNX over this", options)


def compare_lengths(options: argparse.Namespace) -> None:
    """Time MiniLM compiled for any length up to 512, beside MiniLM compiled for 128 tokens."""
    fixed = read_folder(cached_folder("hub_minilm"))
    folders = {"128, fixed": fixed}
    for length in (8, 16, 32, 64, 100, 128, 256, 512):
        inputs = sentence(length, length)
        outputs = run_unoptimised(fixed.model, inputs)
        dims, bounds = named_dims(fixed.model, inputs), {"sequence_length": "1..512"}
        folders[str(length)] = ModelFolder(fixed.model, inputs, outputs, dims, bounds)
    compare_folders(folders, "tokens", "fixed over this", options)


def main() -> int:
    if sys.argv[1:2] == ["--ops"]:
        return ops.main(sys.argv[2:])
    if sys.argv[1:2] == ["--zoo"]:
        return waits.main(sys.argv[2:])
    if sys.argv[1:2] == ["--tflite"]:
        return litert.main(sys.argv[2:])
    options = parse_arguments()
    if options.formats:
        compare_formats(options)
        return 0
    if options.python:
        compare_python_calls(options.fusec)
        return 0
    if options.scaling:
        compare_sizes(options.fusec)
        return 0
    if options.lengths:
        compare_lengths(options)
        return 0
    print(f"target {options.target}, threads {options.threads}")
    headings = ["fusec", *(heading for peer in peer_names(options) for heading in (peer, "ratio"))]
    headings += ["error", "fusec compile", f"{options.cc} -O2", "workspace", "binary"]
    print_row("model", headings)
    status = 0
    for name in options.names:
        path = cached_folder(name) if name in NAMES else Path(name)
        try:
            print_row(path.name, benchmark(name, read_folder(path), options))
        except StepError as error:
            print(f"{path.name}: {error}", file=sys.stderr)
            status = 1
    if options.is_default and (options.fusec.parent / "python").exists():
        compare_python_calls(options.fusec)
    return status


if __name__ == "__main__":
    sys.exit(main())
