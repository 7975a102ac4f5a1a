"""Seeded inputs for the zoo's models."""

import numpy as np
from numpy.typing import DTypeLike

from bench.folders import Array


def floats(*shape: int, scale: float = 1.0) -> Array:
    return (np.random.default_rng(shape).standard_normal(shape) * scale).astype(np.float32)


def ints(low: int, high: int, *shape: int, dtype: DTypeLike = np.int64) -> Array:
    return np.random.default_rng(shape).integers(low, high, shape).astype(dtype)


def pixels(*shape: int) -> Array:
    return np.abs(floats(*shape, scale=0.3))
