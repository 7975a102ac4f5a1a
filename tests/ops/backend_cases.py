"""The backend tests of the installed onnx package, as folders that `fusec verify` reads."""

import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests

SUITES = ["node", "simple"]


@cache
def backend_cases(suite):
    with warnings.catch_warnings(action="ignore"):  # some cases overflow on purpose
        return sorted(load_model_tests(kind=suite), key=lambda case: case.name)


def as_proto(value, port):
    if isinstance(value, onnx.TensorProto):
        return value
    if port.type.HasField("sequence_type"):
        return numpy_helper.from_list(value, port.name)
    if port.type.HasField("optional_type"):
        return numpy_helper.from_optional(value, port.name)
    return numpy_helper.from_array(np.asarray(value), port.name)


def folder_of(case, root):
    """The package holds some cases as folders. The others are written under `root`, once."""
    if case.model_dir:
        return Path(case.model_dir)
    folder = root / case.kind / case.name
    if folder.exists():
        return folder
    folder.mkdir(parents=True)
    onnx.save(case.model, folder / "model.onnx")
    graph = case.model.graph
    for number, (inputs, outputs) in enumerate(case.data_sets):
        data = folder / f"test_data_set_{number}"
        data.mkdir()
        for role, values, ports in (
            ("input", inputs, graph.input),
            ("output", outputs, graph.output),
        ):
            for index, (value, port) in enumerate(zip(values, ports, strict=True)):
                (data / f"{role}_{index}.pb").write_bytes(as_proto(value, port).SerializeToString())
    return folder


def relative_tolerance(case):
    """ONNX's runner allows a bfloat16 output two units in its last place."""
    types = (
        {port.type.tensor_type.elem_type for port in case.model.graph.output} if case.model else {}
    )
    return max(case.rtol, 2**-6) if types == {onnx.TensorProto.BFLOAT16} else case.rtol


def folders_by_tolerance(cases, root):
    """For each set of tolerance flags, the folders that ONNX's runner holds to it."""
    groups = defaultdict(list)
    for case in cases:
        flags = ("--rtol", str(relative_tolerance(case)), "--atol", str(case.atol))
        groups[flags].append(folder_of(case, root))
    return groups
