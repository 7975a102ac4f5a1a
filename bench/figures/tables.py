"""Turns results into Markdown. Whatever has no results gives no text."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from bench.figures.cmsis_nn import lines_beside_cmsis_nn
from bench.figures.results import Results
from bench.sections import language, models, zoo
from bench.sections.catalogue import SECTIONS
from bench.sections.section import Row
from bench.zoo.catalogue import NETWORKS

HEADLINES = {
    "yolo11n": "YOLO11n",
    "ocr_rec": "PaddleOCR's recogniser",
    "swin_t": "Swin-T",
    "piper_john": "Piper, text to speech",
    "minilm_ortopt": "MiniLM, from ONNX Runtime's optimiser",
    "minilm_quantized": "MiniLM in int8",
    "minilm_q4": "MiniLM in 4 bits",
    "mobilenet_v3_qdq": "MobileNetV3 in int8",
}
# A title, a section, its case, and the headings of that case's peers.
OTHER_HEADLINES = [
    ("MobileNetV2 in int8, from TensorFlow Lite", "tflite", "mobilenetv2_i8", ["LiteRT"]),
    *(
        (
            f"SmolLM2 in 4 bits, {task}",
            "language",
            "smollm2_int4",
            [f"GenAI, {task}", f"llama.cpp, {task}"],
        )
        for task in ("decoding", "prompt")
    ),
]


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---", *["---:"] * (len(headings) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def rows_of(results: Results, section: str) -> dict[str, Row]:
    """In the section's own order, whichever ran first."""
    rows = results.get("sections", {}).get(section, {}).get("rows", {})
    return {case: rows[case] for case in SECTIONS[section].cases if case in rows}


def ratios_of(rows: dict[str, Row], heading: str) -> dict[str, float]:
    return {case: row[heading][1] for case, row in rows.items() if heading in row}


def failures(rows: dict[str, Row]) -> str:
    failed = ", ".join(f"`{case}`" for case, row in rows.items() if not row)
    return f"\nThese failed to run, or to give the right outputs: {failed}.\n" if failed else ""


def table_of(section: str, rows: dict[str, Row], wanted: Sequence[str] = ()) -> str:
    columns = SECTIONS[section].columns
    headings = [h for h in wanted or columns if any(h in row for row in rows.values())]
    lines = [
        [f"`{case}`", *(columns[h](row[h]) if h in row else "" for h in headings)]
        for case, row in rows.items()
        if row
    ]
    return (markdown(["Case", *headings], lines) if lines else "") + failures(rows)


def table(section: str, results: Results, wanted: Sequence[str] = ()) -> str:
    return table_of(section, rows_of(results, section), wanted)


def describe_machine(results: Results) -> str:
    machine = results["machine"]
    kind = "virtual cores" if machine["is_virtual"] else "cores"
    features = ", ".join(machine["features"]).upper()
    return f"{machine['cores']} {kind} of {machine['processor']}" + f" with {features}" * bool(
        features
    )


def setting(results: Results) -> str:
    if not results:
        return ""
    packages = ", ".join(f"{name} {version}" for name, version in results["versions"].items())
    runs = [
        [
            f"`--{name}`",
            run["commit"],
            *(str(run["settings"][key]) for key in ("target", "threads", "cc")),
            f"{run['seconds']:g}",
        ]
        for name in SECTIONS
        if (run := results["sections"].get(name))
    ]
    headings = ["Section", "Commit", "`--target`", "`--threads`", "`--cc`", "`--seconds`"]
    text = f"The machine is {describe_machine(results)}.\nThe packages are {packages}.\n\n"
    return text + markdown(headings, runs)


def network_ratios(results: Results) -> dict[str, float]:
    ratios = ratios_of(rows_of(results, "zoo"), "ONNX Runtime")
    return {name: ratio for name, ratio in ratios.items() if name in NETWORKS}


