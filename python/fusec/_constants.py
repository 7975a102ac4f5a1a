"""The numbers and arrays that a traced function brings in from elsewhere than its arguments."""

from typing import Any, Literal

import numpy as np

from fusec._library import TYPE_NAMES, ArgumentError, Array, dense


def plain_array(value: Any, name: str) -> Array:
    """Refuse what numpy would not compute as bare numbers: a mask, a matrix, units or labels."""
    if type(value) is np.ndarray and value.dtype in TYPE_NAMES:
        return value
    if hasattr(value, "__array_ufunc__") and type(value) not in (np.ndarray, np.memmap):
        raise ArgumentError(
            f"{name} is a {type(value).__name__}, which has arithmetic of its own;"
            " use numpy.asarray if you mean its bare numbers"
        )
    return dense(value, name)


def _order(array: Array) -> Literal["C", "F"]:
    return "F" if array.flags.fnc else "C"


class Snapshot:
    """What an array held when it was read. The function itself may change it afterwards."""

    def __init__(self, array: Array) -> None:
        self._form = array.dtype, array.shape, _order(array)
        self._bytes = bytearray(array.ravel(_order(array)).view(np.uint8).data)
        self.array: Array = np.ndarray(array.shape, array.dtype, self._bytes, order=_order(array))

    def shows(self, array: Array) -> bool:
        """A bytearray compares with any dense buffer bit for bit, and copies nothing."""
        order = _order(array)
        is_alike = self._form == (array.dtype, array.shape, order)
        return is_alike and self._bytes.__eq__(array.ravel(order)) is True


Constant = Snapshot | int | float | complex | np.generic


def are_same(one: Constant, other: Constant) -> bool:
    if isinstance(one, Snapshot):
        return isinstance(other, Snapshot) and one.shows(other.array)
    return np.asarray(one).tobytes() == np.asarray(other).tobytes()


def as_input(constant: Constant, dtype: np.dtype[Any]) -> Array:
    return constant.array if isinstance(constant, Snapshot) else np.asarray(constant, dtype)
