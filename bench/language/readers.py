"""Each runtime behind one interface. All are called from Python, and keep their cache in place."""

import json
import logging
import re
from pathlib import Path
from typing import Protocol

import numpy as np

from bench.folders import Array
from bench.generated import StepError

MOST_TOKENS = 1280
STATE = {"past_key_values.*": "present.*"}


class Reader(Protocol):
    def truncate(self, length: int) -> None:
        """Forget all but the first tokens."""

    def read(self, tokens: Array) -> Array:
        """Take more tokens, and return the logits after the last."""


class FusecReader:
    def __init__(self, folder: Path, threads: int, target: str) -> None:
        import fusec

        self.model = fusec.load(
            folder / "model.onnx", state=STATE, threads=threads, target=target, cache=False
        )
        self.stream = self.model.stream()

    def truncate(self, length: int) -> None:
        self.stream.truncate(length)

    def read(self, tokens: Array) -> Array:
        mask = np.ones((1, self.stream.length + len(tokens)), np.int64)
        outputs = self.stream.run({"input_ids": tokens[None], "attention_mask": mask})
        return np.asarray(outputs["logits"][0, -1])

    def bytes_of_weights(self) -> int:
        """Those that the products read, as fusec stores them. A step reads little else."""
        lengths = ["sequence_length", "past_sequence_length", "total_sequence_length"]
        dims = {"batch_size": (1, 1)} | dict.fromkeys(lengths, (1, MOST_TOKENS))
        program = self.model.with_options(dims=dims).dump("loops")
        calls = " ".join(re.findall(r'\((.*)\)  # ".*MatMul', program))
        read = set(re.findall(r"const\d+", calls))
        constants = re.findall(r"^(const\d+): [a-z]+(\d+)\[(\d+)\]", program, re.M)
        return sum(int(bits) // 8 * int(count) for name, bits, count in constants if name in read)


class GenAiReader:
    def __init__(self, folder: Path, threads: int) -> None:
        import onnxruntime_genai as genai

        config = genai.Config(str(folder))
        session = {"intra_op_num_threads": threads}
        config.overlay(json.dumps({"model": {"decoder": {"session_options": session}}}))
        self.model = genai.Model(config)
        parameters = genai.GeneratorParams(self.model)
        parameters.set_search_options(max_length=MOST_TOKENS)
        self.generator = genai.Generator(self.model, parameters)

    def truncate(self, length: int) -> None:
        self.generator.rewind_to(length)

    def read(self, tokens: Array) -> Array:
        self.generator.append_tokens(tokens.astype(np.int32))
        return np.asarray(self.generator.get_logits()[0, -1])


class LlamaReader:
    """Through llama.cpp's C interface, with its defaults for all else."""

    def __init__(self, file: Path, threads: int, flash_attention: bool) -> None:
        import llama_cpp as llama

        logging.getLogger("llama-cpp-python").setLevel(logging.ERROR)
        llama.llama_backend_init()
        self.llama = llama
        self.model = llama.llama_model_load_from_file(
            bytes(file), llama.llama_model_default_params()
        )
        parameters = llama.llama_context_default_params()
        parameters.n_ctx, parameters.flash_attn_type = MOST_TOKENS, int(flash_attention)
        parameters.n_threads = parameters.n_threads_batch = threads
        self.context = self.model and llama.llama_init_from_model(self.model, parameters)
        if not self.context:
            raise StepError(f"llama.cpp cannot load {file}")
        self.words = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(self.model))

    def truncate(self, length: int) -> None:
        self.llama.llama_memory_seq_rm(self.llama.llama_get_memory(self.context), 0, length, -1)

    def read(self, tokens: Array) -> Array:
        llama = self.llama
        given = (llama.llama_token * len(tokens))(*tokens.tolist())
        if status := llama.llama_decode(self.context, llama.llama_batch_get_one(given, len(given))):
            raise StepError(f"llama.cpp's llama_decode gave {status}")
        logits = llama.llama_get_logits_ith(self.context, -1)
        return np.ctypeslib.as_array(logits, [self.words]).copy()
