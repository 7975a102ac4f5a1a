"""examples/language-model on a tiny model with the ports of GenAI's builder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from stateful_models import parse

EXAMPLE = Path(__file__).parents[2] / "examples/language-model"
SPECIAL = ["<|im_start|>", "<|im_end|>"]
MERGES = [["a", "b"], ["Ġ", "ab"], ["b", "Ġ"]]  # the last would cross words
TOKENS = [*SPECIAL, *"abcĠ", *map("".join, MERGES)]


@pytest.fixture
def folder(tmp_path):
    model = parse(
        """
        step (int64[batch_size, sequence_length] input_ids,
              int64[batch_size, total_sequence_length] attention_mask,
              float[batch_size, past_sequence_length, 8] "past_key_values.0")
            => (float[] logits, float[] "present.0")
        <int64[1] rows = {1}, float[9] banned = {-99, -99, 0, 0, 0, 0, 0, 0, 0}> {
            x = Gather(E, input_ids)
            "present.0" = Concat<axis = 1>("past_key_values.0", x)
            sum = ReduceSum("present.0", rows)
            mixed = MatMul(sum, W)
            waves = Sin(mixed)
            logits = Add(waves, banned)
        }""",
        E=(len(TOKENS), 8),
        W=(8, len(TOKENS)),
    )
    onnx.save(model, tmp_path / "model.onnx")
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    bytewise = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    tokeniser = {
        "added_tokens": [
            {"id": number, "content": text, "special": True, **flags}
            for number, text in enumerate(SPECIAL)
        ],
        "pre_tokenizer": bytewise,
        "decoder": bytewise,
        "model": {"type": "BPE", "vocab": {t: i for i, t in enumerate(TOKENS)}, "merges": MERGES},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokeniser))
    return tmp_path


def continuation(folder, prompt, count):
    """By ONNX Runtime, from the start for each token."""
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    ids = list(prompt)
    for _ in range(count):
        feeds = {"input_ids": np.array([ids]), "attention_mask": np.ones((1, len(ids)), np.int64)}
        feeds["past_key_values.0"] = np.zeros((1, 0, 8), np.float32)
        ids.append(int(session.run(["logits"], feeds)[0].argmax()))
    return "".join(TOKENS[number] for number in ids[len(prompt) :]).replace("Ġ", " ")


def test_text_is_generated_from_c(folder, fusec):
    environment = os.environ | {"FUSEC": str(fusec)}
    subprocess.run([EXAMPLE / "build", folder, folder / "out"], env=environment, check=True)
    text = "cab ab b" + " c" * 70  # more than one step's worth
    prompt = map(TOKENS.index, ["c", "ab", "Ġab", "Ġ", "b", *["Ġ", "c"] * 70])
    printed = subprocess.check_output([folder / "out/generate", text, "12"], text=True)
    assert printed == text + continuation(folder, list(prompt), 12) + "\n"


@pytest.mark.full
def test_a_chat_replies(folder):
    from tokenizers import Tokenizer

    command = [sys.executable, EXAMPLE / "chat.py", folder, "--temperature=0", "--tokens=12"]
    printed = subprocess.check_output(command, input="cab\n", text=True)
    turns = "system\nYou are a helpful AI assistant.", "user\ncab", "assistant\n"
    prompt = "<|im_end|>\n".join(f"<|im_start|>{turn}" for turn in turns)
    ids = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(prompt).ids
    assert printed == f"> {continuation(folder, ids, 12)}\n> "
