"""SmolLM2-135M as ONNX Runtime GenAI's builder writes it: a stream of fusec's, beside GenAI.

In each turn one of them reads a prompt of 128 tokens, and then 16 more tokens one at a time. Both
are called from Python, get the same tokens, and keep their cache in place. The logits after the
last token are compared first.
"""

import json
import os
import shutil
import statistics
import sys
import time
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np

from bench import generated
from bench.cache import made_once
from bench.folders import Array
from bench.sections.section import (
    Options,
    Row,
    Section,
    quartiles_of_ratio,
    show_count,
    show_error,
    show_ratio,
)
from bench.timing import FEWEST_ROUNDS
from bench.zoo.catalogue import F32, INT8, relative_error

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
PRECISIONS = {"smollm2_int4": "int4", "smollm2_int8": "int8", "smollm2_f32": "fp32"}
PROMPT, STEPS = 128, 16


def builder_flags(precision: str) -> list[str]:
    # A pruned head gives only the last token's logits.
    extras = ["hf_token=false", *["prune_lm_head=true"] * (precision != "fp32")]
    return ["-m", REPOSITORY, "-p", precision, "-e", "cpu", "--extra_options", *extras]


def build(flags: list[str], folder: Path) -> None:
    builder = [sys.executable, "-m", "onnxruntime_genai.models.builder"]
    generated.measure([*builder, "-o", folder, "-c", folder / "downloads", *flags])
    shutil.rmtree(folder / "downloads", ignore_errors=True)


class Reader(Protocol):
    def reset(self) -> None: ...

    def read(self, tokens: Array) -> Array:
        """Take more tokens, and return the logits after the last."""


class FusecReader:
    def __init__(self, folder: Path, options: Options) -> None:
        import fusec

        self.stream = fusec.load(
            folder / "model.onnx",
            state={"past_key_values.*": "present.*"},
            threads=options.threads,
            target=options.target,
            cache=False,
        ).stream()

    def reset(self) -> None:
        self.stream.reset()

    def read(self, tokens: Array) -> Array:
        mask = np.ones((1, self.stream.length + len(tokens)), np.int64)
        outputs = self.stream.run({"input_ids": tokens[None], "attention_mask": mask})
        return np.asarray(outputs["logits"][0, -1])


class GenAiReader:
    def __init__(self, folder: Path, options: Options) -> None:
        import onnxruntime_genai as genai

        config = genai.Config(str(folder))
        session = {"intra_op_num_threads": options.threads}
        config.overlay(json.dumps({"model": {"decoder": {"session_options": session}}}))
        self.model = genai.Model(config)
        parameters = genai.GeneratorParams(self.model)
        parameters.set_search_options(max_length=2 * PROMPT)
        self.generator = genai.Generator(self.model, parameters)

    def reset(self) -> None:
        self.generator.rewind_to(0)

    def read(self, tokens: Array) -> Array:
        self.generator.append_tokens(tokens.astype(np.int32))
        return np.asarray(self.generator.get_logits()[0, -1])


def take_turn(reader: Reader, tokens: Array) -> tuple[float, float, Array]:
    """The seconds for the prompt and for the steps, and the last logits."""
    reader.reset()
    start = time.perf_counter()
    logits = reader.read(tokens[:PROMPT])
    middle = time.perf_counter()
    for at in range(PROMPT, PROMPT + STEPS):
        logits = reader.read(tokens[at : at + 1])
    return middle - start, time.perf_counter() - middle, logits


def measure(name: str, options: Options) -> Row:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    flags = builder_flags(PRECISIONS[name])
    folder = made_once(name, " ".join(flags), partial(build, flags))
    ours, theirs = FusecReader(folder, options), GenAiReader(folder, options)
    # A phrase that repeats, so that the model is sure of itself and rounding does not grow.
    tokens = np.resize(np.arange(1000, 1020), PROMPT + STEPS)
    error = relative_error(take_turn(ours, tokens)[2], take_turn(theirs, tokens)[2])
    if not error <= (F32 if PRECISIONS[name] == "fp32" else INT8):
        raise generated.StepError(f"the logits are off by {error:.1e} of the largest")
    rounds: list[tuple[float, ...]] = []
    end = time.perf_counter() + options.seconds
    while len(rounds) < FEWEST_ROUNDS or time.perf_counter() < end:
        rounds.append(take_turn(ours, tokens)[:2] + take_turn(theirs, tokens)[:2])
    our_prompt, our_steps, their_prompt, their_steps = zip(*rounds, strict=True)
    return {
        "Decoding, tokens/s": STEPS / statistics.median(our_steps),
        "GenAI, decoding": quartiles_of_ratio(their_steps, our_steps),
        "Prompt, tokens/s": PROMPT / statistics.median(our_prompt),
        "GenAI, prompt": quartiles_of_ratio(their_prompt, our_prompt),
        "Error": error,
    }


SECTION = Section(
    "language",
    __doc__,
    list(PRECISIONS),
    measure,
    {
        "Decoding, tokens/s": show_count,
        "GenAI, decoding": show_ratio,
        "Prompt, tokens/s": show_count,
        "GenAI, prompt": show_ratio,
        "Error": show_error,
    },
    seconds=5,
)
