"""Schemas and graphs as editors save them: the clean file's result, or the cause."""

import pytest

CLEAN = {
    "acme.yaml": """\
version: 1
dialect: acme
ops:
  - op: Leaky
    doc: Scales négative numbers.
    sig: (T X; float scale=0.5) -> T
    body: |
      R = max(X, 0)

      if scale != 0:
        R = R + min(X,
                    0) * scale
      return R
""",
    "g.fuse": """\
# a café
fusec 1
graph g() -> (y):
  x = f32[1.5,
          -2]  # two lines

  y = acme.Leaky(x, scale=0.25)
  for i in 2:
    y = y + 1
  y = y * 2
""",
}
RESULT = "y: f32[2] = 7.0, 3.0\n"
SAVERS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "trailing tabs": lambda text: text.replace("\n", "\t\n").replace("\n\t\n", "\n\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n\n{text}\n  \n".encode(),
    "tabs between words": lambda text: text.replace(" = ", "\t=\t").encode(),
    "tab margins": lambda text: text.replace("  ", "\t").encode(),
    "mixed margins": lambda text: text.replace("\n  for", "\n\tfor").encode(),
    "no-break space": lambda text: text.replace(" = ", "\xa0= ").encode(),
    "no-break space after a key": lambda text: text.replace("on: ", "on:\xa0").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
}
REFUSALS = {
    ("acme.yaml", "tab margins"): ["acme.yaml:4", "not tabs"],
    ("acme.yaml", "latin-1"): ["acme.yaml:5", "UTF-8"],
    ("acme.yaml", "no-break space"): ["acme.yaml:8", "no-break space"],
    ("acme.yaml", "no-break space after a key"): ["acme.yaml:2", "no-break space"],
    ("g.fuse", "mixed margins"): ["g.fuse:8", "tabs and spaces"],
    ("g.fuse", "no-break space"): ["g.fuse:4", "no-break space"],
    ("g.fuse", "utf-16"): ["g.fuse", "UTF-16"],
}
COMMAND = ["run", "g.fuse", "--schema=acme.yaml", "--engine=eval"]


@pytest.mark.parametrize(
    ("name", "saver"),
    [
        (name, saver)
        for name, text in CLEAN.items()
        for saver, save in SAVERS.items()
        if saver == "clean" or save(text) != text.encode()
    ],
)
def test_text(shell, name, saver):
    for file, text in CLEAN.items():
        (shell.folder / file).write_bytes(SAVERS[saver if file == name else "clean"](text))
    if words := REFUSALS.get((name, saver)):
        message = shell.fails(*COMMAND)
        assert all(word in message for word in words), message
    else:
        assert shell.run(*COMMAND).stdout == RESULT


def test_constants_that_were_saved_as_text(shell):
    graph = 'fusec 1\nconstants "data"\ngraph g() -> (y):\n  y = stored(u8, [1], 64)\n'
    (shell.folder / "g.fuse").write_text(graph)
    (shell.folder / "data").write_bytes(b"fusec constants 1\r\n".ljust(66, b"\0"))
    assert "line ends" in shell.fails("run", "g.fuse")


def test_every_document_of_a_schema_file_is_read(shell):
    document = "version: 1\ndialect: {}\nops:\n  - {{op: A, sig: (T X) -> T, body: return X}}\n"
    first, second = document.format("one"), document.format("two")
    (shell.folder / "ops.yaml").write_text(f"---\n{first}---\n{second}---\n")
    for dialect in ("one", "two"):
        assert f"{dialect}.A" in shell.run("ops", dialect, "--schema", "ops.yaml").stdout
    for rest, message in [("ops: []", "ops.yaml:6: a schema file needs"), ("[" * 999, "nested")]:
        (shell.folder / "ops.yaml").write_text(f"{first}---\n{rest}")
        assert message in shell.fails("ops", "one", "--schema", "ops.yaml")
