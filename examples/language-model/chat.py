"""Chats with a language model that takes ChatML, such as SmolLM2 or Qwen. It keeps its cache from
one token to the next, and from one turn to the next."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

import fusec

END_OF_TURN = "<|im_end|>"


def last_logits(stream: fusec.Stream, tokens: list[int]) -> NDArray[np.float32]:
    held, total = stream.length, stream.length + len(tokens)
    offered = {
        "input_ids": [tokens],
        "attention_mask": np.ones((1, total), np.int64),
        "position_ids": [list(range(held, total))],
    }
    logits = stream.run({port.name: offered[port.name] for port in stream.inputs})["logits"]
    return np.asarray(logits[0, -1], np.float32)


def reply(
    stream: fusec.Stream, tokeniser: Tokenizer, prompt: str, temperature: float, most: int
) -> Iterator[str]:
    random, decoder = np.random.default_rng(), DecodeStream(skip_special_tokens=True)
    logits = last_logits(stream, tokeniser.encode(prompt).ids)
    for _ in range(most):
        # The largest after adding Gumbel noise is a draw from the softmax.
        token = int(np.argmax(logits + temperature * random.gumbel(size=len(logits))))
        if token == tokeniser.token_to_id(END_OF_TURN):
            return
        yield decoder.step(tokeniser, token) or ""
        logits = last_logits(stream, [token])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with model.onnx and tokenizer.json")
    parser.add_argument("--temperature", type=float, default=0.2, help="0 picks the likeliest")
    parser.add_argument("--tokens", type=int, default=256, help="the most in one reply")
    options = parser.parse_args()

    tokeniser = Tokenizer.from_buffer((options.folder / "tokenizer.json").read_bytes())
    model = fusec.load(options.folder / "model.onnx", state={"past_key_values.*": "present.*"})
    stream = model.stream()
    before = "<|im_start|>system\nYou are a helpful AI assistant."
    while True:
        try:
            words = input("> ")
        except EOFError:
            return
        prompt = f"{before}{END_OF_TURN}\n<|im_start|>user\n{words}{END_OF_TURN}\n"
        prompt += "<|im_start|>assistant\n"
        for piece in reply(stream, tokeniser, prompt, options.temperature, options.tokens):
            print(piece, end="", flush=True)
        print()
        before = ""


if __name__ == "__main__":
    main()
