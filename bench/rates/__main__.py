"""Measures this processor, and prints a record of rates to paste into ir/target/machine.c.

Usage: python -m bench.rates   on an idle machine; it takes a few seconds
"""

import re

import numpy as np

from bench.rates.loops import Rates, cache_bytes, time_loops, widest_vector_bytes

FLOAT_BYTES = 4


def fit_overheads(cycles: Rates) -> Rates:
    """What tiles take beyond their slowest resource, as `step_cycles` in cost.c has it."""
    loads, excesses = [], []
    for name, taken in cycles.items():
        if shape := re.fullmatch(r"tile_(\d+)x(\d+)", name):
            rows, vectors = map(int, shape.groups())
            busy = max((rows + vectors) * cycles["l1"], rows * vectors * cycles["operation"])
            loads.append(rows + vectors)
            excesses.append(taken - max(cycles["latency"], busy))
    # Least squares with neither below zero.
    x, y = np.array(loads, float), np.array(excesses)
    per_load, per_step = np.polyfit(x, y, 1)
    if per_load < 0:
        per_load, per_step = 0, y.mean()
    elif per_step < 0:
        per_load, per_step = x @ y / (x @ x), 0
    return {"step_overhead": max(0, per_step), "load_overhead": max(0, per_load)}


def fit_panel(cycles: Rates) -> Rates:
    """The share of L2 and the penalty with which `slowed_by_panel` best follows the times."""
    times = np.array([taken for name, taken in cycles.items() if name.startswith("panel_")])
    sizes = np.arange(1, len(times) + 1) / 10  # as shares of L2
    slowdowns = times / times[0] - 1
    fits = []
    for share in sizes[sizes <= 1]:
        shares_filled = np.where(sizes > share, sizes / share, 0)
        penalty = max(0, shares_filled @ slowdowns / (shares_filled @ shares_filled))
        fits.append((np.sum((slowdowns - penalty * shares_filled) ** 2), share, penalty))
    _, share, penalty = min(fits)
    return {"panel_share_of_l2": share, "panel_penalty": penalty}


def fit_rates(cycles: Rates, vector_bytes: int) -> Rates:
    scalar_operations_per_cycle = vector_bytes / FLOAT_BYTES / cycles["operation"]
    return {
        "l2_bytes_per_cycle": vector_bytes / cycles["l2"],
        "memory_bytes_per_cycle": vector_bytes / cycles["memory"],
        "loads_per_cycle": 1 / cycles["l1"],
        "operations_per_cycle": 1 / cycles["operation"],
        "latency": cycles["latency"],
        **fit_overheads(cycles),
        "strided_lane_loads": cycles["strided"] / cycles["l1"],
        "gathered_lane_loads": cycles["gathered"] / cycles["l1"],
        "clashing_lane_loads": cycles["clashing"] / cycles["l1"],
        **fit_panel(cycles),
        "transform_cycles": cycles["transform"],
        "move_operations": cycles["copy"] / cycles["operation"],
        # A second thread saves half of the work. Between the kernels of a run it is still spinning.
        "least_threaded_operations": 2 * cycles["waking"] * scalar_operations_per_cycle,
    }


def main() -> None:
    vector_bytes = widest_vector_bytes()
    nanoseconds = time_loops(vector_bytes, cache_bytes(2))
    cycles = {name: time / nanoseconds["cycle"] for name, time in nanoseconds.items()}
    print(f"// Measured at {1 / nanoseconds['cycle']:.2f} GHz, on {vector_bytes}-byte vectors.")
    print(
        f"// A thread that has gone to sleep takes {nanoseconds['waking_from_sleep'] / 1e3:.0f} us."
    )
    print("const Machine this_core = {")
    for level in (1, 2):
        print(f"    .l{level}_bytes = {cache_bytes(level) // 1024} * KIB,")
    for name, rate in fit_rates(cycles, vector_bytes).items():
        print(f"    .{name} = {rate:.3g},")
    print("};")


if __name__ == "__main__":
    main()
