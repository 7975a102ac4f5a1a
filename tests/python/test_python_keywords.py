"""The types of the options' keywords follow the library's table."""

from docs.generate_keywords import PATH, source


def test_the_types_are_current():
    assert PATH.read_text() == source(), "run ./dev docs"
