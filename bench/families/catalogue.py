"""Each family in each of its formats, exported on first use and kept outside the checkout."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import converted_models
from bench.cache import digest_of, made_once
from bench.families import keras_applications, torch_modules
from bench.folders import ModelFolder, Tensors, read_tensors, write_data_set

FILE_NAMES = {
    "keras": "model.pb",
    "coreml": "model.mlpackage",
    "pt2": "model.pt2",
    "onnx": "model.onnx",
}

NEED_NEWER_EXPORTER = {"gpt2", "gpt_neox", "llama"}  # the older lacks torch.diff


def write_package(program: Any, path: Path) -> None:
    """coremltools lacks a few of PyTorch's ops, so those are first spelled with others."""
    import coremltools as ct
    import torch

    aten, usual = torch.ops.aten, torch.export.default_decompositions()
    missing = [aten.diff.default, aten.new_ones.default, aten.where.ScalarOther]
    spellings = {op: usual[op] for op in missing}
    spellings |= {aten.alias.default: torch.clone, aten.__and__.Tensor: torch.bitwise_and}
    ct.convert(
        program.run_decompositions(spellings),
        convert_to="mlprogram",
        compute_precision=ct.precision.FLOAT32,
        skip_model_load=True,
    ).save(str(path))


def write_module(family: str, path: Path) -> list[tuple[Tensors, Tensors]]:
    import torch

    module = torch_modules.random_module(family)
    examples = [torch_modules.MEMBERS[family].examples(1, seed) for seed in (0, 1)]
    arguments = (torch.from_numpy(examples[0]),)
    if path.suffix == ".mlpackage":
        write_package(torch.export.export(module, arguments), path)
    elif path.suffix == ".pt2":
        torch.export.save(torch.export.export(module, arguments), path)
    elif family in NEED_NEWER_EXPORTER:
        torch.onnx.export(module, arguments, path, verbose=False)
    else:  # by the older exporter, since a .pt2 goes through the newer one
        torch.backends.mha.set_fastpath_enabled(False)  # it cannot export the fused op
        torch.onnx.export(module, arguments, path, opset_version=17, dynamo=False)
    return [({"x": x}, {"y": module(torch.from_numpy(x)).numpy()}) for x in examples]


@dataclass(frozen=True)
class Export:
    library: str  # "keras" or "torch"
    family: str
    format: str

    def as_onnx(self) -> "Export":
        return Export(self.library, self.family, "onnx")

    def folder(self) -> Path:
        source = keras_applications if self.library == "keras" else torch_modules
        name = f"family_{self.library}_{self.family}_{self.format}"
        return made_once(
            name, digest_of([source, converted_models, sys.modules[__name__]]), self._fill
        )

    def data_sets(self) -> list[ModelFolder]:
        """The model with each of two inputs, and what its framework gives for them."""
        folder = self.folder()
        model = folder / FILE_NAMES[self.format]
        return [
            ModelFolder(model, read_tensors(data, "input"), read_tensors(data, "output"), {})
            for data in sorted(folder.glob("test_data_set_*"))
        ]

    def _fill(self, folder: Path) -> None:
        path = folder / FILE_NAMES[self.format]
        if self.library == "keras" and self.format == "onnx":
            frozen = Export("keras", self.family, "keras").folder()
            keras_applications.convert_to_onnx(frozen / FILE_NAMES["keras"], path)
            for data in frozen.glob("test_data_set_*"):
                shutil.copytree(data, folder / data.name)
            return
        write = keras_applications.write_frozen if self.library == "keras" else write_module
        for number, (inputs, outputs) in enumerate(write(self.family, path)):
            write_data_set(folder, number, inputs, outputs)


EXPORTS = {
    f"{format}_{family}": Export(library, family, format)
    for library, members, formats in [
        ("keras", list(keras_applications.MEMBERS), ["keras"]),
        ("torch", list(torch_modules.MEMBERS), ["coreml", "pt2"]),
    ]
    for format in formats
    for family in members
}
