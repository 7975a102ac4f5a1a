"""Takes a PyTorch program through PyTorch's own ONNX exporter.

The `fusec` command holds a copy of this file, and runs it as `python SCRIPT PROGRAM.pt2 FOLDER`. So
it imports nothing of fusec's.
"""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MODEL_FILE, WEIGHTS_FILE = "program.onnx", "program.onnx.data"
BOUNDS_KEY = "fusec.bounds."  # and a dimension's name, in the model's metadata
LEAST_UNBOUNDED = 2**31 - 1  # such a bound is only that of an index's type


class ExportError(Exception):
    pass


@contextmanager
def with_its_reason(action: str) -> Iterator[None]:
    """PyTorch wraps the cause of a failure in pages of advice."""
    try:
        yield
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        if isinstance(cause, ModuleNotFoundError):
            raise ExportError(f"{cause} in {sys.executable}; pip install 'fusec[torch]'") from error
        reason = f"{type(cause).__name__}: {str(cause).strip()}"
        raise ExportError(f"PyTorch cannot {action}: {reason}") from error


def read_program(path: Path) -> Any:
    causes: list[BaseException | None] = []

    def keep_cause(record: logging.LogRecord) -> bool:
        """PyTorch only logs why it cannot read an archive, and then tries an older layout."""
        causes.extend(record.exc_info[1:2] if record.exc_info else [])
        return not record.exc_info

    with with_its_reason("read it"), path.open("rb") as file:
        import torch

        logger = logging.getLogger("torch.export")
        logger.addFilter(keep_cause)
        try:
            return torch.export.load(file)
        except Exception as error:
            raise causes[0] if causes and causes[0] else error from None
        finally:
            logger.removeFilter(keep_cause)


def refuse_changing_buffers(program: Any) -> None:
    """The exporter drops such writes, so every call after the first would be wrong."""
    signature = program.graph_signature
    if changed := [*signature.buffers_to_mutate.values(), *signature.parameters_to_mutate.values()]:
        raise ExportError(
            f"each call changes the module's '{changed[0]}'; export it after module.eval(), "
            "or make that tensor an input and an output"
        )


def results_of(program: Any) -> list[Any]:
    return [
        spec for spec in program.graph_signature.output_specs if spec.kind.name == "USER_OUTPUT"
    ]


def refuse_constant_results(program: Any) -> None:
    """The exporter fails on them, with a message that names no cause."""
    for spec in results_of(program):
        if (constant := getattr(spec.arg, "value", None)) is not None:
            raise ExportError(
                f"the module returns the constant {constant!r}, which PyTorch cannot export to "
                "ONNX; leave it out, or return it as a tensor"
            )


def describe_range(sizes: Any) -> str:
    # PyTorch says 2 for a size that it only assumed not to be 0 or 1, and lets a call have those.
    least = sizes.lower if sizes.lower > 2 else 0
    return f"{least}..{sizes.upper if sizes.upper < LEAST_UNBOUNDED else ''}"


def name_and_bound_sizes(model: Any, program: Any) -> None:
    """A program calls its sizes `s77` and the like. Each gets the name of its first axis."""
    ranges = {str(size): sizes for size, sizes in program.range_constraints.items()}
    names: dict[str, str] = {}
    for value in model.graph.inputs:
        for axis, size in enumerate(value.shape):
            if not isinstance(size, int):
                name = names.setdefault(str(size), f"{value.name}_{axis}")
                if str(size) in ranges:
                    model.metadata_props[BOUNDS_KEY + name] = describe_range(ranges[str(size)])
    for value in (*model.graph.inputs, *model.graph.outputs):
        if value.shape is not None:
            value.shape = type(value.shape)([names.get(str(size), size) for size in value.shape])


def name_results(model: Any, program: Any) -> None:
    """The exporter names an output after its last op. One in a dict gets the name of its key."""
    from torch.utils._pytree import tree_leaves_with_path

    leaves = tree_leaves_with_path(program.call_spec.out_spec.unflatten(results_of(program)))
    paths = [path for path, spec in leaves if not hasattr(spec.arg, "value")]
    taken = {value.name for value in model.graph.inputs} | model.graph.initializers.keys()
    taken |= {value.name for node in model.graph.all_nodes() for value in node.outputs}
    for value, path in zip(model.graph.outputs, paths, strict=True):
        name = "_".join(str(step).strip(".[]'") for step in path)
        if name.isidentifier() and name not in taken and value.producer():
            value.name = name
            taken.add(name)


def write_onnx(program: Any, folder: Path) -> None:
    refuse_constant_results(program)
    with with_its_reason("export it to ONNX"):
        import torch

        exported = torch.onnx.export(program, verbose=False)
    refuse_changing_buffers(exported.exported_program)
    name_and_bound_sizes(exported.model, program)
    name_results(exported.model, program)
    exported.save(folder / MODEL_FILE, external_data=True)


if __name__ == "__main__":
    try:
        write_onnx(read_program(Path(sys.argv[1])), Path(sys.argv[2]))
    except ExportError as refusal:
        Path(sys.argv[2], "reason").write_text(str(refusal), "utf-8")
        sys.exit(1)
