"""Trained models that are compiled once and run at many sizes, against ONNX Runtime."""

import dataclasses
import subprocess
from contextlib import closing
from functools import partial

import numpy as np
import onnxruntime as ort
import pytest

from bench.cache import cached_folder, tolerance_of
from bench.folders import as_tensor, named_axes, read_folder
from bench.generated import build_c, generate_c, with_seed
from bench.generative_models import tokens_and_cache
from bench.hub_models import sentence
from bench.library import LoadedModel
from bench.packaged_models import vowel

EXPORTERS = pytest.mark.parametrize("exporter", ["", "_traced"], ids=["dynamo", "traced"])
PROMPT = [[7454, 2402, 257, 640, 11, 612, 373, 257]]


class Reference:
    """ONNX Runtime on the graph as written."""

    def __init__(self, folder):
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        self.folder, self.session = folder, ort.InferenceSession(folder.model, options)

    def __call__(self, inputs):
        return [as_tensor(value) for value in self.session.run(None, inputs)]

    def check(self, model, inputs):
        """Return the outputs of `model`, once they are seen to match."""
        actual, expected = model(inputs), self(inputs)
        assert [a.shape for a in actual] == [e.shape for e in expected]
        outputs = dict(zip(self.folder.outputs, expected, strict=True))
        error = dataclasses.replace(self.folder, outputs=outputs).error_of(actual)
        assert error <= tolerance_of(self.folder.model.parent.name)
        return actual


class Program:
    """The generated C, run through the program of `compile --main`."""

    def __init__(self, fusec, folder, directory):
        self.folder, self.program = folder, directory / "program"
        self.axes = named_axes(folder.model)
        generate_c(fusec, folder, directory, "--main")
        build_c("cc", self.program, "-Wall", "-Wextra", "-Werror")

    def __call__(self, inputs):
        values = with_seed(self.program.parent, inputs.values())
        files = [self.program.with_name(f"in{i}.npy") for i in range(len(values))]
        results = [self.program.with_name(f"out{i}.npy") for i in range(len(self.folder.outputs))]
        for path, value in zip(files, values, strict=True):
            np.save(path, value)
        sizes = [
            f"{dim}={inputs[name].shape[axis]}"
            for dim, (name, axis) in self.axes.items()
            if dim in self.folder.bounds
        ]
        subprocess.run([self.program, *files, *results, *sizes], check=True)
        return [np.load(path) for path in results]


def load_with_cache(fusec, model, dims, cache):
    """Each compilation then leaves one file in the folder `cache`."""
    return LoadedModel(fusec, model, dims, **{"cache": str(cache), "cache-size": 1 << 16})


@pytest.fixture(params=["library", "c"])
def compile_once(request, fusec, tmp_path):
    """Gives a function that returns the reference for a model, and the model within bounds."""
    loaded = []

    def prepare(name, **bounds):
        folder = read_folder(cached_folder(name))
        folder = dataclasses.replace(folder, bounds=folder.bounds | bounds)
        if request.param == "c":
            return Reference(folder), Program(fusec, folder, tmp_path)
        loaded.append(load_with_cache(fusec, folder.model, folder.dims | folder.bounds, tmp_path))
        return Reference(folder), loaded[-1]

    yield prepare
    for model in loaded:
        model.close()
        assert len(list(tmp_path.iterdir())) == 1


def generate(step, count=32):
    """Choose the likeliest token `count` times, starting from an empty cache."""
    inputs = tokens_and_cache(past=0) | {"input_ids": np.array(PROMPT)}
    tokens = []
    for _ in range(count):
        logits, *cache = step(inputs)
        tokens.append(int(logits[0, -1].argmax()))
        inputs = dict(zip(inputs, [np.array([tokens[-1:]]), *cache], strict=True))
    return tokens


@pytest.mark.full
@EXPORTERS
def test_distilgpt2_within_bounds(compile_once, exporter):
    reference, model = compile_once(f"hub_distilgpt2{exporter}", length="1..16", past="0..64")
    assert generate(partial(reference.check, model)) == generate(reference)
    for length, past in [(1, 0), (16, 0), (3, 5), (16, 64)]:
        reference.check(model, tokens_and_cache(length, past))


@pytest.mark.full
@EXPORTERS
def test_distilgpt2_with_no_bounds_needs_few_compilations(fusec, exporter, tmp_path):
    folder = read_folder(cached_folder(f"hub_distilgpt2{exporter}"))
    reference = Reference(folder)
    with closing(load_with_cache(fusec, folder.model, {}, tmp_path)) as model:
        assert generate(partial(reference.check, model)) == generate(reference)
    assert 1 <= len(list(tmp_path.iterdir())) <= 4


@pytest.mark.full
def test_minilm(compile_once):
    reference, model = compile_once("hub_minilm", batch_size="1..8", sequence_length="1..512")
    for batch, length in [(1, 1), (8, 7), (3, 37), (1, 128), (1, 512)]:
        rows = [sentence(length, length - row % length) for row in range(batch)]
        reference.check(model, {name: np.vstack([row[name] for row in rows]) for name in rows[0]})


@pytest.mark.full
@EXPORTERS
def test_whisper_decoder(compile_once, exporter):
    reference, model = compile_once(f"hub_whisper_decoder{exporter}", length="1..448")
    inputs = reference.folder.inputs
    for length in (1, 4, 33):
        reference.check(model, inputs | {"input_ids": np.resize(inputs["input_ids"], (1, length))})


@pytest.mark.full
def test_piper(compile_once):
    reference, model = compile_once("hub_piper", phonemes="1..200")
    ids = reference.folder.inputs["input"]
    for length, slowness in [(3, 1), (15, 1.3), (57, 0.9)]:
        inputs = {"input": np.resize(ids, (1, length)), "input_lengths": np.array([length])}
        reference.check(model, inputs | {"scales": np.float32([0, slowness, 0])})


@pytest.mark.parametrize(("rate", "samples"), [(16000, 576), (8000, 288)])
def test_silero_follows_a_stream(compile_once, rate, samples):
    reference, model = compile_once(
        "silero_vad", input_0="1..3", input_1="288..576", state_1="1..3"
    )
    sound = np.concatenate([vowel(6 * 576), np.zeros(4 * 576, np.float32)])[:: 16000 // rate]
    state = np.zeros((2, 2, 128), np.float32)
    for chunk in sound.reshape(-1, samples):
        inputs = {"input": np.stack([chunk, chunk[::-1] / 2]), "state": state, "sr": np.array(rate)}
        _, state = reference.check(model, inputs)


@pytest.mark.parametrize(
    "name", ["silero_vad_sequence", "magika", "random_forest", "gradient_boosting"]
)
def test_any_number_of_rows(compile_once, name):
    (dim,) = read_folder(cached_folder(name)).dims
    reference, model = compile_once(name, **{dim: "1..40"})
    inputs = reference.folder.inputs
    first, rows = next(iter(inputs.items()))
    for count in (1, 2, 17):
        reference.check(model, inputs | {first: np.resize(rows, (count, rows.shape[1]))})
