"""Writes the types of the options' keywords in Python from the library's table."""

from pathlib import Path

from fusec._options import TABLE

PATH = Path(__file__).parents[1] / "python/fusec/_keywords.py"

TYPE_OF_FORM = {
    "word": "str | int",
    "switch": "bool",
    "file": "FilePath",
    "folder": "FilePath | bool",
    "words": "str | Iterable[str]",
    "files": "FilePath | Iterable[FilePath]",
    "ranges": "Mapping[str, int | Sequence[int] | str]",
    "shapes": "Mapping[str, int | Sequence[int] | str]",
    "pairs": "Mapping[str, str]",
    "arrays": "Mapping[str, object]",
}

HEAD = '''"""Written by docs/generate_keywords.py; do not edit."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from fusec._options import FilePath


class Keywords(TypedDict, total=False):
    """The options of a model. None leaves one as it is."""

'''


def source() -> str:
    return HEAD + "".join(
        f"    {keyword}: {TYPE_OF_FORM[option.form]} | None\n" for keyword, option in TABLE.items()
    )


if __name__ == "__main__":
    PATH.write_text(source(), encoding="utf-8")