def zoo_runs(results: Results) -> str:
    text = table("zoo", results, ["Time", *zoo.PEERS])
    if ratios := network_ratios(results):
        mean = statistics.geometric_mean(ratios.values())
        text += f"\nAgainst ONNX Runtime, the geometric mean of the {len(ratios)} networks"
        text += f" is {mean:.2f}.\n"
    return text


def sweep(results: Results) -> str:
    """A summary, and only the cases that lose."""
    rows = rows_of(results, "sweep")
    summary, losers = [], {case for case, row in rows.items() if not row}
    for heading in ("Fixed", "Run-time"):
        if ratios := ratios_of(rows, heading):
            behind = {case for case, ratio in ratios.items() if ratio < 1}
            mean = statistics.geometric_mean(ratios.values())
            summary.append([heading, str(len(ratios)), f"{mean:.2f}", str(len(behind))])
            losers |= behind
    text = markdown(["Sizes", "Cases", "Geometric mean", "Below 1"], summary) if summary else ""
    if losers:
        text += "\n" + table_of("sweep", {case: rows[case] for case in rows if case in losers})
    return text


def fastest_peer(row: Row, headings: Sequence[str]) -> tuple[float, str]:
    """The least of a row's ratios under these headings, and whose it is."""
    ratio, heading = min((row[heading][1], heading) for heading in headings if heading in row)
    return ratio, heading.partition(",")[0].replace("GenAI", "ONNX Runtime GenAI")


def headline(results: Results) -> str:
    rows = rows_of(results, "zoo")
    networks = {name: fastest_peer(rows[name], zoo.PEERS) for name in network_ratios(results)}
    if not networks:
        return ""
    lines = [(title, *networks[name]) for name, title in HEADLINES.items() if name in networks]
    mean = statistics.geometric_mean(ratio for ratio, _ in networks.values())
    worst = min(networks, key=networks.__getitem__)
    lines.append((f"The geometric mean of {len(networks)} networks", mean, "The fastest on each"))
    lines.append((f"The worst of them, `{worst}`", *networks[worst]))
    for title, section, case, headings in OTHER_HEADLINES:
        if row := rows_of(results, section).get(case):
            lines.append((title, *fastest_peer(row, headings)))
    threads = results["sections"]["zoo"]["settings"]["threads"]
    each = "one thread" if threads == 1 else f"{threads or 'all'} threads"
    timed = " and ".join(peer for peer in zoo.PEERS if ratios_of(rows, peer))
    return (
        "A ratio is the time of the fastest peer that was measured over fusec's,"
        " so above 1 fusec is faster.\n"
        "The networks are real models, with inputs of several shapes where they allow it,"
        f" beside {timed}.\n"
        f"The machine is {describe_machine(results)}, and each side has {each}.\n\n"
        + markdown(
            ["Model", "Ratio", "Peer"],
            ([title, f"{ratio:.2f}", peer] for title, ratio, peer in lines),
        )
    )


def beside_cmsis_nn(results: Results) -> str:
    lines = lines_beside_cmsis_nn(results)
    return markdown(lines[0], lines[1:]) if lines else ""


SPEEDS = ["Time", *(rival.name for rival in models.RIVALS)]
COSTS = [heading for heading in models.SECTION.columns if heading not in SPEEDS]

# By the name in a page's marker.
TABLES: dict[str, Callable[[Results], str]] = {
    **{name: partial(table, name) for name in SECTIONS},
    "models": partial(table, "models", wanted=SPEEDS),
    "costs": partial(table, "models", wanted=COSTS),
    "zoo": zoo_runs,
    "waits": partial(table, "zoo", wanted=zoo.WAITS),
    "language": partial(table, "language", wanted=list(language.SPEEDS)),
    "language_details": partial(table, "language", wanted=list(language.DETAILS)),
    "sweep": sweep,
    "cmsis-nn": beside_cmsis_nn,
    "setting": setting,
    "headline": headline,
}
