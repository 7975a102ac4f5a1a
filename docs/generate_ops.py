"""Writes docs/ops/, a table of the ops of each dialect, from the files in schemas/."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import yaml
from onnx import defs

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "docs" / "ops"
NOTICE = "<!-- Made from schemas/ by `./dev docs`; edit the schemas instead. -->"
NOTES = {"like": "Like", "inplace": "In place", "gradient": "Gradient"}

INTRODUCTIONS = {
    "onnx": "The default domain and `ai.onnx.ml`, whose opsets are numbered apart.",
    "caffe2": "Caffe2's ops, from a NetDef or from ONNX nodes in the domain `caffe2`.",
    "torch": "The ops of the ONNX domain `ai.onnx.pytorch`, which mirror Caffe2 ops.",
    "tflite": "TensorFlow Lite's builtin ops, from a [`.tflite` file](../tflite.md).",
    "mil": "Core ML's ops, from an ML Program or from ONNX nodes in the domain `mil`.",
    "ge": "GraphEngine's ops, from a TensorFlow GraphDef or from ONNX nodes in the domain `ge`.",
    "core": "The ops that all other dialects are written in. A body calls them with no prefix.",
}

Entry = dict[str, Any]
Ops = dict[str, list[Entry]]


def read_dialects() -> dict[str, Ops]:
    """Return the entries of each op that a model may name, oldest first."""
    dialects: dict[str, Ops] = defaultdict(lambda: defaultdict(list))
    for path in sorted(ROOT.glob("schemas/*/*.yaml")):
        file = yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)  # all values as text
        for entry in file["ops"]:
            if entry.get("internal") != "true":
                entries = dialects[file["dialect"]][entry["op"]]
                entries.append(entry | {"opset": file.get("opset")})
                entries.sort(key=lambda each: int(each.get("since", 1)))
    return dialects


def table(headings: list[str], rows: list[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(' '.join(cell.split()).replace('|', '&#124;') for cell in cells)} |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def prose(text: str) -> str:
    """Keep Markdown from reading a product outside code as emphasis."""
    return re.sub(r"(`[^`]*`)|(?<=\S)\*|\*(?=\S)", lambda match: match[1] or r"\*", text)


def versions(entries: list[Entry]) -> str:
    """An entry with no `since` serves the op from the opset that introduced it."""
    history = defs.get_all_schemas_with_history()
    start = min(
        (each.since_version for each in history if each.name == entries[0]["op"]), default=1
    )
    spans: list[list[int]] = []
    for entry in entries:
        first, last = int(entry.get("since", start)), int(entry.get("until", 0))
        if spans and spans[-1][1] + 1 == first:
            spans[-1][1] = last
        else:
            spans.append([first, last])
    return ", ".join(f"{first} to {last}" if last else f"from {first}" for first, last in spans)


def listed(value: str | list[Any], separator: str = ", ") -> str:
    if isinstance(value, str):
        return value
    return separator.join(listed(item, " and ") for item in value)


def types(entry: Entry) -> str:
    return "<br>".join(f"{name}: {listed(of)}" for name, of in entry.get("types", {}).items())


def claim(value: str | list[Any]) -> str:
    """Code is shown by the ops that it calls."""
    pattern = r"\b(?:onnx\.[A-Z]\w*|\w+\.\w*Grad\w*)"
    called = re.findall(pattern, value) if isinstance(value, str) else []
    return listed(list(dict.fromkeys(called)) or value)


def meaning(entry: Entry) -> str:
    notes = [f"{label}: {claim(entry[key])}" for key, label in NOTES.items() if key in entry]
    return prose("<br>".join([entry["doc"], *notes]))


def page(dialect: str, ops: Ops) -> str:
    names = sorted(ops, key=str.lower)
    newest = {name: ops[name][-1] for name in names if "unsupported" not in ops[name][-1]}
    sections = [
        NOTICE,
        f"# The `{dialect}` ops",
        INTRODUCTIONS.get(dialect, f"ONNX nodes in the domain `{dialect}`."),
        f"`fusec ops {dialect}.NAME` shows an op in full, with its body and examples. "
        "[Schemas](../schemas.md) explains\nsignatures and the groups of types.",
    ]
    if dialect == "onnx":
        limit = max(int(entry["opset"]) for entry in newest.values())
        sections.append(f"The newest opset is {limit}. Types and meaning are the latest version's.")
        rows = [[n, versions(ops[n]), types(entry), meaning(entry)] for n, entry in newest.items()]
        sections.append(table(["Op", "Opsets", "Types", "Meaning"], rows))
    else:
        rows = [[n, f"`{e['sig'].strip()}`", types(e), meaning(e)] for n, e in newest.items()]
        sections.append(table(["Op", "Signature", "Types", "Meaning"], rows))
    if rows := [[name, ops[name][-1]["unsupported"]] for name in names if name not in newest]:
        sections += ["## Left out", table(["Op", "Why"], rows)]
    return "\n\n".join(sections) + "\n"


def pages() -> dict[str, str]:
    """Return the text of each file by its name."""
    dialects = read_dialects()
    rows = [
        [f"[{name}]({name}.md)", str(sum("unsupported" not in each[-1] for each in ops.values()))]
        for name, ops in dialects.items()
    ]
    index = "\n\n".join([NOTICE, "# Ops", table(["Dialect", "Ops"], rows)]) + "\n"
    return {"README.md": index} | {f"{name}.md": page(name, ops) for name, ops in dialects.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file_name, content in pages().items():
        (FOLDER / file_name).write_text(content, encoding="utf-8")
