"""Rewrites what stands between the markers of the README and the docs, from bench/results.json.

Usage: python -m bench.figures.pages
"""

import re
from pathlib import Path

from bench.figures.chart import chart
from bench.figures.results import RESULTS, ROOT, Results, read_results
from bench.figures.tables import TABLES, network_ratios

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CHART = ROOT / "docs/performance.svg"
BLOCK = re.compile(r"^<!-- figures: ([\w-]+) -->\n.*?^<!-- end -->$", re.M | re.S)


def chart_link(results: Results) -> str:
    link = f"![ONNX Runtime's time over fusec's, for each network]({CHART.name})\n"
    return link if network_ratios(results) else ""


BLOCKS = TABLES | {"chart": chart_link}


def with_figures(page: str, results: Results) -> str:
    def fill(block: re.Match[str]) -> str:
        text = BLOCKS[block[1]](results)
        body = f"\n{text}\n" if text else ""
        return f"<!-- figures: {block[1]} -->\n{body}<!-- end -->"

    return BLOCK.sub(fill, page)


def current_files(results: Results) -> dict[Path, str | None]:
    """What each file should hold, or None if it should not exist."""
    ratios = network_ratios(results)
    pages = {page: with_figures(page.read_text(), results) for page in PAGES}
    return {**pages, CHART: chart(ratios) if ratios else None}


if __name__ == "__main__":
    for path, text in current_files(read_results(RESULTS)).items():
        if text is None:
            path.unlink(missing_ok=True)
        else:
            path.write_text(text)
