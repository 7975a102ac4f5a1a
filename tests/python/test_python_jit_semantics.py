"""A jitted function gives what numpy gives, or an error, whatever its types and surroundings."""

import copy
import itertools
import operator
import pickle
import random
import sys
from collections import namedtuple
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fusec

DTYPES = [np.dtype(code) for code in "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split()]  # noqa: SIM905
NUMBERS = [True, 0, 1, 2, -1, 300, 2**40, 0.5, -2.5, np.float32(3), np.int8(-2), np.float64(0.1)]
OPERATORS = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor"
UPDATES = [getattr(operator, f"i{name.strip('_')}") for name in OPERATORS.split()]
BINARY = [getattr(operator, name) for name in f"{OPERATORS} lt le eq ne ge gt".split()]
BINARY += [np.minimum, np.maximum, np.fmod, np.power]
UNARY = [operator.neg, operator.pos, operator.invert, abs, np.sign, np.square, np.sqrt, np.floor]
UNARY += [np.ceil, np.trunc, np.rint, np.exp, np.log, np.tanh, np.isnan, np.isinf]
X = np.float32([1, 2, 3])
rate = 0.5


def corners(dtype):
    if dtype.kind == "f":
        return np.array([0, -0.0, 1, -1, 0.5, -2.5, 7, 300, np.inf, -np.inf, np.nan], dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    info = np.iinfo(dtype)
    return np.array([0, 1, 2, 7, 65, info.max, *([-1, -7, info.min] if info.min else [])], dtype)


def require_agreement(function, *arguments):
    """Where numpy has a result, so has fusec, and the arguments stay as they were."""
    before, jitted = copy.deepcopy(arguments), fusec.jit(function, engine="eval", cache=False)
    try:
        with np.errstate(all="ignore"):
            expected = function(*copy.deepcopy(arguments))
    except (TypeError, ValueError, OverflowError):
        with pytest.raises(fusec.Error):
            jitted(*arguments)
    else:
        result, case = jitted(*arguments), f"{function} of {arguments}"
        if expected.dtype.kind == "f":
            rtol = 4 * np.finfo(expected.dtype).eps
            assert_allclose(result, expected, rtol=rtol, strict=True, err_msg=case)
        else:
            assert_array_equal(result, expected, strict=True, err_msg=case)
    for argument, old in zip(arguments, before, strict=True):
        assert_array_equal(argument, old)


def some(cases, config):
    cases = list(cases)
    return cases if config.getoption("--full") else random.Random(0).sample(cases, 24)


@pytest.mark.parametrize("function", [*BINARY, *UPDATES, lambda a, b: np.where(a, a, b)])
def test_two_arrays_of_any_types(function, pytestconfig):
    for one, other in some(itertools.product(DTYPES, DTYPES), pytestconfig):
        require_agreement(function, *np.meshgrid(corners(one), corners(other)))


@pytest.mark.parametrize("function", BINARY + UPDATES)
def test_an_array_and_a_number(function, pytestconfig):
    for dtype, number in some(itertools.product(DTYPES, NUMBERS), pytestconfig):
        require_agreement(function, corners(dtype), number)
        require_agreement(function, number, corners(dtype))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_one_array(dtype):
    for function in UNARY:
        require_agreement(function, corners(dtype))
    for to in DTYPES:
        array = corners(dtype)
        if dtype.kind == "f" and to.kind in "iu":  # numpy leaves the others to the processor
            array = array[(array >= max(np.iinfo(to).min, -128)) & (array < 128)]
        require_agreement(lambda a, to=to: a.astype(to), array)


def through_an_alias(a):
    alias = a
    a += 1
    return alias


def into_another(a, b):
    np.add(a, 1, out=b)
    return b


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (lambda a: operator.itruediv(a, 2), [np.int32([1, 2])]),
        (operator.iadd, [X, np.ones((2, 3), "f4")]),
        (operator.iadd, [X[:1], X]),
        (operator.iadd, [X, np.float64([0.1])]),
        (operator.imatmul, [np.ones((2, 3), "f4"), np.ones((3, 1), "f4")]),
        (through_an_alias, [X]),
        (through_an_alias, [np.float32(1)]),
        (through_an_alias, [np.array(1.0)]),
        (into_another, [X, np.zeros((2, 3))]),
        (into_another, [X, np.int32([0, 0, 0])]),
        (lambda a: a**-1, [np.int32([1, 2])]),
        (operator.pow, [np.int32([1, 2]), np.int32([2, -1])]),
        (operator.pow, [np.int64([3, -7]), np.int64([39, 21])]),
        (lambda a: np.where(a > 1, a > 2, 1), [X]),
        (lambda a: np.where(a > 1, 1, 0.1), [X]),
        (lambda a: a + 1 if isinstance(a, np.ndarray) else a, [X]),
    ],
)
def test_a_corner(function, arguments):
    require_agreement(function, *arguments)


