"""The command, Python and the manual all have the options of the library's one table."""

import re
import subprocess
from pathlib import Path

import pytest

from fusec import ArgumentError, _native, load

DOCS = Path(__file__).parents[2] / "docs"
GRAPH = b"fusec 1\ngraph g(f32[1] x) -> (y):\n  y = x + 1\n"


def help_of(fusec, *words):
    return subprocess.run([fusec, *words, "--help"], capture_output=True, text=True).stdout


@pytest.mark.parametrize(("flag", "keyword"), [row[:2] for row in _native.options()])
def test_an_option_is_known_everywhere(fusec, flag, keyword):
    keyword = keyword or flag.replace("-", "_")
    assert f"  --{flag} " in help_of(fusec, "compile") + help_of(fusec, "run")
    assert re.search(f"`--{flag}[ `]", (DOCS / "cli.md").read_text())
    assert re.search(f"`{keyword}[=`]", (DOCS / "python.md").read_text())
    with pytest.raises(ArgumentError, match=rf"the options are .*\b{keyword}\b"):
        load(GRAPH, unheard_of=1)


def test_the_help_names_every_format_of_the_manual(fusec):
    table = (DOCS / "formats.md").read_text().split("\n\n")[2]
    formats = re.findall(r"^\| \[?([\w ]+?)[] ][(|]", table, re.MULTILINE)[1:]
    assert "Core ML" in formats
    assert [name for name in formats if name.lower() not in help_of(fusec).lower()] == []
