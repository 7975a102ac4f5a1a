"""SmolLM2-135M in a stream of fusec's, beside ONNX Runtime GenAI and, with --peers, llama.cpp.

fusec and GenAI run the file that GenAI's builder writes. llama.cpp is built for this processor, and
runs the same model in Q4_0, with or without flash attention, whichever is faster at each task. The
tasks are a prompt of 128 tokens, and 16 tokens one at a time after 128 and after 1,024.

The KL divergence is that of fusec's prediction from GenAI's, as a mean over a text of 64 tokens.
The bandwidth counts the weights and the cache that a step reads, and stands beside the most that a
loop of loads gets from one core. A gain is the time of decoding on one thread over that on two.
"""

import json
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from bench.folders import Array
from bench.generated import StepError
from bench.language.files import PRECISIONS, genai_folder, gguf_file
from bench.language.readers import FusecReader, GenAiReader, LlamaReader, Reader
from bench.rates.loops import memory_bandwidth
from bench.sections.section import (
    Columns,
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

PROMPT, LONG_CACHE, STEPS, COMPARED = 128, 1024, 16, 64
# A phrase that repeats, so that the model is sure of itself and rounding does not grow.
TOKENS = np.resize(np.arange(1000, 1020), LONG_CACHE + STEPS)
TEXT = (
    "The ferry left the harbour an hour late, because the fog had not lifted. Most of the"
    " passengers stayed inside and drank tea, but two children stood at the rail and counted the"
    " gulls. By noon the island came into view: first the lighthouse, then the church, and at last"
    " the row of white houses along the shore, where their grandmother was already waiting."
)
# From GenAI's. Its builder and Q4_0 both round blocks of 32 weights, and to much the same values.
MOST_DIVERGENCE_OF_PEER = 0.05

Task = Callable[[Reader], float]  # gives its seconds
Times = Sequence[float]  # one for each round


def predictions(reader: Reader, tokens: Array) -> Array:
    """The logarithms of the probabilities after each token."""
    reader.truncate(0)
    logits = np.array([reader.read(token) for token in tokens[:, None]], np.float64)
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


def divergences(folder: Path, reference: Reader, readers: list[Reader]) -> list[float]:
    from tokenizers import Tokenizer

    tokens = np.array(Tokenizer.from_file(str(folder / "tokenizer.json")).encode(TEXT).ids)
    expected, *others = (predictions(each, tokens[:COMPARED]) for each in [reference, *readers])
    return [float((np.exp(expected) * (expected - own)).sum(axis=1).mean()) for own in others]


def fill(reader: Reader, length: int) -> Array:
    reader.truncate(0)
    return reader.read(TOKENS[:length])


def last_logits(reader: Reader) -> Array:
    fill(reader, PROMPT)
    return [reader.read(token) for token in TOKENS[PROMPT : PROMPT + STEPS, None]][-1]


def read_prompt(reader: Reader) -> float:
    reader.truncate(0)
    start = time.perf_counter()
    reader.read(TOKENS[:PROMPT])
    return time.perf_counter() - start


def decode_after(length: int, reader: Reader) -> float:
    reader.truncate(length)
    start = time.perf_counter()
    for token in TOKENS[length : length + STEPS, None]:
        reader.read(token)
    return time.perf_counter() - start


def take_turns(task: Task, readers: list[Reader], length: int, seconds: float) -> list[Times]:
    """Each starts with so many tokens in its cache."""
    for reader in readers:
        fill(reader, length)
    rounds: list[list[float]] = []
    end = time.perf_counter() + seconds
    while len(rounds) < FEWEST_ROUNDS or time.perf_counter() < end:
        rounds.append([task(reader) for reader in readers])
    return list(zip(*rounds, strict=True))


def fastest(times: list[Times]) -> Times:
    return min(times, key=statistics.median)


def llama_readers(threads: int) -> list[Reader]:
    return [LlamaReader(gguf_file(), threads, flash) for flash in (False, True)]


# The name in the headings, the task, the tokens in the cache before it, and those that it reads.
TASKS: list[tuple[str, Task, int, int]] = [
    ("decoding", partial(decode_after, PROMPT), PROMPT, STEPS),
    ("at 1,024", partial(decode_after, LONG_CACHE), LONG_CACHE, STEPS),
    ("prompt", read_prompt, PROMPT, PROMPT),
]


def speeds(readers: list[Reader], seconds: float) -> Row:
    row: Row = {}
    for name, task, length, tokens in TASKS:
        ours, genai, *llamas = take_turns(task, readers, length, seconds)
        row[f"{name.capitalize()}, tokens/s"] = tokens / statistics.median(ours)
        row[f"GenAI, {name}"] = quartiles_of_ratio(genai, ours)
        if llamas:
            row[f"llama.cpp, {name}"] = quartiles_of_ratio(fastest(llamas), ours)
    return row


def gains(folder: Path, options: Options) -> Row:
    readers: list[Reader] = [FusecReader(folder, threads, options.target) for threads in (1, 2)]
    readers += llama_readers(1) + llama_readers(2)
    one, two, *llamas = take_turns(partial(decode_after, PROMPT), readers, PROMPT, options.seconds)
    return {
        "Gain": quartiles_of_ratio(one, two),
        "llama.cpp's gain": quartiles_of_ratio(fastest(llamas[:2]), fastest(llamas[2:])),
    }


def bytes_of_cache(folder: Path, length: int) -> int:
    decoder = json.loads((folder / "genai_config.json").read_text())["model"]["decoder"]
    heads = 2 * decoder["num_hidden_layers"] * decoder["num_key_value_heads"]
    return int(length * heads * decoder["head_size"] * np.float32().itemsize)


def measure(name: str, options: Options) -> Row:
    folder = genai_folder(name)
    ours = FusecReader(folder, options.threads, options.target)
    genai = GenAiReader(folder, options.threads)
    llamas = llama_readers(options.threads) if options.peers and PRECISIONS[name] == "int4" else []
    error = relative_error(last_logits(ours), last_logits(genai))
    if not error <= (F32 if PRECISIONS[name] == "fp32" else INT8):
        raise StepError(f"the logits are off by {error:.1e} of the largest")
    divergence, *of_llamas = divergences(folder, genai, [ours, *llamas])
    if not all(each <= MOST_DIVERGENCE_OF_PEER for each in of_llamas):
        raise StepError(f"llama.cpp's predictions diverge by {max(of_llamas):.2f}")
    row = speeds([ours, genai, *llamas], options.seconds)
    step_bytes = ours.bytes_of_weights() + bytes_of_cache(folder, PROMPT + STEPS // 2)
    row["Decoding, GB/s"] = step_bytes * row["Decoding, tokens/s"] / 1e9
    row["Memory, GB/s"] = memory_bandwidth() / 1e9
    row |= gains(folder, options) if llamas else {}
    return row | {"KL": divergence, "Error": error}


def speed_columns(name: str) -> Columns:
    return {
        f"{name.capitalize()}, tokens/s": show_count,
        f"GenAI, {name}": show_ratio,
        f"llama.cpp, {name}": show_ratio,
    }


SPEEDS = {heading: show for name, *_ in TASKS for heading, show in speed_columns(name).items()}
DETAILS: Columns = {
    "Decoding, GB/s": "{:.1f}".format,
    "Memory, GB/s": "{:.1f}".format,
    "Gain": show_ratio,
    "llama.cpp's gain": show_ratio,
    "KL": show_error,
    "Error": show_error,
}
SECTION = Section("language", __doc__, list(PRECISIONS), measure, {**SPEEDS, **DETAILS}, seconds=3)
