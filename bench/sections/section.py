"""What a section of the benchmark is: named cases, each measured into a row of figures."""

import argparse
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Options = argparse.Namespace
Row = dict[str, Any]  # figures by their column's heading; a case that failed has none
Columns = Mapping[str, Callable[[Any], str]]  # how each heading's figures are shown


@dataclass(frozen=True)
class Section:
    name: str
    method: str | None
    cases: Sequence[str]
    measure: Callable[[str, Options], Row]
    columns: Columns
    seconds: float = 1  # the default for timing one case
    takes_paths: bool = False  # as cases too
    # Those that run when none is named, if not all.
    usual_cases: Callable[[Options], Sequence[str]] | None = None


def quartiles_of_ratio(above: Sequence[float], below: Sequence[float]) -> list[float]:
    """Of two contenders' times, taken within each round."""
    ratios = [a / b for a, b in zip(above, below, strict=True)]
    return statistics.quantiles(ratios, method="inclusive")


def show_ratio(quartiles: Sequence[float]) -> str:
    return f"{quartiles[1]:.2f}"


def show_time(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.2f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.2f} us"


def show_bytes(size: float) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"


def show_cost(cost: Sequence[float]) -> str:
    seconds, peak_bytes = cost
    return f"{seconds:.1f} s, {peak_bytes / 1e6:.0f} MB"


def show_count(count: float) -> str:
    return f"{count:,.0f}"


def show_error(error: float) -> str:
    return f"{error:.0e}" if error else "0"
