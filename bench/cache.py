"""Makes the folder of a benchmark or hub model on first use, and keeps it outside the checkout.

Usage: python -m bench.cache NAME...   prints each folder, and the flags that compile its model
"""

import dataclasses
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

import onnx

from bench import (
    converted_models,
    generative_models,
    hub_models,
    models,
    packaged_models,
    quantised_models,
)
from bench.converted_models import CONVERTED_MODELS
from bench.folders import TOLERANCE, Tensors, read_folder, run_unoptimised, write_data_set
from bench.generative_models import GENERATIVE_MODELS
from bench.hub_models import HUB_MODELS, from_timm, traced
from bench.models import MODELS
from bench.packaged_models import PACKAGED_MODELS
from bench.quantised_models import QUANTISED_MODELS

CACHE = Path(os.environ.get("FUSEC_DEV_CACHE", Path.home() / ".cache/fusec-dev")) / "models"

TRACED_RESNET50 = dataclasses.replace(HUB_MODELS["hub_resnet50"], fetch=traced(from_timm))
DOWNLOADED_MODELS = HUB_MODELS | {"hub_resnet50_traced": TRACED_RESNET50} | GENERATIVE_MODELS


def tolerance_of(name: str) -> float:
    if name == "hub_piper":
        # It magnifies rounding: ONNX Runtime's own optimisations move its output by 4e-4.
        return 1e-3
    return CONVERTED_MODELS[name].tolerance if name in CONVERTED_MODELS else TOLERANCE


def write_model(name: str, path: Path) -> Tensors:
    if name in DOWNLOADED_MODELS:
        return DOWNLOADED_MODELS[name].write(path)
    if name in PACKAGED_MODELS:
        return PACKAGED_MODELS[name](path)
    if name in QUANTISED_MODELS:
        return QUANTISED_MODELS[name].write(path)
    case = MODELS[name]()
    onnx.save(case.model, path)
    return case.inputs


def fill_folder(name: str, folder: Path) -> None:
    if converted := CONVERTED_MODELS.get(name):
        inputs, outputs = converted.write(folder / converted.file_name)
    else:
        inputs = write_model(name, folder / "model.onnx")
        outputs = run_unoptimised(folder / "model.onnx", inputs)
    write_data_set(folder, 0, inputs, outputs)


def digest_of(sources: list[ModuleType]) -> str:
    return hashlib.sha256(b"".join(Path(str(s.__file__)).read_bytes() for s in sources)).hexdigest()


def recipe_of(name: str) -> str:
    """A digest of the file that defines the model, which shows when a folder is out of date."""
    sources = [hub_models] if name in DOWNLOADED_MODELS else [models]
    if name in GENERATIVE_MODELS:
        sources = [generative_models]
    if name in PACKAGED_MODELS:
        sources = [packaged_models]
    if name in CONVERTED_MODELS:
        sources = [converted_models]
    if name in QUANTISED_MODELS:
        sources.append(quantised_models)
    return digest_of(sources)


def made_once(name: str, recipe: str, fill: Callable[[Path], None]) -> Path:
    folder = CACHE / name
    if (folder / "recipe").exists() and (folder / "recipe").read_text() == recipe:
        return folder
    print(f"Making {folder}", file=sys.stderr)
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE, prefix=".") as scratch:
        draft = Path(scratch, name)
        draft.mkdir()
        fill(draft)
        (draft / "recipe").write_text(recipe)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    return folder


def cached_folder(name: str) -> Path:
    return made_once(name, recipe_of(name), partial(fill_folder, name))


if __name__ == "__main__":
    for folder in map(cached_folder, sys.argv[1:]):
        print(folder, *read_folder(folder).dim_flags())
