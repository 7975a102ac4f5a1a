"""How far each element of a result may be from its reference, going by its own ancestors."""

import numpy as np
from builder import HUGE

# Of the largest expected value, or of 1. The coarsest type in which an ancestor rounds decides.
SHARES = {np.float16: 1e-2, np.float32: 2e-4, np.float64: 1e-11}


def largest(array):
    return float(np.abs(array.astype(float)).max(initial=1, where=np.isfinite(array)))


def with_nan_for_huge(arrays):
    return {
        name: np.where(np.isfinite(a) & (np.abs(a) >= HUGE), np.nan, a)
        if a.dtype.kind == "f"
        else a
        for name, a in arrays.items()
    }


def tolerance_of(value, ancestors, reference, marked):
    """`ancestors` include `value`. `reference` has its array, and theirs if inputs are huge.

    `marked` is the value once huge inputs are NaN, which shows the elements that they reach. Only
    those get a huge tolerance: it would hide every fault in the others.
    """
    if value.exact:
        return 0
    share = max(SHARES[each.type] for each in ancestors if not each.exact)
    expected = reference[value.name]
    is_reached = marked != expected
    is_reached &= ~(np.isnan(marked) & np.isnan(expected))
    scale = max(largest(reference[each.name]) for each in ancestors if each.name in reference)
    return share * np.where(is_reached, scale, largest(expected[~is_reached]))


def agree(got, wanted, tolerance):
    """Whether each element does. NaN agrees only with NaN, and an infinity with itself."""
    if wanted.dtype.kind != "f":
        return got == wanted
    with np.errstate(all="ignore"):
        is_close = np.abs(got.astype(float) - wanted) <= tolerance
    # An error that is larger than the type's range may overflow it.
    is_close |= (tolerance > float(np.finfo(wanted.dtype).max)) & ~np.isnan(got) & ~np.isnan(wanted)
    return is_close | (got == wanted) | (np.isnan(got) & np.isnan(wanted))
