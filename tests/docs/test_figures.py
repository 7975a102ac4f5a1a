"""The tables of figures come from bench/results.json, into which each section merges its part."""

import argparse
import re

import pytest
from manual_pages import typed_text

from bench.figures.pages import BLOCK, BLOCKS, PAGES, current_files, with_figures
from bench.figures.results import RESULTS, read_results, record
from bench.figures.tables import TABLES


def test_no_table_is_stale():
    stale = [
        path.name
        for path, text in current_files(read_results(RESULTS)).items()
        if (path.read_text() if path.exists() else None) != text
    ]
    assert stale == [], "run ./dev docs"


def test_each_table_stands_once():
    assert sorted(name for page in PAGES for name in BLOCK.findall(page.read_text())) == sorted(
        BLOCKS
    )


def test_no_timing_is_typed():
    """It would go stale, and belongs in a section of the benchmark."""
    timing = re.compile(r"\d (?:ns|us|ms|tokens/s|GB/s|GFLOP/s|times (?:as fast|faster))\b")
    assert {page.name: found for page in PAGES if (found := timing.findall(typed_text(page)))} == {}


def test_a_table_without_results_is_left_out():
    for name in BLOCKS:
        opening = f"<!-- figures: {name} -->\n"
        assert with_figures(f"{opening}| old |\n<!-- end -->", {}) == f"{opening}<!-- end -->"


@pytest.fixture
def add(tmp_path):
    def add(section, case, row, build="one"):
        fusec, path = tmp_path / build, tmp_path / "results.json"
        fusec.write_text(build)
        options = argparse.Namespace(fusec=fusec, cc="cc", target="native", threads=1, seconds=1)
        record(path, section, case, row, options)
        return read_results(path)

    return add


def run_of(ratio):
    return {"Time": 0.002, "ONNX Runtime": [0.1, ratio, 9.0]}


def test_the_zoo_shows_its_losses_and_failures(add):
    add("zoo", "swin_t", run_of(0.5))
    add("zoo", "detr", {})
    add("zoo", "lightgbm", run_of(3.0))
    results = add("zoo", "ocr_det", run_of(8.0))
    assert TABLES["zoo"](results).splitlines()[2:] == [
        "| `ocr_det` | 2.00 ms | 8.00 |",
        "| `lightgbm` | 2.00 ms | 3.00 |",
        "| `swin_t` | 2.00 ms | 0.50 |",
        "",
        "These failed to run, or to give the right outputs: `detr`.",
        "",
        "Against ONNX Runtime, the geometric mean of the 2 networks is 2.00.",
    ]
    assert "| The worst of them, `swin_t` | 0.50 |" in TABLES["headline"](results)


def test_the_headline_is_beside_the_fastest_peer(add):
    add("zoo", "swin_t", run_of(2.0) | {"OpenVINO": [0.1, 0.5, 9.0]})
    add("zoo", "yolo11n", run_of(8.0) | {"OpenVINO": [0.1, 9.0, 9.0]})
    decoding = {"GenAI, decoding": [0, 3.0, 9], "llama.cpp, decoding": [0, 1.5, 9]}
    results = add("language", "smollm2_int4", decoding | {"GenAI, prompt": [0, 4.0, 9]})
    assert TABLES["headline"](results).splitlines()[-6:] == [
        "| YOLO11n | 8.00 | ONNX Runtime |",
        "| Swin-T | 0.50 | OpenVINO |",
        "| The geometric mean of 2 networks | 2.00 | The fastest on each |",
        "| The worst of them, `swin_t` | 0.50 | OpenVINO |",
        "| SmolLM2 in 4 bits, decoding | 1.50 | llama.cpp |",
        "| SmolLM2 in 4 bits, prompt | 4.00 | ONNX Runtime GenAI |",
    ]


def test_another_build_replaces_only_its_section(add):
    add("models", "mlp", run_of(1.0))
    add("zoo", "detr", run_of(1.0))
    sections = add("zoo", "swin_t", run_of(1.0), build="two")["sections"]
    assert {name: list(part["rows"]) for name, part in sections.items()} == {
        "models": ["mlp"],
        "zoo": ["swin_t"],
    }


def test_another_machine_replaces_all_but_emulated_counts(add, monkeypatch):
    add("models", "mlp", run_of(1.0))
    monkeypatch.setattr("bench.figures.results.this_machine", lambda: {"processor": "another"})
    assert list(add("devices", "digits", {})["sections"]) == ["models", "devices"]
    assert list(add("zoo", "detr", run_of(1.0))["sections"]) == ["devices", "zoo"]
