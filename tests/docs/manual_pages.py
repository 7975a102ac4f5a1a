"""Finds the commands, programs and files that the README and the docs show.

| A block marked | Is |
| `sh` | Commands, one to a line. So is a span of prose that starts with one of `PROGRAMS` |
| `output` | Lines that the command before prints. `...` stands for any text |
| `python` | A part of the page's one script |
| `c`, `yaml` | A file, if its first line is a comment with the file's name; otherwise an excerpt |
| `cmake`, `text`, or nothing | An excerpt, which may hold no command |
"""

import re
from dataclasses import dataclass

from bench.figures.pages import BLOCK, PAGES

EXCERPTS = ["c", "yaml", "cmake", "text", ""]
KINDS = ["sh", "output", "python", *EXCERPTS]
PIECE = re.compile(r"^```(\w*)\n(.*?)^```|`([^`]+)`", re.MULTILINE | re.DOTALL)
PROGRAMS = r"fusec|pip3?|python3?|pytest|cmake|ctest|make|cc|\S*gcc|clang|dot|git|apt-get|sudo"
COMMAND = re.compile(rf"(?:{PROGRAMS}) [^\d ]|\./\w|build[\w-]*/\S+ |examples/\S+/(?:run|build)\b")
FILE_NAME = re.compile(r"(?://|#) ([\w-]+\.\w+)\n")

# These work on fusec's own checkout. All others work on a user's files.
OF_THE_CHECKOUT = re.compile(r"\./dev |pip |pytest |python -m bench|cmake --install|build[\w-]*/")


@dataclass
class Command:
    line: str
    prints: str = ""


def typed_text(page):
    """All but the generated tables."""
    return BLOCK.sub("", page.read_text())


def pieces_of(page):
    return PIECE.findall(typed_text(page))


def blocks_of(page, *kinds):
    return [code for kind, code, span in pieces_of(page) if not span and kind in kinds]


def commands_of(page):
    commands = []
    for kind, code, span in pieces_of(page):
        if kind == "sh":
            lines = code.replace("\\\n", "").splitlines()
            commands += [Command(re.sub(r" +# .*", "", line)) for line in lines]
        elif kind == "output":
            commands[-1].prints = code
        elif COMMAND.match(span := " ".join(span.split())):
            commands.append(Command(span))
    return commands


def shown_files():
    blocks = (code for page in PAGES for code in blocks_of(page, "c", "yaml"))
    return {name[1]: code for code in blocks if (name := FILE_NAME.match(code))}


def hidden_commands(page):
    """What no test would run: blocks of an unknown kind, and commands in an excerpt."""
    blocks = [(kind, code) for kind, code, span in pieces_of(page) if not span]
    lines = "".join(blocks_of(page, *EXCERPTS)).splitlines()
    unknown = [f"```{kind}\n{code}" for kind, code in blocks if kind not in KINDS]
    return unknown + [line for line in lines if COMMAND.match(line.lstrip("$ "))]
