"""`./dev planted` is slow, so this checks that its bugs keep up with the C."""

import pytest
from plant_bugs import BUGS, ROOT, locate

SOURCES = [path for folder in ("ir", "passes") for path in (ROOT / folder).rglob("*.[ch]")]


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.name)
def test_a_bug_has_one_place(bug):
    path, planted = locate(bug, SOURCES)
    assert planted != path.read_text()
