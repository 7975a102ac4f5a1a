"""Each op of the caffe2, torch, mil and ge dialects against an outside oracle, on random cases."""

import itertools
import os

import numpy as np
import pytest
import random_ascend
import random_caffe2
import random_mil
import random_tensorflow
from op_cases import DTYPES, REAL, Case, Draw, Fixed, write_case
from test_worked_examples import EXAMPLES

LIGHT = random_caffe2.GENERATORS | random_ascend.GENERATORS
HEAVY = random_mil.GENERATORS | random_tensorflow.GENERATORS
# The default is the length of the longest list of types.
ROUNDS = int(os.environ.get("FUSEC_ORACLE_ROUNDS", "14"))
BOUNDS = (4, 80, 2000)
# All other ops must match exactly.
APPROXIMATE = ("mil.pow", "ge.CumulativeLogsumexp", "ge.Proposal")
TOLERANCES = {"float16": 1e-3, "float32": 2e-5, "float64": 1e-12}


def write_cases(op, root):
    """Return folders by their flags. Each case also runs with a size left to run time."""
    groups = {}
    for number in range(ROUNDS):
        draw = Draw(op, number)
        with np.errstate(all="ignore"):
            case = Case(op, *(LIGHT | HEAVY)[op](draw))
        tolerance = TOLERANCES.get(case.outputs[0].dtype.name, 0) * op.startswith(APPROXIMATE)
        flags = (f"--rtol={tolerance}", f"--atol={tolerance}")
        groups.setdefault(flags, []).append(write_case(case, root / f"{op}_{number}"))
        if sizes := [size for x in case.inputs if not isinstance(x, Fixed) for size in x.shape]:
            size = draw.pick(sizes)
            folder = write_case(case, root / f"{op}_{number}_open", open_size=size)
            bound = next(bound for bound in BOUNDS if size <= bound)
            groups.setdefault((*flags, f"--dim=n=0..{bound}"), []).append(folder)
    return groups


@pytest.fixture(
    scope="module",
    params=[*LIGHT, *(pytest.param(op, marks=pytest.mark.full) for op in HEAVY)],
)
def cases(request, tmp_path_factory):
    return write_cases(request.param, tmp_path_factory.mktemp("oracle"))


def test_every_op_has_an_oracle():
    assert set(LIGHT | HEAVY) == {f"{each['dialect']}.{each['op']}" for each in EXAMPLES}


def test_oracle(verify, native_engine, cases, request):
    # The C compiler takes most of the time, so it gets every fourth case.
    step = 4 if native_engine.name == "cc" else 1
    for flags, folders in cases.items():
        verify(native_engine, folders[::step], *flags)
    request.node.user_properties.clear()  # a tally for each op would flood the summary


def stable_order(row, largest):
    """Python's sort is stable in both directions. NaN is above every number."""
    keys = [(x != x, 0 if x != x else x) for x in row.tolist()]
    return sorted(range(len(row)), key=keys.__getitem__, reverse=largest)


def test_top_k_of_long_rows(verify, native_engine, tmp_path):
    """Such rows are searched, kept in a heap or sorted by digits, depending on k."""
    folders = []
    for number, (name, k) in enumerate(itertools.product(REAL.split(), (1, 5, 40, 300))):
        draw = Draw("long rows", number)
        x, largest = draw.data([300, 2], DTYPES[name], specials=draw.chance()), draw.chance(0.7)
        places = np.array([stable_order(column, largest)[:k] for column in x.T], np.int32).T
        attrs = {"k": k, "dim": 0, "largest": largest}
        outputs = [np.take_along_axis(x, places, 0), places]
        case = Case("ge.TopKD", [x, np.zeros(600, np.float16)], attrs, outputs)
        folders.append(write_case(case, tmp_path / f"{name}_{k}"))
    verify(native_engine, folders, "--rtol=0", "--atol=0")


@pytest.mark.parametrize("flags", [[], ["--threads=2"], ["--dim=n=0..2000"]], ids=str)
def test_large_tables(verify, native_engine, flags, tmp_path):
    """Rows of a table that is larger than the cache are fetched ahead of their use."""
    draw = Draw("large tables", 0)
    table, lengths = draw.data([20_000, 70], DTYPES["f32"]), draw.integers([50], 0, 40, np.int32)
    indices = draw.integers([lengths.sum()], 0, len(table) - 1, np.int32)
    sums = random_caffe2.sum_bags(table[indices], lengths, table.dtype)
    cases = [
        Case("ge.Gather", [table, indices], {}, [table[indices]]),
        Case("torch.SparseLengthsSum", [table, indices, lengths], {}, [sums]),
    ]
    size = indices.size if "--dim" in str(flags) else None
    folders = [write_case(case, tmp_path / case.op, open_size=size) for case in cases]
    verify(native_engine, folders, "--rtol=0", "--atol=0", *flags)
