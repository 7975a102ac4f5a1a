"""Rewrites the table and the chart of docs/performance.md from the output of `./dev bench --json`.

Usage: python -m bench.report FILE
"""

import json
import math
import re
import statistics
import sys
from pathlib import Path
from typing import Any

from bench.__main__ import show_bytes
from bench.timing import show_time

PAGE = Path(__file__).parent.parent / "docs/performance.md"
COLUMNS = {  # a heading, for the contender and the number of threads
    "ONNX Runtime": ("onnxruntime", 1),
    "OpenVINO": ("openvino", 1),
    "emx-onnx-cgen": ("emx-onnx-cgen", 1),
    "JIT": ("jit", 1),
    "ONNX Runtime, 2 threads": ("onnxruntime", 2),
}
BARS = {"ONNX Runtime": "#2b6cb0", "OpenVINO": "#dd8a2e"}
ROW_HEIGHT, LEFT, DOUBLING = 24, 230, 90  # pixels; the scale is logarithmic

Results = dict[tuple[str, int], dict[str, Any]]


def ratio_of(results: Results, model: str, column: str) -> float | None:
    peer, threads = COLUMNS[column]
    times = results.get((model, threads), {}).get("times", {})
    if peer not in times:
        return None
    return float(statistics.median(a / b for a, b in zip(times[peer], times["fusec"], strict=True)))


def show_cost(seconds: float, peak_bytes: int) -> str:
    return f"{seconds:.1f} s, {peak_bytes / 1e6:.0f} MB"


def table(results: Results, models: list[str]) -> str:
    rows = [["Model", "Time", *COLUMNS, "`fusec compile`", "`cc -O2`", "Workspace", "Binary"]]
    rows.append(["---", *["---:"] * (len(rows[0]) - 1)])
    for model in models:
        result = results[model, 1]
        ratios = (ratio_of(results, model, column) for column in COLUMNS)
        rows.append([f"`{model}`", show_time(statistics.median(result["times"]["fusec"]))])
        rows[-1] += ["" if ratio is None else f"{ratio:.2f}" for ratio in ratios]
        rows[-1] += [show_cost(**result[step]) for step in ("fusec", "cc")]
        rows[-1] += [show_bytes(result[size]) for size in ("workspace", "binary")]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def chart(results: Results, models: list[str]) -> str:
    width, height = LEFT + 6 * DOUBLING + 40, ROW_HEIGHT * (len(models) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        ' font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for power in range(7):
        x = LEFT + power * DOUBLING
        parts.append(f'<path d="M{x} {ROW_HEIGHT}V{height - ROW_HEIGHT}" stroke="#ccc"/>')
        parts.append(f'<text x="{x}" y="{height - 8}" text-anchor="middle">{2**power}x</text>')
    for n, (peer, colour) in enumerate(BARS.items()):
        parts.append(f'<text x="{LEFT + 230 * n}" y="16" fill="{colour}">{peer} over fusec</text>')
        for row, model in enumerate(models, start=1):
            if ratio := ratio_of(results, model, peer):
                y, length = ROW_HEIGHT * row + 2 + 10 * n, DOUBLING * math.log2(ratio)
                parts.append(f'<path d="M{LEFT} {y}h{length:.0f}v9H{LEFT}z" fill="{colour}"/>')
    for row, model in enumerate(models, start=1):
        parts.append(f'<text x="8" y="{ROW_HEIGHT * row + 16}">{model}</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    records = map(json.loads, Path(sys.argv[1]).read_text().splitlines())
    results = {(record["model"], record["threads"]): record for record in records}
    models = [model for model, threads in results if threads == 1]
    old_table = re.compile(r"^\| Model \| Time .*\n(\|.*\n)+", re.M)
    PAGE.write_text(old_table.sub(lambda _: table(results, models), PAGE.read_text()))
    PAGE.with_suffix(".svg").write_text(chart(results, models))


if __name__ == "__main__":
    main()
