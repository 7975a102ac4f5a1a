"""The zoo's code for run-time sizes, beside code for exactly the shapes of a model's first data.

The ratio is the exact code's time over the other's, so below 1 run-time sizes cost something.
"""

import statistics

from bench.sections.section import (
    Columns,
    Options,
    Row,
    Section,
    quartiles_of_ratio,
    show_ratio,
    show_time,
)
from bench.sections.zoo import our_session, take_turns
from bench.zoo.catalogue import NETWORKS, ZOO


def measure(name: str, options: Options) -> Row:
    model, first = ZOO[name], ZOO[name].data_sets()[0]
    shapes = {port: array.shape for port, array in first.inputs.items() if array.ndim}
    any_size = our_session(model, [first], options, cache=False)
    exact = our_session(model, [first], options, cache=False, shapes=shapes)
    any_times, exact_times = take_turns([any_size.run, exact.run], options)
    return {
        "First input": " x ".join(map(str, next(iter(shapes.values())))),
        "Time": statistics.median(any_times),
        "Exact sizes": quartiles_of_ratio(exact_times, any_times),
    }


COLUMNS: Columns = {"First input": str, "Time": show_time, "Exact sizes": show_ratio}
SECTION = Section("sizes", __doc__, NETWORKS, measure, COLUMNS)
