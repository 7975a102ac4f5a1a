"""Each op of the caffe2, torch, mil and ge dialects against an outside oracle, on random cases."""

import os

import numpy as np
import pytest
import random_ascend
import random_caffe2
import random_mil
import random_tensorflow
from op_cases import Case, Draw, Fixed, write_case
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


def test_oracle(verify, native_engine, cases):
    # The C compiler takes most of the time, so it gets every fourth case.
    step = 4 if native_engine.name == "cc" else 1
    for flags, folders in cases.items():
        verify(native_engine, folders[::step], *flags)
