"""Trained models from the Hugging Face hub, as published or as PyTorch exports them.

The packages that fetch and export them are in requirements-full.txt. They are imported only when
a model is made, so a cached model needs none of them.
"""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.folders import Tensors


@dataclass(frozen=True)
class HubModel:
    repository: str
    fetch: Callable[[str, Tensors, Path], None]
    make_inputs: Callable[[], Tensors]

    def write(self, path: Path) -> Tensors:
        """Write the model to `path`, and return inputs for it."""
        inputs = self.make_inputs()
        self.fetch(self.repository, inputs, path)
        return inputs


def image() -> Tensors:
    return {"image": np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)}


def sentence(length: int = 128, words: int = 100) -> Tensors:
    """So many random tokens, padded to `length`."""
    mask = (np.arange(length) < words).astype(np.int64)[None]
    ids = np.random.default_rng(0).integers(1000, 30000, mask.shape) * mask
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(mask)}


def published(repository: str, _inputs: Tensors, path: Path) -> None:
    from huggingface_hub import hf_hub_download

    shutil.copyfile(hf_hub_download(repository, "onnx/model.onnx"), path)


def export(module: Any, inputs: Tensors, path: Path, *, dynamo: bool) -> None:
    """Export a classifier with PyTorch's current exporter, or with its older, tracing one."""
    import torch

    torch.onnx.export(
        module.eval(),
        tuple(torch.from_numpy(value) for value in inputs.values()),
        path,
        input_names=list(inputs),
        output_names=["logits"],
        dynamo=dynamo,
        external_data=False,
        verbose=False,
    )


def from_timm(repository: str, inputs: Tensors, path: Path, *, dynamo: bool = True) -> None:
    import timm

    export(timm.create_model(f"hf-hub:{repository}", pretrained=True), inputs, path, dynamo=dynamo)


def from_transformers(repository: str, inputs: Tensors, path: Path, *, dynamo: bool = True) -> None:
    from transformers import AutoModelForImageClassification

    export(AutoModelForImageClassification.from_pretrained(repository), inputs, path, dynamo=dynamo)


def traced(fetch: Callable[..., None]) -> Callable[[str, Tensors, Path], None]:
    return partial(fetch, dynamo=False)


HUB_MODELS = {
    "hub_resnet18": HubModel("timm/resnet18.a1_in1k", from_timm, image),
    "hub_resnet18_traced": HubModel("timm/resnet18.a1_in1k", traced(from_timm), image),
    "hub_resnet50": HubModel("timm/resnet50.a1_in1k", from_timm, image),
    "hub_minilm": HubModel("Xenova/all-MiniLM-L6-v2", published, sentence),
    "hub_minilm_16": HubModel("Xenova/all-MiniLM-L6-v2", published, partial(sentence, 16, 16)),
    "hub_vit": HubModel("google/vit-base-patch16-224", from_transformers, image),
    "hub_vit_traced": HubModel("google/vit-base-patch16-224", traced(from_transformers), image),
}
