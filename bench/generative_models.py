"""Trained models from the hub that generate text or speech, and so have open dimensions.

As in hub_models.py, the packages that fetch and export them are imported only to make a model.
"""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.folders import Tensors
from bench.hub_models import HubModel, traced

Axes = dict[str, dict[int, str]]  # for each input, the names of its open axes

CACHE_NAMES = [f"{layer}.{part}" for layer in range(6) for part in ("key", "value")]


def export_call(
    model: Any, call: Any, inputs: Tensors, axes: Axes, outputs: list[str], path: Path, dynamo: bool
) -> None:
    """Export `call`, a function of tensors that uses `model`."""
    import torch

    module = type("Call", (torch.nn.Module,), {"forward": lambda _, *tensors: call(*tensors)})()
    module.model = model
    shapes = [axes.get(name, {}) for name in inputs]
    open_axes = {"dynamic_shapes": (tuple(shapes),)} if dynamo else {"dynamic_axes": axes}
    torch.onnx.export(
        module.eval(),
        tuple(torch.from_numpy(value) for value in inputs.values()),
        path,
        input_names=list(inputs),
        output_names=outputs,
        dynamo=dynamo,
        external_data=False,
        verbose=False,
        **(open_axes if axes else {}),
    )


def tokens_and_cache(length: int = 1, past: int = 128) -> Tensors:
    random = np.random.default_rng(0)
    cache = {
        f"past.{n}": random.standard_normal((1, 12, past, 64), np.float32) for n in CACHE_NAMES
    }
    return {"input_ids": random.integers(0, 50000, (1, length)), **cache}


def gpt2(repository: str, _inputs: Tensors, path: Path, *, dynamo: bool = True) -> None:
    from transformers import AutoModelForCausalLM, DynamicCache

    model = AutoModelForCausalLM.from_pretrained(repository)

    def step(ids: Any, *past: Any) -> tuple[Any, ...]:
        cache = DynamicCache(zip(past[::2], past[1::2], strict=True))
        logits = model(input_ids=ids, past_key_values=cache, use_cache=True).logits
        return logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))

    axes = {"input_ids": {1: "length"}} | {f"past.{name}": {2: "past"} for name in CACHE_NAMES}
    outputs = ["logits", *(f"present.{name}" for name in CACHE_NAMES)]
    # An exporter takes a size of 1 for a constant, so the example has several tokens.
    export_call(model, step, tokens_and_cache(3, 5), axes, outputs, path, dynamo)


def spectrogram() -> Tensors:
    return {"features": np.random.default_rng(0).uniform(-1, 1, (1, 80, 3000)).astype(np.float32)}


def tokens_and_speech() -> Tensors:
    """The four tokens that start an English transcript, three words, and an encoder's output."""
    ids = np.array([[50258, 50259, 50359, 50363, 440, 1702, 6292]])
    speech = np.random.default_rng(0).standard_normal((1, 1500, 384), np.float32)
    return {"input_ids": ids, "speech": speech}


def whisper(repository: str, inputs: Tensors, path: Path, *, dynamo: bool = True) -> None:
    """Export the half that takes these inputs."""
    from transformers import WhisperForConditionalGeneration

    model = WhisperForConditionalGeneration.from_pretrained(repository)

    def encode(features: Any) -> Any:
        return model.model.encoder(features).last_hidden_state

    def decode(ids: Any, speech: Any) -> Any:
        return model(decoder_input_ids=ids, encoder_outputs=(speech,)).logits

    if "features" in inputs:
        export_call(model, encode, inputs, {}, ["speech"], path, dynamo)
    else:
        export_call(model, decode, inputs, {"input_ids": {1: "length"}}, ["logits"], path, dynamo)


def phonemes() -> Tensors:
    """The words "hello world", at the normal pace and with both noise scales at 0."""
    sounds = [20, 59, 24, 120, 27, 100, 3, 35, 120, 62, 122, 24, 17]
    ids = np.array([[1, 0, *(each for sound in sounds for each in (sound, 0)), 2]])
    scales = np.array([0, 1, 0], np.float32)
    return {"input": ids, "input_lengths": np.array([ids.size]), "scales": scales}


def piper(repository: str, _inputs: Tensors, path: Path) -> None:
    from huggingface_hub import hf_hub_download

    voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    shutil.copyfile(hf_hub_download(repository, voice), path)
    # The frames of 256 samples: about 11 seconds at most.
    path.with_name("bounds.json").write_text('{"/Range_output_0": "1..1000"}')


whisper_tiny = partial(HubModel, "openai/whisper-tiny")

GENERATIVE_MODELS = {
    "hub_distilgpt2": HubModel("distilbert/distilgpt2", gpt2, tokens_and_cache),
    "hub_distilgpt2_traced": HubModel("distilbert/distilgpt2", traced(gpt2), tokens_and_cache),
    "hub_whisper_encoder": whisper_tiny(whisper, spectrogram),
    "hub_whisper_encoder_traced": whisper_tiny(traced(whisper), spectrogram),
    "hub_whisper_decoder": whisper_tiny(whisper, tokens_and_speech),
    "hub_whisper_decoder_traced": whisper_tiny(traced(whisper), tokens_and_speech),
    "hub_piper": HubModel("rhasspy/piper-voices", piper, phonemes),
}
