"""Draws on the page of examples/wasm with the mouse, in headless Chromium."""

import subprocess
from pathlib import Path

import pytest
from browser import Browser

# The corners of each stroke, as digits of x and y in a grid of 10 by 10 whose y runs down.
DRAWINGS = {
    0: ["40 21 14 16 28 49 68 76 73 61 40"],
    1: ["50 59"],
    2: ["12 21 40 61 72 64 37 19 89"],
    3: ["11 40 61 62 44 65 77 68 49 18"],
    4: ["40 16 86", "63 69"],
    5: ["70 20 24 44 65 77 68 49 18"],
    6: ["60 32 15 17 39 59 77 65 45 16"],
    7: ["10 80 39", "35 85"],
    8: ["40 21 23 44 66 78 49 18 26 44 63 61 40"],
    9: ["72 50 30 12 24 54 72 76 68 49 29"],
}


@pytest.fixture(scope="module")
def page(fusec, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    subprocess.run([Path(__file__).parents[2] / "examples/wasm/build", fusec, folder], check=True)
    browser = Browser(folder / "profile", 800, 600)
    browser.open(folder / "index.html")
    yield browser
    browser.close()


def draw(page, strokes, left, top, step):
    pad = page.evaluate("document.getElementById('pad').getBoundingClientRect().toJSON()")
    for stroke in strokes:
        corners = [(int(x), int(y)) for x, y in stroke.split()]
        page.drag([(pad["x"] + left + x * step, pad["y"] + top + y * step) for x, y in corners])


@pytest.mark.parametrize(
    "digit", [pytest.param(d, marks=[pytest.mark.full] * (d != 4)) for d in DRAWINGS]
)
def test_a_drawn_digit_is_read(page, digit):
    for place in [(40, 35, 25), (170, 20, 12)]:  # large, and small in a corner
        page.click("#clear")
        assert page.texts("#answer") == [""]
        draw(page, DRAWINGS[digit], *place)
        assert page.texts("#answer") == [str(digit)]
    assert not page.seen("Runtime.exceptionThrown")