def test_where_refuses_a_number_that_would_wrap():
    with pytest.raises(fusec.ArgumentError, match="300"):
        fusec.jit(lambda a: np.where(a > 1, a, 300))(np.int8([1, 2]))


def test_an_update_through_shared_memory_is_refused():
    @fusec.jit
    def add_twice(a, b):
        a += b
        return a + b

    assert_array_equal(add_twice(X, X.copy()), 3 * X)
    with pytest.raises(fusec.ArgumentError, match="shares memory"):
        add_twice(X, X[::-1])


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("make", [lambda a: np.ma.array(a, mask=[0, 1, 0]), np.asmatrix])
def test_an_array_with_arithmetic_of_its_own_is_refused(make):
    special, square = make(X), fusec.jit(lambda a: a * a)
    square(np.asarray(special))
    with pytest.raises(fusec.ArgumentError, match="arithmetic of its own"):
        square(special)
    for function in (lambda a: a * special, lambda a: special * a):
        with pytest.raises(fusec.ArgumentError):
            fusec.jit(function)(X)


def test_a_mapped_file_is_an_array(tmp_path):
    np.save(tmp_path / "x.npy", X)
    assert_array_equal(fusec.jit(lambda a: a + a)(np.load(tmp_path / "x.npy", "r")), X + X)


def times_rate(a):
    return a * rate


@pytest.mark.parametrize(
    "function",
    [
        times_rate,
        lambda a: times_rate(a),
        lambda a: fusec.jit(times_rate)(a),
        lambda a: a * sys.modules[__name__].rate,
        lambda a: a + a if rate > 1 else -a,
    ],
)
def test_a_global_that_changes(function, monkeypatch):
    jitted = fusec.jit(function)
    for value in (0.5, 2.0, 3, 0.25, np.float64(2), X):
        monkeypatch.setitem(globals(), "rate", value if value is not X else np.float32([2]))
        for array in (X, X[None]):
            assert_array_equal(jitted(array), function(array), strict=True)


def test_what_a_closure_holds_may_change():
    shift, weights, settings = 1, X.copy(), {"scale": 2}
    functions = [lambda a: a + shift, lambda a: a * weights, lambda a: a * settings["scale"]]
    pairs = [(fusec.jit(function), function) for function in functions]
    for _ in range(3):
        for jitted, function in pairs:
            assert_array_equal(jitted(X), function(X), strict=True)
        shift += 1
        weights[1] += 1
        settings["scale"] *= 3


def test_random_numbers_are_drawn_at_each_call():
    ours, theirs = np.random.default_rng(1), np.random.default_rng(1)
    noisy = fusec.jit(lambda a: a + ours.random(3))
    for _ in range(3):
        assert_array_equal(noisy(X), X + theirs.random(3), strict=True)


@dataclass
class Layer:
    weights: np.ndarray
    bias: float

    @fusec.jit
    def apply(self, a):
        return a * self.weights + self.bias


def test_a_method():
    first, second = Layer(X.copy(), 1.0), Layer(-X, 2.0)
    assert_array_equal(first.apply(X), X * X + 1)
    assert_array_equal(second.apply(a=X), 2 - X * X)
    first.weights[:], first.bias = 4, 0.5
    assert_array_equal(first.apply(X), X * 4 + 0.5)
    assert_array_equal(Layer.apply(first, X), X * 4 + 0.5)
    assert_array_equal(first.apply.model(X)(X), X * 4 + 0.5)
    assert_array_equal(pickle.loads(pickle.dumps(first.apply))(X), X * 4 + 0.5)
    assert_array_equal(fusec.jit(lambda a: -second.apply(a))(X), X * X - 2)


def test_results_come_in_the_functions_container():
    pair = namedtuple("pair", "low high")
    assert fusec.jit(lambda a: pair(a - 1, a + 1))(X).high.tolist() == [2, 3, 4]
    assert type(fusec.jit(lambda a: [a])(X)) is list
