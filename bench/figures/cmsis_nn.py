"""Sets the rows that `--devices` has for MLPerf Tiny's files beside CMSIS-NN's figures."""

from bench.figures.results import Results

# By the name of the file.
TITLES = {
    "kws": "Keyword spotting",
    "vww": "Visual wake words",
    "resnet8": "ResNet-8",
    "autoencoder": "Autoencoder",
}

# A figure's title, its heading in a row, its unit, and its values for CMSIS-NN, whose method is in
# docs/devices.md.
FIGURES: list[tuple[str, str, float, list[float | None]]] = [
    ("Cortex-M4, million instructions", "M4 instructions", 1e6, [7.42, 23.4, 28.6, 0.57]),
    ("Cortex-M55, million instructions", "M55 instructions", 1e6, [1.81, 6.55, 4.91, 0.147]),
    ("Cortex-M3, million instructions", "M3 instructions", 1e6, [10.5, None, None, None]),
    ("Cortex-M0+, million instructions", "M0+ instructions", 1e6, [29, 86.9, None, None]),
    ("Static RAM on the M4, kB", "M4 workspace", 1e3, [16.3, 56.4, 51.5, 0.3]),
    ("Flash on the M4, kB", "M4 flash", 1e3, [52, 268, 102, 277]),
]


def lines_beside_cmsis_nn(results: Results) -> list[list[str]]:
    """The headings and then the lines of a table, if all four files have been measured."""
    rows = results.get("sections", {}).get("devices", {}).get("rows", {})
    if not all(rows.get(name) for name in TITLES):
        return []
    lines = [["", *TITLES.values()]]
    for title, heading, unit, theirs in FIGURES:
        cells = [
            f"{rows[name][heading] / unit:.3g}" + (f" / {peer:g}" if peer else "")
            for name, peer in zip(TITLES, theirs, strict=True)
        ]
        lines.append([title, *cells])
    return lines
