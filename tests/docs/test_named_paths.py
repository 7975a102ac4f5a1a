"""Each file, folder and heading that the README and the docs name exists."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCE_PATH = re.compile(r"`(\w[\w./-]*(?:/|\.(?:c|h|py|yaml|md|cmake)))`")
FOLDERS = [
    folder
    for folder in ROOT.iterdir()
    if folder.is_dir() and not folder.name.startswith((".", "build"))
]
PATHS = [
    f"/{path.relative_to(ROOT)}" + "/" * path.is_dir()
    for path in [*ROOT.iterdir(), *(path for folder in FOLDERS for path in folder.rglob("*"))]
]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_named_paths_exist(page):
    """A path may lack its first folders. Placeholders and what is built are exempt."""
    names = set(SOURCE_PATH.findall(prose_of(page)))
    ours = [
        name for name in sorted(names) if not re.search(r"NAME|DIR|DIALECT|^(build|out/)", name)
    ]
    assert [name for name in ours if not any(path.endswith(f"/{name}") for path in PATHS)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose_of(page)):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        assert not anchor or anchor in anchors_of(linked), f"{file}#{anchor}"
