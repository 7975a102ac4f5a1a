"""Prints the tables of a byte-level BPE tokeniser, from its tokenizer.json, as C."""

import json
import sys
from pathlib import Path


def characters_of_bytes() -> list[str]:
    """A byte that prints stands for itself. The others take the characters from 256 on."""
    others = iter(range(256, 512))
    return [chr(b if 32 < b < 127 or (b > 160 and b != 173) else next(others)) for b in range(256)]


def main() -> None:
    file = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    ids: dict[str, int] = file["model"]["vocab"]
    characters = characters_of_bytes()
    escapes = {character: f"\\{byte:03o}" for byte, character in enumerate(characters)}
    special = {token["id"] for token in file["added_tokens"]}

    print("static const char *const token_texts[] = { /* NULL for a special token */")
    texts = {number: text for text, number in ids.items() if number not in special}
    for number in range(max(texts.keys() | special) + 1):
        print(f'"{"".join(map(escapes.__getitem__, texts[number]))}",' if number in texts else "0,")
    print("};\nstatic const int byte_tokens[256] = { /* -1 if it has none */")
    print(", ".join(str(ids.get(character, -1)) for character in characters))
    print("};\nstatic const struct { int left, right, merged; } merges[] = {")
    for merge in file["model"]["merges"]:
        left, right = merge.split(" ") if isinstance(merge, str) else merge
        print(f"{{{ids[left]}, {ids[right]}, {ids[left + right]}}},")
    print("};")


if __name__ == "__main__":
    main()
